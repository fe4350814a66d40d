/* variants.h: the options of each engine, which the rows of the pass table set. */
#ifndef SPVMILL_PASSES_VARIANTS_H
#define SPVMILL_PASSES_VARIANTS_H

enum inline_variant {
    INLINE_AS_IS = 1 << 0, /* every call, with no budget, and with no other change to the code */
    INLINE_ONLY_OPAQUE = 1 << 1,
};

/* What pass_simplify leaves out. */
enum simplify_variant {
    SIMPLIFY_NO_FOLDING = 1 << 0,
    SIMPLIFY_NO_NUMBERING = 1 << 1,
    SIMPLIFY_NO_BRANCHES = 1 << 2,
};

/* What pass_tidy leaves out. */
enum tidy_variant {
    TIDY_NO_SELECTS = 1 << 0,
    TIDY_NO_RESTRUCTURING = 1 << 1,
};

enum sweep_variant {
    SWEEP_UNDEFINES = 1 << 0, /* an insert starts from OpUndef if only its new element is read */
};

enum split_variant { SPLIT_WHENEVER_POSSIBLE = 1 << 0 };

enum descriptors_variant {
    DESCRIPTORS_ONLY_ARRAYS = 1 << 0,
    DESCRIPTORS_ONLY_STRUCTS = 1 << 1, /* and the arrays around them */
};

enum specialize_variant { SPECIALIZE_DEFAULTS_ONLY = 1 << 0 };

enum unroll_variant {
    UNROLL_IN_RECIPE = 1 << 0, /* one round with no cleaning up, and unmarked loops too */
};

/* What pass_remove_dead_members leaves alone. */
enum members_variant {
    MEMBERS_NOT_OF_BLOCKS = 1 << 0,
};

enum interfaces_variant {
    INTERFACES_OUTPUTS_TOO = 1 << 0, /* and whatever else acts by being listed */
};

/* What pass_prune leaves alone. */
enum prune_variant {
    PRUNE_NO_FUNCTIONS = 1 << 0,
    PRUNE_NO_VARIABLES = 1 << 1,
    PRUNE_NO_CONSTANTS = 1 << 2,
    PRUNE_NO_TYPES = 1 << 3,
    PRUNE_REPEATED_SIZE = 1 << 4, /* but not a WorkgroupSize that only repeats LocalSize */
};

#endif
