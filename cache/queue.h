/* queue.h: the modules that wait to be reduced. */
#ifndef SPVMILL_CACHE_QUEUE_H
#define SPVMILL_CACHE_QUEUE_H

#include "cache/results.h"

/* Queues a copy of `module`, whose failure `result` describes, unless the same content has been
 * queued for the same failure. `flags` has one on each line. */
void cache_enqueue(struct cache *cache, const struct result *result, const char *path,
                   const char *flags, const struct buffer *module);

#endif
