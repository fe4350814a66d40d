/* precision.c: marks 32-bit float operations as RelaxedPrecision, and does those in 16 bits.
 *
 * An instruction that only moves floats about is done in 16 bits too, with no decoration, if all
 * that it reads or all that reads it is; and a comparison, if all that it reads is. That saves
 * conversions, and changes no value.
 *
 * Keeps: types, variables, derivatives, calls, and whatever works on a float's bits. Loads and
 *        images can be marked, but stay in 32 bits.
 * Cost:  a few walks of the code.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

static bool is_float32(const struct ir *ir, uint32_t type)
{
    if (ir_op(ir, type) == SpvOpTypeMatrix)
        type = ir_arg(ir, type, 0);
    return ir_op(ir, type_scalar(ir, type)) == SpvOpTypeFloat && type_width(ir, type) == 32;
}

static bool is_float_comparison(uint32_t op)
{
    return op >= SpvOpFOrdEqual && op <= SpvOpFUnordGreaterThanEqual;
}

static bool can_be_relaxed(uint32_t op)
{
    if (op >= IR_FIRST_GLSL)
        return op != IR_GLSL(Modf) && op != IR_GLSL(Frexp) &&
               (op < IR_GLSL(PackSnorm4x8) || op > IR_GLSL(UnpackDouble2x32)) &&
               (op < IR_GLSL(InterpolateAtCentroid) || op > IR_GLSL(InterpolateAtOffset));
    return op == SpvOpLoad || op == SpvOpPhi || op == SpvOpSelect || op == SpvOpConvertSToF ||
           op == SpvOpConvertUToF || op == SpvOpFConvert ||
           (op >= SpvOpVectorExtractDynamic && op <= SpvOpImageRead) ||
           (op >= SpvOpFNegate && op <= SpvOpDot);
}

bool pass_relax_floats(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    /* The decoration is for shaders alone. */
    if (!ir->structured)
        return false;
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            uint32_t op = ir_op(ir, inst);
            bool compares = is_float_comparison(op);

            if ((compares || can_be_relaxed(op)) && !decor_has(ir, inst, DECOR_RELAXED) &&
                is_float32(ir, ir_type(ir, compares ? ir_arg(ir, inst, 0) : inst))) {
                decor_add(ir, inst, SpvDecorationRelaxedPrecision, 0, NULL);
                changed = true;
            }
        }
    }
    return changed;
}

/* Half precision. The tag of an instruction that is halved is its 16-bit copy, and that of a label
 * is where the code of its block began. */

struct narrower {
    struct ir *ir;
    uint32_t *wide_uses; /* by value: how often instructions that are not halved use it */
    u32vec halved;
};

static uint32_t half_type(struct ir *ir, uint32_t type)
{
    uint32_t column = ir_op(ir, type) == SpvOpTypeMatrix ? ir_arg(ir, type, 0) : type;
    uint32_t half = type_vector(ir, type_float(ir, 16), type_lanes(ir, column));

    return column == type
               ? half
               : ir_intern(ir, ir_new(ir, SpvOpTypeMatrix, 0, IR_ARGS(half, ir_arg(ir, type, 1))));
}

/* Whether it works on scalars, vectors and matrices alone, and its floats all have 32 bits. */
static bool can_be_halved(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (!can_be_relaxed(op) || !is_float32(ir, ir_type(ir, inst)))
        return false;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t type = ir_type(ir, ir_value_or_none(ir_arg(ir, inst, i)));
        uint32_t scalar = ir_op(ir, type_scalar(ir, type));

        if (type && scalar != SpvOpTypeInt && scalar != SpvOpTypeBool && !is_float32(ir, type))
            return false;
    }
    return true;
}

static bool may_follow(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    return (op == SpvOpPhi || (op >= SpvOpVectorExtractDynamic && op <= SpvOpTranspose)) &&
           !ir_tag(ir, inst) && can_be_halved(ir, inst);
}

static bool reads_only_halves(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (is_float32(ir, ir_type(ir, operand)) && !ir_tag(ir, operand))
            return false;
    }
    return true;
}

/* A comparison keeps its type, and so needs no copy. */
static void choose(struct narrower *n, uint32_t inst)
{
    struct ir *ir = n->ir;
    uint32_t half = inst;

    if (!is_float_comparison(ir_op(ir, inst))) {
        uint32_t type = half_type(ir, ir_type(ir, inst));

        half = ir_copy(ir, inst);
        ir_at(ir, half)->type = type;
    }
    ir_set_tag(ir, inst, half);
    u32vec_push(ir->scratch, &n->halved, inst);
}

static void choose_followers(struct narrower *n)
{
    struct ir *ir = n->ir;

    IR_EACH_FUNCTION (ir, function)
        IR_EACH_BLOCK (label, function)
            ir_set_tag(ir, label, ir_first_code(ir, label));
    EACH_CODE (ir, inst) {
        if ((may_follow(ir, inst) || is_float_comparison(ir_op(ir, inst))) &&
            reads_only_halves(ir, inst))
            choose(n, inst);
        for (uint32_t i = 0; i < ir_count(ir, inst); i++)
            n->wide_uses[ir_value_or_none(ir_arg(ir, inst, i))]++;
    }
    VEC_EACH (inst, &n->halved) {
        for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
            uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

            if (!--n->wide_uses[operand] && may_follow(ir, operand))
                choose(n, operand);
        }
    }
}

/* Makes `inst` the conversion of a value to its type. OpFConvert takes no matrix. */
static void make_conversion(struct ir *ir, uint32_t inst, uint32_t value)
{
    uint32_t type = ir_type(ir, inst);
    u32vec columns = {0};

    if (ir_op(ir, type) != SpvOpTypeMatrix) {
        ir_rewrite(ir, inst, SpvOpFConvert, IR_ARGS(value));
        return;
    }
    for (uint32_t i = 0; i < type_length(ir, type); i++) {
        uint32_t column =
            ir_build(ir, inst, SpvOpCompositeExtract, type_element(ir, ir_type(ir, value), i),
                     IR_ARGS(value, ir_lit(ir, i)));

        u32vec_push(ir->scratch, &columns,
                    ir_build(ir, inst, SpvOpFConvert, type_element(ir, type, i), IR_ARGS(column)));
    }
    ir_rewrite(ir, inst, SpvOpCompositeConstruct, columns.count, columns.at);
}

static void halve_operands(struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i)), half = ir_tag(ir, operand);

        if (!is_float32(ir, ir_type(ir, operand)))
            continue;
        if (!half) {
            uint32_t before =
                ir_op(ir, inst) == SpvOpPhi ? ir_terminator(ir, ir_arg(ir, inst, i + 1)) : inst;

            half = ir_build(ir, before, SpvOpUndef, half_type(ir, ir_type(ir, operand)), 0, NULL);
            make_conversion(ir, half, operand);
        }
        ir_set_arg(ir, inst, i, half);
    }
}

/* The original becomes the conversion that widens its copy, so it keeps its users and its name. */
static void halve(struct narrower *n, uint32_t inst)
{
    struct ir *ir = n->ir;
    uint32_t half = ir_tag(ir, inst);

    if (half != inst)
        ir_insert(ir, half, inst);
    halve_operands(ir, half);
    if (half == inst || !n->wide_uses[inst])
        return;
    if (ir_op(ir, inst) == SpvOpPhi)
        ir_move(ir, inst, ir_tag(ir, ir_block_of(ir, inst)));
    decor_drop(ir, inst, DECOR_NO_CONTRACTION | DECOR_FLOAT_MODE);
    make_conversion(ir, inst, half);
}

/* Members keep the decoration, since applications reflect on them. */
static bool drop_relaxed(struct ir *ir)
{
    bool changed = false;

    for (uint32_t value = 1, end = ir->value_count; value < end; value++) {
        uint32_t op = ir_op(ir, value);

        if (op != IR_DEAD && op != SpvOpTypeStruct &&
            ir_grammar(op)->op_class != CLASS_Annotation && decor_has(ir, value, DECOR_RELAXED)) {
            decor_drop(ir, value, DECOR_RELAXED);
            changed = true;
        }
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}

bool pass_relaxed_to_half(struct ir *ir, const struct pass_call *call)
{
    struct narrower n = {.ir = ir};

    (void)call;
    if (!(ir->decor_seen & DECOR_RELAXED))
        return false;
    module_order_blocks(ir);
    ir_clear_tags(ir);
    n.wide_uses = ARENA_ZERO(ir->scratch, uint32_t, ir->value_count);
    EACH_CODE (ir, inst)
        if (decor_has(ir, inst, DECOR_RELAXED) && can_be_halved(ir, inst))
            choose(&n, inst);
    if (n.halved.count) {
        choose_followers(&n);
        module_add_capability(ir, SpvCapabilityFloat16);
    }
    VEC_EACH (inst, &n.halved)
        halve(&n, inst);
    VEC_EACH (inst, &n.halved)
        if (ir_tag(ir, inst) != inst && !n.wide_uses[inst])
            ir_remove(ir, inst);
    return drop_relaxed(ir) || n.halved.count;
}
