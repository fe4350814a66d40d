/* test_dependence.c: the subscript tests, on chosen cases and against counting every pair. */
#include <stdlib.h>

#include "analysis/dependence.h"
#include "loops/sample.h"
#include "support/random.h"

enum { OUTER_TRIPS = 8, INNER_TRIPS = 3 };

/* i * outer + j * inner + offset */
struct subscript_form {
    int outer, inner, offset;
};

static const char *number(struct sample *s, int value)
{
    return arena_printf(&s->arena, "%%%s%d", value < 0 ? "m" : "", abs(value));
}

static void add_subscript(struct sample *s, struct text *text, char name,
                          struct subscript_form form)
{
    text_printf(text, "%%%c1 = OpIMul %%int %%i %s %%%c2 = OpIMul %%int %%j %s\n", name,
                number(s, form.outer), name, number(s, form.inner));
    text_printf(text, "%%%c3 = OpIAdd %%int %%%c1 %%%c2 %%%c = OpIAdd %%int %%%c3 %s\n", name, name,
                name, name, name, number(s, form.offset));
}

/* Of the first and the last access in a nest of i and j, over i. */
static struct dependence dependence_in(struct sample *s, const char *bound, const char *body)
{
    access_list accesses = {0};

    sample_load(
        s, "",
        sample_loop(s, "i", "entry", bound, "", sample_loop(s, "j", "i_body", "%3", "", body)));

    struct alias alias = {.ir = s->ir, .trusts_bindings = true};
    assert_true(dependence_find_accesses(&alias, &s->tree, s->tree.loops, 8, &accesses));
    assert_true(accesses.count >= 2);
    return dependence_between(accesses.at, &VEC_LAST(&accesses));
}

/* A store to a[0][1], and then a load of a[2][3]. */
static struct dependence dependence_of(struct sample *s, const char *bound,
                                       const struct subscript_form forms[4])
{
    struct text text = {.arena = &s->arena};

    for (uint32_t i = 0; i < 4; i++)
        add_subscript(s, &text, "wxyz"[i], forms[i]);
    text_add(&text, "%to = OpAccessChain %p %a %0 %w %x OpStore %to %n\n"
                    "%from = OpAccessChain %p %a %0 %y %z %read = OpLoad %int %from");
    return dependence_in(s, bound, text_string(&text));
}

#define NO_DISTANCE 99

static void test_subscripts(void **state)
{
    static const struct {
        const char *name, *bound;
        struct subscript_form forms[4];
        uint32_t directions;
        int distance;
    } cases[] = {
        {"ZIV, apart", "%8", {{0, 0, 1}, {0}, {0, 0, 2}, {0}}, 0, NO_DISTANCE},
        {"ZIV, a fixed address", "%8", {{0, 0, 1}, {0}, {0, 0, 1}, {0}}, RELATION_ANY, NO_DISTANCE},
        {"strong SIV", "%8", {{1, 0, 2}, {0}, {1, 0, 0}, {0}}, RELATION_LESS, 2},
        {"strong SIV, backward", "%8", {{2, 0, 0}, {0}, {2, 0, 6}, {0}}, RELATION_GREATER, -3},
        {"strong SIV, too far", "%8", {{1, 0, 8}, {0}, {1, 0, 0}, {0}}, 0, NO_DISTANCE},
        {"strong SIV, any count", "%n", {{1, 0, 0}, {0}, {1, 0, 0}, {0}}, RELATION_EQUAL, 0},
        {"weak-zero, first round",
         "%8",
         {{1, 0, 0}, {0}, {0}, {0}},
         RELATION_LESS | RELATION_EQUAL,
         NO_DISTANCE},
        {"weak-zero, never", "%8", {{1, 0, 0}, {0}, {0, 0, 9}, {0}}, 0, NO_DISTANCE},
        {"weak-crossing",
         "%8",
         {{1, 0, 0}, {0}, {-1, 0, 7}, {0}},
         RELATION_LESS | RELATION_GREATER,
         NO_DISTANCE},
        {"GCD", "%8", {{2, 4, 0}, {0}, {4, 2, 1}, {0}}, 0, NO_DISTANCE},
        {"bounds, rows of 3", "%8", {{3, 1, 0}, {0}, {3, 1, 0}, {0}}, RELATION_EQUAL, NO_DISTANCE},
        {"coupled, apart", "%8", {{1, 0, 1}, {1, 0, 2}, {1, 0, 0}, {1, 0, 0}}, 0, NO_DISTANCE},
        {"coupled, one point",
         "%8",
         {{1, 0, 0}, {1, 0, 0}, {-1, 0, 5}, {1, 0, -1}},
         RELATION_LESS,
         1},
        {"it may wrap", "%n", {{4, 0, 0}, {0}, {4, 0, 0}, {0}}, RELATION_ANY, NO_DISTANCE},
    };

    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        struct dependence found = dependence_of(*state, cases[i].bound, cases[i].forms);
        int distance = found.has_distance ? (int)found.distance : NO_DISTANCE;

        if (found.directions != cases[i].directions || distance != cases[i].distance)
            fail_msg("%s: directions %u, distance %d", cases[i].name, found.directions, distance);
    }
}

static void test_memory(void **state)
{
    static const struct {
        const char *second;
        uint32_t directions;
    } cases[] = {
        {"%q = OpAccessChain %p %a %0 %i %0 %x = OpLoad %int %q", RELATION_EQUAL},
        {"%q = OpAccessChain %p %b %0 %i %0 %x = OpLoad %int %q", 0},
        {"%q = OpAccessChain %pw %shared %i OpStore %q %n", 0},
        {"%q = OpAccessChain %p %a2 %0 %i %0 %x = OpLoad %int %q", RELATION_ANY},
        {"%q = OpAccessChain %p %aliased %0 %i %0 %x = OpLoad %int %q", RELATION_ANY},
        {"%k = OpIMul %int %i %i %q = OpAccessChain %p %a %0 %k %0 %x = OpLoad %int %q",
         RELATION_ANY},
        {"%q = OpAccessChain %p %a %0 %n %0 %x = OpLoad %int %q", RELATION_ANY},
        {"%x = OpLoad %int %address Aligned 4", RELATION_ANY},
        {"%q = OpAccessChain %p %b %0 %i %0 %x = OpAtomicIAdd %int %q %1 %0 %1", RELATION_ANY},
        {"OpControlBarrier %2 %2 %semantics", RELATION_ANY},
        {"%x = OpFunctionCall %void %opaque", RELATION_ANY},
    };
    struct sample *s = *state;

    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        const char *body =
            arena_printf(&s->arena, "%%to = OpAccessChain %%p %%a %%0 %%i %%0 OpStore %%to %%n %s",
                         cases[i].second);

        if (dependence_in(s, "%8", body).directions != cases[i].directions)
            fail_msg("wrong directions for %s", cases[i].second);
    }
    /* Two descriptors of an array may be one buffer. */
    assert_int_equal(dependence_in(s, "%8",
                                   "%to = OpAccessChain %p %many %0 %0 %i %0 OpStore %to %n\n"
                                   "%q = OpAccessChain %p %many %1 %0 %i %1 %x = OpLoad %int %q")
                         .directions,
                     RELATION_ANY);
}

static int value_at(struct subscript_form form, int round)
{
    return form.outer * (round / INNER_TRIPS) + form.inner * (round % INNER_TRIPS) + form.offset;
}

static int small_number(struct random *random, uint32_t limit)
{
    return (int)random_below(random, 2 * limit + 1) - (int)limit;
}

static void test_no_meeting_is_missed(void **state)
{
    struct random random = {1};
    uint32_t exact = 0, trials = 800;

    for (uint32_t trial = 0; trial < trials; trial++) {
        struct subscript_form forms[4] = {{0}};
        uint32_t directions = 0;

        for (uint32_t i = 0; i < 4; i += 1 + trial % 2) {
            forms[i].outer = small_number(&random, 2);
            forms[i].inner = random_chance(&random, 30) ? small_number(&random, 2) : 0;
            forms[i].offset = small_number(&random, 4);
        }
        struct dependence found = dependence_of(*state, "%8", forms);
        for (int x = 0; x < OUTER_TRIPS * INNER_TRIPS; x++) {
            for (int y = 0; y < OUTER_TRIPS * INNER_TRIPS; y++) {
                int distance = y / INNER_TRIPS - x / INNER_TRIPS;

                if (value_at(forms[0], x) != value_at(forms[2], y) ||
                    value_at(forms[1], x) != value_at(forms[3], y))
                    continue;
                directions |= distance > 0 ? RELATION_LESS
                              : distance   ? RELATION_GREATER
                                           : RELATION_EQUAL;
                assert_true(!found.has_distance || found.distance == distance);
            }
        }
        assert_int_equal(directions & ~found.directions, 0);
        exact += directions == found.directions;
    }
    assert_true(exact > trials * 3 / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SAMPLE_TEST(test_subscripts),
        SAMPLE_TEST(test_memory),
        SAMPLE_TEST(test_no_meeting_is_missed),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
