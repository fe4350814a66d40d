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
    uint32_t shift; /* takes a hash to a place */
    uint32_t spare;
};

/* A short text gets few entries, which are quick to clear. */
static inline struct recent recent_create(struct arena *arena, size_t text_length)
{
    uint32_t bits = text_length < 4000 ? 7 : text_length < 16000 ? 8 : text_length < 64000 ? 9 : 10;

    return (struct recent){ARENA_ZERO(arena, struct recent_entry, 1 << bits), 64 - bits, 0};
}

/* Where the value of a token with this meaning is kept; it is 0 if it is not known, or forgotten.
 * Characters after the token may be read, up to `end`. */
static inline uint32_t *recent_value(struct recent *recent, uint32_t meaning, struct token token,
                                     const char *end)
{
    static const uint64_t masks[2 * RECENT_CHUNKS] = {UINT64_MAX, UINT64_MAX, UINT64_MAX};
    uint32_t tag = meaning << 8 | token.length;
    uint64_t chunks[RECENT_CHUNKS], mask[RECENT_CHUNKS];

    if (token.length > RECENT_CHARS || end - token.chars < RECENT_CHARS) {
        recent->spare = 0;
        return &recent->spare;
    }
    memcpy(chunks, token.chars, RECENT_CHARS);
    memcpy(mask, (const char *)masks + RECENT_CHARS - token.length, RECENT_CHARS);
    uint64_t a = chunks[0] & mask[0], b = chunks[1] & mask[1], c = chunks[2] & mask[2];
    struct recent_entry *entry =
        &recent->entries[hash_mix(b + (c << 7 | c >> 57), a) >> recent->shift];

    if ((entry->chunks[0] ^ a) | (entry->chunks[1] ^ b) | (entry->chunks[2] ^ c) |
        (entry->tag ^ tag))
        *entry = (struct recent_entry){{a, b, c}, tag, 0};
    return &entry->value;
}

#endif
