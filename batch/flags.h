/* flags.h: the flags of a pipeline, as a command line, a manifest or a flag file gives them. */
#ifndef SPVMILL_BATCH_FLAGS_H
#define SPVMILL_BATCH_FLAGS_H

#include "spvmill.h"
#include "util/memory.h"

/* Those that the program adds to the library's. */
enum own_flag {
    FLAG_CONFIG,
    FLAG_NEXT_STAGE,
    FLAG_STRICT,
    FLAG_KEEP_INVALID,
    FLAG_PRINT_ALL,
    FLAG_TIME_REPORT
};

/* Flag number n of those that a pipeline takes: the library's, then the program's. */
const spvmill_flag *pipeline_flag_at(size_t n);

/* The flag that `argument` is, with or without "=VALUE"; NULL if there is none. */
const spvmill_flag *pipeline_flag_find(const char *argument);

/* Whether `argument` is this flag of the program's, with "=VALUE" only if it takes one. */
bool flag_is_own(const char *argument, enum own_flag which);

/* Whether there is such a flag. If not it says so, blaming `file` unless that is NULL. */
bool flag_check(const char *argument, const char *file);

/* Appends `arguments` to `flags`, with each value joined to its flag by "=", and -Oconfig files
 * expanded. The files that flags name are relative to `folder`, and are added to `files_read`.
 * On an error it says why, and returns false. */
bool flags_expand(string_list *flags, const string_list *arguments, const char *folder,
                  string_list *files_read);

#endif
