/* common_code.c: hoists and sinks the code that the arms of a branch have in common.
 *
 * Skips: sinking anything convergent, or that reads; stores that are not plain.
 * Cost:  bounded for each pair of twins; O(operands) for each phi.
 */
#include "passes/common_code.h"

#include "analysis/alias.h"
#include "analysis/effects.h"
#include "analysis/stretches.h"
#include "ir/decor.h"

enum { LONGEST_CLIMB = 32, MOST_WAYS = 32, LONGEST_SEARCH = 24 };

/* Hoisting */

/* Whether each way from a block's conditional branch surely leads to one of these two. */
static bool are_both_arms(const struct hoister *h, uint32_t top, uint32_t a, uint32_t b)
{
    const struct ir *ir = h->ir;
    uint32_t branch = ir_terminator(ir, top);
    uint32_t first = stretch_of(ir, h->stretches, a), second = stretch_of(ir, h->stretches, b);

    if (ir_op(ir, branch) != SpvOpBranchConditional)
        return false;
    return (ir_arg(ir, branch, 1) == first && ir_arg(ir, branch, 2) == second) ||
           (ir_arg(ir, branch, 1) == second && ir_arg(ir, branch, 2) == first);
}

/* A driver turns these into nothing. */
static bool is_free(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    return (op >= SpvOpVectorShuffle && op <= SpvOpCompositeExtract) || op == SpvOpBitcast ||
           ir_is_chain(ir, inst);
}

/* Whether a block is in a loop that one of its dominators is not in. */
static bool is_in_loop_below(const struct ir *ir, uint32_t label, uint32_t top)
{
    const struct ir_block *block = ir_block(ir, label);
    uint32_t header = block->construct == CONSTRUCT_LOOP ? label : block->loop;

    return header && ir_block(ir, header)->order > ir_block(ir, top)->order;
}

bool hoist_twin(struct hoister *h, uint32_t earlier, uint32_t label)
{
    struct ir *ir = h->ir;
    uint32_t home = ir_block_of(ir, earlier), top = home;

    if (!ir->structured || ir_op(ir, earlier) == SpvOpPhi)
        return false;
    for (uint32_t climbed = 0; !cfg_dominates(ir, top, label); climbed++) {
        if (climbed == LONGEST_CLIMB)
            return false;
        top = cfg_idom(ir, h->function, top);
    }
    if (top == home || top == label)
        return false;
    /* What follows a loop stays out of it. There it would be a value that leaves the loop, whose
     * derivatives not every driver gets right. */
    if (ir_block(ir, top)->construct == CONSTRUCT_LOOP && cfg_merge(ir, top) &&
        cfg_dominates(ir, cfg_merge(ir, top), label))
        top = cfg_idom(ir, h->function, top);
    /* An operand may dominate both only because the walk has taken edges away. */
    for (uint32_t i = 0; i < ir_count(ir, earlier); i++)
        if (ir_is_local(ir, ir_arg(ir, earlier, i)) &&
            !cfg_dominates(ir, ir_block_of(ir, ir_arg(ir, earlier, i)), top))
            return false;
    if (!h->stretches)
        h->stretches = stretches_find(ir, h->function);

    /* What follows a loop runs after only the last of its header's runs. */
    bool is_sure =
        are_both_arms(h, top, home, label) || (ir_block(ir, top)->construct != CONSTRUCT_LOOP &&
                                               in_one_stretch(ir, h->stretches, top, label));
    bool is_cheaper = ir->for_size || is_free(ir, earlier) ||
                      (is_in_loop_below(ir, home, top) && is_in_loop_below(ir, label, top));
    if (!is_sure && !(is_cheaper && effects_can_speculate(ir, earlier)))
        return false;
    effects_speculate(ir, earlier);
    ir_move(ir, earlier, ir_terminator(ir, top));
    return true;
}

/* Sinking */

/* Instructions that are alike, one for each way into a block. */
struct twins {
    uint32_t count;
    uint32_t insts[MOST_WAYS], preds[MOST_WAYS];
};

static bool operand_differs(const struct ir *ir, const struct twins *t, uint32_t n)
{
    for (uint32_t i = 1; i < t->count; i++)
        if (ir_arg(ir, t->insts[i], n) != ir_arg(ir, t->insts[0], n))
            return true;
    return false;
}

static bool have_one_shape(const struct ir *ir, const struct twins *t)
{
    const struct ir_inst *first = ir_at(ir, t->insts[0]);

    for (uint32_t i = 1; i < t->count; i++) {
        const struct ir_inst *other = ir_at(ir, t->insts[i]);

        if (other->op != first->op || other->count != first->count || other->decor != first->decor)
            return false;
    }
    return true;
}

static bool operand_can_be_phi(struct ir *ir, const struct twins *t, uint32_t n)
{
    uint32_t first = ir_arg(ir, t->insts[0], n);

    for (uint32_t i = 0; i < t->count; i++) {
        uint32_t operand = ir_arg(ir, t->insts[i], n);

        if (!ir_is_value(operand) || ir_type(ir, operand) != ir_type(ir, first) ||
            !ir_is_data(ir, operand))
            return false;
    }
    return true;
}

/* One copy of the twins at the start of the block, with a phi for each operand that differs. */
static uint32_t join_twins(struct ir *ir, const struct twins *t, uint32_t label, uint32_t *last_phi)
{
    uint32_t joined = ir_copy(ir, t->insts[0]), inputs[2 * MOST_WAYS];

    for (uint32_t n = 0; n < ir_count(ir, joined); n++) {
        if (!operand_differs(ir, t, n))
            continue;
        for (uint32_t i = 0; i < t->count; i++) {
            inputs[2 * i] = ir_arg(ir, t->insts[i], n);
            inputs[2 * i + 1] = t->preds[i];
        }
        *last_phi = ir_build(ir, ir_next(ir, *last_phi ? *last_phi : label), SpvOpPhi,
                             ir_type(ir, inputs[0]), 2 * t->count, inputs);
        if (decor_has(ir, joined, DECOR_RELAXED))
            decor_add(ir, *last_phi, SpvDecorationRelaxedPrecision, 0, NULL);
        ir_set_arg(ir, joined, n, *last_phi);
    }
    ir_insert(ir, joined, ir_next(ir, *last_phi ? *last_phi : label));
    return joined;
}

/* The last instruction of a block that reads or writes, if it is a plain store. */
static uint32_t last_store(struct ir *ir, uint32_t label)
{
    uint32_t inst = ir_terminator(ir, label);

    for (uint32_t i = 0; i < LONGEST_SEARCH && (inst = ir_prev(ir, inst)) != label; i++)
        if (effects_of(ir, inst) & (OP_READS | OP_WRITES))
            return ir_op(ir, inst) == SpvOpStore && access_is_plain(ir, inst) ? inst : 0;
    return 0;
}

static bool find_stores(struct ir *ir, uint32_t label, struct twins *t)
{
    const struct ir_block *block = ir_block(ir, label);

    for (uint32_t i = 0; i < t->count; i++) {
        t->preds[i] = block->preds[i];
        if (!cfg_jump_target(ir, t->preds[i]) || ir_block(ir, t->preds[i])->construct ||
            ir_block(ir, t->preds[i])->loop != block->loop ||
            !(t->insts[i] = last_store(ir, t->preds[i])))
            return false;
    }
    if (!have_one_shape(ir, t))
        return false;
    for (uint32_t n = 0; n < ir_count(ir, t->insts[0]); n++)
        if (operand_differs(ir, t, n) && !(n == 1 && operand_can_be_phi(ir, t, n)))
            return false;
    return true;
}

/* Any operand of these may be a variable one, and none of them depends on where it stands. */
static bool is_plain_operation(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst), traits = ir_traits(ir, inst);

    if (traits & OP_UNKNOWN ||
        decor_has(ir, inst, ~(uint32_t)(DECOR_RELAXED | DECOR_NO_CONTRACTION)))
        return false;
    return traits & OP_LANEWISE || (op >= SpvOpVectorShuffle && op <= SpvOpCompositeInsert) ||
           (op >= SpvOpVectorTimesScalar && op <= SpvOpDot) || op == SpvOpBitcast ||
           (op >= IR_GLSL(Length) && op <= IR_GLSL(Refract));
}

/* The new phis must be fewer than the instructions that go, and no wider than the old one. */
static bool find_operations(struct ir *ir, struct ir_function *function, uint32_t phi,
                            struct twins *t)
{
    uint32_t phis = 0, lanes = 0;

    for (uint32_t i = 0; i < t->count; i++) {
        t->insts[i] = ir_arg(ir, phi, 2 * i);
        t->preds[i] = ir_arg(ir, phi, 2 * i + 1);
    }
    if (!have_one_shape(ir, t) || !ir_is_local(ir, t->insts[0]) ||
        !is_plain_operation(ir, t->insts[0]))
        return false;
    for (uint32_t n = 0; n < ir_count(ir, t->insts[0]); n++) {
        if (!operand_differs(ir, t, n))
            continue;
        if (++phis == t->count || !operand_can_be_phi(ir, t, n))
            return false;
        uint32_t type = ir_type(ir, ir_arg(ir, t->insts[0], n));
        if (type_length(ir, type_scalar(ir, type)) && type != ir_type(ir, phi))
            return false;
        lanes += type_lanes(ir, type);
    }
    if (lanes > type_lanes(ir, ir_type(ir, phi)))
        return false;
    if (!ir->counts_uses)
        ir_count_uses(ir, function);
    for (uint32_t i = 0; i < t->count; i++)
        if (!ir_has_one_use(ir, t->insts[i]))
            return false;
    return true;
}

bool sink_twins(struct ir *ir, struct ir_function *function, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);
    struct twins t;
    bool changed = false;

    t.count = block->pred_count;
    if (t.count < 2 || t.count > MOST_WAYS || block->construct == CONSTRUCT_LOOP ||
        block->roles & ROLE_CONTINUE)
        return false;

    uint32_t last_phi = 0;
    IR_EACH_PHI (ir, phi, label)
        last_phi = phi;
    while (find_stores(ir, label, &t)) {
        join_twins(ir, &t, label, &last_phi);
        for (uint32_t i = 0; i < t.count; i++)
            ir_remove(ir, t.insts[i]);
        function->work |= WORK_TIDY;
        changed = true;
    }
    /* The new phis come last, so they are looked at in their turn. */
    IR_EACH_PHI (ir, phi, label) {
        if (!find_operations(ir, function, phi, &t))
            continue;
        uint32_t joined = join_twins(ir, &t, label, &last_phi);

        if (last_phi == phi)
            last_phi = ir_prev(ir, phi) == label ? 0 : ir_prev(ir, phi);
        ir_replace(ir, phi, joined);
        /* They are dead, and their operands must not seem to have two users. */
        for (uint32_t i = 0; i < t.count; i++)
            for (uint32_t n = 0; n < ir_count(ir, t.insts[i]); n++)
                if (ir_is_local(ir, ir_arg(ir, t.insts[i], n)))
                    ir->uses[ir_arg(ir, t.insts[i], n)]--;
        function->work |= WORK_SWEEP | WORK_TIDY;
        changed = true;
    }
    return changed;
}
