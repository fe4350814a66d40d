/* groups.h: the parts of a loop that could run as loops of their own, one after another. */
#ifndef SPVMILL_PASSES_LOOPS_GROUPS_H
#define SPVMILL_PASSES_LOOPS_GROUPS_H

#include "passes/loops/frame.h"

enum {
    MOST_GROUPS = 64,
    /* What an instruction is in, if not in a group. */
    GROUP_CONTROL = MOST_GROUPS, /* every part: it steers the loop */
    GROUP_SHARED,                /* any part that uses it: it is cheap to compute again */
    GROUP_DEAD,
};

/* The arrays are by value and need no clearing, so one set serves all the loops of a function. */
struct loop_groups {
    uint8_t *group; /* numbered in an order in which they can run */
    uint32_t *leader;
    uint8_t *depth;
    uint32_t count;
    bool hands_over; /* the body runs once, and group 1 uses values of group 0 */
};

struct loop_groups loop_groups_create(struct ir *ir);

/* Fills in `group` and `count` for a loop. Returns why there are not two groups, or NULL. Uses the
 * tags. */
const char *loop_groups_find(struct loop_job *job, const struct loop *loop,
                             struct loop_groups *groups);

#endif
