/* frontiers.h: iterated dominance frontiers, for one set of blocks after another.
 *
 * Blocks are known by their place in the dominator preorder, so that a block dominates those from
 * its own place to its `end`.
 */
#ifndef SPVMILL_ANALYSIS_FRONTIERS_H
#define SPVMILL_ANALYSIS_FRONTIERS_H

#include "ir/ir.h"

struct frontier_node {
    uint32_t end;
    uint32_t first_pred, first_edge; /* in `preds` and in `edges`; the next node's are their ends */
    uint32_t joined, queued;         /* the last search in which it was either */
};

struct frontiers {
    struct arena *scratch;
    struct frontier_node *nodes; /* by place, and one more */
    uint32_t *preds;             /* places, in the order of a block's `preds` */

    /* The edges that lead to a join, by their source. One puts its target in the frontier of each
     * dominator of its source that comes after its `limit`. */
    struct frontier_edge {
        uint32_t target, limit;
    } * edges;
    uint32_t *limits; /* a tree of the least limits; its leaves start at `leaf_count` */
    uint32_t leaf_count;

    uint32_t search;
    u32vec queue, stack, taken;
};

/* In ir->scratch. Needs dominators. Costs O(edges). */
void frontiers_find(struct frontiers *f, struct ir *ir, const struct ir_function *function);

static inline uint32_t frontiers_pred_count(const struct frontiers *f, uint32_t place)
{
    return f->nodes[place + 1].first_pred - f->nodes[place].first_pred;
}

/* Adds a block to the set for the next search. */
void frontiers_add(struct frontiers *f, uint32_t place);

/* Sets `joins` to the places of the set's iterated frontier that `root` strictly dominates, in
 * order, and empties the set. Costs a logarithm for each block of the set and edge to a join. */
void frontiers_search(struct frontiers *f, uint32_t root, u32vec *joins);

#endif
