/* split.c: loop fission. A copy of the loop runs the earlier of its groups (groups.h), and then the
 * loop itself runs the others.
 *
 * The groups are cut where the higher of the two predicted register pressures is lowest.
 *
 * Skips: a loop that can return or abort, which a call with an effect may do.
 * Cost:  O(operands) for each split, of which there are about log(groups) in a row.
 */
#include "ir/clone.h"
#include "ir/constants.h"
#include "passes/loops/groups.h"

enum { SPLIT_ALLOWANCE = 1 << 14, MOST_CUTS = 7 };

struct splitter {
    struct loop_groups groups;
    uint8_t *halves; /* by value: enum loop_half */
};

/* Plans */

static void share_operands(const struct ir *ir, const struct loop *loop, struct splitter *s,
                           uint32_t inst, uint8_t halves)
{
    for (uint32_t i = 0; halves && i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (loop_defines(ir, loop, operand) && ir_op(ir, operand) != SpvOpLabel &&
            s->groups.group[operand] == GROUP_SHARED)
            s->halves[operand] |= halves;
    }
}

static uint8_t own_halves(struct loop_job *job, const struct loop *loop, uint32_t inst,
                          uint32_t cut)
{
    const struct splitter *s = job->shared;

    switch (s->groups.group[inst]) {
    case GROUP_CONTROL:
        return BOTH_HALVES;
    case GROUP_SHARED:
        return !ir_type(job->ir, inst)                         ? BOTH_HALVES
               : outlives_loop(loop_liveness(job), inst, loop) ? SECOND_HALF
                                                               : 0;
    case GROUP_DEAD:
        return 0;
    default:
        return s->groups.group[inst] < cut ? FIRST_HALF : SECOND_HALF;
    }
}

/* The groups before `cut` are the first half. What is shared goes where it is used. */
static void assign_halves(struct loop_job *job, const struct loop *loop, uint32_t cut)
{
    struct ir *ir = job->ir;
    struct splitter *s = job->shared;

    LOOP_EACH_BLOCK (label, loop)
        IR_EACH_INST (ir, inst, label)
            s->halves[inst] = own_halves(job, loop, inst, cut);
    IR_EACH_PHI (ir, phi, loop->merge)
        share_operands(ir, loop, s, phi, BOTH_HALVES);
    LOOP_EACH_BLOCK (label, loop)
        IR_EACH_PHI (ir, phi, label)
            share_operands(ir, loop, s, phi, s->halves[phi]);
    for (uint32_t place = loop->end; place-- > loop->first;) {
        uint32_t label = job->function->blocks.at[place];

        for (uint32_t inst = ir_prev(ir, label); inst != label; inst = ir_prev(ir, inst))
            share_operands(ir, loop, s, inst, s->halves[inst]);
    }
}

/* Whether the values that are merely live during a loop are too many for the threshold. Then its
 * groups will all be parted whatever the first cut is, and even cuts get there soonest. */
static bool is_beyond_threshold(struct loop_job *job, const struct loop *loop)
{
    uint64_t limit = loop_flag_number(job->call, UINT32_MAX);

    IR_EACH_PHI (job->ir, phi, loop->header)
        limit++;
    return liveness_of_block(loop_liveness(job), loop->header).live_in.total > limit;
}

/* From the middle outwards, so that of equal cuts the most even wins. */
static uint32_t best_cut(struct loop_job *job, const struct loop *loop)
{
    const struct splitter *s = job->shared;
    uint32_t count = s->groups.count, best = count / 2, lowest = UINT32_MAX;

    if (count == 2 || is_beyond_threshold(job, loop))
        return best;
    for (uint32_t i = 0; i < min_u32(count - 1, MOST_CUTS); i++) {
        uint32_t cut = i % 2 ? count / 2 + (i + 1) / 2 : count / 2 - i / 2, peak = 0;

        assign_halves(job, loop, cut);
        for (enum loop_half half = FIRST_HALF; half <= SECOND_HALF && peak < lowest; half++)
            peak = max_u32(peak, liveness_after_fission(loop_liveness(job), loop, s->halves, half));
        if (peak < lowest) {
            lowest = peak;
            best = cut;
        }
    }
    return best;
}

static const char *check_criterion(struct loop_job *job, const struct loop *loop)
{
    const struct fission_criterion *criterion = job->call->criterion;

    if (!criterion && !job->call->value)
        return NULL;
    spvmill_liveness liveness = liveness_of_loop(loop_liveness(job), loop);
    if (criterion)
        return criterion->wants_split(criterion->user, &liveness)
                   ? NULL
                   : "the caller's criterion says so";
    return liveness.peak.total > loop_flag_number(job->call, 0)
               ? NULL
               : "its register pressure is within the threshold";
}

static const char *plan_split(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct splitter *s = job->shared;
    const char *why = check_criterion(job, plan->loop);

    if (why)
        return why;
    if (!plan->loop->merge)
        return "it has no exit";
    if (!s) {
        s = job->shared = ARENA_NEW(ir->scratch, struct splitter, 1);
        *s = (struct splitter){loop_groups_create(ir),
                               ARENA_NEW(ir->scratch, uint8_t, ir->value_count)};
    }
    if ((why = loop_groups_find(job, plan->loop, &s->groups)))
        return why;
    if (loop_contents(ir, plan->loop).leaves)
        return "it can return or abort, if only in a call";
    assign_halves(job, plan->loop, best_cut(job, plan->loop));

    const uint8_t *halves = s->halves;
    u32vec *handed_over = plan->details = ARENA_ZERO(ir->scratch, u32vec, 1);
    LOOP_EACH_BLOCK (label, plan->loop) {
        IR_EACH_INST (ir, inst, label) {
            if (s->groups.hands_over && s->groups.group[inst] == 0)
                u32vec_push(ir->scratch, handed_over, inst);
            plan->growth += halves[inst] == BOTH_HALVES;
            /* What the second half computes stays where it is. */
            plan->needs_closing |=
                halves[inst] == FIRST_HALF && outlives_loop(loop_liveness(job), inst, plan->loop);
        }
    }
    plan->done = "is split";
    return NULL;
}

/* Splitting */

static bool is_result_of_first(const struct ir *ir, const struct loop *loop, const uint8_t *halves,
                               uint32_t phi)
{
    for (uint32_t i = 0; i < ir_count(ir, phi); i += 2)
        if (loop_defines(ir, loop, ir_arg(ir, phi, i)) && halves[ir_arg(ir, phi, i)] == FIRST_HALF)
            return true;
    return false;
}

/* A selection of the other half is left with nothing in it, for the engines to remove. */
static void drop(struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) == SpvOpBranchConditional)
        ir_set_arg(ir, inst, 0, constant_bool(ir, false));
    else if (ir_op(ir, inst) != SpvOpBranch)
        ir_remove(ir, inst);
}

/* The copy keeps a value of its one round in a phi, which the loop then uses in its place. */
static void hand_over(struct ir *ir, const struct loop *loop, uint32_t value)
{
    uint32_t type = ir_type(ir, value), header = clone_of(ir, loop->header);
    uint32_t phi = ir_build(ir, ir_next(ir, header), SpvOpPhi, type,
                            IR_ARGS(constant_undef(ir, type), loop->entry, clone_of(ir, value),
                                    clone_of(ir, loop->latch)));

    ir_replace(ir, value, phi);
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct ir_function *function = job->function;
    const struct loop *loop = plan->loop;
    const uint8_t *halves = ((const struct splitter *)job->shared)->halves;
    const u32vec *handed_over = plan->details;
    uint32_t middle = cfg_add_block(ir, function, loop->header);

    ir_clear_tags(ir);
    ir_set_tag(ir, loop->merge, middle);
    clone_blocks(ir, function->blocks.at + loop->first, loop->end - loop->first, ir->arena,
                 &function->blocks);
    cfg_retarget(ir, function, loop->entry, loop->header, clone_of(ir, loop->header));
    IR_EACH_PHI (ir, phi, loop->header)
        loop_set_start(ir, loop, phi, cfg_phi_input(ir, phi, loop->entry), middle);
    IR_EACH_PHI (ir, phi, loop->merge) {
        if (!is_result_of_first(ir, loop, halves, phi))
            continue;
        uint32_t copy = ir_copy(ir, phi);

        for (uint32_t i = 0; i < ir_count(ir, copy); i++)
            ir_set_arg(ir, copy, i, clone_of(ir, ir_arg(ir, copy, i)));
        ir_insert(ir, copy, ir_terminator(ir, middle));
        ir_replace(ir, phi, copy);
    }
    VEC_EACH (value, handed_over)
        hand_over(ir, loop, value);
    LOOP_EACH_BLOCK (label, loop) {
        IR_EACH_INST (ir, inst, label) {
            if (!(halves[inst] & FIRST_HALF))
                drop(ir, clone_of(ir, inst));
            if (!(halves[inst] & SECOND_HALF))
                drop(ir, inst);
        }
    }
}

bool pass_split_loops(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct loop_pass pass = {PASS_LOOP_FISSION,
                             SPLIT_ALLOWANCE,
                             .repeats = call->criterion ? call->criterion->repeats : !!call->value,
                             .clean_up = CLEAN_DEAD_CODE | CLEAN_BLOCKS,
                             plan_split,
                             apply};

    return loop_pass_run(ir, function, call, &pass);
}
