/* test_call_trees.c: many entry points in a random call graph are each held to their own tree. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/text.h"
#include "support/modules.h"
#include "support/random.h"

/* Trees must be far larger than lists, and some lists long, for the validator to take short cuts.
 */
enum { FUNCTIONS = 900, CALLS = 2, ENTRIES = 12, MOST_VARIABLES = 110, ROUNDS = 40, NO_CALL = 0 };

/* A function calls earlier ones, or now and then a later one. Function 0 is never called. */
struct graph {
    uint32_t variable_count;
    uint32_t variable[FUNCTIONS], callees[FUNCTIONS][CALLS];
    uint32_t roots[ENTRIES];
};

static void make_graph(struct graph *graph, struct random *random)
{
    uint32_t reach = random_between(random, 1, 6), second_percent = random_below(random, 100);

    graph->variable_count = random_between(random, 40, MOST_VARIABLES);
    for (uint32_t f = 0; f < FUNCTIONS; f++) {
        graph->variable[f] = random_below(random, f * graph->variable_count / FUNCTIONS + 1);
        for (uint32_t c = 0; c < CALLS; c++)
            graph->callees[f][c] = f > reach && (c == 0 || random_chance(random, second_percent))
                                       ? f - random_between(random, 1, reach)
                                       : NO_CALL;
    }
    if (random_chance(random, 50)) {
        uint32_t f = random_below(random, FUNCTIONS - 20);

        graph->callees[f][1] = f + random_below(random, 20);
    }
    for (uint32_t e = 0; e < ENTRIES; e++)
        graph->roots[e] = random_between(random, FUNCTIONS / 3, FUNCTIONS - 1);
}

static void find_uses(const struct graph *graph, uint32_t root, bool uses[MOST_VARIABLES])
{
    bool is_reached[FUNCTIONS] = {[NO_CALL] = true};
    uint32_t stack[1 + FUNCTIONS * CALLS] = {root}, depth = 1;

    while (depth) {
        uint32_t f = stack[--depth];

        if (is_reached[f])
            continue;
        is_reached[f] = uses[graph->variable[f]] = true;
        for (uint32_t c = 0; c < CALLS; c++)
            stack[depth++] = graph->callees[f][c];
    }
}

static bool is_recursive(const struct graph *graph, uint32_t root)
{
    bool ends[FUNCTIONS] = {[NO_CALL] = true};

    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t f = 0; f < FUNCTIONS; f++)
            if (!ends[f] && ends[graph->callees[f][0]] && ends[graph->callees[f][1]])
                changed = ends[f] = true;
    }
    return !ends[root];
}

/* Lists what the entry point uses, but perhaps one variable. Adds the messages that are due. */
static void print_entry(struct text *text, struct text *due, const struct graph *graph, uint32_t e,
                        struct random *random)
{
    uint32_t left_out = random_below(random, graph->variable_count * 2);
    bool uses[MOST_VARIABLES] = {0};

    find_uses(graph, graph->roots[e], uses);
    if (is_recursive(graph, graph->roots[e]))
        text_printf(due, "the calls under %%e%u are recursive (VUID-StandaloneSpirv-None-04634)\n",
                    e);
    text_printf(text, "\nOpEntryPoint GLCompute %%e%u \"e%u\"", e, e);
    for (uint32_t n = 0; n < graph->variable_count; n++) {
        if (uses[n] && n == left_out)
            text_printf(due, "%%e%u uses %%v%u, but does not list it\n", e, n);
        else if (uses[n])
            text_printf(text, " %%v%u", n);
    }
}

static void print_rest(struct text *text, const struct graph *graph)
{
    for (uint32_t e = 0; e < ENTRIES; e++)
        text_printf(text, "\nOpExecutionMode %%e%u LocalSize 1 1 1", e);
    for (uint32_t e = 0; e < ENTRIES; e++)
        text_printf(text, "\nOpName %%e%u \"e%u\"", e, e);
    for (uint32_t n = 0; n < graph->variable_count; n++)
        text_printf(text, "\nOpName %%v%u \"v%u\"", n, n);
    text_add(text, "\n%void = OpTypeVoid %fn = OpTypeFunction %void %float = OpTypeFloat 32"
                   "\n%pointer = OpTypePointer Private %float");
    for (uint32_t n = 0; n < graph->variable_count; n++)
        text_printf(text, "\n%%v%u = OpVariable %%pointer Private", n);
    for (uint32_t f = 0; f < FUNCTIONS; f++) {
        text_printf(text, "\n%%f%u = OpFunction %%void None %%fn %%l%u = OpLabel", f, f);
        text_printf(text, " %%x%u = OpLoad %%float %%v%u", f, graph->variable[f]);
        for (uint32_t c = 0; c < CALLS; c++)
            if (graph->callees[f][c] != NO_CALL)
                text_printf(text, " %%c%u_%u = OpFunctionCall %%void %%f%u", f, c,
                            graph->callees[f][c]);
        text_add(text, " OpReturn OpFunctionEnd");
    }
    for (uint32_t e = 0; e < ENTRIES; e++)
        text_printf(text,
                    "\n%%e%u = OpFunction %%void None %%fn %%k%u = OpLabel"
                    " %%r%u = OpFunctionCall %%void %%f%u OpReturn OpFunctionEnd",
                    e, e, e, graph->roots[e]);
}

static void each_entry_point_has_its_own_tree(void **state)
{
    spvmill_context *ctx = must_create_context();
    spvmill_options *options = must_parse_options("--target-env=vulkan1.3 --max-errors=100");
    struct random random = {1};
    struct arena arena = {0};

    (void)state;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        struct text text = {.arena = &arena}, due = {.arena = &arena}, said = {.arena = &arena};
        struct graph graph;
        size_t count;

        make_graph(&graph, &random);
        text_add(&text, "OpCapability Shader OpMemoryModel Logical GLSL450");
        for (uint32_t e = 0; e < ENTRIES; e++)
            print_entry(&text, &due, &graph, e, &random);
        print_rest(&text, &graph);

        spvmill_module module = must_assemble(&arena, "", text_string(&text));
        spvmill_validate(ctx, options, module.words, module.word_count);
        const spvmill_diagnostic *errors = spvmill_diagnostics(ctx, &count);
        for (size_t i = 0; i < count; i++)
            text_printf(&said, "%s\n", errors[i].message);
        assert_string_equal(text_string(&said), text_string(&due));
        arena_reset(&arena);
    }
    arena_destroy(&arena);
    spvmill_options_destroy(options);
    spvmill_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_entry_point_has_its_own_tree)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
