/* options.h: what a spvmill_options holds. */
#ifndef SPVMILL_OPTIONS_H
#define SPVMILL_OPTIONS_H

#include "passes/pipeline.h"
#include "val/val.h"

enum option_switch {
    SWITCH_SKIP_VALIDATION = 1 << 0,
    SWITCH_VALIDATE_AFTER_ALL = 1 << 1,
    SWITCH_EXPLAIN_LOOPS = 1 << 2,
    SWITCH_VALIDATE_ELSEWHERE = 1 << 3,
};

/* See spvmill_options_add_own_pass. */
struct own_pass {
    const char *name;
    spvmill_own_pass *run;
    void *user;
    uint32_t steps_before; /* of the pipeline, --specialize aside */
};

struct spvmill_options {
    struct arena arena; /* holds the steps and the strings */
    struct val_options val;
    struct pipeline_options pipeline;
    VEC(struct own_pass) own_passes;
    uint32_t switches; /* enum option_switch */
    const char *key;
};

bool options_have_pass(const spvmill_options *options, enum pass_id pass);

/* How many of the pipeline's steps run before own pass number n; all, if there is no such pass. */
uint32_t options_steps_before(const spvmill_options *options, uint32_t n);

/* The enum val_relaxation of the faults that the steps from this one on mend. */
uint32_t options_mended_from(const spvmill_options *options, uint32_t first_step);

/* The rules that the optimiser holds an input to: those of `val`, but for what a step mends. */
struct val_options options_input_rules(const spvmill_options *options);

/* Whether notes were asked for, and there is a pass that gives them. */
bool options_explain_loops(const spvmill_options *options);

#endif
