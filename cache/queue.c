/* queue.c: keeps the queue's items, and a copy of each one's module. */
#include "cache/queue.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "cache/sql.h"

void cache_enqueue(struct cache *cache, const struct result *result, const char *path,
                   const char *flags, const struct buffer *module)
{
    const struct result_facts *facts = &result->facts;

    /* An insert that is ignored would still use up an id. */
    if (sql_run(cache,
                "INSERT INTO queue (input_hash, verdict, rule, path, flags, messages, bytes,"
                " queued) SELECT ?1, ?2, ?3, ?, ?, ?, ?, ? WHERE NOT EXISTS"
                " (SELECT 1 FROM queue WHERE input_hash = ?1 AND verdict = ?2 AND rule = ?3)",
                VALUES(HASH(facts->input_hash), TEXT(verdict_text(facts->verdict)),
                       TEXT(facts->rule), TEXT(path), TEXT(flags), TEXT(result->messages.bytes),
                       INTEGER(module->size), INTEGER(time(NULL)))) > 0)
        sql_run(cache, "INSERT OR IGNORE INTO queue_modules VALUES (?, ?)",
                VALUES(HASH(facts->input_hash), BYTES(module->bytes, module->size)));
}

#define SELECT_ITEMS                                                                     \
    "SELECT id, path, verdict, rule, state, flags, messages, coalesce(note, ''), bytes," \
    " length(reduced), test_runs FROM queue "
#define BY_RULE "ORDER BY count(*) OVER (PARTITION BY rule) DESC, rule, id"
#define UNFINISHED "state IN ('waiting', 'running')"

static char *column_copy(sqlite3_stmt *row, int column)
{
    return format_string("%s", column_text(row, column) ? column_text(row, column) : "");
}

queue_items cache_list_queue(struct cache *cache, enum queue_choice choice)
{
    static const char *const queries[] = {
        [QUEUE_ALL] = SELECT_ITEMS BY_RULE,
        [QUEUE_UNFINISHED] = SELECT_ITEMS "WHERE " UNFINISHED " ORDER BY attempts, id",
        [QUEUE_DONE] = SELECT_ITEMS "WHERE state = 'done' " BY_RULE,
    };
    sqlite3_stmt *row = sql_query(cache, queries[choice], NULL);
    queue_items items = {0};

    while (sql_next(cache, row))
        LIST_PUSH(&items, (struct queue_item){
                              sqlite3_column_int64(row, 0), column_copy(row, 1),
                              column_copy(row, 2), column_copy(row, 3), column_copy(row, 4),
                              column_copy(row, 5), column_copy(row, 6), column_copy(row, 7),
                              column_count(row, 8), column_count(row, 9), column_count(row, 10)});
    return items;
}

void queue_items_free(queue_items *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const struct queue_item *item = &items->at[i];
        char *const strings[] = {item->path,  item->verdict,  item->rule, item->state,
                                 item->flags, item->messages, item->note};

        for (size_t n = 0; n < LENGTH_OF(strings); n++)
            free(strings[n]);
    }
    free(items->at);
}

string_list item_flags(const struct queue_item *item)
{
    string_list flags = {0};

    for (const char *line = item->flags; *(line += strspn(line, "\n"));) {
        int length = (int)strcspn(line, "\n");

        LIST_PUSH(&flags, format_string("%.*s", length, line));
        line += length;
    }
    return flags;
}

bool item_is_invalid(const struct queue_item *item)
{
    return strcmp(item->verdict, verdict_text(SPVMILL_INVALID)) == 0 ||
           strcmp(item->verdict, verdict_text(SPVMILL_UNSUPPORTED)) == 0;
}

static void get_module(struct cache *cache, const char *sql, int64_t id, struct buffer *module)
{
    sqlite3_stmt *row = sql_query(cache, sql, VALUES(INTEGER(id)));

    buffer_clear(module);
    while (sql_next(cache, row))
        column_bytes(row, 0, module);
}

void cache_get_reduced(struct cache *cache, int64_t id, struct buffer *reduced)
{
    get_module(cache, "SELECT reduced FROM queue WHERE id = ?", id, reduced);
}

/* Returns a descriptor that holds the byte at `id`, or -1. The lock belongs to the descriptor, not
 * to the process, so it also keeps threads apart. */
static int lock_item(struct cache *cache, int64_t id)
{
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
    char *path = format_string("%s-workers", sqlite3_db_filename(cache->db, "main"));
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, cache->identity.st_mode & 0666);
    bool locked = fd >= 0 && fcntl(fd, F_OFD_SETLK, &byte) == 0;

    if (!locked && (fd < 0 || (errno != EAGAIN && errno != EACCES)))
        cache_fail(cache, "cannot lock %s: %s", path, strerror(errno));
    if (!locked && fd >= 0)
        close(fd);
    free(path);
    return locked ? fd : -1;
}

bool cache_claim(struct cache *cache, int64_t id, struct queue_claim *claim, struct buffer *module)
{
    *claim = (struct queue_claim){id, cache->error ? -1 : lock_item(cache, id)};
    if (claim->lock < 0)
        return false;
    if (sql_run(cache,
                "UPDATE queue SET state = 'running', attempts = attempts + 1"
                " WHERE id = ? AND " UNFINISHED,
                VALUES(INTEGER(id))) > 0) {
        get_module(cache,
                   "SELECT data FROM queue JOIN queue_modules USING (input_hash) WHERE id = ?", id,
                   module);
        if (!cache->error)
            return true;
    }
    close(claim->lock);
    return false;
}

void cache_finish(struct cache *cache, struct queue_claim claim, const struct buffer *reduced,
                  uint64_t test_runs, const char *note)
{
    sql_run(cache,
            "UPDATE queue SET state = ?, reduced = ?, finished = ?, test_runs = ?, note = ?"
            " WHERE id = ? AND state = 'running'",
            VALUES(TEXT(reduced ? "done" : "failed"),
                   BYTES(reduced ? reduced->bytes : NULL, reduced ? reduced->size : 0),
                   INTEGER(time(NULL)), INTEGER(test_runs), TEXT(note), INTEGER(claim.id)));
    close(claim.lock);
}

void cache_give_back(struct cache *cache, struct queue_claim claim)
{
    sql_run(cache, "UPDATE queue SET state = 'waiting' WHERE id = ? AND state = 'running'",
            VALUES(INTEGER(claim.id)));
    close(claim.lock);
}
