/* constants.c: instructions and declarations whose operands are all constants. */
#include "fold/rules.h"
#include "ir/table.h"

/* Inserting into a constant spells out all its elements, so cost would follow an array's length. */
enum { MAX_SPELLED_ELEMENTS = 16, MAX_INSERT_DEPTH = 4 };

static uint32_t extract(struct ir *ir, uint32_t count, const uint32_t *args)
{
    uint32_t element = args[0];

    for (uint32_t i = 1; element && i < count; i++)
        element = constant_element(ir, element, ir_untag(ir, args[i]));
    return element;
}

static uint32_t composite(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *elements)
{
    for (uint32_t i = 0; i < count; i++)
        if (ir_op(ir, elements[i]) != SpvOpUndef)
            return constant_composite(ir, type, count, elements);
    return constant_undef(ir, type);
}

static uint32_t insert(struct ir *ir, uint32_t count, const uint32_t *args)
{
    uint32_t levels[MAX_INSERT_DEPTH + 1] = {args[1]};
    uint32_t depth = count - 2;
    uint32_t result = args[0];

    for (uint32_t i = 0; i < depth; i++) {
        if (i == MAX_INSERT_DEPTH ||
            type_length(ir, ir_type(ir, levels[i])) - 1 >= MAX_SPELLED_ELEMENTS)
            return 0;
        levels[i + 1] = constant_element(ir, levels[i], ir_untag(ir, args[2 + i]));
        if (!levels[i + 1])
            return 0;
    }
    while (depth--) {
        uint32_t elements[MAX_SPELLED_ELEMENTS];
        uint32_t type = ir_type(ir, levels[depth]);
        uint32_t length = type_length(ir, type);

        for (uint32_t i = 0; i < length; i++)
            elements[i] = i == ir_untag(ir, args[2 + depth])
                              ? result
                              : constant_element(ir, levels[depth], i);
        result = composite(ir, type, length, elements);
    }
    return result;
}

static uint32_t construct(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *args)
{
    uint32_t elements[MAX_LANES];
    uint32_t length = 0;

    if (count == type_length(ir, type))
        return composite(ir, type, count, args);
    if (ir_op(ir, type) != SpvOpTypeVector || type_lanes(ir, type) > MAX_LANES)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lanes = type_lanes(ir, ir_type(ir, args[i]));

        for (uint32_t lane = 0; lane < lanes; lane++)
            elements[length++] = lanes > 1 ? constant_element(ir, args[i], lane) : args[i];
    }
    return length == type_lanes(ir, type) ? composite(ir, type, length, elements) : 0;
}

static uint32_t shuffle(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *args)
{
    uint32_t elements[MAX_LANES];
    uint32_t split = type_lanes(ir, ir_type(ir, args[0]));

    for (uint32_t i = 0; i + 2 < count; i++) {
        uint32_t lane = ir_untag(ir, args[i + 2]);

        if (i == MAX_LANES || ir_op(ir, type) != SpvOpTypeVector)
            return 0;
        elements[i] = lane == UINT32_MAX ? constant_undef(ir, type_scalar(ir, type))
                      : lane < split     ? constant_element(ir, args[0], lane)
                                         : constant_element(ir, args[1], lane - split);
        if (!elements[i])
            return 0;
    }
    return composite(ir, type, count - 2, elements);
}

static bool read_operands(const struct ir *ir, uint32_t count, const uint32_t *args,
                          struct numbers *numbers)
{
    for (uint32_t i = 0; i < count; i++)
        if (i == MAX_OPERANDS || !ir_is_value(args[i]) || !numbers_read(ir, args[i], &numbers[i]))
            return false;
    return count > 0;
}

static uint32_t compute(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                        const uint32_t *args)
{
    struct numbers in[MAX_OPERANDS];
    const struct numbers *const pointers[] = {&in[0], &in[1], &in[2], &in[3]};
    struct numbers out = {.format = format_of(ir, type)};

    if (!out.format.kind || !read_operands(ir, count, args, in) ||
        !evaluate_numbers(fold_float_controls(ir)->modes, op, count, pointers, &out))
        return 0;
    return numbers_constant(ir, type, out.bits);
}

/* An instruction that gives a struct of two scalars or vectors. */
static uint32_t compute_pair(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                             const uint32_t *args)
{
    struct numbers in[MAX_OPERANDS];
    uint64_t bits[2][MAX_LANES];
    uint32_t members[2];

    if (!read_operands(ir, count, args, in))
        return 0;
    for (uint32_t lane = 0; lane < in[0].format.lanes; lane++) {
        struct number a = {in[0].bits[lane], in[0].format.width};

        if (!evaluate_pair(fold_float_controls(ir)->modes, op, a, in[count - 1].bits[lane],
                           &bits[0][lane], &bits[1][lane]))
            return 0;
    }
    for (uint32_t i = 0; i < 2; i++)
        members[i] = numbers_constant(ir, type_element(ir, type, i), bits[i]);
    return constant_composite(ir, type, 2, members);
}

uint32_t fold_constants(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                        const uint32_t *args)
{
    for (uint32_t i = 0; i < count; i++)
        if (ir_is_value(args[i]) && !is_constant(ir, args[i]))
            return 0;
    if (type_content(ir, type) & ~(uint32_t)HOLDS_LAYOUT)
        return 0;
    switch (op) {
    case SpvOpCopyObject:
        return args[0];
    case SpvOpCompositeExtract:
        return extract(ir, count, args);
    case SpvOpCompositeInsert:
        return insert(ir, count, args);
    case SpvOpCompositeConstruct:
        return count ? construct(ir, type, count, args) : 0;
    case SpvOpVectorShuffle:
        return shuffle(ir, type, count, args);
    case SpvOpTranspose:
    case SpvOpMatrixTimesScalar:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
    case IR_GLSL(Determinant):
    case IR_GLSL(MatrixInverse):
        return evaluate_matrix(ir, fold_float_controls(ir)->modes, op, type, count, args);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
    case IR_GLSL(ModfStruct):
    case IR_GLSL(FrexpStruct):
        return compute_pair(ir, op, type, count, args);
    case SpvOpSelect:
        if (constant_is_scalar(ir, args[0]))
            return args[constant_bits(ir, args[0]) ? 1 : 2];
        return compute(ir, op, type, count, args);
    default:
        return compute(ir, op, type, count, args);
    }
}

bool fold_scalar(struct ir *ir, uint32_t op, uint32_t type, uint32_t operand_type, uint64_t a,
                 uint64_t b, uint64_t *result)
{
    struct format format = format_of(ir, operand_type);
    struct number args[MAX_OPERANDS] = {{a, format.width}, {b, format.width}};
    struct number out = {0, format_of(ir, type).width};
    bool is_float = format.kind == NUMBER_FLOAT || format_of(ir, type).kind == NUMBER_FLOAT;

    if (format.lanes != 1 || !out.width || !(ir_grammar(op)->traits & OP_LANEWISE) ||
        !(is_float ? evaluate_float(fold_float_controls(ir)->modes, op, args, &out)
                   : evaluate_integer(op, args, &out)))
        return false;
    *result = out.bits;
    return true;
}

/* The operand or the element that an OpSpecConstantOp merely passes on, or 0. */
static uint32_t passed_on(struct ir *ir, uint32_t global)
{
    uint32_t op = ir_literal(ir, global, 0);
    const uint32_t *args = ir_args(ir, global) + 1;
    uint32_t source = 0;

    if (op == SpvOpCompositeExtract && ir_op(ir, args[0]) == SpvOpSpecConstantComposite)
        source = extract(ir, ir_count(ir, global) - 1, args);
    else if (op == SpvOpSelect && constant_is_scalar(ir, args[0]))
        source = args[constant_bits(ir, args[0]) ? 1 : 2];
    else if (op == SpvOpIAdd || op == SpvOpISub || op == SpvOpBitwiseOr || is_shift(op))
        source = constant_is_zero(ir, args[1]) ? args[0] : 0;
    else if (op == SpvOpIMul || op == SpvOpUDiv || op == SpvOpSDiv)
        source = constant_index(ir, args[1]) == 1 ? args[0] : 0;
    return ir_type(ir, source) == ir_type(ir, global) ? source : 0;
}

static uint32_t fold_declaration(struct ir *ir, uint32_t global)
{
    const uint32_t *args = ir_args(ir, global);
    uint32_t count = ir_count(ir, global);
    uint32_t type = ir_type(ir, global);

    if (ir_op(ir, global) == SpvOpSpecConstantComposite)
        return fold_constants(ir, SpvOpCompositeConstruct, type, count, args);
    if (decor_has(ir, global, DECOR_FLOAT_MODE))
        return 0;
    uint32_t constant = fold_constants(ir, ir_untag(ir, args[0]), type, count - 1, args + 1);

    return constant ? constant : passed_on(ir, global);
}

/* What the module's instructions take the open lengths of arrays to be, by the length's constant.
 */
struct lengths {
    struct map least, most;
    bool has_arrays, has_uses;
};

static void bound_length(struct ir *ir, struct lengths *lengths, uint32_t type, uint32_t least,
                         uint32_t most)
{
    if (ir_op(ir, type) != SpvOpTypeArray || constant_is_scalar(ir, ir_arg(ir, type, 1)))
        return;
    uint32_t *low = map_put(ir->scratch, &lengths->least, ir_arg(ir, type, 1));
    uint32_t *high = map_put(ir->scratch, &lengths->most, ir_arg(ir, type, 1));

    *high = *low ? min_u32(*high, most) : most;
    *low = max_u32(*low, least);
}

static void bound_lengths_by(struct ir *ir, struct lengths *lengths, uint32_t inst)
{
    uint32_t first = ir_op(ir, inst) == SpvOpSpecConstantOp, count = ir_count(ir, inst);
    uint32_t op = first ? ir_literal(ir, inst, 0) : ir_op(ir, inst);

    if (op == SpvOpCompositeConstruct || op == SpvOpConstantComposite ||
        op == SpvOpSpecConstantComposite)
        bound_length(ir, lengths, ir_type(ir, inst), count, count);
    if (op != SpvOpCompositeExtract && op != SpvOpCompositeInsert)
        return;
    first += op == SpvOpCompositeInsert;
    uint32_t type = ir_type(ir, ir_arg(ir, inst, first));
    for (uint32_t i = first + 1; i < count; i++) {
        uint32_t index = ir_literal(ir, inst, i);

        bound_length(ir, lengths, type, min_u32(index, UINT32_MAX - 1) + 1, UINT32_MAX);
        type = type_element(ir, type, index);
    }
}

/* A length that is below 1, or does not suit the array's uses, is an error only if the module is
 * run with it. So it stays open. `lengths` starts zeroed. */
static bool is_wrong_length(struct ir *ir, struct lengths *lengths, uint32_t open, uint32_t length)
{
    if (!lengths->has_arrays)
        IR_EACH_GLOBAL (ir, global)
            bound_length(ir, lengths, global, 1, UINT32_MAX);
    lengths->has_arrays = true;
    if (!map_get(&lengths->least, open))
        return false;
    for (uint32_t value = 1; !lengths->has_uses && value < ir->value_count; value++)
        bound_lengths_by(ir, lengths, value);
    lengths->has_uses = true;
    return length == NOT_AN_INDEX || length < map_get(&lengths->least, open) ||
           length > map_get(&lengths->most, open);
}

static bool has_zero_operand(const struct ir *ir, uint32_t value)
{
    for (uint32_t i = 0; i < ir_count(ir, value); i++)
        if (constant_is_zero(ir, ir_arg(ir, value, i)))
            return true;
    return false;
}

bool fold_declarations(struct ir *ir)
{
    struct lengths lengths = {0};
    struct ir_table open = {0};
    bool changed = false;

    IR_EACH_GLOBAL (ir, global) {
        uint32_t op = ir_op(ir, global);

        if (op != SpvOpSpecConstantOp && op != SpvOpSpecConstantComposite)
            continue;
        uint32_t constant = fold_declaration(ir, global);

        /* Equal operations on the same open constants are equal, whatever those become. */
        if (!constant && !ir_at(ir, global)->decor) {
            if (!open.capacity)
                ir_table_init(&open, ir->scratch, 0);
            constant = *ir_table_put(ir, &open, ir->scratch, global);
        }
        /* An array's length or a scope must be a constant, which an OpUndef is not. */
        if (!constant || constant == global || ir_op(ir, constant) == SpvOpUndef ||
            is_wrong_length(ir, &lengths, global, constant_index(ir, constant)))
            continue;
        if (!decor_has(ir, global, DECOR_BUILT_IN)) {
            ir_replace(ir, global, constant);
        } else if (op == SpvOpSpecConstantComposite && !has_zero_operand(ir, global)) {
            /* The workgroup size acts by its decoration, so it keeps its identity. As a plain
             * constant it may have no dimension of 0. */
            ir_at(ir, global)->op = SpvOpConstantComposite;
        } else {
            continue;
        }
        changed = true;
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}
