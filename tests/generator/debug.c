/* debug.c: the generator's names, line numbers and NonSemantic.Shader.DebugInfo.100. */
#include "generator/generator.h"

enum { ENCODING_BOOLEAN = 2, ENCODING_FLOAT = 3, ENCODING_SIGNED = 4, ENCODING_UNSIGNED = 6 };

#define DEBUG "OpExtInst %%void %%debug Debug"

/* Two that are made first, for the operands that are always the same. */
#define ZERO "%%u32_0"
#define ONE "%%u32_1"
#define AT_LINE "%%source %s " ZERO

static const char *number(struct generator *g, uint32_t value)
{
    return gen_number(g, g->uint, value).id;
}

/* Gives an id its own name, and returns an OpString that holds it if that will be needed. */
static const char *name(struct generator *g, const char *id)
{
    text_printf(&g->names, "OpName %s \"%s\"\n", id, id + 1);
    if (g->debug_level != DEBUG_FULL)
        return NULL;

    const char *string = gen_id(g, "string");
    text_printf(&g->strings, "%s = OpString \"%s\"\n", string, id + 1);
    return string;
}

static const char *debug_type(struct generator *g, struct type *type);

static const char *debug_struct(struct generator *g, struct type *type)
{
    struct text members = {.arena = g->arena};
    const char *string = name(g, type->id);

    for (uint32_t n = 0; n < type->count; n++) {
        const char *member = debug_type(g, type->parts[n]);

        text_printf(&members, " %s",
                    gen_declare(g, NULL,
                                DEBUG "TypeMember %s %s " AT_LINE " " ZERO " " ZERO " " ZERO,
                                string, member, number(g, n)));
    }
    return gen_declare(g, NULL,
                       DEBUG "TypeComposite %s " ONE " " AT_LINE " %%unit %s " ZERO " " ZERO "%s",
                       string, number(g, 1), string, text_string(&members));
}

static const char *debug_scalar(struct generator *g, const struct type *type)
{
    const char *string = name(g, type->id),
               *width = number(g, type->kind == BOOLEAN ? 32 : type->width);
    uint32_t encoding = type->kind == BOOLEAN ? ENCODING_BOOLEAN
                        : type->kind == REAL  ? ENCODING_FLOAT
                        : type->is_signed     ? ENCODING_SIGNED
                                              : ENCODING_UNSIGNED;

    return gen_declare(g, NULL, DEBUG "TypeBasic %s %s %s " ZERO, string, width,
                       number(g, encoding));
}

static const char *debug_type(struct generator *g, struct type *type)
{
    if (type->debug_id)
        return type->debug_id;
    if (type->count == 0)
        return type->debug_id = debug_scalar(g, type);
    if (type->kind == STRUCT)
        return type->debug_id = debug_struct(g, type);

    const char *part = debug_type(g, type->parts[0]), *count = number(g, type->count);
    if (type->kind == MATRIX)
        return type->debug_id = gen_declare(g, NULL, DEBUG "TypeMatrix %s %s %s", part, count,
                                            gen_number(g, g->boolean, 1).id);
    return type->debug_id = gen_declare(g, NULL, DEBUG "Type%s %s %s",
                                        type->kind == VECTOR ? "Vector" : "Array", part, count);
}

void gen_debug_module(struct generator *g)
{
    if (g->debug_level != DEBUG_NONE)
        text_add(&g->strings, "%file = OpString \"random.glsl\"\n");
    if (g->debug_level != DEBUG_FULL)
        return;
    number(g, 0);
    number(g, 1);
    gen_declare(g, "%source", DEBUG "Source %%file");
    gen_declare(g, "%expression", DEBUG "Expression");

    const char *dwarf_version = number(g, 4), *glsl = number(g, 2);
    g->debug_scope = gen_declare(g, "%unit", DEBUG "CompilationUnit " ONE " %s %%source %s",
                                 dwarf_version, glsl);
}

void gen_debug_function(struct generator *g)
{
    const struct function *function = &g->function;
    const char *string = g->debug_level != DEBUG_NONE ? name(g, function->id) : NULL;
    struct text types = {.arena = g->arena};

    if (!string)
        return;
    text_add(&types, function->result ? debug_type(g, function->result) : "%void");
    for (uint32_t n = 0; n < function->parameter_count; n++)
        text_printf(&types, " %s", debug_type(g, function->parameters[n]));

    const char *type = gen_declare(g, NULL, DEBUG "TypeFunction " ZERO " %s", text_string(&types));
    const char *line = number(g, ++g->source_line);
    g->debug_scope = gen_declare(g, NULL, DEBUG "Function %s %s " AT_LINE " %%unit %s " ZERO " %s",
                                 string, type, line, string, line);
    gen_op(g, NULL, "ExtInst", "%%debug DebugFunctionDefinition %s %s", g->debug_scope,
           function->id);
}

void gen_debug_scope(struct generator *g)
{
    if (g->debug_level == DEBUG_FULL)
        g->debug_scope = gen_declare(g, NULL, DEBUG "LexicalBlock " AT_LINE " %s",
                                     number(g, ++g->source_line), g->debug_scope);
}

void gen_debug_variable(struct generator *g, struct variable *variable)
{
    if (g->debug_level == DEBUG_NONE)
        return;

    const char *string = variable->storage ? name(g, variable->id) : "%file";
    if (g->debug_level != DEBUG_FULL)
        return;

    const char *type = debug_type(g, variable->type), *line = number(g, ++g->source_line);
    if (variable->storage && strcmp(variable->storage, "Function") != 0) {
        gen_declare(g, NULL, DEBUG "GlobalVariable %s %s " AT_LINE " %%unit %s %s " ZERO, string,
                    type, line, string, variable->id);
        return;
    }
    variable->debug_id = gen_declare(g, NULL, DEBUG "LocalVariable %s %s " AT_LINE " %s " ZERO,
                                     string, type, line, g->debug_scope);
    if (variable->storage)
        gen_op(g, NULL, "ExtInst", "%%debug DebugDeclare %s %s %%expression", variable->debug_id,
               variable->id);
}

void gen_debug_value(struct generator *g, const struct variable *variable)
{
    if (variable->debug_id)
        gen_op(g, NULL, "ExtInst", "%%debug DebugValue %s %s %%expression", variable->debug_id,
               variable->id);
}

void gen_debug_line(struct generator *g)
{
    if (g->debug_level == DEBUG_LINES && ++g->source_line % 16 == 0) {
        gen_emit(g, "OpNoLine");
    } else if (g->debug_level == DEBUG_LINES) {
        gen_emit(g, "OpLine %%file %u 0", g->source_line);
    } else if (g->debug_level == DEBUG_FULL) {
        const char *line = number(g, ++g->source_line);

        gen_op(g, NULL, "ExtInst", "%%debug DebugLine %%source %s %s " ZERO " " ZERO, line, line);
    }
}
