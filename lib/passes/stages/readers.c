/* readers.c: pairs a module's entry points with those that can follow them.
 *
 * Nothing says which entry points go together, so each serves all that could follow it. One that
 * none of the next modules can follow keeps its outputs.
 *
 * Cost: LOCATION_COUNT steps for each output that is listed, and for each reader that is tried.
 */
#include "passes/stages/readers.h"

#define RULE "next-stage"

static bool can_follow(uint32_t model, uint32_t next)
{
    switch (model) {
    case SpvExecutionModelVertex:
        return next == SpvExecutionModelTessellationControl || next == SpvExecutionModelGeometry ||
               next == SpvExecutionModelFragment;
    case SpvExecutionModelTessellationControl:
        return next == SpvExecutionModelTessellationEvaluation;
    case SpvExecutionModelTessellationEvaluation:
        return next == SpvExecutionModelGeometry || next == SpvExecutionModelFragment;
    case SpvExecutionModelGeometry:
    case SpvExecutionModelMeshNV:
    case SpvExecutionModelMeshEXT:
        return next == SpvExecutionModelFragment;
    case SpvExecutionModelTaskNV:
        return next == SpvExecutionModelMeshNV;
    case SpvExecutionModelTaskEXT:
        return next == SpvExecutionModelMeshEXT;
    default:
        return false;
    }
}

uint32_t optional_built_in(uint32_t built_in)
{
    bool is_optional = built_in == SpvBuiltInPointSize || built_in == SpvBuiltInClipDistance ||
                       built_in == SpvBuiltInCullDistance;

    return is_optional ? UINT32_C(1) << built_in : 0;
}

static void add_demand(struct demand *sum, const struct demand *more)
{
    sum->is_known &= more->is_known;
    sum->built_ins |= more->built_ins;
    for (uint32_t location = 0; location < LOCATION_COUNT; location++) {
        sum->declared[location] |= more->declared[location];
        sum->read[location] |= more->read[location];
    }
}

/* On the way to a fragment shader, the rasteriser takes every built-in. */
static void add_reader(struct demand *sum, const spvmill_stage_inputs *inputs)
{
    struct demand more = {.is_known = !inputs->reads_all};

    memcpy(more.declared, inputs->declared, LOCATION_COUNT);
    memcpy(more.read, inputs->read, LOCATION_COUNT);
    for (size_t n = 0; n < inputs->built_in_count; n++)
        more.built_ins |= optional_built_in(inputs->built_ins[n]);
    if (inputs->execution_model == SpvExecutionModelFragment)
        more.built_ins = UINT32_MAX;
    add_demand(sum, &more);
}

/* One of the module's entry points. */
struct writer {
    uint32_t model;
    uint8_t written[LOCATION_COUNT];
    struct demand demand;
};

static struct writer writer_of(struct varyings *outputs, uint32_t entry)
{
    struct ir *ir = outputs->ir;
    struct writer writer = {.model = ir_literal(ir, entry, ENTRY_MODEL), .demand.is_known = true};

    for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++) {
        const struct varying *varying = varying_of_value(outputs, ir_arg(ir, entry, i));

        if (varying && varying->is_placed)
            part_add_slots(outputs, varying->whole, writer.written);
        else if (varying && !varying->is_built_in)
            memset(writer.written, ALL_COMPONENTS, LOCATION_COUNT);
    }
    return writer;
}

/* The first location that is read and has no output at all, or LOCATION_COUNT. */
static uint32_t missing_location(const struct writer *writer, const spvmill_stage_inputs *inputs)
{
    uint32_t location = 0;

    while (location < LOCATION_COUNT && (!inputs->read[location] || writer->written[location]))
        location++;
    return location;
}

/* The entry points of one module that can follow one stage. */
struct followers {
    u32vec places;
    struct demand demand;
};

/* A module's entry points, and how far they are known to follow this module's. */
struct fit {
    const stage_inputs_list *list;
    struct map places; /* by stage: 1 + a place in `followers` */
    VEC(struct followers) followers;
    bool follows;
    bool has_next_stage;
    uint32_t missing; /* if it has the right stage but does not follow */
};

static const struct followers *followers_of(struct ir *ir, struct fit *fit, uint32_t model)
{
    uint32_t *place = map_put(ir->scratch, &fit->places, model);

    if (!*place) {
        struct followers followers = {.demand.is_known = true};

        for (uint32_t n = 0; n < fit->list->count; n++) {
            if (can_follow(model, fit->list->at[n].execution_model)) {
                u32vec_push(ir->scratch, &followers.places, n);
                add_reader(&followers.demand, &fit->list->at[n]);
            }
        }
        VEC_PUSH(ir->scratch, &fit->followers, followers);
        *place = fit->followers.count;
    }
    return &fit->followers.at[*place - 1];
}

/* Returns whether any of them follows the writer. */
static bool add_readers(struct ir *ir, struct writer *writer, struct fit *fit, bool must_match)
{
    const struct followers *followers = followers_of(ir, fit, writer->model);

    add_demand(&writer->demand, &followers->demand);
    VEC_EACH (n, &followers->places) {
        ir_spend(ir, 1);
        fit->has_next_stage = true;
        fit->missing = must_match ? missing_location(writer, &fit->list->at[n]) : LOCATION_COUNT;
        if (fit->missing == LOCATION_COUNT) {
            fit->follows = true;
            return true;
        }
    }
    return false;
}

static _Noreturn void refuse_module(struct ir *ir, const struct fit *fit)
{
    const stage_inputs_list *next = fit->list;
    const u32vec *entries = &ir->sections[SECTION_ENTRY_POINTS];

    if (entries->count != 1 || next->count != 1)
        ir_refuse(ir, RULE, "no entry point of the next stage can follow one of this module's");
    ir_refuse(
        ir, RULE, "the next stage is a %s shader, which cannot follow a %s shader",
        grammar_enumerant_name(KIND_ExecutionModel, next->at[0].execution_model),
        grammar_enumerant_name(KIND_ExecutionModel, ir_literal(ir, entries->at[0], ENTRY_MODEL)));
}

struct demand *readers_demands(struct readers *readers, struct varyings *outputs)
{
    struct ir *ir = outputs->ir;
    struct demand *demands = ARENA_ZERO(ir->scratch, struct demand, outputs->list.count);
    struct fit *fits = ARENA_ZERO(ir->scratch, struct fit, readers->modules.count);
    struct fit own = {.list = &readers->own};

    for (uint32_t n = 0; n < readers->modules.count; n++)
        fits[n].list = &readers->modules.at[n];
    for (uint32_t n = 0; n < outputs->list.count; n++)
        demands[n].is_known = outputs->list.at[n].is_listed;
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        struct writer writer = writer_of(outputs, entry);
        bool is_followed = false;

        for (uint32_t n = 0; n < readers->modules.count; n++)
            is_followed |= add_readers(ir, &writer, &fits[n], readers->must_match);
        add_readers(ir, &writer, &own, false);
        /* A task shader's outputs are a block of memory, which the mesh shader shares. */
        writer.demand.is_known &= is_followed && writer.model != SpvExecutionModelTaskNV;
        for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++)
            if (part_of_value(outputs, ir_arg(ir, entry, i)))
                add_demand(&demands[part_of_value(outputs, ir_arg(ir, entry, i))->varying],
                           &writer.demand);
    }
    for (uint32_t n = 0; n < readers->modules.count; n++) {
        if (!fits[n].has_next_stage)
            refuse_module(ir, &fits[n]);
        if (!fits[n].follows)
            readers->mismatch = arena_printf(ir->arena,
                                             "the next stage reads location %u, where this stage "
                                             "has no output, so no output is dropped",
                                             fits[n].missing);
    }
    for (uint32_t n = 0; n < outputs->list.count; n++)
        demands[n].is_known &= !readers->mismatch;
    return demands;
}
