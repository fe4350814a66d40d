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
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#include "util/clock.h"
#include "util/path.h"

/* A temporary is named PREFIX HOST-PID-NUMBER, so that another process can tell if it is in use. */
#define TEMPORARY_PREFIX ".spvmill-tmp-"
#define LABEL_NAME "user.spvmill"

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
    if (error == ERROR_CHANGED)
        return "it was changed while it was being optimised, so it is left as it is";
    if (error == ERROR_IS_CACHE)
        return "it is a file of the cache; leave it out with --exclude";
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

/* Returns `error`, or else that of closing. */
static int close_after(int fd, int error)
{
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

static bool is_unmodified(const struct stat *now, const struct stat *before)
{
    return same_file(now, before) && now->st_size == before->st_size &&
           nanoseconds_of(now->st_mtim) == nanoseconds_of(before->st_mtim);
}

/* A file that is being made beside the one whose name it will take. */
struct draft {
    int at, fd;
    const char *path;
    char temporary[PATH_MAX];
};

static int start_draft(struct draft *draft, int at, const char *path, mode_t mode)
{
    draft->at = at;
    draft->path = path;
    pthread_once(&naming_once, start_naming);
    do {
        if (snprintf(draft->temporary, PATH_MAX, "%.*s%s%ld-%u", (int)(path_name(path) - path),
                     path, host_prefix, own_pid, atomic_fetch_add(&temporary_count, 1)) >= PATH_MAX)
            return ENAMETOOLONG;
        draft->fd = openat(at, draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    } while (draft->fd < 0 && errno == EEXIST);
    return draft->fd < 0 ? errno : 0;
}

static int fill_draft(const struct draft *draft, const void *bytes, size_t size, struct stat *made)
{
    int error = write_all(draft->fd, bytes, size);

    return !error && fstat(draft->fd, made) != 0 ? errno : error;
}

static int rename_draft(const struct draft *draft)
{
    return renameat(draft->at, draft->temporary, draft->at, draft->path) != 0 ? errno : 0;
}

/* Returns `error`. To get its name changes the file's ctime, so *made is taken anew. */
static int end_draft(const struct draft *draft, int error, struct stat *made)
{
    struct stat now;

    if (error)
        unlinkat(draft->at, draft->temporary, 0);
    else if (fstatat(draft->at, draft->path, &now, AT_SYMLINK_NOFOLLOW) == 0 &&
             is_unmodified(&now, made))
        *made = now;
    else
        *made = (struct stat){0};
    return error;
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

int file_replace(int at, const char *path, const void *bytes, size_t size, struct stat *made)
{
    struct draft draft;
    int error = start_draft(&draft, at, path, 0666);

    if (error)
        return error;
    error = close_after(draft.fd, fill_draft(&draft, bytes, size, made));
    if (!error && !swap_in(at, draft.temporary, path))
        error = rename_draft(&draft);
    return end_draft(&draft, error, made);
}

int file_supersede(int at, const char *path, const void *bytes, size_t size, struct original *old,
                   struct stat *made)
{
    struct draft draft;
    struct stat now;
    int error = start_draft(&draft, at, path, 0600);

    if (error)
        return error;
    /* The label needs the right to write, and only root can give a file away. */
    old->labelled =
        old->label && fsetxattr(draft.fd, LABEL_NAME, old->label, old->label_size, 0) == 0;
    if (fchown(draft.fd, old->info.st_uid, old->info.st_gid) != 0)
        (void)!fchown(draft.fd, (uid_t)-1, old->info.st_gid);
    fchmod(draft.fd, old->info.st_mode & 0777);
    error = fill_draft(&draft, bytes, size, made);
    if (!error && fsync(draft.fd) != 0)
        error = errno;
    error = close_after(draft.fd, error);
    if (!error && (fstatat(at, path, &now, 0) != 0 || !is_unmodified(&now, &old->info)))
        error = ERROR_CHANGED;
    return end_draft(&draft, error ? error : rename_draft(&draft), made);
}

bool file_read_label(const char *path, void *label, size_t size)
{
    return getxattr(path, LABEL_NAME, label, size) == (ssize_t)size;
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
    return done ? 0 : file_replace(at, path, bytes, size, made);
}

/* `old` is NULL, or the stat of the file that is there, whose permissions are kept. */
static int write_regular(const char *path, const void *bytes, size_t size, const struct stat *old)
{
    struct draft draft;
    int error = start_draft(&draft, AT_FDCWD, path, old ? 0600 : 0666);

    if (error)
        return error;
    if (old)
        fchmod(draft.fd, old->st_mode & 0777);
    error = close_after(draft.fd, write_all(draft.fd, bytes, size));
    if (!error)
        error = rename_draft(&draft);
    if (error)
        unlinkat(AT_FDCWD, draft.temporary, 0);
    return error;
}

/* These are links to what a process has open, which must stay the file that it has. */
static bool names_descriptor(const char *path)
{
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           starts_with(path, "/proc/");
}

int file_write(const char *path, const void *bytes, size_t size)
{
    bool is_stdout = strcmp(path, "-") == 0;
    struct stat old;
    char *target;
    int fd, error;

    if (!is_stdout && lstat(path, &old) != 0)
        return write_regular(path, bytes, size, NULL);
    if (!is_stdout && S_ISREG(old.st_mode))
        return write_regular(path, bytes, size, &old);
    if (!is_stdout && !names_descriptor(path) && stat(path, &old) == 0 && S_ISREG(old.st_mode)) {
        target = path_resolve(path);
        error = target ? write_regular(target, bytes, size, &old) : errno;
        free(target);
        return error;
    }
    fd = is_stdout ? dup(STDOUT_FILENO) : open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    return fd < 0 ? errno : close_after(fd, write_all(fd, bytes, size));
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

bool file_clear_temporaries(int at, const char *folder)
{
    int fd = openat(at, folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : allocated(fdopendir(fd));
    bool clear = true;

    if (!listing)
        return true;
    pthread_once(&naming_once, start_naming);
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (starts_with(entry->d_name, TEMPORARY_PREFIX))
            clear &= is_abandoned(fd, entry->d_name) && unlinkat(fd, entry->d_name, 0) == 0;
    }
    closedir(listing);
    return clear;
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
