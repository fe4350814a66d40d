/* inline.c: chooses the functions to inline, and the order.
 *
 * A function with one call is moved into its caller as it is. One with more is optimised first,
 * with its own calls inlined, and then copied. All calls go unless that would multiply the module's
 * size, as in a deep tree of calls; then only small functions are copied, within a budget.
 *
 * Skips: DontInline, recursion, imports, and parameters that are passed by value through a pointer.
 */
#include "passes/inline.h"

#include "ir/cfg.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/merge_return.h"
#include "passes/passes.h"
#include "passes/variants.h"

enum {
    /* Everything is inlined if the result has at most this many times the instructions, and these.
     */
    MOST_GROWTH = 48,
    FREE_INSTRUCTIONS = 32 * 1024,
    /* Otherwise these hold. */
    FRUGAL_GROWTH = 4,
    FRUGAL_CALLEE_SIZE = 120,
    /* A pass that must inline everything refuses past this. */
    MOST_INSTRUCTIONS = SPIRV_MAX_ID_BOUND,
};

struct planner {
    struct ir *ir;
    const struct pass_call *call;
    struct call_graph graph;
    bool frugal;
    int64_t room; /* instructions that frugal copies may still add */
};

static bool has_copied_parameter(const struct ir *ir, const struct ir_function *function)
{
    VEC_EACH (param, &function->params)
        IR_EACH_DECORATION (ir, decoration, param)
            if (ir_literal(ir, decoration, DECOR_KIND) == SpvDecorationFuncParamAttr &&
                ir_literal(ir, decoration, DECOR_PARAMETERS) == SpvFunctionParameterAttributeByVal)
                return true;
    return false;
}

static bool is_opaque(struct ir *ir, uint32_t type)
{
    if (ir_op(ir, type) == SpvOpTypePointer)
        type = type_pointee(ir, type);
    return ir_op(ir, type) != SpvOpTypeVoid && type_content(ir, type) & HOLDS_OPAQUE;
}

static bool passes_opaque(struct ir *ir, const struct ir_function *function)
{
    VEC_EACH (param, &function->params)
        if (is_opaque(ir, ir_type(ir, param)))
            return true;
    return is_opaque(ir, ir_type(ir, function->value));
}

static bool is_candidate(const struct planner *p, const struct ir_function *function)
{
    struct ir *ir = p->ir;

    if (!function->call_count || !function->blocks.count || function->is_recursive ||
        has_copied_parameter(ir, function) ||
        (p->call->variant & INLINE_ONLY_OPAQUE && !passes_opaque(ir, function)))
        return false;
    return !(ir_literal(ir, function->value, 0) & SpvFunctionControlDontInlineMask);
}

/* The instructions that the module would have with every candidate inlined, up to a limit. */
static int64_t size_when_flat(const struct planner *p)
{
    struct ir *ir = p->ir;
    int64_t *sizes = ARENA_ZERO(ir->scratch, int64_t, ir->functions.count);
    int64_t total = 0;

    VEC_EACH (value, &p->graph.order) {
        const struct ir_function *function = ir_function(ir, value);
        int64_t size = ir_function_size(ir, function);

        VEC_EACH (call, call_graph_calls(ir, &p->graph, function))
            size += sizes[*ir_aux(ir, ir_arg(ir, call, 0))];
        if (size > INT32_MAX)
            return size;
        if (is_candidate(p, function))
            sizes[*ir_aux(ir, value)] = size;
        if (function->is_root || !is_candidate(p, function))
            total += size;
    }
    return total;
}

static bool has_repeated_callee(const struct planner *p)
{
    VEC_EACH (value, &p->graph.order)
        if (ir_function(p->ir, value)->call_count + ir_function(p->ir, value)->is_root > 1)
            return true;
    return false;
}

static void set_budget(struct planner *p)
{
    struct ir *ir = p->ir;
    int64_t flat = has_repeated_callee(p) ? size_when_flat(p) : ir->code_size;

    if (p->call->variant & INLINE_AS_IS) {
        if (flat > MOST_INSTRUCTIONS)
            ir_refuse(ir, "inline-size", "inlining every call would give more than %d instructions",
                      MOST_INSTRUCTIONS);
        return;
    }
    p->frugal = flat > ir->code_size * MOST_GROWTH + FREE_INSTRUCTIONS;
    p->room = ir->code_size * FRUGAL_GROWTH;
}

static bool copies_pay(struct planner *p, const struct ir_function *function)
{
    struct ir *ir = p->ir;

    if (!p->frugal && !ir->for_size)
        return true;
    int64_t size = ir_function_size(ir, function);
    /* What is left of it in the caller, against the call. */
    int64_t growth = (size - 4 - function->params.count - 1) * function->call_count -
                     (function->is_root ? 0 : size);

    if (ir->for_size)
        return growth <= 0;
    if (size > FRUGAL_CALLEE_SIZE || growth > p->room)
        return false;
    p->room -= growth;
    return true;
}

static bool never_returns(const struct ir *ir, const struct ir_function *function)
{
    IR_EACH_BLOCK (label, function)
        if (ir_op(ir, ir_terminator(ir, label)) == SpvOpReturn ||
            ir_op(ir, ir_terminator(ir, label)) == SpvOpReturnValue)
            return false;
    return true;
}

static bool make_inlinable(struct ir *ir, struct ir_function *function)
{
    return merge_returns(ir, function) || never_returns(ir, function);
}

static void prepare_copies(struct planner *p, struct ir_function *function)
{
    bool optimizes = !(p->call->variant & INLINE_AS_IS);

    if (optimizes)
        optimize_function(p->call->run, function);
    if (!copies_pay(p, function) || !make_inlinable(p->ir, function))
        return;
    if (optimizes)
        optimize_function(p->call->run, function);
    if (make_inlinable(p->ir, function))
        function->inlining = INLINE_BY_COPY;
}

static bool remove_unreachable(struct ir *ir, const struct call_graph *graph)
{
    int64_t size = ir->code_size;

    ir_clear_tags(ir);
    VEC_EACH (value, &graph->order)
        ir_set_tag(ir, value, true);
    IR_EACH_FUNCTION (ir, function)
        if (!ir_tag(ir, function->value))
            ir_remove_function(ir, function);
    return ir->code_size != size;
}

bool pass_inline(struct ir *ir, const struct pass_call *call)
{
    if (ir->functions.count < 2)
        return false;
    struct planner p = {.ir = ir, .call = call, .graph = call_graph_build(ir)};
    bool changed = remove_unreachable(ir, &p.graph);
    u32vec hosts = {0};

    set_budget(&p);
    VEC_EACH (value, &p.graph.order)
        ir_function(ir, value)->inlining = INLINE_NEVER;
    VEC_EACH (value, &p.graph.order) {
        struct ir_function *function = ir_function(ir, value);
        bool candidate = is_candidate(&p, function);

        if (candidate && function->call_count == 1 && !function->is_root &&
            make_inlinable(ir, function)) {
            function->inlining = INLINE_BY_MOVE;
            changed = true;
            continue;
        }
        u32vec_push(ir->scratch, &hosts, value);
        while (hosts.count)
            changed |= inline_calls(ir, &p.graph, ir_function(ir, VEC_POP(&hosts)), &hosts);
        if (candidate) {
            prepare_copies(&p, function);
            changed = true;
        }
    }
    if (changed) {
        p.graph = call_graph_build(ir);
        remove_unreachable(ir, &p.graph);
    }
    return changed;
}
