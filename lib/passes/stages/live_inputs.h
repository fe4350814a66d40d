/* live_inputs.h: what each entry point takes from the stage before it, and that as text.
 *
 * The text is as in "Geometry:0,1.xy,2.xYZ,Position+Fragment:all". doc/stages.md describes it.
 */
#ifndef SPVMILL_PASSES_STAGES_LIVE_INPUTS_H
#define SPVMILL_PASSES_STAGES_LIVE_INPUTS_H

#include "ir/ir.h"

typedef VEC(spvmill_stage_inputs) stage_inputs_list;

/* One for each entry point, in scratch memory. It takes the IR's tags. */
stage_inputs_list live_inputs_find(struct ir *ir);

/* Appends what a text says. Returns why it cannot be read, or NULL. */
const char *live_inputs_read(struct arena *arena, const char *text, stage_inputs_list *list);

#endif
