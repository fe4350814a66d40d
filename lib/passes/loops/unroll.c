/* unroll.c: unrolls loops, fully or by a factor.
 *
 * Full unrolling first rehearses the loop on what is constant in it. That gives the number of
 * rounds for any counter, a float or a doubling one too, and how much code folding would leave.
 *
 * Skips: DontUnroll; a loop that is not marked Unroll, unless a recipe finds that it would shrink.
 * Cost:  O(code made). A rehearsal stops as soon as the result would be too large.
 */
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "passes/known.h"
#include "passes/loops/rounds.h"
#include "passes/variants.h"

enum {
    UNROLL_ALLOWANCE = 1 << 17,
    MOST_UNCOUNTED_ROUNDS = 128, /* of a loop whose trip count has no closed form */
    MOST_UNASKED_COPIES = 2048,  /* instructions, before folding, of a loop that is not marked */
    SMALL_GROWTH = 128,
    TELLING_ROUNDS = 24, /* what has not paid by then is not rehearsed to its end */
    BRANCH_COST = 6,     /* a selection's merge, branches and labels */
};

/* Rehearsing */

/* Tags, besides constants. They are the numbers of records that cannot be constants. */
enum { INVARIANT = 1, FIXED_PLACE = 2 };

struct rehearsal {
    struct ir *ir;
    const struct loop *loop;
    uint32_t *goes; /* by place in the loop, for this round */
    u32vec next;    /* the header's phis in the round to come */
    uint32_t round;
    uint64_t cost;         /* instructions that would be left */
    uint64_t size_to_beat; /* the loop's, if unrolling must pay; else 0 */
    bool frees_array;
    bool exits_known; /* so far, every exit was known to be taken or not */
};

static bool may_go(const struct rehearsal *r, uint32_t pred, uint32_t label)
{
    return goes_to(r->goes[ir_block(r->ir, pred)->order - r->loop->first], label);
}

static bool is_reached(const struct rehearsal *r, uint32_t label)
{
    const struct ir_block *block = ir_block(r->ir, label);

    for (uint32_t i = 0; i < block->pred_count; i++)
        if (ir_block(r->ir, block->preds[i])->order < block->order &&
            may_go(r, block->preds[i], label))
            return true;
    return false;
}

static void rehearse_phi(struct rehearsal *r, uint32_t phi, uint32_t label)
{
    struct ir *ir = r->ir;
    uint32_t value = 0, ways = 0;

    if (ir_block(ir, label)->construct == CONSTRUCT_LOOP) {
        r->cost++;
        return;
    }
    for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
        if (!may_go(r, ir_arg(ir, phi, i + 1), label))
            continue;
        uint32_t input = known_value(ir, ir_arg(ir, phi, i));
        value = !ways++ || value == input ? input : 0;
    }
    ir_set_tag(ir, phi, value);
    r->cost += !value && ways > 1;
}

static bool is_same_each_round(const struct rehearsal *r, uint32_t inst)
{
    const struct ir *ir = r->ir;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (loop_defines(ir, r->loop, ir_arg(ir, inst, i)) &&
            ir_tag(ir, ir_arg(ir, inst, i)) != INVARIANT)
            return false;
    return !(effects_of(r->ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT));
}

/* An element of a local array that has become known, and so can be promoted. */
static bool is_fixed_place(const struct ir *ir, uint32_t inst)
{
    if (!ir_is_chain(ir, inst) || !ir_is_local(ir, ir_arg(ir, inst, 0)) ||
        !ir_is_variable(ir, ir_arg(ir, inst, 0)))
        return false;
    for (uint32_t i = 1; i < ir_count(ir, inst); i++)
        if (!known_value(ir, ir_arg(ir, inst, i)))
            return false;
    return true;
}

static void rehearse_instruction(struct rehearsal *r, uint32_t inst)
{
    struct ir *ir = r->ir;
    uint32_t op = ir_op(ir, inst), tag = known_result(ir, inst);
    bool is_free = tag || ((op == SpvOpLoad || op == SpvOpStore) &&
                           ir_tag(ir, ir_arg(ir, inst, 0)) == FIXED_PLACE);

    if (!is_free && is_same_each_round(r, inst)) {
        /* Value numbering keeps one copy, if that dominates the others. */
        is_free = r->round && loop_always_runs(ir, r->loop, ir_block_of(ir, inst));
        tag = INVARIANT;
    } else if (!is_free && is_fixed_place(ir, inst)) {
        is_free = r->frees_array = true;
        tag = FIXED_PLACE;
    }
    ir_set_tag(ir, inst, tag);
    r->cost += !is_free;
}

static uint32_t rehearse_block(struct rehearsal *r, uint32_t label)
{
    struct ir *ir = r->ir;
    uint32_t terminator = ir_terminator(ir, label);
    bool is_header = label == r->loop->header;

    if (!is_header && !is_reached(r, label))
        return GOES_NOWHERE;
    for (uint32_t inst = ir_next(ir, label); inst != terminator; inst = ir_next(ir, inst)) {
        if (ir_op(ir, inst) != SpvOpPhi)
            rehearse_instruction(r, inst);
        else if (!is_header)
            rehearse_phi(r, inst, label);
    }

    uint32_t target = known_target(ir, terminator);
    if (!target || (!is_header && ir_block(ir, label)->construct == CONSTRUCT_LOOP))
        r->cost += BRANCH_COST;
    if (!target)
        IR_EACH_SUCCESSOR (ir, successor, label)
            r->exits_known &= successor != r->loop->merge;
    return target ? target : GOES_ANYWHERE;
}

/* A block's phis read their inputs all at once. Returns whether any is known. */
static bool enter_round(struct rehearsal *r, uint32_t pred)
{
    struct ir *ir = r->ir;
    uint32_t n = 0, any = 0;

    r->next.count = 0;
    IR_EACH_PHI (ir, phi, r->loop->header)
        u32vec_push(ir->scratch, &r->next, known_value(ir, cfg_phi_input(ir, phi, pred)));
    IR_EACH_PHI (ir, phi, r->loop->header) {
        any |= r->next.at[n];
        ir_set_tag(ir, phi, r->next.at[n++]);
    }
    return any;
}

/* A loop that a recipe leaves alone keeps its mark, for the driver. */
static bool is_worth_it(const struct rehearsal *r)
{
    return !r->size_to_beat || r->cost <= r->size_to_beat + SMALL_GROWTH || r->frees_array ||
           4 * r->cost <= 3 * r->size_to_beat * r->round;
}

/* Whether the loop surely ends within these limits. Then `round` is the last one. */
static bool rehearse(struct rehearsal *r, uint64_t most_rounds, uint64_t most_cost)
{
    const struct loop *loop = r->loop;

    r->goes = ARENA_NEW(r->ir->scratch, uint32_t, loop->end - loop->first);
    ir_clear_tags(r->ir);
    for (uint32_t pred = loop->entry; enter_round(r, pred); pred = loop->latch) {
        LOOP_EACH_BLOCK (label, loop)
            r->goes[ir_block(r->ir, label)->order - loop->first] = rehearse_block(r, label);
        if (r->cost > most_cost || (r->round >= TELLING_ROUNDS && !is_worth_it(r)))
            return false;
        if (!may_go(r, loop->latch, loop->header))
            return true;
        if (r->round++ == most_rounds)
            return false;
    }
    return false;
}

/* Plans */

struct unrolling {
    uint32_t rounds; /* that take the back edge, for full unrolling */
    uint32_t factor; /* 0 for full unrolling */
    uint64_t trip_count;
    struct decision test;
};

/* The block of a loop's one exit and where it stays, if that is a plain test made in each round. */
static struct decision only_test(const struct ir *ir, const struct loop *loop)
{
    uint32_t exit = ir_block(ir, loop->merge)->preds[0], branch = ir_terminator(ir, exit);

    if (loop_exit_count(ir, loop) != 1 || ir_op(ir, branch) != SpvOpBranchConditional ||
        ir_block(ir, exit)->construct == CONSTRUCT_IF || !loop_always_runs(ir, loop, exit))
        return (struct decision){0};
    return (struct decision){exit,
                             ir_arg(ir, branch, ir_arg(ir, branch, 1) == loop->merge ? 2 : 1)};
}

static const char *plan_copies(struct ir *ir, struct loop_plan *plan, struct unrolling unrolling)
{
    uint32_t copies = unrolling.factor ? unrolling.factor - 1 : unrolling.rounds;

    plan->needs_closing = unrolling.factor || !unrolling.test.block;
    plan->growth = (uint64_t)copies * loop_size(ir, plan->loop);
    plan->done = unrolling.factor ? "is partly unrolled" : "is unrolled";
    plan->details =
        memcpy(ARENA_NEW(ir->scratch, struct unrolling, 1), &unrolling, sizeof unrolling);
    return rounds_obstacle(ir, plan->loop, copies, plan->needs_closing);
}

/* Copies of a loop gain nothing, unless each then has a constant trip count. */
static bool frees_inner_loops(const struct loop_job *job, const struct loop *loop)
{
    const struct loop *end = job->tree.loops + job->tree.count;
    struct trip_count trips;

    for (const struct loop *inner = loop + 1; inner < end && inner->first < loop->end; inner++) {
        if (inner->parent != loop || !inner->latch)
            continue;
        if (!trip_count_of(job->ir, inner, &trips))
            return false;
        bool follows = affine_take_step(&trips.passes.start, loop->header);
        follows |= affine_take_step(&trips.passes.bound, loop->header) != 0;
        if (!follows || trips.passes.start.count || trips.passes.bound.count)
            return false;
    }
    return true;
}

static const char *plan_full(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    const struct loop *loop = plan->loop;
    uint32_t controls = cfg_control(ir, loop->header);
    bool in_recipe = job->call->variant & UNROLL_IN_RECIPE;
    bool is_asked = controls & SpvLoopControlUnrollMask && !(in_recipe && ir->for_size);
    struct rehearsal r = {.ir = ir, .loop = loop, .exits_known = true};
    struct trip_count trips;

    if (controls & SpvLoopControlDontUnrollMask)
        return "it is marked DontUnroll";
    if (!loop->merge)
        return "it has no exit";
    bool has_test = trip_count_of(ir, loop, &trips);
    bool is_counted = has_test && trips.count != UNKNOWN_ROUNDS;
    if (has_test && !is_counted && trips.is_only_exit &&
        (trips.passes.start.count || trips.passes.bound.count))
        return "its trip count is not a constant";
    uint32_t size = loop_size(ir, loop);
    uint32_t most_rounds = (is_asked ? UNROLL_ALLOWANCE : MOST_UNASKED_COPIES) / size;
    if (!is_counted)
        most_rounds = min_u32(most_rounds, MOST_UNCOUNTED_ROUNDS);
    else if (trips.count > most_rounds)
        return "it has too many rounds for the budget";
    /* With one round there is no copy to make. */
    if (!ir->legalizing && !(has_test && trips.count <= 1) && !frees_inner_loops(job, loop))
        return "it holds a loop that would stay";
    r.size_to_beat = in_recipe && !ir->legalizing ? size : 0;
    bool ends = rehearse(&r, most_rounds, is_asked ? UINT64_MAX : size);
    if ((ends || r.round >= TELLING_ROUNDS) && !is_worth_it(&r))
        return "it would grow much and gain little";
    if (!ends)
        return "its trip count is not a small constant";

    struct decision test = r.exits_known ? only_test(ir, loop) : (struct decision){0};
    /* It may have ended by a return, short of the test. */
    if (test.block && !may_go(&r, test.block, loop->merge))
        test.block = 0;
    return plan_copies(ir, plan, (struct unrolling){.rounds = r.round, .test = test});
}

static const char *plan_partial(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    const struct loop *loop = plan->loop;
    uint32_t controls = cfg_control(ir, loop->header);
    struct unrolling unrolling = {.factor = loop_control_number(ir, loop->header,
                                                                SpvLoopControlPartialCountMask,
                                                                loop_flag_number(job->call, 0)),
                                  .trip_count = UNKNOWN_ROUNDS};
    struct trip_count trips;

    if (controls & SpvLoopControlDontUnrollMask)
        return "it is marked DontUnroll";
    if (loop->height)
        return "it holds a loop";
    if (unrolling.factor < 2)
        return "the factor is less than 2";
    if (trip_count_of(ir, loop, &trips) && trips.count != UNKNOWN_ROUNDS) {
        unrolling.trip_count = trips.count;
        unrolling.test = (struct decision){trips.test, trips.stay};
        if (trips.count < unrolling.factor)
            unrolling = (struct unrolling){.rounds = (uint32_t)trips.count,
                                           .test = trips.is_only_exit ? unrolling.test
                                                                      : (struct decision){0}};
    }
    return plan_copies(ir, plan, unrolling);
}

/* With a known trip count only one of the copies can be the one whose test fails. */
static struct decision test_of_copy(const struct unrolling *unrolling, uint32_t n)
{
    return unrolling->trip_count % unrolling->factor == n ? (struct decision){0} : unrolling->test;
}

static void unroll_by_factor(struct rounds *rounds, const struct unrolling *unrolling)
{
    struct loop *loop = rounds->loop;
    uint32_t header = rounds_open_loop(rounds);
    struct decision last = test_of_copy(unrolling, unrolling->factor - 1);

    for (uint32_t n = 0; n + 1 < unrolling->factor; n++)
        rounds_peel(rounds, test_of_copy(unrolling, n));
    rounds_end(rounds);
    rounds_close_loop(rounds, header, loop->latch);
    rounds->needs_scope = false;
    if (last.target == loop->header)
        last.target = header;
    rounds_dissolve(rounds, last);
    /* The hint has been followed, and must not be again. */
    loop_set_header(rounds->ir, header, loop->merge, rounds->continue_target,
                    SpvLoopControlDontUnrollMask);
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    const struct unrolling *unrolling = plan->details;
    struct rounds rounds = rounds_begin(job->ir, plan->loop);

    if (unrolling->factor)
        unroll_by_factor(&rounds, unrolling);
    else
        rounds_unroll(&rounds, unrolling->rounds, unrolling->test);
    job->function->work |= WORK_SIMPLIFY | WORK_SWEEP | WORK_TIDY;
    /* Only folding shows the trip counts of the inner loops' copies, and removes known breaks. */
    if (plan->loop->height || (!unrolling->factor && !unrolling->test.block))
        job->clean_up |= CLEAN_VALUES | CLEAN_BLOCKS;
}

static const char *screen_full(const struct ir *ir, const struct loop_tree *tree,
                               const struct loop *loop)
{
    (void)tree;
    return cfg_control(ir, loop->header) & SpvLoopControlUnrollMask ? NULL
                                                                    : "it is not marked Unroll";
}

static const char *screen_partial(const struct ir *ir, const struct loop_tree *tree,
                                  const struct loop *loop)
{
    return cfg_control(ir, loop->header) & SpvLoopControlPartialCountMask
               ? NULL
               : screen_full(ir, tree, loop);
}

bool pass_unroll(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool in_recipe = call->variant & UNROLL_IN_RECIPE;
    struct loop_pass pass = {in_recipe ? PASS_UNROLL : PASS_LOOP_UNROLL,
                             UNROLL_ALLOWANCE,
                             .repeats = true,
                             .reconsiders = true,
                             .plan = plan_full,
                             apply,
                             in_recipe ? NULL : screen_full};

    if (!ir->structured && in_recipe)
        return false;
    return (in_recipe ? loop_pass_run_once : loop_pass_run)(ir, function, call, &pass);
}

bool pass_unroll_partly(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    static const struct loop_pass pass = {PASS_LOOP_UNROLL_PARTIAL, UNROLL_ALLOWANCE,
                                          .plan = plan_partial, apply, screen_partial};

    return loop_pass_run(ir, function, call, &pass);
}
