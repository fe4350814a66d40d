/* upkeep.h: measures, shrinks, checks and joins caches. */
#ifndef SPVMILL_CACHE_UPKEEP_H
#define SPVMILL_CACHE_UPKEEP_H

#include "cache/cache.h"

struct cache_figure {
    const char *name; /* static */
    int64_t value;
    bool in_bytes;
};

/* Figure number n, counted from 0. False past the last. */
bool cache_figure(struct cache *cache, size_t n, struct cache_figure *figure);

/* The size in bytes that runs keep the cache within. */
int64_t cache_limit(struct cache *cache);
void cache_set_limit(struct cache *cache, int64_t byte_size);

/* Without the pages that are free. */
int64_t cache_bytes_used(struct cache *cache);

/* Evicts the outputs last used before `cutoff`, in seconds since 1970, then the least recently used
 * until the cache is within `byte_size`. Returns how many. */
int64_t cache_evict(struct cache *cache, int64_t cutoff, int64_t byte_size);

/* Deletes the runs that started, and the queue's items that ended, before `cutoff`.
 * Returns how many runs. */
int64_t cache_forget(struct cache *cache, int64_t cutoff);

/* Drops the records of the files in folders of outputs that no longer exist. */
void cache_forget_lost_folders(struct cache *cache);

/* Checks the file's structure and every checksum, and adds a line for each fault. */
void cache_verify(struct cache *cache, string_list *faults);

struct merge_counts {
    int64_t results, queued, runs;
};

/* Adds to `counts` what was new. A failure to read `source` is that cache's error. */
void cache_merge(struct cache *cache, struct cache *source, struct merge_counts *counts);

/* Replaces each full set of shards with one run, and adds a line to `notes` for each set that lacks
 * some. Returns how many sets it joined. */
int64_t cache_join_shards(struct cache *cache, string_list *notes);

#endif
