/* test_analyses.c: the loop tree, its canonical form, induction variables, and liveness. */
#include "analysis/induction.h"
#include "analysis/stretches.h"
#include "loops/sample.h"
#include "passes/loops/frame.h"
#include "support/random.h"

#define V(name) sample_value(s, #name)

/* i holds j and then k, and m follows. */
static void load_nest(struct sample *s, const char *innermost)
{
    const char *inner =
        arena_printf(&s->arena, "%s%s", sample_loop(s, "j", "i_body", "%4", "", innermost),
                     sample_loop(s, "k", "j_end", "%n", "", ""));

    sample_load(s, "",
                arena_printf(&s->arena, "%s%s", sample_loop(s, "i", "entry", "%8", "", inner),
                             sample_loop(s, "m", "i_end", "%n", "", "")));
}

static void test_tree(void **state)
{
    struct sample *s = *state;

    load_nest(s, "");
    const struct loop *loops = s->tree.loops;
    assert_int_equal(s->tree.count, 4);
    assert_true(!loops[0].parent && loops[1].parent == loops && loops[2].parent == loops);
    assert_true(!loops[3].parent && loops[0].height == 1 && loops[1].height == 0);
    assert_true(loops[2].header == V(k_head) && loops[2].entry == V(j_end));
    assert_true(loops[2].latch == V(k_next) && loops[2].merge == V(k_end));
    assert_true(loop_defines(s->ir, &loops[0], V(k)) && !loop_defines(s->ir, &loops[1], V(k)));
    assert_ptr_equal(s->tree.innermost[ir_block(s->ir, V(k_end))->order], &loops[0]);
    assert_null(s->tree.innermost[ir_block(s->ir, V(i_end))->order]);
    assert_int_equal(loop_size(s->ir, &loops[1]), 10);
}

static void test_canonical_form(void **state)
{
    struct sample *s = *state;
    bool closed;

    sample_load(s, "",
                "OpSelectionMerge %head None OpBranchConditional %flag %arm %head\n"
                "%arm = OpLabel OpBranch %head\n"
                "%head = OpLabel %i = OpPhi %int %0 %entry %1 %arm %next %head\n"
                "%place = OpAccessChain %pw %shared %i %next = OpIAdd %int %i %1\n"
                "%more = OpSLessThan %bool %next %n OpLoopMerge %end %head None\n"
                "OpBranchConditional %more %head %end %end = OpLabel OpStore %place %next");
    struct ir *ir = s->ir;
    assert_int_equal(s->tree.loops[0].entry, 0);
    assert_true(loops_separate(ir, s->function));

    struct loop *loop = loop_tree_build(ir, s->function).loops;
    assert_int_equal(loop_preheader(ir, loop), cfg_merge(ir, V(entry)));
    loops_close(ir, &loop, 1, &closed);
    assert_true(closed);

    uint32_t store = ir_prev(ir, ir_terminator(ir, V(end))), chain = ir_arg(ir, store, 0);
    assert_true(ir_is_chain(ir, chain) && ir_block_of(ir, chain) == V(end));
    assert_int_equal(cfg_phi_input(ir, ir_arg(ir, chain, 1), V(head)), V(i));
    assert_int_equal(cfg_phi_input(ir, ir_arg(ir, store, 1), V(head)), V(next));
    ir_check(ir, s->function);
}

static void test_stretches(void **state)
{
    struct sample *s = *state;

    sample_load(s, "",
                "OpSelectionMerge %first None OpBranchConditional %flag %arm %first\n"
                "%arm = OpLabel OpBranch %first %first = OpLabel\n"
                "OpSelectionMerge %second None OpBranchConditional %flag %leave %second\n"
                "%leave = OpLabel OpReturn %second = OpLabel OpBranch %third\n"
                "%third = OpLabel %call = OpFunctionCall %void %opaque");
    const uint32_t *stretches = stretches_find(s->ir, s->function);
    assert_true(in_one_stretch(s->ir, stretches, V(entry), V(first)));
    assert_false(in_one_stretch(s->ir, stretches, V(entry), V(arm)));
    assert_false(in_one_stretch(s->ir, stretches, V(first), V(second)));
    assert_false(in_one_stretch(s->ir, stretches, V(second), V(third)));
}

/* Induction */

static void test_affine_expressions(void **state)
{
    struct sample *s = *state;

    load_nest(s, "%x = OpIMul %int %3 %i %y = OpShiftLeftLogical %int %j %2\n"
                 "%z = OpISub %int %x %y %w = OpIAdd %int %z %n %sum = OpIAdd %int %w %m7\n"
                 "%square = OpIMul %int %j %j");

    struct affine sum = affine_of(s->ir, V(sum)), square = affine_of(s->ir, V(square));
    assert_false(affine_is_invariant(s->ir, &sum, &s->tree.loops[1]));
    assert_int_equal(affine_take_step(&sum, V(j_head)), -4);
    assert_true(affine_is_invariant(s->ir, &sum, &s->tree.loops[1]));
    assert_int_equal(affine_take_step(&sum, V(i_head)), 3);
    assert_true(sum.constant == -7 && sum.count == 1 && sum.terms[0].symbol == V(n));
    assert_true(square.count == 1 && square.terms[0].symbol == V(square));

    sample_load(s, "",
                sample_loop(s, "i", "entry", "%8", "%k = OpPhi %int %5 %entry %k2 %i_next",
                            "%k2 = OpIAdd %int %k %n"));
    struct affine strided = affine_of(s->ir, V(k));
    assert_true(strided.constant == 5 && strided.count == 1);
    assert_true(strided.terms[0].symbol == V(n) && strided.terms[0].header == V(i_head));
}

static void test_symbolic_trip_counts(void **state)
{
    struct sample *s = *state;
    struct trip_count trips[4];

    load_nest(s, "");
    for (uint32_t i = 0; i < 4; i++)
        assert_true(trip_count_of(s->ir, &s->tree.loops[i], &trips[i]));
    assert_true(trips[0].count == 8 && trips[0].test == V(i_head) && trips[0].is_only_exit);
    assert_true(trips[2].count == UNKNOWN_ROUNDS && trips[2].most == INT32_MAX);
    assert_int_equal(trips[2].passes.bound.terms[0].symbol, V(n));
    assert_true(trip_counts_equal(&trips[2], &trips[3]));
    assert_false(trip_counts_equal(&trips[0], &trips[1]) ||
                 trip_counts_equal(&trips[1], &trips[2]));
}

static const struct comparison {
    const char *name;
    uint32_t relations;
    bool is_signed;
} comparisons[] = {
    {"IEqual", RELATION_EQUAL, false},
    {"INotEqual", RELATION_LESS | RELATION_GREATER, false},
    {"ULessThan", RELATION_LESS, false},
    {"SLessThan", RELATION_LESS, true},
    {"ULessThanEqual", RELATION_LESS | RELATION_EQUAL, false},
    {"SLessThanEqual", RELATION_LESS | RELATION_EQUAL, true},
    {"UGreaterThan", RELATION_GREATER, false},
    {"SGreaterThan", RELATION_GREATER, true},
    {"UGreaterThanEqual", RELATION_GREATER | RELATION_EQUAL, false},
    {"SGreaterThanEqual", RELATION_GREATER | RELATION_EQUAL, true},
};

static bool holds(const struct comparison *comparison, uint32_t left, uint32_t right)
{
    uint32_t bias = comparison->is_signed ? 128 : 0;
    uint32_t a = (left + bias) % 256, b = (right + bias) % 256;

    return comparison->relations & (a < b    ? RELATION_LESS
                                    : a == b ? RELATION_EQUAL
                                             : RELATION_GREATER);
}

/* Counters of 8 bits wrap often, and can be run to their end. */
static void test_trip_counts_against_running(void **state)
{
    struct sample *s = *state;
    struct random random = {1};
    uint32_t known = 0;

    for (uint32_t trial = 0; trial < 600; trial++) {
        const struct comparison *comparison =
            &comparisons[random_below(&random, COUNT_OF(comparisons))];
        uint32_t start = random_below(&random, 256), bound = random_below(&random, 256);
        uint32_t step =
            (random_between(&random, 1, 5) * (random_chance(&random, 50) ? 1 : 255)) % 256;
        bool swapped = random_chance(&random, 50), negated = random_chance(&random, 50);
        struct trip_count trips;
        uint64_t count = 0;

        sample_load(s,
                    arena_printf(&s->arena,
                                 "%%start = OpConstant %%byte %u %%step = OpConstant %%byte %u\n"
                                 "%%bound = OpConstant %%byte %u",
                                 start, step, bound),
                    arena_printf(&s->arena,
                                 "OpBranch %%head %%head = OpLabel\n"
                                 "%%i = OpPhi %%byte %%start %%entry %%next %%head\n"
                                 "%%next = OpIAdd %%byte %%i %%step %%test = Op%s %%bool %s\n"
                                 "OpLoopMerge %%end %%head None OpBranchConditional %%test %s\n"
                                 "%%end = OpLabel",
                                 comparison->name, swapped ? "%bound %i" : "%i %bound",
                                 negated ? "%end %head" : "%head %end"));
        for (uint32_t i = start;
             count <= 256 && holds(comparison, swapped ? bound : i, swapped ? i : bound) != negated;
             i += step)
            count++;
        assert_true(trip_count_of(s->ir, s->tree.loops, &trips));
        if (trips.count != UNKNOWN_ROUNDS) {
            assert_int_equal(trips.count, count);
            known += count > 0;
        }
        assert_true(count <= trips.most);
    }
    assert_true(known > 100);
}

/* Liveness */

static void test_liveness(void **state)
{
    struct sample *s = *state;

    sample_load(s, "",
                arena_printf(&s->arena,
                             "%%early = OpIAdd %%int %%n %%1 %%pair = OpCompositeConstruct %%v2 "
                             "%%early %%n %%factor = OpIAdd %%int %%n %%2 %s\n"
                             "%%last = OpCompositeExtract %%int %%pair 0\n"
                             "%%place = OpAccessChain %%pw %%shared %%last OpStore %%place %%sum",
                             sample_loop(s, "i", "entry", "%8",
                                         "%sum = OpPhi %int %0 %entry %total %i_next",
                                         "%term = OpIMul %int %i %factor\n"
                                         "%total = OpIAdd %int %sum %term")));
    struct liveness liveness = liveness_build(s->ir, s->function);
    assert_false(is_live_out(&liveness, V(early), V(entry)));
    assert_true(is_live_out(&liveness, V(factor), V(i_next)));
    assert_false(is_live_in(&liveness, V(factor), V(i_end)));
    assert_true(is_live_out(&liveness, V(total), V(i_next)));
    assert_false(is_live_out(&liveness, V(term), V(i_body)));
    assert_true(outlives_loop(&liveness, V(sum), s->tree.loops));
    assert_false(outlives_loop(&liveness, V(total), s->tree.loops));

    /* pair, factor, i and sum; then one of the test, term and total. */
    spvmill_liveness loop = liveness_of_loop(&liveness, s->tree.loops);
    assert_true(loop.live_in.total == 4 && loop.live_out.total == 2 && loop.peak.total == 5);
    assert_int_equal(loop.peak.by_class[SPVMILL_REGISTER_INTEGER], 4);
    assert_int_equal(loop.peak.by_class[SPVMILL_REGISTER_VECTOR], 1);
    assert_int_equal(loop.peak.by_class[SPVMILL_REGISTER_BOOL], 1);

    spvmill_liveness end = liveness_of_block(&liveness, V(i_end));
    assert_true(end.live_in.total == 2 && end.live_out.total == 0);
    assert_int_equal(end.peak.by_class[SPVMILL_REGISTER_HANDLE], 1);
    assert_int_equal(liveness_peak(s->ir, s->function), 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_tree),
        SAMPLE_TEST(test_canonical_form),
        SAMPLE_TEST(test_stretches),
        SAMPLE_TEST(test_affine_expressions),
        SAMPLE_TEST(test_symbolic_trip_counts),
        SAMPLE_TEST(test_trip_counts_against_running),
        SAMPLE_TEST(test_liveness),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
