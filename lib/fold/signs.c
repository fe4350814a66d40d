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
    case SpvOpImageFetch:
    case SpvOpImageRead:
    case SpvOpImageWrite:
    case SpvOpImageQuerySizeLod:
    case SpvOpVectorExtractDynamic:
        return n == 1;
    default:
        return is_indifferent(op) || (op >= SpvOpIEqual && op <= SpvOpSLessThanEqual);
    }
}

/* The value that this one merely gives another sign, or 0. A specialization constant is cast by
 * adding zero. A relaxed value is extended by the sign of its type, so there the cast matters. */
static uint32_t uncast(struct ir *ir, uint32_t value)
{
    bool is_specialized = ir_op(ir, value) == SpvOpSpecConstantOp &&
                          ir_literal(ir, value, 0) == SpvOpIAdd &&
                          constant_is_zero(ir, ir_arg(ir, value, 2));

    if ((ir_op(ir, value) != SpvOpBitcast && !is_specialized) ||
        decor_flags(ir, value) & ~(uint32_t)DECOR_NON_UNIFORM)
        return 0;
    struct format format = format_of_value(ir, value);
    uint32_t source = ir_arg(ir, value, is_specialized);

    return format.kind == NUMBER_INT && type_is_data(ir, ir_type(ir, value)) &&
                   same_format(format, format_of_value(ir, source))
               ? source
               : 0;
}

uint32_t drop_sign_casts(struct ir *ir, uint32_t value)
{
    uint32_t result = 0;

    for (uint32_t i = 0; i < ir_count(ir, value) && !decor_has(ir, value, DECOR_RELAXED); i++) {
        uint32_t cast = ir_arg(ir, value, i);
        uint32_t source = takes_any_sign(ir_op(ir, value), i) ? uncast(ir, cast) : 0;

        if (!source ||
            (decor_has(ir, cast, DECOR_NON_UNIFORM) && !decor_has(ir, source, DECOR_NON_UNIFORM)))
            continue;
        ir_set_arg(ir, value, i, source);
        result = value;
    }
    return result;
}

/* Has an instruction give the type that its only user casts it to. */
uint32_t retype_cast_operand(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);

    if (!gives_any_sign(ir_op(ir, source)) || !dies_with(ir, source, value) || !uncast(ir, value) ||
        decor_flags(ir, source))
        return 0;
    return rewrite_move(ir, value, ir_op(ir, source), ir_count(ir, source), ir_args(ir, source));
}

/* Whether a cast of an operand to `type` would fold away. */
static bool absorbs_cast(struct ir *ir, uint32_t operand, uint32_t user, uint32_t type)
{
    if (is_op(ir, operand, SpvOpBitcast))
        return type_scalar(ir, ir_type(ir, ir_arg(ir, operand, 0))) == type_scalar(ir, type);
    return is_defined_constant(ir, operand) ||
           (gives_any_sign(ir_op(ir, operand)) && dies_with(ir, operand, user) &&
            !decor_flags(ir, operand) && format_of(ir, type).kind == NUMBER_INT &&
            format_of_value(ir, operand).kind == NUMBER_INT);
}

/* A cast of a selection or a construction goes into operands that all absorb it. */
uint32_t sink_cast(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);
    uint32_t op = ir_op(ir, source);
    uint32_t count = ir_count(ir, source);
    uint32_t type = ir_type(ir, value);
    uint32_t args[MAX_LANES];

    /* Gathering would take the casts out of a construction again. */
    if ((op != SpvOpSelect && (op != SpvOpCompositeConstruct || fold_is_late(ir))) ||
        !dies_with(ir, source, value) || decor_flags(ir, source) || decor_flags(ir, value) ||
        !is_lanewise(ir, value))
        return 0;
    memcpy(args, ir_args(ir, source), count * sizeof *args);
    for (uint32_t i = op == SpvOpSelect; i < count; i++)
        if (!absorbs_cast(ir, args[i], source, type))
            return 0;
    for (uint32_t i = op == SpvOpSelect; i < count; i++)
        args[i] =
            ir_build(ir, value, SpvOpBitcast,
                     type_vector(ir, type_scalar(ir, type), type_lanes(ir, ir_type(ir, args[i]))),
                     IR_ARGS(args[i]));
    return rewrite_move(ir, value, op, count, args);
}
