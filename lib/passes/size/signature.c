/* signature.c: finds the parameters and results that a function can do without, or take by value.
 *
 * Front ends pass every argument in a variable, which costs a store and a load on each side and
 * keeps the variable from promotion. By value it costs one word.
 *
 * Skips: roots and recursive functions; pointers that may overlap, or that the function passes on
 * or indexes by an unknown; large types. Cost:  a walk of each caller, and one of the function.
 */
#include "passes/size/signature.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "passes/passes.h"

enum { MEMBER_BITS = 31 };

/* The callers */

/* A variable's tag, unless that is the block in which it was last stored to. */
#define PASSED_ONCE UINT32_MAX
#define READ_OTHERWISE (UINT32_MAX - 1)

static void note_variable_use(struct ir *ir, uint32_t inst, uint32_t n, uint32_t label)
{
    uint32_t variable = ir_arg(ir, inst, n);
    uint32_t tag = ir_tag(ir, variable);

    if (ir_op(ir, inst) == SpvOpStore && n == 0)
        tag = tag >= READ_OTHERWISE ? tag : label;
    else
        tag = ir_op(ir, inst) == SpvOpFunctionCall && tag == label ? PASSED_ONCE : READ_OTHERWISE;
    ir_set_tag(ir, variable, tag);
}

static void note_uses(struct ir *ir, struct call_sites *sites, uint32_t inst, uint32_t label)
{
    const uint32_t *args = ir_args(ir, inst);

    for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++) {
        uint32_t op = ir_is_value(args[i]) ? ir_op(ir, args[i]) : SpvOpNop;

        if (op == SpvOpVariable)
            note_variable_use(ir, inst, i, label);
        else if (op == SpvOpFunctionCall)
            callers_of(ir, sites, call_callee(ir, args[i]))->members_used |=
                ir_op(ir, inst) == SpvOpCompositeExtract && ir_literal(ir, inst, 1) < MEMBER_BITS
                    ? UINT32_C(1) << ir_literal(ir, inst, 1)
                    : WHOLE_RESULT;
    }
}

static void note_call(struct ir *ir, struct call_sites *sites, struct call_site site)
{
    uint32_t call = *site.call;
    struct callers *callers = callers_of(ir, sites, call_callee(ir, call));

    VEC_PUSH(ir->scratch, &callers->calls, site);
    for (uint32_t i = 1; i < ir_count(ir, call); i++) {
        uint32_t argument = ir_arg(ir, call, i);

        if (ir_is_local(ir, argument) && ir_tag(ir, argument) == PASSED_ONCE)
            *map_put(ir->scratch, &sites->temporaries, argument) = true;
    }
}

struct call_sites call_sites_find(struct ir *ir, const struct call_graph *graph)
{
    struct call_sites sites = {.callers =
                                   ARENA_ZERO(ir->scratch, struct callers, ir->functions.count)};

    ir_clear_tags(ir);
    IR_EACH_FUNCTION (ir, function) {
        const u32vec *calls = call_graph_calls(ir, graph, function);

        if (calls->count)
            IR_EACH_BLOCK (label, function)
                IR_EACH_INST (ir, inst, label)
                    note_uses(ir, &sites, inst, label);
        for (uint32_t i = 0; i < calls->count; i++)
            note_call(ir, &sites, (struct call_site){&calls->at[i], function});
    }
    return sites;
}

/* The function's own uses */

enum parameter_use {
    USED = 1 << 0,
    NEEDS_START = 1 << 1, /* what it pointed to at the call may matter */
    WRITTEN = 1 << 2,
    OVERWRITTEN = 1 << 3, /* as a whole, in the entry block */
    NEEDS_MEMORY = 1 << 4,
};

struct planner {
    struct ir *ir;
    const struct call_sites *sites;
    const struct callers *callers;
    struct signature_plan plan;
    uint32_t *uses; /* by parameter: enum parameter_use */
};

static uint32_t pointer_use(struct ir *ir, uint32_t inst, uint32_t n, bool in_entry)
{
    uint32_t op = ir_op(ir, inst);

    if (n != 0)
        return NEEDS_MEMORY;
    if (ir_is_chain(ir, inst)) {
        ir_set_tag(ir, inst, ir_tag(ir, ir_arg(ir, inst, 0)));
        return chain_has_known_path(ir, inst) ? 0 : NEEDS_MEMORY;
    }
    if ((op != SpvOpLoad && op != SpvOpStore) ||
        memory_operands(ir, inst) & ~(uint32_t)MEMORY_HINTS)
        return NEEDS_MEMORY;
    if (op == SpvOpLoad)
        return NEEDS_START;
    return in_entry && ir_op(ir, ir_arg(ir, inst, 0)) == SpvOpFunctionParameter
               ? WRITTEN | OVERWRITTEN
               : WRITTEN;
}

/* The tag of a parameter, and of each chain into it, is 1 + its number. */
static void note_parameter_uses(struct planner *p, uint32_t inst, bool in_entry)
{
    struct ir *ir = p->ir;
    const uint32_t *args = ir_args(ir, inst);

    for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++) {
        if (!ir_is_value(args[i]) || !ir_tag(ir, args[i]))
            continue;
        uint32_t *uses = &p->uses[ir_tag(ir, args[i]) - 1];
        uint32_t use = USED;

        if (type_is_pointer(ir, ir_type(ir, args[i])))
            use |= pointer_use(ir, inst, i, in_entry);
        *uses |= *uses & OVERWRITTEN ? use & ~(uint32_t)NEEDS_START : use;
    }
}

static void find_uses(struct planner *p)
{
    struct ir *ir = p->ir;
    struct ir_function *function = p->plan.function;

    cfg_build(ir, function);
    ir_clear_tags(ir);
    for (uint32_t i = 0; i < function->params.count; i++)
        ir_set_tag(ir, function->params.at[i], i + 1);
    IR_EACH_BLOCK (label, function) {
        uint32_t terminator = ir_terminator(ir, label);

        if (function->params.count)
            IR_EACH_INST (ir, inst, label)
                note_parameter_uses(p, inst, label == function->blocks.at[0]);
        if (ir_op(ir, terminator) == SpvOpReturn || ir_op(ir, terminator) == SpvOpReturnValue)
            u32vec_push(ir->scratch, &p->plan.returns, terminator);
    }
    /* A phi may have come before its operand. */
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            note_parameter_uses(p, phi, false);
}

/* Parameters */

/* Whether it may be a parameter with no decorations, and a member of a new struct. */
static bool can_travel(struct ir *ir, uint32_t type)
{
    return type && type_is_data(ir, type) &&
           !(type_content(ir, type) & (HOLDS_PHYSICAL_POINTER | HOLDS_COOPERATIVE)) &&
           !decor_has(ir, type, DECOR_BUILT_IN) && type_has_few_parts(ir, type);
}

static bool points_to_local(const struct ir *ir, uint32_t value)
{
    return type_is_pointer(ir, ir_type(ir, value)) &&
           type_storage(ir, ir_type(ir, value)) == SpvStorageClassFunction;
}

/* The caller's own parameters may all be the same pointer. */
static bool has_distinct_arguments(struct ir *ir, uint32_t call)
{
    uint32_t borrowed = 0;

    ir_clear_tags(ir);
    for (uint32_t i = 1; i < ir_count(ir, call); i++) {
        if (!points_to_local(ir, ir_arg(ir, call, i)))
            continue;
        uint32_t root = pointer_root(ir, ir_arg(ir, call, i));
        bool is_parameter = ir_op(ir, root) == SpvOpFunctionParameter;

        borrowed += is_parameter;
        if (borrowed > 1 || ir_tag(ir, root) || !(is_parameter || ir_op(ir, root) == SpvOpVariable))
            return false;
        ir_set_tag(ir, root, true);
    }
    return true;
}

/* Whether nothing but a parameter itself can change what it points to. */
static bool pointers_are_separate(struct planner *p)
{
    struct ir *ir = p->ir;
    const u32vec *params = &p->plan.function->params;
    uint32_t uses = 0;

    if (!ir->logical || ir->stores_pointers || ir->legalizing)
        return false;
    for (uint32_t i = 0; i < params->count; i++)
        uses |= points_to_local(ir, params->at[i]) ? p->uses[i] : 0;
    for (uint32_t i = 0; uses & (WRITTEN | NEEDS_MEMORY) && i < p->callers->calls.count; i++)
        if (!has_distinct_arguments(ir, *p->callers->calls.at[i].call))
            return false;
    return true;
}

struct arguments {
    uint32_t always; /* the one declaration among them, OpUndef aside; or 0 */
    bool fit;        /* each has the parameter's type, and is no volatile variable */
    bool are_temporaries;
};

static struct arguments arguments_for(const struct planner *p, uint32_t n)
{
    struct ir *ir = p->ir;
    uint32_t param = p->plan.function->params.at[n];
    struct arguments all = {.fit = true, .are_temporaries = true};
    bool differ = false;

    for (uint32_t i = 0; i < p->callers->calls.count; i++) {
        uint32_t argument = ir_arg(ir, *p->callers->calls.at[i].call, n + 1);

        all.fit &= ir_type(ir, argument) == ir_type(ir, param) &&
                   !(points_to_local(ir, argument) && memory_is_volatile(ir, argument));
        all.are_temporaries &= map_get(&p->sites->temporaries, argument) != 0;
        if (!all.always || ir_op(ir, all.always) == SpvOpUndef)
            all.always = argument;
        differ |= argument != all.always && ir_op(ir, argument) != SpvOpUndef;
    }
    if (differ || ir_is_local(ir, all.always))
        all.always = 0;
    return all;
}

static bool plan_parameters(struct planner *p)
{
    const uint32_t harmless = DECOR_RELAXED | DECOR_ALIASED | DECOR_RESTRICT | DECOR_NON_WRITABLE;
    struct ir *ir = p->ir;
    const struct ir_function *function = p->plan.function;
    uint32_t result_type = ir_type(ir, function->value);
    bool can_add_results = ir_op(ir, result_type) == SpvOpTypeVoid || can_travel(ir, result_type);
    bool are_separate = pointers_are_separate(p);
    bool changes = false;

    for (uint32_t n = 0; n < function->params.count; n++) {
        struct parameter_plan *plan = &p->plan.parameters[n];
        uint32_t param = function->params.at[n], uses = p->uses[n];
        struct arguments arguments = arguments_for(p, n);
        bool is_plain = arguments.fit && !(decor_flags(ir, param) & ~harmless);
        bool is_result = uses & WRITTEN && !arguments.are_temporaries;

        if (is_plain && arguments.always)
            plan->always = arguments.always;
        else if (is_plain && uses && !(uses & NEEDS_MEMORY) && are_separate &&
                 points_to_local(ir, param) && (can_add_results || !is_result) &&
                 can_travel(ir, type_pointee(ir, ir_type(ir, param))))
            *plan = (struct parameter_plan){.is_local = true,
                                            .is_result = is_result,
                                            .is_passed = uses & NEEDS_START ||
                                                         (is_result && !(uses & OVERWRITTEN))};
        else
            plan->is_passed = uses;
        changes |= plan->is_local || !plan->is_passed;
    }
    return changes;
}

/* Results */

uint32_t returned_value(struct ir *ir, const struct signature_plan *plan, uint32_t terminator,
                        uint32_t n)
{
    uint32_t value = ir_arg(ir, terminator, 0);

    if (!plan->by_member)
        return value;
    return ir_op(ir, value) == SpvOpCompositeConstruct ? ir_arg(ir, value, n)
                                                       : constant_element(ir, value, n);
}

static bool can_go_by_member(struct planner *p, uint32_t type)
{
    struct ir *ir = p->ir;

    if (ir_op(ir, type) != SpvOpTypeStruct || p->callers->members_used == WHOLE_RESULT ||
        ir_count(ir, type) > MEMBER_BITS || !can_travel(ir, type))
        return false;
    VEC_EACH (terminator, &p->plan.returns) {
        uint32_t value = ir_arg(ir, terminator, 0);

        if (ir_op(ir, value) != SpvOpCompositeConstruct && !constant_element(ir, value, 0))
            return false;
    }
    return true;
}

static struct result_plan plan_result(struct planner *p, uint32_t n)
{
    struct ir *ir = p->ir;
    const u32vec *params = &p->plan.function->params;
    uint32_t used = p->callers->members_used;

    if (!(p->plan.by_member ? used >> n & 1 : used))
        return (struct result_plan){0};
    uint32_t only = returned_value(ir, &p->plan, p->plan.returns.at[0], n);
    VEC_EACH (terminator, &p->plan.returns)
        if (returned_value(ir, &p->plan, terminator, n) != only)
            return (struct result_plan){.is_returned = true};
    for (uint32_t i = 0; i < params->count; i++)
        if (params->at[i] == only && can_travel(ir, ir_type(ir, only)))
            return (struct result_plan){.parameter = i + 1};
    return ir_is_local(ir, only) ? (struct result_plan){.is_returned = true}
                                 : (struct result_plan){.always = only};
}

static bool plan_results(struct planner *p)
{
    struct ir *ir = p->ir;
    struct signature_plan *plan = &p->plan;
    uint32_t type = ir_type(ir, plan->function->value);
    bool changes = false;

    if (ir_op(ir, type) == SpvOpTypeVoid)
        return false;
    plan->by_member = can_go_by_member(p, type);
    for (uint32_t n = 0; n < (plan->by_member ? ir_count(ir, type) : 1); n++) {
        struct result_plan result = plan_result(p, n);

        VEC_PUSH(ir->scratch, &plan->results, result);
        changes |= !result.is_returned;
    }
    if (!changes) {
        plan->by_member = false;
        plan->results.count = 1;
    }
    return changes;
}

static bool has_live_calls(const struct ir *ir, const struct callers *callers)
{
    for (uint32_t i = 0; i < callers->calls.count; i++)
        if (ir_op(ir, *callers->calls.at[i].call) == IR_DEAD)
            return false;
    return callers->calls.count;
}

bool simplify_signature(struct ir *ir, const struct call_sites *sites, struct ir_function *function)
{
    struct callers *callers = callers_of(ir, sites, function);
    struct planner p = {.ir = ir, .sites = sites, .callers = callers, .plan.function = function};

    if (function->is_root || function->is_recursive || !function->blocks.count ||
        decor_flags(ir, function->value) & ~(uint32_t)DECOR_RELAXED || !has_live_calls(ir, callers))
        return false;
    p.uses = ARENA_ZERO(ir->scratch, uint32_t, function->params.count);
    p.plan.parameters = ARENA_ZERO(ir->scratch, struct parameter_plan, function->params.count);
    find_uses(&p);
    if (!p.plan.returns.count)
        return false;
    bool changes = plan_parameters(&p);
    if (!plan_results(&p) && !changes)
        return false;
    rewrite_signature(ir, &p.plan, callers);
    return true;
}

bool pass_simplify_signatures(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    if (!has_several_functions(ir))
        return false;
    struct call_graph graph = call_graph_build(ir);
    bool changed = call_graph_remove_unreachable(ir, &graph);
    struct call_sites sites = call_sites_find(ir, &graph);

    VEC_EACH (value, &graph.order)
        changed |= simplify_signature(ir, &sites, ir_function(ir, value));
    return changed;
}
