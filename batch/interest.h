/* interest.h: reduces a module under one of the program's tests of interest. */
#ifndef SPVMILL_BATCH_INTEREST_H
#define SPVMILL_BATCH_INTEREST_H

#include <regex.h>

#include "batch/pipeline.h"
#include "batch/pool.h"

enum interest {
    INTEREST_SAME_RULE,
    INTEREST_OPT_FAILS,  /* the pipeline still goes wrong, and in the same way */
    INTEREST_PEER_FAILS, /* the command still ends as it does on the input, which is badly */
    INTEREST_SCRIPT,     /* the command exits with 0 */
};

struct reduction_request {
    enum interest interest;
    const struct pipeline *pipeline; /* its flags also say what is valid */
    struct pool *pool;

    /* The candidate's path is added at the end, or with INTEREST_PEER_FAILS stands for each {}. */
    const string_list *command;
    const regex_t *match; /* what the command must print, or NULL */
    unsigned seconds;
    const char *prefix; /* of the candidates' files, which are then kept; or NULL */

    size_t step_limit;
    uint32_t target_function;
    bool fail_on_validation_error, show_progress;
};

struct reduction_outcome {
    /* SPVMILL_BAD_OPTION also stands for a test that cannot be run. */
    spvmill_status status;
    spvmill_reduction_end end;
    size_t steps;
    struct buffer module;   /* the best so far, which may be there despite the status */
    struct buffer messages; /* why not, unless the status is SPVMILL_OK */
};

/* It stops early if the pools are interrupted. The caller frees the outcome's buffers. */
struct reduction_outcome reduce_file(const struct reduction_request *request,
                                     const struct buffer *file);

#endif
