/* report.h: what reports ask of the cache, and the metrics that they leave in it. */
#ifndef SPVMILL_CACHE_REPORT_H
#define SPVMILL_CACHE_REPORT_H

#include "cache/history.h"

/* Of an output. A run stores the first two; the rest are the columns of the table `metrics`. */
enum metric {
    METRIC_BYTES,
    METRIC_INSTRUCTIONS,
    METRIC_COMPRESSED,
    METRIC_ARITHMETIC,
    METRIC_MEMORY,
    METRIC_TEXTURE,
    METRIC_BRANCH,
    METRIC_BLOCKS,
    METRIC_LOOPS,
    METRIC_FUNCTIONS,
    METRIC_REGISTERS,
    METRIC_COUNT,
    FIRST_COSTLY_METRIC = METRIC_COMPRESSED,
};

enum { UNKNOWN = -1 }; /* in place of a figure */

/* These give a run's id, or 0. `out` is a resolved path, or NULL for any. */
int64_t cache_latest_run(struct cache *cache, const char *out);

/* The last complete run before `run` with the same folder and shard. */
int64_t cache_previous_run(struct cache *cache, int64_t run);

/* The latest with this label. One with the folder and shard of the run `near` comes first, and
 * `near` itself last. */
int64_t cache_labelled_run(struct cache *cache, const char *label, const char *out, int64_t near);

struct run_entry {
    struct run run;
    struct run_totals totals;
};

typedef LIST(struct run_entry) run_list;

/* Appends the runs into `out`, oldest first. */
void cache_list_runs(struct cache *cache, const char *out, run_list *runs,
                     struct string_store *strings);

/* Appends the last `most` runs up to `run` that have its folder and shard, oldest first. */
void cache_runs_up_to(struct cache *cache, int64_t run, size_t most, run_list *runs,
                      struct string_store *strings);

/* The strings may be NULL, and last for the visit. */
struct result_statistics {
    struct hash input_hash;
    int64_t pipeline, output; /* ids; `output` is 0 if the pipeline gave none */
    int64_t nanoseconds, instructions_in, instructions_out;
    const char *stage, *passes, *rules;
};

typedef void statistics_visitor(void *user, const struct result_statistics *statistics);

/* Does nothing if there is no such result. */
void cache_visit_statistics(struct cache *cache, int64_t result, statistics_visitor *visit,
                            void *user);

struct pipeline_entry {
    int64_t id;
    const char *flags, *version, *build; /* the flags with spaces between them; "" if unknown */
};

struct pipeline_entry cache_get_pipeline(struct cache *cache, int64_t id,
                                         struct string_store *strings);

/* These read and write the costly metrics, each at its enum metric in `values`. */
bool cache_get_metrics(struct cache *cache, int64_t output, int64_t values[METRIC_COUNT]);
void cache_put_metrics(struct cache *cache, int64_t output, const int64_t values[METRIC_COUNT]);

/* The id of the queue's item for a result, or 0. `reduced` is left empty until it is done. */
int64_t cache_get_reproducer(struct cache *cache, int64_t result, const char **state,
                             struct buffer *reduced, struct string_store *strings);

#endif
