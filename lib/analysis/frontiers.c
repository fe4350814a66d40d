/* frontiers.c: finds a block's frontier among the edges that leave the blocks it dominates.
 *
 * No frontier is stored, since together they can be the square of the graph. Those edges are one
 * range of a list, and a tree over it leads straight to the few that go far enough.
 */
#include "analysis/frontiers.h"

#include <stdlib.h>

#include "ir/cfg.h"

#define NO_LIMIT UINT32_MAX

enum { SHORT_RANGE = 16, SCANNED_PER_JOIN = 32 };

static void set_limit(const struct frontiers *f, uint32_t edge, uint32_t limit)
{
    uint32_t *limits = f->limits, at = f->leaf_count + edge;

    for (; at && limits[at] != limit; at /= 2) {
        limits[at] = limit;
        limit = min_u32(limit, limits[at ^ 1]);
    }
}

/* Leaves in each `first_edge` the end of its edges, and the place of each block's dominator in
 * `limits`. */
static uint32_t find_nodes(struct frontiers *f, struct ir *ir, const struct ir_function *function,
                           uint32_t *limits)
{
    uint32_t block_count = function->blocks.count, pred_count = 0, edge_count = 0;

    for (uint32_t place = 0; place < block_count; place++) {
        uint32_t label = function->preorder.at[place];
        const struct ir_block *block = ir_block(ir, label);

        f->nodes[place].end = place + block->dom.size;
        f->nodes[place].first_pred = pred_count;
        for (uint32_t i = 0; i < block->pred_count; i++) {
            uint32_t pred = f->preds[pred_count++] = ir_block(ir, block->preds[i])->dom.first;

            f->nodes[pred].first_edge += block->pred_count > 1;
        }
        if (block->pred_count > 1)
            limits[place] = ir_block(ir, cfg_idom(ir, function, label))->dom.first;
    }
    f->nodes[block_count].first_pred = pred_count;
    for (uint32_t place = 0; place <= block_count; place++)
        f->nodes[place].first_edge = edge_count += f->nodes[place].first_edge;
    return edge_count;
}

void frontiers_find(struct frontiers *f, struct ir *ir, const struct ir_function *function)
{
    uint32_t block_count = function->blocks.count;
    uint32_t *limits = ARENA_NEW(ir->scratch, uint32_t, block_count);

    *f = (struct frontiers){.scratch = ir->scratch,
                            .nodes = ARENA_ZERO(ir->scratch, struct frontier_node, block_count + 1),
                            .preds = ARENA_NEW(ir->scratch, uint32_t, function->edges.count),
                            .search = 1};
    f->leaf_count = find_nodes(f, ir, function, limits);
    f->edges = ARENA_NEW(ir->scratch, struct frontier_edge, f->leaf_count);
    f->limits = ARENA_NEW(ir->scratch, uint32_t, 2 * f->leaf_count + 1);
    for (uint32_t join = 0; join < block_count; join++)
        for (uint32_t i = 0, count = frontiers_pred_count(f, join); count > 1 && i < count; i++)
            f->edges[--f->nodes[f->preds[f->nodes[join].first_pred + i]].first_edge].target = join;

    /* An edge is limited by the one before it to the same join, so each join is found once. */
    for (uint32_t place = 0, edge = 0; place < block_count; place++) {
        for (; edge < f->nodes[place + 1].first_edge; edge++) {
            uint32_t *limit = &limits[f->edges[edge].target];

            f->limits[f->leaf_count + edge] = f->edges[edge].limit = *limit;
            *limit = place;
        }
    }
    f->limits[0] = NO_LIMIT;
    for (uint32_t at = f->leaf_count; at-- > 1;)
        f->limits[at] = min_u32(f->limits[2 * at], f->limits[2 * at + 1]);
}

void frontiers_add(struct frontiers *f, uint32_t place)
{
    if (f->nodes[place].queued != f->search)
        u32vec_push(f->scratch, &f->queue, place);
    f->nodes[place].queued = f->search;
}

static inline void follow(struct frontiers *f, uint32_t edge, uint32_t root, u32vec *joins)
{
    uint32_t join = f->edges[edge].target;

    if (f->nodes[join].joined == f->search || join <= root || join >= f->nodes[root].end)
        return;
    f->nodes[join].joined = f->search;
    u32vec_push(f->scratch, joins, join);
    frontiers_add(f, join);
}

static inline void push_if_below(struct frontiers *f, uint32_t at, uint32_t place)
{
    if (f->limits[at] < place)
        u32vec_push(f->scratch, &f->stack, at);
}

/* An edge that the tree has led to is taken out of it for the rest of the search. */
static void follow_frontier(struct frontiers *f, uint32_t place, uint32_t root, u32vec *joins)
{
    uint32_t low = f->nodes[place].first_edge, high = f->nodes[f->nodes[place].end].first_edge;

    if (high - low <= SHORT_RANGE) {
        for (uint32_t edge = low; edge < high; edge++)
            if (f->edges[edge].limit < place)
                follow(f, edge, root, joins);
        return;
    }
    for (low += f->leaf_count, high += f->leaf_count; low < high; low /= 2, high /= 2) {
        if (low % 2)
            push_if_below(f, low++, place);
        if (high % 2)
            push_if_below(f, --high, place);
    }
    while (f->stack.count) {
        uint32_t at = VEC_POP(&f->stack);

        if (at < f->leaf_count) {
            push_if_below(f, 2 * at, place);
            push_if_below(f, 2 * at + 1, place);
        } else {
            follow(f, at - f->leaf_count, root, joins);
            set_limit(f, at - f->leaf_count, NO_LIMIT);
            u32vec_push(f->scratch, &f->taken, at - f->leaf_count);
        }
    }
}

static int compare_places(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Where they are a good part of the places, a scan is the quicker way. */
static void sort_joins(const struct frontiers *f, uint32_t root, u32vec *joins)
{
    if ((f->nodes[root].end - root) / SCANNED_PER_JOIN > joins->count) {
        qsort(joins->at, joins->count, sizeof *joins->at, compare_places);
        return;
    }
    for (uint32_t place = root, count = 0; count < joins->count; place++) {
        joins->at[count] = place;
        count += f->nodes[place].joined == f->search;
    }
}

void frontiers_search(struct frontiers *f, uint32_t root, u32vec *joins)
{
    joins->count = 0;
    while (f->queue.count)
        follow_frontier(f, VEC_POP(&f->queue), root, joins);
    while (f->taken.count) {
        uint32_t edge = VEC_POP(&f->taken);

        set_limit(f, edge, f->edges[edge].limit);
    }
    if (joins->count > 1)
        sort_joins(f, root, joins);
    f->search++;
}
