/* common_code.h: has one instruction do for equal ones on several paths. */
#ifndef SPVMILL_PASSES_COMMON_CODE_H
#define SPVMILL_PASSES_COMMON_CODE_H

#include "ir/ir.h"

/* Start it as {ir, function}. It lives in scratch memory, and serves one walk. */
struct hoister {
    struct ir *ir;
    struct ir_function *function;
    const uint32_t *stretches;
};

/* `earlier` neither reads nor writes, and has a twin in a block that it does not dominate. Moves it
 * to where it does, if that is safe and is not likely to make a path dearer. */
bool hoist_twin(struct hoister *hoister, uint32_t earlier, uint32_t label);

/* Where ways meet: what each of them ends with, a store or the operation that gives a phi its
 * input, is done once in this block. May start the use counts, which the caller then ends. */
bool sink_twins(struct ir *ir, struct ir_function *function, uint32_t label);

#endif
