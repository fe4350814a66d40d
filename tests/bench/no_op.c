/* no_op.c: the benchmark's row for a large tree in which nothing has changed, against Ninja. */
#include <unistd.h>

#include "bench/bench.h"

enum { SHADERS = 100 * 1000, SHADERS_OF_A_SAMPLE = 5000, SHADERS_PER_FOLDER = 200 };

/* Ninja gets an edge for each shader. To fill its log without a process for each, it first gets
 * one edge that has the same command, and all the outputs. */
static void write_tree(struct bench *b, const char *folder, uint32_t count)
{
    static const char rule[] = "rule optimize\n  command = :\n";
    spvmill_module module = inputs_by_size(b)[b->entries.count - 1]->module;
    struct text each = {.arena = &b->arena}, all = {.arena = &b->arena};

    text_add(&each, rule);
    text_printf(&all, "%sbuild", rule);
    for (uint32_t n = 0; n < count; n++) {
        arena_reset(&b->scratch);
        const char *name =
            arena_printf(&b->scratch, "set%u/shader%u.spv", n / SHADERS_PER_FOLDER, n);

        write_module(arena_printf(&b->scratch, "%s/in/%s", folder, name), module);
        text_printf(&each, "build out/%s: optimize in/%s\n", name, name);
        text_printf(&all, " out/%s", name);
    }
    text_add(&all, ": optimize\n");
    write_file(arena_printf(&b->arena, "%s/build.ninja", folder), each.chars.at, each.chars.count);
    write_file(arena_printf(&b->arena, "%s/first.ninja", folder), all.chars.at, all.chars.count);
}

void row_no_op(struct bench *b)
{
    uint32_t count = b->is_sample ? SHADERS_OF_A_SAMPLE : SHADERS;
    const char *folder = new_output(b);
    const char *arguments =
        run_arguments(b, new_output(b), arena_printf(&b->arena, "%s/out", folder), "-O",
                      arena_printf(&b->arena, "%s/in", folder));
    double *ours = ARENA_NEW(&b->arena, double, b->rounds);
    double *theirs = ARENA_NEW(&b->arena, double, b->rounds);
    double our_cpu = 0, their_cpu = 0;

    write_tree(b, folder, count);
    must_run(b, "%s\t%s", b->spvmill, arguments);
    must_run(b, "ninja\t-C\t%s\t-f\tfirst.ninja", folder);
    must_run(b, "sh\t-c\tninja -C \"$0\" | grep -q 'no work to do'\t%s", folder);
    must_run(b, "sync\t-f\t%s", folder);
    sleep(SETTLING_SECONDS);
    must_run(b, "%s\t%s", b->spvmill, arguments);
    for (uint32_t round = 0; round < b->rounds; round++) {
        struct cost own = must_run(b, "%s\t%s", b->spvmill, arguments),
                    ninja = must_run(b, "ninja\t-C\t%s", folder);

        ours[round] = own.wall;
        theirs[round] = ninja.wall;
        our_cpu += own.cpu;
        their_cpu += ninja.cpu;
    }
    print_row("nothing changed", median(ours, b->rounds), median(theirs, b->rounds), 2,
              "wall s, %u shaders, against Ninja; in CPU time %.1fx", count, their_cpu / our_cpu);
    remove_outputs(b);
}
