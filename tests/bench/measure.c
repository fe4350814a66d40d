/* measure.c: the benchmark's clocks, child processes and table. */
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bench/bench.h"
#include "support/isolate.h"

enum { SECONDS_PER_MODULE = 300 };

static double clock_seconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* A process's clock advances only once a tick while it has a CPU timer, as isolated jobs do. */
double cpu_seconds(void)
{
    return clock_seconds(CLOCK_THREAD_CPUTIME_ID);
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

double median(double *values, uint32_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

struct series {
    struct bench *bench;
    measure_module *measure;
    const void *how;
    double *seconds;
};

static void measure_entry(void *user, uint32_t job)
{
    struct series *s = user;
    struct bench *b = s->bench;

    arena_reset(&b->scratch);
    s->seconds[job] = s->measure(b, s->how, corpus_load(&b->scratch, b->ctx, &b->entries.at[job]));
}

static void lose_entry(void *user, uint32_t job, const char *how)
{
    const struct series *s = user;

    fprintf(stderr, "left out: %s: %s\n", s->bench->entries.at[job].path, how);
}

double *measure_entries(struct bench *b, measure_module *measure, const void *how)
{
    struct series s = {b, measure, how, isolate_shared_memory(b->entries.count * sizeof(double))};

    isolate_run(&(struct isolated_jobs){b->entries.count, SECONDS_PER_MODULE, &s, measure_entry,
                                        lose_entry});
    return s.seconds;
}

static double timeval_seconds(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct cost run(struct bench *b, bool may_fail, const char *format, va_list args)
{
    struct text command = {.arena = &b->scratch};
    posix_spawn_file_actions_t actions;
    struct rusage usage;
    pid_t child;
    int status;

    text_vprintf(&command, format, args);
    string_list words = split_string(&b->scratch, text_string(&command), "\t");
    VEC_PUSH(&b->scratch, &words, NULL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (may_fail)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);

    double start = clock_seconds(CLOCK_MONOTONIC);
    int error = posix_spawnp(&child, words.at[0], &actions, NULL, words.at, environ);
    if (error || wait4(child, &status, 0, &usage) != child)
        die("%s: %s", words.at[0], strerror(error ? error : errno));
    double wall = clock_seconds(CLOCK_MONOTONIC) - start;

    posix_spawn_file_actions_destroy(&actions);
    if (status != 0 && !may_fail)
        die("this fails: %s", text_string(&command));
    if (status != 0)
        return (struct cost){0};
    return (struct cost){timeval_seconds(usage.ru_utime) + timeval_seconds(usage.ru_stime), wall};
}

struct cost must_run(struct bench *b, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct cost cost = run(b, false, format, args);
    va_end(args);
    return cost;
}

struct cost try_run(struct bench *b, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    struct cost cost = run(b, true, format, args);
    va_end(args);
    return cost;
}

const char *entry_path(struct bench *b, const struct corpus_entry *entry)
{
    return shared_path(&b->scratch, arena_printf(&b->scratch, "corpus/%s", entry->path));
}

const char *work_path(struct bench *b, const char *name)
{
    return arena_printf(&b->arena, "%s/%s", b->folder, name);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void remove_tree(const char *path)
{
    if (nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS) != 0 && errno != ENOENT)
        die("%s: %s", path, strerror(errno));
}

void print_heading(void)
{
    printf("%-26s %10s %10s %9s %7s\n", "", "spvmill", "yardstick", "ratio", "target");
}

void print_row(const char *name, double ours, double theirs, double target, const char *note, ...)
{
    va_list args;

    printf("%-26s %10.4g %10.4g %8.2fx %6gx%c ", name, ours, theirs, theirs / ours, target,
           theirs / ours >= target ? ' ' : '!');
    va_start(args, note);
    vprintf(note, args);
    va_end(args);
    printf("\n");
    fflush(stdout);
}
