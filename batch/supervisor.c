/* supervisor.c: watches a child process, or catches the faults of this one. */
#include "batch/supervisor.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/pool.h"
#include "util/clock.h"

/* After an interruption the work has this part of the patience to end in. */
enum { GRACES_IN_PATIENCE = 5 };

struct watch {
    atomic_size_t started, finished; /* calls of the library */
    atomic_size_t largest;           /* of the modules given to it, in bytes */
    atomic_bool over;                /* the work came to its end */
};

void supervised_optimize(struct watch *watch, struct optimizer *optimizer,
                         const struct pipeline *pipeline, const struct buffer *input,
                         struct product *product)
{
    if (!watch) {
        optimizer_run_isolated(optimizer, pipeline, input, product);
        return;
    }
    if (input->size > watch->largest)
        watch->largest = input->size;
    watch->started++;
    optimizer_run(optimizer, pipeline, input, product);
    watch->finished++;
}

static _Noreturn void die_of(int number)
{
    sigset_t only;

    fflush(stdout);
    signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    _exit(128 + number);
}

/* Returns the child's wait status, and in *interruption the signal that was passed on, or 0.
 * A stall is judged by the wall clock. That can err, but then costs only the taking of care. */
static int wait_for(pid_t child, const struct watch *watch, const sigset_t *awaited,
                    int *interruption)
{
    size_t finished = 0;
    unsigned stalled_seconds = 0, grace_seconds = patience() / GRACES_IN_PATIENCE;
    int status = 0;

    while (waitpid(child, &status, WNOHANG) == 0) {
        int number = sigtimedwait(awaited, NULL, &(struct timespec){.tv_sec = 1});

        if (number > 0 && number != SIGCHLD) {
            kill(child, *interruption ? SIGKILL : number);
            *interruption = number;
            stalled_seconds = 0;
        } else if (*interruption) {
            if (number < 0 && ++stalled_seconds >= grace_seconds) {
                say("interrupted, without waiting for the work under way");
                kill(child, SIGKILL);
                waitpid(child, &status, 0);
            }
        } else if (watch->finished != finished || watch->started == finished) {
            finished = watch->finished;
            stalled_seconds = 0;
        } else if (number < 0 && ++stalled_seconds >= patience_seconds(watch->largest)) {
            kill(child, SIGKILL);
        }
    }
    return status;
}

int end_if_interrupted(int status)
{
    /* A shell or make stops only if the signal is seen to have ended the process. */
    if (pool_interruption())
        die_of(pool_interruption());
    return status;
}

/* Returns as fork does. The child does not outlive this process. */
static pid_t start_child(void)
{
    pid_t parent = getpid(), child;

    fflush(NULL);
    child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent))
        _exit(EXIT_FAILURE);
    return child;
}

int supervise(supervised_work *work, void *user)
{
    struct watch *watch = allocate_shared(sizeof *watch);
    sigset_t awaited, usual;
    int status, interruption = 0;

    pool_catch_signals(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigprocmask(SIG_BLOCK, &awaited, &usual);
    for (bool careful = false;; careful = true) {
        pid_t child = start_child();

        if (child <= 0) {
            sigprocmask(SIG_SETMASK, &usual, NULL);
            status = work(user, careful ? NULL : watch);
            watch->over = true;
            return end_if_interrupted(status);
        }
        status = wait_for(child, watch, &awaited, &interruption);
        if (careful || interruption || watch->over ||
            (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE))
            break;
        say("note: the work ended early, %s %d; going on with each module in a process apart",
            WIFSIGNALED(status) ? "by signal" : "with status",
            WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
        watch->started = watch->finished = 0;
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    if (interruption || WIFSIGNALED(status))
        die_of(interruption ? interruption : WTERMSIG(status));
    return end_if_interrupted(WEXITSTATUS(status));
}

static sigjmp_buf after_fault;

static void leave_fault(int number)
{
    siglongjmp(after_fault, number);
}

static void handle_faults(void (*handler)(int))
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGPROF};
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};

    for (size_t i = 0; i < LENGTH_OF(faults); i++)
        sigaction(faults[i], &action, NULL);
}

void guarded_optimize(struct optimizer *optimizer, const struct pipeline *pipeline,
                      const struct buffer *input, struct product *product)
{
    static char spare_stack[64 * 1024];
    static stack_t usual_stack;
    /* Its memory may be in any state, so it is not freed; nor is it lost, to a leak checker. */
    __attribute__((used)) static struct optimizer abandoned;
    volatile bool faulted = true;

    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, &usual_stack);
    if (sigsetjmp(after_fault, true) == 0) {
        handle_faults(leave_fault);
        limit_cpu_time(patience_seconds(input->size));
        optimizer_run(optimizer, pipeline, input, product);
        faulted = false;
    }
    limit_cpu_time(0);
    handle_faults(SIG_DFL);
    sigaltstack(&usual_stack, NULL);
    if (faulted) {
        abandoned = *optimizer;
        *optimizer = (struct optimizer){0};
        optimizer_run_isolated(optimizer, pipeline, input, product);
    }
}
