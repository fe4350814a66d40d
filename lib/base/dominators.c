/* dominators.c: one pass over the forward edges, which is exact if the graph is reducible.
 *
 * A node's parent is the common ancestor of its earlier predecessors. Skew-binary jump pointers
 * make that query logarithmic, so a block that ends thousands of early exits stays cheap. Only if
 * a retreating edge contradicts the tree is it refined by iteration.
 */
#include "base/dominators.h"

struct ladder {
    uint32_t depth, jump;
};

/* Ancestors have lower numbers, so the higher of the two can always climb past the lower. */
static uint32_t common_ancestor(const struct dom_node *tree, const struct ladder *ladder,
                                uint32_t a, uint32_t b)
{
    while (a != b) {
        if (a < b) {
            uint32_t lower = a;

            a = b;
            b = lower;
        }
        if (ladder[a].jump >= b) {
            a = ladder[a].jump;
        } else if (ladder[a].depth == ladder[b].depth && ladder[a].jump != ladder[b].jump) {
            a = ladder[a].jump;
            b = ladder[b].jump;
        } else {
            a = tree[a].parent;
        }
    }
    return a;
}

static void hang(struct dom_node *tree, struct ladder *ladder, uint32_t node, uint32_t parent)
{
    struct ladder up = ladder[parent];
    struct ladder far = ladder[up.jump];
    bool even = up.depth - far.depth == far.depth - ladder[far.jump].depth;

    tree[node].parent = parent;
    ladder[node] = (struct ladder){up.depth + 1, even ? far.jump : parent};
}

static void number(struct dom_node *tree, uint32_t node_count)
{
    /* `first` is at first relative to the end of the parent's subtree. */
    for (uint32_t node = 0; node < node_count; node++)
        tree[node].size = 1;
    for (uint32_t node = node_count - 1; node > 0; node--) {
        struct dom_node *parent = &tree[tree[node].parent];

        parent->size += tree[node].size;
        tree[node].first = parent->size - 1;
    }
    tree[0].first = 0;
    for (uint32_t node = 1; node < node_count; node++) {
        const struct dom_node *parent = &tree[tree[node].parent];

        tree[node].first = parent->first + parent->size - tree[node].first;
    }
}

/* Raises each parent until it dominates all of the node's predecessors. */
static bool raise_parents(struct dom_node *tree, uint32_t node_count, const uint32_t *pred_start,
                          const uint32_t *preds)
{
    bool changed = false;

    for (uint32_t node = 1; node < node_count; node++) {
        for (uint32_t i = pred_start[node]; i < pred_start[node + 1]; i++) {
            while (!dom_dominates(&tree[tree[node].parent], &tree[preds[i]])) {
                tree[node].parent = tree[tree[node].parent].parent;
                changed = true;
            }
        }
    }
    return changed;
}

void dominators_build(struct arena *scratch, uint32_t node_count, const uint32_t *pred_start,
                      const uint32_t *preds, struct dom_node *tree)
{
    struct ladder *ladder = ARENA_NEW(scratch, struct ladder, node_count);

    tree[0].parent = 0;
    ladder[0] = (struct ladder){0, 0};
    for (uint32_t node = 1; node < node_count; node++) {
        uint32_t parent = node;

        for (uint32_t i = pred_start[node]; i < pred_start[node + 1]; i++)
            if (preds[i] < node)
                parent =
                    parent == node ? preds[i] : common_ancestor(tree, ladder, parent, preds[i]);
        hang(tree, ladder, node, parent);
    }
    do
        number(tree, node_count);
    while (raise_parents(tree, node_count, pred_start, preds));
}
