/* file.c: whole-file reads, and atomic writes through temporaries. */
#include "util/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "util/path.h"

/* A temporary is named PREFIX HOST-PID-NUMBER, so that another process can tell if it is in use. */
#define TEMPORARY_PREFIX ".spvmill-tmp-"

enum { READ_CHUNK_SIZE = 64 * 1024, ABANDONED_SECONDS = 60 * 60 };

static pthread_once_t naming_once = PTHREAD_ONCE_INIT;
static char host_prefix[32];
static long own_pid;
static atomic_uint temporary_count;

const char *file_error(int error)
{
    if (error == ERROR_TOO_LARGE)
        return "it is larger than the limit of 1 GB";
    if (error == ERROR_LINKED_FOLDER)
        return "a folder on the way is a symbolic link, which is not followed for writing";
    return error == ERROR_NOT_REGULAR ? "not a regular file" : strerror(error);
}

/* A short read that ends at the expected size is the end, which saves a system call. */
static int read_to_end(int fd, size_t expected, size_t limit, struct buffer *out)
{
    out->size = 0;
    if (expected > limit)
        return ERROR_TOO_LARGE;
    for (;;) {
        size_t want = out->size < expected ? expected - out->size + 1 : READ_CHUNK_SIZE;
        ssize_t got;

        if (!buffer_try_reserve(out, want))
            return ENOMEM;
        got = read(fd, out->bytes + out->size, want);
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return errno;
        out->size += (size_t)got;
        out->bytes[out->size] = '\0';
        if (out->size > limit)
            return ERROR_TOO_LARGE;
        if (got == 0 || out->size == expected)
            return 0;
    }
}

int file_read_regular(int at, const char *path, int open_flags, struct buffer *out,
                      struct stat *info)
{
    int fd = openat(at, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | open_flags), error;

    if (fd < 0)
        return errno;
    if (fstat(fd, info) != 0)
        error = errno;
    else if (!S_ISREG(info->st_mode))
        error = ERROR_NOT_REGULAR;
    else
        error = read_to_end(fd, (size_t)info->st_size, FILE_MAX_SIZE, out);
    close(fd);
    return error;
}

int file_read(const char *path, size_t limit, struct buffer *out)
{
    int fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC), error;
    struct stat info;

    if (fd < 0)
        return errno;
    if (fstat(fd, &info) != 0)
        error = errno;
    else
        error = read_to_end(fd, S_ISREG(info.st_mode) ? (size_t)info.st_size : 0, limit, out);
    close(fd);
    return error;
}

static int write_all(int fd, const char *bytes, size_t size)
{
    int error = 0;

    while (size > 0 && !error) {
        ssize_t written = write(fd, bytes, size);

        if (written >= 0) {
            bytes += written;
            size -= (size_t)written;
        } else if (errno != EINTR) {
            error = errno;
        }
    }
    return error;
}

static int write_and_close(int fd, const char *bytes, size_t size, struct stat *info)
{
    int error = write_all(fd, bytes, size);

    if (!error && info && fstat(fd, info) != 0)
        error = errno;
    return close(fd) != 0 && !error ? errno : error;
}

static void start_naming(void)
{
    struct utsname host = {0};

    uname(&host);
    snprintf(host_prefix, sizeof host_prefix, TEMPORARY_PREFIX "%08x-",
             XXH32(host.nodename, strlen(host.nodename), 0));
    own_pid = getpid();
}

static void confirm_stat(int at, const char *path, struct stat *made)
{
    struct stat written = *made;

    if (fstatat(at, path, made, AT_SYMLINK_NOFOLLOW) != 0 || !same_file(made, &written) ||
        made->st_mtim.tv_sec != written.st_mtim.tv_sec ||
        made->st_mtim.tv_nsec != written.st_mtim.tv_nsec)
        *made = (struct stat){0};
}

/* To rename over a file makes ext4 write the new one out at once, at several times the cost of all
 * the rest. That guards against a power cut, which an output that can be made again does not need.
 */
static bool swap_in(int at, const char *temporary, const char *path)
{
    if (renameat2(at, temporary, at, path, RENAME_EXCHANGE) != 0)
        return false;
    /* If what was there is a folder, it is put back. */
    return unlinkat(at, temporary, 0) == 0 ||
           renameat2(at, temporary, at, path, RENAME_EXCHANGE) != 0;
}

int file_replace(int at, const char *path, const void *bytes, size_t size, const struct stat *like,
                 struct stat *made)
{
    mode_t mode = like ? like->st_mode & 0777 : 0666;
    char temporary[PATH_MAX];
    int fd, error;

    pthread_once(&naming_once, start_naming);
    do {
        if (snprintf(temporary, sizeof temporary, "%.*s%s%ld-%u", (int)(path_name(path) - path),
                     path, host_prefix, own_pid,
                     atomic_fetch_add(&temporary_count, 1)) >= (int)sizeof temporary)
            return ENAMETOOLONG;
        fd = openat(at, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (fd < 0 && errno == EEXIST);
    if (fd < 0)
        return errno;
    if (like)
        fchmod(fd, mode);
    error = write_and_close(fd, bytes, size, made);
    if (!error && (like || !swap_in(at, temporary, path)) && renameat(at, temporary, at, path) != 0)
        error = errno;
    if (error)
        unlinkat(at, temporary, 0);
    else if (made)
        confirm_stat(at, path, made);
    return error;
}

/* Before Linux 6.10 only root may link a descriptor, but anyone its name in /proc. */
static bool give_name(int fd, int at, const char *path)
{
    char name[32];

    if (linkat(fd, "", at, path, AT_EMPTY_PATH) == 0)
        return true;
    snprintf(name, sizeof name, "/proc/self/fd/%d", fd);
    return linkat(AT_FDCWD, name, at, path, AT_SYMLINK_FOLLOW) == 0;
}

/* Not every file system has files without names, and the name may be taken after all. */
int file_create(int at, const char *folder, const char *path, const void *bytes, size_t size,
                struct stat *made)
{
    int fd = openat(at, folder, O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
    bool done = fd >= 0 && write_all(fd, bytes, size) == 0 && give_name(fd, at, path) &&
                fstat(fd, made) == 0;

    if (fd >= 0 && close(fd) != 0)
        done = false;
    return done ? 0 : file_replace(at, path, bytes, size, NULL, made);
}

int file_write(const char *path, const void *bytes, size_t size)
{
    bool is_stdout = strcmp(path, "-") == 0;
    struct stat old;
    bool exists = !is_stdout && lstat(path, &old) == 0;
    int fd;

    if (!is_stdout && (!exists || S_ISREG(old.st_mode)))
        return file_replace(AT_FDCWD, path, bytes, size, exists ? &old : NULL, NULL);
    fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    return fd < 0 ? errno : write_and_close(fd, bytes, size, NULL);
}

/* A process that has died still takes signals until it is reaped, but has no program any more. */
static bool has_died(long pid)
{
    char program[48];

    if (kill((pid_t)pid, 0) != 0)
        return errno == ESRCH;
    snprintf(program, sizeof program, "/proc/%ld/exe", pid);
    return access(program, F_OK) != 0 && errno == ENOENT && access("/proc/self/exe", F_OK) == 0;
}

/* Whether a process on another host lives cannot be asked, so its temporaries go by age. */
static bool is_abandoned(int folder, const char *name)
{
    size_t length = strlen(host_prefix);
    long pid = strncmp(name, host_prefix, length) == 0 ? strtol(name + length, NULL, 10) : 0;
    struct stat info;

    if (pid > 0 && pid <= INT_MAX && has_died(pid))
        return true;
    return fstatat(folder, name, &info, AT_SYMLINK_NOFOLLOW) == 0 &&
           info.st_mtime + ABANDONED_SECONDS < time(NULL);
}

void file_clear_temporaries(int at, const char *folder)
{
    int fd = openat(at, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : allocated(fdopendir(fd));

    if (!listing)
        return;
    pthread_once(&naming_once, start_naming);
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (starts_with(entry->d_name, TEMPORARY_PREFIX) && is_abandoned(fd, entry->d_name))
            unlinkat(fd, entry->d_name, 0);
    }
    closedir(listing);
}

bool is_folder(const char *path)
{
    struct stat info;

    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

int folder_make(const char *path, mode_t mode)
{
    char *copy = allocated(strdup(path));
    struct stat info;
    int error = 0;

    for (char *end = copy; *end && !error;) {
        char next;

        end = strchrnul(end + 1, '/');
        next = *end;
        *end = '\0';
        if (stat(copy, &info) != 0 && mkdir(copy, mode) != 0 && errno != EEXIST)
            error = errno;
        *end = next;
    }
    free(copy);
    return error;
}
