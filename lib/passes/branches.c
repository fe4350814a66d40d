/* branches.c: makes two selections into one, or puts one inside the other.
 *
 *     if (a) { if (b) X }                      if (a && b) X
 *     if (a) X else Y;  if (a) Z else W        if (a) { X Z } else { Y W }
 *     if (a) { X }  if (phi(b, false)) Y       if (a) { X  if (b) Y }
 *
 * In the second, a phi of constants serves as well as the same condition. The pass also sinks what
 * arms end with (common_code.h). A block takes part in one edit at most, so the analysis of the
 * others stays true.
 *
 * Skips: DontFlatten; arms with an early way out; a second selection of many blocks.
 * Cost:  O(blocks + phis' operands), and a walk of each selection that is absorbed.
 */
#include "analysis/effects.h"
#include "analysis/stretches.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/types.h"
#include "passes/common_code.h"
#include "passes/passes.h"
#include "passes/tidy.h"

enum { MOST_ABSORBED_BLOCKS = 12, MOST_MOVED = 16 };

struct merger {
    struct ir *ir;
    struct ir_function *function;
    bool *is_edited; /* by place */
};

/* Way 0 is the one for true. */
struct selection {
    uint32_t header, merge, branch, condition;
    uint32_t arms[2];
};

static bool is_edited(const struct merger *m, uint32_t label)
{
    return m->is_edited[ir_block(m->ir, label)->order] ||
           m->function->blocks.at[ir_block(m->ir, label)->order] != label;
}

static bool selection_at(const struct merger *m, uint32_t header, struct selection *s)
{
    const struct ir *ir = m->ir;

    if (ir_block(ir, header)->construct != CONSTRUCT_IF || !cfg_merge(ir, header) ||
        cfg_control(ir, header) & SpvSelectionControlDontFlattenMask)
        return false;
    uint32_t branch = ir_terminator(ir, header);
    *s = (struct selection){header,
                            cfg_merge(ir, header),
                            branch,
                            ir_arg(ir, branch, 0),
                            {ir_arg(ir, branch, 1), ir_arg(ir, branch, 2)}};
    for (uint32_t way = 0; way < 2; way++) {
        const struct ir_block *arm = ir_block(ir, s->arms[way]);

        if (is_edited(m, s->arms[way]) ||
            (s->arms[way] != s->merge && (arm->roles || arm->pred_count != 1 ||
                                          ir_op(ir, ir_next(ir, s->arms[way])) == SpvOpPhi)))
            return false;
    }
    return s->arms[0] != s->arms[1] && !is_edited(m, header) && !is_edited(m, s->merge) &&
           ir_block(ir, s->merge)->construct != CONSTRUCT_LOOP;
}

static void mark_edited(struct merger *m, const struct selection *s)
{
    const uint32_t labels[] = {s->header, s->merge, s->arms[0], s->arms[1]};

    for (uint32_t i = 0; i < COUNT_OF(labels); i++)
        m->is_edited[ir_block(m->ir, labels[i])->order] = true;
    m->function->work |= WORK_TIDY;
}

/* The blocks from which each way comes to the merge block, if it does so once and at its end. */
static bool find_ends(const struct merger *m, const struct selection *s, uint32_t ends[2])
{
    const struct ir *ir = m->ir;
    const struct ir_block *merge = ir_block(ir, s->merge);

    ends[0] = ends[1] = 0;
    for (uint32_t i = 0; i < 2 && merge->pred_count == 2; i++) {
        uint32_t pred = merge->preds[i];

        if (pred == s->header)
            ends[s->arms[0] != s->merge] = pred;
        else if (cfg_jump_target(ir, pred) && ir_block(ir, pred)->parent == s->header &&
                 !is_edited(m, pred))
            ends[!cfg_dominates(ir, s->arms[0], pred)] = pred;
    }
    return ends[0] && ends[1];
}

static void move_code(struct ir *ir, uint32_t from, uint32_t before)
{
    for (uint32_t inst = ir_first_code(ir, from), next; inst != ir_terminator(ir, from);
         inst = next) {
        next = ir_next(ir, inst);
        effects_speculate(ir, inst);
        ir_move(ir, inst, before);
    }
}

/* Nested selections */

/* What a phi of the outer merge block gets by way of the inner one, from one of its predecessors.
 */
static uint32_t input_through(const struct ir *ir, uint32_t phi, uint32_t middle, uint32_t pred)
{
    uint32_t input = cfg_phi_input(ir, phi, middle);

    return ir_is_local(ir, input) && ir_block_of(ir, input) == middle
               ? cfg_phi_input(ir, input, pred)
               : input;
}

static bool join_nested(struct merger *m, const struct selection *outer)
{
    struct ir *ir = m->ir;
    uint32_t way = outer->arms[0] == outer->merge, ends[2];
    struct selection inner;

    if (outer->arms[!way] != outer->merge || !selection_at(m, outer->arms[way], &inner) ||
        (inner.arms[0] != inner.merge && inner.arms[1] != inner.merge) ||
        ir_first_code(ir, inner.merge) != ir_terminator(ir, inner.merge) ||
        cfg_jump_target(ir, inner.merge) != outer->merge ||
        ir_block(ir, outer->merge)->pred_count != 2 || !find_ends(m, &inner, ends))
        return false;
    uint32_t inner_way = inner.arms[0] == inner.merge;
    IR_EACH_PHI (ir, phi, outer->merge)
        if (input_through(ir, phi, inner.merge, inner.header) !=
            cfg_phi_input(ir, phi, outer->header))
            return false;
    if (!can_run_needlessly(ir, outer->header, inner.header))
        return false;

    debug_drop_notes(ir, inner.header);
    move_code(ir, inner.header, outer->branch);
    uint32_t type = ir_type(ir, outer->condition), second = inner.condition;
    if (way != inner_way)
        second = ir_build(ir, outer->branch, SpvOpLogicalNot, type, IR_ARGS(second));
    uint32_t both = ir_build(ir, outer->branch, way ? SpvOpLogicalOr : SpvOpLogicalAnd, type,
                             IR_ARGS(outer->condition, second));
    ir_rewrite(ir, outer->branch, SpvOpBranchConditional,
               IR_ARGS(both, outer->arms[0], outer->arms[1]));
    cfg_jump(ir, m->function, inner.header, inner.arms[inner_way]);
    cfg_set_construct(ir, inner.header, CONSTRUCT_NONE, 0, 0);
    IR_EACH_PHI (ir, phi, inner.merge)
        ir_replace(ir, phi, cfg_phi_input(ir, phi, ends[inner_way]));
    mark_edited(m, outer);
    mark_edited(m, &inner);
    if (way != inner_way)
        m->function->work |= WORK_SIMPLIFY;
    return true;
}

/* Successive selections */

enum { UNKNOWN_WAY = 2 };

/* The way that the second selection goes after this way of the first. */
static uint32_t way_after(const struct ir *ir, const struct selection *first,
                          const struct selection *second, const uint32_t ends[2], uint32_t way)
{
    if (second->condition == first->condition)
        return way;
    if (ir_op(ir, second->condition) != SpvOpPhi ||
        ir_block_of(ir, second->condition) != first->merge)
        return UNKNOWN_WAY;
    uint32_t input = cfg_phi_input(ir, second->condition, ends[way]);
    if (input == first->condition)
        return way;
    return constant_is_scalar(ir, input) ? !constant_bits(ir, input) : UNKNOWN_WAY;
}

/* Whether control can leave a small construct only by its merge block, and not from a call. */
static bool is_small_and_closed(const struct merger *m, const struct selection *s)
{
    const struct ir *ir = m->ir;
    uint32_t start = ir_block(ir, s->header)->order, end = ir_block(ir, s->merge)->order;

    for (uint32_t place = start + 1; place < end && end - start <= MOST_ABSORBED_BLOCKS; place++) {
        uint32_t label = m->function->blocks.at[place];

        if (m->is_edited[place] || !cfg_targets(ir, ir_terminator(ir, label)).end)
            return false;
        IR_EACH_SUCCESSOR (ir, successor, label)
            if (ir_block(ir, successor)->order > end)
                return false;
        IR_EACH_INST (ir, inst, label)
            if (may_end_invocation(ir, inst))
                return false;
    }
    return end - start <= MOST_ABSORBED_BLOCKS;
}

/* Whether what stands between the selections can run before the first. */
static bool can_run_first(const struct merger *m, const struct selection *first)
{
    struct ir *ir = m->ir;
    uint32_t count = 0;
    bool is_sure = is_small_and_closed(m, first);

    for (uint32_t inst = ir_first_code(ir, first->merge); inst != ir_terminator(ir, first->merge);
         inst = ir_next(ir, inst)) {
        if (++count > MOST_MOVED || effects_of(ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT) ||
            !(is_sure || effects_can_speculate(ir, inst)))
            return false;
        for (uint32_t i = 0; i < ir_count(ir, inst); i++)
            if (ir_is_local(ir, ir_arg(ir, inst, i)) &&
                ir_op(ir, ir_arg(ir, inst, i)) == SpvOpPhi &&
                ir_block_of(ir, ir_arg(ir, inst, i)) == first->merge)
                return false;
    }
    return true;
}

/* The phis between the selections are tagged with what they are in this block. */
static void use_inputs(struct ir *ir, uint32_t label)
{
    IR_EACH_INST (ir, inst, label)
        for (uint32_t i = 0; i < ir_count(ir, inst); i++)
            ir_set_arg(ir, inst, i, clone_of(ir, ir_arg(ir, inst, i)));
}

/* Has one way of the first selection, which ends at `end`, go on with one way of the second. */
static void chain_arm(struct merger *m, const struct selection *second, uint32_t end, uint32_t arm,
                      uint32_t second_end)
{
    struct ir *ir = m->ir;

    ir_clear_tags(ir);
    IR_EACH_PHI (ir, phi, second->header)
        ir_set_tag(ir, phi, cfg_phi_input(ir, phi, end));
    for (uint32_t place = ir_block(ir, arm)->order;
         arm != second->merge && cfg_dominates(ir, arm, m->function->blocks.at[place]); place++)
        use_inputs(ir, m->function->blocks.at[place]);
    IR_EACH_PHI (ir, phi, second->merge) {
        uint32_t at = ir_arg(ir, phi, 1) == second_end ? 0 : 2;

        ir_set_arg(ir, phi, at, clone_of(ir, ir_arg(ir, phi, at)));
        ir_set_arg(ir, phi, at + 1, arm == second->merge ? end : second_end);
    }
    cfg_retarget(ir, m->function, end, second->header, arm);
}

static bool join_successive(struct merger *m, const struct selection *first,
                            const struct selection *second, const uint32_t ends[2], bool crossed)
{
    struct ir *ir = m->ir;
    uint32_t second_ends[2];

    if (!find_ends(m, second, second_ends) || !is_small_and_closed(m, second) ||
        !can_run_first(m, first))
        return false;
    move_code(ir, first->merge, first->branch);
    for (uint32_t way = 0; way < 2; way++)
        chain_arm(m, second, ends[way], second->arms[way ^ crossed], second_ends[way ^ crossed]);

    /* The phis are needed only after both now. */
    while (ir_op(ir, ir_next(ir, first->merge)) == SpvOpPhi) {
        uint32_t phi = ir_next(ir, first->merge);

        for (uint32_t at = 1; at < 4; at += 2) {
            uint32_t way = (ir_arg(ir, phi, at) == ends[1]) ^ crossed;

            if (second->arms[way] != second->merge)
                ir_set_arg(ir, phi, at, second_ends[way]);
        }
        ir_move(ir, phi, ir_next(ir, second->merge));
    }
    ir_block(ir, first->header)->merge = second->merge;
    m->function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return true;
}

/* An arm that does not may yet be flattened, which is better. */
static bool guards_a_load(struct ir *ir, uint32_t label)
{
    IR_EACH_INST (ir, inst, label) {
        if (ir_op(ir, inst) != SpvOpLoad || effects_can_speculate(ir, inst))
            continue;
        uint32_t storage = type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0)));
        if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate)
            return true;
    }
    return false;
}

/* One way of the first selection is known to skip the second, which moves into the other way. */
static bool nest_second(struct merger *m, const struct selection *first,
                        const struct selection *second, uint32_t skipping_end, uint32_t other_end)
{
    struct ir *ir = m->ir;

    if (!guards_a_load(ir, other_end) || ir_next(ir, first->merge) != second->condition ||
        ir_next(ir, second->condition) != second->branch ||
        ir_op(ir, ir_next(ir, second->merge)) == SpvOpPhi || !is_small_and_closed(m, second))
        return false;

    const struct ir_block *merge = ir_block(ir, second->merge);
    uint32_t inner_merge =
        cfg_gather(ir, m->function, second->merge, merge->pred_count, merge->preds);
    ir_block(ir, second->header)->merge = inner_merge;
    ir_block(ir, first->header)->merge = second->merge;
    cfg_retarget(ir, m->function, skipping_end, first->merge, second->merge);

    /* The phi may have other users. Those after both get it again, and sweep drops it if none do.
     */
    uint32_t phi = second->condition, value = cfg_phi_input(ir, phi, other_end);
    ir_clear_tags(ir);
    ir_set_tag(ir, phi, value);
    ir_set_arg(ir, phi, ir_arg(ir, phi, 1) == other_end ? 1 : 3, inner_merge);
    ir_move(ir, phi, ir_next(ir, second->merge));
    for (uint32_t place = ir_block(ir, second->header)->order;
         place < ir_block(ir, second->merge)->order; place++)
        use_inputs(ir, m->function->blocks.at[place]);
    m->function->work |= WORK_SWEEP;
    return true;
}

static bool join_with_next(struct merger *m, const struct selection *first)
{
    struct selection second;
    uint32_t ends[2], ways[2];
    bool joined = false;

    if (!selection_at(m, first->merge, &second) || !find_ends(m, first, ends))
        return false;
    for (uint32_t way = 0; way < 2; way++)
        ways[way] = way_after(m->ir, first, &second, ends, way);
    if (ways[0] + ways[1] == 1)
        joined = join_successive(m, first, &second, ends, ways[0]);
    for (uint32_t way = 0; way < 2 && !joined; way++)
        if (ways[!way] == UNKNOWN_WAY && ways[way] != UNKNOWN_WAY &&
            second.arms[ways[way]] == second.merge)
            joined = nest_second(m, first, &second, ends[way], ends[!way]);
    if (joined) {
        mark_edited(m, first);
        mark_edited(m, &second);
    }
    return joined;
}

bool pass_merge_branches(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    uint32_t block_count = function->blocks.count;
    struct merger m = {ir, function, ARENA_ZERO(ir->scratch, bool, block_count)};
    bool changed = false;

    (void)call;
    if (!ir->structured)
        return false;
    for (uint32_t place = 0; place < block_count; place++) {
        struct selection selection;

        if (selection_at(&m, function->blocks.at[place], &selection))
            changed |= join_nested(&m, &selection) || join_with_next(&m, &selection);
    }
    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function)
        changed |= sink_twins(ir, function, label);
    ir->counts_uses = false;
    return changed;
}
