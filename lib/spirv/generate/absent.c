/* absent.c: defines the names that our code uses and these headers lack, as values that nothing
 * has. */
#include "spirv/generate/generator.h"

enum { FIRST_ABSENT = 0xF000 };

/* Notes the names that spirv.h and grammar_tables.h declare. */
static json_t *declared_names(const struct generator *g, const char *folder)
{
    json_t *path = json_sprintf("%s/spirv.h", folder);
    FILE *file = fopen(json_string_value(path), "r");
    json_t *names = json_object();
    const char *extension;
    json_t *value;
    char word[256];

    if (!file)
        die(json_string_value(path), "cannot be read");
    while (fscanf(file, "%255s", word) == 1)
        json_object_set_new(names, word, json_true());
    json_object_foreach(g->extensions, extension, value)
    {
        snprintf(word, sizeof word, "EXT_%s", extension);
        json_object_set(names, word, value);
    }
    fclose(file);
    json_decref(path);
    return names;
}

static void define_if_absent(struct generator *g, json_t *declared, const char *name, int *next)
{
    size_t length = strlen(name);
    bool is_mask = length > 4 && strcmp(name + length - 4, "Mask") == 0;

    if (json_object_get(declared, name))
        return;
    json_object_set_new(declared, name, json_true());
    fprintf(g->header, "#define %s %d\n", name, is_mask ? 0 : (*next)++);
}

void print_absent_names(struct generator *g, const char *folder, const char *path)
{
    json_t *declared = declared_names(g, folder);
    FILE *file = fopen(path, "r");
    int next = FIRST_ABSENT;
    const char *name;
    json_t *row;
    char line[256];

    if (!file)
        die(path, "cannot be read");
    json_object_foreach(g->rows, name, row)
    {
        snprintf(line, sizeof line, "Spv%s", name);
        if (strncmp(name, "Op", 2) == 0)
            define_if_absent(g, declared, line, &next);
    }
    while (fgets(line, sizeof line, file))
        if (line[0] != '#' && (name = strtok(line, "\n")))
            define_if_absent(g, declared, name, &next);
    fclose(file);
    json_decref(declared);
}
