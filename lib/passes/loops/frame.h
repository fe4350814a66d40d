/* frame.h: the frame that the loop passes share.
 *
 * A pass works in rounds. In each, it makes plans for loops that do not overlap, inner ones first,
 * while the analyses hold. Then it carries them all out, so that a round is linear however many
 * loops there are. A plan says why not, or is sure to succeed.
 */
#ifndef SPVMILL_PASSES_LOOPS_FRAME_H
#define SPVMILL_PASSES_LOOPS_FRAME_H

#include "analysis/alias.h"
#include "analysis/liveness.h"
#include "ir/types.h"
#include "passes/passes.h"

/* What a round leaves for the engines to remove. */
enum loop_clean_up {
    CLEAN_VALUES = 1 << 0,   /* whatever folds */
    CLEAN_BRANCHES = 1 << 1, /* on constants */
    CLEAN_DEAD_CODE = 1 << 2,
    CLEAN_BLOCKS = 1 << 3,
};

/* One round. */
struct loop_job {
    struct ir *ir;
    struct ir_function *function;
    const struct pass_call *call;
    struct loop_tree tree;
    struct alias alias;
    struct liveness liveness; /* see loop_liveness */
    bool *busy;               /* by loop: it, or one that it holds, has a plan */
    uint32_t clean_up;        /* enum loop_clean_up */
    void *shared;             /* the pass's own, for all the plans of the round */
};

struct loop_plan {
    struct loop *loop; /* it has an entry and a latch */

    /* The pass fills in the rest. */
    uint64_t growth;    /* instructions that it adds */
    bool needs_closing; /* see loops_close */
    const char *done;   /* how a note says what happened to the loop */
    void *details;
};

struct loop_pass {
    enum pass_id id;
    uint32_t allowance; /* instructions that it may add, besides a multiple of the module's size */
    bool repeats;       /* on the loops that it has made */
    bool reconsiders;   /* those that it left alone, once it has changed others */
    uint32_t clean_up;  /* that every change needs */
    /* Why the loop is left alone; or NULL; or "" if a later round will tell. It edits nothing. */
    const char *(*plan)(struct loop_job *job, struct loop_plan *plan);
    void (*apply)(struct loop_job *job, const struct loop_plan *plan);
    /* Unless NULL, a first reason to leave a loop alone, which holds before any preparation. */
    const char *(*screen)(const struct ir *ir, const struct loop_tree *tree,
                          const struct loop *loop);
};

/* What a front end keeps in variables hides from these passes. */
void promote_first(const struct pass_call *call, struct ir_function *function);

/* Whether an instruction loads or stores a part of a local variable that promotion could name. */
bool is_promotable_access(const struct ir *ir, uint32_t inst);

/* Promotes the function's variables if its loops use them, and runs rounds until there is nothing
 * left to do. Returns whether it changed a loop. */
bool loop_pass_run(struct ir *ir, struct ir_function *function, const struct pass_call *call,
                   const struct loop_pass *pass);

/* One round and nothing else, for a recipe. */
bool loop_pass_run_once(struct ir *ir, struct ir_function *function, const struct pass_call *call,
                        const struct loop_pass *pass);

/* Why no pass may change a loop, or NULL. */
const char *loop_obstacle(const struct ir *ir, const struct loop *loop);

/* If notes are wanted, says what was `done` to a loop; or, given `why`, that it was left alone. */
void loop_explain(const struct pass_call *call, enum pass_id pass, uint32_t header,
                  const char *done, const char *why);

const struct liveness *loop_liveness(struct loop_job *job);

/* The number after a flag, or `absent`. */
uint32_t loop_flag_number(const struct pass_call *call, uint32_t absent);

/* The parameter of a loop control such as PartialCount, or `absent`. */
uint32_t loop_control_number(const struct ir *ir, uint32_t header, uint32_t mask, uint32_t absent);

/* The controls that stay true whatever is done to a loop. */
enum { LOOP_LASTING_CONTROLS = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask };

/* Makes a block a loop's header, with no controls but those of the mask that last. */
void loop_set_header(struct ir *ir, uint32_t header, uint32_t merge, uint32_t continue_target,
                     uint32_t controls);

/* The canonical form (form.c) */

/* Gives each loop one entry, and a header that is no other construct's merge block or continue
 * target. Returns whether that took an edit, after which the CFG is built again. */
bool loops_separate(struct ir *ir, struct ir_function *function);

/* Puts a new, empty block between a loop's entry and its header, and makes it the entry. */
uint32_t loop_add_front(struct ir *ir, struct loop *loop);

/* The entry if it only leads to the header; else a new one. */
uint32_t loop_preheader(struct ir *ir, struct loop *loop);

/* Sets the input that a header's phi has from the entry. */
void loop_set_start(struct ir *ir, const struct loop *loop, uint32_t phi, uint32_t value,
                    uint32_t pred);

/* Has values leave these loops, given from last to first, only through phis of their merge blocks.
 * Pointers and images are made again there. Sets closed[n] unless that cannot be done for loops[n].
 * Costs a walk of the function. */
void loops_close(struct ir *ir, struct loop **loops, uint32_t count, bool *closed);

/* Leads the loop's own exits through a new merge block. The old one is loop->merge still. */
uint32_t loop_add_exit_block(struct ir *ir, const struct loop *loop);

/* What may leave a loop (hoist.c) */

struct invariance {
    const struct loop *loop;
    region_set writes;
    uint32_t sure_end; /* the place of the first block that the first round may not get to */
};

struct invariance invariance_of(struct loop_job *job, const struct loop *loop);

/* Whether a block runs whenever the loop is entered. */
bool surely_runs(const struct ir *ir, const struct invariance *invariance, uint32_t label);

/* Whether an instruction of the loop could run in the preheader, if its operands were there. */
bool can_hoist(struct loop_job *job, const struct invariance *invariance, uint32_t inst);

void hoist_all(struct ir *ir, struct loop *loop, const u32vec *insts);

#endif
