/* number.h: whole numbers in the values of flags. */
#ifndef SPVMILL_BASE_NUMBER_H
#define SPVMILL_BASE_NUMBER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Reads decimal digits, or hexadecimal ones after "0x", and steps past them. False if there are
 * none, or too many. */
static inline bool number_read(const char **text, uint32_t *number)
{
    char *end;

    if (**text < '0' || **text > '9')
        return false;
    unsigned long long wide =
        strtoull(*text, &end, **text == '0' && ((*text)[1] | 0x20) == 'x' ? 16 : 10);
    *text = end;
    *number = (uint32_t)wide;
    return wide <= UINT32_MAX;
}

/* The same for two numbers with a colon between them. */
static inline bool number_read_pair(const char **text, uint32_t *first, uint32_t *second)
{
    return number_read(text, first) && **text == ':' && (++*text, number_read(text, second));
}

#endif
