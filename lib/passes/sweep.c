/* sweep.c: marks what the function's effects need, and removes the rest.
 *
 * A value is needed lane by lane, so an insert that is never read goes, and so does what only fed
 * an unread lane. A store to a local variable is needed only if the variable is. A construct is
 * needed only if something in it is; otherwise its header jumps to its merge block.
 *
 * One walk goes from the last instruction to the first, so most uses are met before their value.
 * Only what turns out to be needed after it was passed, as round a loop, goes in a queue.
 *
 * Keeps: every branch of an unstructured function; a loop that has no exit.
 * Gives: the function's traits, for its callers.
 * Cost:  O(operands), times the lanes at worst.
 */
#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/passes.h"
#include "passes/variants.h"

/* An instruction's tag is the set of its elements that are needed. The later ones share a bit. */
enum { SHARED_LANE = 30 };
#define ALL_LANES UINT32_C(0x7FFFFFFF)
#define SETTLED UINT32_C(0x80000000) /* it has been passed, and is not in the queue */
#define UNDEFINED_COMPONENT UINT32_MAX

/* A label's tag. */
enum { BLOCK_NEEDED = 1 << 0, CONSTRUCT_NEEDED = 1 << 1, ENTRANCES_NEEDED = 1 << 2 };

struct store {
    uint32_t inst, next;
};

struct sweeper {
    struct ir *ir;
    struct ir_function *function;
    u32vec queue;         /* instructions whose operands need marking */
    u32vec constructs;    /* headers whose branches do */
    u32vec doubtful;      /* instructions that may go, or lose an operand; the last first */
    struct map stores_to; /* by local variable: 1 + a place in `stores` */
    VEC(struct store) stores;
    struct map stuck; /* local variables with an unknown index, or that a call takes */
    uint32_t traits;
};

static inline uint32_t lane_bit(uint32_t index)
{
    return UINT32_C(1) << min_u32(index, SHARED_LANE);
}

static inline uint32_t needed_lanes(const struct ir *ir, uint32_t value)
{
    return ir_tag(ir, value) & ALL_LANES;
}

/* Declarations, and value 0 for literals, are tagged too: that is cheaper than telling them apart.
 */
static inline void need(struct sweeper *s, uint32_t operand, uint32_t lanes)
{
    struct ir *ir = s->ir;
    uint32_t value = ir_value_or_none(operand), tag = ir_tag(ir, value);

    if (tag & SETTLED && lanes & ~tag) {
        tag &= ~SETTLED;
        PREFETCH(ir_at(ir, value));
        u32vec_push(ir->scratch, &s->queue, value);
    }
    ir_set_tag(ir, value, tag | lanes);
}

/* Control */

static void need_construct(struct sweeper *s, uint32_t header)
{
    struct ir *ir = s->ir;

    if (!header || ir_tag(ir, header) & CONSTRUCT_NEEDED)
        return;
    ir_set_tag(ir, header, ir_tag(ir, header) | CONSTRUCT_NEEDED);
    u32vec_push(ir->scratch, &s->constructs, header);
}

static void need_condition(struct sweeper *s, uint32_t label)
{
    uint32_t terminator = ir_terminator(s->ir, label);
    uint32_t op = ir_op(s->ir, terminator);

    if (op == SpvOpBranchConditional || op == SpvOpSwitch)
        need(s, ir_arg(s->ir, terminator, 0), ALL_LANES);
}

/* It matters whether a block runs. A loop's header runs once for each round. */
static inline void need_block(struct sweeper *s, uint32_t label)
{
    struct ir *ir = s->ir;

    if (ir_tag(ir, label) & BLOCK_NEEDED)
        return;
    const struct ir_block *block = ir_block(ir, label);
    ir_set_tag(ir, label, ir_tag(ir, label) | BLOCK_NEEDED);
    need_construct(s, block->parent);
    if (block->construct == CONSTRUCT_LOOP)
        need_construct(s, label);
}

/* It matters where a block goes. */
static void need_edge_from(struct sweeper *s, uint32_t label)
{
    need_block(s, label);
    if (ir_block(s->ir, label)->construct)
        need_construct(s, label);
    else
        need_condition(s, label);
}

/* It matters from where a block is entered. */
static void need_entrances(struct sweeper *s, uint32_t label)
{
    const struct ir_block *block = ir_block(s->ir, label);

    if (ir_tag(s->ir, label) & ENTRANCES_NEEDED)
        return;
    ir_set_tag(s->ir, label, ir_tag(s->ir, label) | ENTRANCES_NEEDED);
    for (uint32_t i = 0; i < block->pred_count; i++)
        need_edge_from(s, block->preds[i]);
}

static void need_edges_to(struct sweeper *s, uint32_t header, uint32_t label)
{
    if (!label)
        return;
    const struct ir_block *block = ir_block(s->ir, label);

    for (uint32_t i = 0; i < block->pred_count; i++)
        if (cfg_dominates(s->ir, header, block->preds[i]) &&
            (label == header || !cfg_dominates(s->ir, label, block->preds[i])))
            need_edge_from(s, block->preds[i]);
}

static void mark_construct(struct sweeper *s, uint32_t header)
{
    struct ir *ir = s->ir;

    need_block(s, header);
    need_condition(s, header);
    need_edges_to(s, header, cfg_merge(ir, header));
    if (ir_block(ir, header)->construct == CONSTRUCT_LOOP) {
        need_edges_to(s, header, cfg_continue(ir, header));
        need_edges_to(s, header, header);
    } else {
        /* A case may fall into the next, and so may one arm into the other. */
        IR_EACH_SUCCESSOR (ir, target, header)
            if (!(ir_block(ir, target)->roles & ~ROLE_CASE))
                need_edges_to(s, header, target);
    }
}

/* Values */

static void mark_insert(struct sweeper *s, uint32_t inst, uint32_t lanes)
{
    struct ir *ir = s->ir;
    uint32_t index = ir_literal(ir, inst, 2);
    bool overwrites = ir_count(ir, inst) == 3 && index < SHARED_LANE;
    uint32_t length = type_length(ir, ir_type(ir, inst));

    if (length && length < SHARED_LANE)
        lanes &= lane_bit(length) - 1;
    if (lanes & lane_bit(index))
        need(s, ir_arg(ir, inst, 0), ALL_LANES);
    need(s, ir_arg(ir, inst, 1), overwrites ? lanes & ~lane_bit(index) : lanes);
}

static void mark_shuffle(struct sweeper *s, uint32_t inst, uint32_t lanes)
{
    struct ir *ir = s->ir;
    uint32_t split = type_lanes(ir, ir_type(ir, ir_arg(ir, inst, 0)));
    uint32_t from[2] = {0, 0};

    for (uint32_t i = 2; i < ir_count(ir, inst); i++) {
        uint32_t component = ir_literal(ir, inst, i);

        if (lanes & lane_bit(i - 2) && component != UNDEFINED_COMPONENT)
            from[component >= split] |=
                lane_bit(component >= split ? component - split : component);
    }
    need(s, ir_arg(ir, inst, 0), from[0]);
    need(s, ir_arg(ir, inst, 1), from[1]);
}

static void mark_elements(struct sweeper *s, uint32_t inst, uint32_t lanes)
{
    struct ir *ir = s->ir;
    bool is_vector = ir_op(ir, ir_type(ir, inst)) == SpvOpTypeVector;

    for (uint32_t i = 0, lane = 0; i < ir_count(ir, inst); i++) {
        uint32_t element = ir_arg(ir, inst, i);
        uint32_t width = is_vector ? type_lanes(ir, ir_type(ir, element)) : 1;

        if (width > 1)
            need(s, element, lanes >> lane & (lane_bit(width) - 1));
        else if (lanes & lane_bit(lane))
            need(s, element, ALL_LANES);
        lane += width;
    }
}

/* Whether some of its lanes may be left undefined. A long vector is taken whole. */
static bool has_separate_lanes(struct ir *ir, uint32_t type)
{
    if (ir_op(ir, type) == SpvOpTypeVector)
        return type_lanes(ir, type) < SHARED_LANE;
    return type_length(ir, type) && type_is_data(ir, type);
}

static inline void mark_operands(struct sweeper *s, uint32_t inst)
{
    for (uint32_t i = 0, count = ir_count(s->ir, inst); i < count; i++)
        need(s, ir_arg(s->ir, inst, i), ALL_LANES);
}

static inline void mark_phi(struct sweeper *s, uint32_t phi, uint32_t lanes)
{
    for (uint32_t i = 0; i < ir_count(s->ir, phi); i += 2)
        need(s, ir_arg(s->ir, phi, i), lanes);
    need_entrances(s, ir_block_of(s->ir, phi));
}

static void mark_some_lanes(struct sweeper *s, uint32_t inst, uint32_t lanes)
{
    struct ir *ir = s->ir;

    if (ir_op(ir, ir_type(ir, inst)) != SpvOpTypeVector ||
        (ir_traits(ir, inst) & (OP_LANEWISE | OP_GUARDED)) != OP_LANEWISE)
        lanes = ALL_LANES;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);
        bool by_lane = ir_is_value(operand) && ir_op(ir, ir_type(ir, operand)) == SpvOpTypeVector;

        need(s, operand, by_lane ? lanes : ALL_LANES);
    }
}

static void note_stuck_variables(struct sweeper *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t count = ir_count(ir, inst);

    if (ir_is_chain(ir, inst))
        count = count > 1 && !constant_is_scalar(ir, ir_arg(ir, inst, 1));
    for (uint32_t i = 0; i < count; i++)
        if (ir_is_local(ir, ir_arg(ir, inst, i)) && ir_is_variable(ir, ir_arg(ir, inst, i)))
            *map_put(ir->scratch, &s->stuck, ir_arg(ir, inst, i)) = true;
}

static inline void mark_instruction(struct sweeper *s, uint32_t inst, uint32_t lanes)
{
    struct ir *ir = s->ir;

    switch (ir_op(ir, inst)) {
    case SpvOpVariable:
        for (uint32_t at = map_get(&s->stores_to, inst); at; at = s->stores.at[at - 1].next)
            need(s, s->stores.at[at - 1].inst, ALL_LANES);
        break;
    case SpvOpPhi:
        mark_phi(s, inst, lanes);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpFunctionCall:
        note_stuck_variables(s, inst);
        mark_operands(s, inst);
        break;
    case SpvOpCompositeExtract: {
        uint32_t whole = ir_arg(ir, inst, 0);

        need(s, whole,
             has_separate_lanes(ir, ir_type(ir, whole)) ? lane_bit(ir_literal(ir, inst, 1))
                                                        : ALL_LANES);
        break;
    }
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpCompositeConstruct:
        if (!has_separate_lanes(ir, ir_type(ir, inst)) ||
            (ir_op(ir, inst) == SpvOpVectorShuffle &&
             !(has_separate_lanes(ir, ir_type(ir, ir_arg(ir, inst, 0))) &&
               has_separate_lanes(ir, ir_type(ir, ir_arg(ir, inst, 1))))))
            mark_operands(s, inst);
        else if (ir_op(ir, inst) == SpvOpCompositeInsert)
            mark_insert(s, inst, lanes);
        else if (ir_op(ir, inst) == SpvOpVectorShuffle)
            mark_shuffle(s, inst, lanes);
        else
            mark_elements(s, inst, lanes);
        break;
    default:
        if (lanes == ALL_LANES)
            mark_operands(s, inst);
        else
            mark_some_lanes(s, inst, lanes);
        break;
    }
}

static void mark_queued(struct sweeper *s)
{
    struct ir *ir = s->ir;

    for (uint32_t next = 0; next < s->queue.count || s->constructs.count;) {
        if (next == s->queue.count) {
            mark_construct(s, VEC_POP(&s->constructs));
            continue;
        }
        if (next + IR_LOOK_AHEAD < s->queue.count)
            ir_prefetch(ir, s->queue.at[next + IR_LOOK_AHEAD],
                        s->queue.at[next + IR_LOOK_AHEAD / 2]);
        uint32_t inst = s->queue.at[next++], lanes = ir_tag(ir, inst);

        ir_set_tag(ir, inst, lanes | SETTLED);
        mark_instruction(s, inst, lanes);
        need_block(s, ir_block_of(ir, inst));
    }
    s->queue.count = 0;
}

/* Roots */

/* The local variable that a plain store or copy writes, or 0. */
static uint32_t local_target(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (op != SpvOpStore && op != SpvOpCopyMemory)
        return 0;
    uint32_t root = pointer_root(ir, ir_arg(ir, inst, 0));
    bool is_plain = ir_op(ir, root) == SpvOpVariable && ir_is_local(ir, root) &&
                    !(memory_operands(ir, inst) & ~(uint32_t)MEMORY_HINTS) &&
                    !memory_is_volatile(ir, root) &&
                    (op == SpvOpStore || !memory_is_volatile(ir, ir_arg(ir, inst, 1)));

    return is_plain ? root : 0;
}

/* A loop may be waiting for another invocation to change this. */
static bool may_be_awaited(struct ir *ir, uint32_t inst, const struct ir_block *block)
{
    return ir_op(ir, inst) == SpvOpLoad && (block->loop || block->construct == CONSTRUCT_LOOP) &&
           (memory_operands(ir, inst) & SpvMemoryAccessMakePointerVisibleMask ||
            memory_is_coherent(ir, ir_arg(ir, inst, 0)));
}

static bool reads_local(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpLoad)
        return false;
    uint32_t root = pointer_root(ir, ir_arg(ir, inst, 0));
    return ir_op(ir, root) == SpvOpVariable && ir_is_local(ir, root);
}

/* Whether an instruction's effects make it needed, as far as is known yet. */
static bool is_root(struct sweeper *s, uint32_t inst, const struct ir_block *block)
{
    struct ir *ir = s->ir;
    uint32_t effects = effects_of(ir, inst), variable;

    if (effects & OP_WRITES && (variable = local_target(ir, inst))) {
        s->traits |= effects & OP_READS;
        if (needed_lanes(ir, variable))
            return true;
        uint32_t *first = map_put(ir->scratch, &s->stores_to, variable);

        VEC_PUSH(ir->scratch, &s->stores, (struct store){inst, *first});
        *first = s->stores.count;
        return false;
    }
    if (!(effects & (OP_READS | OP_WRITES | OP_CONVERGENT)))
        return false;
    if (effects & OP_WRITES || may_be_awaited(ir, inst, block)) {
        s->traits |= OP_UNKNOWN;
        return true;
    }
    if (effects & ~s->traits & OP_UNKNOWN && !reads_local(ir, inst))
        s->traits |= effects & OP_UNKNOWN;
    return false;
}

/* A branch with no construct that neither breaks nor continues, but goes to another arm or case. */
static bool crosses_over(const struct ir *ir, uint32_t label)
{
    uint32_t branch = ir_terminator(ir, label);

    return ir_op(ir, branch) == SpvOpBranchConditional && !ir_block(ir, label)->construct &&
           ir_arg(ir, branch, 1) != ir_arg(ir, branch, 2) &&
           !ir_block(ir, ir_arg(ir, branch, 1))->owner &&
           !ir_block(ir, ir_arg(ir, branch, 2))->owner;
}

static void mark_end(struct sweeper *s, uint32_t label)
{
    struct ir *ir = s->ir;
    const struct ir_block *block = ir_block(ir, label);
    uint32_t terminator = ir_terminator(ir, label);

    if (ir_traits(ir, terminator) & OP_WRITES) {
        mark_operands(s, terminator);
        need_block(s, label);
    }
    if (ir_traits(ir, terminator) & OP_ABORTS && ir_op(ir, terminator) != SpvOpUnreachable)
        s->traits |= OP_UNKNOWN;
    if (!ir->structured) {
        need_edge_from(s, label);
        s->traits |= s->function->has_cycles ? OP_WRITES : 0;
    } else if (crosses_over(ir, label)) {
        need_edge_from(s, label);
    } else if (block->construct == CONSTRUCT_LOOP && !block->merge) {
        need_construct(s, label);
        s->traits |= OP_WRITES;
    }
}

static inline bool assembles(uint32_t op)
{
    return op == SpvOpCompositeInsert || op == SpvOpVectorShuffle || op == SpvOpCompositeConstruct;
}

/* What is needed after a loop is known before its body is passed, and so can stay out of the queue.
 */
static void mark_carried_values(struct sweeper *s, uint32_t label)
{
    struct ir *ir = s->ir;
    uint32_t header = ir_block(ir, label)->loop;
    const struct ir_block *block = ir_block(ir, header);

    if (block->preds[block->pred_count - 1] != label)
        return;
    IR_EACH_PHI (ir, phi, header)
        if (needed_lanes(ir, phi))
            mark_phi(s, phi, needed_lanes(ir, phi));
}

static void mark_block(struct sweeper *s, uint32_t label)
{
    struct ir *ir = s->ir;
    const struct ir_block *block = ir_block(ir, label);
    uint32_t any = 0;

    if (block->in_continue && block->loop)
        mark_carried_values(s, label);
    mark_end(s, label);
    for (uint32_t inst = ir_prev(ir, ir_terminator(ir, label)); inst != label;
         inst = ir_walk_back(ir, inst)) {
        bool has_effects = ir_traits(ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT);
        uint32_t lanes = has_effects && is_root(s, inst, block) ? ALL_LANES : ir_tag(ir, inst);

        ir_set_tag(ir, inst, lanes | SETTLED);
        if (!lanes || assembles(ir_op(ir, inst)))
            u32vec_push(ir->scratch, &s->doubtful, inst);
        if (lanes)
            mark_instruction(s, inst, lanes);
        any |= lanes;
    }
    if (any)
        need_block(s, label);
    mark_queued(s);
}

/* Removal */

/* Something that costs nothing, for an operand of which no lane is needed. */
static uint32_t filler(struct ir *ir, uint32_t inst, uint32_t type)
{
    for (uint32_t i = 0;
         ir_op(ir, inst) != SpvOpCompositeInsert && i < min_u32(ir_count(ir, inst), 4); i++) {
        uint32_t other = ir_arg(ir, inst, i);

        if (ir_is_value(other) && ir_type(ir, other) == type &&
            (!ir_is_local(ir, other) || needed_lanes(ir, other)))
            return other;
    }
    return constant_undef(ir, type);
}

static bool drop_unneeded_operands(struct ir *ir, uint32_t inst)
{
    uint32_t lanes = needed_lanes(ir, inst);
    bool changed = false;

    if (ir_op(ir, inst) == SpvOpCompositeInsert && lanes != ALL_LANES &&
        !(lanes & lane_bit(ir_literal(ir, inst, 2))) && has_separate_lanes(ir, ir_type(ir, inst))) {
        ir_replace(ir, inst, ir_arg(ir, inst, 1));
        return true;
    }
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (ir_is_local(ir, operand) && !needed_lanes(ir, operand)) {
            ir_set_arg(ir, inst, i, filler(ir, inst, ir_type(ir, operand)));
            changed = true;
        }
    }
    return changed;
}

static bool sweep_instruction(struct ir *ir, struct ir_function *function, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (needed_lanes(ir, inst)) {
        if (!assembles(op) || !drop_unneeded_operands(ir, inst))
            return false;
        function->work |= WORK_SIMPLIFY;
        return true;
    }
    /* It may have been what kept a variable in memory. */
    if (op == SpvOpFunctionCall || op == SpvOpCopyMemory ||
        (ir_type(ir, inst) && op != SpvOpVariable && type_is_pointer(ir, ir_type(ir, inst)) &&
         type_storage(ir, ir_type(ir, inst)) == SpvStorageClassFunction))
        function->work |= WORK_PROMOTE;
    ir_remove(ir, inst);
    return true;
}

static void sweep_construct(struct ir *ir, struct ir_function *function, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);
    uint32_t branch = ir_terminator(ir, label);

    /* A branch whose two targets are the same needs no construct, so its condition may have gone.
     */
    if (!block->construct && ir_op(ir, branch) == SpvOpBranchConditional &&
        ir_arg(ir, branch, 1) == ir_arg(ir, branch, 2))
        cfg_jump(ir, function, label, ir_arg(ir, branch, 1));
    if (block->construct && block->merge && !(ir_tag(ir, label) & CONSTRUCT_NEEDED)) {
        cfg_jump(ir, function, label, cfg_merge(ir, label));
        cfg_set_construct(ir, label, CONSTRUCT_NONE, 0, 0);
    }
}

/* Spares promotion a walk that could find nothing. */
static bool has_hopeful_variable(const struct sweeper *s)
{
    const struct ir *ir = s->ir;

    for (uint32_t inst = ir_next(ir, s->function->blocks.at[0]); ir_is_variable(ir, inst);
         inst = ir_next(ir, inst))
        if (!map_get(&s->stuck, inst) ||
            ir_op(ir, type_pointee(ir, ir_type(ir, inst))) == SpvOpTypeVector)
            return true;
    return false;
}

static bool undefine_unread_composites(struct ir *ir, uint32_t label)
{
    bool changed = false;

    IR_EACH_INST (ir, inst, label) {
        if (ir_op(ir, inst) != SpvOpCompositeInsert || ir_count(ir, inst) != 3 ||
            ir_literal(ir, inst, 2) >= SHARED_LANE ||
            needed_lanes(ir, inst) != lane_bit(ir_literal(ir, inst, 2)) ||
            !ir_is_local(ir, ir_arg(ir, inst, 1)) || !has_separate_lanes(ir, ir_type(ir, inst)))
            continue;
        ir_set_arg(ir, inst, 1, constant_undef(ir, ir_type(ir, inst)));
        changed = true;
    }
    return changed;
}

bool pass_sweep(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct sweeper s = {.ir = ir, .function = function, .traits = OP_GUARDED};
    bool changed = false;

    ir_clear_tags(ir);
    for (uint32_t place = function->blocks.count; place-- > 0;)
        mark_block(&s, function->blocks.at[place]);
    while (s.doubtful.count)
        changed |= sweep_instruction(ir, function, VEC_POP(&s.doubtful));
    IR_EACH_BLOCK (label, function)
        sweep_construct(ir, function, label);
    if (call->variant & SWEEP_UNDEFINES)
        IR_EACH_BLOCK (label, function)
            changed |= undefine_unread_composites(ir, label);
    changed |= !function->has_cfg;
    function->traits = s.traits;
    if (!has_hopeful_variable(&s))
        function->work &= ~(uint32_t)WORK_PROMOTE;
    if (changed)
        function->work |= WORK_TIDY;
    return changed;
}
