/* records.c: writes lists of shaders, changes and runs as CSV or JSON. */
#include "batch/report/records.h"

#include "batch/json_output.h"
#include "batch/message.h"

struct writer {
    struct buffer *out;
    enum record_style style;
    bool names_only; /* this record is the header */
    size_t records, columns;
};

/* RFC 4180, with an apostrophe before whatever a spreadsheet would take for a formula. */
static void add_csv_text(struct buffer *out, const char *text)
{
    buffer_add(out, "\"");
    if (strcspn(text + strspn(text, " "), "=+-@'") == 0 && text[strspn(text, " ")])
        buffer_add(out, "'");
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1) {
        add_printable(out, text, (size_t)(quote - text));
        buffer_add(out, "\"\"");
    }
    add_printable(out, text, strlen(text));
    buffer_add(out, "\"");
}

/* Returns whether the value is to follow. */
static bool start_column(struct writer *w, const char *name)
{
    if (w->columns++ > 0)
        buffer_add(w->out, w->style == RECORDS_JSON ? ", " : ",");
    if (w->style == RECORDS_JSON || w->names_only) {
        const char *quote = w->style == RECORDS_CSV ? "" : "\"";

        buffer_add(w->out, quote);
        buffer_add(w->out, name);
        buffer_add(w->out, w->names_only ? quote : "\": ");
    }
    return !w->names_only;
}

static void put_text(struct writer *w, const char *name, const char *text)
{
    if (!start_column(w, name))
        return;
    if (w->style != RECORDS_CSV)
        add_json(w->out, json_text(text));
    else if (text)
        add_csv_text(w->out, text);
}

/* A word of ours, or NULL: nothing in it needs escaping. */
static void put_word(struct writer *w, const char *name, const char *word)
{
    const char *quote = w->style == RECORDS_CSV || !word ? "" : "\"";

    if (!start_column(w, name))
        return;
    buffer_add(w->out, quote);
    buffer_add(w->out, word ? word : w->style == RECORDS_CSV ? "" : "null");
    buffer_add(w->out, quote);
}

static void put_figure(struct writer *w, const char *name, int64_t figure)
{
    if (figure == UNKNOWN)
        put_word(w, name, NULL);
    else if (start_column(w, name))
        buffer_add_number(w->out, figure);
}

static void put_truth(struct writer *w, const char *name, bool truth)
{
    if (start_column(w, name))
        buffer_add(w->out, truth ? "true" : "false");
}

static void end_record(struct writer *w)
{
    static const char *const ends[] = {"\r\n", "}", "]"};

    if (w->records > 0)
        buffer_add(w->out, ends[w->style]);
}

static void start_record(struct writer *w)
{
    end_record(w);
    if (w->style != RECORDS_CSV) {
        buffer_add(w->out, w->records > 0 ? ",\n" : "\n");
        buffer_add(w->out, w->style == RECORDS_JSON ? "{" : "[");
    }
    w->names_only = w->records++ == 0 && w->style != RECORDS_JSON;
    w->columns = 0;
}

/* Returns whether the list needs a header, which is made by writing any record. */
static bool start_list(struct writer *w, struct buffer *out, enum record_style style)
{
    *w = (struct writer){.out = out, .style = style};
    if (style != RECORDS_CSV)
        buffer_add(out, "[");
    return style != RECORDS_JSON;
}

static void end_list(struct writer *w)
{
    end_record(w);
    if (w->style != RECORDS_CSV)
        buffer_add(w->out, "]");
}

static void put_measures(struct writer *w, const struct row *row, size_t metric_count)
{
    put_word(w, "status", status_names[row->shader.status]);
    put_text(w, "stage", row->stage);
    put_figure(w, "nanoseconds", row->nanoseconds);
    put_figure(w, "bytes_in", row->shader.bytes_in);
    for (size_t metric = 0; metric < metric_count; metric++) {
        if (metric == METRIC_INSTRUCTIONS)
            put_figure(w, "instructions_in", row->instructions_in);
        put_figure(w, metric_names[metric], row->values[metric]);
    }
}

static void put_shader(struct writer *w, const struct row *row, size_t metric_count)
{
    start_record(w);
    put_text(w, "path", row->shader.path);
    put_measures(w, row, metric_count);
}

void records_of_shaders(struct buffer *out, enum record_style style, const struct snapshot *run)
{
    struct writer w;

    if (start_list(&w, out, style))
        put_shader(&w, &(struct row){0}, run->metric_count);
    for (size_t i = 0; i < run->rows.count; i++)
        put_shader(&w, &run->rows.at[i], run->metric_count);
    end_list(&w);
}

static const char *status_of(const struct row *row)
{
    return row ? status_names[row->shader.status] : NULL;
}

static void put_change(struct writer *w, const struct change *change)
{
    start_record(w);
    put_text(w, "path", change->path);
    put_word(w, "outcome", outcome_names[change->outcome]);
    put_word(w, "cause", cause_names[change->cause]);
    put_figure(w, "before", change->before);
    put_figure(w, "after", change->after);
    put_word(w, "status_before", status_of(change->old_row));
    put_word(w, "status_after", status_of(change->new_row));
}

void records_of_changes(struct buffer *out, enum record_style style,
                        const struct comparison *comparison)
{
    struct writer w;

    if (start_list(&w, out, style))
        put_change(&w, &(struct change){0});
    for (size_t outcome = 0; outcome < LENGTH_OF(comparison->changes); outcome++) {
        for (size_t i = 0; i < comparison->changes[outcome].count; i++)
            put_change(&w, &comparison->changes[outcome].at[i]);
    }
    end_list(&w);
}

static void start_run(struct writer *w, const struct run *run)
{
    start_record(w);
    put_figure(w, "run", run->id);
    put_text(w, "label", run->label);
    put_figure(w, "started", run->started);
}

static void put_run(struct writer *w, const struct run_entry *entry)
{
    start_run(w, &entry->run);
    put_text(w, "out", entry->run.out);
    put_figure(w, "shard", entry->run.shard);
    put_figure(w, "shard_count", entry->run.shard_count);
    put_truth(w, "complete", entry->run.complete);
    put_figure(w, "nanoseconds", (int64_t)entry->run.nanoseconds);
    put_figure(w, "total", (int64_t)entry->totals.total);
    for (int status = 0; status < STATUS_COUNT; status++)
        put_figure(w, status_names[status], (int64_t)entry->totals.counts[status]);
    put_figure(w, "written", (int64_t)entry->run.written);
    put_figure(w, "bytes_in", (int64_t)entry->totals.bytes_in);
    put_figure(w, "bytes_out", (int64_t)entry->totals.bytes_out);
}

void records_of_runs(struct buffer *out, enum record_style style, const run_list *runs)
{
    struct writer w;

    if (start_list(&w, out, style))
        put_run(&w, &(struct run_entry){0});
    for (size_t i = 0; i < runs->count; i++)
        put_run(&w, &runs->at[i]);
    end_list(&w);
}

static void put_past(struct writer *w, const struct run *run, const struct row *row)
{
    start_run(w, run);
    put_text(w, "flags", row->pipeline ? row->pipeline->flags : NULL);
    put_measures(w, row, METRIC_COUNT);
}

void records_of_history(struct buffer *out, enum record_style style,
                        const struct shader_report *report)
{
    struct writer w;

    if (start_list(&w, out, style))
        put_past(&w, &(struct run){0}, &(struct row){0});
    for (size_t i = 0; i < report->runs.count; i++)
        put_past(&w, &report->runs.at[i].run, &report->history.rows.at[i]);
    end_list(&w);
}

void csv_of_report(struct buffer *out, const struct report *report)
{
    if (report->compares)
        records_of_changes(out, RECORDS_CSV, &report->comparison);
    else
        records_of_shaders(out, RECORDS_CSV, &report->run);
}

void csv_of_shader(struct buffer *out, const struct shader_report *report)
{
    records_of_history(out, RECORDS_CSV, report);
}

void csv_of_runs(struct buffer *out, const run_list *runs)
{
    records_of_runs(out, RECORDS_CSV, runs);
}
