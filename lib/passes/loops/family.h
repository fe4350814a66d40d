/* family.h: which rows of the pass table are the loop passes. */
#ifndef SPVMILL_PASSES_LOOPS_FAMILY_H
#define SPVMILL_PASSES_LOOPS_FAMILY_H

#include "passes/pipeline.h"

/* Sinking and strength reduction count too. Each can explain itself. Each prepares a function
 * before it knows whether it can do anything there, and returns whether it did. */
static inline bool is_loop_pass(enum pass_id pass)
{
    return pass >= PASS_SINK && pass <= PASS_LOOP_UNSWITCH;
}

#endif
