/* loops.c: finds the tree of loops in one walk of the blocks. */
#include "analysis/loops.h"

#include "analysis/convergence.h"
#include "analysis/stretches.h"

static struct loop open_loop(const struct ir *ir, struct ir_function *function, uint32_t header,
                             struct loop *parent)
{
    const struct ir_block *block = ir_block(ir, header);
    uint32_t last = block->preds[block->pred_count - 1];
    bool repeats = ir_block(ir, last)->order >= block->order;

    return (struct loop){.header = header,
                         .merge = cfg_merge(ir, header),
                         .entry = block->pred_count - repeats == 1 ? block->preds[0] : 0,
                         .latch = repeats ? last : 0,
                         .first = block->order,
                         .parent = parent,
                         .function = function};
}

static struct loop *close_loop(struct loop *loop, uint32_t end)
{
    loop->end = end;
    if (loop->parent)
        loop->parent->height = max_u32(loop->parent->height, loop->height + 1);
    return loop->parent;
}

struct loop_tree loop_tree_build(struct ir *ir, struct ir_function *function)
{
    struct loop_tree tree = {0};
    struct loop *open = NULL;
    uint32_t count = 0;

    if (ir->structured && function->has_cycles)
        IR_EACH_BLOCK (label, function)
            count += ir_block(ir, label)->construct == CONSTRUCT_LOOP;
    if (!count)
        return tree;
    tree.loops = ARENA_NEW(ir->scratch, struct loop, count);
    tree.innermost = ARENA_NEW(ir->scratch, struct loop *, function->blocks.count);
    IR_EACH_BLOCK (label, function) {
        const struct ir_block *block = ir_block(ir, label);

        while (open && block->depth <= ir_block(ir, open->header)->depth)
            open = close_loop(open, block->order);
        if (block->construct == CONSTRUCT_LOOP) {
            tree.loops[tree.count] = open_loop(ir, function, label, open);
            open = &tree.loops[tree.count++];
        }
        tree.innermost[block->order] = open;
    }
    while (open)
        open = close_loop(open, function->blocks.count);
    return tree;
}

/* Whether a block that leads to the continue target would be valid if that were a plain block. */
static bool falls_through(const struct ir *ir, const struct loop *loop, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    if (label != loop->header && (block->parent != loop->header || block->construct))
        return false;
    IR_EACH_SUCCESSOR (ir, successor, label)
        if (successor != loop->merge && successor != cfg_continue(ir, loop->header))
            return false;
    return true;
}

enum continuation loop_continuation(const struct ir *ir, const struct loop *loop)
{
    uint32_t target = cfg_continue(ir, loop->header);

    if (target == loop->header)
        return CONTINUES_PLAINLY;
    const struct ir_block *block = ir_block(ir, target);
    uint32_t count = 0;
    for (; count < block->pred_count && ir_block(ir, block->preds[count])->order < block->order;
         count++) {
        const struct ir_block *pred = ir_block(ir, block->preds[count]);

        if (block->preds[count] != loop->header &&
            (pred->scope != loop->header || pred->construct == CONSTRUCT_SWITCH))
            return CONTINUES_FROM_SWITCH;
    }
    return count == 1 && falls_through(ir, loop, block->preds[0]) ? CONTINUES_PLAINLY
                                                                  : CONTINUES_BY_JUMPS;
}

uint32_t loop_size(const struct ir *ir, const struct loop *loop)
{
    uint32_t size = 0;

    LOOP_EACH_BLOCK (label, loop)
        size += cfg_block_size(ir, label);
    return size;
}

static bool may_be_barrier(uint32_t op)
{
    return ir_grammar(op)->op_class == CLASS_Barrier || op == SpvOpFunctionCall ||
           op == SpvOpBeginInvocationInterlockEXT || op == SpvOpEndInvocationInterlockEXT;
}

struct loop_contents loop_contents(struct ir *ir, const struct loop *loop)
{
    struct loop_contents contents = {0};

    LOOP_EACH_BLOCK (label, loop) {
        IR_EACH_INST (ir, inst, label) {
            contents.convergent |= is_convergent(ir, inst);
            if (ir_traits(ir, inst) & OP_WRITES) {
                contents.has_barrier |= may_be_barrier(ir_op(ir, inst));
                contents.leaves |= may_end_invocation(ir, inst);
            }
        }
        contents.leaves |= !cfg_targets(ir, ir_terminator(ir, label)).end;
    }
    return contents;
}
