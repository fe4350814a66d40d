/* assemble.c: spvmill_assemble, which gives the assembler its options' environment. */
#include "options.h"
#include "spirv/as.h"

spvmill_status spvmill_assemble(spvmill_context *ctx, const spvmill_options *options,
                                const char *text, size_t length, unsigned flags,
                                spvmill_module *out)
{
    return as_text(ctx, options->val.env, text, length, flags, out);
}
