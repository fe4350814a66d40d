/* match.h: matches a series of checks against a text. doc/testing.md has the rules. */
#ifndef SPVMILL_TESTS_RUNNER_MATCH_H
#define SPVMILL_TESTS_RUNNER_MATCH_H

#include "support/files.h"

enum check_kind { CHECK_PLAIN, CHECK_NEXT, CHECK_SAME, CHECK_NOT, CHECK_DAG };

struct check {
    enum check_kind kind;
    const char *pattern;
    uint32_t line;
};

typedef VEC(struct check) check_list;

/* NULL if all hold. Otherwise "LINE: CAUSE", and the text with the place marked. */
const char *match_checks(struct arena *arena, const check_list *checks, const char *text);

#endif
