/* queue.h: the modules that wait to be reduced. */
#ifndef SPVMILL_CACHE_QUEUE_H
#define SPVMILL_CACHE_QUEUE_H

#include "cache/results.h"

/* Queues a copy of `module`, whose failure `result` describes, unless the same content has been
 * queued for the same failure. `flags` has one on each line. */
void cache_enqueue(struct cache *cache, const struct result *result, const char *path,
                   const char *flags, const struct buffer *module);

/* Its strings last until queue_items_free. */
struct queue_item {
    int64_t id;
    char *path, *verdict, *rule, *state;
    char *flags;    /* one on each line */
    char *messages; /* about the module as it was queued */
    char *note;     /* if done, the messages about the reduced module; if failed, why; or "" */
    uint64_t bytes, reduced_bytes, test_runs;
};

typedef LIST(struct queue_item) queue_items;

enum queue_choice { QUEUE_ALL, QUEUE_UNFINISHED, QUEUE_DONE };

/* By rule, the most frequent first, and then by id. But unfinished items come in the order for
 * work: those that have been tried least come first, in case one is what kills its workers. */
queue_items cache_list_queue(struct cache *cache, enum queue_choice choice);
void queue_items_free(queue_items *items);

/* The flags of the run that queued an item. The caller frees them. */
string_list item_flags(const struct queue_item *item);

/* Whether the fault is the module's, and not the optimiser's. */
bool item_is_invalid(const struct queue_item *item);

void cache_get_reduced(struct cache *cache, int64_t id, struct buffer *reduced);

/* An item is its worker's for as long as that holds a lock in a file beside the cache. The system
 * frees the lock when the worker dies, so the item can be taken again at once. */
struct queue_claim {
    int64_t id;
    int lock;
};

/* Takes an item, and gives its module. False if another worker has it, or it is finished. */
bool cache_claim(struct cache *cache, int64_t id, struct queue_claim *claim, struct buffer *module);

/* Each ends a claim. Without a `reduced` module the item has failed. */
void cache_finish(struct cache *cache, struct queue_claim claim, const struct buffer *reduced,
                  uint64_t test_runs, const char *note);
void cache_give_back(struct cache *cache, struct queue_claim claim);

#endif
