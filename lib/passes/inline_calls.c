/* inline_calls.c: replaces calls with the bodies of their callees.
 *
 * Calls are taken from the last to the first, so that no instruction changes block twice. The
 * blocks on either side of a body are joined, and the phis told of their new predecessors, at the
 * end.
 *
 * Skips: a call that would nest too deeply, or bring an abort into a continue construct; unless
 *        inlining was asked for, one whose pointers are yet to be legalised.
 * Cost:  O(code copied), and O(blocks) for a body that is moved.
 */
#include "passes/inline.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/clone.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/merge_return.h"
#include "passes/passes.h"

/* A call, and where it lies in the host. */
struct site {
    uint32_t call, depth;
    bool in_loop, in_continue;
};

struct body {
    uint32_t entry, exit; /* `exit` is 0 if it never returns */
    u32vec blocks;
};

struct inliner {
    struct ir *ir;
    const struct call_graph *graph;
    struct ir_function *host;
    VEC(struct site) sites;
    struct map ends;  /* by label: the block that now holds its terminator */
    struct map seams; /* blocks that are to be joined with their one predecessor */
    u32vec copied_blocks;
};

static void push_sites(struct inliner *n, const struct ir_function *function, struct site outer)
{
    struct ir *ir = n->ir;

    VEC_EACH (call, call_graph_calls(ir, n->graph, function)) {
        if (ir_op(ir, call) == IR_DEAD)
            continue;
        uint32_t label = ir_block_of(ir, call);
        const struct ir_block *block = ir_block(ir, label);
        bool heads_loop = block->construct == CONSTRUCT_LOOP;
        struct site site = {
            .call = call,
            .depth = outer.depth + block->depth + heads_loop,
            .in_loop = outer.in_loop || block->loop || heads_loop ||
                       (!ir->structured && function->has_cycles),
            .in_continue = outer.in_continue || block->in_continue ||
                           (heads_loop && cfg_continue(ir, label) == label),
        };

        VEC_PUSH(ir->scratch, &n->sites, site);
    }
}

static bool can_abort(const struct ir *ir, const struct ir_function *function)
{
    IR_EACH_BLOCK (label, function)
        if (ir_traits(ir, ir_terminator(ir, label)) & OP_ABORTS ||
            (ir_block(ir, label)->construct == CONSTRUCT_LOOP && !cfg_merge(ir, label)))
            return true;
    return false;
}

/* A parameter may ask more of its memory than the argument does. */
static bool loses_qualifier(const struct ir *ir, uint32_t call, const struct ir_function *callee)
{
    for (uint32_t i = 0; i < callee->params.count; i++) {
        uint32_t asked = decor_flags(ir, callee->params.at[i]) & (DECOR_VOLATILE | DECOR_COHERENT);

        if (asked && asked & ~decor_flags(ir, pointer_root(ir, ir_arg(ir, call, i + 1))))
            return true;
    }
    return false;
}

/* Before legalisation, any memory may be passed for a Function pointer. Legalising repairs that. */
static bool needs_retyping(const struct ir *ir, uint32_t call, const struct ir_function *callee)
{
    for (uint32_t i = 0; i < callee->params.count; i++)
        if (ir_type(ir, callee->params.at[i]) != ir_type(ir, ir_arg(ir, call, i + 1)))
            return !ir->legalizing;
    return false;
}

static bool fits(const struct ir *ir, struct site site, const struct ir_function *callee)
{
    uint32_t label = ir_block_of(ir, site.call);

    if (loses_qualifier(ir, site.call, callee) || (site.in_continue && can_abort(ir, callee)))
        return false;
    return site.depth + callee->max_depth <= SPIRV_MAX_NESTING &&
           (ir_block(ir, label)->construct != CONSTRUCT_LOOP || cfg_can_split_header(ir, label) ||
            callee->blocks.count == 1);
}

/* Copying and moving */

static struct body copy_body(struct inliner *n, uint32_t call, struct ir_function *callee)
{
    struct ir *ir = n->ir;
    uint32_t exit = only_exit(ir, callee);

    ir_clear_tags(ir);
    for (uint32_t i = 0; i < callee->params.count; i++) {
        decor_pass_non_uniform(ir, callee->params.at[i], ir_arg(ir, call, i + 1));
        ir_set_tag(ir, callee->params.at[i], ir_arg(ir, call, i + 1));
    }
    n->copied_blocks.count = 0;
    clone_blocks(ir, callee->blocks.at, callee->blocks.count, ir->scratch, &n->copied_blocks);
    return (struct body){n->copied_blocks.at[0], clone_of(ir, exit), n->copied_blocks};
}

static struct body take_body(struct inliner *n, struct site site, struct ir_function *callee)
{
    struct ir *ir = n->ir;
    uint32_t exit = only_exit(ir, callee);
    struct body body = {callee->blocks.at[0], exit, callee->blocks};

    push_sites(n, callee, site);
    for (uint32_t i = 0; i < callee->params.count; i++)
        ir_replace(ir, callee->params.at[i], ir_arg(ir, site.call, i + 1));
    callee->blocks = (u32vec){0};
    ir_remove_function(ir, callee);
    return body;
}

/* Fitting a body in */

/* In a loop a variable starts each round undefined, which spares it a phi at the header. */
static void adopt_variables(struct inliner *n, struct site site, uint32_t entry)
{
    struct ir *ir = n->ir;
    uint32_t code = ir_first_code(ir, entry);

    while (ir_is_variable(ir, ir_next(ir, entry))) {
        uint32_t variable = ir_next(ir, entry);
        uint32_t type = type_pointee(ir, ir_type(ir, variable));
        uint32_t plain_count = ir_op(ir, variable) == SpvOpVariable ? 1 : 2;
        uint32_t start = 0;

        if (ir_count(ir, variable) > plain_count) {
            start = ir_arg(ir, variable, plain_count);
            ir_at(ir, variable)->count--;
        } else if (site.in_loop && type && type_is_data(ir, type) &&
                   !memory_is_volatile(ir, variable)) {
            start = constant_undef(ir, type);
        }
        if (start)
            ir_build(ir, code, SpvOpStore, 0, IR_ARGS(variable, start));
        ir_move(ir, variable, ir_next(ir, n->host->blocks.at[0]));
    }
}

static void mark_inlined(struct ir *ir, uint32_t call, const struct body *body)
{
    struct debug_inlining inlining = {.call = call};

    VEC_EACH (label, &body->blocks)
        IR_EACH_INST (ir, inst, label)
            debug_mark_inlined(ir, &inlining, inst);
}

static uint32_t cut_at(struct inliner *n, uint32_t call)
{
    struct ir *ir = n->ir;

    if (ir_block(ir, ir_block_of(ir, call))->construct == CONSTRUCT_LOOP)
        cfg_split_header(ir, n->host, ir_block_of(ir, call));
    uint32_t head = ir_block_of(ir, call);
    uint32_t tail = cfg_cut(ir, n->host, call);
    uint32_t *end = map_put(ir->scratch, &n->ends, head);

    if (!*end)
        *end = tail;
    return head;
}

static void place_body(struct inliner *n, struct site site, struct body body)
{
    struct ir *ir = n->ir;
    uint32_t call = site.call;
    uint32_t last = body.exit ? ir_terminator(ir, body.exit) : 0;
    uint32_t result = ir_op(ir, last) == SpvOpReturnValue ? ir_arg(ir, last, 0) : 0;

    if (ir->notes)
        mark_inlined(ir, call, &body);
    adopt_variables(n, site, body.entry);
    if (body.entry == body.exit) {
        if (debug_first_note(ir, call))
            debug_pass_notes(ir, call, ir_next(ir, body.entry));
        cfg_splice(ir, body.entry, call);
    } else {
        uint32_t head = cut_at(n, call);

        if (debug_first_note(ir, call))
            debug_pass_notes(ir, call, ir_terminator(ir, head));
        u32vec_append(ir->arena, &n->host->blocks, body.blocks.at, body.blocks.count);
        cfg_jump(ir, n->host, head, body.entry);
        *map_put(ir->scratch, &n->seams, body.entry) = true;
        if (body.exit) {
            cfg_jump(ir, n->host, body.exit, ir_block_of(ir, call));
            *map_put(ir->scratch, &n->seams, ir_block_of(ir, call)) = true;
        }
    }
    if (result)
        ir_replace(ir, call, result);
    else if (ir_op(ir, ir_type(ir, call)) != SpvOpTypeVoid)
        ir_replace(ir, call, constant_undef(ir, ir_type(ir, call)));
    else
        ir_remove(ir, call);
}

static void close_seams(struct inliner *n)
{
    struct ir *ir = n->ir;

    IR_EACH_BLOCK (label, n->host) {
        IR_EACH_PHI (ir, phi, label) {
            for (uint32_t i = 1; i < ir_count(ir, phi); i += 2) {
                uint32_t end = map_get(&n->ends, ir_arg(ir, phi, i));

                if (end)
                    ir_set_arg(ir, phi, i, end);
            }
        }
    }
    VEC_EACH (label, &n->host->blocks) {
        if (ir->forward[label])
            continue;
        for (uint32_t next; (next = cfg_jump_target(ir, label)) && map_get(&n->seams, next);)
            cfg_join(ir, n->host, label, next);
    }
}

bool inline_calls(struct ir *ir, const struct call_graph *graph, struct ir_function *host,
                  bool is_asked_for, u32vec *stranded)
{
    struct inliner n = {.ir = ir, .graph = graph, .host = host};
    bool changed = false, any_retyping = false;

    if (!call_graph_calls(ir, graph, host)->count)
        return false;
    cfg_build(ir, host);
    push_sites(&n, host, (struct site){0});
    while (n.sites.count) {
        struct site site = VEC_POP(&n.sites);
        struct ir_function *callee = call_callee(ir, site.call);

        if (callee->inlining == INLINE_NEVER)
            continue;
        cfg_build(ir, callee);
        bool retypes = needs_retyping(ir, site.call, callee);

        if (!fits(ir, site, callee) || (retypes && !is_asked_for)) {
            if (callee->inlining == INLINE_BY_MOVE) {
                callee->inlining = INLINE_NEVER;
                u32vec_push(ir->scratch, stranded, callee->value);
            }
            continue;
        }
        place_body(&n, site,
                   callee->inlining == INLINE_BY_MOVE ? take_body(&n, site, callee)
                                                      : copy_body(&n, site.call, callee));
        changed = true;
        any_retyping |= retypes;
    }
    if (n.seams.count)
        close_seams(&n);
    if (any_retyping) {
        cfg_build(ir, host);
        pass_fix_storage_class(ir, host, &(struct pass_call){0});
    }
    if (changed)
        host->work = WORK_ALL;
    return changed;
}
