/* vec.h: growable arrays in an arena. A zeroed vector is empty. */
#ifndef SPVMILL_BASE_VEC_H
#define SPVMILL_BASE_VEC_H

#include <stdint.h>

#include "base/arena.h"

#define VEC(type)                 \
    struct {                      \
        type *at;                 \
        uint32_t count, capacity; \
    }

typedef VEC(uint32_t) u32vec;

void *vec_grow(struct arena *arena, void *items, size_t item_size, uint32_t count,
               uint32_t *capacity, size_t extra);

/* Makes room for `extra` more items. Pointers to items go stale. */
#define VEC_RESERVE(arena, vec, extra)                                                    \
    ((vec)->capacity - (vec)->count < (extra)                                             \
         ? (void)((vec)->at = vec_grow(arena, (vec)->at, sizeof *(vec)->at, (vec)->count, \
                                       &(vec)->capacity, extra))                          \
         : (void)0)

/* The item must not be computed by code that changes the vector. */
#define VEC_PUSH(arena, vec, ...) \
    (VEC_RESERVE(arena, vec, 1), (vec)->at[(vec)->count] = (__VA_ARGS__), (void)(vec)->count++)
#define VEC_POP(vec) ((vec)->at[--(vec)->count])
#define VEC_LAST(vec) ((vec)->at[(vec)->count - 1])

static inline void u32vec_push(struct arena *arena, u32vec *vec, uint32_t item)
{
    VEC_PUSH(arena, vec, item);
}

static inline void u32vec_append(struct arena *arena, u32vec *vec, const uint32_t *items,
                                 uint32_t count)
{
    if (count == 0)
        return;
    VEC_RESERVE(arena, vec, count);
    memcpy(vec->at + vec->count, items, count * sizeof *items);
    vec->count += count;
}

/* Declares `item` and gives it each value of a u32vec, those pushed meanwhile too. */
#define VEC_EACH(item, vec)            \
    for (uint32_t item##_at = 0, item; \
         item##_at < (vec)->count && ((item) = (vec)->at[item##_at], 1); item##_at++)

#endif
