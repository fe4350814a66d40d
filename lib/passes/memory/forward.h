/* forward.h: what simplify's walk knows about memory. */
#ifndef SPVMILL_PASSES_MEMORY_FORWARD_H
#define SPVMILL_PASSES_MEMORY_FORWARD_H

#include "analysis/alias.h"

/* Something that touched memory. Its time is 1 + its place among the events. */
struct memory_event {
    struct footprint footprint;
    uint32_t inst, label;
    uint32_t pointer, value; /* 0 unless it is a plain load or store */
};

/* Start it as {.alias.ir = ir, .function = function}. */
struct forwarder {
    struct alias alias;
    struct ir_function *function;
    VEC(struct memory_event) events;
    u32vec writes;     /* the times of the events that write */
    struct map latest; /* by a hash of the access path: the time of its last plain access */
    region_set accessed;
    uint32_t *last_write;    /* by region: a time */
    region_set *loop_writes; /* by a header's order */

    uint32_t label;
    uint32_t *spine;    /* by order: the first block from which control surely comes here */
    uint32_t last_exit; /* the time when control could last leave that way */
};

/* The blocks come in the function's preorder, and each instruction that reads or writes is shown.
 */
void forward_enter_block(struct forwarder *forwarder, uint32_t label);
void forward_leave_block(struct forwarder *forwarder);

/* Returns whether it changed the code. A load may be replaced, or become an extract; a store may be
 * removed, or remove earlier ones. */
bool forward_instruction(struct forwarder *forwarder, uint32_t inst);

#endif
