/* test_rules.c: every folding rule fires, and keeps what it says that it keeps.
 *
 * SPVMILL_TEST_EFFORT=N makes each test N times as long. An argument is a pattern for the names of
 * the tests to run.
 */
#include <stdarg.h>
#include <stdlib.h>

#include "fold/expressions.h"

#include <cmocka.h>

enum { WANTED_HITS = 12, MOST_TRIALS = 20000, EVALUATIONS = 120, WEBS = 2500 };

static struct trial trial;
static uint32_t effort = 1;

static bool has_fired(const char *name)
{
    for (size_t i = 0; trial.compared_lanes && i < trial.rule_count; i++)
        if (!strcmp(trial.rules[i].name, name))
            return true;
    return false;
}

static uint32_t hits_of_pattern(const struct fold_rule *rule, uint32_t op)
{
    uint32_t losses = rule->flags & LOSES_ANY & ~(uint32_t)LOSES_DENORM_FLUSH;
    uint64_t seed = hash_mix(op, rule->needs + strlen(rule->name));
    uint32_t hits = 0;

    for (uint32_t i = 0; i < MOST_TRIALS && hits < WANTED_HITS * effort; i++) {
        trial_start(&trial, seed + i, losses ? SETTING_FAST_MATH : 0);
        trial.is_tame = losses & LOSES_ROUNDING || i % 4 == 0;
        if (!add_pattern(&trial, op, rule->pattern))
            continue;
        trial_judge(&trial);
        hits += has_fired(rule->name);
    }
    return hits;
}

/* Calls `passes` on each rule, names those that fail, and then fails the test. */
static void check_rules(bool (*passes)(const struct fold_rule_set *, const struct fold_table *,
                                       const struct fold_rule *))
{
    uint32_t failures = 0;

    for (uint32_t i = 0; i < fold_rule_set_count; i++) {
        const struct fold_rule_set *set = fold_rule_sets[i];

        for (const struct fold_table *table = set->tables; table < set->tables + set->count;
             table++) {
            for (const struct fold_rule *rule = table->rules; rule < table->rules + table->count;
                 rule++) {
                if (!passes(set, table, rule)) {
                    print_error("%s\n", rule->name);
                    failures++;
                }
            }
        }
    }
    assert_int_equal(failures, 0);
}

static bool pattern_fires(const struct fold_rule_set *set, const struct fold_table *table,
                          const struct fold_rule *rule)
{
    (void)set;
    for (const uint16_t *op = table->opcodes; rule->pattern && *op; op++)
        if (!hits_of_pattern(rule, *op))
            return false;
    return true;
}

static void test_each_pattern_fires_and_is_right(void **state)
{
    (void)state;
    check_rules(pattern_fires);
}

static bool is_in_its_set(const struct fold_rule_set *set, const struct fold_table *table,
                          const struct fold_rule *rule)
{
    (void)table;
    return (set == &fast_math_rules) == ((rule->flags & LOSES_ANY) > LOSES_DENORM_FLUSH);
}

static void test_only_fast_math_changes_values(void **state)
{
    (void)state;
    check_rules(is_in_its_set);
}

static void test_each_opcode_is_evaluated_rightly(void **state)
{
    (void)state;
    for (const struct signature *s = signatures; s < signatures + signature_count; s++) {
        uint32_t pattern[1 + MAX_OPERANDS] = {NODE(NODE_OP, (uint32_t)strlen(s->types) - 2, 0)};
        uint32_t hits = 0;

        for (uint32_t i = 1; i < COUNT_OF(pattern); i++)
            pattern[i] = NODE(NODE_CONSTANT, 0, 0);
        for (uint32_t i = 0; i < EVALUATIONS * effort; i++) {
            trial_start(&trial, hash_mix(s->op, i), 0);
            trial.is_tame = i % 3 == 0;
            if (!add_pattern(&trial, s->op, pattern))
                continue;
            trial_judge(&trial);
            hits += has_fired("evaluate");
        }
        if (!hits)
            fail_msg("%s is never evaluated", ir_grammar(s->op)->name);
    }
}

static struct map fired;

/* Pointers and images have no evaluator: tests/passes covers their rules. */
static bool function_has_fired(const struct fold_rule_set *set, const struct fold_table *table,
                               const struct fold_rule *rule)
{
    (void)table;
    return rule->pattern || set == &pointer_rules || set == &image_rules ||
           map_get(&fired, (uintptr_t)rule->name);
}

static void test_each_function_fires_and_is_right(void **state)
{
    struct arena arena = {0};

    (void)state;
    for (uint32_t seed = 0; seed < WEBS * effort; seed++) {
        trial_start(&trial, seed, 0);
        trial.is_tame = seed % 4 == 0;
        add_web(&trial);
        trial_judge(&trial);
        for (size_t i = 0; trial.compared_lanes && i < trial.rule_count; i++)
            *map_put(&arena, &fired, (uintptr_t)trial.rules[i].name) = true;
    }
    check_rules(function_has_fired);
    arena_destroy(&arena);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_only_fast_math_changes_values),
        cmocka_unit_test(test_each_opcode_is_evaluated_rightly),
        cmocka_unit_test(test_each_pattern_fires_and_is_right),
        cmocka_unit_test(test_each_function_fires_and_is_right),
    };
    const char *setting = getenv("SPVMILL_TEST_EFFORT");

    effort = setting ? max_u32((uint32_t)strtoul(setting, NULL, 10), 1) : 1;
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);

    trial_destroy(&trial);
    return failures;
}
