/* readers.h: which entry points can follow a module's own, and what they want of its outputs. */
#ifndef SPVMILL_PASSES_STAGES_READERS_H
#define SPVMILL_PASSES_STAGES_READERS_H

#include "passes/stages/live_inputs.h"
#include "passes/stages/varyings.h"

/* The built-ins that nothing but the next shader reads, unless that is a fragment shader. Any other
 * gives 0. */
uint32_t optional_built_in(uint32_t built_in);

struct demand {
    bool is_known; /* otherwise everything is wanted */
    uint8_t declared[LOCATION_COUNT], read[LOCATION_COUNT];
    uint32_t built_ins; /* of optional_built_in, those that are wanted */
};

/* The modules that may come next. */
struct readers {
    VEC(stage_inputs_list) modules;
    stage_inputs_list own; /* this module's entry points, which may come between */
    bool must_match;       /* a reader that wants what a stage lacks cannot follow it */
    const char *mismatch;  /* set if a module has the right stage, but only such readers */
};

/* What is wanted of each output. Refuses the module if one of the next has no stage that can follow
 * it. After a mismatch the wrong module may have been named, so nothing is known. */
struct demand *readers_demands(struct readers *readers, struct varyings *outputs);

#endif
