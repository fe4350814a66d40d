/* context.c: the life of a context, and of one call on it. */
#include "context.h"

#include <stdlib.h>

static const spvmill_diagnostic no_memory = {
    .rule = "no-memory", .message = "out of memory", .word = SPVMILL_NO_WORD};
static const spvmill_diagnostic in_use = {
    .rule = "context-in-use",
    .message = "a callback cannot use the context that called it; give it one of its own",
    .word = SPVMILL_NO_WORD};

const char *spvmill_version(void)
{
    return PACKAGE_VERSION;
}

spvmill_context *spvmill_context_create(void)
{
    return calloc(1, sizeof(spvmill_context));
}

void spvmill_context_destroy(spvmill_context *ctx)
{
    if (!ctx)
        return;
    arena_destroy(&ctx->arena);
    arena_destroy(&ctx->scratch);
    arena_destroy(&ctx->tables);
    arena_destroy(&ctx->earlier);
    arena_destroy(&ctx->lasting);
    free(ctx);
}

static void forget_results(spvmill_context *ctx, const void *input)
{
    /* Only then, since one arena that is used over and over stays in the processor's cache. */
    if (arena_holds(&ctx->arena, input)) {
        struct arena holder = ctx->arena;

        ctx->arena = ctx->earlier;
        ctx->earlier = holder;
    }
    arena_reset(&ctx->arena);
    arena_reset(&ctx->scratch);
    arena_reset(&ctx->tables);
    ctx->diagnostics = (struct diagnostics){.arena = &ctx->arena};
    ctx->statistics = (spvmill_statistics){0};
}

static spvmill_status run_body(spvmill_context *ctx, context_body *body, void *arguments)
{
    jmp_buf escape;

    ctx->arena.escape = ctx->scratch.escape = ctx->tables.escape = ctx->lasting.escape = &escape;
    if (setjmp(escape)) {
        ctx->statistics = (spvmill_statistics){0};
        ctx->refusal = &no_memory;
        return SPVMILL_NO_MEMORY;
    }
    spvmill_status status = body(ctx, arguments);
    ctx->refusal = NULL;
    return status;
}

spvmill_status context_call_on(spvmill_context *ctx, const void *input, context_body *body,
                               void *arguments)
{
    size_t count;

    if (ctx->busy) {
        ctx->refusal = &in_use;
        return SPVMILL_FAILED;
    }
    ctx->busy = true;
    forget_results(ctx, input);
    spvmill_status status = run_body(ctx, body, arguments);
    const spvmill_diagnostic *refusal = ctx->refusal, *messages = spvmill_diagnostics(ctx, &count);

    for (size_t i = 0; ctx->consumer && i < count; i++)
        ctx->consumer(ctx->consumer_user, &messages[i]);
    ctx->refusal = refusal;
    ctx->busy = false;
    return status;
}

spvmill_status context_call(spvmill_context *ctx, context_body *body, void *arguments)
{
    return context_call_on(ctx, NULL, body, arguments);
}

const spvmill_diagnostic *spvmill_diagnostics(const spvmill_context *ctx, size_t *count)
{
    *count = ctx->refusal ? 1 : ctx->diagnostics.list.count;
    return ctx->refusal ? ctx->refusal : ctx->diagnostics.list.at;
}

void spvmill_consume_messages(spvmill_context *ctx, spvmill_consumer *consumer, void *user)
{
    ctx->consumer = consumer;
    ctx->consumer_user = user;
}

const spvmill_statistics *spvmill_last_statistics(const spvmill_context *ctx)
{
    return &ctx->statistics;
}

void spvmill_observe_passes(spvmill_context *ctx, spvmill_observer *observer, void *user)
{
    ctx->observer = observer;
    ctx->observer_user = user;
}
