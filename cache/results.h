/* results.h: what a pipeline made of an input, and the outputs that go with it. */
#ifndef SPVMILL_CACHE_RESULTS_H
#define SPVMILL_CACHE_RESULTS_H

#include "cache/cache.h"
#include "cache/codec.h"
#include "spvmill.h"

/* It holds no pointer, so that it can pass from one process to another. */
struct result_facts {
    spvmill_status verdict;
    struct hash key, input_hash, output_hash; /* the result's id is hash_id(key) */
    int64_t pipeline;
    uint64_t bytes_in, bytes_out, instructions_in, instructions_out, nanoseconds;
    char rule[128]; /* of the first message */
    char stage[32]; /* the entry points' execution model, "Mixed", or "" */
};

struct result {
    struct result_facts facts;
    struct buffer messages;
    struct buffer passes; /* "NAME:NANOSECONDS,REMOVED,CHANGED", with spaces between them */
    struct buffer rules;  /* "NAME:HITS", likewise */
};

static inline bool status_has_output(spvmill_status verdict)
{
    return verdict == SPVMILL_OK || verdict == SPVMILL_FALLBACK;
}

/* As the tables have it: "ok", "fallback", "invalid", "unsupported" or "failed". */
const char *verdict_text(spvmill_status verdict);

void result_set_statistics(struct result *result, const spvmill_statistics *statistics);
void result_free(struct result *result);

/* `flags` has one on each line. */
void cache_put_pipeline(struct cache *cache, int64_t id, const char *flags, struct hash build);
void cache_put_result(struct cache *cache, const struct result *result);
void cache_put_output(struct cache *cache, struct hash hash, const struct buffer *packed);

enum lookup { LOOKUP_MISSING, LOOKUP_FOUND, LOOKUP_DAMAGED, LOOKUP_NO_MEMORY };

bool cache_has_results(struct cache *cache);

/* Fills in what a run needs: the verdict, the hashes, the sizes in bytes and the messages. */
enum lookup cache_get_result(struct cache *cache, int64_t id, struct result *result);

/* What it finds has been checked against the result's hash. */
enum lookup cache_get_output(struct cache *cache, struct codec *codec,
                             const struct result_facts *facts, struct buffer *words);

#endif
