/* queue.c: keeps the queue's items, and a copy of each one's module. */
#include "cache/queue.h"

#include <time.h>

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
