/* legalize.c: makes what HLSL compilers emit valid for Vulkan.
 *
 * They keep images, samplers and pointers to buffers in local variables and structs, and pass any
 * memory to parameters that are declared Function. Inlining and promotion take all that away. Calls
 * are inlined before anything is optimised, since until then a pointer's type may lie.
 */
#include "passes/legalize.h"

#include "analysis/call_graph.h"
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "passes/passes.h"

/* Each round may need the one before to have shown what an index or a phi is. */
enum { MOST_ROUNDS = 4 };

/* Ray queries and hit objects are opaque too, but belong in local variables. */
static bool cannot_be_local(struct ir *ir, uint32_t type)
{
    uint32_t content = type_content(ir, type);

    if (content & HOLDS_LOGICAL_POINTER)
        return !ir_has_capability(ir, SpvCapabilityVariablePointersStorageBuffer);
    return content & HOLDS_OPAQUE && !ir_has_capability(ir, SpvCapabilityBindlessTextureNV) &&
           (is_resource(ir, type) || ir_op(ir, type) == SpvOpTypeStruct);
}

/* A parameter is tagged if an argument for it is illegal, and inlining would pass that on. */
static bool is_illegal_argument(struct ir *ir, uint32_t argument, uint32_t param)
{
    uint32_t type = ir_type(ir, argument);

    if (type != ir_type(ir, param) || ir_tag(ir, argument))
        return true;
    if (ir_op(ir, type) != SpvOpTypePointer)
        return cannot_be_local(ir, type) && !type_is_handle(ir, type);
    uint32_t storage = type_storage(ir, type);
    bool is_whole = ir_is_variable(ir, argument) || ir_op(ir, argument) == SpvOpFunctionParameter;

    if (storage == SpvStorageClassUniformConstant)
        return false;
    return cannot_be_local(ir, type_pointee(ir, type)) || ir_is_chain(ir, argument) ||
           (storage == SpvStorageClassFunction && !is_whole) || storage == SpvStorageClassUniform ||
           storage == SpvStorageClassStorageBuffer;
}

static bool is_illegal_call(struct ir *ir, uint32_t call)
{
    const struct ir_function *callee = call_callee(ir, call);
    bool is_illegal =
        ir_op(ir, ir_type(ir, call)) != SpvOpTypeVoid && cannot_be_local(ir, ir_type(ir, call));

    VEC_EACH (param, &callee->params) {
        if (is_illegal_argument(ir, ir_arg(ir, call, param_at + 1), param)) {
            ir_set_tag(ir, param, true);
            is_illegal = true;
        }
    }
    return is_illegal;
}

/* Callers come first. */
static void overrule_dont_inline(struct ir *ir)
{
    struct call_graph graph = call_graph_build(ir);

    ir_clear_tags(ir);
    while (graph.order.count) {
        const struct ir_function *caller = ir_function(ir, VEC_POP(&graph.order));

        VEC_EACH (call, call_graph_calls(ir, &graph, caller)) {
            uint32_t callee = ir_arg(ir, call, 0);
            uint32_t control = ir_literal(ir, callee, 0);

            if (is_illegal_call(ir, call) && control & SpvFunctionControlDontInlineMask)
                ir_set_arg(ir, callee, 0, ir_lit(ir, control ^ SpvFunctionControlDontInlineMask));
        }
    }
}

/* What promotion leaves */

/* Why an instruction is not legal, or NULL. */
static const char *fault_of(struct ir *ir, uint32_t inst)
{
    uint32_t type = ir_type(ir, inst);

    switch (ir_op(ir, inst)) {
    case SpvOpVariable:
        return cannot_be_local(ir, type_pointee(ir, type))
                   ? "an image, a sampler or a buffer stays in a local variable, as when a local "
                     "array of them has an index that is not known"
                   : NULL;
    case SpvOpPhi:
    case SpvOpSelect:
        return cannot_be_local(ir, type) ? "which image, sampler or buffer is meant depends on a "
                                           "condition that is not known until the shader runs"
                                         : NULL;
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpCompositeConstruct:
        return cannot_be_local(ir, type)
                   ? "an image, a sampler or a buffer stays in a struct or array"
                   : NULL;
    default:
        return NULL;
    }
}

static const char *first_fault(struct ir *ir, const struct ir_function *function)
{
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            if (fault_of(ir, inst))
                return fault_of(ir, inst);
    return NULL;
}

static bool uses_only_globals(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (ir_is_local(ir, ir_arg(ir, inst, i)))
            return false;
    return true;
}

/* In the entry block, the same resource on each edge of a phi becomes the same value. */
static void hoist_input(struct ir *ir, uint32_t input, uint32_t entry)
{
    uint32_t pointer = is_resource_load(ir, input) ? ir_arg(ir, input, 0) : input;

    if (!ir_is_local(ir, input) || ir_block_of(ir, input) == entry)
        return;
    if (ir_is_local(ir, pointer) && ir_block_of(ir, pointer) != entry) {
        if (!ir_is_chain(ir, pointer) || !uses_only_globals(ir, pointer))
            return;
        ir_move(ir, pointer, ir_terminator(ir, entry));
    }
    if (input != pointer)
        ir_move(ir, input, ir_terminator(ir, entry));
}

static void ask_for_unrolling(struct ir *ir, uint32_t label)
{
    uint32_t loop =
        ir_block(ir, label)->construct == CONSTRUCT_LOOP ? label : ir_block(ir, label)->loop;

    for (; loop && !(cfg_control(ir, loop) & SpvLoopControlUnrollMask);
         loop = ir_block(ir, loop)->loop) {
        uint32_t control =
            ir_new(ir, SpvOpLoopMerge, 0, IR_ARGS(ir_lit(ir, SpvLoopControlUnrollMask)));

        ir_block(ir, loop)->control = control;
    }
}

static void mend_instruction(struct ir *ir, const struct ir_function *function, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst), label = ir_block_of(ir, inst);

    if (op == SpvOpCompositeExtract && fault_of(ir, inst) &&
        is_resource_load(ir, ir_arg(ir, inst, 0))) {
        uint32_t part = ir_build_pointer_to_part(ir, inst, inst);

        ir_rewrite(ir, inst, SpvOpLoad, IR_ARGS(part));
    } else if (op == SpvOpPhi && fault_of(ir, inst)) {
        for (uint32_t i = 0; i < ir_count(ir, inst); i += 2)
            hoist_input(ir, ir_arg(ir, inst, i), function->blocks.at[0]);
    } else if (ir_is_chain(ir, inst) && ir_is_local(ir, pointer_root(ir, inst)) &&
               fault_of(ir, pointer_root(ir, inst)) && ir_count(ir, inst) > 1 &&
               ir_is_local(ir, ir_arg(ir, inst, 1))) {
        ask_for_unrolling(ir, label);
    }
}

/* If nothing else helped, a choice within a loop may yet be decided by unrolling it. */
static void mend(struct ir *ir, struct ir_function *function, bool unrolls_phis)
{
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            mend_instruction(ir, function, inst);
            if (unrolls_phis && ir_op(ir, inst) == SpvOpPhi && fault_of(ir, inst))
                ask_for_unrolling(ir, label);
        }
    }
}

/* Promotion with no folding, which could hide an interpolant or be misled by a pointer's type. Each
 * round takes one link of a chain of copies or pointers. */
static void promote_all(struct ir *ir, struct pipeline_run *run)
{
    IR_EACH_FUNCTION (ir, function) {
        for (bool changed = true; changed;) {
            ir_spend(ir, ir_function_size(ir, function));
            run_pass_on(run, PASS_SPLIT, function);
            changed = run_pass_on(run, PASS_PROMOTE, function);
            run_pass_on(run, PASS_FIX_STORAGE_CLASS, function);
            changed |= point_at_resources(ir, function);
        }
    }
}

static void optimize_all(struct ir *ir, struct pipeline_run *run)
{
    IR_EACH_FUNCTION (ir, function) {
        function->work = WORK_ALL;
        optimize_function(run, function);
    }
}

bool pass_legalize(struct ir *ir, const struct pass_call *call)
{
    struct pipeline_run *run = call->run;
    const char *fault = NULL;

    ir->legalizing = true;
    overrule_dont_inline(ir);
    run_pass(run, PASS_WRAP_KILL);
    run_pass(run, PASS_INLINE_EXHAUSTIVE);
    run_pass(run, PASS_FIX_STORAGE_CLASS);
    run_pass(run, PASS_PRIVATE_TO_LOCAL);
    run_pass(run, PASS_INTERPOLATE_FIXUP);
    promote_all(ir, run);
    run_pass(run, PASS_INTERPOLATE_FIXUP);

    for (uint32_t round = 1; round <= MOST_ROUNDS && (fault || round == 1); round++) {
        optimize_all(ir, run);
        run_pass(run, PASS_FIX_STORAGE_CLASS);
        promote_all(ir, run);
        fault = NULL;
        IR_EACH_FUNCTION (ir, function) {
            const char *found = first_fault(ir, function);

            if (found)
                mend(ir, function, round == MOST_ROUNDS - 2);
            fault = found ? found : fault;
        }
    }
    if (run_pass(run, PASS_INTERPOLATE_FIXUP))
        optimize_all(ir, run);
    run_pass(run, PASS_INTERLOCK_PLACEMENT);
    run_pass(run, PASS_PRUNE);
    ir->legalizing = false;
    run->last_pass = pass_name(PASS_LEGALIZE);
    if (fault)
        ir_refuse(ir, "legalize-hlsl", "the module still needs legalising: %s", fault);
    return true;
}
