/* test_fission.c: fission and fusion by register pressure, the caller's say, and refusals. */
#include "analysis/liveness.h"
#include "loops/sample.h"
#include "support/modules.h"

/* One loop in which each chain carries two sums over a buffer of its own, and stores them. */
static void load_chains(struct sample *s, uint32_t count)
{
    struct text phis = {.arena = &s->arena}, body = {.arena = &s->arena};

    for (const char *x = "abcd"; count > 0; x++, count--) {
        text_printf(&phis, "%%%c_s = OpPhi %%int %%0 %%entry %%%c_s2 %%i_next\n", *x, *x);
        text_printf(&phis, "%%%c_t = OpPhi %%int %%1 %%entry %%%c_t2 %%i_next\n", *x, *x);
        text_printf(&body, "%%%c_p = OpAccessChain %%p %%%c %%0 %%i %%0\n", *x, *x);
        text_printf(&body, "%%%c_x = OpLoad %%int %%%c_p\n", *x, *x);
        text_printf(&body, "%%%c_s2 = OpIAdd %%int %%%c_s %%%c_x\n", *x, *x, *x);
        text_printf(&body, "%%%c_t2 = OpIMul %%int %%%c_t %%%c_s2\n", *x, *x, *x);
        text_printf(&body, "OpStore %%%c_p %%%c_t2\n", *x, *x);
    }
    sample_load(s, "", sample_loop(s, "i", "entry", "%8", text_string(&phis), text_string(&body)));
}

/* Replaces the sample with the result, and returns the notes. */
static const char *optimize_with(struct sample *s, spvmill_options *options)
{
    spvmill_module result;

    assert_int_equal(
        spvmill_optimize(s->ctx, options, s->module.words, s->module.word_count, &result),
        SPVMILL_OK);
    spvmill_options_destroy(options);
    sample_load_module(s, result);
    return diagnostics_text(&s->arena, s->ctx);
}

static const char *optimize(struct sample *s, const char *flag)
{
    return optimize_with(s,
                         must_parse_options(arena_printf(&s->arena, "--explain-loops %s", flag)));
}

static uint32_t peak(const struct sample *s)
{
    return liveness_peak(s->ir, s->function);
}

static void test_pressure_falls_below_the_threshold(void **state)
{
    struct sample *s = *state;

    load_chains(s, 4);
    assert_int_equal(peak(s), 11);
    assert_non_null(strstr(optimize(s, "--loop-fission=11"), "within the threshold"));
    assert_int_equal(s->tree.count, 1);

    optimize(s, "--loop-fission=8");
    assert_true(s->tree.count == 2 && peak(s) == 7);
}

static void test_four_chains_are_split_again(void **state)
{
    struct sample *s = *state;

    load_chains(s, 4);
    optimize(s, "--loop-fission=6");
    assert_true(s->tree.count == 4 && peak(s) == 5);

    load_chains(s, 4);
    optimize(s, "--loop-fission");
    assert_int_equal(s->tree.count, 2);
}

static void test_predictions_come_true(void **state)
{
    struct sample *s = *state;

    load_chains(s, 3);

    /* The first chain is one half, and the other two are the other. */
    struct liveness liveness = liveness_build(s->ir, s->function);
    uint8_t *halves =
        memset(ARENA_NEW(&s->arena, uint8_t, s->ir->value_count), BOTH_HALVES, s->ir->value_count);
    VEC_EACH (name, &s->ir->sections[SECTION_NAMES]) {
        const char *text = ir_string(s->ir, name, 1);

        if (text[0] <= 'c' && text[1] == '_')
            halves[ir_arg(s->ir, name, 0)] = text[0] == 'a' ? FIRST_HALF : SECOND_HALF;
    }
    IR_EACH_INST (s->ir, inst, sample_value(s, "i_body"))
        if (ir_op(s->ir, inst) == SpvOpStore)
            halves[inst] = halves[ir_arg(s->ir, inst, 0)];
    uint32_t first = liveness_after_fission(&liveness, s->tree.loops, halves, FIRST_HALF);
    uint32_t second = liveness_after_fission(&liveness, s->tree.loops, halves, SECOND_HALF);

    optimize(s, "--loop-fission");
    liveness = liveness_build(s->ir, s->function);
    assert_int_equal(liveness_of_loop(&liveness, &s->tree.loops[0]).peak.total, first);
    assert_int_equal(liveness_of_loop(&liveness, &s->tree.loops[1]).peak.total, second);

    uint32_t fused = liveness_after_fusion(&liveness, &s->tree.loops[0], &s->tree.loops[1]);
    assert_non_null(strstr(optimize(s, arena_printf(&s->arena, "--loop-fusion=%u", fused - 1)),
                           "more registers than the limit"));
    optimize(s, arena_printf(&s->arena, "--loop-fusion=%u", fused));
    assert_int_equal(s->tree.count, 1);
    assert_int_equal(peak(s), fused);
}

/* Each loop has a[i] = c[i], and then a second statement. */
static void test_dependences_decide(void **state)
{
    static const char both_ways[] = "in both directions";
    static const struct {
        const char *name, *second, *refusal;
    } cases[] = {
        {"another buffer", "%q = OpAccessChain %p %b %0 %i %0 OpStore %q %n", NULL},
        {"forward only", "%q = OpAccessChain %p %a %0 %i %0 OpStore %q %n", NULL},
        {"backward only", "%q = OpAccessChain %p %a %0 %up %0 OpStore %q %n", NULL},
        {"flow, there and back",
         "%q = OpAccessChain %p %a %0 %i %0 %y = OpLoad %int %q\n"
         "%r = OpAccessChain %p %c %0 %up %0 OpStore %r %y",
         both_ways},
        {"anti, there and back",
         "%q = OpAccessChain %p %a %0 %up %0 %y = OpLoad %int %q\n"
         "%r = OpAccessChain %p %c %0 %i %0 OpStore %r %y",
         both_ways},
        {"output, at a fixed address", "%q = OpAccessChain %p %a %0 %4 %0 OpStore %q %i",
         both_ways},
        {"an unknown index",
         "%k = OpIMul %int %i %i %q = OpAccessChain %p %a %0 %k %0 OpStore %q %n", both_ways},
        {"the same binding", "%q = OpAccessChain %p %a2 %0 %i %0 OpStore %q %n", both_ways},
        {"Aliased", "%q = OpAccessChain %p %aliased %0 %i %0 OpStore %q %n", both_ways},
        {"a buffer pointer", "OpStore %address %i Aligned 4", both_ways},
        {"an atomic", "%q = OpAccessChain %p %b %0 %i %0 %y = OpAtomicIAdd %int %q %1 %0 %1",
         both_ways},
        {"a barrier", "OpControlBarrier %2 %2 %semantics", both_ways},
        {"a call", "%y = OpFunctionCall %void %opaque", both_ways},
        {"a value", "%q = OpAccessChain %p %c %0 %i %0 OpStore %q %x", "one chain of values"},
        {"an exit",
         "%q = OpAccessChain %p %b %0 %up %0 OpStore %q %n %r = OpAccessChain %p %b %0 %i %0\n"
         "%y = OpLoad %int %r %stop = OpIEqual %bool %y %0\n"
         "OpBranchConditional %stop %i_end %rest %rest = OpLabel",
         "reads memory that it may write"},
    };
    struct sample *s = *state;

    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        const char *body =
            arena_printf(&s->arena,
                         "%%up = OpIAdd %%int %%i %%1 %%from = OpAccessChain %%p %%c %%0 %%i %%0\n"
                         "%%x = OpLoad %%int %%from %%to = OpAccessChain %%p %%a %%0 %%i %%0 "
                         "OpStore %%to %%x\n%s",
                         cases[i].second);

        sample_load(s, "", sample_loop(s, "i", "entry", "%8", "", body));
        const char *notes = optimize(s, "--loop-fission");
        if (s->tree.count != (cases[i].refusal ? 1 : 2) ||
            !strstr(notes, cases[i].refusal ? cases[i].refusal : "is split"))
            fail_msg("%s: %s", cases[i].name, notes);
    }
}

struct judge {
    uint32_t most_integers, calls;
};

static bool has_too_many_integers(void *user, const spvmill_liveness *loop)
{
    struct judge *judge = user;

    judge->calls++;
    return loop->peak.by_class[SPVMILL_REGISTER_INTEGER] > judge->most_integers;
}

static void test_callers_criterion(void **state)
{
    static const struct {
        uint32_t most_integers;
        bool repeat;
        uint32_t loops;
    } cases[] = {{10, true, 1}, {9, true, 2}, {5, true, 4}, {5, false, 2}};
    struct sample *s = *state;

    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct judge judge = {cases[i].most_integers, 0};
        spvmill_options *options = must_parse_options("");

        assert_int_equal(
            spvmill_options_add_loop_fission(s->ctx, options, "none", NULL, NULL, true),
            SPVMILL_BAD_OPTION);
        assert_int_equal(spvmill_options_add_loop_fission(s->ctx, options, "integers",
                                                          has_too_many_integers, &judge,
                                                          cases[i].repeat),
                         SPVMILL_OK);
        assert_non_null(strstr(spvmill_options_key(options), "integers"));
        load_chains(s, 4);
        optimize_with(s, options);
        assert_int_equal(s->tree.count, cases[i].loops);
        assert_true(cases[i].repeat ? judge.calls >= cases[i].loops : judge.calls == 1);
    }
}

static void test_each_pass_explains_itself(void **state)
{
    static const char *const flags[] = {
        "--code-sink",     "--strength-reduction", "--loop-fission",
        "--loop-fusion=9", "--loop-unswitch",      "--loop-invariant-code-motion",
        "--loop-peeling",  "--loop-unroll",        "--loop-unroll-partial=2"};
    struct sample *s = *state;

    for (uint32_t i = 0; i < COUNT_OF(flags); i++) {
        const char *body = "%x = OpLoad %int %sum %y = OpIMul %int %x %i OpStore %sum %y";

        sample_load(s, "%pf = OpTypePointer Function %int",
                    arena_printf(&s->arena, "%%sum = OpVariable %%pf Function %%1 %s %s",
                                 sample_loop(s, "i", "entry", "%n", "", body),
                                 "%z = OpLoad %int %sum OpStore %address %z Aligned 4"));
        spvmill_module input = s->module;
        if (!strstr(optimize(s, flags[i]), "the loop is left alone: "))
            fail_msg("%s gives no reason", flags[i]);
        /* Not even its variable has been promoted. */
        assert_int_equal(s->module.word_count, input.word_count);
        assert_memory_equal(s->module.words, input.words, input.word_count * sizeof *input.words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_pressure_falls_below_the_threshold),
        SAMPLE_TEST(test_four_chains_are_split_again),
        SAMPLE_TEST(test_predictions_come_true),
        SAMPLE_TEST(test_dependences_decide),
        SAMPLE_TEST(test_callers_criterion),
        SAMPLE_TEST(test_each_pass_explains_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
