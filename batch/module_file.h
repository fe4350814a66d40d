/* module_file.h: from the bytes of a file to the library's verdict on them. */
#ifndef SPVMILL_BATCH_MODULE_FILE_H
#define SPVMILL_BATCH_MODULE_FILE_H

#include "spvmill.h"
#include "util/memory.h"

/* It may point into itself, so it is not copied; and into the context, until its next call. */
struct verdict {
    spvmill_status status;
    spvmill_module result;
    const spvmill_diagnostic *diagnostics;
    size_t diagnostic_count;
    spvmill_diagnostic own; /* about a file that the library never saw */
    char cause[160];
};

/* Whether it starts with SPIR-V's magic number, in either byte order. */
bool module_file_has_magic(const struct buffer *file);

/* False, with a verdict that names the cause, if the file is not a sequence of SPIR-V words. */
bool module_file_words(const struct buffer *file, spvmill_module *module, struct verdict *verdict);

void module_file_validate(spvmill_context *ctx, const spvmill_options *options,
                          const struct buffer *file, struct verdict *verdict);
void module_file_optimize(spvmill_context *ctx, const spvmill_options *options,
                          const struct buffer *file, struct verdict *verdict);

/* The verdict on a file that gave this errno value. */
void module_file_unreadable(int error, struct verdict *verdict);

#endif
