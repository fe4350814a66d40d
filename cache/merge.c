/* merge.c: copies what one cache has into another, and joins the shards of a run.
 *
 * Results, outputs and pipelines have their hashes for ids, so their rows are copied as they are.
 * Runs are recorded anew, and get new numbers. Merging the same file again adds nothing.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "cache/history.h"
#include "cache/sql.h"
#include "cache/upkeep.h"

typedef LIST(int64_t) id_list;

/* Runs `insert` with each row of `select` as its parameters. Returns how many rows that changed. */
static int64_t copy_rows(struct cache *cache, struct cache *source, const char *select,
                         const char *insert)
{
    sqlite3_stmt *row = sql_query(source, select, NULL);
    int64_t changed = 0;

    cache_begin(cache);
    for (size_t n = 1; sql_next(source, row); n++) {
        sqlite3_stmt *statement = sql_query(cache, insert, NULL);

        for (int i = 0; statement && i < sqlite3_column_count(row); i++)
            sql_check(cache, sqlite3_bind_value(statement, i + 1, sqlite3_column_value(row, i)));
        changed += sql_run(cache, insert, NULL);
        if (n % ROWS_AT_ONCE == 0)
            cache_yield(cache);
    }
    cache_commit(cache);
    return changed;
}

static int64_t copy_results(struct cache *cache, struct cache *source)
{
    int64_t count;

    copy_rows(cache, source, "SELECT * FROM pipelines",
              "INSERT OR IGNORE INTO pipelines VALUES (?, ?, ?, ?)");
    count = copy_rows(cache, source, "SELECT * FROM results",
                      "INSERT OR IGNORE INTO results"
                      " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    copy_rows(cache, source, "SELECT * FROM outputs",
              "INSERT OR IGNORE INTO outputs VALUES (?, ?)");
    copy_rows(cache, source, "SELECT * FROM metrics",
              "INSERT OR IGNORE INTO metrics VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    return count;
}

#define SAME_ITEM "input_hash = ?1 AND verdict = ?2 AND rule = ?3"

/* An item arrives waiting, and then takes on the other's end if that has come to one. */
static int64_t copy_queue(struct cache *cache, struct cache *source)
{
    int64_t count;

    copy_rows(cache, source, "SELECT * FROM queue_modules",
              "INSERT OR IGNORE INTO queue_modules VALUES (?, ?)");
    count = copy_rows(
        cache, source,
        "SELECT input_hash, verdict, rule, path, flags, messages, bytes, queued FROM queue"
        " ORDER BY id",
        "INSERT INTO queue (input_hash, verdict, rule, path, flags, messages, bytes, queued)"
        " SELECT ?1, ?2, ?3, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM queue WHERE " SAME_ITEM
        ")");
    copy_rows(cache, source,
              "SELECT input_hash, verdict, rule, state, attempts, finished, test_runs, note,"
              " reduced FROM queue WHERE state IN ('done', 'failed')",
              "UPDATE queue SET state = ?4, attempts = ?5, finished = ?6, test_runs = ?7,"
              " note = ?8, reduced = ?9 WHERE " SAME_ITEM " AND state IN ('waiting', 'failed')");
    return count;
}

static id_list list_ids(struct cache *cache, const char *sql, const struct sql_value *values)
{
    id_list ids = {0};

    for (sqlite3_stmt *row = sql_query(cache, sql, values); sql_next(cache, row);)
        LIST_PUSH(&ids, sqlite3_column_int64(row, 0));
    return ids;
}

static bool copy_run(struct cache *cache, struct cache *source, int64_t id)
{
    struct string_store strings = {0};
    shader_list shaders = {0};
    struct run run;
    bool is_new;

    cache_begin(cache);
    is_new =
        cache_get_run(source, id, &run, &strings) &&
        sql_run(cache, "INSERT OR IGNORE INTO merged_runs VALUES (?)", VALUES(INTEGER(run.uid)));
    if (is_new) {
        cache_get_shaders(source, id, &shaders, &strings);
        shaders_sort(&shaders);
        cache_put_run(cache, &run, &shaders);
    }
    if (source->error)
        cache_fail(cache, "the merge was cut short");
    free(shaders.at);
    string_list_free(&strings.chunks);
    return cache_commit(cache) && is_new;
}

void cache_merge(struct cache *cache, struct cache *source, struct merge_counts *counts)
{
    id_list runs;

    cache_begin_reading(source);
    counts->results += copy_results(cache, source);
    counts->queued += copy_queue(cache, source);
    /* A cache's own runs may come back to it in another. */
    sql_run(cache, "INSERT OR IGNORE INTO merged_runs SELECT uid FROM runs", NULL);
    runs = list_ids(source, "SELECT id FROM runs ORDER BY id", NULL);
    for (size_t i = 0; i < runs.count; i++)
        counts->runs += copy_run(cache, source, runs.at[i]);
    copy_rows(cache, source, "SELECT uid FROM merged_runs",
              "INSERT OR IGNORE INTO merged_runs VALUES (?)");
    free(runs.at);
    cache_commit(source);
}

/* Shards that ran on different trees could both have a path. */
static void drop_repeated_paths(shader_list *shaders)
{
    size_t kept = 0;

    for (size_t i = 0; i < shaders->count; i++) {
        if (kept == 0 || strcmp(shaders->at[kept - 1].path, shaders->at[i].path) != 0)
            shaders->at[kept++] = shaders->at[i];
    }
    shaders->count = kept;
}

/* The run gets the first shard's folder, and the time of the slowest. */
static void join(struct cache *cache, const id_list *parts)
{
    struct string_store strings = {0};
    shader_list shaders = {0};
    struct run whole = {.shard = 1, .shard_count = 1, .complete = true, .started = INT64_MAX}, part;

    for (size_t i = 0; i < parts->count && cache_get_run(cache, parts->at[i], &part, &strings);
         i++) {
        whole.uid ^= part.uid;
        whole.out = whole.out ? whole.out : part.out;
        whole.label = part.label;
        whole.started = part.started < whole.started ? part.started : whole.started;
        whole.nanoseconds =
            part.nanoseconds > whole.nanoseconds ? part.nanoseconds : whole.nanoseconds;
        whole.written += part.written;
        cache_get_shaders(cache, part.id, &shaders, &strings);
        sql_run(cache, "INSERT OR IGNORE INTO merged_runs VALUES (?)", VALUES(INTEGER(part.uid)));
        sql_run(cache, "DELETE FROM runs WHERE id = ?", VALUES(INTEGER(part.id)));
    }
    shaders_sort(&shaders);
    drop_repeated_paths(&shaders);
    cache_put_run(cache, &whole, &shaders);
    free(shaders.at);
    string_list_free(&strings.chunks);
}

/* A shard that ran several times under one label has a rank for each time: 1 for the latest. */
#define RANKED_SHARDS                                                                       \
    "WITH ranked AS (SELECT runs.id, label, shard, shard_count, started, row_number() OVER" \
    " (PARTITION BY label, shard_count, shard ORDER BY started DESC, runs.id DESC) AS rank" \
    " FROM runs JOIN trees ON trees.id = tree WHERE shard_count > 1 AND label NOT NULL"     \
    " AND complete) "

static id_list oldest_full_set(struct cache *cache)
{
    return list_ids(cache,
                    RANKED_SHARDS "SELECT id FROM ranked WHERE (label, shard_count, rank) ="
                                  " (SELECT label, shard_count, rank FROM ranked"
                                  " GROUP BY label, shard_count, rank HAVING count(*) = shard_count"
                                  " ORDER BY min(started), rank DESC LIMIT 1) ORDER BY shard",
                    NULL);
}

int64_t cache_join_shards(struct cache *cache, string_list *notes)
{
    int64_t joined = 0;
    sqlite3_stmt *row;

    cache_begin(cache);
    for (id_list parts; (parts = oldest_full_set(cache)).count > 0; joined++) {
        join(cache, &parts);
        free(parts.at);
    }
    if (joined > 0)
        cache_trim_history(cache);
    row = sql_query(cache,
                    RANKED_SHARDS "SELECT label, count(*), shard_count FROM ranked WHERE rank = 1"
                                  " GROUP BY label, shard_count",
                    NULL);
    while (sql_next(cache, row))
        LIST_PUSH(notes,
                  format_string("only %" PRIu64 " of the %" PRIu64 " shards of \"%s\" are "
                                "here, so they are not joined yet",
                                column_count(row, 1), column_count(row, 2), column_text(row, 0)));
    return cache_commit(cache) ? joined : 0;
}
