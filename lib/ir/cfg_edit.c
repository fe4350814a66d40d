/* cfg_edit.c: the edits of a control flow graph. */
#include "ir/cfg.h"

#include "ir/constants.h"
#include "ir/debug.h"

uint32_t cfg_phi_input(const struct ir *ir, uint32_t phi, uint32_t pred)
{
    for (uint32_t i = 0; i < ir_count(ir, phi); i += 2)
        if (ir_arg(ir, phi, i + 1) == pred)
            return ir_arg(ir, phi, i);
    return 0;
}

uint32_t cfg_block_size(const struct ir *ir, uint32_t label)
{
    if (ir->forward[label])
        return 0;
    uint32_t size = ir_block(ir, label)->construct ? 2 : 1;
    IR_EACH_INST (ir, inst, label)
        size++;
    return size;
}

void cfg_start_block(struct ir *ir, uint32_t label)
{
    struct ir_inst *inst = ir_at(ir, label);

    inst->args = ir->blocks.count;
    inst->prev = inst->next = inst->block = label;
    VEC_PUSH(ir->arena, &ir->blocks, (struct ir_block){0});
    ir->code_size++;
}

static uint32_t add_empty_block(struct ir *ir, struct ir_function *function)
{
    uint32_t label = ir_new_label(ir);

    u32vec_push(ir->arena, &function->blocks, label);
    function->has_cfg = false;
    return label;
}

uint32_t cfg_add_block(struct ir *ir, struct ir_function *function, uint32_t target)
{
    uint32_t label = add_empty_block(ir, function);

    ir_build(ir, label, target ? SpvOpBranch : SpvOpUnreachable, 0, target ? 1 : 0, &target);
    return label;
}

void cfg_set_construct(struct ir *ir, uint32_t header, enum construct construct, uint32_t merge,
                       uint32_t continue_target)
{
    struct ir_block *block = ir_block(ir, header);

    ir->code_size += (construct != CONSTRUCT_NONE) - (block->construct != CONSTRUCT_NONE);
    block->construct = (uint8_t)construct;
    block->merge = merge;
    block->continue_target = continue_target;
    block->control = 0;
}

void cfg_move_construct(struct ir *ir, uint32_t from, uint32_t to)
{
    struct ir_block old = *ir_block(ir, from);

    cfg_set_construct(ir, from, CONSTRUCT_NONE, 0, 0);
    cfg_set_construct(ir, to, old.construct, old.merge, old.continue_target);
    ir_block(ir, to)->control = old.control;
}

void cfg_jump(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t target)
{
    ir_rewrite(ir, ir_terminator(ir, label), SpvOpBranch, IR_ARGS(target));
    function->has_cfg = false;
}

void cfg_retarget(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t old,
                  uint32_t target)
{
    uint32_t terminator = ir_terminator(ir, label);
    struct cfg_targets targets = cfg_targets(ir, terminator);

    for (uint32_t i = targets.first; i < targets.end; i += targets.step)
        if (ir_arg(ir, terminator, i) == old)
            ir_set_arg(ir, terminator, i, target);
    function->has_cfg = false;
}

/* The first block that branches to `exit` on a condition, with no construct of its own, and that
 * stays when `header` loses its arm at `dropped`; or 0. */
static uint32_t first_early_exit(struct ir *ir, uint32_t header, uint32_t exit, uint32_t dropped)
{
    const struct ir_block *block = ir_block(ir, exit);

    ir_spend(ir, block->pred_count);
    for (uint32_t i = 0; i < block->pred_count; i++) {
        uint32_t pred = block->preds[i];

        if (!ir_block(ir, pred)->construct &&
            ir_block(ir, pred)->order > ir_block(ir, header)->order &&
            !cfg_dominates(ir, exit, pred) && !(dropped && cfg_dominates(ir, dropped, pred)) &&
            ir_op(ir, ir_terminator(ir, pred)) == SpvOpBranchConditional)
            return pred;
    }
    return 0;
}

/* The block that needs a selection once its header only goes to `target`; or 0. It leaves early for
 * the merge block, or falls into the other arm. */
static uint32_t find_heir(struct ir *ir, uint32_t header, uint32_t target, uint32_t other)
{
    uint32_t merge = cfg_merge(ir, header);

    if (merge == target || !ir->structured)
        return 0;
    bool is_arm = other && !ir_block(ir, other)->owner;
    bool stays = is_arm && cfg_forward_pred_count(ir, other) > 1 &&
                 ir_block(ir, other)->order > ir_block(ir, target)->order;
    uint32_t leaver = merge ? first_early_exit(ir, header, merge, is_arm && !stays ? other : 0) : 0;
    uint32_t faller = stays ? first_early_exit(ir, header, other, 0) : 0;

    return !leaver || (faller && ir_block(ir, faller)->order < ir_block(ir, leaver)->order)
               ? faller
               : leaver;
}

void cfg_fold_branch(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t target)
{
    enum construct construct = ir_block(ir, label)->construct;
    uint32_t terminator = ir_terminator(ir, label), other = 0;

    /* Nested constructs may break from a switch, so it stays as a scope. */
    if (construct == CONSTRUCT_SWITCH && ir->structured) {
        uint32_t selector = ir_arg(ir, terminator, 0);

        if (!constant_is_scalar(ir, selector))
            selector = constant_zero(ir, ir_type(ir, selector));
        ir_rewrite(ir, terminator, SpvOpSwitch, IR_ARGS(selector, target));
        function->has_cfg = false;
        return;
    }
    IR_EACH_SUCCESSOR (ir, successor, label)
        if (successor != target)
            other = successor;
    cfg_jump(ir, function, label, target);
    if (construct == CONSTRUCT_LOOP || construct == CONSTRUCT_NONE)
        return;
    uint32_t heir = find_heir(ir, label, target, other);
    if (heir)
        cfg_move_construct(ir, label, heir);
    else
        cfg_set_construct(ir, label, CONSTRUCT_NONE, 0, 0);
}

static void rename_pred(struct ir *ir, uint32_t label, uint32_t old, uint32_t pred)
{
    IR_EACH_PHI (ir, phi, label) {
        for (uint32_t i = 1; i < ir_count(ir, phi); i += 2)
            if (ir_arg(ir, phi, i) == old)
                ir_set_arg(ir, phi, i, pred);
    }
}

uint32_t cfg_cut(struct ir *ir, struct ir_function *function, uint32_t first)
{
    uint32_t to = add_empty_block(ir, function);
    uint32_t from = ir_block_of(ir, first);
    uint32_t last = ir_terminator(ir, from);
    uint32_t kept = ir_prev(ir, first);

    for (uint32_t inst = first; inst != from; inst = ir_next(ir, inst))
        ir_at(ir, inst)->block = to;
    ir_at(ir, kept)->next = from;
    ir_at(ir, from)->prev = kept;
    ir_at(ir, first)->prev = ir_prev(ir, to);
    ir_at(ir, ir_prev(ir, to))->next = first;
    ir_at(ir, last)->next = to;
    ir_at(ir, to)->prev = last;

    if (ir_block(ir, from)->construct != CONSTRUCT_LOOP)
        cfg_move_construct(ir, from, to);
    uint32_t branch = ir_build(ir, from, SpvOpBranch, 0, IR_ARGS(to));
    ir_at(ir, branch)->location = ir_at(ir, first)->location;
    return to;
}

uint32_t cfg_split(struct ir *ir, struct ir_function *function, uint32_t first)
{
    uint32_t head = ir_block_of(ir, first);
    uint32_t tail = cfg_cut(ir, function, first);
    uint32_t renamed = ++ir->visit_stamp;

    IR_EACH_SUCCESSOR (ir, successor, tail) {
        if (ir_block(ir, successor)->visit != renamed)
            rename_pred(ir, successor, head, tail);
        ir_block(ir, successor)->visit = renamed;
    }
    return tail;
}

bool cfg_can_split_header(const struct ir *ir, uint32_t header)
{
    if (cfg_jump_target(ir, header) || !ir->structured)
        return true;
    IR_EACH_SUCCESSOR (ir, successor, header)
        if (successor == cfg_merge(ir, header) || successor == cfg_continue(ir, header))
            return true;
    return false;
}

uint32_t cfg_split_header(struct ir *ir, struct ir_function *function, uint32_t header)
{
    uint32_t body = cfg_split(ir, function, ir_first_code(ir, header));

    if (cfg_continue(ir, header) != header)
        return body;

    /* All of the loop was its continue construct. Now only the back edge is, if it is the header's
     * own; otherwise all that follows the header. */
    uint32_t continue_target = body;
    IR_EACH_SUCCESSOR (ir, successor, body)
        if (successor == header && continue_target == body)
            continue_target = cfg_split(ir, function, ir_terminator(ir, body));
    ir_block(ir, header)->continue_target = continue_target;
    return body;
}

void cfg_splice(struct ir *ir, uint32_t absorbed, uint32_t before)
{
    uint32_t first = ir_next(ir, absorbed);
    uint32_t terminator = ir_terminator(ir, absorbed);
    uint32_t last = ir_prev(ir, terminator);

    if (first != terminator) {
        ir_at(ir, first)->prev = ir_prev(ir, before);
        ir_at(ir, ir_prev(ir, before))->next = first;
        ir_at(ir, last)->next = before;
        ir_at(ir, before)->prev = last;
    }
    if (debug_first_note(ir, terminator))
        debug_pass_notes(ir, terminator, before);
    ir_at(ir, terminator)->op = IR_DEAD;
    ir->forward[absorbed] = ir_block_of(ir, before);
    ir->code_size -= 2;
}

void cfg_join(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t absorbed)
{
    uint32_t terminator = ir_terminator(ir, label);
    uint32_t first = ir_next(ir, absorbed);
    uint32_t last = ir_terminator(ir, absorbed);

    ir_at(ir, terminator)->next = first;
    ir_at(ir, first)->prev = terminator;
    ir_at(ir, last)->next = label;
    ir_at(ir, label)->prev = last;
    ir_remove(ir, terminator);
    if (ir_block(ir, absorbed)->construct)
        cfg_move_construct(ir, absorbed, label);
    ir->forward[absorbed] = label;
    ir->code_size--;
    function->has_cfg = false;
}

uint32_t cfg_gather(struct ir *ir, struct ir_function *function, uint32_t target,
                    uint32_t pred_count, const uint32_t *preds)
{
    uint32_t gather = cfg_add_block(ir, function, target);
    u32vec moved = {0}, kept = {0};

    ir_clear_tags(ir);
    for (uint32_t i = 0; i < pred_count; i++) {
        ir_set_tag(ir, preds[i], true);
        cfg_retarget(ir, function, preds[i], target, gather);
    }
    IR_EACH_PHI (ir, phi, target) {
        const uint32_t *args = ir_args(ir, phi);

        moved.count = kept.count = 0;
        for (uint32_t i = 0; i < ir_count(ir, phi); i += 2)
            u32vec_append(ir->scratch, ir_tag(ir, args[i + 1]) ? &moved : &kept, args + i, 2);
        uint32_t inner = ir_build(ir, ir_terminator(ir, gather), SpvOpPhi, ir_type(ir, phi),
                                  moved.count, moved.at);
        ir_at(ir, inner)->decor = ir_at(ir, phi)->decor;
        u32vec_append(ir->scratch, &kept, (uint32_t[]){inner, gather}, 2);
        ir_rewrite(ir, phi, SpvOpPhi, kept.count, kept.at);
    }
    return gather;
}

void cfg_add_undefined_inputs(struct ir *ir, uint32_t label, uint32_t pred_count,
                              const uint32_t *preds)
{
    uint32_t *inputs = ARENA_NEW(ir->scratch, uint32_t, pred_count * 2);

    IR_EACH_PHI (ir, phi, label) {
        uint32_t undefined = constant_undef(ir, ir_type(ir, phi));

        for (uint32_t i = 0; i < pred_count; i++) {
            inputs[2 * i] = undefined;
            inputs[2 * i + 1] = preds[i];
        }
        ir_append_args(ir, phi, pred_count * 2, inputs);
    }
}

static uint32_t add_unreachable_block(struct ir *ir, struct ir_function *function, uint32_t target)
{
    uint32_t label = cfg_add_block(ir, function, target);

    if (target)
        cfg_add_undefined_inputs(ir, target, 1, &label);
    return label;
}

/* Every path through a continue construct must lead to its back edge, so there a dead merge block
 * goes on to the end of the construct around it. Elsewhere it ends, and this returns 0, unless it
 * is to leave its loop. */
static uint32_t after_dead_merge(const struct ir *ir, uint32_t header)
{
    const struct ir_block *block = ir_block(ir, header);

    if (!block->in_continue)
        return ir->avoids_unreachable && block->loop ? cfg_merge(ir, block->loop) : 0;
    if (block->parent != block->loop)
        return cfg_merge(ir, block->parent);
    uint32_t continue_target = cfg_continue(ir, block->loop);
    bool continuing =
        ir_block(ir, continue_target)->pred_count && cfg_dominates(ir, continue_target, header);
    return continuing ? block->loop : continue_target;
}

/* Such a block was a loop header or a case until its construct was optimised away. It becomes a
 * loop that is left at once. */
static void cover_bare_joins(struct ir *ir, struct ir_function *function)
{
    IR_EACH_BLOCK (label, function) {
        if (!cfg_is_bare_join(ir, label))
            continue;
        uint32_t rest = cfg_split(ir, function, ir_first_code(ir, label));

        cfg_set_construct(ir, label, CONSTRUCT_LOOP, rest, 0);
    }
    cfg_build(ir, function);
}

void cfg_complete(struct ir *ir, struct ir_function *function)
{
    cfg_build(ir, function);
    if (ir->maximal_reconvergence && ir->structured)
        cover_bare_joins(ir, function);
    IR_EACH_BLOCK (label, function) {
        struct ir_block block = *ir_block(ir, label);

        if (block.construct == CONSTRUCT_LOOP && !block.continue_target) {
            uint32_t continue_target = add_unreachable_block(ir, function, label);

            ir_block(ir, label)->continue_target = continue_target;
        }
        if (block.construct && !block.merge) {
            uint32_t merge = add_unreachable_block(ir, function, after_dead_merge(ir, label));

            ir_block(ir, label)->merge = merge;
        }
    }
}
