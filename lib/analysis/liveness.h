/* liveness.h: which values hold a register where, and how many do at once.
 *
 * The model is a machine that runs the blocks in their structured order, as a GPU does when its
 * invocations diverge. A value holds one register, of the class of its type, from its definition to
 * its last use; and to the end of any loop that uses it without computing it. Constants and
 * variables hold none. Time and memory are linear.
 */
#ifndef SPVMILL_ANALYSIS_LIVENESS_H
#define SPVMILL_ANALYSIS_LIVENESS_H

#include "analysis/loops.h"

/* Parameters are at position 0. A label and its phis share one, and other instructions have one
 * each. A value is live after the positions from `start` up to, but not including, `end`. */
struct live_range {
    uint32_t start, end;
};

struct liveness {
    struct ir *ir;
    struct live_range *ranges;   /* by value, for the function's own */
    uint8_t *classes;            /* the same: its enum spvmill_register_class, or their count */
    spvmill_registers *pressure; /* by position: what is live after it */
};

/* In scratch memory. Needs the CFG built, and lasts until the function is edited. */
struct liveness liveness_build(struct ir *ir, const struct ir_function *function);

/* The most registers that a function needs at once. Builds its CFG. */
uint32_t liveness_peak(struct ir *ir, struct ir_function *function);

/* Whether one of the function's values is live at the start of a block, its phis included; and at
 * its end. */
bool is_live_in(const struct liveness *liveness, uint32_t value, uint32_t label);
bool is_live_out(const struct liveness *liveness, uint32_t value, uint32_t label);

/* These cost a walk of the block or the loop. */
spvmill_liveness liveness_of_block(const struct liveness *liveness, uint32_t label);
spvmill_liveness liveness_of_loop(const struct liveness *liveness, const struct loop *loop);

/* Whether a value that a loop computes is used after it, other than by a phi of its merge block. */
static inline bool outlives_loop(const struct liveness *liveness, uint32_t value,
                                 const struct loop *loop)
{
    return liveness->ranges[value].end >
           liveness->ranges[loop->function->blocks.at[loop->end - 1]].end;
}

enum loop_half { FIRST_HALF = 1 << 0, SECOND_HALF = 1 << 1, BOTH_HALVES = (1 << 2) - 1 };

/* The peak of the loop that one half would become. `halves` gives the enum loop_half of each of the
 * loop's instructions, by value. Uses the tags. */
uint32_t liveness_after_fission(const struct liveness *liveness, const struct loop *loop,
                                const uint8_t *halves, enum loop_half half);

/* The peak of the loop that two adjacent ones would become. */
uint32_t liveness_after_fusion(const struct liveness *liveness, const struct loop *first,
                               const struct loop *second);

#endif
