/* message.h: what the program says, with users' text kept from acting on a terminal.
 *
 * Messages about a module are kept as text without its name, so that a verdict from the cache can
 * be repeated for another file. Each is a line; an indented line continues the one before it.
 */
#ifndef SPVMILL_BATCH_MESSAGE_H
#define SPVMILL_BATCH_MESSAGE_H

#include <stdio.h>

#include "spvmill.h"
#include "util/memory.h"

/* Appends `text`, with \xNN for each byte of a control character and each that is not UTF-8. */
void add_printable(struct buffer *out, const char *text, size_t length);

/* Prints "spvmill: " and the line, made printable, to stderr. */
FORMAT_AT(1) void say(const char *format, ...);

/* The same for "FILE: error: CAUSE". `file` may be NULL. */
FORMAT_AT(2) void say_error(const char *file, const char *format, ...);

/* Whether `error`, from writing `path`, is 0. If not it says why. */
bool was_written(const char *path, int error);

/* Prints the line, made printable, to stdout. */
FORMAT_AT(1) void print_line(const char *format, ...);

/* Prints several lines, with the tabs and, if `colored`, the colours that they hold. */
void print_listing(FILE *stream, const char *text, size_t length, bool colored);

const char *severity_name(spvmill_severity severity);

FORMAT_AT(2) void messages_add(struct buffer *messages, const char *format, ...);
void messages_add_diagnostics(struct buffer *messages, const spvmill_diagnostic *list,
                              size_t count);

/* Appends the messages of `from`, each error as a warning. */
void messages_add_as_warnings(struct buffer *messages, const char *from);
void messages_print(const char *file, const char *messages);

/* Prints the diagnostics of the last call on `ctx`. */
void diagnostics_print(const char *file, const spvmill_context *ctx);

struct size_text {
    char chars[16];
};

/* Such as "12.3 MB". */
struct size_text size_text(uint64_t byte_size);

#endif
