/* stamp.h: tells from a file's stat that it has not changed.
 *
 * A file system's clock moves in ticks, and a second change within the tick of the first leaves the
 * same times. So a stamp proves something only if the file's content was known after that tick
 * had passed: git's "racy" rule.
 */
#ifndef SPVMILL_BATCH_STAMP_H
#define SPVMILL_BATCH_STAMP_H

#include <sys/stat.h>

#include "util/clock.h"
#include "util/hash.h"

/* Of a regular file; 0 for anything else. The device is left out, as it can change at a reboot. */
static inline uint64_t stamp_of(const struct stat *info)
{
    const int64_t parts[] = {info->st_size, (int64_t)info->st_ino, nanoseconds_of(info->st_mtim),
                             nanoseconds_of(info->st_ctim)};

    return S_ISREG(info->st_mode) ? hash_more(0, parts, sizeof parts) | 1 : 0;
}

/* The kernel takes file times from this clock. */
static inline int64_t stamp_now(void)
{
    return clock_nanoseconds(CLOCK_REALTIME_COARSE);
}

/* From this time on, any change gives the file another stamp. A time with no fraction of a second
 * comes from a file system whose tick may be two seconds; exFAT's, the next longest, is 10 ms. */
static inline int64_t stamp_safe_from(const struct stat *info)
{
    int64_t modified = nanoseconds_of(info->st_mtim), changed = nanoseconds_of(info->st_ctim);
    int64_t latest = modified > changed ? modified : changed;

    return latest + (changed % SECOND == 0               ? 2 * SECOND
                     : changed % (10 * MILLISECOND) == 0 ? 10 * MILLISECOND
                                                         : MILLISECOND);
}

/* Tells one file from another, and is not 0. */
static inline uint64_t identity_of(const struct stat *info)
{
    const uint64_t parts[] = {info->st_dev, info->st_ino};

    return hash_more(0, parts, sizeof parts) | 1;
}

#endif
