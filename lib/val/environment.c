/* environment.c: the capabilities, models and storage classes that each client API takes. */
#include "val/interface.h"

/* Vulkan takes every other capability that is core in the SPIR-V that it takes. */
static const uint32_t not_in_vulkan[] = {
    SpvCapabilityAddresses,      SpvCapabilityLinkage,           SpvCapabilityKernel,
    SpvCapabilityVector16,       SpvCapabilityFloat16Buffer,     SpvCapabilityImageBasic,
    SpvCapabilityImageReadWrite, SpvCapabilityImageMipmap,       SpvCapabilityPipes,
    SpvCapabilityGroups,         SpvCapabilityDeviceEnqueue,     SpvCapabilityLiteralSampler,
    SpvCapabilityAtomicStorage,  SpvCapabilityImageRect,         SpvCapabilitySampledRect,
    SpvCapabilityGenericPointer, SpvCapabilitySubgroupDispatch,  SpvCapabilityNamedBarrier,
    SpvCapabilityPipeStorage,    SpvCapabilityUniformDecoration,
};

enum opencl_condition { ALWAYS, FULL_PROFILE, WITH_IMAGES };

static const struct {
    uint32_t capability;
    uint8_t since;
    enum opencl_condition condition;
} in_opencl[] = {
    {SpvCapabilityAddresses, 12, ALWAYS},
    {SpvCapabilityLinkage, 12, ALWAYS},
    {SpvCapabilityKernel, 12, ALWAYS},
    {SpvCapabilityVector16, 12, ALWAYS},
    {SpvCapabilityFloat16Buffer, 12, ALWAYS},
    {SpvCapabilityFloat16, 12, ALWAYS},
    {SpvCapabilityFloat64, 12, ALWAYS},
    {SpvCapabilityInt8, 12, ALWAYS},
    {SpvCapabilityInt16, 12, ALWAYS},
    {SpvCapabilityInt64, 12, FULL_PROFILE},
    {SpvCapabilityImageBasic, 12, ALWAYS},
    {SpvCapabilityLiteralSampler, 12, WITH_IMAGES},
    {SpvCapabilitySampled1D, 12, WITH_IMAGES},
    {SpvCapabilityImage1D, 12, WITH_IMAGES},
    {SpvCapabilitySampledBuffer, 12, WITH_IMAGES},
    {SpvCapabilityImageBuffer, 12, WITH_IMAGES},
    {SpvCapabilityImageReadWrite, 20, ALWAYS},
    {SpvCapabilityDeviceEnqueue, 20, ALWAYS},
    {SpvCapabilityGenericPointer, 20, ALWAYS},
    {SpvCapabilityGroups, 20, ALWAYS},
    {SpvCapabilityPipes, 20, ALWAYS},
    {SpvCapabilitySubgroupDispatch, 22, ALWAYS},
    {SpvCapabilityPipeStorage, 22, ALWAYS},
};

static bool vulkan_takes(const struct val *v, const struct grammar_enumerant *capability)
{
    /* vulkan1.1spv1.4 stands for Vulkan 1.1 with extensions, and has no list of its own. */
    if (v->env->api_version == 11 && v->env->max_minor == 4)
        return true;
    for (size_t i = 0; i < COUNT_OF(not_in_vulkan); i++)
        if (not_in_vulkan[i] == capability->value)
            return false;
    return capability->needs.first_minor <= v->env->max_minor;
}

static bool opencl_takes(const struct val *v, uint32_t capability)
{
    for (size_t i = 0; i < COUNT_OF(in_opencl); i++)
        if (in_opencl[i].capability == capability)
            return v->env->api_version >= in_opencl[i].since &&
                   (in_opencl[i].condition != FULL_PROFILE || !v->env->embedded) &&
                   (in_opencl[i].condition != WITH_IMAGES || val_has(v, SpvCapabilityImageBasic));
    return false;
}

static void check_capability(struct val *v, uint32_t inst)
{
    const struct grammar_enumerant *capability =
        grammar_enumerant(KIND_Capability, val_word(v, inst, 1));
    const struct requirement *needs = &capability->needs;

    if (capability->value == SpvCapabilityCooperativeMatrixKHR && val_has(v, SpvCapabilityShader) &&
        !val_has(v, SpvCapabilityVulkanMemoryModel))
        val_error(v, VAL_MEMORY_MODEL_CAPABILITY, inst,
                  "a shader with CooperativeMatrixKHR needs the capability VulkanMemoryModel");
    if (v->vulkan ? vulkan_takes(v, capability) : !v->opencl || opencl_takes(v, capability->value))
        return;
    for (uint32_t i = 0; i < needs->extension_count; i++)
        if (val_has_extension(v, grammar_lists[needs->extensions + i]))
            return;
    val_error(v, VAL_ENV_CAPABILITY, inst, "%s does not take the capability %s%s%s", v->env->name,
              grammar_enumerant_name(KIND_Capability, capability->value),
              needs->extension_count ? " without the extension " : "",
              needs->extension_count ? grammar_extensions[grammar_lists[needs->extensions]].name
                                     : "");
}

static void check_models(struct val *v, uint32_t inst)
{
    bool physical = v->addressing == SpvAddressingModelPhysical32 ||
                    v->addressing == SpvAddressingModelPhysical64;

    if ((v->vulkan && physical) || (v->opencl && !physical))
        val_error(v, VAL_ENV_ADDRESSING_MODEL, inst, "%s takes the addressing model %s, not %s",
                  v->env->name,
                  v->vulkan ? "Logical or PhysicalStorageBuffer64" : "Physical32 or Physical64",
                  grammar_enumerant_name(KIND_AddressingModel, v->addressing));
    if (v->opencl && v->memory_model != SpvMemoryModelOpenCL)
        val_error(v, VAL_ENV_MEMORY_MODEL, inst, "%s takes the memory model OpenCL, not %s",
                  v->env->name, grammar_enumerant_name(KIND_MemoryModel, v->memory_model));
    if (val_has(v, SpvCapabilityVulkanMemoryModel) && v->memory_model != SpvMemoryModelVulkan)
        val_error(v, VAL_MEMORY_MODEL_CAPABILITY, inst,
                  "the capability VulkanMemoryModel needs the memory model Vulkan, not %s",
                  grammar_enumerant_name(KIND_MemoryModel, v->memory_model));
}

/* `model` is the OpMemoryModel, which OpSamplerImageAddressingModeNV follows. */
static void check_handle_width(struct val *v, uint32_t model)
{
    uint32_t inst = model + 1, width = val_word(v, inst, 1);

    if (val_opcode(v, inst) != SpvOpSamplerImageAddressingModeNV)
        val_error(v, VAL_HANDLE_WIDTH, model,
                  "BindlessTextureNV needs an OpSamplerImageAddressingModeNV");
    else if (width != 32 && width != 64)
        val_error(v, VAL_HANDLE_WIDTH, inst, "a handle has 32 or 64 bits, not %u", width);
    else if (val_opcode(v, inst + 1) == SpvOpSamplerImageAddressingModeNV)
        val_error(v, VAL_HANDLE_WIDTH, inst + 1, "the width of handles is given twice");
}

static bool is_unknown_to_vulkan(uint32_t storage)
{
    return storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric ||
           storage == SpvStorageClassAtomicCounter || storage == SpvStorageClassCodeSectionINTEL ||
           storage == SpvStorageClassDeviceOnlyINTEL || storage == SpvStorageClassHostOnlyINTEL;
}

static void check_untyped_pointer(struct val *v, const struct val_type *type)
{
    uint32_t capability;

    switch (type->storage) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassUniform:
    case SpvStorageClassPushConstant:
        return;
    case SpvStorageClassWorkgroup:
        capability = SpvCapabilityWorkgroupMemoryExplicitLayoutKHR;
        break;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassImage:
        capability = SpvCapabilityDescriptorHeapEXT;
        break;
    default:
        val_error(v, VAL_ENV_UNTYPED_POINTER, type->inst,
                  "an untyped pointer needs storage with an explicit layout, and %s has none",
                  val_storage_name(type->storage));
        return;
    }
    if (!val_has(v, capability))
        val_error(v, VAL_ENV_UNTYPED_POINTER, type->inst,
                  "an untyped pointer into %s needs the capability %s",
                  val_storage_name(type->storage),
                  grammar_enumerant_name(KIND_Capability, capability));
}

static void check_vulkan_pointer(struct val *v, const struct val_type *type)
{
    uint32_t forward = map_get(&v->forward_pointers, type->id);

    if (is_unknown_to_vulkan(type->storage))
        val_error(v, VAL_ENV_STORAGE_CLASS, type->inst, "Vulkan has no storage class %s",
                  val_storage_name(type->storage));
    else if (forward && type->storage != SpvStorageClassPhysicalStorageBuffer)
        val_error(v, VAL_ENV_FORWARD_POINTER, forward,
                  "a forward pointer must point into PhysicalStorageBuffer, not %s",
                  val_storage_name(type->storage));
    else if (type->opcode == SpvOpTypeUntypedPointerKHR)
        check_untyped_pointer(v, type);
}

enum { MODEL_TRACING = MODEL_RAY_GENERATION | MODEL_CLOSEST_HIT | MODEL_MISS };

/* clang-format off */
static const struct storage_models {
    uint32_t storage, models;
    bool vulkan_only;
    const char *vuid;
} storage_models[] = {
    {SpvStorageClassOutput, MODEL_ANY & ~(MODEL_COMPUTE | MODEL_RAYS), true, "StandaloneSpirv-None-04644"},
    {SpvStorageClassWorkgroup, MODEL_COMPUTE | MODEL_TASK | MODEL_MESH, true, "StandaloneSpirv-None-04645"},
    {SpvStorageClassTileImageEXT, MODEL_FRAGMENT, true, "StandaloneSpirv-None-08720"},
    {SpvStorageClassRayPayloadKHR, MODEL_TRACING, false, "StandaloneSpirv-RayPayloadKHR-04698"},
    {SpvStorageClassIncomingRayPayloadKHR, MODEL_ANY_HIT | MODEL_CLOSEST_HIT | MODEL_MISS, false, "StandaloneSpirv-IncomingRayPayloadKHR-04699"},
    {SpvStorageClassHitAttributeKHR, MODEL_INTERSECTION | MODEL_ANY_HIT | MODEL_CLOSEST_HIT, false, "StandaloneSpirv-HitAttributeKHR-04701"},
    {SpvStorageClassCallableDataKHR, MODEL_TRACING | MODEL_CALLABLE, false, "StandaloneSpirv-CallableDataKHR-04704"},
    {SpvStorageClassIncomingCallableDataKHR, MODEL_CALLABLE, false, "StandaloneSpirv-IncomingCallableDataKHR-04705"},
    {SpvStorageClassShaderRecordBufferKHR, MODEL_RAYS, false, "StandaloneSpirv-ShaderRecordBufferKHR-07119"},
    {SpvStorageClassHitObjectAttributeNV, MODEL_TRACING, false, ""},
    {SpvStorageClassHitObjectAttributeEXT, MODEL_TRACING, false, ""},
    {SpvStorageClassTaskPayloadWorkgroupEXT, MODEL_TASK_EXT | MODEL_MESH_EXT, false, ""},
};
/* clang-format on */

/* The row that keeps some of these models from a storage class, or NULL. */
static const struct storage_models *restriction(const struct val *v, uint32_t storage,
                                                uint32_t models)
{
    for (size_t i = 0; i < COUNT_OF(storage_models); i++) {
        const struct storage_models *row = &storage_models[i];

        if (row->storage == storage)
            return models & ~row->models && (v->vulkan || !row->vulkan_only) ? row : NULL;
    }
    return NULL;
}

static void check_pointer_use(struct val *v, uint32_t pointer, uint32_t user)
{
    uint32_t storage = val_storage_of(v, pointer), models = val_models_at(v, user);
    const struct storage_models *row = restriction(v, storage, models);

    if (row)
        val_error_vuid(v, VAL_STORAGE_CLASS_MODEL, row->vuid, user,
                       "%s points into %s, which a %s entry point cannot use",
                       val_inst_name(v, pointer), val_storage_name(storage),
                       val_model_names(v, models & ~row->models));
}

static void check_code(struct val *v)
{
    for (uint32_t place = 0; place < v->ix->functions.count; place++)
        for (uint32_t i = 0; i < v->functions[place].globals.count; i++)
            check_pointer_use(v, v->functions[place].globals.at[i].variable,
                              v->functions[place].globals.at[i].user);
    for (uint32_t inst = v->ix->first_code; inst < v->ix->inst_count; inst++) {
        if (val_result_type(v, inst)->is & TYPE_POINTER && !val_is_faulty(v, inst))
            check_pointer_use(v, inst, inst);
        if (val_opcode(v, inst) == SpvOpLoad && val_models_at(v, inst) & MODEL_MESH_EXT &&
            val_operand_type(v, inst, 3)->storage == SpvStorageClassOutput)
            val_error(v, VAL_MESH_OUTPUT_READ, inst, "a mesh shader cannot read its outputs");
    }
}

void val_environment(struct val *v)
{
    uint32_t inst = 1, models = 0;

    for (; val_opcode(v, inst) != SpvOpMemoryModel; inst++)
        if (val_opcode(v, inst) == SpvOpCapability)
            check_capability(v, inst);
    check_models(v, inst);
    if (val_has(v, SpvCapabilityBindlessTextureNV) && inst + 2 < v->ix->inst_count)
        check_handle_width(v, inst);
    for (uint32_t e = 0; e < v->entries.count; e++)
        models |= v->entries.at[e].model;

    /* Most modules declare no storage class that any of their entry points is kept from. */
    bool code_too = models & MODEL_MESH_EXT;

    for (uint32_t place = 1; place < v->type_count; place++) {
        if (!(v->types[place].is & TYPE_POINTER))
            continue;
        code_too |= restriction(v, v->types[place].storage, models) != NULL;
        if (v->vulkan)
            check_vulkan_pointer(v, &v->types[place]);
    }
    if (code_too)
        check_code(v);
}
