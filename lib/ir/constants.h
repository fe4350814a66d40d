/* constants.h: reading and making constants.
 *
 * A scalar zero is never OpConstantNull, and a composite of nothing but zeros always is, so each
 * value has one form. Only a decorated constant can have a twin.
 */
#ifndef SPVMILL_IR_CONSTANTS_H
#define SPVMILL_IR_CONSTANTS_H

#include "ir/ir.h"

/* An OpConstant of up to 64 bits has no operands. Its bits, zero-extended whatever its sign, lie in
 * the pool where they would start. An OpSpecConstant has its default as an ordinary literal. */
enum { CONSTANT_WORDS = 2 };

#define NOT_AN_INDEX UINT32_MAX

/* A Boolean or a number whose value is known. */
static inline bool constant_is_scalar(const struct ir *ir, uint32_t value)
{
    const struct ir_inst *inst = ir_at(ir, value);

    return inst->op >= SpvOpConstantTrue && inst->op <= SpvOpConstant && inst->count == 0;
}

/* Any constant that is not specialised. A composite may have undefined elements. */
static inline bool constant_is_known(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    return constant_is_scalar(ir, value) || op == SpvOpConstantComposite || op == SpvOpConstantNull;
}

static inline uint64_t constant_bits(const struct ir *ir, uint32_t value)
{
    const uint32_t *words = ir->pool.at + ir_at(ir, value)->args;

    assert(constant_is_scalar(ir, value));
    if (ir_op(ir, value) != SpvOpConstant)
        return ir_op(ir, value) == SpvOpConstantTrue;
    return (uint64_t)words[1] << 32 | words[0];
}

/* The number of a known integer that is neither negative nor huge, or NOT_AN_INDEX. */
static inline uint32_t constant_index(const struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, value);

    if (ir_op(ir, value) != SpvOpConstant || ir_count(ir, value) || ir_op(ir, type) != SpvOpTypeInt)
        return NOT_AN_INDEX;
    /* An index is signed whatever its type says. */
    return constant_bits(ir, value) >> (min_u32(ir_small_literal(ir, type, 0), 32) - 1)
               ? NOT_AN_INDEX
               : (uint32_t)constant_bits(ir, value);
}

static inline bool constant_is_zero(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpConstantNull ||
           (constant_is_scalar(ir, value) && constant_bits(ir, value) == 0);
}

/* A Boolean or a number. Bits beyond the type's width are dropped. */
uint32_t constant_scalar(struct ir *ir, uint32_t type, uint64_t bits);
uint32_t constant_bool(struct ir *ir, bool truth);
uint32_t constant_uint(struct ir *ir, uint32_t number);
uint32_t constant_zero(struct ir *ir, uint32_t type);
uint32_t constant_undef(struct ir *ir, uint32_t type);

/* The elements are known constants or undefined. */
uint32_t constant_composite(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *elements);

/* Element n of a known, specialised or undefined composite; 0 if `value` is none of those. */
uint32_t constant_element(struct ir *ir, uint32_t value, uint32_t n);

/* Brings a record that is an OpConstant, OpConstantNull or OpConstantComposite into its one form.
 */
void constant_normalize(struct ir *ir, uint32_t value);

#endif
