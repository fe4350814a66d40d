/* spelling.c: the distance between two names. */
#include "base/spelling.h"

#include <stdint.h>
#include <string.h>

enum { MAX_SPELLING = 64, NEAR_DISTANCE = 3 };

/* Levenshtein's, between `word` up to its "=" and `other`. */
static size_t edit_distance(const char *word, const char *other)
{
    size_t length = strcspn(word, "="), row[MAX_SPELLING + 1];

    if (length > MAX_SPELLING)
        return SIZE_MAX;
    for (size_t i = 0; i <= length; i++)
        row[i] = i;
    for (; *other; other++) {
        size_t diagonal = row[0]++;

        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (word[i - 1] != *other);
            size_t shifted = (row[i] < row[i - 1] ? row[i] : row[i - 1]) + 1;

            diagonal = row[i];
            row[i] = changed < shifted ? changed : shifted;
        }
    }
    return row[length];
}

const char *nearer_spelling(const char *word, const char *best, const char *candidate)
{
    size_t distance = edit_distance(word, candidate);

    if (distance > NEAR_DISTANCE || distance > strlen(candidate) / 3)
        return best;
    return !best || distance < edit_distance(word, best) ? candidate : best;
}
