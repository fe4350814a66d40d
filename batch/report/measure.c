/* measure.c: works out the costly metrics of the outputs that lack them, and keeps them. */
#include <stdlib.h>
#include <zlib.h>

#include "batch/message.h"
#include "batch/report/report.h"
#include "cache/results.h"

/* Between writes, so that an interrupted report loses little and a run never waits long. */
enum { OUTPUTS_AT_ONCE = 4096 };

struct measurer {
    struct cache *cache;
    struct codec *codec;
    spvmill_context *ctx;
    struct result result;
    struct buffer words, compressed;
};

struct measuring {
    struct cache *cache;
    spvmill_options *options;
    struct measurer *measurers; /* one for each thread */
    struct row **rows;          /* by task */
};

/* The metrics stay unknown if memory runs out, so that a later report tries again. */
static void measure_words(const struct measuring *job, struct measurer *own, int64_t *values)
{
    uLongf size = compressBound(own->words.size);
    spvmill_metrics metrics;
    spvmill_status status =
        spvmill_measure(own->ctx, job->options, (const uint32_t *)own->words.bytes,
                        own->words.size / sizeof(uint32_t), &metrics);

    if (status == SPVMILL_NO_MEMORY || !buffer_try_reserve(&own->compressed, size) ||
        compress((Bytef *)own->compressed.bytes, &size, (const Bytef *)own->words.bytes,
                 own->words.size) != Z_OK)
        return;
    values[METRIC_COMPRESSED] = (int64_t)size;
    if (status != SPVMILL_OK)
        return;
    values[METRIC_ARITHMETIC] = metrics.arithmetic;
    values[METRIC_MEMORY] = metrics.memory;
    values[METRIC_TEXTURE] = metrics.texture;
    values[METRIC_BRANCH] = metrics.branch;
    values[METRIC_BLOCKS] = metrics.blocks;
    values[METRIC_LOOPS] = metrics.loops;
    values[METRIC_FUNCTIONS] = metrics.functions;
    values[METRIC_REGISTERS] = metrics.registers;
}

static void measure_row(void *user, size_t thread, size_t task)
{
    const struct measuring *job = user;
    struct measurer *own = &job->measurers[thread];
    struct row *row = job->rows[task];

    if (!own->cache) {
        own->cache = cache_open_again(job->cache);
        own->codec = codec_create();
        own->ctx = allocated(spvmill_context_create());
    }
    if (cache_get_result(own->cache, row->shader.result, &own->result) == LOOKUP_FOUND &&
        cache_get_output(own->cache, own->codec, &own->result.facts, &own->words) == LOOKUP_FOUND)
        measure_words(job, own, row->values);
}

static void measurer_free(struct measurer *own)
{
    if (own->cache && cache_error(own->cache))
        say("%s: warning: cannot read some outputs: %s", cache_path(own->cache),
            cache_error(own->cache));
    cache_close(own->cache);
    codec_destroy(own->codec);
    spvmill_context_destroy(own->ctx);
    result_free(&own->result);
    buffer_free(&own->words);
    buffer_free(&own->compressed);
}

/* *writer is opened when there is first something to write. It is a connection apart, so that a
 * failure to write does not end the report. */
static void keep_metrics(const struct measuring *job, size_t count, struct cache **writer)
{
    bool begun = false;

    for (size_t i = 0; i < count; i++) {
        if (job->rows[i]->values[METRIC_COMPRESSED] == UNKNOWN)
            continue;
        if (!*writer)
            *writer = cache_open_again(job->cache);
        if (!begun)
            cache_begin(*writer);
        begun = true;
        cache_put_metrics(*writer, job->rows[i]->output, job->rows[i]->values);
    }
    if (begun)
        cache_commit(*writer);
}

static void measure_rows(struct cache *cache, struct pool *pool, struct row **rows, size_t count)
{
    struct measuring job = {.cache = cache,
                            .options = allocated(spvmill_options_create()),
                            .measurers = allocate(pool->thread_count, sizeof *job.measurers)};
    struct cache *writer = NULL;

    for (size_t done = 0; done < count; done += OUTPUTS_AT_ONCE) {
        size_t now = count - done < OUTPUTS_AT_ONCE ? count - done : OUTPUTS_AT_ONCE;

        job.rows = rows + done;
        pool_run(pool, now, measure_row, &job);
        keep_metrics(&job, now, &writer);
    }
    if (writer && cache_error(writer))
        say("%s: warning: cannot keep the metrics for the next report: %s", cache_path(writer),
            cache_error(writer));
    cache_close(writer);
    for (size_t i = 0; i < pool->thread_count; i++)
        measurer_free(&job.measurers[i]);
    free(job.measurers);
    spvmill_options_destroy(job.options);
}

void snapshot_measure(struct snapshot *snapshot, struct cache *cache, struct pool *pool)
{
    struct row *rows = snapshot->rows.at;
    struct id_map firsts = {0}; /* 1 + the first row with each output */
    LIST(struct row *) lacking = {0};

    cache_begin_reading(cache);
    for (size_t i = 0; i < snapshot->rows.count; i++) {
        size_t *first = rows[i].output ? id_map_put(&firsts, (uint64_t)rows[i].output) : NULL;

        if (!first || *first)
            continue;
        *first = i + 1;
        if (!cache_get_metrics(cache, rows[i].output, rows[i].values))
            LIST_PUSH(&lacking, &rows[i]);
    }
    if (cache_commit(cache))
        measure_rows(cache, pool, lacking.at, lacking.count);
    for (size_t i = 0; i < snapshot->rows.count; i++) {
        size_t first = rows[i].output ? id_map_get(&firsts, (uint64_t)rows[i].output) : 0;

        for (int metric = FIRST_COSTLY_METRIC; first && metric < METRIC_COUNT; metric++)
            rows[i].values[metric] = rows[first - 1].values[metric];
    }
    snapshot->metric_count = METRIC_COUNT;
    free(lacking.at);
    free(firsts.slots);
}
