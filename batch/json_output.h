/* json_output.h: what the commands that print JSON share. */
#ifndef SPVMILL_BATCH_JSON_OUTPUT_H
#define SPVMILL_BATCH_JSON_OUTPUT_H

#include <jansson.h>

#include "util/memory.h"

/* A JSON string, in which bytes that are not UTF-8 read \xNN; or null for NULL. */
json_t *json_text(const char *text);

/* Appends a value, and releases it. */
void add_json(struct buffer *out, json_t *value);

/* Prints a value to stdout, and releases it. */
void print_json(json_t *value);

#endif
