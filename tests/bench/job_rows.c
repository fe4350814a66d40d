/* job_rows.c: the benchmark's rows in which our program races the peer's library over the corpus.
 *
 * The peer goes through the corpus once, which takes minutes. In each round it does a share, and
 * then our program does the whole. So the mean of our times has met the same load as their sum.
 */
#include "bench/bench.h"

enum { PEER_VALIDATION, PEER_PASSES, OUR_PASSES, SIDE_COUNT };

struct race {
    const char *recipe;
    bool times_cold, times_warm, times_val, times_library;
    struct side sides[SIDE_COUNT];
    struct score cold, warm, val;
};

static void run_programs(struct bench *b, struct race *race, enum part part)
{
    const char *tree = tree_of(b, part), *cache = new_output(b);
    const char *flags = arena_printf(&b->arena, "-j\t1\t%s", race->recipe);

    if (race->times_cold || race->times_warm)
        race->cold.ours[part] +=
            must_run(b, "%s\t%s", b->spvmill, run_arguments(b, cache, new_output(b), flags, tree))
                .cpu /
            b->rounds;
    if (race->times_warm)
        race->warm.ours[part] +=
            must_run(b, "%s\t%s", b->spvmill, run_arguments(b, cache, new_output(b), flags, tree))
                .cpu /
            b->rounds;
    if (race->times_val)
        race->val.ours[part] += must_run(b, "%s\tval\t-j\t1\t%s", b->spvmill, tree).cpu / b->rounds;
}

/* The peer's whole job is its validation of the input, and its passes. If those crash, our time for
 * the module still counts. */
static void add_peer_times(const struct bench *b, struct race *race)
{
    for (uint32_t n = 0; n < b->inputs.count; n++) {
        double validation = race->sides[PEER_VALIDATION].seconds[n];
        double whole = validation + race->sides[PEER_PASSES].seconds[n];

        score_add(&race->val, &b->inputs.at[n], 0, validation);
        score_add(&race->cold, &b->inputs.at[n], 0, whole);
        score_add(&race->warm, &b->inputs.at[n], 0, whole);
    }
}

static void run_race(struct bench *b, struct race *race)
{
    spvmill_options *options = unchecked_options(b, race->recipe);
    bool times_job = race->times_cold || race->times_warm,
         runs_program = times_job || race->times_val;
    uint32_t first = runs_program ? PEER_VALIDATION : PEER_PASSES;
    uint32_t last = race->times_library ? OUR_PASSES : times_job ? PEER_PASSES : PEER_VALIDATION;

    race->sides[PEER_VALIDATION] = make_side(b, peer_validation, NULL);
    race->sides[PEER_PASSES] = make_side(b, peer_passes, race->recipe);
    race->sides[OUR_PASSES] = make_side(b, our_passes, options);
    for (uint32_t round = 0; round < b->rounds; round++) {
        take_turns(b, race->sides + first, last + 1 - first, round);
        for (enum part part = 0; runs_program && part < PART_COUNT; part++)
            if (tree_of(b, part))
                run_programs(b, race, part);
        remove_outputs(b);
    }
    add_peer_times(b, race);
    if (race->times_cold)
        print_score(arena_printf(&b->arena, "whole job %s", race->recipe), &race->cold, 30,
                    "CPU s");
    if (race->times_library)
        print_library(b, &race->sides[OUR_PASSES], &race->sides[PEER_PASSES]);
    if (race->times_val)
        print_score("val", &race->val, 20, "CPU s");
    if (race->times_warm)
        print_score("warm cache, empty OUT", &race->warm, 200, "CPU s");
    spvmill_options_destroy(options);
}

void rows_of_performance_recipe(struct bench *b)
{
    run_race(b, &(struct race){.recipe = "-O",
                               .times_cold = is_chosen(b, "O"),
                               .times_warm = is_chosen(b, "warm"),
                               .times_val = is_chosen(b, "val"),
                               .times_library = is_chosen(b, "library")});
}

void row_size_recipe(struct bench *b)
{
    run_race(b, &(struct race){.recipe = "-Os", .times_cold = true});
}
