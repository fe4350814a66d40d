/* plan.h: what a run is to do: each output, with its input and its pipeline. */
#ifndef SPVMILL_BATCH_PLAN_H
#define SPVMILL_BATCH_PLAN_H

#include "batch/pipeline.h"
#include "batch/walk.h"

struct job {
    const char *output; /* relative to the plan's `out`, and inside it */
    const char *input;
    uint64_t source; /* an id of the folder, manifest or file that the user named */
    uint32_t pipeline, folder;
    int folder_error; /* if it is not 0, the input is a folder that could not be listed */
};

struct plan_request {
    const string_list *operands, *flags;
    struct pool *pool; /* to list folders with */
    const char *manifest;
    const char *out; /* NULL, with `in_place`, for the folder that holds the inputs */
    struct selection selection;
    bool in_place;
    uint32_t shard, shard_count;
};

struct plan {
    const struct plan_request *request;
    char *out; /* resolved */
    char *working_folder;
    LIST(struct job) jobs;           /* in the order of strcmp on their outputs */
    LIST(struct pipeline) pipelines; /* without their options, which take much memory */
    string_list folders;             /* that hold outputs, relative to `out`, which itself is "." */
    string_list dependencies;        /* the folders, manifests, flag files and next stages */
    struct id_map sources;           /* 1 for each whose inputs are all known */
    struct next_stages next_stages;  /* of all the pipelines */
    size_t passed_over;
    size_t all_job_count; /* in `jobs.at` those of the other shards follow the run's own */

    struct id_map pipeline_numbers; /* by a hash of the flags, 1 + a place in `pipelines` */
    struct string_store strings;
};

/* On an error it says why, and returns false. Free it either way. */
bool plan_make(struct plan *plan, const struct plan_request *request);
void plan_free(struct plan *plan);

/* Whether this output falls to the run's shard. */
bool plan_covers(const struct plan *plan, const char *output);

/* For manifest.c */

/* Finds or adds the pipeline of these expanded flags. Errors are blamed on `file`, if any. */
bool plan_add_pipeline(struct plan *plan, const string_list *flags, const char *file,
                       uint32_t *number);

/* Adds a job like `job`; or for a folder, one for each module in it, below `job`'s output. */
void plan_add(struct plan *plan, struct job job, bool input_is_folder);

bool manifest_read(struct plan *plan, const char *path, uint64_t source,
                   const string_list *command_flags);

#endif
