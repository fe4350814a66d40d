/* records.h: the columns of a report's long lists, written once for both CSV and JSON.
 *
 * A list may have 100,000 records, so they go straight to text instead of into a tree of values.
 */
#ifndef SPVMILL_BATCH_REPORT_RECORDS_H
#define SPVMILL_BATCH_REPORT_RECORDS_H

#include "batch/report/report.h"

enum record_style {
    RECORDS_CSV,
    RECORDS_JSON,         /* an array of objects */
    RECORDS_COMPACT_JSON, /* an array of arrays, the first of which names the columns */
};

/* Each appends a whole list. */
void records_of_shaders(struct buffer *out, enum record_style style, const struct snapshot *run);
void records_of_changes(struct buffer *out, enum record_style style,
                        const struct comparison *comparison);
void records_of_runs(struct buffer *out, enum record_style style, const run_list *runs);
void records_of_history(struct buffer *out, enum record_style style,
                        const struct shader_report *report);

#endif
