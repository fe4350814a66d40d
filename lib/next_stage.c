/* next_stage.c: finds the live inputs of a module, and makes it the next stage of some options. */
#include <stdlib.h>

#include "context.h"
#include "optimize.h"
#include "options.h"
#include "passes/stages/live_inputs.h"

/* They find dead code, and use no algebra: x - x need not be 0 once x is undefined. */
static const enum pass_id analysis_passes[] = {
    PASS_INLINE, PASS_PRIVATE_TO_LOCAL, PASS_SPLIT,     PASS_PROMOTE,
    PASS_CCP,    PASS_DEAD_BRANCHES,    PASS_DEAD_CODE, PASS_ANALYZE_LIVE_INPUT,
};

struct analysis {
    const spvmill_options *options;
    spvmill_module module;
    spvmill_live_inputs result;
};

static spvmill_options analysis_options(struct arena *arena, const spvmill_options *given)
{
    spvmill_options options = {
        .val = options_input_rules(given),
        .pipeline = {.pass_limit = UINT32_MAX, .settings = SETTING_PRESERVE_INTERFACE},
        .switches = given->switches & SWITCH_SKIP_VALIDATION};

    for (enum pass_id pass = 0; pass < PASS_COUNT; pass++)
        bits_set(options.pipeline.skipped, pass);
    for (size_t i = 0; i < COUNT_OF(analysis_passes); i++) {
        bits_clear(options.pipeline.skipped, analysis_passes[i]);
        VEC_PUSH(arena, &options.pipeline.steps,
                 (struct pipeline_step){.pass = analysis_passes[i]});
    }
    return options;
}

/* After a fallback the analysis has seen the dead code too, so its result is still right. */
static spvmill_status analyze(spvmill_context *ctx, void *arguments)
{
    struct analysis *analysis = arguments;
    spvmill_options options = analysis_options(&ctx->arena, analysis->options);
    stage_inputs_list list = {0};
    const char *text = "";
    uint32_t passes_run;
    spvmill_status status = optimize_steps(ctx, &options, &analysis->module, &passes_run);

    ctx->statistics = (spvmill_statistics){0};
    if (status != SPVMILL_OK && status != SPVMILL_FALLBACK)
        return status;
    if (ctx->diagnostics.list.count && VEC_LAST(&ctx->diagnostics.list).severity == SPVMILL_NOTE) {
        text = VEC_POP(&ctx->diagnostics.list).message;
        live_inputs_read(&ctx->arena, text, &list);
    }
    analysis->result = (spvmill_live_inputs){list.at, list.count, text};
    return SPVMILL_OK;
}

spvmill_status spvmill_analyze_live_inputs(spvmill_context *ctx, const spvmill_options *options,
                                           const uint32_t *words, size_t word_count,
                                           spvmill_live_inputs *out)
{
    struct analysis analysis = {.options = options, .module = {words, word_count}};
    spvmill_observer *observer = ctx->observer;

    ctx->observer = NULL;
    spvmill_status status = context_call_on(ctx, words, analyze, &analysis);
    ctx->observer = observer;
    *out = status == SPVMILL_OK ? analysis.result : (spvmill_live_inputs){0};
    return status;
}

static spvmill_status refuse_empty(spvmill_context *ctx, void *arguments)
{
    (void)arguments;
    diagnose(&ctx->diagnostics, SPVMILL_ERROR, "next-stage", "it has no entry point");
    return SPVMILL_BAD_OPTION;
}

static spvmill_status no_memory(spvmill_context *ctx, void *arguments)
{
    (void)arguments;
    arena_escape(&ctx->arena, ESCAPE_NO_MEMORY);
}

spvmill_status spvmill_options_add_next_stage(spvmill_context *ctx, spvmill_options *options,
                                              const uint32_t *words, size_t word_count)
{
    spvmill_live_inputs inputs;
    spvmill_status status = spvmill_analyze_live_inputs(ctx, options, words, word_count, &inputs);

    if (status != SPVMILL_OK)
        return status;
    if (inputs.entry_point_count == 0)
        return context_call(ctx, refuse_empty, NULL);
    /* The text is the context's, whose next call would free it. */
    size_t byte_size = strlen(inputs.text) + 1;
    char *text = malloc(byte_size);

    if (!text)
        return context_call(ctx, no_memory, NULL);
    const char *flags[] = {pass_flag(PASS_NEXT_STAGE)->name, memcpy(text, inputs.text, byte_size)};
    status = spvmill_options_add_flags(ctx, options, flags, COUNT_OF(flags));
    free(text);
    return status;
}
