/* face.h: what an application or a driver can observe of a module without reading its code. */
#ifndef SPVMILL_TESTS_FLAGS_FACE_H
#define SPVMILL_TESTS_FLAGS_FACE_H

#include "flags/view.h"

/* By instruction: a hash of what it adds to the face, or 0. The face is the capabilities,
 * extensions, memory model, entry points with their modes and interfaces, the defaults of
 * specialization constants, and the variables that are not private, with their names, types and
 * decorations. Ids, order and repetition do not count. */
const uint64_t *face_parts(struct view *v);

#endif
