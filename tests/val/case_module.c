/* case_module.c: sorts a case's instructions into sections, and adds those that it implies. */
#include "val/case_module.h"

#include <ctype.h>
#include <stdio.h>

#include "spirv/grammar.h"
#include "spirv/symbols.h"

enum place {
    PLACE_START,
    PLACE_CAPABILITY,
    PLACE_EXTENSION,
    PLACE_IMPORT,
    PLACE_MEMORY_MODEL,
    PLACE_ADDRESSING_MODE,
    PLACE_ENTRY_POINT,
    PLACE_MODE,
    PLACE_SOURCE,
    PLACE_NAME,
    PLACE_PROCESS,
    PLACE_ANNOTATION,
    PLACE_GLOBAL,
    PLACE_FUNCTION,
    PLACE_VARIABLE,
    PLACE_CODE,
    PLACE_END,
    PLACE_UNDECIDED,
};

/* The first prefix that matches an opcode, or that is a whole token, gives its place. */
static const struct {
    const char *prefix;
    enum place place;
} places[] = {
    {"start:", PLACE_START},
    {"global:", PLACE_GLOBAL},
    {"code:", PLACE_CODE},
    {"end:", PLACE_END},
    {"OpCapability", PLACE_CAPABILITY},
    {"OpExtension", PLACE_EXTENSION},
    {"OpExtInstImport", PLACE_IMPORT},
    {"OpMemoryModel", PLACE_MEMORY_MODEL},
    {"OpSamplerImageAddressingMode", PLACE_ADDRESSING_MODE},
    {"OpEntryPoint", PLACE_ENTRY_POINT},
    {"OpExecutionMode", PLACE_MODE},
    {"OpString", PLACE_SOURCE},
    {"OpSource", PLACE_SOURCE},
    {"OpNamedBarrier", PLACE_CODE},
    {"OpName", PLACE_NAME},
    {"OpMemberName", PLACE_NAME},
    {"OpModuleProcessed", PLACE_PROCESS},
    {"OpDecorat", PLACE_ANNOTATION},
    {"OpMemberDecorate", PLACE_ANNOTATION},
    {"OpGroupDecorate", PLACE_ANNOTATION},
    {"OpGroupMemberDecorate", PLACE_ANNOTATION},
    {"OpType", PLACE_GLOBAL},
    {"OpConstant", PLACE_GLOBAL},
    {"OpSpecConstant", PLACE_GLOBAL},
    {"OpUndef", PLACE_GLOBAL},
    {"OpVariable", PLACE_GLOBAL},
    {"OpUntypedVariable", PLACE_GLOBAL},
};

struct instruction {
    string_list tokens;
    const char *id, *opcode; /* `id` may be empty */
    enum place place;
};

typedef VEC(struct instruction) instruction_list;

struct builder {
    struct arena *arena;
    const struct case_text *text;
    instruction_list sorted;
    struct symbols defined;
    bool in_function;
};

static bool starts_with(const char *string, const char *prefix)
{
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

static string_list tokenize(struct arena *arena, const char *at)
{
    string_list tokens = {0};

    while (*(at += strspn(at, " \t")) && *at != ';') {
        const char *start = at;

        for (bool quoted = false; *at && (quoted || !isspace((unsigned char)*at)); at++)
            quoted ^= *at == '"';
        VEC_PUSH(arena, &tokens, arena_printf(arena, "%.*s", (int)(at - start), start));
    }
    return tokens;
}

static enum place place_of(const char *token)
{
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (starts_with(token, places[i].prefix))
            return places[i].place;
    return PLACE_CODE;
}

static bool is_opcode(const char *token)
{
    return starts_with(token, "Op") && isupper((unsigned char)token[2]);
}

static bool is_variable(const struct instruction *inst)
{
    return strstr(inst->opcode, "Variable") && place_of(inst->opcode) == PLACE_GLOBAL &&
           inst->tokens.count > 4;
}

static void decide_place(struct builder *b, struct instruction *inst)
{
    b->in_function |= strcmp(inst->opcode, "OpFunction") == 0;
    inst->place = place_of(inst->opcode);
    if (is_variable(inst) && strcmp(inst->tokens.at[4], "Function") == 0)
        inst->place = PLACE_VARIABLE;
    if (b->in_function && (inst->place > PLACE_GLOBAL || is_variable(inst)))
        inst->place = PLACE_FUNCTION;
    b->in_function &= strcmp(inst->opcode, "OpFunctionEnd") != 0;
}

static void parse_line(struct builder *b, const char *line, instruction_list *list)
{
    string_list tokens = tokenize(b->arena, line);
    enum place forced = PLACE_UNDECIDED;
    uint32_t first = list->count;

    for (uint32_t n = 0; n < tokens.count; n++) {
        char *token = tokens.at[n];
        bool has_id = n + 2 < tokens.count && strcmp(tokens.at[n + 1], "=") == 0;

        if (islower((unsigned char)*token) && token[strlen(token) - 1] == ':') {
            forced = place_of(token);
            continue;
        }
        if (has_id || list->count == first || (is_opcode(token) && *tokens.at[n - 1] != '='))
            VEC_PUSH(b->arena, list,
                     (struct instruction){.id = has_id ? token : "",
                                          .opcode = tokens.at[has_id ? n + 2 : n],
                                          .place = forced});
        VEC_PUSH(b->arena, &VEC_LAST(list).tokens, token);
    }
    for (uint32_t n = first; n < list->count; n++)
        if (list->at[n].place == PLACE_UNDECIDED)
            decide_place(b, &list->at[n]);
}

static char *join(struct arena *arena, const string_list *tokens)
{
    struct text text = {.arena = arena};

    for (uint32_t n = 0; n < tokens->count; n++) {
        text_add(&text, n ? " " : "");
        text_add(&text, tokens->at[n]);
    }
    return text_string(&text);
}

static void drop(struct builder *b, instruction_list *list, uint32_t *old_count, const char *prefix)
{
    uint32_t kept = 0;

    for (uint32_t n = 0; n < list->count; n++)
        if (n >= *old_count || !starts_with(join(b->arena, &list->at[n].tokens), prefix))
            list->at[kept++] = list->at[n];
    *old_count -= list->count - kept;
    list->count = kept;
}

/* What a layer drops or replaces is taken from the earlier ones. */
static void add_layer(struct builder *b, const char *layer, instruction_list *list)
{
    string_list lines = split_string(b->arena, layer, "\n");
    uint32_t old_count = list->count;

    for (uint32_t n = 0; n < lines.count; n++) {
        const char *dropped = strstr(lines.at[n], "drop ");

        if (strstr(lines.at[n], "OpMemoryModel"))
            drop(b, list, &old_count, "OpMemoryModel");
        if (strstr(lines.at[n], "OpEntryPoint"))
            drop(b, list, &old_count, "OpEntryPoint");
        if (dropped) {
            string_list tokens = tokenize(b->arena, dropped + strlen("drop "));

            drop(b, list, &old_count, join(b->arena, &tokens));
            lines.at[n][dropped - lines.at[n]] = '\0';
        }
        parse_line(b, lines.at[n], list);
    }
}

/* Marks an id as defined, and returns whether it was before. */
static bool define(struct builder *b, const char *id)
{
    return symbols_enter(b->arena, &b->defined, id, (uint32_t)strlen(id))->value++;
}

static const char *spell_constant(struct arena *arena, const char *name)
{
    const char *value = strrchr(name, '_');
    struct text text = {.arena = arena};
    char count[2];
    char part[64];

    if (!value || !isdigit((unsigned char)value[1 + (value[1] == 'n')]))
        return NULL;
    if (sscanf(name, "%*[vm]%1[2-4]%63s", count, part) != 2)
        return arena_printf(arena, "OpConstant %%%.*s %s%s", (int)(value - name), name,
                            value[1] == 'n' ? "-" : "", value + 1 + (value[1] == 'n'));
    text_printf(&text, "OpConstantComposite %%%.*s", (int)(value - name), name);
    for (char n = '0'; n < *count; n++)
        text_printf(&text, " %%%s", part);
    return text_string(&text);
}

/* The instruction that a name stands for, or NULL. */
static const char *spell(struct arena *arena, const char *name)
{
    char a[64], b[128];

    if (sscanf(name, "ptr_%63[^_]_%127s", a, b) == 2)
        return arena_printf(arena, "OpTypePointer %s %%%s", a, b);
    if (sscanf(name, "uptr_%63s", a) == 1)
        return arena_printf(arena, "OpTypeUntypedPointerKHR %s", a);
    if (sscanf(name, "var_%63[^_]_%127s", a, b) == 2)
        return arena_printf(arena, "OpVariable %%ptr_%s_%s %s", a, b, a);
    if (sscanf(name, "arr%63[0-9]_%127s", a, b) == 2)
        return arena_printf(arena, "OpTypeArray %%%s %%uint_%s", b, a);
    if (sscanf(name, "rta_%127s", b) == 1)
        return arena_printf(arena, "OpTypeRuntimeArray %%%s", b);
    if (sscanf(name, "null_%127s", b) == 1)
        return arena_printf(arena, "OpConstantNull %%%s", b);
    if (sscanf(name, "undef_%127s", b) == 1)
        return arena_printf(arena, "OpUndef %%%s", b);
    if (sscanf(name, "spec_%127s", b) == 1)
        return arena_printf(arena, "OpSpecConstant %%%s 1", b);
    if (strchr(name, '_'))
        return spell_constant(arena, name);
    if (sscanf(name, "v%63[0-9]%127s", a, b) == 2)
        return arena_printf(arena, "OpTypeVector %%%s %s", b, a);
    if (sscanf(name, "m%63[0-9]v%127s", a, b) == 2)
        return arena_printf(arena, "OpTypeMatrix %%v%s %s", b, a);
    return NULL;
}

/* The line that defines an id on demand, or NULL. */
static const char *find_definition(const struct builder *b, const char *id)
{
    const string_list *lines = &b->text->on_demand;

    for (uint32_t n = 0; n < lines->count; n++)
        if (starts_with(lines->at[n], id) && lines->at[n][strlen(id)] == ' ')
            return lines->at[n];
    const char *instruction = spell(b->arena, id + 1);
    return instruction ? arena_printf(b->arena, "%s = %s", id, instruction) : NULL;
}

/* Adds an instruction after the definitions that it needs. */
static void add_with_needs(struct builder *b, struct instruction root)
{
    instruction_list stack = {0};

    VEC_PUSH(b->arena, &stack, root);
    while (stack.count) {
        string_list tokens = VEC_LAST(&stack).tokens;
        const char *line = NULL;

        for (uint32_t n = 0; n < tokens.count && !line; n++)
            if (*tokens.at[n] == '%' && !define(b, tokens.at[n]))
                line = find_definition(b, tokens.at[n]);
        if (line)
            parse_line(b, line, &stack);
        else
            VEC_PUSH(b->arena, &b->sorted, VEC_POP(&stack));
    }
}

static bool ends_in_terminator(const struct builder *b)
{
    const struct grammar_set *core = &grammar_sets[SET_CORE];

    for (uint32_t n = b->sorted.count; n-- > 0;) {
        const char *opcode = b->sorted.at[n].opcode;

        if (b->sorted.at[n].place != PLACE_CODE)
            continue;
        const struct grammar_name *name =
            grammar_find_name(core->names, core->name_count, opcode, strlen(opcode));
        return name && grammar_op(name->value)->traits & OP_TERMINATOR;
    }
    return false;
}

static void print_interface(const struct builder *b, struct text *out)
{
    for (uint32_t n = 0; n < b->sorted.count; n++) {
        const struct instruction *inst = &b->sorted.at[n];

        if (inst->place == PLACE_GLOBAL && is_variable(inst) &&
            (b->text->minor >= 4 || strcmp(inst->tokens.at[4], "Input") == 0 ||
             strcmp(inst->tokens.at[4], "Output") == 0))
            text_printf(out, "%s ", inst->id);
    }
}

static void print_place(const struct builder *b, enum place place, struct text *out)
{
    for (uint32_t n = 0; n < b->sorted.count; n++) {
        const string_list *tokens = &b->sorted.at[n].tokens;

        for (uint32_t i = 0; i < tokens->count && b->sorted.at[n].place == place; i++) {
            if (strcmp(tokens->at[i], "...") == 0)
                print_interface(b, out);
            else
                text_add(out, tokens->at[i]);
            text_add_char(out, i + 1 < tokens->count ? ' ' : '\n');
        }
    }
}

const char *case_base(struct arena *arena, const char *name)
{
    const char *path = arena_printf(arena, "tests/val/bases/%s.spvasm", name);

    return read_file(arena, source_path(arena, path)).chars;
}

string_list case_on_demand(struct arena *arena)
{
    return split_string(arena, case_base(arena, "on_demand"), "\n");
}

char *case_module(struct arena *arena, const struct case_text *text)
{
    struct builder b = {.arena = arena, .text = text};
    string_list layers = split_string(arena, text->base, "\f");
    instruction_list list = {0};
    struct text out = {.arena = arena};

    for (uint32_t n = 0; n < layers.count; n++)
        add_layer(&b, layers.at[n], &list);
    add_layer(&b, text->body, &list);
    b.in_function = false;
    for (uint32_t n = 0; n < list.count; n++)
        define(&b, list.at[n].id);
    bool has_main = define(&b, "%main");
    if (!has_main)
        parse_line(&b, "%main = OpFunction %void None %fn_void %entry = OpLabel", &list);
    b.in_function = false;
    /* Declarations go first, so that what code implies comes after all that a case declares. */
    for (uint32_t n = 0; n < list.count; n++)
        if (list.at[n].place == PLACE_GLOBAL)
            add_with_needs(&b, list.at[n]);
    for (uint32_t n = 0; n < list.count; n++)
        if (list.at[n].place != PLACE_GLOBAL)
            add_with_needs(&b, list.at[n]);

    for (enum place place = PLACE_START; place < PLACE_END; place++)
        print_place(&b, place, &out);
    if (!has_main)
        text_add(&out, ends_in_terminator(&b) ? "OpFunctionEnd\n" : "OpReturn\nOpFunctionEnd\n");
    print_place(&b, PLACE_END, &out);
    return text_string(&out);
}
