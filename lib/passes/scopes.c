/* scopes.c: removes constructs that exist only to be broken from.
 *
 * A scope is a switch with no cases, as inlining makes for early returns. If all its breaks come
 * from one selection, that selection can end where the scope did: "if (c) break; rest" becomes "if
 * (!c) rest".
 */
#include "ir/cfg.h"
#include "ir/constants.h"
#include "passes/tidy.h"

/* Loops */

/* Whether the back edge is on a condition that never holds. */
static bool never_repeats(const struct ir *ir, uint32_t header, uint32_t latch)
{
    uint32_t branch = ir_terminator(ir, latch);

    return ir_op(ir, branch) == SpvOpBranchConditional &&
           constant_is_scalar(ir, ir_arg(ir, branch, 0)) &&
           ir_arg(ir, branch, constant_bits(ir, ir_arg(ir, branch, 0)) ? 1 : 2) != header;
}

/* The continue target can become a plain block if it is only ever reached in the plain way. */
static bool continues_plainly(const struct ir *ir, uint32_t header)
{
    uint32_t target = cfg_continue(ir, header);

    if (target == header)
        return true;
    const struct ir_block *block = ir_block(ir, target);
    if (cfg_forward_pred_count(ir, target) != 1)
        return false;
    /* A branch that had no selection because it could continue would now need one. */
    IR_EACH_SUCCESSOR (ir, successor, block->preds[0])
        if (successor != target && successor != cfg_merge(ir, header))
            return false;
    const struct ir_block *pred = ir_block(ir, block->preds[0]);
    return block->preds[0] == header || (pred->parent == header && !pred->construct);
}

/* From inside a switch, a break can leave a loop but not a scope. */
static bool breaks_plainly(const struct ir *ir, uint32_t header)
{
    uint32_t merge = cfg_merge(ir, header);

    for (uint32_t i = 0; merge && i < cfg_forward_pred_count(ir, merge); i++) {
        uint32_t pred = ir_block(ir, merge)->preds[i];

        if (pred != header && ir_block(ir, pred)->scope != header)
            return false;
    }
    return true;
}

static bool loop_to_scope(struct ir *ir, struct ir_function *function, uint32_t header)
{
    const struct ir_block *block = ir_block(ir, header);
    uint32_t latch = block->continue_target ? block->preds[block->pred_count - 1] : 0;
    uint32_t merge = cfg_merge(ir, header);

    if (latch && !(cfg_dominates(ir, header, latch) && never_repeats(ir, header, latch) &&
                   continues_plainly(ir, header)))
        return false;
    if (!breaks_plainly(ir, header) || !cfg_can_split_header(ir, header))
        return false;
    if (latch)
        cfg_jump(ir, function, latch, merge);
    cfg_set_construct(ir, header, CONSTRUCT_NONE, 0, 0);

    uint32_t zero = constant_uint(ir, 0);
    uint32_t body = cfg_split(ir, function, ir_first_code(ir, header));
    ir_rewrite(ir, ir_terminator(ir, header), SpvOpSwitch, IR_ARGS(zero, body));
    cfg_set_construct(ir, header, CONSTRUCT_SWITCH, merge, 0);
    function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return true;
}

/* Scopes */

#define TANGLED UINT32_MAX

/* The block whose branch decides that `pred` breaks; 0 if it is the scope's last block. */
static uint32_t breaker(const struct ir *ir, uint32_t scope, uint32_t pred)
{
    const struct ir_block *block = ir_block(ir, pred);

    if (block->parent == scope)
        return cfg_jump_target(ir, pred) ? 0 : pred;
    return cfg_jump_target(ir, pred) && ir_block(ir, block->parent)->parent == scope ? block->parent
                                                                                     : TANGLED;
}

/* Whether a selection's merge block can become a plain one: a single block leads to it, and it
 * would not then need a selection of its own. */
static bool can_demote_merge(const struct ir *ir, uint32_t header, uint32_t merge)
{
    uint32_t pred = ir_block(ir, merge)->preds[0];

    if (cfg_forward_pred_count(ir, merge) != 1)
        return false;
    IR_EACH_SUCCESSOR (ir, successor, pred)
        if (pred != header && !ir_block(ir, successor)->owner)
            return false;
    return true;
}

static bool scope_to_selection(struct ir *ir, struct ir_function *function, uint32_t scope)
{
    uint32_t body = ir_arg(ir, ir_terminator(ir, scope), 1);
    uint32_t end = cfg_merge(ir, scope);
    uint32_t heir = 0;

    for (uint32_t i = 0; end && end != body && i < cfg_forward_pred_count(ir, end); i++) {
        uint32_t decider = breaker(ir, scope, ir_block(ir, end)->preds[i]);

        if (decider == TANGLED || (decider && heir && decider != heir))
            return false;
        heir = decider ? decider : heir;
    }
    if (heir) {
        const struct ir_block *block = ir_block(ir, heir);
        uint32_t merge = cfg_merge(ir, heir), control = block->control;

        if (block->construct > CONSTRUCT_IF || (merge && !can_demote_merge(ir, heir, merge)))
            return false;
        cfg_set_construct(ir, heir, CONSTRUCT_IF, end, 0);
        ir_block(ir, heir)->control = control;
    }
    cfg_jump(ir, function, scope, body);
    cfg_set_construct(ir, scope, CONSTRUCT_NONE, 0, 0);
    return true;
}

bool dissolve_scopes(struct ir *ir, struct ir_function *function)
{
    uint32_t block_count = function->blocks.count;
    bool changed = false;

    /* Splitting a header hides its edges from the analysis, so loops have a round of their own. */
    for (uint32_t i = 0; i < block_count; i++)
        if (ir_block(ir, function->blocks.at[i])->construct == CONSTRUCT_LOOP)
            changed |= loop_to_scope(ir, function, function->blocks.at[i]);
    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function)
        if (ir_block(ir, label)->construct == CONSTRUCT_SWITCH &&
            ir_count(ir, ir_terminator(ir, label)) == 2)
            changed |= scope_to_selection(ir, function, label);
    cfg_build(ir, function);
    return changed;
}
