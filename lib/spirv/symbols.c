/* symbols.c: open addressing with linear probing, at most half full. */
#include "spirv/symbols.h"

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
    uint32_t hash = symbols_hash(chars, length);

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
