/* precision.c: marks 32-bit float operations as RelaxedPrecision.
 *
 * Keeps: types, variables, derivatives, calls, and whatever works on a float's bits.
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
