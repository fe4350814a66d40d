/* text.c: formatting into an arena. */
#include "base/text.h"

#include <stdio.h>

void text_vprintf(struct text *text, const char *format, va_list args)
{
    va_list again;

    va_copy(again, args);
    int measured = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (measured < 0)
        arena_escape(text->arena, ESCAPE_NO_MEMORY);
    size_t length = (size_t)measured;
    VEC_RESERVE(text->arena, &text->chars, length + 1);
    vsnprintf(text->chars.at + text->chars.count, length + 1, format, args);
    text->chars.count += (uint32_t)length;
}

void text_printf(struct text *text, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    text_vprintf(text, format, args);
    va_end(args);
}

char *text_string(struct text *text)
{
    text_add_char(text, '\0');
    text->chars.count--;
    return text->chars.at;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    struct text text = {.arena = arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&text, format, args);
    va_end(args);
    return text_string(&text);
}
