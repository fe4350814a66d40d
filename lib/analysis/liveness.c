/* liveness.c: a range of positions for each value, and their sum at each position. */
#include "analysis/liveness.h"

#include "ir/types.h"

enum { NO_REGISTER = SPVMILL_REGISTER_CLASS_COUNT };

static uint8_t class_of(const struct ir *ir, uint32_t value)
{
    if (!ir_type(ir, value) || ir_is_variable(ir, value))
        return NO_REGISTER;
    switch (ir_op(ir, ir_type(ir, value))) {
    case SpvOpTypeVoid:
        return NO_REGISTER;
    case SpvOpTypeBool:
        return SPVMILL_REGISTER_BOOL;
    case SpvOpTypeInt:
        return SPVMILL_REGISTER_INTEGER;
    case SpvOpTypeFloat:
        return SPVMILL_REGISTER_FLOAT;
    case SpvOpTypeVector:
        return SPVMILL_REGISTER_VECTOR;
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        return SPVMILL_REGISTER_AGGREGATE;
    default:
        return SPVMILL_REGISTER_HANDLE;
    }
}

static inline bool holds_register(const struct liveness *liveness, uint32_t operand)
{
    return ir_is_local(liveness->ir, operand) && liveness->classes[operand] != NO_REGISTER;
}

static inline void define(struct liveness *liveness, uint32_t value, struct live_range range)
{
    liveness->ranges[value] = range;
    liveness->classes[value] = class_of(liveness->ir, value);
}

/* A label's range is its block: it ends just after the terminator. */
static uint32_t number_positions(struct liveness *liveness, const struct ir_function *function)
{
    const struct ir *ir = liveness->ir;
    uint32_t position = 0;

    VEC_EACH (param, &function->params)
        define(liveness, param, (struct live_range){0, 0});
    IR_EACH_BLOCK (label, function) {
        uint32_t start = ++position;

        IR_EACH_INST (ir, inst, label) {
            position += ir_op(ir, inst) != SpvOpPhi;
            define(liveness, inst, (struct live_range){position, position});
        }
        define(liveness, label, (struct live_range){start, position + 1});
    }
    return position + 2;
}

/* The cycles around the block that is being visited, the outermost first. */
typedef VEC(struct live_range) cycle_stack;

static inline void extend(struct liveness *liveness, const cycle_stack *cycles, uint32_t value,
                          uint32_t position)
{
    struct live_range *range = &liveness->ranges[value];
    uint32_t low = 0, high = cycles->count;

    if (!high || VEC_LAST(cycles).start <= range->start)
        low = high;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;

        if (cycles->at[middle].start > range->start)
            high = middle;
        else
            low = middle + 1;
    }
    range->end = max_u32(range->end, low < cycles->count ? cycles->at[low].end : position);
}

/* A phi reads an input at the end of its predecessor. If that is an exit of a loop which does not
 * compute the input, it may be taken in any round. */
static void extend_phi_inputs(struct liveness *liveness, const cycle_stack *cycles, uint32_t label)
{
    const struct ir *ir = liveness->ir;
    const struct live_range *ranges = liveness->ranges;
    uint32_t owner = ir_block(ir, label)->owner;
    bool ends_loop =
        owner && ir_block(ir, owner)->construct == CONSTRUCT_LOOP && cfg_merge(ir, owner) == label;

    IR_EACH_PHI (ir, phi, label) {
        for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
            uint32_t input = ir_arg(ir, phi, i);

            if (ir_is_local(ir, input))
                extend(liveness, cycles, input,
                       ends_loop && ranges[input].start < ranges[owner].start
                           ? ranges[label].start
                           : ranges[ir_arg(ir, phi, i + 1)].end);
        }
    }
}

static void find_ends(struct liveness *liveness, const struct ir_function *function)
{
    struct ir *ir = liveness->ir;
    const struct live_range *ranges = liveness->ranges;
    cycle_stack cycles = {0};

    IR_EACH_BLOCK (label, function) {
        const struct ir_block *block = ir_block(ir, label);
        uint32_t last = block->pred_count ? block->preds[block->pred_count - 1] : 0;

        while (cycles.count && VEC_LAST(&cycles).end <= ranges[label].start)
            cycles.count--;
        extend_phi_inputs(liveness, &cycles, label);
        if (last && ir_block(ir, last)->order >= block->order)
            VEC_PUSH(ir->scratch, &cycles,
                     (struct live_range){ranges[label].start, ranges[last].end});
        for (uint32_t inst = ir_first_code(ir, label); inst != label; inst = ir_next(ir, inst)) {
            const uint32_t *args = ir_args(ir, inst);

            for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++)
                if (holds_register(liveness, args[i]))
                    extend(liveness, &cycles, args[i], ranges[inst].start);
        }
    }
}

static void count_range(struct liveness *liveness, uint32_t value)
{
    uint32_t kind = liveness->classes[value];

    if (kind != NO_REGISTER) {
        spvmill_registers *start = &liveness->pressure[liveness->ranges[value].start];
        spvmill_registers *end = &liveness->pressure[liveness->ranges[value].end];

        start->total++;
        start->by_class[kind]++;
        end->total--;
        end->by_class[kind]--;
    }
}

struct liveness liveness_build(struct ir *ir, const struct ir_function *function)
{
    struct liveness liveness = {ir, ARENA_NEW(ir->scratch, struct live_range, ir->value_count),
                                ARENA_NEW(ir->scratch, uint8_t, ir->value_count), NULL};
    uint32_t position_count = number_positions(&liveness, function);

    find_ends(&liveness, function);
    liveness.pressure = ARENA_ZERO(ir->scratch, spvmill_registers, position_count);
    VEC_EACH (param, &function->params)
        count_range(&liveness, param);
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            count_range(&liveness, inst);

    spvmill_registers live = {0};
    for (uint32_t position = 0; position < position_count; position++) {
        live.total += liveness.pressure[position].total;
        for (uint32_t kind = 0; kind < SPVMILL_REGISTER_CLASS_COUNT; kind++)
            live.by_class[kind] += liveness.pressure[position].by_class[kind];
        liveness.pressure[position] = live;
    }
    return liveness;
}

/* Questions */

static struct live_range span_of(const struct liveness *liveness, const struct loop *loop)
{
    return (struct live_range){liveness->ranges[loop->header].start,
                               liveness->ranges[loop->function->blocks.at[loop->end - 1]].end};
}

static spvmill_registers peak_in(const struct liveness *liveness, struct live_range span)
{
    spvmill_registers peak = {0};

    for (uint32_t position = span.start; position < span.end; position++) {
        const spvmill_registers *here = &liveness->pressure[position];

        peak.total = max_u32(peak.total, here->total);
        for (uint32_t i = 0; i < SPVMILL_REGISTER_CLASS_COUNT; i++)
            peak.by_class[i] = max_u32(peak.by_class[i], here->by_class[i]);
    }
    return peak;
}

uint32_t liveness_peak(struct ir *ir, struct ir_function *function)
{
    cfg_build(ir, function);

    struct arena_mark mark = arena_mark(ir->scratch);
    struct liveness liveness = liveness_build(ir, function);
    struct live_range all = {0, liveness.ranges[VEC_LAST(&function->blocks)].end};
    uint32_t peak = peak_in(&liveness, all).total;

    arena_release(ir->scratch, mark);
    return peak;
}

static bool is_live_after(const struct liveness *liveness, uint32_t value, uint32_t position)
{
    return holds_register(liveness, value) && liveness->ranges[value].start <= position &&
           position < liveness->ranges[value].end;
}

bool is_live_in(const struct liveness *liveness, uint32_t value, uint32_t label)
{
    return is_live_after(liveness, value, liveness->ranges[label].start);
}

bool is_live_out(const struct liveness *liveness, uint32_t value, uint32_t label)
{
    return is_live_after(liveness, value, liveness->ranges[label].end - 1);
}

spvmill_liveness liveness_of_block(const struct liveness *liveness, uint32_t label)
{
    struct live_range span = liveness->ranges[label];

    return (spvmill_liveness){liveness->pressure[span.start], liveness->pressure[span.end - 1],
                              peak_in(liveness, span)};
}

spvmill_liveness liveness_of_loop(const struct liveness *liveness, const struct loop *loop)
{
    struct live_range span = span_of(liveness, loop);
    spvmill_liveness result = {.live_in = liveness->pressure[span.start],
                               .peak = peak_in(liveness, span)};

    if (loop->merge)
        result.live_out = liveness->pressure[liveness->ranges[loop->merge].start];
    return result;
}

/* Predictions */

/* While one half is being predicted, a value of the loop is tagged with the end of its range, and
 * one from before the loop with the halves that use it. */
struct prediction {
    const struct liveness *liveness;
    const struct loop *loop;
    enum loop_half half;
    u32vec inputs; /* from before the loop, and dead after it */
};

static void predict_use(struct prediction *p, uint32_t value, uint32_t halves, uint32_t position)
{
    struct ir *ir = p->liveness->ir;

    if (!holds_register(p->liveness, value))
        return;
    if (loop_defines(ir, p->loop, value)) {
        if (halves & p->half)
            ir_set_tag(ir, value, max_u32(ir_tag(ir, value), position));
    } else if (p->liveness->ranges[value].end == span_of(p->liveness, p->loop).end) {
        if (!ir_tag(ir, value) && halves)
            u32vec_push(ir->scratch, &p->inputs, value);
        ir_set_tag(ir, value, ir_tag(ir, value) | halves);
    }
}

static void predict_uses(struct prediction *p, uint32_t inst, uint32_t halves)
{
    const struct ir *ir = p->liveness->ir;
    const struct live_range *ranges = p->liveness->ranges;
    bool is_phi = ir_op(ir, inst) == SpvOpPhi;

    for (uint32_t i = 0; i < ir_count(ir, inst); i += is_phi ? 2 : 1)
        predict_use(p, ir_arg(ir, inst, i), halves,
                    is_phi ? ranges[ir_arg(ir, inst, i + 1)].end : ranges[inst].start);
}

uint32_t liveness_after_fission(const struct liveness *liveness, const struct loop *loop,
                                const uint8_t *halves, enum loop_half half)
{
    struct ir *ir = liveness->ir;
    struct arena_mark mark = arena_mark(ir->scratch);
    struct prediction p = {liveness, loop, half, {0}};
    struct live_range span = span_of(liveness, loop);
    uint32_t *changes = ARENA_ZERO(ir->scratch, uint32_t, span.end - span.start + 1);
    uint32_t live = liveness->pressure[span.start].total, peak = 0;

    ir_clear_tags(ir);
    LOOP_EACH_BLOCK (label, loop)
        IR_EACH_INST (ir, inst, label)
            predict_uses(&p, inst, halves[inst]);

    /* What is live throughout: the header's phis are counted below, and the second loop holds the
     * first one's results in place of the inputs that only the first one used. */
    IR_EACH_PHI (ir, phi, loop->header)
        live -= is_live_in(liveness, phi, loop->header);
    VEC_EACH (input, &p.inputs)
        live -= half == SECOND_HALF && ir_tag(ir, input) == FIRST_HALF;
    LOOP_EACH_BLOCK (label, loop) {
        IR_EACH_INST (ir, inst, label) {
            bool is_result = outlives_loop(liveness, inst, loop) &&
                             (halves[inst] == FIRST_HALF || half == SECOND_HALF);
            uint32_t end = is_result ? span.end : ir_tag(ir, inst);

            if (halves[inst] & half && end) {
                changes[liveness->ranges[inst].start - span.start]++;
                changes[end - span.start]--;
            } else {
                live += is_result && half == SECOND_HALF;
            }
        }
    }
    for (uint32_t i = 0; i < span.end - span.start; i++) {
        live += changes[i];
        peak = max_u32(peak, live);
    }
    arena_release(ir->scratch, mark);
    return peak;
}

/* Each body comes to run while what the other loop carries from round to round is live. */
uint32_t liveness_after_fusion(const struct liveness *liveness, const struct loop *first,
                               const struct loop *second)
{
    const struct ir *ir = liveness->ir;
    spvmill_liveness a = liveness_of_loop(liveness, first), b = liveness_of_loop(liveness, second);
    uint32_t at_back_edge = liveness->pressure[liveness->ranges[first->latch].end - 1].total;
    uint32_t carried_by_second = 0;

    IR_EACH_PHI (ir, phi, second->header)
        carried_by_second++;
    return max_u32(a.peak.total + carried_by_second,
                   b.peak.total + at_back_edge - min_u32(at_back_edge, a.live_out.total));
}
