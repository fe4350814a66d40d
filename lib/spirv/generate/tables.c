/* tables.c: the build step that turns SPIRV-Headers' JSON into the C tables of grammar.h.
 *
 * usage: generate-grammar GRAMMAR_FOLDER opcodes.tsv newer_names.txt TABLES.c TABLES.h CHECKS.h
 */
#include <ctype.h>

#include "spirv/generate/generator.h"
#include "spirv/symbols.h"

enum { PLAIN_PREFIX = 8, SMALL_ENUMERANTS = 64 };

/* The grammar files do not say under which name a module imports them. */
static const struct {
    const char *tag, *import, *files[2]; /* the first file that exists is used */
} sets[] = {
    {"CORE", "", {"spirv.core"}},
    {"GLSL", "GLSL.std.450", {"extinst.glsl.std.450"}},
    {"OPENCL", "OpenCL.std", {"extinst.opencl.std.100"}},
    {"AMD_GCN", "SPV_AMD_gcn_shader", {"extinst.spv-amd-gcn-shader"}},
    {"AMD_BALLOT", "SPV_AMD_shader_ballot", {"extinst.spv-amd-shader-ballot"}},
    {"AMD_VERTEX",
     "SPV_AMD_shader_explicit_vertex_parameter",
     {"extinst.spv-amd-shader-explicit-vertex-parameter"}},
    {"AMD_MINMAX", "SPV_AMD_shader_trinary_minmax", {"extinst.spv-amd-shader-trinary-minmax"}},
    {"TOSA", "TOSA.001000.1", {"extinst.tosa.001000.1"}},
    {"MOTION_ENGINE", "Arm.MotionEngine.100", {"extinst.arm.motion-engine.100"}},
    {"DEBUG", "DebugInfo", {"extinst.debuginfo"}},
    {"OPENCL_DEBUG", "OpenCL.DebugInfo.100", {"extinst.opencl.debuginfo.100"}},
    {"SHADER_DEBUG",
     "NonSemantic.Shader.DebugInfo.",
     {"extinst.nonsemantic.shader.debuginfo", "extinst.nonsemantic.shader.debuginfo.100"}},
    {"PRINTF", "NonSemantic.DebugPrintf", {"extinst.nonsemantic.debugprintf"}},
    {"DEBUG_BREAK", "NonSemantic.DebugBreak", {"extinst.nonsemantic.debugbreak"}},
    {"CLSPV", "NonSemantic.ClspvReflection.", {"extinst.nonsemantic.clspvreflection"}},
    {"VKSP", "NonSemantic.VkspReflection.", {"extinst.nonsemantic.vkspreflection"}},
    {"NONSEMANTIC", "NonSemantic.", {NULL}},
    {"UNKNOWN", "", {NULL}},
};
enum { SET_TOTAL = sizeof sets / sizeof sets[0] };

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The caller frees the array. */
static const char **sorted_keys(json_t *object)
{
    const char **keys = calloc(json_object_size(object) + 1, sizeof *keys);
    size_t count = 0;

    if (!keys)
        die("sorting", "out of memory");
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        keys[count++] = json_object_iter_key(at);
    qsort(keys, count, sizeof *keys, compare_strings);
    return keys;
}

static void print_identifier(FILE *file, const char *name)
{
    for (; *name; name++)
        fputc(isalnum((unsigned char)*name) ? *name : '_', file);
}

static void print_rows(struct generator *g, const char *declaration, const json_t *rows)
{
    fprintf(g->source, "%s = {\n", declaration);
    for (size_t i = 0; i < json_array_size(rows); i++)
        fprintf(g->source, "    %s,\n", json_string_value(json_array_get(rows, i)));
    fputs("};\n", g->source);
}

static void read_grammars(struct generator *g, const char *folder)
{
    for (size_t set = 0; set < SET_TOTAL; set++) {
        for (size_t i = 0; i < 2 && sets[set].files[i] && !g->grammars[set]; i++) {
            json_t *path = json_sprintf("%s/%s.grammar.json", folder, sets[set].files[i]);
            json_error_t error;

            g->grammars[set] = json_load_file(json_string_value(path), 0, &error);
            if (!g->grammars[set] &&
                (set == 0 || json_error_code(&error) != json_error_cannot_open_file))
                die(json_string_value(path), error.text);
            json_decref(path);
        }
    }
}

/* The C name of a kind, as `set` means it: a set's own kinds carry its tag. */
static const char *kind_name(const struct generator *g, size_t set, const char *name)
{
    json_t *tagged = json_sprintf("%s_%s", sets[set].tag, name);
    void *own = json_object_iter_at(g->kinds, json_string_value(tagged));

    json_decref(tagged);
    return own ? json_object_iter_key(own) : name;
}

static void collect_kinds(struct generator *g)
{
    for (int ids = 1; ids >= 0; ids--) {
        for (size_t set = 0; set < SET_TOTAL; set++) {
            json_t *kinds = json_object_get(g->grammars[set], "operand_kinds");

            for (size_t i = 0; i < json_array_size(kinds); i++) {
                json_t *kind = json_array_get(kinds, i);
                json_t *name = json_sprintf("%s%s%s", set ? sets[set].tag : "", set ? "_" : "",
                                            string_at(kind, "kind"));

                json_object_set_new(kind, "set", json_integer((json_int_t)set));
                if ((strcmp(string_at(kind, "category"), "Id") == 0) == ids)
                    json_object_set(g->kinds, json_string_value(name), kind);
                json_decref(name);
            }
        }
    }
}

/* Every name and alias of some instructions or enumerants, with its value. */
static json_t *names_of(const json_t *entries, const char *name_key, const char *value_key)
{
    json_t *names = json_object();

    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const json_t *aliases = json_object_get(entry, "aliases");
        json_t *value = json_integer((json_int_t)value_of(entry, value_key));

        for (size_t a = 0; a < json_array_size(aliases); a++)
            json_object_set(names, json_string_value(json_array_get(aliases, a)), value);
        json_object_set_new(names, string_at(entry, name_key), value);
    }
    return names;
}

static const char *note_length(struct generator *g, const char *name)
{
    if (strlen(name) > g->longest_name)
        g->longest_name = strlen(name);
    return name;
}

/* Prints the rows of a list of struct grammar_name, and gives each name its place for a value. */
static void print_name_rows(struct generator *g, json_t *names)
{
    const char **keys = sorted_keys(names);
    size_t count = json_object_size(names);
    struct {
        size_t first, next;
    } *links = calloc(count + 1, sizeof *links);

    if (!links)
        die("hashing", "out of memory");
    for (size_t i = 0; i < count; i++) {
        size_t *first = &links[symbols_hash(keys[i], (uint32_t)strlen(keys[i])) % count].first;

        links[i].next = *first;
        *first = i + 1;
    }
    for (size_t i = 0; i < count; i++) {
        fprintf(g->source, "    {%zu, %zu, %luu, \"%s\"},\n", links[i].first, links[i].next,
                value_of(names, keys[i]), note_length(g, keys[i]));
        json_object_set_new(names, keys[i], json_integer((json_int_t)i));
    }
    fputs(count ? "};\n" : "    {0},\n};\n", g->source);
    free(links);
    free(keys);
}

static void print_names(struct generator *g, const char *table, json_t *names)
{
    fprintf(g->source, "static const struct grammar_name %s_names[] = {\n", table);
    print_name_rows(g, names);
}

static size_t add_operands(struct generator *g, size_t set, const json_t *operands)
{
    size_t start = json_array_size(g->operands);

    if (json_array_size(operands) == 0)
        return 0;
    for (size_t i = 0; i < json_array_size(operands); i++) {
        const json_t *operand = json_array_get(operands, i);
        const char *kind =
            json_is_string(operand) ? json_string_value(operand) : string_at(operand, "kind");
        const char *name = *string_at(operand, "name") ? string_at(operand, "name") : kind;
        char quantifier = *string_at(operand, "quantifier");

        if (!json_object_get(g->operand_names, name))
            json_object_set_new(g->operand_names, name,
                                json_integer((json_int_t)json_object_size(g->operand_names)));
        json_array_append_new(g->operands,
                              json_sprintf("{KIND_%s, %s, %lu}", kind_name(g, set, kind),
                                           !quantifier         ? "ONE"
                                           : quantifier == '?' ? "OPTIONAL"
                                                               : "ANY_NUMBER",
                                           value_of(g->operand_names, name)));
    }
    json_array_append_new(g->operands, json_string("{KIND_NONE, ONE, 0}"));
    return start;
}

static const char *minor_of(const json_t *entry, const char *key, const char *absent)
{
    const char *version = string_at(entry, key);

    return !*version ? absent : version[0] == '1' ? version + 2 : "MINOR_NEVER";
}

/* A struct requirement as C text. */
static json_t *requirement_of(struct generator *g, const json_t *entry)
{
    const json_t *capabilities = json_object_get(entry, "capabilities");
    const json_t *extensions = json_object_get(entry, "extensions");
    size_t start = json_array_size(g->lists);

    for (size_t i = 0; i < json_array_size(capabilities); i++) {
        const char *name = json_string_value(json_array_get(capabilities, i));

        json_array_append_new(g->lists, json_sprintf("%lu", value_of(g->capabilities, name)));
    }
    for (size_t i = 0; i < json_array_size(extensions); i++) {
        const char *name = json_string_value(json_array_get(extensions, i));

        json_object_set_new(g->extensions, name, json_true());
        json_array_append_new(g->lists, json_sprintf("EXT_%s", name));
    }
    return json_sprintf("{%s, %s, %zu, %zu, %zu, %zu}", minor_of(entry, "version", "0"),
                        minor_of(entry, "lastVersion", "MINOR_NEVER"),
                        json_array_size(capabilities), json_array_size(extensions), start,
                        start + json_array_size(capabilities));
}

static void add_to_list(json_t *entry, const char *key, json_t *item)
{
    if (!json_object_get(entry, key))
        json_object_set_new(entry, key, json_array());

    json_t *list = json_object_get(entry, key);
    for (size_t i = 0; i < json_array_size(list); i++)
        if (json_equal(json_array_get(list, i), item))
            return;
    json_array_append(list, item);
}

/* Older grammars write an alias as a second entry, which alone names the extension that it is from.
 */
static void merge_alias(json_t *entry, const json_t *alias)
{
    const json_t *extensions = json_object_get(alias, "extensions");

    if (json_object_get(alias, "opname"))
        add_to_list(entry, "aliases", json_object_get(alias, "opname"));
    for (size_t i = 0; i < json_array_size(extensions); i++)
        add_to_list(entry, "extensions", json_array_get(extensions, i));
}

/* The entries by value, each value once, as an object whose keys sort as the values do. */
static json_t *by_value(const json_t *entries, const char *value_key)
{
    json_t *unique = json_object();

    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        char key[24];

        snprintf(key, sizeof key, "%010lu", value_of(entry, value_key));
        if (json_object_get(unique, key))
            merge_alias(json_object_get(unique, key), entry);
        else
            json_object_set(unique, key, entry);
    }
    return unique;
}

/* Prints a kind's own tables, and returns its row of grammar_kinds. */
static json_t *print_kind(struct generator *g, const char *name, const json_t *kind)
{
    const json_t *entries = json_object_get(kind, "enumerants");
    size_t set = value_of(kind, "set");
    json_t *unique = by_value(entries, "value");
    json_t *names = names_of(entries, "enumerant", "value");
    const char **keys = sorted_keys(unique);
    size_t count = json_object_size(unique);
    char small[SMALL_ENUMERANTS * 16] = "";
    int small_length = 0;

    print_names(g, name, names);
    fprintf(g->source, "static const struct grammar_enumerant %s_values[] = {\n", name);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_object_get(unique, keys[i]);
        unsigned long value = value_of(entry, "value");
        json_t *needs = requirement_of(g, entry);

        fprintf(g->source, "    {%luu, %zu, %s, %lu},\n", value,
                add_operands(g, set, json_object_get(entry, "parameters")),
                json_string_value(needs), value_of(names, string_at(entry, "enumerant")));
        if (value < SMALL_ENUMERANTS)
            small_length += sprintf(small + small_length, "[%lu] = %zu, ", value, i + 1);
        json_decref(needs);
    }
    fputs("    {0},\n};\n", g->source);
    free(keys);
    size_t name_count = json_object_size(names);
    json_decref(names);
    json_decref(unique);
    return json_sprintf(
        "[KIND_%s] = {\"%s\", CATEGORY_%s, %zu, %zu, %zu, %s_values, %s_names, {%s}}", name,
        string_at(kind, "kind"), string_at(kind, "category"),
        add_operands(g, set, json_object_get(kind, "bases")), count, name_count, name, name,
        small_length ? small : "0");
}

static void print_kinds(struct generator *g)
{
    json_t *rows = json_pack("[s, s]", "[KIND_NONE] = {.name = \"none\", CATEGORY_Literal}",
                             "[KIND_MORE] = {.name = \"more\", CATEGORY_Literal}");
    const char *name;
    json_t *kind;
    int id_count = 0;

    fputs("enum operand_kind {\n    KIND_NONE,\n    KIND_MORE,\n", g->header);
    json_object_foreach(g->kinds, name, kind)
    {
        fprintf(g->header, "    KIND_%s,\n", name);
        id_count += strcmp(string_at(kind, "category"), "Id") == 0;
        json_array_append_new(rows, print_kind(g, name, kind));
    }
    fprintf(g->header, "    KIND_COUNT,\n    KIND_FIRST_ID = 2,\n    KIND_LAST_ID = %d\n};\n",
            id_count + 1);
    print_rows(g, "const struct grammar_kind grammar_kinds[KIND_COUNT]", rows);
    json_decref(rows);
}

static bool is_plain(const struct generator *g, const char *kind, size_t place)
{
    return strcmp(string_at(json_object_get(g->kinds, kind), "category"), "Id") == 0 ||
           (place % 2 == 0 && strcmp(kind, "PairIdRefIdRef") == 0) ||
           strcmp(kind, "LiteralInteger") == 0;
}

/* The fields from plain to has_pairs as C text. */
static json_t *plain_form(const struct generator *g, size_t set, const json_t *operands)
{
    char kinds[PLAIN_PREFIX * 64];
    int length = 0;
    size_t least = 0, most = 0;
    const char *kind = "NONE";
    bool has_pairs = false;

    for (size_t i = 0; i < json_array_size(operands); i++)
        least += !*string_at(json_array_get(operands, i), "quantifier");
    for (size_t i = 0; i < PLAIN_PREFIX; i++) {
        const json_t *operand = json_array_get(operands, i);

        if (most == i && operand && is_plain(g, kind_name(g, set, string_at(operand, "kind")), i)) {
            kind = string_at(operand, "kind");
            most = *string_at(operand, "quantifier") == '*' ? 0xFFFF : i + 1;
        }
        has_pairs = strcmp(kind, "PairIdRefIdRef") == 0;
        length += sprintf(kinds + length, "KIND_%s, ", has_pairs ? "IdRef" : kind);
    }
    return json_sprintf("{%s}, %zu, %zu, %d", kinds, least, most, has_pairs);
}

static bool has_operand(const json_t *operands, const char *kind)
{
    return strcmp(string_at(json_array_get(operands, 0), "kind"), kind) == 0 ||
           strcmp(string_at(json_array_get(operands, 1), "kind"), kind) == 0;
}

static bool is_landmark(const json_t *op)
{
    static const char *const names[] = {"OpFunction", "OpFunctionEnd", "OpLabel",
                                        "OpLine",     "OpNoLine",      "OpExtInstImport"};

    for (size_t i = 0; i < sizeof names / sizeof names[0]; i++)
        if (strcmp(string_at(op, "opname"), names[i]) == 0)
            return true;
    return false;
}

static void add_op(struct generator *g, size_t set, const json_t *op)
{
    const json_t *operands = json_object_get(op, "operands");
    json_t *plain = plain_form(g, set, operands);
    json_t *traits = traits_of(row_of(g, sets[set].tag, op));
    json_t *needs = requirement_of(g, op);
    json_t *rules = rules_of(g, row_of(g, sets[set].tag, op));
    const char *op_class = set ? "Extended" : string_at(op, "class");

    if (!json_object_get(g->classes, op_class))
        json_object_set_new(g->classes, op_class,
                            json_integer((json_int_t)json_object_size(g->classes)));
    json_array_append_new(
        g->ops,
        json_sprintf("{%s, %lu, %zu, %s, %lu, %d, %d, %d, %s, %s, \"%s\"}",
                     json_string_value(plain), value_of(op, "opcode"),
                     add_operands(g, set, operands), json_string_value(traits),
                     value_of(g->classes, op_class), has_operand(operands, "IdResultType"),
                     has_operand(operands, "IdResult"), is_landmark(op), json_string_value(needs),
                     json_string_value(rules), string_at(op, "opname")));
    if (set < 2)
        json_array_append_new(g->traits,
                              json_sprintf("[%s%lu] = %s", set ? "OPCODE_LIMIT + " : "",
                                           value_of(op, "opcode"), json_string_value(traits)));
    json_decref(rules);
    json_decref(plain);
    json_decref(traits);
    json_decref(needs);
}

/* Prints a set's own tables, and returns its row of grammar_sets. */
static json_t *print_set(struct generator *g, size_t set)
{
    const json_t *ops = json_object_get(g->grammars[set], "instructions");
    json_t *unique = by_value(ops, "opcode");
    const char **keys = sorted_keys(unique);
    const char *tag = sets[set].tag;
    unsigned long limit = 0;
    char table[64];

    snprintf(table, sizeof table, set ? "%s_by_number" : "grammar_by_opcode", tag);
    fprintf(g->source, "%sconst uint16_t %s[] = {\n", set ? "static " : "", table);
    for (size_t i = 0; keys[i]; i++) {
        const json_t *op = json_object_get(unique, keys[i]);

        limit = value_of(op, "opcode") + 1;
        fprintf(g->source, "    [%lu] = %zu,\n", limit - 1, json_array_size(g->ops));
        add_op(g, set, op);
    }
    fputs(limit ? "};\n" : "    0,\n};\n", g->source);
    if (set == 0)
        fprintf(g->header, "enum { OPCODE_LIMIT = %lu };\n", limit);
    free(keys);
    json_decref(unique);

    json_t *names = names_of(ops, "opname", "opcode");
    json_t *row = json_sprintf("{\"%s\", %lu, %zu, %s, %s_names}", sets[set].import, limit,
                               json_object_size(names), table, tag);
    print_names(g, tag, names);
    json_decref(names);
    return row;
}

static void print_sets(struct generator *g)
{
    json_t *rows = json_array();
    const char *name;
    json_t *place;

    for (size_t set = 0; set < SET_TOTAL; set++)
        json_array_append_new(rows, print_set(g, set));
    print_rows(g, "const struct grammar_set grammar_sets[SET_COUNT]", rows);
    json_decref(rows);

    fputs("enum ext_set {\n", g->header);
    for (size_t set = 0; set < SET_TOTAL; set++)
        fprintf(g->header, "    SET_%s,\n", sets[set].tag);
    fputs("    SET_COUNT\n};\nenum op_class {\n", g->header);
    json_object_foreach(g->classes, name, place)
    {
        fputs("    CLASS_", g->header);
        print_identifier(g->header, name + (name[0] == '@'));
        fputs(",\n", g->header);
    }
    fputs("};\n", g->header);
}

static void print_extensions(struct generator *g)
{
    /* These change rules but enable nothing, so the grammar does not name them. */
    static const char *const unnamed[] = {"SPV_AMD_gpu_shader_int16", "SPV_KHR_non_semantic_info",
                                          "SPV_EXT_relaxed_printf_string_address_space"};

    for (size_t i = 0; i < sizeof unnamed / sizeof unnamed[0]; i++)
        json_object_set_new(g->extensions, unnamed[i], json_true());
    const char **names = sorted_keys(g->extensions);

    fputs("enum extension {\n", g->header);
    fputs("const struct grammar_name grammar_extensions[EXTENSION_COUNT] = {\n", g->source);
    for (size_t i = 0; names[i]; i++) {
        fprintf(g->header, "#define HAVE_%s 1\n    EXT_%s,\n", names[i], names[i]);
        json_object_set_new(g->extensions, names[i], json_integer((json_int_t)i));
    }
    fputs("    EXTENSION_COUNT\n};\n", g->header);
    print_name_rows(g, g->extensions);
    free(names);
}

/* The grammar quotes names in several ways, and gives a list's name as a series of examples. */
static void print_operand_names(struct generator *g)
{
    const char *name;
    json_t *place;

    fputs("const char grammar_operand_names[][NAME_SIZE] = {\n", g->source);
    json_object_foreach(g->operand_names, name, place)
    {
        char plain[256] = "";
        size_t length = 0;

        for (const char *c = name; *c && *c != ',' && *c != '\n' && length + 1 < sizeof plain; c++)
            if (!strchr("'\"\\", *c))
                plain[length++] = *c;
        fprintf(g->source, "    \"%s\",\n", note_length(g, plain));
    }
    fputs("};\n", g->source);
}

static void print_limits(struct generator *g)
{
    unsigned long highest = 0;
    const char *name;
    json_t *value;

    json_object_foreach(g->capabilities, name, value)
    {
        if (value_of(g->capabilities, name) > highest)
            highest = value_of(g->capabilities, name);
    }
    fprintf(g->header, "enum { CAPABILITY_LIMIT = %lu, NEWEST_MINOR = %lu };\n", highest + 1,
            value_of(g->grammars[0], "minor_version"));
    fprintf(g->header, "enum { NAME_SIZE = %zu };\n", g->longest_name + 1);
}

/* A source language needs no capability, so a module that names one which older headers lack would
 * be called invalid rather than unsupported, and for a mere label. */
static void add_source_languages(struct generator *g)
{
    enum { FIRST_VALUE = 8 };
    static const char *const names[] = {"HERO_C", "NZSL", "WGSL", "Slang", "Zig", "Rust"};
    json_t *known = json_object_get(json_object_get(g->kinds, "SourceLanguage"), "enumerants");

    for (size_t value = json_array_size(known);
         value >= FIRST_VALUE && value - FIRST_VALUE < sizeof names / sizeof *names; value++)
        json_array_append_new(known, json_pack("{s: s, s: i}", "enumerant",
                                               names[value - FIRST_VALUE], "value", (int)value));
}

int main(int argc, char **argv)
{
    if (argc != 7)
        die("usage", "generate-grammar GRAMMAR_FOLDER TSV NAMES TABLES.c TABLES.h CHECKS.h");

    /* Static, so that what it holds is still reachable at exit. */
    static struct generator g;
    static json_t *grammars[SET_TOTAL];
    g = (struct generator){
        .grammars = grammars,
        .rows = json_object(),
        .kinds = json_object(),
        .extensions = json_object(),
        .classes = json_pack("{s: i}", "Unknown", 0),
        .operand_names = json_object(),
        .operands = json_pack("[s]", "{KIND_NONE, ONE, 0}"),
        .lists = json_array(),
        .terms = json_pack("[s]", "{0}"),
        .checks = json_object(),
        .traits = json_array(),
        .ops = json_pack("[s]", "{.plain_min = 1, .traits = OP_UNKNOWN}"),
    };
    read_grammars(&g, argv[1]);
    read_rows(&g, argv[2]);
    collect_kinds(&g);
    add_source_languages(&g);
    g.capabilities = names_of(json_object_get(json_object_get(g.kinds, "Capability"), "enumerants"),
                              "enumerant", "value");

    g.source = create(argv[4]);
    g.header = create(argv[5]);
    fputs("#include \"spirv/grammar.h\"\n", g.source);
    print_kinds(&g);
    print_sets(&g);
    print_extensions(&g);
    print_operand_names(&g);
    print_limits(&g);
    print_absent_names(&g, argv[1], argv[3]);
    print_checks(&g, argv[6]);
    print_rows(&g, "const struct signature_term grammar_terms[]", g.terms);
    print_rows(&g, "const struct grammar_op grammar_ops[]", g.ops);
    print_rows(&g, "const uint16_t grammar_traits[OPCODE_LIMIT + GLSLstd450Count]", g.traits);
    print_rows(&g, "const struct grammar_operand grammar_operands[]", g.operands);
    print_rows(&g, "const uint16_t grammar_lists[]", g.lists);
    if (fclose(g.source) != 0 || fclose(g.header) != 0)
        die(argv[4], "cannot be written");
    return 0;
}
