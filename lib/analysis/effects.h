/* effects.h: what an instruction does, given the memory that it touches. */
#ifndef SPVMILL_ANALYSIS_EFFECTS_H
#define SPVMILL_ANALYSIS_EFFECTS_H

#include "ir/ir.h"

/* What a pointer is derived from by access chains and copies: a variable, a parameter, or a pointer
 * of unknown origin. A very long derivation counts as unknown. */
uint32_t pointer_root(const struct ir *ir, uint32_t pointer);

/* Whether an access chain's indexes are known and in range, but for a last one into a vector. */
bool chain_has_known_path(const struct ir *ir, uint32_t chain);

uint32_t copy_memory_operands(const struct ir *ir, uint32_t copy);

/* The memory operand masks of an OpLoad, OpStore or OpCopyMemory, or-ed together. */
static inline uint32_t memory_operands(const struct ir *ir, uint32_t access)
{
    uint32_t first = ir_op(ir, access) == SpvOpLoad ? 1 : 2;

    if (ir_count(ir, access) <= first)
        return 0;
    return ir_op(ir, access) == SpvOpCopyMemory ? copy_memory_operands(ir, access)
                                                : ir_literal(ir, access, first);
}

/* Memory operands that say nothing about the access itself. */
enum {
    MEMORY_HINTS = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask,
};

bool memory_is_volatile(struct ir *ir, uint32_t pointer);

/* Whether other invocations may be meant to see, or to change, what is there. */
bool memory_is_coherent(struct ir *ir, uint32_t pointer);

/* When the value of a built-in input can change within an invocation. */
enum built_in_change {
    CHANGES_NEVER, /* or it is no built-in */
    CHANGES_ON_DEMOTION,
    CHANGES_ON_INTERSECTION, /* that is reported */
    CHANGES_ON_SHADER_CALL,  /* after which the invocation may be in another subgroup */
};

enum built_in_change built_in_change(const struct ir *ir, uint32_t variable);

/* Whether it holds the same for the whole of an invocation. */
bool memory_is_constant(const struct ir *ir, uint32_t pointer);

/* Why an OpCopyMemory may not be a load and a store, as "it ..."; or NULL. Validators hold those to
 * rules that they do not apply to a copy. */
const char *copy_must_stay(struct ir *ir, uint32_t copy);

uint32_t effects_of_read(struct ir *ir, uint32_t inst);

/* An instruction's enum op_trait. A volatile read has OP_WRITES, and a read of constant memory
 * lacks OP_READS. */
static inline uint32_t effects_of(struct ir *ir, uint32_t inst)
{
    uint32_t traits = ir_traits(ir, inst);

    return (traits & (OP_READS | OP_WRITES)) == OP_READS ? effects_of_read(ir, inst) : traits;
}

/* Whether an instruction may run where it did not before, with no harm but its cost. Its operands
 * must be available there, and effects_speculate must then be called. */
bool effects_can_speculate(struct ir *ir, uint32_t inst);

/* Drops the promises that held only where the instruction stood. */
void effects_speculate(struct ir *ir, uint32_t inst);

#endif
