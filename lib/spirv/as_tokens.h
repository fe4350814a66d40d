/* as_tokens.h: splits assembly text into words. */
#ifndef SPVMILL_SPIRV_AS_TOKENS_H
#define SPVMILL_SPIRV_AS_TOKENS_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* At the end of the text, `length` is 0. */
struct token {
    const char *chars;
    uint32_t length;
};

/* The first token in [at, end), past white space and comments. White space or a ';' ends a token,
 * unless it is in quotes or follows a backslash. */
struct token token_scan(const char *at, const char *end);

enum { SCANNER_TOKENS = 512 };

/* Gives the same tokens as token_scan, but finds many at a time. */
struct scanner {
    const char *end; /* of the text */
    const struct token *last;
    struct token tokens[SCANNER_TOKENS];
};

/* Starts `tokens` anew, with `first` and at least one more. Returns the first. */
const struct token *scanner_fill(struct scanner *scanner, struct token first);

/* Both return a token that is good, as is the one after it, until the next call. */

static inline const struct token *scanner_start(struct scanner *scanner, const char *at,
                                                const char *end)
{
    scanner->end = end;
    return scanner_fill(scanner, token_scan(at, end));
}

static inline const struct token *scanner_next(struct scanner *scanner, const struct token *token)
{
    return ++token != scanner->last ? token : scanner_fill(scanner, *token);
}

/* The number in an id of up to 7 digits that does not start with 0; otherwise 0. Reads 8 characters
 * whatever the length, so as not to branch on it. */
static inline uint32_t token_short_id(struct token token)
{
    const uint64_t each = UINT64_C(0x0101010101010101);
    uint64_t chunk;

    memcpy(&chunk, token.chars, sizeof chunk);
    uint32_t start = (uint16_t)((uint16_t)chunk << 8 | (uint16_t)chunk >> 8);
    if (start - ('%' << 8 | '1') > 8 || token.length - 2 > 6)
        return 0;
    chunk = (chunk ^ ('0' * each << 8 | '%')) << 8 * (8 - token.length);
    if ((chunk | (chunk + 6 * each)) & 0xF0 * each)
        return 0;
    chunk = (chunk * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    chunk = (chunk * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return (uint32_t)(chunk * (UINT64_C(10000) << 32 | 1) >> 32);
}

/* Whether it is '%' followed by letters, digits and underscores. */
bool token_is_id(struct token token);

/* The line and column of a place in a text, from 1. A column counts UTF-8 characters. */
void token_locate(const char *text, const char *at, uint32_t *line, uint32_t *column);

#endif
