/* annotations.c: the flags that only add, change or remove decorations, modes and hints.
 *
 * Cost: one walk of the declarations or of the code.
 */
#include "base/number.h"
#include "ir/cfg.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

/* Loading has taken the groups apart, so it is enough that the module is written anew. */
bool pass_flatten_decorations(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    ir->flattens_groups = true;
    for (uint32_t inst = 1; inst < ir->source->first_code; inst++)
        if (ir->source->insts[inst].opcode == SpvOpDecorationGroup)
            return true;
    return false;
}

bool pass_remove_dont_inline(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    for (uint32_t i = 0; i < ir->functions.count; i++) {
        uint32_t value = ir->functions.at[i]->value;
        uint32_t control = ir_op(ir, value) == IR_DEAD ? 0 : ir_literal(ir, value, 0);

        if (control & SpvFunctionControlDontInlineMask) {
            ir_set_arg(ir, value, 0, ir_lit(ir, control ^ SpvFunctionControlDontInlineMask));
            changed = true;
        }
    }
    return changed;
}

const char *check_set_pair(struct arena *arena, const char *value)
{
    uint32_t from, to;

    (void)arena;
    return number_read_pair(&value, &from, &to) && !*value
               ? NULL
               : "it takes FROM:TO, the numbers of two descriptor sets";
}

bool pass_switch_descriptor_set(struct ir *ir, const struct pass_call *call)
{
    const char *value = call->value;
    uint32_t from = 0, to = 0;
    bool changed = false;

    number_read_pair(&value, &from, &to);
    IR_EACH_GLOBAL (ir, global) {
        uint32_t set = decor_find(ir, global, NO_MEMBER, SpvDecorationDescriptorSet);

        if (set && ir_literal(ir, set, DECOR_PARAMETERS) == from && from != to) {
            module_set_decoration(ir, global, SpvDecorationDescriptorSet, to);
            changed = true;
        }
    }
    return changed;
}

const char *check_reconvergence(struct arena *arena, const char *value)
{
    (void)arena;
    if (!grammar_enumerant(KIND_ExecutionMode, SpvExecutionModeMaximallyReconvergesKHR))
        return "this build's SPIRV-Headers lack SPV_KHR_maximal_reconvergence";
    return strcmp(value, "add") == 0 || strcmp(value, "remove") == 0 ? NULL
                                                                     : "it takes add or remove";
}

/* The mode forbids a branch whose two labels are the same. */
static void fold_pointless_branches(struct ir *ir)
{
    module_order_blocks(ir);
    IR_EACH_FUNCTION (ir, function) {
        IR_EACH_BLOCK (label, function) {
            uint32_t branch = ir_terminator(ir, label);

            if (ir_op(ir, branch) == SpvOpBranchConditional &&
                ir_arg(ir, branch, 1) == ir_arg(ir, branch, 2))
                cfg_fold_branch(ir, function, label, ir_arg(ir, branch, 1));
        }
    }
}

static void refuse_bare_joins(struct ir *ir)
{
    module_order_blocks(ir);
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        u32vec reached = module_reach(ir, entry);

        VEC_EACH (function, &reached)
            IR_EACH_BLOCK (label, ir_function(ir, function))
                if (cfg_is_bare_join(ir, label))
                    ir_refuse(ir, "maximal-reconvergence",
                              "ways meet in a block that is no loop header, merge block, continue "
                              "target or case");
    }
}

bool pass_modify_reconvergence(struct ir *ir, const struct pass_call *call)
{
    static const char extension[] = "SPV_KHR_maximal_reconvergence";
    u32vec *modes = &ir->sections[SECTION_MODES];
    bool adds = strcmp(call->value, "add") == 0, changed = false;

    ir_clear_tags(ir);
    VEC_EACH (mode, modes) {
        if (ir_literal(ir, mode, 1) != SpvExecutionModeMaximallyReconvergesKHR)
            continue;
        ir_set_tag(ir, ir_arg(ir, mode, 0), true);
        if (!adds)
            ir_remove(ir, mode);
    }
    ir->maximal_reconvergence = adds;
    if (!adds) {
        changed = module_unlist_dead(ir, SECTION_MODES);
        return module_drop_extension(ir, extension) || changed;
    }
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        uint32_t function = ir_arg(ir, entry, ENTRY_FUNCTION);
        uint32_t kind = ir_lit(ir, SpvExecutionModeMaximallyReconvergesKHR);

        if (ir_tag(ir, function))
            continue;
        ir_set_tag(ir, function, true);
        u32vec_push(ir->arena, modes, ir_new(ir, SpvOpExecutionMode, 0, IR_ARGS(function, kind)));
        changed = true;
    }
    if (!changed)
        return false;
    fold_pointless_branches(ir);
    refuse_bare_joins(ir);
    module_add_extension(ir, extension);
    /* The mode is for shaders. A kernel can be one too only if it keeps their rules. */
    module_add_capability(ir, SpvCapabilityShader);
    return true;
}
