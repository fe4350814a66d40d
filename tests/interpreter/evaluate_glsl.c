/* evaluate_glsl.c: one lane of each GLSL.std.450 instruction that works lane by lane. */
#include "interpreter/scalar.h"

/* These two pass over a NaN, and take -0 to be less than +0. */
static double lesser(double a, double b)
{
    return isnan(a) || b < a || (b == a && signbit(b)) ? b : a;
}

static double greater(double a, double b)
{
    return -lesser(-a, -b);
}

static int64_t clamp_signed(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

static uint64_t clamp_unsigned(uint64_t value, uint64_t least, uint64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* All ones if no bit is set. */
static uint64_t highest_bit(uint64_t bits)
{
    uint64_t position = UINT64_MAX;

    for (; bits; bits >>= 1)
        position++;
    return position;
}

static enum evaluation split_exponent(struct scalar *x)
{
    int exponent = 0;
    double significand = frexp(x->f[0], &exponent);

    undefined_if(x, !isfinite(x->f[0]));
    return give_pair(x, number_from_real(significand, x->width), (uint32_t)exponent);
}

static enum evaluation split_fraction(struct scalar *x)
{
    double whole, fraction = modf(x->f[0], &whole);

    return give_pair(x, number_from_real(fraction, x->width), number_from_real(whole, x->width));
}

static enum evaluation scale(struct scalar *x)
{
    int64_t limit = x->width == 16 ? 16 : x->width == 32 ? 128 : 1024;
    double product = ldexp(x->f[0], (int)clamp_signed(x->s[1], -4 * limit, limit));

    undefined_if(x, x->s[1] > limit || isinf(number_round(product, x->width)));
    /* The result of so small an exponent may be flushed to zero. */
    return x->s[1] < 2 - limit ? give_approximate(x, product) : give_real(x, product);
}

static enum evaluation smooth_step(struct scalar *x)
{
    double t = lesser(greater((x->f[2] - x->f[0]) / (x->f[1] - x->f[0]), 0), 1);

    undefined_if(x, !(x->f[0] < x->f[1]) || isnan(x->f[2]));
    return give_approximate(x, t * t * (3 - 2 * t));
}

static enum evaluation approximate(struct scalar *x)
{
    double a = x->f[0], b = x->f[1], c = x->f[2];

    switch (x->opcode) {
    case GLSLstd450Radians:
        return give_approximate(x, a * (M_PI / 180));
    case GLSLstd450Degrees:
        return give_approximate(x, a * (180 / M_PI));
    case GLSLstd450Sin:
        return give_approximate(x, sin(a));
    case GLSLstd450Cos:
        return give_approximate(x, cos(a));
    case GLSLstd450Tan:
        return give_approximate(x, tan(a));
    case GLSLstd450Asin:
        return give_approximate(x, asin(a));
    case GLSLstd450Acos:
        return give_approximate(x, acos(a));
    case GLSLstd450Atan:
        return give_approximate(x, atan(a));
    case GLSLstd450Sinh:
        return give_approximate(x, sinh(a));
    case GLSLstd450Cosh:
        return give_approximate(x, cosh(a));
    case GLSLstd450Tanh:
        return give_approximate(x, tanh(a));
    case GLSLstd450Asinh:
        return give_approximate(x, asinh(a));
    case GLSLstd450Acosh:
        return give_approximate(x, acosh(a));
    case GLSLstd450Atanh:
        return give_approximate(x, atanh(a));
    case GLSLstd450Exp:
        return give_approximate(x, exp(a));
    case GLSLstd450Exp2:
        return give_approximate(x, exp2(a));
    case GLSLstd450Log:
        return give_approximate(x, log(a));
    case GLSLstd450Log2:
        return give_approximate(x, log2(a));
    case GLSLstd450Sqrt:
        return give_approximate(x, sqrt(a));
    case GLSLstd450InverseSqrt:
        return give_approximate(x, 1 / sqrt(a));
    case GLSLstd450Atan2:
        undefined_if(x, a == 0 && b == 0);
        return give_approximate(x, atan2(a, b));
    case GLSLstd450Pow:
        undefined_if(x, a < 0 || (a == 0 && b <= 0));
        return give_approximate(x, pow(a, b));
    case GLSLstd450Fma:
        return give_approximate(x, fma(a, b, c));
    case GLSLstd450FMix:
        return give_approximate(x, a * (1 - c) + b * c);
    case GLSLstd450SmoothStep:
        return smooth_step(x);
    default:
        return EVALUATED_NOTHING;
    }
}

static enum evaluation exact_real(struct scalar *x)
{
    double a = x->f[0], b = x->f[1], c = x->f[2];

    switch (x->opcode) {
    case GLSLstd450Round:
        undefined_if(x, fabs(a - trunc(a)) == 0.5);
        return give_real(x, rint(a));
    case GLSLstd450RoundEven:
        return give_real(x, rint(a));
    case GLSLstd450Trunc:
        return give_real(x, trunc(a));
    case GLSLstd450Floor:
        return give_real(x, floor(a));
    case GLSLstd450Ceil:
        return give_real(x, ceil(a));
    case GLSLstd450Fract:
        return give_real(x, a - floor(a));
    case GLSLstd450FAbs:
        return give_real(x, fabs(a));
    case GLSLstd450FSign:
        undefined_if(x, isnan(a));
        return a == 0 && signbit(a) ? give_approximate(x, a) : give_real(x, (a > 0) - (a < 0));
    case GLSLstd450Step:
        return give_real(x, b < a ? 0 : 1);
    case GLSLstd450FMin:
    case GLSLstd450NMin:
        undefined_if(x, x->opcode == GLSLstd450FMin && !isnan(a) != !isnan(b));
        return give_real(x, lesser(a, b));
    case GLSLstd450FMax:
    case GLSLstd450NMax:
        undefined_if(x, x->opcode == GLSLstd450FMax && !isnan(a) != !isnan(b));
        return give_real(x, greater(a, b));
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        undefined_if(x,
                     b > c || (x->opcode == GLSLstd450FClamp && (isnan(a) || isunordered(b, c))));
        return give_real(x, lesser(greater(a, b), c));
    case GLSLstd450Ldexp:
        return scale(x);
    case GLSLstd450FrexpStruct:
        return split_exponent(x);
    case GLSLstd450ModfStruct:
        return split_fraction(x);
    default:
        return approximate(x);
    }
}

enum evaluation evaluate_glsl_scalar(struct scalar *x)
{
    const uint64_t *u = x->u;
    const int64_t *s = x->s;

    switch (x->opcode) {
    case GLSLstd450SAbs:
        return give_bits(x, s[0] < 0 ? 0 - u[0] : u[0]);
    case GLSLstd450SSign:
        return give_bits(x, (uint64_t)clamp_signed(s[0], -1, 1));
    case GLSLstd450UMin:
        return give_bits(x, u[1] < u[0] ? u[1] : u[0]);
    case GLSLstd450UMax:
        return give_bits(x, u[1] > u[0] ? u[1] : u[0]);
    case GLSLstd450SMin:
        return give_bits(x, s[1] < s[0] ? u[1] : u[0]);
    case GLSLstd450SMax:
        return give_bits(x, s[1] > s[0] ? u[1] : u[0]);
    case GLSLstd450UClamp:
        undefined_if(x, u[1] > u[2]);
        return give_bits(x, clamp_unsigned(u[0], u[1], u[2]));
    case GLSLstd450SClamp:
        undefined_if(x, s[1] > s[2]);
        return give_bits(x, (uint64_t)clamp_signed(s[0], s[1], s[2]));
    case GLSLstd450FindILsb:
        return give_bits(x, highest_bit(u[0] & (0 - u[0])));
    case GLSLstd450FindUMsb:
        return give_bits(x, highest_bit(u[0]));
    case GLSLstd450FindSMsb:
        return give_bits(x, highest_bit((uint64_t)(s[0] < 0 ? ~s[0] : s[0])));
    default:
        return exact_real(x);
    }
}
