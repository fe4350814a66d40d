/* sql.h: how the files of this folder run statements, and what else they share.
 * Nothing outside it includes this. */
#ifndef SPVMILL_CACHE_SQL_H
#define SPVMILL_CACHE_SQL_H

#include <sqlite3.h>
#include <sys/stat.h>

#include "cache/cache.h"

enum {
    CACHE_APPLICATION_ID = 0x5350564D, /* "SPVM" */
    CACHE_SCHEMA_VERSION = 1,
    LOCK_POLL_MS = 2,
    ROWS_AT_ONCE = 5000, /* between yields */
};

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

struct cache {
    sqlite3 *db;
    char *path;
    struct stat identity; /* of the file that was opened */
    char *error;
    bool damaged;
    LIST(struct prepared) statements;
};

/* Records a failure, unless there was an earlier one. */
FORMAT_AT(2) void cache_fail(struct cache *cache, const char *format, ...);

/* Whether an SQLite call succeeded. Records the failure if not. */
bool sql_check(struct cache *cache, int code);

/* Within a long job: commits, lets processes that wait for the lock have it, and begins again. */
void cache_yield(struct cache *cache);

/* WAL mode needs memory that all the file's users share, so it cannot work there. */
bool is_on_network(const char *path);

/* Makes the tables of a new cache, or migrates those of an older version. */
void schema_update(struct cache *cache);

/* A statement's parameter. Text and bytes are borrowed until the statement ends. */
struct sql_value {
    enum { VALUE_END, VALUE_NULL, VALUE_INTEGER, VALUE_TEXT, VALUE_BYTES } type;
    int64_t number; /* the integer, or the size of the bytes */
    const void *pointer;
};

#define INTEGER(n)                        \
    {                                     \
        VALUE_INTEGER, (int64_t)(n), NULL \
    }
#define INTEGER_IF(known, n)                                     \
    {                                                            \
        (known) ? VALUE_INTEGER : VALUE_NULL, (int64_t)(n), NULL \
    }
#define ID(id) INTEGER_IF(id, id)
#define TEXT(text)            \
    {                         \
        VALUE_TEXT, 0, (text) \
    }
#define TEXT_IF_ANY(text) TEXT((text) && *(text) ? (text) : NULL)
#define BYTES(bytes, size)                    \
    {                                         \
        VALUE_BYTES, (int64_t)(size), (bytes) \
    }
#define HASH(hash) BYTES((hash).bytes, sizeof(hash).bytes)
#define NO_VALUES          \
    {                      \
        VALUE_END, 0, NULL \
    }
#define VALUES(...) ((const struct sql_value[]){__VA_ARGS__, NO_VALUES})

/* Starts a statement; NULL after a failure. `sql` must be static, since it is prepared only once.
 * `values` are VALUES(...), or NULL. */
sqlite3_stmt *sql_query(struct cache *cache, const char *sql, const struct sql_value *values);

/* Steps to the next row. Whoever stops before the last must call sqlite3_reset. */
bool sql_next(struct cache *cache, sqlite3_stmt *query);

/* Runs a statement to its end, and returns how many rows it changed. */
int64_t sql_run(struct cache *cache, const char *sql, const struct sql_value *values);

/* The first column of the first row; 0 if there is none, or it is NULL. */
int64_t sql_integer(struct cache *cache, const char *sql, const struct sql_value *values);

/* Runs several statements that have no parameters. */
void sql_script(struct cache *cache, const char *sql);

/* NULL for NULL. It lasts until the next step. */
static inline const char *column_text(sqlite3_stmt *row, int column)
{
    return (const char *)sqlite3_column_text(row, column);
}

static inline uint64_t column_count(sqlite3_stmt *row, int column)
{
    return (uint64_t)sqlite3_column_int64(row, column);
}

/* Replaces the contents of `out`, and reads NULL as empty. */
void column_bytes(sqlite3_stmt *row, int column, struct buffer *out);

/* All zero if the column holds no hash. */
struct hash column_hash(sqlite3_stmt *row, int column);

#endif
