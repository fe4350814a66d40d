/* table.c: prints the benchmark's results. */
#include <stdio.h>

#include "bench/bench.h"

void score_add(struct score *score, const struct input *input, double ours, double theirs)
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        score->ours[part] += input->is_in[part] ? ours : 0;
        score->theirs[part] += input->is_in[part] ? theirs : 0;
    }
}

void print_heading(void)
{
    printf("%-26s %10s %10s %9s %7s\n", "", "spvmill", "yardstick", "ratio", "target");
}

void print_row(const char *name, double ours, double theirs, double target, const char *note, ...)
{
    va_list args;

    printf("%-26s %10.4g %10.4g %8.2fx %6gx%c ", name, ours, theirs, theirs / ours, target,
           theirs / ours >= target ? ' ' : '!');
    va_start(args, note);
    vprintf(note, args);
    va_end(args);
    printf("\n");
    fflush(stdout);
}

void print_score(const char *name, const struct score *score, double target, const char *note)
{
    static const char *const labels[PART_COUNT] = {
        [PART_SMALL] = "under 2 KB", [PART_LARGE] = "from 200 KB", [PART_OWN] = "own shapes"};
    const double *ours = score->ours, *theirs = score->theirs;
    char others[PART_COUNT * 40] = "";

    if (theirs[PART_ALL] == 0)
        die("%s: no module could be timed", name);
    for (enum part part = PART_SMALL; part < PART_COUNT; part++)
        if (theirs[part] > 0)
            snprintf(others + strlen(others), sizeof others - strlen(others), "; %s %.1fx",
                     labels[part], theirs[part] / ours[part]);
    print_row(name, ours[PART_ALL], theirs[PART_ALL], target, "%s%s", note, others);
    if (theirs[PART_HELD_ASIDE] > 0)
        print_row("  held aside", ours[PART_HELD_ASIDE], theirs[PART_HELD_ASIDE], target, "%s", "");
}
