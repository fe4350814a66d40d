/* path.h: file names as strings. The caller frees each `char *`. */
#ifndef SPVMILL_UTIL_PATH_H
#define SPVMILL_UTIL_PATH_H

#include <stdbool.h>
#include <string.h>

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The last component. */
const char *path_name(const char *path);

/* All before the last component: "." if there is nothing. */
char *path_parent(const char *path);

/* `path` as seen from outside `folder`, which it is relative to unless it is absolute. */
char *path_join(const char *folder, const char *path);

/* In any letter case; `extension` has its dot. */
bool path_has_extension(const char *path, const char *extension);

/* A relative path without "." and ".." and doubled slashes: "" for the folder itself.
 * NULL if it is absolute or leads out of the folder. */
char *path_confine(const char *path);

/* The absolute path with no links in the part that exists. NULL, with errno set, on failure. */
char *path_resolve(const char *path);

/* What follows `folder` in `path`, or NULL if it is not inside it. Both are resolved. */
const char *path_below(const char *folder, const char *path);

#endif
