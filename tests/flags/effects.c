/* effects.c: finds a flag's measure, and applies it. */
#include "flags/effects.h"

static const struct effect *const lists[] = {
    instrumenting_effects,
    loop_effects,
    optimizing_effects,
    transforming_effects,
};

const struct effect *effect_find(const char *flag)
{
    for (size_t n = 0; n < COUNT_OF(lists); n++)
        for (const struct effect *effect = lists[n]; effect->flag; effect++)
            if (strcmp(effect->flag, flag) == 0)
                return effect;
    return NULL;
}

uint64_t effect_sum(struct arena *arena, effect_measure *measure, spvmill_module module)
{
    struct view *v = view_create(arena, module);
    uint64_t sum = 0;

    VIEW_EACH (inst, v)
        sum += measure(v, inst);
    return sum;
}

bool effect_shows(const struct effect *effect, uint64_t before, uint64_t after)
{
    return effect->direction == EFFECT_LOWERS   ? after < before
           : effect->direction == EFFECT_RAISES ? after > before
                                                : after != before;
}
