/* symbols.h: a hash table of strings that are kept elsewhere. A zeroed table is empty. */
#ifndef SPVMILL_SPIRV_SYMBOLS_H
#define SPVMILL_SPIRV_SYMBOLS_H

#include "base/map.h"
#include "base/vec.h"

struct symbol {
    const char *chars;
    uint32_t length, hash;
    uint32_t value; /* the user's; 0 in a new symbol */
};

struct symbols {
    VEC(struct symbol) list; /* in the order of entry */
    uint32_t *slots;         /* 1 + a place in `list`, or 0 */
    uint32_t capacity;
};

static inline uint32_t symbols_hash(const char *chars, uint32_t length)
{
    uint64_t hash = length;
    uint64_t chunk = 0;

    if (length < sizeof chunk) {
        for (uint32_t i = 0; i < length; i++)
            chunk = chunk << 8 | (unsigned char)chars[i];
    } else {
        for (uint32_t i = 0; i + sizeof chunk < length; i += sizeof chunk) {
            memcpy(&chunk, chars + i, sizeof chunk);
            hash = hash_mix(hash, chunk);
        }
        memcpy(&chunk, chars + length - sizeof chunk, sizeof chunk);
    }
    hash = hash_mix(hash, chunk);
    return (uint32_t)(hash_mix(0, hash ^ hash >> 32) >> 32);
}

/* Finds or adds a string, which must outlast the table. The result is good until the next call. */
struct symbol *symbols_enter(struct arena *arena, struct symbols *symbols, const char *chars,
                             uint32_t length);

#endif
