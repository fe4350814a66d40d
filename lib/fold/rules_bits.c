/* rules_bits.c: bitwise operations, shifts and bit fields. */
#include "fold/notation.h"

/* Two shifts that together stay short of the width. */
#define SHORT_OF_WIDTH(a, b) BOTH(BOTH(ULT(a, WIDTH), ULT(b, WIDTH)), ULT(ADD(a, b), WIDTH))
/* The number of bits in a mask of the lowest ones. */
#define MASK_LENGTH(mask) LOG2(ADD(mask, INT(1)))

/* clang-format off */
static const struct fold_rule bitwise_rules[] = {
    RULE(bitwise_constants,     (SELF(X, C), D),                      SELF(X, SELF(C, D)), EXACT),
    RULE(bitwise_same_mask,     (ONCE(AND(X, Z)), ONCE(AND(Y, Z))),   AND(SELF(X, Y), Z), EXACT),
    RULE(bitwise_same_shl,      (ONCE(SHL(X, Z)), ONCE(SHL(Y, Z))),   SHL(SELF(X, Y), Z), EXACT),
    RULE(bitwise_same_shr,      (ONCE(SHR(X, Z)), ONCE(SHR(Y, Z))),   SHR(SELF(X, Y), Z), EXACT),
    RULE(bitwise_two_constants, (ONCE(SELF(X, C)), ONCE(SELF(Y, D))), SELF(SELF(X, Y), SELF(C, D)), EXACT),
};

static const struct fold_rule and_rules[] = {
    RULE(and_zero,              (X, INT(0)),                  INT(0), EXACT),
    RULE(and_ones,              (X, INT(-1)),                 X, EXACT),
    RULE(and_self,              (X, X),                       X, EXACT),
    RULE_IF(and_keeps_none,     (X, C),                       INT(0), BY_KNOWN_BITS, DISJOINT(POSSIBLE_BITS(X), C)),
    RULE_IF(and_keeps_all,      (X, C),                       X, BY_KNOWN_BITS, DISJOINT(POSSIBLE_BITS(X), NOT(C))),
    RULE(and_complement,        (NOT(X), X),                  INT(0), EXACT),
    RULE(and_again,             (AS(Z, AND(X, Y)), Y),        Z, EXACT),
    RULE(and_absorbs_or,        (OR(X, Y), Y),                Y, EXACT),
    RULE_IF(and_hides_or,       (OR(X, Y), C),                AND(X, C), EXACT, DISJOINT(POSSIBLE_BITS(Y), C)),
    RULE_IF(and_hides_other_or, (OR(Y, X), C),                AND(X, C), EXACT, DISJOINT(POSSIBLE_BITS(Y), C)),
    RULE_IF(and_hides_xor,      (XOR(X, C), D),               AND(X, D), EXACT, DISJOINT(C, D)),
    RULE_IF(and_hides_add,      (ADD(X, Y), C),               AND(X, C), EXACT, BOTH(DISJOINT(C, ADD(C, INT(1))), DISJOINT(POSSIBLE_BITS(Y), C))),
    RULE(and_not_not,           (ONCE(NOT(X)), ONCE(NOT(Y))), NOT(OR(X, Y)), EXACT),
    RULE_IF(and_shr_to_field,   (ONCE(SHR(X, C)), D),         OP(BitFieldUExtract, X, C, MASK_LENGTH(D)), LATE, SHORT_OF_WIDTH(C, MASK_LENGTH(D))),
    RULE_IF(and_sar_to_field,   (ONCE(SAR(X, C)), D),         OP(BitFieldUExtract, X, C, MASK_LENGTH(D)), LATE, SHORT_OF_WIDTH(C, MASK_LENGTH(D))),
};

static const struct fold_rule or_rules[] = {
    RULE(or_zero,          (X, INT(0)),                  X, EXACT),
    RULE(or_ones,          (X, INT(-1)),                 INT(-1), EXACT),
    RULE(or_self,          (X, X),                       X, EXACT),
    RULE_IF(or_covers_all, (X, C),                       C, BY_KNOWN_BITS, DISJOINT(POSSIBLE_BITS(X), NOT(C))),
    RULE(or_complement,    (NOT(X), X),                  INT(-1), EXACT),
    RULE(or_again,         (AS(Z, OR(X, Y)), Y),         Z, EXACT),
    RULE(or_absorbs_and,   (AND(X, Y), Y),               Y, EXACT),
    RULE(or_masks,         (AND(X, C), AND(X, D)),       AND(X, OR(C, D)), EXACT),
    RULE_IF(or_fills_mask, (AND(X, C), D),               OR(X, D), EXACT, EQ(OR(C, D), INT(-1))),
    RULE(or_not_not,       (ONCE(NOT(X)), ONCE(NOT(Y))), NOT(AND(X, Y)), EXACT),
};

static const struct fold_rule xor_rules[] = {
    RULE(xor_zero,         (X, INT(0)),      X, EXACT),
    RULE(xor_ones,         (X, INT(-1)),     NOT(X), EXACT),
    RULE(xor_self,         (X, X),           INT(0), EXACT),
    RULE(xor_undo,         (XOR(X, Y), Y),   X, EXACT),
    RULE(xor_not_constant, (NOT(X), C),      XOR(X, NOT(C)), EXACT),
    RULE(xor_not_not,      (NOT(X), NOT(Y)), XOR(X, Y), EXACT),
};

static const struct fold_rule not_rules[] = {
    RULE(not_not,          (NOT(X)),          X, EXACT),
    RULE(not_xor_constant, (ONCE(XOR(X, C))), XOR(X, NOT(C)), EXACT),
    RULE(not_add_constant, (ONCE(ADD(X, C))), SUB(NOT(C), X), EXACT),
    RULE(not_neg,          (ONCE(NEG(X))),    SUB(X, INT(1)), EXACT),
};

static const struct fold_rule shift_rules[] = {
    RULE(shift_by_zero,  (X, INT(0)),     X, EXACT),
    RULE(shift_of_zero,  (INT(0), X),     INT(0), EXACT),
    RULE_IF(shift_shift, (SELF(X, C), D), SELF(X, ADD(C, D)), EXACT, SHORT_OF_WIDTH(C, D)),
};

static const struct fold_rule shl_rules[] = {
    RULE_IF(shl_loses_all,    (X, C),                             INT(0), BY_KNOWN_BITS, EQ(SHL(POSSIBLE_BITS(X), C), INT(0))),
    RULE(shl_mul_constant,    (MUL(X, C), D),                     MUL(X, SHL(C, D)), EXACT),
    RULE(shl_undo_shr,        (ONCE(SHR(X, C)), C),               AND(X, SHL(INT(-1), C)), EXACT),
    RULE(shl_undo_sar,        (ONCE(SAR(X, C)), C),               AND(X, SHL(INT(-1), C)), EXACT),
    RULE_IF(shl_hides_mask,   (AND(X, C), D),                     SHL(X, D), EXACT, EQ(SHL(NOT(C), D), INT(0))),
    RULE(shl_undo_masked_shr, (ONCE(AND(ONCE(SHR(X, C)), D)), C), AND(X, SHL(D, C)), EXACT),
};

static const struct fold_rule shr_rules[] = {
    RULE_IF(shr_loses_all,      (X, C),               INT(0), BY_KNOWN_BITS, EQ(SHR(POSSIBLE_BITS(X), C), INT(0))),
    RULE_IF(shr_undo_small_shl, (SHL(X, C), C),       X, EXACT, ULE(UNSIGNED_MAX(X), SHR(INT(-1), C))),
    RULE(shr_undo_shl,          (ONCE(SHL(X, C)), C), AND(X, SHR(INT(-1), C)), EXACT),
    RULE_IF(shr_hides_mask,     (AND(X, C), D),       SHR(X, D), EXACT, EQ(SHR(NOT(C), D), INT(0))),
    RULE_IF(shr_hides_or,       (OR(X, Y), C),        SHR(X, C), EXACT, EQ(SHR(POSSIBLE_BITS(Y), C), INT(0))),
    RULE_IF(shr_mask_to_field,  (ONCE(AND(X, D)), C), OP(BitFieldUExtract, X, C, MASK_LENGTH(SHR(D, C))), LATE, ULT(INT(0), SHR(D, C))),
};

static const struct fold_rule sar_rules[] = {
    RULE(sar_of_ones,         (INT(-1), X),         INT(-1), EXACT),
    RULE_IF(sar_not_negative, (X, C),               SHR(X, C), BY_KNOWN_BITS, NOT_NEGATIVE(X)),
    RULE_IF(sar_shl_to_field, (ONCE(SHL(X, C)), D), OP(BitFieldSExtract, X, SUB(D, C), SUB(WIDTH, D)), LATE, BOTH(ULE(C, D), ULT(D, WIDTH))),
};

static const struct fold_rule field_extract_rules[] = {
    RULE(field_empty,    (X, Y, INT(0)), INT(0), EXACT),
    RULE_IF(field_whole, (X, INT(0), C), X, EXACT, EQ(C, WIDTH)),
};

static const struct fold_rule field_insert_rules[] = {
    RULE(field_insert_empty,    (X, Y, Z, INT(0)), X, EXACT),
    RULE_IF(field_insert_whole, (X, Y, INT(0), C), Y, EXACT, EQ(C, WIDTH)),
};

static const struct fold_rule reverse_rules[] = {
    RULE(reverse_reverse, (SELF(X)), X, EXACT),
};

RULE_SET(bit_rules,
    TABLE(and_rules, SpvOpBitwiseAnd),
    TABLE(or_rules, SpvOpBitwiseOr),
    TABLE(xor_rules, SpvOpBitwiseXor),
    TABLE(bitwise_rules, SpvOpBitwiseAnd, SpvOpBitwiseOr, SpvOpBitwiseXor),
    TABLE(not_rules, SpvOpNot),
    TABLE(shift_rules, SpvOpShiftLeftLogical, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic),
    TABLE(shl_rules, SpvOpShiftLeftLogical),
    TABLE(shr_rules, SpvOpShiftRightLogical),
    TABLE(sar_rules, SpvOpShiftRightArithmetic),
    TABLE(field_extract_rules, SpvOpBitFieldUExtract, SpvOpBitFieldSExtract),
    TABLE(field_insert_rules, SpvOpBitFieldInsert),
    TABLE(reverse_rules, SpvOpBitReverse));
/* clang-format on */
