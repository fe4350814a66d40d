/* stages.c: the words of a record that say which invocation wrote it.
 *
 * With one entry point a writer reads the built-ins itself. Several may differ in their stages and
 * in their variables for one built-in, so each reads its own at its start, into a Private variable.
 */
#include "ir/cfg.h"
#include "passes/instrument/instrument.h"

struct built_in {
    SpvBuiltIn which;
    bool is_float;
    uint32_t lanes; /* 0 for none */
    uint32_t taken; /* how many of them go into a record */
};

#define SCALAR(name)                  \
    {                                 \
        SpvBuiltIn##name, false, 1, 1 \
    }

struct stage {
    struct built_in sources[2];
};

static struct stage stage_of(struct ir *ir, uint32_t model)
{
    switch (model) {
    case SpvExecutionModelVertex:
        return (struct stage){{SCALAR(VertexIndex), SCALAR(InstanceIndex)}};
    case SpvExecutionModelTessellationControl:
        return (struct stage){{SCALAR(InvocationId), SCALAR(PrimitiveId)}};
    case SpvExecutionModelTessellationEvaluation:
        return (struct stage){{SCALAR(PrimitiveId), {SpvBuiltInTessCoord, true, 3, 2}}};
    case SpvExecutionModelGeometry:
        return (struct stage){{SCALAR(PrimitiveId), SCALAR(InvocationId)}};
    case SpvExecutionModelFragment:
        return (struct stage){{{SpvBuiltInFragCoord, true, 4, 2}}};
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT:
        return (struct stage){{{SpvBuiltInGlobalInvocationId, false, 3, 3}}};
    case SpvExecutionModelRayGenerationKHR:
    case SpvExecutionModelIntersectionKHR:
    case SpvExecutionModelAnyHitKHR:
    case SpvExecutionModelClosestHitKHR:
    case SpvExecutionModelMissKHR:
    case SpvExecutionModelCallableKHR:
        return (struct stage){{{SpvBuiltInLaunchIdKHR, false, 3, 3}}};
    default:
        ir_refuse(ir, INSTRUMENT_RULE, "records have no form for the stage %s",
                  grammar_enumerant_name(KIND_ExecutionModel, model));
    }
}

static void list_variable(struct ir *ir, uint32_t entry, uint32_t variable)
{
    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++)
        if (ir_arg(ir, entry, i) == variable)
            return;
    ir_append_args(ir, entry, 1, &variable);
}

static uint32_t add_variable(struct ir *ir, uint32_t storage, uint32_t pointee)
{
    uint32_t type = type_pointer(ir, storage, pointee);
    uint32_t variable = ir_new(ir, SpvOpVariable, type, IR_ARGS(ir_lit(ir, storage)));

    u32vec_push(ir->arena, &ir->sections[SECTION_GLOBALS], variable);
    return variable;
}

/* The decoration that makes a value, or one of its members, this built-in; or 0. */
static uint32_t find_decoration(const struct ir *ir, uint32_t value, SpvBuiltIn which)
{
    if (!decor_has(ir, value, DECOR_BUILT_IN))
        return 0;
    IR_EACH_DECORATION (ir, decoration, value)
        if (ir_literal(ir, decoration, DECOR_KIND) == SpvDecorationBuiltIn &&
            ir_literal(ir, decoration, DECOR_PARAMETERS) == which)
            return decoration;
    return 0;
}

/* An entry point may list a built-in only once, so one that it has is used. */
static uint32_t pointer_to_built_in(struct site at, uint32_t entry, struct built_in source)
{
    struct ir *ir = at.ir;

    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++) {
        uint32_t variable = ir_arg(ir, entry, i), type = pointee_of(ir, variable);

        if (!type || type_storage(ir, ir_type(ir, variable)) != SpvStorageClassInput)
            continue;
        if (find_decoration(ir, variable, source.which))
            return variable;
        uint32_t on_member = find_decoration(ir, type, source.which);
        if (!on_member)
            continue;
        uint32_t member = ir_literal(ir, on_member, DECOR_MEMBER);
        return BUILD(at, AccessChain,
                     type_pointer(ir, SpvStorageClassInput, type_element(ir, type, member)),
                     variable, constant_uint(ir, member));
    }
    uint32_t scalar = source.is_float ? type_float(ir, 32) : type_word(ir);
    uint32_t variable =
        add_variable(ir, SpvStorageClassInput, type_vector(ir, scalar, source.lanes));
    decor_add(ir, variable, SpvDecorationBuiltIn, IR_ARGS(ir_lit(ir, source.which)));
    ir_append_args(ir, entry, 1, &variable);
    return variable;
}

static void read_built_ins(struct site at, uint32_t entry, u32vec *words)
{
    struct ir *ir = at.ir;
    uint32_t model = ir_literal(ir, entry, ENTRY_MODEL), end = words->count + STAGE_WORDS;
    struct stage stage = stage_of(ir, model);

    u32vec_push(ir->scratch, words, constant_uint(ir, model));
    for (size_t n = 0; n < COUNT_OF(stage.sources) && stage.sources[n].lanes; n++) {
        struct built_in source = stage.sources[n];
        uint32_t pointer = pointer_to_built_in(at, entry, source);
        u32vec lanes = {0};

        if (!build_words(at, BUILD(at, Load, pointee_of(ir, pointer), pointer), &lanes) ||
            lanes.count != source.lanes)
            ir_refuse(ir, INSTRUMENT_RULE,
                      "the built-in %s does not have the type that Vulkan gives it",
                      grammar_enumerant_name(KIND_BuiltIn, source.which));
        u32vec_append(ir->scratch, words, lanes.at, source.taken);
    }
    while (words->count < end)
        u32vec_push(ir->scratch, words, constant_uint(ir, 0));
}

void stage_build_words(struct instrument *t, struct site at, u32vec *words)
{
    struct ir *ir = t->ir;
    const u32vec *entries = &ir->sections[SECTION_ENTRY_POINTS];

    if (entries->count == 1) {
        read_built_ins(at, entries->at[0], words);
        return;
    }
    uint32_t type = type_vector(ir, type_word(ir), STAGE_WORDS);
    if (!t->stage_variable) {
        t->stage_variable = add_variable(ir, SpvStorageClassPrivate, type);
        build_name(ir, t->stage_variable, NO_MEMBER, "inst_stage");
        u32vec_push(ir->scratch, &t->globals, t->stage_variable);
    }
    build_words(at, BUILD(at, Load, type, t->stage_variable), words);
}

static void store_stage_words(struct instrument *t, uint32_t entry)
{
    struct ir *ir = t->ir;
    const struct ir_function *function = ir_function(ir, ir_arg(ir, entry, ENTRY_FUNCTION));
    struct site start = {ir, ir_first_code(ir, function->blocks.at[0])};
    u32vec words = {0};

    read_built_ins(start, entry, &words);
    BUILD(start, Store, 0, t->stage_variable,
          ir_build(ir, start.before, SpvOpCompositeConstruct, pointee_of(ir, t->stage_variable),
                   words.count, words.at));
}

/* One function has one start, so its second entry point lists the built-ins of its first. */
static void share_built_ins(struct ir *ir, uint32_t first, uint32_t entry)
{
    uint32_t model = ir_literal(ir, entry, ENTRY_MODEL);
    struct stage stage = stage_of(ir, model);

    if (model != ir_literal(ir, first, ENTRY_MODEL))
        ir_refuse(ir, INSTRUMENT_RULE,
                  "the entry points \"%s\" and \"%s\" are one function, which cannot tell their "
                  "stages apart",
                  ir_string(ir, first, ENTRY_NAME), ir_string(ir, entry, ENTRY_NAME));
    ir_spend(ir, ir_count(ir, first));
    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, first); i++) {
        uint32_t variable = ir_arg(ir, first, i);

        for (size_t n = 0; n < COUNT_OF(stage.sources) && stage.sources[n].lanes; n++)
            if (find_decoration(ir, variable, stage.sources[n].which) ||
                find_decoration(ir, pointee_of(ir, variable), stage.sources[n].which))
                list_variable(ir, entry, variable);
    }
}

void stage_complete_entry_points(struct instrument *t)
{
    struct ir *ir = t->ir;
    struct map firsts = {0}; /* entry points, by their function */

    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        uint32_t function = ir_arg(ir, entry, ENTRY_FUNCTION);
        uint32_t *first = map_put(ir->scratch, &firsts, function);

        if (!(*instrument_state(t, function) & FUNCTION_REPORTS))
            continue;
        if (*first)
            share_built_ins(ir, *first, entry);
        else if (t->stage_variable)
            store_stage_words(t, *first = entry);
        if (ir->version >= SPIRV_VERSION(4))
            VEC_EACH (global, &t->globals)
                list_variable(ir, entry, global);
    }
}
