/* spelling.h: which name a user may have meant. */
#ifndef SPVMILL_BASE_SPELLING_H
#define SPVMILL_BASE_SPELLING_H

/* The first of `best` and `candidate` that is nearest to `word`, if it is near. */
const char *nearer_spelling(const char *word, const char *best, const char *candidate);

#endif
