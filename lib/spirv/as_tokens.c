/* as_tokens.c: the assembler's scanner. */
#include "spirv/as_tokens.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

enum { EDGES_AT_ONCE = 16 };

/* Lists where tokens start and end, from `text` up to the first special character, until the list
 * is nearly full. A block's first edges are written whether it has them or not, which saves a
 * branch that cannot be predicted. */
static uint32_t find_edges(const char *text, size_t length, uint32_t *edges, uint32_t room)
{
    uint32_t count = 0;
    uint64_t in_token = 0;

    for (uint32_t block = 0; length - block >= BLOCK && count + BLOCK <= room; block += BLOCK) {
        struct marks marks = mark_block(text + block);
        uint64_t solids = ~marks.blanks;
        uint64_t bits =
            (solids ^ (solids << 1 | in_token)) & (marks.specials - 1) & ~marks.specials;
        uint32_t *out = edges + count;

        count += bits_count(bits);
        do {
            for (uint32_t i = 0; i < EDGES_AT_ONCE; i++, bits &= bits - 1)
                *out++ = block + bits_lowest(bits | UINT64_C(1) << (BLOCK - 1));
        } while (bits);
        if (marks.specials)
            break;
        in_token = solids >> (BLOCK - 1);
    }
    return count;
}

const struct token *scanner_fill(struct scanner *scanner, struct token first)
{
    struct token *last = scanner->tokens, *end = scanner->tokens + SCANNER_TOKENS;
    uint32_t edges[2 * SCANNER_TOKENS];

    *last = first;
    do {
        const char *at = last->chars + last->length;
        uint32_t count =
            find_edges(at, (size_t)(scanner->end - at), edges, 2 * (uint32_t)(end - last - 2));

        for (uint32_t i = 0; i + 1 < count; i += 2)
            *++last = (struct token){at + edges[i], edges[i + 1] - edges[i]};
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
