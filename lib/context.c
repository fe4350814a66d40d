/* context.c: the life of a context, and of one call on it. */
#include "context.h"

#include <stdlib.h>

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
    free(ctx);
}

spvmill_status context_call(spvmill_context *ctx, context_body *body, void *arguments)
{
    jmp_buf escape;

    arena_reset(&ctx->arena);
    arena_reset(&ctx->scratch);
    ctx->arena.escape = ctx->scratch.escape = &escape;
    ctx->diagnostics = (struct diagnostics){.arena = &ctx->arena};
    ctx->statistics = (spvmill_statistics){0};
    if (setjmp(escape)) {
        ctx->diagnostics.arena = NULL;
        ctx->statistics = (spvmill_statistics){0};
        return SPVMILL_NO_MEMORY;
    }
    return body(ctx, arguments);
}

const spvmill_diagnostic *spvmill_diagnostics(const spvmill_context *ctx, size_t *count)
{
    static const spvmill_diagnostic no_memory = {
        .rule = "no-memory", .message = "out of memory", .word = SPVMILL_NO_WORD};

    /* A list that lost its arena was cut short by a failed allocation. */
    if (!ctx->diagnostics.arena && ctx->arena.escape) {
        *count = 1;
        return &no_memory;
    }
    *count = ctx->diagnostics.list.count;
    return ctx->diagnostics.list.at;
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
