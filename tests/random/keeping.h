/* keeping.h: the flags after which a program must compute what it did before. */
#ifndef SPVMILL_TESTS_RANDOM_KEEPING_H
#define SPVMILL_TESTS_RANDOM_KEEPING_H

#include "support/files.h"

/* Each of them, with a value where it takes one. */
string_list keeping_flags(struct arena *arena);

/* Whether these flags keep only the results for the defaults of specialization constants. */
bool keeping_needs_defaults(const char *flags);

/* Whether these flags may end in this error on a random program. */
bool keeping_allows_refusal(const char *flags, const spvmill_diagnostic *error);

#endif
