/* rules_fast_math.c: float rewrites that only --fast-math allows, each with what it loses. */
#include "fold/notation.h"

#define FINITE (LOSES_NAN | LOSES_INF)
#define REAL (FINITE | LOSES_ZERO_SIGN)
#define REGROUPS (REAL | LOSES_ROUNDING)
#define DIVIDES (REGROUPS | LOSES_DIVISION)
#define DROPS LOSES_DENORM_FLUSH

/* A merged constant must not have overflowed or vanished. */
#define USABLE(constant) BOTH(UNLESS(OP(IsInf, constant)), OP(FOrdNotEqual, constant, FLOAT(0)))

/* clang-format off */
static const struct fold_rule fadd_rules[] = {
    RULE(fast_fadd_zero,         (X, FLOAT(0)),                                X, LOSES_ZERO_SIGN | DROPS),
    RULE(fast_fadd_add_constant, (FADD(X, C), D),                              FADD(X, FADD(C, D)), REGROUPS),
    RULE(fast_fadd_sub_constant, (FSUB(X, C), D),                              FADD(X, FSUB(D, C)), REGROUPS),
    RULE(fast_fadd_constant_sub, (FSUB(C, X), D),                              FSUB(FADD(C, D), X), REGROUPS),
    RULE(fast_fadd_undo_sub,     (FSUB(X, Y), Y),                              X, REGROUPS | DROPS),
    RULE(fast_fadd_mul_self,     (ONCE(FMUL(X, C)), X),                        FMUL(X, FADD(C, FLOAT(1))), REGROUPS),
    RULE(fast_fadd_to_mix,       (ONCE(FMUL(ONCE(FSUB(Y, X)), Z)), X),         GL(FMix, X, Y, Z), REGROUPS | LATE),
    RULE(fast_fadd_blend_to_mix, (ONCE(FMUL(X, FSUB(FLOAT(1), Z))), ONCE(FMUL(Y, Z))), GL(FMix, X, Y, Z), REGROUPS | LATE),
};

static const struct fold_rule fsub_rules[] = {
    RULE(fast_fsub_negative_zero,      (X, NEGATIVE_ZERO),      X, LOSES_ZERO_SIGN | DROPS),
    RULE(fast_fsub_from_zero,          (FLOAT(0), X),           FNEG(X), LOSES_ZERO_SIGN | DROPS),
    RULE(fast_fsub_self,               (X, X),                  FLOAT(0), FINITE),
    RULE(fast_fsub_undo_add,           (FADD(X, Y), Y),         X, REGROUPS | DROPS),
    RULE(fast_fsub_undo_sub,           (X, FSUB(X, Y)),         Y, REGROUPS | DROPS),
    RULE(fast_fsub_add_constant,       (FADD(X, C), D),         FADD(X, FSUB(C, D)), REGROUPS),
    RULE(fast_fsub_sub_constant,       (FSUB(X, C), D),         FSUB(X, FADD(C, D)), REGROUPS),
    RULE(fast_fsub_constant_sub,       (FSUB(C, X), D),         FSUB(FSUB(C, D), X), REGROUPS),
    RULE(fast_fsub_from_constant_add,  (C, FADD(X, D)),         FSUB(FSUB(C, D), X), REGROUPS),
    RULE(fast_fsub_from_constant_sub,  (C, FSUB(X, D)),         FSUB(FADD(C, D), X), REGROUPS),
    RULE(fast_fsub_from_constant_rsub, (C, FSUB(D, X)),         FADD(X, FSUB(C, D)), REGROUPS),
    RULE(fast_fsub_to_fract,           (X, ONCE(GL(Floor, X))), GL(Fract, X), FINITE),
};

static const struct fold_rule sum_rules[] = {
    RULE(fast_common_factor,  (ONCE(FMUL(X, Y)), ONCE(FMUL(X, Z))),   FMUL(X, SELF(Y, Z)), REGROUPS),
    RULE(fast_common_scale,   (ONCE(SCALE(X, Z)), ONCE(SCALE(Y, Z))), SCALE(SELF(X, Y), Z), REGROUPS),
    RULE(fast_common_divisor, (ONCE(FDIV(X, Z)), ONCE(FDIV(Y, Z))),   FDIV(SELF(X, Y), Z), REGROUPS),
};

static const struct fold_rule product_rules[] = {
    RULE(fast_fmul_zero,          (X, FLOAT(0)),      FLOAT(0), REAL),
    RULE(fast_fmul_negative_zero, (X, NEGATIVE_ZERO), FLOAT(0), REAL),
    RULE_IF(fast_fmul_constants,  (SELF(X, C), D),    SELF(X, FMUL(C, D)), REGROUPS, USABLE(FMUL(C, D))),
};

static const struct fold_rule fmul_rules[] = {
    RULE_IF(fast_fmul_div_constant, (FDIV(X, C), D),              FMUL(X, FDIV(D, C)), DIVIDES, USABLE(FDIV(D, C))),
    RULE_IF(fast_fmul_constant_div, (ONCE(FDIV(C, X)), D),        FDIV(FMUL(C, D), X), REGROUPS, USABLE(FMUL(C, D))),
    RULE(fast_fmul_undo_div,        (FDIV(X, Y), Y),              X, REGROUPS | DROPS),
    RULE(fast_fmul_reciprocal,      (ONCE(FDIV(FLOAT(1), Y)), X), FDIV(X, Y), DIVIDES),
    RULE(fast_fmul_sqrt_sqrt,       (AS(Y, GL(Sqrt, X)), Y),      X, REGROUPS | DROPS),
};

static const struct fold_rule scale_rules[] = {
    RULE(fast_scale_zero_vector,  (FLOAT(0), X),                       FLOAT(0), REAL),
    RULE(fast_scale_scale,        (ONCE(SCALE(X, Y)), Z),              SCALE(X, FMUL(Y, Z)), REGROUPS),
    RULE(fast_scale_to_normalize, (X, GL(InverseSqrt, OP(Dot, X, X))), GL(Normalize, X), DIVIDES),
};

static const struct fold_rule fdiv_rules[] = {
    RULE(fast_fdiv_of_zero,         (FLOAT(0), X),           FLOAT(0), REAL),
    RULE(fast_fdiv_self,            (X, X),                  FLOAT(1), FINITE),
    RULE(fast_fdiv_undo_mul,        (FMUL(X, Y), Y),         X, REGROUPS | DROPS),
    RULE_IF(fast_fdiv_mul_constant, (FMUL(X, C), D),         FMUL(X, FDIV(C, D)), DIVIDES, USABLE(FDIV(C, D))),
    RULE_IF(fast_fdiv_constant,     (X, C),                  FMUL(X, FDIV(FLOAT(1), C)), DIVIDES | NOT_FOR_SIZE, USABLE(FDIV(FLOAT(1), C))),
    RULE(fast_fdiv_by_reciprocal,   (X, FDIV(FLOAT(1), Y)),  FMUL(X, Y), DIVIDES),
    RULE(fast_fdiv_to_inverse_sqrt, (FLOAT(1), GL(Sqrt, X)), GL(InverseSqrt, X), DIVIDES),
};

static const struct fold_rule fnegate_rules[] = {
    RULE(fast_fneg_sub,          (ONCE(FSUB(X, Y))), FSUB(Y, X), LOSES_ZERO_SIGN),
    RULE(fast_fneg_add_constant, (ONCE(FADD(X, C))), FSUB(FNEG(C), X), LOSES_ZERO_SIGN),
};

static const struct fold_rule dot_rules[] = {
    RULE(fast_dot_zero, (X, FLOAT(0)), FLOAT(0), REAL),
};

static const struct fold_rule mix_rules[] = {
    RULE(fast_mix_zero,      (X, Y, FLOAT(0)), X, REAL | DROPS),
    RULE(fast_mix_one,       (X, Y, FLOAT(1)), Y, REAL | DROPS),
    RULE(fast_mix_same,      (X, X, Z),        X, REGROUPS | DROPS),
    RULE(fast_mix_from_zero, (FLOAT(0), Y, Z), FMUL(Y, Z), REAL),
};

static const struct fold_rule fma_rules[] = {
    RULE(fast_fma_times_zero, (X, FLOAT(0), Z), Z, REAL | DROPS),
    RULE(fast_fma_zero_times, (FLOAT(0), X, Z), Z, REAL | DROPS),
    RULE(fast_fma_plus_zero,  (X, Y, FLOAT(0)), FMUL(X, Y), LOSES_ZERO_SIGN),
};

static const struct fold_rule pow_rules[] = {
    RULE(fast_pow_zero,   (X, FLOAT(0)),   FLOAT(1), FINITE),
    RULE(fast_pow_one,    (X, FLOAT(1)),   X, REGROUPS | DROPS),
    RULE(fast_pow_two,    (X, FLOAT(2)),   FMUL(X, X), REGROUPS),
    RULE(fast_pow_half,   (X, FLOAT(0.5)), GL(Sqrt, X), REGROUPS),
    RULE(fast_pow_of_two, (FLOAT(2), X),   GL(Exp2, X), REGROUPS),
};

static const struct fold_rule sqrt_rules[] = {
    RULE(fast_sqrt_square,    (FMUL(X, X)),          GL(FAbs, X), REGROUPS),
    RULE(fast_sqrt_to_length, (ONCE(OP(Dot, X, X))), GL(Length, X), LOSES_ROUNDING),
};

static const struct fold_rule exp2_rules[] = {
    RULE(fast_exp2_log2,   (GL(Log2, X)),                      X, REGROUPS | DROPS),
    RULE(fast_exp2_to_pow, (ONCE(FMUL(ONCE(GL(Log2, X)), Y))), GL(Pow, X, Y), REGROUPS | LATE),
};

static const struct fold_rule normalize_rules[] = {
    RULE(fast_normalize_again, (AS(Y, SELF(X))), Y, REGROUPS),
};

static const struct fold_rule fmax_rules[] = {
    RULE_IF(fast_fmax_fmin, (ONCE(GL(FMin, X, D)), C), GL(FClamp, X, C, D), LOSES_NAN, FLT(C, D)),
};

static const struct fold_rule select_rules[] = {
    RULE(fast_select_to_fmin, (FLT(X, Y), X, Y),                     GL(FMin, X, Y), LOSES_NAN | LOSES_ZERO_SIGN),
    RULE(fast_select_to_fmax, (FLT(X, Y), Y, X),                     GL(FMax, X, Y), LOSES_NAN | LOSES_ZERO_SIGN),
    RULE(fast_select_to_fabs, (FLT(X, FLOAT(0)), FNEG(X), X),        GL(FAbs, X), LOSES_NAN | LOSES_ZERO_SIGN),
    RULE(fast_select_to_step, (ONCE(FLE(X, Y)), FLOAT(1), FLOAT(0)), GL(Step, X, Y), LOSES_NAN | LATE),
};

static const struct fold_rule true_of_self_rules[] = {
    RULE(fast_compare_self_true, (X, X), YES, LOSES_NAN),
};

static const struct fold_rule false_of_self_rules[] = {
    RULE(fast_compare_self_false, (X, X), NO, LOSES_NAN),
};

RULE_SET(fast_math_rules,
    TABLE(sum_rules, SpvOpFAdd, SpvOpFSub),
    TABLE(fadd_rules, SpvOpFAdd),
    TABLE(fsub_rules, SpvOpFSub),
    TABLE(product_rules, SpvOpFMul, SpvOpVectorTimesScalar),
    TABLE(fmul_rules, SpvOpFMul),
    TABLE(scale_rules, SpvOpVectorTimesScalar),
    TABLE(fdiv_rules, SpvOpFDiv),
    TABLE(fnegate_rules, SpvOpFNegate),
    TABLE(dot_rules, SpvOpDot),
    TABLE(mix_rules, IR_GLSL(FMix)),
    TABLE(fma_rules, IR_GLSL(Fma)),
    TABLE(pow_rules, IR_GLSL(Pow)),
    TABLE(sqrt_rules, IR_GLSL(Sqrt)),
    TABLE(exp2_rules, IR_GLSL(Exp2)),
    TABLE(normalize_rules, IR_GLSL(Normalize)),
    TABLE(fmax_rules, IR_GLSL(FMax)),
    TABLE(select_rules, SpvOpSelect),
    TABLE(true_of_self_rules, SpvOpFOrdEqual, SpvOpFOrdLessThanEqual),
    TABLE(false_of_self_rules, SpvOpFUnordNotEqual, SpvOpFUnordLessThan));
/* clang-format on */
