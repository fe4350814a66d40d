/* word_edits.h: the plain cases of the passes that change a few words of most modules.
 *
 * Each returns its result: in `arena`, or the input's own words if there is nothing to change. An
 * empty one says that the pass itself must see to this module. `value` is the flag's.
 */
#ifndef SPVMILL_PASSES_WORD_EDITS_H
#define SPVMILL_PASSES_WORD_EDITS_H

#include "spirv/index.h"
#include "spvmill.h"

typedef spvmill_module word_edit(struct arena *arena, const struct index *ix, const char *value);

word_edit edit_compact_ids;
word_edit edit_strip_debug;
word_edit edit_switch_descriptor_set;
word_edit edit_add_reconvergence;

#endif
