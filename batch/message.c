/* message.c: formats diagnostics and makes text safe to print. */
#include "batch/message.h"

#include <stdlib.h>
#include <string.h>

#include "util/file.h"

/* The length of the character at `s`, or 0 if it is a control character or is not UTF-8. */
static size_t printable_length(const unsigned char *s, size_t room)
{
    static const uint32_t least[] = {0, 0, 0xA0, 0x800, 0x10000};
    size_t length = s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;
    uint32_t code = s[0] & (0xFFu >> (length + 1));

    if (s[0] < 0x80)
        return s[0] >= ' ' && s[0] != 0x7F;
    if (s[0] < 0xC0 || s[0] > 0xF4 || length > room)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((s[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (s[i] & 0x3Fu);
    }
    if (code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return 0;
    return length;
}

void add_printable(struct buffer *out, const char *text, size_t length)
{
    const unsigned char *bytes = (const unsigned char *)text;
    size_t start = 0, at = 0;

    while (at < length) {
        size_t step = printable_length(bytes + at, length - at);

        if (step > 0) {
            at += step;
            continue;
        }
        buffer_append(out, text + start, at - start);
        buffer_printf(out, "\\x%02x", bytes[at]);
        start = ++at;
    }
    buffer_append(out, text + start, at - start);
}

static void add_line(struct buffer *out, const char *format, va_list args)
{
    struct buffer raw = {0};

    buffer_vprintf(&raw, format, args);
    add_printable(out, raw.bytes, raw.size);
    buffer_add(out, "\n");
    buffer_free(&raw);
}

static void put_line(FILE *stream, const char *prefix, const char *format, va_list args)
{
    struct buffer line = {0};

    buffer_add(&line, prefix);
    add_line(&line, format, args);
    fputs(line.bytes, stream);
    buffer_free(&line);
}

void say(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    put_line(stderr, "spvmill: ", format, args);
    va_end(args);
}

void say_error(const char *file, const char *format, ...)
{
    struct buffer cause = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&cause, format, args);
    va_end(args);
    say("%s%serror: %s", file ? file : "", file ? ": " : "", cause.bytes);
    buffer_free(&cause);
}

bool was_written(const char *path, int error)
{
    if (error)
        say_error(path, "cannot write it: %s", file_error(error));
    return !error;
}

void print_line(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    put_line(stdout, "", format, args);
    va_end(args);
}

/* How many bytes at `at`, in a string, are a line end, a tab or a colour that may pass. */
static size_t layout_length(const char *at, bool in_color)
{
    size_t end;

    if (*at == '\n' || *at == '\t')
        return 1;
    if (!in_color || at[0] != '\033' || at[1] != '[')
        return 0;
    end = 2 + strspn(at + 2, "0123456789;");
    return at[end] == 'm' ? end + 1 : 0;
}

void print_listing(FILE *stream, const char *text, size_t length, bool colored)
{
    struct buffer safe = {0};
    size_t start = 0;
    bool quoted = false, escaped = false;

    for (size_t at = 0; at < length;) {
        /* What is between quotes comes from the module, so a colour there is not ours. */
        size_t layout = layout_length(text + at, colored && !quoted);

        quoted ^= text[at] == '"' && !escaped;
        escaped = text[at] == '\\' && !escaped;
        if (layout == 0) {
            at++;
            continue;
        }
        add_printable(&safe, text + start, at - start);
        buffer_append(&safe, text + at, layout);
        start = at += layout;
    }
    add_printable(&safe, text + start, length - start);
    fputs(safe.bytes, stream);
    buffer_free(&safe);
}

void messages_add(struct buffer *messages, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    add_line(messages, format, args);
    va_end(args);
}

const char *severity_name(spvmill_severity severity)
{
    return severity == SPVMILL_ERROR ? "error" : severity == SPVMILL_WARNING ? "warning" : "note";
}

void messages_add_diagnostics(struct buffer *messages, const spvmill_diagnostic *list, size_t count)
{
    for (const spvmill_diagnostic *d = list; count-- > 0; d++) {
        if (d->word != SPVMILL_NO_WORD)
            buffer_printf(messages, "word %zu: ", d->word);
        else if (!d->file && d->line > 0)
            buffer_printf(messages, "line %u, column %u: ", d->line, d->column);
        messages_add(messages, "%s: %s [%s]", severity_name(d->severity), d->message, d->rule);
        if (d->instruction)
            messages_add(messages, "    %s", d->instruction);
        if (d->file && d->column > 0)
            messages_add(messages, "    at %s:%u:%u", d->file, d->line, d->column);
        else if (d->file)
            messages_add(messages, "    at %s:%u", d->file, d->line);
    }
}

static const char *next_line(const char *line)
{
    const char *end = strchrnul(line, '\n');

    return *end ? end + 1 : end;
}

void messages_add_as_warnings(struct buffer *messages, const char *from)
{
    static const char error[] = "error: ";

    for (const char *line = from, *end; *line; line = end) {
        const char *word;

        end = next_line(line);
        word = *line == ' ' ? NULL : memmem(line, (size_t)(end - line), error, strlen(error));
        if (word) {
            buffer_printf(messages, "%.*swarning: ", (int)(word - line), line);
            line = word + strlen(error);
        }
        buffer_append(messages, line, (size_t)(end - line));
    }
}

void messages_print(const char *file, const char *messages)
{
    struct buffer text = {0};

    if (!messages || !*messages)
        return;
    for (const char *line = messages; *line; line = next_line(line)) {
        if (*line != ' ') {
            buffer_add(&text, "spvmill: ");
            add_printable(&text, file, strlen(file));
            buffer_add(&text, ": ");
        }
        add_printable(&text, line, strcspn(line, "\n"));
        buffer_add(&text, "\n");
    }
    fputs(text.bytes, stderr);
    buffer_free(&text);
}

void diagnostics_print(const char *file, const spvmill_context *ctx)
{
    struct buffer messages = {0};
    size_t count;
    const spvmill_diagnostic *list = spvmill_diagnostics(ctx, &count);

    messages_add_diagnostics(&messages, list, count);
    messages_print(file, messages.bytes);
    buffer_free(&messages);
}

struct size_text size_text(uint64_t byte_size)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    struct size_text text;
    double amount = (double)byte_size;
    size_t unit = 0;

    for (; amount >= 999.95 && unit + 1 < LENGTH_OF(units); unit++)
        amount /= 1000;
    snprintf(text.chars, sizeof text.chars, "%.*f %s", unit > 0, amount, units[unit]);
    return text;
}
