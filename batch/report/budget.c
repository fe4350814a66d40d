/* budget.c: holds each shader to a limit. What cannot be checked never passes. */
#include <inttypes.h>

#include "batch/message.h"
#include "batch/report/report.h"

static enum budget_verdict check_complete(const struct snapshot *snapshot, const char *option)
{
    if (snapshot->entry.run.complete)
        return BUDGET_KEPT;
    say("error: %s cannot check all of run %" PRId64 ", which was interrupted", option,
        snapshot->entry.run.id);
    return BUDGET_UNCHECKED;
}

enum budget_verdict budget_of_growth(const struct report *report, double percent)
{
    const struct comparison *comparison = &report->comparison;
    const char *metric = metric_names[comparison->metric];
    enum budget_verdict verdict = check_complete(&report->run, "--max-growth");

    if (check_complete(&report->against, "--max-growth") != BUDGET_KEPT)
        verdict = BUDGET_UNCHECKED;
    if (comparison->shifts[METRIC_BYTES].shaders == 0) {
        say("error: --max-growth has nothing to compare: no shader has an output in both runs");
        return BUDGET_UNCHECKED;
    }
    for (size_t i = 0; i < comparison->changes[UNAVAILABLE].count; i++) {
        say("%s: error: --max-growth cannot check it: \"%s\" is unavailable in one of the runs",
            comparison->changes[UNAVAILABLE].at[i].path, metric);
        verdict = BUDGET_UNCHECKED;
    }
    for (size_t i = 0; i < comparison->changes[HURT].count; i++) {
        const struct change *change = &comparison->changes[HURT].at[i];

        if (change->percent <= percent)
            break;
        say("%s: error: %s grew from %" PRId64 " to %" PRId64 ", by more than %g%% [max-growth]",
            change->path, metric, change->before, change->after, percent);
        verdict = BUDGET_BROKEN;
    }
    return verdict;
}

enum budget_verdict budget_of_bytes(const struct report *report, int64_t byte_size)
{
    enum budget_verdict verdict = check_complete(&report->run, "--max-bytes");

    if (report->summary.total.outputs == 0) {
        say("error: --max-bytes has nothing to check: the run has no outputs");
        return BUDGET_UNCHECKED;
    }
    for (size_t i = 0; i < report->run.rows.count; i++) {
        const struct row *row = &report->run.rows.at[i];

        if (row->values[METRIC_BYTES] <= byte_size)
            continue;
        say("%s: error: it has %" PRId64 " bytes, more than %" PRId64 " [max-bytes]",
            row->shader.path, row->values[METRIC_BYTES], byte_size);
        verdict = BUDGET_BROKEN;
    }
    return verdict;
}
