/* as_tokens.c: the assembler's scanner. */
#include "spirv/as_tokens.h"

#include <string.h>

enum char_class { ORDINARY, SPACE, COMMENT, QUOTE, ESCAPE };

static const uint8_t classes[256] = {
    [' '] = SPACE,   ['\t'] = SPACE, ['\n'] = SPACE,  ['\r'] = SPACE,
    [';'] = COMMENT, ['"'] = QUOTE,  ['\\'] = ESCAPE,
};

static enum char_class class_of(const char *at)
{
    return classes[(unsigned char)*at];
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end) {
        if (class_of(at) == SPACE) {
            /* Most of a listing's white space is indentation. */
            for (at++; end - at >= 4 && memcmp(at, "    ", 4) == 0;)
                at += 4;
        } else if (*at == ';') {
            at = memchr(at, '\n', (size_t)(end - at));
            if (!at)
                return end;
        } else {
            break;
        }
    }
    return at;
}

struct token token_scan(const char *at, const char *end)
{
    const char *start = at = skip_blanks(at, end);

    for (bool quoted = false;; at++) {
        while (at < end && class_of(at) == ORDINARY)
            at++;
        if (at == end || (!quoted && class_of(at) <= COMMENT))
            return (struct token){start, (uint32_t)(at - start)};
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\' && at + 1 < end)
            at++;
    }
}

bool token_is_id(struct token token)
{
    for (uint32_t i = 1; i < token.length; i++) {
        uint32_t c = (unsigned char)token.chars[i];

        if (c - '0' >= 10 && (c | 0x20) - 'a' >= 26 && c != '_')
            return false;
    }
    return token.length > 1 && token.chars[0] == '%';
}

void token_locate(const char *text, const char *at, uint32_t *line, uint32_t *column)
{
    *line = *column = 1;
    for (; text < at; text++) {
        *column += (*text & 0xC0) != 0x80;
        if (*text == '\n') {
            ++*line;
            *column = 1;
        }
    }
}
