/* interpret.h: runs one workgroup of a compute shader, or one fragment.
 *
 * It takes valid modules that keep to buffers of 32-bit numbers with column-major matrices of
 * stride 16, and use no images or subgroups. Invocations take turns, each up to the next barrier.
 */
#ifndef SPVMILL_TESTS_INTERPRETER_INTERPRET_H
#define SPVMILL_TESTS_INTERPRETER_INTERPRET_H

#include "base/arena.h"
#include "spvmill.h"

enum {
    BUFFER_COUNT = 3,
    BUFFER_WORDS = 256,
    BINDING_COUNT = 4,
    SPECIALIZATION_COUNT = 4,
    OUTPUT_WORDS = 4,
};

/* Bindings 1 and 2 are the same memory. */
static inline uint32_t buffer_of_binding(uint32_t binding)
{
    return binding < 2 ? binding : binding - 1;
}

struct shader_state {
    uint32_t buffers[BUFFER_COUNT][BUFFER_WORDS];

    bool specialized; /* the constants with SpecId 0, 1, ... take these values */
    uint32_t specializations[SPECIALIZATION_COUNT];

    /* Set by the run. */
    bool discarded;
    uint32_t output[OUTPUT_WORDS]; /* a fragment's one Output variable, unless discarded */
    bool saw_denormal;
    uint64_t steps; /* instructions executed */
};

/* NULL if the shader ran to its end. Otherwise the cause: undefined behaviour, an undefined value
 * that reached a branch or an output, an endless run, or something that is not covered. */
const char *interpret(struct arena *arena, spvmill_module module, struct shader_state *state);

#endif
