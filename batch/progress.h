/* progress.h: a progress bar on stderr, if that is a terminal. */
#ifndef SPVMILL_BATCH_PROGRESS_H
#define SPVMILL_BATCH_PROGRESS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/memory.h"

struct progress {
    bool shown;
    size_t total;
    uint64_t total_weight;
    int64_t started;
    atomic_size_t done;
    _Atomic uint64_t done_weight;
    _Atomic int64_t next_draw;
};

/* The time left is judged by weight, such as bytes, since the largest tasks come first. */
void progress_start(struct progress *progress, bool wanted, size_t total, uint64_t total_weight);

/* Counts one task as done. Any thread may call it. */
void progress_advance(struct progress *progress, uint64_t weight);

/* For work of unknown length there is a line of text instead. It is drawn if it is time. */
void progress_start_line(struct progress *progress, bool wanted);
FORMAT_AT(2) void progress_line(struct progress *progress, const char *format, ...);

/* Erases the bar or the line. */
void progress_end(struct progress *progress);

#endif
