/* effects.h: how it is seen that a flag has had its own effect on a module. */
#ifndef SPVMILL_TESTS_FLAGS_EFFECTS_H
#define SPVMILL_TESTS_FLAGS_EFFECTS_H

#include "flags/view.h"

/* One instruction's part of a module's measure, which is the sum of them all. For a measure of the
 * module as a whole, give it at the OpMemoryModel. It must not depend on the numbers of ids, unless
 * they are what the flag is about. */
typedef uint64_t effect_measure(struct view *v, uint32_t inst);

enum effect_direction {
    EFFECT_LOWERS,
    EFFECT_RAISES,
    EFFECT_CHANGES, /* the measure is a hash */
};

struct effect {
    const char *flag; /* without its dashes and its value; NULL ends a list */
    enum effect_direction direction;
    effect_measure *measure;
    /* What no right result changes; or NULL. Where the peer's does, the module is left out. */
    effect_measure *invariant;
    const char *our_settings; /* under which a module that we miss is tried again; or NULL */
    const char *preparation;  /* the peer's flags that make the input, if not the table's */
    const char *flags;        /* what both sides run, if not the table's example */
};

#define LOWERS(name, what) .flag = (name), .direction = EFFECT_LOWERS, .measure = (what)
#define RAISES(name, what) .flag = (name), .direction = EFFECT_RAISES, .measure = (what)
#define CHANGES(name, what) .flag = (name), .direction = EFFECT_CHANGES, .measure = (what)

extern const struct effect instrumenting_effects[];
extern const struct effect loop_effects[];
extern const struct effect optimizing_effects[];
extern const struct effect transforming_effects[];

/* NULL if the flag has no measure. */
const struct effect *effect_find(const char *flag);

uint64_t effect_sum(struct arena *arena, effect_measure *measure, spvmill_module module);

/* Whether going from one measure to the other is the effect. */
bool effect_shows(const struct effect *effect, uint64_t before, uint64_t after);

#endif
