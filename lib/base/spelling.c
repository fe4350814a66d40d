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

/* SIZE_MAX if it is not near. Other dashes in front count for little, and so does a missing end
 * after whole words, as in "--eliminate-dead-code". */
static size_t distance_of(const char *word, const char *candidate)
{
    size_t length = strcspn(word, "="), dashes = strspn(word, "-");
    const char *name = candidate + strspn(candidate, "-");

    if (length > dashes && strncmp(word + dashes, name, length - dashes) == 0 &&
        (!name[length - dashes] || name[length - dashes] == '-'))
        return strlen(candidate) != length;
    size_t distance = edit_distance(word, candidate);
    return distance > NEAR_DISTANCE || distance > strlen(candidate) / 3 ? SIZE_MAX : distance;
}

const char *nearer_spelling(const char *word, const char *best, const char *candidate)
{
    return distance_of(word, candidate) < (best ? distance_of(word, best) : SIZE_MAX) ? candidate
                                                                                      : best;
}
