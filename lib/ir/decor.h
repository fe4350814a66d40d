/* decor.h: decorations, as interned lists.
 *
 * A decoration is a record with the opcode of its instruction and the operands (member, kind,
 * parameters...). Its own `decor` is the rest of the list. Lists are shared and never changed, so
 * copying `decor` copies the decorations. Those of a struct include its members'. Groups are
 * flattened on loading.
 */
#ifndef SPVMILL_IR_DECOR_H
#define SPVMILL_IR_DECOR_H

#include "ir/types.h"

enum { DECOR_MEMBER, DECOR_KIND, DECOR_PARAMETERS };
#define NO_MEMBER UINT32_MAX

/* A summary of a whole list, so that the usual questions need no walk. */
enum decor_flag {
    DECOR_RELAXED = 1 << 0,
    DECOR_NON_UNIFORM = 1 << 1,
    DECOR_NO_CONTRACTION = 1 << 2,
    DECOR_FLOAT_MODE = 1 << 3, /* FPFastMathMode, FPRoundingMode, SaturatedConversion */
    DECOR_NO_WRAP = 1 << 4,
    DECOR_VOLATILE = 1 << 5,
    DECOR_COHERENT = 1 << 6,
    DECOR_NON_WRITABLE = 1 << 7,
    DECOR_ALIASED = 1 << 8,
    DECOR_RESTRICT = 1 << 9,
    DECOR_INVARIANT = 1 << 10,
    DECOR_BUILT_IN = 1 << 11,
    DECOR_BLOCK = 1 << 12,
    DECOR_BUFFER_BLOCK = 1 << 13,
    DECOR_LAYOUT = 1 << 14,  /* Offset, ArrayStride, MatrixStride and the matrix orders */
    DECOR_BINDING = 1 << 15, /* or DescriptorSet */
    DECOR_SPEC_ID = 1 << 16,
    DECOR_LINKAGE = 1 << 17,
    DECOR_OTHER = 1 << 18,
    DECOR_USES_VALUE = 1 << 19, /* a parameter is a value */
    DECOR_UNIFORM = 1 << 20,    /* or UniformId */
};

static inline uint32_t decor_flags(const struct ir *ir, uint32_t value)
{
    return *ir_aux(ir, ir_at(ir, value)->decor);
}

static inline bool decor_has(const struct ir *ir, uint32_t value, uint32_t any_flag)
{
    return decor_flags(ir, value) & any_flag;
}

/* Whether a declaration means nothing unless it is used, and need not be listed. */
static inline bool ir_is_optional(const struct ir *ir, uint32_t value)
{
    return (ir_traits(ir, value) & (OP_TYPE | OP_CONSTANT) || ir_op(ir, value) == SpvOpUndef) &&
           !decor_has(ir, value, DECOR_BUILT_IN | DECOR_LINKAGE | DECOR_SPEC_ID);
}

/* In a shader, only a store to a buffer or an output may take a conversion with a rounding mode. */
static inline bool ir_is_store_only(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpFConvert && ir->structured &&
           decor_has(ir, value, DECOR_FLOAT_MODE);
}

/* Vulkan lets no variable but an input or output be a struct with Invariant or built-in members.
 * Validators do not see one that is within another type. */
static inline bool type_is_interface_only(const struct ir *ir, uint32_t type)
{
    return decor_has(ir, type, DECOR_INVARIANT | DECOR_BUILT_IN);
}

/* Whether a value may go through a phi or a local variable. */
static inline bool ir_is_data(struct ir *ir, uint32_t value)
{
    return type_is_data(ir, ir_type(ir, value)) && !ir_is_store_only(ir, value);
}

#define IR_EACH_DECORATION(ir, decoration, value)                   \
    for (uint32_t decoration = ir_at(ir, value)->decor; decoration; \
         (decoration) = ir_at(ir, decoration)->decor)

/* The first decoration of this kind on a value, or on one member of a struct; or 0. */
uint32_t decor_find(const struct ir *ir, uint32_t value, uint32_t member, uint32_t kind);

/* The number that is its first parameter, or `absent`. */
uint32_t decor_number(const struct ir *ir, uint32_t value, uint32_t kind, uint32_t absent);

/* Puts `fresh`, a new record in the form above, in front of a value's list. */
void decor_push(struct ir *ir, uint32_t value, uint32_t fresh);

/* Adds an OpDecorate. The parameters are operands. An interned type or constant must not be changed
 * once it is interned. */
void decor_add(struct ir *ir, uint32_t value, uint32_t kind, uint32_t count, const uint32_t *args);

/* Has an instruction that stands in for a NonUniform value be NonUniform too. */
static inline void decor_pass_non_uniform(struct ir *ir, uint32_t from, uint32_t to)
{
    if (decor_has(ir, from, DECOR_NON_UNIFORM) && ir_is_local(ir, to) &&
        !decor_has(ir, to, DECOR_NON_UNIFORM) && !ir_is_variable(ir, to))
        decor_add(ir, to, SpvDecorationNonUniform, 0, NULL);
}

/* Gives a value these decorations alone, which may come from any lists. */
void decor_set(struct ir *ir, uint32_t value, const u32vec *decorations);

/* Removes the decorations that have any of these flags. */
void decor_drop(struct ir *ir, uint32_t value, uint32_t any_flag);

#endif
