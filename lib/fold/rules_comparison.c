/* rules_comparison.c: comparisons of integers and of floats. */
#include "fold/notation.h"

/* clang-format off */
static const struct fold_rule select_operand_rules[] = {
    RULE(compare_select, (SELECT(X, C, D), E), SELECT(X, SELF(C, E), SELF(D, E)), EXACT),
};

static const struct fold_rule select_second_rules[] = {
    RULE(compare_with_select, (E, SELECT(X, C, D)), SELECT(X, SELF(E, C), SELF(E, D)), EXACT),
};

static const struct fold_rule equality_rules[] = {
    RULE_IF(equal_impossible_bits, (X, C),                                  SELF(C, NOT(C)), BY_KNOWN_BITS, NE(AND(C, NOT(POSSIBLE_BITS(X))), INT(0))),
    RULE_IF(equal_too_large,       (X, C),                                  SELF(C, NOT(C)), BY_KNOWN_BITS, ULT(UNSIGNED_MAX(X), C)),
    RULE(equal_sub_zero,           (SUB(X, Y), INT(0)),                     SELF(X, Y), EXACT),
    RULE(equal_xor_zero,           (XOR(X, Y), INT(0)),                     SELF(X, Y), EXACT),
    RULE(equal_add_constant,       (ONCE(ADD(X, C)), D),                    SELF(X, SUB(D, C)), EXACT),
    RULE(equal_sub_constant,       (ONCE(SUB(X, C)), D),                    SELF(X, ADD(D, C)), EXACT),
    RULE(equal_constant_sub,       (ONCE(SUB(C, X)), D),                    SELF(X, SUB(C, D)), EXACT),
    RULE(equal_xor_constant,       (ONCE(XOR(X, C)), D),                    SELF(X, XOR(C, D)), EXACT),
    RULE(equal_neg_constant,       (ONCE(NEG(X)), C),                       SELF(X, NEG(C)), EXACT),
    RULE(equal_not_constant,       (ONCE(NOT(X)), C),                       SELF(X, NOT(C)), EXACT),
    RULE(equal_own_sum,            (ADD(X, Y), X),                          SELF(Y, INT(0)), EXACT),
    RULE(equal_common_term,        (ADD(X, Y), ADD(X, Z)),                  SELF(Y, Z), EXACT),
    RULE_IF(equal_shifted_bits,    (ONCE(AND(ONCE(SHR(X, C)), D)), INT(0)), SELF(AND(X, SHL(D, C)), INT(0)), EXACT, EQ(SHR(SHL(D, C), C), D)),
    RULE(equal_one_arm,            (ONCE(SELECT(X, Y, C)), D),              SELECT(X, SELF(Y, D), SELF(C, D)), EXACT),
    RULE(equal_other_arm,          (ONCE(SELECT(X, C, Y)), D),              SELECT(X, SELF(C, D), SELF(Y, D)), EXACT),
};

static const struct fold_rule irreflexive_rules[] = {
    RULE(compare_self_false, (X, X), NO, EXACT),
};

static const struct fold_rule reflexive_rules[] = {
    RULE(compare_self_true, (X, X), YES, EXACT),
};

static const struct fold_rule unsigned_order_rules[] = {
    RULE_IF(unsigned_always_below, (X, C), YES, BY_KNOWN_BITS, SELF(UNSIGNED_MAX(X), C)),
    RULE_IF(unsigned_never_above,  (C, X), NO, BY_KNOWN_BITS, UNLESS(SELF(C, UNSIGNED_MAX(X)))),
};

static const struct fold_rule ult_rules[] = {
    RULE(ult_zero,       (X, INT(0)),         NO, EXACT),
    RULE(ult_above_zero, (INT(0), X),         NE(X, INT(0)), EXACT),
    RULE(ult_remainder,  (OP(UMod, X, Y), Y), YES, EXACT),
};

static const struct fold_rule ule_rules[] = {
    RULE(ule_from_zero, (INT(0), X),         YES, EXACT),
    RULE(ule_zero,      (X, INT(0)),         EQ(X, INT(0)), EXACT),
    RULE(ule_minimum,   (GL(UMin, X, Y), Y), YES, EXACT),
};

static const struct fold_rule signed_order_rules[] = {
    RULE_IF(signed_always_below, (X, C), YES, BY_KNOWN_BITS, BOTH(NOT_NEGATIVE(X), SELF(UNSIGNED_MAX(X), C))),
    RULE_IF(signed_never_below,  (X, C), NO, BY_KNOWN_BITS, BOTH(NOT_NEGATIVE(X), UNLESS(SELF(INT(0), C)))),
    RULE_IF(signed_always_above, (C, X), YES, BY_KNOWN_BITS, BOTH(NOT_NEGATIVE(X), SELF(C, INT(0)))),
    RULE_IF(signed_never_above,  (C, X), NO, BY_KNOWN_BITS, BOTH(NOT_NEGATIVE(X), UNLESS(SELF(C, UNSIGNED_MAX(X))))),
};

static const struct fold_rule float_equality_rules[] = {
    RULE(fequal_neg_neg,      (FNEG(X), FNEG(Y)),      SELF(X, Y), EXACT),
    RULE(fequal_neg_constant, (ONCE(FNEG(X)), C),      SELF(X, FSUB(FLOAT(0), C)), EXACT),
    RULE(fequal_abs_zero,     (GL(FAbs, X), FLOAT(0)), SELF(X, FLOAT(0)), EXACT),
};

static const struct fold_rule float_order_rules[] = {
    RULE(forder_neg_neg,      (FNEG(X), FNEG(Y)), SELF(Y, X), EXACT),
    RULE(forder_neg_constant, (ONCE(FNEG(X)), C), SELF(FSUB(FLOAT(0), C), X), EXACT),
    RULE(forder_constant_neg, (C, ONCE(FNEG(X))), SELF(X, FSUB(FLOAT(0), C)), EXACT),
};

static const struct fold_rule never_self_rules[] = {
    RULE(fcompare_self_false, (X, X), NO, EXACT),
};

static const struct fold_rule always_self_rules[] = {
    RULE(fcompare_self_true, (X, X), YES, EXACT),
};

static const struct fold_rule classify_rules[] = {
    RULE(classify_neg, (FNEG(X)),     SELF(X), EXACT),
    RULE(classify_abs, (GL(FAbs, X)), SELF(X), EXACT),
};

#define INTEGER_ORDER SpvOpULessThan, SpvOpULessThanEqual, SpvOpSLessThan, SpvOpSLessThanEqual
#define FLOAT_EQUALITY SpvOpFOrdEqual, SpvOpFUnordEqual, SpvOpFOrdNotEqual, SpvOpFUnordNotEqual
#define FLOAT_ORDER SpvOpFOrdLessThan, SpvOpFUnordLessThan, SpvOpFOrdLessThanEqual, SpvOpFUnordLessThanEqual

RULE_SET(comparison_rules,
    TABLE(select_operand_rules, SpvOpIEqual, SpvOpINotEqual, INTEGER_ORDER, FLOAT_EQUALITY, FLOAT_ORDER),
    TABLE(select_second_rules, INTEGER_ORDER, FLOAT_ORDER),
    TABLE(irreflexive_rules, SpvOpINotEqual, SpvOpULessThan, SpvOpSLessThan),
    TABLE(reflexive_rules, SpvOpIEqual, SpvOpULessThanEqual, SpvOpSLessThanEqual),
    TABLE(equality_rules, SpvOpIEqual, SpvOpINotEqual),
    TABLE(unsigned_order_rules, SpvOpULessThan, SpvOpULessThanEqual),
    TABLE(ult_rules, SpvOpULessThan),
    TABLE(ule_rules, SpvOpULessThanEqual),
    TABLE(signed_order_rules, SpvOpSLessThan, SpvOpSLessThanEqual),
    TABLE(float_equality_rules, FLOAT_EQUALITY),
    TABLE(float_order_rules, FLOAT_ORDER),
    TABLE(never_self_rules, SpvOpFOrdLessThan, SpvOpFOrdNotEqual),
    TABLE(always_self_rules, SpvOpFUnordLessThanEqual, SpvOpFUnordEqual),
    TABLE(classify_rules, SpvOpIsNan, SpvOpIsInf));
/* clang-format on */
