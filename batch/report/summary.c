/* summary.c: one run's totals, groups, rankings and duplicates. */
#include <stdlib.h>

#include "batch/report/report.h"

static void add_to_group(struct group *group, const struct row *row)
{
    group->shaders++;
    if (row->nanoseconds != UNKNOWN)
        group->nanoseconds += row->nanoseconds;
    if (!row->shader.has_output)
        return;
    group->outputs++;
    group->bytes_in += row->shader.bytes_in;
    group->bytes_out += row->shader.bytes_out;
    if (row->instructions_in != UNKNOWN) {
        group->instructions_in += row->instructions_in;
        group->instructions_out += row->values[METRIC_INSTRUCTIONS];
    }
}

static struct group *find_group(struct summary *summary, group_list *groups, struct id_map *places,
                                const char *name, size_t length)
{
    size_t *place = id_map_put(places, hash_more(0, name, length) | 1);

    if (!*place) {
        LIST_PUSH(groups, (struct group){.name = store_text(&summary->strings, name, length)});
        *place = groups->count;
    }
    return &groups->at[*place - 1];
}

static int larger_group_first(const void *a, const void *b)
{
    const struct group *x = a, *y = b;

    return x->bytes_out != y->bytes_out ? ORDER_OF(y->bytes_out, x->bytes_out)
                                        : strcmp(x->name, y->name);
}

static void find_groups(struct summary *summary, const struct snapshot *snapshot)
{
    struct id_map folders = {0}, stages = {0};

    for (size_t i = 0; i < snapshot->rows.count; i++) {
        const struct row *row = &snapshot->rows.at[i];
        const char *path = row->shader.path, *slash = strrchr(path, '/');
        const char *stage = row->stage ? row->stage : "none";

        add_to_group(&summary->total, row);
        add_to_group(find_group(summary, &summary->folders, &folders, slash ? path : ".",
                                slash ? (size_t)(slash - path) : 1),
                     row);
        add_to_group(find_group(summary, &summary->stages, &stages, stage, strlen(stage)), row);
    }
    LIST_SORT(&summary->folders, larger_group_first);
    LIST_SORT(&summary->stages, larger_group_first);
    free(folders.slots);
    free(stages.slots);
}

static void add_metrics(struct summary *summary, const struct row *row, size_t metric_count)
{
    for (size_t metric = 0; metric < metric_count; metric++) {
        int64_t value = row->values[metric];

        if (value == UNKNOWN)
            summary->unavailable[metric]++;
        else
            summary->sums[metric] += value;
        if (value > summary->maxima[metric])
            summary->maxima[metric] = value;
    }
}

/* Negative if the row has no place in the ranking. */
static double score(const struct row *row, enum ranking ranking)
{
    if (ranking == RANK_SLOWEST)
        return (double)row->nanoseconds;
    if (!row->shader.has_output || row->shader.bytes_in == 0)
        return -1;
    return (double)row->shader.bytes_out / (ranking == RANK_LARGEST ? 1 : row->shader.bytes_in);
}

static int higher_score_first(const void *a, const void *b, void *ranking)
{
    const struct row *x = *(const struct row *const *)a, *y = *(const struct row *const *)b;
    double left = score(x, *(enum ranking *)ranking), right = score(y, *(enum ranking *)ranking);

    return left != right ? ORDER_OF(right, left) : ORDER_OF(x, y);
}

static void keep_best(row_list *list, enum ranking ranking, size_t top)
{
    if (list->count > 0)
        qsort_r(list->at, list->count, sizeof *list->at, higher_score_first, &ranking);
    if (list->count > top)
        list->count = top;
}

/* Only candidates that beat the best so far are ever sorted. */
static row_list rank(const struct snapshot *snapshot, enum ranking ranking, size_t top)
{
    row_list list = {0};
    double bar = -1;

    for (size_t i = 0; i < snapshot->rows.count; i++) {
        if (score(&snapshot->rows.at[i], ranking) > bar)
            LIST_PUSH(&list, &snapshot->rows.at[i]);
        if (list.count / 2 > top) {
            keep_best(&list, ranking, top);
            bar = score(list.at[top - 1], ranking);
        }
    }
    keep_best(&list, ranking, top);
    return list;
}

static int by_output(const void *a, const void *b)
{
    const struct row *x = *(const struct row *const *)a, *y = *(const struct row *const *)b;

    return x->output != y->output ? ORDER_OF(x->output, y->output) : ORDER_OF(x, y);
}

static int more_to_spare_first(const void *a, const void *b)
{
    const struct duplicate *x = a, *y = b;

    return x->spare_bytes != y->spare_bytes ? ORDER_OF(y->spare_bytes, x->spare_bytes)
                                            : ORDER_OF(x->rows[0], y->rows[0]);
}

static void find_duplicates(struct summary *summary, const struct snapshot *snapshot)
{
    const struct row *rows = snapshot->rows.at;
    row_list *shared = &summary->by_output;
    struct id_map counts = {0};

    for (size_t i = 0; i < snapshot->rows.count; i++) {
        if (rows[i].output)
            ++*id_map_put(&counts, (uint64_t)rows[i].output);
    }
    for (size_t i = 0; i < snapshot->rows.count; i++) {
        if (rows[i].output && id_map_get(&counts, (uint64_t)rows[i].output) > 1)
            LIST_PUSH(shared, &rows[i]);
    }
    LIST_SORT(shared, by_output);
    for (size_t i = 0, count; i < shared->count; i += count) {
        count = id_map_get(&counts, (uint64_t)shared->at[i]->output);
        LIST_PUSH(&summary->duplicates,
                  (struct duplicate){&shared->at[i], count,
                                     (int64_t)(count - 1) * shared->at[i]->shader.bytes_out});
    }
    LIST_SORT(&summary->duplicates, more_to_spare_first);
    free(counts.slots);
}

/* A pass has no hits, and a rule no time. */
static int busier_first(const void *a, const void *b)
{
    const struct tally *x = a, *y = b;

    if (x->hits != y->hits)
        return ORDER_OF(y->hits, x->hits);
    return x->nanoseconds != y->nanoseconds ? ORDER_OF(y->nanoseconds, x->nanoseconds)
                                            : strcmp(x->name, y->name);
}

void tallies_sort(struct tallies *tallies)
{
    LIST_SORT(tallies, busier_first);
}

void summary_build(struct summary *summary, struct snapshot *snapshot, size_t top)
{
    for (size_t i = 0; i < snapshot->rows.count; i++) {
        const struct row *row = &snapshot->rows.at[i];

        if (row->shader.has_output)
            add_metrics(summary, row, snapshot->metric_count);
        if (!row->shader.computed && row->nanoseconds != UNKNOWN) {
            summary->hits++;
            summary->nanoseconds_saved += row->nanoseconds;
        }
    }
    find_groups(summary, snapshot);
    for (enum ranking ranking = 0; ranking < RANKING_COUNT; ranking++)
        summary->rankings[ranking] = rank(snapshot, ranking, top);
    find_duplicates(summary, snapshot);
    tallies_sort(&snapshot->passes);
    tallies_sort(&snapshot->rules);
}

void summary_free(struct summary *summary)
{
    for (enum ranking ranking = 0; ranking < RANKING_COUNT; ranking++)
        free(summary->rankings[ranking].at);
    free(summary->folders.at);
    free(summary->stages.at);
    free(summary->duplicates.at);
    free(summary->by_output.at);
    string_list_free(&summary->strings.chunks);
}
