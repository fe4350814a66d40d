/* strip.h: what a pass needs that removes a non-semantic instruction set. */
#ifndef SPVMILL_PASSES_STRIP_H
#define SPVMILL_PASSES_STRIP_H

#include "ir/ir.h"

/* Removes SPV_KHR_non_semantic_info if no such set is left, for the devices that lack it. */
void strip_unused_nonsemantic_extension(struct ir *ir);

#endif
