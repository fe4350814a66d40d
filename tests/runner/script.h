/* script.h: reads a pass test into its cases, runs and checks. doc/testing.md has the format. */
#ifndef SPVMILL_TESTS_RUNNER_SCRIPT_H
#define SPVMILL_TESTS_RUNNER_SCRIPT_H

#include "runner/match.h"

struct script_run {
    uint32_t line;
    const char *command;
    string_list flags; /* each with its value after "=" */
    bool must_fail, must_not_change;
    check_list checks;
};

struct script_case {
    const char *name;     /* "" in a file without CASE lines */
    const char *assembly; /* other cases' lines are left empty, so line numbers hold */
    string_list needs;    /* what REQUIRES lines name */
    VEC(struct script_run) runs;
};

struct script {
    VEC(struct script_case) cases;
    const char *error; /* "LINE: CAUSE" if the file is malformed, otherwise NULL */
};

struct script script_read(struct arena *arena, const char *text);

#endif
