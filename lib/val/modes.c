/* modes.c: execution modes: their operands, their models, and which of them go together. */
#include "val/interface.h"

/* An entry point has at most one mode of a group. */
enum group {
    NO_GROUP,
    ORIGIN,
    DEPTH,
    INTERLOCK,
    STENCIL_FRONT,
    STENCIL_BACK,
    SPACING,
    VERTEX_ORDER,
    PRIMITIVE_IN,
    PRIMITIVE_OUT,
    DENORMS,
    ROUNDING,
};

enum {
    FRAGMENT = MODEL_FRAGMENT,
    TESSELLATION = MODEL_TESSELLATION,
    GEOMETRY = MODEL_GEOMETRY,
    WORKGROUPS = MODEL_COMPUTE | MODEL_KERNEL | MODEL_TASK | MODEL_MESH,
};

/* A mode without a row suits every model. */
static const struct mode_row {
    uint32_t mode, models;
    enum group group;
    bool per_operand; /* it may be given once for each value of its first operand */
} mode_rows[] = {
    {SpvExecutionModeLocalSize, WORKGROUPS, NO_GROUP, false},
    {SpvExecutionModeLocalSizeId, WORKGROUPS, NO_GROUP, false},
    {SpvExecutionModeOriginUpperLeft, FRAGMENT, ORIGIN, false},
    {SpvExecutionModeOriginLowerLeft, FRAGMENT, ORIGIN, false},
    {SpvExecutionModePixelCenterInteger, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeEarlyFragmentTests, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeDepthReplacing, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeDepthGreater, FRAGMENT, DEPTH, false},
    {SpvExecutionModeDepthLess, FRAGMENT, DEPTH, false},
    {SpvExecutionModeDepthUnchanged, FRAGMENT, DEPTH, false},
    {SpvExecutionModeNonCoherentColorAttachmentReadEXT, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeNonCoherentDepthAttachmentReadEXT, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeNonCoherentStencilAttachmentReadEXT, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModePostDepthCoverage, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeEarlyAndLateFragmentTestsAMD, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeStencilRefReplacingEXT, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeStencilRefUnchangedFrontAMD, FRAGMENT, STENCIL_FRONT, false},
    {SpvExecutionModeStencilRefGreaterFrontAMD, FRAGMENT, STENCIL_FRONT, false},
    {SpvExecutionModeStencilRefLessFrontAMD, FRAGMENT, STENCIL_FRONT, false},
    {SpvExecutionModeStencilRefUnchangedBackAMD, FRAGMENT, STENCIL_BACK, false},
    {SpvExecutionModeStencilRefGreaterBackAMD, FRAGMENT, STENCIL_BACK, false},
    {SpvExecutionModeStencilRefLessBackAMD, FRAGMENT, STENCIL_BACK, false},
    {SpvExecutionModeRequireFullQuadsKHR, FRAGMENT, NO_GROUP, false},
    {SpvExecutionModeQuadDerivativesKHR, FRAGMENT | MODEL_COMPUTE, NO_GROUP, false},
    {SpvExecutionModePixelInterlockOrderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModePixelInterlockUnorderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModeSampleInterlockOrderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModeSampleInterlockUnorderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModeShadingRateInterlockOrderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModeShadingRateInterlockUnorderedEXT, FRAGMENT, INTERLOCK, false},
    {SpvExecutionModeSpacingEqual, TESSELLATION, SPACING, false},
    {SpvExecutionModeSpacingFractionalEven, TESSELLATION, SPACING, false},
    {SpvExecutionModeSpacingFractionalOdd, TESSELLATION, SPACING, false},
    {SpvExecutionModeVertexOrderCw, TESSELLATION, VERTEX_ORDER, false},
    {SpvExecutionModeVertexOrderCcw, TESSELLATION, VERTEX_ORDER, false},
    {SpvExecutionModePointMode, TESSELLATION, NO_GROUP, false},
    {SpvExecutionModeQuads, TESSELLATION, PRIMITIVE_IN, false},
    {SpvExecutionModeIsolines, TESSELLATION, PRIMITIVE_IN, false},
    {SpvExecutionModeTriangles, GEOMETRY | TESSELLATION, PRIMITIVE_IN, false},
    {SpvExecutionModeInputPoints, GEOMETRY, PRIMITIVE_IN, false},
    {SpvExecutionModeInputLines, GEOMETRY, PRIMITIVE_IN, false},
    {SpvExecutionModeInputLinesAdjacency, GEOMETRY, PRIMITIVE_IN, false},
    {SpvExecutionModeInputTrianglesAdjacency, GEOMETRY, PRIMITIVE_IN, false},
    {SpvExecutionModeInvocations, GEOMETRY, NO_GROUP, false},
    {SpvExecutionModeOutputVertices, GEOMETRY | TESSELLATION | MODEL_MESH, NO_GROUP, false},
    {SpvExecutionModeOutputPoints, GEOMETRY | MODEL_MESH, PRIMITIVE_OUT, false},
    {SpvExecutionModeOutputLineStrip, GEOMETRY, PRIMITIVE_OUT, false},
    {SpvExecutionModeOutputTriangleStrip, GEOMETRY, PRIMITIVE_OUT, false},
    {SpvExecutionModeOutputLinesEXT, MODEL_MESH, PRIMITIVE_OUT, false},
    {SpvExecutionModeOutputTrianglesEXT, MODEL_MESH, PRIMITIVE_OUT, false},
    {SpvExecutionModeOutputPrimitivesEXT, MODEL_MESH, NO_GROUP, false},
    {SpvExecutionModeLocalSizeHint, MODEL_KERNEL, NO_GROUP, false},
    {SpvExecutionModeLocalSizeHintId, MODEL_KERNEL, NO_GROUP, false},
    {SpvExecutionModeVecTypeHint, MODEL_KERNEL, NO_GROUP, false},
    {SpvExecutionModeContractionOff, MODEL_KERNEL, NO_GROUP, false},
    {SpvExecutionModeDenormPreserve, MODEL_ANY, DENORMS, true},
    {SpvExecutionModeDenormFlushToZero, MODEL_ANY, DENORMS, true},
    {SpvExecutionModeRoundingModeRTE, MODEL_ANY, ROUNDING, true},
    {SpvExecutionModeRoundingModeRTZ, MODEL_ANY, ROUNDING, true},
    {SpvExecutionModeRoundingModeRTPINTEL, MODEL_ANY, NO_GROUP, true},
    {SpvExecutionModeRoundingModeRTNINTEL, MODEL_ANY, NO_GROUP, true},
    {SpvExecutionModeFloatingPointModeALTINTEL, MODEL_ANY, NO_GROUP, true},
    {SpvExecutionModeFloatingPointModeIEEEINTEL, MODEL_ANY, NO_GROUP, true},
    {SpvExecutionModeSignedZeroInfNanPreserve, MODEL_ANY, NO_GROUP, true},
    {SpvExecutionModeFPFastMathDefault, MODEL_ANY, NO_GROUP, true},
};

struct modes {
    uint32_t *models;   /* by val_function_of: of the entry points that it is */
    uint32_t *groups;   /* likewise: a bit for each enum group that it has */
    struct map firsts;  /* the first instruction, by function, mode or group, and operand */
    uint32_t workgroup; /* the constant that is decorated WorkgroupSize, or 0 */
};

static const char *mode_name(uint32_t mode)
{
    return grammar_enumerant_name(KIND_ExecutionMode, mode);
}

static struct mode_row row_of(uint32_t mode)
{
    for (size_t i = 0; i < COUNT_OF(mode_rows); i++)
        if (mode_rows[i].mode == mode)
            return mode_rows[i];
    return (struct mode_row){mode, MODEL_ANY, NO_GROUP, false};
}

/* Float controls */

enum {
    FAST_MATH_FAST = 0x10,
    FAST_MATH_REORDER = 0x30000, /* AllowContract and AllowReassoc */
    FAST_MATH_TRANSFORM = 0x40000,
    FAST_MATH_ALL = 0x7003F,
};

void val_fast_math_flags(struct val *v, uint32_t inst, uint32_t flags)
{
    if (flags & FAST_MATH_TRANSFORM && ~flags & FAST_MATH_REORDER)
        val_error(v, VAL_FAST_MATH_FLAGS, inst,
                  "AllowTransform needs both AllowContract and AllowReassoc");
}

static void check_fast_math_default(struct val *v, uint32_t inst)
{
    static const uint32_t rivals[] = {SpvExecutionModeContractionOff,
                                      SpvExecutionModeSignedZeroInfNanPreserve};
    uint32_t type = val_word(v, inst, 3), id = val_word(v, inst, 4);
    uint64_t flags;

    if (!(val_type(v, type)->is & TYPE_FLOAT))
        val_error(v, VAL_MODE_OPERAND, inst, "the Target Type %s is not a scalar float type",
                  val_name(v, type));
    else if (!val_constant(v, id, &flags) || val_type_of(v, id)->width != 32)
        val_error(v, VAL_MODE_OPERAND, inst,
                  "the Fast-Math Mode %s must be a 32-bit integer constant that is not specialized",
                  val_name(v, id));
    else if (flags & (FAST_MATH_FAST | ~(uint64_t)FAST_MATH_ALL))
        val_error(v, VAL_FAST_MATH_FLAGS, inst, "the Fast-Math Mode 0x%x has %s", (uint32_t)flags,
                  flags & FAST_MATH_FAST ? "the bit Fast" : "unknown bits");
    else
        val_fast_math_flags(v, inst, (uint32_t)flags);
    for (size_t i = 0; i < COUNT_OF(rivals); i++)
        if (map_get(&v->mode_by_function, map_key(val_word(v, inst, 1), rivals[i])))
            val_error(v, VAL_MODE_CONFLICT, inst, "%s has both FPFastMathDefault and %s",
                      val_name(v, val_word(v, inst, 1)), mode_name(rivals[i]));
}

static bool is_reached(struct val *v, const struct val_entry **reached, uint32_t inst)
{
    uint32_t count = 0;
    const uint32_t *users = v->facts[inst].function ? NULL : val_users(v, inst, &count);

    for (uint32_t i = 0; i < count; i++)
        if (reached[v->facts[users[i]].function])
            return true;
    return reached[v->facts[inst].function];
}

static uint32_t allowed_older_controls(const struct val *v, const struct val_entry *entry)
{
    return val_entry_mode(v, entry, SpvExecutionModeFPFastMathDefault) ? 0 : VAL_NONE;
}

/* FPFastMathDefault replaces NoContraction and Fast. */
static void check_older_float_controls(struct val *v)
{
    const struct val_entry **reached = val_reaching(v, allowed_older_controls);

    if (!reached)
        return;
    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];
        bool fast =
            decoration->kind == SpvDecorationFPFastMathMode && decoration->value & FAST_MATH_FAST;

        if ((fast || decoration->kind == SpvDecorationNoContraction) && !decoration->repeats &&
            is_reached(v, reached, decoration->target))
            val_error(v, VAL_FAST_MATH_DEFAULT, decoration->inst,
                      "an entry point with FPFastMathDefault reaches %s, so that cannot be %s",
                      val_target_name(v, decoration), fast ? "Fast" : "NoContraction");
    }
}

/* Each instruction */

static void check_operands(struct val *v, uint32_t inst, uint32_t mode)
{
    uint32_t count = val_word_count(v, inst);
    bool takes_ids = count > 3 && kind_is_id(index_kinds(v->ix, inst)[3]);

    if (takes_ids != (val_opcode(v, inst) == SpvOpExecutionModeId)) {
        val_error(v, VAL_MODE_FORM, inst, "%s takes %s, so it needs %s", mode_name(mode),
                  takes_ids ? "ids" : "no ids",
                  takes_ids ? "OpExecutionModeId" : "OpExecutionMode");
    } else if (mode == SpvExecutionModeFPFastMathDefault) {
        check_fast_math_default(v, inst);
    } else {
        for (uint32_t word = 3; takes_ids && word < count; word++)
            if (!val_is_constant(v, val_word(v, inst, word)))
                val_error(v, VAL_MODE_OPERAND, inst, "%s takes constants, and %s is not one",
                          mode_name(mode), val_name(v, val_word(v, inst, word)));
    }
}

static void check_tile_rate(struct val *v, uint32_t inst, uint32_t models)
{
    uint32_t x = val_word(v, inst, 3), y = val_word(v, inst, 4);
    struct val_entry entry = {.id = val_word(v, inst, 1)};

    if (models & ~(uint32_t)MODEL_COMPUTE)
        val_error_vuid(v, VAL_MODE_MODEL, "StandaloneSpirv-Execution-10688", inst,
                       "TileShadingRateQCOM is only for GLCompute");
    else if (val_entry_mode(v, &entry, SpvExecutionModeLocalSize) ||
             val_entry_mode(v, &entry, SpvExecutionModeLocalSizeId))
        val_error_vuid(v, VAL_MODE_CONFLICT, "StandaloneSpirv-TileShadingRateQCOM-10692", inst,
                       "%s has both TileShadingRateQCOM and a local size", val_name(v, entry.id));
    else if (x & (x - 1) || y & (y - 1))
        val_error(v, VAL_MODE_OPERAND, inst, "the rates %u and %u must be powers of two", x, y);
}

static void check_in_vulkan(struct val *v, uint32_t inst, uint32_t mode, uint32_t models)
{
    switch (mode) {
    case SpvExecutionModeOriginLowerLeft:
    case SpvExecutionModePixelCenterInteger:
        val_error_vuid(v, VAL_ENV_MODE,
                       mode == SpvExecutionModeOriginLowerLeft
                           ? "StandaloneSpirv-OriginLowerLeft-04653"
                           : "StandaloneSpirv-PixelCenterInteger-04654",
                       inst, "Vulkan has no execution mode %s", mode_name(mode));
        break;
    case SpvExecutionModeLocalSizeId:
        if (v->env->api_version < 13 && !val_relaxed(v, RELAX_LOCAL_SIZE_ID))
            val_error(v, VAL_ENV_MODE, inst,
                      "LocalSizeId needs Vulkan 1.3, or --allow-localsizeid");
        break;
    case SpvExecutionModeOutputVertices:
    case SpvExecutionModeOutputPrimitivesEXT:
        if (models & MODEL_MESH_EXT && !val_word(v, inst, 3))
            val_error_vuid(v, VAL_MODE_OPERAND,
                           mode == SpvExecutionModeOutputVertices ? "StandaloneSpirv-MeshEXT-07330"
                                                                  : "StandaloneSpirv-MeshEXT-07331",
                           inst, "%s of a mesh shader must be above 0", mode_name(mode));
        break;
    case SpvExecutionModeNonCoherentTileAttachmentReadQCOM:
        if (models & ~(uint32_t)MODEL_FRAGMENT)
            val_error_vuid(v, VAL_MODE_MODEL, "StandaloneSpirv-Execution-10687", inst,
                           "%s is only for Fragment", mode_name(mode));
        break;
    case SpvExecutionModeTileShadingRateQCOM:
        check_tile_rate(v, inst, models);
        break;
    default:
        break;
    }
}

static void check_company(struct val *v, struct modes *modes, uint32_t inst, struct mode_row row)
{
    uint32_t id = val_word(v, inst, 1);
    uint64_t key = hash_mix(map_key(id, row.group ? ~(uint32_t)row.group : row.mode), 0) ^
                   (row.per_operand ? val_word(v, inst, 3) : 0);
    uint32_t *first = map_put(v->arena, &modes->firsts, key);

    if (!*first)
        *first = inst;
    else if (val_word(v, *first, 2) == row.mode)
        val_error(v, VAL_MODE_REPEATED, inst, "%s has the mode %s twice", val_name(v, id),
                  mode_name(row.mode));
    else
        val_error(v, VAL_MODE_CONFLICT, inst, "%s has both %s and %s", val_name(v, id),
                  mode_name(val_word(v, *first, 2)), mode_name(row.mode));
}

static void check_mode(struct val *v, struct modes *modes, uint32_t inst)
{
    uint32_t place = val_function_of(v, val_word(v, inst, 1)), models = modes->models[place];
    struct mode_row row = row_of(val_word(v, inst, 2));

    if (!place || !models) {
        val_error(v, VAL_MODE_TARGET, inst, "%s is not an entry point",
                  val_name(v, val_word(v, inst, 1)));
        return;
    }
    modes->groups[place] |= 1u << row.group;
    check_operands(v, inst, row.mode);
    if (models & ~row.models)
        val_error(v, VAL_MODE_MODEL, inst, "%s is only for %s, not %s", mode_name(row.mode),
                  val_model_names(v, row.models), val_model_names(v, models & ~row.models));
    else
        check_company(v, modes, inst, row);
    if (v->vulkan)
        check_in_vulkan(v, inst, row.mode, models);
}

/* Each entry point */

/* The size that three words of an instruction give. False if it is not known yet. */
static bool read_size(const struct val *v, uint32_t inst, uint64_t size[3])
{
    for (uint32_t axis = 0; axis < 3; axis++) {
        size[axis] = val_word(v, inst, 3 + axis);
        if (val_opcode(v, inst) != SpvOpExecutionMode &&
            !val_constant(v, (uint32_t)size[axis], &size[axis]))
            return false;
    }
    return true;
}

static void check_workgroup_size(struct val *v, const struct val_entry *entry, uint32_t inst)
{
    uint64_t size[3];

    if (!inst || val_opcode(v, inst) == SpvOpSpecConstantComposite || !read_size(v, inst, size))
        return;
    if (!size[0] || !size[1] || !size[2])
        val_error(v, VAL_WORKGROUP_SIZE, inst, "the workgroup has a dimension of 0");
    else if (val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupQuadsNV) &&
             (size[0] | size[1]) % 2)
        val_error_vuid(v, VAL_WORKGROUP_SIZE, "StandaloneSpirv-DerivativeGroupQuadsKHR-10151", inst,
                       "DerivativeGroupQuadsKHR needs an even width and height, not %u and %u",
                       (uint32_t)size[0], (uint32_t)size[1]);
    else if (val_entry_mode(v, entry, SpvExecutionModeDerivativeGroupLinearNV) &&
             size[0] * size[1] * size[2] % 4)
        val_error_vuid(v, VAL_WORKGROUP_SIZE, "StandaloneSpirv-DerivativeGroupLinearKHR-10152",
                       inst, "DerivativeGroupLinearKHR needs a multiple of 4 invocations, not %u",
                       (uint32_t)(size[0] * size[1] * size[2]));
}

static const char *missing_mode(const struct val *v, const struct val_entry *entry, uint32_t groups)
{
    if (entry->model & MODEL_FRAGMENT && !(groups & 1u << ORIGIN))
        return "OriginUpperLeft or OriginLowerLeft";
    if (entry->model & MODEL_GEOMETRY && !(groups & 1u << PRIMITIVE_IN))
        return "a mode for its input primitive";
    if (entry->model & (MODEL_GEOMETRY | MODEL_MESH_EXT) && !(groups & 1u << PRIMITIVE_OUT))
        return "a mode for its output primitive";
    if (entry->model & MODEL_MESH_EXT &&
        (!val_entry_mode(v, entry, SpvExecutionModeOutputVertices) ||
         !val_entry_mode(v, entry, SpvExecutionModeOutputPrimitivesEXT)))
        return "both OutputVertices and OutputPrimitivesEXT";
    return NULL;
}

static void check_entry(struct val *v, const struct modes *modes, const struct val_entry *entry)
{
    const char *missing = missing_mode(v, entry, modes->groups[entry->function]);
    uint32_t by_literals = val_entry_mode(v, entry, SpvExecutionModeLocalSize);
    uint32_t by_ids = val_entry_mode(v, entry, SpvExecutionModeLocalSizeId);

    if (missing)
        val_error(v, VAL_MODE_MISSING, entry->inst, "a %s entry point needs %s",
                  val_model_names(v, entry->model), missing);
    check_workgroup_size(v, entry, modes->workgroup ? modes->workgroup : by_literals);
    check_workgroup_size(v, entry, modes->workgroup ? 0 : by_ids);
    if (v->vulkan && entry->model & WORKGROUPS && !modes->workgroup && !by_literals && !by_ids &&
        !val_entry_mode(v, entry, SpvExecutionModeTileShadingRateQCOM))
        val_error_vuid(v, VAL_MODE_MISSING, "StandaloneSpirv-None-10685", entry->inst,
                       "a %s entry point needs LocalSize, LocalSizeId or a WorkgroupSize constant",
                       val_model_names(v, entry->model));
}

void val_modes(struct val *v)
{
    struct modes modes = {
        .models = ARENA_ZERO(v->arena, uint32_t, v->ix->functions.count + 1),
        .groups = ARENA_ZERO(v->arena, uint32_t, v->ix->functions.count + 1),
    };

    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];

        if (decoration->kind == SpvDecorationBuiltIn &&
            decoration->value == SpvBuiltInWorkgroupSize &&
            val_is_constant(v, val_id(v, decoration->target)))
            modes.workgroup = decoration->target;
    }
    for (uint32_t e = 0; e < v->entries.count; e++)
        modes.models[v->entries.at[e].function] |= v->entries.at[e].model;
    VEC_EACH (inst, &v->modes)
        check_mode(v, &modes, inst);
    for (uint32_t e = 0; e < v->entries.count; e++)
        if (v->entries.at[e].function)
            check_entry(v, &modes, &v->entries.at[e]);
    if (!v->entries.count)
        check_workgroup_size(v, &(struct val_entry){0}, modes.workgroup);
    if (val_has(v, SpvCapabilityFloatControls2))
        check_older_float_controls(v);
}
