/* clone.c: copies blocks, for inlining and for the loop passes. */
#include "ir/clone.h"

#include "ir/cfg.h"
#include "ir/debug.h"

static void map_operands(struct ir *ir, uint32_t copy)
{
    uint32_t *args = ir->pool.at + ir_at(ir, copy)->args;

    for (uint32_t i = 0, count = ir_count(ir, copy); i < count; i++)
        args[i] = clone_of(ir, args[i]);
}

static void clone_block(struct ir *ir, uint32_t label)
{
    struct ir_block block = *ir_block(ir, label);
    uint32_t to = ir_tag(ir, label);

    cfg_set_construct(ir, to, block.construct, clone_of(ir, cfg_merge(ir, label)),
                      clone_of(ir, cfg_continue(ir, label)));
    ir_block(ir, to)->control = block.control;
    IR_EACH_INST (ir, inst, label) {
        if (ir_tag(ir, inst))
            continue;
        uint32_t copy = ir_copy(ir, inst);

        ir_set_tag(ir, inst, copy);
        if (ir_op(ir, copy) != SpvOpPhi)
            map_operands(ir, copy);
        ir_insert(ir, copy, to);
    }
}

/* The notes of a phi that was left out go to the first instruction that is no phi. */
static void clone_notes(struct ir *ir, uint32_t label)
{
    uint32_t to = ir_tag(ir, label), code = ir_first_code(ir, to);

    IR_EACH_INST (ir, inst, label) {
        uint32_t holder = ir_block_of(ir, ir_tag(ir, inst)) == to ? ir_tag(ir, inst) : code;

        for (uint32_t note = debug_first_note(ir, inst); note;
             note = debug_next_note(ir, inst, note)) {
            uint32_t copy = ir_copy(ir, note);

            map_operands(ir, copy);
            debug_add_note(ir, copy, holder);
        }
    }
}

void clone_blocks(struct ir *ir, const uint32_t *labels, uint32_t count, struct arena *arena,
                  u32vec *copies)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t copy = ir_new_label(ir);

        ir_set_tag(ir, labels[i], copy);
        u32vec_push(arena, copies, copy);
    }
    for (uint32_t i = 0; i < count; i++)
        clone_block(ir, labels[i]);
    for (uint32_t i = 0; i < count; i++) {
        IR_EACH_PHI (ir, phi, ir_tag(ir, labels[i]))
            map_operands(ir, phi);
        if (ir->notes)
            clone_notes(ir, labels[i]);
    }
}
