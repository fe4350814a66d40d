/* cfg.h: a function's control flow graph, and the edits that keep it structured.
 *
 * After cfg_build every block is reachable, `blocks` is in structured order, and each phi has one
 * entry for each predecessor. A pass that takes an edge away need not touch phis or dead blocks:
 * the next cfg_build does. Every edit here clears has_cfg, but leaves the old analysis readable.
 */
#ifndef SPVMILL_IR_CFG_H
#define SPVMILL_IR_CFG_H

#include "ir/ir.h"

void cfg_build_afresh(struct ir *ir, struct ir_function *function);

static inline void cfg_build(struct ir *ir, struct ir_function *function)
{
    if (!function->has_cfg)
        cfg_build_afresh(ir, function);
}

static inline uint32_t cfg_merge(const struct ir *ir, uint32_t header)
{
    return ir_resolve(ir, ir_block(ir, header)->merge);
}

static inline uint32_t cfg_continue(const struct ir *ir, uint32_t header)
{
    return ir_resolve(ir, ir_block(ir, header)->continue_target);
}

/* The selection or loop control mask. */
static inline uint32_t cfg_control(const struct ir *ir, uint32_t header)
{
    return ir_block(ir, header)->control ? ir_literal(ir, ir_block(ir, header)->control, 0) : 0;
}

static inline bool cfg_dominates(const struct ir *ir, uint32_t above, uint32_t below)
{
    return dom_dominates(&ir_block(ir, above)->dom, &ir_block(ir, below)->dom);
}

/* The entry's is itself. */
static inline uint32_t cfg_idom(const struct ir *ir, const struct ir_function *function,
                                uint32_t label)
{
    return function->blocks.at[ir_block(ir, label)->dom.parent];
}

/* In a shader, a block's predecessors but for its back edge, which comes last. */
static inline uint32_t cfg_forward_pred_count(const struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    return block->pred_count - (block->construct == CONSTRUCT_LOOP && block->continue_target);
}

/* Whether ways meet in a block where MaximallyReconvergesKHR forbids that. */
static inline bool cfg_is_bare_join(const struct ir *ir, uint32_t label)
{
    const struct ir_block *block = ir_block(ir, label);

    return block->pred_count > 1 && !block->roles && block->construct != CONSTRUCT_LOOP;
}

/* A terminator's labels are its operands first, first + step, ... before end. */
struct cfg_targets {
    uint32_t first, step, end;
};

static inline struct cfg_targets cfg_targets(const struct ir *ir, uint32_t terminator)
{
    switch (ir_op(ir, terminator)) {
    case SpvOpBranch:
        return (struct cfg_targets){0, 1, 1};
    case SpvOpBranchConditional:
        return (struct cfg_targets){1, 1, 3};
    case SpvOpSwitch:
        return (struct cfg_targets){1, 2, ir_count(ir, terminator)};
    default:
        return (struct cfg_targets){0, 1, 0};
    }
}

struct cfg_walk {
    struct cfg_targets left;
    uint32_t terminator;
};

static inline bool cfg_walk_next(const struct ir *ir, struct cfg_walk *walk, uint32_t *target)
{
    if (walk->left.first >= walk->left.end)
        return false;
    *target = ir_arg(ir, walk->terminator, walk->left.first);
    walk->left.first += walk->left.step;
    return true;
}

/* A successor comes once for each edge to it. `break` leaves the loop as usual. */
#define IR_EACH_SUCCESSOR(ir, successor, label)                                         \
    for (struct cfg_walk successor##_walk = {cfg_targets(ir, ir_terminator(ir, label)), \
                                             ir_terminator(ir, label)};                 \
         successor##_walk.terminator; successor##_walk.terminator = 0)                  \
        for (uint32_t successor; cfg_walk_next(ir, &successor##_walk, &(successor));)

/* Where a block's OpBranch goes, or 0 if it ends otherwise. */
static inline uint32_t cfg_jump_target(const struct ir *ir, uint32_t label)
{
    uint32_t terminator = ir_terminator(ir, label);

    return ir_op(ir, terminator) == SpvOpBranch ? ir_arg(ir, terminator, 0) : 0;
}

/* The value that a phi takes from one predecessor, or 0. */
uint32_t cfg_phi_input(const struct ir *ir, uint32_t phi, uint32_t pred);

/* Instructions in a block, with its label and merge instruction. */
uint32_t cfg_block_size(const struct ir *ir, uint32_t label);

/* Edits */

/* Makes an OpLabel record the head of an empty block. */
void cfg_start_block(struct ir *ir, uint32_t label);

/* A new block of the function that only jumps to `target`; or, given 0, holds OpUnreachable. */
uint32_t cfg_add_block(struct ir *ir, struct ir_function *function, uint32_t target);

/* With CONSTRUCT_NONE the block stops being a header. The control is cleared. */
void cfg_set_construct(struct ir *ir, uint32_t header, enum construct construct, uint32_t merge,
                       uint32_t continue_target);
void cfg_move_construct(struct ir *ir, uint32_t from, uint32_t to);

/* Makes a block's terminator an OpBranch. Its construct is the caller's business. */
void cfg_jump(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t target);

/* Changes the edges from `label` to `old` into edges to `target`. Phis are left alone. */
void cfg_retarget(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t old,
                  uint32_t target);

/* Keeps only the edge to one successor, mending the construct. It must not cut a back edge, and the
 * analysis of the blocks after `label` must still hold. */
void cfg_fold_branch(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t target);

/* Moves `first` and all after it to a new block, which its old block then jumps to. A selection
 * construct follows; a loop stays with its header, which must not be its own continue target, nor
 * end in a branch that would need a selection. */
uint32_t cfg_split(struct ir *ir, struct ir_function *function, uint32_t first);

/* The same, but the successors' phis still name the old block, for the caller to mend in one go. */
uint32_t cfg_cut(struct ir *ir, struct ir_function *function, uint32_t first);

/* Whether a loop's header can be split, and the block that then holds all of it but its phis. */
bool cfg_can_split_header(const struct ir *ir, uint32_t header);
uint32_t cfg_split_header(struct ir *ir, struct ir_function *function, uint32_t header);

/* Puts the code of `absorbed` in place of the terminator of `label`, in constant time. `absorbed`
 * has no phis, and is forwarded to `label`, which takes over its construct if it has one. */
void cfg_join(struct ir *ir, struct ir_function *function, uint32_t label, uint32_t absorbed);

/* Puts the code of `absorbed`, without its terminator, in front of an instruction, in constant
 * time. `absorbed` has no phis or construct, and is forwarded to that instruction's block. */
void cfg_splice(struct ir *ir, uint32_t absorbed, uint32_t before);

/* Leads the edges from some predecessors of `target` through a new block, with phis to match.
 * Uses the tags. */
uint32_t cfg_gather(struct ir *ir, struct ir_function *function, uint32_t target,
                    uint32_t pred_count, const uint32_t *preds);

/* Gives each phi of `label` an undefined input from each of these new predecessors. */
void cfg_add_undefined_inputs(struct ir *ir, uint32_t label, uint32_t pred_count,
                              const uint32_t *preds);

/* Adds the unreachable merge blocks and continue targets that SPIR-V requires, and the
 * constructs that maximal reconvergence does. */
void cfg_complete(struct ir *ir, struct ir_function *function);

#endif
