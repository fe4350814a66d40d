/* measure.c: the benchmark's clocks, child processes and their files. */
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

enum { SECONDS_PER_MODULE = 300, INPUTS_PER_TURN = 32 };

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

double wall_seconds(void)
{
    return clock_seconds(CLOCK_MONOTONIC);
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

struct side make_side(struct bench *b, timed_call *call, const void *how)
{
    return (struct side){call, how, isolate_shared_memory(b->inputs.count * sizeof(double))};
}

struct turn {
    const struct side *side;
    uint32_t input;
};

struct schedule {
    struct bench *bench;
    VEC(struct turn) turns;
};

static void make_call(void *user, uint32_t job)
{
    const struct schedule *s = user;
    struct bench *b = s->bench;
    struct turn turn = s->turns.at[job];

    arena_reset(&b->scratch);
    turn.side->seconds[turn.input] =
        turn.side->call(b, turn.side->how, b->inputs.at[turn.input].module);
}

static void lose_call(void *user, uint32_t job, const char *how)
{
    const struct schedule *s = user;

    printf("not timed: a call on %s %s\n", s->bench->inputs.at[s->turns.at[job].input].name, how);
}

void take_turns(struct bench *b, const struct side *sides, uint32_t side_count, uint32_t round)
{
    struct schedule s = {.bench = b};
    uint32_t span = INPUTS_PER_TURN * b->rounds;

    for (uint32_t first = round; first < b->inputs.count; first += span)
        for (const struct side *side = sides; side < sides + side_count; side++)
            for (uint32_t n = first; n < first + span && n < b->inputs.count; n += b->rounds)
                VEC_PUSH(&b->arena, &s.turns, (struct turn){side, n});
    isolate_run(
        &(struct isolated_jobs){s.turns.count, SECONDS_PER_MODULE, &s, make_call, lose_call});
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

    double start = wall_seconds();
    int error = posix_spawnp(&child, words.at[0], &actions, NULL, words.at, environ);
    if (error || wait4(child, &status, 0, &usage) != child)
        die("%s: %s", words.at[0], strerror(error ? error : errno));
    double wall = wall_seconds() - start;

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

const char *new_output(struct bench *b)
{
    const char *folder = work_path(b, "out");

    if (b->outputs_named++ == 0 && mkdir(folder, 0777) != 0)
        die("%s: %s", folder, strerror(errno));
    return arena_printf(&b->arena, "%s/%u", folder, b->outputs_named);
}

static int empty_file(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    return kind == FTW_F && status->st_size ? truncate(path, 0) : 0;
}

void empty_outputs(struct bench *b)
{
    if (nftw(work_path(b, "out"), empty_file, 16, FTW_PHYS) != 0)
        die("cannot empty the outputs: %s", strerror(errno));
}

void remove_outputs(struct bench *b)
{
    remove_tree(work_path(b, "out"));
    b->outputs_named = 0;
}

const char *run_arguments(struct bench *b, const char *cache, const char *out, const char *flags,
                          const char *input)
{
    return arena_printf(&b->arena, "run\t-q\t--strict\t--cache\t%s\t-o\t%s\t%s\t%s", cache, out,
                        flags, input);
}
