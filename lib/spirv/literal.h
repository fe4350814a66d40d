/* literal.h: numbers as assembly text, in both directions, whatever the C locale is. */
#ifndef SPVMILL_SPIRV_LITERAL_H
#define SPVMILL_SPIRV_LITERAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum literal_kind {
    LITERAL_NONE, /* not a number, or of a type that has no notation */
    LITERAL_UNSIGNED,
    LITERAL_SIGNED,
    LITERAL_FLOAT,
    LITERAL_FINITE_FLOAT, /* with no infinity, and one NaN */
};

struct literal_format {
    uint8_t kind, width, fraction_bits;
};

#define LITERAL_U32 ((struct literal_format){LITERAL_UNSIGNED, 32, 0})
#define LITERAL_I32 ((struct literal_format){LITERAL_SIGNED, 32, 0})
#define LITERAL_F32 ((struct literal_format){LITERAL_FLOAT, 32, 23})

enum { LITERAL_MAX_CHARS = 40 };

/* The format of the constants of a type, from the words of the instruction that declares it. */
struct literal_format literal_format_of(const uint32_t *type_words);

/* Values are as a module holds them: a narrow signed integer is extended to fill its words. */
bool literal_is_canonical(struct literal_format format, uint64_t bits);

/* Returns NULL, or what is wrong with the text. */
const char *literal_parse(struct literal_format format, const char *chars, size_t length,
                          uint64_t *bits);

/* These write at most LITERAL_MAX_CHARS and no terminator, and return the end. */
char *literal_print(char *out, struct literal_format format, uint64_t bits);
char *literal_print_decimal(char *out, uint64_t value);

#endif
