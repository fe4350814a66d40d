/* table.h: figures as people read them, in aligned columns that fit a terminal. */
#ifndef SPVMILL_BATCH_REPORT_TABLE_H
#define SPVMILL_BATCH_REPORT_TABLE_H

#include <stdint.h>

#include "util/memory.h"

struct phrase {
    char chars[32];
};

struct phrase count_text(int64_t number);     /* "12,345" */
struct phrase figure_text(int64_t figure);    /* the same, or "-" for UNKNOWN */
struct phrase bytes_text(int64_t figure);     /* "12.3 kB", or "-" */
struct phrase time_text(int64_t nanoseconds); /* "12.3 ms", or "-" */
struct phrase percent_text(double percent);   /* "+1.2%", or "-" if it is not finite */
struct phrase date_text(int64_t seconds);     /* in local time */

enum { TABLE_MAX_COLUMNS = 10 };

struct table {
    const char *alignment; /* '<' or '>' for each column */
    string_list cells;
};

/* A string for each column, which may be users' text. The first row is the heading. */
#define TABLE_ROW(table, ...) table_add_row(table, (const char *const[]){__VA_ARGS__})
void table_add_row(struct table *table, const char *const *cells);

/* Appends the table and empties it. Unless `width` is 0, a cell of the last column loses its middle
 * if its line would be wider. */
void table_flush(struct table *table, struct buffer *out, size_t width);

#endif
