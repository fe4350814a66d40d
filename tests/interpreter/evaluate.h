/* evaluate.h: what one arithmetic instruction computes, straight from the specification.
 *
 * This is the judge of the optimiser's folding, so it shares no code with it. It covers the core
 * arithmetic, bit, relational, logical and conversion instructions, OpSelect, the dynamic vector
 * instructions, OpTranspose, and GLSL.std.450 but for what takes a pointer.
 */
#ifndef SPVMILL_TESTS_INTERPRETER_EVALUATE_H
#define SPVMILL_TESTS_INTERPRETER_EVALUATE_H

#include <stdbool.h>
#include <stdint.h>

#include "interpreter/number.h"

enum { MAX_EVALUATED_OPERANDS = 4, MAX_EVALUATED_LANES = 16 };

/* One scalar. A Boolean is 0 or 1. Where `undefined`, any bits would be right. */
struct lane {
    uint64_t bits;
    bool undefined;
};

/* A scalar has one row and one column, a vector one column. Lanes lie column after column. */
struct shape {
    bool is_float;
    uint8_t width; /* 1 for a Boolean */
    uint8_t rows, columns;
};

struct operation {
    uint32_t opcode; /* a SpvOp, or a GLSLstd450 if `is_glsl` */
    bool is_glsl;
    struct shape result; /* of a struct, its first member; the second's lanes follow the first's */
    uint32_t operand_count;
    struct shape shapes[MAX_EVALUATED_OPERANDS];
    const struct lane *operands[MAX_EVALUATED_OPERANDS];
};

enum evaluation {
    EVALUATED_EXACTLY,       /* these bits and no others, save that any NaN stands for all */
    EVALUATED_APPROXIMATELY, /* the precision or the order of the steps is left open */
    EVALUATED_UNDEFINED_BEHAVIOR,
    EVALUATED_NOTHING, /* not an instruction that is covered */
};

/* The operation must be valid. `result` must not overlap an operand. */
enum evaluation evaluate(const struct operation *operation, struct lane *result);

#endif
