/* threads.c: the benchmark's rows for what more threads gain, and what many cores would. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/bench.h"
#include "support/modules.h"

enum { CANDIDATES_FOR_LONGEST = 30, MOST_SERIAL_PERCENT = 2 };
enum figure { ONE_THREAD, TWO_THREADS, SERIAL, WRITING, FIGURE_COUNT };

/* Of the program that is linked with shared libraries, since only that can take the probe. */
static const char *cold_run(struct bench *b, const char *flags)
{
    const char *tree = tree_of(b, PART_ALL);

    return arena_printf(&b->arena, "package/spvmill\t%s",
                        run_arguments(b, new_output(b), new_output(b), flags, tree));
}

/* See probe.c. The time that one of two threads waits for the other counts as serial too. */
static void run_round(struct bench *b, double *const *figures, uint32_t round)
{
    const char *report = new_output(b);
    char *rest;

    figures[ONE_THREAD][round] = must_run(b, "%s", cold_run(b, "-j\t1\t-O")).wall;
    empty_outputs(b);
    figures[TWO_THREADS][round] = must_run(b, "env\tLD_PRELOAD=./probe.so\tPROBE_REPORT=%s\t%s",
                                           report, cold_run(b, "-j\t2\t-O"))
                                      .wall;
    figures[SERIAL][round] =
        figures[TWO_THREADS][round] - strtod(read_file(&b->scratch, report).chars, &rest);
    figures[WRITING][round] = strtod(rest, NULL);
    empty_outputs(b);
    if (figures[WRITING][round] == 0 && !b->is_sample)
        die("the probe did not see the cache being written");
}

static double longest_module(struct bench *b)
{
    const struct input **inputs = inputs_by_size(b);
    spvmill_options *options = must_parse_options("-O");
    double longest = 0;

    for (uint32_t n = 0; n < b->entries.count && n < CANDIDATES_FOR_LONGEST; n++) {
        double seconds = our_passes(b, options, inputs[n]->module);

        longest = seconds > longest ? seconds : longest;
    }
    spvmill_options_destroy(options);
    return longest;
}

void row_threads(struct bench *b)
{
    double *figures[FIGURE_COUNT], usual[FIGURE_COUNT];

    for (enum figure f = 0; f < FIGURE_COUNT; f++)
        figures[f] = ARENA_NEW(&b->arena, double, b->rounds);
    for (uint32_t round = 0; round < b->rounds; round++)
        run_round(b, figures, round);
    remove_outputs(b);
    for (enum figure f = 0; f < FIGURE_COUNT; f++)
        usual[f] = median(figures[f], b->rounds);

    double whole = usual[ONE_THREAD], serial = usual[SERIAL], longest = longest_module(b);
    double floor = longest > usual[WRITING] ? longest : usual[WRITING];

    print_row("-j 2 against -j 1", usual[TWO_THREADS], whole, 1.8, "wall s");
    print_row("  serial, against all", serial, whole, 100.0 / MOST_SERIAL_PERCENT,
              "wall s: %.1f%% is serial", 100 * serial / whole);
    printf("  Beside other work, writing the cache takes %.1f%% and the longest module %.1f%%.\n",
           100 * usual[WRITING] / whole, 100 * longest / whole);
    for (uint32_t cores = 16; cores <= 64; cores *= 4) {
        double shared = (whole - serial) / cores;

        printf("  %u cores would give %.1fx by Amdahl's law, and %.1fx as neither of those can be "
               "split.\n",
               cores, whole / (serial + shared),
               whole / (serial + (shared > floor ? shared : floor)));
    }
}
