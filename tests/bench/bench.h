/* bench.h: what the rows of the benchmark share. Times are in seconds. */
#ifndef SPVMILL_TESTS_BENCH_BENCH_H
#define SPVMILL_TESTS_BENCH_BENCH_H

#include "support/corpus.h"

/* The sets of inputs that a row reports on. All but the last are of the corpus. */
enum part { PART_ALL, PART_HELD_ASIDE, PART_SMALL, PART_LARGE, PART_OWN, PART_COUNT };

enum {
    SMALL_BYTES = 2000,
    LARGE_BYTES = 200 * 1000,
    SETTLING_SECONDS = 3, /* after which a file's times are trusted */
};

struct input {
    const char *name;
    spvmill_module module;
    bool is_in[PART_COUNT];
};

struct bench {
    struct arena arena, scratch;
    spvmill_context *ctx;
    corpus_list entries;      /* valid binaries */
    VEC(struct input) inputs; /* the same, and then our own shapes */
    string_list rows;         /* those that were asked for; empty for all */
    bool is_sample;
    bool is_for_tuning; /* leaves out what is held aside */
    uint32_t rounds;
    const char *shape;         /* only the shapes whose names contain it */
    const char *spvmill;       /* the program */
    const char *peer_programs; /* their folder */
    const char *folder;        /* for files, and removed at the end */
    const char *trees[PART_COUNT];
    uint32_t outputs_named;
};

struct cost {
    double cpu, wall;
};

/* main.c */
bool is_chosen(const struct bench *b, const char *row);

/* inputs.c */

/* Fills in `entries` and `inputs`, with a sample of the modules whose paths contain `substring`. */
void choose_inputs(struct bench *b, const char *substring, uint32_t sample, uint32_t seed);

/* A folder with the inputs of a part, whose files have settled; NULL if the part is empty. */
const char *tree_of(struct bench *b, enum part part);
const char *input_path(struct bench *b, const struct input *input);

/* The corpus's inputs, the largest first. */
const struct input **inputs_by_size(struct bench *b);

/* shapes.c */

/* The name of our own shape number n, or NULL past the last. */
const char *shape_name(uint32_t n);

/* At 100 percent it has about 100 KB. */
spvmill_module shape_module(struct arena *arena, uint32_t n, uint32_t percent);

/* measure.c */

double cpu_seconds(void);
double wall_seconds(void);
double median(double *values, uint32_t count); /* sorts them */

/* Returns the CPU time of one library call, or 0 if that fails. */
typedef double timed_call(struct bench *b, const void *how, spvmill_module module);

struct side {
    timed_call *call;
    const void *how;
    double *seconds; /* by input; 0 also if the call crashed */
};

struct side make_side(struct bench *b, timed_call *call, const void *how);

/* Times the sides on one round's share of the inputs, in a child process. They take short turns, so
 * that all meet the same load on the machine. */
void take_turns(struct bench *b, const struct side *sides, uint32_t side_count, uint32_t round);

/* Runs a command with tabs between its words, and drops its stdout. It must succeed. */
PRINTF_LIKE(2) struct cost must_run(struct bench *b, const char *format, ...);
/* The same, but a failure gives a cost of 0, and stderr is dropped too. */
PRINTF_LIKE(2) struct cost try_run(struct bench *b, const char *format, ...);

const char *work_path(struct bench *b, const char *name);
void remove_tree(const char *path);

/* A name that is not in use. What has such a name stays until remove_outputs, since a file system
 * is slow to make files where it has just removed some. */
const char *new_output(struct bench *b);
void remove_outputs(struct bench *b);

/* Frees their memory for the next run. A virtual machine's host must supply any that is fresh, and
 * more threads do not hasten that. */
void empty_outputs(struct bench *b);

/* Those of "spvmill run". They have --strict, since a fallback would be a short cut. */
const char *run_arguments(struct bench *b, const char *cache, const char *out, const char *flags,
                          const char *input);

/* table.c */

struct score {
    double ours[PART_COUNT], theirs[PART_COUNT];
};

void score_add(struct score *score, const struct input *input, double ours, double theirs);

void print_heading(void);
PRINTF_LIKE(5)
void print_row(const char *name, double ours, double theirs, double target, const char *note, ...);

/* A row for the corpus, one for what is held aside, and the ratios of the other parts. */
void print_score(const char *name, const struct score *score, double target, const char *note);

/* library_rows.c */
timed_call peer_validation, peer_passes, our_passes;
spvmill_options *unchecked_options(struct bench *b, const char *flags);
void print_library(struct bench *b, const struct side *ours, const struct side *theirs);
void row_text(struct bench *b);

/* job_rows.c */
void rows_of_performance_recipe(struct bench *b);
void row_size_recipe(struct bench *b);

/* process_rows.c */
void row_process(struct bench *b);
void row_memory(struct bench *b);

/* Each of these has a file of its own. */
void row_flags(struct bench *b);
void row_growth(struct bench *b);
void row_no_op(struct bench *b);
void row_specialize(struct bench *b);
void row_threads(struct bench *b);

#endif
