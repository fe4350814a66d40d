/* context.h: what a spvmill_context holds, and how a public function runs under it. */
#ifndef SPVMILL_CONTEXT_H
#define SPVMILL_CONTEXT_H

#include "spirv/diagnostic.h"

struct spvmill_context {
    struct arena arena;   /* lasts until the next call */
    struct arena scratch; /* for marks and releases within a call */
    struct arena tables;  /* holds the IR, and before and after it what the validator needs */
    struct arena earlier; /* what `arena` was when a result of it came back as an input */
    struct arena lasting; /* for what does not depend on a module */
    struct fold_cache *fold_cache;
    struct diagnostics diagnostics;
    const spvmill_diagnostic *refusal; /* unless NULL, it stands for all of `diagnostics` */
    bool busy;                         /* within a call */
    spvmill_statistics statistics;
    spvmill_observer *observer;
    void *observer_user;
    spvmill_consumer *consumer;
    void *consumer_user;
};

typedef spvmill_status context_body(spvmill_context *ctx, void *arguments);

/* Forgets the last call's results and runs `body`, which may run out of memory at any point. */
spvmill_status context_call(spvmill_context *ctx, context_body *body, void *arguments);

/* The same for a call with an input, which may be one of those results. */
spvmill_status context_call_on(spvmill_context *ctx, const void *input, context_body *body,
                               void *arguments);

#endif
