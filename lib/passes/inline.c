/* inline.c: chooses the functions to inline, and the order.
 *
 * A function with one call is moved into its caller as it is. One with more is optimised first,
 * with its own calls inlined, and then copied. All calls go unless that would multiply the module's
 * size, as in a deep tree of calls; then only small functions are copied, within a budget. For
 * size, a function first gets its cheapest signature, and is copied only if that saves words.
 *
 * Skips: DontInline, recursion, imports, and parameters that are passed by value through a pointer.
 */
#include "passes/inline.h"

#include "ir/cfg.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/merge_return.h"
#include "passes/passes.h"
#include "passes/size/cost.h"
#include "passes/variants.h"

enum {
    /* Everything is inlined if the result has at most this many times the instructions, and these.
     */
    MOST_GROWTH = 48,
    FREE_INSTRUCTIONS = 32 * 1024,
    /* Otherwise these hold. */
    FRUGAL_GROWTH = 4,
    FRUGAL_CALLEE_SIZE = 120,
    /* A pass that must inline everything refuses past the frugal growth and these, which the memory
     * budget has room for. */
    MOST_FORCED_INSTRUCTIONS = 1000 * 1000,
};

struct planner {
    struct ir *ir;
    const struct pass_call *call;
    struct call_graph graph;
    struct call_sites sites; /* only for size */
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

/* OpenCL compilers export each kernel, and make an entry point that only calls it. A copy would
 * double the module to save that one call. Gives such kernels a call count of 0. */
static void spare_wrapped_kernels(const struct planner *p)
{
    struct ir *ir = p->ir;

    VEC_EACH (value, &p->graph.order) {
        const struct ir_function *wrapper = ir_function(ir, value);
        const u32vec *calls = call_graph_calls(ir, &p->graph, wrapper);

        if (!wrapper->is_entry_point || wrapper->blocks.count != 1 || calls->count != 1 ||
            cfg_block_size(ir, wrapper->blocks.at[0]) != 3)
            continue;
        struct ir_function *kernel = call_callee(ir, calls->at[0]);
        if (kernel->is_root && kernel->call_count == 1)
            kernel->call_count = 0;
    }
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

static bool has_lasting_callee(const struct planner *p)
{
    VEC_EACH (value, &p->graph.order)
        if (ir_function(p->ir, value)->call_count && !is_candidate(p, ir_function(p->ir, value)))
            return true;
    return has_repeated_callee(p);
}

static void set_budget(struct planner *p)
{
    struct ir *ir = p->ir;
    int64_t flat = has_repeated_callee(p) ? size_when_flat(p) : ir->code_size;

    if (p->call->variant & INLINE_AS_IS) {
        int64_t most = ir->code_size * FRUGAL_GROWTH + MOST_FORCED_INSTRUCTIONS;

        if (flat > most)
            ir_refuse(ir, "inline-size",
                      "inlining every call would give more than %lld instructions",
                      (long long)most);
        return;
    }
    p->frugal = flat > ir->code_size * MOST_GROWTH + FREE_INSTRUCTIONS;
    p->room = ir->code_size * FRUGAL_GROWTH;
}

static bool copies_pay(struct planner *p, struct ir_function *function)
{
    struct ir *ir = p->ir;

    if (ir->for_size)
        return p->sites.callers &&
               copies_save_words(ir, function, callers_of(ir, &p->sites, function));
    if (!p->frugal)
        return true;
    int64_t size = ir_function_size(ir, function);
    /* What is left of it in the caller, against the call. */
    int64_t growth = (size - 4 - function->params.count - 1) * function->call_count -
                     (function->is_root ? 0 : size);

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

/* By value, the callers lose their variables; then it shows which values matter. */
static void shrink_signature(struct planner *p, struct ir_function *function)
{
    simplify_signature(p->ir, &p->sites, function);
    if (!function->work)
        return;
    optimize_function(p->call->run, function);
    simplify_signature(p->ir, &p->sites, function);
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

bool pass_inline(struct ir *ir, const struct pass_call *call)
{
    if (ir->functions.count < 2)
        return false;
    struct planner p = {.ir = ir, .call = call, .graph = call_graph_build(ir)};
    bool changed = call_graph_remove_unreachable(ir, &p.graph);
    u32vec hosts = {0};

    if (!ir->structured && !(call->variant & INLINE_AS_IS))
        spare_wrapped_kernels(&p);
    if (!ir->for_size)
        set_budget(&p);
    else if (has_lasting_callee(&p))
        p.sites = call_sites_find(ir, &p.graph);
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
            changed |= inline_calls(ir, &p.graph, ir_function(ir, VEC_POP(&hosts)),
                                    call->variant & INLINE_AS_IS, &hosts);
        if (p.sites.callers && function->call_count && function->blocks.count)
            shrink_signature(&p, function);
        if (candidate) {
            prepare_copies(&p, function);
            changed = true;
        }
    }
    if (changed) {
        p.graph = call_graph_build(ir);
        call_graph_remove_unreachable(ir, &p.graph);
    }
    return changed;
}
