/* optimize.h: the work of spvmill_optimize, but for the caller's own passes. */
#ifndef SPVMILL_OPTIMIZE_H
#define SPVMILL_OPTIMIZE_H

#include "spvmill.h"

/* Within a call on `ctx`: replaces *module with its result, if there is one, sets the context's
 * statistics and adds to its messages. `passes_run` gets what --pass-limit counts. */
spvmill_status optimize_steps(spvmill_context *ctx, const spvmill_options *options,
                              spvmill_module *module, uint32_t *passes_run);

#endif
