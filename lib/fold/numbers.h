/* numbers.h: scalars and vectors as plain bits, apart from the IR, and arithmetic on them. */
#ifndef SPVMILL_FOLD_NUMBERS_H
#define SPVMILL_FOLD_NUMBERS_H

#include "ir/constants.h"
#include "ir/types.h"

enum { MAX_LANES = 16, MAX_OPERANDS = 4 };

enum number_kind { NUMBER_NONE, NUMBER_BOOL, NUMBER_INT, NUMBER_FLOAT };

/* A scalar or vector type without its signedness. A Boolean is one bit wide. */
struct format {
    uint8_t kind, width, lanes;
};

/* The bits are zero-extended. */
struct numbers {
    struct format format;
    uint64_t bits[MAX_LANES];
};

/* What the entry points ask of floats. Each field is the union of the widths that it holds for, as
 * 16, 32 and 64 are distinct bits. */
struct float_modes {
    uint8_t keeps_denormals;   /* every entry point does */
    uint8_t flushes_denormals; /* some entry point does */
    uint8_t rounds_to_zero;    /* some entry point does */
};

/* NUMBER_NONE for all else, and for floats that are not IEEE's. */
static inline struct format format_of(const struct ir *ir, uint32_t type)
{
    uint32_t lanes = type_lanes(ir, type);
    uint32_t scalar = type_scalar(ir, type);
    uint32_t op = ir_op(ir, scalar);

    if (lanes > MAX_LANES)
        return (struct format){0};
    if (op == SpvOpTypeBool)
        return (struct format){NUMBER_BOOL, 1, (uint8_t)lanes};
    if (op != SpvOpTypeInt && (op != SpvOpTypeFloat || ir_count(ir, scalar) > 1))
        return (struct format){0};
    uint32_t width = ir_small_literal(ir, scalar, 0);
    if (width > 64 || width < (op == SpvOpTypeInt ? 8 : 16) || !is_power_of_two(width))
        return (struct format){0};
    return (struct format){op == SpvOpTypeInt ? NUMBER_INT : NUMBER_FLOAT, (uint8_t)width,
                           (uint8_t)lanes};
}

static inline struct format format_of_value(const struct ir *ir, uint32_t value)
{
    return format_of(ir, ir_type(ir, value));
}

static inline bool same_format(struct format a, struct format b)
{
    return a.kind == b.kind && a.width == b.width && a.lanes == b.lanes;
}

/* The lowest `width` bits, of 0 to 64. */
static inline uint64_t low_bits(uint64_t width)
{
    return width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
}

static inline uint64_t sign_bit(uint32_t width)
{
    return low_bits(width) ^ low_bits(width) >> 1;
}

static inline uint64_t sign_extend(uint64_t bits, uint32_t width)
{
    return (bits ^ sign_bit(width)) - sign_bit(width);
}

/* Sets all bits below the highest one. */
static inline uint64_t smear_right(uint64_t bits)
{
    for (uint32_t shift = 1; shift < 64; shift *= 2)
        bits |= bits >> shift;
    return bits;
}

/* numbers.c */

/* False unless it is a known scalar or vector. What is undefined reads as zero. */
bool numbers_read(const struct ir *ir, uint32_t value, struct numbers *numbers);
uint32_t numbers_constant(struct ir *ir, uint32_t type, const uint64_t *bits);

double float_decode(uint64_t bits, uint32_t width);
/* To the nearest float of the width, ties to even, in one step. */
double float_round(double number, uint32_t width);
uint64_t float_encode(double number, uint32_t width);
bool float_is_denormal(double number, uint32_t width);

/* Evaluation. Each function takes the result's format in `result`, and fails on an opcode that it
 * does not know and on a result that is undefined or is the driver's to choose. */

struct number {
    uint64_t bits;
    uint32_t width;
};

/* evaluate_integer.c: one lane. Booleans are integers here. */
bool evaluate_integer(uint32_t op, const struct number *args, struct number *result);
/* The high half of a product. */
uint64_t multiply_high(uint64_t a, uint64_t b, uint32_t width, bool is_signed);

/* evaluate_float.c: one lane of an instruction that takes or gives a float. */
bool evaluate_float(struct float_modes modes, uint32_t op, const struct number *args,
                    struct number *result);

/* A calculation in floats of one width, rounded after each step. */
struct calculation {
    struct float_modes modes;
    uint32_t width;
    bool failed;
};

double calc_read(struct calculation *calc, uint64_t bits);
uint64_t calc_write(struct calculation *calc, double number);
double calc_add(struct calculation *calc, double a, double b);
double calc_multiply(struct calculation *calc, double a, double b);
double calc_divide(struct calculation *calc, double a, double b);
double calc_sqrt(struct calculation *calc, double a);

/* evaluate_vector.c: an instruction on scalars and vectors. */
bool evaluate_numbers(struct float_modes modes, uint32_t op, uint32_t count,
                      const struct numbers *const *args, struct numbers *result);

/* One lane of an instruction that gives two results. They may have bits beyond their width. */
bool evaluate_pair(struct float_modes modes, uint32_t op, struct number a, uint64_t b,
                   uint64_t *first, uint64_t *second);

/* evaluate_matrix.c: an instruction on constants that takes or gives a matrix; or 0. */
uint32_t evaluate_matrix(struct ir *ir, struct float_modes modes, uint32_t op, uint32_t type,
                         uint32_t count, const uint32_t *args);

#endif
