/* signature_rewrite.c: gives a function, and each call of it, the signature that was planned.
 *
 * Several results travel in a struct. What this leaves is for promotion and folding to clean up: a
 * variable for each pointer that became a value, and the old result built again after each call.
 */
#include "passes/size/signature.h"

#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"

struct rewriter {
    struct ir *ir;
    const struct signature_plan *plan;
    uint32_t old_type, type; /* of the result */
    u32vec result_types;
    u32vec variables; /* that are returned */
    u32vec values;    /* operands in the making */
};

static uint32_t old_result_type(const struct rewriter *r, uint32_t n)
{
    return r->plan->by_member ? type_element(r->ir, r->old_type, n) : r->old_type;
}

static void choose_result_type(struct rewriter *r)
{
    struct ir *ir = r->ir;
    const struct signature_plan *plan = r->plan;
    u32vec *types = &r->result_types;

    for (uint32_t n = 0; n < plan->results.count; n++)
        if (plan->results.at[n].is_returned)
            u32vec_push(ir->scratch, types, old_result_type(r, n));
    VEC_EACH (param, &plan->function->params)
        if (plan->parameters[param_at].is_result)
            u32vec_push(ir->scratch, types, type_pointee(ir, ir_type(ir, param)));
    if (types->count > 1)
        r->type = ir_intern(ir, ir_new(ir, SpvOpTypeStruct, 0, types->count, types->at));
    else
        r->type = types->count ? types->at[0] : type_void(ir);
}

/* Whether the new result is the old one, which then keeps its decorations. */
static bool keeps_result(const struct rewriter *r)
{
    const struct signature_plan *plan = r->plan;

    return r->result_types.count == 1 && !plan->by_member && plan->results.count &&
           plan->results.at[0].is_returned;
}

/* Calls */

static uint32_t build_call(struct rewriter *r, uint32_t old)
{
    struct ir *ir = r->ir;
    uint32_t start = ir_prev(ir, old);

    r->values.count = 0;
    u32vec_push(ir->scratch, &r->values, ir_arg(ir, old, 0));
    for (uint32_t i = 1; i < ir_count(ir, old); i++) {
        const struct parameter_plan *plan = &r->plan->parameters[i - 1];
        uint32_t argument = ir_arg(ir, old, i);

        if (plan->is_passed && plan->is_local)
            argument = ir_build(ir, old, SpvOpLoad, type_pointee(ir, ir_type(ir, argument)),
                                IR_ARGS(argument));
        if (plan->is_passed)
            u32vec_push(ir->scratch, &r->values, argument);
    }
    uint32_t call = ir_build(ir, old, SpvOpFunctionCall, r->type, r->values.count, r->values.at);
    if (keeps_result(r))
        ir_at(ir, call)->decor = ir_at(ir, old)->decor;
    if (debug_first_note(ir, old))
        debug_pass_notes(ir, old, ir_next(ir, start));
    return call;
}

static uint32_t take_result(struct rewriter *r, uint32_t call, uint32_t n, uint32_t before)
{
    if (r->result_types.count == 1)
        return call;
    return ir_build(r->ir, before, SpvOpCompositeExtract, r->result_types.at[n],
                    IR_ARGS(call, ir_lit(r->ir, n)));
}

static uint32_t rewrite_call(struct rewriter *r, uint32_t old)
{
    struct ir *ir = r->ir;
    const struct signature_plan *plan = r->plan;
    uint32_t call = build_call(r, old);
    uint32_t taken = 0;

    r->values.count = 0;
    for (uint32_t n = 0; n < plan->results.count; n++) {
        const struct result_plan *result = &plan->results.at[n];
        uint32_t value = result->parameter ? ir_arg(ir, old, result->parameter) : result->always;

        if (result->is_returned)
            value = take_result(r, call, taken++, old);
        else if (!value && plan->by_member)
            value = constant_undef(ir, old_result_type(r, n));
        u32vec_push(ir->scratch, &r->values, value);
    }
    for (uint32_t i = 1; i < ir_count(ir, old); i++) {
        if (plan->parameters[i - 1].is_result) {
            uint32_t value = take_result(r, call, taken++, old);

            ir_build(ir, old, SpvOpStore, 0, IR_ARGS(ir_arg(ir, old, i), value));
        }
    }
    if (plan->by_member)
        ir_rewrite(ir, old, SpvOpCompositeConstruct, r->values.count, r->values.at);
    else if (r->values.count && r->values.at[0])
        ir_replace(ir, old, r->values.at[0]);
    else
        ir_remove(ir, old);
    return call;
}

/* The function */

/* Returns the parameter that brings the value in, or 0. */
static uint32_t make_local(struct rewriter *r, uint32_t param, const struct parameter_plan *plan)
{
    struct ir *ir = r->ir;
    struct ir_function *function = r->plan->function;
    uint32_t entry = function->blocks.at[0];
    uint32_t type = type_pointee(ir, ir_type(ir, param));
    uint32_t variable = ir_build_variable(ir, function, type);
    uint32_t value = 0;

    if (decor_has(ir, param, DECOR_RELAXED))
        decor_add(ir, variable, SpvDecorationRelaxedPrecision, 0, NULL);
    ir_replace(ir, param, variable);
    if (plan->is_passed) {
        value = ir_new(ir, SpvOpFunctionParameter, type, 0, NULL);
        ir_at(ir, value)->block = entry;
        ir_build(ir, ir_first_code(ir, entry), SpvOpStore, 0, IR_ARGS(variable, value));
    }
    if (plan->is_result)
        u32vec_push(ir->scratch, &r->variables, variable);
    return value;
}

static void rewrite_parameters(struct rewriter *r)
{
    struct ir *ir = r->ir;
    struct ir_function *function = r->plan->function;
    uint32_t kept = 0;

    r->values.count = 0;
    u32vec_push(ir->scratch, &r->values, r->type);
    VEC_EACH (param, &function->params) {
        const struct parameter_plan *plan = &r->plan->parameters[param_at];
        uint32_t passed = param;

        if (plan->is_local)
            passed = make_local(r, param, plan);
        else if (plan->always)
            ir_replace(ir, param, plan->always);
        else if (!plan->is_passed)
            ir_remove(ir, param);
        if (plan->is_passed) {
            function->params.at[kept++] = passed;
            u32vec_push(ir->scratch, &r->values, ir_type(ir, passed));
        }
    }
    ir->code_size -= function->params.count - kept;
    function->params.count = kept;

    uint32_t type = ir_intern(ir, ir_new(ir, SpvOpTypeFunction, 0, r->values.count, r->values.at));
    ir_set_arg(ir, function->value, 1, type);
    ir_at(ir, function->value)->type = r->type;
    if (!keeps_result(r))
        ir_at(ir, function->value)->decor = 0;
}

static void rewrite_return(struct rewriter *r, uint32_t terminator)
{
    struct ir *ir = r->ir;
    u32vec *values = &r->values;

    values->count = 0;
    for (uint32_t n = 0; n < r->plan->results.count; n++)
        if (r->plan->results.at[n].is_returned)
            u32vec_push(ir->scratch, values, returned_value(ir, r->plan, terminator, n));
    VEC_EACH (variable, &r->variables)
        u32vec_push(ir->scratch, values,
                    ir_build(ir, terminator, SpvOpLoad, r->result_types.at[values->count],
                             IR_ARGS(variable)));
    if (values->count > 1)
        values->at[0] =
            ir_build(ir, terminator, SpvOpCompositeConstruct, r->type, values->count, values->at);
    ir_rewrite(ir, terminator, values->count ? SpvOpReturnValue : SpvOpReturn, values->count > 0,
               values->at);
}

void rewrite_signature(struct ir *ir, const struct signature_plan *plan, struct callers *callers)
{
    struct ir_function *function = plan->function;
    struct rewriter r = {.ir = ir, .plan = plan, .old_type = ir_type(ir, function->value)};

    choose_result_type(&r);
    for (uint32_t i = 0; i < callers->calls.count; i++) {
        struct call_site site = callers->calls.at[i];

        *site.call = rewrite_call(&r, *site.call);
        site.caller->work |= WORK_PROMOTE | WORK_SIMPLIFY | WORK_SWEEP;
    }
    rewrite_parameters(&r);
    VEC_EACH (terminator, &plan->returns)
        rewrite_return(&r, terminator);
    if (!keeps_result(&r))
        callers->members_used = WHOLE_RESULT;
    function->work |= WORK_SIMPLIFY | WORK_SWEEP;
}
