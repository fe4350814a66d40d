/* pipeline.h: the passes that a user asked for, and running them on a module. */
#ifndef SPVMILL_PASSES_PIPELINE_H
#define SPVMILL_PASSES_PIPELINE_H

#include "ir/ir.h"

enum pass_id {
#define PASS(id, ...) PASS_##id,
#include "passes/passes.def"
#undef PASS
    PASS_COUNT,
};

/* See spvmill_options_add_loop_fission. */
struct fission_criterion {
    spvmill_loop_criterion *wants_split;
    void *user;
    bool repeats;
};

struct pipeline_step {
    enum pass_id pass;
    const char *value;                         /* what followed "=", or NULL */
    const struct fission_criterion *criterion; /* or NULL */
};

struct pipeline_options {
    VEC(struct pipeline_step) steps;
    uint64_t skipped[BITS_WORDS(PASS_COUNT)]; /* optimising passes that are left out */
    uint32_t pass_limit;                      /* how many times an optimising pass may run */
    uint32_t settings;                        /* enum ir_setting */
    uint32_t peeling_threshold;
    uint32_t instrument_set, shader_id;
};

const spvmill_flag *pass_flag(enum pass_id pass);

/* The flag without its dashes. */
const char *pass_name(enum pass_id pass);

/* Why a pass cannot take this value, or NULL. */
const char *pass_check_value(struct arena *arena, enum pass_id pass, const char *value);

/* What time and instructions are charged to: a pass, or one of these. */
enum { STAGE_VALIDATE = PASS_COUNT, STAGE_LOAD, STAGE_EMIT, STAGE_COUNT };

/* The passes' statistics, in the order in which they first ran. */
struct ledger {
    spvmill_pass_statistics *rows; /* room for STAGE_COUNT */
    uint32_t row_count;
    uint8_t row_of[STAGE_COUNT]; /* 1 + a place in `rows` */
    uint32_t stage;
    uint64_t since;
    int64_t instructions;
};

/* In nanoseconds. It may be set back. */
uint64_t ledger_clock(void);

/* Starts the clock for STAGE_VALIDATE. The caller provides `rows`. */
void ledger_open(struct ledger *ledger);

/* Charges the current stage for the time, and for the change in the module's instructions, and
 * makes `stage` current. Returns the row that was charged. */
spvmill_pass_statistics *ledger_switch(struct ledger *ledger, uint32_t stage, int64_t instructions);

enum pipeline_part {
    PIPELINE_WHOLE,
    PIPELINE_WITHOUT_SIZE_RECIPE,
    PIPELINE_TRANSFORMS,
};

/* One module on its way through a pipeline. The caller fills in the first part. */
struct pipeline_run {
    struct ir *ir;
    const struct pipeline_options *options;
    enum pipeline_part part;
    struct ledger *ledger;
    struct diagnostics *notes; /* where passes explain themselves; or NULL */
    /* Unless NULL, called before each pass, and with a NULL `pass` after the last. */
    void (*watch)(struct pipeline_run *run, const char *pass);
    void *watcher;

    const char *last_pass; /* that began */
    uint32_t passes_run;   /* optimising ones */
    bool transforming;     /* within a transforming pass, where nothing may be left out */
    bool changed;
    const char *live_inputs;    /* what --analyze-live-input found, or NULL */
    const char *stage_mismatch; /* why a next stage could not be relied on, or NULL */
    uint64_t grown[PASS_COUNT]; /* instructions that each loop pass has added */
};

void pipeline_run(struct pipeline_run *run);

/* Whether a pass is one of the steps. */
static inline bool pipeline_has(const struct pipeline_run *run, enum pass_id pass)
{
    for (uint32_t i = 0; i < run->options->steps.count; i++)
        if (run->options->steps.at[i].pass == pass)
            return true;
    return false;
}

#endif
