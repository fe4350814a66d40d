/* rounds.c: copies rounds of a loop, and keeps the result structured.
 *
 * The loop's own blocks are always the last round, so what follows the loop sees that round's
 * values. In a copy a continue becomes a break from a switch with no cases, and a break leaves a
 * loop that never repeats. Tidying removes both where it can.
 */
#include "passes/loops/rounds.h"

#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/decor.h"

/* What a phi can hold, with room to spare; and all the merge block's phis together. */
enum { MOST_EXITS = 8192, MOST_EXIT_INPUTS = 1 << 16 };

static uint32_t merge_phi_count(const struct ir *ir, const struct loop *loop)
{
    uint32_t count = 0;

    if (loop->merge)
        IR_EACH_PHI (ir, phi, loop->merge)
            count++;
    return count;
}

const char *rounds_obstacle(const struct ir *ir, const struct loop *loop, uint64_t count,
                            bool keeps_exits)
{
    uint64_t exits = keeps_exits ? (count + 1) * (loop_exit_count(ir, loop) + 1) : 0;

    if (loop_continuation(ir, loop) == CONTINUES_FROM_SWITCH)
        return "it has a continue inside a switch";
    if (!cfg_can_split_header(ir, loop->header))
        return "its header's branch has no merge block of its own";
    return exits > MOST_EXITS || exits * merge_phi_count(ir, loop) > MOST_EXIT_INPUTS
               ? "it would have too many exits"
               : NULL;
}

struct rounds rounds_begin(struct ir *ir, struct loop *loop)
{
    return (struct rounds){
        .ir = ir,
        .loop = loop,
        .controls = cfg_control(ir, loop->header),
        .continue_target = cfg_continue(ir, loop->header),
        .needs_scope = loop_continuation(ir, loop) != CONTINUES_PLAINLY,
        .exits = ARENA_ZERO(ir->scratch, u32vec, merge_phi_count(ir, loop)),
    };
}

/* A selection keeps its shape, for simplify to fold. Returns whether an edge went. */
static bool decide(const struct rounds *r, struct decision decision)
{
    struct ir *ir = r->ir;

    if (!decision.block)
        return false;
    uint32_t branch = ir_terminator(ir, decision.block);
    if (ir_block(ir, decision.block)->construct != CONSTRUCT_IF) {
        cfg_jump(ir, r->loop->function, decision.block, decision.target);
        return true;
    }
    ir_set_arg(ir, branch, 0, constant_bool(ir, ir_arg(ir, branch, 1) == decision.target));
    return false;
}

/* Leads the entry to a round that starts at `first`, and ends its body at `continue_target`. */
static void enter_round(const struct rounds *r, uint32_t first, uint32_t continue_target)
{
    struct ir *ir = r->ir;
    const struct loop *loop = r->loop;

    cfg_set_construct(ir, first, CONSTRUCT_NONE, 0, 0);
    if (r->needs_scope) {
        uint32_t scope = cfg_add_block(ir, loop->function, first);

        ir_rewrite(ir, ir_terminator(ir, scope), SpvOpSwitch, IR_ARGS(constant_uint(ir, 0), first));
        cfg_set_construct(ir, scope, CONSTRUCT_SWITCH, continue_target, 0);
        first = scope;
    }
    cfg_retarget(ir, loop->function, loop->entry, loop->header, first);
}

static void note_exits(const struct rounds *r, uint32_t closed_exit)
{
    struct ir *ir = r->ir;
    u32vec *inputs = r->exits;

    IR_EACH_PHI (ir, phi, r->loop->merge) {
        for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
            uint32_t value = ir_arg(ir, phi, i), pred = ir_arg(ir, phi, i + 1);

            if (pred != closed_exit)
                u32vec_append(ir->scratch, inputs,
                              (uint32_t[]){clone_of(ir, value), clone_of(ir, pred)}, 2);
        }
        inputs++;
    }
}

void rounds_peel(struct rounds *r, struct decision decision)
{
    struct ir *ir = r->ir;
    struct loop *loop = r->loop;
    struct ir_function *function = loop->function;

    ir_clear_tags(ir);
    IR_EACH_PHI (ir, phi, loop->header) {
        uint32_t start = cfg_phi_input(ir, phi, loop->entry);

        decor_pass_non_uniform(ir, phi, start);
        ir_set_tag(ir, phi, start);
    }
    clone_blocks(ir, function->blocks.at + loop->first, loop->end - loop->first, ir->arena,
                 &function->blocks);

    uint32_t first = clone_of(ir, loop->header), last = clone_of(ir, loop->latch);
    enter_round(r, first, clone_of(ir, r->continue_target));
    bool closes =
        decide(r, (struct decision){clone_of(ir, decision.block), clone_of(ir, decision.target)});
    if (loop->merge)
        note_exits(r, closes ? decision.block : 0);
    cfg_retarget(ir, function, last, first, loop->header);
    IR_EACH_PHI (ir, phi, loop->header)
        loop_set_start(ir, loop, phi, clone_of(ir, cfg_phi_input(ir, phi, loop->latch)), last);
    loop->entry = last;
}

void rounds_end(struct rounds *r)
{
    u32vec *inputs = r->exits;

    if (!r->loop->merge)
        return;
    IR_EACH_PHI (r->ir, phi, r->loop->merge) {
        if (inputs->count)
            ir_append_args(r->ir, phi, inputs->count, inputs->at);
        inputs++;
    }
}

void rounds_open_scope(struct rounds *r)
{
    loop_set_header(r->ir, loop_add_front(r->ir, r->loop), r->loop->merge, 0, 0);
}

uint32_t rounds_open_loop(struct rounds *r)
{
    struct ir *ir = r->ir;
    uint32_t entry = r->loop->entry, header = loop_add_front(ir, r->loop);

    IR_EACH_PHI (ir, phi, r->loop->header) {
        uint32_t copy = ir_copy(ir, phi);

        ir_rewrite(ir, copy, SpvOpPhi, IR_ARGS(cfg_phi_input(ir, phi, header), entry));
        ir_insert(ir, copy, ir_terminator(ir, header));
        loop_set_start(ir, r->loop, phi, copy, header);
    }
    return header;
}

void rounds_close_loop(struct rounds *r, uint32_t header, uint32_t latch)
{
    struct ir *ir = r->ir;
    uint32_t copy = ir_next(ir, header);

    IR_EACH_PHI (ir, phi, r->loop->header) {
        ir_append_args(ir, copy, IR_ARGS(cfg_phi_input(ir, phi, latch), latch));
        copy = ir_next(ir, copy);
    }
    cfg_retarget(ir, r->loop->function, latch, r->loop->header, header);
}

void rounds_dissolve(struct rounds *r, struct decision decision)
{
    struct ir *ir = r->ir;
    const struct loop *loop = r->loop;

    IR_EACH_PHI (ir, phi, loop->header)
        ir_replace(ir, phi, cfg_phi_input(ir, phi, loop->entry));
    enter_round(r, loop->header, r->continue_target);
    decide(r, decision);
}

void rounds_unroll(struct rounds *r, uint32_t count, struct decision test)
{
    struct ir *ir = r->ir;
    struct loop *loop = r->loop;

    if (!test.block)
        rounds_open_scope(r);
    for (uint32_t i = 0; i < count; i++)
        rounds_peel(r, test);
    rounds_end(r);
    if (test.block) {
        /* Unless the test is past the continue target, the last round never gets there. */
        r->needs_scope &= cfg_dominates(ir, r->continue_target, test.block);
        rounds_dissolve(r, (struct decision){test.block, loop->merge});
        return;
    }

    /* The back edge is never taken, though it may take folding to show it. */
    bool was_exit = false;
    IR_EACH_SUCCESSOR (ir, successor, loop->latch)
        was_exit |= successor == loop->merge;
    rounds_dissolve(r, (struct decision){loop->latch, loop->merge});
    if (!was_exit)
        cfg_add_undefined_inputs(ir, loop->merge, 1, &loop->latch);
}
