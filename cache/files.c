/* files.c: stores and lists the records of files, each with a checksum. */
#include "cache/files.h"

#include "cache/sql.h"

#define RECORDS_OF_FOLDER                   \
    "SELECT path, record, input FROM files" \
    " WHERE tree = (SELECT id FROM trees WHERE out = ? AND shard_count = 1)"

struct stored_record {
    struct file_record record;
    uint64_t checksum;
};

static uint64_t checksum(const char *path, const struct file_record *record)
{
    return hash_more_text(hash_more(0, record, sizeof *record), path);
}

string_list cache_folders_with_files(struct cache *cache)
{
    sqlite3_stmt *row = sql_query(
        cache, "SELECT out FROM trees WHERE EXISTS (SELECT 1 FROM files WHERE tree = id)", NULL);
    string_list folders = {0};

    while (sql_next(cache, row)) {
        if (column_text(row, 0))
            string_list_add(&folders, column_text(row, 0));
    }
    return folders;
}

char *cache_folder_with_file(struct cache *cache, const char *path, const char *input)
{
    sqlite3_stmt *row = sql_query(cache,
                                  "SELECT out FROM trees CROSS JOIN files ON tree = id"
                                  " WHERE path = ? AND input = ? ORDER BY id DESC LIMIT 1",
                                  VALUES(TEXT(path), TEXT(input)));
    char *folder = NULL;

    while (sql_next(cache, row))
        folder = column_text(row, 0) ? allocated(strdup(column_text(row, 0))) : NULL;
    return folder;
}

size_t cache_each_file(struct cache *cache, const char *out, const char *first, const char *last,
                       file_visitor *visit, void *user)
{
    sqlite3_stmt *row =
        first ? sql_query(cache, RECORDS_OF_FOLDER " AND path BETWEEN ? AND ? ORDER BY path",
                          VALUES(TEXT(out), TEXT(first), TEXT(last)))
              : sql_query(cache, RECORDS_OF_FOLDER " ORDER BY path", VALUES(TEXT(out)));
    size_t damaged = 0;

    while (sql_next(cache, row)) {
        const char *path = column_text(row, 0);
        const void *bytes = sqlite3_column_blob(row, 1);
        struct stored_record stored = {0};

        if (bytes && sqlite3_column_bytes(row, 1) == sizeof stored)
            memcpy(&stored, bytes, sizeof stored);
        if (!path || stored.checksum != checksum(path, &stored.record))
            damaged++;
        else if (visit)
            visit(user, path, column_text(row, 2), &stored.record);
    }
    return damaged;
}

void cache_put_file(struct cache *cache, int64_t tree, const char *path, const char *input,
                    const struct file_record *record)
{
    struct stored_record stored;

    if (!record) {
        sql_run(cache, "DELETE FROM files WHERE tree = ? AND path = ?",
                VALUES(INTEGER(tree), TEXT(path)));
        return;
    }
    stored = (struct stored_record){*record, checksum(path, record)};
    sql_run(cache, "INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?)",
            VALUES(INTEGER(tree), TEXT(path), BYTES(&stored, sizeof stored),
                   INTEGER(record->result), TEXT(input)));
}
