/* condition.c: evaluates a matched rule's condition, a lane at a time and from its last node. */
#include <math.h>

#include "fold/rules.h"

struct item {
    struct number number;
    uint32_t value;   /* that a letter stands for */
    uint32_t literal; /* its node, until a neighbour gives it a width */
    uint8_t kind;
};

struct known_bits match_known_bits(const struct ir *ir, struct match *match, uint32_t value)
{
    if (match->known_value != value)
        match->known = known_bits(ir, value);
    match->known_value = value;
    return match->known;
}

bool apply_exact_function(uint32_t fact, uint64_t *bits, uint32_t width)
{
    if (fact == FACT_LOG2) {
        bool is_exact = is_power_of_two(*bits);

        *bits = bits_lowest(*bits);
        return is_exact;
    }
    int exponent;
    double number = float_decode(*bits, width);

    *bits = float_encode(1 / number, width);
    return fabs(frexp(number, &exponent)) == 0.5 && !float_is_denormal(number, width) &&
           !float_is_denormal(1 / number, width);
}

static bool has_no_negative_zero(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    return op == SpvOpConvertSToF || op == SpvOpConvertUToF || op == IR_GLSL(FAbs) ||
           op == IR_GLSL(Step) || op == IR_GLSL(Length) || op == IR_GLSL(Distance) ||
           op == IR_GLSL(Exp) || op == IR_GLSL(Exp2);
}

static bool apply_fact(const struct ir *ir, struct match *match, uint32_t fact, struct item *item)
{
    switch (fact) {
    case FACT_POSSIBLE_BITS:
        item->number.bits = match_known_bits(ir, match, item->value).possible;
        return true;
    case FACT_UNSIGNED_MAX:
        item->number.bits = match_known_bits(ir, match, item->value).max;
        return true;
    case FACT_WIDTH:
        *item = (struct item){.number = {item->number.width, 32}, .kind = NUMBER_INT};
        return true;
    case FACT_NO_NEGATIVE_ZERO:
        item->number.bits = has_no_negative_zero(ir, item->value);
        return true;
    default:
        return apply_exact_function(fact, &item->number.bits, item->number.width);
    }
}

static bool read_letter(const struct ir *ir, uint32_t value, uint32_t lane, struct item *item)
{
    struct format format = format_of_value(ir, value);
    uint32_t scalar = ir_op(ir, value) == SpvOpConstantComposite && format.kind
                          ? ir_arg(ir, value, lane % format.lanes)
                          : value;

    *item = (struct item){
        .number = {constant_is_scalar(ir, scalar) ? constant_bits(ir, scalar) : 0, format.width},
        .value = value,
        .kind = format.kind};
    return format.kind;
}

/* The operands are `top`, and the one below it if there are two. */
static bool apply_opcode(struct ir *ir, const struct match *match, uint32_t node, struct item *top)
{
    uint32_t op = node_opcode(ir, node, match->root);
    uint32_t count = NODE_ARITY_OF(node);
    struct item *last = top - (count - 1);
    struct item model = top->literal ? *last : *top;
    struct number args[MAX_OPERANDS] = {0};

    /* A shift count may have any width. Other operands must agree. */
    if (is_shift(op) && top->literal)
        model.number.width = format_of_value(ir, match->root).width;
    else if (!is_shift(op) && !last->literal && last->number.width != model.number.width)
        return false;

    for (uint32_t i = 0; i < count; i++) {
        const struct item *operand = top - i;

        args[i] = operand->number;
        if (operand->literal)
            args[i] = (struct number){
                result_literal_bits(ir, match, operand->literal, model.number.width),
                model.number.width};
    }
    *last = (struct item){.number.width = model.number.width, .kind = model.kind};
    if (gives_bool(op))
        *last = (struct item){.number.width = 1, .kind = NUMBER_BOOL};
    else if (is_conversion(op))
        last->number.width = format_of_value(ir, match->root).width;
    return model.kind == NUMBER_FLOAT
               ? evaluate_float(fold_float_controls(ir)->modes, op, args, &last->number)
               : evaluate_integer(op, args, &last->number);
}

static bool holds_in_lane(struct ir *ir, const uint32_t *condition, uint32_t count,
                          struct match *match, uint32_t lane)
{
    struct item stack[MAX_PENDING_NODES];
    uint32_t depth = 0;
    bool is_defined = true;

    stack[0].number.bits = 0;
    while (is_defined && count--) {
        uint32_t node = condition[count];

        if (NODE_KIND_OF(node) == NODE_OP) {
            is_defined = apply_opcode(ir, match, node, &stack[depth - 1]);
            depth -= NODE_ARITY_OF(node) - 1;
        } else if (NODE_KIND_OF(node) == NODE_FACT) {
            is_defined = apply_fact(ir, match, NODE_PAYLOAD_OF(node), &stack[depth - 1]);
        } else if (NODE_SLOT_OF(node)) {
            is_defined = read_letter(ir, match->slots[NODE_SLOT_OF(node)], lane, &stack[depth++]);
        } else {
            stack[depth++] = (struct item){.literal = node};
        }
    }
    return is_defined && stack[0].number.bits;
}

bool condition_holds(struct ir *ir, const uint32_t *condition, struct match *match)
{
    uint32_t count = tree_size(condition);
    uint32_t lanes = format_of_value(ir, match->root).lanes;

    for (uint32_t lane = 0; lane < lanes; lane++)
        if (!holds_in_lane(ir, condition, count, match, lane))
            return false;
    return lanes > 0;
}
