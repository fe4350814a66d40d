/* precision.c: marks 32-bit float operations as RelaxedPrecision, and does those in 16 bits.
 *
 * Keeps: types, variables, derivatives, calls, and whatever works on a float's bits. Loads, images
 *        and matrices can be marked, but stay in 32 bits.
 * Cost:  one walk of the code.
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

/* Half precision. The tag of a conversion that widens a new half value is that value. */

static bool is_plain_float32(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) != SpvOpTypeMatrix && is_float32(ir, type);
}

static uint32_t half_type(struct ir *ir, uint32_t type)
{
    return type_vector(ir, type_float(ir, 16), type_lanes(ir, type));
}

/* Whether it works on scalars and vectors alone, and its floats all have 32 bits. */
static bool can_be_halved(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (!is_float_comparison(op) &&
        !(can_be_relaxed(op) && is_plain_float32(ir, ir_type(ir, inst))))
        return false;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t type = ir_type(ir, ir_value_or_none(ir_arg(ir, inst, i)));
        uint32_t scalar = ir_op(ir, type_scalar(ir, type));

        if (type && scalar != SpvOpTypeInt && scalar != SpvOpTypeBool &&
            !is_plain_float32(ir, type))
            return false;
    }
    return true;
}

/* Returns the instruction that now computes in half precision. Its operands are still wide. */
static uint32_t halve_result(struct ir *ir, uint32_t inst, uint32_t first_code)
{
    uint32_t type = ir_type(ir, inst);

    if (is_float_comparison(ir_op(ir, inst)))
        return inst;
    uint32_t narrow = half_type(ir, type), half = ir_copy(ir, inst);
    ir_at(ir, half)->type = narrow;
    ir_insert(ir, half, inst);
    uint32_t wide = ir_build(ir, ir_op(ir, inst) == SpvOpPhi ? first_code : inst, SpvOpFConvert,
                             type, IR_ARGS(half));
    ir_set_tag(ir, wide, half);
    ir_replace(ir, inst, wide);
    return half;
}

static void halve_operands(struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i)), half = ir_tag(ir, operand);

        if (!is_plain_float32(ir, ir_type(ir, operand)))
            continue;
        uint32_t before =
            ir_op(ir, inst) == SpvOpPhi ? ir_terminator(ir, ir_arg(ir, inst, i + 1)) : inst;
        if (!half)
            half = ir_build(ir, before, SpvOpFConvert, half_type(ir, ir_type(ir, operand)),
                            IR_ARGS(operand));
        ir_set_arg(ir, inst, i, half);
    }
}

bool pass_relaxed_to_half(struct ir *ir, const struct pass_call *call)
{
    u32vec halved = {0};

    (void)call;
    module_order_blocks(ir);
    ir_clear_tags(ir);
    IR_EACH_FUNCTION (ir, function) {
        IR_EACH_BLOCK (label, function) {
            uint32_t first_code = ir_first_code(ir, label);

            IR_EACH_INST (ir, inst, label)
                if (decor_has(ir, inst, DECOR_RELAXED) && can_be_halved(ir, inst))
                    u32vec_push(ir->scratch, &halved, halve_result(ir, inst, first_code));
        }
    }
    VEC_EACH (inst, &halved)
        halve_operands(ir, inst);
    if (halved.count)
        module_add_capability(ir, SpvCapabilityFloat16);
    return module_drop_decorations(ir, IR_ARGS(SpvDecorationRelaxedPrecision));
}
