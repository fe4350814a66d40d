/* shell_words.h: between the text of a command and its words. */
#ifndef SPVMILL_BATCH_SHELL_WORDS_H
#define SPVMILL_BATCH_SHELL_WORDS_H

#include "util/memory.h"

/* Splits a command into words by a shell's rules for blanks, quotes and backslashes. Returns NULL,
 * or what is wrong with it. */
const char *command_split(const char *command, string_list *words);

/* Appends a word so that a shell reads it as it is. */
void command_add_word(struct buffer *command, const char *word);

#endif
