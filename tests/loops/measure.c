/* measure.c: how often each loop pass acts on random programs, and how its time grows. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "generator/generate.h"
#include "support/modules.h"

static const char usage[] =
    "usage: measure-loops -g N | -l N\n"
    "  -g N  count the random programs, of N that are rich in loops, on which each pass acts\n"
    "  -l N  time each pass on modules of N loops and of ten times as many, without validation";

static const char *const flags[] = {
    "--loop-fission=4", "--loop-fusion=64",     "--loop-invariant-code-motion",
    "--loop-peeling",   "--loop-unroll",        "--loop-unroll-partial=2",
    "--loop-unswitch",  "--strength-reduction", "--code-sink",
};

enum { FLAG_COUNT = COUNT_OF(flags), GROWTH = 10, TIMINGS = 5 };

/* A loop pass that has only promoted variables, or made a canonical form, gives back its input. */
static bool acts(spvmill_context *ctx, const spvmill_options *options, spvmill_module input)
{
    struct arena arena = {0};
    spvmill_module output;

    if (spvmill_optimize(ctx, options, input.words, input.word_count, &output) != SPVMILL_OK)
        die("%s", diagnostics_text(&arena, ctx));
    return output.word_count != input.word_count ||
           memcmp(output.words, input.words, input.word_count * sizeof *input.words) != 0;
}

static void count_effects(spvmill_context *ctx, spvmill_options **options, uint32_t count)
{
    struct arena arena = {0};
    uint32_t effects[FLAG_COUNT] = {0};

    for (uint32_t seed = 1; seed <= count; seed++) {
        const struct program *program =
            generate_program(&arena, (struct program_request){.seed = seed, .loop_rich = true});
        spvmill_module module = must_assemble(
            &arena, arena_printf(&arena, "--target-env=%s", program->env), program->text);

        for (uint32_t n = 0; n < FLAG_COUNT; n++)
            effects[n] += acts(ctx, options[n], module);
        arena_reset(&arena);
    }
    for (uint32_t n = 0; n < FLAG_COUNT; n++)
        printf("%-30s %6u %5.1f%%\n", flags[n], effects[n], 100.0 * effects[n] / count);
    arena_destroy(&arena);
}

/* Growth. In these texts @ stands for the number of a loop, and $ for that of its function. */

static const char declarations[] =
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
    "OpDecorate %ints ArrayStride 4 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
    "OpDecorate %a Binding 0 OpDecorate %b Binding 1\n"
    "%void = OpTypeVoid %bool = OpTypeBool %int = OpTypeInt 32 1\n"
    "%zero = OpConstant %int 0 %one = OpConstant %int 1 %three = OpConstant %int 3\n"
    "%ints = OpTypeRuntimeArray %int %block = OpTypeStruct %ints\n"
    "%p = OpTypePointer StorageBuffer %int %pb = OpTypePointer StorageBuffer %block\n"
    "%a = OpVariable %pb StorageBuffer %b = OpVariable %pb StorageBuffer\n"
    "%type = OpTypeFunction %void %int %bool\n";

/* Each pass has work in it, given another such loop next to it. */
static const char loop[] =
    "OpBranch %before@ %before@ = OpLabel OpBranch %head@\n"
    "%head@ = OpLabel %i@ = OpPhi %int %zero %before@ %up@ %next@\n"
    "%more@ = OpSLessThan %bool %i@ %three OpLoopMerge %end@ %next@ Unroll\n"
    "OpBranchConditional %more@ %body@ %end@\n"
    "%body@ = OpLabel %square@ = OpIMul %int %n$ %n$ %x@ = OpIMul %int %i@ %three\n"
    "%p@ = OpAccessChain %p %a %zero %i@ %q@ = OpAccessChain %p %b %zero %i@\n"
    "OpSelectionMerge %middle@ None OpBranchConditional %flag$ %if_flag@ %middle@\n"
    "%if_flag@ = OpLabel OpStore %p@ %x@ OpBranch %middle@\n"
    "%middle@ = OpLabel %is_first@ = OpIEqual %bool %i@ %zero\n"
    "OpSelectionMerge %last@ None OpBranchConditional %is_first@ %if_first@ %last@\n"
    "%if_first@ = OpLabel OpStore %q@ %square@ OpBranch %last@ %last@ = OpLabel OpBranch %next@\n"
    "%next@ = OpLabel %up@ = OpIAdd %int %i@ %one OpBranch %head@ %end@ = OpLabel\n";

static const char function[] = "%f$ = OpFunction %void None %type %n$ = OpFunctionParameter %int\n"
                               "%flag$ = OpFunctionParameter %bool %entry$ = OpLabel\n";

static void add_numbered(struct text *text, const char *pattern, uint32_t number, uint32_t size)
{
    for (const char *c = pattern; *c; c++) {
        if (*c == '@' || *c == '$')
            text_printf(text, "%u", *c == '@' ? number : number / size);
        else
            text_add_char(text, *c);
    }
}

static spvmill_module many_loops(struct arena *arena, uint32_t count, uint32_t per_function)
{
    struct text text = {.arena = arena};

    text_add(&text, declarations);
    for (uint32_t n = 0; n < count; n++) {
        if (n % per_function == 0)
            add_numbered(&text, function, n, per_function);
        add_numbered(&text, loop, n, per_function);
        if ((n + 1) % per_function == 0 || n + 1 == count)
            text_add(&text, "OpReturn OpFunctionEnd\n");
    }
    return must_assemble(arena, "", text_string(&text));
}

/* The least of a few, in milliseconds of CPU time. */
static double time_pass(spvmill_context *ctx, const spvmill_options *options, spvmill_module module)
{
    double least = 0;

    for (uint32_t i = 0; i < TIMINGS; i++) {
        clock_t start = clock();

        if (!acts(ctx, options, module))
            die("a pass has nothing to do in the module of many loops");
        double taken = 1e3 * (double)(clock() - start) / CLOCKS_PER_SEC;
        least = i && least < taken ? least : taken;
    }
    return least;
}

static void measure_growth(spvmill_context *ctx, spvmill_options **options, uint32_t count,
                           uint32_t per_function)
{
    struct arena arena = {0};
    spvmill_module small = many_loops(&arena, count, per_function);
    spvmill_module large = many_loops(&arena, count * GROWTH, per_function);

    for (uint32_t n = 0; n < FLAG_COUNT; n++) {
        if (spvmill_options_validate_elsewhere(ctx, options[n]) != SPVMILL_OK)
            die("%s", diagnostics_text(&arena, ctx));
        double before = time_pass(ctx, options[n], small),
               after = time_pass(ctx, options[n], large);

        printf("%-30s %8.2f ms %8.2f ms %6.1f times\n", flags[n], before, after, after / before);
    }
    arena_destroy(&arena);
}

int main(int argc, char **argv)
{
    int option = getopt(argc, argv, "g:l:");

    if ((option != 'g' && option != 'l') || optind != argc)
        die("%s", usage);
    uint32_t count = must_parse_count(optarg);
    spvmill_context *ctx = must_create_context();
    spvmill_options *options[FLAG_COUNT];

    for (uint32_t n = 0; n < FLAG_COUNT; n++)
        options[n] = must_parse_options(flags[n]);
    if (option == 'g') {
        count_effects(ctx, options, count);
    } else {
        puts("All in one function:");
        measure_growth(ctx, options, count, UINT32_MAX);
        puts("Two in each function:");
        measure_growth(ctx, options, count, 2);
    }
    for (uint32_t n = 0; n < FLAG_COUNT; n++)
        spvmill_options_destroy(options[n]);
    spvmill_context_destroy(ctx);
    return EXIT_SUCCESS;
}
