/* html.c: puts the page's style, its script and the report's JSON into one file. */
#include "batch/report/report.h"

static const unsigned char page[] = {
#include "page.html.inc"
    0};
static const unsigned char style[] = {
#include "page.css.inc"
    0};
static const unsigned char script[] = {
#include "page.js.inc"
    0};

/* Appends the page up to `mark`, and returns what follows that. */
static const char *add_until(struct buffer *out, const char *rest, const char *mark)
{
    const char *end = strstr(rest, mark);

    buffer_append(out, rest, (size_t)(end - rest));
    return end + strlen(mark);
}

/* With no "<" left, nothing in the data can end its element or open a comment. */
static void add_data(struct buffer *out, const struct report *report)
{
    struct buffer json = {0};
    const char *rest;

    json_of_report(&json, report, true);
    for (rest = json.bytes; strchr(rest, '<');) {
        rest = add_until(out, rest, "<");
        buffer_add(out, "\\u003c");
    }
    buffer_add(out, rest);
    buffer_free(&json);
}

void html_of_report(struct buffer *out, const struct report *report)
{
    const char *rest = add_until(out, (const char *)page, "@STYLE@");

    buffer_add(out, (const char *)style);
    rest = add_until(out, rest, "@DATA@");
    add_data(out, report);
    rest = add_until(out, rest, "@SCRIPT@");
    buffer_add(out, (const char *)script);
    buffer_add(out, rest);
}
