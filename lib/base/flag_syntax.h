/* flag_syntax.h: where a flag's value stands, on a command line and in any other list of flags. */
#ifndef SPVMILL_BASE_FLAG_SYNTAX_H
#define SPVMILL_BASE_FLAG_SYNTAX_H

#include <string.h>

#include "spvmill.h"

static inline bool flag_value_is_optional(const spvmill_flag *flag)
{
    return flag->value && flag->value[0] == '[';
}

/* Whether the argument after this one is its value. That of a flag which can do without is a
 * number, as in "--loop-fission 4". `flag` and `next` may be NULL. */
static inline bool flag_takes_next(const spvmill_flag *flag, const char *argument, const char *next)
{
    if (!flag || !flag->value || strchr(argument, '='))
        return false;
    return !flag_value_is_optional(flag) ||
           (next && strpbrk(next, "0123456789") && !next[strspn(next, "0123456789.")]);
}

#endif
