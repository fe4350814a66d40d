/* queue.c: "spvmill queue", which lists, reduces and exports the modules that runs have queued. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "batch/drain.h"
#include "batch/export.h"
#include "batch/json_output.h"
#include "batch/message.h"
#include "batch/supervisor.h"
#include "src/command.h"
#include "util/file.h"
#include "util/path.h"

enum { CACHE, JSON, JOBS, QUIET, OPTION_COUNT };

static const struct option_row options[] = {
    [CACHE] = CACHE_OPTION,
    [JSON] = {"--json", NULL, "With list: print an array of items"},
    [JOBS] = JOBS_OPTION,
    [QUIET] = {"-q", NULL, "With run and export: print only errors and warnings"},
};

struct request {
    bool given[OPTION_COUNT];
    const char *cache, *folder;
    struct pool pool;
};

static bool is_done(const struct queue_item *item)
{
    return strcmp(item->state, "done") == 0;
}

static void print_as_json(const queue_items *items)
{
    json_t *array = allocated(json_array());

    for (size_t i = 0; i < items->count; i++) {
        const struct queue_item *item = &items->at[i];
        json_t *reduced_bytes =
            is_done(item) ? json_integer((json_int_t)item->reduced_bytes) : json_null();

        json_array_append_new(
            array,
            allocated(json_pack("{sI so so so so sI so}", "id", (json_int_t)item->id, "path",
                                json_text(item->path), "status", json_text(item->verdict), "rule",
                                json_text(item->rule), "state", json_text(item->state), "bytes",
                                (json_int_t)item->bytes, "reduced_bytes", reduced_bytes)));
    }
    print_json(array);
}

static void print_item(const struct queue_item *item)
{
    print_line("  %5" PRId64 "  %-8s%9s %s %-8s %s", item->id, item->state,
               size_text(item->bytes).chars, is_done(item) ? "->" : "  ",
               is_done(item) ? size_text(item->reduced_bytes).chars : "", item->path);
    if (!is_done(item) && *item->note)
        print_line("         %.*s", (int)strcspn(item->note, "\n"), item->note);
}

static void print_groups(const queue_items *items)
{
    for (size_t first = 0, end = 0; first < items->count; first = end) {
        const struct queue_item *item = &items->at[first];

        while (end < items->count && strcmp(items->at[end].rule, item->rule) == 0)
            end++;
        print_line("%s: %zu module%s", item->rule, end - first, end - first == 1 ? "" : "s");
        for (size_t i = first; i < end; i++)
            print_item(&items->at[i]);
    }
    if (items->count == 0)
        print_line("the queue is empty");
}

static enum exit_status list(struct cache *cache, struct request *request)
{
    queue_items items = cache_list_queue(cache, QUEUE_ALL);

    if (!cache_error(cache))
        (request->given[JSON] ? print_as_json : print_groups)(&items);
    queue_items_free(&items);
    return EXIT_OK;
}

static enum exit_status run(struct cache *cache, struct request *request)
{
    struct drained drained;
    sigset_t caught;

    pool_catch_signals(&caught);
    drained = drain_queue(cache, &request->pool, !request->given[QUIET]);
    if (!request->given[QUIET] && !cache_error(cache))
        print_line("%s", drained.summary);
    free(drained.summary);
    return drained.failed > 0 ? EXIT_NO_OUTPUT : EXIT_OK;
}

static void mention_unfinished(struct cache *cache)
{
    queue_items items = cache_list_queue(cache, QUEUE_UNFINISHED);

    if (items.count > 0)
        say("note: %zu module%s not reduced yet; \"spvmill queue run\" does that", items.count,
            items.count == 1 ? " is" : "s are");
    queue_items_free(&items);
}

static enum exit_status export_all(struct cache *cache, struct request *request)
{
    int error = folder_make(request->folder, 0777);
    char *folder = error ? NULL : path_resolve(request->folder);
    queue_items items;
    bool ok = true;

    if (!folder) {
        say("%s: error: cannot make the folder: %s", request->folder,
            file_error(error ? error : errno));
        return EXIT_USAGE;
    }
    items = cache_list_queue(cache, QUEUE_DONE);
    for (size_t i = 0; ok && i < items.count; i++)
        ok = export_item(cache, &items.at[i], folder);
    if (ok && !request->given[QUIET] && !cache_error(cache)) {
        mention_unfinished(cache);
        print_line("%zu reproducer%s written to %s", items.count, items.count == 1 ? "" : "s",
                   request->folder);
    }
    queue_items_free(&items);
    free(folder);
    return ok ? EXIT_OK : EXIT_NO_OUTPUT;
}

static const struct action {
    const char *name;
    enum exit_status (*act)(struct cache *cache, struct request *request);
    enum cache_access access;
    unsigned options; /* a bit for each that it takes */
} actions[] = {
    {"list", list, CACHE_READ, 1 << CACHE | 1 << JSON},
    {"run", run, CACHE_UPDATE, 1 << CACHE | 1 << JOBS | 1 << QUIET},
    {"export", export_all, CACHE_READ, 1 << CACHE | 1 << QUIET},
};

static const struct action *find_action(const struct arguments *args)
{
    for (size_t i = 0; args->operands.count > 0 && i < LENGTH_OF(actions); i++) {
        if (strcmp(actions[i].name, args->operands.at[0]) == 0)
            return &actions[i];
    }
    usage_error(args, "say what to do: list, run or export");
}

static const struct action *read_arguments(struct arguments *args, struct request *request)
{
    const struct action *action;
    size_t thread_count = 0;

    for (int option; (option = next_option(args)) >= 0;) {
        request->given[option] = true;
        if (option == CACHE)
            request->cache = args->value;
        else if (option == JOBS)
            thread_count = option_number(args, 1, POOL_MAX_THREADS);
    }
    action = find_action(args);
    for (int option = 0; option < OPTION_COUNT; option++) {
        if (request->given[option] && !(action->options >> option & 1))
            usage_error(args, "%s does not take %s", action->name, options[option].name);
    }
    if (action->act == export_all && (args->operands.count != 2 || !*args->operands.at[1]))
        usage_error(args, "export takes one folder");
    if (action->act != export_all && args->operands.count > 1)
        usage_error(args, "%s takes no file; name a cache with --cache", action->name);
    request->folder = args->operands.at[args->operands.count - 1];
    pool_open(&request->pool, thread_count);
    return action;
}

static enum exit_status queue_main(struct arguments *args)
{
    struct request request = {0};
    const struct action *action = read_arguments(args, &request);
    struct cache *cache = open_named_cache(request.cache, action->access);
    enum exit_status status = EXIT_USAGE;

    if (cache && !cache_error(cache))
        status = action->act(cache, &request);
    if (cache && !close_named_cache(cache))
        status = EXIT_USAGE;
    pool_close(&request.pool);
    return (enum exit_status)end_if_interrupted((int)status);
}

const struct command queue_command = {
    .name = "queue",
    .summary = "List, reduce or export the modules that failed in runs",
    .usage = "Usage: spvmill queue list | run [OPTIONS]\n"
             "       spvmill queue export [OPTIONS] DIR\n\n"
             "A run queues each module that is invalid or unsupported, or that fell back.\n"
             "list shows them by rule. run reduces those that wait; several can work at once.\n"
             "export writes each reduced module to DIR, with its assembly text, its diagnostic\n"
             "and a command that reproduces it.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_NONE,
    .main = queue_main,
};
