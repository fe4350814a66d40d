/* dominators.h: the dominator tree of a graph, for the validator and the optimiser. */
#ifndef SPVMILL_BASE_DOMINATORS_H
#define SPVMILL_BASE_DOMINATORS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

struct dom_node {
    uint32_t parent; /* the immediate dominator; the entry's is itself */
    uint32_t first;  /* its place in a preorder of the tree, with children in node order */
    uint32_t size;   /* of its subtree */
};

/* Node 0 is the entry, and every other node has a predecessor with a lower number, as in a reverse
 * postorder. The predecessors of node n are preds[pred_start[n]] up to preds[pred_start[n + 1]].
 * Fills tree[0] to tree[node_count - 1]. Costs O(edges log nodes). */
void dominators_build(struct arena *scratch, uint32_t node_count, const uint32_t *pred_start,
                      const uint32_t *preds, struct dom_node *tree);

/* A node dominates itself. */
static inline bool dom_dominates(const struct dom_node *above, const struct dom_node *below)
{
    return below->first - above->first < above->size;
}

#endif
