/* cache.h: opens the SQLite cache. doc/cache.md describes its tables.
 *
 * A `struct cache` is one connection, for one thread at a time. Like a stdio stream it remembers
 * its first error: after one, writes do nothing and reads find nothing, so that a caller needs to
 * ask only at the end.
 */
#ifndef SPVMILL_CACHE_CACHE_H
#define SPVMILL_CACHE_CACHE_H

#include "util/hash.h"
#include "util/memory.h"

struct cache;

enum cache_access {
    CACHE_READ,   /* it must exist, and is not changed */
    CACHE_UPDATE, /* it must exist */
    CACHE_CREATE, /* it is made if it is missing */
};

/* The file to use: `named` unless that is NULL, else $SPVMILL_CACHE, else the default one. NULL,
 * with a cause, if there is no place for it. The caller frees both. */
char *cache_locate(const char *named, char **cause);

/* Never NULL, but it may have failed. An older schema is brought up to date. */
struct cache *cache_open(const char *path, enum cache_access access);

/* One more connection to a cache that this process has open. cache_open must not be used for that:
 * it inspects the file, and to close any descriptor of it drops all the process's locks on it. */
struct cache *cache_open_again(const struct cache *cache);
void cache_close(struct cache *cache);

const char *cache_path(const struct cache *cache);

/* The cause of the first failure, or NULL. */
const char *cache_error(const struct cache *cache);

/* Whether that failure showed the file to be damaged. */
bool cache_is_damaged(const struct cache *cache);

/* Closes the process's last connection to a damaged cache, and gives the file another name, which
 * the caller frees. NULL if it cannot be moved, or another process has moved it. */
char *cache_set_aside(struct cache *cache);

/* Writes between these take effect together, or not at all. cache_commit says whether they did. */
void cache_begin(struct cache *cache);
bool cache_commit(struct cache *cache);

/* Reads from here until cache_commit all see the same state. */
void cache_begin_reading(struct cache *cache);

#endif
