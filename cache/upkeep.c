/* upkeep.c: measures the cache, and shrinks it. */
#include "cache/upkeep.h"

#include <errno.h>
#include <stdlib.h>

#include "cache/files.h"
#include "cache/history.h"
#include "cache/sql.h"

#define LIMIT_QUERY "SELECT coalesce((SELECT value FROM settings WHERE name = 'limit'), 5000000000)"

static const struct {
    const char *name, *sql;
    bool in_bytes;
} figures[] = {
    {"schema", "PRAGMA user_version", false},
    {"file_bytes", "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size", true},
    {"limit_bytes", LIMIT_QUERY, true},
    {"results", "SELECT count(*) FROM results", false},
    {"outputs", "SELECT count(*) FROM outputs", false},
    {"output_bytes",
     "SELECT sum(bytes) FROM (SELECT bytes_out AS bytes FROM results"
     " WHERE output IN (SELECT id FROM outputs) GROUP BY output)",
     true},
    {"stored_bytes", "SELECT sum(length(data)) FROM outputs", true},
    {"runs", "SELECT count(*) FROM runs", false},
    {"hits", "SELECT sum(cached) FROM runs", false},
    {"misses", "SELECT sum(optimized) FROM runs", false},
    {"queued", "SELECT count(*) FROM queue", false},
    {"waiting", "SELECT count(*) FROM queue WHERE state = 'waiting'", false},
};

bool cache_figure(struct cache *cache, size_t n, struct cache_figure *figure)
{
    if (n >= LENGTH_OF(figures))
        return false;
    *figure = (struct cache_figure){figures[n].name, sql_integer(cache, figures[n].sql, NULL),
                                    figures[n].in_bytes};
    return true;
}

int64_t cache_limit(struct cache *cache)
{
    return sql_integer(cache, LIMIT_QUERY, NULL);
}

void cache_set_limit(struct cache *cache, int64_t byte_size)
{
    sql_run(cache, "INSERT OR REPLACE INTO settings VALUES ('limit', ?)",
            VALUES(INTEGER(byte_size)));
}

int64_t cache_bytes_used(struct cache *cache)
{
    int64_t pages = sql_integer(cache, "PRAGMA page_count", NULL);

    pages -= sql_integer(cache, "PRAGMA freelist_count", NULL);
    return pages * sql_integer(cache, "PRAGMA page_size", NULL);
}

/* A run does not mark what it uses, which would cost a write for each shader. Its list of shaders
 * says as much, so the last use of an output is worked out here. */
static const char by_last_use[] =
    "WITH spans AS MATERIALIZED (SELECT tree, first_version, last_version,"
    "  (SELECT max(id) FROM runs r WHERE r.tree = s.tree"
    "   AND r.version BETWEEN first_version AND last_version) AS run"
    "  FROM (SELECT DISTINCT tree, first_version, last_version FROM shaders) s),"
    " uses AS MATERIALIZED (SELECT result, max(started) AS time, max(run) AS run FROM shaders"
    "  JOIN spans USING (tree, first_version, last_version) JOIN runs ON runs.id = run"
    "  GROUP BY result)"
    " SELECT output, max(max(coalesce(time, 0), created)) AS used"
    " FROM results LEFT JOIN uses ON result = results.id WHERE output IN (SELECT id FROM outputs)"
    " GROUP BY output ORDER BY used, max(run), output";

struct use {
    int64_t output, time;
};

static void drop_unused_rows(struct cache *cache)
{
    sql_script(
        cache,
        "DELETE FROM results WHERE (output IS NULL OR output NOT IN (SELECT id FROM outputs))"
        " AND id NOT IN (SELECT result FROM shaders WHERE result NOT NULL"
        "  UNION SELECT result FROM files WHERE result NOT NULL);"
        "DELETE FROM metrics"
        " WHERE output NOT IN (SELECT output FROM results WHERE output NOT NULL);"
        "DELETE FROM pipelines WHERE id NOT IN (SELECT pipeline FROM results)");
}

static void give_back_free_pages(struct cache *cache)
{
    for (int64_t pages = sql_integer(cache, "PRAGMA freelist_count", NULL); pages > 0;
         pages -= 4096) {
        sql_script(cache, "PRAGMA incremental_vacuum(4096)");
        cache_yield(cache);
    }
}

int64_t cache_evict(struct cache *cache, int64_t cutoff, int64_t byte_size)
{
    LIST(struct use) uses = {0};
    sqlite3_stmt *row = sql_query(cache, by_last_use, NULL);
    int64_t evicted = 0;

    while (sql_next(cache, row))
        LIST_PUSH(&uses, (struct use){sqlite3_column_int64(row, 0), sqlite3_column_int64(row, 1)});
    cache_begin(cache);
    for (size_t i = 0;
         i < uses.count && (uses.at[i].time < cutoff || cache_bytes_used(cache) > byte_size); i++) {
        evicted +=
            sql_run(cache, "DELETE FROM outputs WHERE id = ?", VALUES(INTEGER(uses.at[i].output)));
        if ((i + 1) % ROWS_AT_ONCE == 0)
            cache_yield(cache);
    }
    drop_unused_rows(cache);
    give_back_free_pages(cache);
    free(uses.at);
    return cache_commit(cache) ? evicted : 0;
}

int64_t cache_forget(struct cache *cache, int64_t cutoff)
{
    int64_t runs;

    cache_begin(cache);
    runs = sql_run(cache, "DELETE FROM runs WHERE started < ?", VALUES(INTEGER(cutoff)));
    cache_trim_history(cache);
    sql_run(cache, "DELETE FROM queue WHERE state IN ('done', 'failed') AND finished < ?",
            VALUES(INTEGER(cutoff)));
    sql_run(cache,
            "DELETE FROM queue_modules WHERE input_hash NOT IN (SELECT input_hash FROM queue)",
            NULL);
    return cache_commit(cache) ? runs : 0;
}

void cache_forget_lost_folders(struct cache *cache)
{
    string_list folders = cache_folders_with_files(cache);
    struct stat info;

    cache_begin(cache);
    for (size_t i = 0; i < folders.count; i++) {
        if (stat(folders.at[i], &info) != 0 && errno == ENOENT)
            sql_run(cache, "DELETE FROM files WHERE tree IN (SELECT id FROM trees WHERE out = ?)",
                    VALUES(TEXT(folders.at[i])));
    }
    cache_commit(cache);
    string_list_free(&folders);
}
