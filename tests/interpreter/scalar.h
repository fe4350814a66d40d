/* scalar.h: the parts of the evaluator, and what they pass each other. */
#ifndef SPVMILL_TESTS_INTERPRETER_SCALAR_H
#define SPVMILL_TESTS_INTERPRETER_SCALAR_H

#include <GLSL.std.450.h>
#include <math.h>
#include <spirv.h>

#include "interpreter/evaluate.h"

/* One lane of a lanewise operation, with each operand read in every way. */
struct scalar {
    uint32_t opcode;
    uint32_t width, result_width; /* the first is operand 0's */
    uint64_t u[MAX_EVALUATED_OPERANDS];
    int64_t s[MAX_EVALUATED_OPERANDS];
    double f[MAX_EVALUATED_OPERANDS];
    struct lane result, second; /* the second member, if the result is a struct */
    bool has_second;
};

static inline enum evaluation give_bits(struct scalar *x, uint64_t bits)
{
    x->result.bits = bits & number_mask(x->result_width);
    return EVALUATED_EXACTLY;
}

static inline enum evaluation give_real(struct scalar *x, long double real)
{
    return give_bits(x, number_from_real(real, x->result_width));
}

static inline enum evaluation give_approximate(struct scalar *x, double real)
{
    give_real(x, real);
    return EVALUATED_APPROXIMATELY;
}

static inline enum evaluation give_pair(struct scalar *x, uint64_t first, uint64_t second)
{
    x->has_second = true;
    x->second.bits = second;
    return give_bits(x, first);
}

static inline void undefined_if(struct scalar *x, bool condition)
{
    x->result.undefined |= condition;
}

enum evaluation evaluate_core_scalar(struct scalar *x);
enum evaluation evaluate_glsl_scalar(struct scalar *x);

/* The operations that mix lanes. `result` comes zeroed. */
enum evaluation evaluate_core_vector(const struct operation *op, struct lane *result);
enum evaluation evaluate_glsl_vector(const struct operation *op, struct lane *result);

#endif
