/* symbols.c: open addressing with linear probing, at most half full. */
#include "spirv/symbols.h"

#include "base/map.h"

static uint32_t hash_chars(const char *chars, uint32_t length)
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

static void grow(struct arena *arena, struct symbols *symbols)
{
    if (symbols->capacity > UINT32_MAX / 4)
        arena_escape(arena, ESCAPE_NO_MEMORY);
    symbols->capacity = symbols->capacity ? symbols->capacity * 4 : 256;
    symbols->slots = ARENA_ZERO(arena, uint32_t, symbols->capacity);
    for (uint32_t i = 0; i < symbols->list.count; i++) {
        uint32_t at = symbols->list.at[i].hash;

        while (symbols->slots[at & (symbols->capacity - 1)])
            at++;
        symbols->slots[at & (symbols->capacity - 1)] = i + 1;
    }
}

struct symbol *symbols_enter(struct arena *arena, struct symbols *symbols, const char *chars,
                             uint32_t length)
{
    uint32_t hash = hash_chars(chars, length);

    if (symbols->list.count >= symbols->capacity / 2)
        grow(arena, symbols);
    for (uint32_t at = hash;; at++) {
        uint32_t *slot = &symbols->slots[at & (symbols->capacity - 1)];

        if (!*slot) {
            VEC_PUSH(arena, &symbols->list, (struct symbol){chars, length, hash, 0});
            *slot = symbols->list.count;
            return &VEC_LAST(&symbols->list);
        }
        struct symbol *symbol = &symbols->list.at[*slot - 1];
        if (symbol->hash == hash && symbol->length == length &&
            memcmp(symbol->chars, chars, length) == 0)
            return symbol;
    }
}
