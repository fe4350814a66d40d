/* batch.c: takes a run through its phases, and records it. */
#include "batch/batch.h"

#include <link.h>
#include <stdlib.h>

#include "batch/message.h"
#include "util/clock.h"

enum { SMALL_SIZE = 32 * 1024 };

/* The program's notes hold the linker's hash of all its code. It comes first among the objects. */
static int hash_notes(struct dl_phdr_info *program, size_t size, void *user)
{
    struct hash *hash = user;

    (void)size;
    for (size_t i = 0; i < program->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        const char *headers = (const char *)program->dlpi_phdr;
        ptrdiff_t offset = (ptrdiff_t)(program->dlpi_addr + segment->p_vaddr - (uintptr_t)headers);

        if (segment->p_type == PT_NOTE)
            *hash = hash_pair(*hash, hash_bytes(headers + offset, segment->p_memsz));
    }
    return 1;
}

static void make_keys(struct batch *batch)
{
    const struct plan *plan = batch->plan;
    const unsigned seconds = patience();
    struct hash setup;

    dl_iterate_phdr(hash_notes, &batch->build);
    setup = hash_pair(batch->build, hash_bytes(&seconds, sizeof seconds));
    batch->pipeline_keys = allocate(plan->pipelines.count, sizeof *batch->pipeline_keys);
    for (size_t i = 0; i < plan->pipelines.count; i++)
        batch->pipeline_keys[i] = hash_pair(plan->pipelines.at[i].key, setup);
}

struct turn {
    uint64_t size;
    size_t job;
};

struct round {
    struct batch *batch;
    LIST(struct turn) turns;
};

/* Small modules go in the order of their paths, which suits the file system and the cache. */
static int largest_first(const void *a, const void *b)
{
    const struct turn *first = a, *second = b;

    if (first->size != second->size && (first->size > SMALL_SIZE || second->size > SMALL_SIZE))
        return first->size > second->size ? -1 : 1;
    return first->job < second->job ? -1 : 1;
}

static void take_turn(void *user, size_t thread, size_t n)
{
    const struct round *round = user;
    struct batch *batch = round->batch;
    struct turn turn = round->turns.at[n];

    batch_do_job(batch, thread, turn.job);
    if (batch->tasks[turn.job].done)
        progress_advance(&batch->progress, turn.size);
    store_flush_if_due(batch->store, round->turns.count - n);
}

static void release_memory(struct batch *batch)
{
    for (size_t i = 0; i < batch->pool->thread_count; i++) {
        struct worker *worker = &batch->workers[i];

        optimizer_close(&worker->optimizer);
        product_free(&worker->product);
        buffer_free(&worker->input);
        buffer_free(&worker->old_output);
        buffer_free(&worker->messages);
    }
}

/* Whether a module fits into memory must not depend on what is at work beside it. */
static void do_round(struct round *round)
{
    struct batch *batch = round->batch;

    pool_run(batch->pool, round->turns.count, take_turn, round);
    batch->alone = true;
    for (size_t n = 0; n < round->turns.count && !pool_interruption(); n++) {
        if (batch->tasks[round->turns.at[n].job].starved) {
            release_memory(batch);
            take_turn(round, 0, n);
        }
    }
    batch->alone = false;
}

static void do_jobs(struct batch *batch)
{
    struct round round = {.batch = batch};
    uint64_t total_size = 0;
    size_t left = 0;

    for (size_t n = 0; n < batch->plan->jobs.count; n++) {
        if (!batch->tasks[n].done) {
            LIST_PUSH(&round.turns, (struct turn){batch->tasks[n].input_size, n});
            total_size += batch->tasks[n].input_size;
        }
    }
    if (round.turns.count == 0)
        return;
    qsort(round.turns.at, round.turns.count, sizeof *round.turns.at, largest_first);
    progress_start(&batch->progress, batch->options->show_progress, round.turns.count, total_size);
    do_round(&round);
    for (size_t i = 0; i < round.turns.count; i++) {
        if (!batch->tasks[round.turns.at[i].job].done)
            round.turns.at[left++] = round.turns.at[i];
    }
    if (left > 0 && !pool_interruption()) {
        store_flush(batch->store);
        batch->last_round = true;
        round.turns.count = left;
        do_round(&round);
    }
    progress_end(&batch->progress);
    free(round.turns.at);
}

static void record_run(struct batch *batch, int64_t start)
{
    const struct plan *plan = batch->plan;
    shader_list finished = {0};

    batch->run = (struct run){.out = plan->out,
                              .label = batch->options->label,
                              .shard = plan->request->shard,
                              .shard_count = plan->request->shard_count,
                              .complete = true,
                              .started = start / SECOND};
    for (size_t n = 0; n < plan->jobs.count; n++) {
        batch->run.written += (batch->marks[n] & JOB_WRITTEN) != 0;
        batch->run.complete &= batch->tasks[n].done;
    }
    for (size_t n = 0; !batch->run.complete && n < plan->jobs.count; n++) {
        if (batch->tasks[n].done)
            LIST_PUSH(&finished, batch->shaders.at[n]);
    }
    batch->run.nanoseconds = (uint64_t)llabs(clock_nanoseconds(CLOCK_REALTIME) - start);
    store_close(batch->store, &batch->run, batch->run.complete ? &batch->shaders : &finished);
    free(finished.at);
}

bool batch_run(struct batch *batch, int64_t start)
{
    const struct batch_options *options = batch->options;
    const struct plan *plan = batch->plan;
    enum store_mode mode = options->no_cache  ? STORE_NONE
                           : options->dry_run ? STORE_READ
                                              : STORE_WRITE;
    int error = outputs_open(&batch->outputs, plan, options->dry_run);

    batch->tasks = allocate(plan->jobs.count, sizeof *batch->tasks);
    batch->shaders.at = allocate(plan->jobs.count, sizeof *batch->shaders.at);
    batch->shaders.count = plan->jobs.count;
    batch->workers = allocate(batch->pool->thread_count, sizeof *batch->workers);
    if (error) {
        say("%s: error: cannot use it as the folder of outputs: %s", plan->out, file_error(error));
        return false;
    }
    make_keys(batch);
    batch->store = store_open(mode, options->cache, plan, batch->pool->thread_count, batch->build);
    if (!batch_survey(batch)) {
        store_close(batch->store, NULL, NULL);
        return false;
    }
    /* An interrupted survey does not know all the inputs, which must be spared. */
    if (options->prune && !pool_interruption())
        batch_prune_files(batch);
    do_jobs(batch);
    if (options->prune && !options->dry_run && !pool_interruption())
        batch_prune_folders(batch);
    record_run(batch, start);
    return true;
}

void batch_free(struct batch *batch)
{
    release_memory(batch);
    for (size_t i = 0; i < batch->pool->thread_count; i++)
        string_list_free(&batch->workers[i].strings.chunks);
    outputs_close(&batch->outputs);
    string_list_free(&batch->strings.chunks);
    free(batch->input_identities.slots);
    free(batch->input_paths.slots);
    free(batch->workers);
    free(batch->pipeline_keys);
    free(batch->orphans.at);
    free(batch->shaders.at);
    free(batch->tasks);
}
