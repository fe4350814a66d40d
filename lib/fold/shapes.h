/* shapes.h: a summary of an instruction's operands in one word, which rules out most rules at once.
 *
 * A rule lists the shapes that it needs, and is tried only if the operands have them all. Opcodes
 * share bits, so a shape proves nothing. Rarer shapes have higher bits.
 */
#ifndef SPVMILL_FOLD_SHAPES_H
#define SPVMILL_FOLD_SHAPES_H

#include "ir/ir.h"

#define SHAPE_BIT(n) (UINT64_C(1) << (n))

#define SHAPE_ANY SHAPE_BIT(0)       /* every instruction has it */
#define SHAPE_VARIABLE SHAPE_BIT(1)  /* not a constant */
#define SHAPE_CONSTANT SHAPE_BIT(2)  /* known or undefined */
#define SHAPE_COMPUTED SHAPE_BIT(3)  /* arithmetic of any kind */
#define SHAPE_MOVED SHAPE_BIT(4)     /* assembled or extracted */
#define SHAPE_ALONE SHAPE_BIT(5)     /* the only operand */
#define SHAPE_ASSEMBLED SHAPE_BIT(6) /* a composite whose parts may be at hand */
#define SHAPE_CHAIN SHAPE_BIT(7)
#define SHAPE_SELF SHAPE_BIT(8)  /* it has the opcode of the instruction itself */
#define SHAPE_TWINS SHAPE_BIT(9) /* two neighbours are the same value */
/* By the first lane of a constant. */
#define SHAPE_ZERO SHAPE_BIT(10)
#define SHAPE_ONE SHAPE_BIT(11)
#define SHAPE_MINUS SHAPE_BIT(12) /* -1, or the sign bit alone */
/* Bits 13 to 59 are opcodes. */
#define SHAPE_ALIKE SHAPE_BIT(60) /* two neighbours are computed by the same opcode */
#define SHAPE_NONE SHAPE_BIT(63)  /* no instruction has it */

#define SHAPE(name) SHAPE_OF_OPCODE(SpvOp##name)

#define IN_RANGE(op, first, last) ((uint32_t)(op) - (first) <= (uint32_t)(last) - (first))

/* A "greater" is matched as the "less" with its operands swapped. */
#define AS_LESS(op)                                                               \
    (IN_RANGE(op, SpvOpUGreaterThan, SpvOpSGreaterThanEqual) ? (op) + 4           \
     : IN_RANGE(op, SpvOpFOrdGreaterThan, SpvOpFUnordGreaterThan) ||              \
             IN_RANGE(op, SpvOpFOrdGreaterThanEqual, SpvOpFUnordGreaterThanEqual) \
         ? (op)-2                                                                 \
         : (op))

#define SHAPE_OF_OPCODE(op)                                                             \
    (IN_RANGE(op, SpvOpVectorShuffle, SpvOpCompositeInsert)                             \
         ? SHAPE_BIT(13 + (op) % 4) | SHAPE_MOVED |                                     \
               ((op) == SpvOpCompositeExtract ? 0 : SHAPE_ASSEMBLED)                    \
     : IN_RANGE(op, SpvOpConvertFToU, SpvOpBitCount) || (uint32_t)(op) >= IR_FIRST_GLSL \
         ? SHAPE_BIT(17 + AS_LESS(op) % 43) | SHAPE_COMPUTED                            \
     : (op) == SpvOpSpecConstantOp ? SHAPE_BIT(17 + SpvOpBitcast % 43)                  \
     : IN_RANGE(op, SpvOpAccessChain, SpvOpInBoundsPtrAccessChain) ? SHAPE_CHAIN        \
     : (op) == SpvOpSpecConstantComposite || (op) >= SpvOpCopyLogical                   \
         ? SHAPE_MOVED | SHAPE_ASSEMBLED                                                \
         : 0)

uint64_t shape_of_constant(const struct ir *ir, uint32_t constant);

enum { TABULATED_SHAPES = 256 };
extern const uint64_t shapes_by_opcode[TABULATED_SHAPES];

static inline uint64_t shape_of_value(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (op >= TABULATED_SHAPES)
        return SHAPE_VARIABLE | SHAPE_OF_OPCODE(op);
    return shapes_by_opcode[op] ? shapes_by_opcode[op] : shape_of_constant(ir, value);
}

/* Of the operands up to the first literal, which it resolves. */
static inline uint64_t shape_of_operands(const struct ir *ir, uint32_t value)
{
    const struct ir_inst inst = *ir_at(ir, value);
    uint32_t *args = ir->pool.at + inst.args;
    uint64_t shape = inst.count == 1 ? SHAPE_ANY | SHAPE_ALONE : SHAPE_ANY;
    uint64_t previous = 0;

    for (uint32_t i = 0; i < inst.count && ir_is_value(args[i]); i++) {
        if (ir->forward[args[i]])
            args[i] = ir_follow(ir, args[i]);
        uint64_t own = shape_of_value(ir, args[i]);

        shape |= own;
        if (ir_op(ir, args[i]) == inst.op)
            shape |= SHAPE_SELF;
        if (own == previous)
            shape |= (args[i] == args[i - 1] ? SHAPE_TWINS : 0) |
                     (own & SHAPE_COMPUTED ? SHAPE_ALIKE : 0);
        previous = own;
    }
    return shape;
}

#endif
