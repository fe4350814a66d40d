/* accesses.h: which instructions read or write memory through a pointer. */
#ifndef SPVMILL_PASSES_INSTRUMENT_ACCESSES_H
#define SPVMILL_PASSES_INSTRUMENT_ACCESSES_H

#include "ir/ir.h"

/* Whether an instruction reads or writes all of what its operand n points to, and no more. */
static inline bool accesses_pointee(const struct ir *ir, uint32_t inst, uint32_t n)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
    case SpvOpStore:
        return n == 0;
    case SpvOpCopyMemory:
        return n <= 1;
    case IR_GLSL(Modf):
    case IR_GLSL(Frexp):
        return n == 1;
    default:
        return n == 0 && ir_grammar(ir_op(ir, inst))->op_class == CLASS_Atomic;
    }
}

/* The last operand for which that can hold. */
enum { LAST_ACCESSED_OPERAND = 1 };

#endif
