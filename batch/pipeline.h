/* pipeline.h: from a list of flags to the library's options. */
#ifndef SPVMILL_BATCH_PIPELINE_H
#define SPVMILL_BATCH_PIPELINE_H

#include "batch/flags.h"
#include "batch/next_stage.h"

struct pipeline {
    string_list flags;        /* the library's, and --next-stage */
    spvmill_options *options; /* without --next-stage, which pipeline_options adds */
    struct hash key;          /* of all in the flags and their files that can change a result */
    int64_t flags_id;         /* the same without the files */
    LIST(const struct next_stage *) next_stages; /* in the order of their flags */
    struct next_stages own_files;                /* unless they are shared */
    bool strict, keep_invalid, print_all, time_report;
};

/* Takes expanded flags. With `default_recipe`, that is added if they name no pass. On an error it
 * says why, blaming `file` unless that is NULL, and returns false. Free it either way. */
bool pipeline_init(struct pipeline *pipeline, const string_list *flags, const char *default_recipe,
                   const char *file);

/* The same for one of many pipelines, whose next stages are kept in `files`. */
bool pipeline_init_sharing(struct pipeline *pipeline, const string_list *flags,
                           const char *default_recipe, const char *file, struct next_stages *files);
void pipeline_free(struct pipeline *pipeline);

/* Makes the options anew, with `extra_flag` after the others unless that is NULL. If a next stage
 * will not do, returns NULL and appends why to `messages`. */
spvmill_options *pipeline_options(const struct pipeline *pipeline, spvmill_context *ctx,
                                  const char *extra_flag, struct buffer *messages);

/* The flags, one on each line. The caller frees it. */
char *pipeline_text(const struct pipeline *pipeline);

/* The same with each next stage's inputs in place of its path, so that no file is needed. */
char *pipeline_standalone_text(const struct pipeline *pipeline);

enum delivery { DELIVER_NOTHING, DELIVER_RESULT, DELIVER_INPUT };

/* What a module with this verdict has for an output. Appends the verdict's messages to `messages`,
 * as they read under --strict and --keep-invalid. */
enum delivery pipeline_delivery(const struct pipeline *pipeline, spvmill_status status,
                                const char *verdict_messages, struct buffer *messages);

#endif
