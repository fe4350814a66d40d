/* variants.h: the options of each engine, which the rows of the pass table set. */
#ifndef SPVMILL_PASSES_VARIANTS_H
#define SPVMILL_PASSES_VARIANTS_H

/* What pass_prune leaves alone. */
enum prune_variant {
    PRUNE_NO_FUNCTIONS = 1 << 0,
    PRUNE_NO_VARIABLES = 1 << 1,
    PRUNE_NO_CONSTANTS = 1 << 2,
    PRUNE_NO_TYPES = 1 << 3,
};

#endif
