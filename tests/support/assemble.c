/* assemble.c: modules from assembly text, for tests. */
#include "support/modules.h"

spvmill_module must_assemble(struct arena *arena, const char *flags, const char *text)
{
    spvmill_context *ctx = must_create_context();
    spvmill_options *options = must_parse_options(flags);
    spvmill_module module;

    if (spvmill_assemble(ctx, options, text, strlen(text), 0, &module) != SPVMILL_OK)
        die("%s\ndoes not assemble: %s", text, diagnostics_text(arena, ctx));
    module = copy_module(arena, module);
    spvmill_options_destroy(options);
    spvmill_context_destroy(ctx);
    return module;
}
