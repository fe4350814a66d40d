/* jobserver.c: takes and returns the tokens that stand for make's job slots. */
#include "batch/jobserver.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/path.h"

/* The value of the last --jobserver-auth, which is the one that counts; NULL if there is none. */
static char *find_auth(const char *makeflags)
{
    static const char option[] = "--jobserver-auth=";
    const char *value = NULL;

    for (const char *at = makeflags; at && (at = strstr(at, option));)
        value = at += strlen(option);
    return value ? allocated(strndup(value, strcspn(value, " \t"))) : NULL;
}

/* An inherited pipe is opened anew through /proc, since O_NONBLOCK on the inherited descriptor
 * would affect make and its other children. */
static char *pipe_path(const char *auth)
{
    char *comma;
    long read_end = strtol(auth, &comma, 10);
    long write_end = *comma == ',' ? strtol(comma + 1, NULL, 10) : -1;
    struct stat reading, writing;

    if (fstat((int)read_end, &reading) != 0 || fstat((int)write_end, &writing) != 0 ||
        !same_file(&reading, &writing))
        return NULL;
    return format_string("/proc/self/fd/%ld", read_end);
}

void jobserver_open(struct jobserver *server, const char *makeflags)
{
    char *auth = find_auth(makeflags), *path;
    struct stat info;

    *server = (struct jobserver){JOBSERVER_NONE, -1};
    if (!auth)
        return;
    path = starts_with(auth, "fifo:") ? allocated(strdup(auth + strlen("fifo:"))) : pipe_path(auth);
    if (path && stat(path, &info) == 0 && S_ISFIFO(info.st_mode))
        server->fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    server->state = server->fd >= 0 ? JOBSERVER_OPEN : JOBSERVER_WITHHELD;
    free(path);
    free(auth);
}

void jobserver_close(struct jobserver *server)
{
    if (server->state == JOBSERVER_OPEN)
        close(server->fd);
}

bool jobserver_acquire(const struct jobserver *server, int give_up, char *token)
{
    for (;;) {
        struct pollfd waits[] = {{give_up, POLLIN, 0}, {server->fd, POLLIN, 0}};

        if ((poll(waits, LENGTH_OF(waits), -1) < 0 && errno != EINTR) || waits[0].revents)
            return false;
        if (read(server->fd, token, 1) == 1)
            return true;
        /* Another client may have been quicker. */
        if (errno != EAGAIN && errno != EINTR)
            return false;
    }
}

void jobserver_release(const struct jobserver *server, char token)
{
    while (write(server->fd, &token, 1) < 0 && errno == EINTR)
        continue;
}
