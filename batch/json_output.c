/* json_output.c: makes JSON of any bytes, and writes it in ASCII. */
#include "batch/json_output.h"

#include <string.h>

#include "batch/message.h"

json_t *json_text(const char *text)
{
    struct buffer safe = {0};
    json_t *string = text ? json_string(text) : json_null();

    if (string)
        return string;
    add_printable(&safe, text, strlen(text));
    string = allocated(json_string(safe.bytes));
    buffer_free(&safe);
    return string;
}

static int add_json_piece(const char *piece, size_t size, void *out)
{
    buffer_append(out, piece, size);
    return 0;
}

void add_json(struct buffer *out, json_t *value)
{
    size_t flags = JSON_ENSURE_ASCII | JSON_ENCODE_ANY | JSON_REAL_PRECISION(12);

    need_memory(json_dump_callback(allocated(value), add_json_piece, out, flags) == 0);
    json_decref(value);
}

void print_json(json_t *value)
{
    json_dumpf(allocated(value), stdout, JSON_ENSURE_ASCII);
    putchar('\n');
    json_decref(value);
}
