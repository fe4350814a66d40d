/* untyped_layout.h: what must change before pointers lose their types, for memory to keep its
 * layout. */
#ifndef SPVMILL_PASSES_TRANSFORM_UNTYPED_LAYOUT_H
#define SPVMILL_PASSES_TRANSFORM_UNTYPED_LAYOUT_H

#include "passes/passes.h"

#define UNTYPED_RULE "untyped-pointers"

/* Whether a value is a pointer type into memory with an explicit layout. */
bool untyped_converts(const struct ir *ir, uint32_t type, bool in_workgroup);

/* The blocks must be in order (module_order_blocks). Uses the tags. */
void untyped_prepare(struct ir *ir, const struct pass_call *call, bool in_workgroup);

#endif
