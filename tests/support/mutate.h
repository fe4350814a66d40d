/* mutate.h: seeded small changes to a module, for testing whatever reads modules. */
#ifndef SPVMILL_TESTS_SUPPORT_MUTATE_H
#define SPVMILL_TESTS_SUPPORT_MUTATE_H

#include "spirv/index.h"
#include "support/random.h"

struct mutant {
    u32vec words;
    const char *change; /* what was done, such as "swap-type"; static */
    uint32_t word;      /* where, in the original */
};

/* A copy of a module with one change. The module must index without faults and have an instruction.
 * The mutant is properly framed and differs from it, and may or may not be valid. The same seed
 * gives the same mutant with the same SPIRV-Headers. */
struct mutant mutate(struct arena *arena, const struct index *ix, struct random *random);

/* The same with a change that knows about types and control flow, so that most mutants of a valid
 * module are valid. A module with no code to change gets a change of the other kind. */
struct mutant mutate_code(struct arena *arena, const struct index *ix, struct random *random);

#endif
