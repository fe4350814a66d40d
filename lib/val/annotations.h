/* annotations.h: what the validator's rules for decorations mean for the optimiser. */
#ifndef SPVMILL_VAL_ANNOTATIONS_H
#define SPVMILL_VAL_ANNOTATIONS_H

#include "spirv/index.h"

/* Whether one target cannot be given both decorations, which may be of the same kind, directly. */
bool val_decorations_clash(uint32_t kind, uint32_t other);

/* Whether a decoration means nothing on a pointer into this storage class, under any API. */
bool val_decoration_is_idle(uint32_t kind, uint32_t storage);

/* Whether it means something there under OpenGL, and Vulkan forbids it. */
bool val_decoration_is_for_opengl(uint32_t kind, uint32_t storage);

bool val_decoration_suits_members(uint32_t kind);

/* Whether OpDecorate may give a decoration to this instruction, and it means something there.
 * `value` counts only for BuiltIn. */
bool val_decoration_suits(const struct index *ix, uint32_t kind, uint32_t value, uint32_t target,
                          bool in_shader);

#endif
