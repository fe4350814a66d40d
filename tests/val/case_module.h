/* case_module.h: makes a whole module's text from the few lines of a case. See README.md. */
#ifndef SPVMILL_TESTS_VAL_CASE_MODULE_H
#define SPVMILL_TESTS_VAL_CASE_MODULE_H

#include "support/files.h"

struct case_text {
    /* Lines of instructions, with no choices left in them. A form feed parts the layers of `base`.
     */
    const char *base, *body;
    string_list on_demand; /* lines */
    uint32_t minor;        /* of the module's version */
};

/* The lines of a file in bases/, and those of bases/on_demand.spvasm. */
const char *case_base(struct arena *arena, const char *name);
string_list case_on_demand(struct arena *arena);

char *case_module(struct arena *arena, const struct case_text *text);

#endif
