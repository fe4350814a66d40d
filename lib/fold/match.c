/* match.c: whether an instruction fits a rule's pattern. */
#include "fold/rules.h"

uint64_t literal_bits(uint32_t node, uint32_t width)
{
    uint64_t number = sign_extend(NODE_PAYLOAD_OF(node), 16);

    if (NODE_KIND_OF(node) == NODE_INT)
        return number & low_bits(width);
    if (NODE_KIND_OF(node) == NODE_FLOAT)
        return float_encode((double)(int64_t)number / 2, width);
    return sign_bit(width);
}

uint64_t result_literal_bits(const struct ir *ir, const struct match *match, uint32_t node,
                             uint32_t width)
{
    return node == NODE(NODE_SPECIAL, 0, SPECIAL_WIDTH) ? format_of_value(ir, match->root).width
                                                        : literal_bits(node, width);
}

static bool is_literal(const struct ir *ir, uint32_t value, uint32_t node)
{
    struct numbers numbers;

    if (!constant_is_known(ir, value) || !numbers_read(ir, value, &numbers) ||
        (NODE_KIND_OF(node) == NODE_FLOAT && numbers.format.kind != NUMBER_FLOAT) ||
        (NODE_KIND_OF(node) == NODE_INT && numbers.format.kind == NUMBER_FLOAT))
        return false;
    uint64_t bits = literal_bits(node, numbers.format.width);

    for (uint32_t i = 0; i < numbers.format.lanes; i++)
        if (numbers.bits[i] != bits)
            return false;
    return true;
}

struct attempt {
    uint32_t swaps;   /* bit n: the nth commutative instruction is read in the other order */
    uint32_t choices; /* how many of those were reached */
    uint32_t pending[MAX_PENDING_NODES], pending_count;
};

static bool match_instruction(struct ir *ir, uint32_t node, uint32_t value, struct match *match,
                              struct attempt *attempt)
{
    uint32_t op = ir_op(ir, value);
    uint32_t count = NODE_ARITY_OF(node);

    if (ir_count(ir, value) != count)
        return false;
    if (value != match->root) {
        if (as_less(op) != node_opcode(ir, node, match->root))
            return false;
        bool dies = ir_has_one_use(ir, value) && runs_as_often(ir, value, match->root);

        if (!is_plain(ir, value) || (node & NODE_ONE_USE && !dies))
            return false;
        match->frees_operand |= dies;
        origin_add(ir, &match->origin, value);
    }
    const uint32_t *args = ir_args(ir, value);
    uint32_t swapped = is_greater(op);

    /* With a constant on the right, no rule for the instruction itself needs the other order. */
    if (ir_grammar(op)->traits & OP_COMMUTATIVE &&
        (value != match->root || !is_constant(ir, args[1])))
        swapped = attempt->swaps >> attempt->choices++ & 1;
    while (count--)
        attempt->pending[attempt->pending_count++] = args[count ^ swapped];
    return true;
}

static bool match_node(struct ir *ir, uint32_t node, uint32_t value, struct match *match,
                       struct attempt *attempt)
{
    uint32_t *slot = &match->slots[NODE_SLOT_OF(node)];

    if (NODE_SLOT_OF(node) && *slot && *slot != value)
        return false;
    *slot = value;
    switch (NODE_KIND_OF(node)) {
    case NODE_VALUE:
        return true;
    case NODE_CONSTANT:
        return is_defined_constant(ir, value);
    case NODE_OP:
        return match_instruction(ir, node, value, match, attempt);
    default:
        return is_literal(ir, value, node);
    }
}

bool match_pattern(struct ir *ir, const uint32_t *pattern, uint32_t value, struct match *match)
{
    struct attempt attempt;

    attempt.swaps = 0;
    for (;;) {
        const uint32_t *node = pattern;

        memset(match->slots, 0, sizeof match->slots);
        match->root = value;
        match->origin = origin_of(ir, value);
        match->frees_operand = false;
        attempt.choices = 0;
        attempt.pending[0] = value;
        attempt.pending_count = 1;
        while (match_node(ir, *node++, attempt.pending[--attempt.pending_count], match, &attempt))
            if (!attempt.pending_count)
                return true;

        /* Backtracks to the last choice that has only been made one way. */
        while (attempt.choices && attempt.swaps >> (attempt.choices - 1) & 1)
            attempt.choices--;
        if (!attempt.choices)
            return false;
        uint32_t choice = 1u << (attempt.choices - 1);
        attempt.swaps = (attempt.swaps & (choice - 1)) | choice;
    }
}
