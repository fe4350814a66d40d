/* rounds.h: taking rounds off the front of a loop, of which unrolling and peeling are made. */
#ifndef SPVMILL_PASSES_LOOPS_ROUNDS_H
#define SPVMILL_PASSES_LOOPS_ROUNDS_H

#include "passes/loops/frame.h"

/* A conditional branch, and the successor that it is known to take. A block of 0 is none. */
struct decision {
    uint32_t block, target;
};

/* Why `count` rounds of a loop cannot be copied, or NULL. With `keeps_exits`, they can leave. */
const char *rounds_obstacle(const struct ir *ir, const struct loop *loop, uint64_t count,
                            bool keeps_exits);

struct rounds {
    struct ir *ir;
    struct loop *loop;
    uint32_t controls, continue_target;
    bool needs_scope; /* for its continues to break from */
    u32vec *exits;    /* by phi of the merge block: the inputs that the copies bring */
};

/* Before any edit. If a copy can leave, the loop must be closed. */
struct rounds rounds_begin(struct ir *ir, struct loop *loop);

/* Puts a copy of the next round in front of the loop. Afterwards clone_of gives its parts. */
void rounds_peel(struct rounds *rounds, struct decision decision);

/* Tells the merge block's phis of the copies' exits. */
void rounds_end(struct rounds *rounds);

/* Puts a loop that never repeats around what is to come, for the copies to break from. */
void rounds_open_scope(struct rounds *rounds);

/* A block in front, with a phi for each of the header's, to head a loop of the copies to come. */
uint32_t rounds_open_loop(struct rounds *rounds);

/* Turns the edge from `latch` to the old header into the back edge of that loop. */
void rounds_close_loop(struct rounds *rounds, uint32_t header, uint32_t latch);

/* Makes the loop's own blocks one more round, and no longer a loop. Their back edge is left. */
void rounds_dissolve(struct rounds *rounds, struct decision decision);

/* Unrolls a loop that takes its back edge `count` times. If it has one exit, which is known to be
 * taken then and no sooner, `test` is that block and where it stays. */
void rounds_unroll(struct rounds *rounds, uint32_t count, struct decision test);

#endif
