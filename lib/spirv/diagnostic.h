/* diagnostic.h: the messages of one call, as spvmill.h hands them out. */
#ifndef SPVMILL_SPIRV_DIAGNOSTIC_H
#define SPVMILL_SPIRV_DIAGNOSTIC_H

#include "base/text.h"
#include "spvmill.h"

struct diagnostics {
    struct arena *arena; /* holds the list and its strings */
    VEC(spvmill_diagnostic) list;
};

/* Adds a message with no position. The caller may fill in the other fields until the next is added.
 * `rule` is a static string. */
PRINTF_LIKE(4)
spvmill_diagnostic *diagnose(struct diagnostics *diagnostics, spvmill_severity severity,
                             const char *rule, const char *format, ...);

#endif
