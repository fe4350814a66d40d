/* shortcuts.h: pipelines that are so light that making the IR would be most of their cost. */
#ifndef SPVMILL_PASSES_SHORTCUTS_H
#define SPVMILL_PASSES_SHORTCUTS_H

#include "passes/pipeline.h"

/* Does the work of ir_load, pipeline_run and ir_emit on the words alone, with the module as it
 * stands in *current. Returns false, having done nothing, if any step needs the IR for this module.
 */
bool shortcuts_take(struct pipeline_run *run, struct arena *arena, struct arena *scratch,
                    const struct index *source, spvmill_module *current);

#endif
