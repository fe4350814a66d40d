/* hash.h: 128-bit hashes of content, and sets of 64-bit ids. */
#ifndef SPVMILL_UTIL_HASH_H
#define SPVMILL_UTIL_HASH_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* XXH3-128, in the order of bytes that xxhsum prints. */
struct hash {
    unsigned char bytes[16];
};

struct hash hash_bytes(const void *bytes, size_t size);
struct hash hash_pair(struct hash first, struct hash second);

static inline bool hash_equal(struct hash a, struct hash b)
{
    return memcmp(a.bytes, b.bytes, sizeof a.bytes) == 0;
}

/* The first 63 bits of a hash, and never 0, which stands for none. */
int64_t hash_id(struct hash hash);

/* Adds bytes to a 64-bit hash. */
uint64_t hash_more(uint64_t hash, const void *bytes, size_t size);

/* The same for a string, which may be NULL. */
uint64_t hash_more_text(uint64_t hash, const char *text);

/* A table from ids that are hashes, and not 0, to numbers. A zeroed one is empty; free its `slots`.
 */
struct id_map {
    struct id_slot {
        uint64_t id;
        size_t value;
    } * slots;
    size_t count, capacity;
};

/* The value of `id`, or 0. */
size_t id_map_get(const struct id_map *map, uint64_t id);

/* Where the value of `id` is kept, which is 0 for a new one. Good until the next id_map_put. */
size_t *id_map_put(struct id_map *map, uint64_t id);

#endif
