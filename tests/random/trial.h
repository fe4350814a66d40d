/* trial.h: what the tools that run random programs share. */
#ifndef SPVMILL_TESTS_RANDOM_TRIAL_H
#define SPVMILL_TESTS_RANDOM_TRIAL_H

#include "generator/generate.h"
#include "support/modules.h"

enum { INPUT_SET_COUNT = 3 };

spvmill_module trial_assemble(struct arena *arena, const struct program *program);

/* The first difference in what two runs leave behind, or NULL. */
const char *trial_difference(struct arena *arena, const struct shader_state *expected,
                             const struct shader_state *found);

#endif
