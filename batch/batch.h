/* batch.h: carries out a plan: brings each output up to date, through the cache. */
#ifndef SPVMILL_BATCH_BATCH_H
#define SPVMILL_BATCH_BATCH_H

#include "batch/outputs.h"
#include "batch/pool.h"
#include "batch/progress.h"
#include "batch/store.h"
#include "batch/supervisor.h"

struct batch_options {
    const char *cache, *label;
    bool no_cache, dry_run, prune, show_progress;
};

/* What was done for a job, by this process or by one that crashed before it. */
enum job_mark { JOB_COMPUTED = 1 << 0, JOB_WRITTEN = 1 << 1 };

/* A job's state. A survey of the two files' stat fills in the first part. */
struct task {
    struct file_record record; /* from the cache; with no `result` it knows at most the input */
    uint64_t input_stamp, output_stamp;
    uint64_t input_identity, output_identity; /* 0 if there is no such file */
    uint64_t input_size, output_size;
    bool output_is_link, output_is_folder;
    bool in_place; /* the output is the input */

    bool starved; /* of memory, so it is to be tried again alone */
    bool done;
    bool changed;       /* the output was written or removed, or would be in a dry run */
    const char *reason; /* why there was work to do, or NULL */
};

/* A file that an earlier run wrote, and that is not an output of this one. */
struct orphan {
    const char *path, *input;
    struct file_record record;
    bool removed; /* or would be, in a dry run */
};

/* What each thread keeps from one job to the next. */
struct worker {
    struct optimizer optimizer;
    struct product product;
    struct buffer input, old_output, messages;
    struct string_store strings;
};

struct batch {
    /* The caller sets these. `marks` has a byte for each job, and is shared across a fork. */
    const struct batch_options *options;
    const struct plan *plan;
    struct pool *pool;
    struct watch *watch;
    unsigned char *marks;

    /* What came of it. `tasks` and `shaders` have one for each job. */
    struct task *tasks;
    shader_list shaders;
    LIST(struct orphan) orphans;
    struct run run;
    bool prune_failed;

    struct hash build;
    struct hash *pipeline_keys; /* with the build's identity in them */
    struct outputs outputs;
    struct store *store;
    struct worker *workers;
    struct progress progress;
    struct id_map input_identities, input_paths; /* built when they are first needed */
    struct string_store strings;
    bool last_round;
    bool alone; /* the job at work is the only one, and the other threads hold no memory */
    atomic_bool warned_of_labels;
};

/* `start` is when the run began, by CLOCK_REALTIME. False, after saying why, if nothing could be
 * done. Free it either way. */
bool batch_run(struct batch *batch, int64_t start);
void batch_free(struct batch *batch);

/* For the files that do its parts */

static inline struct hash batch_key(const struct batch *batch, const struct job *job,
                                    struct hash input_hash)
{
    return hash_pair(input_hash, batch->pipeline_keys[job->pipeline]);
}

static inline uint32_t batch_build_id(const struct batch *batch)
{
    return (uint32_t)hash_id(batch->build);
}

/* survey.c: loads the records, and finishes each job for which the files' stat shows no change.
 * False, after saying why, if an output would replace an input that it must not. */
bool batch_survey(struct batch *batch);

/* Takes the stat of a job's two files. */
void batch_survey_job(struct batch *batch, size_t n);

/* 1 + a job, of any shard, whose input is the file at this path in the folder of outputs; or 0. */
size_t batch_find_input(struct batch *batch, const char *path, uint64_t identity, bool is_link);

/* Ends a job. The shader's paths, and whether it was computed or cached, are filled in here. */
void batch_finish(struct batch *batch, size_t n, struct shader shader);

/* task.c: does a job. It may be left for the last round, after what is pending has been stored. */
void batch_do_job(struct batch *batch, size_t thread, size_t n);

/* prune.c: these come before the jobs, and after them. */
void batch_prune_files(struct batch *batch);
void batch_prune_folders(struct batch *batch);

#endif
