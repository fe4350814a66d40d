/* known_bits.c: which bits of an integer may be set, and how large it may be.
 *
 * The expression is explored breadth first, as far as a small array goes, and summed up from the
 * leaves. What lies beyond is unknown.
 */
#include "fold/rules.h"

enum { MAX_EXPLORED = 12 };

/* The operands that tell something about the result: a run from `first`. */
static uint32_t telling_operands(const struct ir *ir, uint32_t value, uint32_t *first)
{
    *first = ir_op(ir, value) == SpvOpSelect;
    /* A relaxed result may be cut to 16 bits and extended by its sign. */
    if (decor_has(ir, value, DECOR_RELAXED | DECOR_FLOAT_MODE))
        return 0;
    switch (ir_op(ir, value)) {
    case SpvOpBitcast:
        return same_format(format_of_value(ir, value), format_of_value(ir, ir_arg(ir, value, 0)));
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpShiftLeftLogical:
    case SpvOpShiftRightLogical:
    case SpvOpShiftRightArithmetic:
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpCompositeExtract:
        return format_of_value(ir, ir_arg(ir, value, 0)).kind == NUMBER_INT;
    case SpvOpSelect:
    case SpvOpBitwiseAnd:
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
    case SpvOpIAdd:
    case SpvOpIMul:
    case SpvOpUMod:
    case IR_GLSL(UMin):
    case IR_GLSL(UMax):
        return 2;
    default:
        return 0;
    }
}

static uint64_t least_of(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t most_of(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* The number in operand n, if it is a known scalar. */
static uint64_t operand_number(const struct ir *ir, uint32_t value, uint32_t n, uint64_t otherwise)
{
    uint32_t operand = ir_arg(ir, value, n);

    return constant_is_scalar(ir, operand) ? constant_bits(ir, operand) : otherwise;
}

static struct known_bits of_leaf(const struct ir *ir, uint32_t value, uint64_t all)
{
    struct known_bits known = {0};
    struct numbers numbers;

    if (ir_op(ir, value) == SpvOpBitFieldUExtract && !decor_has(ir, value, DECOR_RELAXED))
        return (struct known_bits){all, low_bits(operand_number(ir, value, 2, 64))};
    if (ir_op(ir, value) == SpvOpBitCount)
        return (struct known_bits){all, 64};
    if (!is_defined_constant(ir, value) || !numbers_read(ir, value, &numbers))
        return (struct known_bits){all, all};
    for (uint32_t i = 0; i < numbers.format.lanes; i++) {
        known = (struct known_bits){known.possible | numbers.bits[i],
                                    most_of(known.max, numbers.bits[i])};
    }
    return known;
}

static struct known_bits of_unary(const struct ir *ir, uint32_t value, struct known_bits a,
                                  uint64_t all)
{
    uint32_t op = ir_op(ir, value);
    uint32_t width = format_of_value(ir, ir_arg(ir, value, 0)).width;
    bool is_signed = op == SpvOpSConvert || op == SpvOpShiftRightArithmetic || op == SpvOpSDiv;

    if (is_signed && a.possible & sign_bit(width))
        return (struct known_bits){all, all};
    if (op == SpvOpUDiv || op == SpvOpSDiv) {
        uint64_t divisor = operand_number(ir, value, 1, 0);

        if (is_signed && (!divisor || divisor & sign_bit(width)))
            return (struct known_bits){all, all};
        return (struct known_bits){all, a.max / most_of(divisor, 1)};
    }
    if (!is_shift(op))
        return a;
    uint64_t count = operand_number(ir, value, 1, width);

    if (count >= width)
        return (struct known_bits){all, all};
    if (op == SpvOpShiftLeftLogical)
        return (struct known_bits){a.possible << count,
                                   a.max <= all >> count ? a.max << count : all};
    return (struct known_bits){a.possible >> count, a.max >> count};
}

static struct known_bits of_binary(uint32_t op, struct known_bits a, struct known_bits b,
                                   uint64_t all)
{
    uint64_t either = a.possible | b.possible;

    switch (op) {
    case SpvOpBitwiseAnd:
        return (struct known_bits){a.possible & b.possible, least_of(a.max, b.max)};
    case SpvOpBitwiseOr:
    case SpvOpBitwiseXor:
        return (struct known_bits){either, all};
    case SpvOpIAdd:
        return (struct known_bits){a.possible & b.possible ? ~low_bits(bits_lowest(either))
                                                           : either,
                                   a.max <= all - b.max ? a.max + b.max : all};
    case SpvOpIMul:
        return (struct known_bits){~low_bits(bits_lowest(a.possible) + bits_lowest(b.possible)),
                                   !b.max || a.max <= all / b.max ? a.max * b.max : all};
    case SpvOpUMod:
        return (struct known_bits){all, least_of(a.max, b.max - 1)};
    case IR_GLSL(UMin):
        return (struct known_bits){either, least_of(a.max, b.max)};
    default:
        return (struct known_bits){either, most_of(a.max, b.max)};
    }
}

struct known_bits known_bits(const struct ir *ir, uint32_t value)
{
    struct {
        uint32_t value, first_child, child_count;
        struct known_bits known;
    } nodes[MAX_EXPLORED];
    uint32_t count = 1;

    nodes[0].value = value;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first;
        uint32_t children = telling_operands(ir, nodes[i].value, &first);

        nodes[i].first_child = count;
        nodes[i].child_count = count + children <= MAX_EXPLORED ? children : 0;
        for (uint32_t n = 0; n < nodes[i].child_count; n++)
            nodes[count++].value = ir_arg(ir, nodes[i].value, first + n);
    }
    while (count--) {
        uint32_t at = nodes[count].value;
        uint32_t child = nodes[count].first_child;
        uint64_t all = low_bits(format_of_value(ir, at).width);
        struct known_bits known =
            nodes[count].child_count == 0 ? of_leaf(ir, at, all)
            : nodes[count].child_count == 1
                ? of_unary(ir, at, nodes[child].known, all)
                : of_binary(ir_op(ir, at), nodes[child].known, nodes[child + 1].known, all);

        known.possible &= all & smear_right(known.max);
        known.max = least_of(known.max, known.possible);
        nodes[count].known = known;
    }
    return nodes[0].known;
}
