/* map.c: open addressing with linear probing, at most half full. */
#include "base/map.h"

static struct map_slot *find(const struct map *map, uint64_t key)
{
    uint32_t at = (uint32_t)(hash_mix(0, key ^ key >> 29) >> 32);

    for (;; at++) {
        struct map_slot *slot = &map->slots[at & (map->capacity - 1)];

        if (!slot->used || slot->key == key)
            return slot;
    }
}

static void grow(struct arena *arena, struct map *map)
{
    struct map old = *map;

    if (old.capacity > UINT32_MAX / 2)
        arena_escape(arena, ESCAPE_NO_MEMORY);
    map->capacity = old.capacity ? old.capacity * 2 : 32;
    map->slots = ARENA_ZERO(arena, struct map_slot, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].used)
            *find(map, old.slots[i].key) = old.slots[i];
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->capacity ? find(map, key)->value : 0;
}

uint32_t *map_put(struct arena *arena, struct map *map, uint64_t key)
{
    if (map->count >= map->capacity / 2)
        grow(arena, map);
    struct map_slot *slot = find(map, key);
    if (!slot->used) {
        *slot = (struct map_slot){.key = key, .used = 1};
        map->count++;
    }
    return &slot->value;
}
