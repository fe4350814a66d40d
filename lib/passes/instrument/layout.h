/* layout.h: where the parts of a value in a buffer are, by its decorations. */
#ifndef SPVMILL_PASSES_INSTRUMENT_LAYOUT_H
#define SPVMILL_PASSES_INSTRUMENT_LAYOUT_H

#include "ir/ir.h"

/* A type, with what the struct around it says about the matrices in it. */
struct laid_type {
    uint32_t type;
    uint32_t matrix_stride; /* or 0 */
    bool row_major;
};

struct member_layout {
    uint32_t offset;
    struct laid_type laid;
};

/* The members of the structs that were asked about. Start it as {ir}. */
struct layouts {
    struct ir *ir;
    struct map firsts; /* by struct: a place in `members` */
    /* Before those of each struct, a copy of the one that is last in memory. */
    VEC(struct member_layout) members;
};

struct member_layout layout_member(struct layouts *l, uint32_t type, uint32_t member);

/* Goes from an array, a matrix or a vector to its element. Returns the bytes between two. */
uint32_t layout_enter_element(const struct ir *ir, struct laid_type *laid);

/* The offset of a value's last byte. An array whose length is not known counts as one element. */
uint32_t layout_last_byte(struct layouts *l, struct laid_type laid);

/* Offsets stop at UINT32_MAX, which is past the end of any buffer. */
static inline uint32_t layout_advance(uint32_t offset, uint32_t index, uint32_t stride)
{
    uint64_t sum = offset + (uint64_t)index * stride;

    return sum < UINT32_MAX ? (uint32_t)sum : UINT32_MAX;
}

#endif
