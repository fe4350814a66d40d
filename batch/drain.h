/* drain.h: the queue's workers. Any number of processes can drain one queue together. */
#ifndef SPVMILL_BATCH_DRAIN_H
#define SPVMILL_BATCH_DRAIN_H

#include "batch/pool.h"
#include "cache/queue.h"

struct drained {
    size_t done, failed; /* by this process */
    char *summary;       /* a line for people, which the caller frees */
};

/* Reduces items until each is finished or another worker's, or the pools are interrupted. It warns
 * of each that fails. */
struct drained drain_queue(struct cache *cache, struct pool *pool, bool show_progress);

#endif
