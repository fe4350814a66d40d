/* clock.h: the time, as a number, and how long to wait. */
#ifndef SPVMILL_UTIL_CLOCK_H
#define SPVMILL_UTIL_CLOCK_H

#include <stdint.h>
#include <stdlib.h>
#include <time.h>

#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

static inline int64_t nanoseconds_of(struct timespec time)
{
    return (int64_t)((uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec);
}

static inline int64_t clock_nanoseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return nanoseconds_of(now);
}

/* The seconds to wait for a lock, or for a small module: $SPVMILL_PATIENCE, or 10. */
static inline unsigned patience(void)
{
    const char *setting = getenv("SPVMILL_PATIENCE");
    long seconds = setting ? strtol(setting, NULL, 10) : 0;

    return seconds > 0 && seconds < 1000000 ? (unsigned)seconds : 10;
}

#endif
