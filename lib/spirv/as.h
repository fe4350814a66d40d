/* as.h: the assembler, for callers that have an environment rather than options. */
#ifndef SPVMILL_SPIRV_AS_H
#define SPVMILL_SPIRV_AS_H

#include "spirv/env.h"
#include "spvmill.h"

/* As spvmill_assemble. */
spvmill_status as_text(spvmill_context *ctx, const struct env *env, const char *text, size_t length,
                       unsigned flags, spvmill_module *out);

#endif
