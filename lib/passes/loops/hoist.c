/* hoist.c: moves what is the same in every round of a loop in front of it.
 *
 * The loop may run no round, or skip the block. So an instruction that could do harm moves only if
 * it would surely have run, and a read only if nothing in the loop can write there.
 *
 * Skips: convergent instructions; volatile and coherent reads.
 * Cost:  O(operands), for each of the few loops that an instruction may leave.
 */
#include "analysis/convergence.h"
#include "analysis/effects.h"
#include "analysis/induction.h"
#include "analysis/stretches.h"
#include "passes/loops/frame.h"

/* Whether the first round may end in or after this block, other than by a test known to pass. */
static bool may_leave(const struct ir *ir, const struct loop *loop, uint32_t label, uint32_t passed)
{
    const struct ir_block *block = ir_block(ir, label);
    bool leaves = !cfg_targets(ir, ir_terminator(ir, label)).end;

    IR_EACH_SUCCESSOR (ir, successor, label)
        leaves |= successor == loop->merge;
    if (!leaves || !passed)
        return leaves;
    /* The test's way out is its own edge, or a block that only it leads to. */
    bool is_way_out = cfg_jump_target(ir, label) && block->pred_count == 1 &&
                      block->preds[0] == passed && !cfg_dominates(ir, label, loop->latch);
    return label != passed && !is_way_out;
}

struct invariance invariance_of(struct loop_job *job, const struct loop *loop)
{
    struct ir *ir = job->ir;
    struct invariance invariance = {loop, 0, loop->end};
    struct trip_count trips;
    bool passes = trip_count_of(ir, loop, &trips) && trips.count && trips.count != UNKNOWN_ROUNDS;

    LOOP_EACH_BLOCK (label, loop) {
        uint32_t place = ir_block(ir, label)->order;

        IR_EACH_INST (ir, inst, label) {
            if (!may_count_as_write(ir, inst))
                continue;
            invariance.writes |= alias_footprint(&job->alias, inst).writes;
            if (may_end_invocation(ir, inst))
                invariance.sure_end = min_u32(invariance.sure_end, place);
        }
        if (may_leave(ir, loop, label, passes ? trips.test : 0))
            invariance.sure_end = min_u32(invariance.sure_end, place + 1);
    }
    return invariance;
}

bool surely_runs(const struct ir *ir, const struct invariance *invariance, uint32_t label)
{
    return ir_block(ir, label)->order < invariance->sure_end &&
           loop_always_runs(ir, invariance->loop, label);
}

bool can_hoist(struct loop_job *job, const struct invariance *invariance, uint32_t inst)
{
    struct ir *ir = job->ir;
    uint32_t effects = effects_of(ir, inst);

    if (ir_op(ir, inst) == SpvOpPhi || !ir_type(ir, inst) || effects & OP_WRITES ||
        is_convergent(ir, inst))
        return false;
    if (!surely_runs(ir, invariance, ir_block_of(ir, inst)))
        return effects_can_speculate(ir, inst);
    struct footprint footprint = alias_footprint(&job->alias, inst);
    return !(effects & OP_READS) || (ir_op(ir, inst) == SpvOpLoad && !footprint.writes &&
                                     !(footprint.reads & invariance->writes));
}

void hoist_all(struct ir *ir, struct loop *loop, const u32vec *insts)
{
    uint32_t end = ir_terminator(ir, loop_preheader(ir, loop));

    VEC_EACH (inst, insts) {
        effects_speculate(ir, inst);
        ir_move(ir, inst, end);
    }
}

/* An instruction that is to move is tagged. */
static bool has_invariant_operands(const struct ir *ir, const struct loop *loop, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (loop_defines(ir, loop, ir_arg(ir, inst, i)) && !ir_tag(ir, ir_arg(ir, inst, i)))
            return false;
    return true;
}

static const char *plan_hoisting(struct loop_job *job, struct loop_plan *plan)
{
    struct ir *ir = job->ir;
    struct invariance invariance = invariance_of(job, plan->loop);
    u32vec *insts = plan->details = ARENA_ZERO(ir->scratch, u32vec, 1);
    bool any_invariant = false, gains = false;

    ir_clear_tags(ir);
    LOOP_EACH_BLOCK (label, plan->loop) {
        IR_EACH_INST (ir, inst, label) {
            if (!ir_type(ir, inst) || !has_invariant_operands(ir, plan->loop, inst))
                continue;
            any_invariant = true;
            if (can_hoist(job, &invariance, inst)) {
                ir_set_tag(ir, inst, true);
                u32vec_push(ir->scratch, insts, inst);
                /* An image or a sampler is made again where it is used. */
                gains |= ir->shares_handles || !type_is_handle(ir, ir_type(ir, inst));
            }
        }
    }
    plan->done = "has its invariant code moved in front of it";
    if (gains)
        return NULL;
    return any_invariant
               ? "what has invariant operands may not run, is convergent, is an image, or "
                 "uses memory that may change"
               : "nothing in it is invariant";
}

static void apply(struct loop_job *job, const struct loop_plan *plan)
{
    hoist_all(job->ir, plan->loop, plan->details);
}

bool pass_hoist_invariants(struct ir *ir, struct ir_function *function,
                           const struct pass_call *call)
{
    static const struct loop_pass pass = {PASS_LOOP_INVARIANTS, .plan = plan_hoisting, apply};

    return loop_pass_run(ir, function, call, &pass);
}
