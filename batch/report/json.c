/* json.c: a report as one JSON object, which is also what the HTML page is drawn from. */
#include <math.h>

#include "batch/json_output.h"
#include "batch/report/records.h"
#include "util/clock.h"

static void set(json_t *object, const char *key, json_t *value)
{
    need_memory(json_object_set_new(object, key, value) == 0);
}

static void append(json_t *array, json_t *value)
{
    need_memory(json_array_append_new(array, value) == 0);
}

static json_t *figure(int64_t number)
{
    return number == UNKNOWN ? json_null() : json_integer(number);
}

static json_t *real(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *seconds(int64_t nanoseconds)
{
    return json_real((double)nanoseconds / SECOND);
}

static json_t *heading(const struct snapshot *snapshot)
{
    const struct run *run = &snapshot->entry.run;
    json_t *pipelines = json_array();

    for (size_t i = 0; i < snapshot->pipelines.count; i++) {
        const struct pipeline_entry *pipeline = snapshot->pipelines.at[i];

        append(pipelines,
               json_pack("{so so so}", "flags", json_text(pipeline->flags), "version",
                         json_text(pipeline->version), "build", json_text(pipeline->build)));
    }
    return allocated(json_pack("{so so so so so sb so so so}", "run", json_integer(run->id), "out",
                               json_text(run->out), "label", json_text(run->label), "shard",
                               json_integer(run->shard), "shard_count",
                               json_integer(run->shard_count), "complete", run->complete, "started",
                               json_integer(run->started), "seconds",
                               seconds((int64_t)run->nanoseconds), "pipelines", pipelines));
}

static json_t *group_object(const struct group *group)
{
    json_t *object = json_object();

    if (group->name)
        set(object, "name", json_text(group->name));
    set(object, "shaders", json_integer(group->shaders));
    set(object, "outputs", json_integer(group->outputs));
    set(object, "bytes_in", json_integer(group->bytes_in));
    set(object, "bytes_out", json_integer(group->bytes_out));
    set(object, "instructions_in", json_integer(group->instructions_in));
    set(object, "instructions_out", json_integer(group->instructions_out));
    set(object, "seconds", seconds(group->nanoseconds));
    return object;
}

static json_t *group_array(const group_list *groups)
{
    json_t *array = json_array();

    for (size_t i = 0; i < groups->count; i++)
        append(array, group_object(&groups->at[i]));
    return array;
}

static json_t *paths(const struct row *const *rows, size_t count)
{
    json_t *array = json_array();

    for (size_t i = 0; i < count; i++)
        append(array, json_text(rows[i]->shader.path));
    return array;
}

static void add_tallies(json_t *object, const struct snapshot *snapshot)
{
    json_t *passes = json_array(), *rules = json_array();

    for (size_t i = 0; i < snapshot->passes.count; i++) {
        const struct tally *pass = &snapshot->passes.at[i];

        append(passes, json_pack("{so so so so}", "name", json_text(pass->name), "seconds",
                                 seconds(pass->nanoseconds), "modules_changed",
                                 json_integer(pass->modules_changed), "instructions_removed",
                                 json_integer(pass->instructions_removed)));
    }
    for (size_t i = 0; i < snapshot->rules.count; i++) {
        const struct tally *rule = &snapshot->rules.at[i];

        append(rules, json_pack("{so so so}", "name", json_text(rule->name), "hits",
                                json_integer(rule->hits), "modules_changed",
                                json_integer(rule->modules_changed)));
    }
    set(object, "passes", passes);
    set(object, "rules", rules);
}

static json_t *failure_object(const struct failure *failure)
{
    const struct shader *shader = &failure->row->shader;
    json_t *reproducer =
        failure->item
            ? json_pack("{so so so so}", "id", json_integer(failure->item), "state",
                        json_text(failure->state), "reduced_bytes", figure(failure->reduced_bytes),
                        "assembly", json_text(failure->assembly))
            : json_null();

    return json_pack("{so ss so so}", "path", json_text(shader->path), "status",
                     status_names[shader->status], "messages", json_text(shader->messages),
                     "reproducer", reproducer);
}

static void add_totals(json_t *object, const struct report *report)
{
    const struct summary *summary = &report->summary;
    json_t *totals = group_object(&summary->total), *metrics = json_object();

    for (int status = 0; status < STATUS_COUNT; status++)
        set(totals, status_names[status],
            json_integer((json_int_t)report->run.entry.totals.counts[status]));
    set(totals, "cache_hits", json_integer(summary->hits));
    set(totals, "seconds_saved", seconds(summary->nanoseconds_saved));
    for (size_t metric = 0; metric < report->run.metric_count; metric++)
        set(metrics, metric_names[metric],
            json_pack("{so so so}", "sum", json_integer(summary->sums[metric]), "max",
                      json_integer(summary->maxima[metric]), "unavailable",
                      json_integer(summary->unavailable[metric])));
    set(object, "totals", totals);
    set(object, "metrics", metrics);
    set(object, "folders", group_array(&summary->folders));
    set(object, "stages", group_array(&summary->stages));
}

static void add_lists(json_t *object, const struct report *report)
{
    static const char *const names[RANKING_COUNT] = {"largest", "least_shrunk", "slowest"};
    const struct summary *summary = &report->summary;
    json_t *duplicates = json_array(), *failures = json_array();

    for (enum ranking ranking = 0; ranking < RANKING_COUNT; ranking++)
        set(object, names[ranking],
            paths(summary->rankings[ranking].at, summary->rankings[ranking].count));
    for (size_t i = 0; i < summary->duplicates.count; i++) {
        const struct duplicate *same = &summary->duplicates.at[i];

        append(duplicates,
               json_pack("{so so}", "bytes_out", json_integer(same->rows[0]->shader.bytes_out),
                         "paths", paths(same->rows, same->count)));
    }
    for (size_t i = 0; i < report->run.failures.count; i++)
        append(failures, failure_object(&report->run.failures.at[i]));
    set(object, "duplicates", duplicates);
    set(object, "failures", failures);
}

static json_t *shift_object(const struct shift *shift)
{
    return json_pack("{so so so so so}", "shaders", json_integer(shift->shaders), "before",
                     json_integer(shift->before), "after", json_integer(shift->after), "helped",
                     json_integer(shift->helped), "hurt", json_integer(shift->hurt));
}

static void add_comparison(json_t *object, const struct report *report, bool compact)
{
    const struct comparison *comparison = &report->comparison;
    json_t *against = heading(&report->against), *metrics = json_object();
    json_t *causes = json_object(), *spreads = json_object();

    for (size_t metric = 0; metric < report->run.metric_count; metric++)
        set(metrics, metric_names[metric], shift_object(&comparison->shifts[metric]));
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (comparison->by_cause[cause].shaders > 0)
            set(causes, cause_names[cause], shift_object(&comparison->by_cause[cause]));
    }
    for (enum outcome outcome = HURT; outcome <= HELPED; outcome++) {
        const struct spread *spread = &comparison->spreads[outcome];

        set(spreads, outcome_names[outcome],
            json_pack("{so so so so}", "least", real(spread->least), "median", real(spread->median),
                      "mean", real(spread->mean), "most", real(spread->most)));
    }
    set(against, "metric", json_string(metric_names[comparison->metric]));
    set(against, "metrics", metrics);
    set(against, "causes", causes);
    set(against, "spread", spreads);
    set(object, "against", against);
    for (size_t outcome = 0; !compact && outcome < LENGTH_OF(comparison->changes); outcome++) {
        json_t *array = json_array();

        for (size_t i = 0; i < comparison->changes[outcome].count; i++)
            append(array, json_text(comparison->changes[outcome].at[i].path));
        set(object, outcome_names[outcome], array);
    }
}

/* Writes the object but for its closing brace, so that lists of records can follow. */
static void open_object(struct buffer *out, json_t *object)
{
    add_json(out, object);
    out->size--;
}

void json_of_report(struct buffer *out, const struct report *report, bool compact)
{
    enum record_style style = compact ? RECORDS_COMPACT_JSON : RECORDS_JSON;
    json_t *object = heading(&report->run);

    add_totals(object, report);
    add_tallies(object, &report->run);
    add_lists(object, report);
    if (report->compares)
        add_comparison(object, report, compact);
    open_object(out, object);
    if (report->compares) {
        buffer_add(out, ",\n\"changes\": ");
        records_of_changes(out, style, &report->comparison);
    }
    buffer_add(out, ",\n\"trend\": ");
    records_of_runs(out, style, &report->trend);
    buffer_add(out, ",\n\"shaders\": ");
    records_of_shaders(out, style, &report->run);
    buffer_add(out, "}\n");
}

void json_of_shader(struct buffer *out, const struct shader_report *report)
{
    const struct snapshot *history = &report->history;
    const struct row *row = &history->rows.at[history->rows.count - 1];
    json_t *object =
        allocated(json_pack("{so so so so}", "run", json_integer(history->entry.run.id), "out",
                            json_text(history->entry.run.out), "path", json_text(row->shader.path),
                            "input", json_text(row->shader.input)));
    const struct failure *failure = shader_report_failure(report);

    set(object, "failure", failure ? failure_object(failure) : json_null());
    add_tallies(object, history);
    open_object(out, object);
    buffer_add(out, ",\n\"history\": ");
    records_of_history(out, RECORDS_JSON, report);
    buffer_add(out, "}\n");
}

void json_of_runs(struct buffer *out, const run_list *runs)
{
    records_of_runs(out, RECORDS_JSON, runs);
    buffer_add(out, "\n");
}
