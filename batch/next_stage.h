/* next_stage.h: the modules that --next-stage names. */
#ifndef SPVMILL_BATCH_NEXT_STAGE_H
#define SPVMILL_BATCH_NEXT_STAGE_H

#include <sys/stat.h>

#include "spvmill.h"
#include "util/hash.h"
#include "util/memory.h"

/* A file as it was when it was first named, so that a key and its result cannot disagree. */
struct next_stage {
    char *path;
    int error; /* why it cannot be read; or 0 */
    struct buffer content;
    struct hash hash;
};

/* Each file once, however many pipelines name it. A zeroed one is empty. */
struct next_stages {
    LIST(struct next_stage *) files;
    struct id_map places;     /* by a hash of the path: 1 + a place in `files` */
    struct id_map identities; /* of those that were read */
};

/* It lasts as long as `stages`. */
const struct next_stage *next_stages_get(struct next_stages *stages, const char *path);

/* Whether this file is one of them. */
bool next_stages_hold(const struct next_stages *stages, const struct stat *info);

void next_stages_free(struct next_stages *stages);

/* The library's flag that stands for it, which the caller frees. `rules` are what it is validated
 * by. If it will not do, returns NULL and appends why to `messages`. */
char *next_stage_flag(const struct next_stage *stage, spvmill_context *ctx,
                      const spvmill_options *rules, struct buffer *messages);

#endif
