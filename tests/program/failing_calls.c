/* failing_calls.c: makes the allocator, the file system and SQLite fail on demand, and finds leaks.
 *
 * Each of these variables names the Nth call of its kind, at which "planted" is printed:
 *
 *   FAIL_ALLOCATION         by the program, the C library, Jansson or zlib
 *   FAIL_SQLITE_ALLOCATION  by SQLite
 *   FAIL_SQLITE             to prepare or run a statement
 *   FAIL_WRITE              to write, sync, name or label a file or folder, by SQLite too
 *   KILL_AT_WRITE           the same, or to remove one: the run is killed just before it
 *
 * With STAY_FAILED set, all later calls of the kind fail as well. With FIND_LEAKS set, memory and
 * descriptors that are left at the end are reported. NO_LABELS takes extended attributes away, and
 * ON_NETWORK=FOLDER makes that look like NFS.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "program/wrap.h"

/* The allocator is called before a sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "undefined")))

enum { NFS_TYPE = 0x6969, WATCHED_DESCRIPTORS = 64 };

enum kind { ALLOCATION, SQLITE_ALLOCATION, SQLITE_CALL, WRITE, KILL, KIND_COUNT };

static const char *const variables[KIND_COUNT] = {"FAIL_ALLOCATION", "FAIL_SQLITE_ALLOCATION",
                                                  "FAIL_SQLITE", "FAIL_WRITE", "KILL_AT_WRITE"};

static long nth[KIND_COUNT];
static atomic_long calls[KIND_COUNT];
static bool stay_failed;

EARLY static bool is_due(enum kind kind)
{
    long call = nth[kind] ? ++calls[kind] : -1;

    if (call == nth[kind])
        fputs("planted\n", stderr);
    return call == nth[kind] || (stay_failed && call > nth[kind]);
}

/* Allocation. These take the place of the C library's functions for the whole process, and pass on
 * to those or to a sanitizer's. */

#define NEXT_ALLOCATOR(type, name, parameters)            \
    type libc_##name parameters __asm__("__libc_" #name); \
    __attribute__((weak)) type sanitized_##name parameters __asm__("__interceptor_" #name)
#define NEXT(name) (sanitized_##name ? sanitized_##name : libc_##name)

NEXT_ALLOCATOR(void *, malloc, (size_t size));
NEXT_ALLOCATOR(void *, calloc, (size_t count, size_t size));
NEXT_ALLOCATOR(void *, realloc, (void *old, size_t size));
NEXT_ALLOCATOR(void, free, (void *block));
void libc_free_its_own(void) __asm__("__libc_freeres");

static atomic_long live_blocks;
static _Thread_local enum kind allocating = ALLOCATION;

EARLY static bool allocation_fails(void)
{
    if (!is_due(allocating))
        return false;
    errno = ENOMEM;
    return true;
}

EARLY static void *counted(void *block)
{
    live_blocks += block != NULL;
    return block;
}

EARLY void *malloc(size_t size)
{
    return allocation_fails() ? NULL : counted(NEXT(malloc)(size));
}

EARLY void *calloc(size_t nmemb, size_t size)
{
    return allocation_fails() ? NULL : counted(NEXT(calloc)(nmemb, size));
}

EARLY void *realloc(void *ptr, size_t size)
{
    if (!ptr)
        return malloc(size);
    return allocation_fails() ? NULL : NEXT(realloc)(ptr, size);
}

EARLY void free(void *ptr)
{
    live_blocks -= ptr != NULL;
    NEXT(free)(ptr);
}

static sqlite3_mem_methods sqlite_allocator;

static void *sqlite_malloc(int size)
{
    void *block;

    allocating = SQLITE_ALLOCATION;
    block = sqlite_allocator.xMalloc(size);
    allocating = ALLOCATION;
    return block;
}

static void *sqlite_realloc(void *old, int size)
{
    void *block;

    allocating = SQLITE_ALLOCATION;
    block = sqlite_allocator.xRealloc(old, size);
    allocating = ALLOCATION;
    return block;
}

/* Writes */

static void kill_if_due(void)
{
    if (!is_due(KILL))
        return;
    kill(getppid(), SIGKILL);
    raise(SIGKILL);
}

static bool write_fails(void)
{
    kill_if_due();
    if (!is_due(WRITE))
        return false;
    errno = ENOSPC;
    return true;
}

/* A disk that is full takes half of the bytes first. */
WRAP(ssize_t, write, (int fd, const void *bytes, size_t size))
{
    if (!write_fails())
        return real_write(fd, bytes, size);
    real_write(fd, bytes, size / 2);
    errno = ENOSPC;
    return -1;
}

/* SQLite may be a shared library, whose calls the linker cannot wrap. */
ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return write_fails() ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}

/* Only a power cut could tell that the two syncs do nothing, and they are slow. */
int fdatasync(int fildes)
{
    (void)fildes;
    return write_fails() ? -1 : 0;
}

WRAP(int, fsync, (int fd))
{
    return fdatasync(fd);
}

WRAP(int, fsetxattr, (int fd, const char *name, const void *value, size_t size, int flags))
{
    return getenv("NO_LABELS") || write_fails() ? -1 : real_fsetxattr(fd, name, value, size, flags);
}

WRAP(int, linkat, (int from_at, const char *from, int at, const char *path, int flags))
{
    return write_fails() ? -1 : real_linkat(from_at, from, at, path, flags);
}

WRAP(int, mkdirat, (int at, const char *path, mode_t mode))
{
    return write_fails() ? -1 : real_mkdirat(at, path, mode);
}

WRAP(int, renameat, (int from_at, const char *from, int at, const char *path))
{
    return write_fails() ? -1 : real_renameat(from_at, from, at, path);
}

WRAP(int, renameat2, (int from_at, const char *from, int at, const char *path, unsigned flags))
{
    return write_fails() ? -1 : real_renameat2(from_at, from, at, path, flags);
}

WRAP(int, unlinkat, (int at, const char *path, int flags))
{
    kill_if_due();
    return real_unlinkat(at, path, flags);
}

WRAP(int, statfs64, (const char *path, struct statfs64 *info))
{
    const char *network = getenv("ON_NETWORK");
    int result = real_statfs64(path, info);

    if (network && strncmp(path, network, strlen(network)) == 0)
        info->f_type = NFS_TYPE;
    return result;
}

/* SQLite */

WRAP(int, sqlite3_step, (sqlite3_stmt * statement))
{
    return is_due(SQLITE_CALL) ? SQLITE_IOERR : real_sqlite3_step(statement);
}

WRAP(int, sqlite3_prepare_v2,
     (sqlite3 * db, const char *sql, int size, sqlite3_stmt **statement, const char **rest))
{
    return is_due(SQLITE_CALL) ? SQLITE_NOMEM
                               : real_sqlite3_prepare_v2(db, sql, size, statement, rest);
}

WRAP(int, sqlite3_exec,
     (sqlite3 * db, const char *sql, sqlite3_callback callback, void *user, char **error))
{
    return is_due(SQLITE_CALL) ? SQLITE_FULL : real_sqlite3_exec(db, sql, callback, user, error);
}

/* The start and the end */

static uint64_t descriptors_at_start;

static uint64_t open_descriptors(void)
{
    uint64_t open = 0;

    for (int fd = 0; fd < WATCHED_DESCRIPTORS; fd++)
        open |= (uint64_t)(fcntl(fd, F_GETFD) >= 0) << fd;
    return open;
}

__attribute__((constructor)) static void start(void)
{
    sqlite3_mem_methods marking;

    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_allocator);
    marking = sqlite_allocator;
    marking.xMalloc = sqlite_malloc;
    marking.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &marking);
    for (size_t kind = 0; kind < KIND_COUNT; kind++)
        nth[kind] = getenv(variables[kind]) ? strtol(getenv(variables[kind]), NULL, 10) : 0;
    stay_failed = getenv("STAY_FAILED");
    descriptors_at_start = open_descriptors();
}

/* A sanitizer allocates behind these functions' backs, and has a leak check of its own. */
__attribute__((destructor)) static void find_leaks(void)
{
    if (!getenv("FIND_LEAKS"))
        return;
    if (open_descriptors() != descriptors_at_start)
        fputs("leaked a descriptor\n", stderr);
    if (sanitized_malloc)
        return;
    sqlite3_shutdown();
    libc_free_its_own();
    if (live_blocks != 0)
        fprintf(stderr, "leaked %ld blocks\n", (long)live_blocks);
}
