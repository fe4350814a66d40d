/* own_passes.c: spvmill_optimize, which takes turns between our passes and the caller's own.
 *
 * The caller's passes cut the pipeline into stretches. Each is optimised as a pipeline by itself,
 * so a caller's pass runs once, gets a module that was validated, and has its result validated.
 */
#include "context.h"
#include "optimize.h"
#include "options.h"

struct relay {
    spvmill_context *ctx;
    const spvmill_options *options;
    spvmill_module module;
    spvmill_observer *observer; /* the caller's */
    void *observer_user;

    uint32_t stretch; /* its number, which is that of the own pass that follows it */
    uint32_t passes_run;
    size_t instructions_in, instructions_out;
    VEC(spvmill_pass_statistics) passes;
    VEC(spvmill_rule_statistics) rules;
};

static void charge_pass(struct relay *relay, spvmill_pass_statistics more)
{
    for (uint32_t i = 0; i < relay->passes.count; i++) {
        spvmill_pass_statistics *row = &relay->passes.at[i];

        if (strcmp(row->name, more.name) == 0) {
            row->nanoseconds += more.nanoseconds;
            row->instructions_removed += more.instructions_removed;
            row->changed |= more.changed;
            return;
        }
    }
    VEC_PUSH(&relay->ctx->arena, &relay->passes, more);
}

static void charge_rule(struct relay *relay, spvmill_rule_statistics more)
{
    for (uint32_t i = 0; i < relay->rules.count; i++) {
        if (strcmp(relay->rules.at[i].name, more.name) == 0) {
            relay->rules.at[i].hits += more.hits;
            return;
        }
    }
    VEC_PUSH(&relay->ctx->arena, &relay->rules, more);
}

static void charge_stretch(struct relay *relay, const spvmill_statistics *more)
{
    if (relay->stretch == 0)
        relay->instructions_in = more->instructions_in;
    else
        charge_pass(relay, (spvmill_pass_statistics){
                               .name = relay->options->own_passes.at[relay->stretch - 1].name,
                               .instructions_removed = (int64_t)relay->instructions_out -
                                                       (int64_t)more->instructions_in});
    relay->instructions_out = more->instructions_out;
    for (size_t i = 0; i < more->pass_count; i++)
        charge_pass(relay, more->passes[i]);
    for (size_t i = 0; i < more->rule_count; i++)
        charge_rule(relay, more->rules[i]);
}

/* The end of a stretch is the start of an own pass. */
static void observe(void *user, const char *pass, spvmill_module module)
{
    const struct relay *relay = user;

    if (!pass && relay->stretch < relay->options->own_passes.count)
        pass = relay->options->own_passes.at[relay->stretch].name;
    relay->observer(relay->observer_user, pass, module);
}

/* The next stages count together, so a stretch with one of them gets the others too. */
static void add_next_stages(struct arena *arena, spvmill_options *part,
                            const struct pipeline_options *whole, uint32_t first, uint32_t end)
{
    part->pipeline.steps.capacity = part->pipeline.steps.count;
    for (uint32_t i = 0; i < whole->steps.count; i++)
        if (whole->steps.at[i].pass == PASS_NEXT_STAGE && (i < first || i >= end))
            VEC_PUSH(arena, &part->pipeline.steps, whole->steps.at[i]);
}

static spvmill_status run_stretch(struct relay *relay)
{
    const spvmill_options *whole = relay->options;
    spvmill_options part = *whole;
    uint32_t first = relay->stretch > 0 ? options_steps_before(whole, relay->stretch - 1) : 0;
    uint32_t end = options_steps_before(whole, relay->stretch), passes_run;

    if (first < end)
        part.pipeline.steps.at += first;
    part.pipeline.steps.count = end - first;
    if (options_have_pass(&part, PASS_NEXT_STAGE))
        add_next_stages(&relay->ctx->arena, &part, &whole->pipeline, first, end);
    part.pipeline.pass_limit -= relay->passes_run;
    part.val.relaxations |= options_mended_from(whole, end);
    spvmill_status status = optimize_steps(relay->ctx, &part, &relay->module, &passes_run);

    relay->passes_run += passes_run;
    return status;
}

static spvmill_status blame(struct relay *relay, uint32_t own, const char *cause)
{
    diagnose(&relay->ctx->diagnostics, SPVMILL_ERROR, "own-pass", "%s: %s",
             relay->options->own_passes.at[own].name, cause);
    return SPVMILL_FAILED;
}

/* Returns why it failed, or NULL. */
static const char *run_own_pass(struct relay *relay, const struct own_pass *pass)
{
    spvmill_module given = relay->module, made = given;
    uint64_t start = ledger_clock();
    const char *failure = pass->run(pass->user, &made);
    uint64_t end = ledger_clock();

    if (failure || !made.words)
        return failure ? failure : "it gave no module";
    size_t byte_size = made.word_count * sizeof(uint32_t);
    bool changed =
        made.word_count != given.word_count || memcmp(made.words, given.words, byte_size) != 0;

    if (changed)
        relay->module = (spvmill_module){
            arena_grow(&relay->ctx->arena, made.words, byte_size, byte_size), made.word_count};
    charge_pass(relay,
                (spvmill_pass_statistics){pass->name, end > start ? end - start : 0, 0, changed});
    return NULL;
}

static spvmill_status take_turns(struct relay *relay)
{
    spvmill_context *ctx = relay->ctx;
    spvmill_status worst = SPVMILL_OK;

    for (;; relay->stretch++) {
        spvmill_status status = run_stretch(relay);

        if (relay->stretch > 0 && (status == SPVMILL_INVALID || status == SPVMILL_UNSUPPORTED))
            return blame(relay, relay->stretch - 1, "its result is not valid");
        if (status == SPVMILL_FALLBACK)
            worst = status;
        else if (status != SPVMILL_OK)
            return status;
        charge_stretch(relay, &ctx->statistics);
        ctx->statistics = (spvmill_statistics){0};
        if (relay->stretch == relay->options->own_passes.count)
            break;
        const char *failure = run_own_pass(relay, &relay->options->own_passes.at[relay->stretch]);
        if (failure)
            return blame(relay, relay->stretch, failure);
    }
    ctx->statistics =
        (spvmill_statistics){relay->instructions_in, relay->instructions_out, relay->passes.at,
                             relay->passes.count,    relay->rules.at,         relay->rules.count};
    return worst;
}

static spvmill_status optimize(spvmill_context *ctx, void *arguments)
{
    struct relay *relay = arguments;

    if (relay->options->own_passes.count == 0)
        return optimize_steps(ctx, relay->options, &relay->module, &relay->passes_run);
    if (relay->observer)
        spvmill_observe_passes(ctx, observe, relay);
    return take_turns(relay);
}

spvmill_status spvmill_optimize(spvmill_context *ctx, const spvmill_options *options,
                                const uint32_t *words, size_t word_count, spvmill_module *out)
{
    struct relay relay = {.ctx = ctx,
                          .options = options,
                          .module = {words, word_count},
                          .observer = ctx->observer,
                          .observer_user = ctx->observer_user};
    spvmill_status status = context_call_on(ctx, words, optimize, &relay);

    if (ctx->observer_user == &relay)
        spvmill_observe_passes(ctx, relay.observer, relay.observer_user);
    *out = status == SPVMILL_OK || status == SPVMILL_FALLBACK ? relay.module : (spvmill_module){0};
    return status;
}
