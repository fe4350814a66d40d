/* isolate.c: jobs in a child process, which is replaced when it dies. */
#include "support/isolate.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"

void *isolate_shared_memory(size_t byte_size)
{
    void *memory =
        mmap(NULL, byte_size + 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        die("mmap: %s", strerror(errno));
    return memory;
}

static _Noreturn void serve(const struct isolated_jobs *jobs, volatile uint32_t *next)
{
    struct itimerval limit = {.it_value = {.tv_sec = jobs->seconds}};

    for (; *next < jobs->count; ++*next) {
        setitimer(ITIMER_VIRTUAL, &limit, NULL);
        jobs->run(jobs->user, *next);
        fflush(NULL);
    }
    _exit(EXIT_SUCCESS);
}

static void report_loss(const struct isolated_jobs *jobs, uint32_t job, int status)
{
    char how[80];

    if (!WIFSIGNALED(status))
        snprintf(how, sizeof how, "ended the process with status %d", WEXITSTATUS(status));
    else if (WTERMSIG(status) == SIGVTALRM)
        snprintf(how, sizeof how, "still ran after %u seconds", jobs->seconds);
    else
        snprintf(how, sizeof how, "crashed (%s)", strsignal(WTERMSIG(status)));
    jobs->lost(jobs->user, job, how);
}

void isolate_run(const struct isolated_jobs *jobs)
{
    volatile uint32_t *next = isolate_shared_memory(sizeof *next);

    while (*next < jobs->count) {
        int status;

        fflush(NULL);
        pid_t child = fork();
        if (child == 0)
            serve(jobs, next);
        if (child < 0 || waitpid(child, &status, 0) != child)
            die("cannot run a child process: %s", strerror(errno));
        if (*next < jobs->count)
            report_loss(jobs, (*next)++, status);
    }
}

bool isolate_command(char *const *words)
{
    int status;

    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value = {.tv_sec = 60}}, NULL);
        if (freopen("/dev/null", "w", stderr))
            execvp(words[0], words);
        _exit(EXIT_HARD_ERROR);
    }
    if (child < 0 || waitpid(child, &status, 0) != child ||
        (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_HARD_ERROR))
        die("cannot run %s", words[0]);
    return status == 0;
}
