/* as_tokens.h: splits assembly text into words. */
#ifndef SPVMILL_SPIRV_AS_TOKENS_H
#define SPVMILL_SPIRV_AS_TOKENS_H

#include <stdbool.h>
#include <stdint.h>

/* At the end of the text, `length` is 0. */
struct token {
    const char *chars;
    uint32_t length;
};

/* The first token in [at, end), past white space and comments. White space or a ';' ends a token,
 * unless it is in quotes or follows a backslash. */
struct token token_scan(const char *at, const char *end);

enum { SCANNER_TOKENS = 256 };

/* Gives the same tokens as token_scan, but finds many at a time. */
struct scanner {
    const char *at, *end; /* what is left after `tokens` */
    uint32_t next, count;
    struct token tokens[SCANNER_TOKENS];
};

static inline void scanner_start(struct scanner *scanner, const char *at, const char *end)
{
    scanner->at = at;
    scanner->end = end;
    scanner->next = scanner->count = 0;
}

void scanner_fill(struct scanner *scanner);

static inline struct token scanner_next(struct scanner *scanner)
{
    if (scanner->next == scanner->count)
        scanner_fill(scanner);
    return scanner->tokens[scanner->next++];
}

/* Whether it is '%' followed by letters, digits and underscores. */
bool token_is_id(struct token token);

/* The line and column of a place in a text, from 1. A column counts UTF-8 characters. */
void token_locate(const char *text, const char *at, uint32_t *line, uint32_t *column);

#endif
