/* process.c: spawns a program in a process group of its own, and reads it until it ends. */
#include "batch/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/pool.h"
#include "util/clock.h"

enum { KEPT_OUTPUT = 1 << 22, READ_SIZE = 1 << 16 };

#define SHORTEST_WAIT (MILLISECOND / 20)
#define LONGEST_WAIT (20 * MILLISECOND)

/* Returns 0 or an errno value. */
static int spawn(char *const *words, int output, pid_t *pid)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    sigset_t ignored_here;
    int error;

    sigemptyset(&ignored_here);
    sigaddset(&ignored_here, SIGXFSZ);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &ignored_here);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);
    posix_spawn_file_actions_init(&files);
    if (posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) != 0 ||
        posix_spawn_file_actions_adddup2(&files, output, STDERR_FILENO) != 0 ||
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0) != 0)
        error = ENOMEM;
    else
        error = posix_spawnp(pid, words[0], &files, &attributes, words, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return error;
}

/* Waits for output, and returns whether some came. At its end, the pipe is no longer watched. */
static bool read_some(struct pollfd *pipe_end, int64_t nanoseconds, struct buffer *output)
{
    char bytes[READ_SIZE];
    ssize_t size;

    if (ppoll(pipe_end, 1, &(struct timespec){.tv_nsec = nanoseconds}, NULL) <= 0)
        return false;
    size = read(pipe_end->fd, bytes, sizeof bytes);
    if (size <= 0) {
        pipe_end->fd = -1;
        return false;
    }
    if (output->size > 2 * (size_t)KEPT_OUTPUT) {
        memmove(output->bytes, output->bytes + output->size - KEPT_OUTPUT, KEPT_OUTPUT);
        output->size = KEPT_OUTPUT;
    }
    buffer_append(output, bytes, (size_t)size);
    return true;
}

/* The process is left unreaped, so that its number still stands for its group. */
static struct ending watch(pid_t pid, struct pollfd *pipe_end, unsigned seconds,
                           const atomic_bool *unwanted, struct buffer *output)
{
    int64_t deadline = clock_nanoseconds(CLOCK_MONOTONIC) + seconds * SECOND, nap = SHORTEST_WAIT;

    for (;;) {
        siginfo_t info = {0};

        read_some(pipe_end, pipe_end->fd >= 0 ? LONGEST_WAIT : nap, output);
        if (pipe_end->fd < 0 && nap < LONGEST_WAIT)
            nap *= 2;
        if (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0)
            return (struct ending){NEVER_STARTED, errno};
        if (info.si_pid)
            return (struct ending){info.si_code == CLD_EXITED ? ENDED_BY_EXIT : ENDED_BY_SIGNAL,
                                   info.si_status};
        if (*unwanted || pool_interruption())
            return (struct ending){ENDED_UNWANTED, 0};
        if (clock_nanoseconds(CLOCK_MONOTONIC) > deadline)
            return (struct ending){ENDED_LATE, 0};
    }
}

struct ending process_run(char *const *words, unsigned seconds, const atomic_bool *unwanted,
                          struct buffer *output)
{
    struct ending ending = {NEVER_STARTED, 0};
    int ends[2];
    pid_t pid = 0;

    buffer_clear(output);
    if (pipe2(ends, O_CLOEXEC) != 0)
        return (struct ending){NEVER_STARTED, errno};
    ending.number = spawn(words, ends[1], &pid);
    close(ends[1]);
    if (ending.number == 0) {
        struct pollfd pipe_end = {.fd = ends[0], .events = POLLIN};

        ending = watch(pid, &pipe_end, seconds, unwanted, output);
        kill(-pid, SIGKILL);
        waitpid(pid, NULL, 0);
        /* Bounded, since a process that left the group may write for ever. */
        for (int n = 0; n < KEPT_OUTPUT / READ_SIZE && read_some(&pipe_end, 0, output);)
            n++;
    }
    close(ends[0]);
    return ending;
}

char *ending_text(struct ending ending)
{
    switch (ending.how) {
    case ENDED_BY_EXIT:
        return format_string("exited with status %d", ending.number);
    case ENDED_BY_SIGNAL:
        return format_string("was ended by signal %d (%s)", ending.number,
                             strsignal(ending.number));
    case ENDED_LATE:
        return format_string("did not end within the time limit (see --timeout)");
    case ENDED_UNWANTED:
        return format_string("was interrupted");
    default:
        return format_string("cannot be started: %s%s", strerror(ending.number),
                             ending.number == ENOEXEC ? "; a script needs a #! line" : "");
    }
}
