/* numbers.c: between constants, bits and the host's doubles. */
#include "fold/numbers.h"

#include <float.h>
#include <math.h>

enum { HALF_FRACTION_BITS = 10, HALF_BIAS = 15, HALF_INFINITY = 0x7C00, HALF_NAN = 0x7E00 };
#define HALF_MIN 0x1p-14
#define HALF_MAX 65504.0

static bool read_lane(const struct ir *ir, uint32_t value, uint64_t *bits)
{
    *bits = constant_is_scalar(ir, value) ? constant_bits(ir, value) : 0;
    return constant_is_scalar(ir, value) || ir_op(ir, value) == SpvOpUndef ||
           ir_op(ir, value) == SpvOpConstantNull;
}

bool numbers_read(const struct ir *ir, uint32_t value, struct numbers *numbers)
{
    bool is_composite = ir_op(ir, value) == SpvOpConstantComposite;

    numbers->format = format_of_value(ir, value);
    for (uint32_t i = 0; i < numbers->format.lanes; i++)
        if (!read_lane(ir, is_composite ? ir_arg(ir, value, i) : value, &numbers->bits[i]))
            return false;
    return numbers->format.kind != NUMBER_NONE;
}

uint32_t numbers_constant(struct ir *ir, uint32_t type, const uint64_t *bits)
{
    uint32_t lanes = type_lanes(ir, type);
    uint32_t elements[MAX_LANES] = {0};

    for (uint32_t i = 0; i < lanes; i++)
        elements[i] = constant_scalar(ir, type_scalar(ir, type), bits[i]);
    return ir_op(ir, type) == SpvOpTypeVector ? constant_composite(ir, type, lanes, elements)
                                              : elements[0];
}

static double half_decode(uint64_t bits)
{
    uint32_t fraction = (uint32_t)(bits & low_bits(HALF_FRACTION_BITS));
    int exponent = (int)((bits & HALF_INFINITY) >> HALF_FRACTION_BITS);
    double size;

    if ((bits & HALF_INFINITY) == HALF_INFINITY)
        size = fraction ? NAN : INFINITY;
    else if (exponent)
        size = ldexp(fraction | 1 << HALF_FRACTION_BITS, exponent - HALF_BIAS - HALF_FRACTION_BITS);
    else
        size = ldexp(fraction, 1 - HALF_BIAS - HALF_FRACTION_BITS);
    return bits & sign_bit(16) ? -size : size;
}

double float_decode(uint64_t bits, uint32_t width)
{
    uint32_t word = (uint32_t)bits;
    float single;
    double number;

    if (width == 16)
        return half_decode(bits);
    memcpy(&single, &word, sizeof single);
    memcpy(&number, &bits, sizeof number);
    return width == 32 ? single : number;
}

/* The exponent of the last place of a half of this size. */
static int half_unit(double size)
{
    return ilogb(fmax(size, HALF_MIN)) - HALF_FRACTION_BITS;
}

double float_round(double number, uint32_t width)
{
    if (width == 64 || !isfinite(number))
        return number;
    if (width == 32)
        return (float)number;
    int unit = half_unit(fabs(number));
    double rounded = ldexp(nearbyint(ldexp(number, -unit)), unit);
    return fabs(rounded) > HALF_MAX ? copysign(INFINITY, number) : rounded;
}

static uint64_t half_encode(double number)
{
    uint64_t sign = signbit(number) ? sign_bit(16) : 0;

    if (!isfinite(number))
        return sign | (isnan(number) ? HALF_NAN : HALF_INFINITY);
    int unit = half_unit(fabs(number));
    /* The leading bit of a normal number adds one to the exponent. */
    int exponent = unit + HALF_FRACTION_BITS + HALF_BIAS - 1;
    return sign |
           (((uint64_t)exponent << HALF_FRACTION_BITS) + (uint64_t)ldexp(fabs(number), -unit));
}

uint64_t float_encode(double number, uint32_t width)
{
    uint64_t bits;
    uint32_t word;

    if (width == 16)
        return half_encode(float_round(number, 16));
    if (width == 64) {
        memcpy(&bits, &number, sizeof bits);
        return bits;
    }
    float single = (float)number;
    memcpy(&word, &single, sizeof word);
    return word;
}

bool float_is_denormal(double number, uint32_t width)
{
    return number != 0 && fabs(number) < (width == 16 ? HALF_MIN : width == 32 ? FLT_MIN : DBL_MIN);
}
