/* driver.h: runs a shader on Vulkan's CPU device, as the interpreter would. */
#ifndef SPVMILL_TESTS_RANDOM_DRIVER_H
#define SPVMILL_TESTS_RANDOM_DRIVER_H

#include "interpreter/interpret.h"

struct driver;

/* It lasts until the process ends. Any error of Vulkan's ends the process with a message. */
struct driver *driver_open(struct arena *arena);

/* A fragment counts as discarded if it leaves `state->output` as it was. */
void driver_run(struct driver *d, spvmill_module module, bool is_fragment,
                struct shader_state *state);

/* Instrumented shaders find every descriptor initialised, with its true size. This is how many
 * words of records they have written so far. */
uint32_t driver_reported_words(const struct driver *d);

#endif
