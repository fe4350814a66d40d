/* convergence.h: which instructions must be run by the same invocations after a change. */
#ifndef SPVMILL_ANALYSIS_CONVERGENCE_H
#define SPVMILL_ANALYSIS_CONVERGENCE_H

#include "ir/types.h"

static inline bool is_cooperative_value(struct ir *ir, uint32_t operand)
{
    uint32_t type = ir_type(ir, ir_value_or_none(operand));

    return type && type_content(ir, type) & HOLDS_COOPERATIVE;
}

/* Besides those whose opcode says so: all invocations that share a cooperative matrix must take
 * part in anything that makes or uses it, even a sum or an extract. */
static inline bool is_convergent(struct ir *ir, uint32_t inst)
{
    if (ir_traits(ir, inst) & OP_CONVERGENT)
        return true;
    if (!ir_has_capability(ir, SpvCapabilityCooperativeMatrixKHR) &&
        !ir_has_capability(ir, SpvCapabilityCooperativeMatrixNV))
        return false;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (is_cooperative_value(ir, ir_arg(ir, inst, i)))
            return true;
    return is_cooperative_value(ir, inst);
}

#endif
