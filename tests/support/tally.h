/* tally.h: adds up what the passes and the folding rules did over many modules. */
#ifndef SPVMILL_TESTS_SUPPORT_TALLY_H
#define SPVMILL_TESTS_SUPPORT_TALLY_H

#include "spvmill.h"

struct pass_tally;

/* It is shared with the jobs of isolate_run, and lasts until the program ends. */
struct pass_tally *tally_create(void);

void tally_add(struct pass_tally *tally, const spvmill_statistics *statistics);
void tally_print_passes(const struct pass_tally *tally);
void tally_print_rules(const struct pass_tally *tally);

#endif
