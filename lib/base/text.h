/* text.h: strings built in an arena. */
#ifndef SPVMILL_BASE_TEXT_H
#define SPVMILL_BASE_TEXT_H

#include <stdarg.h>

#include "base/vec.h"

/* Start one as {.arena = arena}. */
struct text {
    struct arena *arena;
    VEC(char) chars;
};

static inline void text_append(struct text *text, const char *chars, size_t length)
{
    VEC_RESERVE(text->arena, &text->chars, length + 1);
    memcpy(text->chars.at + text->chars.count, chars, length);
    text->chars.count += (uint32_t)length;
}

static inline void text_add(struct text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

static inline void text_add_char(struct text *text, char c)
{
    VEC_PUSH(text->arena, &text->chars, c);
}

PRINTF_LIKE(2) void text_printf(struct text *text, const char *format, ...);
void text_vprintf(struct text *text, const char *format, va_list args);

/* The text so far, with a terminator. */
char *text_string(struct text *text);

PRINTF_LIKE(2) char *arena_printf(struct arena *arena, const char *format, ...);

#endif
