/* sql.c: prepares, binds and steps statements, and keeps the first error. */
#include "cache/sql.h"

void cache_fail(struct cache *cache, const char *format, ...)
{
    struct buffer cause = {0};
    va_list args;

    if (cache->error)
        return;
    va_start(args, format);
    buffer_vprintf(&cause, format, args);
    va_end(args);
    cache->error = cause.bytes;
}

bool sql_check(struct cache *cache, int code)
{
    int kind = code & 0xFF, system_error = cache->db ? sqlite3_system_errno(cache->db) : 0;
    const char *cause =
        sqlite3_errcode(cache->db) == kind ? sqlite3_errmsg(cache->db) : sqlite3_errstr(code);

    if (kind == SQLITE_OK || kind == SQLITE_ROW || kind == SQLITE_DONE)
        return true;
    if (!cache->error)
        cache->damaged = kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB;
    if (system_error && (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN))
        cache_fail(cache, "%s (%s)", cause, strerror(system_error));
    else
        cache_fail(cache, "%s", cause);
    return false;
}

static sqlite3_stmt *prepare(struct cache *cache, const char *sql)
{
    sqlite3_stmt *statement;
    int code;

    for (size_t i = 0; i < cache->statements.count; i++) {
        if (cache->statements.at[i].sql == sql)
            return cache->statements.at[i].statement;
    }
    code = sqlite3_prepare_v2(cache->db, sql, -1, &statement, NULL);
    if (code != SQLITE_OK) {
        sql_check(cache, code);
        /* The tables are not those that the file's version promises. */
        cache->damaged |= code == SQLITE_ERROR;
        return NULL;
    }
    LIST_PUSH(&cache->statements, (struct prepared){sql, statement});
    return statement;
}

static int bind(sqlite3_stmt *statement, int at, const struct sql_value *value)
{
    switch (value->type) {
    case VALUE_INTEGER:
        return sqlite3_bind_int64(statement, at, value->number);
    case VALUE_TEXT:
        return sqlite3_bind_text(statement, at, value->pointer, -1, SQLITE_STATIC);
    case VALUE_BYTES:
        return sqlite3_bind_blob64(statement, at, value->pointer, (uint64_t)value->number,
                                   SQLITE_STATIC);
    default:
        return sqlite3_bind_null(statement, at);
    }
}

sqlite3_stmt *sql_query(struct cache *cache, const char *sql, const struct sql_value *values)
{
    sqlite3_stmt *statement = cache->error ? NULL : prepare(cache, sql);

    for (int i = 0; statement && values && values[i].type != VALUE_END; i++) {
        int code = bind(statement, i + 1, &values[i]);

        if (code != SQLITE_OK && !sql_check(cache, code))
            return NULL;
    }
    return statement;
}

bool sql_next(struct cache *cache, sqlite3_stmt *query)
{
    int code = cache->error ? SQLITE_DONE : sqlite3_step(query);

    if (code == SQLITE_ROW)
        return true;
    if (code != SQLITE_DONE)
        sql_check(cache, code);
    sqlite3_reset(query);
    return false;
}

int64_t sql_run(struct cache *cache, const char *sql, const struct sql_value *values)
{
    sqlite3_stmt *statement = sql_query(cache, sql, values);

    while (sql_next(cache, statement))
        continue;
    return cache->error ? 0 : sqlite3_changes(cache->db);
}

int64_t sql_integer(struct cache *cache, const char *sql, const struct sql_value *values)
{
    sqlite3_stmt *query = sql_query(cache, sql, values);
    int64_t number;

    if (!sql_next(cache, query))
        return 0;
    number = sqlite3_column_int64(query, 0);
    return sql_check(cache, sqlite3_reset(query)) ? number : 0;
}

void sql_script(struct cache *cache, const char *sql)
{
    if (!cache->error)
        sql_check(cache, sqlite3_exec(cache->db, sql, NULL, NULL, NULL));
}

void column_bytes(sqlite3_stmt *row, int column, struct buffer *out)
{
    const void *bytes = sqlite3_column_blob(row, column);

    buffer_clear(out);
    if (bytes)
        buffer_append(out, bytes, (size_t)sqlite3_column_bytes(row, column));
}

struct hash column_hash(sqlite3_stmt *row, int column)
{
    const void *bytes = sqlite3_column_blob(row, column);
    struct hash hash = {0};

    if (bytes && sqlite3_column_bytes(row, column) == sizeof hash.bytes)
        memcpy(hash.bytes, bytes, sizeof hash.bytes);
    return hash;
}

void cache_begin(struct cache *cache)
{
    sql_run(cache, "BEGIN IMMEDIATE", NULL);
}

void cache_begin_reading(struct cache *cache)
{
    sql_run(cache, "BEGIN", NULL);
}

bool cache_commit(struct cache *cache)
{
    sql_run(cache, "COMMIT", NULL);
    if (cache->error && cache->db && !sqlite3_get_autocommit(cache->db))
        sqlite3_exec(cache->db, "ROLLBACK", NULL, NULL, NULL);
    return !cache->error;
}

void cache_yield(struct cache *cache)
{
    if (cache_commit(cache))
        sqlite3_sleep(2 * LOCK_POLL_MS);
    cache_begin(cache);
}
