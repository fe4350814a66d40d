/* subject.h: the best module so far, and what the finders need to know about it.
 *
 * It may be broken in any way. Tables are by instruction number, and 0 stands for none.
 */
#ifndef SPVMILL_REDUCE_SUBJECT_H
#define SPVMILL_REDUCE_SUBJECT_H

#include "spirv/index.h"
#include "spvmill.h"

/* How much of a module can be read. */
enum level {
    LEVEL_WORDS,
    LEVEL_FRAMED,  /* it has a header, and so instructions; some operands may be of unknown kind */
    LEVEL_DECODED, /* every word's kind is known, so every id can be found */
};

struct subject {
    struct arena *arena;
    spvmill_module module;
    struct index ix;
    enum level level;
    uint32_t tail;    /* the first word after the last whole instruction */
    uint32_t next_id; /* above those that it mentions */
    bool bound_holds;

    uint32_t *function;      /* the OpFunction that an instruction is in, or is */
    uint32_t *block;         /* the same for OpLabel */
    uint32_t *uses;          /* how many operands keep its result alive */
    uint32_t *branches;      /* how many operands of terminators name this label */
    struct map declarations; /* by declaration_key */

    /* These are the engine's to set. */
    bool valid;
    bool masked;      /* its failure may keep the validator from seeing others */
    uint32_t target;  /* the only function that may change */
    uint32_t culprit; /* where the validator sees the failure */
};

/* `module` is borrowed, and in the host's byte order. */
void subject_build(struct subject *s, struct arena *arena, spvmill_module module);

#define EACH_INST(inst, s) for (uint32_t inst = 1; (inst) < (s)->ix.inst_count; (inst)++)

static inline uint32_t subject_opcode(const struct subject *s, uint32_t inst)
{
    return s->ix.insts[inst].opcode;
}

/* The definition of the id at word n. */
static inline uint32_t subject_operand(const struct subject *s, uint32_t inst, uint32_t n)
{
    return index_def(&s->ix, index_word(&s->ix, inst, n));
}

static inline bool subject_may_change(const struct subject *s, uint32_t inst)
{
    return !s->target || s->function[inst] == s->target;
}

static inline bool kind_is_use(uint32_t kind)
{
    return kind_is_id(kind) && kind != KIND_IdResult;
}

static inline bool opcode_has(uint32_t opcode, enum op_trait trait)
{
    return grammar_op(opcode)->traits & trait;
}

static inline bool opcode_is_merge(uint32_t opcode)
{
    return opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge;
}

static inline bool opcode_is_setting(uint32_t opcode)
{
    return opcode == SpvOpCapability || opcode == SpvOpExtension || opcode == SpvOpExecutionMode ||
           opcode == SpvOpExecutionModeId;
}

/* Whether it is in a block, and no part of the control flow. */
bool subject_is_statement(const struct subject *s, uint32_t inst);

/* Whether it has a value that a type describes. A function has none. */
bool subject_is_value(const struct subject *s, uint32_t inst);
bool subject_is_pointer(const struct subject *s, uint32_t inst);

/* Whether the id at word n is only described or listed there, and so not kept alive. */
bool use_is_weak(uint32_t opcode, uint32_t n);

/* A hash of all of an instruction but its result id. */
uint64_t declaration_key(const uint32_t *words);

#endif
