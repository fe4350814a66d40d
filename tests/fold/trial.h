/* trial.h: one block of straight code, which is run, folded, validated and run again.
 *
 * The judge is the interpreter's evaluator, which shares no code with lib/fold.
 */
#ifndef SPVMILL_TESTS_FOLD_TRIAL_H
#define SPVMILL_TESTS_FOLD_TRIAL_H

#include "fold/rules.h"
#include "support/random.h"

struct trial {
    struct arena arena, scratch;
    struct ir ir;
    struct random random;
    uint32_t label;
    bool is_tame; /* floats are small and round, so that regrouping changes little */

    /* Of the last judgement. */
    const spvmill_rule_statistics *rules;
    size_t rule_count;
    uint32_t compared_lanes;
};

/* An empty block, in a module that has every width of number. */
void trial_start(struct trial *t, uint64_t seed, uint32_t settings);
void trial_destroy(struct trial *t);

uint32_t trial_add(struct trial *t, uint32_t op, uint32_t type, uint32_t count,
                   const uint32_t *args);
/* A value that the folder knows nothing of. */
uint32_t trial_input(struct trial *t, uint32_t type);
/* A scalar, vector or matrix of edge or random numbers. */
uint32_t trial_constant(struct trial *t, uint32_t type);
/* Makes a value one of those that are compared. */
void trial_observe(struct trial *t, uint32_t value);

/* Fails the test if folding changed an observed value by more than its rules admit. */
void trial_judge(struct trial *t);

/* NULL for the steps that are in no table. */
const struct fold_rule *rule_named(const char *name);

#endif
