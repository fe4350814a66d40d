/* as_tokens.c: the assembler's scanner. */
#include "spirv/as_tokens.h"

#include <string.h>

#include "base/bits.h"

enum { BLOCK = 64 };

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
            at++;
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

/* A bit for each of BLOCK flags, which are 0 or 1. Like index.h, it takes the host to be
 * little-endian. */
static inline uint64_t gather(const uint8_t *flags)
{
    uint64_t bits = 0;

#pragma GCC unroll 8
    for (uint32_t i = 0; i < BLOCK; i += 8) {
        uint64_t eight;

        memcpy(&eight, flags + i, sizeof eight);
        bits |= eight * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}

/* A bit for each place in a block where a token starts or ends, up to the first character that
 * needs token_scan. The loop is plain arithmetic, which compilers turn into vector instructions. */
static inline uint64_t find_edges(const char *block)
{
    uint8_t solid[BLOCK], special[BLOCK], any_special = 0;

    for (uint32_t i = 0; i < BLOCK; i++) {
        char c = block[i];

        solid[i] = (uint8_t)(1 - (c == ' ') - (c == '\n') - (c == '\r') - (c == '\t'));
        special[i] = (uint8_t)((c == ';') + (c == '"') + (c == '\\'));
        any_special |= special[i];
    }
    uint64_t solids = gather(solid), specials = any_special ? gather(special) : 0;
    return (solids ^ solids << 1) & ((specials & (0 - specials)) - 1);
}

void scanner_fill(struct scanner *scanner)
{
    struct token *out = scanner->tokens;
    const char *at = scanner->at;

    do {
        const char *block = at;

        for (uint64_t edges = scanner->end - at >= BLOCK ? find_edges(block) : 0;
             edges & (edges - 1);) {
            uint64_t rest = edges & (edges - 1);
            const char *start = block + bits_lowest(edges);

            at = block + bits_lowest(rest);
            *out++ = (struct token){start, (uint32_t)(at - start)};
            edges = rest & (rest - 1);
        }
        if (at == block) {
            *out = token_scan(at, scanner->end);
            at = out->chars + out->length;
            out++;
        }
    } while (at < scanner->end && out - scanner->tokens <= SCANNER_TOKENS - BLOCK / 2);
    scanner->at = at;
    scanner->next = 0;
    scanner->count = (uint32_t)(out - scanner->tokens);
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
