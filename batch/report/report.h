/* report.h: a run as a report sees it, what is worked out from it, and the ways to write it.
 *
 * doc/reports.md defines each figure. A figure that cannot be had is UNKNOWN.
 */
#ifndef SPVMILL_BATCH_REPORT_REPORT_H
#define SPVMILL_BATCH_REPORT_REPORT_H

#include "batch/pool.h"
#include "cache/report.h"
#include "spvmill.h"

extern const char *const metric_names[METRIC_COUNT];

/* Snapshots: load.c, measure.c */

struct row {
    struct shader shader;
    struct hash input_hash;
    const struct pipeline_entry *pipeline; /* NULL if the input could not be read */
    const char *stage;                     /* or NULL */
    int64_t output;                        /* its id; 0 unless the pipeline's result was written */
    int64_t nanoseconds, instructions_in;
    int64_t values[METRIC_COUNT];
};

/* Rows that their owner may reorder. */
typedef LIST(const struct row *) row_list;

/* What a pass or a folding rule did, over all rows. */
struct tally {
    const char *name;
    int64_t nanoseconds, instructions_removed, modules_changed; /* of a pass */
    int64_t hits;                                               /* of a rule */
};

struct tallies {
    struct tally *at; /* in the order in which they were first met */
    size_t count, capacity;
    struct id_map places; /* 1 + the place, by the hash of the name */
};

struct failure {
    const struct row *row;
    int64_t item;         /* in the queue, or 0 */
    const char *state;    /* of that item, or NULL */
    const char *assembly; /* of the reduced module, if there is one and it can be decoded */
    int64_t reduced_bytes;
};

struct snapshot {
    struct run_entry entry;
    LIST(struct row) rows; /* by path; or one shader's, by run */
    struct tallies passes, rules;
    LIST(struct pipeline_entry *) pipelines;
    LIST(struct failure) failures;
    size_t metric_count; /* the rows have the metrics below this one */

    struct string_store strings;
    struct tallies stages; /* only their names */
    struct id_map pipeline_places;
};

/* False if there is no such run. The snapshot starts zeroed, and is to be freed either way.
 * With `tallied`, passes and rules are added up too. */
bool snapshot_load(struct snapshot *snapshot, struct cache *cache, int64_t run, bool tallied);

/* Adds one row. */
void snapshot_add(struct snapshot *snapshot, struct cache *cache, const struct shader *shader,
                  bool tallied);
void snapshot_find_failures(struct snapshot *snapshot, struct cache *cache);
void snapshot_free(struct snapshot *snapshot);

/* Gives the rows their costly metrics, working out and storing those that the cache lacks. No
 * transaction may be open. */
void snapshot_measure(struct snapshot *snapshot, struct cache *cache, struct pool *pool);

/* Summaries: summary.c */

/* The sums are over the shaders that have an output, so that "in" and "out" can be compared. */
struct group {
    const char *name;
    int64_t shaders, outputs, bytes_in, bytes_out, instructions_in, instructions_out, nanoseconds;
};

typedef LIST(struct group) group_list;

enum ranking { RANK_LARGEST, RANK_LEAST_SHRUNK, RANK_SLOWEST, RANKING_COUNT };

struct duplicate {
    const struct row *const *rows; /* by path */
    size_t count;
    int64_t spare_bytes; /* of all but one */
};

struct summary {
    struct group total;
    group_list folders, stages; /* the largest first */
    int64_t sums[METRIC_COUNT], maxima[METRIC_COUNT];
    int64_t unavailable[METRIC_COUNT]; /* outputs that lack the metric */
    int64_t hits, nanoseconds_saved;
    row_list rankings[RANKING_COUNT];
    LIST(struct duplicate) duplicates; /* those with most to spare first */
    row_list by_output;
    struct string_store strings;
};

/* Each ranking gets `top` rows at most. Also sorts the tallies. */
void summary_build(struct summary *summary, struct snapshot *snapshot, size_t top);
void summary_free(struct summary *summary);

/* Passes by time, and rules by hits. Nothing can be added afterwards. */
void tallies_sort(struct tallies *tallies);

/* Comparisons: compare.c */

enum outcome { HURT, HELPED, LOST, GAINED, UNAVAILABLE, UNCHANGED, OUTCOME_COUNT };
enum cause {
    CAUSE_INPUT,
    CAUSE_FLAGS,
    CAUSE_BUILD,
    CAUSE_NEW,
    CAUSE_REMOVED,
    CAUSE_OTHER,
    CAUSE_COUNT
};

extern const char *const outcome_names[OUTCOME_COUNT], *const cause_names[CAUSE_COUNT];

struct change {
    const char *path;
    const struct row *old_row, *new_row; /* either may be NULL */
    int64_t before, after;
    double percent; /* if it was helped or hurt; infinite if it grew from 0 */
    enum outcome outcome;
    enum cause cause;
};

/* Of the percentages by which shaders were helped, or hurt. */
struct spread {
    double least, median, mean, most;
};

/* Over the shaders that have the metric in both runs. */
struct shift {
    int64_t shaders, before, after, helped, hurt;
};

struct comparison {
    enum metric metric;
    LIST(struct change) changes[UNCHANGED]; /* by outcome; the greatest first, then by path */
    struct shift shifts[METRIC_COUNT];
    struct shift by_cause[CAUSE_COUNT]; /* in `metric`, of those that were helped or hurt */
    struct spread spreads[HELPED + 1];  /* by outcome */
};

void comparison_build(struct comparison *comparison, const struct snapshot *old_run,
                      const struct snapshot *new_run, enum metric metric);
void comparison_free(struct comparison *comparison);

double percent_change(int64_t before, int64_t after);

/* The whole */

struct report {
    struct snapshot run;
    struct summary summary;
    run_list trend;
    bool compares;
    struct snapshot against;
    struct comparison comparison;
};

/* One shader of a run, and the same path in the runs up to it. */
struct shader_report {
    struct snapshot history; /* its tallies are those of its last row */
    run_list runs;           /* one for each row */
};

/* shader.c. False if the run has no shader with this output or input. */
bool shader_report_load(struct shader_report *report, struct cache *cache, int64_t run,
                        const char *name);

/* NULL unless it failed in that run. */
const struct failure *shader_report_failure(const struct shader_report *report);

/* Budgets: budget.c. These name the offenders on stderr. */

enum budget_verdict { BUDGET_KEPT, BUDGET_UNCHECKED, BUDGET_BROKEN };

enum budget_verdict budget_of_growth(const struct report *report, double percent);
enum budget_verdict budget_of_bytes(const struct report *report, int64_t byte_size);

/* Formats, each of which appends to `out` */

struct text_layout {
    size_t top;   /* rows of a list, at most */
    size_t width; /* of the terminal, or 0 */
};

void text_of_report(struct buffer *out, const struct report *report, struct text_layout layout);
void text_of_shader(struct buffer *out, const struct shader_report *report,
                    struct text_layout layout);
void text_of_runs(struct buffer *out, const run_list *runs, struct text_layout layout);

/* With `compact`, a long list is an array of arrays, the first of which names the columns. */
void json_of_report(struct buffer *out, const struct report *report, bool compact);
void json_of_shader(struct buffer *out, const struct shader_report *report);
void json_of_runs(struct buffer *out, const run_list *runs);

void csv_of_report(struct buffer *out, const struct report *report);
void csv_of_shader(struct buffer *out, const struct shader_report *report);
void csv_of_runs(struct buffer *out, const run_list *runs);

void html_of_report(struct buffer *out, const struct report *report);

#endif
