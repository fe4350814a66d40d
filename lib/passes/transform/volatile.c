/* volatile.c: marks the built-ins that can change within an invocation as volatile.
 *
 * The variable is decorated, or under the Vulkan memory model, which forbids that, its loads are.
 *
 * Cost: a walk of what each entry point with such a built-in reaches.
 */
#include "analysis/effects.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

static bool can_change(const struct ir *ir, uint32_t model, uint32_t variable)
{
    switch (built_in_change(ir, variable)) {
    case CHANGES_ON_DEMOTION:
        return model == SpvExecutionModelFragment && ir->version >= SPIRV_VERSION(6);
    case CHANGES_ON_INTERSECTION:
        return model == SpvExecutionModelIntersectionKHR;
    case CHANGES_ON_SHADER_CALL:
        return model >= SpvExecutionModelRayGenerationKHR &&
               model <= SpvExecutionModelCallableKHR && model != SpvExecutionModelAnyHitKHR;
    default:
        return false;
    }
}

static bool make_load_volatile(struct ir *ir, uint32_t load)
{
    if (ir_count(ir, load) == 1)
        ir_append_args(ir, load, IR_ARGS(ir_lit(ir, 0)));
    uint32_t mask = ir_literal(ir, load, 1);
    ir_set_arg(ir, load, 1, ir_lit(ir, mask | SpvMemoryAccessVolatileMask));
    return !(mask & SpvMemoryAccessVolatileMask);
}

/* The variables are tagged. */
static bool mark_loads(struct ir *ir, uint32_t entry)
{
    u32vec functions = module_reach(ir, entry);
    bool changed = false;

    VEC_EACH (function, &functions)
        IR_EACH_BLOCK (label, ir_function(ir, function))
            IR_EACH_INST (ir, inst, label)
                if (ir_op(ir, inst) == SpvOpLoad &&
                    ir_tag(ir, pointer_root(ir, ir_arg(ir, inst, 0))))
                    changed |= make_load_volatile(ir, inst);
    return changed;
}

bool pass_spread_volatile(struct ir *ir, const struct pass_call *call)
{
    bool marks_loads = ir_has_capability(ir, SpvCapabilityVulkanMemoryModel), changed = false;

    (void)call;
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        bool has_any = false;

        ir_clear_tags(ir);
        for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++) {
            uint32_t variable = ir_arg(ir, entry, i);

            if (!can_change(ir, ir_literal(ir, entry, ENTRY_MODEL), variable))
                continue;
            ir_set_tag(ir, variable, true);
            has_any = true;
            if (!marks_loads && !decor_has(ir, variable, DECOR_VOLATILE)) {
                decor_add(ir, variable, SpvDecorationVolatile, 0, NULL);
                changed = true;
            }
        }
        if (has_any && marks_loads)
            changed |= mark_loads(ir, entry);
    }
    return changed;
}
