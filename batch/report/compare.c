/* compare.c: pairs two runs' shaders by path, and finds what changed and why. */
#include <math.h>
#include <stdlib.h>

#include "batch/report/report.h"

const char *const outcome_names[OUTCOME_COUNT] = {
    "hurt", "helped", "lost", "gained", "unavailable", "unchanged",
};

const char *const cause_names[CAUSE_COUNT] = {
    "input", "flags", "spvmill", "new", "removed", "other",
};

double percent_change(int64_t before, int64_t after)
{
    if (before == 0)
        return after == 0 ? 0 : INFINITY;
    return (double)(after - before) * 100 / (double)before;
}

static enum cause find_cause(const struct row *old_row, const struct row *new_row)
{
    if (!old_row || !new_row)
        return old_row ? CAUSE_REMOVED : CAUSE_NEW;
    if (!old_row->pipeline || !new_row->pipeline)
        return CAUSE_OTHER;
    if (!hash_equal(old_row->input_hash, new_row->input_hash))
        return CAUSE_INPUT;
    if (old_row->pipeline->id == new_row->pipeline->id)
        return CAUSE_OTHER;
    /* With the same words and the same build, a file that a flag names has changed. */
    return strcmp(old_row->pipeline->flags, new_row->pipeline->flags) == 0 &&
                   strcmp(old_row->pipeline->build, new_row->pipeline->build) != 0
               ? CAUSE_BUILD
               : CAUSE_FLAGS;
}

/* An output with no id is the input, copied through. */
static bool have_equal_outputs(const struct row *a, const struct row *b)
{
    return a->output == b->output && a->shader.bytes_out == b->shader.bytes_out &&
           (a->output || hash_equal(a->input_hash, b->input_hash));
}

static enum outcome find_outcome(const struct change *change)
{
    const struct row *old_row = change->old_row, *new_row = change->new_row;
    bool had = old_row && old_row->shader.has_output, has = new_row && new_row->shader.has_output;

    if (had != has)
        return had ? LOST : GAINED;
    if (!has || have_equal_outputs(old_row, new_row))
        return UNCHANGED;
    if (change->before == UNKNOWN || change->after == UNKNOWN)
        return UNAVAILABLE;
    return change->after == change->before  ? UNCHANGED
           : change->after > change->before ? HURT
                                            : HELPED;
}

static void add_to_shift(struct shift *shift, int64_t before, int64_t after)
{
    if (before == UNKNOWN || after == UNKNOWN)
        return;
    shift->shaders++;
    shift->before += before;
    shift->after += after;
    shift->helped += after < before;
    shift->hurt += after > before;
}

static void add_pair(struct comparison *comparison, const struct row *old_row,
                     const struct row *new_row)
{
    struct change change = {.path = (new_row ? new_row : old_row)->shader.path,
                            .old_row = old_row,
                            .new_row = new_row,
                            .before = old_row ? old_row->values[comparison->metric] : UNKNOWN,
                            .after = new_row ? new_row->values[comparison->metric] : UNKNOWN};

    for (int metric = 0; old_row && new_row && metric < METRIC_COUNT; metric++)
        add_to_shift(&comparison->shifts[metric], old_row->values[metric], new_row->values[metric]);
    change.outcome = find_outcome(&change);
    if (change.outcome == UNCHANGED)
        return;
    change.cause = find_cause(old_row, new_row);
    if (change.outcome <= HELPED) {
        change.percent = percent_change(change.before, change.after);
        add_to_shift(&comparison->by_cause[change.cause], change.before, change.after);
    }
    LIST_PUSH(&comparison->changes[change.outcome], change);
}

static int greater_change_first(const void *a, const void *b)
{
    const struct change *x = a, *y = b;

    return x->percent != y->percent ? ORDER_OF(fabs(y->percent), fabs(x->percent))
                                    : strcmp(x->path, y->path);
}

/* Of sorted changes. Growth from 0 is no percentage, and is left out; NaN if nothing is left. */
static struct spread find_spread(const struct change *changes, size_t count)
{
    double sum = 0;

    for (; count > 0 && isinf(changes->percent); count--)
        changes++;
    if (count == 0)
        return (struct spread){NAN, NAN, NAN, NAN};
    for (size_t i = 0; i < count; i++)
        sum += changes[i].percent;
    return (struct spread){
        .least = changes[count - 1].percent,
        .median = (changes[(count - 1) / 2].percent + changes[count / 2].percent) / 2,
        .mean = sum / (double)count,
        .most = changes[0].percent,
    };
}

void comparison_build(struct comparison *comparison, const struct snapshot *old_run,
                      const struct snapshot *new_run, enum metric metric)
{
    const struct row *olds = old_run->rows.at, *news = new_run->rows.at;

    comparison->metric = metric;
    for (size_t o = 0, n = 0; o < old_run->rows.count || n < new_run->rows.count;) {
        int order = o == old_run->rows.count   ? 1
                    : n == new_run->rows.count ? -1
                                               : strcmp(olds[o].shader.path, news[n].shader.path);

        add_pair(comparison, order <= 0 ? &olds[o++] : NULL, order >= 0 ? &news[n++] : NULL);
    }
    for (enum outcome outcome = HURT; outcome <= HELPED; outcome++) {
        LIST_SORT(&comparison->changes[outcome], greater_change_first);
        comparison->spreads[outcome] =
            find_spread(comparison->changes[outcome].at, comparison->changes[outcome].count);
    }
}

void comparison_free(struct comparison *comparison)
{
    for (size_t outcome = 0; outcome < LENGTH_OF(comparison->changes); outcome++)
        free(comparison->changes[outcome].at);
}
