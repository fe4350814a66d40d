/* number.c: floats of each width to and from their bits. */
#include "interpreter/number.h"

#include <float.h>
#include <math.h>

union single {
    float real;
    uint32_t bits;
};

union wide {
    double real;
    uint64_t bits;
};

static double half_to_real(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double fraction = (double)(bits & 1023);
    double magnitude = exponent == 31  ? (fraction == 0 ? INFINITY : NAN)
                       : exponent == 0 ? ldexp(fraction, -24)
                                       : ldexp(fraction + 1024, exponent - 25);

    return bits & 0x8000 ? -magnitude : magnitude;
}

static uint64_t half_from_real(long double real)
{
    uint64_t sign = signbit(real) ? 0x8000 : 0;
    long double magnitude = fabsl(real);

    if (magnitude >= 65520)
        return sign | 0x7C00;
    int exponent = magnitude < number_least_normal(16) ? -14 : ilogbl(magnitude);
    /* The leading one, and any carry from rounding, add to the exponent field. */
    uint64_t steps = (uint64_t)rintl(ldexpl(magnitude, 10 - exponent));
    return sign | (((uint64_t)(exponent + 14) << 10) + steps);
}

double number_to_real(uint64_t bits, uint32_t width)
{
    if (width == 16)
        return half_to_real(bits);
    return width == 32 ? (union single){.bits = (uint32_t)bits}.real
                       : (union wide){.bits = bits}.real;
}

uint64_t number_from_real(long double real, uint32_t width)
{
    if (isnan(real))
        return width == 16 ? 0x7E00 : width == 32 ? 0x7FC00000 : UINT64_C(0x7FF8) << 48;
    if (width == 16)
        return half_from_real(real);
    return width == 32 ? (union single){.real = (float)real}.bits
                       : (union wide){.real = (double)real}.bits;
}

double number_least_normal(uint32_t width)
{
    return width == 16 ? 0x1p-14 : width == 32 ? FLT_MIN : DBL_MIN;
}
