/* vec.c: growing a vector. */
#include "base/vec.h"

void *vec_grow(struct arena *arena, void *items, size_t item_size, uint32_t count,
               uint32_t *capacity, size_t extra)
{
    uint64_t needed = (uint64_t)count + extra;
    uint64_t grown = *capacity ? (uint64_t)*capacity * 2 : 16;

    if (grown < needed)
        grown = needed;
    if (grown > UINT32_MAX || grown > SIZE_MAX / 2 / item_size)
        arena_escape(arena, ESCAPE_NO_MEMORY);
    *capacity = (uint32_t)grown;
    return arena_grow(arena, items, count * item_size, (size_t)grown * item_size);
}
