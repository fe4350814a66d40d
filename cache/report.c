/* report.c: finds runs, reads their statistics, and keeps metrics. */
#include "cache/report.h"

#include "cache/sql.h"

#define INTO_OUT "(?1 IS NULL OR tree IN (SELECT id FROM trees WHERE out = ?1))"
#define IN_SAME_TREE "tree = (SELECT tree FROM runs WHERE id = ?1)"
#define TOTALS_COLUMNS \
    "id, total, bytes_in, bytes_out, optimized, cached, invalid, unsupported, fallback, failed"
#define METRIC_COLUMNS \
    "compressed_bytes, arithmetic, memory, texture, branch, blocks, loops, functions, registers"

int64_t cache_latest_run(struct cache *cache, const char *out)
{
    return sql_integer(cache, "SELECT max(id) FROM runs WHERE " INTO_OUT, VALUES(TEXT(out)));
}

int64_t cache_previous_run(struct cache *cache, int64_t run)
{
    return sql_integer(cache,
                       "SELECT max(id) FROM runs WHERE " IN_SAME_TREE " AND id < ?1 AND complete",
                       VALUES(INTEGER(run)));
}

int64_t cache_labelled_run(struct cache *cache, const char *label, const char *out, int64_t near)
{
    return sql_integer(cache,
                       "SELECT id FROM runs WHERE " INTO_OUT " AND label = ?2 ORDER BY id = ?3,"
                       " tree IS (SELECT tree FROM runs WHERE id = ?3) DESC, id DESC",
                       VALUES(TEXT(out), TEXT(label), INTEGER(near)));
}

static void read_runs(struct cache *cache, sqlite3_stmt *row, run_list *runs,
                      struct string_store *strings)
{
    while (sql_next(cache, row)) {
        struct run_entry entry = {.totals = {.total = column_count(row, 1),
                                             .bytes_in = column_count(row, 2),
                                             .bytes_out = column_count(row, 3)}};

        for (int status = 0; status < STATUS_COUNT; status++)
            entry.totals.counts[status] = column_count(row, 4 + status);
        if (cache_get_run(cache, sqlite3_column_int64(row, 0), &entry.run, strings))
            LIST_PUSH(runs, entry);
    }
}

void cache_list_runs(struct cache *cache, const char *out, run_list *runs,
                     struct string_store *strings)
{
    read_runs(cache,
              sql_query(cache, "SELECT " TOTALS_COLUMNS " FROM runs WHERE " INTO_OUT " ORDER BY id",
                        VALUES(TEXT(out))),
              runs, strings);
}

void cache_runs_up_to(struct cache *cache, int64_t run, size_t most, run_list *runs,
                      struct string_store *strings)
{
    read_runs(cache,
              sql_query(cache,
                        "SELECT * FROM (SELECT " TOTALS_COLUMNS " FROM runs WHERE " IN_SAME_TREE
                        " AND id <= ?1 ORDER BY id DESC LIMIT ?2) ORDER BY id",
                        VALUES(INTEGER(run), INTEGER(most))),
              runs, strings);
}

static int64_t column_figure(sqlite3_stmt *row, int column)
{
    int64_t figure = sqlite3_column_int64(row, column);

    return figure < 0 || (!figure && sqlite3_column_type(row, column) == SQLITE_NULL) ? UNKNOWN
                                                                                      : figure;
}

void cache_visit_statistics(struct cache *cache, int64_t result, statistics_visitor *visit,
                            void *user)
{
    sqlite3_stmt *row =
        sql_query(cache,
                  "SELECT input_hash, pipeline, output, nanoseconds, instructions_in,"
                  " instructions_out, stage, passes, rules FROM results WHERE id = ?",
                  VALUES(INTEGER(result)));

    if (!sql_next(cache, row))
        return;
    visit(user, &(struct result_statistics){.input_hash = column_hash(row, 0),
                                            .pipeline = sqlite3_column_int64(row, 1),
                                            .output = sqlite3_column_int64(row, 2),
                                            .nanoseconds = column_figure(row, 3),
                                            .instructions_in = column_figure(row, 4),
                                            .instructions_out = column_figure(row, 5),
                                            .stage = column_text(row, 6),
                                            .passes = column_text(row, 7),
                                            .rules = column_text(row, 8)});
    sqlite3_reset(row);
}

static const char *keep_column(struct string_store *strings, sqlite3_stmt *row, int column)
{
    const char *text = column_text(row, column);

    return text ? store_string(strings, text) : "";
}

struct pipeline_entry cache_get_pipeline(struct cache *cache, int64_t id,
                                         struct string_store *strings)
{
    struct pipeline_entry entry = {id, "", "", ""};
    sqlite3_stmt *row = sql_query(
        cache, "SELECT replace(flags, char(10), ' '), version, build FROM pipelines WHERE id = ?",
        VALUES(INTEGER(id)));

    while (sql_next(cache, row))
        entry = (struct pipeline_entry){id, keep_column(strings, row, 0),
                                        keep_column(strings, row, 1), keep_column(strings, row, 2)};
    return entry;
}

bool cache_get_metrics(struct cache *cache, int64_t output, int64_t values[METRIC_COUNT])
{
    sqlite3_stmt *row = sql_query(cache, "SELECT " METRIC_COLUMNS " FROM metrics WHERE output = ?",
                                  VALUES(INTEGER(output)));

    if (!sql_next(cache, row))
        return false;
    for (int metric = FIRST_COSTLY_METRIC; metric < METRIC_COUNT; metric++)
        values[metric] = column_figure(row, metric - FIRST_COSTLY_METRIC);
    sqlite3_reset(row);
    return true;
}

void cache_put_metrics(struct cache *cache, int64_t output, const int64_t values[METRIC_COUNT])
{
    struct sql_value row[METRIC_COUNT - FIRST_COSTLY_METRIC + 2] = {INTEGER(output)};

    for (int metric = FIRST_COSTLY_METRIC; metric < METRIC_COUNT; metric++)
        row[1 + metric - FIRST_COSTLY_METRIC] =
            (struct sql_value)INTEGER_IF(values[metric] != UNKNOWN, values[metric]);
    sql_run(cache,
            "INSERT OR REPLACE INTO metrics (output, " METRIC_COLUMNS ")"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            row);
}

int64_t cache_get_reproducer(struct cache *cache, int64_t result, const char **state,
                             struct buffer *reduced, struct string_store *strings)
{
    sqlite3_stmt *row = sql_query(
        cache,
        "SELECT q.id, q.state, q.reduced FROM results r JOIN queue q ON q.input_hash = r.input_hash"
        " AND q.verdict = r.verdict AND q.rule = coalesce(r.rule, '') WHERE r.id = ?",
        VALUES(INTEGER(result)));
    int64_t item = 0;

    buffer_clear(reduced);
    while (sql_next(cache, row)) {
        item = sqlite3_column_int64(row, 0);
        *state = keep_column(strings, row, 1);
        column_bytes(row, 2, reduced);
    }
    return item;
}
