/* manifest.c: adds the shaders of a manifest, a list or JSON, to a plan. */
#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/plan.h"
#include "batch/text_file.h"
#include "util/file.h"
#include "util/path.h"

struct manifest {
    struct plan *plan;
    const char *path;
    char *folder, *resolved_folder;
    char *last_folder, *last_resolved; /* of an input that is not named from there */
    uint64_t source;
    string_list flags;
    const string_list *command_flags;
    uint32_t pipeline; /* of a shader with no flags of its own */
    const char *unit;  /* with `number`, where in the file the reading is: "line" or "shader" */
    size_t number;
};

FORMAT_AT(2) static bool refuse(const struct manifest *m, const char *format, ...)
{
    struct buffer cause = {0};
    va_list args;

    va_start(args, format);
    buffer_vprintf(&cause, format, args);
    va_end(args);
    if (m->unit)
        say("%s: %s %zu: error: %s", m->path, m->unit, m->number, cause.bytes);
    else
        say("%s: error: %s", m->path, cause.bytes);
    buffer_free(&cause);
    return false;
}

static char *with_slashes(const char *path, size_t length)
{
    char *copy = allocated(strndup(path, length));

    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

/* Backslashes are separators, and quotes around a path are dropped, unless a file has that name. */
static char *input_as_meant(const struct manifest *m, const char *typed)
{
    size_t length = strlen(typed);
    bool quoted = length > 2 && typed[0] == '"' && typed[length - 1] == '"', literal = true;

    if (quoted || strchr(typed, '\\')) {
        char *path = path_join(m->folder, typed);

        literal = access(path, F_OK) == 0;
        free(path);
    }
    return literal ? allocated(strdup(typed)) : with_slashes(typed + quoted, length - 2 * quoted);
}

/* Where a folder is within the manifest's, or NULL. A long list names the same one many times. */
static const char *place_of_folder(struct manifest *m, const char *folder)
{
    if (!m->last_folder || strcmp(folder, m->last_folder) != 0) {
        free(m->last_folder);
        free(m->last_resolved);
        m->last_folder = allocated(strdup(folder));
        m->last_resolved = path_resolve(folder);
    }
    return m->last_resolved ? path_below(m->resolved_folder, m->last_resolved) : NULL;
}

/* An input below the manifest keeps its path. Any other is placed as on the command line. */
static char *default_output(struct manifest *m, const char *entry, const char *input, bool folder)
{
    char *output = path_confine(entry), *parent, *joined;
    const char *place;

    if (output)
        return output;
    parent = path_parent(input);
    place = place_of_folder(m, folder ? input : parent);
    free(parent);
    if (!place && !m->plan->request->out)
        return NULL;
    joined = path_join(place && *place ? place : ".", folder ? "" : path_name(input));
    output = path_confine(joined);
    free(joined);
    return output;
}

static char *named_output(const char *typed, const char *input, bool folder)
{
    char *named = with_slashes(typed, strlen(typed)), *output;

    if (!folder && !*path_name(named) && *named) {
        char *in_folder = path_join(named, path_name(input));

        free(named);
        named = in_folder;
    }
    output = path_confine(named);
    free(named);
    return output;
}

/* A name like a module's is taken for a file's, which saves a long list as many system calls. */
static bool names_folder(const char *input)
{
    return !has_module_name(input) && is_folder(input);
}

static bool add_shader(struct manifest *m, const char *typed, const char *typed_output,
                       uint32_t pipeline)
{
    char *entry = input_as_meant(m, typed), *input = path_join(m->folder, entry);
    bool folder = names_folder(input), ok = true;
    char *output = typed_output ? named_output(typed_output, input, folder)
                                : default_output(m, entry, input, folder);

    if (!*entry)
        ok = refuse(m, "the input is an empty string");
    else if (!output && typed_output)
        ok = refuse(m, "the output %s would leave the folder of outputs", typed_output);
    else if (!output && !m->plan->request->out)
        ok = refuse(m, "%s is outside the manifest's folder, where --in-place works", typed);
    else if (!output || (!*output && !folder))
        ok = refuse(m, "%s has no name for its output", typed);
    else
        plan_add(m->plan, (struct job){output, input, m->source, .pipeline = pipeline}, folder);
    free(output);
    free(input);
    free(entry);
    return ok;
}

static bool is_level(const char *flag)
{
    return strcmp(flag, "-O") == 0 || strcmp(flag, "-Os") == 0;
}

/* The shader's -O or -Os takes the place of the manifest's. */
static bool add_pipeline(struct manifest *m, const string_list *own, bool inherit, uint32_t *number)
{
    string_list flags = {0}; /* borrowed */
    size_t level = 0;
    bool moved = false, ok;

    while (level < own->count && !is_level(own->at[level]))
        level++;
    for (size_t i = 0; inherit && i < m->flags.count; i++) {
        bool replaced = level < own->count && is_level(m->flags.at[i]);

        LIST_PUSH(&flags, replaced ? own->at[level] : m->flags.at[i]);
        moved |= replaced;
    }
    for (size_t i = 0; i < own->count; i++) {
        if (i != level || !moved)
            LIST_PUSH(&flags, own->at[i]);
    }
    for (size_t i = 0; i < m->command_flags->count; i++)
        LIST_PUSH(&flags, m->command_flags->at[i]);
    ok = plan_add_pipeline(m->plan, &flags, m->path, number);
    free(flags.at);
    return ok;
}

static bool read_list(struct manifest *m, struct text_file *file)
{
    bool ok = add_pipeline(m, &(string_list){0}, true, &m->pipeline);

    m->unit = "line";
    for (const char *line; ok && (line = text_file_line(file));) {
        m->number = file->line;
        if (strcmp(line, "{") == 0 || starts_with(line, "{\""))
            ok = refuse(m, "this looks like JSON, and the name of a JSON manifest ends in .json");
        else
            ok = add_shader(m, line, NULL, m->pipeline);
    }
    return ok;
}

static bool has_only_keys(const struct manifest *m, json_t *object, const char *const *keys,
                          const char *listed)
{
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *const *key = keys;

        while (*key && strcmp(*key, json_object_iter_key(at)) != 0)
            key++;
        if (!*key)
            return refuse(m, "unknown key \"%s\"; the keys are %s", json_object_iter_key(at),
                          listed);
    }
    return true;
}

/* A member that is null counts as absent. */
static json_t *member(json_t *object, const char *key)
{
    json_t *value = json_object_get(object, key);

    return json_is_null(value) ? NULL : value;
}

static bool read_flags(struct manifest *m, json_t *object, string_list *flags)
{
    json_t *array = member(object, "flags");
    string_list typed = {0};
    bool ok = !array || json_is_array(array);

    for (size_t i = 0; ok && i < json_array_size(array); i++) {
        ok = json_is_string(json_array_get(array, i));
        if (ok)
            string_list_add(&typed, json_string_value(json_array_get(array, i)));
    }
    ok = ok ? flags_expand(flags, &typed, m->folder, &m->plan->dependencies)
            : refuse(m, "\"flags\" must be an array of strings, such as [\"-O\"]");
    string_list_free(&typed);
    return ok;
}

static bool read_next_stages(struct manifest *m, json_t *shader, string_list *flags)
{
    json_t *value = member(shader, "next_stage");
    size_t count = json_is_array(value) ? json_array_size(value) : value != NULL;
    string_list typed = {0};
    bool ok = true;

    for (size_t i = 0; ok && i < count; i++) {
        const char *path =
            json_string_value(json_is_array(value) ? json_array_get(value, i) : value);

        ok = path && *path;
        if (ok) {
            string_list_add(&typed, "--next-stage");
            LIST_PUSH(&typed, input_as_meant(m, path));
        }
    }
    ok = ok ? flags_expand(flags, &typed, m->folder, &m->plan->dependencies)
            : refuse(m, "\"next_stage\" must be the path of a module, or an array of them");
    string_list_free(&typed);
    return ok;
}

static bool read_shader_object(struct manifest *m, json_t *shader)
{
    static const char *const keys[] = {"input", "output", "flags", "inherit", "next_stage", NULL};
    json_t *input = member(shader, "input"), *output = member(shader, "output");
    json_t *inherit = member(shader, "inherit");
    string_list flags = {0};
    uint32_t pipeline;
    bool ok;

    if (!has_only_keys(m, shader, keys, "input, output, flags, inherit and next_stage"))
        return false;
    if (!json_is_string(input))
        return refuse(m, "it needs an \"input\", which is a string");
    if (output && !json_is_string(output))
        return refuse(m, "\"output\" must be a string");
    if (inherit && !json_is_boolean(inherit))
        return refuse(m, "\"inherit\" must be true or false, without quotes");
    ok = read_next_stages(m, shader, &flags) && read_flags(m, shader, &flags) &&
         add_pipeline(m, &flags, !json_is_false(inherit), &pipeline) &&
         add_shader(m, json_string_value(input), json_string_value(output), pipeline);
    string_list_free(&flags);
    return ok;
}

static bool read_object(struct manifest *m, json_t *root)
{
    static const char *const keys[] = {"flags", "shaders", "$schema", NULL};
    json_t *shaders = member(root, "shaders");
    bool ok = has_only_keys(m, root, keys, "flags and shaders");

    if (ok && !json_is_array(shaders))
        return refuse(m, "a manifest is an object with an array named \"shaders\"");
    ok = ok && read_flags(m, root, &m->flags) &&
         add_pipeline(m, &(string_list){0}, true, &m->pipeline);
    m->unit = "shader";
    for (m->number = 1; ok && m->number <= json_array_size(shaders); m->number++) {
        json_t *shader = json_array_get(shaders, m->number - 1);

        if (json_is_string(shader))
            ok = add_shader(m, json_string_value(shader), NULL, m->pipeline);
        else if (json_is_object(shader))
            ok = read_shader_object(m, shader);
        else
            ok = refuse(m, "a shader is a path, or an object with an \"input\"");
    }
    return ok;
}

static const char *advice_on(const char *error)
{
    if (starts_with(error, "invalid escape"))
        return "; write a backslash as \\\\ or as /";
    if (strstr(error, "near '/'") || strstr(error, "near '#'"))
        return "; JSON has no comments";
    if (strstr(error, "near '}'") || strstr(error, "near ']'"))
        return "; JSON allows no comma after the last item";
    return "";
}

static bool read_json(struct manifest *m, const char *text)
{
    json_error_t error;
    json_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    bool ok = root && read_object(m, root);

    if (!root)
        say("%s: line %d, column %d: error: not valid JSON: %s%s", m->path, error.line,
            error.column, error.text, advice_on(error.text));
    json_decref(root);
    return ok;
}

bool manifest_read(struct plan *plan, const char *path, uint64_t source,
                   const string_list *command_flags)
{
    struct manifest m = {.plan = plan,
                         .path = path,
                         .folder = path_parent(path),
                         .source = source,
                         .command_flags = command_flags};
    struct text_file file;
    bool ok = text_file_open(&file, path);

    if (ok) {
        m.resolved_folder = allocated(path_resolve(m.folder));
        ok = path_has_extension(path, ".json") ? read_json(&m, file.rest) : read_list(&m, &file);
    }
    text_file_close(&file);
    string_list_free(&m.flags);
    free(m.last_folder);
    free(m.last_resolved);
    free(m.resolved_folder);
    free(m.folder);
    return ok;
}
