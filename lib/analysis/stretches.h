/* stretches.h: which blocks surely run once another has.
 *
 * A stretch is a series of blocks with nothing between them but jumps, and whole constructs that
 * have no way out but their merge block. Control that enters a stretch runs all of it.
 */
#ifndef SPVMILL_ANALYSIS_STRETCHES_H
#define SPVMILL_ANALYSIS_STRETCHES_H

#include "ir/cfg.h"

/* By a block's place: the label that starts its stretch, or 0 if the invocation may end within the
 * block. In scratch memory. It is for shaders, and needs a CFG that has at most lost edges since it
 * was built. */
const uint32_t *stretches_find(struct ir *ir, const struct ir_function *function);

static inline uint32_t stretch_of(const struct ir *ir, const uint32_t *stretches, uint32_t label)
{
    return stretches[ir_block(ir, label)->order];
}

static inline bool in_one_stretch(const struct ir *ir, const uint32_t *stretches, uint32_t a,
                                  uint32_t b)
{
    return stretch_of(ir, stretches, a) &&
           stretch_of(ir, stretches, a) == stretch_of(ir, stretches, b);
}

/* Whether an instruction that is no terminator may never come back. */
static inline bool may_end_invocation(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    return op == SpvOpReportIntersectionKHR ||
           (op == SpvOpFunctionCall && ir_traits(ir, inst) & OP_WRITES);
}

#endif
