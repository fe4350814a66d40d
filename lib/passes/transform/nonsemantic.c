/* nonsemantic.c: removes the non-semantic instruction sets, and HLSL's reflection.
 *
 * Keeps: a debug set that is not non-semantic, such as OpenCL.DebugInfo.100.
 * Cost:  two walks of the records, and two of the code.
 */
#include "ir/debug.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

static bool is_nonsemantic(const struct ir *ir, uint32_t value)
{
    return grammar_set_is_nonsemantic(module_ext_set(ir, value));
}

static bool drop_reflection(struct ir *ir)
{
    bool changed =
        module_drop_decorations(ir, IR_ARGS(SpvDecorationUserSemantic, SpvDecorationUserTypeGOOGLE,
                                            SpvDecorationCounterBuffer));

    changed |= module_drop_extension(ir, "SPV_GOOGLE_hlsl_functionality1");
    changed |= module_drop_extension(ir, "SPV_GOOGLE_user_type");
    for (uint32_t value = 1; value < ir->value_count; value++)
        if (ir_op(ir, value) != IR_DEAD &&
            ir_grammar(ir_op(ir, value))->op_class != CLASS_Annotation)
            IR_EACH_DECORATION (ir, decoration, value)
                if (ir_op(ir, decoration) == SpvOpDecorateString ||
                    ir_op(ir, decoration) == SpvOpMemberDecorateString)
                    return changed;
    return module_drop_extension(ir, "SPV_GOOGLE_decorate_string") || changed;
}

/* Locations and notes are not in any list. They may be of a debug set that stays. */
static void forget_nonsemantic_debug(struct ir *ir)
{
    for (uint32_t i = 0; i < ir->locations.count; i++) {
        struct ir_location *location = &ir->locations.at[i];

        location->debug_line = 0;
        if (is_nonsemantic(ir, location->scope))
            location->scope = location->inlined_at = 0;
    }
    EACH_CODE (ir, inst)
        if (is_nonsemantic(ir, debug_first_note(ir, inst)))
            ir->notes[inst] = 0;
    IR_EACH_FUNCTION (ir, function)
        function->debug_definition = 0;
    ir->debug_set = ir->debug_none = 0;
    VEC_EACH (import, &ir->sections[SECTION_IMPORTS])
        if (debug_is_set(*ir_aux(ir, import)) && !is_nonsemantic(ir, import))
            ir->debug_set = import;
    if (!ir->debug_set)
        ir->notes = NULL;
}

bool pass_strip_nonsemantic(struct ir *ir, const struct pass_call *call)
{
    bool changed = drop_reflection(ir);

    (void)call;
    if (ir->notes)
        forget_nonsemantic_debug(ir);
    EACH_CODE (ir, inst)
        if (is_nonsemantic(ir, inst))
            ir_remove(ir, inst);
    changed |= module_drop_ext_sets(ir, grammar_set_is_nonsemantic);
    changed |= module_drop_extension(ir, "SPV_KHR_relaxed_extended_instruction");
    return module_drop_extension(ir, "SPV_KHR_non_semantic_info") || changed;
}
