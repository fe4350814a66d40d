/* canonical_ids.h: ids that depend on what they stand for, so that similar modules share them. */
#ifndef SPVMILL_PASSES_TRANSFORM_CANONICAL_IDS_H
#define SPVMILL_PASSES_TRANSFORM_CANONICAL_IDS_H

#include "ir/ir.h"

/* A renumbered copy of an emitted module, in ir->output. */
spvmill_module canonical_ids(struct ir *ir, spvmill_module module, uint32_t max_bound);

#endif
