/* diagnostic.c: collecting messages. */
#include "spirv/diagnostic.h"

spvmill_diagnostic *diagnose(struct diagnostics *diagnostics, spvmill_severity severity,
                             const char *rule, const char *format, ...)
{
    struct text message = {.arena = diagnostics->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    spvmill_diagnostic diagnostic = {
        .severity = severity,
        .rule = rule,
        .message = text_string(&message),
        .word = SPVMILL_NO_WORD,
    };
    VEC_PUSH(diagnostics->arena, &diagnostics->list, diagnostic);
    return &VEC_LAST(&diagnostics->list);
}
