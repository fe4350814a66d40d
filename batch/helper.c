/* helper.c: starts and ends a helper process, and carries bytes to and from it. */
#include "batch/helper.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { HELPER_SOCKET = 3 };

static pid_t parent; /* set only in a helper */

static void end_if_orphaned(int number)
{
    (void)number;
    if (getppid() != parent)
        _exit(0);
}

/* The kernel's signal also comes when just the thread that forked has ended, and a helper serves
 * the next thread too. So it cannot be SIGKILL. */
static void end_with_parent(pid_t pid)
{
    sigset_t none;

    parent = pid;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = end_if_orphaned, .sa_flags = SA_RESTART},
              NULL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    prctl(PR_SET_PDEATHSIG, SIGUSR1);
    end_if_orphaned(0);
}

bool helper_start(struct helper *helper, void (*serve)(int socket))
{
    pid_t own = getpid(), pid;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid = fork();
    if (pid == 0) {
        end_with_parent(own);
        /* Each end of a socket must be held by one process, for the other to see it close. */
        dup2(ends[1], HELPER_SOCKET);
        closefrom(HELPER_SOCKET + 1);
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        serve(HELPER_SOCKET);
    }
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return false;
    }
    *helper = (struct helper){pid, ends[0]};
    return true;
}

int helper_stop(struct helper *helper)
{
    int status = 0;

    close(helper->socket);
    while (waitpid(helper->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    helper->pid = 0;
    return status;
}

bool helper_transfer(int socket, void *bytes, size_t size, bool sending)
{
    for (char *at = bytes; size > 0;) {
        ssize_t done = sending ? send(socket, at, size, MSG_NOSIGNAL) : recv(socket, at, size, 0);

        if (done == 0 || (done < 0 && errno != EINTR))
            return false;
        if (done > 0) {
            at += done;
            size -= (size_t)done;
        }
    }
    return true;
}

bool helper_transfer_buffer(int socket, struct buffer *buffer, bool sending)
{
    size_t size = buffer->size;

    if (!helper_transfer(socket, &size, sizeof size, sending))
        return false;
    if (!sending) {
        buffer->size = 0;
        if (size > INT32_MAX || !buffer_try_reserve(buffer, size))
            return false;
        buffer->bytes[buffer->size = size] = '\0';
    }
    return helper_transfer(socket, buffer->bytes, size, sending);
}
