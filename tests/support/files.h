/* files.h: files and folders for tests and their tools.
 *
 * Nothing here returns an error: what cannot be done ends the program with a message. A zeroed
 * arena will do for every call.
 */
#ifndef SPVMILL_TESTS_SUPPORT_FILES_H
#define SPVMILL_TESTS_SUPPORT_FILES_H

#include "base/text.h"
#include "spvmill.h"

/* Exit statuses that Automake's test driver knows. */
enum { EXIT_SKIPPED = 77, EXIT_HARD_ERROR = 99 };

PRINTF_LIKE(1) _Noreturn void die(const char *format, ...);

/* The text is terminated, and aligned for words. */
spvmill_text read_file(struct arena *arena, const char *path);

/* Bytes after the last whole word are dropped. */
spvmill_module read_module(struct arena *arena, const char *path);

/* Both make the folders on the way. */
void write_file(const char *path, const void *bytes, size_t byte_size);
void write_module(const char *path, spvmill_module module);

static inline bool same_module(spvmill_module a, spvmill_module b)
{
    return a.word_count == b.word_count &&
           memcmp(a.words, b.words, a.word_count * sizeof *a.words) == 0;
}

typedef VEC(char *) string_list;

/* The paths of the files at any depth under `folder` whose names end in `suffix`, sorted. */
string_list list_files(struct arena *arena, const char *folder, const char *suffix);

/* The parts of `string` between any of the `separators`. Empty parts are left out. */
string_list split_string(struct arena *arena, const char *string, const char *separators);

/* The words with a space between them. */
char *join_strings(struct arena *arena, char *const *words, int count);

/* The value of a tool's option. */
uint32_t must_parse_count(const char *string);

/* A path in the source tree: under $SPVMILL_SOURCE, or else under the current folder. */
char *source_path(struct arena *arena, const char *relative);

/* A path under $SPVMILL_SHARED. Without that folder, ends the test as skipped. */
char *shared_path(struct arena *arena, const char *relative);

#endif
