/* evaluate_vector.c: an instruction on whole vectors: lane by lane, or across the lanes. */
#include <math.h>

#include "fold/numbers.h"

static bool each_lane(struct float_modes modes, uint32_t op, uint32_t count,
                      const struct numbers *const *args, struct numbers *result)
{
    bool is_float = op != SpvOpSelect &&
                    (result->format.kind == NUMBER_FLOAT || args[0]->format.kind == NUMBER_FLOAT);

    for (uint32_t lane = 0; lane < result->format.lanes; lane++) {
        struct number in[MAX_OPERANDS] = {0};
        struct number out = {0, result->format.width};

        for (uint32_t i = 0; i < count; i++)
            in[i] = (struct number){args[i]->bits[args[i]->format.lanes > 1 ? lane : 0],
                                    args[i]->format.width};
        if (!(is_float ? evaluate_float(modes, op, in, &out) : evaluate_integer(op, in, &out)))
            return false;
        result->bits[lane] = out.bits;
    }
    return true;
}

/* Lower lanes hold the less significant bits. */
static void regroup(const struct numbers *from, struct numbers *to)
{
    uint32_t piece = min_u32(from->format.width, to->format.width);

    memset(to->bits, 0, sizeof to->bits);
    for (uint32_t at = 0; at < (uint32_t)to->format.width * to->format.lanes; at += piece) {
        uint64_t bits = from->bits[at / from->format.width] >> at % from->format.width;

        to->bits[at / to->format.width] |= (bits & low_bits(piece)) << at % to->format.width;
    }
}

/* One lane of a Pack instruction, in a field of `width` bits. */
static uint64_t pack_lane(struct calculation *calc, uint32_t op, uint64_t bits, uint32_t width)
{
    double x = calc_read(calc, bits);

    if (op == IR_GLSL(PackHalf2x16)) {
        /* The direction of rounding is the driver's choice. */
        calc->failed |= float_round(x, 16) != x || float_is_denormal(x, 16);
        return float_encode(x, 16);
    }
    bool is_signed = op == IR_GLSL(PackSnorm4x8) || op == IR_GLSL(PackSnorm2x16);
    double scaled = calc_multiply(calc, fmin(fmax(x, is_signed ? -1 : 0), 1),
                                  (double)low_bits(width - is_signed));

    calc->failed |= isnan(x) || round(scaled) != nearbyint(scaled);
    return (uint64_t)(int64_t)round(scaled) & low_bits(width);
}

static double unpack_lane(struct calculation *calc, uint32_t op, uint64_t bits, uint32_t width)
{
    if (op == IR_GLSL(UnpackHalf2x16)) {
        calc->failed |= float_is_denormal(float_decode(bits, 16), 16);
        return float_decode(bits, 16);
    }
    bool is_signed = op == IR_GLSL(UnpackSnorm4x8) || op == IR_GLSL(UnpackSnorm2x16);
    int64_t field = (int64_t)(is_signed ? sign_extend(bits, width) : bits);

    return fmax(calc_divide(calc, (double)field, (double)low_bits(width - is_signed)), -1);
}

static bool pack(struct float_modes modes, uint32_t op, const struct numbers *vector,
                 struct numbers *result)
{
    struct calculation calc = {modes, 32, false};
    uint32_t width = 32 / vector->format.lanes;

    result->bits[0] = 0;
    for (uint32_t i = 0; i < vector->format.lanes; i++)
        result->bits[0] |= pack_lane(&calc, op, vector->bits[i], width) << i * width;
    return !calc.failed;
}

static bool unpack(struct float_modes modes, uint32_t op, uint64_t word, struct numbers *result)
{
    struct calculation calc = {modes, 32, false};
    uint32_t width = 32 / result->format.lanes;

    for (uint32_t i = 0; i < result->format.lanes; i++)
        result->bits[i] =
            calc_write(&calc, unpack_lane(&calc, op, word >> i * width & low_bits(width), width));
    return !calc.failed;
}

/* Up to three float vectors of one size; a scalar among them is in lane 0. */
struct geometry {
    struct calculation calc;
    uint32_t lanes;
    double in[3][MAX_LANES], out[MAX_LANES];
};

static double dot(struct geometry *g, const double *a, const double *b)
{
    double sum = calc_multiply(&g->calc, a[0], b[0]);

    for (uint32_t i = 1; i < g->lanes; i++)
        sum = calc_add(&g->calc, sum, calc_multiply(&g->calc, a[i], b[i]));
    return sum;
}

static double length(struct geometry *g, const double *a)
{
    double square = dot(g, a, a);

    g->calc.failed |= isinf(square) != 0;
    return g->lanes == 1 ? fabs(a[0]) : calc_sqrt(&g->calc, square);
}

/* out = p * a - q * b */
static void combine(struct geometry *g, double p, const double *a, double q, const double *b)
{
    for (uint32_t i = 0; i < g->lanes; i++)
        g->out[i] =
            calc_add(&g->calc, calc_multiply(&g->calc, p, a[i]), -calc_multiply(&g->calc, q, b[i]));
}

static void refract(struct geometry *g, const double *incident, const double *normal, double eta)
{
    struct calculation *calc = &g->calc;
    double cosine = dot(g, normal, incident);
    double sine_squared = calc_add(calc, 1, -calc_multiply(calc, cosine, cosine));
    double k = calc_add(calc, 1, -calc_multiply(calc, calc_multiply(calc, eta, eta), sine_squared));

    if (!(k < 0))
        combine(g, eta, incident,
                calc_add(calc, calc_multiply(calc, eta, cosine), calc_sqrt(calc, k)), normal);
}

static void compute_geometry(struct geometry *g, uint32_t op)
{
    struct calculation *calc = &g->calc;
    const double *a = g->in[0];
    const double *b = g->in[1];
    double factor;

    switch (op) {
    case SpvOpDot:
        g->out[0] = dot(g, a, b);
        break;
    case IR_GLSL(Length):
        g->out[0] = length(g, a);
        break;
    case IR_GLSL(Distance):
        combine(g, 1, a, 1, b);
        g->out[0] = length(g, g->out);
        break;
    case IR_GLSL(Normalize):
        factor = length(g, a);
        calc->failed |= factor == 0;
        for (uint32_t i = 0; i < g->lanes; i++)
            g->out[i] = calc_divide(calc, a[i], factor);
        break;
    case IR_GLSL(Cross):
        for (uint32_t i = 0; i < 3; i++)
            g->out[i] = calc_add(calc, calc_multiply(calc, a[(i + 1) % 3], b[(i + 2) % 3]),
                                 -calc_multiply(calc, b[(i + 1) % 3], a[(i + 2) % 3]));
        break;
    case IR_GLSL(FaceForward):
        factor = dot(g, g->in[2], b);
        calc->failed |= isnan(factor) != 0;
        for (uint32_t i = 0; i < g->lanes; i++)
            g->out[i] = factor < 0 ? a[i] : -a[i];
        break;
    case IR_GLSL(Reflect):
        combine(g, 1, a, calc_multiply(calc, 2, dot(g, b, a)), b);
        break;
    default:
        refract(g, a, b, g->in[2][0]);
        break;
    }
}

static bool geometry(struct float_modes modes, uint32_t op, uint32_t count,
                     const struct numbers *const *args, struct numbers *result)
{
    struct geometry g = {.calc = {modes, result->format.width, false},
                         .lanes = args[0]->format.lanes};

    for (uint32_t i = 0; i < count; i++) {
        if (args[i]->format.width != result->format.width)
            return false;
        for (uint32_t lane = 0; lane < args[i]->format.lanes; lane++)
            g.in[i][lane] = calc_read(&g.calc, args[i]->bits[lane]);
    }
    compute_geometry(&g, op);
    for (uint32_t lane = 0; lane < result->format.lanes; lane++)
        result->bits[lane] = calc_write(&g.calc, g.out[lane]);
    return !g.calc.failed;
}

bool evaluate_numbers(struct float_modes modes, uint32_t op, uint32_t count,
                      const struct numbers *const *args, struct numbers *result)
{
    uint32_t true_count = 0;

    switch (op) {
    case SpvOpBitcast:
    case IR_GLSL(PackDouble2x32):
    case IR_GLSL(UnpackDouble2x32):
        regroup(args[0], result);
        return true;
    case SpvOpAny:
    case SpvOpAll:
        for (uint32_t i = 0; i < args[0]->format.lanes; i++)
            true_count += args[0]->bits[i] != 0;
        result->bits[0] = op == SpvOpAny ? true_count > 0 : true_count == args[0]->format.lanes;
        return true;
    case IR_GLSL(PackSnorm4x8):
    case IR_GLSL(PackUnorm4x8):
    case IR_GLSL(PackSnorm2x16):
    case IR_GLSL(PackUnorm2x16):
    case IR_GLSL(PackHalf2x16):
        return pack(modes, op, args[0], result);
    case IR_GLSL(UnpackSnorm4x8):
    case IR_GLSL(UnpackUnorm4x8):
    case IR_GLSL(UnpackSnorm2x16):
    case IR_GLSL(UnpackUnorm2x16):
    case IR_GLSL(UnpackHalf2x16):
        return unpack(modes, op, args[0]->bits[0], result);
    case SpvOpDot:
    case IR_GLSL(Length):
    case IR_GLSL(Distance):
    case IR_GLSL(Normalize):
    case IR_GLSL(Cross):
    case IR_GLSL(FaceForward):
    case IR_GLSL(Reflect):
    case IR_GLSL(Refract):
        return geometry(modes, op, count, args, result);
    default:
        return grammar_traits[op] & OP_LANEWISE && each_lane(modes, op, count, args, result);
    }
}

bool evaluate_pair(struct float_modes modes, uint32_t op, struct number a, uint64_t b,
                   uint64_t *first, uint64_t *second)
{
    struct calculation calc = {modes, a.width, false};
    double whole;
    int exponent = 0;

    switch (op) {
    case SpvOpIAddCarry:
        *first = a.bits + b;
        *second = (*first & low_bits(a.width)) < b;
        return true;
    case SpvOpISubBorrow:
        *first = a.bits - b;
        *second = a.bits < b;
        return true;
    case IR_GLSL(ModfStruct):
        *first = calc_write(&calc, modf(calc_read(&calc, a.bits), &whole));
        *second = calc_write(&calc, whole);
        return !calc.failed;
    case IR_GLSL(FrexpStruct):
        *first = calc_write(&calc, frexp(calc_read(&calc, a.bits), &exponent));
        *second = (uint64_t)(int64_t)exponent;
        return !calc.failed && isfinite(float_decode(a.bits, a.width));
    default:
        *first = a.bits * b;
        *second = multiply_high(a.bits, b, a.width, op == SpvOpSMulExtended);
        return true;
    }
}
