/* as_recent.h: a cache of what the assembler's recent tokens stood for.
 *
 * A text repeats a few names over and over. Each has one possible place here, and is found with
 * no branch on its length, which a processor could not predict.
 */
#ifndef SPVMILL_SPIRV_AS_RECENT_H
#define SPVMILL_SPIRV_AS_RECENT_H

#include <string.h>

#include "base/map.h"
#include "spirv/as_tokens.h"

enum { RECENT_CHUNKS = 3, RECENT_CHARS = RECENT_CHUNKS * 8 };

struct recent_entry {
    uint64_t chunks[RECENT_CHUNKS]; /* the token, filled up with zeros */
    uint32_t tag;                   /* its meaning and its length */
    uint32_t value;
};

struct recent {
    struct recent_entry *entries;
    const char *tail; /* a token before this has RECENT_CHARS to read */
    uint32_t shift;   /* takes a hash to a place */
    uint32_t spare;
};

/* A short text gets few entries, which are quick to clear. */
static inline struct recent recent_create(struct arena *arena, const char *text, size_t length)
{
    uint32_t bits = length < 4000 ? 8 : length < 16000 ? 9 : length < 64000 ? 10 : 11;

    return (struct recent){
        .entries = ARENA_ZERO(arena, struct recent_entry, 1 << bits),
        .tail = length > RECENT_CHARS ? text + length - RECENT_CHARS : text,
        .shift = 64 - bits,
    };
}

static inline uint64_t recent_chunk(struct token token, uint32_t n)
{
    static const uint64_t masks[2 * RECENT_CHUNKS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint64_t chunk, mask;

    memcpy(&chunk, token.chars + n * sizeof chunk, sizeof chunk);
    memcpy(&mask, (const char *)&masks[RECENT_CHUNKS + n] - token.length, sizeof mask);
    return chunk & mask;
}

/* Where the value of a token with this meaning is kept. It is 0 if unknown, or forgotten. */
static inline uint32_t *recent_value(struct recent *recent, uint32_t meaning, struct token token)
{
    uint32_t tag = meaning << 8 | token.length;

    if (token.length > RECENT_CHARS || token.chars >= recent->tail) {
        recent->spare = 0;
        return &recent->spare;
    }
    uint64_t a = recent_chunk(token, 0), b = recent_chunk(token, 1), c = recent_chunk(token, 2);
    struct recent_entry *entry = &recent->entries[hash_mix(0, a + 2 * b + c) >> recent->shift];

    if (entry->chunks[0] != a || entry->chunks[1] != b || entry->chunks[2] != c ||
        entry->tag != tag)
        *entry = (struct recent_entry){{a, b, c}, tag, 0};
    return &entry->value;
}

#endif
