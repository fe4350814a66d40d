/* memo.h: SPIRV-Tools' verdicts, remembered in a file because they are slow to get. */
#ifndef SPVMILL_TESTS_VERDICTS_MEMO_H
#define SPVMILL_TESTS_VERDICTS_MEMO_H

#include <stdio.h>

#include "base/map.h"
#include "support/files.h"

/* A zeroed one remembers nothing. */
struct memo {
    FILE *file;
    struct map known; /* 1 + a place in `messages`, by the hash of a question */
    string_list messages;
};

/* Reads the verdicts in this file, and will add new ones to it. Processes may share it. */
void memo_open(struct memo *memo, struct arena *arena, const char *path);

/* As peer_validate, but the message is one line. */
const char *memo_validate(const struct memo *memo, struct arena *arena, const char *env,
                          spvmill_module module);

#endif
