/* built_ins.c: the type, storage class and execution models of each of Vulkan's built-ins. */
#include "val/interface.h"

enum shape { BOOL, ANY_INT, INT, INT2, INT3, INT4, FLOAT, FLOAT2, FLOAT3, FLOAT4, MATRIX_4X3 };

static const struct {
    uint32_t classes, width, count;
    const char *name;
} shapes[] = {
    [BOOL] = {TYPE_BOOL, 0, 1, "a Boolean"},
    [ANY_INT] = {TYPE_INT, 0, 1, "an integer"},
    [INT] = {TYPE_INT, 32, 1, "a 32-bit integer"},
    [INT2] = {TYPE_INTVEC, 32, 2, "a vector of two 32-bit integers"},
    [INT3] = {TYPE_INTVEC, 32, 3, "a vector of three 32-bit integers"},
    [INT4] = {TYPE_INTVEC, 32, 4, "a vector of four 32-bit integers"},
    [FLOAT] = {TYPE_FLOAT, 32, 1, "a 32-bit float"},
    [FLOAT2] = {TYPE_FLOATVEC, 32, 2, "a vector of two 32-bit floats"},
    [FLOAT3] = {TYPE_FLOATVEC, 32, 3, "a vector of three 32-bit floats"},
    [FLOAT4] = {TYPE_FLOATVEC, 32, 4, "a vector of four 32-bit floats"},
    [MATRIX_4X3] = {TYPE_MATRIX, 32, 4, "a matrix of four columns of three 32-bit floats"},
};

enum { ANY_LENGTH = 0xFE, TWO_LEVELS /* or one */ };

enum {
    ARRAYED = 1 << 0, /* a variable may have an outer array, by vertex or primitive */
    NO_MEMBER = 1 << 1,
};

enum {
    VERT = MODEL_VERTEX,
    TESC = MODEL_TESS_CONTROL,
    TESE = MODEL_TESS_EVALUATION,
    TESS = MODEL_TESSELLATION,
    GEOM = MODEL_GEOMETRY,
    FRAG = MODEL_FRAGMENT,
    COMP = MODEL_COMPUTE,
    TASK = MODEL_TASK,
    MESH = MODEL_MESH,
    ANY = MODEL_ANY,
    VERTICES = VERT | TESS | GEOM | MESH,
    LAYERED = VERT | TESE | GEOM | MESH,
    GROUPS = COMP | TASK | MESH,
    HIT = MODEL_ANY_HIT | MODEL_CLOSEST_HIT,
    HITS = HIT | MODEL_INTERSECTION,
    TRACED = HITS | MODEL_MISS,
};

enum {
#define BUILT_IN(name, ...) ROW_##name,
#include "val/built_ins.def"
#undef BUILT_IN
    ROW_COUNT
};

static const struct built_in {
    uint32_t value;
    enum shape shape;
    uint8_t length;
    uint32_t inputs, outputs;
    uint16_t model_vuid, storage_vuid, type_vuid;
    uint8_t flags;
} built_ins[] = {
#define BUILT_IN(name, ...) {SpvBuiltIn##name, __VA_ARGS__},
#include "val/built_ins.def"
#undef BUILT_IN
};

/* Where the VUID for the storage class depends on the model. */
static const struct {
    uint32_t value, models;
    uint16_t vuid;
} storage_vuids[] = {
    {SpvBuiltInPosition, VERT | MESH, 4319},     {SpvBuiltInPointSize, VERT | MESH, 4315},
    {SpvBuiltInClipDistance, VERT | MESH, 4188}, {SpvBuiltInClipDistance, FRAG, 4189},
    {SpvBuiltInCullDistance, VERT | MESH, 4197}, {SpvBuiltInCullDistance, FRAG, 4198},
    {SpvBuiltInPrimitiveId, MESH, 4336},         {SpvBuiltInLayer, FRAG, 4275},
    {SpvBuiltInViewportIndex, FRAG, 4407},       {SpvBuiltInTessLevelOuter, TESE, 4392},
    {SpvBuiltInTessLevelInner, TESE, 4396},      {SpvBuiltInPositionPerViewNV, VERT | MESH, 4323},
};

/* What a MeshEXT shader gives for each primitive. The numbers are those of VUIDs. */
static const struct primitive_output {
    uint32_t value, mode; /* `mode` is that which the primitive's indices need, or 0 */
    uint16_t needs_vuid, array_vuid, length_vuid, block_length_vuid;
} primitive_outputs[] = {
    {SpvBuiltInPrimitiveId, 0, 7040, 10595, 10596, 10597},
    {SpvBuiltInLayer, 0, 7039, 10592, 10593, 10594},
    {SpvBuiltInViewportIndex, 0, 7060, 10601, 10602, 10603},
    {SpvBuiltInPrimitiveShadingRateKHR, 0, 7059, 10598, 10599, 10600},
    {SpvBuiltInCullPrimitiveEXT, 0, 7038, 7036, 10589, 10590},
    {SpvBuiltInPrimitivePointIndicesEXT, SpvExecutionModeOutputPoints, 7042, 7044, 7046, 7046},
    {SpvBuiltInPrimitiveLineIndicesEXT, SpvExecutionModeOutputLinesEXT, 7048, 7050, 7052, 7052},
    {SpvBuiltInPrimitiveTriangleIndicesEXT, SpvExecutionModeOutputTrianglesEXT, 7054, 7056, 7058,
     7058},
};

/* NULL if Vulkan says nothing about it. */
static const struct built_in *row_of(uint32_t value)
{
    switch (value) {
#define BUILT_IN(name, ...) \
    case SpvBuiltIn##name:  \
        return &built_ins[ROW_##name];
#include "val/built_ins.def"
#undef BUILT_IN
    default:
        return NULL;
    }
}

static const char *name_of(uint32_t value)
{
    return grammar_enumerant_name(KIND_BuiltIn, value);
}

static const char *vuid_of(struct val *v, uint32_t value, uint32_t number)
{
    return arena_printf(v->arena, "%s-%s-%05u", name_of(value), name_of(value), number);
}

/* The built-ins of a variable: its own, or those of the members of its block. */
struct built_in_walk {
    const struct val_type *block;
    const struct val_decoration *own;
    uint32_t member;
};

static struct built_in_walk walk_type(const struct val *v, const struct val_type *type)
{
    type = val_strip_arrays(v, type);
    return (struct built_in_walk){val_marks(v, type) & MARK_MEMBER_BUILT_IN ? type : NULL, NULL, 0};
}

static struct built_in_walk walk_variable(const struct val *v, uint32_t inst)
{
    struct built_in_walk walk = walk_type(v, val_variable_type(v, inst));

    walk.own = val_decorated(v, inst, SpvDecorationBuiltIn);
    return walk;
}

/* NULL after the last. A block with more members than there are built-ins repeats one, and that is
 * reported: so the walk stops there, and many variables of one huge block cost little. */
static const struct val_decoration *next_built_in(const struct val *v, struct built_in_walk *walk)
{
    const struct val_decoration *found = walk->own;

    walk->own = NULL;
    while (!found && walk->block && walk->member < walk->block->count &&
           walk->member <= grammar_kinds[KIND_BuiltIn].enumerant_count)
        found = val_member_decoration(v, walk->block->id, walk->member++, SpvDecorationBuiltIn);
    return found;
}

/* Declarations */

static bool has_type(const struct val *v, const struct built_in *row, const struct val_type *type)
{
    if (row->length == TWO_LEVELS && type->is & TYPE_ARRAY && val_element(v, type)->is & TYPE_ARRAY)
        type = val_element(v, type);
    if (row->length) {
        if (!(type->is & TYPE_ARRAY) || (row->length < ANY_LENGTH && type->count != row->length))
            return false;
        type = val_element(v, type);
    }
    return val_type_is(type, shapes[row->shape].classes, shapes[row->shape].width,
                       shapes[row->shape].count) &&
           (row->shape != MATRIX_4X3 || val_element(v, type)->count == 3);
}

static void check_type(struct val *v, const struct built_in *row,
                       const struct val_decoration *decoration, bool arrayed)
{
    const struct val_type *type = val_target_type(v, decoration);
    bool of_member = decoration->member != VAL_NONE;
    const char *vuid, *array = "";

    if (of_member ? !(row->flags & NO_MEMBER) && has_type(v, row, type)
                  : has_type(v, row, type) || (arrayed && type->is & TYPE_ARRAY &&
                                               has_type(v, row, val_element(v, type))))
        return;
    vuid = vuid_of(v, row->value, row->type_vuid);
    if (of_member && row->flags & NO_MEMBER) {
        val_error_vuid(v, VAL_BUILT_IN_TYPE, vuid, decoration->inst,
                       "%s must be a variable of its own", name_of(row->value));
        return;
    }
    if (row->length)
        array = row->length >= ANY_LENGTH
                    ? "an array, with each element "
                    : arena_printf(v->arena, "an array of %u, with each element ", row->length);
    val_error_vuid(v, VAL_BUILT_IN_TYPE, vuid, decoration->inst, "%s must be %s%s, but %s is a %s",
                   name_of(row->value), array, shapes[row->shape].name,
                   val_target_name(v, decoration), val_name(v, type->id));
}

/* The models in which a built-in may have this storage class. */
static uint32_t models_of(const struct built_in *row, uint32_t storage)
{
    return storage == SpvStorageClassInput    ? row->inputs
           : storage == SpvStorageClassOutput ? row->outputs
                                              : 0;
}

static void check_storage(struct val *v, const struct built_in *row, uint32_t inst,
                          uint32_t storage)
{
    if (row && !models_of(row, storage))
        val_error_vuid(v, VAL_BUILT_IN_STORAGE, vuid_of(v, row->value, row->storage_vuid), inst,
                       "%s must be in %s, not %s", name_of(row->value),
                       !row->outputs  ? "Input"
                       : !row->inputs ? "Output"
                                      : "Input or Output",
                       val_storage_name(storage));
}

static void check_declaration(struct val *v, const struct val_decoration *decoration)
{
    const struct built_in *row = row_of(decoration->value);
    uint32_t value = decoration->value, target = decoration->target;

    if (value == SpvBuiltInVertexId)
        val_error(v, VAL_ENV_BUILT_IN, decoration->inst,
                  "Vulkan has no built-in VertexId; it has VertexIndex");
    if ((value == SpvBuiltInSamplerHeapEXT || value == SpvBuiltInResourceHeapEXT) &&
        decoration->member != VAL_NONE)
        val_error(v, VAL_BUILT_IN_TYPE, decoration->inst, "%s must be a variable of its own",
                  name_of(value));
    if (!row)
        return;
    /* Front ends declare these four whether or not a shader uses them. */
    if (value > SpvBuiltInCullDistance)
        check_type(v, row, decoration, row->flags & ARRAYED);
    if (val_is_variable(v, target))
        check_storage(v, row, target, val_storage_of(v, target));
    if ((value == SpvBuiltInTessLevelOuter || value == SpvBuiltInTessLevelInner) &&
        !val_member_decoration(v, val_id(v, target), decoration->member, SpvDecorationPatch))
        val_error_vuid(v, VAL_BUILT_IN_NEEDS, "StandaloneSpirv-TessLevelInner-10880",
                       decoration->inst, "%s must also be decorated with Patch", name_of(value));
}

/* Uses */

static void check_needs(struct val *v, uint32_t value, uint32_t user, const struct val_entry *entry)
{
    bool layer = value == SpvBuiltInLayer;

    if (value == SpvBuiltInFragDepth && !val_entry_mode(v, entry, SpvExecutionModeDepthReplacing))
        val_error_vuid(v, VAL_BUILT_IN_NEEDS, vuid_of(v, value, 4216), user,
                       "FragDepth needs the execution mode DepthReplacing");
    if ((layer || value == SpvBuiltInViewportIndex) && entry->model & (VERT | TESE) &&
        !val_has(v, SpvCapabilityShaderViewportIndexLayerEXT) &&
        !val_has(v, layer ? SpvCapabilityShaderLayer : SpvCapabilityShaderViewportIndex))
        val_error_vuid(v, VAL_BUILT_IN_NEEDS, vuid_of(v, value, layer ? 4273 : 4405), user,
                       "in a %s shader %s needs the capability Shader%s or "
                       "ShaderViewportIndexLayerEXT",
                       val_model_names(v, entry->model), name_of(value), name_of(value));
    if (value == SpvBuiltInPrimitiveId && entry->model == FRAG &&
        !val_has(v, SpvCapabilityGeometry) && !val_has(v, SpvCapabilityTessellation) &&
        !val_has(v, SpvCapabilityMeshShadingEXT) && !val_has(v, SpvCapabilityMeshShadingNV))
        val_error_vuid(v, VAL_BUILT_IN_NEEDS, "PrimitiveId-Fragment-04333", user,
                       "in a Fragment shader PrimitiveId needs the capability Geometry, "
                       "Tessellation, MeshShadingEXT or MeshShadingNV");
}

static void check_primitive_output(struct val *v, const struct primitive_output *row, uint32_t inst,
                                   const struct val_decoration *decoration,
                                   const struct val_entry *entry)
{
    uint32_t limit = val_entry_mode(v, entry, SpvExecutionModeOutputPrimitivesEXT);
    const struct val_type *type =
        row->mode ? val_target_type(v, decoration) : val_variable_type(v, inst);
    bool of_member = decoration->member != VAL_NONE;

    if (row->mode ? !val_entry_mode(v, entry, row->mode)
                  : !val_member_decoration(v, val_id(v, decoration->target), decoration->member,
                                           SpvDecorationPerPrimitiveEXT))
        val_error_vuid(v, VAL_BUILT_IN_NEEDS, vuid_of(v, row->value, row->needs_vuid), inst,
                       "in a mesh shader %s needs %s", name_of(row->value),
                       row->mode ? grammar_enumerant_name(KIND_ExecutionMode, row->mode)
                                 : "the decoration PerPrimitiveEXT");
    if (of_member && !(v->type_marks[v->facts[decoration->target].as_type] & MARK_BLOCK))
        val_error(v, VAL_BUILT_IN_STRUCT, inst, "%s has built-in members, so it must be a Block",
                  val_inst_name(v, decoration->target));
    if (!(type->is & TYPE_ARRAY))
        val_error_vuid(v, VAL_BUILT_IN_TYPE, vuid_of(v, row->value, row->array_vuid), inst,
                       "in a mesh shader %s must be an array, with an element for each primitive",
                       val_inst_name(v, inst));
    else if (limit && type->count && type->count != val_word(v, limit, 3))
        val_error_vuid(
            v, VAL_BUILT_IN_LENGTH,
            vuid_of(v, row->value, of_member ? row->block_length_vuid : row->length_vuid), inst,
            "%s has %u elements, but OutputPrimitivesEXT is %u", val_inst_name(v, inst),
            type->count, val_word(v, limit, 3));
}

static bool check_model(struct val *v, const struct built_in *row, uint32_t user, uint32_t models)
{
    uint32_t allowed = row->inputs | row->outputs;

    return !(models & ~allowed) ||
           val_error_vuid(v, VAL_BUILT_IN_MODEL, vuid_of(v, row->value, row->model_vuid), user,
                          "%s is only for %s, but a %s entry point uses it", name_of(row->value),
                          val_model_names(v, allowed), val_model_names(v, models & ~allowed));
}

static void check_use(struct val *v, const struct val_decoration *decoration, struct val_use use,
                      const struct val_entry *entry)
{
    const struct built_in *row = row_of(decoration->value);
    uint32_t storage = val_storage_of(v, use.variable), vuid = row->storage_vuid;

    if (!models_of(row, storage) || !check_model(v, row, use.user, entry->model))
        return;
    if (models_of(row, storage) & entry->model) {
        check_needs(v, row->value, use.user, entry);
        if (row->flags & ARRAYED)
            check_type(v, row, decoration,
                       entry->model &
                           (storage == SpvStorageClassInput ? TESS | GEOM : TESC | MESH));
        for (size_t i = 0; entry->model == MODEL_MESH_EXT && i < COUNT_OF(primitive_outputs); i++)
            if (primitive_outputs[i].value == row->value)
                check_primitive_output(v, &primitive_outputs[i], use.variable, decoration, entry);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(storage_vuids); i++)
        if (storage_vuids[i].value == row->value && storage_vuids[i].models & entry->model)
            vuid = storage_vuids[i].vuid;
    val_error_vuid(v, VAL_BUILT_IN_STORAGE, vuid_of(v, row->value, vuid), use.variable,
                   "in a %s shader %s cannot be in %s", val_model_names(v, entry->model),
                   name_of(row->value), val_storage_name(storage));
}

static void check_constant_uses(struct val *v, const struct val_decoration *decoration)
{
    uint32_t count;
    const uint32_t *users = val_users(v, decoration->target, &count);

    for (uint32_t i = 0; i < count; i++)
        check_model(v, &built_ins[ROW_WorkgroupSize], users[i], val_models_at(v, users[i]));
}

static void check_pointer(struct val *v, const struct val_type *pointer)
{
    struct built_in_walk walk = walk_type(v, val_element(v, pointer));

    for (const struct val_decoration *at; (at = next_built_in(v, &walk));)
        check_storage(v, row_of(at->value), pointer->inst, pointer->storage);
}

void val_built_ins(struct val *v)
{
    uint32_t models = 0;

    for (uint32_t e = 0; e < v->entries.count; e++) {
        const struct val_entry *entry = &v->entries.at[e];

        models |= entry->model;
        for (uint32_t i = 0; i < entry->globals.count; i++) {
            struct built_in_walk walk = walk_variable(v, entry->globals.at[i].variable);

            for (const struct val_decoration *at; (at = next_built_in(v, &walk));)
                if (row_of(at->value))
                    check_use(v, at, entry->globals.at[i], entry);
        }
    }
    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];

        if (decoration->kind != SpvDecorationBuiltIn || decoration->repeats ||
            val_is_faulty(v, decoration->inst) ||
            val_opcode(v, decoration->target) == SpvOpDecorationGroup)
            continue;
        check_declaration(v, decoration);
        if (decoration->value == SpvBuiltInWorkgroupSize && models & ~(uint32_t)GROUPS)
            check_constant_uses(v, decoration);
    }
    for (uint32_t place = 1; place < v->type_count; place++)
        if (v->types[place].is & TYPE_POINTER)
            check_pointer(v, &v->types[place]);
}

/* An entry point's list */

void val_listed_built_ins(struct val *v, const struct val_entry *entry, const u32vec *variables)
{
    uint64_t seen[2][BITS_WORDS(ROW_COUNT)] = {0};

    VEC_EACH (inst, variables) {
        struct built_in_walk walk = walk_variable(v, inst);
        bool input = val_storage_of(v, inst) == SpvStorageClassInput;

        for (const struct val_decoration *at; (at = next_built_in(v, &walk));) {
            if (val_decorated(v, inst, SpvDecorationLocation) ||
                val_decorated(v, inst, SpvDecorationComponent))
                val_error(v, VAL_BUILT_IN_LOCATION, inst,
                          "%s is built in, so it cannot have a Location or Component",
                          val_inst_name(v, inst));
            if (!row_of(at->value))
                continue;
            uint32_t row = (uint32_t)(row_of(at->value) - built_ins);

            if (bits_test(seen[input], row))
                val_error_vuid(v, VAL_BUILT_IN_REPEATED,
                               input ? "StandaloneSpirv-OpEntryPoint-09658"
                                     : "StandaloneSpirv-OpEntryPoint-09659",
                               entry->inst, "%s has the %s %s twice", val_name(v, entry->id),
                               input ? "input" : "output", name_of(at->value));
            bits_set(seen[input], row);
        }
    }
}
