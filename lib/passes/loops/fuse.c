/* fuse.c: joins two adjacent loops that have the same trip count.
 *
 * Round n of the second comes to run before round n + 1 of the first, so nothing that the first
 * does in a later round may depend on it. What stands between the loops moves before or after both.
 *
 * Skips: loops with breaks or returns; a result whose register pressure would exceed the limit.
 * Cost:  O(operands), and a dependence test for each pair of a bounded number of accesses.
 */
#include "analysis/dependence.h"
#include "analysis/effects.h"
#include "ir/decor.h"
#include "passes/loops/frame.h"

enum { MOST_ACCESSES = 128, MOST_COUNTERS = 8 };

/* The tags of what stands between the loops. */
enum { MOVES_UP = 1, MOVES_DOWN };

struct fusion {
    struct loop *first, *second;
    struct trip_count trips[2];
    struct footprint footprints[2];
    u32vec up, down;
    u32vec head;  /* the second's code before its test, unless that is at its end */
    u32vec twins; /* pairs: a counter of the second, and its equal in the first */
};

/* The loop that control comes to from the merge block with no choice on the way. */
static struct loop *next_loop(const struct ir *ir, const struct loop_tree *tree,
                              const struct loop *loop)
{
    for (uint32_t label = loop->merge; label; label = cfg_jump_target(ir, label)) {
        const struct ir_block *block = ir_block(ir, label);

        if (label != loop->merge && (block->owner || block->order < loop->end))
            return NULL;
        if (block->construct == CONSTRUCT_LOOP)
            return tree->innermost[block->order];
        if (label != loop->merge && block->pred_count != 1)
            return NULL;
    }
    return NULL;
}

static const char *screen(const struct ir *ir, const struct loop_tree *tree,
                          const struct loop *loop)
{
    return next_loop(ir, tree, loop) ? NULL : "no loop follows it directly";
}

static const char *check_shapes(struct ir *ir, struct fusion *f)
{
    const struct loop *loops[2] = {f->first, f->second};
    uint32_t controls = cfg_control(ir, f->first->header) | cfg_control(ir, f->second->header);

    for (uint32_t i = 0; i < 2; i++) {
        if (!loops[i]->latch || !trip_count_of(ir, loops[i], &f->trips[i]))
            return "its rounds, or the next loop's, cannot be counted";
        if (!f->trips[i].is_only_exit || loop_contents(ir, loops[i]).leaves)
            return "it, or the next loop, has a break, a return, or a call that may abort";
    }
    if (!trip_counts_equal(&f->trips[0], &f->trips[1]))
        return "the next loop has another trip count";
    if ((f->trips[0].test == f->first->latch) != (f->trips[1].test == f->second->latch))
        return "the next loop has its test at the other end";
    if (loop_continuation(ir, f->first) != CONTINUES_PLAINLY ||
        !cfg_can_split_header(ir, f->second->header))
        return "it has a continue";
    if ((controls & LOOP_LASTING_CONTROLS) == LOOP_LASTING_CONTROLS || loop_obstacle(ir, f->second))
        return "the next loop has controls that do not go with its own";
    return NULL;
}

static const char *check_dependences(struct loop_job *job, struct fusion *f)
{
    const struct loop *loops[2] = {f->first, f->second};
    access_list accesses[2] = {{0}, {0}};

    for (uint32_t i = 0; i < 2; i++) {
        if (!dependence_find_accesses(&job->alias, &job->tree, loops[i], MOST_ACCESSES,
                                      &accesses[i]))
            return "it, or the next loop, has too many memory accesses to compare";
        for (uint32_t k = 0; k < accesses[i].count; k++) {
            f->footprints[i].reads |= accesses[i].at[k].footprint.reads;
            f->footprints[i].writes |= accesses[i].at[k].footprint.writes;
        }
    }
    for (uint32_t i = 0; i < accesses[0].count; i++)
        for (uint32_t k = 0; k < accesses[1].count; k++)
            if (dependence_between(&accesses[0].at[i], &accesses[1].at[k]).directions &
                RELATION_GREATER)
                return "the next loop may touch memory that this one touches in a later round";
    return NULL;
}

static bool waits_for_first(const struct ir *ir, const struct fusion *f, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (ir_is_local(ir, operand) &&
            (loop_defines(ir, f->first, operand) || ir_tag(ir, operand) == MOVES_DOWN))
            return true;
    }
    return false;
}

static const char *sort_between(struct loop_job *job, struct fusion *f)
{
    struct ir *ir = job->ir;
    struct footprint passed = f->footprints[0]; /* by what moves up */

    ir_clear_tags(ir);
    for (uint32_t label = f->first->merge; label != f->second->header;
         label = cfg_jump_target(ir, label)) {
        for (uint32_t inst = ir_next(ir, label); inst != ir_terminator(ir, label);
             inst = ir_next(ir, inst)) {
            struct footprint footprint = alias_footprint(&job->alias, inst);
            bool goes_down = ir_op(ir, inst) == SpvOpPhi || waits_for_first(ir, f, inst) ||
                             footprints_conflict(footprint, passed);

            if (ir_traits(ir, inst) & OP_CONVERGENT ||
                (goes_down && footprints_conflict(footprint, f->footprints[1])))
                return "the code between it and the next loop cannot move";
            ir_set_tag(ir, inst, goes_down ? MOVES_DOWN : MOVES_UP);
            u32vec_push(ir->scratch, goes_down ? &f->down : &f->up, inst);
            passed.reads |= goes_down ? footprint.reads : 0;
            passed.writes |= goes_down ? footprint.writes : 0;
        }
    }
    LOOP_EACH_BLOCK (label, f->second)
        IR_EACH_INST (ir, inst, label)
            if (waits_for_first(ir, f, inst))
                return "the next loop uses a result of this one";
    return NULL;
}

/* It runs once more than the body, so it moves in front of the first loop's test. */
static const char *find_head(struct loop_job *job, struct fusion *f)
{
    struct ir *ir = job->ir;

    if (f->trips[1].test == f->second->latch)
        return NULL;
    for (uint32_t label = f->second->header; label; label = cfg_jump_target(ir, label)) {
        for (uint32_t inst = label == f->second->header ? ir_first_code(ir, label)
                                                        : ir_next(ir, label);
             inst != ir_terminator(ir, label); inst = ir_next(ir, inst)) {
            if (ir_op(ir, inst) == SpvOpPhi || effects_of(ir, inst) & (OP_WRITES | OP_CONVERGENT) ||
                footprints_conflict(alias_footprint(&job->alias, inst), f->footprints[0]))
                return "the next loop has effects before its test";
            u32vec_push(ir->scratch, &f->head, inst);
        }
        if (label == f->trips[1].test)
            return NULL;
        if (label != f->second->header && ir_block(ir, label)->construct)
            break;
    }
    return "the next loop has branches before its test";
}

static bool is_counter(const struct ir *ir, uint32_t phi, struct affine *start, int64_t *step)
{
    if (ir_op(ir, ir_type(ir, phi)) != SpvOpTypeInt)
        return false;
    *start = affine_of(ir, phi);
    *step = affine_take_step(start, ir_block_of(ir, phi));
    return *step;
}

/* RelaxedPrecision may be on the phi or on the sum. */
static bool is_relaxed(const struct ir *ir, const struct loop *loop, uint32_t counter)
{
    return decor_has(ir, counter, DECOR_RELAXED) ||
           decor_has(ir, cfg_phi_input(ir, counter, loop->latch), DECOR_RELAXED);
}

static void find_twins(struct ir *ir, struct fusion *f)
{
    struct affine start, other_start;
    int64_t step, other_step;
    uint32_t tried = 0;

    IR_EACH_PHI (ir, counter, f->first->header) {
        if (!is_counter(ir, counter, &start, &step) || tried++ >= MOST_COUNTERS)
            continue;
        IR_EACH_PHI (ir, phi, f->second->header)
            if (ir_type(ir, phi) == ir_type(ir, counter) &&
                is_relaxed(ir, f->second, phi) == is_relaxed(ir, f->first, counter) &&
                is_counter(ir, phi, &other_start, &other_step) && step == other_step &&
                affine_equal(&start, &other_start))
                u32vec_append(ir->scratch, &f->twins, (uint32_t[]){phi, counter}, 2);
    }
}

static const char *plan_fusion(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct loop *second = next_loop(ir, &job->tree, plan->loop);
    const char *why;

    if (job->busy[second - job->tree.loops])
        return "";
    struct fusion *f = plan->details = ARENA_NEW(ir->scratch, struct fusion, 1);
    *f = (struct fusion){.first = plan->loop, .second = second};
    if ((why = check_shapes(ir, f)) || (why = check_dependences(job, f)) ||
        (why = sort_between(job, f)) || (why = find_head(job, f)))
        return why;
    if (liveness_after_fusion(loop_liveness(job), f->first, second) >
        loop_flag_number(job->call, 0))
        return "with the next loop it would need more registers than the limit";
    find_twins(ir, f);
    job->busy[second - job->tree.loops] = true;
    plan->done = "is fused with the next";
    return NULL;
}

static void move_between(struct ir *ir, const struct fusion *f)
{
    uint32_t before = ir_terminator(ir, loop_preheader(ir, f->first));

    VEC_EACH (inst, &f->up)
        ir_move(ir, inst, before);
    IR_EACH_PHI (ir, phi, f->second->merge)
        ir_replace(ir, phi, ir_arg(ir, phi, 0));
    uint32_t after = ir_next(ir, f->second->merge);
    VEC_EACH (inst, &f->down) {
        if (ir_op(ir, inst) == SpvOpPhi)
            ir_replace(ir, inst, ir_arg(ir, inst, 0));
        else
            ir_move(ir, inst, after);
    }
}

static void join_phis(struct ir *ir, const struct fusion *f)
{
    const struct loop *first = f->first, *second = f->second;

    for (uint32_t i = 0; i < f->twins.count; i += 2)
        if (ir_op(ir, f->twins.at[i]) == SpvOpPhi)
            ir_replace(ir, f->twins.at[i], f->twins.at[i + 1]);
    IR_EACH_PHI (ir, phi, first->header)
        ir_set_arg(ir, phi, ir_arg(ir, phi, 1) == first->latch ? 1 : 3, second->latch);

    uint32_t code = ir_first_code(ir, first->header);
    while (ir_op(ir, ir_next(ir, second->header)) == SpvOpPhi) {
        uint32_t phi = ir_next(ir, second->header);

        loop_set_start(ir, second, phi, cfg_phi_input(ir, phi, second->entry), first->entry);
        ir_move(ir, phi, code);
    }
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    const struct fusion *f = plan->details;
    const struct loop *first = f->first, *second = f->second;

    move_between(ir, f);
    join_phis(ir, f);
    if (f->trips[0].test != first->latch) {
        VEC_EACH (inst, &f->head)
            ir_move(ir, inst, ir_terminator(ir, f->trips[0].test));
        cfg_retarget(ir, job->function, f->trips[0].test, first->merge, second->merge);
        cfg_jump(ir, job->function, f->trips[1].test, f->trips[1].stay);
    }
    cfg_jump(ir, job->function, first->latch, second->header);
    cfg_retarget(ir, job->function, second->latch, second->header, first->header);
    loop_set_header(ir, first->header, second->merge, cfg_continue(ir, second->header),
                    cfg_control(ir, first->header) | cfg_control(ir, second->header));
    cfg_set_construct(ir, second->header, CONSTRUCT_NONE, 0, 0);
}

bool pass_fuse_loops(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    static const struct loop_pass pass = {PASS_LOOP_FUSION,
                                          .repeats = true,
                                          .reconsiders = true,
                                          .clean_up = CLEAN_BLOCKS,
                                          plan_fusion,
                                          apply,
                                          screen};

    return loop_pass_run(ir, function, call, &pass);
}
