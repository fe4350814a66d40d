/* memo.h: SPIRV-Tools' verdicts and results, remembered in files because they are slow to get. */
#ifndef SPVMILL_TESTS_SUPPORT_MEMO_H
#define SPVMILL_TESTS_SUPPORT_MEMO_H

#include <stdio.h>

#include "base/map.h"
#include "support/files.h"

/* A zeroed one remembers nothing. */
struct memo {
    struct arena *arena;
    const char *path;
    FILE *file;
    long bytes_read;
    struct map known; /* 1 + a place in `answers`, by the hash of a question */
    string_list answers;
    uint64_t *asking; /* the question that the peer is working on, or 0; isolated jobs share it */
};

/* The answers are in the file `path`, and modules in the folder `path`.modules. Processes may share
 * them, if they have the same peer. */
void memo_open(struct memo *memo, struct arena *arena, const char *path);

/* As peer_validate, but the message is one line. */
const char *memo_validate(struct memo *memo, struct arena *arena, const char *env,
                          spvmill_module module);

/* As peer_optimize without validation, for a memo that is open. `program` is a spirv-opt to run in
 * place of the library, or NULL. */
spvmill_module memo_optimize(struct memo *memo, struct arena *arena, const char *program,
                             const char *flags, spvmill_module module);

/* For an isolated job that was lost. If the peer was at work, returns true and remembers that as
 * its failure, so that the job can be run again. */
bool memo_blames_peer(struct memo *memo, const char *how);

#endif
