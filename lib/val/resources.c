/* resources.c: what Vulkan, and the extensions for tiles, let each storage class hold. */
#include "val/interface.h"

static void check_opaque_members(struct val *v, const struct val_type *type)
{
    bool heap = val_has(v, SpvCapabilityDescriptorHeapEXT);
    uint32_t opaque = TYPE_SAMPLED_IMAGE | (heap ? 0u : TYPE_IMAGE | TYPE_SAMPLER);

    if (type->contains & opaque && !val_relaxed(v, RELAX_BEFORE_LEGALIZATION) &&
        !val_has(v, SpvCapabilityBindlessTextureNV))
        val_error_vuid(v, VAL_STRUCT_OPAQUE,
                       heap ? "StandaloneSpirv-DescriptorHeapEXT-11482"
                            : "StandaloneSpirv-None-04667",
                       type->inst, "the struct %s holds %s", val_name(v, type->id),
                       heap ? "a sampled image" : "an image or a sampler");
}

static void check_type(struct val *v, const struct val_type *type)
{
    if (type->is & TYPE_ARRAYS && val_element(v, type)->is & TYPE_RUNTIME_ARRAY)
        val_error(v, VAL_RUNTIME_ARRAY_PLACE, type->inst,
                  "the elements of %s cannot be runtime arrays", val_name(v, type->id));
    if (!(type->is & TYPE_STRUCT))
        return;
    check_opaque_members(v, type);
    for (uint32_t member = 0; type->contains & TYPE_RUNTIME_ARRAY && member < type->count; member++)
        if (val_member(v, type, member)->is & TYPE_RUNTIME_ARRAY &&
            (member + 1 < type->count || !(val_marks(v, type) & MARK_ANY_BLOCK)))
            val_error(v, VAL_RUNTIME_ARRAY_PLACE, type->inst,
                      "member %u of %s is a runtime array, but not the last member of a block",
                      member, val_name(v, type->id));
}

static void check_initializer(struct val *v, uint32_t inst, uint32_t storage)
{
    uint32_t initializer = val_initializer(v, inst);

    if (!initializer || storage == SpvStorageClassOutput || storage == SpvStorageClassPrivate ||
        storage == SpvStorageClassFunction)
        return;
    if (storage != SpvStorageClassWorkgroup)
        val_error(v, VAL_ENV_INITIALIZER, inst, "a variable in %s cannot have an initializer",
                  val_storage_name(storage));
    else if (val_def_opcode(v, initializer) != SpvOpConstantNull)
        val_error_vuid(v, VAL_ENV_INITIALIZER, "StandaloneSpirv-OpVariable-04734", inst,
                       "the initializer of a Workgroup variable must be an OpConstantNull");
}

static void check_runtime_array(struct val *v, uint32_t inst, uint32_t storage,
                                const struct val_type *type)
{
    bool is_buffer = storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform;

    if (type->is & TYPE_RUNTIME_ARRAY) {
        if (!is_buffer && storage != SpvStorageClassUniformConstant)
            val_error(v, VAL_RUNTIME_ARRAY_PLACE, inst,
                      "a variable in %s cannot be a runtime array", val_storage_name(storage));
        else if (!val_has(v, SpvCapabilityRuntimeDescriptorArray))
            val_error(v, VAL_RUNTIME_ARRAY_PLACE, inst,
                      "a runtime array of descriptors needs the capability RuntimeDescriptorArray");
    } else if (type->is & TYPE_STRUCT && !is_buffer && storage != SpvStorageClassNodePayloadAMDX &&
               val_member(v, type, type->count - 1)->is & TYPE_RUNTIME_ARRAY) {
        val_error(v, VAL_RUNTIME_ARRAY_PLACE, inst,
                  "%s ends in a runtime array, so it cannot be in %s", val_name(v, type->id),
                  val_storage_name(storage));
    }
}

static void check_block(struct val *v, uint32_t inst, uint32_t storage, const struct val_type *type)
{
    bool pushed = storage == SpvStorageClassPushConstant;
    bool uniform = storage == SpvStorageClassUniform;
    const struct val_type *block = pushed ? type : val_strip_array(v, type);

    if (!(block->is & TYPE_STRUCT))
        val_error_vuid(
            v, VAL_RESOURCE_TYPE,
            pushed ? "StandaloneSpirv-PushConstant-06808" : "StandaloneSpirv-Uniform-06807", inst,
            "a variable in %s must be a struct%s, not %s", val_storage_name(storage),
            pushed ? "" : " or an array of structs", val_name(v, type->id));
    else if (!(val_marks(v, block) & (uniform ? MARK_ANY_BLOCK : MARK_BLOCK)))
        val_error_vuid(
            v, VAL_RESOURCE_BLOCK,
            uniform ? "StandaloneSpirv-Uniform-06676" : "StandaloneSpirv-PushConstant-06675", inst,
            "%s is in %s, so %s must be decorated with Block%s", val_inst_name(v, inst),
            val_storage_name(storage), val_name(v, block->id), uniform ? " or BufferBlock" : "");
}

static void check_binding(struct val *v, uint32_t inst, const char *vuid)
{
    bool has_set = val_decorated(v, inst, SpvDecorationDescriptorSet);

    if (!has_set || !val_decorated(v, inst, SpvDecorationBinding))
        val_error_vuid(v, VAL_RESOURCE_BINDING, vuid, inst, "the resource %s has no %s",
                       val_inst_name(v, inst), has_set ? "Binding" : "DescriptorSet");
}

static bool is_used(struct val *v, uint32_t inst)
{
    uint32_t count;
    const uint32_t *users = val_users(v, inst, &count);

    for (uint32_t i = 0; i < count; i++)
        if (val_models_at(v, users[i]))
            return true;
    return false;
}

static bool is_heap(const struct val *v, uint32_t inst)
{
    const struct val_decoration *built_in = val_decorated(v, inst, SpvDecorationBuiltIn);

    return built_in && (built_in->value == SpvBuiltInSamplerHeapEXT ||
                        built_in->value == SpvBuiltInResourceHeapEXT);
}

static void check_without_type(struct val *v, uint32_t inst, uint32_t storage)
{
    if (storage != SpvStorageClassUniformConstant)
        val_error_vuid(v, VAL_RESOURCE_TYPE, "StandaloneSpirv-OpUntypedVariableKHR-11167", inst,
                       "an untyped variable in %s needs a Data Type", val_storage_name(storage));
    else if (!is_heap(v, inst))
        val_error_vuid(v, VAL_RESOURCE_TYPE, "StandaloneSpirv-OpUntypedVariableKHR-11347", inst,
                       "%s has no Data Type, so it must be a SamplerHeapEXT or ResourceHeapEXT",
                       val_inst_name(v, inst));
}

static void check_input_or_output(struct val *v, uint32_t inst, const struct val_type *type)
{
    if (type->traits & (HAS_BFLOAT16 | HAS_FLOAT8))
        val_error_vuid(v, VAL_INTERFACE_TYPE,
                       type->traits & HAS_BFLOAT16 ? "StandaloneSpirv-OpTypeFloat-10370"
                                                   : "StandaloneSpirv-OpTypeFloat-10823",
                       inst, "an input or output cannot hold %s floats",
                       type->traits & HAS_BFLOAT16 ? "BFloat16" : "8-bit");
}

static void check_vulkan_variable(struct val *v, uint32_t inst, uint32_t storage)
{
    const struct val_type *type = val_variable_type(v, inst);
    bool bound = false;

    if (!type->is) {
        check_without_type(v, inst, storage);
        return;
    }
    check_initializer(v, inst, storage);
    check_runtime_array(v, inst, storage, type);
    if (val_is_input_or_output(storage)) {
        check_input_or_output(v, inst, type);
    } else if (val_marks(v, type) & MARK_MEMBER_INVARIANT) {
        val_error_vuid(v, VAL_DECORATION_STORAGE, "StandaloneSpirv-Invariant-04677", inst,
                       "%s has Invariant members, so it cannot be in %s", val_name(v, type->id),
                       val_storage_name(storage));
    }
    if (storage == SpvStorageClassUniformConstant) {
        bound = val_opcode(v, inst) == SpvOpVariable || !is_heap(v, inst);
        if (!(val_strip_array(v, type)->is &
              (TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE | TYPE_ACCELERATION | TYPE_TENSOR)))
            val_error_vuid(v, VAL_RESOURCE_TYPE, "StandaloneSpirv-UniformConstant-04655", inst,
                           "UniformConstant holds images, samplers, acceleration structures, "
                           "tensors and arrays of them, not %s",
                           val_name(v, type->id));
    } else if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
               storage == SpvStorageClassPushConstant) {
        bound = storage != SpvStorageClassPushConstant;
        check_block(v, inst, storage, type);
        if (type->traits & HAS_ID_VECTOR)
            val_error_vuid(v, VAL_RESOURCE_TYPE, "StandaloneSpirv-Function-12294", inst,
                           "%s holds a vector whose length is an id, which has no layout in %s",
                           val_name(v, type->id), val_storage_name(storage));
    }
    if (bound && (!val_relaxed(v, RELAX_BEFORE_LEGALIZATION) || is_used(v, inst)))
        check_binding(v, inst, "StandaloneSpirv-UniformConstant-06677");
}

static void check_tile_image(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_strip_array(v, val_variable_type(v, inst));

    if (!(type->is & TYPE_IMAGE) || val_word(v, type->inst, 3) != SpvDimTileImageDataEXT)
        val_error(v, VAL_TILE_IMAGE, inst,
                  "TileImageEXT holds images of Dim TileImageDataEXT, not %s",
                  val_name(v, type->id));
    else if (v->vulkan && !val_decorated(v, inst, SpvDecorationLocation))
        val_error_vuid(v, VAL_TILE_IMAGE, "StandaloneSpirv-TileImageEXT-08723", inst,
                       "the tile image %s has no Location", val_inst_name(v, inst));
}

static void check_tile_queries(struct val *v, uint32_t variable)
{
    uint32_t load_count, count;
    const uint32_t *loads = val_users(v, variable, &load_count);

    for (uint32_t i = 0; i < load_count; i++) {
        const uint32_t *users = val_users(v, loads[i], &count);

        for (uint32_t k = 0; val_opcode(v, loads[i]) == SpvOpLoad && k < count; k++)
            if (val_opcode(v, users[k]) >= SpvOpImageQueryFormat &&
                val_opcode(v, users[k]) <= SpvOpImageQuerySamples)
                val_error_vuid(v, VAL_TILE_ATTACHMENT, "StandaloneSpirv-TileAttachmentQCOM-10697",
                               users[k], "the tile attachment %s cannot be queried",
                               val_inst_name(v, variable));
    }
}

static void check_tile_attachment(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_variable_type(v, inst);

    check_binding(v, inst, "StandaloneSpirv-TileAttachmentQCOM-10695");
    if (!(type->is & TYPE_IMAGE))
        return;
    if (val_word(v, type->inst, 3) != SpvDim2D)
        val_error_vuid(v, VAL_TILE_ATTACHMENT, "StandaloneSpirv-OpTypeImage-10693", inst,
                       "a tile attachment must have Dim 2D, not %s",
                       grammar_enumerant_name(KIND_Dim, val_word(v, type->inst, 3)));
    if (!val_word(v, type->inst, 7))
        val_error_vuid(v, VAL_TILE_ATTACHMENT, "StandaloneSpirv-OpTypeImage-10694", inst,
                       "a tile attachment must have Sampled 1 or 2, not 0");
    check_tile_queries(v, inst);
}

/* Whether Vulkan forbids the decorations of an explicit layout on this variable's type. */
static bool has_implicit_layout(const struct val *v, uint32_t storage, const struct val_type *type)
{
    switch (storage) {
    case SpvStorageClassPrivate:
    case SpvStorageClassFunction:
        return v->minor > 4;
    case SpvStorageClassWorkgroup:
        return !(val_marks(v, type) & MARK_BLOCK);
    case SpvStorageClassUniformConstant:
        return true;
    default:
        return false;
    }
}

static bool is_wrongly_laid_out(const struct val *v, uint32_t storage, const struct val_type *type)
{
    return val_marks(v, type) & MARK_HOLDS_LAYOUT && has_implicit_layout(v, storage, type);
}

static void check_variable(struct val *v, uint32_t inst)
{
    uint32_t storage = val_storage_of(v, inst);
    const struct val_type *type = val_variable_type(v, inst);

    if (storage == SpvStorageClassTileImageEXT)
        check_tile_image(v, inst);
    else if (storage == SpvStorageClassTileAttachmentQCOM)
        check_tile_attachment(v, inst);
    else if (storage == SpvStorageClassWorkgroup && val_opcode(v, inst) != SpvOpVariable &&
             type->is && val_has(v, SpvCapabilityShader) && !(val_marks(v, type) & MARK_BLOCK))
        val_error(v, VAL_WORKGROUP_BLOCK, inst,
                  "in a shader, the Data Type of an untyped Workgroup variable must be a Block");
    if (!v->vulkan)
        return;
    check_vulkan_variable(v, inst, storage);
    if (is_wrongly_laid_out(v, storage, type))
        val_error(v, VAL_LAYOUT_FORBIDDEN, inst,
                  "%s has Block, Offset, stride or matrix decorations, which a variable in %s "
                  "cannot have",
                  val_name(v, type->id), val_storage_name(storage));
}

/* Whether a local variable of this pointer type could break a rule here. */
static bool is_suspect_local(const struct val *v, const struct val_type *pointer)
{
    const struct val_type *type = val_element(v, pointer);

    return pointer->storage == SpvStorageClassFunction &&
           (type->contains & TYPE_RUNTIME_ARRAY || val_marks(v, type) & MARK_MEMBER_INVARIANT ||
            is_wrongly_laid_out(v, pointer->storage, type));
}

void val_resources(struct val *v)
{
    bool locals_too = false;

    for (uint32_t place = 1; v->vulkan && place < v->type_count; place++) {
        check_type(v, &v->types[place]);
        locals_too |= is_suspect_local(v, &v->types[place]);
    }
    VEC_EACH (inst, &v->variables)
        if (!val_is_faulty(v, inst))
            check_variable(v, inst);
    for (uint32_t inst = v->ix->first_code; locals_too && inst < v->ix->inst_count; inst++)
        if (val_is_variable(v, inst) && !val_is_faulty(v, inst))
            check_variable(v, inst);
}
