/* wrap_kill.c: moves OpKill and OpTerminateInvocation into functions of their own, wherever a
 * continue construct can reach them, so that the functions they were in can be inlined there.
 */
#include "analysis/call_graph.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/table.h"
#include "ir/types.h"
#include "passes/passes.h"

static uint32_t make_wrapper(struct ir *ir, uint32_t op)
{
    uint32_t nothing = type_void(ir);
    uint32_t type = ir_intern(ir, ir_new(ir, SpvOpTypeFunction, 0, IR_ARGS(nothing)));
    uint32_t value = ir_new(ir, SpvOpFunction, nothing, IR_ARGS(ir_lit(ir, 0), type));
    uint32_t label = cfg_add_block(ir, ir_add_function(ir, value), 0);

    ir_rewrite(ir, ir_terminator(ir, label), op, 0, NULL);
    return value;
}

static bool wrap_kills(struct ir *ir, struct ir_function *function, uint32_t wrappers[2])
{
    uint32_t type = ir_type(ir, function->value);
    bool changed = false;

    IR_EACH_BLOCK (label, function) {
        uint32_t kill = ir_terminator(ir, label), op = ir_op(ir, kill);
        uint32_t *wrapper = &wrappers[op == SpvOpKill];

        if (op != SpvOpKill && op != SpvOpTerminateInvocation)
            continue;
        if (!*wrapper)
            *wrapper = make_wrapper(ir, op);
        ir_build(ir, kill, SpvOpFunctionCall, type_void(ir), IR_ARGS(*wrapper));
        if (ir_op(ir, type) == SpvOpTypeVoid)
            ir_rewrite(ir, kill, SpvOpReturn, 0, NULL);
        else
            ir_rewrite(ir, kill, SpvOpReturnValue, IR_ARGS(constant_undef(ir, type)));
        function->is_leaf = false;
        changed = true;
    }
    return changed;
}

static bool is_wrapper(const struct ir *ir, const struct ir_function *function)
{
    return function->blocks.count == 1 && !function->params.count &&
           ir_next(ir, function->blocks.at[0]) == ir_terminator(ir, function->blocks.at[0]);
}

/* A function's tag says that a continue construct reaches it. */
bool pass_wrap_kill(struct ir *ir, const struct pass_call *call)
{
    struct call_graph graph = call_graph_build(ir);
    uint32_t wrappers[2] = {0, 0};
    bool changed = false;

    (void)call;
    ir_clear_tags(ir);
    for (uint32_t i = graph.order.count; i-- > 0;) {
        struct ir_function *function = ir_function(ir, graph.order.at[i]);

        VEC_EACH (site, call_graph_calls(ir, &graph, function)) {
            uint32_t label = ir_block_of(ir, site);

            if (ir_tag(ir, function->value) || ir_block(ir, label)->in_continue ||
                cfg_continue(ir, label) == label)
                ir_set_tag(ir, ir_arg(ir, site, 0), true);
        }
        if (ir_tag(ir, function->value) && !is_wrapper(ir, function))
            changed |= wrap_kills(ir, function, wrappers);
    }
    return changed;
}
