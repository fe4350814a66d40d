/* process.h: runs another program, without a shell and under a time limit. */
#ifndef SPVMILL_BATCH_PROCESS_H
#define SPVMILL_BATCH_PROCESS_H

#include <stdatomic.h>

#include "util/memory.h"

struct ending {
    enum {
        ENDED_BY_EXIT,   /* `number` is the status */
        ENDED_BY_SIGNAL, /* `number` is the signal */
        ENDED_LATE,
        ENDED_UNWANTED,
        NEVER_STARTED, /* `number` is an errno value */
    } how;
    int number;
};

/* `words` ends with NULL, and the first is looked for in $PATH. The program reads nothing, and the
 * last part of its stdout and stderr goes to `output`. When it ends, time is up, the pools are
 * interrupted or *unwanted is set, its whole process group is killed. */
struct ending process_run(char *const *words, unsigned seconds, const atomic_bool *unwanted,
                          struct buffer *output);

/* Such as "exited with status 1". The caller frees it. */
char *ending_text(struct ending ending);

#endif
