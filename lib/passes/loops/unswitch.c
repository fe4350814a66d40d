/* unswitch.c: makes a branch on an invariant condition once, in front of a copy of the loop
 * for each way that it can go.
 *
 * Skips: a loop with a barrier; one with convergent code, unless the condition is uniform; a
 *        condition that may be undefined and that the loop might never have looked at.
 * Cost:  O(code made).
 */
#include "analysis/effects.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "passes/loops/frame.h"

enum { UNSWITCH_ALLOWANCE = 2000, LONGEST_SLICE = 32, MOST_WAYS = 8 };

struct unswitching {
    uint32_t label;
    u32vec hoisted; /* what computes the condition in the loop, in order */
    u32vec targets; /* each once */
};

/* What is known of a condition from the instructions behind it. */
struct slice {
    bool is_invariant, is_uniform, is_defined;
};

static bool is_uniform_memory(const struct ir *ir, uint32_t pointer)
{
    uint32_t storage = type_storage(ir, ir_type(ir, pointer));

    return (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant) &&
           memory_is_constant(ir, pointer);
}

/* Whether it has a value whenever its operands do. */
static bool is_always_defined(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (op == SpvOpLoad) {
        uint32_t storage = type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0)));

        return storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform ||
               memory_is_constant(ir, ir_arg(ir, inst, 0));
    }
    if (op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical)
        return constant_index(ir, ir_arg(ir, inst, 1)) < type_width(ir, ir_type(ir, inst));
    return !decor_has(ir, inst, DECOR_NO_WRAP | DECOR_FLOAT_MODE) &&
           ((op >= SpvOpSNegate && op <= SpvOpFMul) || (op >= SpvOpAny && op <= SpvOpNot) ||
            (op >= SpvOpConvertSToF && op <= SpvOpFConvert) || op == SpvOpBitcast ||
            op == SpvOpCompositeExtract || op == SpvOpCompositeConstruct || ir_is_chain(ir, inst));
}

static void note_source(const struct ir *ir, struct slice *slice, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (!ir_is_local(ir, value)) {
        slice->is_defined &= op != SpvOpUndef;
        slice->is_uniform &= op != SpvOpUndef;
        return;
    }
    slice->is_defined &= is_always_defined(ir, value);
    if (op == SpvOpLoad)
        slice->is_uniform &= is_uniform_memory(ir, ir_arg(ir, value, 0));
    else if (op == SpvOpPhi || op == SpvOpFunctionParameter || op == SpvOpFunctionCall ||
             ir_traits(ir, value) & (OP_READS | OP_WRITES | OP_CONVERGENT))
        slice->is_uniform = false;
}

/* Tags the instructions behind a condition. */
static struct slice trace(struct loop_job *job, const struct invariance *invariance,
                          uint32_t condition)
{
    struct ir *ir = job->ir;
    struct slice slice = {true, true, true};
    uint32_t found[LONGEST_SLICE] = {condition}, count = 1;

    ir_clear_tags(ir);
    ir_set_tag(ir, condition, true);
    for (uint32_t at = 0; at < count && slice.is_invariant; at++) {
        uint32_t value = found[at];

        note_source(ir, &slice, value);
        if (loop_defines(ir, invariance->loop, value) && !can_hoist(job, invariance, value))
            slice.is_invariant = false;
        if (!ir_is_local(ir, value) || ir_op(ir, value) == SpvOpPhi)
            continue;
        for (uint32_t i = 0; i < ir_count(ir, value) && slice.is_invariant; i++) {
            uint32_t operand = ir_arg(ir, value, i);

            if (!ir_is_value(operand) || ir_tag(ir, operand))
                continue;
            if (count < LONGEST_SLICE && i < LONGEST_SLICE) {
                ir_set_tag(ir, operand, true);
                found[count++] = operand;
                continue;
            }
            slice = (struct slice){.is_invariant = !loop_defines(ir, invariance->loop, value)};
            break;
        }
    }
    return slice;
}

static bool find_targets(struct ir *ir, struct unswitching *u)
{
    u->targets.count = 0;
    IR_EACH_SUCCESSOR (ir, successor, u->label) {
        bool is_new = true;

        VEC_EACH (target, &u->targets)
            is_new &= target != successor;
        if (is_new && u->targets.count == MOST_WAYS)
            return false;
        if (is_new)
            u32vec_push(ir->scratch, &u->targets, successor);
    }
    return u->targets.count > 1;
}

/* Why this block's branch will not do; "" if it is not invariant. */
static const char *judge(struct loop_job *job, const struct loop_contents *contents,
                         const struct invariance *invariance, struct unswitching *u)
{
    struct ir *ir = job->ir;
    uint32_t branch = ir_terminator(ir, u->label), op = ir_op(ir, branch);

    if ((op != SpvOpBranchConditional && op != SpvOpSwitch) ||
        constant_is_known(ir, ir_arg(ir, branch, 0)) ||
        (op == SpvOpSwitch && !ir_block(ir, u->label)->construct))
        return "";
    struct slice slice = trace(job, invariance, ir_arg(ir, branch, 0));
    if (!slice.is_invariant)
        return "";
    if (contents->convergent && !slice.is_uniform)
        return "it has convergent code, and its invariant condition may not be uniform";
    if (!slice.is_defined && !surely_runs(ir, invariance, u->label))
        return "its invariant condition may be undefined when it is not looked at";
    return find_targets(ir, u) ? NULL : "its invariant branch goes one way, or too many";
}

static const char *plan_unswitching(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct loop_contents contents = loop_contents(ir, plan->loop);
    struct unswitching *u = plan->details = ARENA_ZERO(ir->scratch, struct unswitching, 1);
    const char *reason = "it has no branch on an invariant condition";

    if (contents.has_barrier)
        return "it has a barrier, or a call that may hold one";
    struct invariance invariance = invariance_of(job, plan->loop);
    LOOP_EACH_BLOCK (label, plan->loop) {
        u->label = label;

        const char *why = judge(job, &contents, &invariance, u);
        reason = !why || *why ? why : reason;
        if (!why)
            break;
    }
    if (reason)
        return reason;
    LOOP_EACH_BLOCK (label, plan->loop)
        IR_EACH_INST (ir, inst, label)
            if (ir_tag(ir, inst))
                u32vec_push(ir->scratch, &u->hoisted, inst);
    plan->growth = (uint64_t)(u->targets.count - 1) * loop_size(ir, plan->loop);
    plan->needs_closing = true;
    plan->done = "is unswitched";
    return NULL;
}

static void go_one_way(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t target)
{
    uint32_t branch = ir_terminator(ir, label);

    if (ir_op(ir, branch) == SpvOpSwitch)
        cfg_fold_branch(ir, function, label, target);
    else
        ir_set_arg(ir, branch, 0, constant_bool(ir, ir_arg(ir, branch, 1) == target));
}

/* Returns the copy's header. */
static uint32_t add_variant(struct ir *ir, const struct loop *loop, const u32vec *blocks,
                            uint32_t label, uint32_t target)
{
    uint32_t exit = cfg_merge(ir, loop->header);

    ir_clear_tags(ir);
    clone_blocks(ir, blocks->at, blocks->count, ir->arena, &loop->function->blocks);
    if (exit)
        IR_EACH_PHI (ir, phi, loop->merge)
            ir_append_args(ir, phi, IR_ARGS(clone_of(ir, ir_arg(ir, phi, 0)), clone_of(ir, exit)));
    go_one_way(ir, loop->function, clone_of(ir, label), clone_of(ir, target));
    return clone_of(ir, loop->header);
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct loop *loop = plan->loop;
    const struct unswitching *u = plan->details;
    uint32_t branch = ir_terminator(ir, u->label), headers[MOST_WAYS] = {loop->header};
    u32vec blocks = {0};

    hoist_all(ir, loop, &u->hoisted);
    uint32_t front = loop_add_front(ir, loop), choice = ir_terminator(ir, front);
    u32vec_append(ir->scratch, &blocks, job->function->blocks.at + loop->first,
                  loop->end - loop->first);
    if (loop->merge)
        u32vec_push(ir->scratch, &blocks, loop_add_exit_block(ir, loop));
    for (uint32_t n = 0; n < u->targets.count; n++)
        if (u->targets.at[n] == loop->merge)
            u->targets.at[n] = cfg_merge(ir, loop->header);
    for (uint32_t n = 1; n < u->targets.count; n++)
        headers[n] = add_variant(ir, loop, &blocks, u->label, u->targets.at[n]);

    ir_rewrite(ir, choice, ir_op(ir, branch), ir_count(ir, branch), ir_args(ir, branch));
    ir_at(ir, choice)->location = ir_at(ir, branch)->location;
    struct cfg_targets ways = cfg_targets(ir, choice);
    for (uint32_t i = ways.first; i < ways.end; i += ways.step)
        for (uint32_t n = 0; n < u->targets.count; n++)
            if (ir_arg(ir, branch, i) == u->targets.at[n])
                ir_set_arg(ir, choice, i, headers[n]);
    cfg_set_construct(ir, front, ir_op(ir, branch) == SpvOpSwitch ? CONSTRUCT_SWITCH : CONSTRUCT_IF,
                      loop->merge, 0);
    go_one_way(ir, job->function, u->label, u->targets.at[0]);
}

bool pass_unswitch(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    static const struct loop_pass pass = {
        PASS_LOOP_UNSWITCH, UNSWITCH_ALLOWANCE,
        .repeats = true,    .clean_up = CLEAN_BRANCHES | CLEAN_BLOCKS,
        plan_unswitching,   apply};

    return loop_pass_run(ir, function, call, &pass);
}
