/* flags.c: looks flags up, and expands flag files. */
#include "batch/flags.h"

#include <stdlib.h>

#include "base/flag_syntax.h"
#include "base/spelling.h"
#include "batch/message.h"
#include "batch/text_file.h"
#include "util/path.h"

static const spvmill_flag own_flags[] = {
    [FLAG_CONFIG] = {"-Oconfig", "FILE", SPVMILL_FLAG_RECIPE,
                     "The flags in FILE, which are separated by blanks; # starts a comment line"},
    [FLAG_NEXT_STAGE] = {"--next-stage", "FILE", SPVMILL_FLAG_OPTIMIZING,
                         "Drop the outputs that the module in FILE does not read, and all that "
                         "computes them; repeat it for each module that may come next"},
    [FLAG_STRICT] = {"--strict", NULL, SPVMILL_FLAG_OPTIMIZER, "Count a fallback as a failure"},
    [FLAG_KEEP_INVALID] = {"--keep-invalid", NULL, SPVMILL_FLAG_OPTIMIZER,
                           "Copy invalid and unsupported modules through, with a warning"},
    [FLAG_PRINT_ALL] = {"--print-all", NULL, SPVMILL_FLAG_OPTIMIZER,
                        "Print the module to stderr before each pass and after the last"},
    [FLAG_TIME_REPORT] = {"--time-report", NULL, SPVMILL_FLAG_OPTIMIZER,
                          "Print to stderr what each pass took and removed"},
};

const spvmill_flag *pipeline_flag_at(size_t n)
{
    const spvmill_flag *flag = spvmill_flag_at(n);
    size_t own = 0;

    if (flag)
        return flag;
    while (own < n && !spvmill_flag_at(n - own - 1))
        own++;
    return own < LENGTH_OF(own_flags) ? &own_flags[own] : NULL;
}

static bool flag_matches(const spvmill_flag *flag, const char *argument)
{
    size_t length = strcspn(argument, "=");

    return strncmp(flag->name, argument, length) == 0 && flag->name[length] == '\0';
}

bool flag_is_own(const char *argument, enum own_flag which)
{
    const spvmill_flag *flag = &own_flags[which];

    return flag->value ? flag_matches(flag, argument) : strcmp(flag->name, argument) == 0;
}

const spvmill_flag *pipeline_flag_find(const char *argument)
{
    const spvmill_flag *flag;

    for (size_t n = 0; (flag = pipeline_flag_at(n)); n++) {
        if (flag_matches(flag, argument))
            break;
    }
    return flag;
}

/* The flag at *at with its value. */
static char *take_flag(const string_list *arguments, size_t *at)
{
    const char *argument = arguments->at[(*at)++];

    if (*at < arguments->count &&
        flag_takes_next(pipeline_flag_find(argument), argument, arguments->at[*at]))
        return format_string("%s=%s", argument, arguments->at[(*at)++]);
    return allocated(strdup(argument));
}

/* Splits at blanks, but not between double quotes, which are dropped. */
static void split_words(const char *line, string_list *words)
{
    while (*(line += strspn(line, " \t"))) {
        struct buffer word = {0};
        bool quoted = false;

        buffer_clear(&word);
        for (; *line && (quoted || !strchr(" \t", *line)); line++) {
            if (*line == '"')
                quoted = !quoted;
            else
                buffer_append(&word, line, 1);
        }
        LIST_PUSH(words, word.bytes);
    }
}

/* If the flag's value is a file, makes that relative to `folder`, and returns its path. */
static const char *place_file(char **flag, const char *folder, string_list *files_read)
{
    const spvmill_flag *known = pipeline_flag_find(*flag);
    const char *equals = strchr(*flag, '=');
    char *path;

    if (!known || !known->value || strcmp(known->value, "FILE") != 0 || !equals || !equals[1])
        return NULL;
    path = path_join(folder, equals + 1);
    LIST_PUSH(files_read, path);
    free(*flag);
    *flag = format_string("%s=%s", known->name, path);
    return path;
}

/* The library would not suggest one of our own flags. */
bool flag_check(const char *argument, const char *file)
{
    const char *near = NULL;

    if (pipeline_flag_find(argument))
        return true;
    for (size_t n = 0; pipeline_flag_at(n); n++)
        near = nearer_spelling(argument, near, pipeline_flag_at(n)->name);
    char *advice = argument[strcspn(argument, "= ")] == ' '
                       ? format_string("; give each flag, and each value, a string of its own")
                   : near ? format_string("; did you mean %s?", near)
                          : NULL;

    say_error(file, "%s: there is no such flag%s", argument, advice ? advice : "");
    free(advice);
    return false;
}

static bool add_config(string_list *flags, const char *path, string_list *files_read)
{
    struct text_file file;
    string_list words = {0};
    char *folder = path_parent(path);
    bool ok = text_file_open(&file, path);

    for (const char *line; ok && (line = text_file_line(&file));)
        split_words(line, &words);
    for (size_t at = 0; ok && at < words.count;) {
        char *flag = take_flag(&words, &at);

        place_file(&flag, folder, files_read);
        LIST_PUSH(flags, flag);
        ok = flag_check(flag, path);
        if (flag_is_own(flag, FLAG_CONFIG)) {
            say("%s: error: a flag file cannot name another with -Oconfig", path);
            ok = false;
        }
    }
    free(folder);
    string_list_free(&words);
    text_file_close(&file);
    return ok;
}

bool flags_expand(string_list *flags, const string_list *arguments, const char *folder,
                  string_list *files_read)
{
    for (size_t at = 0; at < arguments->count;) {
        char *flag = take_flag(arguments, &at);
        const char *path = place_file(&flag, folder, files_read);

        if (!path || !flag_is_own(flag, FLAG_CONFIG)) {
            LIST_PUSH(flags, flag);
            continue;
        }
        free(flag);
        if (!add_config(flags, path, files_read))
            return false;
    }
    return true;
}
