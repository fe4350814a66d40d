/* continued.h: modules that spread a composite over several instructions, for load.c. */
#ifndef SPVMILL_IR_CONTINUED_H
#define SPVMILL_IR_CONTINUED_H

#include "ir/ir.h"

/* Points ir->source at a module in which each such composite is one instruction, or refuses. */
void ir_join_continued(struct ir *ir);

#endif
