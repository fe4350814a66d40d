/* bench.h: what the rows of the benchmark share. Times are in seconds. */
#ifndef SPVMILL_TESTS_BENCH_BENCH_H
#define SPVMILL_TESTS_BENCH_BENCH_H

#include "support/corpus.h"

struct bench {
    struct arena arena, scratch;
    spvmill_context *ctx;
    corpus_list entries; /* valid binaries */
    bool is_sample;
    uint32_t repeats;
    const char *shape;         /* only the shapes whose names contain it */
    const char *spvmill;       /* the program */
    const char *peer_programs; /* their folder */
    const char *folder;        /* for files, and removed at the end */
    double *peer_seconds[2];   /* of -O and of -Os by entry, once measured */
};

struct cost {
    double cpu, wall;
};

/* measure.c */

double cpu_seconds(void);
double median(double *values, uint32_t count); /* sorts them */

/* Has `measure` time each entry, in a child process. An entry on which it crashes gets 0. */
typedef double measure_module(struct bench *b, const void *how, spvmill_module module);
double *measure_entries(struct bench *b, measure_module *measure, const void *how);

/* Runs a command with tabs between its words, and drops its stdout. It must succeed. */
PRINTF_LIKE(2) struct cost must_run(struct bench *b, const char *format, ...);
/* The same, but a failure gives a cost of 0, and stderr is dropped too. */
PRINTF_LIKE(2) struct cost try_run(struct bench *b, const char *format, ...);

const char *entry_path(struct bench *b, const struct corpus_entry *entry);
const char *work_path(struct bench *b, const char *name);
void remove_tree(const char *path);

void print_heading(void);
PRINTF_LIKE(5)
void print_row(const char *name, double ours, double theirs, double target, const char *note, ...);

/* library_rows.c */
double peer_whole_job(struct bench *b, const void *flags, spvmill_module module);
double peer_validation(struct bench *b, const void *unused, spvmill_module module);
void row_library(struct bench *b);
void row_text(struct bench *b);

/* program_rows.c */
void row_job_performance(struct bench *b);
void row_job_size(struct bench *b);
void row_validate(struct bench *b);
void row_process(struct bench *b);
void row_specialize(struct bench *b);
void row_warm(struct bench *b);
void row_no_op(struct bench *b);
void row_threads(struct bench *b);
void row_memory(struct bench *b);

/* flag_rows.c */
void row_flags(struct bench *b);

/* growth.c */
void row_growth(struct bench *b);

#endif
