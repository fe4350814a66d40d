/* text.c: a report for a terminal. */
#include <inttypes.h>
#include <stdlib.h>

#include "batch/message.h"
#include "batch/report/report.h"
#include "batch/report/table.h"

#define COUNT(number) count_text((int64_t)(number)).chars
#define FIGURE(figure) figure_text(figure).chars
#define BYTES(figure) bytes_text((int64_t)(figure)).chars
#define TIME(nanoseconds) time_text((int64_t)(nanoseconds)).chars
#define PERCENT(percent) percent_text(percent).chars
#define CHANGE(before, after) \
    ((after) == UNKNOWN ? "-" : PERCENT(percent_change((int64_t)(before), (int64_t)(after))))

enum { LISTED_PIPELINES = 3, LISTED_MESSAGE_LINES = 6, LISTED_ASSEMBLY_LINES = 30 };

struct page {
    struct buffer *out;
    struct text_layout layout;
    struct table table;
};

static size_t shown(const struct page *page, size_t count)
{
    return count < page->layout.top ? count : page->layout.top;
}

static struct table *start_table(struct page *page, const char *title, const char *alignment)
{
    buffer_add(page->out, "\n");
    if (title)
        messages_add(page->out, "%s", title);
    page->table.alignment = alignment;
    return &page->table;
}

/* `count` is how many rows there would be without --top; 0 if that does not apply. */
static void end_table(struct page *page, size_t count)
{
    table_flush(&page->table, page->out, page->layout.width);
    if (count > page->layout.top)
        messages_add(page->out, "  and %s more", COUNT(count - page->layout.top));
}

static void add_heading(struct page *page, const char *word, const struct snapshot *snapshot)
{
    const struct run *run = &snapshot->entry.run;
    struct buffer notes = {0};

    buffer_clear(&notes);
    if (run->label)
        buffer_printf(&notes, " (%s)", run->label);
    if (run->shard_count > 1)
        buffer_printf(&notes, ", shard %u/%u", run->shard, run->shard_count);
    messages_add(page->out, "%s %" PRId64 "%s, %s, %s %s", word, run->id, notes.bytes,
                 date_text(run->started).chars, run->complete ? "took" : "interrupted after",
                 TIME(run->nanoseconds));
    messages_add(page->out, "  into %s", run->out);
    for (size_t i = 0; i < snapshot->pipelines.count && i < LISTED_PIPELINES; i++)
        messages_add(page->out, "  with %s (spvmill %s, build %.8s)",
                     snapshot->pipelines.at[i]->flags, snapshot->pipelines.at[i]->version,
                     snapshot->pipelines.at[i]->build);
    if (snapshot->pipelines.count > LISTED_PIPELINES)
        messages_add(page->out, "  and %s more sets of flags",
                     COUNT(snapshot->pipelines.count - LISTED_PIPELINES));
    buffer_free(&notes);
}

static void add_counts(struct page *page, const struct report *report)
{
    const struct run_totals *totals = &report->run.entry.totals;
    const char *separator = ": ";

    buffer_printf(page->out, "\n%s shader%s", COUNT(totals->total), totals->total == 1 ? "" : "s");
    for (int status = 0; status < STATUS_COUNT; status++) {
        if (totals->counts[status] == 0)
            continue;
        buffer_printf(page->out, "%s%s %s", separator, COUNT(totals->counts[status]),
                      status_names[status]);
        separator = ", ";
    }
    buffer_add(page->out, "\n");
    if (report->summary.hits > 0)
        messages_add(page->out, "The cache had %s of them, which saved %s of work.",
                     COUNT(report->summary.hits), TIME(report->summary.nanoseconds_saved));
}

static void add_totals(struct page *page, const struct report *report)
{
    const struct summary *summary = &report->summary;
    const struct group *total = &summary->total;
    struct table *table = start_table(page, "Totals of the shaders with an output", "<>>>><");

    TABLE_ROW(table, "", "before", "after", "change", "highest", "");
    for (size_t metric = 0; metric < report->run.metric_count; metric++) {
        int64_t before = metric == METRIC_BYTES ? total->bytes_in : total->instructions_in;
        bool stored = metric < FIRST_COSTLY_METRIC;
        bool known = summary->unavailable[metric] < total->outputs;
        char *note = format_string("%s unavailable", COUNT(summary->unavailable[metric]));

        TABLE_ROW(table,
                  !stored                  ? metric_names[metric]
                  : metric == METRIC_BYTES ? "bytes"
                                           : "instructions",
                  stored ? COUNT(before) : "", FIGURE(known ? summary->sums[metric] : UNKNOWN),
                  stored ? CHANGE(before, summary->sums[metric]) : "",
                  FIGURE(known ? summary->maxima[metric] : UNKNOWN),
                  summary->unavailable[metric] > 0 ? note : "");
        free(note);
    }
    end_table(page, 0);
}

static void add_groups(struct page *page, const char *title, const char *noun,
                       const group_list *groups)
{
    struct table *table = start_table(page, title, ">>>>><");

    TABLE_ROW(table, "shaders", "before", "after", "change", "time", noun);
    for (size_t i = 0; i < shown(page, groups->count); i++) {
        const struct group *group = &groups->at[i];

        TABLE_ROW(table, COUNT(group->shaders), BYTES(group->bytes_in), BYTES(group->bytes_out),
                  CHANGE(group->bytes_in, group->bytes_out), TIME(group->nanoseconds), group->name);
    }
    end_table(page, groups->count);
}

static void add_ranking(struct page *page, const char *title, const row_list *rows)
{
    struct table *table;

    if (rows->count == 0)
        return;
    table = start_table(page, title, ">>>><");
    TABLE_ROW(table, "before", "after", "change", "time", "shader");
    for (size_t i = 0; i < rows->count; i++) {
        const struct row *row = rows->at[i];

        TABLE_ROW(table, BYTES(row->shader.bytes_in), BYTES(row->values[METRIC_BYTES]),
                  CHANGE(row->shader.bytes_in, row->values[METRIC_BYTES]), TIME(row->nanoseconds),
                  row->shader.path);
    }
    end_table(page, 0);
}

static void add_duplicates(struct page *page, const struct summary *summary)
{
    enum { LISTED_PATHS = 3 };
    struct table *table;

    if (summary->duplicates.count == 0)
        return;
    table = start_table(page, "Equal outputs", ">>><");
    TABLE_ROW(table, "copies", "each", "to spare", "shaders");
    for (size_t i = 0; i < shown(page, summary->duplicates.count); i++) {
        const struct duplicate *same = &summary->duplicates.at[i];

        TABLE_ROW(table, COUNT(same->count), BYTES(same->rows[0]->shader.bytes_out),
                  BYTES(same->spare_bytes), same->rows[0]->shader.path);
        for (size_t n = 1; n < same->count && n <= LISTED_PATHS; n++)
            TABLE_ROW(table, "", "", "", n < LISTED_PATHS ? same->rows[n]->shader.path : "...");
    }
    end_table(page, summary->duplicates.count);
}

static void add_passes(struct page *page, const struct tallies *passes)
{
    struct table *table;

    if (passes->count == 0)
        return;
    table = start_table(page, "Passes", ">>><");
    TABLE_ROW(table, "time", "modules changed", "instructions removed", "pass");
    for (const struct tally *pass = passes->at; pass < passes->at + passes->count; pass++)
        TABLE_ROW(table, TIME(pass->nanoseconds), COUNT(pass->modules_changed),
                  COUNT(pass->instructions_removed), pass->name);
    end_table(page, 0);
}

static void add_rules(struct page *page, const struct tallies *rules)
{
    struct table *table;

    if (rules->count == 0)
        return;
    table = start_table(page, "Folding rules", ">><");
    TABLE_ROW(table, "hits", "modules", "rule");
    for (const struct tally *rule = rules->at; rule < rules->at + shown(page, rules->count); rule++)
        TABLE_ROW(table, COUNT(rule->hits), COUNT(rule->modules_changed), rule->name);
    end_table(page, rules->count);
}

static void add_indented(struct page *page, int indent, const char *lines, size_t most)
{
    for (size_t n = 0; lines && *lines; n++) {
        int length = (int)strcspn(lines, "\n");

        if (n == most) {
            messages_add(page->out, "%*s...", indent, "");
            break;
        }
        messages_add(page->out, "%*s%.*s", indent, "", length, lines);
        lines += length + (lines[length] == '\n');
    }
}

static void add_failure(struct page *page, const struct failure *failure)
{
    const struct shader *shader = &failure->row->shader;

    messages_add(page->out, "  %s: %s", shader->path, status_names[shader->status]);
    add_indented(page, 4, shader->messages, LISTED_MESSAGE_LINES);
    if (failure->reduced_bytes != UNKNOWN)
        messages_add(page->out, "    reduced to %s bytes, as item %" PRId64 " of the queue",
                     COUNT(failure->reduced_bytes), failure->item);
    else if (failure->item)
        messages_add(page->out, "    not reduced: item %" PRId64 " of the queue (%s)",
                     failure->item, failure->state);
    add_indented(page, 8, failure->assembly, LISTED_ASSEMBLY_LINES);
}

static void add_run(struct page *page, const struct report *report)
{
    const struct summary *summary = &report->summary;

    if (report->run.rows.count == 0)
        return;
    add_totals(page, report);
    add_groups(page, "By folder", "folder", &summary->folders);
    add_groups(page, "By stage", "stage", &summary->stages);
    add_ranking(page, "Largest", &summary->rankings[RANK_LARGEST]);
    add_ranking(page, "Shrank least", &summary->rankings[RANK_LEAST_SHRUNK]);
    add_ranking(page, "Took longest", &summary->rankings[RANK_SLOWEST]);
    add_duplicates(page, summary);
    add_passes(page, &report->run.passes);
    add_rules(page, &report->run.rules);
    if (report->run.failures.count > 0)
        buffer_add(page->out, "\nFailures\n");
    for (size_t i = 0; i < report->run.failures.count; i++)
        add_failure(page, &report->run.failures.at[i]);
}

static const char *const cause_phrases[CAUSE_COUNT] = {
    "input changed", "flags changed", "spvmill changed", "new", "removed", "other",
};

static void add_shift(struct table *table, const char *name, const struct shift *shift)
{
    TABLE_ROW(table, name, COUNT(shift->before), COUNT(shift->after),
              CHANGE(shift->before, shift->after), COUNT(shift->helped), COUNT(shift->hurt));
}

static void add_shifts(struct page *page, const struct report *report)
{
    const struct comparison *comparison = &report->comparison;
    struct table *table = start_table(page, "Totals of the shaders in both runs", "<>>>>>");

    TABLE_ROW(table, "", "before", "after", "change", "helped", "hurt");
    for (size_t metric = 0; metric < report->run.metric_count; metric++)
        add_shift(table, metric_names[metric], &comparison->shifts[metric]);
    end_table(page, 0);
    if (comparison->changes[HURT].count + comparison->changes[HELPED].count == 0)
        return;
    start_table(page, "Totals of those helped or hurt", "<>>>>>");
    TABLE_ROW(table, "", "before", "after", "change", "helped", "hurt");
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        if (comparison->by_cause[cause].shaders > 0)
            add_shift(table, cause_phrases[cause], &comparison->by_cause[cause]);
    }
    end_table(page, 0);
    start_table(page, "Spread", "<>>>>");
    TABLE_ROW(table, "", "least", "median", "mean", "most");
    for (enum outcome outcome = HURT; outcome <= HELPED; outcome++) {
        const struct spread *spread = &comparison->spreads[outcome];

        TABLE_ROW(table, outcome_names[outcome], PERCENT(spread->least), PERCENT(spread->median),
                  PERCENT(spread->mean), PERCENT(spread->most));
    }
    end_table(page, 0);
}

/* The figure; or the status, which says why there is none. */
static struct phrase side_text(const struct row *row, int64_t figure)
{
    struct phrase text = figure_text(figure);

    if (row && !row->shader.has_output)
        snprintf(text.chars, sizeof text.chars, "%s", status_names[row->shader.status]);
    return text;
}

static void add_changes(struct page *page, const char *title, const struct change *changes,
                        size_t count)
{
    struct table *table;

    if (count == 0)
        return;
    table = start_table(page, title, ">>><<");
    TABLE_ROW(table, "before", "after", "change", "why", "shader");
    for (const struct change *c = changes; c < changes + shown(page, count); c++)
        TABLE_ROW(
            table, side_text(c->old_row, c->before).chars, side_text(c->new_row, c->after).chars,
            c->outcome <= HELPED ? PERCENT(c->percent) : "", cause_phrases[c->cause], c->path);
    end_table(page, count);
}

static void add_comparison(struct page *page, const struct report *report)
{
    static const char *const titles[] = {"Hurt", "Helped", "Lost", "Gained", "Unavailable"};
    const struct comparison *comparison = &report->comparison;

    buffer_printf(page->out, "By %s: %s helped, %s hurt, %s lost, %s gained\n",
                  metric_names[comparison->metric], COUNT(comparison->changes[HELPED].count),
                  COUNT(comparison->changes[HURT].count), COUNT(comparison->changes[LOST].count),
                  COUNT(comparison->changes[GAINED].count));
    add_shifts(page, report);
    for (size_t outcome = 0; outcome < LENGTH_OF(titles); outcome++)
        add_changes(page, titles[outcome], comparison->changes[outcome].at,
                    comparison->changes[outcome].count);
}

void text_of_report(struct buffer *out, const struct report *report, struct text_layout layout)
{
    struct page page = {.out = out, .layout = layout};

    add_heading(&page, "Run", &report->run);
    if (report->compares)
        add_heading(&page, "Against run", &report->against);
    add_counts(&page, report);
    if (report->compares)
        add_comparison(&page, report);
    else
        add_run(&page, report);
}

static void add_history(struct page *page, const struct shader_report *report)
{
    struct table *table = start_table(page, "History", "><<>>><");
    size_t count = report->runs.count;

    TABLE_ROW(table, "run", "started", "status", "bytes", "instructions", "change", "label");
    for (size_t i = count; i-- > count - shown(page, count);) {
        const struct row *row = &report->history.rows.at[i];
        const struct run *run = &report->runs.at[i].run;
        int64_t before = i > 0 ? row[-1].values[METRIC_BYTES] : UNKNOWN;

        TABLE_ROW(table, COUNT(run->id), date_text(run->started).chars,
                  status_names[row->shader.status], FIGURE(row->values[METRIC_BYTES]),
                  FIGURE(row->values[METRIC_INSTRUCTIONS]),
                  before == UNKNOWN ? "" : CHANGE(before, row->values[METRIC_BYTES]),
                  run->label ? run->label : "");
    }
    end_table(page, count);
}

static void add_measures(struct page *page, const struct row *row)
{
    struct table *table = start_table(page, NULL, "<>>>");

    TABLE_ROW(table, "", "before", "after", "change");
    TABLE_ROW(table, "bytes", COUNT(row->shader.bytes_in), FIGURE(row->values[METRIC_BYTES]),
              CHANGE(row->shader.bytes_in, row->values[METRIC_BYTES]));
    TABLE_ROW(table, "instructions", FIGURE(row->instructions_in),
              FIGURE(row->values[METRIC_INSTRUCTIONS]),
              CHANGE(row->instructions_in, row->values[METRIC_INSTRUCTIONS]));
    for (int metric = FIRST_COSTLY_METRIC; metric < METRIC_COUNT; metric++)
        TABLE_ROW(table, metric_names[metric], "",
                  row->values[metric] == UNKNOWN ? "unavailable" : COUNT(row->values[metric]), "");
    end_table(page, 0);
}

void text_of_shader(struct buffer *out, const struct shader_report *report,
                    struct text_layout layout)
{
    const struct snapshot *history = &report->history;
    const struct row *row = &history->rows.at[history->rows.count - 1];
    const struct failure *failure = shader_report_failure(report);
    struct page page = {.out = out, .layout = layout};

    messages_add(out, "%s in run %" PRId64 ": %s", row->shader.path, history->entry.run.id,
                 status_names[row->shader.status]);
    messages_add(out, "  from %s%s%s", row->shader.input, row->stage ? ", stage " : "",
                 row->stage ? row->stage : "");
    messages_add(out, "  into %s", history->entry.run.out);
    if (row->pipeline)
        messages_add(out, "  with %s, in %s", row->pipeline->flags, TIME(row->nanoseconds));
    if (row->shader.has_output)
        add_measures(&page, row);
    add_passes(&page, &history->passes);
    add_rules(&page, &history->rules);
    if (failure) {
        buffer_add(out, "\nFailure\n");
        add_failure(&page, failure);
    }
    add_history(&page, report);
}

void text_of_runs(struct buffer *out, const run_list *runs, struct text_layout layout)
{
    struct table table = {.alignment = "><>>>><<"};

    TABLE_ROW(&table, "run", "started", "shaders", "failures", "output", "time", "label", "into");
    for (size_t i = 0; i < runs->count; i++) {
        const struct run *run = &runs->at[i].run;
        const struct run_totals *totals = &runs->at[i].totals;
        char *place = run->shard_count > 1
                          ? format_string("%s (%u/%u)", run->out, run->shard, run->shard_count)
                          : NULL;

        TABLE_ROW(
            &table, COUNT(run->id), date_text(run->started).chars, COUNT(totals->total),
            COUNT(totals->total - totals->counts[STATUS_OPTIMIZED] - totals->counts[STATUS_CACHED]),
            BYTES(totals->bytes_out), run->complete ? TIME(run->nanoseconds) : "interrupted",
            run->label ? run->label : "", place ? place : run->out);
        free(place);
    }
    table_flush(&table, out, layout.width);
}
