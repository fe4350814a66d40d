/* export.h: writes the queue's reduced modules as files that can go into a bug report. */
#ifndef SPVMILL_BATCH_EXPORT_H
#define SPVMILL_BATCH_EXPORT_H

#include "cache/queue.h"

/* Writes ID-RULE.spv, .spvasm and .txt into `folder`, which exists. It says why if it fails. */
bool export_item(struct cache *cache, const struct queue_item *item, const char *folder);

#endif
