/* interlock.c: leaves a fragment shader with one critical section, entered and left once.
 *
 * HLSL compilers put OpBeginInvocationInterlockEXT and its end around each access to a rasterizer
 * ordered view. The one section runs from before the first to after the last, outside all
 * constructs.
 */
#include "analysis/call_graph.h"
#include "ir/cfg.h"
#include "passes/passes.h"

static bool is_marker(const struct ir *ir, uint32_t inst)
{
    return ir_op(ir, inst) == SpvOpBeginInvocationInterlockEXT ||
           ir_op(ir, inst) == SpvOpEndInvocationInterlockEXT;
}

/* The markers of a function, and its calls to functions that are tagged as having had some. */
static u32vec find_sites(struct ir *ir, const struct ir_function *function)
{
    u32vec sites = {0};

    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            if (is_marker(ir, inst) ||
                (ir_op(ir, inst) == SpvOpFunctionCall && ir_tag(ir, ir_arg(ir, inst, 0))))
                u32vec_push(ir->scratch, &sites, inst);
    return sites;
}

/* The header of the outermost construct that an instruction is in, or 0. */
static uint32_t outermost(const struct ir *ir, uint32_t inst)
{
    uint32_t label = ir_block_of(ir, inst);

    if (!ir_block(ir, label)->parent && ir_block(ir, label)->construct != CONSTRUCT_LOOP)
        return 0;
    while (ir_block(ir, label)->parent)
        label = ir_block(ir, label)->parent;
    return label;
}

/* The block itself, or if it heads a loop a new one in front of it. */
static uint32_t run_once(struct ir *ir, struct ir_function *function, uint32_t label)
{
    struct ir_block block = *ir_block(ir, label);

    if (block.construct != CONSTRUCT_LOOP)
        return label;
    uint32_t before =
        cfg_gather(ir, function, label, cfg_forward_pred_count(ir, label), block.preds);
    if (block.owner)
        ir_block(ir, block.owner)->merge = before;
    return before;
}

static bool leaves(const struct ir *ir, uint32_t label)
{
    uint32_t terminator = ir_terminator(ir, label);

    return ir_traits(ir, terminator) & OP_WRITES && ir_op(ir, terminator) != SpvOpUnreachable;
}

static void place_section(struct ir *ir, struct ir_function *function, const u32vec *sites)
{
    uint32_t first = sites->at[0], last = VEC_LAST(sites);
    uint32_t opening = outermost(ir, first), closing = outermost(ir, last);
    uint32_t after = closing ? cfg_merge(ir, closing) : ir_block_of(ir, last);
    uint32_t from = ir_block(ir, opening ? opening : ir_block_of(ir, first))->order;
    uint32_t to = after ? ir_block(ir, after)->order : function->blocks.count;

    for (uint32_t i = from; i < to; i++)
        if (leaves(ir, function->blocks.at[i]))
            ir_build(ir, ir_terminator(ir, function->blocks.at[i]), SpvOpEndInvocationInterlockEXT,
                     0, 0, NULL);
    ir_build(ir, opening ? ir_terminator(ir, run_once(ir, function, opening)) : first,
             SpvOpBeginInvocationInterlockEXT, 0, 0, NULL);
    if (after)
        ir_build(ir, closing ? ir_first_code(ir, run_once(ir, function, after)) : ir_next(ir, last),
                 SpvOpEndInvocationInterlockEXT, 0, 0, NULL);
}

/* Each way out of the section has an end, so only the beginning says whether it is placed. */
static bool is_placed(const struct ir *ir, const u32vec *sites)
{
    if (ir_op(ir, sites->at[0]) != SpvOpBeginInvocationInterlockEXT ||
        outermost(ir, sites->at[0]) || sites->count < 2)
        return false;
    for (uint32_t i = 1; i < sites->count; i++) {
        uint32_t site = sites->at[i];
        bool is_last_word = ir_next(ir, site) == ir_terminator(ir, ir_block_of(ir, site)) &&
                            leaves(ir, ir_block_of(ir, site));

        if (ir_op(ir, site) != SpvOpEndInvocationInterlockEXT ||
            !(is_last_word || (i + 1 == sites->count && !outermost(ir, site))))
            return false;
    }
    return true;
}

bool pass_place_interlocks(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    if (!ir_has_capability(ir, SpvCapabilityFragmentShaderPixelInterlockEXT) &&
        !ir_has_capability(ir, SpvCapabilityFragmentShaderSampleInterlockEXT) &&
        !ir_has_capability(ir, SpvCapabilityFragmentShaderShadingRateInterlockEXT))
        return false;
    struct call_graph graph = call_graph_build(ir);
    u32vec *sites = ARENA_NEW(ir->scratch, u32vec, graph.order.count);

    ir_clear_tags(ir);
    for (uint32_t i = 0; i < graph.order.count; i++) {
        sites[i] = find_sites(ir, ir_function(ir, graph.order.at[i]));
        ir_set_tag(ir, graph.order.at[i], sites[i].count);
    }
    for (uint32_t i = 0; i < graph.order.count; i++) {
        struct ir_function *function = ir_function(ir, graph.order.at[i]);

        if (!sites[i].count || (function->is_root && is_placed(ir, &sites[i])))
            continue;
        if (function->is_root)
            place_section(ir, function, &sites[i]);
        VEC_EACH (site, &sites[i])
            if (is_marker(ir, site))
                ir_remove(ir, site);
        changed = true;
    }
    return changed;
}
