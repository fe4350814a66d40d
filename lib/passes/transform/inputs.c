/* inputs.c: shortens a vertex shader's input arrays to the last element that it reads.
 *
 * Skips: other stages, whose inputs must match the stage before; built-ins; an array that is used
 *        whole or with a variable index.
 * Cost:  one walk of the code.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

/* An input's tag is the length that it needs. */
static void note_reads(struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t input = ir_value_or_none(ir_arg(ir, inst, i));

        if (!ir_tag(ir, input))
            continue;
        uint32_t index = ir_is_chain(ir, inst) && ir_count(ir, inst) > 1
                             ? constant_index(ir, ir_arg(ir, inst, 1))
                             : NOT_AN_INDEX;
        ir_set_tag(ir, input,
                   index == NOT_AN_INDEX ? index : max_u32(ir_tag(ir, input), index + 1));
    }
}

bool pass_shorten_inputs(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    if (ir->settings & SETTING_PRESERVE_INTERFACE || ir_has_capability(ir, SpvCapabilityLinkage))
        return false;
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        if (ir_literal(ir, entry, ENTRY_MODEL) != SpvExecutionModelVertex)
            return false;
    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global)
        if (ir_op(ir, global) == SpvOpVariable &&
            ir_literal(ir, global, 0) == SpvStorageClassInput &&
            ir_op(ir, pointee_of(ir, global)) == SpvOpTypeArray &&
            !decor_has(ir, global, DECOR_BUILT_IN))
            ir_set_tag(ir, global, 1);
    EACH_CODE (ir, inst)
        note_reads(ir, inst);
    IR_EACH_GLOBAL (ir, global) {
        uint32_t length = ir_tag(ir, global);

        if (length && length < type_length(ir, pointee_of(ir, global))) {
            variable_retype(ir, global,
                            type_array(ir, ir_arg(ir, pointee_of(ir, global), 0), length));
            changed = true;
        }
    }
    return changed;
}
