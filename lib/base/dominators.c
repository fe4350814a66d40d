/* dominators.c: one pass over the forward edges, which is exact if the graph is reducible.
 *
 * A node's parent is the common ancestor of its earlier predecessors. Skew-binary jump pointers
 * make that query logarithmic, so a block that ends thousands of early exits stays cheap. Only if
 * a retreating edge contradicts the tree is it built again, by Lengauer and Tarjan's method.
 */
#include "base/dominators.h"

#include "base/bits.h"
#include "base/vec.h"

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

/* Graphs that are not reducible */

struct graph {
    struct arena *scratch;
    uint32_t node_count;
    const uint32_t *pred_start, *preds;
};

/* All but `node` are numbers in the order of a depth-first search, from 1. */
struct visit {
    uint32_t node, parent, semi, dominator;
    uint32_t ancestor, least; /* a forest, and the least `semi` on the way to that ancestor */
    uint32_t first_waiting, next_waiting; /* those whose `semi` it is */
};

static bool fits_all_edges(const struct graph *g, const struct dom_node *tree)
{
    for (uint32_t node = 1; node < g->node_count; node++)
        for (uint32_t i = g->pred_start[node]; i < g->pred_start[node + 1]; i++)
            if (!dom_dominates(&tree[tree[node].parent], &tree[g->preds[i]]))
                return false;
    return true;
}

/* Fills in `visits`, and returns each node's number. */
static const uint32_t *search(const struct graph *g, struct visit *visits)
{
    uint32_t *numbers = ARENA_ZERO(g->scratch, uint32_t, g->node_count);
    uint32_t *first_out = ARENA_ZERO(g->scratch, uint32_t, g->node_count);
    struct out {
        uint32_t to, next;
    } *outs = ARENA_NEW(g->scratch, struct out, g->pred_start[g->node_count] + 1);

    for (uint32_t node = 0; node < g->node_count; node++) {
        for (uint32_t i = g->pred_start[node]; i < g->pred_start[node + 1]; i++) {
            outs[i + 1] = (struct out){node, first_out[g->preds[i]]};
            first_out[g->preds[i]] = i + 1;
        }
    }
    visits[1] = (struct visit){.semi = 1, .least = 1};
    numbers[0] = 1;
    for (uint32_t at = 1, count = 1; at;) {
        uint32_t *next = &first_out[visits[at].node];

        if (!*next) {
            at = visits[at].parent;
            continue;
        }
        uint32_t to = outs[*next].to;
        *next = outs[*next].next;
        if (numbers[to])
            continue;
        numbers[to] = ++count;
        visits[count] = (struct visit){.node = to, .parent = at, .semi = count, .least = count};
        at = count;
    }
    return numbers;
}

/* The visit with the least `semi` on the way up the forest, its root aside. Shortens that way. */
static uint32_t least_above(const struct graph *g, struct visit *visits, u32vec *path,
                            uint32_t from)
{
    for (uint32_t at = from; visits[visits[at].ancestor].ancestor; at = visits[at].ancestor)
        u32vec_push(g->scratch, path, at);
    while (path->count) {
        struct visit *visit = &visits[VEC_POP(path)];
        const struct visit *above = &visits[visit->ancestor];

        if (visits[above->least].semi < visits[visit->least].semi)
            visit->least = above->least;
        visit->ancestor = above->ancestor;
    }
    return visits[from].least;
}

static void find_parents_in_general(const struct graph *g, struct dom_node *tree)
{
    struct visit *visits = ARENA_ZERO(g->scratch, struct visit, g->node_count + 1);
    const uint32_t *numbers = search(g, visits);
    u32vec path = {0};

    for (uint32_t at = g->node_count; at > 1; at--) {
        struct visit *visit = &visits[at], *parent = &visits[visit->parent];

        for (uint32_t i = g->pred_start[visit->node]; i < g->pred_start[visit->node + 1]; i++)
            visit->semi = min_u32(visit->semi,
                                  visits[least_above(g, visits, &path, numbers[g->preds[i]])].semi);
        visit->next_waiting = visits[visit->semi].first_waiting;
        visits[visit->semi].first_waiting = at;
        visit->ancestor = visit->parent;
        for (uint32_t w = parent->first_waiting; w; w = visits[w].next_waiting) {
            uint32_t least = least_above(g, visits, &path, w);

            visits[w].dominator = visits[least].semi < visits[w].semi ? least : visit->parent;
        }
        parent->first_waiting = 0;
    }
    for (struct visit *visit = visits + 2; visit <= visits + g->node_count; visit++) {
        if (visit->dominator != visit->semi)
            visit->dominator = visits[visit->dominator].dominator;
        tree[visit->node].parent = visits[visit->dominator].node;
    }
}

void dominators_build(struct arena *scratch, uint32_t node_count, const uint32_t *pred_start,
                      const uint32_t *preds, struct dom_node *tree)
{
    struct ladder *ladder = ARENA_NEW(scratch, struct ladder, node_count);
    bool retreats = false;

    tree[0].parent = 0;
    ladder[0] = (struct ladder){0, 0};
    for (uint32_t node = 1; node < node_count; node++) {
        uint32_t parent = node;

        for (uint32_t i = pred_start[node]; i < pred_start[node + 1]; i++) {
            if (preds[i] < node)
                parent =
                    parent == node ? preds[i] : common_ancestor(tree, ladder, parent, preds[i]);
            else
                retreats = true;
        }
        hang(tree, ladder, node, parent);
    }
    number(tree, node_count);

    struct graph graph = {scratch, node_count, pred_start, preds};
    if (retreats && !fits_all_edges(&graph, tree)) {
        find_parents_in_general(&graph, tree);
        number(tree, node_count);
    }
}
