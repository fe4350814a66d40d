/* trial.c: what the tools that run random programs share. */
#include "random/trial.h"

spvmill_module trial_assemble(struct arena *arena, const struct program *program)
{
    return must_assemble(arena, arena_printf(arena, "--target-env=%s", program->env),
                         program->text);
}

static const char *compare_words(struct arena *arena, const char *name, const uint32_t *expected,
                                 const uint32_t *found, uint32_t count)
{
    for (uint32_t n = 0; n < count; n++)
        if (expected[n] != found[n])
            return arena_printf(arena, "word %u of %s is 0x%x, not 0x%x", n, name, found[n],
                                expected[n]);
    return NULL;
}

const char *trial_difference(struct arena *arena, const struct shader_state *expected,
                             const struct shader_state *found)
{
    static const char *const names[BUFFER_COUNT] = {"binding 0", "bindings 1 and 2", "binding 3"};
    const char *difference = NULL;

    if (expected->discarded != found->discarded)
        return found->discarded ? "the fragment is discarded" : "the fragment is not discarded";
    for (uint32_t n = 0; n < BUFFER_COUNT && !difference; n++)
        difference =
            compare_words(arena, names[n], expected->buffers[n], found->buffers[n], BUFFER_WORDS);
    if (difference || expected->discarded)
        return difference;
    return compare_words(arena, "the output", expected->output, found->output, OUTPUT_WORDS);
}
