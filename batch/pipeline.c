/* pipeline.c: builds options and a key from flags, and says what a verdict leads to. */
#include "batch/pipeline.h"

#include <stdlib.h>

#include "batch/message.h"

static bool add_flag(struct pipeline *pipeline, spvmill_context *ctx, const char *flag,
                     const char *file)
{
    size_t count;

    if (!flag_check(flag, file))
        return false;
    if (flag_is_own(flag, FLAG_NEXT_STAGE)) {
        if (!strchr(flag, '=') || !strchr(flag, '=')[1]) {
            say_error(file, "--next-stage needs a value, FILE");
            return false;
        }
        string_list_add(&pipeline->flags, flag);
    } else if (flag_is_own(flag, FLAG_STRICT)) {
        pipeline->strict = true;
    } else if (flag_is_own(flag, FLAG_KEEP_INVALID)) {
        pipeline->keep_invalid = true;
    } else if (flag_is_own(flag, FLAG_PRINT_ALL)) {
        pipeline->print_all = true;
    } else if (flag_is_own(flag, FLAG_TIME_REPORT)) {
        pipeline->time_report = true;
    } else if (spvmill_options_add_flag(ctx, pipeline->options, flag) == SPVMILL_OK) {
        string_list_add(&pipeline->flags, flag);
    } else {
        say_error(file, "%s", spvmill_diagnostics(ctx, &count)->message);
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

        if (flag_is_own(flag, FLAG_NEXT_STAGE))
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
        say_error(file, "--keep-invalid cannot go with a transforming pass, which a module that is "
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
        if (!flag_is_own(flags->at[i], FLAG_NEXT_STAGE))
            need_memory(spvmill_options_add_flag(ctx, options, flags->at[i]) == SPVMILL_OK);
    }
    return options;
}

/* Copies the flags, with the library's for each next stage that will do. True if all do. */
static bool resolve_flags(const struct pipeline *pipeline, spvmill_context *ctx, string_list *flags,
                          struct buffer *messages)
{
    spvmill_options *rules =
        pipeline->next_stages.count > 0 ? options_from(&pipeline->flags, ctx) : NULL;
    bool ok = true;

    for (size_t i = 0, stage = 0; i < pipeline->flags.count; i++) {
        char *flag = NULL;

        if (flag_is_own(pipeline->flags.at[i], FLAG_NEXT_STAGE)) {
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
