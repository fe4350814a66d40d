/* cfg.h: the control flow graph of one function, for the rules about it. */
#ifndef SPVMILL_VAL_CFG_H
#define SPVMILL_VAL_CFG_H

#include "base/dominators.h"
#include "val/phases.h"

/* Blocks are numbered from 0 in the order of the function. VAL_NONE is no block. */
struct cfg_block {
    uint32_t label, terminator; /* instructions */
    uint32_t merge, continue_target;
    uint32_t header; /* whose merge block this is */
    /* Its edges lie in cfg.edges: from `first_edge` those to its merge block and continue target,
     * and from `first_branch` to `end_edge` one to each block that it branches to. */
    uint32_t first_edge, first_branch, end_edge;
    uint32_t predecessor_count;
    uint32_t mark; /* free for any walk */
};

struct cfg {
    struct val *v;
    uint32_t first_block, block_count;
    struct cfg_block *blocks;
    u32vec edges;
};

/* The blocks that can be reached, as nodes in reverse postorder, and their dominators. */
struct cfg_order {
    uint32_t node_count;
    uint32_t *block_of, *node_of; /* VAL_NONE for a block that is not reached */
    struct dom_node *tree;
};

/* Follows merge and continue edges too if `structural`. */
struct cfg_order cfg_order(const struct cfg *cfg, bool structural);

/* The block of an instruction in this function. */
static inline uint32_t cfg_block_of(const struct cfg *cfg, uint32_t inst)
{
    return cfg->v->facts[inst].block - 1 - cfg->first_block;
}

/* The block whose label is at a word of an instruction, once the edges have been checked. */
static inline uint32_t cfg_target(const struct cfg *cfg, uint32_t inst, uint32_t word)
{
    return cfg_block_of(cfg, val_def(cfg->v, val_word(cfg->v, inst, word)));
}

static inline const char *cfg_name(const struct cfg *cfg, uint32_t block)
{
    return val_name(cfg->v, val_id(cfg->v, cfg->blocks[block].label));
}

/* The words from one label of an OpSwitch to the next. The first case's is at word 2 + this. */
static inline uint32_t val_case_words(const struct val *v, uint32_t inst)
{
    return (max_u32(val_operand_type(v, inst, 1)->width, 1) + 31) / 32 + 1;
}

/* The rules of structured control flow (constructs.c). Reports only the first that is broken. */
bool cfg_check_constructs(const struct cfg *cfg);

#endif
