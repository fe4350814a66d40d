/* peel.c: takes the first or the last rounds out of a loop, so that a condition on its counter
 * is constant in the rest.
 *
 * The rounds that are taken out become straight code. The threshold bounds their instructions.
 *
 * Skips: DontUnroll; the last rounds of a loop that has a break, or whose trip count is not known.
 * Cost:  O(code made).
 */
#include "analysis/induction.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "passes/loops/rounds.h"

enum { PEEL_ALLOWANCE = 1 << 14 };

/* A condition that changes with the rounds, and is the same in all of them but a few at one end. */
struct flip {
    uint32_t branch;
    bool at_front;
    uint64_t rounds; /* how many are at that end */
    bool rest;       /* what it is in the others */
};

/* A counter, and its value in the first of the last rounds. */
struct resumption {
    uint32_t phi, value;
};

struct peeling {
    bool at_front;
    uint32_t rounds;
    struct trip_count trips; /* its `test` is 0 if there is none */
    VEC(struct flip) flips;
    VEC(struct resumption) counters;
};

static bool find_flip(const struct ir *ir, const struct loop *loop, const struct trip_count *trips,
                      uint32_t label, struct flip *flip)
{
    uint32_t branch = ir_terminator(ir, label);
    struct counting counting;

    if (ir_op(ir, branch) != SpvOpBranchConditional || label == trips->test ||
        ir_block(ir, label)->construct == CONSTRUCT_LOOP ||
        !counting_of(ir, loop, ir_arg(ir, branch, 0), &counting) ||
        !counting_is_monotonic(&counting, trips->most))
        return false;

    /* It is as at first up to `change`. Then it is the opposite: for good, or for one round. */
    bool at_first = counting_first_failure(&counting) != 0;
    if (!at_first)
        counting.relations ^= RELATION_ANY;
    uint64_t change = counting_first_failure(&counting);
    bool comes_back = counting.relations == (RELATION_LESS | RELATION_GREATER);
    if (change == UNKNOWN_ROUNDS || change + follows_test(ir, loop, trips, label) > trips->most)
        return false;

    *flip = (struct flip){branch, true, change + comes_back, comes_back ? at_first : !at_first};
    if (trips->is_only_exit && trips->count != UNKNOWN_ROUNDS &&
        trips->count - change < flip->rounds)
        *flip = (struct flip){branch, false, trips->count - change, at_first};
    return flip->rounds <= trips->most;
}

/* One end is peeled, as far as any of its conditions needs. The front is preferred. */
static const char *find_flips(struct loop_job *job, struct loop_plan *plan, uint32_t most_rounds)
{
    struct peeling *p = plan->details;
    uint64_t needed[2] = {0, 0};
    bool any[2] = {false, false}, too_far = false;
    struct flip flip;

    LOOP_EACH_BLOCK (label, plan->loop) {
        if (!find_flip(job->ir, plan->loop, &p->trips, label, &flip))
            continue;
        if (flip.rounds > most_rounds) {
            too_far = true;
            continue;
        }
        VEC_PUSH(job->ir->scratch, &p->flips, flip);
        any[flip.at_front] = true;
        if (flip.rounds > needed[flip.at_front])
            needed[flip.at_front] = flip.rounds;
    }
    p->at_front = any[true];
    p->rounds = (uint32_t)needed[p->at_front];
    if (p->flips.count)
        return NULL;
    return too_far ? "the rounds to peel hold more instructions than the threshold"
                   : "no condition in it changes only near one end";
}

/* Those that take no value twice before then. */
static void find_counters(struct ir *ir, const struct loop *loop, struct peeling *p)
{
    IR_EACH_PHI (ir, phi, loop->header) {
        if (ir_op(ir, ir_type(ir, phi)) != SpvOpTypeInt)
            continue;
        struct counting counter = {.relations = RELATION_EQUAL, .start = affine_of(ir, phi)};
        uint64_t round = p->trips.count - p->rounds;

        counter.step = affine_take_step(&counter.start, loop->header);
        if (counter.start.count || !counter.step || !counting_is_monotonic(&counter, round))
            continue;
        uint32_t value =
            constant_scalar(ir, ir_type(ir, phi), affine_at(&counter.start, counter.step, round));
        VEC_PUSH(ir->scratch, &p->counters, (struct resumption){phi, value});
    }
}

static bool test_passes_in_peeled_rounds(const struct peeling *p)
{
    return p->trips.test && p->trips.count != UNKNOWN_ROUNDS && p->rounds <= p->trips.count;
}

static const char *plan_peeling(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    const struct loop *loop = plan->loop;
    struct peeling *p = plan->details = ARENA_ZERO(ir->scratch, struct peeling, 1);
    uint32_t size = loop_size(ir, loop);
    uint32_t most_rounds = job->call->run->options->peeling_threshold / size;
    uint32_t asked = loop_control_number(ir, loop->header, SpvLoopControlPeelCountMask, UINT32_MAX);

    if (cfg_control(ir, loop->header) & SpvLoopControlDontUnrollMask)
        return "it is marked DontUnroll";
    if (!trip_count_of(ir, loop, &p->trips))
        p->trips = (struct trip_count){.count = UNKNOWN_ROUNDS, .most = UNKNOWN_ROUNDS};
    if (asked != UINT32_MAX) {
        if (!asked || asked > most_rounds)
            return "its PeelCount is 0, or too large for the threshold";
        p->at_front = true;
        p->rounds = asked;
    } else {
        const char *why = p->trips.most == UNKNOWN_ROUNDS ? "its rounds cannot be counted"
                                                          : find_flips(job, plan, most_rounds);
        if (why)
            return why;
    }
    if (!p->at_front)
        find_counters(ir, loop, p);
    if (!p->at_front && !p->counters.count)
        return "it has no counter that tells its last rounds from the others";
    plan->needs_closing = !(p->trips.is_only_exit && test_passes_in_peeled_rounds(p));
    plan->growth = ((uint64_t)p->rounds + !p->at_front) * size;
    plan->done = p->at_front ? "has its first rounds peeled" : "has its last rounds peeled";
    return rounds_obstacle(ir, loop, p->rounds, plan->needs_closing);
}

/* In the loop that remains, which is a copy if the last rounds were peeled. */
static void fix_conditions(struct ir *ir, const struct peeling *p)
{
    for (uint32_t i = 0; i < p->flips.count; i++) {
        struct flip flip = p->flips.at[i];

        if (flip.at_front == p->at_front)
            ir_set_arg(ir, p->at_front ? flip.branch : clone_of(ir, flip.branch), 0,
                       constant_bool(ir, flip.rest));
    }
}

static void peel_front(struct rounds *rounds, const struct peeling *p, bool copies_can_leave)
{
    struct ir *ir = rounds->ir;
    struct loop *loop = rounds->loop;
    bool needs_scope = copies_can_leave && loop->merge;

    if (needs_scope)
        rounds_open_scope(rounds);
    for (uint32_t i = 0; i < p->rounds; i++)
        rounds_peel(rounds, test_passes_in_peeled_rounds(p)
                                ? (struct decision){p->trips.test, p->trips.stay}
                                : (struct decision){0});
    rounds_end(rounds);
    loop_set_header(ir, loop->header, needs_scope ? loop_add_exit_block(ir, loop) : loop->merge,
                    rounds->continue_target, rounds->controls);
    fix_conditions(ir, p);
}

/* A copy of the loop runs until a counter gets to the last rounds, and the loop is unrolled. */
static void peel_back(struct rounds *rounds, const struct peeling *p)
{
    struct ir *ir = rounds->ir;
    struct loop *loop = rounds->loop;
    struct decision test = {p->trips.test, p->trips.stay};
    bool needs_scope = rounds->needs_scope;
    uint32_t header = rounds_open_loop(rounds);

    rounds->needs_scope = false;
    rounds_peel(rounds, test);
    rounds->needs_scope = needs_scope;
    fix_conditions(ir, p);

    uint32_t latch = loop->entry, merge = cfg_add_block(ir, loop->function, loop->header);
    rounds_close_loop(rounds, header, latch);
    loop_set_header(ir, header, merge, clone_of(ir, rounds->continue_target), rounds->controls);
    uint32_t carried = ir_next(ir, header);
    IR_EACH_PHI (ir, phi, loop->header) {
        loop_set_start(ir, loop, phi, carried, merge);
        carried = ir_next(ir, carried);
    }

    uint32_t branch = ir_terminator(ir, header);
    struct resumption counter = p->counters.at[0];
    uint32_t goes_on = ir_build(ir, branch, SpvOpINotEqual, type_bool(ir),
                                IR_ARGS(cfg_phi_input(ir, counter.phi, merge), counter.value));
    ir_rewrite(ir, branch, SpvOpBranchConditional, IR_ARGS(goes_on, ir_arg(ir, branch, 0), merge));

    for (uint32_t i = 0; i < p->counters.count; i++)
        loop_set_start(ir, loop, p->counters.at[i].phi, p->counters.at[i].value, merge);
    loop->entry = merge;
    rounds_unroll(rounds, p->rounds, test);
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    const struct peeling *p = plan->details;
    struct rounds rounds = rounds_begin(job->ir, plan->loop);

    if (p->at_front)
        peel_front(&rounds, p, plan->needs_closing);
    else
        peel_back(&rounds, p);
}

bool pass_peel(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    static const struct loop_pass pass = {PASS_LOOP_PEELING, PEEL_ALLOWANCE,
                                          .clean_up = CLEAN_VALUES | CLEAN_BLOCKS, plan_peeling,
                                          apply};

    return loop_pass_run(ir, function, call, &pass);
}
