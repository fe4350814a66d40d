/* evaluate_core.c: one lane of each core instruction that works lane by lane.
 *
 * Floats are computed as doubles and then rounded. For + - * and / that equals rounding once,
 * since a double has more than twice the digits of a float.
 */
#include "interpreter/scalar.h"

static enum evaluation divide(struct scalar *x)
{
    bool is_signed = x->opcode != SpvOpUDiv && x->opcode != SpvOpUMod;

    if (x->u[1] == 0 || (is_signed && x->s[1] == -1 && x->u[0] == UINT64_C(1) << (x->width - 1)))
        return EVALUATED_UNDEFINED_BEHAVIOR;
    if (!is_signed)
        return give_bits(x, x->opcode == SpvOpUDiv ? x->u[0] / x->u[1] : x->u[0] % x->u[1]);

    int64_t remainder = x->s[0] % x->s[1];
    if (x->opcode == SpvOpSMod && remainder != 0 && (remainder < 0) != (x->s[1] < 0))
        remainder += x->s[1];
    return give_bits(x, (uint64_t)(x->opcode == SpvOpSDiv ? x->s[0] / x->s[1] : remainder));
}

/* Long multiplication, a bit at a time, of the operands extended to 128 bits. */
static enum evaluation multiply_extended(struct scalar *x, bool is_signed)
{
    uint64_t a = is_signed ? (uint64_t)x->s[0] : x->u[0];
    uint64_t b = is_signed ? (uint64_t)x->s[1] : x->u[1];
    uint64_t low = 0, high = 0;

    for (uint32_t bit = 0; bit < 64; bit++)
        if (b >> bit & 1) {
            low += a << bit;
            high += (bit ? a >> (64 - bit) : 0) + (low < a << bit);
        }
    if (is_signed)
        high -= (x->s[0] < 0 ? b : 0) + (x->s[1] < 0 ? a : 0);
    return give_pair(x, low, x->width == 64 ? high : low >> x->width & number_mask(x->width));
}

static enum evaluation shift(struct scalar *x)
{
    uint64_t count = x->u[1] % x->width;
    uint64_t fill =
        x->opcode == SpvOpShiftRightArithmetic && x->s[0] < 0 ? number_mask(x->width) : 0;

    undefined_if(x, x->u[1] >= x->width);
    if (x->opcode == SpvOpShiftLeftLogical)
        return give_bits(x, x->u[0] << count);
    return give_bits(x, (x->u[0] ^ fill) >> count ^ fill);
}

static enum evaluation bit_field(struct scalar *x, uint64_t offset, uint64_t count)
{
    if (offset > x->width || count > x->width - offset) {
        undefined_if(x, true);
        return EVALUATED_EXACTLY;
    }
    if (count == 0)
        return give_bits(x, x->opcode == SpvOpBitFieldInsert ? x->u[0] : 0);

    uint64_t mask = number_mask((uint32_t)count), field = x->u[0] >> offset & mask;
    if (x->opcode == SpvOpBitFieldInsert)
        return give_bits(x, (x->u[0] & ~(mask << offset)) | (x->u[1] & mask) << offset);
    if (x->opcode == SpvOpBitFieldSExtract)
        field = (uint64_t)number_signed(field, (uint32_t)count);
    return give_bits(x, field);
}

static enum evaluation reverse_or_count(struct scalar *x)
{
    uint64_t reversed = 0, count = 0;

    for (uint32_t bit = 0; bit < x->width; bit++) {
        reversed = reversed << 1 | (x->u[0] >> bit & 1);
        count += x->u[0] >> bit & 1;
    }
    return give_bits(x, x->opcode == SpvOpBitReverse ? reversed : count);
}

static enum evaluation real_to_integer(struct scalar *x, bool is_signed)
{
    double whole = trunc(x->f[0]), limit = ldexp(1, (int)x->result_width - is_signed);

    if (!(whole < limit && whole >= (is_signed ? -limit : 0))) {
        undefined_if(x, true);
        return EVALUATED_EXACTLY;
    }
    return give_bits(x, is_signed ? (uint64_t)(int64_t)whole : (uint64_t)whole);
}

/* The specification leaves the sign of a zero remainder open. */
static enum evaluation real_remainder(struct scalar *x)
{
    double remainder = fmod(x->f[0], x->f[1]);

    undefined_if(x, x->f[1] == 0);
    if (x->opcode == SpvOpFMod && remainder != 0 && (remainder < 0) != (x->f[1] < 0))
        remainder += x->f[1];
    return give_approximate(x, remainder);
}

static enum evaluation quantize(struct scalar *x)
{
    if (fabs(x->f[0]) < number_least_normal(16))
        return give_approximate(x, copysign(0, x->f[0]));
    return give_real(x, number_round(x->f[0], 16));
}

static enum evaluation compare(struct scalar *x)
{
    double a = x->f[0], b = x->f[1];
    bool ordered = !isnan(a) && !isnan(b);

    switch (x->opcode) {
    case SpvOpIEqual:
    case SpvOpLogicalEqual:
        return give_bits(x, x->u[0] == x->u[1]);
    case SpvOpINotEqual:
    case SpvOpLogicalNotEqual:
        return give_bits(x, x->u[0] != x->u[1]);
    case SpvOpULessThan:
        return give_bits(x, x->u[0] < x->u[1]);
    case SpvOpULessThanEqual:
        return give_bits(x, x->u[0] <= x->u[1]);
    case SpvOpUGreaterThan:
        return give_bits(x, x->u[0] > x->u[1]);
    case SpvOpUGreaterThanEqual:
        return give_bits(x, x->u[0] >= x->u[1]);
    case SpvOpSLessThan:
        return give_bits(x, x->s[0] < x->s[1]);
    case SpvOpSLessThanEqual:
        return give_bits(x, x->s[0] <= x->s[1]);
    case SpvOpSGreaterThan:
        return give_bits(x, x->s[0] > x->s[1]);
    case SpvOpSGreaterThanEqual:
        return give_bits(x, x->s[0] >= x->s[1]);
    case SpvOpFOrdEqual:
        return give_bits(x, ordered && a == b);
    case SpvOpFOrdNotEqual:
        return give_bits(x, ordered && a != b);
    case SpvOpFOrdLessThan:
        return give_bits(x, ordered && a < b);
    case SpvOpFOrdLessThanEqual:
        return give_bits(x, ordered && a <= b);
    case SpvOpFOrdGreaterThan:
        return give_bits(x, ordered && a > b);
    case SpvOpFOrdGreaterThanEqual:
        return give_bits(x, ordered && a >= b);
    case SpvOpFUnordEqual:
        return give_bits(x, !ordered || a == b);
    case SpvOpFUnordNotEqual:
        return give_bits(x, !ordered || a != b);
    case SpvOpFUnordLessThan:
        return give_bits(x, !ordered || a < b);
    case SpvOpFUnordLessThanEqual:
        return give_bits(x, !ordered || a <= b);
    case SpvOpFUnordGreaterThan:
        return give_bits(x, !ordered || a > b);
    case SpvOpFUnordGreaterThanEqual:
        return give_bits(x, !ordered || a >= b);
    case SpvOpOrdered:
        return give_bits(x, ordered);
    case SpvOpUnordered:
        return give_bits(x, !ordered);
    case SpvOpIsNan:
        return give_bits(x, (bool)isnan(a));
    case SpvOpIsInf:
        return give_bits(x, (bool)isinf(a));
    case SpvOpIsFinite:
        return give_bits(x, (bool)isfinite(a));
    case SpvOpIsNormal:
        return give_bits(x, isfinite(a) && fabs(a) >= number_least_normal(x->width));
    case SpvOpSignBitSet:
        return give_bits(x, x->s[0] < 0);
    default:
        return EVALUATED_NOTHING;
    }
}

static enum evaluation real_arithmetic(struct scalar *x)
{
    switch (x->opcode) {
    case SpvOpFNegate:
        return give_real(x, -x->f[0]);
    case SpvOpFAdd:
        return give_real(x, x->f[0] + x->f[1]);
    case SpvOpFSub:
        return give_real(x, x->f[0] - x->f[1]);
    case SpvOpFMul:
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
        return give_real(x, x->f[0] * x->f[1]);
    case SpvOpFDiv:
        return give_real(x, x->f[0] / x->f[1]);
    case SpvOpFRem:
    case SpvOpFMod:
        return real_remainder(x);
    case SpvOpFConvert:
        return give_real(x, x->f[0]);
    case SpvOpQuantizeToF16:
        return quantize(x);
    case SpvOpConvertSToF:
        return give_real(x, (long double)x->s[0]);
    case SpvOpConvertUToF:
        return give_real(x, (long double)x->u[0]);
    case SpvOpConvertFToS:
    case SpvOpConvertFToU:
        return real_to_integer(x, x->opcode == SpvOpConvertFToS);
    default:
        return compare(x);
    }
}

enum evaluation evaluate_core_scalar(struct scalar *x)
{
    uint64_t a = x->u[0], b = x->u[1];

    switch (x->opcode) {
    case SpvOpIAdd:
        return give_bits(x, a + b);
    case SpvOpISub:
        return give_bits(x, a - b);
    case SpvOpIMul:
        return give_bits(x, a * b);
    case SpvOpSNegate:
        return give_bits(x, 0 - a);
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(x);
    case SpvOpIAddCarry:
        return give_pair(x, a + b, b > number_mask(x->width) - a);
    case SpvOpISubBorrow:
        return give_pair(x, a - b, a < b);
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        return multiply_extended(x, x->opcode == SpvOpSMulExtended);
    case SpvOpBitwiseAnd:
    case SpvOpLogicalAnd:
        return give_bits(x, a & b);
    case SpvOpBitwiseOr:
    case SpvOpLogicalOr:
        return give_bits(x, a | b);
    case SpvOpBitwiseXor:
        return give_bits(x, a ^ b);
    case SpvOpNot:
    case SpvOpLogicalNot:
        return give_bits(x, ~a);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(x);
    case SpvOpBitFieldInsert:
        return bit_field(x, x->u[2], x->u[3]);
    case SpvOpBitFieldSExtract:
    case SpvOpBitFieldUExtract:
        return bit_field(x, x->u[1], x->u[2]);
    case SpvOpBitReverse:
    case SpvOpBitCount:
        return reverse_or_count(x);
    case SpvOpUConvert:
        return give_bits(x, a);
    case SpvOpSConvert:
        return give_bits(x, (uint64_t)x->s[0]);
    default:
        return real_arithmetic(x);
    }
}
