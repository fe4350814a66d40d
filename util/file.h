/* file.h: reads files whole, and replaces them whole. A function that returns an int gives 0 or an
 * errno value. */
#ifndef SPVMILL_UTIL_FILE_H
#define SPVMILL_UTIL_FILE_H

#include <sys/stat.h>

#include "util/memory.h"

enum {
    FILE_MAX_SIZE = 1000 * 1000 * 1000,
    ERROR_NOT_REGULAR = -1, /* beside the values of errno */
    ERROR_LINKED_FOLDER = -2,
    ERROR_TOO_LARGE = -3,
    ERROR_CHANGED = -4,
    ERROR_IS_CACHE = -5,
};

const char *file_error(int error);

/* Reads a regular file, relative to the open folder `at`; it never blocks on one of another kind.
 * *info is from before the read. `open_flags` is 0 or O_NOFOLLOW. */
int file_read_regular(int at, const char *path, int open_flags, struct buffer *out,
                      struct stat *info);

/* Reads a file of any kind to its end. "-" is stdin. `limit` is FILE_MAX_SIZE, unless the caller
 * words ERROR_TOO_LARGE itself. */
int file_read(const char *path, size_t limit, struct buffer *out);

/* Makes a file, relative to the open folder `at`, so that it appears whole or not at all. *made is
 * the new file's stat: all zero if somebody has replaced or changed it already. */
int file_replace(int at, const char *path, const void *bytes, size_t size, struct stat *made);

/* The same for a file that is not expected to exist. It is quicker, and a kill leaves nothing. */
int file_create(int at, const char *folder, const char *path, const void *bytes, size_t size,
                struct stat *made);

/* A user's file, which may be the only copy. */
struct original {
    struct stat info;  /* from before it was read */
    const void *label; /* for the file that takes its place; or NULL */
    size_t label_size;
    bool labelled; /* is set if the file system could keep that */
};

/* As file_replace, for such a file. The new one has its owner and permissions, and is on the disk
 * before it gets the name. ERROR_CHANGED if the old one is not as it was read. */
int file_supersede(int at, const char *path, const void *bytes, size_t size, struct original *old,
                   struct stat *made);

/* Whether the file has a label of this size. A label is an extended attribute: it goes with a file
 * that is moved, and stays on one that is overwritten. */
bool file_read_label(const char *path, void *label, size_t size);

/* Replaces a regular file, also behind a link, and writes straight to anything else. "-" is stdout.
 */
int file_write(const char *path, const void *bytes, size_t size);

/* Removes from a folder what was left there by processes that were killed as they replaced a file.
 * Returns whether none of their temporaries is left. */
bool file_clear_temporaries(int at, const char *folder);

/* Whether it is a folder, or a link to one. */
bool is_folder(const char *path);

/* Makes a folder and its missing parents. */
int folder_make(const char *path, mode_t mode);

static inline bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif
