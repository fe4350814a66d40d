/* history.c: keeps each tree's list of shaders in versions, of which a run names one.
 *
 * A row of `shaders` holds from its first version to its last, which is STILL_CURRENT while nothing
 * has replaced it. A run that computed nothing, and whose list is that of an earlier run, shares
 * that run's version, and so adds a single row to the file.
 */
#include "cache/history.h"

#include <stdlib.h>

#include "cache/sql.h"

#define STILL_CURRENT "2147483647"

const char *const status_names[STATUS_COUNT] = {
    "optimized", "cached", "invalid", "unsupported", "fallback", "failed",
};

struct run_totals run_totals(const shader_list *shaders)
{
    struct run_totals totals = {.total = shaders->count};

    for (size_t i = 0; i < shaders->count; i++) {
        totals.counts[shaders->at[i].status]++;
        totals.bytes_in += shaders->at[i].bytes_in;
        totals.bytes_out += shaders->at[i].bytes_out;
    }
    return totals;
}

int64_t cache_tree(struct cache *cache, const char *out, uint32_t shard, uint32_t shard_count)
{
    const struct sql_value *name = VALUES(TEXT(out), INTEGER(shard), INTEGER(shard_count));

    sql_run(cache, "INSERT OR IGNORE INTO trees (out, shard, shard_count) VALUES (?, ?, ?)", name);
    return sql_integer(
        cache, "SELECT id FROM trees WHERE out = ? AND shard = ? AND shard_count = ?", name);
}

/* Whether a result was cached depends on the run, so a row does not say. */
static enum shader_status lasting_status(const struct shader *shader)
{
    return shader->status == STATUS_CACHED ? STATUS_OPTIMIZED : shader->status;
}

static uint64_t add_to_digest(uint64_t digest, const struct shader *shader)
{
    const uint64_t numbers[] = {(uint64_t)shader->result, shader->bytes_in, shader->bytes_out,
                                lasting_status(shader), shader->has_output};

    digest = hash_more(digest, numbers, sizeof numbers);
    digest = hash_more_text(hash_more_text(digest, shader->path), shader->input);
    return shader->messages ? hash_more_text(digest, shader->messages) : digest;
}

#define SHADER_COLUMNS "path, input, messages, result, bytes_in, bytes_out, status"

/* Its strings last until the next step. */
static struct shader read_shader(sqlite3_stmt *row)
{
    const char *path = column_text(row, 0), *input = column_text(row, 1);
    const char *status = column_text(row, 6);
    struct shader shader = {.path = path ? path : "",
                            .input = input ? input : "",
                            .messages = column_text(row, 2),
                            .result = sqlite3_column_int64(row, 3),
                            .bytes_in = (uint32_t)column_count(row, 4),
                            .has_output = sqlite3_column_type(row, 5) != SQLITE_NULL};

    shader.bytes_out = (uint32_t)column_count(row, 5);
    while (shader.status < STATUS_FAILED &&
           (!status || strcmp(status, status_names[shader.status]) != 0))
        shader.status++;
    return shader;
}

/* Marks the shaders whose rows stay, and lists the paths of the rows that do not. */
static void compare_with_current(struct cache *cache, int64_t tree, const shader_list *shaders,
                                 bool *stays, string_list *ended)
{
    sqlite3_stmt *row = sql_query(cache,
                                  "SELECT " SHADER_COLUMNS " FROM shaders WHERE tree = ?"
                                  " AND last_version = " STILL_CURRENT " ORDER BY path",
                                  VALUES(INTEGER(tree)));

    for (size_t n = 0; sql_next(cache, row);) {
        struct shader old = read_shader(row);

        while (n < shaders->count && strcmp(shaders->at[n].path, old.path) < 0)
            n++;
        if (n < shaders->count && !shaders->at[n].computed &&
            add_to_digest(0, &shaders->at[n]) == add_to_digest(0, &old))
            stays[n++] = true;
        else
            string_list_add(ended, old.path);
    }
}

static void put_version(struct cache *cache, int64_t tree, int64_t version, int64_t run,
                        const shader_list *shaders)
{
    bool *stays = allocate(shaders->count, sizeof *stays);
    string_list ended = {0};

    compare_with_current(cache, tree, shaders, stays, &ended);
    for (size_t i = 0; i < ended.count; i++)
        sql_run(cache,
                "UPDATE shaders SET last_version = ?"
                " WHERE tree = ? AND last_version = " STILL_CURRENT " AND path = ?",
                VALUES(INTEGER(version - 1), INTEGER(tree), TEXT(ended.at[i])));
    for (size_t i = 0; i < shaders->count; i++) {
        const struct shader *s = &shaders->at[i];

        if (!stays[i])
            sql_run(cache,
                    "INSERT INTO shaders (tree, last_version, first_version, computed_in,"
                    " " SHADER_COLUMNS ") VALUES (?, " STILL_CURRENT ", ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    VALUES(INTEGER(tree), INTEGER(version), INTEGER_IF(s->computed, run),
                           TEXT(s->path), TEXT(s->input), TEXT(s->messages), ID(s->result),
                           INTEGER(s->bytes_in), INTEGER_IF(s->has_output, s->bytes_out),
                           TEXT(status_names[lasting_status(s)])));
    }
    sql_run(cache, "UPDATE trees SET version = ? WHERE id = ?",
            VALUES(INTEGER(version), INTEGER(tree)));
    string_list_free(&ended);
    free(stays);
}

void cache_put_run(struct cache *cache, struct run *run, const shader_list *shaders)
{
    int64_t tree = cache_tree(cache, run->out, run->shard, run->shard_count), shared = 0, version;
    struct run_totals t = run_totals(shaders);
    uint64_t digest = 0;
    bool computed = false;

    for (size_t i = 0; i < shaders->count; i++) {
        digest = add_to_digest(digest, &shaders->at[i]);
        computed |= shaders->at[i].computed;
    }
    if (!computed)
        shared = sql_integer(
            cache, "SELECT version FROM runs WHERE tree = ? AND digest = ? ORDER BY id DESC",
            VALUES(INTEGER(tree), INTEGER(digest)));
    version = shared ? shared
                     : sql_integer(cache, "SELECT version + 1 FROM trees WHERE id = ?",
                                   VALUES(INTEGER(tree)));
    run->id = sql_integer(
        cache,
        "INSERT INTO runs (uid, tree, version, digest, label, complete, started, nanoseconds,"
        " total, optimized, cached, invalid, unsupported, fallback, failed, written, bytes_in,"
        " bytes_out) VALUES (coalesce(?, random()), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
        " ?) RETURNING id",
        VALUES(ID(run->uid), INTEGER(tree), INTEGER(version), INTEGER(digest), TEXT(run->label),
               INTEGER(run->complete), INTEGER(run->started), INTEGER(run->nanoseconds),
               INTEGER(t.total), INTEGER(t.counts[STATUS_OPTIMIZED]),
               INTEGER(t.counts[STATUS_CACHED]), INTEGER(t.counts[STATUS_INVALID]),
               INTEGER(t.counts[STATUS_UNSUPPORTED]), INTEGER(t.counts[STATUS_FALLBACK]),
               INTEGER(t.counts[STATUS_FAILED]), INTEGER(run->written), INTEGER(t.bytes_in),
               INTEGER(t.bytes_out)));
    if (!shared)
        put_version(cache, tree, version, run->id, shaders);
}

bool cache_get_run(struct cache *cache, int64_t id, struct run *run, struct string_store *strings)
{
    sqlite3_stmt *row =
        sql_query(cache,
                  "SELECT uid, out, label, shard, shard_count, complete, started, nanoseconds,"
                  " written FROM runs JOIN trees ON trees.id = tree WHERE runs.id = ?",
                  VALUES(INTEGER(id)));

    if (!sql_next(cache, row))
        return false;
    *run = (struct run){.id = id,
                        .uid = sqlite3_column_int64(row, 0),
                        .out = store_string(strings, column_text(row, 1)),
                        .label = store_string(strings, column_text(row, 2)),
                        .shard = (uint32_t)column_count(row, 3),
                        .shard_count = (uint32_t)column_count(row, 4),
                        .complete = column_count(row, 5),
                        .started = sqlite3_column_int64(row, 6),
                        .nanoseconds = column_count(row, 7),
                        .written = column_count(row, 8)};
    sqlite3_reset(row);
    return true;
}

/* From SHADER_COLUMNS and then whether it was computed. */
static struct shader keep_shader(sqlite3_stmt *row, struct string_store *strings)
{
    struct shader shader = read_shader(row);

    shader.path = store_string(strings, shader.path);
    shader.input = store_string(strings, shader.input);
    shader.messages = store_string(strings, shader.messages);
    shader.computed = column_count(row, 7);
    if (shader.status == STATUS_OPTIMIZED && !shader.computed)
        shader.status = STATUS_CACHED;
    return shader;
}

void cache_get_shaders(struct cache *cache, int64_t run, shader_list *shaders,
                       struct string_store *strings)
{
    sqlite3_stmt *row =
        sql_query(cache, "SELECT " SHADER_COLUMNS ", computed FROM run_shaders WHERE run = ?",
                  VALUES(INTEGER(run)));

    while (sql_next(cache, row))
        LIST_PUSH(shaders, keep_shader(row, strings));
}

void cache_get_past(struct cache *cache, int64_t run, const char *path, past_list *past,
                    struct string_store *strings)
{
    /* CROSS JOIN has the tree's shaders searched once, where run_shaders would for each run. */
    sqlite3_stmt *row =
        sql_query(cache,
                  "SELECT " SHADER_COLUMNS ", computed_in IS r.id, r.id FROM shaders s"
                  " CROSS JOIN (SELECT id, tree, version FROM runs) r"
                  " WHERE s.tree = (SELECT tree FROM runs WHERE id = ?1) AND path = ?2"
                  " AND r.tree = s.tree AND r.version BETWEEN first_version AND last_version"
                  " AND r.id <= ?1 ORDER BY r.id",
                  VALUES(INTEGER(run), TEXT(path)));

    while (sql_next(cache, row))
        LIST_PUSH(past,
                  (struct past_shader){sqlite3_column_int64(row, 8), keep_shader(row, strings)});
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct shader *)a)->path, ((const struct shader *)b)->path);
}

void shaders_sort(shader_list *shaders)
{
    LIST_SORT(shaders, by_path);
}

void cache_trim_history(struct cache *cache)
{
    sql_script(cache,
               "DELETE FROM shaders WHERE NOT EXISTS (SELECT 1 FROM runs r"
               " WHERE r.tree = shaders.tree AND r.version BETWEEN first_version AND last_version);"
               "DELETE FROM trees WHERE NOT EXISTS (SELECT 1 FROM runs WHERE tree = trees.id)"
               " AND NOT EXISTS (SELECT 1 FROM files WHERE tree = trees.id)");
}
