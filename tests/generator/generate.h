/* generate.h: seeded random shaders that are valid for Vulkan and free of undefined behaviour.
 *
 * Every operation has one right result, so a program and its optimised form agree bit for bit on
 * any inputs from generate_inputs. They use the bindings of interpreter/interpret.h.
 */
#ifndef SPVMILL_TESTS_GENERATOR_GENERATE_H
#define SPVMILL_TESTS_GENERATOR_GENERATE_H

#include "interpreter/interpret.h"

struct program_request {
    uint64_t seed;
    uint32_t size;  /* about how many statements; 0 leaves it to the seed */
    bool loop_rich; /* mostly loops over arrays, with affine subscripts */
    /* Does without what spvmill grants but Vulkan does not: it marks floats as precise and buffers
     * as aliased, and never divides a float by zero. */
    bool for_driver;
};

struct program {
    uint64_t seed;
    const char *text; /* assembly */
    const char *env;  /* to assemble and validate it for */
    bool is_fragment; /* otherwise a compute shader, for one workgroup */
    bool float_words[BUFFER_COUNT][BUFFER_WORDS];
};

struct program *generate_program(struct arena *arena, struct program_request request);

/* Set 0 leaves the specialization constants at their defaults. */
void generate_inputs(const struct program *program, uint32_t set, struct shader_state *state);

#endif
