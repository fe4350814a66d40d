/* call_graph.c: a depth-first search of the calls, from the roots. */
#include "analysis/call_graph.h"

#include "ir/cfg.h"
#include "ir/debug.h"
#include "ir/decor.h"

/* A function's tag. */
enum { UNSEEN, OPEN, DONE };

struct search {
    struct ir *ir;
    struct call_graph graph;
    u32vec roots;
};

bool is_exported(const struct ir *ir, uint32_t value)
{
    uint32_t linkage = decor_find(ir, value, NO_MEMBER, SpvDecorationLinkageAttributes);

    return linkage && ir_literal(ir, linkage, DECOR_PARAMETERS + 1) != SpvLinkageTypeImport;
}

static void add_root(struct search *s, uint32_t value)
{
    ir_function(s->ir, value)->is_root = true;
    u32vec_push(s->ir->scratch, &s->roots, value);
}

static void add_roots_among_operands(struct search *s, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(s->ir, inst); i++) {
        uint32_t operand = ir_arg(s->ir, inst, i);

        if (ir_is_value(operand) && ir_op(s->ir, operand) == SpvOpFunction)
            add_root(s, operand);
    }
}

static void find_module_roots(struct search *s)
{
    static const enum ir_section sections[] = {SECTION_GLOBALS, SECTION_TRAILER};
    struct ir *ir = s->ir;

    for (uint32_t i = 0; i < ir->functions.count; i++) {
        struct ir_function *function = ir->functions.at[i];

        function->is_entry_point = function->is_root = function->is_recursive = false;
        function->call_count = 0;
        if (ir_op(ir, function->value) != IR_DEAD && is_exported(ir, function->value))
            add_root(s, function->value);
    }
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        ir_function(ir, ir_arg(ir, entry, ENTRY_FUNCTION))->is_entry_point = true;
        add_root(s, ir_arg(ir, entry, ENTRY_FUNCTION));
    }
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        VEC_EACH (value, &ir->sections[sections[i]])
            if (ir_op_may_name_function(ir_op(ir, value)) && !debug_is_instruction(ir, value))
                add_roots_among_operands(s, value);
}

#ifndef NDEBUG
static bool has_call(const struct ir *ir, uint32_t label)
{
    IR_EACH_INST (ir, inst, label)
        if (ir_op(ir, inst) == SpvOpFunctionCall)
            return true;
    return false;
}
#endif

static void find_calls(struct search *s, struct ir_function *function)
{
    struct ir *ir = s->ir;
    u32vec *calls = call_graph_calls(ir, &s->graph, function);

    if (!function->blocks.count)
        return;
    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function) {
        assert(ir_tag(ir, label) || !has_call(ir, label));
        if (!ir_tag(ir, label))
            continue;
        IR_EACH_INST (ir, inst, label) {
            if (ir_op(ir, inst) == SpvOpFunctionCall) {
                u32vec_push(ir->scratch, calls, inst);
                call_callee(ir, inst)->call_count++;
            } else if (ir_op_may_name_function(ir_op(ir, inst))) {
                add_roots_among_operands(s, inst);
            }
        }
    }
    function->is_leaf = !calls->count;
}

/* Tags the blocks that are worth a walk. */
static void find_calling_blocks(struct ir *ir)
{
    uint32_t kept = 0;

    VEC_EACH (inst, &ir->callers) {
        if (ir_op_may_name_function(ir_op(ir, inst))) {
            ir->callers.at[kept++] = inst;
            ir_set_tag(ir, ir_block_of(ir, inst), true);
        }
    }
    ir->callers.count = kept;
}

/* The stack holds a function and how many of its calls have been followed. */
static void search_from(struct search *s, u32vec *stack, uint32_t root)
{
    struct ir *ir = s->ir;

    u32vec_append(ir->scratch, stack, (uint32_t[]){root, 0}, 2);
    while (stack->count) {
        struct ir_function *function = ir_function(ir, stack->at[stack->count - 2]);
        const u32vec *calls = call_graph_calls(ir, &s->graph, function);

        if (ir_tag(ir, function->value) == UNSEEN) {
            ir_set_tag(ir, function->value, OPEN);
            find_calls(s, function);
        }
        if (VEC_LAST(stack) == calls->count) {
            ir_set_tag(ir, function->value, DONE);
            u32vec_push(ir->scratch, &s->graph.order, function->value);
            stack->count -= 2;
            continue;
        }
        struct ir_function *callee = call_callee(ir, calls->at[VEC_LAST(stack)++]);
        /* This marks a function on every cycle, which is enough to end the inlining of it. */
        callee->is_recursive |= ir_tag(ir, callee->value) == OPEN;
        if (ir_tag(ir, callee->value) == UNSEEN)
            u32vec_append(ir->scratch, stack, (uint32_t[]){callee->value, 0}, 2);
    }
}

struct call_graph call_graph_build(struct ir *ir)
{
    struct search s = {.ir = ir,
                       .graph.calls = ARENA_ZERO(ir->scratch, u32vec, ir->functions.count)};
    u32vec stack = {0};

    ir_clear_tags(ir);
    find_calling_blocks(ir);
    find_module_roots(&s);
    VEC_EACH (root, &s.roots)
        if (ir_tag(ir, root) == UNSEEN)
            search_from(&s, &stack, root);
    return s.graph;
}

bool call_graph_remove_unreachable(struct ir *ir, const struct call_graph *graph)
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
