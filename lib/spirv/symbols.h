/* symbols.h: a hash table of strings that are kept elsewhere. A zeroed table is empty. */
#ifndef SPVMILL_SPIRV_SYMBOLS_H
#define SPVMILL_SPIRV_SYMBOLS_H

#include "base/vec.h"

struct symbol {
    const char *chars;
    uint32_t length, hash;
    uint32_t value; /* the user's; 0 in a new symbol */
};

struct symbols {
    VEC(struct symbol) list; /* in the order of entry */
    uint32_t *slots;         /* 1 + a place in `list`, or 0 */
    uint32_t capacity;
};

/* Finds or adds a string, which must outlast the table. The result is good until the next call. */
struct symbol *symbols_enter(struct arena *arena, struct symbols *symbols, const char *chars,
                             uint32_t length);

#endif
