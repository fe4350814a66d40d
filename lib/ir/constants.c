/* constants.c: interned constants. */
#include "ir/constants.h"

#include "ir/table.h"
#include "ir/types.h"

static bool has_bits(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeBool ||
           (ir_op(ir, type) != SpvOpTypeVector && type_width(ir, type) - 1 < 64);
}

static void set_bits(struct ir *ir, uint32_t value, uint64_t bits)
{
    struct ir_inst *inst = ir_at(ir, value);

    inst->count = 0;
    if (ir_op(ir, inst->type) == SpvOpTypeBool) {
        inst->op = bits & 1 ? SpvOpConstantTrue : SpvOpConstantFalse;
        return;
    }
    bits &= UINT64_MAX >> (64 - type_width(ir, inst->type));
    inst->op = SpvOpConstant;
    inst->args = ir->pool.count;
    u32vec_append(ir->arena, &ir->pool, (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)},
                  CONSTANT_WORDS);
}

void constant_normalize(struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (op == SpvOpConstantComposite) {
        for (uint32_t i = 0; i < ir_count(ir, value); i++)
            if (!constant_is_zero(ir, ir_arg(ir, value, i)))
                return;
        /* A null is defined only for types whose length is. */
        if (type_length(ir, ir_type(ir, value)) && !ir_at(ir, value)->decor)
            ir_rewrite(ir, value, SpvOpConstantNull, 0, NULL);
    } else if (has_bits(ir, ir_type(ir, value))) {
        set_bits(ir, value, op == SpvOpConstant ? ir_literal64(ir, value, 0) : 0);
    }
}

uint32_t constant_scalar(struct ir *ir, uint32_t type, uint64_t bits)
{
    uint32_t fresh = ir_new(ir, SpvOpConstant, type, 0, NULL);

    assert(has_bits(ir, type));
    set_bits(ir, fresh, bits);
    return ir_intern(ir, fresh);
}

uint32_t constant_bool(struct ir *ir, bool truth)
{
    return constant_scalar(ir, type_bool(ir), truth);
}

uint32_t constant_uint(struct ir *ir, uint32_t number)
{
    return constant_scalar(ir, type_int(ir, 32, false), number);
}

static uint32_t intern_constant(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                                const uint32_t *args)
{
    uint32_t fresh = ir_new(ir, op, type, count, args);

    constant_normalize(ir, fresh);
    return ir_intern(ir, fresh);
}

uint32_t constant_zero(struct ir *ir, uint32_t type)
{
    return intern_constant(ir, SpvOpConstantNull, type, 0, NULL);
}

uint32_t constant_composite(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *elements)
{
    return intern_constant(ir, SpvOpConstantComposite, type, count, elements);
}

uint32_t constant_undef(struct ir *ir, uint32_t type)
{
    return ir_intern(ir, ir_new(ir, SpvOpUndef, type, 0, NULL));
}

uint32_t constant_element(struct ir *ir, uint32_t value, uint32_t n)
{
    uint32_t type = ir_type(ir, value);

    if (n >= type_length(ir, type))
        return 0;
    switch (ir_op(ir, value)) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return ir_arg(ir, value, n);
    case SpvOpConstantNull:
        return constant_zero(ir, type_element(ir, type, n));
    case SpvOpUndef:
        return constant_undef(ir, type_element(ir, type, n));
    default:
        return 0;
    }
}
