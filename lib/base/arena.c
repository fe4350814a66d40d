/* arena.c: the chunks behind an arena. */
#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/pages.h"

#ifdef ARENA_HAS_FENCES
#include <sanitizer/asan_interface.h>

void *arena_alloc_fenced(struct arena *arena, size_t byte_size)
{
    void *start = (arena_alloc)(arena, byte_size + ARENA_ALIGNMENT);

    ASAN_UNPOISON_MEMORY_REGION(start, byte_size);
    return start;
}

#define fence_off(start, byte_size) ASAN_POISON_MEMORY_REGION(start, (size_t)(byte_size))
#else
#define fence_off(start, byte_size) ((void)0)
#endif

struct arena_chunk {
    struct arena_chunk *next;
    size_t byte_size;
    size_t bytes_before; /* in use in the older chunks */
    _Alignas(ARENA_ALIGNMENT) char bytes[];
};

enum {
#ifdef ARENA_HAS_FENCES
    CHUNK_BYTES = 1 << 15, /* AddressSanitizer is slow to hand out large blocks */
#else
    CHUNK_BYTES = 1 << 20,
#endif
    /* Fresh pages cost more than the work on a small module, so a reset keeps this much. */
    KEPT_BYTES = 64 << 20,
    /* From here on the TLB cannot hold a module's tables in small pages, and the huge page that
     * each of them leaves partly unused is a small share. */
    HUGE_CHUNK_BYTES = 32 << 20,
};

void arena_escape(struct arena *arena, enum escape why)
{
    longjmp(*arena->escape, (int)why);
}

static size_t bytes_in_use(const struct arena *arena)
{
    return arena->used ? arena->used->bytes_before + (size_t)(arena->next - arena->used->bytes) : 0;
}

static void set_end(struct arena *arena)
{
    struct arena_chunk *chunk = arena->used;

    if (chunk && arena->limit && arena->limit - chunk->bytes_before < chunk->byte_size)
        arena->end = chunk->bytes + (arena->limit - chunk->bytes_before);
    else
        arena->end = chunk ? chunk->bytes + chunk->byte_size : NULL;
}

void arena_limit(struct arena *arena, size_t byte_size)
{
    arena->limit = byte_size ? bytes_in_use(arena) + byte_size : 0;
    set_end(arena);
}

/* The smallest spare chunk that is large enough, or NULL. */
static struct arena_chunk *take_spare(struct arena *arena, size_t byte_size)
{
    struct arena_chunk **best = NULL;

    for (struct arena_chunk **link = &arena->spare; *link; link = &(*link)->next)
        if ((*link)->byte_size >= byte_size && (!best || (*link)->byte_size < (*best)->byte_size))
            best = link;
    if (!best)
        return NULL;
    struct arena_chunk *chunk = *best;
    *best = chunk->next;
    return chunk;
}

void *arena_alloc_chunk(struct arena *arena, size_t byte_size)
{
    size_t bytes_before = bytes_in_use(arena);

    if (arena->limit && byte_size > arena->limit - bytes_before)
        arena_escape(arena, ESCAPE_OVER_LIMIT);
    struct arena_chunk *chunk = take_spare(arena, byte_size);
    if (!chunk) {
        size_t chunk_size = CHUNK_BYTES;

        if (byte_size > SIZE_MAX / 4)
            arena_escape(arena, ESCAPE_NO_MEMORY);
        while (chunk_size < byte_size)
            chunk_size *= 2;
        chunk = malloc(sizeof *chunk + chunk_size);
        if (!chunk)
            arena_escape(arena, ESCAPE_NO_MEMORY);
        if (chunk_size >= HUGE_CHUNK_BYTES)
            pages_prefer_huge(chunk, sizeof *chunk + chunk_size);
        chunk->byte_size = chunk_size;
        fence_off(chunk->bytes, chunk_size);
    }
    chunk->next = arena->used;
    chunk->bytes_before = bytes_before;
    arena->used = chunk;
    arena->next = chunk->bytes + byte_size;
    set_end(arena);
    return chunk->bytes;
}

void *arena_grow(struct arena *arena, const void *old, size_t old_byte_size, size_t new_byte_size)
{
    void *grown = arena_alloc(arena, new_byte_size);

    return old_byte_size ? memcpy(grown, old, old_byte_size) : grown;
}

bool arena_holds(const struct arena *arena, const void *pointer)
{
    for (const struct arena_chunk *chunk = arena->used; chunk; chunk = chunk->next)
        if ((uintptr_t)pointer - (uintptr_t)chunk->bytes < chunk->byte_size)
            return true;
    return false;
}

void arena_release(struct arena *arena, struct arena_mark mark)
{
    while (arena->used != mark.used) {
        struct arena_chunk *chunk = arena->used;

        fence_off(chunk->bytes, arena->next - chunk->bytes);
        arena->used = chunk->next;
        arena->next = arena->used ? arena->used->bytes + arena->used->byte_size : NULL;
        chunk->next = arena->spare;
        arena->spare = chunk;
    }
    fence_off(mark.next, arena->next - mark.next);
    arena->next = mark.next;
    set_end(arena);
}

static void keep_at_most(struct arena *arena, size_t byte_size)
{
    arena->limit = 0;
    arena_release(arena, (struct arena_mark){0});
    for (struct arena_chunk **link = &arena->spare; *link;) {
        struct arena_chunk *chunk = *link;

        if (chunk->byte_size <= byte_size) {
            byte_size -= chunk->byte_size;
            link = &chunk->next;
        } else {
            *link = chunk->next;
            free(chunk);
        }
    }
}

void arena_reset(struct arena *arena)
{
    keep_at_most(arena, KEPT_BYTES);
}

void arena_destroy(struct arena *arena)
{
    keep_at_most(arena, 0);
}
