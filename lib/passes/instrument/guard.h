/* guard.h: has an instruction run only if a check passes, and give zero otherwise. */
#ifndef SPVMILL_PASSES_INSTRUMENT_GUARD_H
#define SPVMILL_PASSES_INSTRUMENT_GUARD_H

#include "passes/instrument/build.h"

/* The guards of one function. */
struct guards {
    struct ir *ir;
    struct ir_function *function;
    uint32_t first_new_value;
    struct map tails; /* by a block that was cut: the one that has its terminator now */
};

static inline struct guards guards_begin(struct ir *ir, struct ir_function *function)
{
    return (struct guards){ir, function, ir->value_count, {0}};
}

/* Returns the instruction that stands for `inst`, which can be guarded again. Take the instructions
 * of a block last first, so that none is moved twice. */
uint32_t guard(struct guards *g, uint32_t inst, uint32_t condition);

/* Mends the phis, in one walk. Returns whether there was any guard. */
bool guards_finish(struct guards *g);

#endif
