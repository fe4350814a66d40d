/* map.h: a hash table from 64-bit keys to 32-bit values. A zeroed map is empty.
 * It cannot be iterated, so no result can depend on hash order.
 */
#ifndef SPVMILL_BASE_MAP_H
#define SPVMILL_BASE_MAP_H

#include <stdint.h>

#include "base/arena.h"

struct map_slot {
    uint64_t key;
    uint32_t value, used;
};

struct map {
    struct map_slot *slots;
    uint32_t count, capacity; /* the capacity is 0 or a power of two */
};

/* Adds a word to a hash. The high bits of the result are the good ones. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    return ((hash << 23 | hash >> 41) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
}

static inline uint64_t map_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

/* The value of `key`, or 0. */
PURE uint32_t map_get(const struct map *map, uint64_t key);

/* Where the value of `key` is kept, which is 0 for a new key. Good until the next map_put. */
uint32_t *map_put(struct arena *arena, struct map *map, uint64_t key);

#endif
