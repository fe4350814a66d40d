/* dependence.h: in which rounds of a loop two instructions may touch the same memory. */
#ifndef SPVMILL_ANALYSIS_DEPENDENCE_H
#define SPVMILL_ANALYSIS_DEPENDENCE_H

#include "analysis/alias.h"
#include "analysis/induction.h"

struct subscript {
    struct affine rest; /* without the loop's own round */
    int64_t step;
    int64_t least, most; /* of the terms for inner loops' rounds, which are not in `rest` either */
    uint64_t grain;      /* what divides all of those */
    bool is_known;
};

/* An instruction that reads or writes, as one of the loops around it sees it. */
struct access {
    uint32_t inst;
    struct footprint footprint;
    uint64_t last_round; /* the last in which it may run, or UNKNOWN_ROUNDS */
    uint32_t base;       /* 0 unless it is a plain load or store from an invariant base */
    uint32_t count, descriptor_count;
    struct subscript *subscripts;
};

typedef VEC(struct access) access_list;

/* Adds a loop's accesses, in order, to a list in scratch memory. Any instruction whose place among
 * the others matters is one. Returns false once there are more than `most`. */
bool dependence_find_accesses(struct alias *alias, const struct loop_tree *tree,
                              const struct loop *loop, uint32_t most, access_list *accesses);

struct dependence {
    /* enum relation: how the first access's round may stand to the second's when they meet. With
     * none, they are independent. */
    uint32_t directions;
    bool has_distance;
    int64_t distance; /* the second's round, less the first's */
};

/* The two are of one loop, or of two loops that have the same loops around them. Those are taken to
 * be in the same round for both. Two reads are independent. */
struct dependence dependence_between(const struct access *first, const struct access *second);

#endif
