/* frame.c: runs the rounds of a loop pass, keeps its budget, and explains what it did. */
#include "passes/loops/frame.h"

#include "analysis/effects.h"
#include "base/number.h"

enum {
    MOST_ROUNDS = 16,
    /* A plan may walk its loop, so each instruction is walked once for each loop around it. */
    MOST_HEIGHT = 7,
    GROWTH_FACTOR = 4,
    /* A pass adds at most a scope for breaks and one for continues. */
    ADDED_DEPTH = 2,
    /* The core specification's. Others promise things about the loop that are not known here. */
    KNOWN_CONTROLS = 2 * SpvLoopControlPartialCountMask - 1,
};

struct driver {
    struct ir *ir;
    struct ir_function *function;
    const struct pass_call *call;
    const struct loop_pass *pass;
    bool explains;
    uint32_t first_new_value;
    struct map settled; /* by header: it is not to be looked at again */
    uint32_t clean_up;  /* after the last round */
    uint64_t budget;    /* for all that the pass adds to the module, as this round began */
};

/* Flags and controls */

const char *check_whole_number(struct arena *arena, const char *value)
{
    uint32_t number;

    (void)arena;
    return number_read(&value, &number) && !*value && number
               ? NULL
               : "it takes a whole number from 1 to 4294967295";
}

uint32_t loop_flag_number(const struct pass_call *call, uint32_t absent)
{
    const char *value = call->value;
    uint32_t number = absent;

    if (value)
        number_read(&value, &number);
    return number;
}

uint32_t loop_control_number(const struct ir *ir, uint32_t header, uint32_t mask, uint32_t absent)
{
    const uint32_t without_parameter = SpvLoopControlDependencyLengthMask - 1;
    uint32_t controls = cfg_control(ir, header);

    return controls & mask ? ir_literal(ir, ir_block(ir, header)->control,
                                        1 + bits_count(controls & (mask - 1) & ~without_parameter))
                           : absent;
}

void loop_set_header(struct ir *ir, uint32_t header, uint32_t merge, uint32_t continue_target,
                     uint32_t controls)
{
    uint32_t lasting = controls & LOOP_LASTING_CONTROLS;
    uint32_t record = lasting ? ir_new(ir, SpvOpLoopMerge, 0, IR_ARGS(ir_lit(ir, lasting))) : 0;

    cfg_set_construct(ir, header, CONSTRUCT_LOOP, merge, continue_target);
    ir_block(ir, header)->control = record;
}

const struct liveness *loop_liveness(struct loop_job *job)
{
    if (!job->liveness.ir)
        job->liveness = liveness_build(job->ir, job->function);
    return &job->liveness;
}

/* Notes */

void loop_explain(const struct pass_call *call, enum pass_id pass, uint32_t header,
                  const char *done, const char *why)
{
    struct ir *ir = call->run->ir;

    if (!call->run->notes)
        return;
    spvmill_diagnostic *note =
        diagnose(call->run->notes, SPVMILL_NOTE, pass_name(pass), "%s %s%s",
                 header < ir->source->inst_count ? "the loop" : "a copy of a loop",
                 why ? "is left alone: " : done, why ? why : "");
    uint32_t line = ir->locations.at[ir_at(ir, ir_terminator(ir, header))->location].line;
    if (header < ir->source->inst_count)
        note->word = ir->source->insts[header].offset;
    if (line && ir_op(ir, ir_arg(ir, line, 0)) == SpvOpString) {
        note->file = ir_string(ir, ir_arg(ir, line, 0), 0);
        note->line = ir_literal(ir, line, 1);
        note->column = ir_literal(ir, line, 2);
    }
}

static void explain(const struct driver *d, uint32_t header, const char *done, const char *why)
{
    if (d->explains && (!why || *why))
        loop_explain(d->call, d->pass->id, header, done, why);
}

/* Rounds */

const char *loop_obstacle(const struct ir *ir, const struct loop *loop)
{
    if (!loop->latch)
        return "it never repeats";
    return cfg_control(ir, loop->header) & ~(uint32_t)KNOWN_CONTROLS
               ? "it has a vendor's loop control"
               : NULL;
}

static const char *screen(const struct driver *d, const struct loop_tree *tree,
                          const struct loop *loop)
{
    const char *why = loop_obstacle(d->ir, loop);

    if (why)
        return why;
    if (loop->height > MOST_HEIGHT || d->function->max_depth + ADDED_DEPTH > SPIRV_MAX_NESTING)
        return "its nesting is too deep";
    return d->pass->screen ? d->pass->screen(d->ir, tree, loop) : NULL;
}

static const char *make_plan(const struct driver *d, struct loop_job *job, struct loop_plan *plan)
{
    uint64_t *grown = &d->call->run->grown[d->pass->id];
    const char *why = screen(d, &job->tree, plan->loop);

    if (why || (why = d->pass->plan(job, plan)))
        return why;
    if (plan->growth && *grown + plan->growth > d->budget)
        return "the module would outgrow its budget";
    *grown += plan->growth;
    return NULL;
}

typedef VEC(struct loop_plan) plan_list;

static bool is_settled(const struct driver *d, uint32_t header)
{
    return map_get(&d->settled, header) || (!d->pass->repeats && header >= d->first_new_value);
}

/* The reasons of a pass that may change its mind wait until it has nothing more to do. */
static plan_list make_plans(struct driver *d, struct loop_job *job)
{
    struct ir *ir = d->ir;
    const char **reasons = ARENA_ZERO(ir->scratch, const char *, job->tree.count);
    plan_list plans = {0};

    for (uint32_t n = job->tree.count; n-- > 0;) {
        struct loop *loop = &job->tree.loops[n];
        struct loop_plan plan = {.loop = loop};

        if (!job->busy[n] && !is_settled(d, loop->header)) {
            reasons[n] = make_plan(d, job, &plan);
            job->busy[n] = !reasons[n];
            if (!reasons[n])
                VEC_PUSH(ir->scratch, &plans, plan);
            if (reasons[n] ? !d->pass->reconsiders : !d->pass->repeats)
                *map_put(ir->arena, &d->settled, loop->header) = true;
        }
        if (job->busy[n] && loop->parent)
            job->busy[loop->parent - job->tree.loops] = true;
    }
    for (uint32_t n = 0; n < job->tree.count; n++)
        if (reasons[n] && !(d->pass->reconsiders && plans.count))
            explain(d, job->tree.loops[n].header, NULL, reasons[n]);
    return plans;
}

static void close_loops(struct driver *d, plan_list *plans)
{
    struct ir *ir = d->ir;
    struct loop **loops = ARENA_NEW(ir->scratch, struct loop *, plans->count);
    bool *closed = ARENA_ZERO(ir->scratch, bool, plans->count);
    uint32_t count = 0, kept = 0;

    for (uint32_t i = 0; i < plans->count; i++)
        if (plans->at[i].needs_closing)
            loops[count++] = plans->at[i].loop;
    if (!count)
        return;
    loops_close(ir, loops, count, closed);
    for (uint32_t i = 0, n = 0; i < plans->count; i++) {
        uint32_t header = plans->at[i].loop->header;

        if (!plans->at[i].needs_closing || closed[n++]) {
            plans->at[kept++] = plans->at[i];
            continue;
        }
        *map_put(ir->arena, &d->settled, header) = true;
        explain(d, header, NULL, "a value that cannot be a phi is used after it");
    }
    plans->count = kept;
}

/* Returns whether it changed a loop. */
static bool run_round(struct driver *d)
{
    struct ir *ir = d->ir;
    struct arena_mark mark = arena_mark(ir->scratch);
    struct loop_job job = {.ir = ir, .function = d->function, .call = d->call};
    uint64_t grown = d->call->run->grown[d->pass->id];
    uint64_t size = (uint64_t)ir->code_size > grown ? (uint64_t)ir->code_size - grown : 0;

    d->budget = d->pass->allowance + GROWTH_FACTOR * size;
    job.alias = (struct alias){.ir = ir, .trusts_bindings = true};
    job.tree = loop_tree_build(ir, d->function);
    job.busy = ARENA_ZERO(ir->scratch, bool, job.tree.count);

    plan_list plans = make_plans(d, &job);
    close_loops(d, &plans);
    for (uint32_t i = plans.count; i-- > 0;) {
        explain(d, plans.at[i].loop->header, plans.at[i].done, NULL);
        d->pass->apply(&job, &plans.at[i]);
    }
    d->clean_up = d->pass->clean_up | job.clean_up;
    cfg_build(ir, d->function);
    arena_release(ir->scratch, mark);
    return plans.count;
}

static void clean_up(const struct driver *d)
{
    static const enum pass_id engines[] = {PASS_SIMPLIFY, PASS_DEAD_BRANCHES, PASS_SWEEP,
                                           PASS_TIDY};

    for (uint32_t i = 0; i < COUNT_OF(engines); i++)
        if (d->clean_up >> i & 1)
            run_pass_on(d->call->run, engines[i], d->function);
}

bool is_promotable_access(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpLoad && ir_op(ir, inst) != SpvOpStore)
        return false;
    uint32_t pointer = ir_arg(ir, inst, 0), root = pointer_root(ir, pointer);

    return ir_is_local(ir, root) && ir_is_variable(ir, root) &&
           (!ir_is_chain(ir, pointer) || chain_has_known_path(ir, pointer));
}

static bool uses_variables(const struct ir *ir, const struct loop *loop)
{
    LOOP_EACH_BLOCK (label, loop)
        IR_EACH_INST (ir, inst, label)
            if (is_promotable_access(ir, inst))
                return true;
    return false;
}

/* Returns whether any loop is worth a plan. If one of those uses variables, they are promoted. */
static bool prepare(const struct driver *d)
{
    struct ir *ir = d->ir;
    struct loop_tree tree = loop_tree_build(ir, d->function);
    bool has_variables = ir_is_variable(ir, ir_next(ir, d->function->blocks.at[0]));
    uint32_t walked = 0;

    for (uint32_t n = 0; n < tree.count; n++) {
        const struct loop *loop = &tree.loops[n];

        if (loop->first < walked || screen(d, &tree, loop))
            continue;
        walked = loop->end;
        if (has_variables && uses_variables(ir, loop)) {
            promote_first(d->call, d->function);
            break;
        }
    }
    for (uint32_t n = 0; n < tree.count && !walked; n++)
        explain(d, tree.loops[n].header, NULL, screen(d, &tree, &tree.loops[n]));
    return walked;
}

void promote_first(const struct pass_call *call, struct ir_function *function)
{
    const struct ir *ir = call->run->ir;

    if (ir_is_variable(ir, ir_next(ir, function->blocks.at[0])))
        run_pass_on(call->run, PASS_PROMOTE, function);
}

bool loop_pass_run_once(struct ir *ir, struct ir_function *function, const struct pass_call *call,
                        const struct loop_pass *pass)
{
    struct driver d = {ir, function, call, pass, false, UINT32_MAX, {0}, 0, 0};
    bool separated = loops_separate(ir, function);

    return run_round(&d) || separated;
}

bool loop_pass_run(struct ir *ir, struct ir_function *function, const struct pass_call *call,
                   const struct loop_pass *pass)
{
    struct driver d = {ir, function, call, pass, true, 0, {0}, 0, 0};
    bool changed = false;

    if (!function->has_cycles)
        return false;
    if (!ir->structured) {
        IR_EACH_BLOCK (label, function)
            if (ir_block(ir, label)->pred_count &&
                cfg_dominates(ir, label,
                              ir_block(ir, label)->preds[ir_block(ir, label)->pred_count - 1]))
                explain(&d, label, NULL, "a kernel's loops are not structured");
        return false;
    }
    if (!prepare(&d))
        return false;
    d.first_new_value = ir->value_count;
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        loops_separate(ir, function);
        if (!run_round(&d))
            break;
        clean_up(&d);
        changed = true;
    }
    return changed;
}
