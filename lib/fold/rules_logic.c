/* rules_logic.c: Boolean algebra and selections. */
#include "fold/notation.h"

/* These hold for every type, pointers and composites too. */

static uint32_t select_known_condition(struct ir *ir, uint32_t value)
{
    uint32_t condition = ir_arg(ir, value, 0);
    struct lane_source lane = {.scalar = condition};

    if (ir_op(ir, condition) == SpvOpUndef)
        return ir_arg(ir, value, 2);
    if (!constant_is_known(ir, condition) ||
        (is_vector(ir, condition) && !lane_of_splat(ir, condition, &lane)) ||
        !constant_is_scalar(ir, lane.scalar))
        return 0;
    return ir_arg(ir, value, constant_bits(ir, lane.scalar) ? 1 : 2);
}

static uint32_t select_undefined_arm(struct ir *ir, uint32_t value)
{
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (ir_op(ir, ir_arg(ir, value, arm)) == SpvOpUndef)
            return ir_arg(ir, value, 3 - arm);
    return 0;
}

/* clang-format off */
static const struct fold_rule not_rules[] = {
    RULE(lnot_lnot,             (UNLESS(X)),                           X, EXACT),
    RULE(lnot_equal,            (ONCE(EQ(X, Y))),                      NE(X, Y), EXACT),
    RULE(lnot_not_equal,        (ONCE(NE(X, Y))),                      EQ(X, Y), EXACT),
    RULE(lnot_ult,              (ONCE(ULT(X, Y))),                     ULE(Y, X), EXACT),
    RULE(lnot_ule,              (ONCE(ULE(X, Y))),                     ULT(Y, X), EXACT),
    RULE(lnot_slt,              (ONCE(SLT(X, Y))),                     SLE(Y, X), EXACT),
    RULE(lnot_sle,              (ONCE(SLE(X, Y))),                     SLT(Y, X), EXACT),
    RULE(lnot_ord_equal,        (ONCE(OP(FOrdEqual, X, Y))),           OP(FUnordNotEqual, X, Y), EXACT),
    RULE(lnot_unord_equal,      (ONCE(OP(FUnordEqual, X, Y))),         OP(FOrdNotEqual, X, Y), EXACT),
    RULE(lnot_ord_not_equal,    (ONCE(OP(FOrdNotEqual, X, Y))),        OP(FUnordEqual, X, Y), EXACT),
    RULE(lnot_unord_not_equal,  (ONCE(OP(FUnordNotEqual, X, Y))),      OP(FOrdEqual, X, Y), EXACT),
    RULE(lnot_ord_less,         (ONCE(FLT(X, Y))),                     OP(FUnordLessThanEqual, Y, X), EXACT),
    RULE(lnot_ord_less_equal,   (ONCE(FLE(X, Y))),                     OP(FUnordLessThan, Y, X), EXACT),
    RULE(lnot_unord_less,       (ONCE(OP(FUnordLessThan, X, Y))),      FLE(Y, X), EXACT),
    RULE(lnot_unord_less_equal, (ONCE(OP(FUnordLessThanEqual, X, Y))), FLT(Y, X), EXACT),
    RULE(lnot_lequal,           (ONCE(OP(LogicalEqual, X, Y))),        OP(LogicalNotEqual, X, Y), EXACT),
    RULE(lnot_lnot_equal,       (ONCE(OP(LogicalNotEqual, X, Y))),     OP(LogicalEqual, X, Y), EXACT),
    RULE(lnot_and_lnot,         (ONCE(BOTH(ONCE(UNLESS(X)), Y))),      EITHER(X, UNLESS(Y)), EXACT),
    RULE(lnot_or_lnot,          (ONCE(EITHER(ONCE(UNLESS(X)), Y))),    BOTH(X, UNLESS(Y)), EXACT),
};

static const struct fold_rule junction_rules[] = {
    RULE(junction_self,  (X, X),                 X, EXACT),
    RULE(junction_again, (AS(Z, SELF(X, Y)), Y), Z, EXACT),
};

static const struct fold_rule and_rules[] = {
    RULE(land_true,            (X, YES),                                   X, EXACT),
    RULE(land_false,           (X, NO),                                    NO, EXACT),
    RULE(land_complement,      (UNLESS(X), X),                             NO, EXACT),
    RULE(land_absorbs_or,      (EITHER(X, Y), Y),                          Y, EXACT),
    RULE(land_or_complement,   (EITHER(UNLESS(X), Y), X),                  BOTH(X, Y), EXACT),
    RULE(land_complement_or,   (EITHER(X, Y), AS(Z, UNLESS(X))),           BOTH(Z, Y), EXACT),
    RULE(land_lnot_lnot,       (ONCE(UNLESS(X)), ONCE(UNLESS(Y))),         UNLESS(EITHER(X, Y)), EXACT),
    RULE(land_common_or,       (ONCE(EITHER(X, Y)), ONCE(EITHER(X, Z))),   EITHER(X, BOTH(Y, Z)), EXACT),
    RULE(land_upper_bounds,    (ULT(X, C), ULT(X, D)),                     ULT(X, GL(UMin, C, D)), EXACT),
    RULE_IF(land_signed_range, (SLE(INT(0), X), SLT(X, C)),                ULT(X, C), EXACT, SLE(INT(0), C)),
    RULE_IF(land_closed_range, (SLE(INT(0), X), SLE(X, C)),                ULE(X, C), EXACT, SLE(INT(0), C)),
    RULE_IF(land_two_values,   (EQ(X, C), EQ(X, D)),                       NO, EXACT, NE(C, D)),
    RULE(land_both_zero,       (ONCE(EQ(X, INT(0))), ONCE(EQ(Y, INT(0)))), EQ(OR(X, Y), INT(0)), LATE),
};

static const struct fold_rule or_rules[] = {
    RULE(lor_false,           (X, NO),                                    X, EXACT),
    RULE(lor_true,            (X, YES),                                   YES, EXACT),
    RULE(lor_complement,      (UNLESS(X), X),                             YES, EXACT),
    RULE(lor_absorbs_and,     (BOTH(X, Y), Y),                            Y, EXACT),
    RULE(lor_and_complement,  (BOTH(UNLESS(X), Y), X),                    EITHER(X, Y), EXACT),
    RULE(lor_complement_and,  (BOTH(X, Y), AS(Z, UNLESS(X))),             EITHER(Z, Y), EXACT),
    RULE(lor_lnot_lnot,       (ONCE(UNLESS(X)), ONCE(UNLESS(Y))),         UNLESS(BOTH(X, Y)), EXACT),
    RULE(lor_common_and,      (ONCE(BOTH(X, Y)), ONCE(BOTH(X, Z))),       BOTH(X, EITHER(Y, Z)), EXACT),
    RULE_IF(lor_signed_range, (SLT(X, INT(0)), SLE(C, X)),                ULE(C, X), EXACT, SLE(INT(0), C)),
    RULE_IF(lor_closed_range, (SLT(X, INT(0)), SLT(C, X)),                ULT(C, X), EXACT, SLE(INT(0), C)),
    RULE(lor_zero_or_one,     (EQ(X, INT(0)), EQ(X, INT(1))),             ULE(X, INT(1)), EXACT),
    RULE(lor_either_set,      (ONCE(NE(X, INT(0))), ONCE(NE(Y, INT(0)))), NE(OR(X, Y), INT(0)), LATE),
};

static const struct fold_rule equal_rules[] = {
    RULE(lequal_true,  (X, YES),       X, EXACT),
    RULE(lequal_false, (X, NO),        UNLESS(X), EXACT),
    RULE(lequal_self,  (X, X),         YES, EXACT),
    RULE(lequal_lnot,  (UNLESS(X), Y), OP(LogicalNotEqual, X, Y), EXACT),
};

static const struct fold_rule not_equal_rules[] = {
    RULE(lxor_false, (X, NO),        X, EXACT),
    RULE(lxor_true,  (X, YES),       UNLESS(X), EXACT),
    RULE(lxor_self,  (X, X),         NO, EXACT),
    RULE(lxor_lnot,  (UNLESS(X), Y), OP(LogicalEqual, X, Y), EXACT),
};

static const struct fold_rule select_rules[] = {
    CALL(select_known_condition, SHAPE_CONSTANT),
    CALL(select_undefined_arm, SHAPE_CONSTANT),
    RULE(select_same_arms,     (X, Y, Y),                               Y, EXACT),
    RULE(select_lnot,          (UNLESS(X), Y, Z),                       SELECT(X, Z, Y), EXACT),
    RULE(select_again_true,    (X, SELECT(X, Y, Z), W),                 SELECT(X, Y, W), EXACT),
    RULE(select_again_false,   (X, W, SELECT(X, Y, Z)),                 SELECT(X, W, Z), EXACT),
    RULE(select_if_equal,      (EQ(X, Y), X, Y),                        Y, EXACT),
    RULE(select_if_not_equal,  (NE(X, Y), X, Y),                        X, EXACT),
    RULE(select_to_umin,       (ULT(X, Y), X, Y),                       GL(UMin, X, Y), EXACT),
    RULE(select_to_umax,       (ULT(X, Y), Y, X),                       GL(UMax, X, Y), EXACT),
    RULE(select_to_smin,       (SLT(X, Y), X, Y),                       GL(SMin, X, Y), EXACT),
    RULE(select_to_smax,       (SLT(X, Y), Y, X),                       GL(SMax, X, Y), EXACT),
    RULE(select_ule_to_umin,   (ULE(X, Y), X, Y),                       GL(UMin, X, Y), EXACT),
    RULE(select_ule_to_umax,   (ULE(X, Y), Y, X),                       GL(UMax, X, Y), EXACT),
    RULE(select_sle_to_smin,   (SLE(X, Y), X, Y),                       GL(SMin, X, Y), EXACT),
    RULE(select_sle_to_smax,   (SLE(X, Y), Y, X),                       GL(SMax, X, Y), EXACT),
    RULE(select_to_sabs,       (SLT(X, INT(0)), NEG(X), X),             GL(SAbs, X), EXACT),
    RULE(select_nested_true,   (X, ONCE(SELECT(Y, Z, W)), W),           SELECT(BOTH(X, Y), Z, W), EXACT),
    RULE(select_nested_false,  (X, Z, ONCE(SELECT(Y, Z, W))),           SELECT(EITHER(X, Y), Z, W), EXACT),
    RULE(select_common_term,   (X, ONCE(ADD(Y, Z)), ONCE(ADD(Y, W))),   ADD(Y, SELECT(X, Z, W)), EXACT),
    RULE(select_common_fterm,  (X, ONCE(FADD(Y, Z)), ONCE(FADD(Y, W))), FADD(Y, SELECT(X, Z, W)), EXACT),
    RULE(select_common_factor, (X, ONCE(FMUL(Y, Z)), ONCE(FMUL(Y, W))), FMUL(Y, SELECT(X, Z, W)), EXACT),
};

/* The results are ill-typed unless the arms are Booleans. */
static const struct fold_rule boolean_select_rules[] = {
    RULE(select_condition,  (X, YES, NO), X, EXACT),
    RULE(select_to_lnot,    (X, NO, YES), UNLESS(X), EXACT),
    RULE(select_to_and,     (X, Y, NO),   BOTH(X, Y), EXACT),
    RULE(select_to_or,      (X, YES, Y),  EITHER(X, Y), EXACT),
    RULE(select_own_to_and, (X, Y, X),    BOTH(X, Y), EXACT),
    RULE(select_own_to_or,  (X, X, Y),    EITHER(X, Y), EXACT),
};

/* An operation on a choice of constants is a choice of its results. */
static const struct fold_rule binary_of_select_rules[] = {
    RULE(binary_of_select, (ONCE(SELECT(X, C, D)), E), SELECT(X, SELF(C, E), SELF(D, E)), EXACT),
};

static const struct fold_rule binary_with_select_rules[] = {
    RULE(binary_with_select, (E, ONCE(SELECT(X, C, D))), SELECT(X, SELF(E, C), SELF(E, D)), EXACT),
};

static const struct fold_rule unary_of_select_rules[] = {
    RULE(unary_of_select, (ONCE(SELECT(X, C, D))), SELECT(X, SELF(C), SELF(D)), EXACT),
};

RULE_SET(logic_rules,
    TABLE(not_rules, SpvOpLogicalNot),
    TABLE(junction_rules, SpvOpLogicalAnd, SpvOpLogicalOr),
    TABLE(and_rules, SpvOpLogicalAnd),
    TABLE(or_rules, SpvOpLogicalOr),
    TABLE(equal_rules, SpvOpLogicalEqual),
    TABLE(not_equal_rules, SpvOpLogicalNotEqual),
    TABLE(select_rules, SpvOpSelect),
    TABLE(boolean_select_rules, SpvOpSelect),
    TABLE(binary_of_select_rules, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseAnd, SpvOpBitwiseOr,
          SpvOpBitwiseXor, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpFAdd, SpvOpFSub,
          SpvOpFMul, SpvOpFDiv),
    TABLE(binary_with_select_rules, SpvOpISub, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpFSub, SpvOpFDiv),
    TABLE(unary_of_select_rules, SpvOpSNegate, SpvOpFNegate, SpvOpNot, SpvOpConvertSToF,
          SpvOpConvertUToF, SpvOpConvertFToS, SpvOpConvertFToU, SpvOpUConvert, SpvOpSConvert,
          SpvOpFConvert, SpvOpBitcast));
/* clang-format on */
