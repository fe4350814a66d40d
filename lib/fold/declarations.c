/* declarations.c: folds and merges the specialization constants that are computed from others. */
#include "fold/rules.h"
#include "ir/table.h"

/* The operand or the element that an OpSpecConstantOp merely passes on, or 0. */
static uint32_t passed_on(struct ir *ir, uint32_t global)
{
    uint32_t op = ir_literal(ir, global, 0);
    const uint32_t *args = ir_args(ir, global) + 1;
    uint32_t source = 0;

    if (op == SpvOpCompositeExtract && ir_op(ir, args[0]) == SpvOpSpecConstantComposite)
        source = extract_constant(ir, ir_count(ir, global) - 1, args);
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

/* What the module's instructions take the open lengths of arrays to be, by their constants. */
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
