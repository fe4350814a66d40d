/* trial.h: one flag on one module, on both sides, and what is said of many such trials. */
#ifndef SPVMILL_TESTS_FLAGS_TRIAL_H
#define SPVMILL_TESTS_FLAGS_TRIAL_H

#include "flags/effects.h"
#include "support/corpus.h"
#include "support/memo.h"

struct subject {
    const char *name;
    const char *flags;
    const char *preparation;     /* the peer's flags that make the input, or NULL */
    const char *program;         /* the spirv-opt that has the flag, if the library has not */
    const struct effect *effect; /* or NULL */
    spvmill_options *options;
    spvmill_options *second_try; /* or NULL */
};

/* How our side ended. */
enum ending {
    ENDING_FINE,
    ENDING_BOTH_REFUSE, /* we give an error, and the peer no valid result */
    ENDING_REFUSED,     /* we give an error, and the peer a valid result */
    ENDING_CRASH,
    ENDING_FALLBACK,
    ENDING_INVALID, /* spirv-val rejects our result, and not the peer's */
    ENDING_COUNT,
    ENDING_FIRST_BUG = ENDING_CRASH,
};

struct outcome {
    bool is_done;
    bool is_left_out;    /* the peer has no right result */
    bool by_peer, by_us; /* who has the effect */
    bool needed_second_try;
    bool as_much; /* our measure is as good as the peer's, or where it is a hash, the same */
    enum ending ending;
    char message[200];
};

struct comparison {
    struct arena arena, scratch;
    spvmill_context *ctx;
    spvmill_options *plain;
    struct memo memo;
    corpus_list entries; /* the smallest first */
    VEC(struct subject) subjects;
    struct outcome *outcomes; /* by entry, then by subject */
    const char *folder;       /* where modules are saved, or NULL */
    bool saves_all;           /* that we change, and not only those that are listed */
    uint32_t list_length;
    double least_share; /* in percent */

    struct arena held; /* the input that the last trial had */
    const struct corpus_entry *held_entry;
    const char *held_preparation;
    spvmill_module held_input;
};

/* trial.c */
void run_trials(struct comparison *c);

/* report.c. Returns whether all is well. */
bool report(struct comparison *c);

#endif
