/* evaluate_integer.c: one lane of an integer or Boolean instruction, in unsigned arithmetic. */
#include "fold/numbers.h"

static bool is_negative(struct number a)
{
    return a.bits & sign_bit(a.width);
}

static uint64_t extended(struct number a)
{
    return sign_extend(a.bits, a.width);
}

static uint64_t magnitude(struct number a)
{
    return is_negative(a) ? 0 - extended(a) : a.bits;
}

/* Unsigned order on these is signed order on the numbers. */
static uint64_t biased(struct number a)
{
    return a.bits ^ sign_bit(a.width);
}

static uint64_t highest_bit(uint64_t bits)
{
    return (uint64_t)bits_count(smear_right(bits)) - 1;
}

uint64_t multiply_high(uint64_t a, uint64_t b, uint32_t width, bool is_signed)
{
    uint64_t high;

    if (width < 64) {
        high = a * b >> width;
    } else {
        uint64_t middle = (a >> 32) * (uint32_t)b + ((a & UINT32_MAX) * (uint32_t)b >> 32);
        uint64_t other = (b >> 32) * (uint32_t)a + (uint32_t)middle;

        high = (a >> 32) * (b >> 32) + (middle >> 32) + (other >> 32);
    }
    if (is_signed)
        high -= (a & sign_bit(width) ? b : 0) + (b & sign_bit(width) ? a : 0);
    return high & low_bits(width);
}

static bool divide(uint32_t op, struct number a, struct number b, uint64_t *out)
{
    if (!b.bits)
        return false;
    if (op == SpvOpUDiv || op == SpvOpUMod) {
        *out = op == SpvOpUDiv ? a.bits / b.bits : a.bits % b.bits;
        return true;
    }
    bool signs_differ = is_negative(a) != is_negative(b);
    uint64_t size = op == SpvOpSDiv ? magnitude(a) / magnitude(b) : magnitude(a) % magnitude(b);

    *out = (op == SpvOpSDiv ? signs_differ : is_negative(a)) ? 0 - size : size;
    if (op == SpvOpSMod && size && signs_differ)
        *out += b.bits;
    return a.bits != sign_bit(a.width) || b.bits != low_bits(b.width);
}

static bool shift(uint32_t op, struct number a, uint64_t count, uint64_t *out)
{
    if (count >= a.width)
        return false;
    *out = op == SpvOpShiftLeftLogical ? a.bits << count : a.bits >> count;
    if (op == SpvOpShiftRightArithmetic)
        *out = sign_extend(*out, a.width - (uint32_t)count);
    return true;
}

static bool bit_field(uint32_t op, const struct number *args, uint64_t *out)
{
    bool inserts = op == SpvOpBitFieldInsert;
    uint64_t offset = args[1 + inserts].bits;
    uint64_t count = args[2 + inserts].bits;

    if (offset > args[0].width || count > args[0].width - offset)
        return false;
    /* An offset of 64 comes only with an empty field. */
    offset %= 64;
    uint64_t field = low_bits(count) << offset;
    if (inserts)
        *out = (args[0].bits & ~field) | (args[1].bits << offset & field);
    else
        *out = (args[0].bits & field) >> offset;
    if (op == SpvOpBitFieldSExtract)
        *out = sign_extend(*out, (uint32_t)count);
    return true;
}

static uint64_t reverse(struct number a)
{
    uint64_t reversed = 0;

    for (uint32_t i = 0; i < a.width; i++)
        reversed = reversed << 1 | (a.bits >> i & 1);
    return reversed;
}

static bool clamp(const struct number *args, uint64_t bias, uint64_t *out)
{
    uint64_t x = args[0].bits ^ bias;
    uint64_t least = args[1].bits ^ bias;
    uint64_t most = args[2].bits ^ bias;

    *out = (x < least ? least : x > most ? most : x) ^ bias;
    return least <= most;
}

static bool compute(uint32_t op, const struct number *args, uint64_t *out)
{
    struct number a = args[0];
    struct number b = args[1];

    /* clang-format off */
    switch (op) {
    case SpvOpIAdd:              *out = a.bits + b.bits; break;
    case SpvOpISub:              *out = a.bits - b.bits; break;
    case SpvOpIMul:              *out = a.bits * b.bits; break;
    case SpvOpSNegate:           *out = 0 - a.bits; break;
    case SpvOpLogicalNot:
    case SpvOpNot:               *out = ~a.bits; break;
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:        *out = a.bits & b.bits; break;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:         *out = a.bits | b.bits; break;
    case SpvOpBitwiseXor:        *out = a.bits ^ b.bits; break;
    case SpvOpLogicalEqual:
    case SpvOpIEqual:            *out = a.bits == b.bits; break;
    case SpvOpLogicalNotEqual:
    case SpvOpINotEqual:         *out = a.bits != b.bits; break;
    case SpvOpULessThan:         *out = a.bits < b.bits; break;
    case SpvOpULessThanEqual:    *out = a.bits <= b.bits; break;
    case SpvOpUGreaterThan:      *out = a.bits > b.bits; break;
    case SpvOpUGreaterThanEqual: *out = a.bits >= b.bits; break;
    case SpvOpSLessThan:         *out = biased(a) < biased(b); break;
    case SpvOpSLessThanEqual:    *out = biased(a) <= biased(b); break;
    case SpvOpSGreaterThan:      *out = biased(a) > biased(b); break;
    case SpvOpSGreaterThanEqual: *out = biased(a) >= biased(b); break;
    case SpvOpSelect:            *out = a.bits ? b.bits : args[2].bits; break;
    case SpvOpUConvert:          *out = a.bits; break;
    case SpvOpSConvert:          *out = extended(a); break;
    case SpvOpBitCount:          *out = bits_count(a.bits); break;
    case SpvOpBitReverse:        *out = reverse(a); break;
    case IR_GLSL(SAbs):          *out = magnitude(a); break;
    case IR_GLSL(SSign):         *out = is_negative(a) ? UINT64_MAX : a.bits != 0; break;
    case IR_GLSL(UMin):          *out = a.bits < b.bits ? a.bits : b.bits; break;
    case IR_GLSL(UMax):          *out = a.bits > b.bits ? a.bits : b.bits; break;
    case IR_GLSL(SMin):          *out = biased(a) < biased(b) ? a.bits : b.bits; break;
    case IR_GLSL(SMax):          *out = biased(a) > biased(b) ? a.bits : b.bits; break;
    case IR_GLSL(FindILsb):      *out = a.bits ? bits_lowest(a.bits) : UINT64_MAX; break;
    case IR_GLSL(FindUMsb):      *out = highest_bit(a.bits); break;
    case IR_GLSL(FindSMsb):      *out = highest_bit(is_negative(a) ? ~extended(a) : a.bits); break;
    /* clang-format on */
    case IR_GLSL(UClamp):
        return clamp(args, 0, out);
    case IR_GLSL(SClamp):
        return clamp(args, sign_bit(a.width), out);
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSMod:
        return divide(op, a, b, out);
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
        return shift(op, a, b.bits, out);
    case SpvOpBitFieldInsert:
    case SpvOpBitFieldUExtract:
    case SpvOpBitFieldSExtract:
        return bit_field(op, args, out);
    default:
        return false;
    }
    return true;
}

bool evaluate_integer(uint32_t op, const struct number *args, struct number *result)
{
    uint64_t bits = 0;
    bool defined = compute(op, args, &bits);

    result->bits = bits & low_bits(result->width);
    return defined;
}
