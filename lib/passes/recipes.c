/* recipes.c: the passes that -O and -Os stand for, and when each runs again. */
#include "analysis/call_graph.h"
#include "fold/fold.h"
#include "ir/cfg.h"
#include "passes/known.h"
#include "passes/passes.h"

/* Each round is a few walks of the function, so their number is bounded to keep the time linear. */
enum { MOST_ROUNDS = 10, MOST_CALL_ROUNDS = 2 };

static bool take_work(struct ir_function *function, enum ir_work work)
{
    bool wanted = function->work & work;

    function->work &= ~(uint32_t)work;
    return wanted;
}

static bool has_variables(const struct ir *ir, const struct ir_function *function)
{
    return ir_op(ir, ir_next(ir, function->blocks.at[0])) == SpvOpVariable;
}

static void run_engines(struct pipeline_run *run, struct ir_function *function)
{
    for (uint32_t round = 0; function->work && round < MOST_ROUNDS; round++) {
        if (function->work & WORK_PROMOTE && has_variables(run->ir, function))
            run_pass_on(run, PASS_SPLIT, function);
        if (take_work(function, WORK_PROMOTE) && has_variables(run->ir, function))
            run_pass_on(run, PASS_PROMOTE, function);
        if (take_work(function, WORK_SIMPLIFY))
            run_pass_on(run, PASS_SIMPLIFY, function);
        if (!round && function->has_cycles && !fold_is_late(run->ir) &&
            ccp_may_gain(run->ir, function))
            run_pass_on(run, PASS_CCP, function);
        if (take_work(function, WORK_SWEEP))
            run_pass_on(run, PASS_SWEEP, function);
        if (take_work(function, WORK_TIDY) && function->blocks.count > 1) {
            run_pass_on(run, PASS_TIDY, function);
            if (function->blocks.count > 3 && !fold_is_late(run->ir))
                run_pass_on(run, PASS_MERGE_BRANCHES, function);
        }
        if (!function->work && has_variables(run->ir, function) && !fold_is_late(run->ir))
            run_pass_on(run, PASS_LOCAL_VARIABLES, function);
    }
    function->work = 0;
}

/* Loops are judged by what the engines leave of them, and those that hold loops after those. */
void optimize_function(struct pipeline_run *run, struct ir_function *function)
{
    if (!function->work)
        return;
    run_engines(run, function);
    for (uint32_t round = 0; round < MOST_ROUNDS && function->has_cycles; round++) {
        run_pass_on(run, PASS_UNROLL, function);
        if (!function->work)
            break;
        run_engines(run, function);
    }
}

/* Callees come first, so that their callers know what effects they have. */
static void optimize_functions(struct ir *ir, struct pipeline_run *run)
{
    struct ir_function *first = ir_next_body(ir, 0);

    if (first && !has_several_functions(ir)) {
        optimize_function(run, first);
        return;
    }
    struct call_graph graph = call_graph_build(ir);
    VEC_EACH (value, &graph.order)
        if (ir_function(ir, value)->blocks.count)
            optimize_function(run, ir_function(ir, value));
}

/* The late rules hide what other passes look for, so they come last. */
static void finish_functions(struct ir *ir, struct pipeline_run *run)
{
    fold_set_late(ir, true);
    IR_EACH_FUNCTION (ir, function) {
        run_pass_on(run, PASS_RESIZE_ACCESSES, function);
        run_pass_on(run, PASS_FOLD_LATE, function);
        run_engines(run, function);
    }
    fold_set_late(ir, false);
}

/* Optimised callers show which arguments are constant, which results unused, and which calls dead.
 */
static void revisit_calls(struct ir *ir, struct pipeline_run *run)
{
    for (uint32_t round = 0; round < MOST_CALL_ROUNDS && has_several_functions(ir); round++) {
        int64_t size = ir->code_size;

        run_pass(run, PASS_MERGE_FUNCTIONS);
        if (ir->for_size)
            run_pass(run, PASS_INLINE);
        else
            run_pass(run, PASS_SIGNATURES);
        if (ir->code_size == size)
            return;
        run_pass(run, PASS_PRIVATE_TO_LOCAL);
        optimize_functions(ir, run);
    }
}

static bool drop_dead_outputs(struct pipeline_run *run)
{
    return pipeline_has(run, PASS_NEXT_STAGE) && run_pass(run, PASS_NEXT_STAGE);
}

static void optimize_module(struct ir *ir, struct pipeline_run *run)
{
    IR_EACH_FUNCTION (ir, function)
        function->work = WORK_ALL;
    run_pass(run, PASS_FOLD_SPEC_CONSTANTS);
    run_pass(run, PASS_MERGE_SPEC_EXPRESSIONS);
    drop_dead_outputs(run);
    if (ir->for_size)
        run_pass(run, PASS_MERGE_FUNCTIONS);
    run_pass(run, PASS_INLINE);
    run_pass(run, PASS_PRIVATE_TO_LOCAL);
    optimize_functions(ir, run);
    if (drop_dead_outputs(run)) {
        run_pass(run, PASS_PRIVATE_TO_LOCAL);
        optimize_functions(ir, run);
    }
    if (run_pass(run, PASS_GLOBAL_VARIABLES)) {
        optimize_functions(ir, run);
        if (run_pass(run, PASS_PRIVATE_TO_LOCAL))
            optimize_functions(ir, run);
    }
    revisit_calls(ir, run);
    if (run_pass(run, PASS_OWN_MEMBERS))
        optimize_functions(ir, run);
    finish_functions(ir, run);
    if (ir->for_size) {
        run_pass(run, PASS_SHARE_CONSTANTS);
        run_pass(run, PASS_SHORTEN);
    }
    run_pass(run, PASS_TRIM_INTERFACES);
    run_pass(run, PASS_PRUNE);
}

bool recipe_performance(struct ir *ir, const struct pass_call *call)
{
    optimize_module(ir, call->run);
    return call->run->changed;
}

bool recipe_size(struct ir *ir, const struct pass_call *call)
{
    ir->for_size = ir->renumber = true;
    optimize_module(ir, call->run);
    ir->for_size = false;
    return call->run->changed;
}

bool pass_null(struct ir *ir, const struct pass_call *call)
{
    (void)ir;
    (void)call;
    return false;
}

bool pass_sweep_module(struct ir *ir, const struct pass_call *call)
{
    struct call_graph graph = call_graph_build(ir);
    bool changed = false;

    VEC_EACH (value, &graph.order) {
        if (ir_function(ir, value)->blocks.count) {
            changed |= pass_sweep(ir, ir_function(ir, value), call);
            cfg_build(ir, ir_function(ir, value));
        }
    }
    return pass_prune(ir, call) || changed;
}
