/* process_rows.c: the benchmark's rows in which both sides are a process for each module. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/bench.h"

enum { MOST_FILES = 300, TIMES_OF_A_FILE = 3, LARGEST_COUNT = 10 };

static bool is_of_middling_size(const struct input *input)
{
    size_t byte_size = input->module.word_count * sizeof(uint32_t);

    return byte_size >= 2000 && byte_size <= 20000;
}

/* Each output is a new file, so that neither side pays for removing the other's. */
static void time_file(struct bench *b, const char *program, const struct input *input,
                      struct score *wall, struct score *cpu)
{
    const char *path = input_path(b, input);
    double ours[TIMES_OF_A_FILE], theirs[TIMES_OF_A_FILE];

    for (uint32_t n = 0; n < TIMES_OF_A_FILE; n++) {
        struct cost peer =
            try_run(b, "%s/spirv-opt\t-O\t%s\t-o\t%s", b->peer_programs, path, new_output(b));

        if (peer.wall == 0)
            return;
        struct cost own = must_run(b, "%s\topt\t-O\t%s\t-o\t%s", program, path, new_output(b));
        ours[n] = own.wall;
        theirs[n] = peer.wall;
        score_add(cpu, input, own.cpu, peer.cpu);
    }
    score_add(wall, input, median(ours, TIMES_OF_A_FILE), median(theirs, TIMES_OF_A_FILE));
}

void row_process(struct bench *b)
{
    struct score wall = {0}, cpu = {0};
    uint32_t count = 0, seen = 0, timed = 0;
    const char *program = new_output(b);

    /* Like the peer, ours is an installed file. Linux maps one that the linker has just written in
     * smaller pieces, which adds a tenth to this row. */
    must_run(b, "install\t%s\t%s", b->spvmill, program);
    for (uint32_t n = 0; n < b->entries.count; n++)
        count += is_of_middling_size(&b->inputs.at[n]);
    for (uint32_t n = 0; n < b->entries.count; n++)
        if (is_of_middling_size(&b->inputs.at[n]) && ++seen * MOST_FILES > timed * count) {
            time_file(b, program, &b->inputs.at[n], &wall, &cpu);
            timed++;
        }
    remove_outputs(b);
    print_score("opt -O as a process", &wall, 5,
                arena_printf(&b->arena, "wall s, %u files of 2 to 20 KB; in CPU time %.1fx", timed,
                             cpu.theirs[PART_ALL] / cpu.ours[PART_ALL]));
}

/* Through GNU time, since a child of ours would count this program's memory too. 0 if it fails. */
static double peak_mebibytes(struct bench *b, const char *program, const char *input)
{
    const char *report = new_output(b);

    if (try_run(b, "time\t-f\t%%M\t-o\t%s\t%s\t-O\t%s\t-o\t%s", report, program, input,
                new_output(b))
            .wall == 0)
        return 0;
    return strtod(read_file(&b->scratch, report).chars, NULL) / 1024;
}

void row_memory(struct bench *b)
{
    const struct input **inputs = inputs_by_size(b);

    for (uint32_t n = 0; n < b->entries.count && n < LARGEST_COUNT; n++) {
        const char *path = input_path(b, inputs[n]);
        double theirs =
            peak_mebibytes(b, arena_printf(&b->arena, "%s/spirv-opt", b->peer_programs), path);
        double ours = peak_mebibytes(b, arena_printf(&b->arena, "%s\topt", b->spvmill), path);

        if (ours == 0)
            die("spvmill fails on %s", path);
        if (theirs > 0)
            print_row(n ? "" : "peak memory", ours, theirs, 4, "MiB, %s", inputs[n]->name);
        else
            printf("peak memory: spirv-opt fails on %s\n", inputs[n]->name);
    }
    remove_outputs(b);
}
