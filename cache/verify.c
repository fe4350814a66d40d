/* verify.c: checks the structure of a cache, and every checksum in it. */
#include <inttypes.h>

#include "cache/files.h"
#include "cache/results.h"
#include "cache/sql.h"
#include "cache/upkeep.h"

/* Adds each row's first column, but for SQLite's "ok". */
static void add_rows(struct cache *cache, const char *sql, string_list *faults)
{
    for (sqlite3_stmt *row = sql_query(cache, sql, NULL); sql_next(cache, row);) {
        const char *line = column_text(row, 0);

        if (line && strcmp(line, "ok") != 0)
            string_list_add(faults, line);
    }
}

static void verify_results(struct cache *cache, string_list *faults)
{
    struct codec *codec = codec_create();
    struct result result = {0};
    struct buffer words = {0};

    for (sqlite3_stmt *row = sql_query(cache, "SELECT id FROM results", NULL);
         sql_next(cache, row);) {
        int64_t id = sqlite3_column_int64(row, 0);
        enum lookup output = LOOKUP_MISSING;

        if (cache_get_result(cache, id, &result) != LOOKUP_FOUND)
            LIST_PUSH(faults, format_string("result %" PRId64 " is damaged", id));
        else if (status_has_output(result.facts.verdict))
            output = cache_get_output(cache, codec, &result.facts, &words);
        if (output == LOOKUP_DAMAGED)
            LIST_PUSH(faults, format_string("the output of result %" PRId64 " is damaged", id));
        else if (output == LOOKUP_NO_MEMORY)
            cache_fail(cache, "out of memory");
    }
    buffer_free(&words);
    result_free(&result);
    codec_destroy(codec);
}

static void verify_queue(struct cache *cache, string_list *faults)
{
    sqlite3_stmt *row = sql_query(
        cache, "SELECT id, input_hash, data FROM queue LEFT JOIN queue_modules USING (input_hash)",
        NULL);

    while (sql_next(cache, row)) {
        const void *module = sqlite3_column_blob(row, 2);

        if (!hash_equal(hash_bytes(module, (size_t)sqlite3_column_bytes(row, 2)),
                        column_hash(row, 1)))
            LIST_PUSH(faults, format_string("the module of queue item %" PRIu64 " is damaged",
                                            column_count(row, 0)));
    }
}

static void verify_files(struct cache *cache, string_list *faults)
{
    string_list folders = cache_folders_with_files(cache);

    for (size_t i = 0; i < folders.count; i++) {
        size_t damaged = cache_each_file(cache, folders.at[i], NULL, NULL, NULL, NULL);

        if (damaged > 0)
            LIST_PUSH(faults, format_string("%zu records of the files in %s are damaged", damaged,
                                            folders.at[i]));
    }
    string_list_free(&folders);
}

void cache_verify(struct cache *cache, string_list *faults)
{
    cache_begin_reading(cache);
    add_rows(cache, "PRAGMA integrity_check", faults);
    verify_results(cache, faults);
    verify_queue(cache, faults);
    verify_files(cache, faults);
    add_rows(cache,
             "SELECT 'run ' || id || ' lacks some of its shaders' FROM (SELECT min(id) AS id, total"
             " FROM runs GROUP BY tree, version, total) r"
             " WHERE total <> (SELECT count(*) FROM run_shaders WHERE run = r.id)",
             faults);
    cache_commit(cache);
}
