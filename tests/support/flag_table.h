/* flag_table.h: the flags of spirv-opt that ../shared/flags.tsv lists, and the input for each. */
#ifndef SPVMILL_TESTS_SUPPORT_FLAG_TABLE_H
#define SPVMILL_TESTS_SUPPORT_FLAG_TABLE_H

#include "support/files.h"

/* What the peer does to a module first, for a flag that does most on SSA form. */
#define TO_SSA_FORM                                                                  \
    "--merge-return --inline-entry-points-exhaustive --convert-local-access-chains " \
    "--ssa-rewrite --eliminate-dead-code-aggressive"

struct flag_row {
    const char *name;    /* without its dashes */
    const char *example; /* as on a command line */
    const char *kind;    /* "recipe", "optimising", "transforming" or "setting" */
    bool wants_ssa;
    bool needs_old_peer; /* only SPIRV-Tools 2023.1 has it */
};

typedef VEC(struct flag_row) flag_table;

/* Without the shared folder, ends the test as skipped. */
flag_table flag_table_read(struct arena *arena);

#endif
