/* expressions.h: random code for a trial. */
#ifndef SPVMILL_TESTS_FOLD_EXPRESSIONS_H
#define SPVMILL_TESTS_FOLD_EXPRESSIONS_H

#include "fold/trial.h"

/* The types of an instruction, a letter each: the result, a colon, the operands.
 *
 *   I, F, B  integers, floats or Booleans; as wide as the result if it is of that kind
 *   U        unsigned integers        J, G  integers or floats of another width than the result
 *   T        the result's type        K     integers of any width
 *   A        any of I, F and B        C     the result's bits as another type
 *   M        a square float matrix    P, Q  a struct of two: both U; F and then F or I
 *   2, 4     so many 32-bit floats    w     one 32-bit integer
 * A letter in lower case is a scalar. */
struct signature {
    uint32_t op;
    const char *types;
    uint8_t least_lanes, only_width;
};

extern const struct signature signatures[];
extern const uint32_t signature_count;

/* Adds and observes an expression that has the shape of a pattern, whose root is `op`. False if the
 * types that were drawn do not fit it. */
bool add_pattern(struct trial *t, uint32_t op, const uint32_t *pattern);

/* webs.c: adds instructions that take composites apart and put them together, amid arithmetic. */
void add_web(struct trial *t);

#endif
