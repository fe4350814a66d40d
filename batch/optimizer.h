/* optimizer.h: takes a file through a pipeline, in this process or in one that may crash. */
#ifndef SPVMILL_BATCH_OPTIMIZER_H
#define SPVMILL_BATCH_OPTIMIZER_H

#include "batch/helper.h"
#include "batch/pipeline.h"
#include "cache/results.h"

/* The verdict SPVMILL_NO_MEMORY stands for any that another try might change. Of the facts, the
 * key, the input's hash and the pipeline are left to the caller. */
struct product {
    struct result result;
    struct buffer output; /* borrowed: from `received`, or from the optimiser until its next job */
    struct buffer received; /* from the cache or a helper */
};

void product_free(struct product *product);

/* A zeroed one is ready. It is for one thread at a time. */
struct optimizer {
    spvmill_context *ctx;
    const struct pipeline *pipeline; /* that `options` were made for */
    spvmill_options *options;
    struct helper helper;
};

void optimizer_run(struct optimizer *optimizer, const struct pipeline *pipeline,
                   const struct buffer *input, struct product *product);

/* The same in a helper process, so that a crash or an endless loop becomes a fallback. The helper
 * is a fork, so `pipeline` must be as it was at this optimizer's first call. */
void optimizer_run_isolated(struct optimizer *optimizer, const struct pipeline *pipeline,
                            const struct buffer *input, struct product *product);

void optimizer_close(struct optimizer *optimizer);

/* The seconds after which work on a module of this size is taken for an endless loop. It is
 * thousands of times what is usual: the library's own limits count work, and come first. */
unsigned patience_seconds(size_t byte_size);

/* Raises SIGPROF once the process has used this much more CPU time; 0 calls that off. */
void limit_cpu_time(unsigned seconds);

#endif
