/* shapes.c: the shapes of opcodes and of constants. */
#include "fold/shapes.h"

#include "fold/numbers.h"

#define IS_CONSTANT(op)                                 \
    ((op) == SpvOpUndef || (op) == SpvOpConstantNull || \
     IN_RANGE(op, SpvOpConstantTrue, SpvOpConstantComposite))
#define SHAPES_1(op) (IS_CONSTANT(op) ? 0 : SHAPE_VARIABLE | SHAPE_OF_OPCODE(op))
#define SHAPES_4(op) SHAPES_1(op), SHAPES_1((op) + 1), SHAPES_1((op) + 2), SHAPES_1((op) + 3)
#define SHAPES_16(op) SHAPES_4(op), SHAPES_4((op) + 4), SHAPES_4((op) + 8), SHAPES_4((op) + 12)
#define SHAPES_64(op) \
    SHAPES_16(op), SHAPES_16((op) + 16), SHAPES_16((op) + 32), SHAPES_16((op) + 48)

/* 0 for a constant, whose shape depends on its value. */
const uint64_t shapes_by_opcode[TABULATED_SHAPES] = {SHAPES_64(0), SHAPES_64(64), SHAPES_64(128),
                                                     SHAPES_64(192)};

static uint64_t shape_of_scalar(const struct ir *ir, uint32_t scalar)
{
    if (ir_op(ir, scalar) == SpvOpConstant && !constant_is_scalar(ir, scalar))
        return SHAPE_VARIABLE;
    if (!constant_is_scalar(ir, scalar) || !constant_bits(ir, scalar))
        return SHAPE_CONSTANT | SHAPE_ZERO;
    struct format format = format_of_value(ir, scalar);
    uint64_t bits = constant_bits(ir, scalar);
    bool is_float = format.kind == NUMBER_FLOAT;
    uint64_t one = is_float ? float_encode(1, format.width) : 1;
    uint64_t minus_one = is_float ? one | sign_bit(format.width) : low_bits(format.width);

    return SHAPE_CONSTANT | (bits == one ? SHAPE_ONE : 0) |
           (bits == minus_one || bits == sign_bit(format.width) ? SHAPE_MINUS : 0);
}

/* It is kept in the record's `next`, which a constant has no other use for. */
uint64_t shape_of_constant(const struct ir *ir, uint32_t constant)
{
    struct ir_inst *inst = ir_at(ir, constant);

    if (!inst->next) {
        bool has_lanes = inst->op == SpvOpConstantComposite && inst->count;

        inst->next = (uint32_t)shape_of_scalar(ir, has_lanes ? ir_arg(ir, constant, 0) : constant);
    }
    return inst->next;
}
