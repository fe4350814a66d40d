/* clone.h: copying blocks. An original's tag is its copy. */
#ifndef SPVMILL_IR_CLONE_H
#define SPVMILL_IR_CLONE_H

#include "ir/ir.h"

/* What stands for an operand in the copy. */
static inline uint32_t clone_of(const struct ir *ir, uint32_t operand)
{
    return ir_is_local(ir, operand) && ir_tag(ir, operand) ? ir_tag(ir, operand) : operand;
}

/* Copies blocks, each of which comes after its dominators, with their constructs and notes, and
 * pushes the new labels on `copies`. The caller clears the tags first, and may then tag any value
 * with what is to stand for it: a phi that has a tag is left out. */
void clone_blocks(struct ir *ir, const uint32_t *labels, uint32_t count, struct arena *arena,
                  u32vec *copies);

#endif
