/* signs.c: casts that only change signedness, which most integer instructions do not need. */
#include "fold/rules.h"

static bool is_indifferent(uint32_t op)
{
    switch (op) {
    case SpvOpSNegate:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpShiftLeftLogical:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpBitwiseAnd:
    case SpvOpNot:
    case SpvOpBitCount:
    case SpvOpSConvert:
    case SpvOpBitcast:
    case IR_GLSL(SAbs):
    case IR_GLSL(SSign):
    case IR_GLSL(UMin):
    case IR_GLSL(SMin):
    case IR_GLSL(UMax):
    case IR_GLSL(SMax):
    case IR_GLSL(UClamp):
    case IR_GLSL(SClamp):
    case IR_GLSL(FindILsb):
    case IR_GLSL(FindSMsb):
    case IR_GLSL(FindUMsb):
        return true;
    default:
        return false;
    }
}

bool gives_any_sign(uint32_t op)
{
    return is_indifferent(op) || op == SpvOpConvertFToS;
}

bool takes_any_sign(uint32_t op, uint32_t n)
{
    switch (op) {
    case SpvOpConvertSToF:
    case SpvOpConvertUToF:
    case SpvOpUConvert:
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return n > 0;
    case SpvOpBitFieldInsert:
        return n > 1;
    default:
        return is_indifferent(op) || (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual);
    }
}

/* A relaxed value is extended by the sign of its type, so there the cast matters. */
static bool is_sign_cast(struct ir *ir, uint32_t value)
{
    if (ir_op(ir, value) != SpvOpBitcast || decor_flags(ir, value) & ~(uint32_t)DECOR_NON_UNIFORM)
        return false;
    struct format format = format_of_value(ir, value);

    return format.kind == NUMBER_INT && type_is_data(ir, ir_type(ir, value)) &&
           same_format(format, format_of_value(ir, ir_arg(ir, value, 0)));
}

uint32_t drop_sign_casts(struct ir *ir, uint32_t value)
{
    uint32_t result = 0;

    for (uint32_t i = 0; i < ir_count(ir, value) && !decor_has(ir, value, DECOR_RELAXED); i++) {
        uint32_t cast = ir_arg(ir, value, i);

        if (!is_sign_cast(ir, cast) || !takes_any_sign(ir_op(ir, value), i) ||
            (decor_has(ir, cast, DECOR_NON_UNIFORM) &&
             !decor_has(ir, ir_arg(ir, cast, 0), DECOR_NON_UNIFORM)))
            continue;
        ir_set_arg(ir, value, i, ir_arg(ir, cast, 0));
        result = value;
    }
    return result;
}

/* Has an instruction give the type that its only user casts it to. */
uint32_t retype_cast_operand(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);

    if (!gives_any_sign(ir_op(ir, source)) || !dies_with(ir, source, value) ||
        !is_sign_cast(ir, value) || decor_flags(ir, source))
        return 0;
    return rewrite_move(ir, value, ir_op(ir, source), ir_count(ir, source), ir_args(ir, source));
}
