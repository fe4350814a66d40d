/* simplify.c: one walk in dominator order that folds instructions, phis and branches, and replaces
 * a value with an equal one that dominates it.
 *
 * An edge that a folded branch has lost no longer counts for the phis after it, so constants flow
 * through conditions in one walk. Only a loop's phis can ask for another.
 * A later walk folds only what has been touched since.
 *
 * Needs: dominators. Losing edges keeps them true, though no longer the tightest.
 * Skips: a back edge, which is tidy's to remove. Memory that can change is memory/forward.c's.
 * Cost:  expected O(operands).
 */
#include "analysis/effects.h"
#include "fold/fold.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/common_code.h"
#include "passes/known.h"
#include "passes/memory/forward.h"
#include "passes/passes.h"
#include "passes/variants.h"

struct simplifier {
    struct ir *ir;
    struct ir_function *function;
    uint32_t variant;
    uint32_t label;
    struct ir_local_table values;
    struct forwarder memory;
    struct hoister hoister;
    uint32_t *goes;   /* by a block's order; NULL until a branch is folded */
    struct map known; /* by condition: a block that it leads to on one edge alone */
    u32vec loop_headers;
    bool changed;
};

/* Reachability */

/* `pred` may not have been visited yet, if it comes later in the order. */
static bool edge_is_live(const struct simplifier *s, uint32_t pred, uint32_t label)
{
    return !s->goes || goes_to(s->goes[ir_block(s->ir, pred)->order], label);
}

static bool is_reached(const struct simplifier *s, uint32_t label)
{
    const struct ir_block *block = ir_block(s->ir, label);

    if (!s->goes)
        return true;
    for (uint32_t i = 0; i < block->pred_count; i++)
        if (edge_is_live(s, block->preds[i], label) &&
            !cfg_dominates(s->ir, label, block->preds[i]))
            return true;
    return false;
}

static void set_way(struct simplifier *s, uint32_t goes)
{
    if (!s->goes) {
        s->goes = ARENA_NEW(s->ir->scratch, uint32_t, s->function->blocks.count);
        for (uint32_t i = 0; i < s->function->blocks.count; i++)
            s->goes[i] = GOES_ANYWHERE;
    }
    s->goes[ir_block(s->ir, s->label)->order] = goes;
}

/* Conditions that a dominating branch has decided */

static void learn_condition(struct simplifier *s)
{
    struct ir *ir = s->ir;
    const struct ir_block *block = ir_block(ir, s->label);

    if (!block->pred_count ||
        (block->pred_count > 1 && !cfg_dominates(ir, s->label, block->preds[1])) ||
        block->pred_count > 2)
        return;
    uint32_t branch = ir_terminator(ir, block->preds[0]);
    if (ir_op(ir, branch) == SpvOpBranchConditional && ir->uses[ir_arg(ir, branch, 0)] > 1 &&
        ir_arg(ir, branch, 1) != ir_arg(ir, branch, 2))
        *map_put(ir->scratch, &s->known, ir_arg(ir, branch, 0)) = s->label;
}

static void use_known_condition(struct simplifier *s, uint32_t inst, uint32_t n)
{
    struct ir *ir = s->ir;
    uint32_t from = map_get(&s->known, ir_arg(ir, inst, n));

    if (!from || !cfg_dominates(ir, from, s->label))
        return;
    uint32_t branch = ir_terminator(ir, ir_block(ir, from)->preds[0]);
    ir_set_arg(ir, inst, n, constant_bool(ir, ir_arg(ir, branch, 1) == from));
    s->changed = true;
}

static void use_known_conditions(struct simplifier *s, uint32_t inst)
{
    uint32_t op = ir_op(s->ir, inst);

    if (op == SpvOpBranchConditional || (op >= SpvOpLogicalEqual && op <= SpvOpSelect))
        use_known_condition(s, inst, 0);
    if (op >= SpvOpLogicalEqual && op <= SpvOpLogicalAnd)
        use_known_condition(s, inst, 1);
}

/* Values */

static void replace(struct simplifier *s, uint32_t value, uint32_t with)
{
    struct ir *ir = s->ir;

    if (type_is_pointer(ir, ir_type(ir, with)) &&
        type_storage(ir, ir_type(ir, with)) == SpvStorageClassFunction && !ir_is_chain(ir, value))
        s->function->work |= WORK_PROMOTE;
    ir_replace(ir, value, with);
    s->changed = true;
}

static bool can_stand_in(const struct simplifier *s, uint32_t earlier, uint32_t effects)
{
    const struct ir *ir = s->ir;
    uint32_t label = ir_block_of(ir, earlier);

    if (label == s->label)
        return true;
    /* In a loop that its quad had partly left, a derivative was undefined. */
    const struct ir_block *block = ir_block(ir, label);
    if (effects & OP_DERIVATIVE && (block->construct == CONSTRUCT_LOOP || block->depth > 0) &&
        (block->construct == CONSTRUCT_LOOP || block->parent != ir_block(ir, s->label)->parent))
        return false;
    return ir_op(ir, earlier) != SpvOpPhi && cfg_dominates(ir, label, s->label);
}

static void number(struct simplifier *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t effects = effects_of(ir, inst);

    if (effects & (OP_READS | OP_WRITES)) {
        s->changed |= forward_instruction(&s->memory, inst);
        return;
    }
    if (!ir_type(ir, inst) || (effects & OP_CONVERGENT && !(effects & OP_DERIVATIVE)))
        return;
    uint32_t *kept = ir_table_put_local(ir, &s->values, inst), earlier = *kept;
    if (earlier == inst)
        return;
    if (can_stand_in(s, earlier, effects) ||
        (!(s->variant & SIMPLIFY_NO_BRANCHES) && hoist_twin(&s->hoister, earlier, s->label)))
        replace(s, inst, earlier);
    else
        *kept = inst;
}

/* The one value that a phi can have, or 0. */
static uint32_t only_input(struct simplifier *s, uint32_t phi)
{
    struct ir *ir = s->ir;
    const uint32_t *args = ir_args(ir, phi);
    uint32_t label = ir_block_of(ir, phi);
    uint32_t only = 0, undefined = 0;

    for (uint32_t i = 0, count = ir_count(ir, phi); i < count; i += 2) {
        if (args[i] == phi || args[i] == only || !edge_is_live(s, args[i + 1], label))
            continue;
        if (ir_op(ir, args[i]) == SpvOpUndef)
            undefined = args[i];
        else if (only)
            return 0;
        else
            only = args[i];
    }
    if (!only || !undefined || !ir_is_local(ir, only))
        return only ? only : undefined;
    return ir_block_of(ir, only) != label && cfg_dominates(ir, ir_block_of(ir, only), label) ? only
                                                                                             : 0;
}

static bool simplify_phi(struct simplifier *s, uint32_t phi)
{
    uint32_t only = only_input(s, phi);

    if (only)
        replace(s, phi, only);
    return only;
}

static bool has_several_phis(const struct ir *ir, uint32_t label)
{
    return ir_op(ir, ir_next(ir, ir_next(ir, label))) == SpvOpPhi;
}

static bool has_known_indexes(const struct ir *ir, uint32_t chain)
{
    return ir_count(ir, chain) < 2 || constant_is_scalar(ir, ir_arg(ir, chain, 1));
}

enum news {
    NEWS_NONE,   /* it and its operands are as they were, and it can have no twin */
    NEWS_SHARED, /* the same, but others use all that it does */
    NEWS_TOUCHED,
};

/* Passes a touch on from an instruction's operands to the instruction. */
static enum news news_of(struct simplifier *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t since = s->function->simplified;

    if (ir->touched[inst] >= since)
        return NEWS_TOUCHED;
    const uint32_t *args = ir_args(ir, inst);
    uint32_t reach = 0;
    bool is_shared = true;
    for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++) {
        uint32_t operand = ir_value_or_none(args[i]), touch = ir->touched[operand];

        reach = max_u32(reach, touch % EPOCH_STEP & (0u - (touch >= since)));
        is_shared &= (ir->uses[operand] != 1) | !ir_is_local(ir, operand);
    }
    if (!reach)
        return is_shared ? NEWS_SHARED : NEWS_NONE;
    ir->touched[inst] = ir->epoch + reach - 1;
    return NEWS_TOUCHED;
}

/* Returns the instruction after which to go on. */
static uint32_t simplify_value(struct simplifier *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t before = ir_prev(ir, inst);
    enum news news = news_of(s, inst);

    if (news == NEWS_NONE && !(ir_traits(ir, inst) & (OP_READS | OP_WRITES)))
        return inst;
    uint32_t folded =
        news == NEWS_TOUCHED && !(s->variant & SIMPLIFY_NO_FOLDING) ? fold(ir, inst) : 0;
    if (folded) {
        ir_spend(ir, 1);
        s->changed = true;
        if (folded != inst)
            replace(s, inst, ir_resolve(ir, folded));
        return before;
    }
    if (ir_is_chain(ir, inst) && ir_is_local(ir, ir_arg(ir, inst, 0)) &&
        ir_is_variable(ir, ir_arg(ir, inst, 0)) && news == NEWS_TOUCHED && s->changed &&
        has_known_indexes(ir, inst))
        s->function->work |= WORK_PROMOTE;
    uint32_t op = ir_op(ir, inst);
    if (!(s->variant & SIMPLIFY_NO_NUMBERING))
        number(s, inst);
    /* A load may have become an extract. */
    return op == SpvOpLoad && ir_op(ir, inst) == SpvOpCompositeExtract ? before : inst;
}

static bool stores_nothing(struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpStore || ir_op(ir, ir_arg(ir, inst, 1)) != SpvOpUndef)
        return false;
    uint32_t storage = type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0)));
    return (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
            storage == SpvStorageClassOutput) &&
           !memory_operands(ir, inst) && !memory_is_volatile(ir, ir_arg(ir, inst, 0));
}

static void simplify_effect(struct simplifier *s, uint32_t inst)
{
    if (stores_nothing(s->ir, inst)) {
        ir_remove(s->ir, inst);
        s->changed = true;
    } else if (!(s->variant & SIMPLIFY_NO_NUMBERING)) {
        number(s, inst);
    }
}

/* Branches */

static void keep_only(struct simplifier *s, uint32_t target)
{
    cfg_fold_branch(s->ir, s->function, s->label, target);
    set_way(s, target);
    s->function->work |= WORK_TIDY | WORK_PROMOTE;
    s->changed = true;
}

static void simplify_conditional(struct simplifier *s, uint32_t branch)
{
    struct ir *ir = s->ir;
    uint32_t condition = ir_arg(ir, branch, 0);

    for (; ir_op(ir, condition) == SpvOpLogicalNot; condition = ir_arg(ir, condition, 0)) {
        const uint32_t *args = ir_args(ir, branch);
        bool weighted = ir_count(ir, branch) == 5;

        ir_spend(ir, 1);
        ir_rewrite(ir, branch, SpvOpBranchConditional, ir_count(ir, branch),
                   (uint32_t[]){ir_arg(ir, condition, 0), args[2], args[1], weighted ? args[4] : 0,
                                weighted ? args[3] : 0});
        /* The order of the blocks follows that of the targets. */
        s->function->has_cfg = false;
        s->changed = true;
    }
    if (s->known.count)
        use_known_condition(s, branch, 0);
    condition = ir_arg(ir, branch, 0);

    uint32_t taken = ir_arg(ir, branch, 1), other = ir_arg(ir, branch, 2);
    if (taken != other && !constant_is_scalar(ir, condition))
        return;
    if (taken != other && !constant_bits(ir, condition)) {
        other = taken;
        taken = ir_arg(ir, branch, 2);
    }
    if (taken == other || !ir->structured || !cfg_dominates(ir, other, s->label))
        keep_only(s, taken);
    else
        s->function->work |= WORK_TIDY;
}

static void simplify_switch(struct simplifier *s, uint32_t branch)
{
    struct ir *ir = s->ir;
    uint32_t selector = ir_arg(ir, branch, 0), target = ir_arg(ir, branch, 1);
    uint32_t count = ir_count(ir, branch), kept = 2;

    if (count > 2 && constant_is_scalar(ir, selector)) {
        keep_only(s, known_case(ir, branch, selector));
        return;
    }
    /* Cases that share the default's block fix its place in the order of fall-through. */
    if (target != cfg_merge(ir, s->label) && ir_block(ir, target)->pred_count > 1 && ir->structured)
        return;
    for (uint32_t i = 2; i < count; i += 2) {
        if (ir_arg(ir, branch, i + 1) != target) {
            ir_set_arg(ir, branch, kept++, ir_arg(ir, branch, i));
            ir_set_arg(ir, branch, kept++, ir_arg(ir, branch, i + 1));
        }
    }
    ir_at(ir, branch)->count = (uint16_t)kept;
    s->changed |= kept != count;
    if (kept == 2 && (!constant_is_scalar(ir, selector) || !ir->structured))
        keep_only(s, target);
}

/* The walk */

static void simplify_block(struct simplifier *s)
{
    struct ir *ir = s->ir;
    uint32_t label = s->label, terminator = ir_terminator(ir, label);
    const struct ir_block *block = ir_block(ir, label);

    if (ir_op(ir, ir_next(ir, label)) == SpvOpPhi &&
        ir_block(ir, block->preds[block->pred_count - 1])->order >= block->order)
        u32vec_push(ir->scratch, &s->loop_headers, label);
    IR_EACH_PHI (ir, phi, label)
        if (!simplify_phi(s, phi) && !(s->variant & SIMPLIFY_NO_NUMBERING) &&
            has_several_phis(ir, label))
            number(s, phi);
    if (!(s->variant & SIMPLIFY_NO_BRANCHES))
        learn_condition(s);
    forward_enter_block(&s->memory, label);

    for (uint32_t inst = ir_first_code(ir, label); inst != terminator;
         inst = ir_walk_on(ir, inst)) {
        if (s->known.count)
            use_known_conditions(s, inst);
        while (ir_op(ir, inst) == SpvOpImageWrite && !(s->variant & SIMPLIFY_NO_FOLDING) &&
               fold(ir, inst))
            s->changed = true;
        if (ir_type(ir, inst))
            inst = simplify_value(s, inst);
        else
            simplify_effect(s, inst);
    }
    forward_leave_block(&s->memory);

    if (s->variant & SIMPLIFY_NO_BRANCHES)
        return;
    if (ir_op(ir, terminator) == SpvOpBranchConditional)
        simplify_conditional(s, terminator);
    else if (ir_op(ir, terminator) == SpvOpSwitch)
        simplify_switch(s, terminator);
}

bool pass_simplify(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct simplifier s = {.ir = ir,
                           .function = function,
                           .variant = call->variant,
                           .hoister = {ir, function, NULL},
                           .memory = {.alias.ir = ir, .function = function}};

    if (function->work & WORK_AFRESH)
        function->simplified = 0;
    ir_local_table_init(ir, &s.values, ir_count_uses(ir, function));
    VEC_EACH (label, &function->preorder) {
        s.label = label;
        if (is_reached(&s, label))
            simplify_block(&s);
        else
            set_way(&s, GOES_NOWHERE);
    }
    /* What came round the back edges is known only now. */
    VEC_EACH (label, &s.loop_headers)
        IR_EACH_PHI (ir, phi, label)
            if (simplify_phi(&s, phi))
                function->work |= WORK_SIMPLIFY;
    ir->counts_uses = false;
    if (!call->variant) {
        function->simplified = ir->epoch += EPOCH_STEP;
        function->work &= ~(uint32_t)WORK_AFRESH;
    }
    if (s.changed)
        function->work |= WORK_SWEEP | WORK_TIDY;
    return s.changed;
}
