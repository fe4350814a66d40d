/* merge_return.h: gives a function one way out. */
#ifndef SPVMILL_PASSES_MERGE_RETURN_H
#define SPVMILL_PASSES_MERGE_RETURN_H

#include "ir/ir.h"

/* The block of the function's only return, if that is outside every construct; else 0. */
uint32_t only_exit(struct ir *ir, struct ir_function *function);

/* Makes only_exit true of a function that can return. False, with nothing changed, if that would
 * need a variable for a value that cannot have one, or nest too deeply. Uses the tags. */
bool merge_returns(struct ir *ir, struct ir_function *function);

#endif
