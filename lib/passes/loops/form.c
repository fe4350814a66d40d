/* form.c: the canonical form of a loop: a preheader, and values that leave through phis.
 *
 * A structured loop has one latch and one merge block already. The rest is made only for a loop
 * that is about to be changed, so a pass that finds nothing to do leaves nothing behind.
 */
#include "analysis/effects.h"
#include "ir/clone.h"
#include "ir/decor.h"
#include "passes/loops/frame.h"

/* Entries */

static bool separate(struct ir *ir, struct ir_function *function, uint32_t header)
{
    struct ir_block block = *ir_block(ir, header);
    uint32_t count = block.pred_count;

    count -= ir_block(ir, block.preds[count - 1])->order >= block.order;
    if (count == 1 && !block.owner)
        return false;
    uint32_t front = cfg_gather(ir, function, header, count, block.preds);
    if (block.owner && cfg_merge(ir, block.owner) == header)
        ir_block(ir, block.owner)->merge = front;
    else if (block.owner)
        ir_block(ir, block.owner)->continue_target = front;
    return true;
}

bool loops_separate(struct ir *ir, struct ir_function *function)
{
    bool changed = false;

    IR_EACH_BLOCK (label, function)
        if (ir_block(ir, label)->construct == CONSTRUCT_LOOP)
            changed |= separate(ir, function, label);
    cfg_build(ir, function);
    return changed;
}

void loop_set_start(struct ir *ir, const struct loop *loop, uint32_t phi, uint32_t value,
                    uint32_t pred)
{
    uint32_t at = ir_arg(ir, phi, 1) == loop->latch ? 2 : 0;

    ir_set_arg(ir, phi, at, value);
    ir_set_arg(ir, phi, at + 1, pred);
}

uint32_t loop_add_front(struct ir *ir, struct loop *loop)
{
    uint32_t front = cfg_add_block(ir, loop->function, loop->header);

    cfg_retarget(ir, loop->function, loop->entry, loop->header, front);
    IR_EACH_PHI (ir, phi, loop->header)
        loop_set_start(ir, loop, phi, cfg_phi_input(ir, phi, loop->entry), front);
    loop->entry = front;
    return front;
}

uint32_t loop_preheader(struct ir *ir, struct loop *loop)
{
    return cfg_jump_target(ir, loop->entry) ? loop->entry : loop_add_front(ir, loop);
}

uint32_t loop_add_exit_block(struct ir *ir, const struct loop *loop)
{
    const struct ir_block *merge = ir_block(ir, loop->merge);
    uint32_t exit = cfg_gather(ir, loop->function, loop->merge, merge->pred_count, merge->preds);

    ir_block(ir, loop->header)->merge = exit;
    return exit;
}

/* Exits. A value that must leave is tagged: first with itself, then with what stands for it. */

struct use {
    uint32_t inst, n;
};

typedef VEC(struct use) use_list;

static use_list find_outside_uses(struct ir *ir, struct loop **loops, uint32_t count)
{
    struct ir_function *function = loops[0]->function;
    struct loop **around = ARENA_ZERO(ir->scratch, struct loop *, function->blocks.count);
    use_list uses = {0};

    for (uint32_t i = 0; i < count; i++)
        for (uint32_t place = loops[i]->first; place < loops[i]->end; place++)
            around[place] = loops[i];
    IR_EACH_BLOCK (label, function) {
        /* Until the first loop ends, only a phi can use what they compute. */
        bool is_early = ir_block(ir, label)->order < loops[count - 1]->end;

        IR_EACH_INST (ir, inst, label) {
            if (is_early && ir_op(ir, inst) != SpvOpPhi)
                break;
            for (uint32_t n = 0; n < ir_count(ir, inst); n++) {
                uint32_t value = ir_arg(ir, inst, n);

                if (!ir_is_local(ir, value) || ir_op(ir, value) == SpvOpLabel)
                    continue;
                struct loop *loop = around[ir_block(ir, ir_block_of(ir, value))->order];
                uint32_t site = ir_op(ir, inst) == SpvOpPhi ? ir_arg(ir, inst, n + 1) : label;
                if (loop && !loop_has_block(ir, loop, site)) {
                    ir_set_tag(ir, value, value);
                    VEC_PUSH(ir->scratch, &uses, (struct use){inst, n});
                }
            }
        }
    }
    return uses;
}

/* What cannot be a phi is made again from its operands, which must then leave too. */
static bool mark_ingredients(struct ir *ir, const struct loop *loop)
{
    for (uint32_t place = loop->end; place-- > loop->first;) {
        uint32_t label = loop->function->blocks.at[place];

        for (uint32_t inst = ir_prev(ir, label); inst != label; inst = ir_prev(ir, inst)) {
            if (!ir_tag(ir, inst) || ir_is_data(ir, inst))
                continue;
            if (ir_op(ir, inst) == SpvOpPhi ||
                effects_of(ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT))
                return false;
            for (uint32_t n = 0; n < ir_count(ir, inst); n++)
                if (loop_defines(ir, loop, ir_arg(ir, inst, n)))
                    ir_set_tag(ir, ir_arg(ir, inst, n), ir_arg(ir, inst, n));
        }
    }
    return true;
}

static uint32_t add_exit_phi(struct ir *ir, uint32_t merge, uint32_t value)
{
    struct ir_block block = *ir_block(ir, merge);
    uint32_t phi = ir_new(ir, SpvOpPhi, ir_type(ir, value), block.pred_count * 2, NULL);

    for (uint32_t i = 0; i < block.pred_count; i++) {
        ir_set_arg(ir, phi, 2 * i, value);
        ir_set_arg(ir, phi, 2 * i + 1, block.preds[i]);
    }
    ir_insert(ir, phi, ir_next(ir, merge));
    decor_pass_non_uniform(ir, value, phi);
    if (decor_has(ir, value, DECOR_RELAXED))
        decor_add(ir, phi, SpvDecorationRelaxedPrecision, 0, NULL);
    return phi;
}

static uint32_t remake(struct ir *ir, uint32_t value, uint32_t before)
{
    uint32_t copy = ir_copy(ir, value);

    for (uint32_t n = 0; n < ir_count(ir, copy); n++)
        ir_set_arg(ir, copy, n, clone_of(ir, ir_arg(ir, copy, n)));
    ir_insert(ir, copy, before);
    return copy;
}

static void lead_out(struct ir *ir, const struct loop *loop)
{
    uint32_t code = ir_first_code(ir, loop->merge);

    LOOP_EACH_BLOCK (label, loop)
        IR_EACH_INST (ir, inst, label)
            if (ir_tag(ir, inst))
                ir_set_tag(ir, inst,
                           ir_is_data(ir, inst) ? add_exit_phi(ir, loop->merge, inst)
                                                : remake(ir, inst, code));
}

void loops_close(struct ir *ir, struct loop **loops, uint32_t count, bool *closed)
{
    ir_clear_tags(ir);

    use_list uses = find_outside_uses(ir, loops, count);
    for (uint32_t i = 0; i < count; i++)
        closed[i] = mark_ingredients(ir, loops[i]);
    /* What is made again may use a value of an earlier loop, which must have left by then. */
    for (uint32_t i = count; i-- > 0;)
        if (closed[i] && loops[i]->merge)
            lead_out(ir, loops[i]);
    for (uint32_t i = 0; i < uses.count; i++) {
        struct use use = uses.at[i];

        ir_set_arg(ir, use.inst, use.n, ir_tag(ir, ir_arg(ir, use.inst, use.n)));
    }
}
