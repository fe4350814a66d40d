/* store.c: gives each thread a connection to read with, and writes for all of them in batches. */
#include "batch/store.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "batch/message.h"
#include "batch/stamp.h"
#include "cache/queue.h"
#include "cache/upkeep.h"
#include "util/path.h"

enum {
    LEAST_BATCH_BYTES = 256 << 10,
    MOST_BATCH_BYTES = 4 << 20,
    BATCH_BYTES_PER_JOB_LEFT = 1024,
    BACKLOG_BYTES = 16 << 20, /* past this, threads wait for the one that writes */
    ROW_BYTES = 256,
    LOOKUPS_AT_ONCE = 128,
    KEPT_PERCENT = 90, /* of the limit, after an eviction */
};

#define BATCH_TIME SECOND

struct pending_result {
    const struct job *job;
    struct result result;
    struct buffer packed, module;
};

struct pending_record {
    const char *path, *input; /* with no input, the path is to be forgotten */
    struct file_record record;
    int64_t stamp_safe_from;
};

struct pending {
    LIST(struct pending_result) results;
    LIST(struct pending_record) records;
};

struct reader {
    struct cache *cache;
    struct codec *codec;
    struct buffer packed;
    size_t lookups; /* in the transaction that is open; 0 if none is */
};

struct store {
    const struct plan *plan;
    struct hash build;
    struct reader *readers; /* one for each thread */
    size_t thread_count;
    struct id_map files; /* the identities of the cache's */
    bool may_change;
    bool is_empty; /* it had no results when it was opened, and has not been flushed */
    atomic_bool reads, writes, damaged, warned, warned_of_entry;

    pthread_mutex_t writer_lock; /* guards the next three */
    struct cache *writer;
    int64_t last_pipeline;
    bool grew;

    pthread_mutex_t lock; /* guards the next two */
    struct pending pending;
    struct id_map claims;
    atomic_size_t pending_bytes;
    _Atomic int64_t flushed; /* when */
};

/* Whether the connection is still good. */
static bool check(struct store *store, const struct cache *cache, bool writing)
{
    if (!cache_error(cache))
        return true;
    store->writes = false;
    if (cache_is_damaged(cache))
        store->damaged = true;
    if (!writing || store->damaged)
        store->reads = false;
    if (!atomic_exchange(&store->warned, true))
        say("%s: warning: cannot %s the cache: %s; going on without it", cache_path(cache),
            writing ? "write to" : "use", cache_error(cache));
    return false;
}

static void note_damaged_entry(struct store *store)
{
    if (!atomic_exchange(&store->warned_of_entry, true))
        say("%s: warning: the cache has damaged entries, which are made anew",
            cache_path(store->writer));
}

static void set_aside(struct cache *cache)
{
    char *path = allocated(strdup(cache_path(cache))), *aside = cache_set_aside(cache);

    if (aside)
        say("%s: warning: the damaged cache was set aside as %s", path, aside);
    free(aside);
    free(path);
}

static struct cache *open_writer(enum store_mode mode, const char *named)
{
    char *cause, *path = cache_locate(named, &cause);
    struct cache *cache = NULL;
    struct stat info;

    if (!path)
        say("warning: there is no place for the cache: %s; going on without it", cause);
    else if (mode == STORE_WRITE)
        cache = cache_open(path, CACHE_CREATE);
    else if (stat(path, &info) == 0)
        cache = cache_open(path, CACHE_READ);
    if (mode == STORE_WRITE && cache && cache_is_damaged(cache)) {
        set_aside(cache);
        cache = cache_open(path, CACHE_CREATE);
    }
    free(cause);
    free(path);
    return cache;
}

static void note_files(struct store *store)
{
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    char *real = path_resolve(cache_path(store->writer));

    for (size_t i = 0; real && i < LENGTH_OF(suffixes); i++) {
        char *path = format_string("%s%s", real, suffixes[i]);
        struct stat info;

        if (stat(path, &info) == 0)
            *id_map_put(&store->files, identity_of(&info)) = true;
        free(path);
    }
    free(real);
}

struct store *store_open(enum store_mode mode, const char *named, const struct plan *plan,
                         size_t thread_count, struct hash build)
{
    struct store *store = allocate(1, sizeof *store);

    *store = (struct store){.plan = plan,
                            .build = build,
                            .readers = allocate(thread_count, sizeof *store->readers),
                            .thread_count = thread_count,
                            .may_change = mode == STORE_WRITE,
                            .writer_lock = PTHREAD_MUTEX_INITIALIZER,
                            .writer = mode == STORE_NONE ? NULL : open_writer(mode, named),
                            .lock = PTHREAD_MUTEX_INITIALIZER,
                            .flushed = stamp_now()};
    store->is_empty = store->writer && !cache_has_results(store->writer);
    store->reads = store->writer && check(store, store->writer, false);
    store->writes = store->reads && mode == STORE_WRITE;
    if (store->reads)
        note_files(store);
    return store;
}

bool store_has_file(const struct store *store, uint64_t identity)
{
    return identity && id_map_get(&store->files, identity);
}

bool store_keeps(const struct store *store)
{
    return store->writes;
}

void store_each_file(struct store *store, const char *out, const char *first, const char *last,
                     file_visitor *visit, void *user)
{
    if (!store->reads)
        return;
    if (cache_each_file(store->writer, out, first, last, visit, user) > 0)
        note_damaged_entry(store);
    check(store, store->writer, false);
}

char *store_folder_with_job(struct store *store, const struct job *job)
{
    char *input, *folder;

    if (!store->reads)
        return NULL;
    input = path_join(store->plan->working_folder, job->input);
    folder = cache_folder_with_file(store->writer, job->output, input);
    check(store, store->writer, false);
    free(input);
    return folder;
}

static struct reader *reader_of(struct store *store, size_t thread)
{
    struct reader *reader = &store->readers[thread];

    if (!reader->cache) {
        reader->cache = cache_open_again(store->writer);
        reader->codec = codec_create();
    }
    return reader;
}

/* A transaction costs more than a lookup, so hits share one. A miss ends it: long work follows, and
 * while a transaction is open the log cannot be reused. */
static struct cache *start_lookup(struct store *store, size_t thread)
{
    struct reader *reader = reader_of(store, thread);

    if (reader->lookups++ == 0)
        cache_begin_reading(reader->cache);
    return reader->cache;
}

static void end_lookups(struct reader *reader)
{
    if (reader->lookups > 0)
        cache_commit(reader->cache);
    reader->lookups = 0;
}

static bool was_found(struct store *store, size_t thread, enum lookup lookup)
{
    if (lookup != LOOKUP_FOUND || store->readers[thread].lookups >= LOOKUPS_AT_ONCE)
        end_lookups(&store->readers[thread]);
    if (lookup == LOOKUP_DAMAGED)
        note_damaged_entry(store);
    return check(store, store->readers[thread].cache, false) && lookup == LOOKUP_FOUND;
}

bool store_get_result(struct store *store, size_t thread, int64_t id, struct result *result)
{
    return store->reads && !store->is_empty &&
           was_found(store, thread, cache_get_result(start_lookup(store, thread), id, result));
}

bool store_get_output(struct store *store, size_t thread, struct product *product)
{
    struct cache *cache = store->reads ? start_lookup(store, thread) : NULL;
    bool found = cache && was_found(store, thread,
                                    cache_get_output(cache, store->readers[thread].codec,
                                                     &product->result.facts, &product->received));

    product->output = product->received;
    return found;
}

bool store_claim(struct store *store, int64_t id)
{
    bool first;

    pthread_mutex_lock(&store->lock);
    first = (*id_map_put(&store->claims, (uint64_t)id))++ == 0;
    pthread_mutex_unlock(&store->lock);
    return first;
}

static bool copy(struct buffer *to, const struct buffer *from)
{
    return from->size == 0 || buffer_try_set(to, from->bytes, from->size);
}

static void free_pending_result(struct pending_result *entry)
{
    result_free(&entry->result);
    buffer_free(&entry->packed);
    buffer_free(&entry->module);
}

void store_put_product(struct store *store, size_t thread, const struct job *job,
                       const struct product *product, const struct buffer *module)
{
    const struct result *result = &product->result;
    struct pending_result entry = {.job = job, .result.facts = result->facts};
    struct reader *own = store->writes ? reader_of(store, thread) : NULL;

    if (!own)
        return;
    if (!copy(&entry.result.messages, &result->messages) ||
        !copy(&entry.result.passes, &result->passes) ||
        !copy(&entry.result.rules, &result->rules) || (module && !copy(&entry.module, module))) {
        free_pending_result(&entry);
        return;
    }
    /* An output that cannot be packed is like one that has been evicted. */
    if (status_has_output(result->facts.verdict) &&
        codec_pack(own->codec, &product->output, &own->packed))
        copy(&entry.packed, &own->packed);
    pthread_mutex_lock(&store->lock);
    LIST_PUSH(&store->pending.results, entry);
    store->pending_bytes += ROW_BYTES + entry.packed.size + entry.module.size;
    pthread_mutex_unlock(&store->lock);
}

static void add_record(struct store *store, struct pending_record entry)
{
    if (!store->writes)
        return;
    pthread_mutex_lock(&store->lock);
    LIST_PUSH(&store->pending.records, entry);
    store->pending_bytes += ROW_BYTES;
    pthread_mutex_unlock(&store->lock);
}

void store_put_record(struct store *store, const struct job *job, const struct file_record *record,
                      int64_t stamp_safe_from)
{
    add_record(store, (struct pending_record){job->output, job->input, *record, stamp_safe_from});
}

void store_forget_file(struct store *store, const char *path)
{
    add_record(store, (struct pending_record){.path = path});
}

static void write_result(struct store *store, const struct pending_result *entry)
{
    const struct result_facts *facts = &entry->result.facts;

    if (facts->pipeline != store->last_pipeline || entry->module.size > 0) {
        const struct pipeline *pipeline = &store->plan->pipelines.at[entry->job->pipeline];
        char *flags = pipeline_text(pipeline);

        cache_put_pipeline(store->writer, facts->pipeline, flags, store->build);
        store->last_pipeline = facts->pipeline;
        /* A queued item must not need its next stage's file, which it outlasts. But that is not
         * analysed here after a failure, which may have been a crash in doing so. */
        if (entry->module.size > 0 && pipeline->next_stages.count > 0 &&
            facts->verdict != SPVMILL_FAILED) {
            free(flags);
            flags = pipeline_standalone_text(pipeline);
        }
        if (entry->module.size > 0)
            cache_enqueue(store->writer, &entry->result, entry->job->output, flags, &entry->module);
        free(flags);
    }
    cache_put_result(store->writer, &entry->result);
    if (entry->packed.size > 0)
        cache_put_output(store->writer, facts->output_hash, &entry->packed);
    store->grew = true;
}

/* An output's path is ours while the run lasts, so its stamp can be trusted once the run has
 * outlasted its tick. One that is too young waits for the next batch, if there is to be one. */
static void write_record(struct store *store, int64_t tree, struct pending_record *entry, bool last)
{
    int64_t wait = entry->stamp_safe_from - stamp_now();
    char *input;

    if (wait > 0 && wait <= 2 * SECOND && !last) {
        add_record(store, *entry);
        return;
    }
    if (wait > 0)
        entry->record.output_stamp = 0;
    input = entry->input ? path_join(store->plan->working_folder, entry->input) : NULL;
    cache_put_file(store->writer, tree, entry->path, input, input ? &entry->record : NULL);
    free(input);
}

/* The caller holds the writer's lock. `run` and `shaders` come only with the last batch. */
static void write_batch(struct store *store, bool last, struct run *run, const shader_list *shaders)
{
    struct pending batch;

    pthread_mutex_lock(&store->lock);
    batch = store->pending;
    store->pending = (struct pending){0};
    store->pending_bytes = 0;
    pthread_mutex_unlock(&store->lock);
    if (store->writes && (batch.results.count > 0 || batch.records.count > 0 || run)) {
        int64_t tree;

        cache_begin(store->writer);
        for (size_t i = 0; i < batch.results.count; i++)
            write_result(store, &batch.results.at[i]);
        tree = batch.records.count > 0 ? cache_tree(store->writer, store->plan->out, 1, 1) : 0;
        for (size_t i = 0; i < batch.records.count; i++)
            write_record(store, tree, &batch.records.at[i], last);
        if (run)
            cache_put_run(store->writer, run, shaders);
        if (!cache_commit(store->writer) && run)
            run->id = 0;
        check(store, store->writer, true);
    }
    for (size_t i = 0; i < batch.results.count; i++)
        free_pending_result(&batch.results.at[i]);
    free(batch.results.at);
    free(batch.records.at);
    store->flushed = stamp_now();
}

static void wait_and_write(struct store *store)
{
    pthread_mutex_lock(&store->writer_lock);
    write_batch(store, false, NULL, NULL);
    pthread_mutex_unlock(&store->writer_lock);
}

void store_flush(struct store *store)
{
    for (size_t i = 0; i < store->thread_count; i++)
        end_lookups(&store->readers[i]);
    wait_and_write(store);
    store->is_empty = false;
}

/* Large batches write fewest pages, but the last is written with no work beside it. */
void store_flush_if_due(struct store *store, size_t jobs_left)
{
    size_t bytes = store->pending_bytes;
    bool full = bytes >= MOST_BATCH_BYTES ||
                bytes >= LEAST_BATCH_BYTES + jobs_left * BATCH_BYTES_PER_JOB_LEFT;

    if (bytes >= BACKLOG_BYTES) {
        wait_and_write(store);
    } else if ((full || (bytes > 0 && stamp_now() - store->flushed > BATCH_TIME)) &&
               pthread_mutex_trylock(&store->writer_lock) == 0) {
        write_batch(store, false, NULL, NULL);
        pthread_mutex_unlock(&store->writer_lock);
    }
}

static void keep_within_limit(struct store *store)
{
    struct cache *cache = store->writer;
    int64_t limit = cache_limit(cache);

    if (cache_bytes_used(cache) > limit)
        cache_evict(cache, 0, limit / 100 * KEPT_PERCENT);
    if (cache_bytes_used(cache) > limit)
        say("%s: warning: the history and the queue alone pass the cache's limit of %s; see "
            "\"spvmill cache --help\"",
            cache_path(cache), size_text((uint64_t)limit).chars);
    check(store, cache, true);
}

void store_close(struct store *store, struct run *run, const shader_list *shaders)
{
    for (size_t i = 0; i < store->thread_count; i++) {
        cache_close(store->readers[i].cache);
        codec_destroy(store->readers[i].codec);
        buffer_free(&store->readers[i].packed);
    }
    write_batch(store, true, run, shaders);
    if (store->writes && store->grew && run && run->complete)
        keep_within_limit(store);
    if (store->damaged && store->may_change)
        set_aside(store->writer);
    else
        cache_close(store->writer);
    free(store->claims.slots);
    free(store->files.slots);
    free(store->readers);
    free(store);
}
