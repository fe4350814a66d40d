/* result.c: builds a matched rule's result.
 *
 * A tree is run from its last node to its first on a stack. A result is run twice: dry, to learn
 * whether it is defined and well typed, and then in earnest, so a refused rule leaves nothing.
 */
#include "fold/rules.h"

struct term {
    uint32_t value;   /* 0 until it is in the IR */
    uint32_t type;    /* 0 for a literal, or a comparison that is not in the IR */
    uint32_t literal; /* its node, until a neighbour gives it a format */
    bool known;
    struct numbers numbers; /* the format is always set, the bits if it is known */
};

enum stage { STAGE_DRY, STAGE_BUILD };

struct run {
    struct ir *ir;
    const struct match *match;
    enum stage stage;
    bool makes_constant;
    uint32_t instruction_count;
    uint32_t depth;
    struct term stack[MAX_PENDING_NODES];
};

static void read_term(const struct ir *ir, uint32_t value, struct term *term)
{
    term->value = value;
    term->type = ir_type(ir, value);
    term->literal = 0;
    term->known = numbers_read(ir, value, &term->numbers);
}

static void settle_literal(const struct run *run, struct term *term, uint32_t type,
                           struct format format)
{
    uint64_t bits = result_literal_bits(run->ir, run->match, term->literal, format.width);

    term->value = term->literal = 0;
    term->type = type;
    term->known = true;
    term->numbers.format = format;
    for (uint32_t i = 0; i < format.lanes; i++)
        term->numbers.bits[i] = bits;
}

static bool apply_function(uint32_t fact, struct term *term)
{
    term->value = 0;
    for (uint32_t i = 0; i < term->numbers.format.lanes; i++)
        if (!term->known ||
            !apply_exact_function(fact, &term->numbers.bits[i], term->numbers.format.width))
            return false;
    return true;
}

/* Whether operand n is one whose type has nothing to do with the others'. */
static bool stands_apart(uint32_t op, uint32_t n)
{
    return op == SpvOpSelect ? n == 0 : is_shift(op) && n == 1;
}

/* Gives `result` the type of the operands, and literals a format. */
static void infer_types(struct run *run, uint32_t op, uint32_t count, struct term *const *args,
                        struct term *result)
{
    const struct term *model = NULL;

    for (uint32_t i = 0; i < count; i++)
        if (!args[i]->literal && !stands_apart(op, i) && !is_scalar_operand(op, i) &&
            (!model || (model->known && !args[i]->known)))
            model = args[i];
    result->type = model ? model->type : ir_type(run->ir, run->match->root);
    result->numbers.format = model ? model->numbers.format : format_of(run->ir, result->type);
    for (uint32_t i = 0; i < count; i++)
        if (args[i]->literal)
            settle_literal(run, args[i], result->type, result->numbers.format);
}

static bool has_operand_formats(const struct ir *ir, uint32_t op, uint32_t count,
                                struct term *const *args, struct format result)
{
    struct format wanted = gives_bool(op) || is_conversion(op) ? args[0]->numbers.format : result;

    /* Each rule for the other instructions keeps their operands' types. */
    if (!(grammar_traits[op] & OP_LANEWISE))
        return true;
    if (op >= SpvOpLogicalEqual && op <= SpvOpLogicalNot &&
        (wanted.kind != NUMBER_BOOL || result.kind != NUMBER_BOOL))
        return false;
    if (op >= SpvOpUConvert && op <= SpvOpFConvert && wanted.width == result.width)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        struct format format = args[i]->numbers.format;
        bool is_shared_condition =
            op == SpvOpSelect && i == 0 && format.lanes == 1 && ir->version >= SPIRV_VERSION(4);

        if (format.lanes != (is_scalar_operand(op, i) ? 1 : result.lanes) && !is_shared_condition)
            return false;
        if (!stands_apart(op, i) && (format.width != wanted.width || format.kind != wanted.kind))
            return false;
    }
    return true;
}

/* Whether the module may have this instruction. A constant operand takes the sign that is needed.
 */
static bool is_allowed(const struct ir *ir, uint32_t op, uint32_t count, struct term *const *args,
                       const struct term *result)
{
    bool is_int = result->numbers.format.kind == NUMBER_INT;
    bool is_field = is_bit_field(op);

    if ((op >= IR_FIRST_GLSL || is_field) && !ir->structured)
        return false;
    if (is_field && result->numbers.format.width != 32)
        return false;
    if (is_int && !gives_any_sign(op) && op != SpvOpSelect && !is_field &&
        ir_literal(ir, type_scalar(ir, result->type), 1))
        return false;
    for (uint32_t i = 0; is_int && !is_conversion(op) && i < count; i++) {
        if (takes_any_sign(op, i) || stands_apart(op, i) || args[i]->type == result->type)
            continue;
        if (!args[i]->known)
            return false;
        args[i]->type = result->type;
        args[i]->value = 0;
    }
    return true;
}

static uint32_t type_of_term(struct ir *ir, const struct term *term)
{
    return term->type ? term->type : type_vector(ir, type_bool(ir), term->numbers.format.lanes);
}

static uint32_t value_of_term(struct ir *ir, const struct term *term)
{
    return term->value ? term->value
                       : numbers_constant(ir, type_of_term(ir, term), term->numbers.bits);
}

static bool make_instruction(struct run *run, uint32_t op, uint32_t count, struct term *const *args,
                             struct term *result, bool is_root)
{
    struct ir *ir = run->ir;
    const struct match *match = run->match;
    uint32_t values[MAX_OPERANDS];

    if (!is_allowed(ir, op, count, args, result))
        return false;
    run->instruction_count++;
    for (uint32_t i = 0; i < count; i++) {
        run->makes_constant |=
            args[i]->known && !args[i]->value && args[i]->numbers.format.kind != NUMBER_BOOL;
        if (run->stage == STAGE_BUILD)
            values[i] = value_of_term(ir, args[i]);
    }
    if (run->stage == STAGE_DRY)
        result->value = match->root;
    else if (is_root)
        result->value = rewrite_as(ir, match->root, match->origin, op, count, values);
    else
        result->value =
            build_as(ir, match->root, match->origin, op, type_of_term(ir, result), count, values);
    return true;
}

static bool apply_opcode(struct run *run, uint32_t node, bool is_root)
{
    struct ir *ir = run->ir;
    uint32_t root = run->match->root;
    uint32_t op = node_opcode(ir, node, root);
    uint32_t count = NODE_ARITY_OF(node);
    struct term *args[MAX_OPERANDS];
    const struct numbers *numbers[MAX_OPERANDS];
    struct term result;

    result.value = result.literal = 0;
    result.known = true;
    assert(count > 0);
    for (uint32_t i = 0; i < count; i++)
        args[i] = &run->stack[--run->depth];
    infer_types(run, op, count, args, &result);
    if (is_root || is_conversion(op) || op == SpvOpBitcast) {
        result.type = ir_type(ir, root);
        result.numbers.format = format_of(ir, result.type);
    } else if (gives_bool(op)) {
        result.type = 0;
        result.numbers.format = (struct format){NUMBER_BOOL, 1, result.numbers.format.lanes};
    }
    for (uint32_t i = 0; i < count; i++) {
        numbers[i] = &args[i]->numbers;
        result.known &= args[i]->known;
    }
    if (!has_operand_formats(ir, op, count, args, result.numbers.format) ||
        !(result.known ? evaluate_numbers(fold_float_controls(ir)->modes, op, count, numbers,
                                          &result.numbers)
                       : make_instruction(run, op, count, args, &result, is_root)))
        return false;
    run->stack[run->depth++] = result;
    return true;
}

/* Leaves the tree's term at the bottom of the stack. */
static bool run_tree(struct run *run, const uint32_t *tree, enum stage stage)
{
    uint32_t count = tree_size(tree);

    run->stage = stage;
    run->depth = 0;
    while (count--) {
        uint32_t node = tree[count];
        struct term *top = &run->stack[run->depth];

        if (NODE_KIND_OF(node) == NODE_OP) {
            if (!apply_opcode(run, node, count == 0))
                return false;
        } else if (NODE_KIND_OF(node) == NODE_FACT) {
            if (!apply_function(NODE_PAYLOAD_OF(node), top - 1))
                return false;
        } else if (NODE_SLOT_OF(node)) {
            read_term(run->ir, run->match->slots[NODE_SLOT_OF(node)], top);
            run->depth++;
            if (top->numbers.format.kind == NUMBER_NONE)
                return false;
        } else {
            top->literal = node;
            run->depth++;
        }
    }
    return true;
}

/* Whether the types are scalars and vectors that the module may compute with. */
static bool has_plain_types(struct ir *ir, const struct match *match)
{
    for (uint32_t i = 0; i < SLOT_COUNT; i++) {
        uint32_t type = ir_type(ir, i ? match->slots[i] : match->root);

        if (type && (!format_of(ir, type).kind || type_content(ir, type) & HOLDS_STORAGE_ONLY))
            return false;
    }
    return true;
}

uint32_t apply_match(struct ir *ir, const struct fold_rule *rule, const struct match *match)
{
    if (!format_of_value(ir, match->root).kind && NODE_KIND_OF(rule->result[0]) != NODE_VALUE)
        return 0;
    struct run run;
    struct term *result = &run.stack[0];
    uint32_t type = ir_type(ir, match->root);

    run.ir = ir;
    run.match = match;
    run.makes_constant = false;
    run.instruction_count = 0;

    if (NODE_KIND_OF(rule->result[0]) == NODE_VALUE &&
        ir_type(ir, match->slots[NODE_SLOT_OF(rule->result[0])]) == type)
        return match->slots[NODE_SLOT_OF(rule->result[0])];
    if (!run_tree(&run, rule->result, STAGE_DRY) || !has_plain_types(ir, match))
        return 0;
    if (result->literal)
        settle_literal(&run, result, type, format_of(ir, type));
    if (!same_format(result->numbers.format, format_of(ir, type)))
        return 0;
    if (result->known)
        return numbers_constant(ir, type, result->numbers.bits);
    if (!run.instruction_count)
        return rewrite_as(ir, match->root, match->origin, SpvOpBitcast, 1, &result->value);
    if (ir->for_size && run.makes_constant && !match->frees_operand)
        return 0;
    run_tree(&run, rule->result, STAGE_BUILD);
    return match->root;
}
