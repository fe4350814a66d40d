/* induction.h: integers as affine expressions of the rounds of loops, and trip counts.
 *
 * The rounds of a loop are numbered from 0. An expression is exact modulo 2 to the power of its
 * width, so whoever compares two as numbers must first see that they do not wrap.
 */
#ifndef SPVMILL_ANALYSIS_INDUCTION_H
#define SPVMILL_ANALYSIS_INDUCTION_H

#include "analysis/loops.h"

/* scale * symbol * the round of the loop at `header`. Either of the last two may be absent. */
struct affine_term {
    uint32_t symbol, header;
    int64_t scale;
};

enum { MOST_AFFINE_TERMS = 6 };

/* Its numbers are sign-extended from its width. No scale is 0, and no two terms are alike. */
struct affine {
    uint32_t width, count;
    int64_t constant;
    struct affine_term terms[MOST_AFFINE_TERMS];
};

/* Of an integer scalar, in bounded time. What cannot be looked into is a symbol. Needs the CFG. */
struct affine affine_of(const struct ir *ir, uint32_t value);

/* Adds scale * other. False if the sum has too many terms. */
bool affine_add(struct affine *sum, const struct affine *other, int64_t scale);

/* Takes out the term for a loop's round alone, and returns its scale. */
int64_t affine_take_step(struct affine *affine, uint32_t header);

bool affine_equal(const struct affine *a, const struct affine *b);
bool affine_is_invariant(const struct ir *ir, const struct affine *affine, const struct loop *loop);

/* The bits of start + step * round, for a start that has no terms. */
uint64_t affine_at(const struct affine *start, int64_t step, uint64_t round);

enum relation {
    RELATION_LESS = 1 << 0,
    RELATION_EQUAL = 1 << 1,
    RELATION_GREATER = 1 << 2,
    RELATION_ANY = (1 << 3) - 1,
};

/* A condition that holds in a round if start + step * round stands to the bound in one of these
 * relations. The start and the bound do not change in the loop, and the step is not 0. */
struct counting {
    uint32_t relations;
    bool is_signed;
    int64_t step;
    struct affine start, bound;
};

bool counting_of(const struct ir *ir, const struct loop *loop, uint32_t condition,
                 struct counting *counting);

#define UNKNOWN_ROUNDS UINT64_MAX

/* The first round in which the condition fails. It is unknown if the counter would wrap first. */
uint64_t counting_first_failure(const struct counting *counting);

/* Whether a counter whose start is known does not wrap in the rounds up to `last`. */
bool counting_is_monotonic(const struct counting *counting, uint64_t last);

/* A test that is made in every round, and that ends the loop when it fails. Other exits may end it
 * sooner. The loop's header runs once more than the test passes. */
struct trip_count {
    uint32_t test;          /* its block */
    uint32_t stay;          /* where it goes when it passes */
    struct counting passes; /* when it does: the symbolic count */
    uint64_t count, most;   /* how often it does, and a bound on that; or UNKNOWN_ROUNDS */
    bool is_only_exit;      /* to the merge block, straight from a block that heads no selection */
};

/* False if no such test is found. The loop has an entry and a latch. */
bool trip_count_of(const struct ir *ir, const struct loop *loop, struct trip_count *trips);

/* Whether a block runs only in the rounds in which the test has passed. */
static inline bool follows_test(const struct ir *ir, const struct loop *loop,
                                const struct trip_count *trips, uint32_t label)
{
    return trips->stay != loop->header && ir_block(ir, trips->stay)->pred_count == 1 &&
           loop_has_block(ir, loop, label) && cfg_dominates(ir, trips->stay, label);
}

bool trip_counts_equal(const struct trip_count *a, const struct trip_count *b);

#endif
