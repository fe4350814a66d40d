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
    uint32_t inner[MAX_PENDING_NODES], inner_count; /* the instructions below the root */
    uint32_t must_die;                              /* a bit for each of those */
};

static inline void push_operands(const struct ir *ir, const struct ir_inst *inst, bool may_swap,
                                 struct attempt *attempt)
{
    const uint32_t *args = ir->pool.at + inst->args;
    uint32_t swapped = may_swap && grammar_traits[inst->op] & OP_COMMUTATIVE
                           ? attempt->swaps >> attempt->choices++ & 1
                           : is_greater(inst->op);

    for (uint32_t i = inst->count; i--;)
        attempt->pending[attempt->pending_count++] = ir_resolve(ir, args[i ^ swapped]);
}

static inline bool match_instruction(const struct ir *ir, uint32_t node, uint32_t value,
                                     const struct match *match, struct attempt *attempt)
{
    const struct ir_inst *inst = ir_at(ir, value);

    if (as_less(inst->op) != node_opcode(ir, node, match->root) ||
        inst->count != NODE_ARITY_OF(node))
        return false;
    attempt->must_die |= (node & NODE_ONE_USE ? 1u : 0) << attempt->inner_count;
    attempt->inner[attempt->inner_count++] = value;
    push_operands(ir, inst, true, attempt);
    return true;
}

/* The tests that need not be made until the form fits. */
static bool finish(const struct ir *ir, const struct attempt *attempt, struct match *match)
{
    match->origin = origin_of(ir, match->root);
    match->frees_operand = false;
    for (uint32_t i = 0; i < attempt->inner_count; i++) {
        uint32_t value = attempt->inner[i];
        bool dies = ir_has_one_use(ir, value) && runs_as_often(ir, value, match->root);

        if (!is_plain(ir, value) || (attempt->must_die >> i & 1 && !dies))
            return false;
        match->frees_operand |= dies;
        origin_add(ir, &match->origin, value);
    }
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

    /* With a constant on the right, no rule needs the root's operands in the other order. */
    bool may_swap = ir_count(ir, value) == 2 && !is_constant(ir, ir_arg(ir, value, 1));

    if (ir_count(ir, value) != NODE_ARITY_OF(pattern[0]))
        return false;
    match->root = value;
    attempt.swaps = 0;
    for (;;) {
        const uint32_t *node = pattern + 1;
        bool fits = true;

        memset(match->slots, 0, sizeof match->slots);
        attempt.choices = attempt.pending_count = attempt.inner_count = attempt.must_die = 0;
        push_operands(ir, ir_at(ir, value), may_swap, &attempt);
        while (fits && attempt.pending_count)
            fits =
                match_node(ir, *node++, attempt.pending[--attempt.pending_count], match, &attempt);
        if (fits && finish(ir, &attempt, match))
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
