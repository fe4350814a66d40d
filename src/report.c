/* report.c: "spvmill report", which picks runs from the cache and has them described. */
#include "batch/report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/spelling.h"
#include "batch/message.h"
#include "src/command.h"
#include "util/file.h"
#include "util/path.h"

enum {
    RUN,
    OUT,
    AGAINST,
    METRIC,
    ALL_METRICS,
    MAX_GROWTH,
    MAX_BYTES,
    SHADER,
    RUNS,
    FORMAT,
    OUTPUT,
    TOP,
    JOBS,
    CACHE,
    OPTION_COUNT,
};

static const struct option_row options[] = {
    [RUN] = {"--run", "RUN", "The run with this number or label, instead of the latest"},
    [OUT] = {"--out", "DIR", "Choose only among the runs into this folder"},
    [AGAINST] = {"--against", "RUN", "Compare with a run: a number, a label, or \"previous\""},
    [METRIC] = {"--metric", "NAME",
                "Compare by bytes (the default), instructions, compressed_bytes, arithmetic, "
                "memory, texture, branch, blocks, loops, functions or registers"},
    [ALL_METRICS] = {"--all-metrics", NULL, "Add the metrics that must first be worked out"},
    [MAX_GROWTH] = {"--max-growth", "PERCENT", "Exit with 1 if a shader grew by more than this"},
    [MAX_BYTES] = {"--max-bytes", "SIZE", "Exit with 1 if an output is larger than this"},
    [SHADER] = {"--shader", "PATH", "Show one shader's passes, and its history"},
    [RUNS] = {"--runs", NULL, "List the runs"},
    [FORMAT] = {"--format", "FORMAT", "text, json, csv or html; by default as -o's name suggests"},
    [OUTPUT] = {"-o", "FILE", "Write to FILE instead of stdout"},
    [TOP] = {"--top", "N", "Show N rows of each ranking instead of 10"},
    [JOBS] = JOBS_OPTION,
    [CACHE] = CACHE_OPTION,
};

enum format { AS_TEXT, AS_JSON, AS_CSV, AS_HTML, FORMAT_COUNT };

static const char *const format_names[FORMAT_COUNT] = {"text", "json", "csv", "html"};

enum { DEFAULT_TOP = 10, TREND_RUNS = 100 };

struct request {
    const char *given[OPTION_COUNT];
    char *out; /* resolved, or NULL */
    enum format format;
    enum metric metric;
    double max_growth;
    int64_t max_bytes;
    size_t thread_count;
    struct text_layout layout;
    struct pool pool;
};

/* The command line */

static enum metric read_metric(const struct arguments *args)
{
    const char *near = NULL;

    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        const char *name = metric_names[metric];

        if (strcmp(args->value, name) == 0 ||
            (starts_with(name, args->value) && name[strlen(args->value)] == '_'))
            return metric;
        near = nearer_spelling(args->value, near, name);
    }
    if (near)
        usage_error(args, "there is no metric \"%s\"; did you mean %s?", args->value, near);
    usage_error(args, "there is no metric \"%s\"", args->value);
}

static double read_percent(const struct arguments *args)
{
    char *end;
    double percent = strtod(args->value, &end);

    if (end == args->value || end[*end == '%'] || !isfinite(percent) || percent < 0)
        usage_error(args, "%s takes a percentage such as 2.5, not \"%s\"", args->name, args->value);
    return percent;
}

static enum format choose_format(const struct arguments *args, const struct request *request)
{
    const char *named = request->given[FORMAT], *file = request->given[OUTPUT];
    const char *dot = file ? strrchr(path_name(file), '.') : NULL;

    for (enum format format = 0; format < FORMAT_COUNT; format++) {
        if (strcasecmp(named ? named : dot ? dot + 1 : "", format_names[format]) == 0)
            return format;
    }
    if (named)
        usage_error(args, "--format takes text, json, csv or html, not \"%s\"", named);
    return AS_TEXT;
}

static void check_mode(const struct arguments *args, const struct request *request, int mode,
                       unsigned refused)
{
    refused |= 1u << AGAINST | 1u << METRIC | 1u << MAX_GROWTH | 1u << MAX_BYTES;
    for (int option = 0; request->given[mode] && option < OPTION_COUNT; option++) {
        if (request->given[option] && refused >> option & 1)
            usage_error(args, "%s cannot go with %s", options[mode].name, options[option].name);
    }
    if (request->given[mode] && request->format == AS_HTML)
        usage_error(args, "%s is written as text, json or csv", options[mode].name);
}

static size_t terminal_width(void)
{
    struct winsize size;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void read_arguments(struct arguments *args, struct request *request)
{
    const char *const *given = request->given;

    for (int option; (option = next_option(args)) >= 0;) {
        request->given[option] = options[option].value ? args->value : "";
        if (option == METRIC)
            request->metric = read_metric(args);
        else if (option == MAX_GROWTH)
            request->max_growth = read_percent(args);
        else if (option == MAX_BYTES)
            request->max_bytes = option_size(args);
        else if (option == TOP)
            request->layout.top = option_number(args, 1, INT32_MAX);
        else if (option == JOBS)
            request->thread_count = option_number(args, 1, POOL_MAX_THREADS);
    }
    if (args->operands.count > 0)
        usage_error(args, "%s is not an option; name a run with --run, or its folder with --out",
                    args->operands.at[0]);
    request->format = choose_format(args, request);
    check_mode(args, request, RUNS, 1u << RUN | 1u << SHADER | 1u << ALL_METRICS | 1u << TOP);
    check_mode(args, request, SHADER, 0);
    if (given[MAX_GROWTH] && !given[AGAINST])
        usage_error(args, "--max-growth has nothing to compare against; add --against previous");
    if (given[METRIC] && !given[AGAINST])
        usage_error(args, "--metric is what --against compares by; --all-metrics shows them all");
    if (given[OUT] && !(request->out = path_resolve(given[OUT])))
        usage_error(args, "--out %s: %s", given[OUT], strerror(errno));
    if (!given[OUTPUT])
        request->layout.width = terminal_width();
}

/* Choosing runs. Each of these gives an id, or says why there is none and gives 0. */

FORMAT_AT(2) static int64_t lacking(const struct cache *cache, const char *format, ...)
{
    struct buffer what = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&what, format, args);
    va_end(args);
    if (!cache_error(cache))
        say("%s: error: there is no %s", cache_path(cache), what.bytes);
    buffer_free(&what);
    return 0;
}

static int64_t numbered_run(struct cache *cache, const char *name, const char *out)
{
    struct string_store strings = {0};
    struct run run;
    bool found = !name[strspn(name, "0123456789")] &&
                 cache_get_run(cache, strtoll(name, NULL, 10), &run, &strings) &&
                 (!out || strcmp(run.out, out) == 0);

    string_list_free(&strings.chunks);
    return found ? run.id : 0;
}

static int64_t named_run(struct cache *cache, const char *name, const char *out, int64_t near)
{
    static const char prefix[] = "label:";
    int64_t numbered = numbered_run(cache, name, out);
    int64_t labelled = cache_labelled_run(cache, name, out, near);

    if (!labelled && starts_with(name, prefix))
        labelled = cache_labelled_run(cache, name + strlen(prefix), out, near);
    if (numbered && labelled && numbered != labelled)
        say("warning: %s is taken as a run's number; for run %" PRId64 ", write %s%s", name,
            labelled, prefix, name);
    if (numbered || labelled)
        return numbered ? numbered : labelled;
    return lacking(cache, "run \"%s\"%s%s (see \"spvmill report --runs\")", name,
                   out ? " into " : "", out ? out : "");
}

static int64_t choose_run(struct cache *cache, const struct request *request)
{
    const char *out = request->out;
    int64_t run;

    if (request->given[RUN])
        return named_run(cache, request->given[RUN], out, 0);
    run = cache_latest_run(cache, out);
    return run ? run : lacking(cache, "run %s%s", out ? "into " : "yet", out ? out : "");
}

static int64_t choose_against(struct cache *cache, const char *name, int64_t run)
{
    int64_t against;

    if (strcmp(name, "previous") != 0)
        return named_run(cache, name, NULL, run);
    against = cache_previous_run(cache, run);
    return against ? against
                   : lacking(cache,
                             "complete run before run %" PRId64
                             " with its folder and shard, so nothing to compare against",
                             run);
}

/* The three kinds of report, each of which starts within a reading transaction */

static enum exit_status check_budgets(const struct request *request, const struct report *report)
{
    enum budget_verdict growth = BUDGET_KEPT, bytes = BUDGET_KEPT;

    if (request->given[MAX_GROWTH] && report->against.entry.run.id == report->run.entry.run.id) {
        say("error: --max-growth has nothing to compare against: --against names the run itself");
        growth = BUDGET_UNCHECKED;
    } else if (request->given[MAX_GROWTH]) {
        growth = budget_of_growth(report, request->max_growth);
    }
    if (request->given[MAX_BYTES])
        bytes = budget_of_bytes(report, request->max_bytes);
    if (growth == BUDGET_BROKEN || bytes == BUDGET_BROKEN)
        return EXIT_OVER_BUDGET;
    return growth == BUDGET_KEPT && bytes == BUDGET_KEPT ? EXIT_OK : EXIT_USAGE;
}

static bool load_report(struct report *report, struct cache *cache, struct request *request)
{
    int64_t run = choose_run(cache, request);

    if (run && report->compares) {
        int64_t against = choose_against(cache, request->given[AGAINST], run);

        if (!snapshot_load(&report->against, cache, against, false))
            return false;
    }
    /* A comparison's text has no passes, and CSV never has. */
    if (!snapshot_load(&report->run, cache, run,
                       request->format != AS_CSV &&
                           !(request->format == AS_TEXT && report->compares)))
        return false;
    snapshot_find_failures(&report->run, cache);
    cache_runs_up_to(cache, run, TREND_RUNS, &report->trend, &report->run.strings);
    cache_commit(cache);
    if (request->given[ALL_METRICS] || request->metric >= FIRST_COSTLY_METRIC ||
        request->format == AS_HTML) {
        snapshot_measure(&report->run, cache, &request->pool);
        snapshot_measure(&report->against, cache, &request->pool);
    }
    return !cache_error(cache);
}

static bool deliver(const struct request *request, struct buffer *text)
{
    bool ok = write_output(request->given[OUTPUT] ? request->given[OUTPUT] : "-", text->bytes,
                           text->size);

    buffer_free(text);
    return ok;
}

static enum exit_status report_run(struct cache *cache, struct request *request)
{
    struct report report = {.compares = request->given[AGAINST]};
    enum exit_status status = EXIT_USAGE;
    struct buffer text = {0};

    if (load_report(&report, cache, request)) {
        summary_build(&report.summary, &report.run, request->layout.top);
        if (report.compares)
            comparison_build(&report.comparison, &report.against, &report.run, request->metric);
        if (request->format == AS_TEXT)
            text_of_report(&text, &report, request->layout);
        else if (request->format == AS_JSON)
            json_of_report(&text, &report, false);
        else if (request->format == AS_CSV)
            csv_of_report(&text, &report);
        else
            html_of_report(&text, &report);
        if (deliver(request, &text))
            status = check_budgets(request, &report);
    }
    comparison_free(&report.comparison);
    summary_free(&report.summary);
    snapshot_free(&report.run);
    snapshot_free(&report.against);
    free(report.trend.at);
    return status;
}

static enum exit_status report_shader(struct cache *cache, struct request *request)
{
    struct shader_report report = {0};
    int64_t run = choose_run(cache, request);
    bool ok = run && shader_report_load(&report, cache, run, request->given[SHADER]);
    struct buffer text = {0};

    if (run && !ok)
        lacking(cache, "shader %s in run %" PRId64, request->given[SHADER], run);
    if (ok && cache_commit(cache))
        snapshot_measure(&report.history, cache, &request->pool);
    ok &= !cache_error(cache);
    if (ok && request->format == AS_TEXT)
        text_of_shader(&text, &report, request->layout);
    else if (ok)
        (request->format == AS_JSON ? json_of_shader : csv_of_shader)(&text, &report);
    ok = ok && deliver(request, &text);
    snapshot_free(&report.history);
    free(report.runs.at);
    return ok ? EXIT_OK : EXIT_USAGE;
}

static enum exit_status report_runs(struct cache *cache, struct request *request)
{
    struct string_store strings = {0};
    struct buffer text = {0};
    run_list runs = {0};
    bool ok;

    cache_list_runs(cache, request->out, &runs, &strings);
    ok = cache_commit(cache);
    if (ok && request->format == AS_TEXT)
        text_of_runs(&text, &runs, request->layout);
    else if (ok)
        (request->format == AS_JSON ? json_of_runs : csv_of_runs)(&text, &runs);
    ok = ok && deliver(request, &text);
    string_list_free(&strings.chunks);
    free(runs.at);
    return ok ? EXIT_OK : EXIT_USAGE;
}

static bool would_replace_cache(const struct request *request, const struct cache *cache)
{
    struct stat output, own;

    if (!request->given[OUTPUT] || stat(request->given[OUTPUT], &output) != 0 ||
        stat(cache_path(cache), &own) != 0 || !same_file(&output, &own))
        return false;
    say("%s: error: -o names the cache itself", request->given[OUTPUT]);
    return true;
}

static enum exit_status report_main(struct arguments *args)
{
    struct request request = {.layout.top = DEFAULT_TOP};
    enum exit_status status = EXIT_USAGE;
    struct cache *cache;

    read_arguments(args, &request);
    pool_open(&request.pool, request.thread_count);
    cache = open_named_cache(request.given[CACHE], CACHE_READ);
    if (cache && !would_replace_cache(&request, cache)) {
        cache_begin_reading(cache);
        status = (request.given[RUNS]     ? report_runs
                  : request.given[SHADER] ? report_shader
                                          : report_run)(cache, &request);
    }
    if (cache && !close_named_cache(cache))
        status = EXIT_USAGE;
    pool_close(&request.pool);
    free(request.out);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "Show what a run's shaders weigh, what each pass earned, and what changed",
    .usage =
        "Usage: spvmill report [--run RUN] [--against RUN] [OPTIONS]\n"
        "       spvmill report --shader PATH [--run RUN]\n"
        "       spvmill report --runs\n\n"
        "Describes the latest run, or compares two, from the cache alone. A budget that is\n"
        "broken exits with 1 and names the shaders; one that cannot be checked exits with 2.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_NONE,
    .main = report_main,
};
