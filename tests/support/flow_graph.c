/* flow_graph.c: grows and edits random control flow graphs. */
#include "support/flow_graph.h"

#include "base/bits.h"

static struct flow_block jump(uint32_t target)
{
    return (struct flow_block){NO_BLOCK, NO_BLOCK, {target}, 1, false, 0};
}

/* Makes `count` blocks after the one at `place`. The last takes over that one's ending. */
static uint32_t split(struct flow_graph *g, uint32_t place, uint32_t count)
{
    uint32_t first = g->count;
    struct flow_block *old = &g->blocks[g->order[place]];

    memmove(g->order + place + 1 + count, g->order + place + 1,
            (first - place - 1) * sizeof *g->order);
    for (uint32_t n = 0; n < count; n++) {
        g->order[place + 1 + n] = first + n;
        g->blocks[first + n] = jump(first + count - 1);
    }
    g->count += count;
    g->blocks[first + count - 1] = *old;
    *old = jump(first);
    return first;
}

static void grow(struct flow_graph *g, struct random *random)
{
    uint32_t place = random_below(random, g->count);
    uint32_t shape = random_below(random, 4);
    struct flow_block *old = &g->blocks[g->order[place]];
    uint32_t n = split(g, place, shape + 1);

    if (shape == 1) {
        *old = (struct flow_block){n + 1, NO_BLOCK, {n, n + 1}, 2, false, 0};
    } else if (shape == 2) {
        g->blocks[n] = (struct flow_block){n + 2, n + 1, {n + 1, n + 2}, 2, false, 0};
        g->blocks[n + 1] = jump(n);
    } else if (shape == 3) {
        *old = (struct flow_block){n + 3, NO_BLOCK, {n, n + 1, n + 2, n + 3}, 4, true, 0};
    }
}

static void edit(struct flow_graph *g, struct random *random)
{
    struct flow_block *block = &g->blocks[random_below(random, g->count)];
    uint32_t other = random_below(random, g->count);
    uint32_t choice = random_below(random, 16);

    if (choice < 2 && g->count + 4 <= MAX_BLOCKS) {
        grow(g, random);
    } else if (choice == 2) {
        block->merge = random_chance(random, 30) || !other ? NO_BLOCK : other;
    } else if (choice == 3) {
        block->continue_target = random_chance(random, 30) || !other ? NO_BLOCK : other;
    } else if (choice == 4) {
        block->uses = other;
    } else if (choice == 5 && other > 1) {
        uint32_t moved = g->order[other];

        g->order[other] = g->order[other - 1];
        g->order[other - 1] = moved;
    } else if (choice == 6 && !block->is_switch) {
        block->target_count = random_below(random, 2);
    } else if (choice < 10 && block->target_count < 2) {
        block->targets[block->target_count++] = other;
    } else {
        block->targets[random_below(random, max_u32(block->target_count, 1))] = other;
    }
}

struct flow_graph flow_graph_start(struct random *random)
{
    struct flow_graph g = {.blocks = {{NO_BLOCK, NO_BLOCK, {0}, 0, false, 0}}, .count = 1};

    grow(&g, random);
    return g;
}

void flow_graph_edit(struct flow_graph *g, struct random *random)
{
    do
        edit(g, random);
    while (random_chance(random, 30));
}

void flow_block_print_end(struct text *text, const struct flow_block *block, const char *choice,
                          const char *exit)
{
    if (block->merge != NO_BLOCK && block->continue_target != NO_BLOCK)
        text_printf(text, "OpLoopMerge %%b%u %%b%u None ", block->merge, block->continue_target);
    else if (block->merge != NO_BLOCK)
        text_printf(text, "OpSelectionMerge %%b%u None ", block->merge);
    if (block->target_count > 1)
        text_printf(text, "%s %s", block->is_switch ? "OpSwitch" : "OpBranchConditional", choice);
    else
        text_add(text, block->target_count ? "OpBranch" : exit);
    for (uint32_t n = 0; n < block->target_count; n++) {
        if (block->is_switch && n)
            text_printf(text, " %u", n);
        text_printf(text, " %%b%u", block->targets[n]);
    }
    text_add(text, "\n");
}
