/* generate.c: chooses a random program's style, and writes its functions and its header. */
#include "generator/generator.h"

enum { MAX_FUNCTIONS = 5 };

static void choose_style(struct generator *g)
{
    static const struct {
        const char *env;
        uint32_t minor_version;
    } targets[] = {{"vulkan1.0", 0}, {"vulkan1.1", 3}, {"vulkan1.2", 5}, {"vulkan1.3", 6}};
    static const uint32_t register_percents[] = {0, 0, 0, 50, 100, 100};
    static const enum debug_level levels[] = {DEBUG_NONE, DEBUG_NONE, DEBUG_NONE, DEBUG_LINES,
                                              DEBUG_FULL};
    static const char *const discards[] = {"OpTerminateInvocation", "OpDemoteToHelperInvocation"};
    uint32_t target = below(g, COUNT_OF(targets));

    if (g->request.size == 0)
        g->request.size = between(g, 4, g->request.loop_rich ? 16 : 50);
    g->program->env = targets[target].env;
    g->minor_version = targets[target].minor_version;
    g->program->is_fragment = chance(g, 25);
    if (g->program->is_fragment)
        g->discard = g->minor_version < 6 ? "OpKill" : PICK(g, discards);
    g->invocation_count = !g->program->is_fragment && chance(g, 20) ? SLICE_COUNT : 1;
    g->register_percent = PICK(g, register_percents);
    g->constant_percent = between(g, 10, 50);
    g->jump_percent = chance(g, 30) ? 50 : 15;
    g->variable_pointers = g->minor_version >= 3 && chance(g, 12);
    g->debug_level = PICK(g, levels);
    gen_choose_statement_weights(g);
    gen_choose_expression_weights(g);
}

static struct function choose_signature(struct generator *g)
{
    static const enum passing passings[] = {BY_VALUE,   BY_VALUE,   BY_POINTER,
                                            BY_POINTER, BY_POINTER, BY_OUT_POINTER};
    struct function function = {.id = gen_id(g, "function")};

    function.result = chance(g, 75) ? PICK_FROM(g, g->types) : NULL;
    function.parameter_count = below(g, MAX_PARAMETERS + 1);
    for (uint32_t n = 0; n < function.parameter_count; n++) {
        function.parameters[n] = PICK_FROM(g, g->types);
        function.passing[n] = PICK(g, passings);
    }
    return function;
}

/* Writes the function's head to `text`, and starts its entry block. */
static void begin_function(struct generator *g, struct text *text)
{
    static const char *const controls[] = {"None", "None", "None",   "None",
                                           "None", "None", "Inline", "DontInline"};
    const struct function *function = &g->function;
    const char *result = function->result ? function->result->id : "%void";
    struct text types = {.arena = g->arena}, parameters = {.arena = g->arena};

    g->locals = (struct text){.arena = g->arena};
    g->lines.count = g->values.count = 0;
    g->context = (struct context){.weight = 1};
    memset(g->recipes, 0, sizeof g->recipes);
    gen_label(g, gen_id(g, "entry"));
    gen_debug_function(g);
    for (uint32_t n = 0; n < function->parameter_count; n++) {
        struct variable parameter = {.type = function->parameters[n], .id = gen_id(g, "parameter")};
        const char *type = parameter.type->id;

        if (function->passing[n] != BY_VALUE)
            type = gen_pointer(g, parameter.storage = "Function", type);
        parameter.is_unset = parameter.hidden = function->passing[n] == BY_OUT_POINTER;
        parameter.read_only =
            !parameter.is_unset && !chance(g, parameter.storage ? 60 : g->register_percent);
        text_printf(&types, " %s", type);
        text_printf(&parameters, "%s = OpFunctionParameter %s\n", parameter.id, type);
        gen_add_variable(g, parameter);
    }
    const char *type = gen_declare(g, NULL, "OpTypeFunction %s%s", result, text_string(&types));
    text_printf(text, "\n%s = OpFunction %s %s %s\n%s", function->id, result, PICK(g, controls),
                type, text_string(&parameters));
}

static const char *end_function(struct generator *g, struct text *text)
{
    if (g->block)
        gen_return(g);
    for (uint32_t n = 0; n < g->lines.count; n++)
        text_printf(text, "%s\n%s", g->lines.at[n], n == 0 ? text_string(&g->locals) : "");
    text_add(text, "OpFunctionEnd\n");
    return text_string(text);
}

/* Nothing may be called meanwhile, since it could read one that has no value yet. */
static void initialize_from(struct generator *g, uint32_t first)
{
    uint32_t end = g->variables.count, function_count = g->functions.count;

    g->functions.count = 0;
    for (uint32_t n = first; n < end; n++)
        g->variables.at[n].hidden |= g->variables.at[n].is_unset;
    for (uint32_t n = first; n < end; n++)
        if (g->variables.at[n].is_unset) {
            gen_initialize(g, gen_whole(g, n));
            g->variables.at[n].hidden = false;
        }
    g->functions.count = function_count;
}

/* Observes each variable from `first` on that is not a result already, with this chance. */
static void observe_from(struct generator *g, uint32_t first, uint32_t percent)
{
    for (uint32_t n = first, end = g->variables.count; n < end && g->block; n++) {
        const struct variable *variable = &g->variables.at[n];

        if (!variable->hidden && !variable->read_only && !variable->is_shared && chance(g, percent))
            gen_observe(g, gen_whole(g, n));
    }
}

static const char *write_function(struct generator *g, uint32_t size)
{
    struct text text = {.arena = g->arena};
    uint32_t global_count = g->variables.count;

    g->function = choose_signature(g);
    g->fuel = between(g, 1, size);
    begin_function(g, &text);
    initialize_from(g, global_count);
    gen_statements(g, UINT32_MAX);
    observe_from(g, global_count, chance(g, 50) ? 0 : 60);
    end_function(g, &text);
    g->variables.count = global_count;
    return text_string(&text);
}

static void declare_arrays(struct generator *g)
{
    for (uint32_t n = between(g, 1, 4); n > 0; n--) {
        struct type *element = chance(g, 80) ? g->sint : g->real;

        if (chance(g, 15))
            element = gen_array(g, element, 4, NULL);

        struct type *type = gen_array(g, element, element->count ? 8 : between(g, 10, 16), NULL);
        uint32_t variable = gen_local(g, type, true, NULL);
        gen_store(g, gen_whole(g, variable), gen_constant(g, type));
        g->variables.at[variable].hidden = false;
    }
}

static const char *write_main(struct generator *g, uint32_t size)
{
    struct text text = {.arena = g->arena};

    g->function = (struct function){.id = "%main"};
    g->fuel = size;
    begin_function(g, &text);
    g->context.no_exit = g->invocation_count > 1;
    initialize_from(g, 0);
    if (g->request.loop_rich)
        declare_arrays(g);
    gen_statements(g, below(g, 4));
    for (uint32_t n = g->functions.count; n-- > 0 && g->block;)
        if (gen_can_call(g, &g->functions.at[n]) &&
            chance(g, n + 1 == g->functions.count ? 100 : 60)) {
            struct value result = gen_call(g, &g->functions.at[n], 1);

            if (result.type)
                gen_assign(g, result);
            gen_statements(g, 1);
        }
    gen_statements(g, UINT32_MAX);
    observe_from(g, 0, 85);
    return end_function(g, &text);
}

/* Now and then a function has a twin, which is made from the same random numbers. */
static const char *write_functions(struct generator *g)
{
    uint32_t size = g->request.size;
    uint32_t count = below(g, g->request.loop_rich || size < 4 ? 2 : MAX_FUNCTIONS + 1);
    struct text callees = {.arena = g->arena};

    for (uint32_t n = 0; n < count; n++) {
        struct random start = g->random;
        uint32_t observation_count = g->observation_count;

        text_add(&callees, write_function(g, size / 2 + 1));
        struct function function = g->function;
        if (chance(g, 10)) {
            g->random = start;
            g->observation_count = observation_count;
            text_add(&callees, write_function(g, size / 2 + 1));
            VEC_PUSH(g->arena, &g->functions, g->function);
        }
        VEC_PUSH(g->arena, &g->functions, function);
    }
    const char *main = write_main(g, size / 2 + 1), *others = text_string(&callees);
    return chance(g, 50) ? arena_printf(g->arena, "%s%s", main, others)
                         : arena_printf(g->arena, "%s%s", others, main);
}

static void write_header(struct generator *g, struct text *text, bool strict_floats)
{
    text_add(text, "OpCapability Shader\n");
    for (uint32_t n = 0; n < g->scalars.count; n++) {
        const struct type *type = g->scalars.at[n];

        if (type->width > 1 && type->width != 32 && !type->is_signed)
            text_printf(text, "OpCapability %s%u\n", type->kind == REAL ? "Float" : "Int",
                        type->width);
    }
    if (g->variable_pointers)
        text_add(text, "OpCapability VariablePointersStorageBuffer\n");
    if (g->discard && strstr(g->discard, "Demote"))
        text_add(text, "OpCapability DemoteToHelperInvocation\n");
    if (strict_floats)
        text_add(text,
                 "OpCapability SignedZeroInfNanPreserve\nOpExtension \"SPV_KHR_float_controls\"\n");
    if (g->debug_level == DEBUG_FULL)
        text_add(text, "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                       "%debug = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n");
    text_printf(text,
                "%%glsl = OpExtInstImport \"GLSL.std.450\"\nOpMemoryModel Logical GLSL450\n"
                "OpEntryPoint %s %%main \"main\"%s\n",
                g->program->is_fragment ? "Fragment" : "GLCompute", text_string(&g->interface));
    if (g->program->is_fragment)
        text_add(text, "OpExecutionMode %main OriginUpperLeft\n");
    else
        text_printf(text, "OpExecutionMode %%main LocalSize %u 1 1\n", g->invocation_count);
    for (uint32_t n = 0; n < g->scalars.count && strict_floats; n++)
        if (g->scalars.at[n]->kind == REAL)
            text_printf(text, "OpExecutionMode %%main SignedZeroInfNanPreserve %u\n",
                        g->scalars.at[n]->width);
}

struct program *generate_program(struct arena *arena, struct program_request request)
{
    struct generator g = {.arena = arena, .random = {request.seed}, .request = request};
    struct text *sections[] = {&g.strings, &g.names, &g.annotations, &g.declarations};
    struct text text = g.interface = (struct text){.arena = arena};

    g.program = ARENA_ZERO(arena, struct program, 1);
    g.program->seed = request.seed;
    for (size_t n = 0; n < COUNT_OF(sections); n++)
        *sections[n] = text;

    choose_style(&g);
    gen_choose_types(&g);
    gen_debug_module(&g);
    if (chance(&g, 40))
        gen_spec_constants(&g);
    gen_globals(&g);
    const char *functions = write_functions(&g);

    write_header(&g, &text, chance(&g, 15) || request.for_driver);
    for (size_t n = 0; n < COUNT_OF(sections); n++)
        text_add(&text, text_string(sections[n]));
    text_add(&text, functions);
    g.program->text = text_string(&text);
    return g.program;
}
