/* call_graph.h: which functions can run, and who calls them. */
#ifndef SPVMILL_ANALYSIS_CALL_GRAPH_H
#define SPVMILL_ANALYSIS_CALL_GRAPH_H

#include "ir/ir.h"

struct call_graph {
    /* The OpFunction of each function that can be reached from a root: callees before their
     * callers, unless they are recursive. */
    u32vec order;
    u32vec *calls; /* by function number: the OpFunctionCall instructions in it, in order */
};

/* In scratch memory. Also sets each function's is_entry_point, is_root, is_recursive, and its
 * call_count among the functions in `order`. Builds their CFGs. Uses the tags. */
struct call_graph call_graph_build(struct ir *ir);

/* Removes the functions that are not in the graph. Uses the tags. */
bool call_graph_remove_unreachable(struct ir *ir, const struct call_graph *graph);

static inline bool has_several_functions(const struct ir *ir)
{
    const struct ir_function *first = ir_next_body(ir, 0);

    return first && ir_next_body(ir, *ir_aux(ir, first->value) + 1);
}

static inline struct ir_function *call_callee(const struct ir *ir, uint32_t call)
{
    return ir_function(ir, ir_arg(ir, call, 0));
}

static inline u32vec *call_graph_calls(const struct ir *ir, const struct call_graph *graph,
                                       const struct ir_function *function)
{
    return &graph->calls[*ir_aux(ir, function->value)];
}

/* Whether other modules can link to a function or variable. */
bool is_exported(const struct ir *ir, uint32_t value);

#endif
