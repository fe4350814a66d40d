/* files.h: what was last seen of each output in a folder, and of its input. */
#ifndef SPVMILL_CACHE_FILES_H
#define SPVMILL_CACHE_FILES_H

#include "cache/cache.h"

enum record_trait {
    RECORD_HAS_OUTPUT = 1 << 0,
    RECORD_QUIET = 1 << 1,    /* the result is SPVMILL_OK, with no message */
    RECORD_IN_PLACE = 1 << 2, /* the output is the user's input, so it is never removed */
};

/* It is stored as it lies in memory, being of use only on this machine. It has no padding. */
struct file_record {
    uint64_t input_stamp, output_stamp; /* digests of their stat; 0 if that proves nothing */
    struct hash input_hash, output_hash;
    uint64_t source; /* which folder, manifest or operand named the input */
    int64_t result, flags;
    uint32_t build;
    uint32_t bytes_in, bytes_out;
    uint32_t traits; /* enum record_trait; a record that exists has a `result` */
};

/* The folders of outputs that have records. The caller frees them. */
string_list cache_folders_with_files(struct cache *cache);

/* The newest folder that has a record of this output of this input, or NULL. The caller frees it.
 */
char *cache_folder_with_file(struct cache *cache, const char *path, const char *input);

/* `input` is an absolute path; or NULL, in a damaged cache. */
typedef void file_visitor(void *user, const char *path, const char *input,
                          const struct file_record *record);

/* Visits, in the order of strcmp, the records with paths from `first` to `last`. With a NULL
 * `first` it visits all. Returns how many were damaged, and so left out; `visit`
 * may be NULL. */
size_t cache_each_file(struct cache *cache, const char *out, const char *first, const char *last,
                       file_visitor *visit, void *user);

/* `tree` is from cache_tree, for the folder as a whole. A NULL `record` forgets the path. */
void cache_put_file(struct cache *cache, int64_t tree, const char *path, const char *input,
                    const struct file_record *record);

#endif
