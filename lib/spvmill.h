/* spvmill.h: validate, optimise, reduce, assemble and disassemble SPIR-V modules.
 *
 * The library reads no files, starts no threads and has no global state. One thread at a time may
 * use a context; any number may share options that none of them changes.
 *
 * Whatever a call hands out (words, text, diagnostics, statistics) belongs to its context, and
 * lasts until the next call that returns a spvmill_status on that context. If it is that
 * call's input, it lasts as long as that call's results. Inputs are borrowed and never written.
 * A module may be in either byte order; results are in the host's.
 */
#ifndef SPVMILL_H
#define SPVMILL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum spvmill_status {
    SPVMILL_OK,
    SPVMILL_FALLBACK,    /* our fault; the result is that of the transforming passes alone */
    SPVMILL_INVALID,     /* the input breaks a rule, or is not SPIR-V */
    SPVMILL_UNSUPPORTED, /* it declares something that this build's grammar lacks */
    SPVMILL_FAILED,      /* no right output can be made */
    SPVMILL_BAD_OPTION,
    SPVMILL_NO_MEMORY,
} spvmill_status;

/* Such as "0.1.0". It is static. */
const char *spvmill_version(void);

/* Contexts. A call on a context from within one of its callbacks is refused, with SPVMILL_FAILED.
 */

typedef struct spvmill_context spvmill_context;

/* NULL if there is no memory. A context keeps its memory between calls, so reuse it. */
spvmill_context *spvmill_context_create(void);
void spvmill_context_destroy(spvmill_context *ctx);

typedef enum spvmill_severity { SPVMILL_ERROR, SPVMILL_WARNING, SPVMILL_NOTE } spvmill_severity;

#define SPVMILL_NO_WORD SIZE_MAX

/* Its strings may hold any bytes of the input. */
typedef struct spvmill_diagnostic {
    spvmill_severity severity;
    const char *rule;        /* a stable id, such as "store-type" */
    const char *message;     /* the cause */
    size_t word;             /* where the instruction starts, or SPVMILL_NO_WORD */
    const char *instruction; /* as assembly text, or NULL */
    const char *file;        /* the source file that the module names, or NULL */
    uint32_t line, column;   /* in `file`, or in the assembler's input; 0 if unknown */
} spvmill_diagnostic;

/* The messages of the last call. Any status but SPVMILL_OK comes with at least one. */
const spvmill_diagnostic *spvmill_diagnostics(const spvmill_context *ctx, size_t *count);

/* Has each call give its messages to `consumer` too, before it returns. NULL stops it. */
typedef void spvmill_consumer(void *user, const spvmill_diagnostic *message);
void spvmill_consume_messages(spvmill_context *ctx, spvmill_consumer *consumer, void *user);

/* Options. A change that fails leaves them as they were. */

typedef struct spvmill_options spvmill_options;

/* The universal rules and no passes. NULL if there is no memory. */
spvmill_options *spvmill_options_create(void);
void spvmill_options_destroy(spvmill_options *options);

/* The same for a target environment, such as "vulkan1.3". With NULL, the diagnostics say why. */
spvmill_options *spvmill_options_create_for(spvmill_context *ctx, const char *environment);

/* Adds one flag of `spvmill opt` or `spvmill val`, with its value after "=": "-O",
 * "--target-env=vulkan1.3". Passes run in the order in which they are added. */
spvmill_status spvmill_options_add_flag(spvmill_context *ctx, spvmill_options *options,
                                        const char *flag);

/* Adds all of these flags, or none. A value may also be the next string, as on a command line. */
spvmill_status spvmill_options_add_flags(spvmill_context *ctx, spvmill_options *options,
                                         const char *const *flags, size_t count);

typedef enum spvmill_recipe {
    SPVMILL_RECIPE_PERFORMANCE,  /* -O */
    SPVMILL_RECIPE_SIZE,         /* -Os */
    SPVMILL_RECIPE_LEGALIZATION, /* --legalize-hlsl */
} spvmill_recipe;

/* `preserve_interface` adds --preserve-interface, which binds every pass of these options. */
spvmill_status spvmill_options_add_recipe(spvmill_context *ctx, spvmill_options *options,
                                          spvmill_recipe recipe, bool preserve_interface);

/* The name of pass or recipe number n, from 0, in the order in which they run; NULL past the last.
 * It lasts as long as the options. */
const char *spvmill_options_pass_name(const spvmill_options *options, size_t n);

typedef enum spvmill_flag_kind {
    SPVMILL_FLAG_RECIPE,       /* stands for several passes */
    SPVMILL_FLAG_OPTIMIZING,   /* a pass that is safe to leave out */
    SPVMILL_FLAG_TRANSFORMING, /* a pass that the user relies on */
    SPVMILL_FLAG_OPTIMIZER,    /* a setting of the optimiser */
    SPVMILL_FLAG_VALIDATOR,    /* a setting of the validator, which the optimiser obeys too */
} spvmill_flag_kind;

typedef struct spvmill_flag {
    const char *name;  /* with its dashes */
    const char *value; /* what it takes, such as "N"; in brackets if optional; NULL if nothing */
    spvmill_flag_kind kind;
    const char *help;
} spvmill_flag;

/* Flag number n, counted from 0, or NULL past the last. It is static. */
const spvmill_flag *spvmill_flag_at(size_t n);

/* Whether any pass or recipe was added, --specialize aside; and whether any step transforms. */
bool spvmill_options_have_passes(const spvmill_options *options);
bool spvmill_options_transform(const spvmill_options *options);

/* A text that is the same for two sets of options only if they give the same results and messages
 * in this build. It lasts until the options change. */
const char *spvmill_options_key(const spvmill_options *options);

/* Validation and optimisation */

/* SPVMILL_OK, SPVMILL_INVALID or SPVMILL_UNSUPPORTED, with a diagnostic for each error. */
spvmill_status spvmill_validate(spvmill_context *ctx, const spvmill_options *options,
                                const uint32_t *words, size_t word_count);

typedef struct spvmill_module {
    const uint32_t *words;
    size_t word_count;
} spvmill_module;

/* Validates a module, runs the passes, and validates the result. With SPVMILL_OK and
 * SPVMILL_FALLBACK *out is the result; otherwise it is empty. */
spvmill_status spvmill_optimize(spvmill_context *ctx, const spvmill_options *options,
                                const uint32_t *words, size_t word_count, spvmill_module *out);

/* For a caller who validates inputs and results by other means: spvmill_optimize then checks only
 * that this build can decode an input. The behaviour is UNDEFINED if an input, or the result of an
 * own pass, is not valid. A result has the same words as without this, but one that breaks a rule
 * comes with SPVMILL_OK too. No flag has this effect. */
spvmill_status spvmill_options_validate_elsewhere(spvmill_context *ctx, spvmill_options *options);

/* A pass of the caller's. It gets a valid module, and may point *module at other words, which stay
 * its own and are copied once it returns. It returns NULL, or why it failed. It is called once in
 * each spvmill_optimize, on that call's thread. */
typedef const char *spvmill_own_pass(void *user, spvmill_module *module);

/* Adds it as a transforming pass. If it fails, or its result is not valid, the status is
 * SPVMILL_FAILED. `name` is copied, and stands for the pass in statistics, messages and
 * spvmill_options_key. `user` must outlive the options. */
spvmill_status spvmill_options_add_own_pass(spvmill_context *ctx, spvmill_options *options,
                                            const char *name, spvmill_own_pass *pass, void *user);

/* What one pass did, over all the times that it ran. */
typedef struct spvmill_pass_statistics {
    const char *name; /* static, but for a caller's own pass */
    uint64_t nanoseconds;
    int64_t instructions_removed; /* negative if it added some */
    bool changed;
} spvmill_pass_statistics;

typedef struct spvmill_rule_statistics {
    const char *name; /* static */
    uint32_t hits;
} spvmill_rule_statistics;

/* Instructions are counted from the first OpFunction on, OpLine and OpNoLine aside. The passes'
 * `instructions_removed` add up to the difference. */
typedef struct spvmill_statistics {
    size_t instructions_in, instructions_out;
    const spvmill_pass_statistics *passes;
    size_t pass_count;
    const spvmill_rule_statistics *rules; /* the folding rules that fired */
    size_t rule_count;
} spvmill_statistics;

/* Of the last spvmill_optimize; all zero if it gave no result. */
const spvmill_statistics *spvmill_last_statistics(const spvmill_context *ctx);

/* Has spvmill_optimize call `observer` with the module before each pass, and with a NULL `pass`
 * after the last. The words last for that call, in which `ctx` must not be used. NULL stops it. */
typedef void spvmill_observer(void *user, const char *pass, spvmill_module module);
void spvmill_observe_passes(spvmill_context *ctx, spvmill_observer *observer, void *user);

/* Live inputs: what a shader takes from the stage before it */

enum { SPVMILL_LOCATION_COUNT = 128 };

/* For each location, a mask of its four 32-bit components, with x as the lowest bit. */
typedef struct spvmill_stage_inputs {
    uint32_t execution_model; /* SPIR-V's number */
    bool reads_all;           /* not every input can be placed, and the fields below say nothing */
    uint8_t declared[SPVMILL_LOCATION_COUNT], read[SPVMILL_LOCATION_COUNT];
    const uint32_t *built_ins; /* those that are read, by SPIR-V's numbers */
    size_t built_in_count;
} spvmill_stage_inputs;

typedef struct spvmill_live_inputs {
    const spvmill_stage_inputs *entry_points;
    size_t entry_point_count;
    const char *text; /* the same, for --next-stage-inputs and --eliminate-dead-output-stores */
} spvmill_live_inputs;

/* Validates a module under `options`, whose passes are not run, and finds the inputs that its
 * effects depend on. With any status but SPVMILL_OK, *out is all zero. */
spvmill_status spvmill_analyze_live_inputs(spvmill_context *ctx, const spvmill_options *options,
                                           const uint32_t *words, size_t word_count,
                                           spvmill_live_inputs *out);

/* Adds --next-stage with this module, which is analysed at once, under the options so far. With
 * several calls, the outputs that any of the modules reads are kept. */
spvmill_status spvmill_options_add_next_stage(spvmill_context *ctx, spvmill_options *options,
                                              const uint32_t *words, size_t word_count);

/* Register pressure. Each value that is live counts as one register, whatever its size. */

typedef enum spvmill_register_class {
    SPVMILL_REGISTER_BOOL,
    SPVMILL_REGISTER_INTEGER,
    SPVMILL_REGISTER_FLOAT,
    SPVMILL_REGISTER_VECTOR,
    SPVMILL_REGISTER_AGGREGATE, /* matrices, arrays and structs */
    SPVMILL_REGISTER_HANDLE,    /* pointers, images and whatever else is opaque */
    SPVMILL_REGISTER_CLASS_COUNT,
} spvmill_register_class;

typedef struct spvmill_registers {
    uint32_t total;
    uint32_t by_class[SPVMILL_REGISTER_CLASS_COUNT];
} spvmill_registers;

/* In `peak` each figure is the highest that it gets, so the classes may add up to more than the
 * total. */
typedef struct spvmill_liveness {
    spvmill_registers live_in, live_out, peak;
} spvmill_liveness;

/* Whether a loop should be split. It is called within spvmill_optimize, on that call's thread, and
 * must not use the context. `loop` lasts for the call. */
typedef bool spvmill_loop_criterion(void *user, const spvmill_liveness *loop);

/* Adds the pass --loop-fission with the caller's criterion. With `repeat`, the criterion is asked
 * about the results of a split too. `name` is copied, and stands for the criterion in
 * spvmill_options_key. `user` must outlive the options. */
spvmill_status spvmill_options_add_loop_fission(spvmill_context *ctx, spvmill_options *options,
                                                const char *name, spvmill_loop_criterion *criterion,
                                                void *user, bool repeat);

/* Reduction */

typedef enum spvmill_reduction_end {
    SPVMILL_REDUCTION_COMPLETE, /* no pass can gain any more */
    SPVMILL_REDUCTION_STEP_LIMIT,
    SPVMILL_REDUCTION_STOPPED, /* by a callback */
} spvmill_reduction_end;

typedef struct spvmill_reduction {
    spvmill_module module; /* the smallest interesting one so far */
    size_t steps;          /* the candidates that a test taking one at a time would have seen */
    spvmill_reduction_end end;
} spvmill_reduction;

#define SPVMILL_STOP SIZE_MAX

/* Returns the place of the first candidate that is interesting, `count` if none is, or
 * SPVMILL_STOP. It may try them all at once. The first call is about the input alone. */
typedef size_t spvmill_test(void *user, const spvmill_module *candidates, size_t count);

/* Called before each candidate is made, with the name of its pass. False stops the reduction. */
typedef bool spvmill_progress(void *user, const char *pass, const spvmill_reduction *so_far);

/* A zeroed one keeps an invalid module's failure. The callbacks run on the caller's thread and must
 * not use the context; what they are given lasts for the call. */
typedef struct spvmill_reducer {
    /* With NULL a candidate is interesting if its first error is like the input's, and it breaks no
     * rule that the input keeps. */
    spvmill_test *test;
    spvmill_progress *progress; /* or NULL */
    void *user;
    size_t width;             /* the most candidates for one call; the result is the same for any */
    size_t step_limit;        /* 0 for none */
    uint32_t target_function; /* the id of the only function to change, or 0 */
    /* Fail if the input is invalid, or if a pass that must keep a module valid does not. */
    bool fail_on_validation_error;
} spvmill_reducer;

/* Makes a module, which may be broken in any way, as small as it can while it stays interesting.
 * If it is valid under `options`, so is every candidate. SPVMILL_FAILED means that the input is not
 * interesting. With SPVMILL_OK out->module is the result, also of a reduction that was stopped. */
spvmill_status spvmill_reduce(spvmill_context *ctx, const spvmill_options *options,
                              const spvmill_reducer *reducer, const uint32_t *words,
                              size_t word_count, spvmill_reduction *out);

/* Metrics */

typedef struct spvmill_metrics {
    uint32_t arithmetic; /* with logic, comparisons, conversions and the mathematical sets */
    uint32_t memory;     /* loads, stores, copies and atomics */
    uint32_t texture;    /* instructions that sample, read, write or query an image */
    uint32_t branch;     /* conditional branches and switches */
    uint32_t blocks, loops, functions;
    uint32_t registers; /* the most that any one function has live at once */
} spvmill_metrics;

/* Measures a module, which may break the rules that --skip-validation lets pass. With any status
 * but SPVMILL_OK, *out is all zero. */
spvmill_status spvmill_measure(spvmill_context *ctx, const spvmill_options *options,
                               const uint32_t *words, size_t word_count, spvmill_metrics *out);

/* Assembly text */

enum {
    SPVMILL_AS_PRESERVE_NUMERIC_IDS = 1 << 0,
    /* A comment "; Version: 1.N" at the top of the text overrides the target environment. */
    SPVMILL_AS_VERSION_FROM_TEXT = 1 << 1,
};

/* The module gets the newest version of SPIR-V that the options' target environment takes. */
spvmill_status spvmill_assemble(spvmill_context *ctx, const spvmill_options *options,
                                const char *text, size_t length, unsigned flags,
                                spvmill_module *out);

enum {
    SPVMILL_DIS_RAW_ID = 1 << 0,
    SPVMILL_DIS_NO_HEADER = 1 << 1,
    SPVMILL_DIS_NO_INDENT = 1 << 2,
    SPVMILL_DIS_COLOR = 1 << 3,
    SPVMILL_DIS_OFFSETS = 1 << 4,
    SPVMILL_DIS_COMMENT = 1 << 5,
    SPVMILL_DIS_NESTED_INDENT = 1 << 6,
    SPVMILL_DIS_REORDER_BLOCKS = 1 << 7,
    SPVMILL_DIS_UNKNOWN_OPCODES = 1 << 8,
};

typedef struct spvmill_text {
    const char *chars; /* with a terminator */
    size_t length;
} spvmill_text;

/* The module need not be valid, only decodable. */
spvmill_status spvmill_disassemble(spvmill_context *ctx, const uint32_t *words, size_t word_count,
                                   unsigned flags, spvmill_text *out);

#ifdef __cplusplus
}
#endif

#endif
