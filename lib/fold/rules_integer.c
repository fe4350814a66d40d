/* rules_integer.c: integer arithmetic, which wraps. */
#include "fold/notation.h"

/* clang-format off */
static const struct fold_rule iadd_rules[] = {
    RULE(iadd_zero,          (X, INT(0)),                              X, EXACT),
    RULE(iadd_add_constant,  (ADD(X, C), D),                           ADD(X, ADD(C, D)), EXACT),
    RULE(iadd_sub_constant,  (SUB(X, C), D),                           ADD(X, SUB(D, C)), EXACT),
    RULE(iadd_constant_sub,  (SUB(C, X), D),                           SUB(ADD(C, D), X), EXACT),
    RULE(iadd_undo_sub,      (SUB(X, Y), Y),                           X, EXACT),
    RULE(iadd_negated,       (NEG(X), Y),                              SUB(Y, X), EXACT),
    RULE(iadd_not_constant,  (NOT(X), C),                              SUB(SUB(C, INT(1)), X), EXACT),
    RULE(iadd_sub_sub,       (SUB(X, Y), SUB(Y, Z)),                   SUB(X, Z), EXACT),
    RULE(iadd_mul_self,      (ONCE(MUL(X, C)), X),                     MUL(X, ADD(C, INT(1))), EXACT),
    RULE(iadd_mul_mul,       (ONCE(MUL(X, Y)), ONCE(MUL(X, Z))),       MUL(X, ADD(Y, Z)), EXACT),
    RULE(iadd_shl_shl,       (ONCE(SHL(X, Z)), ONCE(SHL(Y, Z))),       SHL(ADD(X, Y), Z), EXACT),
    RULE(iadd_two_constants, (ONCE(ADD(X, C)), ONCE(ADD(Y, D))),       ADD(ADD(X, Y), ADD(C, D)), EXACT),
    RULE(iadd_far_constant,  (ONCE(ADD(ONCE(ADD(X, C)), Y)), D),       ADD(ADD(X, Y), ADD(C, D)), EXACT),
    RULE(iadd_scaled_offset, (ONCE(MUL(ONCE(ADD(X, C)), D)), E),       ADD(MUL(X, D), ADD(MUL(C, D), E)), EXACT),
    RULE(iadd_udiv_umod,     (MUL(OP(UDiv, X, Y), Y), OP(UMod, X, Y)), X, EXACT),
    RULE(iadd_sdiv_srem,     (MUL(OP(SDiv, X, Y), Y), OP(SRem, X, Y)), X, EXACT),
};

static const struct fold_rule isub_rules[] = {
    RULE(isub_zero,               (X, INT(0)),                             X, EXACT),
    RULE(isub_self,               (X, X),                                  INT(0), EXACT),
    RULE(isub_from_zero,          (INT(0), X),                             NEG(X), EXACT),
    RULE(isub_undo_add,           (ADD(X, Y), Y),                          X, EXACT),
    RULE(isub_undo_sub,           (X, SUB(X, Y)),                          Y, EXACT),
    RULE(isub_own_sum,            (X, ADD(X, Y)),                          NEG(Y), EXACT),
    RULE(isub_own_difference,     (SUB(X, Y), X),                          NEG(Y), EXACT),
    RULE(isub_negated,            (X, NEG(Y)),                             ADD(X, Y), EXACT),
    RULE(isub_add_constant,       (ADD(X, C), D),                          ADD(X, SUB(C, D)), EXACT),
    RULE(isub_sub_constant,       (SUB(X, C), D),                          SUB(X, ADD(C, D)), EXACT),
    RULE(isub_constant_sub,       (SUB(C, X), D),                          SUB(SUB(C, D), X), EXACT),
    RULE(isub_from_constant_add,  (C, ADD(X, D)),                          SUB(SUB(C, D), X), EXACT),
    RULE(isub_from_constant_sub,  (C, SUB(X, D)),                          SUB(ADD(C, D), X), EXACT),
    RULE(isub_from_constant_rsub, (C, SUB(D, X)),                          ADD(X, SUB(C, D)), EXACT),
    RULE(isub_common_term,        (ADD(X, Y), ADD(X, Z)),                  SUB(Y, Z), EXACT),
    RULE(isub_mul_mul,            (ONCE(MUL(X, Y)), ONCE(MUL(X, Z))),      MUL(X, SUB(Y, Z)), EXACT),
    RULE(isub_to_umod,            (X, ONCE(MUL(ONCE(OP(UDiv, X, Y)), Y))), OP(UMod, X, Y), EXACT),
    RULE(isub_masked,             (X, ONCE(AND(X, C))),                    AND(X, NOT(C)), EXACT),
};

static const struct fold_rule imul_rules[] = {
    RULE(imul_zero,          (X, INT(0)),                        INT(0), EXACT),
    RULE(imul_one,           (X, INT(1)),                        X, EXACT),
    RULE(imul_minus_one,     (X, INT(-1)),                       NEG(X), EXACT),
    RULE(imul_mul_constant,  (MUL(X, C), D),                     MUL(X, MUL(C, D)), EXACT),
    RULE(imul_shl_constant,  (SHL(X, C), D),                     MUL(X, SHL(D, C)), EXACT),
    RULE(imul_neg_constant,  (NEG(X), C),                        MUL(X, NEG(C)), EXACT),
    RULE(imul_neg_neg,       (NEG(X), NEG(Y)),                   MUL(X, Y), EXACT),
    RULE(imul_two_constants, (ONCE(MUL(X, C)), ONCE(MUL(Y, D))), MUL(MUL(X, Y), MUL(C, D)), EXACT),
    RULE(imul_far_constant,  (ONCE(MUL(ONCE(MUL(X, C)), Y)), D), MUL(MUL(X, Y), MUL(C, D)), EXACT),
    RULE(imul_offset_scaled, (ONCE(ADD(ONCE(MUL(X, C)), D)), E), ADD(MUL(X, MUL(C, E)), MUL(D, E)), EXACT),
    RULE_IF(imul_undo_udiv,  (ONCE(OP(UDiv, X, C)), C),          AND(X, NEG(C)), EXACT, IS_POWER_OF_TWO(C)),
    RULE_IF(imul_undo_shr,   (ONCE(SHR(X, C)), D),               AND(X, NEG(D)), EXACT, EQ(LOG2(D), C)),
};

static const struct fold_rule snegate_rules[] = {
    RULE(neg_neg,          (NEG(X)),          X, EXACT),
    RULE(neg_sub,          (ONCE(SUB(X, Y))), SUB(Y, X), EXACT),
    RULE(neg_add_constant, (ONCE(ADD(X, C))), SUB(NEG(C), X), EXACT),
    RULE(neg_mul_constant, (ONCE(MUL(X, C))), MUL(X, NEG(C)), EXACT),
};

static const struct fold_rule udiv_rules[] = {
    RULE(udiv_one,          (X, INT(1)),         X, EXACT),
    RULE(udiv_of_zero,      (INT(0), X),         INT(0), EXACT),
    RULE_IF(udiv_small,     (X, C),              INT(0), BY_KNOWN_BITS, ULT(UNSIGNED_MAX(X), C)),
    RULE_IF(udiv_udiv,      (OP(UDiv, X, C), D), OP(UDiv, X, MUL(C, D)), EXACT, ULE(C, OP(UDiv, INT(-1), D))),
    RULE_IF(udiv_undo_mul,  (MUL(X, C), C),      X, EXACT, ULE(UNSIGNED_MAX(X), OP(UDiv, INT(-1), C))),
    RULE(udiv_shifted_one,  (X, SHL(INT(1), Y)), SHR(X, Y), EXACT),
    RULE(udiv_power_of_two, (X, C),              SHR(X, LOG2(C)), NOT_FOR_SIZE | LATE),
};

static const struct fold_rule umod_rules[] = {
    RULE(umod_one,             (X, INT(1)),         INT(0), EXACT),
    RULE(umod_of_zero,         (INT(0), X),         INT(0), EXACT),
    RULE_IF(umod_small,        (X, C),              X, BY_KNOWN_BITS, ULT(UNSIGNED_MAX(X), C)),
    RULE_IF(umod_umod,         (OP(UMod, X, C), D), OP(UMod, X, D), EXACT, EQ(OP(UMod, C, D), INT(0))),
    RULE_IF(umod_multiple,     (X, C),              INT(0), BY_KNOWN_BITS, DISJOINT(POSSIBLE_BITS(X), SUB(SHL(INT(1), LOG2(C)), INT(1)))),
    RULE_IF(umod_power_of_two, (X, C),              AND(X, SUB(C, INT(1))), NOT_FOR_SIZE | LATE, IS_POWER_OF_TWO(C)),
};

static const struct fold_rule sdiv_rules[] = {
    RULE(sdiv_one,             (X, INT(1)),  X, EXACT),
    RULE(sdiv_minus_one,       (X, INT(-1)), NEG(X), EXACT),
    RULE(sdiv_of_zero,         (INT(0), X),  INT(0), EXACT),
    RULE_IF(sdiv_small,        (X, C),       INT(0), BY_KNOWN_BITS, BOTH(SLT(INT(0), C), ULT(UNSIGNED_MAX(X), C))),
    RULE_IF(sdiv_not_negative, (X, C),       SHR(X, LOG2(C)), NOT_FOR_SIZE | BY_KNOWN_BITS, NOT_NEGATIVE(X)),
};

static const struct fold_rule signed_remainder_rules[] = {
    RULE(srem_one,             (X, INT(1)), INT(0), EXACT),
    RULE(srem_of_zero,         (INT(0), X), INT(0), EXACT),
    RULE_IF(srem_small,        (X, C),      X, BY_KNOWN_BITS, BOTH(SLT(INT(0), C), ULT(UNSIGNED_MAX(X), C))),
    RULE_IF(srem_not_negative, (X, C),      AND(X, SUB(C, INT(1))), NOT_FOR_SIZE | BY_KNOWN_BITS, BOTH(BOTH(IS_POWER_OF_TWO(C), SLT(INT(0), C)), NOT_NEGATIVE(X))),
};

static const struct fold_rule idempotent_rules[] = {
    RULE(minmax_self,      (X, X),                 X, EXACT),
    RULE(minmax_again,     (AS(Z, SELF(X, Y)), Y), Z, EXACT),
    RULE(minmax_constants, (SELF(X, C), D),        SELF(X, SELF(C, D)), EXACT),
};

static const struct fold_rule umin_rules[] = {
    RULE(umin_zero,     (X, INT(0)),               INT(0), EXACT),
    RULE_IF(umin_small, (X, C),                    X, BY_KNOWN_BITS, ULE(UNSIGNED_MAX(X), C)),
    RULE_IF(umin_umax,  (ONCE(GL(UMax, X, C)), D), GL(UClamp, X, C, D), EXACT, ULE(C, D)),
};

static const struct fold_rule umax_rules[] = {
    RULE(umax_zero,     (X, INT(0)),               X, EXACT),
    RULE_IF(umax_small, (X, C),                    C, BY_KNOWN_BITS, ULE(UNSIGNED_MAX(X), C)),
    RULE_IF(umax_umin,  (ONCE(GL(UMin, X, D)), C), GL(UClamp, X, C, D), EXACT, ULE(C, D)),
};

static const struct fold_rule smin_rules[] = {
    RULE_IF(smin_small, (X, C),                    X, BY_KNOWN_BITS, BOTH(SLE(INT(0), C), ULE(UNSIGNED_MAX(X), C))),
    RULE_IF(smin_smax,  (ONCE(GL(SMax, X, C)), D), GL(SClamp, X, C, D), EXACT, SLE(C, D)),
};

static const struct fold_rule smax_rules[] = {
    RULE_IF(smax_not_negative, (X, C),                    X, BY_KNOWN_BITS, BOTH(SLE(C, INT(0)), NOT_NEGATIVE(X))),
    RULE_IF(smax_smin,         (ONCE(GL(SMin, X, D)), C), GL(SClamp, X, C, D), EXACT, SLE(C, D)),
    RULE(smax_to_abs,          (NEG(X), X),               GL(SAbs, X), EXACT),
};

static const struct fold_rule clamp_rules[] = {
    RULE(clamp_to_one_value, (X, Y, Y),                    Y, EXACT),
    RULE(clamp_again,        (AS(W, SELF(X, Y, Z)), Y, Z), W, EXACT),
};

static const struct fold_rule uclamp_rules[] = {
    RULE(uclamp_from_zero, (X, INT(0), Y), GL(UMin, X, Y), EXACT),
};

static const struct fold_rule sabs_rules[] = {
    RULE(sabs_sabs,            (AS(Y, GL(SAbs, X))), Y, EXACT),
    RULE(sabs_neg,             (NEG(X)),             GL(SAbs, X), EXACT),
    RULE_IF(sabs_not_negative, (X),                  X, BY_KNOWN_BITS, NOT_NEGATIVE(X)),
};

RULE_SET(integer_rules,
    TABLE(iadd_rules, SpvOpIAdd),
    TABLE(isub_rules, SpvOpISub),
    TABLE(imul_rules, SpvOpIMul),
    TABLE(snegate_rules, SpvOpSNegate),
    TABLE(udiv_rules, SpvOpUDiv),
    TABLE(umod_rules, SpvOpUMod),
    TABLE(sdiv_rules, SpvOpSDiv),
    TABLE(signed_remainder_rules, SpvOpSRem, SpvOpSMod),
    TABLE(idempotent_rules, IR_GLSL(UMin), IR_GLSL(UMax), IR_GLSL(SMin), IR_GLSL(SMax)),
    TABLE(umin_rules, IR_GLSL(UMin)),
    TABLE(umax_rules, IR_GLSL(UMax)),
    TABLE(smin_rules, IR_GLSL(SMin)),
    TABLE(smax_rules, IR_GLSL(SMax)),
    TABLE(clamp_rules, IR_GLSL(UClamp), IR_GLSL(SClamp)),
    TABLE(uclamp_rules, IR_GLSL(UClamp)),
    TABLE(sabs_rules, IR_GLSL(SAbs)));
/* clang-format on */
