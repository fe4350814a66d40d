/* rules_float.c: float rewrites that keep every value's bits, NaN payloads aside. */
#include "fold/notation.h"

/* clang-format off */
static const struct fold_rule fadd_rules[] = {
    RULE(fadd_negative_zero,    (X, NEGATIVE_ZERO),                 X, LOSES_DENORM_FLUSH),
    RULE_IF(fadd_zero_harmless, (X, FLOAT(0)),                      X, LOSES_DENORM_FLUSH, NO_NEGATIVE_ZERO(X)),
    RULE(fadd_negated,          (FNEG(X), Y),                       FSUB(Y, X), EXACT),
    RULE(fadd_negated_product,  (ONCE(FMUL(ONCE(FNEG(X)), Y)), Z),  FSUB(Z, FMUL(X, Y)), EXACT),
    RULE(fadd_negated_scaled,   (ONCE(SCALE(ONCE(FNEG(X)), Y)), Z), FSUB(Z, SCALE(X, Y)), EXACT),
    RULE(fadd_scaled_negated,   (ONCE(SCALE(X, ONCE(FNEG(Y)))), Z), FSUB(Z, SCALE(X, Y)), EXACT),
};

static const struct fold_rule fsub_rules[] = {
    RULE(fsub_zero,               (X, FLOAT(0)),                     X, LOSES_DENORM_FLUSH),
    RULE(fsub_from_negative_zero, (NEGATIVE_ZERO, X),                FNEG(X), LOSES_DENORM_FLUSH),
    RULE(fsub_negated,            (X, FNEG(Y)),                      FADD(X, Y), EXACT),
    RULE(fsub_negated_constant,   (ONCE(FNEG(X)), C),                FSUB(FNEG(C), X), EXACT),
    RULE(fsub_negated_product,    (Z, ONCE(FMUL(ONCE(FNEG(X)), Y))), FADD(Z, FMUL(X, Y)), EXACT),
};

/* The sign of a product or a quotient comes from both operands alike. */
static const struct fold_rule product_rules[] = {
    RULE(product_one,          (X, FLOAT(1)),      X, LOSES_DENORM_FLUSH),
    RULE(product_minus_one,    (X, FLOAT(-1)),     FNEG(X), LOSES_DENORM_FLUSH),
    RULE(product_neg_neg,      (FNEG(X), FNEG(Y)), SELF(X, Y), EXACT),
    RULE(product_neg_constant, (ONCE(FNEG(X)), C), SELF(X, FNEG(C)), EXACT),
};

static const struct fold_rule fmul_rules[] = {
    RULE(fmul_abs_abs, (AS(Y, GL(FAbs, X)), Y), FMUL(X, X), EXACT),
};

static const struct fold_rule fdiv_rules[] = {
    RULE(fdiv_constant_neg, (C, ONCE(FNEG(X))), FDIV(FNEG(C), X), EXACT),
    RULE(fdiv_power_of_two, (X, C),             FMUL(X, RECIPROCAL(C)), NOT_FOR_SIZE),
};

static const struct fold_rule fnegate_rules[] = {
    RULE(fneg_fneg,           (FNEG(X)),                X, LOSES_DENORM_FLUSH),
    RULE(fneg_mul_constant,   (ONCE(FMUL(X, C))),       FMUL(X, FNEG(C)), EXACT),
    RULE(fneg_scale_constant, (ONCE(SCALE(X, C))),      SCALE(X, FNEG(C)), EXACT),
    RULE(fneg_div_constant,   (ONCE(FDIV(X, C))),       FDIV(X, FNEG(C)), EXACT),
    RULE(fneg_constant_div,   (ONCE(FDIV(C, X))),       FDIV(FNEG(C), X), EXACT),
    RULE(fneg_mul_negated,    (ONCE(FMUL(FNEG(X), Y))), FMUL(X, Y), EXACT),
};

/* The sign of the operand makes no difference to these. */
static const struct fold_rule even_rules[] = {
    RULE(even_neg, (FNEG(X)),     SELF(X), EXACT),
    RULE(even_abs, (GL(FAbs, X)), SELF(X), EXACT),
};

static const struct fold_rule length_rules[] = {
    RULE(length_of_difference, (ONCE(FSUB(X, Y))), GL(Distance, X, Y), LATE),
};

static const struct fold_rule dot_rules[] = {
    RULE(dot_neg_neg, (FNEG(X), FNEG(Y)), SELF(X, Y), EXACT),
};

static const struct fold_rule rounding_rules[] = {
    RULE(round_floor,         (AS(Y, GL(Floor, X))),       Y, EXACT),
    RULE(round_ceil,          (AS(Y, GL(Ceil, X))),        Y, EXACT),
    RULE(round_trunc,         (AS(Y, GL(Trunc, X))),       Y, EXACT),
    RULE(round_round,         (AS(Y, GL(Round, X))),       Y, EXACT),
    RULE(round_round_even,    (AS(Y, GL(RoundEven, X))),   Y, EXACT),
    RULE(round_from_signed,   (AS(Y, OP(ConvertSToF, X))), Y, EXACT),
    RULE(round_from_unsigned, (AS(Y, OP(ConvertUToF, X))), Y, EXACT),
};

static const struct fold_rule min_max_rules[] = {
    RULE(fminmax_self,      (X, X),                 X, LOSES_DENORM_FLUSH),
    RULE(fminmax_again,     (AS(Z, SELF(X, Y)), Y), Z, EXACT),
    RULE(fminmax_constants, (SELF(X, C), D),        SELF(X, SELF(C, D)), EXACT),
};

static const struct fold_rule fmin_rules[] = {
    RULE_IF(fmin_fmax, (ONCE(GL(FMax, X, C)), D), GL(FClamp, X, C, D), EXACT, FLT(C, D)),
};

static const struct fold_rule nmin_rules[] = {
    RULE_IF(nmin_nmax, (ONCE(GL(NMax, X, C)), D), GL(NClamp, X, C, D), EXACT, FLT(C, D)),
};

static const struct fold_rule clamp_rules[] = {
    RULE(fclamp_again, (AS(W, SELF(X, Y, Z)), Y, Z), W, EXACT),
};

static const struct fold_rule fma_rules[] = {
    RULE(fma_times_one, (X, FLOAT(1), Z),      FADD(X, Z), EXACT),
    RULE(fma_one_times, (FLOAT(1), X, Z),      FADD(X, Z), EXACT),
    RULE(fma_neg_neg,   (FNEG(X), FNEG(Y), Z), SELF(X, Y, Z), EXACT),
};

static const struct fold_rule ldexp_rules[] = {
    RULE(ldexp_zero, (X, INT(0)), X, LOSES_DENORM_FLUSH),
};

static const struct fold_rule quantize_rules[] = {
    RULE(quantize_again, (AS(Y, SELF(X))), Y, EXACT),
};

RULE_SET(float_rules,
    TABLE(fadd_rules, SpvOpFAdd),
    TABLE(fsub_rules, SpvOpFSub),
    TABLE(product_rules, SpvOpFMul, SpvOpFDiv, SpvOpVectorTimesScalar),
    TABLE(fmul_rules, SpvOpFMul),
    TABLE(fdiv_rules, SpvOpFDiv),
    TABLE(fnegate_rules, SpvOpFNegate),
    TABLE(even_rules, IR_GLSL(FAbs), IR_GLSL(Length)),
    TABLE(length_rules, IR_GLSL(Length)),
    TABLE(dot_rules, SpvOpDot),
    TABLE(rounding_rules, IR_GLSL(Floor), IR_GLSL(Ceil), IR_GLSL(Trunc), IR_GLSL(Round), IR_GLSL(RoundEven)),
    TABLE(min_max_rules, IR_GLSL(FMin), IR_GLSL(FMax), IR_GLSL(NMin), IR_GLSL(NMax)),
    TABLE(fmin_rules, IR_GLSL(FMin)),
    TABLE(nmin_rules, IR_GLSL(NMin)),
    TABLE(clamp_rules, IR_GLSL(FClamp), IR_GLSL(NClamp)),
    TABLE(fma_rules, IR_GLSL(Fma)),
    TABLE(ldexp_rules, IR_GLSL(Ldexp)),
    TABLE(quantize_rules, SpvOpQuantizeToF16));
/* clang-format on */
