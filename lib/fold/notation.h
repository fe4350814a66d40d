/* notation.h: how the rule tables are written.
 *
 *     RULE(name, (operands), result, flags)
 *     RULE_IF(name, (operands), result, flags, condition)
 *
 * X, Y, Z and W stand for any value, and C, D and E for a known scalar or vector; a letter that is
 * used twice is the same value. A literal such as INT(0) stands for that number in every lane, and
 * has the type of its neighbour. The operands of a commutative instruction match in either order,
 * with a constant written on the right. A comparison is written as "less".
 *
 * In a result or a condition, an instruction on constants is evaluated. A rule does not apply if
 * that fails, if its condition is false in any lane, or if its result would be ill-typed. Where
 * only signedness differs, the result gets an OpBitcast.
 */
#ifndef SPVMILL_FOLD_NOTATION_H
#define SPVMILL_FOLD_NOTATION_H

#include "fold/rules.h"

/* A tree is a list in parentheses: its shape, the shapes of its operands, and its nodes. */

#define X (0, 0, NODE(NODE_VALUE, 0, 0) | NODE_SLOT(1))
#define Y (0, 0, NODE(NODE_VALUE, 0, 0) | NODE_SLOT(2))
#define Z (0, 0, NODE(NODE_VALUE, 0, 0) | NODE_SLOT(3))
#define W (0, 0, NODE(NODE_VALUE, 0, 0) | NODE_SLOT(4))
#define C (SHAPE_CONSTANT, 0, NODE(NODE_CONSTANT, 0, 0) | NODE_SLOT(5))
#define D (SHAPE_CONSTANT, 0, NODE(NODE_CONSTANT, 0, 0) | NODE_SLOT(6))
#define E (SHAPE_CONSTANT, 0, NODE(NODE_CONSTANT, 0, 0) | NODE_SLOT(7))

#define INT(number) (SHAPE_OF_HALVES(2 * (number)), 0, NODE(NODE_INT, 0, number))
#define FLOAT(number) \
    (SHAPE_OF_HALVES((int)(2 * (number))), 0, NODE(NODE_FLOAT, 0, (int)(2 * (number))))
#define YES INT(-1)
#define NO INT(0)
#define NEGATIVE_ZERO (SHAPE_MINUS, 0, NODE(NODE_SPECIAL, 0, SPECIAL_SIGN_BIT))
#define WIDTH (0, 0, NODE(NODE_SPECIAL, 0, SPECIAL_WIDTH)) /* of the result; not in a pattern */

#define OP(name, ...) TREE(SHAPE(name), NODE_OP, SpvOp##name, __VA_ARGS__)
#define GL(name, ...) TREE(SHAPE_OF_OPCODE(IR_GLSL(name)), NODE_OP, IR_GLSL(name), __VA_ARGS__)
/* With the opcode of the instruction that is being folded. */
#define SELF(...) TREE(SHAPE_SELF, NODE_OP, 0, __VA_ARGS__)
/* An instruction that has no other use. */
#define ONCE(tree) (OWN_SHAPE tree, OPERAND_SHAPES tree, NODE_ONE_USE | NODES tree)
/* Gives an instruction a letter. */
#define AS(letter, tree) (OWN_SHAPE tree, OPERAND_SHAPES tree, NODES letter | NODES tree)

/* What is known about any value; only in a condition. */
#define POSSIBLE_BITS(value) TREE(0, NODE_FACT, FACT_POSSIBLE_BITS, value)
#define UNSIGNED_MAX(value) TREE(0, NODE_FACT, FACT_UNSIGNED_MAX, value)
#define WIDTH_OF(value) TREE(0, NODE_FACT, FACT_WIDTH, value)
#define NO_NEGATIVE_ZERO(value) TREE(0, NODE_FACT, FACT_NO_NEGATIVE_ZERO, value)
/* Functions of a constant, which fail where they would not be exact. */
#define LOG2(constant) TREE(0, NODE_FACT, FACT_LOG2, constant)
#define RECIPROCAL(constant) TREE(0, NODE_FACT, FACT_RECIPROCAL, constant)

/* Short names for the commonest instructions. */
#define ADD(a, b) OP(IAdd, a, b)
#define SUB(a, b) OP(ISub, a, b)
#define MUL(a, b) OP(IMul, a, b)
#define NEG(a) OP(SNegate, a)
#define AND(a, b) OP(BitwiseAnd, a, b)
#define OR(a, b) OP(BitwiseOr, a, b)
#define XOR(a, b) OP(BitwiseXor, a, b)
#define NOT(a) OP(Not, a)
#define SHL(a, b) OP(ShiftLeftLogical, a, b)
#define SHR(a, b) OP(ShiftRightLogical, a, b)
#define SAR(a, b) OP(ShiftRightArithmetic, a, b)
#define EQ(a, b) OP(IEqual, a, b)
#define NE(a, b) OP(INotEqual, a, b)
#define ULT(a, b) OP(ULessThan, a, b)
#define ULE(a, b) OP(ULessThanEqual, a, b)
#define SLT(a, b) OP(SLessThan, a, b)
#define SLE(a, b) OP(SLessThanEqual, a, b)
#define BOTH(a, b) OP(LogicalAnd, a, b)
#define EITHER(a, b) OP(LogicalOr, a, b)
#define UNLESS(a) OP(LogicalNot, a)
#define SELECT(c, a, b) OP(Select, c, a, b)
#define FADD(a, b) OP(FAdd, a, b)
#define FSUB(a, b) OP(FSub, a, b)
#define FMUL(a, b) OP(FMul, a, b)
#define FDIV(a, b) OP(FDiv, a, b)
#define FNEG(a) OP(FNegate, a)
#define FLT(a, b) OP(FOrdLessThan, a, b)
#define FLE(a, b) OP(FOrdLessThanEqual, a, b)
#define SCALE(vector, scalar) OP(VectorTimesScalar, vector, scalar)

#define DISJOINT(a, b) EQ(AND(a, b), INT(0))
#define NOT_NEGATIVE(value) SLE(INT(0), UNSIGNED_MAX(value))
#define IS_POWER_OF_TWO(constant) ULT(LOG2(constant), constant)

#define RULE(rule, operands, tree, rule_flags)        \
    {                                                 \
        RULE_FIELDS(rule, operands, tree, rule_flags) \
    }
#define RULE_IF(rule, operands, tree, rule_flags, test)                              \
    {                                                                                \
        RULE_FIELDS(rule, operands, tree, rule_flags), .condition = NODE_ARRAY(test) \
    }

/* The rest is how those expand. */

#define RULE_FIELDS(rule, operands, tree, rule_flags)                                            \
    .needs =                                                                                     \
        UNION_OF(OWN_SHAPE, ITEMS operands) | EXPAND(TWINS, ITEMS operands, NO_TREE, NO_TREE, ), \
    .deeper_needs = UNION_OF(OPERAND_SHAPES, ITEMS operands) & ~SHAPE_SELF,                      \
    .pattern = NODE_ARRAY(EXPAND(SELF, ITEMS operands)), .result = NODE_ARRAY(tree),             \
    .name = #rule, .flags = (rule_flags)

#define EXPAND(macro, ...) macro(__VA_ARGS__)
#define ITEMS(...) __VA_ARGS__
#define OWN_SHAPE(own, operands, ...) (own)
#define OPERAND_SHAPES(own, operands, ...) (operands)
#define NODES(own, operands, ...) __VA_ARGS__
#define NODE_ARRAY(tree) NODE_ARRAY_OF(tree)
#define NODE_ARRAY_OF(tree) \
    (const uint32_t[])      \
    {                       \
        NODES tree          \
    }
#define NO_TREE (0, 0, 0)

#define TREE(shape, kind, payload, ...)                     \
    (shape, UNION_OF(OWN_SHAPE, __VA_ARGS__),               \
     NODE(kind, FIFTH(__VA_ARGS__, 4, 3, 2, 1, ), payload), \
     FIFTH(__VA_ARGS__, JOIN4, JOIN3, JOIN2, JOIN1, )(__VA_ARGS__))
#define FIFTH(a, b, c, d, e, ...) e
#define JOIN1(a) NODES a
#define JOIN2(a, b) NODES a, NODES b
#define JOIN3(a, b, c) NODES a, NODES b, NODES c
#define JOIN4(a, b, c, d) NODES a, NODES b, NODES c, NODES d

#define UNION_OF(part, ...) UNION_OF_THREE(part, __VA_ARGS__, NO_TREE, NO_TREE, )
#define UNION_OF_THREE(part, a, b, c, ...) (part a | part b | part c)

#define SHAPE_OF_HALVES(halves)     \
    ((halves) == 0    ? SHAPE_ZERO  \
     : (halves) == 2  ? SHAPE_ONE   \
     : (halves) == -2 ? SHAPE_MINUS \
                      : SHAPE_CONSTANT)

#define FIRST_NODE(own, operands, ...) FIRST_OF(__VA_ARGS__, )
#define FIRST_OF(first, ...) (first)
#define TWINS(a, b, c, ...) \
    (LIKENESS(FIRST_NODE a, FIRST_NODE b) | LIKENESS(FIRST_NODE b, FIRST_NODE c))
#define LIKENESS(a, b)                                                   \
    (NODE_SLOT_OF(a) && NODE_SLOT_OF(a) == NODE_SLOT_OF(b) ? SHAPE_TWINS \
     : NODE_KIND_OF(a) == NODE_OP && NODE_KIND_OF(b) == NODE_OP &&       \
             NODE_PAYLOAD_OF(a) == NODE_PAYLOAD_OF(b)                    \
         ? SHAPE_ALIKE                                                   \
         : 0)

#endif
