/* pipeline.c: expands flags and flag files, and builds options from them. */
#include "batch/pipeline.h"

#include <stdlib.h>

#include "base/flag_syntax.h"
#include "base/spelling.h"
#include "batch/message.h"
#include "batch/text_file.h"
#include "util/file.h"
#include "util/path.h"

enum {
    FLAG_CONFIG,
    FLAG_NEXT_STAGE,
    FLAG_STRICT,
    FLAG_KEEP_INVALID,
    FLAG_PRINT_ALL,
    FLAG_TIME_REPORT
};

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

bool flag_matches(const spvmill_flag *flag, const char *argument)
{
    size_t length = strcspn(argument, "=");

    return strncmp(flag->name, argument, length) == 0 && flag->name[length] == '\0';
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

/* The library would not suggest one of our own flags. `file` may be NULL. */
static bool is_flag(const char *argument, const char *file)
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

    say("%s%serror: %s: there is no such flag%s", file ? file : "", file ? ": " : "", argument,
        advice ? advice : "");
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
        ok = is_flag(flag, path);
        if (flag_matches(&own_flags[FLAG_CONFIG], flag)) {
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

        if (!path || !flag_matches(&own_flags[FLAG_CONFIG], flag)) {
            LIST_PUSH(flags, flag);
            continue;
        }
        free(flag);
        if (!add_config(flags, path, files_read))
            return false;
    }
    return true;
}

static void complain(const char *file, const char *cause)
{
    say("%s%serror: %s", file ? file : "", file ? ": " : "", cause);
}

static bool names_next_stage(const char *flag)
{
    return flag_matches(&own_flags[FLAG_NEXT_STAGE], flag);
}

static bool add_flag(struct pipeline *pipeline, spvmill_context *ctx, const char *flag,
                     const char *file)
{
    size_t count;

    if (!is_flag(flag, file))
        return false;
    if (names_next_stage(flag)) {
        if (!strchr(flag, '=') || !strchr(flag, '=')[1]) {
            complain(file, "--next-stage needs a value, FILE");
            return false;
        }
        string_list_add(&pipeline->flags, flag);
    } else if (strcmp(flag, own_flags[FLAG_STRICT].name) == 0) {
        pipeline->strict = true;
    } else if (strcmp(flag, own_flags[FLAG_KEEP_INVALID].name) == 0) {
        pipeline->keep_invalid = true;
    } else if (strcmp(flag, own_flags[FLAG_PRINT_ALL].name) == 0) {
        pipeline->print_all = true;
    } else if (strcmp(flag, own_flags[FLAG_TIME_REPORT].name) == 0) {
        pipeline->time_report = true;
    } else if (spvmill_options_add_flag(ctx, pipeline->options, flag) == SPVMILL_OK) {
        string_list_add(&pipeline->flags, flag);
    } else {
        complain(file, spvmill_diagnostics(ctx, &count)->message);
        return false;
    }
    return true;
}

/* The place of a --next-stage among the passes can change a result, and its path cannot. */
static void make_key(struct pipeline *pipeline, struct next_stages *files)
{
    const char *text = spvmill_options_key(pipeline->options);

    pipeline->key = hash_bytes(text, strlen(text));
    for (size_t i = 0; i < pipeline->flags.count; i++) {
        const char *flag = pipeline->flags.at[i];

        if (names_next_stage(flag))
            LIST_PUSH(&pipeline->next_stages, next_stages_get(files, strchr(flag, '=') + 1));
    }
    for (size_t i = 0; pipeline->next_stages.count > 0 && i < pipeline->flags.count; i++) {
        const char *flag = pipeline->flags.at[i];

        pipeline->key = hash_pair(pipeline->key, hash_bytes(flag, strcspn(flag, "=")));
    }
    pipeline->flags_id = hash_id(pipeline->key);
    for (size_t i = 0; i < pipeline->next_stages.count; i++)
        pipeline->key = hash_pair(pipeline->key, pipeline->next_stages.at[i]->hash);
}

bool pipeline_init(struct pipeline *pipeline, const string_list *flags, const char *default_recipe,
                   const char *file)
{
    return pipeline_init_sharing(pipeline, flags, default_recipe, file, &pipeline->own_files);
}

bool pipeline_init_sharing(struct pipeline *pipeline, const string_list *flags,
                           const char *default_recipe, const char *file, struct next_stages *files)
{
    spvmill_context *ctx = allocated(spvmill_context_create());
    bool ok = true;

    *pipeline = (struct pipeline){.options = allocated(spvmill_options_create())};
    for (size_t i = 0; ok && i < flags->count; i++)
        ok = add_flag(pipeline, ctx, flags->at[i], file);
    if (ok && default_recipe && !spvmill_options_have_passes(pipeline->options))
        ok = add_flag(pipeline, ctx, default_recipe, file);
    if (ok && pipeline->keep_invalid && spvmill_options_transform(pipeline->options)) {
        complain(file, "--keep-invalid cannot go with a transforming pass, which a module that is "
                       "copied through would miss");
        ok = false;
    }
    make_key(pipeline, files);
    spvmill_context_destroy(ctx);
    return ok;
}

void pipeline_free(struct pipeline *pipeline)
{
    string_list_free(&pipeline->flags);
    spvmill_options_destroy(pipeline->options);
    free(pipeline->next_stages.at);
    next_stages_free(&pipeline->own_files);
}

/* Any --next-stage is left out. */
static spvmill_options *options_from(const string_list *flags, spvmill_context *ctx)
{
    spvmill_options *options = allocated(spvmill_options_create());

    /* The flags have been accepted once, so only memory can fail. */
    for (size_t i = 0; i < flags->count; i++) {
        if (!names_next_stage(flags->at[i]))
            allocated(spvmill_options_add_flag(ctx, options, flags->at[i]) == SPVMILL_OK ? options
                                                                                         : NULL);
    }
    return options;
}

/* Copies the flags, with the library's for each next stage that will do. Returns whether all did.
 */
static bool resolve_flags(const struct pipeline *pipeline, spvmill_context *ctx, string_list *flags,
                          struct buffer *messages)
{
    spvmill_options *rules =
        pipeline->next_stages.count > 0 ? options_from(&pipeline->flags, ctx) : NULL;
    bool ok = true;

    for (size_t i = 0, stage = 0; i < pipeline->flags.count; i++) {
        char *flag = NULL;

        if (names_next_stage(pipeline->flags.at[i])) {
            flag = next_stage_flag(pipeline->next_stages.at[stage++], ctx, rules, messages);
            ok &= flag != NULL;
        }
        string_list_add(flags, flag ? flag : pipeline->flags.at[i]);
        free(flag);
    }
    spvmill_options_destroy(rules);
    return ok;
}

spvmill_options *pipeline_options(const struct pipeline *pipeline, spvmill_context *ctx,
                                  const char *extra_flag, struct buffer *messages)
{
    string_list flags = {0};
    spvmill_options *options = NULL;

    if (resolve_flags(pipeline, ctx, &flags, messages)) {
        if (extra_flag)
            string_list_add(&flags, extra_flag);
        options = options_from(&flags, ctx);
    }
    string_list_free(&flags);
    return options;
}

static char *as_lines(const string_list *flags)
{
    struct buffer text = {0};

    buffer_clear(&text);
    for (size_t i = 0; i < flags->count; i++)
        buffer_printf(&text, "%s%s", i > 0 ? "\n" : "", flags->at[i]);
    return text.bytes;
}

char *pipeline_text(const struct pipeline *pipeline)
{
    return as_lines(&pipeline->flags);
}

char *pipeline_standalone_text(const struct pipeline *pipeline)
{
    spvmill_context *ctx = allocated(spvmill_context_create());
    struct buffer messages = {0};
    string_list flags = {0};
    char *text;

    resolve_flags(pipeline, ctx, &flags, &messages);
    text = as_lines(&flags);
    string_list_free(&flags);
    buffer_free(&messages);
    spvmill_context_destroy(ctx);
    return text;
}

enum delivery pipeline_delivery(const struct pipeline *pipeline, spvmill_status status,
                                const char *verdict_messages, struct buffer *messages)
{
    if (pipeline->keep_invalid && (status == SPVMILL_INVALID || status == SPVMILL_UNSUPPORTED)) {
        messages_add_as_warnings(messages, verdict_messages);
        messages_add(messages, "note: copied as it is, because of --keep-invalid");
        return DELIVER_INPUT;
    }
    buffer_add(messages, verdict_messages);
    if (pipeline->strict && status == SPVMILL_FALLBACK) {
        messages_add(messages, "error: a fallback is a failure, because of --strict");
        return DELIVER_NOTHING;
    }
    return status == SPVMILL_OK || status == SPVMILL_FALLBACK ? DELIVER_RESULT : DELIVER_NOTHING;
}
