/* pool.h: runs numbered tasks on several threads, starting them in order. */
#ifndef SPVMILL_BATCH_POOL_H
#define SPVMILL_BATCH_POOL_H

#include <signal.h>
#include <stddef.h>

#include "batch/jobserver.h"

enum { POOL_MAX_THREADS = 1024 };

struct pool {
    size_t thread_count;        /* at most; the caller's thread is one of them */
    struct jobserver jobserver; /* if it is open, each further thread needs a token from it */
    short *tokens;              /* by thread, 1 + the token that it holds; shared across a fork */
};

/* `thread_count` is 0 for the default: the CPUs allowed, as far as make's jobserver grants them.
 * Call it before any file is opened, which could take the place of the jobserver's descriptors. */
void pool_open(struct pool *pool, size_t thread_count);
void pool_close(struct pool *pool);

/* Gives make back the tokens that a forked process held when it died. */
void pool_return_tokens(struct pool *pool);

/* `thread` is below the pool's thread_count. */
typedef void pool_task(void *user, size_t thread, size_t task);

/* Returns when all tasks are done or, after an interruption, those that had started. */
void pool_run(struct pool *pool, size_t task_count, pool_task *task, void *user);

/* From now on SIGINT, SIGTERM or SIGHUP only interrupts pools. They are put in `caught`. */
void pool_catch_signals(sigset_t *caught);

/* The signal that was caught, or 0. */
int pool_interruption(void);

#endif
