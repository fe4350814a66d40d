/* lookalike.h: recognises the files that are mistaken for SPIR-V. */
#ifndef SPVMILL_SPIRV_LOOKALIKE_H
#define SPVMILL_SPIRV_LOOKALIKE_H

#include <stddef.h>

/* What a file without the magic number is likely to be, and what to do about it; or NULL. */
const char *lookalike(const char *bytes, size_t byte_size);

#endif
