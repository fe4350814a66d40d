/* manager.c: runs the rows of the pass table, and keeps their statistics. */
#include <time.h>

#include "ir/cfg.h"
#include "passes/instrument/instrument.h"
#include "passes/loops/family.h"
#include "passes/passes.h"
#include "passes/variants.h"

struct pass {
    spvmill_flag flag;
    pass_value_check *check;
    module_pass *on_module;
    function_pass *on_function;
    uint32_t variant;
};

static const struct pass passes[PASS_COUNT] = {
#define PASS(id, text, takes, sort, body, what) \
    {.flag.name = (text), .flag.kind = SPVMILL_FLAG_##sort, .flag.help = (what), takes body},
#define ON_MODULE(code, options) .on_module = (code), .variant = (options)
#define ON_FUNCTION(code, options) .on_function = (code), .variant = (options)
#define NO_VALUE
#define VALUE(what, code) .flag.value = (what), .check = (code),
#include "passes/passes.def"
};

const spvmill_flag *pass_flag(enum pass_id pass)
{
    return &passes[pass].flag;
}

const char *pass_name(enum pass_id pass)
{
    return passes[pass].flag.name + strspn(passes[pass].flag.name, "-");
}

const char *pass_check_value(struct arena *arena, enum pass_id pass, const char *value)
{
    return value ? passes[pass].check(arena, value) : NULL;
}

/* Statistics */

uint64_t ledger_clock(void)
{
#ifdef TIME_UTC
    struct timespec time;

    timespec_get(&time, TIME_UTC);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
#else
    /* msvcrt.dll has no timespec_get, and its clock counts wall time. */
    return (uint64_t)clock() * (1000000000 / CLOCKS_PER_SEC);
#endif
}

void ledger_open(struct ledger *ledger)
{
    *ledger = (struct ledger){.stage = STAGE_VALIDATE, .since = ledger_clock()};
}

static spvmill_pass_statistics *switch_at(struct ledger *ledger, uint32_t stage,
                                          int64_t instructions, uint64_t time)
{
    static const char *const stages[] = {"validate", "load", "emit"};
    uint32_t old = ledger->stage;

    _Static_assert(STAGE_COUNT < UINT8_MAX, "row_of needs wider entries");
    if (!ledger->row_of[old]) {
        ledger->rows[ledger->row_count] = (spvmill_pass_statistics){
            .name = old < PASS_COUNT ? pass_name((enum pass_id)old) : stages[old - PASS_COUNT]};
        ledger->row_of[old] = (uint8_t)++ledger->row_count;
    }
    spvmill_pass_statistics *row = &ledger->rows[ledger->row_of[old] - 1];
    /* The clock may have been set back. */
    row->nanoseconds += time > ledger->since ? time - ledger->since : 0;
    row->instructions_removed += ledger->instructions - instructions;
    row->changed |= ledger->instructions != instructions;
    ledger->stage = stage;
    ledger->since = time;
    ledger->instructions = instructions;
    return row;
}

spvmill_pass_statistics *ledger_switch(struct ledger *ledger, uint32_t stage, int64_t instructions)
{
    return switch_at(ledger, stage, instructions, ledger_clock());
}

/* Running */

static bool is_left_out(struct pipeline_run *run, enum pass_id pass)
{
    spvmill_flag_kind kind = passes[pass].flag.kind;

    if (run->transforming || kind == SPVMILL_FLAG_TRANSFORMING)
        return false;
    if (run->part == PIPELINE_TRANSFORMS || bits_test(run->options->skipped, pass))
        return true;
    if (run->passes_run == run->options->pass_limit)
        return true;
    if (kind == SPVMILL_FLAG_RECIPE)
        return pass == PASS_OS && run->part == PIPELINE_WITHOUT_SIZE_RECIPE;
    run->passes_run++;
    return false;
}

/* Dead blocks go at once, so that the pass that cut them off is credited with them. */
static void settle(struct ir *ir, struct ir_function *function)
{
    cfg_build(ir, function);
#ifndef NDEBUG
    ir_check(ir, function);
#endif
}

static bool apply_to_function(struct ir *ir, const struct pass *pass, const struct pass_call *call,
                              struct ir_function *function)
{
    struct arena_mark mark = arena_mark(ir->scratch);

    cfg_build(ir, function);
    bool changed = pass->on_function(ir, function, call);
    settle(ir, function);
    arena_release(ir->scratch, mark);
    return changed;
}

static bool apply_to_module(struct ir *ir, const struct pass *pass, const struct pass_call *call)
{
    struct arena_mark mark = arena_mark(ir->scratch);
    bool changed = pass->on_module && pass->on_module(ir, call);

    IR_EACH_FUNCTION (ir, function) {
        if (pass->on_function)
            changed |= apply_to_function(ir, pass, call, function);
        else if (changed)
            settle(ir, function);
    }
    arena_release(ir->scratch, mark);
    return changed;
}

/* A transforming pass may have given a function new effects. One that is run on a single function
 * is a repair, which adds none. */
static void forget_traits(struct ir *ir)
{
    IR_EACH_FUNCTION (ir, function) {
        function->traits = OP_UNKNOWN;
        function->simplified = 0;
    }
}

static bool run_step(struct pipeline_run *run, struct pipeline_step step,
                     struct ir_function *function, bool is_named)
{
    struct ir *ir = run->ir;
    const struct pass *pass = &passes[step.pass];
    struct pass_call call = {run, pass->variant, step.value, step.criterion, is_named};

    /* A recipe is only its passes. */
    if (pass->flag.kind == SPVMILL_FLAG_RECIPE)
        return pass->on_module(ir, &call);

    uint32_t caller = run->ledger->stage;
    bool was_transforming = run->transforming, follows_pass = run->last_pass && !run->watch;
    int64_t size = ir->code_size;
    if (run->watch)
        run->watch(run, pass_name(step.pass));
    run->last_pass = pass_name(step.pass);
    run->transforming |= pass->flag.kind == SPVMILL_FLAG_TRANSFORMING;
    /* A recipe runs many short passes, so each takes the time at which the last one ended. */
    switch_at(run->ledger, step.pass, ir->code_size,
              caller == STAGE_LOAD && follows_pass ? run->ledger->since : ledger_clock());

    bool changed =
        function ? apply_to_function(ir, pass, &call, function) : apply_to_module(ir, pass, &call);

    run->changed |= ir->code_size != size;
    changed |= ir->code_size != size && !is_loop_pass(step.pass);
    if (changed && !function && pass->flag.kind == SPVMILL_FLAG_TRANSFORMING)
        forget_traits(ir);
    ledger_switch(run->ledger, caller, ir->code_size)->changed |= changed;
    run->transforming = was_transforming;
    run->changed |= changed;
    return changed;
}

bool run_pass(struct pipeline_run *run, enum pass_id pass)
{
    return !is_left_out(run, pass) &&
           run_step(run, (struct pipeline_step){.pass = pass}, NULL, false);
}

bool run_pass_on(struct pipeline_run *run, enum pass_id pass, struct ir_function *function)
{
    assert(passes[pass].on_function);
    return !is_left_out(run, pass) &&
           run_step(run, (struct pipeline_step){.pass = pass}, function, false);
}

void pipeline_run(struct pipeline_run *run)
{
    bool only_prepared = true;

    run->ir->settings = run->options->settings;
    instrument_note_origins(run);
    for (uint32_t i = 0; i < run->options->steps.count; i++) {
        struct pipeline_step step = run->options->steps.at[i];

        if (!is_left_out(run, step.pass))
            only_prepared &= !run_step(run, step, NULL, true) && is_loop_pass(step.pass);
    }
    /* Loop passes that found nothing to do give back the input. */
    run->changed &= !only_prepared;
    if (run->watch)
        run->watch(run, NULL);
}
