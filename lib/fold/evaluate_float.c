/* evaluate_float.c: one lane of a float instruction.
 *
 * Each step is done in double and rounded to the width. For the basic operations that is the
 * correctly rounded result, since a double has more than twice a float's digits.
 *
 * What the driver may decide is left to it: a NaN result, a denormal that it may flush, an inexact
 * result when it rounds toward zero, and the cases that the specification leaves open.
 */
#include <math.h>

#include "fold/numbers.h"

#define PI 3.14159265358979323846

static double checked(struct calculation *calc, double number)
{
    if (float_is_denormal(number, calc->width) && !(calc->modes.keeps_denormals & calc->width))
        calc->failed = true;
    return number;
}

/* `exact` says whether the double is the true result. */
static double rounded(struct calculation *calc, double number, bool exact)
{
    double result = float_round(number, calc->width);

    if (calc->modes.rounds_to_zero & calc->width && (!exact || result != number))
        calc->failed = true;
    checked(calc, number);
    return result;
}

static double only_if(struct calculation *calc, bool defined, double number)
{
    calc->failed |= !defined;
    return number;
}

double calc_read(struct calculation *calc, uint64_t bits)
{
    return checked(calc, float_decode(bits, calc->width));
}

uint64_t calc_write(struct calculation *calc, double number)
{
    return float_encode(only_if(calc, !isnan(number), checked(calc, number)), calc->width);
}

double calc_add(struct calculation *calc, double a, double b)
{
    double sum = a + b;

    return rounded(calc, sum, sum - a == b && sum - b == a);
}

/* Whether a * b is just `product`. The error of a tiny product would itself underflow. */
static bool is_product(double a, double b, double product)
{
    return fma(a, b, -product) == 0 && (a == 0 || b == 0 || fabs(product) > 0x1p-900);
}

double calc_multiply(struct calculation *calc, double a, double b)
{
    return rounded(calc, a * b, is_product(a, b, a * b));
}

double calc_divide(struct calculation *calc, double a, double b)
{
    return rounded(calc, a / b, is_product(a / b, b, a));
}

double calc_sqrt(struct calculation *calc, double a)
{
    return rounded(calc, sqrt(a), is_product(sqrt(a), sqrt(a), a));
}

/* Drivers compute a - b * floor(a / b), which is off by a whole `b` if the quotient rounds up to a
 * whole number, and whose zero is always positive. */
static double modulo(struct calculation *calc, double a, double b, bool takes_divisor_sign)
{
    double rest = fmod(a, b);
    double quotient = float_round(a / b, calc->width);

    if (rest == 0)
        return only_if(calc, !signbit(takes_divisor_sign ? b : a) && isfinite(b), 0);
    only_if(calc, isfinite(b) && quotient != trunc(quotient), rest);
    return takes_divisor_sign && (rest < 0) != (b < 0) ? calc_add(calc, rest, b) : rest;
}

static double min_or_max(struct calculation *calc, double a, double b, bool is_min, bool skips_nan)
{
    if (isnan(a) || isnan(b))
        return only_if(calc, skips_nan, isnan(a) ? b : a);
    return only_if(calc, a != b || !signbit(a) == !signbit(b), (b < a) == is_min ? b : a);
}

static double clamp(struct calculation *calc, double x, double least, double most, bool skips_nan)
{
    double raised = min_or_max(calc, x, least, false, skips_nan);

    return only_if(calc, least <= most, min_or_max(calc, raised, most, true, skips_nan));
}

static double mix(struct calculation *calc, double x, double y, double a)
{
    return calc_add(calc, calc_multiply(calc, x, calc_add(calc, 1, -a)), calc_multiply(calc, y, a));
}

static double smooth_step(struct calculation *calc, double low, double high, double x)
{
    double t = calc_divide(calc, calc_add(calc, x, -low), calc_add(calc, high, -low));

    only_if(calc, low < high && !isnan(t), t);
    t = t <= 0 ? 0 : fmin(t, 1);
    return calc_multiply(calc, calc_multiply(calc, t, t), calc_add(calc, 3, -2 * t));
}

/* The driver chooses whether to fuse it. */
static double multiply_add(struct calculation *calc, double a, double b, double c)
{
    double apart = calc_add(calc, calc_multiply(calc, a, b), c);

    return only_if(calc, apart == float_round(fma(a, b, c), calc->width), apart);
}

static double scale(struct calculation *calc, double x, struct number exponent)
{
    int64_t power = (int64_t)sign_extend(exponent.bits, exponent.width);
    int64_t most = calc->width == 16 ? 16 : calc->width == 32 ? 128 : 1024;

    if (power > most || power < 2 - most)
        return only_if(calc, false, x);
    double result =
        rounded(calc, ldexp(x, (int)power), !float_is_denormal(ldexp(x, (int)power), 64));
    return only_if(calc, isfinite(result), result);
}

/* Either neighbour is a right result for a number that no half holds: this is the nearer. */
static double quantize(struct calculation *calc, double x)
{
    double half = float_round(x, 16);

    if (float_is_denormal(x, 16))
        return only_if(calc, half == 0 || float_is_denormal(half, 16), copysign(0, x));
    return only_if(calc, half == x || !calc->modes.rounds_to_zero, half);
}

/* Outside its domain a function gives NaN, which is never folded. */
static double transcendental(uint32_t op, double a, double b)
{
    /* clang-format off */
    switch (op) {
    case IR_GLSL(Radians):     return a * (PI / 180);
    case IR_GLSL(Degrees):     return a * (180 / PI);
    case IR_GLSL(Sin):         return sin(a);
    case IR_GLSL(Cos):         return cos(a);
    case IR_GLSL(Tan):         return tan(a);
    case IR_GLSL(Asin):        return asin(a);
    case IR_GLSL(Acos):        return acos(a);
    case IR_GLSL(Atan):        return atan(a);
    case IR_GLSL(Sinh):        return sinh(a);
    case IR_GLSL(Cosh):        return cosh(a);
    case IR_GLSL(Tanh):        return tanh(a);
    case IR_GLSL(Asinh):       return asinh(a);
    case IR_GLSL(Acosh):       return acosh(a);
    case IR_GLSL(Atanh):       return fabs(a) < 1 ? atanh(a) : NAN;
    case IR_GLSL(Atan2):       return a != 0 || b > 0 ? atan2(a, b) : NAN;
    case IR_GLSL(Pow):         return a > 0 || (a == 0 && b > 0) ? pow(fabs(a), b) : NAN;
    case IR_GLSL(Exp):         return exp(a);
    case IR_GLSL(Exp2):        return exp2(a);
    case IR_GLSL(Log):         return log(a);
    case IR_GLSL(Log2):        return log2(a);
    case IR_GLSL(InverseSqrt): return 1 / sqrt(a);
    default:                   return NAN;
    }
    /* clang-format on */
}

static double arithmetic(struct calculation *calc, uint32_t op, double a, double b, double c)
{
    /* clang-format off */
    switch (op) {
    case SpvOpFAdd:              return calc_add(calc, a, b);
    case SpvOpFSub:              return calc_add(calc, a, -b);
    case SpvOpVectorTimesScalar:
    case SpvOpFMul:              return calc_multiply(calc, a, b);
    case SpvOpFDiv:              return calc_divide(calc, a, b);
    case SpvOpFRem:              return modulo(calc, a, b, false);
    case SpvOpFMod:              return modulo(calc, a, b, true);
    case SpvOpFNegate:           return -a;
    case SpvOpQuantizeToF16:     return quantize(calc, a);
    case IR_GLSL(FAbs):          return fabs(a);
    case IR_GLSL(FSign):         return only_if(calc, a > 0 || a < 0 || (a == 0 && !signbit(a)), (a > 0) - (a < 0));
    case IR_GLSL(Floor):         return floor(a);
    case IR_GLSL(Ceil):          return ceil(a);
    case IR_GLSL(Trunc):         return trunc(a);
    case IR_GLSL(Round):         return only_if(calc, fabs(a - trunc(a)) != 0.5, round(a));
    case IR_GLSL(RoundEven):     return nearbyint(a);
    case IR_GLSL(Fract):         return calc_add(calc, a, -floor(a));
    case IR_GLSL(Sqrt):          return calc_sqrt(calc, a);
    case IR_GLSL(FMin):          return min_or_max(calc, a, b, true, false);
    case IR_GLSL(FMax):          return min_or_max(calc, a, b, false, false);
    case IR_GLSL(NMin):          return min_or_max(calc, a, b, true, true);
    case IR_GLSL(NMax):          return min_or_max(calc, a, b, false, true);
    case IR_GLSL(FClamp):        return clamp(calc, a, b, c, false);
    case IR_GLSL(NClamp):        return clamp(calc, a, b, c, true);
    case IR_GLSL(FMix):          return mix(calc, a, b, c);
    case IR_GLSL(Step):          return only_if(calc, !isunordered(a, b), b < a ? 0 : 1);
    case IR_GLSL(SmoothStep):    return smooth_step(calc, a, b, c);
    case IR_GLSL(Fma):           return multiply_add(calc, a, b, c);
    default:                     return rounded(calc, transcendental(op, a, b), false);
    }
    /* clang-format on */
}

static bool test(struct calculation *calc, uint32_t op, double a, double b)
{
    /* clang-format off */
    switch (op) {
    case SpvOpIsNan:                  return isnan(a);
    case SpvOpIsInf:                  return isinf(a);
    case SpvOpIsFinite:               return isfinite(a);
    case SpvOpIsNormal:               return isnormal(a) && !float_is_denormal(a, calc->width);
    case SpvOpOrdered:                return !isunordered(a, b);
    case SpvOpUnordered:              return isunordered(a, b);
    case SpvOpFOrdEqual:              return a == b;
    case SpvOpFUnordEqual:            return !islessgreater(a, b);
    case SpvOpLessOrGreater:
    case SpvOpFOrdNotEqual:           return islessgreater(a, b);
    case SpvOpFUnordNotEqual:         return a != b;
    case SpvOpFOrdLessThan:           return a < b;
    case SpvOpFUnordLessThan:         return !(a >= b);
    case SpvOpFOrdGreaterThan:        return a > b;
    case SpvOpFUnordGreaterThan:      return !(a <= b);
    case SpvOpFOrdLessThanEqual:      return a <= b;
    case SpvOpFUnordLessThanEqual:    return !(a > b);
    case SpvOpFOrdGreaterThanEqual:   return a >= b;
    case SpvOpFUnordGreaterThanEqual: return !(a < b);
    case SpvOpSignBitSet:             return signbit(only_if(calc, !isnan(a), a));
    default:                          return only_if(calc, false, 0) != 0;
    }
    /* clang-format on */
}

static double from_integer(struct calculation *calc, struct number a, bool is_signed)
{
    bool negative = is_signed && a.bits & sign_bit(a.width);
    uint64_t size = negative ? 0 - sign_extend(a.bits, a.width) : a.bits;
    /* By way of a double, 64 bits would be rounded twice. */
    double number = calc->width == 32 ? (float)size : (double)size;

    return rounded(calc, negative ? -number : number, number < 0x1p64 && (uint64_t)number == size);
}

static bool to_integer(double a, bool is_signed, struct number *result)
{
    double limit = ldexp(1, (int)result->width - is_signed);
    double whole = trunc(a);

    if (!(whole < limit && whole >= (is_signed ? -limit : 0)))
        return false;
    result->bits = (whole < 0 ? 0 - (uint64_t)-whole : (uint64_t)whole) & low_bits(result->width);
    return true;
}

bool evaluate_float(struct float_modes modes, uint32_t op, const struct number *args,
                    struct number *result)
{
    struct calculation calc = {modes, result->width, false};

    if (op == SpvOpConvertSToF || op == SpvOpConvertUToF) {
        result->bits = calc_write(&calc, from_integer(&calc, args[0], op == SpvOpConvertSToF));
        return !calc.failed;
    }
    calc.width = args[0].width;
    double a = calc_read(&calc, args[0].bits);

    if (op == SpvOpConvertFToS || op == SpvOpConvertFToU)
        return to_integer(a, op == SpvOpConvertFToS, result);
    if (op == SpvOpFConvert) {
        calc.width = result->width;
        result->bits = calc_write(&calc, rounded(&calc, a, true));
    } else if (op == IR_GLSL(Ldexp)) {
        result->bits = calc_write(&calc, scale(&calc, a, args[1]));
    } else if (result->width == 1) {
        result->bits = test(&calc, op, a, calc_read(&calc, args[1].bits));
    } else {
        double b = calc_read(&calc, args[1].bits);

        result->bits =
            calc_write(&calc, arithmetic(&calc, op, a, b, calc_read(&calc, args[2].bits)));
    }
    return !calc.failed;
}
