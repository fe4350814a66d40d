/* measure.c: how often each loop pass has its effect, and how fast it is, beside spirv-opt's. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "analysis/loops.h"
#include "base/map.h"
#include "generator/generate.h"
#include "loops/loaded.h"
#include "support/corpus.h"
#include "support/isolate.h"
#include "support/modules.h"
#include "support/peer.h"

static const char usage[] =
    "usage: measure-loops [OPTIONS]\n"
    "Has spirv-opt put the corpus in SSA form, and runs each loop pass of both optimisers on it.\n"
    "Times leave validation out. Modules on which spirv-opt fails, or gives an invalid result, "
    "are\n"
    "left out of that pass's row.\n"
    "  -n N      a sample of N modules\n"
    "  -f TEXT   only the flags that contain TEXT\n"
    "  -v        list the modules on which only spirv-opt's pass has its effect\n"
    "  -o FOLDER write the modules in SSA form to FOLDER\n"
    "  -g N      instead, count spvmill's effects on N random programs that are rich in loops";

#define TO_SSA "--ssa-rewrite --eliminate-dead-code-aggressive"

enum { SECONDS_PER_JOB = 20, MOST_TRIES = 4 };

/* What a pass changes, by which it is seen to have done more than put a loop in canonical form. */
enum feature { LOOP_COUNT, CODE_IN_LOOPS, PRODUCTS, PLACES, FEATURE_COUNT };

static const struct row {
    const char *flag;
    enum feature feature;
    const char *note; /* in spvmill's explanations, which are the stricter sign; or NULL */
} rows[] = {
    {"--loop-fission=4", LOOP_COUNT, "is split"},
    {"--loop-fusion=64", LOOP_COUNT, "is fused"},
    {"--loop-invariant-code-motion", CODE_IN_LOOPS, "moved in front"},
    {"--loop-peeling", LOOP_COUNT, "rounds peeled"},
    {"--loop-unroll", LOOP_COUNT, "is unrolled"},
    {"--loop-unroll-partial=2", CODE_IN_LOOPS, "unrolled"},
    {"--loop-unswitch", LOOP_COUNT, "is unswitched"},
    {"--strength-reduction", PRODUCTS, NULL},
    {"--code-sink", PLACES, NULL},
};

enum { ROW_COUNT = COUNT_OF(rows) };

struct total {
    uint32_t modules, ours, peers, both, faults;
    double our_seconds, peer_seconds;
};

struct measurement {
    struct arena arena, scratch;
    const char *substring, *folder;
    bool verbose;
    spvmill_context *ctx;
    spvmill_options *options[ROW_COUNT], *explaining[ROW_COUNT];
    corpus_list entries;
    struct total *totals;

    struct arena held; /* the module in SSA form, for the jobs of one entry */
    const struct corpus_entry *held_entry;
    spvmill_module ssa;
};

static double clock_seconds(clockid_t clock)
{
    struct timespec time;

    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static uint64_t feature_of(struct arena *arena, spvmill_module module, enum feature feature)
{
    struct ir *ir = load_module(arena, module);
    uint64_t counts[FEATURE_COUNT] = {0};

    IR_EACH_FUNCTION (ir, function) {
        struct loop_tree tree = loop_tree_build(ir, function);

        counts[LOOP_COUNT] += tree.count;
        IR_EACH_BLOCK (label, function) {
            uint32_t place = ir_block(ir, label)->order, size = 0;

            for (uint32_t inst = ir_first_code(ir, label); inst != ir_terminator(ir, label);
                 inst = ir_next(ir, inst), size++)
                counts[PRODUCTS] += ir_op(ir, inst) == SpvOpIMul;
            for (struct loop *loop = tree.count ? tree.innermost[place] : NULL; loop;
                 loop = loop->parent)
                counts[CODE_IN_LOOPS] += size;
            counts[PLACES] = hash_mix(counts[PLACES], size);
        }
    }
    unload_module(ir);
    return counts[feature];
}

/* The statistics are in wall time, so a call during which others had the CPU is made again. */
static spvmill_status time_ours(struct measurement *m, uint32_t row, spvmill_module input,
                                spvmill_module *output)
{
    for (uint32_t tries = 1;; tries++) {
        double start = clock_seconds(CLOCK_PROCESS_CPUTIME_ID), all = 1e-9, rest = 0;
        spvmill_status status =
            spvmill_optimize(m->ctx, m->options[row], input.words, input.word_count, output);
        double seconds = clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - start;
        const spvmill_statistics *statistics = spvmill_last_statistics(m->ctx);

        for (size_t i = 0; i < statistics->pass_count; i++) {
            double part = (double)statistics->passes[i].nanoseconds / 1e9;

            all += part;
            rest += strcmp(statistics->passes[i].name, "validate") != 0 ? part : 0;
        }
        if (all < 1.1 * seconds || tries == MOST_TRIES) {
            m->totals[row].our_seconds += seconds * rest / all;
            return status;
        }
    }
}

/* Returns whether the pass had its effect. */
static bool run_ours(struct measurement *m, uint32_t row, spvmill_module input, const char *name)
{
    struct total *total = &m->totals[row];
    spvmill_module output;
    spvmill_status status = time_ours(m, row, input, &output);

    total->modules++;
    if (status != SPVMILL_OK) {
        printf("%s %s: %s", name, rows[row].flag, diagnostics_text(&m->scratch, m->ctx));
        total->faults++;
        return false;
    }
    if (rows[row].note)
        spvmill_optimize(m->ctx, m->explaining[row], input.words, input.word_count, &output);
    bool has_effect = rows[row].note
                          ? strstr(diagnostics_text(&m->scratch, m->ctx), rows[row].note) != NULL
                          : feature_of(&m->scratch, output, rows[row].feature) !=
                                feature_of(&m->scratch, input, rows[row].feature);
    total->ours += has_effect;
    return has_effect;
}

static spvmill_module valid_peer_result(struct measurement *m, const char *flags,
                                        spvmill_module input, double *seconds)
{
    double start = clock_seconds(CLOCK_PROCESS_CPUTIME_ID);
    spvmill_module output = peer_optimize(&m->held, flags, false, input);

    *seconds = clock_seconds(CLOCK_PROCESS_CPUTIME_ID) - start;
    return output.word_count && spvmill_validate(m->ctx, m->options[0], output.words,
                                                 output.word_count) == SPVMILL_OK
               ? output
               : (spvmill_module){0};
}

static void run_job(void *user, uint32_t job)
{
    struct measurement *m = user;
    const struct corpus_entry *entry = &m->entries.at[job / ROW_COUNT];
    uint32_t row = job % ROW_COUNT;
    double seconds;

    if (!strstr(rows[row].flag, m->substring))
        return;
    arena_reset(&m->scratch);
    if (m->held_entry != entry) {
        arena_reset(&m->held);
        m->ssa = valid_peer_result(m, TO_SSA, corpus_load(&m->held, m->ctx, entry), &seconds);
        m->held_entry = entry;
        if (m->folder && m->ssa.word_count)
            write_module(arena_printf(&m->held, "%s/%s", m->folder, entry->path), m->ssa);
    }
    spvmill_module theirs =
        m->ssa.word_count ? valid_peer_result(m, rows[row].flag, m->ssa, &seconds) : m->ssa;
    if (!theirs.word_count)
        return;

    bool by_peer = feature_of(&m->scratch, theirs, rows[row].feature) !=
                   feature_of(&m->scratch, m->ssa, rows[row].feature);
    bool by_us = run_ours(m, row, m->ssa, entry->path);
    m->totals[row].peers += by_peer;
    m->totals[row].both += by_peer && by_us;
    m->totals[row].peer_seconds += seconds;
    if (m->verbose && by_peer && !by_us)
        printf("only spirv-opt: %s %s\n", rows[row].flag, entry->path);
    fflush(stdout);
}

static void lose_job(void *user, uint32_t job, const char *how)
{
    const struct measurement *m = user;

    printf("left out: %s %s: %s\n", rows[job % ROW_COUNT].flag, m->entries.at[job / ROW_COUNT].path,
           how);
    fflush(stdout);
}

static void measure_corpus(struct measurement *m, uint32_t sample)
{
    corpus_list all = corpus_read(&m->arena);

    peer_require();
    for (uint32_t i = 0; i < all.count; i++)
        if (all.at[i].valid && !all.at[i].is_text)
            VEC_PUSH(&m->arena, &m->entries, all.at[i]);
    corpus_sample(&m->entries, sample, 1);
    isolate_run(&(struct isolated_jobs){m->entries.count * ROW_COUNT, SECONDS_PER_JOB, m, run_job,
                                        lose_job});
}

static void measure_programs(struct measurement *m, uint32_t count)
{
    for (uint32_t seed = 1; seed <= count; seed++) {
        arena_reset(&m->scratch);

        const struct program *program = generate_program(
            &m->scratch, (struct program_request){.seed = seed, .loop_rich = true});
        spvmill_module module = must_assemble(
            &m->scratch, arena_printf(&m->scratch, "--target-env=%s", program->env), program->text);
        for (uint32_t row = 0; row < ROW_COUNT; row++)
            if (strstr(rows[row].flag, m->substring))
                run_ours(m, row, module, arena_printf(&m->scratch, "seed %u", seed));
    }
}

static uint32_t report(const struct measurement *m)
{
    uint32_t faults = 0;

    printf("%-30s %8s %8s %10s %6s %14s\n", "pass", "modules", "spvmill", "spirv-opt", "both",
           "times as fast");
    for (uint32_t row = 0; row < ROW_COUNT; row++) {
        const struct total *total = &m->totals[row];

        if (total->modules)
            printf("%-30s %8u %8u %10u %6u %14.1f\n", rows[row].flag, total->modules, total->ours,
                   total->peers, total->both, total->peer_seconds / total->our_seconds);
        faults += total->faults;
    }
    return faults;
}

int main(int argc, char **argv)
{
    struct measurement m = {.substring = "", .ctx = must_create_context()};
    uint32_t sample = UINT32_MAX, program_count = 0;

    for (int option; (option = getopt(argc, argv, "n:f:vo:g:")) != -1;) {
        if (option == 'n' || option == 'g')
            *(option == 'n' ? &sample : &program_count) = must_parse_count(optarg);
        else if (option == 'f' || option == 'o')
            *(option == 'f' ? &m.substring : &m.folder) = optarg;
        else if (option == 'v')
            m.verbose = true;
        else
            die("%s", usage);
    }
    m.totals = isolate_shared_memory(ROW_COUNT * sizeof *m.totals);
    for (uint32_t row = 0; row < ROW_COUNT; row++) {
        m.options[row] = must_parse_options(rows[row].flag);
        m.explaining[row] =
            must_parse_options(arena_printf(&m.arena, "--explain-loops %s", rows[row].flag));
    }
    if (program_count)
        measure_programs(&m, program_count);
    else
        measure_corpus(&m, sample);

    uint32_t faults = report(&m);
    for (uint32_t row = 0; row < ROW_COUNT; row++) {
        spvmill_options_destroy(m.options[row]);
        spvmill_options_destroy(m.explaining[row]);
    }
    spvmill_context_destroy(m.ctx);
    arena_destroy(&m.arena);
    arena_destroy(&m.scratch);
    return faults ? EXIT_FAILURE : EXIT_SUCCESS;
}
