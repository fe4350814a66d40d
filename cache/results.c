/* results.c: stores and finds results and outputs, trusting none without its checksum. */
#include "cache/results.h"

#include <endian.h>
#include <errno.h>
#include <time.h>

#include "cache/sql.h"

static const char *const verdicts[] = {
    [SPVMILL_OK] = "ok",           [SPVMILL_FALLBACK] = "fallback",
    [SPVMILL_INVALID] = "invalid", [SPVMILL_UNSUPPORTED] = "unsupported",
    [SPVMILL_FAILED] = "failed",
};

const char *verdict_text(spvmill_status verdict)
{
    return verdicts[verdict < LENGTH_OF(verdicts) ? verdict : SPVMILL_FAILED];
}

/* SPVMILL_FAILED for any other text. */
static spvmill_status verdict_of_text(const char *text)
{
    for (size_t i = 0; text && i < LENGTH_OF(verdicts); i++) {
        if (strcmp(text, verdicts[i]) == 0)
            return (spvmill_status)i;
    }
    return SPVMILL_FAILED;
}

static void add_number(struct buffer *text, char before, int64_t number)
{
    buffer_append(text, &before, 1);
    buffer_add_number(text, number);
}

static void start_entry(struct buffer *text, const char *name, int64_t number)
{
    if (text->size > 0)
        buffer_add(text, " ");
    buffer_add(text, name);
    add_number(text, ':', number);
}

void result_set_statistics(struct result *result, const spvmill_statistics *statistics)
{
    result->facts.instructions_in = statistics->instructions_in;
    result->facts.instructions_out = statistics->instructions_out;
    buffer_clear(&result->passes);
    buffer_clear(&result->rules);
    for (size_t i = 0; i < statistics->pass_count; i++) {
        const spvmill_pass_statistics *pass = &statistics->passes[i];

        start_entry(&result->passes, pass->name, (int64_t)pass->nanoseconds);
        add_number(&result->passes, ',', pass->instructions_removed);
        add_number(&result->passes, ',', pass->changed);
    }
    for (size_t i = 0; i < statistics->rule_count; i++)
        start_entry(&result->rules, statistics->rules[i].name, statistics->rules[i].hits);
}

void result_free(struct result *result)
{
    buffer_free(&result->messages);
    buffer_free(&result->passes);
    buffer_free(&result->rules);
}

/* Of all that decides what a run writes and says. */
static int64_t checksum(const struct result *result)
{
    const struct result_facts *facts = &result->facts;
    const struct hash hashes[] = {facts->key, facts->input_hash, facts->output_hash};
    const uint64_t sizes[] = {htole64(facts->bytes_in), htole64(facts->bytes_out)};
    uint64_t sum = hash_more_text(0, verdict_text(facts->verdict));

    sum = hash_more(hash_more(sum, hashes, sizeof hashes), sizes, sizeof sizes);
    return (int64_t)hash_more(sum, result->messages.bytes, result->messages.size);
}

void cache_put_pipeline(struct cache *cache, int64_t id, const char *flags, struct hash build)
{
    sql_run(cache, "INSERT OR IGNORE INTO pipelines VALUES (?, ?, ?, lower(hex(?)))",
            VALUES(INTEGER(id), TEXT(flags), TEXT(PACKAGE_VERSION), HASH(build)));
}

void cache_put_result(struct cache *cache, const struct result *result)
{
    const struct result_facts *f = &result->facts;
    bool made = status_has_output(f->verdict);

    sql_run(cache,
            "INSERT OR REPLACE INTO results (id, key, checksum, pipeline, input_hash, verdict,"
            " rule, stage, output, output_hash, bytes_in, bytes_out, instructions_in,"
            " instructions_out, nanoseconds, created, messages, passes, rules)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            VALUES(INTEGER(hash_id(f->key)), HASH(f->key), INTEGER(checksum(result)),
                   INTEGER(f->pipeline), HASH(f->input_hash), TEXT(verdict_text(f->verdict)),
                   TEXT(*f->rule ? f->rule : NULL), TEXT(*f->stage ? f->stage : NULL),
                   INTEGER_IF(made, hash_id(f->output_hash)),
                   BYTES(made ? f->output_hash.bytes : NULL, sizeof f->output_hash.bytes),
                   INTEGER(f->bytes_in), INTEGER_IF(made, f->bytes_out),
                   INTEGER_IF(made, f->instructions_in), INTEGER_IF(made, f->instructions_out),
                   INTEGER(f->nanoseconds), INTEGER(time(NULL)),
                   TEXT_IF_ANY(result->messages.bytes), TEXT_IF_ANY(result->passes.bytes),
                   TEXT_IF_ANY(result->rules.bytes)));
}

void cache_put_output(struct cache *cache, struct hash hash, const struct buffer *packed)
{
    sql_run(cache,
            "INSERT INTO outputs VALUES (?, ?)"
            " ON CONFLICT (id) DO UPDATE SET data = excluded.data WHERE data <> excluded.data",
            VALUES(INTEGER(hash_id(hash)), BYTES(packed->bytes, packed->size)));
}

bool cache_has_results(struct cache *cache)
{
    return sql_integer(cache, "SELECT EXISTS (SELECT 1 FROM results)", NULL);
}

enum lookup cache_get_result(struct cache *cache, int64_t id, struct result *result)
{
    sqlite3_stmt *row = sql_query(cache,
                                  "SELECT checksum, verdict, key, input_hash, output_hash,"
                                  " bytes_in, bytes_out, messages FROM results WHERE id = ?",
                                  VALUES(INTEGER(id)));
    bool sound;

    if (!sql_next(cache, row))
        return LOOKUP_MISSING;
    result->facts = (struct result_facts){.verdict = verdict_of_text(column_text(row, 1)),
                                          .key = column_hash(row, 2),
                                          .input_hash = column_hash(row, 3),
                                          .output_hash = column_hash(row, 4),
                                          .bytes_in = column_count(row, 5),
                                          .bytes_out = column_count(row, 6)};
    column_bytes(row, 7, &result->messages);
    sound = sqlite3_column_int64(row, 0) == checksum(result) && hash_id(result->facts.key) == id;
    sqlite3_reset(row);
    return sound ? LOOKUP_FOUND : LOOKUP_DAMAGED;
}

enum lookup cache_get_output(struct cache *cache, struct codec *codec,
                             const struct result_facts *facts, struct buffer *words)
{
    sqlite3_stmt *row = sql_query(cache, "SELECT data FROM outputs WHERE id = ?",
                                  VALUES(INTEGER(hash_id(facts->output_hash))));
    const void *packed;
    bool sound, starved;

    if (!sql_next(cache, row))
        return LOOKUP_MISSING;
    errno = 0;
    packed = sqlite3_column_blob(row, 0);
    sound = packed &&
            codec_unpack(codec, packed, (size_t)sqlite3_column_bytes(row, 0), facts->bytes_out,
                         words) &&
            hash_equal(hash_bytes(words->bytes, words->size), facts->output_hash);
    starved = errno == ENOMEM;
    sqlite3_reset(row);
    return sound ? LOOKUP_FOUND : starved ? LOOKUP_NO_MEMORY : LOOKUP_DAMAGED;
}
