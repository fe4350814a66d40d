/* tidy.c: joins blocks, steps over empty ones, and drops constructs that say nothing.
 *
 * Blocks are taken from the last to the first, so inner constructs are done before those around
 * them. Each edit keeps pred_count and roles true. The rest of the analysis goes stale, but only in
 * ways that make a later edit decline.
 *
 * Skips: moving a convergent instruction, or a write, out of a loop or into a continue construct.
 * Cost:  O(blocks), and a look at the code of each block that would change construct.
 */
#include "passes/tidy.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "passes/passes.h"
#include "passes/variants.h"

struct tidier {
    struct ir *ir;
    struct ir_function *function;
    uint32_t variant;
};

static bool is_plain(const struct ir_block *block)
{
    return !block->roles && !block->construct;
}

static bool has_effect(struct ir *ir, uint32_t label, uint32_t any_trait)
{
    IR_EACH_INST (ir, inst, label)
        if (ir_traits(ir, inst) & any_trait)
            return true;
    return false;
}

/* Joining */

static bool has_subgroups(const struct ir *ir)
{
    return ir_has_capability(ir, SpvCapabilityGroupNonUniform) ||
           ir_has_capability(ir, SpvCapabilitySubgroupBallotKHR) ||
           ir_has_capability(ir, SpvCapabilityGroups);
}

/* Whether a block can take the place of the merge block or continue target that only it leads to.
 */
static bool can_take_role(struct ir *ir, uint32_t label, uint32_t next)
{
    const struct ir_block *block = ir_block(ir, label), *target = ir_block(ir, next);
    uint32_t owner = ir_resolve(ir, target->owner);

    if (!ir->structured || !is_plain(block) || ir_resolve(ir, block->parent) != owner)
        return false;
    if (target->roles == ROLE_CONTINUE)
        return !ir->maximal_reconvergence && !has_effect(ir, label, OP_CONVERGENT);
    if (target->roles != ROLE_MERGE)
        return false;
    if (ir_block(ir, owner)->construct == CONSTRUCT_IF)
        return true;
    /* Others may be waiting in the loop for what the block that leaves it writes or reads. */
    uint32_t bound = OP_CONVERGENT | OP_WRITES | (block->loop == owner ? OP_READS : 0);
    /* A subgroup may take turns, so that the index of an image is uniform only within a round. */
    if (ir->has_images && has_subgroups(ir))
        bound |= OP_GUARDED;
    return !has_effect(ir, label, bound);
}

static bool header_can_take(struct ir *ir, uint32_t header, uint32_t next)
{
    const struct ir_block *target = ir_block(ir, next);
    uint32_t op = ir_op(ir, ir_terminator(ir, next));

    if (target->construct || (op != SpvOpBranch && op != SpvOpBranchConditional))
        return false;
    if (target->roles != ROLE_CONTINUE || !ir->structured)
        return !target->roles;
    IR_EACH_SUCCESSOR (ir, successor, next)
        if (successor == header)
            return true;
    return false;
}

static bool join_next(struct tidier *t, uint32_t label)
{
    struct ir *ir = t->ir;
    uint32_t next = cfg_jump_target(ir, label);
    struct ir_block *block = ir_block(ir, label);
    const struct ir_block *target = ir_block(ir, next);

    if (target->pred_count != 1 || target->construct == CONSTRUCT_LOOP || next == label)
        return false;
    if (block->construct) {
        if (!header_can_take(ir, label, next))
            return false;
    } else if (target->roles) {
        if (!can_take_role(ir, label, next))
            return false;
        block->roles = target->roles;
        block->owner = target->owner;
        block->parent = target->parent;
        block->loop = target->loop;
        block->scope = target->scope;
    }
    IR_EACH_PHI (ir, phi, next) {
        ir_replace(ir, phi, cfg_phi_input(ir, phi, label));
        t->function->work |= WORK_SIMPLIFY;
    }
    cfg_join(ir, t->function, label, next);
    return true;
}

/* Empty blocks */

/* Where an empty block leads, if only one block leads to it; else 0. */
static uint32_t passes_on_to(const struct ir *ir, uint32_t label, uint32_t roles)
{
    const struct ir_block *block = ir_block(ir, label);

    if (block->pred_count != 1 || block->roles != roles || block->construct ||
        ir_next(ir, label) != ir_terminator(ir, label))
        return 0;
    uint32_t target = cfg_jump_target(ir, label);
    return target && ir_block(ir, target)->order > block->order ? target : 0;
}

/* The phis that named the empty block now name its predecessor. */
static void dissolve(struct tidier *t, uint32_t empty, uint32_t pred)
{
    debug_drop_notes(t->ir, empty);
    cfg_splice(t->ir, empty, ir_terminator(t->ir, pred));
    t->function->has_cfg = false;
}

/* Without restructuring, only where the empty block is the one way to the block after it. */
static bool skip_empty_arm(struct tidier *t, uint32_t label, uint32_t n)
{
    struct ir *ir = t->ir;
    uint32_t branch = ir_terminator(ir, label);
    uint32_t arm = ir_arg(ir, branch, n), other = ir_arg(ir, branch, 3 - n);
    uint32_t target = passes_on_to(ir, arm, 0);

    if (!target || target == other || arm == other ||
        (t->variant & TIDY_NO_RESTRUCTURING && ir_block(ir, target)->pred_count != 1))
        return false;
    ir_set_arg(ir, branch, n, target);
    dissolve(t, arm, label);
    return true;
}

/* Empty cases go straight to the merge block. With phis there only one can, as they have one input
 * for the header. */
static bool skip_empty_cases(struct tidier *t, uint32_t header)
{
    struct ir *ir = t->ir;
    uint32_t branch = ir_terminator(ir, header), merge = cfg_merge(ir, header);
    bool is_pred = false, changed = false;

    if (!merge || !ir->structured)
        return false;
    IR_EACH_SUCCESSOR (ir, successor, header)
        is_pred |= successor == merge;
    for (uint32_t i = 1; i < ir_count(ir, branch); i += 2) {
        uint32_t target = ir_arg(ir, branch, i);

        if (target != header) {
            if ((is_pred && ir_op(ir, ir_next(ir, merge)) == SpvOpPhi) ||
                passes_on_to(ir, target, ROLE_CASE) != merge)
                continue;
            ir_block(ir, merge)->pred_count -= is_pred;
            dissolve(t, target, header);
        }
        ir_set_arg(ir, branch, i, merge);
        is_pred = changed = true;
    }
    if (changed)
        t->function->work |= WORK_SIMPLIFY;
    return changed;
}

/* Selections */

/* Whether a branch from the block to `target` is a break or a continue. */
static bool is_exit(const struct ir *ir, const struct ir_block *block, uint32_t target)
{
    uint32_t loop = ir_resolve(ir, block->loop), scope = ir_resolve(ir, block->scope);

    return (loop && (target == cfg_merge(ir, loop) || target == cfg_continue(ir, loop))) ||
           (scope && target == cfg_merge(ir, scope));
}

/* "if (c) break" needs no merge block. */
static bool drop_needless_merge(struct tidier *t, uint32_t header)
{
    struct ir *ir = t->ir;
    const struct ir_block *block = ir_block(ir, header);
    uint32_t branch = ir_terminator(ir, header), merge = cfg_merge(ir, header);
    uint32_t first = ir_arg(ir, branch, 1), second = ir_arg(ir, branch, 2);

    if (!(is_exit(ir, block, first) || is_exit(ir, block, second)) ||
        (merge && ir_block(ir, merge)->pred_count != 1))
        return false;
    if (merge) {
        /* Unless it follows at once, it may be the way out of a selection nested in the arm. */
        if (merge != first && merge != second) {
            uint32_t pred = ir_resolve(ir, ir_block(ir, merge)->preds[0]);

            if (cfg_jump_target(ir, pred) != merge)
                return false;
            t->function->work |= WORK_TIDY;
        }
        ir_block(ir, merge)->roles &= (uint8_t)~ROLE_MERGE;
    }
    cfg_set_construct(ir, header, CONSTRUCT_NONE, 0, 0);
    t->function->has_cfg = false;
    return true;
}

/* Whether the ways from a header meet again inside its construct. */
static bool arms_meet(const struct tidier *t, uint32_t header)
{
    const struct ir *ir = t->ir;
    struct dom_node top = ir_block(ir, header)->dom;

    for (uint32_t place = top.first + 1; place < top.first + top.size;) {
        const struct ir_block *child = ir_block(ir, t->function->preorder.at[place]);

        if (cfg_forward_pred_count(ir, t->function->preorder.at[place]) > 1 &&
            ir_resolve(ir, child->parent) == header)
            return true;
        place += child->dom.size;
    }
    return false;
}

/* Where both arms leave for good, one of them can be the merge block, in place of a dead one. */
static bool adopt_merge(struct tidier *t, uint32_t header)
{
    struct ir *ir = t->ir;

    for (uint32_t n = 2; n > 0; n--) {
        uint32_t arm = ir_arg(ir, ir_terminator(ir, header), n);
        struct ir_block *block = ir_block(ir, arm);

        if (block->pred_count == 1 && !block->roles) {
            block->roles = ROLE_MERGE;
            block->owner = header;
            ir_block(ir, header)->merge = arm;
            t->function->has_cfg = false;
            return true;
        }
    }
    return false;
}

static bool tidy_conditional(struct tidier *t, uint32_t label)
{
    struct ir *ir = t->ir;

    if (!(t->variant & TIDY_NO_SELECTS) && flatten_branch(ir, t->function, label))
        return true;
    if (skip_empty_arm(t, label, 1) || skip_empty_arm(t, label, 2))
        return true;
    if (t->variant & TIDY_NO_RESTRUCTURING || ir_block(ir, label)->construct != CONSTRUCT_IF ||
        !ir->structured)
        return false;
    return drop_needless_merge(t, label) ||
           (!cfg_merge(ir, label) && !arms_meet(t, label) && adopt_merge(t, label));
}

/* After a join the block's end has been tidied already, unless it is a jump. */
static void tidy_block(struct tidier *t, uint32_t label)
{
    struct ir *ir = t->ir;
    uint32_t op = ir_op(ir, ir_terminator(ir, label));

    if (op == SpvOpSwitch && !(t->variant & TIDY_NO_RESTRUCTURING))
        skip_empty_cases(t, label);
    while (ir_op(ir, ir_terminator(ir, label)) == SpvOpBranchConditional &&
           tidy_conditional(t, label))
        ir_spend(ir, 1);
    while (cfg_jump_target(ir, label) && join_next(t, label))
        ir_spend(ir, 1);
}

bool pass_tidy(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct tidier t = {ir, function, call->variant};
    bool changed =
        ir->structured && !(call->variant & TIDY_NO_RESTRUCTURING) && dissolve_scopes(ir, function);

    for (uint32_t i = function->blocks.count; i-- > 0;)
        if (!ir->forward[function->blocks.at[i]])
            tidy_block(&t, function->blocks.at[i]);
    return changed || !function->has_cfg;
}
