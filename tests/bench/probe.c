/* probe.c: a library to preload, which tells how much of a run its threads cannot share.
 *
 * The first process to end, which is the supervised one that did the work, writes two numbers to
 * the file $PROBE_REPORT: the seconds for which all threads had work, and the CPU seconds, within
 * those, for which one had SQLite's lock for writing or that for a checkpoint.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/clock.h"

/* The bytes of the WAL index that stand for those locks, in SQLite's file format. */
enum { WRITE_LOCK = 120, CHECKPOINT_LOCK = 121 };

static atomic_int helpers; /* only the first thread starts and joins them */
static _Atomic int64_t parallel, locked;
static _Thread_local int64_t locked_since;
static _Thread_local int lock_held;

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg)
{
    if (helpers++ == 0)
        parallel -= clock_nanoseconds(CLOCK_MONOTONIC);
    return NEXT(pthread_create)(newthread, attr, start_routine, arg);
}

/* From the first call on, the caller has no more work; the others may have. */
int pthread_join(pthread_t th, void **thread_return)
{
    if (helpers > 0)
        parallel += clock_nanoseconds(CLOCK_MONOTONIC);
    helpers = 0;
    return NEXT(pthread_join)(th, thread_return);
}

static void note_lock(const struct flock *lock)
{
    if (lock->l_type == F_WRLCK && !lock_held && helpers > 0 &&
        (lock->l_start == WRITE_LOCK || lock->l_start == CHECKPOINT_LOCK)) {
        lock_held = (int)lock->l_start;
        locked_since = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    } else if (lock->l_type == F_UNLCK && lock_held && lock->l_start == lock_held) {
        lock_held = 0;
        locked += clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID) - locked_since;
    }
}

int fcntl64(int fd, int cmd, ...)
{
    va_list args;

    va_start(args, cmd);
    void *argument = va_arg(args, void *);
    va_end(args);
    int result = NEXT(fcntl64)(fd, cmd, argument);
    if (result == 0 && cmd == F_SETLK)
        note_lock(argument);
    return result;
}

__attribute__((destructor)) static void report(void)
{
    const char *path = getenv("PROBE_REPORT");
    FILE *file = path ? fopen(path, "wx") : NULL;

    if (!file)
        return;
    fprintf(file, "%f %f\n", (double)parallel / SECOND, (double)locked / SECOND);
    fclose(file);
}
