/* cost.h: what code costs in words. */
#ifndef SPVMILL_PASSES_SIZE_COST_H
#define SPVMILL_PASSES_SIZE_COST_H

#include "passes/size/signature.h"

/* Whether the module is likely to shrink if each call becomes a copy of the function, which has
 * been optimised. Uses the tags. */
bool copies_save_words(struct ir *ir, struct ir_function *function, const struct callers *callers);

#endif
