/* cfg_build.c: orders a function's blocks, drops the dead ones, and finds predecessors, constructs
 * and dominators.
 *
 * The order is a reverse postorder in which a header's merge block and continue target count as its
 * first successors, so a construct's blocks lie together, before its merge block. Outside shaders
 * merge instructions are only hints, and play no part.
 *
 * Cost: O(edges log blocks); instructions are touched only in dead blocks and stale phis.
 */
#include "ir/cfg.h"

struct builder {
    struct ir *ir;
    struct ir_function *function;
    uint32_t seen, reached; /* values of a block's `visit` */
};

/* On the stack, a block whose successors have all been pushed. */
#define FINISHED UINT32_C(0x80000000)

static void push_unseen(const struct builder *b, u32vec *stack, uint32_t label)
{
    if (label && ir_block(b->ir, label)->visit != b->seen)
        u32vec_push(b->ir->scratch, stack, label);
}

/* Returns the blocks in postorder. What is pushed last is finished first, and so ordered last. */
static u32vec search(const struct builder *b)
{
    struct ir *ir = b->ir;
    u32vec stack = {0}, postorder = {0};

    VEC_RESERVE(ir->scratch, &postorder, b->function->blocks.count);
    VEC_RESERVE(ir->scratch, &stack, b->function->blocks.count * 2);
    u32vec_push(ir->scratch, &stack, b->function->blocks.at[0]);
    while (stack.count) {
        uint32_t label = VEC_POP(&stack);

        if (label & FINISHED) {
            u32vec_push(ir->scratch, &postorder, label & ~FINISHED);
            continue;
        }
        struct ir_block *block = ir_block(ir, label);
        if (block->visit == b->seen)
            continue;
        block->visit = b->seen;
        u32vec_push(ir->scratch, &stack, label | FINISHED);
        IR_EACH_SUCCESSOR (ir, successor, label)
            push_unseen(b, &stack, successor);
        if (block->construct && ir->structured) {
            push_unseen(b, &stack, cfg_continue(ir, label));
            push_unseen(b, &stack, cfg_merge(ir, label));
        }
    }
    return postorder;
}

static void reach(const struct builder *b, struct ir_block *block)
{
    block->visit = b->reached;
    block->pred_count = 0;
    block->roles = 0;
    block->owner = 0;
    block->depth = UINT32_MAX;
}

/* Keeps the blocks that real edges reach, in order, and returns a bound on their edges. Each
 * block's pred_count counts its edges. */
static uint32_t keep_reached(const struct builder *b, u32vec *postorder, u32vec *order)
{
    struct ir *ir = b->ir;
    uint32_t edge_count = 0;

    reach(b, ir_block(ir, b->function->blocks.at[0]));
    while (postorder->count) {
        uint32_t label = VEC_POP(postorder);

        if (ir_block(ir, label)->visit != b->reached)
            continue;
        ir_block(ir, label)->order = order->count;
        order->at[order->count++] = label;
        IR_EACH_SUCCESSOR (ir, successor, label) {
            struct ir_block *block = ir_block(ir, successor);

            if (block->visit != b->reached)
                reach(b, block);
            block->pred_count++;
            edge_count++;
        }
    }
    return edge_count;
}

static void delete_unreached(const struct builder *b)
{
    struct ir *ir = b->ir;

    IR_EACH_BLOCK (label, b->function) {
        if (ir->forward[label] || ir_block(ir, label)->visit == b->reached)
            continue;
        IR_EACH_INST (ir, inst, label)
            ir_remove(ir, inst);
        cfg_set_construct(ir, label, CONSTRUCT_NONE, 0, 0);
        ir->code_size--;
    }
}

static void find_preds_and_dominators(const struct builder *b, uint32_t edge_count)
{
    struct ir *ir = b->ir;
    struct ir_function *function = b->function;
    uint32_t block_count = function->blocks.count;
    uint32_t *start = ARENA_NEW(ir->scratch, uint32_t, block_count + 1);
    uint32_t *places = ARENA_NEW(ir->scratch, uint32_t, edge_count);
    struct dom_node *tree = ARENA_NEW(ir->scratch, struct dom_node, block_count);

    function->edges.count = function->preorder.count = 0;
    VEC_RESERVE(ir->arena, &function->edges, edge_count + 1);
    VEC_RESERVE(ir->arena, &function->preorder, block_count);
    start[0] = 0;
    for (uint32_t i = 0; i < block_count; i++) {
        struct ir_block *block = ir_block(ir, function->blocks.at[i]);

        start[i + 1] = start[i] + block->pred_count;
        block->preds = function->edges.at + start[i];
        block->pred_count = 0;
    }

    /* `places` has an entry for each edge, `preds` one for each block that edges come from. */
    uint32_t *filled = ARENA_ZERO(ir->scratch, uint32_t, block_count);
    function->has_cycles = false;
    for (uint32_t i = 0; i < block_count; i++) {
        uint32_t label = function->blocks.at[i];

        IR_EACH_SUCCESSOR (ir, successor, label) {
            struct ir_block *block = ir_block(ir, successor);

            places[start[block->order] + filled[block->order]++] = i;
            if (!block->pred_count || block->preds[block->pred_count - 1] != label)
                function->edges.at[start[block->order] + block->pred_count++] = label;
            function->has_cycles |= block->order <= i;
        }
    }

    dominators_build(ir->scratch, block_count, start, places, tree);
    function->edges.count = edge_count;
    function->preorder.count = block_count;
    for (uint32_t i = 0; i < block_count; i++) {
        ir_block(ir, function->blocks.at[i])->dom = tree[i];
        function->preorder.at[tree[i].first] = function->blocks.at[i];
    }
}

static void drop_stale_inputs(struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);
    uint32_t is_pred = 0;

    IR_EACH_PHI (ir, phi, label) {
        uint32_t count = 0;

        if (ir_count(ir, phi) == block->pred_count * 2)
            continue;
        if (!is_pred) {
            is_pred = ++ir->visit_stamp;
            for (uint32_t i = 0; i < block->pred_count; i++)
                ir_block(ir, block->preds[i])->visit = is_pred;
        }
        const uint32_t *args = ir_args(ir, phi);
        for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
            if (ir_block(ir, args[i + 1])->visit == is_pred) {
                ir_set_arg(ir, phi, count++, args[i]);
                ir_set_arg(ir, phi, count++, args[i + 1]);
            }
        }
        ir_at(ir, phi)->count = (uint16_t)count;
    }
}

/* Where a block lies among the constructs. */
struct nest {
    uint32_t parent, loop, scope, depth;
    bool in_continue;
};

static void place(struct ir_block *block, struct nest nest)
{
    if (block->depth != UINT32_MAX)
        return;
    block->parent = nest.parent;
    block->loop = nest.loop;
    block->scope = nest.scope;
    block->depth = nest.depth;
    block->in_continue = nest.in_continue;
}

/* Gives a header's merge block or continue target its role. Returns it, or 0 if it is dead. */
static uint32_t claim(const struct builder *b, uint32_t header, uint32_t label, uint8_t role,
                      struct nest nest)
{
    if (!label || ir_block(b->ir, label)->visit != b->reached)
        return 0;
    struct ir_block *block = ir_block(b->ir, label);
    block->roles |= role;
    if (label != header)
        block->owner = header;
    if (b->ir->structured)
        place(block, nest);
    return label;
}

/* Returns where the successors of a header lie. */
static struct nest enter_construct(const struct builder *b, uint32_t header, struct nest outside)
{
    struct ir *ir = b->ir;
    struct ir_block *block = ir_block(ir, header);
    bool is_loop = block->construct == CONSTRUCT_LOOP;
    struct nest inside = {header, is_loop ? header : outside.loop,
                          block->construct == CONSTRUCT_IF ? outside.scope : header,
                          outside.depth + 1, outside.in_continue};
    struct nest continuing = {header, header, header, inside.depth, true};

    block->merge = claim(b, header, cfg_merge(ir, header), ROLE_MERGE, outside);
    block->continue_target = claim(b, header, cfg_continue(ir, header), ROLE_CONTINUE, continuing);
    if (ir->structured)
        return block->continue_target == header ? continuing : inside;
    if (!block->merge || (is_loop && !block->continue_target))
        cfg_set_construct(ir, header, CONSTRUCT_NONE, 0, 0);
    return outside;
}

/* A case may fall into the next on a condition, with no construct. If the next is no longer a case,
 * both ways are new, and that needs one. */
static bool needs_selection(const struct ir *ir, uint32_t label)
{
    uint32_t branch = ir_terminator(ir, label);

    if (ir_op(ir, branch) != SpvOpBranchConditional || !ir->structured)
        return false;
    IR_EACH_SUCCESSOR (ir, target, label)
        if (ir_block(ir, target)->depth != UINT32_MAX || !cfg_dominates(ir, label, target))
            return false;
    return ir_arg(ir, branch, 1) != ir_arg(ir, branch, 2);
}

static void find_constructs(const struct builder *b)
{
    struct ir *ir = b->ir;
    struct ir_function *function = b->function;

    function->max_depth = 0;
    place(ir_block(ir, function->blocks.at[0]), (struct nest){0});
    IR_EACH_BLOCK (label, function) {
        const struct ir_block *block = ir_block(ir, label);
        struct nest nest = {block->parent, block->loop, block->scope, block->depth,
                            block->in_continue};

        if (!block->construct && needs_selection(ir, label))
            cfg_set_construct(ir, label, CONSTRUCT_IF, 0, 0);
        if (block->construct)
            nest = enter_construct(b, label, nest);
        function->max_depth = max_u32(function->max_depth, nest.depth);
        IR_EACH_SUCCESSOR (ir, successor, label) {
            struct ir_block *next = ir_block(ir, successor);

            if (block->construct == CONSTRUCT_SWITCH && !next->roles)
                next->roles = ROLE_CASE;
            place(next, nest);
        }
    }
}

void cfg_build(struct ir *ir, struct ir_function *function)
{
    if (function->has_cfg)
        return;
    struct arena_mark mark = arena_mark(ir->scratch);
    struct builder b = {ir, function, ir->visit_stamp + 1, ir->visit_stamp + 2};

    ir->visit_stamp += 2;
    u32vec postorder = search(&b);
    u32vec order = {.at = ARENA_NEW(ir->scratch, uint32_t, postorder.count)};
    uint32_t edge_count = keep_reached(&b, &postorder, &order);

    if (order.count != function->blocks.count)
        delete_unreached(&b);
    function->blocks.count = 0;
    u32vec_append(ir->arena, &function->blocks, order.at, order.count);
    find_preds_and_dominators(&b, edge_count);
    find_constructs(&b);
    IR_EACH_BLOCK (label, function)
        drop_stale_inputs(ir, label);
    function->has_cfg = true;
    arena_release(ir->scratch, mark);
}
