/* shader.c: finds one shader of a run, and its rows in the runs before. */
#include <stdlib.h>

#include "batch/message.h"
#include "batch/report/report.h"
#include "util/path.h"

/* A manifest may make many outputs of one input. */
static const char *find_by_input(const shader_list *shaders, const char *input)
{
    const char *first = NULL;
    size_t count = 0;

    for (size_t i = 0; i < shaders->count; i++) {
        if (strcmp(shaders->at[i].input, input) == 0 && count++ == 0)
            first = shaders->at[i].path;
    }
    if (count > 1)
        say("%s: warning: it has %zu outputs, of which this is %s; name another to see that one",
            input, count, first);
    return first;
}

/* `name` is a path below the run's folder, or else that of the output file or of the input. */
static const char *find_path(const shader_list *shaders, const char *out, const char *name)
{
    char *confined = path_confine(name), *resolved = path_resolve(name);
    const char *outputs[] = {confined, resolved ? path_below(out, resolved) : NULL};
    const char *found = NULL;

    for (size_t n = 0; n < LENGTH_OF(outputs); n++) {
        for (size_t i = 0; !found && outputs[n] && i < shaders->count; i++) {
            if (strcmp(shaders->at[i].path, outputs[n]) == 0)
                found = shaders->at[i].path;
        }
    }
    free(confined);
    free(resolved);
    return found ? found : find_by_input(shaders, name);
}

bool shader_report_load(struct shader_report *report, struct cache *cache, int64_t run,
                        const char *name)
{
    struct snapshot *history = &report->history;
    shader_list shaders = {0};
    past_list past = {0};
    const char *path;

    if (!cache_get_run(cache, run, &history->entry.run, &history->strings))
        return false;
    cache_get_shaders(cache, run, &shaders, &history->strings);
    shaders_sort(&shaders);
    path = find_path(&shaders, history->entry.run.out, name);
    if (path)
        cache_get_past(cache, run, path, &past, &history->strings);
    for (size_t i = 0; i < past.count; i++) {
        struct run_entry entry = {0};

        cache_get_run(cache, past.at[i].run, &entry.run, &history->strings);
        LIST_PUSH(&report->runs, entry);
        snapshot_add(history, cache, &past.at[i].shader, i + 1 == past.count);
    }
    snapshot_find_failures(history, cache);
    tallies_sort(&history->rules);
    free(shaders.at);
    free(past.at);
    return report->runs.count > 0;
}

const struct failure *shader_report_failure(const struct shader_report *report)
{
    const struct snapshot *history = &report->history;
    size_t count = history->failures.count;

    return count > 0 &&
                   history->failures.at[count - 1].row == &history->rows.at[history->rows.count - 1]
               ? &history->failures.at[count - 1]
               : NULL;
}
