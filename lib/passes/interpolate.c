/* interpolate.c: gives InterpolateAt* the input variable itself, where it was given a value.
 *
 * Interpolation works on each component alone, so whatever was taken from the loaded input is taken
 * from the interpolated one instead.
 */
#include "ir/types.h"
#include "passes/passes.h"

static bool is_input_load(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpLoad &&
           type_storage(ir, ir_type(ir, ir_arg(ir, value, 0))) == SpvStorageClassInput;
}

static bool is_floats(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type_scalar(ir, type)) == SpvOpTypeFloat;
}

static bool rearranges(struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (op == SpvOpCompositeExtract)
        return is_floats(ir, ir_type(ir, ir_arg(ir, value, 0)));
    return op == SpvOpVectorShuffle || op == SpvOpCompositeConstruct || op == SpvOpCopyObject ||
           op == SpvOpCompositeInsert;
}

/* Turns the interpolation of a rearrangement into the rearrangement of interpolations. */
static void push_inwards(struct ir *ir, uint32_t inst, u32vec *pending)
{
    uint32_t outer = ir_copy(ir, ir_arg(ir, inst, 0));

    for (uint32_t i = 0; i < ir_count(ir, outer); i++) {
        uint32_t operand = ir_arg(ir, outer, i);

        if (!ir_is_local(ir, operand))
            continue;
        uint32_t inner = ir_copy(ir, inst);
        ir_spend(ir, 16);
        ir_at(ir, inner)->type = ir_type(ir, operand);
        ir_set_arg(ir, inner, 0, operand);
        ir_insert(ir, inner, inst);
        ir_set_arg(ir, outer, i, inner);
        u32vec_push(ir->scratch, pending, inner);
    }
    ir_insert(ir, outer, inst);
    ir_replace(ir, inst, outer);
}

static bool fix_interpolant(struct ir *ir, uint32_t inst, u32vec *pending)
{
    uint32_t value = ir_arg(ir, inst, 0);

    if (ir->legalizing && type_is_pointer(ir, ir_type(ir, value)) &&
        type_storage(ir, ir_type(ir, value)) != SpvStorageClassInput)
        ir_set_arg(ir, inst, 0, ir_build(ir, inst, SpvOpLoad, ir_type(ir, inst), IR_ARGS(value)));
    else if (is_input_load(ir, value))
        ir_set_arg(ir, inst, 0, ir_arg(ir, value, 0));
    else if (!type_is_pointer(ir, ir_type(ir, value)) && rearranges(ir, value))
        push_inwards(ir, inst, pending);
    else if (ir_op(ir, value) == SpvOpCompositeExtract && is_input_load(ir, ir_arg(ir, value, 0)))
        ir_set_arg(ir, inst, 0, ir_build_pointer_to_part(ir, value, inst));
    else
        return false;
    return true;
}

bool pass_interpolate_fixup(struct ir *ir, struct ir_function *function,
                            const struct pass_call *call)
{
    u32vec pending = {0};
    bool changed = false;

    (void)call;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            if (ir_op(ir, inst) >= IR_GLSL(InterpolateAtCentroid) &&
                ir_op(ir, inst) <= IR_GLSL(InterpolateAtOffset))
                u32vec_push(ir->scratch, &pending, inst);
    while (pending.count)
        changed |= fix_interpolant(ir, VEC_POP(&pending), &pending);
    return changed;
}
