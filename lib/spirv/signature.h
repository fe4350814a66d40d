/* signature.h: the operand types that the third column of opcodes.tsv asks for. */
#ifndef SPVMILL_SPIRV_SIGNATURE_H
#define SPVMILL_SPIRV_SIGNATURE_H

#include <stdint.h>

/* Each type is in exactly one of the one-bit classes. */
enum type_class {
    TYPE_BOOL = 1 << 0,
    TYPE_INT = 1 << 1,
    TYPE_FLOAT = 1 << 2,
    TYPE_BOOLVEC = 1 << 3, /* vectors include OpTypeVectorIdEXT */
    TYPE_INTVEC = 1 << 4,
    TYPE_FLOATVEC = 1 << 5,
    TYPE_MATRIX = 1 << 6,
    TYPE_INTCOOP = 1 << 7, /* cooperative matrices, KHR or NV */
    TYPE_FLOATCOOP = 1 << 8,
    TYPE_ARRAY = 1 << 9,
    TYPE_RUNTIME_ARRAY = 1 << 10,
    TYPE_STRUCT = 1 << 11,
    TYPE_POINTER = 1 << 12, /* typed or untyped */
    TYPE_VOID = 1 << 13,
    TYPE_FUNCTION = 1 << 14,
    TYPE_IMAGE = 1 << 15,
    TYPE_SAMPLER = 1 << 16,
    TYPE_SAMPLED_IMAGE = 1 << 17,
    TYPE_ACCELERATION = 1 << 18,
    TYPE_RAY_QUERY = 1 << 19,
    TYPE_HIT_OBJECT = 1 << 20, /* NV or EXT */
    TYPE_EVENT = 1 << 21,
    TYPE_DEVICE_EVENT = 1 << 22,
    TYPE_QUEUE = 1 << 23,
    TYPE_PIPE = 1 << 24,
    TYPE_RESERVE_ID = 1 << 25,
    TYPE_TENSOR = 1 << 26,
    TYPE_OTHER = 1 << 27,

    TYPE_BOOLS = TYPE_BOOL | TYPE_BOOLVEC,
    TYPE_INTS = TYPE_INT | TYPE_INTVEC,
    TYPE_FLOATS = TYPE_FLOAT | TYPE_FLOATVEC,
    TYPE_NUMBER = TYPE_INT | TYPE_FLOAT,
    TYPE_NUMBERS = TYPE_INTS | TYPE_FLOATS,
    TYPE_SCALAR = TYPE_BOOL | TYPE_NUMBER,
    TYPE_VECTOR = TYPE_BOOLVEC | TYPE_INTVEC | TYPE_FLOATVEC,
    TYPE_COOP = TYPE_INTCOOP | TYPE_FLOATCOOP,
    TYPE_ARRAYS = TYPE_ARRAY | TYPE_RUNTIME_ARRAY,
    TYPE_COMPOSITE = TYPE_VECTOR | TYPE_MATRIX | TYPE_COOP | TYPE_ARRAYS | TYPE_STRUCT,
    TYPE_ANY = (TYPE_OTHER << 1) - 1,
};

enum term_flag {
    TERM_SAME_TYPE = 1 << 0,
    TERM_SAME_WIDTH = 1 << 1,
    TERM_SAME_COUNT = 1 << 2,
    TERM_SAME_COMPONENT = 1 << 3,
    TERM_IS_COMPONENT = 1 << 4, /* the type is the other's component type */
    TERM_UNSIGNED = 1 << 5,
    TERM_CONST = 1 << 6,
    TERM_PTR = 1 << 7, /* a pointer; the rest of the term is about what it points to */
};

/* What the type of one operand must be. Zero asks for nothing. */
struct signature_term {
    uint32_t classes; /* enum type_class */
    uint32_t counts;  /* bit n allows n components */
    uint8_t widths;   /* the widths allowed, each divided by 8, or-ed together */
    uint8_t flags;    /* enum term_flag */
    uint8_t other;    /* what the flags compare with: 0 is the result, n is operand n */

    /* The classes that fit with no further look: of another type than the result's, and of that. */
    uint32_t enough[2];
};

#define TERM_LIKENESS (TERM_SAME_TYPE | TERM_SAME_WIDTH | TERM_SAME_COUNT | TERM_SAME_COMPONENT)
#define TERM_ENOUGH(classes, asks_more) ((asks_more) ? 0 : (classes) ? (classes) : TYPE_ANY)
/* clang-format off */
#define SIGNATURE_TERM(classes, counts, widths, flags, other) \
    {classes, counts, widths, flags, other,                   \
     {TERM_ENOUGH(classes, (counts) | (widths) | (flags)),    \
      TERM_ENOUGH(classes, (counts) | (widths) | (other) | ((flags) & ~TERM_LIKENESS))}}
/* clang-format on */

#endif
