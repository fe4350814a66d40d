/* hash.c: hashing by XXH3, and an open-addressed table. */
#include "util/hash.h"

#include <stdlib.h>
#include <xxhash.h>

#include "util/memory.h"

struct hash hash_bytes(const void *bytes, size_t size)
{
    XXH128_canonical_t canonical;
    struct hash hash;

    XXH128_canonicalFromHash(&canonical, XXH3_128bits(bytes, size));
    memcpy(hash.bytes, canonical.digest, sizeof hash.bytes);
    return hash;
}

struct hash hash_pair(struct hash first, struct hash second)
{
    const struct hash both[] = {first, second};

    return hash_bytes(both, sizeof both);
}

int64_t hash_id(struct hash hash)
{
    uint64_t bits = XXH64_hashFromCanonical((const XXH64_canonical_t *)hash.bytes) >> 1;

    return bits ? (int64_t)bits : 1;
}

uint64_t hash_more(uint64_t hash, const void *bytes, size_t size)
{
    return XXH3_64bits_withSeed(bytes, size, hash);
}

uint64_t hash_more_text(uint64_t hash, const char *text)
{
    return hash_more(hash, text, text ? strlen(text) + 1 : 0);
}

static struct id_slot *find_slot(const struct id_map *map, uint64_t id)
{
    size_t at = (size_t)(id >> 8) & (map->capacity - 1);

    while (map->slots[at].id && map->slots[at].id != id)
        at = (at + 1) & (map->capacity - 1);
    return &map->slots[at];
}

size_t id_map_get(const struct id_map *map, uint64_t id)
{
    return map->capacity ? find_slot(map, id)->value : 0;
}

size_t *id_map_put(struct id_map *map, uint64_t id)
{
    struct id_slot *slot;

    if (map->count * 2 >= map->capacity) {
        struct id_map old = *map;

        map->capacity = old.capacity ? old.capacity * 4 : 64;
        map->slots = allocate(map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++) {
            if (old.slots[i].id)
                *find_slot(map, old.slots[i].id) = old.slots[i];
        }
        free(old.slots);
    }
    slot = find_slot(map, id);
    map->count += !slot->id;
    slot->id = id;
    return &slot->value;
}
