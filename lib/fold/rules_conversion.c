/* rules_conversion.c: conversions and bitcasts. */
#include "fold/notation.h"

static uint32_t bitcast_to_same_type(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);

    return ir_type(ir, source) == ir_type(ir, value) ? source : 0;
}

/* Whether one OpBitcast can go between the types, given that two can. */
static bool can_cast_directly(const struct ir *ir, uint32_t from, uint32_t to)
{
    uint32_t from_lanes = format_of(ir, from).lanes;
    uint32_t to_lanes = format_of(ir, to).lanes;

    if (type_is_pointer(ir, from) && type_is_pointer(ir, to))
        return type_storage(ir, from) == type_storage(ir, to);
    return from_lanes && to_lanes && (from_lanes % to_lanes == 0 || to_lanes % from_lanes == 0);
}

static uint32_t bitcast_bitcast(struct ir *ir, uint32_t value)
{
    uint32_t inner = ir_arg(ir, value, 0);

    if (!is_op(ir, inner, SpvOpBitcast))
        return 0;
    uint32_t source = ir_arg(ir, inner, 0);
    struct origin origin = origin_of(ir, value);

    if (ir_type(ir, source) == ir_type(ir, value))
        return source;
    if (!can_cast_directly(ir, ir_type(ir, source), ir_type(ir, value)))
        return 0;
    origin_add(ir, &origin, inner);
    return rewrite_as(ir, value, origin, SpvOpBitcast, IR_ARGS(source));
}

#define WIDENS(value) ULE(WIDTH_OF(value), WIDTH_OF(Y))

/* Y is the inner conversion. A rule whose result would keep the width does not apply, and one whose
 * result is X applies only if X has the width. */

/* clang-format off */
static const struct fold_rule width_rules[] = {
    RULE_IF(convert_undo_uconvert, (AS(Y, OP(UConvert, X))), X, EXACT, WIDENS(X)),
    RULE_IF(convert_undo_sconvert, (AS(Y, OP(SConvert, X))), X, EXACT, WIDENS(X)),
    RULE_IF(convert_twice,         (AS(Y, SELF(X))),         SELF(X), EXACT, EITHER(WIDENS(X), ULT(WIDTH, WIDTH_OF(Y)))),
    RULE_IF(convert_hides_mask,    (AS(Y, AND(X, C))),       SELF(X), EXACT, BOTH(ULT(WIDTH, WIDTH_OF(Y)), EQ(OP(UConvert, NOT(C)), INT(0)))),
};

static const struct fold_rule sconvert_rules[] = {
    RULE_IF(sconvert_uconvert, (AS(Y, OP(UConvert, X))), OP(UConvert, X), EXACT, WIDENS(X)),
};

static const struct fold_rule fconvert_rules[] = {
    RULE_IF(fconvert_undo,  (AS(Y, SELF(X))), X, LOSES_DENORM_FLUSH, WIDENS(X)),
    RULE_IF(fconvert_twice, (AS(Y, SELF(X))), SELF(X), LOSES_DENORM_FLUSH, WIDENS(X)),
};

static const struct fold_rule to_float_rules[] = {
    RULE_IF(to_float_uconvert, (AS(Y, OP(UConvert, X))), OP(ConvertUToF, X), EXACT, WIDENS(X)),
};

static const struct fold_rule signed_to_float_rules[] = {
    RULE_IF(to_float_sconvert, (AS(Y, OP(SConvert, X))), SELF(X), EXACT, WIDENS(X)),
};

static const struct fold_rule to_integer_rules[] = {
    RULE(to_integer_trunc,      (GL(Trunc, X)),           SELF(X), EXACT),
    RULE_IF(to_integer_widened, (AS(Y, OP(FConvert, X))), SELF(X), EXACT, WIDENS(X)),
};

static const struct fold_rule bitcast_rules[] = {
    CALL(bitcast_to_same_type, 0),
    CALL(bitcast_bitcast, SHAPE_SELF),
    CALL(retype_cast_operand, SHAPE_COMPUTED),
    CALL(sink_cast, 0),
};

static const struct fold_rule sign_rules[] = {
    CALL(drop_sign_casts, SHAPE(Bitcast)),
};

RULE_SET(conversion_rules,
    TABLE(width_rules, SpvOpUConvert, SpvOpSConvert),
    TABLE(sconvert_rules, SpvOpSConvert),
    TABLE(fconvert_rules, SpvOpFConvert),
    TABLE(to_float_rules, SpvOpConvertUToF, SpvOpConvertSToF),
    TABLE(signed_to_float_rules, SpvOpConvertSToF),
    TABLE(to_integer_rules, SpvOpConvertFToS, SpvOpConvertFToU),
    TABLE(bitcast_rules, SpvOpBitcast),
    TABLE(sign_rules, SpvOpSNegate, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpSDiv, SpvOpSRem, SpvOpSMod,
          SpvOpShiftRightLogical, SpvOpShiftRightArithmetic, SpvOpShiftLeftLogical, SpvOpBitwiseOr,
          SpvOpBitwiseXor, SpvOpBitwiseAnd, SpvOpNot, SpvOpBitCount, SpvOpBitFieldInsert,
          SpvOpBitFieldSExtract, SpvOpBitFieldUExtract, SpvOpSConvert, SpvOpUConvert,
          SpvOpConvertSToF, SpvOpConvertUToF, SpvOpIEqual, SpvOpINotEqual, SpvOpULessThan,
          SpvOpULessThanEqual, SpvOpSLessThan, SpvOpSLessThanEqual, SpvOpAccessChain,
          SpvOpInBoundsAccessChain, SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain, IR_GLSL(SAbs),
          IR_GLSL(SSign), IR_GLSL(UMin), IR_GLSL(SMin), IR_GLSL(UMax), IR_GLSL(SMax), IR_GLSL(UClamp),
          IR_GLSL(SClamp), IR_GLSL(FindILsb), IR_GLSL(FindSMsb), IR_GLSL(FindUMsb),
          SpvOpImageFetch, SpvOpImageRead, SpvOpImageWrite, SpvOpImageQuerySizeLod,
          SpvOpVectorExtractDynamic));
/* clang-format on */
