/* repairs.c: small rewrites that mend a front end's output, or avoid a driver's fault.
 *
 * Cost: one walk of the code each.
 */
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

/* Emission keeps debug instructions in their order, and puts anything else before its users. */
static bool refers_forward(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (ir_op(ir, operand) == SpvOpFunction ||
            (operand >= inst && operand < ir->source->inst_count &&
             debug_is_instruction(ir, operand)))
            return true;
    }
    return false;
}

bool pass_fix_ext_inst_opcodes(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    IR_EACH_GLOBAL (ir, global) {
        if (ir_ext_set(ir, global) != SET_SHADER_DEBUG)
            continue;
        uint32_t op = refers_forward(ir, global) ? SpvOpExtInstWithForwardRefsKHR : SpvOpExtInst;
        if (!grammar_op(op)->name)
            ir_refuse(ir, "forward-reference",
                      "this build's SPIRV-Headers lack OpExtInstWithForwardRefsKHR");
        if (op == ir_op(ir, global))
            continue;
        ir_at(ir, global)->op = (uint16_t)op;
        if (op != SpvOpExtInst)
            module_add_extension(ir, "SPV_KHR_relaxed_extended_instruction");
        changed = true;
    }
    return changed;
}

/* Before legalisation, a part of any memory may be passed for a Function pointer. A parameter of
 * another storage class cannot be given a local copy. */
static bool needs_copy(const struct ir *ir, uint32_t call, uint32_t n)
{
    uint32_t type = ir_type(ir, ir_function(ir, ir_arg(ir, call, 0))->params.at[n - 1]);

    return ir_is_chain(ir, ir_arg(ir, call, n)) && type_is_pointer(ir, type) &&
           type_storage(ir, type) == SpvStorageClassFunction;
}

/* An access chain's tag is its copy, for one call. */
static bool copy_arguments(struct ir *ir, struct ir_function *function, uint32_t call)
{
    uint32_t after = ir_next(ir, call);
    bool changed = false;

    ir_clear_tags(ir);
    for (uint32_t i = 1; i < ir_count(ir, call); i++) {
        uint32_t chain = ir_arg(ir, call, i);

        if (!needs_copy(ir, call, i))
            continue;
        if (!ir_tag(ir, chain)) {
            uint32_t type = pointee_of(ir, chain);

            if (!type || type_content(ir, type) & HOLDS_RUNTIME_ARRAY ||
                type_is_interface_only(ir, type))
                ir_refuse(ir, "call-argument",
                          "an argument points to what no local variable can hold");
            uint32_t copy = ir_build_variable(ir, function, type);
            uint32_t in = ir_build(ir, call, SpvOpLoad, type, IR_ARGS(chain));

            ir_build(ir, call, SpvOpStore, 0, IR_ARGS(copy, in));
            if (!memory_is_constant(ir, chain)) {
                uint32_t out = ir_build(ir, after, SpvOpLoad, type, IR_ARGS(copy));

                ir_build(ir, after, SpvOpStore, 0, IR_ARGS(chain, out));
            }
            ir_set_tag(ir, chain, copy);
        }
        ir_set_arg(ir, call, i, ir_tag(ir, chain));
        changed = true;
    }
    return changed;
}

bool pass_fix_call_arguments(struct ir *ir, struct ir_function *function,
                             const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    /* With addresses such an argument is valid, and the callee may reach its neighbours. */
    if (!ir->logical)
        return false;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            if (ir_op(ir, inst) == SpvOpFunctionCall)
                changed |= copy_arguments(ir, function, inst);
    return changed;
}

/* Leaves the loop by its merge block, or returns where that would change what dominates it. */
static void leave_loop(struct ir *ir, struct ir_function *function, uint32_t label)
{
    uint32_t merge = cfg_merge(ir, ir_block(ir, label)->loop);
    uint32_t type = ir_type(ir, function->value), terminator = ir_terminator(ir, label);

    if (merge && cfg_dominates(ir, cfg_idom(ir, function, merge), label)) {
        cfg_jump(ir, function, label, merge);
        cfg_add_undefined_inputs(ir, merge, IR_ARGS(label));
    } else if (ir_op(ir, type) == SpvOpTypeVoid) {
        ir_rewrite(ir, terminator, SpvOpReturn, 0, NULL);
    } else {
        ir_rewrite(ir, terminator, SpvOpReturnValue, IR_ARGS(constant_undef(ir, type)));
    }
}

bool pass_avoid_unreachable(struct ir *ir, struct ir_function *function,
                            const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    ir->avoids_unreachable = true;
    IR_EACH_BLOCK (label, function) {
        const struct ir_block *block = ir_block(ir, label);

        if (!block->loop || block->in_continue)
            continue;
        /* Emission sees to the merge blocks that nothing reaches. */
        changed |= block->construct && !block->merge;
        if (ir_op(ir, ir_terminator(ir, label)) == SpvOpUnreachable) {
            leave_loop(ir, function, label);
            changed = true;
        }
    }
    return changed;
}

/* A value that stands out in a debugger. */
static uint32_t conspicuous_constant(struct ir *ir, uint32_t type)
{
    uint32_t count = type_lanes(ir, type);
    uint32_t *lanes = ARENA_NEW(ir->scratch, uint32_t, count);

    if (!type_width(ir, type))
        return constant_zero(ir, type);
    for (uint32_t i = 0; i < count; i++)
        lanes[i] = constant_scalar(ir, type_scalar(ir, type), UINT64_C(0xDEADBEEFDEADBEEF));
    return count == 1 ? lanes[0] : constant_composite(ir, type, count, lanes);
}

bool pass_replace_invalid_opcodes(struct ir *ir, const struct pass_call *call)
{
    const u32vec *entries = &ir->sections[SECTION_ENTRY_POINTS];
    bool changed = false;

    (void)call;
    if (!entries->count || ir_has_capability(ir, SpvCapabilityLinkage))
        return false;
    uint32_t model = ir_literal(ir, entries->at[0], ENTRY_MODEL);
    VEC_EACH (entry, entries)
        if (ir_literal(ir, entry, ENTRY_MODEL) != model || model == SpvExecutionModelKernel)
            return false;
    bool has_derivatives = model == SpvExecutionModelFragment ||
                           module_has_mode(ir, SpvExecutionModeDerivativeGroupQuadsNV) ||
                           module_has_mode(ir, SpvExecutionModeDerivativeGroupLinearNV);
    bool has_barriers = ir->version >= SPIRV_VERSION(3) || model == SpvExecutionModelGLCompute ||
                        model == SpvExecutionModelTessellationControl ||
                        model == SpvExecutionModelTaskNV || model == SpvExecutionModelMeshNV;
    EACH_CODE (ir, inst) {
        if (!has_derivatives && grammar_traits[ir_op(ir, inst)] & OP_DERIVATIVE &&
            ir_op(ir, inst) < IR_FIRST_GLSL)
            ir_replace(ir, inst, conspicuous_constant(ir, ir_type(ir, inst)));
        else if (!has_barriers && ir_op(ir, inst) == SpvOpControlBarrier)
            ir_remove(ir, inst);
        else
            continue;
        changed = true;
    }
    return changed;
}
