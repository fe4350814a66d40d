/* groups.c: partitions a loop's instructions for fission.
 *
 * 1. The loop's counters, what decides its exits, and cheap functions of them may be in any part.
 * 2. The rest is joined by its uses, and by the selections that it lies in. If that leaves one
 *    group, and the body runs only once, the group is cut in two.
 * 3. A dependence through memory orders two groups, and those on a cycle of such orders are joined.
 *
 * Cost: O(operands), and a dependence test for each pair of a bounded number of accesses.
 */
#include "passes/loops/groups.h"

#include "analysis/convergence.h"
#include "analysis/dependence.h"
#include "analysis/effects.h"

enum { MOST_ACCESSES = 256, DEEPEST_SHARED = 6 };

/* While the groups are being found: not placed yet; and a leader whose group has an effect. */
enum { GROUP_OPEN = GROUP_DEAD + 1, GROUP_NEEDED };

struct grouper {
    struct ir *ir;
    struct loop_job *job;
    const struct loop *loop;
    struct loop_groups *groups;
    access_list accesses;
    region_set writes;
    u32vec stack;
    u32vec members; /* in order, the instructions that are neither control nor shared */
    uint64_t before[MOST_GROUPS]; /* the groups that must run before each, itself included */
};

struct loop_groups loop_groups_create(struct ir *ir)
{
    return (struct loop_groups){ARENA_NEW(ir->scratch, uint8_t, ir->value_count),
                                ARENA_NEW(ir->scratch, uint32_t, ir->value_count),
                                ARENA_NEW(ir->scratch, uint8_t, ir->value_count), 0, false};
}

/* The loop's instructions are tagged. */
static inline bool is_value_of_loop(const struct grouper *g, uint32_t operand)
{
    return ir_tag(g->ir, ir_value_or_none(operand));
}

/* A read that is not plain counts as a write. */
static bool has_effect(struct grouper *g, uint32_t inst)
{
    return may_count_as_write(g->ir, inst) &&
           (ir_traits(g->ir, inst) & OP_WRITES || alias_footprint(&g->job->alias, inst).writes);
}

/* Control */

static void need(struct grouper *g, uint32_t operand)
{
    if (is_value_of_loop(g, operand) && g->groups->group[operand] != GROUP_CONTROL) {
        g->groups->group[operand] = GROUP_CONTROL;
        u32vec_push(g->ir->scratch, &g->stack, operand);
    }
}

/* Whether a block's branch does more than enter or leave a selection of its own. */
static bool steers(const struct ir *ir, const struct loop *loop, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);
    uint32_t around = block->construct ? label : block->parent;

    if (block->construct != CONSTRUCT_IF && !cfg_jump_target(ir, label))
        return true;
    IR_EACH_SUCCESSOR (ir, successor, label)
        if (!loop_has_block(ir, loop, successor) ||
            ir_block(ir, successor)->order <= block->order ||
            (ir_block(ir, successor)->owner && ir_block(ir, successor)->owner != around))
            return true;
    return block->construct == CONSTRUCT_LOOP;
}

static bool is_counter(const struct grouper *g, uint32_t phi)
{
    if (ir_op(g->ir, ir_type(g->ir, phi)) != SpvOpTypeInt)
        return false;
    struct affine affine = affine_of(g->ir, phi);
    for (uint32_t i = 0; i < affine.count; i++)
        if (affine.terms[i].symbol == phi)
            return false;
    return true;
}

static bool find_control(struct grouper *g)
{
    struct ir *ir = g->ir;
    const struct loop *loop = g->loop;

    LOOP_EACH_BLOCK (label, loop)
        if (steers(ir, loop, label))
            need(g, ir_terminator(ir, label));
    IR_EACH_PHI (ir, phi, loop->header)
        if (is_counter(g, phi))
            need(g, phi);
    while (g->stack.count) {
        uint32_t inst = VEC_POP(&g->stack), label = ir_block_of(ir, inst);

        if (has_effect(g, inst) || ir_traits(ir, inst) & OP_CONVERGENT)
            return false;
        if (label != loop->header)
            need(g, ir_terminator(ir, ir_block(ir, label)->parent));
        for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
            uint32_t operand = ir_arg(ir, inst, i);

            need(g, ir_op(ir, inst) == SpvOpPhi && i % 2 ? ir_terminator(ir, operand) : operand);
        }
    }
    return true;
}

/* Uses */

static inline bool is_private(const struct grouper *g, uint32_t operand)
{
    return is_value_of_loop(g, operand) && g->groups->group[operand] != GROUP_CONTROL &&
           g->groups->group[operand] != GROUP_SHARED;
}

static uint32_t leader_of(const struct grouper *g, uint32_t inst)
{
    uint32_t *leader = g->groups->leader;

    while (leader[inst] != inst)
        inst = leader[inst] = leader[leader[inst]];
    return inst;
}

static inline void unite(struct grouper *g, uint32_t inst, uint32_t other)
{
    if (is_private(g, other))
        g->groups->leader[leader_of(g, inst)] = leader_of(g, other);
}

/* The branch of the selection around a block, or 0. It is private if its condition is. */
static uint32_t guard_of(const struct grouper *g, uint32_t label)
{
    return label == g->loop->header ? 0 : ir_terminator(g->ir, ir_block(g->ir, label)->parent);
}

/* A branch is shared whenever it can be, and a value if it is also cheap. */
static bool can_share(struct grouper *g, uint32_t inst, uint32_t guard)
{
    struct ir *ir = g->ir;
    uint32_t op = ir_op(ir, inst), effects = effects_of(ir, inst), depth = 0;

    if (op == SpvOpPhi || is_private(g, guard) || effects & (OP_WRITES | OP_CONVERGENT) ||
        (op >= SpvOpImageSampleImplicitLod && op <= SpvOpImageRead))
        return false;
    if (effects & OP_READS) {
        struct footprint footprint = alias_footprint(&g->job->alias, inst);

        if (footprint.writes || footprint.reads & g->writes)
            return false;
    }
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (is_private(g, operand))
            return false;
        if (is_value_of_loop(g, operand))
            depth = max_u32(depth, g->groups->depth[operand]);
    }
    g->groups->depth[inst] = (uint8_t)(depth + 1);
    return depth < DEEPEST_SHARED || effects & OP_TERMINATOR;
}

static void unite_by_uses(struct grouper *g)
{
    struct ir *ir = g->ir;
    uint8_t *group = g->groups->group;

    LOOP_EACH_BLOCK (label, g->loop) {
        uint32_t guard = guard_of(g, label);

        IR_EACH_INST (ir, inst, label) {
            if (group[inst] != GROUP_OPEN)
                continue;
            if (can_share(g, inst, guard)) {
                group[inst] = GROUP_SHARED;
                continue;
            }
            u32vec_push(ir->scratch, &g->members, inst);
            unite(g, inst, guard);
            if (ir_op(ir, inst) == SpvOpPhi)
                continue;
            const uint32_t *args = ir_args(ir, inst);
            for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++)
                unite(g, inst, args[i]);
        }
    }
    /* Only now is it known which of the inputs that come round a back edge are shared. */
    VEC_EACH (inst, &g->members) {
        for (uint32_t i = 0; ir_op(ir, inst) == SpvOpPhi && i < ir_count(ir, inst); i += 2) {
            unite(g, inst, ir_arg(ir, inst, i));
            unite(g, inst, ir_terminator(ir, ir_arg(ir, inst, i + 1)));
        }
    }
}

/* The inputs of a phi after the loop must come from one part. */
static void unite_results(struct grouper *g, u32vec *results)
{
    struct ir *ir = g->ir;

    IR_EACH_PHI (ir, phi, g->loop->merge) {
        uint32_t first = 0;

        for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
            if (!is_private(g, ir_arg(ir, phi, i)))
                continue;
            first = first ? first : ir_arg(ir, phi, i);
            unite(g, first, ir_arg(ir, phi, i));
        }
        if (first)
            u32vec_push(ir->scratch, results, first);
    }
}

/* Numbers the groups that have an effect, as they first appear. Any excess is one with the last. */
static void number_groups(struct grouper *g)
{
    struct ir *ir = g->ir;
    const struct liveness *liveness = loop_liveness(g->job);
    uint8_t *group = g->groups->group;
    u32vec roots = {0};
    uint32_t count = 0;

    unite_results(g, &roots);
    VEC_EACH (inst, &g->members)
        if (outlives_loop(liveness, inst, g->loop) || has_effect(g, inst))
            u32vec_push(ir->scratch, &roots, inst);
    VEC_EACH (root, &roots)
        group[leader_of(g, root)] = GROUP_NEEDED;
    VEC_EACH (inst, &g->members) {
        uint32_t leader = leader_of(g, inst);

        if (group[leader] == GROUP_NEEDED)
            group[leader] = (uint8_t)min_u32(count++, MOST_GROUPS - 1);
        group[inst] = group[leader] == GROUP_OPEN ? GROUP_DEAD : group[leader];
    }
    g->groups->count = min_u32(count, MOST_GROUPS);
}

/* Whether a value is computed once, from nothing but shared values and those of group 0. */
static bool can_hand_over(struct grouper *g, const struct trip_count *trips, uint32_t inst)
{
    struct ir *ir = g->ir;
    uint32_t label = ir_block_of(ir, inst);

    if (ir_op(ir, inst) == SpvOpPhi || !ir_type(ir, inst) || has_effect(g, inst) ||
        is_convergent(ir, inst) || !ir_is_data(ir, inst) ||
        !follows_test(ir, g->loop, trips, label) || !loop_always_runs(ir, g->loop, label))
        return false;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (is_private(g, ir_arg(ir, inst, i)) && g->groups->group[ir_arg(ir, inst, i)] != 0)
            return false;
    return true;
}

/* With one round, a phi can take a value from one loop to the next. Phis alone are no second
 * group, or the first loop would be split again and again. */
static bool cut_only_round(struct grouper *g)
{
    uint8_t *group = g->groups->group;
    struct trip_count trips;
    bool has_code[2] = {false, false};

    if (!trip_count_of(g->ir, g->loop, &trips) || trips.count != 1 || !trips.is_only_exit)
        return false;
    VEC_EACH (inst, &g->members) {
        if (group[inst] == GROUP_DEAD)
            continue;
        group[inst] = !can_hand_over(g, &trips, inst);
        has_code[group[inst]] |= ir_op(g->ir, inst) != SpvOpPhi;
    }
    g->groups->count = 2;
    g->before[1] = 1;
    return has_code[0] && has_code[1];
}

/* Memory */

static bool is_in_inner_loop(const struct grouper *g, uint32_t inst)
{
    return g->job->tree.innermost[ir_block(g->ir, ir_block_of(g->ir, inst))->order] != g->loop;
}

/* `early` stands before `late`. False if one of them steers the loop and depends on the other. */
static bool order_pair(struct grouper *g, const struct access *early, const struct access *late)
{
    uint32_t a = g->groups->group[early->inst], b = g->groups->group[late->inst];

    if (a == b || a == GROUP_DEAD || b == GROUP_DEAD)
        return true;
    uint32_t directions = dependence_between(early, late).directions;
    if (!directions || a >= MOST_GROUPS || b >= MOST_GROUPS)
        return !directions;
    if (directions & (RELATION_LESS | RELATION_EQUAL))
        g->before[b] |= UINT64_C(1) << a;
    if (directions & RELATION_GREATER ||
        (directions & RELATION_EQUAL && is_in_inner_loop(g, early->inst) &&
         is_in_inner_loop(g, late->inst)))
        g->before[a] |= UINT64_C(1) << b;
    return true;
}

/* The groups on one cycle have the same set before them, and get one number. */
static void renumber_in_order(struct grouper *g)
{
    uint32_t count = g->groups->count, rank = 0;
    uint8_t ranks[MOST_GROUPS] = {0}, *group = g->groups->group;
    uint64_t done = 0;

    for (uint32_t n = 0; n < count; n++)
        g->before[n] |= UINT64_C(1) << n;
    for (uint32_t via = 0; via < count; via++)
        for (uint32_t n = 0; n < count; n++)
            g->before[n] |= g->before[n] >> via & 1 ? g->before[via] : 0;
    while (bits_count(done) < count) {
        for (uint32_t n = 0; n < count; n++) {
            uint64_t cycle = 0;

            for (uint32_t other = 0; other < count && !(done >> n & 1); other++)
                cycle |= (uint64_t)(g->before[other] == g->before[n]) << other;
            if (!cycle || g->before[n] & ~(done | cycle))
                continue;
            done |= cycle;
            for (; cycle; cycle &= cycle - 1)
                ranks[bits_lowest(cycle)] = (uint8_t)rank;
            rank++;
        }
    }
    VEC_EACH (inst, &g->members)
        if (group[inst] < MOST_GROUPS)
            group[inst] = ranks[group[inst]];
    g->groups->count = rank;
}

const char *loop_groups_find(struct loop_job *job, const struct loop *loop,
                             struct loop_groups *groups)
{
    struct grouper g = {.ir = job->ir, .job = job, .loop = loop, .groups = groups};

    ir_clear_tags(g.ir);
    LOOP_EACH_BLOCK (label, loop) {
        IR_EACH_INST (g.ir, inst, label) {
            ir_set_tag(g.ir, inst, true);
            groups->group[inst] = GROUP_OPEN;
            groups->leader[inst] = inst;
            groups->depth[inst] = 0;
            if (may_count_as_write(g.ir, inst))
                g.writes |= alias_footprint(&job->alias, inst).writes;
        }
    }
    if (!find_control(&g))
        return "what steers it has an effect, reads coherent memory, or is convergent";
    unite_by_uses(&g);
    number_groups(&g);
    groups->hands_over = groups->count < 2;
    if (groups->hands_over && !cut_only_round(&g))
        return "all of its work is one chain of values";
    if (!dependence_find_accesses(&job->alias, &job->tree, loop, MOST_ACCESSES, &g.accesses))
        return "it has too many memory accesses to compare";
    for (uint32_t late = 1; late < g.accesses.count; late++)
        for (uint32_t early = 0; early < late; early++)
            if (!order_pair(&g, &g.accesses.at[early], &g.accesses.at[late]))
                return "what steers it reads memory that it may write";
    renumber_in_order(&g);
    return groups->count < 2 ? "its parts depend on each other through memory, in both directions"
                             : NULL;
}
