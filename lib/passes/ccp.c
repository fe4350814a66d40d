/* ccp.c: sparse conditional constant propagation.
 *
 * It assumes that no edge is taken and no value varies until that is shown otherwise. So it finds
 * what simplify cannot: a loop's phi that is constant because the code that would change it never
 * runs while it is.
 *
 * Keeps: the CFG. A branch is left with a constant condition.
 * Cost:  O(operands), since a value is lowered at most twice.
 */
#include "ir/cfg.h"
#include "passes/known.h"
#include "passes/passes.h"

/* A value's tag is 0 while nothing is known of it, then a constant, then this. */
enum { VARIES = 1 };

enum { LARGEST_WEB = 16 };

struct use {
    uint32_t inst, n;
    uint32_t next; /* 1 + a place in `uses` */
};

struct propagator {
    struct ir *ir;
    uint32_t *first_use; /* by value. A label's uses are those in phis. */
    VEC(struct use) uses;
    uint32_t *goes; /* by a block's place */
    bool *is_reached;
    u32vec lowered; /* values, and the labels of blocks that go further than they did */
    u32vec blocks;  /* that were reached and have not been visited */
};

static void add_use(struct propagator *p, uint32_t inst, uint32_t n)
{
    struct ir *ir = p->ir;
    uint32_t operand = ir_arg(ir, inst, n);

    if (!ir_is_local(ir, operand) || ir_tag(ir, operand) == VARIES)
        return;
    VEC_PUSH(ir->scratch, &p->uses, (struct use){inst, n, p->first_use[operand]});
    p->first_use[operand] = p->uses.count;
}

static void find_uses_in_phis(struct propagator *p, const struct ir_function *function)
{
    struct ir *ir = p->ir;

    VEC_EACH (param, &function->params) {
        p->first_use[param] = 0;
        ir_set_tag(ir, param, VARIES);
    }
    IR_EACH_BLOCK (label, function) {
        p->first_use[label] = 0;
        IR_EACH_INST (ir, inst, label)
            p->first_use[inst] = 0;
    }
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            for (uint32_t n = 0; n < ir_count(ir, phi); n++)
                add_use(p, phi, n);
}

/* `constant` is 0 for a value that is not known. */
static void lower(struct propagator *p, uint32_t value, uint32_t constant)
{
    uint32_t old = ir_tag(p->ir, value);
    uint32_t tag = constant && (!old || old == constant) ? constant : VARIES;

    if (tag != old) {
        ir_set_tag(p->ir, value, tag);
        if (p->first_use[value])
            u32vec_push(p->ir->scratch, &p->lowered, value);
    }
}

static void meet_input(struct propagator *p, uint32_t phi, uint32_t n)
{
    struct ir *ir = p->ir;
    uint32_t input = ir_arg(ir, phi, n & ~1u), pred = ir_arg(ir, phi, n | 1);

    if (goes_to(p->goes[ir_block(ir, pred)->order], ir_block_of(ir, phi)) &&
        ir_op(ir, input) != SpvOpUndef && (!ir_is_local(ir, input) || ir_tag(ir, input)))
        lower(p, phi, known_value(ir, input));
}

static void evaluate_branch(struct propagator *p, uint32_t label)
{
    struct ir *ir = p->ir;
    uint32_t *goes = &p->goes[ir_block(ir, label)->order];
    uint32_t target = known_target(ir, ir_terminator(ir, label));
    uint32_t now = target && (*goes == GOES_NOWHERE || *goes == target) ? target : GOES_ANYWHERE;

    if (now == *goes)
        return;
    *goes = now;
    u32vec_push(ir->scratch, &p->lowered, label);
    IR_EACH_SUCCESSOR (ir, successor, label) {
        bool *is_reached = &p->is_reached[ir_block(ir, successor)->order];

        if (goes_to(now, successor) && !*is_reached) {
            *is_reached = true;
            u32vec_push(ir->scratch, &p->blocks, successor);
        }
    }
}

static uint32_t result_of(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    for (uint32_t i = 0; (op == SpvOpIMul || op == SpvOpBitwiseAnd) && i < 2; i++)
        if (constant_is_zero(ir, known_value(ir, ir_arg(ir, inst, i))))
            return constant_zero(ir, ir_type(ir, inst));
    return known_result(ir, inst);
}

static void evaluate(struct propagator *p, uint32_t inst)
{
    struct ir *ir = p->ir;

    if (inst == ir_terminator(ir, ir_block_of(ir, inst)))
        evaluate_branch(p, ir_block_of(ir, inst));
    else if (ir_tag(ir, inst) != VARIES)
        lower(p, inst, result_of(ir, inst));
}

static void tell_users(struct propagator *p, uint32_t value)
{
    struct ir *ir = p->ir;

    for (uint32_t at = p->first_use[value]; at; at = p->uses.at[at - 1].next) {
        struct use use = p->uses.at[at - 1];

        if (ir_op(ir, use.inst) == SpvOpPhi)
            meet_input(p, use.inst, use.n);
        else
            evaluate(p, use.inst);
    }
}

/* A block is visited only when all else is done, so that its phis have had their inputs. */
static void propagate(struct propagator *p, uint32_t entry)
{
    struct ir *ir = p->ir;

    u32vec_push(ir->scratch, &p->blocks, entry);
    while (p->blocks.count) {
        uint32_t label = VEC_POP(&p->blocks);

        IR_EACH_INST (ir, inst, label) {
            if (ir_op(ir, inst) == SpvOpPhi)
                continue;
            evaluate(p, inst);
            /* Most values vary from the start, and need never hear of their operands again. */
            for (uint32_t n = 0; ir_tag(ir, inst) != VARIES && n < ir_count(ir, inst); n++)
                if (ir_op(ir, ir_value_or_none(ir_arg(ir, inst, n))) != SpvOpLabel)
                    add_use(p, inst, n);
        }
        while (p->lowered.count)
            tell_users(p, VEC_POP(&p->lowered));
    }
}

/* Whether only phis and selects lead from a loop's phi back to it, and add no other value. */
static bool may_stay_constant(const struct ir *ir, uint32_t phi, uint32_t start)
{
    uint32_t web[LARGEST_WEB] = {phi}, count = 1;

    for (uint32_t at = 0; at < count; at++) {
        bool is_phi = ir_op(ir, web[at]) == SpvOpPhi;

        for (uint32_t n = !is_phi; n < ir_count(ir, web[at]); n += is_phi ? 2 : 1) {
            uint32_t input = ir_arg(ir, web[at], n), op = ir_op(ir, input);
            bool is_known = input == start || op == SpvOpUndef;

            for (uint32_t i = 0; i < count; i++)
                is_known |= web[i] == input;
            if (!is_known && ((op != SpvOpPhi && op != SpvOpSelect) || count == LARGEST_WEB))
                return false;
            if (!is_known)
                web[count++] = input;
        }
    }
    return true;
}

bool ccp_may_gain(const struct ir *ir, const struct ir_function *function)
{
    IR_EACH_BLOCK (label, function) {
        if (ir_block(ir, label)->construct != CONSTRUCT_LOOP)
            continue;
        IR_EACH_PHI (ir, phi, label) {
            uint32_t start = cfg_phi_input(ir, phi, ir_block(ir, label)->preds[0]);

            if (constant_is_known(ir, start) && may_stay_constant(ir, phi, start))
                return true;
        }
    }
    return false;
}

bool pass_ccp(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct propagator p = {
        .ir = ir,
        .first_use = ARENA_NEW(ir->scratch, uint32_t, ir->value_count),
        .goes = ARENA_ZERO(ir->scratch, uint32_t, function->blocks.count),
        .is_reached = ARENA_ZERO(ir->scratch, bool, function->blocks.count),
    };
    bool changed = false;

    (void)call;
    ir_clear_tags(ir);
    find_uses_in_phis(&p, function);
    propagate(&p, function->blocks.at[0]);
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (known_value(ir, inst)) {
                ir_replace(ir, inst, known_value(ir, inst));
                changed = true;
            }
        }
    }
    if (changed)
        function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return changed;
}
