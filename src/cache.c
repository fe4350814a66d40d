/* cache.c: "spvmill cache", the upkeep of the cache. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "batch/json_output.h"
#include "batch/message.h"
#include "cache/upkeep.h"
#include "src/command.h"
#include "util/file.h"

enum { CACHE, JSON, MAX_SIZE, MAX_AGE, FORGET, LIMIT, OPTION_COUNT };

static const struct option_row options[] = {
    [CACHE] = CACHE_OPTION,
    [JSON] = {"--json", NULL, "stats: print JSON"},
    [MAX_SIZE] = {"--max-size", "SIZE", "gc: shrink to this size, such as 500M, this once"},
    [MAX_AGE] = {"--max-age", "AGE", "gc: evict what no run has used for this long, such as 30d"},
    [FORGET] = {"--forget", "AGE", "gc: also delete runs and finished reductions older than this"},
    [LIMIT] = {"--limit", "SIZE", "gc: set the size that runs keep the cache within; at first 5G"},
};

struct request {
    const char *path;
    bool given[OPTION_COUNT];
    int64_t amounts[OPTION_COUNT];
    char **files;
    size_t file_count;
};

static enum exit_status stats(struct cache *cache, const struct request *request)
{
    LIST(struct cache_figure) figures = {0};
    json_t *object = allocated(json_pack("{so}", "path", json_text(cache_path(cache))));

    cache_begin_reading(cache);
    for (struct cache_figure figure; cache_figure(cache, figures.count, &figure);) {
        LIST_PUSH(&figures, figure);
        json_object_set_new(object, figure.name, json_integer(figure.value));
    }
    if (cache_commit(cache) && request->given[JSON]) {
        print_json(json_incref(object));
    } else if (!cache_error(cache)) {
        print_line("%-14s%s", "path", cache_path(cache));
        for (const struct cache_figure *f = figures.at; f < figures.at + figures.count; f++) {
            if (f->in_bytes)
                print_line("%-14s%s", f->name, size_text((uint64_t)f->value).chars);
            else
                print_line("%-14s%" PRId64, f->name, f->value);
        }
    }
    json_decref(object);
    free(figures.at);
    return EXIT_OK;
}

static int64_t cutoff(const struct request *request, int option)
{
    return request->given[option] ? time(NULL) - request->amounts[option] + 1 : 0;
}

static enum exit_status gc(struct cache *cache, const struct request *request)
{
    int64_t before = cache_bytes_used(cache), runs = 0, evicted, after;

    if (request->given[LIMIT])
        cache_set_limit(cache, request->amounts[LIMIT]);
    if (request->given[FORGET])
        runs = cache_forget(cache, cutoff(request, FORGET));
    cache_forget_lost_folders(cache);
    evicted =
        cache_evict(cache, cutoff(request, MAX_AGE),
                    request->given[MAX_SIZE] ? request->amounts[MAX_SIZE] : cache_limit(cache));
    after = cache_bytes_used(cache);
    if (!cache_error(cache))
        print_line("%" PRId64 " outputs evicted, %" PRId64 " runs forgotten; %s -> %s", evicted,
                   runs, size_text((uint64_t)before).chars, size_text((uint64_t)after).chars);
    return EXIT_OK;
}

static enum exit_status verify(struct cache *cache, const struct request *request)
{
    string_list faults = {0};
    bool sound;

    (void)request;
    cache_verify(cache, &faults);
    for (size_t i = 0; i < faults.count; i++)
        say("%s: error: %s", cache_path(cache), faults.at[i]);
    sound = faults.count == 0;
    if (sound && !cache_error(cache))
        print_line("%s: ok", cache_path(cache));
    string_list_free(&faults);
    return sound ? EXIT_OK : EXIT_NO_OUTPUT;
}

static bool merge_file(struct cache *cache, const char *path, struct merge_counts *counts)
{
    struct stat from, into;
    struct cache *source;
    bool ok;

    if (stat(path, &from) == 0 && stat(cache_path(cache), &into) == 0 && same_file(&from, &into))
        return true;
    source = cache_open(path, CACHE_READ);
    if (!cache_error(source))
        cache_merge(cache, source, counts);
    ok = !cache_error(source);
    if (!ok)
        say("%s: error: cannot merge it: %s", path, cache_error(source));
    cache_close(source);
    return ok;
}

static enum exit_status merge(struct cache *cache, const struct request *request)
{
    struct merge_counts counts = {0};
    string_list notes = {0};
    int64_t joined;
    bool ok = true;

    for (size_t i = 0; i < request->file_count && !cache_error(cache); i++)
        ok &= merge_file(cache, request->files[i], &counts);
    joined = cache_join_shards(cache, &notes);
    for (size_t i = 0; i < notes.count; i++)
        say("%s: warning: %s", cache_path(cache), notes.at[i]);
    if (!cache_error(cache))
        print_line("%" PRId64 " results, %" PRId64 " queued modules and %" PRId64
                   " runs added; %" PRId64 " sets of shards joined",
                   counts.results, counts.queued, counts.runs, joined);
    string_list_free(&notes);
    return ok ? EXIT_OK : EXIT_USAGE;
}

static const struct action {
    const char *name;
    enum exit_status (*act)(struct cache *cache, const struct request *request);
    enum cache_access access;
    unsigned options; /* a bit for each that it takes, beside --cache */
} actions[] = {
    {"stats", stats, CACHE_READ, 1 << JSON},
    {"gc", gc, CACHE_UPDATE, 1 << MAX_SIZE | 1 << MAX_AGE | 1 << FORGET | 1 << LIMIT},
    {"verify", verify, CACHE_READ, 0},
    {"merge", merge, CACHE_CREATE, 0},
};

static const struct action *read_arguments(struct arguments *args, struct request *request)
{
    const struct action *action = actions;

    for (int option; (option = next_option(args)) >= 0;) {
        request->given[option] = true;
        if (option == CACHE)
            request->path = args->value;
        else if (option == MAX_SIZE || option == LIMIT)
            request->amounts[option] = option_size(args);
        else if (option != JSON)
            request->amounts[option] = option_age(args);
    }
    while (strcmp(action->name, args->operands.count > 0 ? args->operands.at[0] : "") != 0) {
        if (++action == actions + LENGTH_OF(actions))
            usage_error(args, "say what to do: stats, gc, verify or merge");
    }
    for (int option = JSON; option < OPTION_COUNT; option++) {
        if (request->given[option] && !(action->options >> option & 1))
            usage_error(args, "%s does not take %s", action->name, options[option].name);
    }
    request->files = args->operands.at + 1;
    request->file_count = args->operands.count - 1;
    if (action->act != merge && request->file_count > 0) {
        if (request->path || request->file_count > 1)
            usage_error(args, "%s takes one cache", action->name);
        request->path = request->files[0];
    }
    return action;
}

static enum exit_status cache_main(struct arguments *args)
{
    struct request request = {0};
    const struct action *action = read_arguments(args, &request);
    /* A limit can be set before the first run. */
    struct cache *cache =
        open_named_cache(request.path, request.given[LIMIT] ? CACHE_CREATE : action->access);
    enum exit_status status;

    if (!cache)
        return EXIT_USAGE;
    status = cache_error(cache) ? EXIT_USAGE : action->act(cache, &request);
    if (action->act == verify && cache_is_damaged(cache)) {
        close_named_cache(cache);
        return EXIT_NO_OUTPUT;
    }
    return close_named_cache(cache) ? status : EXIT_USAGE;
}

const struct command cache_command = {
    .name = "cache",
    .summary = "Measure, shrink, check or merge caches",
    .usage =
        "Usage: spvmill cache stats | gc | verify [OPTIONS]\n"
        "       spvmill cache merge [--cache FILE] FILE...\n\n"
        "stats prints what the cache holds. gc evicts the least recently used outputs.\n"
        "verify checks every entry, and exits with 1 if any is damaged. merge adds the\n"
        "results, queue and runs of other caches, and joins the shards of each labelled run.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_NONE,
    .main = cache_main,
};
