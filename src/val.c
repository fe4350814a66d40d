/* val.c: "spvmill val", which validates files and folders with spirv-val's command line. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "batch/json_output.h"
#include "batch/message.h"
#include "batch/module_file.h"
#include "batch/pool.h"
#include "batch/walk.h"
#include "cache/results.h"
#include "src/command.h"
#include "util/file.h"

enum { JOBS, JSON };

static const struct option_row options[] = {
    [JOBS] = JOBS_OPTION,
    [JSON] = {"--json", NULL, "Print every file's verdict and diagnostics to stdout as JSON"},
};

struct item {
    const char *path;
    bool named; /* on the command line, so it may be a pipe */
    int error;  /* of a folder that could not be listed */
    spvmill_status status;
    struct buffer messages;
    json_t *diagnostics;
};

struct validator {
    spvmill_context *ctx;
    struct buffer file;
};

struct validation {
    struct pipeline pipeline;
    bool json;
    LIST(struct item) items;
    struct string_store strings;
    struct validator *validators; /* one for each thread */
};

static void add_found(void *user, const struct found *found)
{
    struct validation *v = user;

    if (!found->is_folder || found->error)
        LIST_PUSH(&v->items, (struct item){.path = found->path, .error = found->error});
}

static void add_operand(struct validation *v, struct pool *pool, const char *path)
{
    const struct selection modules = {0};
    struct walk walk = {
        .pool = pool, .selection = &modules, .strings = &v->strings, .visit = add_found, .user = v};
    size_t first = v->items.count;

    if (strcmp(path, "-") == 0 || !is_folder(path)) {
        LIST_PUSH(&v->items, (struct item){.path = path, .named = true});
        return;
    }
    walk_tree(&walk, path);
    if (v->items.count == first)
        say("%s: warning: it holds no *.spv or *.spirv file", path);
}

static json_t *number_if(bool known, size_t number)
{
    return known ? json_integer((json_int_t)number) : json_null();
}

static json_t *diagnostics_json(const spvmill_diagnostic *list, size_t count)
{
    json_t *array = allocated(json_array());

    for (const spvmill_diagnostic *d = list; count-- > 0; d++) {
        json_array_append_new(
            array, json_pack("{ss ss so so so so so so}", "severity", severity_name(d->severity),
                             "rule", d->rule, "message", json_text(d->message), "word",
                             number_if(d->word != SPVMILL_NO_WORD, d->word), "instruction",
                             json_text(d->instruction), "file", json_text(d->file), "line",
                             number_if(d->line > 0, d->line), "column",
                             number_if(d->column > 0, d->column)));
    }
    return array;
}

static void validate_item(void *user, size_t thread, size_t n)
{
    const struct validation *v = user;
    struct validator *own = &v->validators[thread];
    struct item *item = &v->items.at[n];
    struct verdict verdict;
    struct stat info;
    int error = item->error;

    if (!own->ctx)
        own->ctx = allocated(spvmill_context_create());
    if (!error)
        error = item->named ? file_read(item->path, FILE_MAX_SIZE, &own->file)
                            : file_read_regular(AT_FDCWD, item->path, 0, &own->file, &info);
    if (error)
        module_file_unreadable(error, &verdict);
    else
        module_file_validate(own->ctx, v->pipeline.options, &own->file, &verdict);
    item->status = verdict.status;
    if (v->json)
        item->diagnostics = diagnostics_json(verdict.diagnostics, verdict.diagnostic_count);
    else
        messages_add_diagnostics(&item->messages, verdict.diagnostics, verdict.diagnostic_count);
}

/* Returns how many modules are not valid. */
static size_t print_verdicts(struct validation *v)
{
    json_t *files = v->json ? allocated(json_array()) : NULL;
    size_t bad = 0;

    for (size_t i = 0; i < v->items.count; i++) {
        struct item *item = &v->items.at[i];
        bool valid = item->status == SPVMILL_OK;

        bad += !valid;
        messages_print(input_name(item->path), item->messages.bytes);
        buffer_free(&item->messages);
        if (files)
            json_array_append_new(files, json_pack("{so sb ss so}", "path", json_text(item->path),
                                                   "valid", valid, "status",
                                                   valid ? "valid" : verdict_text(item->status),
                                                   "diagnostics", item->diagnostics));
    }
    if (files)
        print_json(files);
    else if (bad > 0 && v->items.count > 1)
        say("%zu of %zu modules did not pass", bad, v->items.count);
    return bad;
}

static bool validate_all(struct validation *v, struct pool *pool, const string_list *paths)
{
    bool ok;

    for (size_t i = 0; i < paths->count; i++)
        add_operand(v, pool, paths->at[i]);
    if (paths->count == 0)
        add_operand(v, pool, "-");
    v->validators = allocate(pool->thread_count, sizeof *v->validators);
    pool_run(pool, v->items.count, validate_item, v);
    ok = print_verdicts(v) == 0;
    for (size_t i = 0; i < pool->thread_count; i++) {
        spvmill_context_destroy(v->validators[i].ctx);
        buffer_free(&v->validators[i].file);
    }
    free(v->validators);
    free(v->items.at);
    string_list_free(&v->strings.chunks);
    return ok;
}

static enum exit_status val_main(struct arguments *args)
{
    struct validation v = {0};
    enum exit_status status = EXIT_USAGE;
    size_t thread_count = 0;
    struct pool pool;

    for (int option; (option = next_option(args)) >= 0;) {
        if (option == JOBS)
            thread_count = option_number(args, 1, POOL_MAX_THREADS);
        v.json |= option == JSON;
    }
    pool_open(&pool, thread_count);
    if (pipeline_from_arguments(&v.pipeline, args))
        status = validate_all(&v, &pool, &args->operands) ? EXIT_OK : EXIT_NO_OUTPUT;
    pipeline_free(&v.pipeline);
    pool_close(&pool);
    return status;
}

const struct command val_command = {
    .name = "val",
    .summary = "Validate modules and folders of them, as spirv-val does",
    .usage = "Usage: spvmill val [OPTIONS] [PATH...]\n\n"
             "Validates each file, and each *.spv and *.spirv below each folder. With no PATH, or\n"
             "-, it reads stdin. It prints nothing if all are valid.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_VALIDATOR,
    .main = val_main,
};
