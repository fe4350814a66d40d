/* test_random_flow.c: our verdicts on random control flow graphs are spirv-val's.
 *
 * usage: test-random-flow [EDITS [SEED]]
 */
#include <stdio.h>
#include <stdlib.h>

#include "options.h"
#include "support/flow_graph.h"
#include "support/modules.h"
#include "support/peer_val.h"

enum { WALK_LENGTH = 150 };

static void print_block(struct text *text, const struct flow_block *block, uint32_t number)
{
    text_printf(text, "%%b%u = OpLabel %%v%u = OpCopyObject %%int ", number, number);
    text_printf(text, number ? "%%v%u " : "%%one ", block->uses);
    flow_block_print_end(text, block, block->is_switch ? "%one" : "%true", "OpReturn");
}

static const char *print_graph(struct arena *arena, const struct flow_graph *g)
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
    struct flow_graph valid = {0};
    uint32_t valid_count = 0;
    uint32_t difference_count = 0;

    for (unsigned long n = 0; n < edit_count; n++) {
        if (n % WALK_LENGTH == 0)
            valid = flow_graph_start(&random);
        struct flow_graph graph = valid;
        spvmill_module module;

        flow_graph_edit(&graph, &random);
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
