/* main.c: the benchmark's options, and its list of rows. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"
#include "support/modules.h"

static const struct row {
    const char *name;
    void (*run)(struct bench *b);
    const char *help;
} rows[] = {
    {"O", row_job_performance, "run -O -j 1, from an empty cache and OUT"},
    {"Os", row_job_size, "the same with -Os"},
    {"library", row_library, "-O in-process, without validation"},
    {"flags", row_flags, "each flag in-process, without validation, on 300 modules unless -n"},
    {"val", row_validate, "val -j 1"},
    {"text", row_text, "the assembler and the disassembler, in-process"},
    {"process", row_process, "opt -O against spirv-opt, a process for each file"},
    {"specialize", row_specialize, "100 variants of a large shader (5 with -n)"},
    {"warm", row_warm, "a warm cache and an empty OUT"},
    {"no-op", row_no_op, "nothing changed in 100,000 shaders (5,000 with -n), against Ninja"},
    {"threads", row_threads, "-j 2 against -j 1"},
    {"memory", row_memory, "peak memory on the ten largest modules, against spirv-opt"},
    {"growth", row_growth, "time at N and at 10 N, on each shape of big-shaders"},
};

static _Noreturn void usage(void)
{
    printf("usage: make bench [BENCH='OPTIONS ROW...']\n"
           "Times spvmill beside SPIRV-Tools on the corpus's valid binaries; by default all rows.\n"
           "  -n N        a sample of N modules\n"
           "  -s SEED     of the sample (1)\n"
           "  -m TEXT     only paths that contain TEXT\n"
           "  -g TEXT     only shapes and flags whose names contain TEXT\n"
           "  -r N        run the program N times for a row, and take the median (3)\n"
           "  -d FOLDER   where to keep files meanwhile (.)\n");
    for (size_t n = 0; n < COUNT_OF(rows); n++)
        printf("  %-11s %s\n", rows[n].name, rows[n].help);
    exit(EXIT_HARD_ERROR);
}

static const struct row *find_row(const char *name)
{
    for (size_t n = 0; n < COUNT_OF(rows); n++)
        if (strcmp(rows[n].name, name) == 0)
            return &rows[n];
    usage();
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

    for (int option; (option = getopt(argc, argv, "n:s:m:g:r:d:")) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'n': sample = must_parse_count(optarg); break;
        case 's': seed = must_parse_count(optarg); break;
        case 'm': substring = optarg; break;
        case 'g': b->shape = optarg; break;
        case 'r': b->repeats = must_parse_count(optarg); break;
        case 'd': b->folder = optarg; break;
        default: usage();
        }
        /* clang-format on */
    }
    for (int n = optind; n < argc; n++)
        find_row(argv[n]);

    corpus_list all = corpus_read(&b->arena);
    for (const struct corpus_entry *entry = all.at; entry < all.at + all.count; entry++)
        if (entry->valid && !entry->is_text && strstr(entry->path, substring))
            VEC_PUSH(&b->arena, &b->entries, *entry);
    corpus_sample(&b->entries, sample, seed);
    b->is_sample = sample != UINT32_MAX;
    if (b->entries.count == 0 || b->repeats == 0)
        die("there is nothing to time");
}

int main(int argc, char **argv)
{
    struct bench b = {.repeats = 3, .shape = "", .folder = "."};

    parse_options(&b, argc, argv);
    b.spvmill = must_get_variable("SPVMILL");
    b.peer_programs = must_get_variable("SPVMILL_PEER");
    b.ctx = must_create_context();
    b.folder = mkdtemp(arena_printf(&b.arena, "%s/bench.XXXXXX", b.folder));
    if (!b.folder)
        die("cannot make a folder to work in: %s", strerror(errno));
#ifndef NDEBUG
    printf("This build has --enable-checks, and is slower than the product.\n");
#endif
    /* spvmill must not take make's job slots as its own. */
    unsetenv("MAKEFLAGS");

    print_heading();
    for (size_t n = 0; n < COUNT_OF(rows) && optind == argc; n++)
        rows[n].run(&b);
    for (int n = optind; n < argc; n++)
        find_row(argv[n])->run(&b);

    remove_tree(b.folder);
    spvmill_context_destroy(b.ctx);
    arena_destroy(&b.arena);
    arena_destroy(&b.scratch);
    return EXIT_SUCCESS;
}
