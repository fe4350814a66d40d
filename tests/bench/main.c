/* main.c: the benchmark's options, and its list of rows. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"
#include "support/modules.h"

/* Rows that share the peer's times have one function, and stand together. */
static const struct row {
    const char *name;
    void (*run)(struct bench *b);
    const char *help;
} rows[] = {
    {"O", rows_of_performance_recipe, "run -O -j 1, from an empty cache and OUT"},
    {"library", rows_of_performance_recipe, "-O in-process, without validation"},
    {"val", rows_of_performance_recipe, "val -j 1"},
    {"warm", rows_of_performance_recipe, "run -O -j 1, with a warm cache and an empty OUT"},
    {"Os", row_size_recipe, "run -Os -j 1, from an empty cache and OUT"},
    {"text", row_text, "the assembler and the disassembler, in-process"},
    {"process", row_process, "opt -O against spirv-opt, a process for each file"},
    {"threads", row_threads, "-j 2 against -j 1, and the share that is serial"},
    {"specialize", row_specialize, "100 variants of a large shader (5 with -n)"},
    {"memory", row_memory, "peak memory on the ten largest modules, against spirv-opt"},
    {"no-op", row_no_op, "nothing changed in 100,000 shaders (5,000 with -n), against Ninja"},
    {"flags", row_flags, "each flag in-process, without validation, on 300 modules unless -n"},
    {"growth", row_growth, "time at N and at 10 N, on the shapes of big-shaders and our own"},
};

static _Noreturn void usage(int status)
{
    printf("usage: make bench [BENCH='OPTIONS ROW...']\n"
           "Times spvmill beside SPIRV-Tools on the corpus's valid binaries; by default all rows.\n"
           "  -n N        a sample of N modules\n"
           "  -s SEED     of the sample (1)\n"
           "  -m TEXT     only paths that contain TEXT\n"
           "  -g TEXT     only shapes and flags whose names contain TEXT\n"
           "  -t          for tuning: leave out the sources and shapes that are held aside\n"
           "  -r N        the rounds in which the two sides take turns (5)\n"
           "  -d FOLDER   where to keep files meanwhile (.)\n");
    for (size_t n = 0; n < COUNT_OF(rows); n++)
        printf("  %-11s %s\n", rows[n].name, rows[n].help);
    exit(status);
}

static void choose_row(struct bench *b, char *name)
{
    size_t n = 0;

    while (n < COUNT_OF(rows) && strcmp(rows[n].name, name) != 0)
        n++;
    if (n == COUNT_OF(rows))
        usage(EXIT_HARD_ERROR);
    VEC_PUSH(&b->arena, &b->rows, name);
}

bool is_chosen(const struct bench *b, const char *row)
{
    for (uint32_t n = 0; n < b->rows.count; n++)
        if (strcmp(b->rows.at[n], row) == 0)
            return true;
    return b->rows.count == 0;
}

static void run_rows(struct bench *b)
{
    const struct row *last = NULL;
    struct text times = {.arena = &b->arena};
    double start = wall_seconds();

    print_heading();
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++) {
        double before = wall_seconds();

        if (!is_chosen(b, row->name) || (last && last->run == row->run))
            continue;
        row->run(b);
        text_printf(&times, "%s %s %.0f", last ? "," : "", row->name, wall_seconds() - before);
        last = row;
    }
    printf("\nThis took %.0f s:%s.\n", wall_seconds() - start, text_string(&times));
}

static const char *must_get_variable(const char *name)
{
    const char *value = getenv(name);

    if (!value || !*value)
        die("$%s is not set: start this with make bench", name);
    return value;
}

static void parse_options(struct bench *b, int argc, char **argv)
{
    uint32_t sample = UINT32_MAX, seed = 1;
    const char *substring = "";

    for (int option; (option = getopt(argc, argv, "n:s:m:g:tr:d:h")) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'n': sample = must_parse_count(optarg); break;
        case 's': seed = must_parse_count(optarg); break;
        case 'm': substring = optarg; break;
        case 'g': b->shape = optarg; break;
        case 't': b->is_for_tuning = true; break;
        case 'r': b->rounds = must_parse_count(optarg); break;
        case 'd': b->folder = optarg; break;
        default: usage(option == 'h' ? EXIT_SUCCESS : EXIT_HARD_ERROR);
        }
        /* clang-format on */
    }
    for (int n = optind; n < argc; n++)
        choose_row(b, argv[n]);
    choose_inputs(b, substring, sample, seed);
    b->is_sample = sample != UINT32_MAX;
    if (b->entries.count == 0 || b->rounds == 0)
        die("there is nothing to time");
}

int main(int argc, char **argv)
{
    struct bench b = {.ctx = must_create_context(), .rounds = 5, .shape = "", .folder = "."};

    parse_options(&b, argc, argv);
    b.spvmill = must_get_variable("SPVMILL");
    b.peer_programs = must_get_variable("SPVMILL_PEER");
    b.folder = mkdtemp(arena_printf(&b.arena, "%s/bench.XXXXXX", b.folder));
    if (!b.folder)
        die("cannot make a folder to work in: %s", strerror(errno));
#ifndef NDEBUG
    printf("This build has --enable-checks, and is slower than the product.\n");
#endif
    /* spvmill must not take make's job slots as its own. */
    unsetenv("MAKEFLAGS");

    run_rows(&b);
    remove_tree(b.folder);
    spvmill_context_destroy(b.ctx);
    arena_destroy(&b.arena);
    arena_destroy(&b.scratch);
    return EXIT_SUCCESS;
}
