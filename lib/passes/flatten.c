/* flatten.c: if-conversion. Both arms of a small branch run, and selects choose the results. */
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/types.h"
#include "passes/tidy.h"

enum {
    /* What may be run needlessly to save a branch, in simple instructions. */
    SPEED_ALLOWANCE = 12,
    SIZE_ALLOWANCE = 48,
    ASKED_ALLOWANCE = 128, /* under the Flatten control */
    DEAR = 4,
    /* Each conversion rewrites the phis where the arms meet. */
    MOST_PREDECESSORS = 32,
};

/* One way from the branch: through a block of its own, or straight from the branch's. */
struct arm {
    uint32_t label, target;
};

static struct arm follow(const struct ir *ir, uint32_t label, uint32_t successor)
{
    const struct ir_block *block = ir_block(ir, successor);
    uint32_t target = cfg_jump_target(ir, successor);

    if (target && block->pred_count == 1 && !block->roles && !block->construct)
        return (struct arm){successor, target};
    return (struct arm){label, successor};
}

static uint32_t cost_of(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if ((op >= SpvOpVectorShuffle && op <= SpvOpCopyObject) || op == SpvOpBitcast ||
        ir_is_chain(ir, inst))
        return ir_count(ir, inst) > 16;
    bool is_dear = (op >= SpvOpUDiv && op <= SpvOpOuterProduct && op != SpvOpVectorTimesScalar) ||
                   (op >= IR_GLSL(Sin) && op <= IR_GLSL(MatrixInverse)) ||
                   (op >= IR_GLSL(Length) && op <= IR_GLSL(Refract)) || op == SpvOpExtInst;
    return is_dear ? DEAR : 1;
}

/* Takes an arm's cost from the allowance. Free instructions count a little, to bound the search. */
static bool can_run_always(struct ir *ir, uint32_t arm, int32_t *allowance)
{
    uint32_t seen = 0;

    for (uint32_t inst = ir_next(ir, arm); inst != ir_terminator(ir, arm);
         inst = ir_next(ir, inst)) {
        *allowance -= (int32_t)(cost_of(ir, inst) + (++seen % 8 == 0));
        if (*allowance < 0 || !effects_can_speculate(ir, inst))
            return false;
    }
    return true;
}

static bool can_select(struct ir *ir, uint32_t type)
{
    uint32_t op = ir_op(ir, type_scalar(ir, type));

    if (type_content(ir, type) & ~(uint32_t)HOLDS_LAYOUT)
        return !ir->logical && op == SpvOpTypePointer;
    return op == SpvOpTypeBool || op == SpvOpTypeInt || op == SpvOpTypeFloat ||
           (ir->version >= SPIRV_VERSION(4) && op != SpvOpTypeArray);
}

/* Before SPIR-V 1.4 a select of vectors needs a vector of conditions. */
static uint32_t condition_for(struct ir *ir, uint32_t branch, uint32_t type)
{
    uint32_t condition = ir_arg(ir, branch, 0);
    uint32_t lanes = type_lanes(ir, type);

    if (lanes == 1 || ir->version >= SPIRV_VERSION(4))
        return condition;
    uint32_t vector = type_vector(ir, ir_type(ir, condition), lanes);
    uint32_t splat = ir_new(ir, SpvOpCompositeConstruct, vector, lanes, NULL);
    for (uint32_t i = 0; i < lanes; i++)
        ir_set_arg(ir, splat, i, condition);
    ir_at(ir, splat)->location = ir_at(ir, branch)->location;
    ir_insert(ir, splat, branch);
    return splat;
}

/* Replaces a phi's two inputs from the arms with one from the branch's block. */
static void select_input(struct ir *ir, uint32_t phi, uint32_t label, const struct arm arms[2])
{
    uint32_t branch = ir_terminator(ir, label), type = ir_type(ir, phi);
    uint32_t chosen = cfg_phi_input(ir, phi, arms[0].label);
    uint32_t other = cfg_phi_input(ir, phi, arms[1].label);
    uint32_t kept = 0;

    if (ir_op(ir, chosen) == SpvOpUndef) {
        chosen = other;
    } else if (chosen != other && ir_op(ir, other) != SpvOpUndef) {
        uint32_t condition = condition_for(ir, branch, type);

        chosen = ir_build(ir, branch, SpvOpSelect, type, IR_ARGS(condition, chosen, other));
        ir_at(ir, chosen)->decor = ir_at(ir, phi)->decor;
    }
    for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
        uint32_t value = ir_arg(ir, phi, i), pred = ir_arg(ir, phi, i + 1);

        if (pred != arms[1].label) {
            ir_set_arg(ir, phi, kept++, pred == arms[0].label ? chosen : value);
            ir_set_arg(ir, phi, kept++, pred == arms[0].label ? label : pred);
        }
    }
    ir_at(ir, phi)->count = (uint16_t)kept;
}

static int32_t allowance_of(const struct ir *ir, uint32_t control)
{
    return control & SpvSelectionControlFlattenMask ? ASKED_ALLOWANCE
           : ir->for_size                           ? SIZE_ALLOWANCE
                                                    : SPEED_ALLOWANCE;
}

bool can_run_needlessly(struct ir *ir, uint32_t header, uint32_t arm)
{
    int32_t allowance = allowance_of(ir, cfg_control(ir, header));

    return can_run_always(ir, arm, &allowance);
}

static bool pays(struct ir *ir, uint32_t label, const struct arm arms[2])
{
    uint32_t control = cfg_control(ir, label);
    int32_t allowance = allowance_of(ir, control);

    if (control & SpvSelectionControlDontFlattenMask)
        return false;
    for (uint32_t i = 0; i < 2; i++)
        if (arms[i].label != label && !can_run_always(ir, arms[i].label, &allowance))
            return false;

    /* Where other ways meet too, the phis stay and the selects are extra. */
    int32_t saved = 3;
    bool phis_stay = ir_block(ir, arms[0].target)->pred_count > 2;
    IR_EACH_PHI (ir, phi, arms[0].target) {
        if (cfg_phi_input(ir, phi, arms[0].label) == cfg_phi_input(ir, phi, arms[1].label))
            continue;
        if (!can_select(ir, ir_type(ir, phi)) || (phis_stay && --saved < 0))
            return false;
    }
    return true;
}

bool flatten_branch(struct ir *ir, struct ir_function *function, uint32_t label)
{
    uint32_t branch = ir_terminator(ir, label);
    struct arm arms[2] = {follow(ir, label, ir_arg(ir, branch, 1)),
                          follow(ir, label, ir_arg(ir, branch, 2))};
    uint32_t meeting = arms[0].target, merge = cfg_merge(ir, label);

    if (meeting != arms[1].target || arms[0].label == arms[1].label ||
        ir_block(ir, label)->construct == CONSTRUCT_LOOP || (merge && merge != meeting) ||
        ir_block(ir, meeting)->pred_count > MOST_PREDECESSORS ||
        ir_block(ir, meeting)->order <= ir_block(ir, label)->order || !pays(ir, label, arms))
        return false;

    for (uint32_t i = 0; i < 2; i++) {
        if (arms[i].label == label)
            continue;
        debug_drop_notes(ir, arms[i].label);
        while (ir_next(ir, arms[i].label) != ir_terminator(ir, arms[i].label)) {
            effects_speculate(ir, ir_next(ir, arms[i].label));
            ir_move(ir, ir_next(ir, arms[i].label), branch);
        }
    }
    IR_EACH_PHI (ir, phi, meeting)
        select_input(ir, phi, label, arms);
    cfg_jump(ir, function, label, meeting);
    cfg_set_construct(ir, label, CONSTRUCT_NONE, 0, 0);
    ir_block(ir, meeting)->pred_count--;
    if (merge)
        ir_block(ir, meeting)->roles &= (uint8_t)~ROLE_MERGE;
    function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return true;
}

/* The predecessor of the merge block that only way n from the header leads to, or 0. */
static uint32_t end_of_arm(const struct ir *ir, uint32_t header, uint32_t n)
{
    uint32_t start = ir_arg(ir, ir_terminator(ir, header), n), merge = cfg_merge(ir, header);

    if (start == merge)
        return header;
    for (uint32_t i = 0; i < 2 && cfg_forward_pred_count(ir, start) == 1; i++)
        if (cfg_dominates(ir, start, ir_block(ir, merge)->preds[i]))
            return ir_block(ir, merge)->preds[i];
    return 0;
}

static bool is_there_in(const struct ir *ir, uint32_t value, uint32_t label)
{
    return !ir_is_local(ir, value) || cfg_dominates(ir, ir_block_of(ir, value), label);
}

bool select_for_phis(struct ir *ir, uint32_t header)
{
    uint32_t merge = cfg_merge(ir, header), branch = ir_terminator(ir, header);
    bool changed = false;

    if (ir_block(ir, header)->construct != CONSTRUCT_IF || !merge ||
        ir_op(ir, branch) != SpvOpBranchConditional || ir_block(ir, merge)->pred_count != 2 ||
        cfg_forward_pred_count(ir, merge) != 2 ||
        cfg_control(ir, header) & SpvSelectionControlDontFlattenMask)
        return false;
    uint32_t ends[2] = {end_of_arm(ir, header, 1), end_of_arm(ir, header, 2)};
    if (!ends[0] || !ends[1] || ends[0] == ends[1])
        return false;

    uint32_t first_code = ir_first_code(ir, merge);
    IR_EACH_PHI (ir, phi, merge) {
        uint32_t type = ir_type(ir, phi);
        uint32_t chosen = cfg_phi_input(ir, phi, ends[0]), other = cfg_phi_input(ir, phi, ends[1]);

        if (!can_select(ir, type) || !is_there_in(ir, chosen, header) ||
            !is_there_in(ir, other, header))
            continue;
        uint32_t condition = condition_for(ir, branch, type);
        uint32_t select =
            ir_build(ir, first_code, SpvOpSelect, type, IR_ARGS(condition, chosen, other));

        ir_at(ir, select)->decor = ir_at(ir, phi)->decor;
        ir_replace(ir, phi, select);
        changed = true;
    }
    return changed;
}
