/* pool.c: threads that take the next task from one counter. */
#include "batch/pool.h"

#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/memory.h"

enum {
    STACK_SIZE = 1 << 20, /* nothing recurses */
    FILES_PER_THREAD = 4, /* the cache, its log, a helper's socket, and a module */
    OTHER_FILES = 64,
    ADDRESSES_PER_HEAP = 1 << 30, /* glibc reserves 64 MiB for each */
};

struct round {
    const struct pool *pool;
    pool_task *task;
    void *user;
    size_t task_count;
    atomic_size_t next;
    int over[2]; /* a pipe, whose closing wakes the threads that still wait for a token */
};

struct pool_thread {
    pthread_t id;
    struct round *round;
    size_t number;
};

static atomic_int caught_signal;

static size_t cpus_allowed(void)
{
    cpu_set_t set;
    long count = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set)
                                                             : sysconf(_SC_NPROCESSORS_ONLN);

    return count < 1 ? 1 : count > POOL_MAX_THREADS ? POOL_MAX_THREADS : (size_t)count;
}

/* What each thread takes before it does any work must not use up the process's limits. */
static void fit_limits(size_t thread_count)
{
    rlim_t files = OTHER_FILES + FILES_PER_THREAD * thread_count;
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < files) {
        limit.rlim_cur = files < limit.rlim_max ? files : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur / ADDRESSES_PER_HEAP < thread_count &&
        limit.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1 + (int)(limit.rlim_cur / ADDRESSES_PER_HEAP));
}

void pool_open(struct pool *pool, size_t thread_count)
{
    *pool = (struct pool){.thread_count = thread_count};
    if (thread_count == 0) {
        jobserver_open(&pool->jobserver, getenv("MAKEFLAGS"));
        pool->thread_count = pool->jobserver.state == JOBSERVER_WITHHELD ? 1 : cpus_allowed();
        if (pool->jobserver.state == JOBSERVER_OPEN)
            pool->tokens = allocate_shared(pool->thread_count * sizeof *pool->tokens);
    }
    fit_limits(pool->thread_count);
}

void pool_close(struct pool *pool)
{
    jobserver_close(&pool->jobserver);
    if (pool->tokens)
        free_shared(pool->tokens, pool->thread_count * sizeof *pool->tokens);
}

static void return_token(const struct pool *pool, size_t thread)
{
    short held = pool->tokens[thread];

    pool->tokens[thread] = 0;
    if (held)
        jobserver_release(&pool->jobserver, (char)(held - 1));
}

void pool_return_tokens(struct pool *pool)
{
    for (size_t thread = 0; pool->tokens && thread < pool->thread_count; thread++)
        return_token(pool, thread);
}

static void take_tasks(struct round *round, size_t thread)
{
    for (size_t task; !caught_signal && (task = round->next++) < round->task_count;)
        round->task(round->user, thread, task);
}

static void *help(void *argument)
{
    const struct pool_thread *own = argument;
    struct round *round = own->round;
    const struct pool *pool = round->pool;
    char token;

    if (!pool->tokens) {
        take_tasks(round, own->number);
    } else if (jobserver_acquire(&pool->jobserver, round->over[0], &token)) {
        pool->tokens[own->number] = (short)(1 + (unsigned char)token);
        take_tasks(round, own->number);
        return_token(pool, own->number);
    }
    return NULL;
}

/* Tasks may fork. ASan's allocator, unlike the C library's, stays locked in the child if another
 * thread was in it. ThreadSanitizer's build is the one that checks the threads. */
#ifdef __SANITIZE_ADDRESS__
enum { USES_THREADS = false };
#else
enum { USES_THREADS = true };
#endif

void pool_run(struct pool *pool, size_t task_count, pool_task *task, void *user)
{
    struct round round = {pool, task, user, task_count, .over = {-1, -1}};
    size_t wanted = task_count < pool->thread_count ? task_count : pool->thread_count, started = 1;
    struct pool_thread *threads;
    pthread_attr_t small;

    if (!USES_THREADS || wanted <= 1 || pipe2(round.over, O_CLOEXEC) != 0) {
        take_tasks(&round, 0);
        return;
    }
    threads = allocate(wanted, sizeof *threads);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_SIZE);
    for (; started < wanted; started++) {
        threads[started] = (struct pool_thread){.round = &round, .number = started};
        if (pthread_create(&threads[started].id, &small, help, &threads[started]) != 0)
            break;
    }
    pthread_attr_destroy(&small);
    take_tasks(&round, 0);
    close(round.over[1]);
    while (--started > 0)
        pthread_join(threads[started].id, NULL);
    close(round.over[0]);
    free(threads);
}

static void note_signal(int number)
{
    caught_signal = number;
}

void pool_catch_signals(sigset_t *caught)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};

    sigemptyset(caught);
    for (size_t i = 0; i < LENGTH_OF(numbers); i++) {
        struct sigaction old;

        /* One that is ignored, as under nohup, stays so. */
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN) {
            sigaction(numbers[i], &action, NULL);
            sigaddset(caught, numbers[i]);
        }
    }
}

int pool_interruption(void)
{
    return caught_signal;
}
