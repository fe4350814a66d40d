/* test_random_flow.c: our verdicts on random control flow graphs are spirv-val's.
 *
 * A walk starts from one block, and keeps each random edit that leaves the graph valid. So it
 * tries the near misses of deeply nested graphs too. usage: test-random-flow [EDITS [SEED]]
 */
#include <stdio.h>
#include <stdlib.h>

#include "options.h"
#include "support/modules.h"
#include "support/peer_val.h"
#include "support/random.h"

enum { MAX_BLOCKS = 16, MAX_TARGETS = 4, WALK_LENGTH = 150, NONE = MAX_BLOCKS };

struct block {
    uint32_t merge, continue_target;
    uint32_t targets[MAX_TARGETS], target_count;
    bool is_switch;
    uint32_t uses; /* the block whose value it reads */
};

struct graph {
    struct block blocks[MAX_BLOCKS];
    uint32_t order[MAX_BLOCKS], count;
};

static struct block jump(uint32_t target)
{
    return (struct block){NONE, NONE, {target}, 1, false, 0};
}

/* Makes `count` blocks after the one at `place`. The last takes over that one's ending. */
static uint32_t split(struct graph *g, uint32_t place, uint32_t count)
{
    uint32_t first = g->count;
    struct block *old = &g->blocks[g->order[place]];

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

static void grow(struct graph *g, struct random *random)
{
    uint32_t place = random_below(random, g->count);
    uint32_t shape = random_below(random, 4);
    struct block *old = &g->blocks[g->order[place]];
    uint32_t n = split(g, place, shape + 1);

    if (shape == 1) {
        *old = (struct block){n + 1, NONE, {n, n + 1}, 2, false, 0};
    } else if (shape == 2) {
        g->blocks[n] = (struct block){n + 2, n + 1, {n + 1, n + 2}, 2, false, 0};
        g->blocks[n + 1] = jump(n);
    } else if (shape == 3) {
        *old = (struct block){n + 3, NONE, {n, n + 1, n + 2, n + 3}, 4, true, 0};
    }
}

static void edit(struct graph *g, struct random *random)
{
    struct block *block = &g->blocks[random_below(random, g->count)];
    uint32_t other = random_below(random, g->count);
    uint32_t choice = random_below(random, 16);

    if (choice < 2 && g->count + 4 <= MAX_BLOCKS) {
        grow(g, random);
    } else if (choice == 2) {
        block->merge = random_chance(random, 30) || !other ? NONE : other;
    } else if (choice == 3) {
        block->continue_target = random_chance(random, 30) || !other ? NONE : other;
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

static void print_block(struct text *text, const struct block *block, uint32_t number)
{
    static const char *const endings[] = {"OpReturn", "OpBranch", "OpBranchConditional %true"};

    text_printf(text, "%%b%u = OpLabel %%v%u = OpCopyObject %%int ", number, number);
    text_printf(text, number ? "%%v%u " : "%%one ", block->uses);
    if (block->merge != NONE && block->continue_target != NONE)
        text_printf(text, "OpLoopMerge %%b%u %%b%u None ", block->merge, block->continue_target);
    else if (block->merge != NONE)
        text_printf(text, "OpSelectionMerge %%b%u None ", block->merge);
    text_add(text, block->is_switch ? "OpSwitch %one" : endings[block->target_count]);
    for (uint32_t n = 0; n < block->target_count; n++) {
        if (block->is_switch && n)
            text_printf(text, " %u", n);
        text_printf(text, " %%b%u", block->targets[n]);
    }
    text_add(text, "\n");
}

static const char *print_graph(struct arena *arena, const struct graph *g)
{
    struct text text = {.arena = arena};

    text_add(&text,
             "OpCapability Shader OpMemoryModel Logical GLSL450 OpEntryPoint Vertex %f \"f\" "
             "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 0 "
             "%true = OpConstantTrue %bool %one = OpConstant %int 1 "
             "%type = OpTypeFunction %void %f = OpFunction %void None %type\n");
    for (uint32_t place = 0; place < g->count; place++)
        print_block(&text, &g->blocks[g->order[place]], g->order[place]);
    text_add(&text, "OpFunctionEnd\n");
    return text_string(&text);
}

int main(int argc, char **argv)
{
    if (!peer_is_linked()) {
        printf("skipped: needs SPIRV-Tools, as the judge\n");
        return EXIT_SKIPPED;
    }
    unsigned long edit_count = argc > 1 ? strtoul(argv[1], NULL, 10) : 6000;
    struct random random = {argc > 2 ? strtoul(argv[2], NULL, 10) : 1};
    spvmill_context *ctx = must_create_context();
    spvmill_options *options = must_parse_options("--target-env=spv1.5");
    struct arena arena = {0};
    struct graph valid = {0};
    uint32_t valid_count = 0;
    uint32_t difference_count = 0;

    for (unsigned long n = 0; n < edit_count; n++) {
        if (n % WALK_LENGTH == 0) {
            valid = (struct graph){.blocks = {{NONE, NONE, {0}, 0, false, 0}}, .count = 1};
            grow(&valid, &random);
        }
        struct graph graph = valid;
        spvmill_module module;
        do
            edit(&graph, &random);
        while (random_chance(&random, 30));

        arena_reset(&arena);
        const char *text = print_graph(&arena, &graph);
        if (spvmill_assemble(ctx, options, text, strlen(text), 0, &module) != SPVMILL_OK)
            die("%s%s", text, diagnostics_text(&arena, ctx));
        module = copy_module(&arena, module);
        const char *peer = peer_validate_with(&arena, &options->val, module);
        bool ours = spvmill_validate(ctx, options, module.words, module.word_count) == SPVMILL_OK;
        if (ours != !peer) {
            printf("%sspvmill: %sspirv-val: %s\n\n", text, diagnostics_text(&arena, ctx),
                   peer ? peer : "");
            difference_count++;
        } else if (ours) {
            valid = graph;
            valid_count++;
        }
    }
    printf("%lu graphs, %u valid, %u differences\n", edit_count, valid_count, difference_count);
    arena_destroy(&arena);
    spvmill_options_destroy(options);
    spvmill_context_destroy(ctx);
    return difference_count || !valid_count;
}
