/* drain.c: takes the queue's items on the pool, each on one thread, and stores what they become. */
#include "batch/drain.h"

#include <pthread.h>
#include <stdlib.h>

#include "batch/interest.h"
#include "batch/message.h"
#include "batch/optimizer.h"
#include "batch/progress.h"

struct drain {
    pthread_mutex_t mutex; /* for the cache and the counts */
    struct cache *cache;
    queue_items items;
    struct progress progress;
    struct drained counts;
    uint64_t bytes_in, bytes_out;
};

/* Returns the verdict, and appends its messages. The optimiser may well crash, so it runs apart. */
static spvmill_status judge(const struct pipeline *pipeline, const struct buffer *module,
                            struct buffer *messages)
{
    struct optimizer optimizer = {0};
    struct product product = {0};
    spvmill_status verdict;

    optimizer_run_isolated(&optimizer, pipeline, module, &product);
    optimizer_close(&optimizer);
    verdict = product.result.facts.verdict;
    buffer_add(messages, product.result.messages.bytes);
    product_free(&product);
    return verdict;
}

/* The reducer validates in this process, so it must not be given what crashes the validator. */
static bool can_be_validated(const struct queue_item *item, const struct buffer *module,
                             struct buffer *messages)
{
    struct pipeline no_passes;
    bool can;

    if (strcmp(item->verdict, verdict_text(SPVMILL_FAILED)) != 0)
        return true;
    can = pipeline_init(&no_passes, &(string_list){0}, NULL, NULL) &&
          judge(&no_passes, module, messages) != SPVMILL_FAILED;
    pipeline_free(&no_passes);
    return can;
}

static struct reduction_outcome reduce_item(const struct queue_item *item,
                                            const struct buffer *module)
{
    struct reduction_outcome outcome = {.status = SPVMILL_FAILED};
    string_list flags = item_flags(item);
    struct pool one_thread = {.thread_count = 1};
    struct pipeline pipeline;
    const struct reduction_request request = {
        .interest = item_is_invalid(item) ? INTEREST_SAME_RULE : INTEREST_OPT_FAILS,
        .pipeline = &pipeline,
        .pool = &one_thread};

    if (!pipeline_init(&pipeline, &flags, NULL, item->path)) {
        messages_add(&outcome.messages, "error: the flags of its run can no longer be used");
    } else if (can_be_validated(item, module, &outcome.messages)) {
        buffer_free(&outcome.messages);
        outcome = reduce_file(&request, module);
        if (outcome.status == SPVMILL_OK)
            judge(&pipeline, &outcome.module, &outcome.messages);
    }
    pipeline_free(&pipeline);
    string_list_free(&flags);
    return outcome;
}

static void store_outcome(struct drain *drain, const struct queue_item *item,
                          struct queue_claim claim, const struct reduction_outcome *outcome)
{
    bool done = outcome->status == SPVMILL_OK;

    if (pool_interruption() || outcome->status == SPVMILL_NO_MEMORY) {
        cache_give_back(drain->cache, claim);
        return;
    }
    cache_finish(drain->cache, claim, done ? &outcome->module : NULL, outcome->steps,
                 outcome->messages.bytes);
    if (done) {
        drain->counts.done++;
        drain->bytes_in += item->bytes;
        drain->bytes_out += outcome->module.size;
    } else {
        struct buffer warnings = {0};

        drain->counts.failed++;
        messages_add(&warnings, "warning: it cannot be reduced");
        messages_add_as_warnings(&warnings, outcome->messages.bytes);
        messages_print(item->path, warnings.bytes);
        buffer_free(&warnings);
    }
}

static void work_on_item(void *user, size_t thread, size_t n)
{
    struct drain *drain = user;
    const struct queue_item *item = &drain->items.at[n];
    struct buffer module = {0};
    struct queue_claim claim;
    bool claimed;

    (void)thread;
    pthread_mutex_lock(&drain->mutex);
    claimed = cache_claim(drain->cache, item->id, &claim, &module);
    pthread_mutex_unlock(&drain->mutex);
    if (claimed) {
        struct reduction_outcome outcome = reduce_item(item, &module);

        pthread_mutex_lock(&drain->mutex);
        store_outcome(drain, item, claim, &outcome);
        pthread_mutex_unlock(&drain->mutex);
        buffer_free(&outcome.module);
        buffer_free(&outcome.messages);
    }
    buffer_free(&module);
    progress_advance(&drain->progress, 1);
}

static char *summarize(const struct drain *drain)
{
    const struct drained *counts = &drain->counts;
    struct buffer line = {0};

    buffer_printf(&line, "%zu module%s reduced", counts->done, counts->done == 1 ? "" : "s");
    if (counts->done > 0)
        buffer_printf(&line, ", %s -> %s", size_text(drain->bytes_in).chars,
                      size_text(drain->bytes_out).chars);
    if (counts->failed > 0)
        buffer_printf(&line, "; %zu failed", counts->failed);
    if (drain->items.count > 0)
        buffer_printf(&line, "; %zu not finished", drain->items.count);
    return line.bytes;
}

struct drained drain_queue(struct cache *cache, struct pool *pool, bool show_progress)
{
    struct drain drain = {.mutex = PTHREAD_MUTEX_INITIALIZER, .cache = cache};
    size_t finished = SIZE_MAX;

    /* Meanwhile items may have been added, and other workers have died. */
    drain.items = cache_list_queue(cache, QUEUE_UNFINISHED);
    while (finished != drain.counts.done + drain.counts.failed) {
        finished = drain.counts.done + drain.counts.failed;
        progress_start(&drain.progress, show_progress, drain.items.count, drain.items.count);
        pool_run(pool, drain.items.count, work_on_item, &drain);
        progress_end(&drain.progress);
        queue_items_free(&drain.items);
        drain.items = cache_list_queue(cache, QUEUE_UNFINISHED);
    }
    drain.counts.summary = summarize(&drain);
    queue_items_free(&drain.items);
    return drain.counts;
}
