/* flag_rows.c: the benchmark's rows for each flag of spirv-opt, as library calls without
 * validation.
 *
 * The two sides take turns on each module, so that both meet the same load on the machine.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

#include "bench/bench.h"
#include "support/flag_table.h"
#include "support/isolate.h"
#include "support/modules.h"
#include "support/peer.h"

enum { DEFAULT_SAMPLE = 300, SECONDS_PER_MODULE = 60, TARGET = 10 };

/* See old_peer.cc. */
typedef bool old_peer_call(const char *flag, const uint32_t *words, size_t word_count);

struct race {
    struct bench *b;
    corpus_list entries;
    old_peer_call *old_peer; /* or NULL */
    const struct flag_row *row;
    spvmill_options *options;
    struct times {
        double ours, theirs;
        uint32_t modules;
    } * times;
};

static const char *ssa_path(const struct race *race, uint32_t job)
{
    return arena_printf(&race->b->scratch, "%s/ssa/%u.spv", race->b->folder, job);
}

static void put_in_ssa_form(void *user, uint32_t job)
{
    const struct race *race = user;
    struct bench *b = race->b;

    arena_reset(&b->scratch);
    spvmill_module module = peer_optimize(&b->scratch, TO_SSA_FORM, false,
                                          corpus_load(&b->scratch, b->ctx, &race->entries.at[job]));
    if (spvmill_validate(b->ctx, race->options, module.words, module.word_count) == SPVMILL_OK)
        write_module(ssa_path(race, job), module);
}

/* A module that the peer could not put in SSA form is taken as it is. */
static spvmill_module load_input(const struct race *race, uint32_t job)
{
    struct bench *b = race->b;

    return race->row->wants_ssa && access(ssa_path(race, job), R_OK) == 0
               ? read_module(&b->scratch, ssa_path(race, job))
               : corpus_load(&b->scratch, b->ctx, &race->entries.at[job]);
}

/* A module counts only if both sides have a result. Both run on it anyway, to stay equally warm. */
static void time_module(void *user, uint32_t job)
{
    const struct race *race = user;
    struct bench *b = race->b;
    const char *flag = race->row->example;

    arena_reset(&b->scratch);
    spvmill_module input = load_input(race, job), output;
    double start = cpu_seconds();
    bool by_peer = race->row->needs_old_peer
                       ? race->old_peer(flag, input.words, input.word_count)
                       : peer_optimize(&b->scratch, flag, false, input).word_count > 0;
    double turn = cpu_seconds();
    spvmill_status status =
        spvmill_optimize(b->ctx, race->options, input.words, input.word_count, &output);
    double end = cpu_seconds();

    if (!by_peer || status != SPVMILL_OK)
        return;
    race->times->ours += end - turn;
    race->times->theirs += turn - start;
    race->times->modules++;
}

static void leave_out(void *user, uint32_t job, const char *how)
{
    (void)user, (void)job, (void)how;
}

static void run_jobs(struct race *race, void (*job)(void *user, uint32_t job))
{
    isolate_run(
        &(struct isolated_jobs){race->entries.count, SECONDS_PER_MODULE, race, job, leave_out});
}

static void time_flag(struct race *race)
{
    const struct flag_row *row = race->row;
    const struct times *times = race->times;

    race->options = must_parse_options("");
    *race->times = (struct times){0};
    if (spvmill_options_add_flag(race->b->ctx, race->options, row->example) == SPVMILL_OK &&
        spvmill_options_validate_elsewhere(race->b->ctx, race->options) == SPVMILL_OK)
        run_jobs(race, time_module);
    else
        printf("%s", diagnostics_text(&race->b->scratch, race->b->ctx));
    if (times->modules)
        print_row(arena_printf(&race->b->arena, "%.26s", row->name), times->ours, times->theirs,
                  TARGET, "CPU s, %s on %u of %u modules%s", row->example, times->modules,
                  race->entries.count, row->needs_old_peer ? ", against 2023.1" : "");
    else
        printf("%s: on no module do both sides have a result\n", row->example);
    spvmill_options_destroy(race->options);
}

static old_peer_call *load_old_peer(void)
{
    void *library = dlopen("./old-peer.so", RTLD_NOW | RTLD_LOCAL);
    old_peer_call *call = NULL;

    if (library)
        *(void **)&call = dlsym(library, "old_peer_optimize");
    return call;
}

void row_flags(struct bench *b)
{
    flag_table table = flag_table_read(&b->arena);
    struct race race = {.b = b,
                        .old_peer = load_old_peer(),
                        .options = must_parse_options(""),
                        .times = isolate_shared_memory(sizeof *race.times)};

    for (uint32_t n = 0; n < b->entries.count; n++)
        VEC_PUSH(&b->arena, &race.entries, b->entries.at[n]);
    if (!b->is_sample)
        corpus_sample(&race.entries, DEFAULT_SAMPLE, 1);
    run_jobs(&race, put_in_ssa_form);
    spvmill_options_destroy(race.options);

    for (race.row = table.at; race.row < table.at + table.count; race.row++) {
        if (!strstr(race.row->name, b->shape))
            continue;
        if (race.row->needs_old_peer && !race.old_peer)
            printf("%s: this needs a C++ compiler, and Debian 12's spirv-tools\n",
                   race.row->example);
        else
            time_flag(&race);
    }
}
