/* signature.h: changing what a function takes and gives. */
#ifndef SPVMILL_PASSES_SIZE_SIGNATURE_H
#define SPVMILL_PASSES_SIZE_SIGNATURE_H

#include "analysis/call_graph.h"

struct call_site {
    uint32_t *call; /* where the call graph keeps it */
    struct ir_function *caller;
};

#define WHOLE_RESULT UINT32_MAX

/* What a function's callers do with it. */
struct callers {
    VEC(struct call_site) calls;
    uint32_t members_used; /* of its result, a bit each; or WHOLE_RESULT */
};

struct call_sites {
    struct callers *callers; /* by function number */
    struct map temporaries;  /* variables that are written just before one call, and never read */
};

/* In scratch memory. The graph must hold every function that has a body. Uses the tags. */
struct call_sites call_sites_find(struct ir *ir, const struct call_graph *graph);

static inline struct callers *callers_of(const struct ir *ir, const struct call_sites *sites,
                                         const struct ir_function *function)
{
    return &sites->callers[*ir_aux(ir, function->value)];
}

/* Passes and returns by value what went through a pointer, and drops the parameters and results
 * that are unused or always the same. Its callers must be as call_sites_find saw them, but for this
 * function's own changes; the graph is kept true. Uses the tags. */
bool simplify_signature(struct ir *ir, const struct call_sites *sites,
                        struct ir_function *function);

/* The rest is between the two halves of that: making a plan, and carrying it out. */

struct parameter_plan {
    bool is_passed;  /* it stays a parameter */
    bool is_local;   /* the function gets a variable in place of the pointer */
    bool is_result;  /* and returns what that holds */
    uint32_t always; /* the declaration that every caller passes, or 0 */
};

struct result_plan {
    bool is_returned;
    uint32_t always;    /* else the constant that it is; or 0 */
    uint32_t parameter; /* or 1 + the parameter that it is; or 0 if it is unused */
};

struct signature_plan {
    struct ir_function *function;
    struct parameter_plan *parameters;
    u32vec returns; /* the terminators */
    bool by_member; /* the result is a struct, and `results` has an entry for each member */
    VEC(struct result_plan) results;
};

/* What a terminator returns for one entry of `results`. */
uint32_t returned_value(struct ir *ir, const struct signature_plan *plan, uint32_t terminator,
                        uint32_t n);

void rewrite_signature(struct ir *ir, const struct signature_plan *plan, struct callers *callers);

#endif
