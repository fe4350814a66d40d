/* evaluate_vector.c: the instructions whose result lanes depend on several lanes of an operand. */
#include <string.h>

#include "interpreter/scalar.h"

static uint32_t lanes_of(struct shape shape)
{
    return (uint32_t)shape.rows * shape.columns;
}

static double real_at(const struct operation *op, uint32_t operand, uint32_t lane)
{
    return number_to_real(op->operands[operand][lane].bits, op->shapes[operand].width);
}

/* Stores a result lane that depends on every lane of every operand. */
static enum evaluation give_mixed(const struct operation *op, struct lane *lane, double real)
{
    lane->bits = number_from_real(real, op->result.width);
    for (uint32_t n = 0; n < op->operand_count; n++)
        for (uint32_t k = 0; k < lanes_of(op->shapes[n]); k++)
            lane->undefined |= op->operands[n][k].undefined;
    return EVALUATED_APPROXIMATELY;
}

/* Operand 0 as a matrix of `inner` columns, times operand 1 as one of `inner` rows. */
static enum evaluation multiply(const struct operation *op, uint32_t inner, struct lane *result)
{
    uint32_t rows = lanes_of(op->shapes[0]) / inner, width = op->result.width;

    for (uint32_t lane = 0; lane < lanes_of(op->result); lane++) {
        double sum = -0.0;

        for (uint32_t k = 0; k < inner; k++) {
            uint32_t left = k * rows + lane % rows, right = lane / rows * inner + k;

            sum += number_round(real_at(op, 0, left) * real_at(op, 1, right), width);
            sum = number_round(sum, width);
            result[lane].undefined |=
                op->operands[0][left].undefined || op->operands[1][right].undefined;
        }
        result[lane].bits = number_from_real(sum, width);
    }
    return inner == 1 ? EVALUATED_EXACTLY : EVALUATED_APPROXIMATELY;
}

/* Lays the bits of the lanes end to end, and cuts them anew. A NaN's bits are not known. */
static enum evaluation recut(const struct operation *op, struct lane *result)
{
    uint32_t from = op->shapes[0].width, to = op->result.width;

    for (uint32_t bit = 0; bit < op->result.rows * to; bit += 8) {
        struct lane source = op->operands[0][bit / from];

        result[bit / to].bits |= (source.bits >> bit % from & 0xFF) << bit % to;
        result[bit / to].undefined |=
            source.undefined || (op->shapes[0].is_float && isnan(real_at(op, 0, bit / from)));
    }
    return EVALUATED_EXACTLY;
}

static enum evaluation any_or_all(const struct operation *op, bool decisive, struct lane *result)
{
    *result = (struct lane){!decisive, false};
    for (uint32_t lane = 0; lane < op->shapes[0].rows; lane++) {
        struct lane source = op->operands[0][lane];

        if (!source.undefined && source.bits == decisive) {
            *result = source;
            break;
        }
        result->undefined |= source.undefined;
    }
    return EVALUATED_EXACTLY;
}

static enum evaluation index_vector(const struct operation *op, struct lane *result)
{
    struct lane index = op->operands[op->operand_count - 1][0];

    if (index.undefined || index.bits >= op->shapes[0].rows)
        return EVALUATED_UNDEFINED_BEHAVIOR;
    if (op->opcode == SpvOpVectorExtractDynamic) {
        *result = op->operands[0][index.bits];
    } else {
        memcpy(result, op->operands[0], op->result.rows * sizeof *result);
        result[index.bits] = op->operands[1][0];
    }
    return EVALUATED_EXACTLY;
}

enum evaluation evaluate_core_vector(const struct operation *op, struct lane *result)
{
    uint32_t rows = op->result.rows;

    switch (op->opcode) {
    case SpvOpDot:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
        return multiply(op, op->shapes[1].rows, result);
    case SpvOpOuterProduct:
        return multiply(op, 1, result);
    case SpvOpTranspose:
        for (uint32_t lane = 0; lane < lanes_of(op->result); lane++)
            result[lane] = op->operands[0][lane % rows * op->result.columns + lane / rows];
        return EVALUATED_EXACTLY;
    case SpvOpBitcast:
        return recut(op, result);
    case SpvOpAny:
    case SpvOpAll:
        return any_or_all(op, op->opcode == SpvOpAny, result);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return index_vector(op, result);
    default:
        return EVALUATED_NOTHING;
    }
}

enum packing { PACK_UNSIGNED, PACK_SIGNED, PACK_HALF };

static enum evaluation pack(const struct operation *op, enum packing packing, struct lane *result)
{
    uint32_t width = 32u / op->shapes[0].rows;
    double scale = (double)number_mask(width - (packing == PACK_SIGNED));

    for (uint32_t lane = 0; lane < op->shapes[0].rows; lane++) {
        double real = real_at(op, 0, lane);
        double steps =
            number_round(fmin(fmax(real, packing == PACK_SIGNED ? -1 : 0), 1) * scale, 32);
        uint64_t bits =
            packing == PACK_HALF ? number_from_real(real, 16) : (uint64_t)(int64_t)rint(steps);

        result->bits |= (bits & number_mask(width)) << lane * width;
        /* A half may be rounded either way. */
        result->undefined |= op->operands[0][lane].undefined || isnan(real) ||
                             (packing != PACK_HALF && fabs(steps - trunc(steps)) == 0.5);
    }
    return EVALUATED_EXACTLY;
}

static enum evaluation unpack(const struct operation *op, enum packing packing, struct lane *result)
{
    uint32_t width = 32u / op->result.rows;
    double scale = (double)number_mask(width - (packing == PACK_SIGNED));

    for (uint32_t lane = 0; lane < op->result.rows; lane++) {
        uint64_t bits = op->operands[0]->bits >> lane * width & number_mask(width);
        double steps = packing == PACK_SIGNED ? (double)number_signed(bits, width) : (double)bits;

        give_mixed(op, &result[lane],
                   packing == PACK_HALF ? number_to_real(bits, 16) : fmax(steps / scale, -1));
    }
    return packing == PACK_HALF ? EVALUATED_EXACTLY : EVALUATED_APPROXIMATELY;
}

static double dot(const struct operation *op, uint32_t a, uint32_t b)
{
    double sum = 0;

    for (uint32_t lane = 0; lane < op->shapes[a].rows; lane++)
        sum += real_at(op, a, lane) * real_at(op, b, lane);
    return sum;
}

static double distance(const struct operation *op)
{
    double length = 0;

    for (uint32_t lane = 0; lane < op->shapes[0].rows; lane++)
        length = hypot(length, real_at(op, 0, lane) - real_at(op, 1, lane));
    return length;
}

static double refract(const struct operation *op, uint32_t lane)
{
    double eta = real_at(op, 2, 0), cosine = dot(op, 0, 1);
    double k = 1 - eta * eta * (1 - cosine * cosine);

    return k < 0 ? 0 : eta * real_at(op, 0, lane) - (eta * cosine + sqrt(k)) * real_at(op, 1, lane);
}

/* Of the square operand, taken as the top left of a 4 by 4 identity. */
static double cofactor(const struct operation *op, uint32_t row, uint32_t column)
{
    uint32_t size = op->shapes[0].rows;
    double minor[3][3], sum = 0;

    for (uint32_t n = 0; n < 9; n++) {
        uint32_t r = n % 3 + (n % 3 >= row), c = n / 3 + (n / 3 >= column);

        minor[n % 3][n / 3] = r < size && c < size ? real_at(op, 0, c * size + r) : r == c;
    }
    for (uint32_t n = 0; n < 3; n++)
        sum += minor[0][n] * (minor[1][(n + 1) % 3] * minor[2][(n + 2) % 3] -
                              minor[1][(n + 2) % 3] * minor[2][(n + 1) % 3]);
    return (row + column) % 2 ? -sum : sum;
}

static double determinant(const struct operation *op)
{
    double sum = 0;

    for (uint32_t row = 0; row < op->shapes[0].rows; row++)
        sum += real_at(op, 0, row) * cofactor(op, row, 0);
    return sum;
}

static enum evaluation geometry(const struct operation *op, uint32_t lane, struct lane *out)
{
    uint32_t next = (lane + 1) % 3, last = (lane + 2) % 3, rows = op->result.rows;

    switch (op->opcode) {
    case GLSLstd450Length:
        return give_mixed(op, out, sqrt(dot(op, 0, 0)));
    case GLSLstd450Distance:
        return give_mixed(op, out, distance(op));
    case GLSLstd450Normalize:
        return give_mixed(op, out, real_at(op, 0, lane) / sqrt(dot(op, 0, 0)));
    case GLSLstd450Cross:
        return give_mixed(op, out,
                          real_at(op, 0, next) * real_at(op, 1, last) -
                              real_at(op, 1, next) * real_at(op, 0, last));
    case GLSLstd450FaceForward:
        return give_mixed(op, out, (dot(op, 2, 1) < 0 ? 1 : -1) * real_at(op, 0, lane));
    case GLSLstd450Reflect:
        return give_mixed(op, out, real_at(op, 0, lane) - 2 * dot(op, 0, 1) * real_at(op, 1, lane));
    case GLSLstd450Refract:
        return give_mixed(op, out, refract(op, lane));
    case GLSLstd450Determinant:
        return give_mixed(op, out, determinant(op));
    case GLSLstd450MatrixInverse:
        out->undefined = determinant(op) == 0;
        return give_mixed(op, out, cofactor(op, lane / rows, lane % rows) / determinant(op));
    default:
        return EVALUATED_NOTHING;
    }
}

enum evaluation evaluate_glsl_vector(const struct operation *op, struct lane *result)
{
    enum evaluation evaluation = EVALUATED_NOTHING;

    switch (op->opcode) {
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackUnorm2x16:
        return pack(op, PACK_UNSIGNED, result);
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackSnorm2x16:
        return pack(op, PACK_SIGNED, result);
    case GLSLstd450PackHalf2x16:
        return pack(op, PACK_HALF, result);
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackUnorm2x16:
        return unpack(op, PACK_UNSIGNED, result);
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
        return unpack(op, PACK_SIGNED, result);
    case GLSLstd450UnpackHalf2x16:
        return unpack(op, PACK_HALF, result);
    case GLSLstd450PackDouble2x32:
    case GLSLstd450UnpackDouble2x32:
        return recut(op, result);
    default:
        for (uint32_t lane = 0; lane < lanes_of(op->result); lane++)
            evaluation = geometry(op, lane, &result[lane]);
        return evaluation;
    }
}
