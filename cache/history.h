/* history.h: the runs that have been made, and what became of each shader in them. */
#ifndef SPVMILL_CACHE_HISTORY_H
#define SPVMILL_CACHE_HISTORY_H

#include "cache/cache.h"

enum shader_status {
    STATUS_OPTIMIZED,
    STATUS_CACHED,
    STATUS_INVALID,
    STATUS_UNSUPPORTED,
    STATUS_FALLBACK,
    STATUS_FAILED,
    STATUS_COUNT,
};

extern const char *const status_names[STATUS_COUNT];

struct shader {
    const char *path; /* of the output, relative to the run's folder */
    const char *input;
    const char *messages; /* or NULL */
    int64_t result;       /* 0 if there is none, as for a file that cannot be read */
    uint32_t bytes_in, bytes_out;
    enum shader_status status;
    bool computed; /* in this run, and not taken from the cache */
    bool has_output;
};

typedef LIST(struct shader) shader_list;

struct run_totals {
    uint64_t total, counts[STATUS_COUNT], bytes_in, bytes_out;
};

struct run_totals run_totals(const shader_list *shaders);

struct run {
    int64_t id;
    int64_t uid; /* random, so that it names the run in any cache */
    const char *out, *label;
    uint32_t shard, shard_count; /* 1 of 1 for a whole tree */
    bool complete;               /* it was not interrupted */
    int64_t started;             /* in seconds since 1970 */
    uint64_t nanoseconds, written;
};

/* The id of a folder of outputs, or of one shard of it. It is added if it is new. */
int64_t cache_tree(struct cache *cache, const char *out, uint32_t shard, uint32_t shard_count);

/* Adds a run, whose shaders are in the order of strcmp on their paths, and sets its id.
 * It stores only how they differ from the tree's last run. Call it within cache_begin. */
void cache_put_run(struct cache *cache, struct run *run, const shader_list *shaders);

/* False if there is no such run. The strings go to `strings`. */
bool cache_get_run(struct cache *cache, int64_t id, struct run *run, struct string_store *strings);

/* Appends a run's shaders, in no particular order. */
void cache_get_shaders(struct cache *cache, int64_t run, shader_list *shaders,
                       struct string_store *strings);
void shaders_sort(shader_list *shaders);

struct past_shader {
    int64_t run;
    struct shader shader;
};

typedef LIST(struct past_shader) past_list;

/* Appends what was at `path` in `run` and in the earlier runs of its tree, oldest first. */
void cache_get_past(struct cache *cache, int64_t run, const char *path, past_list *past,
                    struct string_store *strings);

/* After runs were deleted, drops the rows of shaders that no run is left to show. */
void cache_trim_history(struct cache *cache);

#endif
