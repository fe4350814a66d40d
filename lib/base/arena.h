/* arena.h: memory that is freed all at once.
 *
 * Allocation never returns NULL: it leaves by longjmp to `escape`, which the entry point of the
 * library has set. Code that runs under an arena therefore holds no other resource.
 */
#ifndef SPVMILL_BASE_ARENA_H
#define SPVMILL_BASE_ARENA_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "base/hints.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The value that setjmp returns at `escape`. */
enum escape { ESCAPE_NO_MEMORY = 1, ESCAPE_GAVE_UP, ESCAPE_OVER_LIMIT };

struct arena_chunk;

struct arena {
    char *next, *end;
    struct arena_chunk *used;  /* newest first */
    struct arena_chunk *spare; /* released, and kept for the next module */
    jmp_buf *escape;
    size_t limit; /* on the bytes in use, or 0. `end` is never past it. */
};

struct arena_mark {
    char *next;
    struct arena_chunk *used;
};

enum { ARENA_ALIGNMENT = 16 };

void *arena_alloc_chunk(struct arena *arena, size_t byte_size);

static inline void *arena_alloc(struct arena *arena, size_t byte_size)
{
    /* Never zero, so that the result is never NULL and may be given to memcpy. */
    size_t rounded = (byte_size + ARENA_ALIGNMENT) & ~(size_t)(ARENA_ALIGNMENT - 1);
    char *start = arena->next;

    if (rounded > (size_t)(arena->end - start))
        return arena_alloc_chunk(arena, rounded);
    arena->next = start + rounded;
    return start;
}

static inline void *arena_zalloc(struct arena *arena, size_t byte_size)
{
    return memset(arena_alloc(arena, byte_size), 0, byte_size);
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))
#define ARENA_ZERO(arena, type, count) ((type *)arena_zalloc(arena, sizeof(type) * (size_t)(count)))

/* A larger copy of `old`, which stays readable. The added bytes are not cleared. */
void *arena_grow(struct arena *arena, const void *old, size_t old_byte_size, size_t new_byte_size);

static inline struct arena_mark arena_mark(const struct arena *arena)
{
    return (struct arena_mark){arena->next, arena->used};
}

/* Whether `pointer` is into a chunk that is in use. */
bool arena_holds(const struct arena *arena, const void *pointer);

/* Frees all that was allocated since `mark`. */
void arena_release(struct arena *arena, struct arena_mark mark);

/* Has the next allocations, up to about this size, lie together. Those that follow a release then
 * take the pages that are already in use. */
static inline void arena_expect(struct arena *arena, size_t byte_size)
{
    arena->next = (arena_alloc)(arena, byte_size);
}

/* From now until a reset, an allocation escapes if over `byte_size` more would be in use than are
 * now; 0 lifts the limit. Only what is asked for counts, so earlier use of the arena has no say. */
void arena_limit(struct arena *arena, size_t byte_size);

/* Frees everything, keeping a bounded amount of memory for reuse. */
void arena_reset(struct arena *arena);
void arena_destroy(struct arena *arena);

_Noreturn void arena_escape(struct arena *arena, enum escape why);

/* AddressSanitizer sees a chunk as one block. So under it there is a fence after each allocation,
 * and what has been released cannot be touched. */
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define ARENA_HAS_FENCES
#endif
#endif
#if defined ARENA_HAS_FENCES || defined __SANITIZE_ADDRESS__
#define ARENA_HAS_FENCES
void *arena_alloc_fenced(struct arena *arena, size_t byte_size);
#define arena_alloc(arena, byte_size) arena_alloc_fenced(arena, byte_size)
#define arena_zalloc(arena, byte_size) arena_zalloc_fenced(arena, byte_size)

static inline void *arena_zalloc_fenced(struct arena *arena, size_t byte_size)
{
    return memset(arena_alloc_fenced(arena, byte_size), 0, byte_size);
}
#endif

#endif
