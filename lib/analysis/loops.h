/* loops.h: the tree of a function's structured loops, and what each of them holds.
 *
 * The blocks of a loop lie together in the function's order, its header first, so a loop is a range
 * of places. A block that is added later is in no loop, and the ranges stay true until the next
 * cfg_build. Control leaves a loop only for its merge block, or out of the function.
 */
#ifndef SPVMILL_ANALYSIS_LOOPS_H
#define SPVMILL_ANALYSIS_LOOPS_H

#include "ir/cfg.h"

struct loop {
    uint32_t header;
    uint32_t merge;      /* 0 if it is never reached */
    uint32_t entry;      /* the block that leads to the header from outside; 0 if there are more */
    uint32_t latch;      /* the block that holds the back edge; 0 if it never repeats */
    uint32_t first, end; /* places in the function's blocks */
    uint32_t height;     /* 0 if it holds no loop */
    struct loop *parent;
    struct ir_function *function;
};

struct loop_tree {
    struct loop *loops; /* by their headers' order, so each comes before those that it holds */
    uint32_t count;
    struct loop **innermost; /* by a block's place; NULL outside every loop */
};

/* In scratch memory. Needs the CFG built. Only a shader has structured loops. */
struct loop_tree loop_tree_build(struct ir *ir, struct ir_function *function);

static inline bool loop_has_block(const struct ir *ir, const struct loop *loop, uint32_t label)
{
    return ir_block(ir, label)->order - loop->first < loop->end - loop->first;
}

/* Whether an operand is computed in the loop. */
static inline bool loop_defines(const struct ir *ir, const struct loop *loop, uint32_t operand)
{
    return ir_is_local(ir, operand) && loop_has_block(ir, loop, ir_block_of(ir, operand));
}

#define LOOP_EACH_BLOCK(label, loop)                                                      \
    for (uint32_t label##_at = (loop)->first, label;                                      \
         label##_at < (loop)->end && ((label) = (loop)->function->blocks.at[label##_at]); \
         label##_at++)

/* Whether a block is the loop's own, and runs in every round that reaches the back edge. */
static inline bool loop_always_runs(const struct ir *ir, const struct loop *loop, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    return label == loop->header ||
           (block->parent == loop->header && block->construct != CONSTRUCT_LOOP &&
            cfg_dominates(ir, label, loop->latch));
}

/* How many edges lead to the merge block. */
static inline uint32_t loop_exit_count(const struct ir *ir, const struct loop *loop)
{
    return loop->merge ? ir_block(ir, loop->merge)->pred_count : 0;
}

/* How a loop's continue target is reached. */
enum continuation {
    CONTINUES_PLAINLY,     /* as any other block is */
    CONTINUES_BY_JUMPS,    /* in ways that only a break could stand for */
    CONTINUES_FROM_SWITCH, /* in a way that not even a break can */
};

enum continuation loop_continuation(const struct ir *ir, const struct loop *loop);

/* Its instructions. Costs a walk of the loop. */
uint32_t loop_size(const struct ir *ir, const struct loop *loop);

struct loop_contents {
    bool leaves;      /* the function, by a return or an abort; or may, in a call */
    bool convergent;  /* something in it depends on which invocations are active */
    bool has_barrier; /* or may have, in a call */
};

/* Costs a walk of the loop. */
struct loop_contents loop_contents(struct ir *ir, const struct loop *loop);

#endif
