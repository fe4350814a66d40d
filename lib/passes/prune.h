/* prune.h: the variables that stay though nothing uses them. */
#ifndef SPVMILL_PASSES_PRUNE_H
#define SPVMILL_PASSES_PRUNE_H

#include "ir/ir.h"

/* Whether a global variable acts by existing, or --preserve-bindings keeps it. */
bool variable_stays(const struct ir *ir, uint32_t variable);

#endif
