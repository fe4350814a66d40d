/* legalize.h: the parts of legalisation. */
#ifndef SPVMILL_PASSES_LEGALIZE_H
#define SPVMILL_PASSES_LEGALIZE_H

#include "ir/types.h"

/* An image, a sampler or an acceleration structure, or an array of them. */
static inline bool is_resource(const struct ir *ir, uint32_t type)
{
    while (ir_op(ir, type) == SpvOpTypeArray)
        type = ir_arg(ir, type, 0);
    return type_is_handle(ir, type) || ir_op(ir, type) == SpvOpTypeAccelerationStructureKHR;
}

bool is_resource_load(const struct ir *ir, uint32_t inst);

/* Has the local copies of resources hold their addresses. Returns whether there were any. */
bool point_at_resources(struct ir *ir, struct ir_function *function);

#endif
