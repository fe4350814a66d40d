/* dis_blocks.c: the order and the depth of a function's blocks, as structured control flow has
 * them.
 *
 * The order is a reverse post-order in which a construct's body comes before its continue target,
 * and that before its merge block. The function need not be valid.
 */
#include "spirv/dis.h"

#include "base/bits.h"

enum { UNKNOWN_DEPTH = UINT32_MAX, FINISHED = 1 << 30 };

struct walk {
    struct arena *arena;
    const struct index *ix;
    struct dis_block *blocks;
    struct map by_label; /* 1 + a block's number */
    u32vec stack;        /* blocks to visit; with FINISHED, those whose successors are done */
};

/* The last one pushed is visited first, and so comes last in the order. */
static void push(struct walk *w, uint32_t label)
{
    uint32_t found = map_get(&w->by_label, label);

    if (found)
        u32vec_push(w->arena, &w->stack, found - 1);
}

static void set_depth(struct walk *w, uint32_t label, uint32_t depth)
{
    uint32_t found = map_get(&w->by_label, label);

    if (found && w->blocks[found - 1].depth == UNKNOWN_DEPTH)
        w->blocks[found - 1].depth = min_u32(depth, 2 * SPIRV_MAX_NESTING);
}

static void visit(struct walk *w, struct dis_block block)
{
    const struct index *ix = w->ix;
    uint32_t last = block.end - 1;

    while (last > block.first && !(grammar_op(ix->insts[last].opcode)->traits & OP_TERMINATOR))
        last--;
    uint32_t opcode = ix->insts[last].opcode;
    bool is_loop = ix->insts[last - 1].opcode == SpvOpLoopMerge;
    bool is_header = is_loop || ix->insts[last - 1].opcode == SpvOpSelectionMerge;
    uint32_t merge = is_header ? index_word(ix, last - 1, 1) : 0;
    uint32_t continue_target = is_loop ? index_word(ix, last - 1, 2) : 0;

    set_depth(w, merge, block.depth);
    set_depth(w, continue_target, block.depth + 1);
    if (opcode == SpvOpBranch || opcode == SpvOpBranchConditional || opcode == SpvOpSwitch) {
        for (uint32_t n = opcode == SpvOpBranch ? 1 : 2; n < ix->insts[last].word_count; n++) {
            if (!kind_is_id(index_kinds(ix, last)[n]))
                continue;
            set_depth(w, index_word(ix, last, n), block.depth + (is_header ? 2 : 0));
            push(w, index_word(ix, last, n));
        }
    }
    push(w, continue_target);
    push(w, merge);
}

struct dis_block *dis_arrange_blocks(struct arena *arena, const struct index *ix,
                                     const struct index_function *function, bool reorder)
{
    const uint32_t *labels = ix->blocks.at + function->first_block;
    uint32_t count = function->block_count;
    uint32_t end = function->end - (ix->insts[function->end - 1].opcode == SpvOpFunctionEnd);
    struct walk w = {.arena = arena, .ix = ix, .blocks = ARENA_NEW(arena, struct dis_block, count)};
    bool *seen = ARENA_ZERO(arena, bool, count);
    u32vec post_order = {0};

    for (uint32_t b = 0; b < count; b++) {
        w.blocks[b] = (struct dis_block){labels[b], b + 1 < count ? labels[b + 1] : end,
                                         b ? UNKNOWN_DEPTH : 0};
        if (ix->insts[labels[b]].id)
            *map_put(arena, &w.by_label, ix->insts[labels[b]].id) = b + 1;
    }
    for (u32vec_push(arena, &w.stack, 0); w.stack.count;) {
        uint32_t b = VEC_POP(&w.stack);

        if (b & FINISHED) {
            u32vec_push(arena, &post_order, b - FINISHED);
        } else if (!seen[b]) {
            seen[b] = true;
            u32vec_push(arena, &w.stack, b | FINISHED);
            visit(&w, w.blocks[b]);
        }
    }

    struct dis_block *ordered = ARENA_NEW(arena, struct dis_block, count);
    uint32_t placed = 0;
    while (post_order.count)
        ordered[placed++] = w.blocks[VEC_POP(&post_order)];
    for (uint32_t b = 0; b < count; b++) {
        if (!seen[b]) {
            w.blocks[b].depth = 0;
            ordered[placed++] = w.blocks[b];
        }
    }
    return reorder ? ordered : w.blocks;
}
