/* modules.h: short ways to call the library from tests. What must not fail ends the program. */
#ifndef SPVMILL_TESTS_SUPPORT_MODULES_H
#define SPVMILL_TESTS_SUPPORT_MODULES_H

#include "support/files.h"

spvmill_context *must_create_context(void);

/* From flags with spaces between them: "-O --target-env=vulkan1.1". The caller destroys them. */
spvmill_options *must_parse_options(const char *flags);

/* A module in `arena`, so that it outlasts the calls it is given to. */
spvmill_module must_assemble(struct arena *arena, const char *flags, const char *text);
spvmill_module must_optimize(struct arena *arena, const char *flags, spvmill_module module);
spvmill_module copy_module(struct arena *arena, spvmill_module module);

/* "ok", "fallback", "invalid" and so on. */
const char *status_name(spvmill_status status);

/* The messages of the last call, a line each, as "CAUSE [RULE]" with the instruction below. */
char *diagnostics_text(struct arena *arena, const spvmill_context *ctx);

#endif
