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

/* A block that the search has entered. Its successors end where those of the next one start. */
struct node {
    struct ir_block *block;
    uint32_t label, first_successor;
};

struct builder {
    struct ir *ir;
    struct ir_function *function;
    uint32_t seen, reached; /* values of a block's `visit` */
    struct node *nodes;
    VEC(struct ir_block *) successors; /* once for each edge */
    const struct node **ordered;       /* those that real edges reach */
    uint32_t count;
};

typedef struct ir_block *const *successor_place;

#define EACH_SUCCESSOR(next, b, node)                                                 \
    for (successor_place next = (b)->successors.at + (node)->first_successor,         \
                         next##_end = (b)->successors.at + (node)[1].first_successor; \
         (next) < next##_end; (next)++)

/* On the stack, the number of a node whose successors have all been pushed. */
#define FINISHED UINT32_C(0x80000000)

static inline struct ir_block *push_unseen(const struct builder *b, u32vec *stack, uint32_t label)
{
    struct ir_block *block = ir_block(b->ir, label);

    stack->at[stack->count] = label;
    stack->count += block->visit != b->seen;
    return block;
}

/* Lists the nodes in postorder from the end of `ordered` down, and returns where they start. What
 * is pushed last is finished first, and so ordered last. */
static uint32_t search(struct builder *b)
{
    struct ir *ir = b->ir;
    uint32_t start = b->function->blocks.count, node_count = 0;
    u32vec stack = {0};

    VEC_RESERVE(ir->scratch, &b->successors, start * 2);
    VEC_RESERVE(ir->scratch, &stack, start * 2 + 4);
    stack.at[stack.count++] = b->function->blocks.at[0];
    while (stack.count) {
        uint32_t label = VEC_POP(&stack);

        if (label & FINISHED) {
            b->ordered[--start] = &b->nodes[label & ~FINISHED];
            continue;
        }
        struct ir_block *block = ir_block(ir, label);
        if (block->visit == b->seen)
            continue;
        uint32_t terminator = ir_terminator(ir, label);
        struct cfg_targets targets = cfg_targets(ir, terminator);

        VEC_RESERVE(ir->scratch, &stack, targets.end + 3);
        VEC_RESERVE(ir->scratch, &b->successors, targets.end);
        block->visit = b->seen;
        b->nodes[node_count] = (struct node){block, label, b->successors.count};
        stack.at[stack.count++] = node_count++ | FINISHED;
        for (uint32_t i = targets.first; i < targets.end; i += targets.step)
            b->successors.at[b->successors.count++] =
                push_unseen(b, &stack, ir_arg(ir, terminator, i));
        if (block->continue_target && block->construct && ir->structured)
            push_unseen(b, &stack, cfg_continue(ir, label));
        if (block->merge && block->construct && ir->structured)
            push_unseen(b, &stack, cfg_merge(ir, label));
    }
    b->nodes[node_count].first_successor = b->successors.count;
    return start;
}

static void reach(const struct builder *b, struct ir_block *block)
{
    block->visit = b->reached;
    block->pred_count = 0;
    block->roles = 0;
    block->owner = 0;
    block->depth = UINT32_MAX;
}

/* Keeps the nodes that real edges reach. Each block's pred_count counts its edges. */
static void keep_reached(struct builder *b, uint32_t start)
{
    reach(b, b->nodes[0].block);
    for (uint32_t i = start; i < b->function->blocks.count; i++) {
        const struct node *node = b->ordered[i];

        if (node->block->visit != b->reached)
            continue;
        node->block->order = b->count;
        b->ordered[b->count++] = node;
        EACH_SUCCESSOR (next, b, node) {
            if ((*next)->visit != b->reached)
                reach(b, *next);
            (*next)->pred_count++;
        }
    }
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

static void find_preds_and_dominators(const struct builder *b)
{
    struct ir *ir = b->ir;
    struct ir_function *function = b->function;
    /* Each of `start` is one block early, until the edges to that block have been filed. */
    uint32_t *start = ARENA_NEW(ir->scratch, uint32_t, b->count + 1);
    uint32_t *places = ARENA_NEW(ir->scratch, uint32_t, b->successors.count);
    struct dom_node *tree = ARENA_NEW(ir->scratch, struct dom_node, b->count);
    uint32_t edge_count = 0;
    bool has_cycles = false;

    function->edges.count = function->preorder.count = 0;
    VEC_RESERVE(ir->arena, &function->edges, b->successors.count + 1);
    VEC_RESERVE(ir->arena, &function->preorder, b->count);
    start[0] = 0;
    for (uint32_t i = 0; i < b->count; i++) {
        struct ir_block *block = b->ordered[i]->block;

        function->blocks.at[i] = b->ordered[i]->label;
        start[i + 1] = edge_count;
        block->preds = function->edges.at + edge_count;
        edge_count += block->pred_count;
        block->pred_count = 0;
    }

    /* `places` has an entry for each edge, `preds` one for each block that edges come from. */
    for (uint32_t i = 0; i < b->count; i++) {
        uint32_t label = b->ordered[i]->label;

        EACH_SUCCESSOR (next, b, b->ordered[i]) {
            struct ir_block *block = *next;

            places[start[block->order + 1]++] = i;
            if (!block->pred_count || block->preds[block->pred_count - 1] != label)
                block->preds[block->pred_count++] = label;
            has_cycles |= block->order <= i;
        }
    }

    dominators_build(ir->scratch, b->count, start, places, tree);
    function->has_cycles = has_cycles;
    function->edges.count = edge_count;
    function->blocks.count = function->preorder.count = b->count;
    for (uint32_t i = 0; i < b->count; i++) {
        b->ordered[i]->block->dom = tree[i];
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

/* Outside shaders, blocks are joined with no regard to the merge instructions that name them. */
static bool is_stale_hint(const struct builder *b, uint32_t header)
{
    const struct ir *ir = b->ir;
    uint32_t merge = cfg_merge(ir, header);

    if (!merge || ir_block(ir, merge)->visit != b->reached)
        return false;
    return ir_block(ir, merge)->roles & ROLE_MERGE ||
           (ir_block(ir, header)->construct == CONSTRUCT_LOOP &&
            (merge == header || merge == cfg_continue(ir, header)));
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
    place(b->nodes[0].block, (struct nest){0});
    for (uint32_t i = 0; i < b->count; i++) {
        const struct node *node = b->ordered[i];
        const struct ir_block *block = node->block;
        struct nest nest = {block->parent, block->loop, block->scope, block->depth,
                            block->in_continue};

        if (!block->construct && node[1].first_successor - node->first_successor == 2 &&
            needs_selection(ir, node->label))
            cfg_set_construct(ir, node->label, CONSTRUCT_IF, 0, 0);
        if (block->construct && !ir->structured && is_stale_hint(b, node->label))
            cfg_set_construct(ir, node->label, CONSTRUCT_NONE, 0, 0);
        if (block->construct)
            nest = enter_construct(b, node->label, nest);
        function->max_depth = max_u32(function->max_depth, nest.depth);
        EACH_SUCCESSOR (next, b, node) {
            if (block->construct == CONSTRUCT_SWITCH && !(*next)->roles)
                (*next)->roles = ROLE_CASE;
            place(*next, nest);
        }
    }
}

void cfg_build_afresh(struct ir *ir, struct ir_function *function)
{
    struct arena_mark mark = arena_mark(ir->scratch);
    struct builder b = {.ir = ir,
                        .function = function,
                        .seen = ir->visit_stamp + 1,
                        .reached = ir->visit_stamp + 2,
                        .nodes = ARENA_NEW(ir->scratch, struct node, function->blocks.count + 1),
                        .ordered =
                            ARENA_NEW(ir->scratch, const struct node *, function->blocks.count)};

    ir->visit_stamp += 2;
    keep_reached(&b, search(&b));
    if (b.count != function->blocks.count)
        delete_unreached(&b);
    find_preds_and_dominators(&b);
    find_constructs(&b);
    IR_EACH_BLOCK (label, function)
        drop_stale_inputs(ir, label);
    function->has_cfg = true;
    arena_release(ir->scratch, mark);
}
