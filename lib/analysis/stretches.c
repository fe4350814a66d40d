/* stretches.c: finds how far each construct can jump, and from that the stretches. */
#include "analysis/stretches.h"

#define OUT_OF_FUNCTION UINT32_MAX

static bool may_end_within(const struct ir *ir, uint32_t label)
{
    IR_EACH_INST (ir, inst, label)
        if (may_end_invocation(ir, inst))
            return true;
    return false;
}

/* The block that this one surely follows, or 0. */
static uint32_t leader_of(const struct ir *ir, const uint32_t *reach, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    if (block->owner && cfg_merge(ir, block->owner) == label)
        return reach[ir_block(ir, block->owner)->order] <= block->order ? block->owner : 0;
    if (cfg_forward_pred_count(ir, label) != 1)
        return 0;
    return cfg_jump_target(ir, block->preds[0]) && !ir_block(ir, block->preds[0])->construct
               ? block->preds[0]
               : 0;
}

const uint32_t *stretches_find(struct ir *ir, const struct ir_function *function)
{
    uint32_t count = function->blocks.count;
    uint32_t *stretches = ARENA_NEW(ir->scratch, uint32_t, count);
    /* The last place that a block, or anything in the construct that it heads, can go to. */
    uint32_t *reach = ARENA_ZERO(ir->scratch, uint32_t, count);
    bool can_end = (ir->function_count > 1 && !function->is_leaf) ||
                   ir_has_capability(ir, SpvCapabilityRayTracingKHR) ||
                   ir_has_capability(ir, SpvCapabilityRayTracingNV);

    for (uint32_t place = count; place-- > 0;) {
        uint32_t label = function->blocks.at[place], parent = ir_block(ir, label)->parent;

        stretches[place] = can_end && may_end_within(ir, label) ? 0 : label;
        if (!stretches[place] || !cfg_targets(ir, ir_terminator(ir, label)).end)
            reach[place] = OUT_OF_FUNCTION;
        IR_EACH_SUCCESSOR (ir, successor, label)
            reach[place] = max_u32(reach[place], ir_block(ir, successor)->order);
        if (parent)
            reach[ir_block(ir, parent)->order] =
                max_u32(reach[ir_block(ir, parent)->order], reach[place]);
    }
    for (uint32_t place = 1; place < count; place++) {
        uint32_t leader = leader_of(ir, reach, function->blocks.at[place]);

        if (stretches[place] && leader && stretch_of(ir, stretches, leader))
            stretches[place] = stretch_of(ir, stretches, leader);
    }
    return stretches;
}
