/* test_optimize.c: the optimiser's C interface, and its limits. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "spirv/index.h"
#include "support/modules.h"

#define PREAMBLE                                                               \
    "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n" \
    "OpName %f \"f\" OpDecorate %f LinkageAttributes \"f\" Export\n"           \
    "%bool = OpTypeBool %int = OpTypeInt 32 1 %one = OpConstant %int 1\n"      \
    "%local = OpTypePointer Function %int %t = OpTypeFunction %int %int\n"

/* Inlining makes it larger, and needs more ids. */
static const char calls[] = PREAMBLE "%g = OpFunction %int None %t %p = OpFunctionParameter %int\n"
                                     "%g0 = OpLabel %p1 = OpIMul %int %p %one\n"
                                     "%p2 = OpIMul %int %p1 %p %p3 = OpSDiv %int %p2 %p\n"
                                     "%p4 = OpSMod %int %p3 %p2 %p5 = OpSDiv %int %p4 %p3\n"
                                     "OpReturnValue %p5 OpFunctionEnd\n"
                                     "%f = OpFunction %int None %t %x = OpFunctionParameter %int\n"
                                     "%f0 = OpLabel %a = OpFunctionCall %int %g %x\n"
                                     "%b = OpFunctionCall %int %g %a\n"
                                     "%c = OpFunctionCall %int %g %b\n"
                                     "%d = OpFunctionCall %int %g %c\n"
                                     "%e = OpFunctionCall %int %g %d\n"
                                     "OpReturnValue %e OpFunctionEnd\n";

enum { BOUND_WORD = 3 };

struct fixture {
    struct arena arena;
    spvmill_context *ctx;
    spvmill_module input, output;
};

static int set_up(void **state)
{
    struct fixture *f = test_calloc(1, sizeof *f);

    f->ctx = must_create_context();
    f->input = must_assemble(&f->arena, "", calls);
    *state = f;
    return 0;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;

    spvmill_context_destroy(f->ctx);
    arena_destroy(&f->arena);
    test_free(f);
    return 0;
}

static spvmill_status optimize(struct fixture *f, const char *flags)
{
    spvmill_options *options = must_parse_options(flags);
    spvmill_status status =
        spvmill_optimize(f->ctx, options, f->input.words, f->input.word_count, &f->output);

    spvmill_options_destroy(options);
    return status;
}

static spvmill_module result_of(struct fixture *f, const char *flags)
{
    assert_int_equal(optimize(f, flags), SPVMILL_OK);
    return copy_module(&f->arena, f->output);
}

static void assert_same(spvmill_module a, spvmill_module b)
{
    assert_int_equal(a.word_count, b.word_count);
    assert_memory_equal(a.words, b.words, a.word_count * sizeof *a.words);
}

static uint32_t count_of(spvmill_module module, uint32_t opcode)
{
    uint32_t count = 0;

    for (size_t at = SPIRV_HEADER_WORDS; at < module.word_count;
         at += module.words[at] >> SpvWordCountShift)
        count += (module.words[at] & SpvOpCodeMask) == opcode;
    return count;
}

static void statistics_add_up(void **state)
{
    static const char *const pipelines[] = {"-O", "-Os", "--strip-debug", "--legalize-hlsl -Os"};
    struct fixture *f = *state;

    for (size_t i = 0; i < COUNT_OF(pipelines); i++) {
        result_of(f, pipelines[i]);
        const spvmill_statistics *statistics = spvmill_last_statistics(f->ctx);
        int64_t left = (int64_t)statistics->instructions_in;

        assert_int_equal(left, 20);
        for (size_t n = 0; n < statistics->pass_count; n++)
            left -= statistics->passes[n].instructions_removed;
        assert_int_equal(left, statistics->instructions_out);
    }
    result_of(f, "-O");
    assert_int_equal(spvmill_last_statistics(f->ctx)->instructions_out, 5 + 5 * 4);
    assert_int_equal(spvmill_last_statistics(f->ctx)->rule_count, 1);
}

static void no_result_leaves_nothing_behind(void **state)
{
    struct fixture *f = *state;

    result_of(f, "-O");
    f->input.word_count--;
    assert_int_equal(optimize(f, "-O"), SPVMILL_INVALID);
    assert_null(f->output.words);
    assert_int_equal(spvmill_last_statistics(f->ctx)->pass_count, 0);
}

struct observation {
    struct arena *arena;
    struct text passes;
    spvmill_module first, last;
};

static void observe(void *user, const char *pass, spvmill_module module)
{
    struct observation *seen = user;

    text_printf(&seen->passes, "%s ", pass ? pass : "end");
    seen->last = copy_module(seen->arena, module);
    if (!seen->first.words)
        seen->first = seen->last;
}

static void the_observer_sees_each_pass_and_changes_nothing(void **state)
{
    struct fixture *f = *state;
    struct observation seen = {.arena = &f->arena, .passes.arena = &f->arena};
    spvmill_module unobserved = result_of(f, "-O");

    spvmill_observe_passes(f->ctx, observe, &seen);
    spvmill_module result = result_of(f, "--simplify --strip-debug");
    assert_same(result, seen.last);
    assert_string_equal(text_string(&seen.passes), "simplify strip-debug end ");
    assert_same(seen.first, f->input);
    assert_same(result_of(f, "-O"), unobserved);

    spvmill_observe_passes(f->ctx, NULL, NULL);
    seen.last.words = NULL;
    assert_same(result_of(f, "-O --validate-after-all"), unobserved);
    assert_null(seen.last.words);
}

static void a_fallback_is_the_transforming_passes_alone(void **state)
{
    struct fixture *f = *state;
    spvmill_module stripped = result_of(f, "--strip-debug");
    const char *bound = arena_printf(&f->arena, "--max-id-bound=%u", f->input.words[BOUND_WORD]);
    size_t count;

    assert_int_equal(optimize(f, arena_printf(&f->arena, "-O --strip-debug %s", bound)),
                     SPVMILL_FALLBACK);
    assert_same(f->output, stripped);
    const spvmill_diagnostic *warning = spvmill_diagnostics(f->ctx, &count);
    assert_int_equal(count, 1);
    assert_int_equal(warning->severity, SPVMILL_WARNING);
    assert_non_null(strstr(warning->message, "fallback"));

    assert_int_equal(
        optimize(f, arena_printf(&f->arena, "--inline-entry-points-exhaustive %s", bound)),
        SPVMILL_FAILED);
    assert_null(f->output.words);
}

static void ids_near_the_limit_are_renumbered(void **state)
{
    struct fixture *f = *state;
    uint32_t *words = (uint32_t *)f->input.words;

    words[BOUND_WORD] = SPIRV_MAX_ID_BOUND;
    assert_in_range(result_of(f, "-O").words[BOUND_WORD], 1, 40);
}

static void the_size_recipe_never_grows_a_module(void **state)
{
    struct fixture *f = *state;

    assert_true(result_of(f, "-O").word_count > f->input.word_count);
    assert_true(result_of(f, "-Os").word_count < f->input.word_count);

    /* The IR flattens a group, which stripping alone does not. */
    f->input = must_assemble(
        &f->arena, "",
        "OpCapability Shader OpCapability Linkage OpMemoryModel Logical GLSL450\n"
        "OpName %a \"a\" OpDecorate %g LinkageAttributes \"a_long_name_for_all\" Export\n"
        "%g = OpDecorationGroup OpGroupDecorate %g %a %b %c\n"
        "%int = OpTypeInt 32 1 %p = OpTypePointer Private %int\n"
        "%a = OpVariable %p Private %b = OpVariable %p Private %c = OpVariable %p Private\n");
    assert_int_equal(result_of(f, "--strip-debug -Os").word_count,
                     result_of(f, "--strip-debug").word_count);
}

/* A function of selections, each inside the last, with a call of `callee` in the innermost. */
static void add_nest(struct text *text, const char *name, const char *callee, uint32_t depth)
{
    text_printf(text,
                "%%%s = OpFunction %%int None %%t %%%sx = OpFunctionParameter %%int\n"
                "%%%s0 = OpLabel\n",
                name, name, name);
    for (uint32_t n = 1; n <= depth; n++)
        text_printf(text,
                    "%%%sv%u = OpAtomicIAdd %%int %%shared %%one %%none %%%sx\n"
                    "%%%sc%u = OpIEqual %%bool %%%sv%u %%one OpSelectionMerge %%%sm%u None\n"
                    "OpBranchConditional %%%sc%u %%%s%u %%%sm%u %%%s%u = OpLabel\n",
                    name, n, name, name, n, name, n, name, n, name, n, name, n, name, n, name, n);
    if (callee)
        text_printf(text, "%%result = OpFunctionCall %%int %%%s %%one\n", callee);
    else
        text_add(text, "OpStore %shared %one\n");
    for (uint32_t n = depth; n > 0; n--)
        text_printf(text, "OpBranch %%%sm%u %%%sm%u = OpLabel\n", name, n, name, n);
    text_add(text, "OpReturnValue %one OpFunctionEnd\n");
}

static uint32_t calls_left_in_nest(struct fixture *f, uint32_t depth)
{
    struct text text = {.arena = &f->arena};

    text_add(&text, PREAMBLE "%none = OpConstant %int 0 %pointer = OpTypePointer Workgroup %int\n"
                             "%shared = OpVariable %pointer Workgroup\n");
    add_nest(&text, "g", NULL, 500);
    add_nest(&text, "f", "g", depth - 500);
    f->input = must_assemble(&f->arena, "", text_string(&text));
    return count_of(result_of(f, "-O"), SpvOpFunctionCall);
}

static void inlining_stops_at_the_nesting_limit(void **state)
{
    assert_int_equal(calls_left_in_nest(*state, SPIRV_MAX_NESTING), 0);
    assert_int_equal(calls_left_in_nest(*state, SPIRV_MAX_NESTING + 1), 1);
}

/* Each of 64 functions calls the one before twice. */
static void cost_does_not_follow_the_call_tree(void **state)
{
    struct fixture *f = *state;
    struct text text = {.arena = &f->arena};

    text_add(&text,
             PREAMBLE "%g0 = OpFunction %int None %t %p = OpFunctionParameter %int\n"
                      "%l = OpLabel %r = OpIMul %int %p %p OpReturnValue %r OpFunctionEnd\n");
    for (uint32_t n = 1; n <= 64; n++)
        text_printf(&text,
                    "%%%s = OpFunction %%int None %%t %%p%u = OpFunctionParameter %%int\n"
                    "%%l%u = OpLabel %%a%u = OpFunctionCall %%int %%g%u %%p%u\n"
                    "%%b%u = OpFunctionCall %%int %%g%u %%a%u OpReturnValue %%b%u OpFunctionEnd\n",
                    n == 64 ? "f" : arena_printf(&f->arena, "g%u", n), n, n, n, n - 1, n, n, n - 1,
                    n, n);
    f->input = must_assemble(&f->arena, "", text_string(&text));
    assert_true(result_of(f, "-O").word_count < f->input.word_count * 8);
    assert_int_equal(optimize(f, "--inline-entry-points-exhaustive"), SPVMILL_FAILED);
}

static void a_narrow_index_can_name_a_late_member(void **state)
{
    struct fixture *f = *state;
    struct text text = {.arena = &f->arena};

    text_add(&text, "OpCapability Int8 " PREAMBLE "%byte = OpTypeInt 8 0\n"
                    "%last = OpConstant %byte 199 %wide = OpTypeStruct");
    for (uint32_t n = 0; n < 200; n++)
        text_add(&text, " %int");
    text_add(&text, " %to_wide = OpTypePointer Function %wide\n"
                    "%f = OpFunction %int None %t %x = OpFunctionParameter %int %l = OpLabel\n"
                    "%v = OpVariable %to_wide Function %p = OpAccessChain %local %v %last\n"
                    "OpStore %p %x %r = OpLoad %int %p OpReturnValue %r OpFunctionEnd\n");
    f->input = must_assemble(&f->arena, "", text_string(&text));
    assert_int_equal(count_of(result_of(f, "-O"), SpvOpVariable), 0);
}

/* As an initialiser or one construction, the table would have more words than an instruction may.
 */
static void a_vast_table_stays_in_pieces(void **state)
{
    enum { LENGTH = 66000 };
    struct fixture *f = *state;
    struct text text = {.arena = &f->arena};

    text_printf(&text,
                "%s %%length = OpConstant %%int %d %%table = OpTypeArray %%int %%length\n"
                "%%to_table = OpTypePointer Function %%table\n",
                PREAMBLE, LENGTH);
    for (uint32_t n = 0; n < LENGTH; n++)
        text_printf(&text, "%%c%u = OpConstant %%int %u\n", n, n);
    text_add(&text, "%f = OpFunction %int None %t %x = OpFunctionParameter %int %l = OpLabel\n"
                    "%v = OpVariable %to_table Function\n");
    for (uint32_t n = 0; n < LENGTH; n++)
        text_printf(&text, "%%p%u = OpAccessChain %%local %%v %%c%u OpStore %%p%u %%c%u\n", n, n, n,
                    n);
    text_add(&text, "%p = OpAccessChain %local %v %x %r = OpLoad %int %p\n"
                    "OpReturnValue %r OpFunctionEnd\n");
    f->input = must_assemble(&f->arena, "", text_string(&text));
    assert_int_equal(count_of(result_of(f, "-O"), SpvOpStore), LENGTH);
}

/* Each block of the first rail has the rest of the second in its dominance frontier. */
static void a_long_ladder_is_promoted(void **state)
{
    enum { RUNGS = 10000 };
    struct fixture *f = *state;
    struct text text = {.arena = &f->arena};

    text_add(&text, "OpCapability Kernel OpCapability Linkage OpMemoryModel Logical OpenCL\n"
                    "OpDecorate %f LinkageAttributes \"f\" Export %bool = OpTypeBool\n"
                    "%int = OpTypeInt 32 0 %local = OpTypePointer Function %int\n"
                    "%t = OpTypeFunction %int %int %bool %f = OpFunction %int None %t\n"
                    "%x = OpFunctionParameter %int %c = OpFunctionParameter %bool %l = OpLabel\n"
                    "%v = OpVariable %local Function OpBranchConditional %c %a0 %b0\n");
    for (uint32_t n = 0; n < RUNGS; n++)
        text_printf(&text, "%%a%u = OpLabel OpStore %%v %%x OpBranchConditional %%c %%a%u %%b%u\n",
                    n, n + 1, n);
    text_printf(&text, "%%a%d = OpLabel OpReturnValue %%x\n", RUNGS);
    for (uint32_t n = 0; n < RUNGS; n++)
        text_printf(&text, "%%b%u = OpLabel OpBranch %%b%u\n", n, n + 1);
    text_printf(&text, "%%b%d = OpLabel %%r = OpLoad %%int %%v OpReturnValue %%r OpFunctionEnd\n",
                RUNGS);
    f->input = must_assemble(&f->arena, "", text_string(&text));
    assert_int_equal(count_of(result_of(f, "--promote"), SpvOpPhi), RUNGS);
}

static const char *key_of(struct fixture *f, const char *flags)
{
    spvmill_options *options = must_parse_options(flags);
    const char *key = arena_printf(&f->arena, "%s", spvmill_options_key(options));

    spvmill_options_destroy(options);
    return key;
}

static void keys_differ_where_results_may(void **state)
{
    static const char *const flags[] = {"-O",
                                        "-Os",
                                        "-O -O",
                                        "-O --strip-debug",
                                        "--strip-debug -O",
                                        "-O --fast-math",
                                        "-O --preserve-bindings",
                                        "-O --preserve-interface",
                                        "-O --preserve-spec-constants",
                                        "-O --skip-pass=inline",
                                        "-O --skip-pass=tidy",
                                        "-O --pass-limit=3",
                                        "-O --skip-validation",
                                        "-O --max-id-bound=1000",
                                        "-O --target-env=vulkan1.1",
                                        "-O --scalar-block-layout",
                                        "-O --specialize=0=1",
                                        "-O --specialize=0=2"};
    struct fixture *f = *state;

    for (size_t i = 0; i < COUNT_OF(flags); i++)
        for (size_t j = 0; j < i; j++)
            assert_string_not_equal(key_of(f, flags[i]), key_of(f, flags[j]));
    assert_string_equal(key_of(f, "--fast-math -O"), key_of(f, "-O --fast-math"));
    assert_string_equal(key_of(f, "--specialize=0=1 -O"), key_of(f, "-O --specialize=0=1"));
}

static void a_bad_flag_changes_nothing(void **state)
{
    static const char *const flags[] = {"--polish", "-O=3", "--pass-limit", "--pass-limit=-1",
                                        "--specialize=1"};
    struct fixture *f = *state;
    spvmill_options *options = must_parse_options("-O");

    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        assert_int_equal(spvmill_options_add_flag(f->ctx, options, flags[i]), SPVMILL_BAD_OPTION);
        assert_non_null(strstr(diagnostics_text(&f->arena, f->ctx), flags[i]));
        assert_string_equal(spvmill_options_key(options), key_of(f, "-O"));
        assert_false(spvmill_options_transform(options));
    }
    spvmill_options_destroy(options);
}

static spvmill_status optimize_unchecked(struct fixture *f, const char *flags)
{
    spvmill_options *options = must_parse_options(flags);

    assert_int_equal(spvmill_options_validate_elsewhere(f->ctx, options), SPVMILL_OK);
    assert_string_not_equal(spvmill_options_key(options), key_of(f, flags));
    spvmill_status status =
        spvmill_optimize(f->ctx, options, f->input.words, f->input.word_count, &f->output);

    spvmill_options_destroy(options);
    return status;
}

static void validating_elsewhere_gives_the_same_result(void **state)
{
    struct fixture *f = *state;
    spvmill_module checked = result_of(f, "-O");
    size_t instructions = spvmill_last_statistics(f->ctx)->instructions_out;

    assert_int_equal(optimize_unchecked(f, "-O"), SPVMILL_OK);
    assert_same(f->output, checked);
    assert_int_equal(spvmill_last_statistics(f->ctx)->instructions_out, instructions);

    /* Vulkan has no Linkage. */
    assert_int_equal(optimize(f, "-O --target-env=vulkan"), SPVMILL_INVALID);
    assert_int_equal(optimize_unchecked(f, "-O --target-env=vulkan"), SPVMILL_OK);
}

static void validating_elsewhere_refuses_what_cannot_be_decoded(void **state)
{
    struct fixture *f = *state;
    uint32_t *words = (uint32_t *)f->input.words;

    words[1] += SPIRV_VERSION(20) - SPIRV_VERSION(0);
    assert_int_equal(optimize_unchecked(f, "-O"), SPVMILL_UNSUPPORTED);
    words[1] -= SPIRV_VERSION(20) - SPIRV_VERSION(0);
    f->input.word_count -= 2;
    assert_int_equal(optimize_unchecked(f, "-O"), SPVMILL_INVALID);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(statistics_add_up),
        TEST(no_result_leaves_nothing_behind),
        TEST(the_observer_sees_each_pass_and_changes_nothing),
        TEST(a_fallback_is_the_transforming_passes_alone),
        TEST(ids_near_the_limit_are_renumbered),
        TEST(the_size_recipe_never_grows_a_module),
        TEST(inlining_stops_at_the_nesting_limit),
        TEST(cost_does_not_follow_the_call_tree),
        TEST(a_narrow_index_can_name_a_late_member),
        TEST(a_vast_table_stays_in_pieces),
        TEST(a_long_ladder_is_promoted),
        TEST(keys_differ_where_results_may),
        TEST(a_bad_flag_changes_nothing),
        TEST(validating_elsewhere_gives_the_same_result),
        TEST(validating_elsewhere_refuses_what_cannot_be_decoded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
