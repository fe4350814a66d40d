/* program_rows.c: the benchmark's rows in which spvmill runs as a program. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"
#include "spirv/index.h"
#include "support/peer.h"

enum {
    MAX_PROCESS_FILES = 300,
    VARIANT_COUNT = 100,
    LARGE_SHADER_BYTES = 200 * 1000,
    NO_OP_SHADERS = 100 * 1000,
    LARGEST_COUNT = 10,
    SETTLING_SECONDS = 3, /* after which a file's times are trusted */
};

enum start { COLD, WARM, UNCHANGED };

/* A folder of the modules that the peer got through. */
struct tree {
    const char *path;
    uint32_t count;
    double peer_seconds;
};

/* The rows that make their own input do less of it with a sample. */
static uint32_t scaled(const struct bench *b, uint32_t count)
{
    return b->is_sample ? count / 20 : count;
}

static struct tree plant_tree(struct bench *b, const double *peer_seconds)
{
    struct tree tree = {.path = work_path(b, "in")};

    remove_tree(tree.path);
    for (uint32_t n = 0; n < b->entries.count; n++) {
        const struct corpus_entry *entry = &b->entries.at[n];

        if (peer_seconds && peer_seconds[n] == 0)
            continue;
        arena_reset(&b->scratch);
        write_module(arena_printf(&b->scratch, "%s/%s", tree.path, entry->path),
                     corpus_load(&b->scratch, b->ctx, entry));
        tree.count++;
        tree.peer_seconds += peer_seconds ? peer_seconds[n] : 0;
    }
    return tree;
}

static const double *peer_job_seconds(struct bench *b, const char *recipe)
{
    double **seconds = &b->peer_seconds[strcmp(recipe, "-Os") == 0];

    if (!*seconds)
        *seconds = measure_entries(b, peer_whole_job, recipe);
    return *seconds;
}

/* The medians of a command's runs. Before each, what `start` does not keep is removed. */
static struct cost repeat(struct bench *b, enum start start, const char *command)
{
    double *cpu = ARENA_NEW(&b->arena, double, b->repeats);
    double *wall = ARENA_NEW(&b->arena, double, b->repeats);

    for (uint32_t n = 0; n < b->repeats; n++) {
        if (start == COLD)
            remove_tree(work_path(b, "cache"));
        if (start != UNCHANGED)
            remove_tree(work_path(b, "out"));

        struct cost cost = must_run(b, "%s", command);
        cpu[n] = cost.cpu;
        wall[n] = cost.wall;
    }
    return (struct cost){median(cpu, b->repeats), median(wall, b->repeats)};
}

/* With --strict, since a fallback would be a short cut. */
static const char *job(struct bench *b, const char *flags, const char *input)
{
    return arena_printf(&b->arena, "%s\trun\t-q\t--strict\t--cache\t%s\t-o\t%s\t%s\t%s", b->spvmill,
                        work_path(b, "cache/cache.db"), work_path(b, "out"), flags, input);
}

static void whole_job(struct bench *b, const char *recipe)
{
    struct tree tree = plant_tree(b, peer_job_seconds(b, recipe));
    const char *flags = arena_printf(&b->arena, "-j\t1\t%s", recipe);

    print_row(arena_printf(&b->arena, "whole job %s", recipe),
              repeat(b, COLD, job(b, flags, tree.path)).cpu, tree.peer_seconds, 30,
              "CPU s, %u modules", tree.count);
}

void row_job_performance(struct bench *b)
{
    whole_job(b, "-O");
}

void row_job_size(struct bench *b)
{
    whole_job(b, "-Os");
}

void row_validate(struct bench *b)
{
    struct tree tree = plant_tree(b, measure_entries(b, peer_validation, NULL));
    const char *command = arena_printf(&b->arena, "%s\tval\t-j\t1\t%s", b->spvmill, tree.path);

    print_row("val", repeat(b, UNCHANGED, command).cpu, tree.peer_seconds, 20, "CPU s, %u modules",
              tree.count);
}

/* Fills the cache, once the inputs are old enough to be known by their times. */
static void prime(struct bench *b, const char *command)
{
    remove_tree(work_path(b, "cache"));
    remove_tree(work_path(b, "out"));
    sleep(SETTLING_SECONDS);
    must_run(b, "%s", command);
}

void row_warm(struct bench *b)
{
    struct tree tree = plant_tree(b, peer_job_seconds(b, "-O"));
    const char *command = job(b, "-j\t1\t-O", tree.path);

    prime(b, command);
    print_row("warm cache, empty OUT", repeat(b, WARM, command).cpu, tree.peer_seconds, 200,
              "CPU s, %u modules", tree.count);
}

void row_threads(struct bench *b)
{
    struct tree tree = plant_tree(b, NULL);
    double one = repeat(b, COLD, job(b, "-j\t1\t-O", tree.path)).wall;
    double two = repeat(b, COLD, job(b, "-j\t2\t-O", tree.path)).wall;

    print_row("-j 2 against -j 1", two, one, 1.8, "wall s; %.1f%% serial, by Amdahl's law",
              100 * (2 * two / one - 1));
}

void row_process(struct bench *b)
{
    const char *output = work_path(b, "one.spv");
    corpus_list files = {0};
    double ours = 0, theirs = 0;
    uint32_t count = 0;

    for (const struct corpus_entry *entry = b->entries.at; entry < b->entries.at + b->entries.count;
         entry++)
        if (entry->byte_size >= 2000 && entry->byte_size <= 20000)
            VEC_PUSH(&b->arena, &files, *entry);
    corpus_sample(&files, MAX_PROCESS_FILES, 1);
    for (uint32_t n = 0; n < files.count; n++) {
        const char *input = entry_path(b, &files.at[n]);
        double wall =
            try_run(b, "%s/spirv-opt\t-O\t%s\t-o\t%s", b->peer_programs, input, output).wall;

        if (wall > 0) {
            theirs += wall;
            ours += must_run(b, "%s\topt\t-O\t%s\t-o\t%s", b->spvmill, input, output).wall;
            count++;
        }
    }
    print_row("opt -O as a process", ours, theirs, 5, "wall s, %u files of 2 to 20 KB", count);
}

static int larger_first(const void *a, const void *b)
{
    const struct corpus_entry *x = a, *y = b;

    return (x->byte_size < y->byte_size) - (x->byte_size > y->byte_size);
}

static corpus_list by_size(struct bench *b)
{
    corpus_list list = b->entries;
    size_t byte_size = list.count * sizeof *list.at;

    list.at = arena_grow(&b->arena, list.at, byte_size, byte_size);
    qsort(list.at, list.count, sizeof *list.at, larger_first);
    return list;
}

/* Through GNU time, since a child of ours would count this program's memory too. 0 if it fails. */
static double peak_megabytes(struct bench *b, const char *program, const char *input)
{
    const char *report = work_path(b, "memory.txt");

    if (try_run(b, "time\t-f\t%%M\t-o\t%s\t%s\t-O\t%s\t-o\t%s", report, program, input,
                work_path(b, "one.spv"))
            .wall == 0)
        return 0;
    return strtod(read_file(&b->scratch, report).chars, NULL) / 1024;
}

void row_memory(struct bench *b)
{
    corpus_list list = by_size(b);
    double ours = 0, theirs = 0, least = 1e9;
    uint32_t count = 0;

    for (uint32_t n = 0; n < list.count && count < LARGEST_COUNT; n++) {
        const char *input = entry_path(b, &list.at[n]);
        double peer =
            peak_megabytes(b, arena_printf(&b->arena, "%s/spirv-opt", b->peer_programs), input);
        double own = peak_megabytes(b, arena_printf(&b->arena, "%s\topt", b->spvmill), input);

        if (own == 0)
            die("spvmill fails on %s", input);
        if (peer > 0) {
            ours += own;
            theirs += peer;
            least = peer / own < least ? peer / own : least;
            count++;
        }
    }
    print_row("peak memory", ours / count, theirs / count, 4,
              "MiB, mean of the %u largest; least %.2fx", count, least);
}

/* The SpecIds of the constants that are Booleans or 32-bit integers. */
struct knobs {
    u32vec ids;
    VEC(bool) is_boolean;
};

static struct knobs find_knobs(struct arena *arena, spvmill_module module)
{
    struct knobs knobs = {0};
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    for (uint32_t inst = 1; inst < ix.first_code; inst++) {
        if (ix.insts[inst].opcode != SpvOpDecorate ||
            index_word(&ix, inst, 2) != SpvDecorationSpecId)
            continue;
        uint32_t type = index_def(&ix, ix.insts[index_def(&ix, index_word(&ix, inst, 1))].type);
        bool is_boolean = ix.insts[type].opcode == SpvOpTypeBool;

        if (is_boolean ||
            (ix.insts[type].opcode == SpvOpTypeInt && index_word(&ix, type, 2) == 32)) {
            u32vec_push(arena, &knobs.ids, index_word(&ix, inst, 3));
            VEC_PUSH(arena, &knobs.is_boolean, is_boolean);
        }
    }
    return knobs;
}

/* The peer's flags and ours for one variant. The first integer tells all variants apart. */
static void describe_variant(const struct knobs *knobs, uint32_t variant, struct text *peer,
                             struct text *own)
{
    bool counted = false;

    for (uint32_t n = 0; n < knobs->ids.count; n++) {
        uint32_t bit = variant >> n % 7 & 1, number = counted ? 1 + bit : 1 + variant;
        const char *value = knobs->is_boolean.at[n] ? (bit ? "true" : "false")
                                                    : arena_printf(own->arena, "%u", number);

        counted |= !knobs->is_boolean.at[n];
        text_printf(peer, "--set-spec-const-default-value=%u:%s ", knobs->ids.at[n], value);
        text_printf(own, "%s%u=%s", n ? "," : "", knobs->ids.at[n], value);
    }
    text_add(peer, "--freeze-spec-const --fold-spec-const-op-composite -O");
}

static void time_variants(struct bench *b, const struct corpus_entry *entry, spvmill_module module,
                          const struct knobs *knobs)
{
    struct text manifest = {.arena = &b->arena};
    const char *path = work_path(b, "variants.json");
    uint32_t count = scaled(b, VARIANT_COUNT);
    double theirs = 0;

    text_add(&manifest, "{\"flags\": [\"-O\"], \"shaders\": [");
    for (uint32_t n = 0; n < count; n++) {
        struct text peer = {.arena = &b->arena}, own = {.arena = &b->arena};

        describe_variant(knobs, n, &peer, &own);
        theirs += peer_whole_job(b, text_string(&peer), module);
        text_printf(
            &manifest,
            "%s{\"input\": \"uber.spv\", \"output\": \"%u.spv\", \"flags\": [\"--specialize=%s\"]}",
            n ? "," : "", n, text_string(&own));
    }
    text_add(&manifest, "]}");
    write_file(path, manifest.chars.at, manifest.chars.count);
    write_module(work_path(b, "uber.spv"), module);
    print_row(arena_printf(&b->arena, "%u variants", count),
              repeat(b, COLD, job(b, "-j\t1\t--manifest", path)).cpu, theirs, 50,
              "CPU s, %u constants of %s", knobs->ids.count, entry->path);
}

/* Of the large shaders, the one with the most constants. */
void row_specialize(struct bench *b)
{
    corpus_list list = by_size(b);
    uint32_t best = 0, most = 0;

    for (uint32_t n = 0; n < list.count && list.at[n].byte_size >= LARGE_SHADER_BYTES; n++) {
        arena_reset(&b->scratch);
        uint32_t count =
            find_knobs(&b->scratch, corpus_load(&b->scratch, b->ctx, &list.at[n])).ids.count;

        best = count >= most ? n : best;
        most = count >= most ? count : most;
    }
    if (most == 0) {
        printf("variants: no module of 200 KB with specialization constants is chosen\n");
        return;
    }
    spvmill_module module = corpus_load(&b->arena, b->ctx, &list.at[best]);
    struct knobs knobs = find_knobs(&b->arena, module);
    time_variants(b, &list.at[best], module, &knobs);
}

/* Ninja gets the same inputs and outputs, and a command that does nothing, to fill its log. */
void row_no_op(struct bench *b)
{
    corpus_list list = by_size(b);
    spvmill_module module = corpus_load(&b->arena, b->ctx, &list.at[list.count - 1]);
    uint32_t count = scaled(b, NO_OP_SHADERS);
    struct text rules = {.arena = &b->arena};
    const char *command = job(b, "-O", work_path(b, "in"));
    const char *ninja = arena_printf(&b->arena, "ninja\t-C\t%s", b->folder);

    remove_tree(work_path(b, "in"));
    text_add(&rules, "rule optimize\n  command = : $in $out\n");
    for (uint32_t n = 0; n < count; n++) {
        arena_reset(&b->scratch);
        const char *name = arena_printf(&b->scratch, "set%u/shader%u.spv", n / 200, n);

        write_module(arena_printf(&b->scratch, "%s/in/%s", b->folder, name), module);
        text_printf(&rules, "build out/%s: optimize in/%s\n", name, name);
    }
    write_file(work_path(b, "build.ninja"), rules.chars.at, rules.chars.count);
    prime(b, command);
    must_run(b, "%s", ninja);
    sleep(SETTLING_SECONDS);
    must_run(b, "%s", command);

    double ours = repeat(b, UNCHANGED, command).wall;
    print_row("nothing changed", ours, repeat(b, UNCHANGED, ninja).wall, 2,
              "wall s, %u shaders, against Ninja", count);
}
