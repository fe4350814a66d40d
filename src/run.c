/* run.c: "spvmill run", the main job: its command line, and what it says afterwards. */
#include <inttypes.h>
#include <stdlib.h>

#include "batch/batch.h"
#include "batch/depfile.h"
#include "batch/drain.h"
#include "batch/json_output.h"
#include "batch/message.h"
#include "src/command.h"
#include "util/clock.h"

enum {
    OUTPUT,
    MANIFEST,
    IN_PLACE,
    INCLUDE,
    EXCLUDE,
    JOBS,
    CACHE,
    NO_CACHE,
    LABEL,
    PRUNE,
    REDUCE,
    SHARD,
    DEPFILE,
    STAMP,
    DRY_RUN,
    EXPLAIN,
    JSON,
    QUIET,
    VERBOSE,
    OPTION_COUNT,
};

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "The folder that the outputs go to"},
    [MANIFEST] = {"--manifest", "FILE", "Take the inputs from a list of paths, or a .json file"},
    [IN_PLACE] = {"--in-place", NULL, "Replace each input with its output"},
    [INCLUDE] = {"--include", "GLOB", "In folders, take these files instead of *.spv and *.spirv"},
    [EXCLUDE] = {"--exclude", "GLOB", "Leave out these files and folders"},
    [JOBS] = JOBS_OPTION,
    [CACHE] = CACHE_OPTION,
    [NO_CACHE] = {"--no-cache", NULL, "Neither read nor write a cache"},
    [LABEL] = {"--label", "TEXT", "Name the run, for reports and for joining its shards"},
    [PRUNE] = {"--prune", NULL, "Remove outputs whose input is gone, unless they were changed"},
    [REDUCE] = {"--reduce", NULL, "Afterwards, reduce the modules that wait in the queue"},
    [SHARD] = {"--shard", "I/N", "Do only part I, counted from 1, of N parts"},
    [DEPFILE] = {"--depfile", "FILE", "Write what the run depends on, for Make or Ninja"},
    [STAMP] = {"--stamp", "FILE", "Touch this file on success, and remove it on failure"},
    [DRY_RUN] = {"--dry-run", NULL, "Change nothing, and list what would be written and removed"},
    [EXPLAIN] = {"--explain", NULL, "Say why each module was redone"},
    [JSON] = {"--json", NULL, "Print the summary as JSON"},
    [QUIET] = {"-q", NULL, "Print only errors and warnings"},
    [VERBOSE] = {"-v", NULL, "Print a line for each module, and imply --explain-loops"},
};

struct request {
    /* The last value of each option; "" for one that takes none; NULL if it was not given. */
    const char *given[OPTION_COUNT];
    struct plan_request wanted;
    struct batch_options options;
    size_t thread_count;

    int64_t start;
    struct plan plan;
    struct pool pool;
    unsigned char *marks;
};

/* With --json, stdout has that alone. */
FORMAT_AT(2) static void list_line(const struct request *request, const char *format, ...)
{
    struct buffer line = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&line, format, args);
    va_end(args);
    (request->given[JSON] ? say : print_line)("%s", line.bytes);
    buffer_free(&line);
}

static void describe_job(const struct request *request, const struct batch *batch, size_t n)
{
    const struct shader *shader = &batch->shaders.at[n];
    const struct task *task = &batch->tasks[n];

    if (request->given[EXPLAIN] && task->reason && (task->changed || shader->computed))
        say("%s: %s", shader->input, task->reason);
    messages_print(shader->input, shader->messages);
    if (request->given[VERBOSE] && shader->has_output)
        list_line(request, "%-11s %s: %" PRIu32 " -> %" PRIu32 " bytes",
                  status_names[shader->status], shader->path, shader->bytes_in, shader->bytes_out);
    else if (request->given[VERBOSE])
        list_line(request, "%-11s %s", status_names[shader->status], shader->path);
    if (request->given[DRY_RUN] && task->changed && !request->given[QUIET])
        list_line(request, "would %s %s", shader->has_output ? "write" : "remove", shader->path);
}

/* Returns how many files were pruned. */
static size_t describe_pruning(const struct request *request, const struct batch *batch)
{
    size_t count = 0;

    for (size_t i = 0; i < batch->orphans.count; i++) {
        const struct orphan *orphan = &batch->orphans.at[i];

        count += orphan->removed;
        if (orphan->removed && request->given[DRY_RUN] && !request->given[QUIET])
            list_line(request, "would remove %s", orphan->path);
        else if (orphan->removed && request->given[VERBOSE])
            list_line(request, "%-11s %s", "pruned", orphan->path);
    }
    return request->given[DRY_RUN] ? 0 : count;
}

static void print_json_summary(const struct batch *batch, size_t pruned)
{
    struct run_totals totals = run_totals(&batch->shaders);
    json_t *summary = allocated(json_pack("{so sI}", "run",
                                          batch->run.id ? json_integer(batch->run.id) : json_null(),
                                          "total", (json_int_t)totals.total));

    for (size_t i = 0; i < STATUS_COUNT; i++)
        json_object_set_new(summary, status_names[i], json_integer((json_int_t)totals.counts[i]));
    json_object_update_new(summary,
                           json_pack("{sI sI sI sI sI}", "written", (json_int_t)batch->run.written,
                                     "bytes_in", (json_int_t)totals.bytes_in, "bytes_out",
                                     (json_int_t)totals.bytes_out, "pruned", (json_int_t)pruned,
                                     "passed_over", (json_int_t)batch->plan->passed_over));
    print_json(summary);
}

static void print_summary(const struct request *request, const struct batch *batch, size_t pruned)
{
    struct run_totals totals = run_totals(&batch->shaders);
    size_t passed_over = batch->plan->passed_over;
    const char *separator = ":";
    uint64_t before = 0;

    for (size_t n = 0; n < batch->shaders.count; n++)
        before += batch->shaders.at[n].has_output ? batch->shaders.at[n].bytes_in : 0;
    printf("%" PRIu64 " module%s", totals.total, totals.total == 1 ? "" : "s");
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        if (totals.counts[i] > 0) {
            printf("%s %" PRIu64 " %s", separator, totals.counts[i], status_names[i]);
            separator = ",";
        }
    }
    printf("; %" PRIu64 " written", batch->run.written);
    if (pruned > 0)
        printf(", %zu pruned", pruned);
    if (passed_over > 0)
        printf(", %zu other file%s passed over", passed_over, passed_over == 1 ? "" : "s");
    if (before > 0)
        printf("; %s -> %s (%+.1f%%)", size_text(before).chars, size_text(totals.bytes_out).chars,
               100 * ((double)totals.bytes_out / (double)before - 1));
    printf("; %.2f s\n", (double)(clock_nanoseconds(CLOCK_REALTIME) - request->start) / SECOND);
}

static enum exit_status describe(const struct request *request, const struct batch *batch)
{
    size_t done = 0, with_output = 0, pruned;

    for (size_t n = 0; n < batch->shaders.count; n++) {
        if (batch->tasks[n].done)
            describe_job(request, batch, n);
        done += batch->tasks[n].done;
        with_output += batch->shaders.at[n].has_output;
    }
    pruned = describe_pruning(request, batch);
    if (!batch->run.complete)
        say("interrupted after %zu of %zu modules", done, batch->shaders.count);
    else if (request->given[JSON])
        print_json_summary(batch, pruned);
    else if (!request->given[QUIET])
        print_summary(request, batch, pruned);
    return with_output == batch->shaders.count && !batch->prune_failed && !pool_interruption()
               ? EXIT_OK
               : EXIT_NO_OUTPUT;
}

static enum exit_status write_build_files(const struct request *request, enum exit_status status)
{
    const char *depfile = request->given[DEPFILE], *stamp = request->given[STAMP];
    const char *target = stamp ? stamp : request->wanted.out ? request->wanted.out : depfile;

    if (depfile && !was_written(depfile, depfile_write(depfile, target, &request->plan)))
        return EXIT_USAGE;
    if (stamp && status == EXIT_OK && !was_written(stamp, stamp_file_touch(stamp)))
        return EXIT_USAGE;
    return status;
}

/* As ever, trouble with the cache does not change the run's exit status. */
static void reduce_queued(struct request *request)
{
    struct cache *cache = open_named_cache(request->given[CACHE], CACHE_UPDATE);
    char *summary;

    if (!cache)
        return;
    summary = drain_queue(cache, &request->pool, !request->given[QUIET]).summary;
    if (close_named_cache(cache) && !request->given[QUIET])
        list_line(request, "%s", summary);
    free(summary);
}

static int carry_out(void *user, struct watch *watch)
{
    struct request *request = user;
    struct batch batch = {.options = &request->options,
                          .plan = &request->plan,
                          .pool = &request->pool,
                          .watch = watch,
                          .marks = request->marks};
    enum exit_status status = EXIT_USAGE;

    pool_return_tokens(&request->pool);
    if (batch_run(&batch, request->start)) {
        status = describe(request, &batch);
        if (!request->given[DRY_RUN])
            status = write_build_files(request, status);
    }
    batch_free(&batch);
    if (request->given[REDUCE] && !request->given[DRY_RUN] && status != EXIT_USAGE)
        reduce_queued(request);
    return (int)status;
}

static void read_shard(const struct arguments *args, struct plan_request *wanted)
{
    char *slash, *end = NULL;
    unsigned long shard = strtoul(args->value, &slash, 10);
    unsigned long count = *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;

    if (!end || *end || shard < 1 || shard > count || count > INT32_MAX)
        usage_error(args, "--shard takes I/N with I from 1 to N, such as 1/4, not \"%s\"",
                    args->value);
    wanted->shard = (uint32_t)shard;
    wanted->shard_count = (uint32_t)count;
}

static void read_arguments(struct arguments *args, struct request *request)
{
    struct plan_request *wanted = &request->wanted;
    const char **given = request->given;

    *wanted = (struct plan_request){&args->operands, &args->flags, &request->pool, .shard = 1,
                                    .shard_count = 1};
    for (int option; (option = next_option(args)) >= 0;) {
        if (option == MANIFEST && given[MANIFEST])
            usage_error(args, "there is more than one manifest");
        given[option] = options[option].value ? args->value : "";
        if (option == INCLUDE)
            globs_add(&wanted->selection.includes, args->value);
        else if (option == EXCLUDE)
            globs_add(&wanted->selection.excludes, args->value);
        else if (option == JOBS)
            request->thread_count = option_number(args, 1, POOL_MAX_THREADS);
        else if (option == SHARD)
            read_shard(args, wanted);
        else if (option == VERBOSE)
            string_list_add(&args->flags, "--explain-loops");
    }
    wanted->manifest = given[MANIFEST];
    wanted->out = given[OUTPUT];
    wanted->in_place = given[IN_PLACE];
    request->options = (struct batch_options){.cache = given[CACHE],
                                              .label = given[LABEL],
                                              .no_cache = given[NO_CACHE],
                                              .dry_run = given[DRY_RUN],
                                              .prune = given[PRUNE],
                                              .show_progress = !given[QUIET]};
}

/* Whoever takes the option for one with no value would lose the input that follows it. */
static void spare_module(const struct arguments *args, const struct request *request, int option)
{
    const char *path = request->given[option];

    if (path && has_module_name(path))
        usage_error(args, "%s names a file to write, and %s is a module's name",
                    options[option].name, path);
}

static void check_arguments(const struct arguments *args, const struct request *request)
{
    const char *const *given = request->given;

    if (args->operands.count == 0 && !given[MANIFEST])
        usage_error(args, "name the inputs: files, folders, or a --manifest");
    for (size_t i = 0; i < args->operands.count; i++) {
        if (!*args->operands.at[i])
            usage_error(args, "an input's name is empty");
    }
    if (!given[OUTPUT] && !given[IN_PLACE])
        usage_error(args, "name the folder of outputs with -o");
    spare_module(args, request, STAMP);
    spare_module(args, request, DEPFILE);
    if (given[REDUCE] && given[NO_CACHE])
        usage_error(args, "--reduce cannot go with --no-cache, since the queue is in the cache");
    if (given[PRUNE] && given[NO_CACHE])
        say("warning: --prune knows from the cache what spvmill wrote, so with --no-cache it "
            "removes no file");
}

/* The stamp goes before the work begins, so that it is gone even if the run is killed. */
static bool remove_stamp(const struct request *request)
{
    const char *stamp = request->given[STAMP];
    int error = stamp && !request->given[DRY_RUN] ? stamp_file_remove(stamp) : 0;

    if (error)
        say("%s: error: cannot remove it: %s", stamp, file_error(error));
    return !error;
}

static enum exit_status run_main(struct arguments *args)
{
    struct request request = {.start = clock_nanoseconds(CLOCK_REALTIME)};
    enum exit_status status = EXIT_USAGE;

    read_arguments(args, &request);
    check_arguments(args, &request);
    pool_open(&request.pool, request.thread_count);
    if (remove_stamp(&request) && plan_make(&request.plan, &request.wanted)) {
        request.marks = allocate_shared(request.plan.jobs.count + 1);
        status = (enum exit_status)supervise(carry_out, &request);
        free_shared(request.marks, request.plan.jobs.count + 1);
    }
    plan_free(&request.plan);
    pool_close(&request.pool);
    string_list_free(&request.wanted.selection.includes);
    string_list_free(&request.wanted.selection.excludes);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "Optimise a tree of modules, through the cache",
    .usage =
        "Usage: spvmill run [FLAGS] PATH... -o OUT\n"
        "       spvmill run [FLAGS] --manifest FILE -o OUT\n\n"
        "Optimises each file, and each *.spv and *.spirv below each folder, into OUT, which\n"
        "mirrors a folder's tree. What has not changed is neither redone nor written. With no\n"
        "pass flag, -O.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_ALL,
    .main = run_main,
};
