/* as_tokens.c: the assembler's scanner. */
#include "spirv/as_tokens.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

/* A bit for each character of a block. */
struct marks {
    uint64_t blanks, specials; /* the latter need token_scan */
};

#ifdef __SSE2__
static inline __m128i either(__m128i chars, char a, char b)
{
    return _mm_or_si128(_mm_cmpeq_epi8(chars, _mm_set1_epi8(a)),
                        _mm_cmpeq_epi8(chars, _mm_set1_epi8(b)));
}

static inline struct marks mark_block(const char *block)
{
    struct marks marks = {0};

    for (uint32_t i = 0; i < BLOCK; i += sizeof(__m128i)) {
        __m128i chars = _mm_loadu_si128((const __m128i *)(block + i));
        __m128i blanks = _mm_or_si128(either(chars, ' ', '\n'), either(chars, '\r', '\t'));
        __m128i specials = _mm_or_si128(either(chars, ';', '"'), either(chars, '\\', '\\'));

        marks.blanks |= (uint64_t)(uint32_t)_mm_movemask_epi8(blanks) << i;
        marks.specials |= (uint64_t)(uint32_t)_mm_movemask_epi8(specials) << i;
    }
    return marks;
}
#else
static inline struct marks mark_block(const char *block)
{
    struct marks marks = {0};

    for (uint32_t i = 0; i < BLOCK; i++) {
        marks.blanks |= (uint64_t)(class_of(block + i) == SPACE) << i;
        marks.specials |= (uint64_t)(class_of(block + i) > SPACE) << i;
    }
    return marks;
}
#endif

/* By byte: the number of its set bits, then their positions, lowest first. */
/* clang-format off */
#define ROWS_2(n, ...)   {n, __VA_ARGS__},        {(n) + 1, 0, __VA_ARGS__}
#define ROWS_4(n, ...)   ROWS_2(n, __VA_ARGS__),  ROWS_2((n) + 1, 1, __VA_ARGS__)
#define ROWS_8(n, ...)   ROWS_4(n, __VA_ARGS__),  ROWS_4((n) + 1, 2, __VA_ARGS__)
#define ROWS_16(n, ...)  ROWS_8(n, __VA_ARGS__),  ROWS_8((n) + 1, 3, __VA_ARGS__)
#define ROWS_32(n, ...)  ROWS_16(n, __VA_ARGS__), ROWS_16((n) + 1, 4, __VA_ARGS__)
#define ROWS_64(n, ...)  ROWS_32(n, __VA_ARGS__), ROWS_32((n) + 1, 5, __VA_ARGS__)
#define ROWS_128(n, ...) ROWS_64(n, __VA_ARGS__), ROWS_64((n) + 1, 6, __VA_ARGS__)
/* clang-format on */
static const uint16_t set_bits[256][1 + 8] = {ROWS_128(0, ), ROWS_128(1, 7)};

/* Lists where tokens start and end, from `text` up to the first special character, until the list
 * is nearly full or the places outgrow 16 bits. Whole rows of `set_bits` are written, and what is
 * too much is overwritten, which saves branches that cannot be predicted. */
static uint32_t find_edges(const char *text, size_t length, uint16_t *edges, uint32_t room)
{
    uint32_t count = 0;
    uint64_t in_token = 0;
    uint16_t offsets[8] = {0}; /* all the same, so that they stay in a vector register */

    length = length < UINT16_MAX ? length : UINT16_MAX;
    for (uint32_t block = 0; length - block >= BLOCK && count + BLOCK <= room; block += BLOCK) {
        struct marks marks = mark_block(text + block);
        uint64_t solids = ~marks.blanks;
        uint64_t bits =
            (solids ^ (solids << 1 | in_token)) & (marks.specials - 1) & ~marks.specials;

        for (uint32_t shift = 0; shift < BLOCK; shift += 8) {
            const uint16_t *row = set_bits[(uint8_t)(bits >> shift)];
            uint16_t places[8];

            for (uint32_t i = 0; i < 8; i++) {
                places[i] = (uint16_t)(row[1 + i] + offsets[i]);
                offsets[i] += 8;
            }
            memcpy(edges + count, places, sizeof places);
            count += row[0];
        }
        if (marks.specials)
            break;
        in_token = solids >> (BLOCK - 1);
    }
    return count;
}

const struct token *scanner_fill(struct scanner *scanner, struct token first)
{
    struct token *last = scanner->tokens, *end = scanner->tokens + SCANNER_TOKENS;
    uint16_t edges[2 * SCANNER_TOKENS];

    *last = first;
    do {
        const char *at = last->chars + last->length;
        uint32_t count =
            find_edges(at, (size_t)(scanner->end - at), edges, 2 * (uint32_t)(end - last - 2));

        for (const uint16_t *edge = edges; edge != edges + (count & ~1u); edge += 2)
            *++last = (struct token){at + edge[0], (uint32_t)(edge[1] - edge[0])};
        last[1] = token_scan(last->chars + last->length, scanner->end);
    } while ((++last)->length && end - last > BLOCK);
    scanner->last = last;
    return scanner->tokens;
}

bool token_is_id(struct token token)
{
    bool is_id = token.length > 1 && token.chars[0] == '%';

    for (uint32_t i = 1; i < token.length; i++) {
        uint32_t c = (unsigned char)token.chars[i];

        is_id &= (c - '0' < 10) | ((c | 0x20) - 'a' < 26) | (c == '_');
    }
    return is_id;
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
