/* opcodes.c: turns the rows of opcodes.tsv into traits, signatures and checks.
 *
 * A row whose name these headers lack is skipped, so one table serves every version.
 */
#include <ctype.h>

#include "spirv/generate/generator.h"

enum { MAX_CHECKS = 3 };

void read_rows(struct generator *g, const char *path)
{
    FILE *file = fopen(path, "r");
    char line[512];

    if (!file)
        die(path, "cannot be read");
    while (fgets(line, sizeof line, file)) {
        const char *name = strtok(line, "\t\n");

        if (!name || name[0] == '#')
            continue;
        json_t *columns = json_array();
        for (const char *column; (column = strtok(NULL, "\t\n"));)
            json_array_append_new(columns, json_string(column));
        if (json_object_get(g->rows, name))
            die(name, "has two rows");
        json_object_set_new(g->rows, name, columns);
    }
    fclose(file);
}

const json_t *row_of(const struct generator *g, const char *tag, const json_t *op)
{
    bool is_core = strcmp(tag, "CORE") == 0;
    json_t *name =
        json_sprintf("%s%s%s", is_core ? "" : tag, is_core ? "" : ".", string_at(op, "opname"));
    const json_t *aliases = json_object_get(op, "aliases");
    const json_t *row = json_object_get(g->rows, json_string_value(name));

    for (size_t i = 0; !row && i < json_array_size(aliases); i++)
        row = json_object_get(g->rows, json_string_value(json_array_get(aliases, i)));
    json_decref(name);
    if (row)
        return row;
    name = json_sprintf("%s.*", tag);
    row = json_object_get(g->rows, json_string_value(name));
    json_decref(name);
    return row;
}

json_t *traits_of(const json_t *row)
{
    const char *words = row ? json_string_value(json_array_get(row, 0)) : "unknown";
    char traits[512];
    int length = 0;

    for (; *words && *words != '-'; words += *words == ' ') {
        length += sprintf(traits + length, "OP_");
        for (; *words && *words != ' '; words++)
            traits[length++] = (char)toupper((unsigned char)*words);
        length += sprintf(traits + length, " | ");
    }
    return json_sprintf("%.*s0", length, traits);
}

/* Copies a column of a row, for strtok. "-" is empty. */
static char *column_of(const json_t *row, size_t column, char copy[static 512])
{
    const char *text = json_string_value(json_array_get(row, column));

    snprintf(copy, 512, "%s", text && strcmp(text, "-") != 0 ? text : "");
    return copy;
}

struct term {
    char classes[256], flags[256];
    unsigned long counts, widths, other;
};

static void add_constant(char list[static 256], const char *prefix, const char *word)
{
    size_t length = strlen(list);

    snprintf(list + length, 256 - length, "%s%s | ", prefix, word);
    for (char *c = list + length; *c; c++)
        *c = (char)toupper((unsigned char)*c);
}

static void add_atom(struct term *term, const char *atom)
{
    static const char *const relations[][2] = {
        {"=c", "is_component"}, {"=", "same_type"},       {"w=", "same_width"},
        {"n=", "same_count"},   {"c=", "same_component"},
    };

    for (size_t i = 0; i < sizeof relations / sizeof relations[0]; i++) {
        size_t length = strlen(relations[i][0]);

        if (strncmp(atom, relations[i][0], length) == 0) {
            add_constant(term->flags, "term_", relations[i][1]);
            term->other = strtoul(atom + length, NULL, 10); /* "R" is 0 */
            return;
        }
    }
    if (atom[0] == 'w' && isdigit((unsigned char)atom[1]))
        term->widths |= strtoul(atom + 1, NULL, 10) / 8;
    else if (atom[0] == 'n' && isdigit((unsigned char)atom[1]))
        term->counts |= 1UL << strtoul(atom + 1, NULL, 10);
    else if (strcmp(atom, "unsigned") == 0 || strcmp(atom, "const") == 0 ||
             strcmp(atom, "ptr") == 0)
        add_constant(term->flags, "term_", atom);
    else if (strcmp(atom, "-") != 0)
        add_constant(term->classes, "type_", atom);
}

static void add_term(struct generator *g, const char *text)
{
    struct term term = {0};

    while (*text) {
        int length = (int)strcspn(text, ",");
        char atom[64];

        snprintf(atom, sizeof atom, "%.*s", length, text);
        add_atom(&term, atom);
        text += length + (text[length] == ',');
    }
    json_array_append_new(g->terms,
                          json_sprintf("SIGNATURE_TERM(%s0, %lu, %lu, %s0, %lu)", term.classes,
                                       term.counts, term.widths, term.flags, term.other));
}

json_t *rules_of(struct generator *g, const json_t *row)
{
    size_t first_term = json_array_size(g->terms);
    unsigned long checks[MAX_CHECKS] = {0};
    size_t check_count = 0, usual_count = 0;
    char copy[512];

    for (char *term = strtok(column_of(row, 1, copy), " "); term; term = strtok(NULL, " "))
        add_term(g, term);
    for (char *name = strtok(column_of(row, 2, copy), " "); name; name = strtok(NULL, " ")) {
        if (!json_object_get(g->checks, name))
            json_object_set_new(g->checks, name,
                                json_integer((json_int_t)json_object_size(g->checks)));
        if (check_count == MAX_CHECKS || value_of(g->checks, name) > 0xFF)
            die(name, "is one check too many");
        checks[check_count++] = value_of(g->checks, name);
        if (strcmp(name, "pointer_flow") != 0 && strcmp(name, "small_result") != 0)
            usual_count = check_count;
    }
    return json_sprintf("%zu, %zu, {%lu, %lu, %lu}, %zu, %zu", first_term,
                        json_array_size(g->terms) - first_term, checks[0], checks[1], checks[2],
                        check_count, usual_count);
}

void print_checks(const struct generator *g, const char *path)
{
    FILE *file = create(path);
    const char *name;
    json_t *place;

    fputs("#define GRAMMAR_CHECKS(X)", file);
    json_object_foreach(g->checks, name, place)
    {
        fprintf(file, " \\\n    X(%s)", name);
    }
    if (fputc('\n', file) == EOF || fclose(file) != 0)
        die(path, "cannot be written");
}
