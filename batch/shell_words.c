/* shell_words.c: reads and writes the quoting of a POSIX shell. */
#include "batch/shell_words.h"

#include <string.h>

const char *command_split(const char *command, string_list *words)
{
    static const char blanks[] = " \t\r\n";

    for (const char *at = command; *(at += strspn(at, blanks));) {
        struct buffer word = {0};
        bool needs_shell = false;
        char quote = 0;

        buffer_clear(&word);
        for (; *at && (quote || !strchr(blanks, *at)); at++) {
            if (*at == '\\' && at[1] && (!quote || (quote == '"' && strchr("\"\\$`", at[1])))) {
                buffer_append(&word, ++at, 1);
            } else if (quote ? *at == quote : *at == '"' || *at == '\'') {
                quote = (char)(quote ? 0 : *at);
            } else {
                needs_shell |= !quote && strchr("|&;<>", *at);
                buffer_append(&word, at, 1);
            }
        }
        LIST_PUSH(words, word.bytes);
        if (quote)
            return "a quote is not closed";
        if (needs_shell)
            return "no shell reads it, so | & ; < and > need quotes, or a script";
    }
    return words->count > 0 ? NULL : "it is empty";
}

void command_add_word(struct buffer *command, const char *word)
{
    static const char plain[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+,-./:=@_";

    buffer_add(command, command->size > 0 ? " " : "");
    if (*word && !word[strspn(word, plain)]) {
        buffer_add(command, word);
        return;
    }
    buffer_add(command, "'");
    for (; *word; word++)
        buffer_append(command, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_add(command, "'");
}
