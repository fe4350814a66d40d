/* literal.c: parses and prints integers, and floats of every encoding.
 *
 * A hexadecimal float may have the exponent that is one too large for a finite value: that is how
 * infinities and NaNs are written. Digits that do not fit are cut off, as spirv-as does.
 */
#include "spirv/literal.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "spirv/grammar.h"

static const char NOT_A_NUMBER[] = "it is not a number of that kind";
static const char OUT_OF_RANGE[] = "it is out of range";

/* No digit after these can change how a double is rounded, except by not being zero. */
enum { MAX_DECIMAL_DIGITS = 800 };

struct reader {
    const char *at, *end;
};

static uint64_t low_bits(uint32_t count)
{
    return count < 64 ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

static int bias_of(struct literal_format format)
{
    return (1 << (format.width - format.fraction_bits - 2)) - 1;
}

static struct literal_format encoded_float(uint32_t width, uint32_t encoding)
{
    static const struct {
        const char *encoding;
        struct literal_format format;
    } known[] = {
        {"BFloat16KHR", {LITERAL_FLOAT, 16, 7}},
        {"Float8E4M3EXT", {LITERAL_FINITE_FLOAT, 8, 3}},
        {"Float8E5M2EXT", {LITERAL_FLOAT, 8, 2}},
    };
    const struct grammar_operand *operands =
        &grammar_operands[grammar_op(SpvOpTypeFloat)->operands];
    const char *name = grammar_enumerant_name(operands[2].kind, encoding);

    for (size_t i = 0; i < sizeof known / sizeof known[0]; i++)
        if (known[i].format.width == width && strcmp(known[i].encoding, name) == 0)
            return known[i].format;
    return (struct literal_format){0};
}

struct literal_format literal_format_of(const uint32_t *type_words)
{
    uint32_t opcode = type_words[0] & SpvOpCodeMask;
    uint32_t word_count = type_words[0] >> SpvWordCountShift;

    if (opcode == SpvOpTypeInt && word_count == 4 && type_words[2] - 1 < 64)
        return (struct literal_format){type_words[3] ? LITERAL_SIGNED : LITERAL_UNSIGNED,
                                       (uint8_t)type_words[2], 0};
    if (opcode == SpvOpTypeFloat && word_count == 4)
        return encoded_float(type_words[2], type_words[3]);
    if (opcode == SpvOpTypeFloat && word_count == 3) {
        uint32_t width = type_words[2];

        if (width == 16 || width == 32 || width == 64)
            return (struct literal_format){LITERAL_FLOAT, (uint8_t)width,
                                           width == 16   ? 10
                                           : width == 32 ? 23
                                                         : 52};
    }
    return (struct literal_format){0};
}

static uint64_t fill_words(struct literal_format format, uint64_t bits)
{
    bits &= low_bits(format.width);
    if (format.kind == LITERAL_SIGNED && bits >> (format.width - 1))
        bits |= ~low_bits(format.width);
    return format.width <= 32 ? (uint32_t)bits : bits;
}

bool literal_is_canonical(struct literal_format format, uint64_t bits)
{
    return format.kind != LITERAL_NONE && fill_words(format, bits) == bits;
}

/* Parsing */

/* Takes a character, or a lower-case letter in either case. */
static bool take(struct reader *r, char c)
{
    if (r->at == r->end || (c >= 'a' ? *r->at | 0x20 : *r->at) != c)
        return false;
    r->at++;
    return true;
}

static bool take_sign(struct reader *r)
{
    return !take(r, '+') && take(r, '-');
}

static bool take_hex_prefix(struct reader *r)
{
    struct reader ahead = *r;

    if (!take(&ahead, '0') || !take(&ahead, 'x'))
        return false;
    *r = ahead;
    return true;
}

static bool take_digit(struct reader *r, uint32_t base, uint32_t *digit)
{
    if (r->at == r->end)
        return false;
    uint32_t c = (unsigned char)*r->at;
    *digit = c - '0' < 10 ? c - '0' : (c | 0x20) - 'a' < 6 ? (c | 0x20) - 'a' + 10 : base;
    r->at += *digit < base;
    return *digit < base;
}

static const char *parse_integer(struct literal_format format, struct reader r, uint64_t *bits)
{
    bool negative = take_sign(&r);
    uint32_t base = take_hex_prefix(&r) ? 16 : r.at < r.end && *r.at == '0' ? 8 : 10;
    const char *first = r.at;
    uint64_t value = 0;

    for (uint32_t digit; take_digit(&r, base, &digit); value = value * base + digit)
        if (value >> 59 && value > (UINT64_MAX - digit) / base)
            return OUT_OF_RANGE;
    if (r.at == first || r.at != r.end)
        return NOT_A_NUMBER;
    if (negative && format.kind == LITERAL_UNSIGNED)
        return "it is negative";

    /* Hexadecimal gives the bits, so it may set the sign. */
    bool magnitude = format.kind == LITERAL_SIGNED && (negative || base != 16);
    if (value > (magnitude ? low_bits(format.width - 1u) + negative : low_bits(format.width)))
        return OUT_OF_RANGE;
    *bits = fill_words(format, negative ? 0 - value : value);
    return NULL;
}

/* Adds the rest of the text, a signed decimal, to `exponent`. */
static bool take_exponent(struct reader *r, int64_t *exponent)
{
    bool negative = take_sign(r);
    const char *first = r->at;
    int64_t value = 0;

    for (uint32_t digit; take_digit(r, 10, &digit);)
        if (value < INT64_C(1) << 40)
            value = value * 10 + digit;
    *exponent += negative ? -value : value;
    return r->at != first && r->at == r->end;
}

/* The bits of significand * 2^exponent, rounded towards zero. False if the exponent is too large
 * even for an infinity. */
static bool pack_float(struct literal_format format, uint64_t significand, int64_t exponent,
                       uint64_t *bits)
{
    *bits = 0;
    if (!significand)
        return true;
    for (; !(significand >> 63); significand <<= 1)
        exponent--;

    int64_t biased = exponent + 63 + bias_of(format);
    if (biased > 2 * bias_of(format) + 1)
        return false;
    int64_t shift = 63 - format.fraction_bits + (biased < 1 ? 1 - biased : 0);
    if (shift < 64)
        *bits = significand >> shift;
    if (biased > 1)
        *bits += (uint64_t)(biased - 1) << format.fraction_bits;
    return true;
}

/* The least bits that are not a finite number. */
static uint64_t beyond_finite(struct literal_format format)
{
    uint64_t ones = low_bits(format.width - 1u);

    return format.kind == LITERAL_FINITE_FLOAT ? ones : ones & ~low_bits(format.fraction_bits);
}

static const char *parse_hex_float(struct literal_format format, struct reader r, uint64_t *bits)
{
    uint64_t significand = 0;
    int64_t exponent = 0;
    bool fraction = false, any = false;

    do {
        for (uint32_t digit; take_digit(&r, 16, &digit); any = true) {
            if (significand >> 60)
                exponent += 4;
            else
                significand = significand << 4 | digit;
            exponent -= fraction ? 4 : 0;
        }
    } while (!fraction && (fraction = take(&r, '.')));
    if (!any || !take(&r, 'p') || !take_exponent(&r, &exponent))
        return NOT_A_NUMBER;
    if (pack_float(format, significand, exponent, bits))
        return NULL;
    *bits = beyond_finite(format);
    return format.kind == LITERAL_FINITE_FLOAT ? OUT_OF_RANGE : NULL;
}

/* Rewrites a decimal with no point, which is the one thing that strtod takes from the locale. */
static bool remove_point(struct reader r, char *out, size_t size)
{
    size_t count = 1;
    int64_t exponent = 0;
    bool fraction = false, any = false;

    out[0] = '0';
    do {
        for (uint32_t digit; take_digit(&r, 10, &digit); any = true) {
            exponent -= fraction;
            if (count > MAX_DECIMAL_DIGITS) {
                exponent++;
                if (digit)
                    out[count - 1] = '1';
            } else if (digit || count > 1) {
                out[count++] = (char)('0' + digit);
            }
        }
    } while (!fraction && (fraction = take(&r, '.')));
    if (!any || (take(&r, 'e') ? !take_exponent(&r, &exponent) : r.at != r.end))
        return false;
    snprintf(out + count, size - count, "e%lld", (long long)exponent);
    return true;
}

static const char *parse_decimal_float(struct literal_format format, struct reader r,
                                       uint64_t *bits)
{
    char plain[MAX_DECIMAL_DIGITS + 32];
    int exponent;

    if (!remove_point(r, plain, sizeof plain))
        return NOT_A_NUMBER;
    double value = format.width == 64 ? strtod(plain, NULL) : strtof(plain, NULL);
    if (isinf(value))
        return OUT_OF_RANGE;
    uint64_t significand = (uint64_t)ldexp(frexp(value, &exponent), 53);
    bool fits = pack_float(format, significand, exponent - 53, bits);
    return fits && *bits < beyond_finite(format) ? NULL : OUT_OF_RANGE;
}

const char *literal_parse(struct literal_format format, const char *chars, size_t length,
                          uint64_t *bits)
{
    struct reader r = {chars, chars + length};

    if (format.kind < LITERAL_FLOAT)
        return parse_integer(format, r, bits);

    bool negative = take_sign(&r);
    *bits = 0;
    const char *wrong = take_hex_prefix(&r) ? parse_hex_float(format, r, bits)
                                            : parse_decimal_float(format, r, bits);
    *bits |= (uint64_t)negative << (format.width - 1);
    return wrong;
}

/* Printing */

char *literal_print_decimal(char *out, uint64_t value)
{
    char *end = out + 1;

    for (uint64_t rest = value; rest >= 10; rest /= 10)
        end++;
    for (char *at = end; at != out; value /= 10)
        *--at = (char)('0' + value % 10);
    return end;
}

static char *print_hex_float(char *out, struct literal_format format, uint64_t magnitude)
{
    uint64_t fraction = (magnitude & low_bits(format.fraction_bits)) << (64 - format.fraction_bits);
    int biased = (int)(magnitude >> format.fraction_bits);
    int exponent = magnitude ? biased - bias_of(format) : 0;

    if (magnitude && !biased) {
        for (; !(fraction >> 63); fraction <<= 1)
            exponent--;
        fraction <<= 1;
    }
    *out++ = '0';
    *out++ = 'x';
    *out++ = magnitude ? '1' : '0';
    if (fraction)
        *out++ = '.';
    for (; fraction; fraction <<= 4)
        *out++ = "0123456789abcdef"[fraction >> 60];
    *out++ = 'p';
    *out++ = exponent < 0 ? '-' : '+';
    return literal_print_decimal(out, (uint64_t)abs(exponent));
}

static char *print_decimal_float(char *out, struct literal_format format, uint64_t magnitude)
{
    char local[LITERAL_MAX_CHARS];
    int exponent = (int)(magnitude >> format.fraction_bits) - bias_of(format);
    uint64_t one = UINT64_C(1) << format.fraction_bits;
    double value = ldexp((double)(magnitude % one + one), exponent - format.fraction_bits);

    if (!magnitude || (value < 1e9 && value == (uint32_t)value))
        return literal_print_decimal(out, magnitude ? (uint32_t)value : 0);
    snprintf(local, sizeof local, "%.*g", format.width == 64 ? 17 : 9, value);
    /* Whatever else it holds is the locale's point, which may be several bytes. */
    for (const char *c = local; *c; c++) {
        if (strchr("0123456789e+-", *c))
            *out++ = *c;
        else if (out[-1] != '.')
            *out++ = '.';
    }
    return out;
}

char *literal_print(char *out, struct literal_format format, uint64_t bits)
{
    bool negative = format.kind != LITERAL_UNSIGNED && bits >> (format.width - 1) & 1;

    if (negative)
        *out++ = '-';
    if (format.kind < LITERAL_FLOAT)
        return literal_print_decimal(out, (negative ? 0 - bits : bits) & low_bits(format.width));

    uint64_t magnitude = bits & low_bits(format.width - 1u);
    bool normal = magnitude >> format.fraction_bits && magnitude < beyond_finite(format);
    return format.width >= 32 && (normal || !magnitude)
               ? print_decimal_float(out, format, magnitude)
               : print_hex_float(out, format, magnitude);
}
