/* number.h: scalars as bits. A number lies in the low `width` bits, and the rest are zero. */
#ifndef SPVMILL_TESTS_INTERPRETER_NUMBER_H
#define SPVMILL_TESTS_INTERPRETER_NUMBER_H

#include <stdint.h>

static inline uint64_t number_mask(uint32_t width)
{
    return width >= 64 ? UINT64_MAX : (UINT64_C(1) << width) - 1;
}

static inline int64_t number_signed(uint64_t bits, uint32_t width)
{
    uint64_t sign = UINT64_C(1) << (width - 1);

    return (int64_t)((bits ^ sign) - sign);
}

/* For widths of 16, 32 and 64. */
double number_to_real(uint64_t bits, uint32_t width);

/* Rounds once, to the nearest even. Every NaN becomes the same quiet one. */
uint64_t number_from_real(long double real, uint32_t width);

static inline double number_round(double real, uint32_t width)
{
    return number_to_real(number_from_real(real, width), width);
}

double number_least_normal(uint32_t width);

#endif
