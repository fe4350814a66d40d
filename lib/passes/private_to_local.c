/* private_to_local.c: makes Private variables local, so that they can be promoted.
 *
 * A variable qualifies if the functions that use it run at most once in an invocation, and never in
 * the same one: they are all entry points, or there is only one. Each gets a variable of its own.
 *
 * Skips: a variable whose address goes anywhere but into loads, stores and access chains.
 * Cost:  a walk of the code, if the module has a Private variable.
 */
#include "analysis/call_graph.h"
#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "passes/passes.h"

struct candidate {
    uint32_t variable;
    const struct ir_function *user; /* the latest */
    uint32_t local;                 /* in `user`, once they are being made */
    bool stays;
};

struct use {
    struct ir_function *function;
    uint32_t inst, n;
};

/* The tag of a candidate, and of each pointer into it, is 1 + its place. */
struct localizer {
    struct ir *ir;
    VEC(struct candidate) candidates;
    bool *runs_once;      /* by function number */
    VEC(struct use) uses; /* in the order of the code */
};

static struct candidate *candidate_of(const struct localizer *l, uint32_t operand)
{
    return ir_tag(l->ir, ir_value_or_none(operand)) ? &l->candidates.at[ir_tag(l->ir, operand) - 1]
                                                    : NULL;
}

static bool is_private(const struct ir *ir, uint32_t global)
{
    return ir_op(ir, global) == SpvOpVariable &&
           ir_literal(ir, global, 0) == SpvStorageClassPrivate &&
           !decor_has(ir, global, DECOR_LINKAGE | DECOR_VOLATILE);
}

static void find_functions_that_run_once(struct localizer *l, const struct call_graph *graph)
{
    struct ir *ir = l->ir;

    l->runs_once = ARENA_ZERO(ir->scratch, bool, ir->functions.count);
    for (uint32_t i = graph->order.count; i-- > 0;) {
        const struct ir_function *function = ir_function(ir, graph->order.at[i]);
        bool *once = &l->runs_once[*ir_aux(ir, function->value)];

        *once |= function->is_entry_point && !function->call_count;
        VEC_EACH (call, call_graph_calls(ir, graph, function)) {
            const struct ir_function *callee = call_callee(ir, call);
            const struct ir_block *block = ir_block(ir, ir_block_of(ir, call));
            bool repeats = ir->structured ? block->loop || block->construct == CONSTRUCT_LOOP
                                          : function->has_cycles;

            if (*once && !repeats && callee->call_count == 1 && !callee->is_root)
                l->runs_once[*ir_aux(ir, callee->value)] = true;
        }
    }
}

static void keep_operands(const struct localizer *l, uint32_t inst, uint32_t first)
{
    for (uint32_t i = first; i < ir_count(l->ir, inst); i++) {
        struct candidate *candidate = candidate_of(l, ir_arg(l->ir, inst, i));

        if (candidate)
            candidate->stays = true;
    }
}

static void find_candidates(struct localizer *l)
{
    struct ir *ir = l->ir;

    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global) {
        if (is_private(ir, global)) {
            VEC_PUSH(ir->scratch, &l->candidates, (struct candidate){.variable = global});
            ir_set_tag(ir, global, l->candidates.count);
        }
        if (!debug_is_instruction(ir, global))
            keep_operands(l, global, 0);
    }
    VEC_EACH (value, &ir->sections[SECTION_TRAILER])
        if (!debug_is_instruction(ir, value))
            keep_operands(l, value, 0);
    if (!(ir->settings & SETTING_PRESERVE_INTERFACE))
        return;
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        keep_operands(l, entry, ENTRY_INTERFACE);
    for (uint32_t i = 0; ir->legalizing && i < l->candidates.count; i++)
        l->candidates.at[i].stays &=
            type_is_data(ir, type_pointee(ir, ir_type(ir, l->candidates.at[i].variable)));
}

/* Whether operand n may be a pointer into any storage class. */
static bool takes_any_pointer(const struct ir *ir, uint32_t inst, uint32_t n)
{
    switch (ir_op(ir, inst)) {
    case SpvOpStore:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpCopyObject:
        return n == 0;
    case SpvOpLoad:
    case SpvOpCopyMemory:
    case IR_GLSL(Modf):
    case IR_GLSL(Frexp):
        return true;
    default:
        return false;
    }
}

static bool derives_pointer(const struct ir *ir, uint32_t inst)
{
    return ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpCopyObject;
}

static void note_use(struct localizer *l, struct ir_function *function, uint32_t inst, uint32_t n,
                     struct candidate *candidate)
{
    struct ir *ir = l->ir;
    bool is_second = candidate->user && candidate->user != function;

    if (!takes_any_pointer(ir, inst, n) || !l->runs_once[*ir_aux(ir, function->value)] ||
        (is_second && !(function->is_entry_point && candidate->user->is_entry_point)))
        candidate->stays = true;
    candidate->user = function;
    VEC_PUSH(ir->scratch, &l->uses, (struct use){function, inst, n});
    if (derives_pointer(ir, inst))
        ir_set_tag(ir, inst, ir_tag(ir, candidate->variable));
}

static void find_uses(struct localizer *l, struct ir_function *function)
{
    struct ir *ir = l->ir;

    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (ir_op_computes(ir_op(ir, inst)))
                continue;
            const uint32_t *args = ir_args(ir, inst);

            for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++)
                if (candidate_of(l, args[i]))
                    note_use(l, function, inst, i, candidate_of(l, args[i]));
        }
    }
    /* A phi may have come before its operand. */
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            if (type_is_pointer(ir, ir_type(ir, phi)))
                keep_operands(l, phi, 0);
}

static void make_local_pointer(struct ir *ir, uint32_t pointer)
{
    uint32_t type =
        type_pointer(ir, SpvStorageClassFunction, type_pointee(ir, ir_type(ir, pointer)));

    ir_at(ir, pointer)->type = type;
}

/* The first user gets the variable itself, with its name. */
static uint32_t local_for(struct ir *ir, struct ir_function *function, struct candidate *candidate)
{
    if (candidate->local && candidate->user == function)
        return candidate->local;
    uint32_t local = candidate->local ? ir_copy(ir, candidate->variable) : candidate->variable;

    make_local_pointer(ir, local);
    ir_set_arg(ir, local, 0, ir_lit(ir, SpvStorageClassFunction));
    ir_insert(ir, local, ir_next(ir, function->blocks.at[0]));
    candidate->user = function;
    candidate->local = local;
    function->work |= WORK_PROMOTE;
    return local;
}

static void rewrite_use(struct localizer *l, struct use use)
{
    struct ir *ir = l->ir;
    struct candidate *candidate = candidate_of(l, ir_arg(ir, use.inst, use.n));

    if (candidate->stays)
        return;
    if (ir_arg(ir, use.inst, use.n) == candidate->variable)
        ir_set_arg(ir, use.inst, use.n, local_for(ir, use.function, candidate));
    if (derives_pointer(ir, use.inst))
        make_local_pointer(ir, use.inst);
}

static void unlist_locals(struct ir *ir)
{
    u32vec *globals = &ir->sections[SECTION_GLOBALS];
    uint32_t kept = 0;

    VEC_EACH (global, globals) {
        if (ir_is_local(ir, global))
            continue;
        globals->at[kept++] = global;
        if (debug_is_instruction(ir, global))
            for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, global); i++)
                if (ir_is_local(ir, ir_arg(ir, global, i)))
                    ir_set_arg(ir, global, i, debug_none(ir));
    }
    globals->count = kept;
    ir_trim_interfaces(ir);
}

bool pass_private_to_local(struct ir *ir, const struct pass_call *call)
{
    struct localizer l = {.ir = ir};
    bool any = false;

    (void)call;
    IR_EACH_GLOBAL (ir, global)
        any |= is_private(ir, global);
    if (!any)
        return false;
    struct call_graph graph = call_graph_build(ir);
    find_functions_that_run_once(&l, &graph);
    find_candidates(&l);
    IR_EACH_FUNCTION (ir, function)
        find_uses(&l, function);

    any = false;
    for (uint32_t i = 0; i < l.candidates.count; i++)
        any |= l.candidates.at[i].user && !l.candidates.at[i].stays;
    if (!any)
        return false;
    for (uint32_t i = 0; i < l.uses.count; i++)
        rewrite_use(&l, l.uses.at[i]);
    unlist_locals(ir);
    return true;
}
