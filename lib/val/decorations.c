/* decorations.c: what each decoration asks of its target and its parameters, and linkage. */
#include "val/annotations.h"
#include "val/interface.h"

static bool has_location(uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
    case SpvStorageClassRayPayloadKHR:
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassHitAttributeKHR:
    case SpvStorageClassCallableDataKHR:
    case SpvStorageClassIncomingCallableDataKHR:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassHitObjectAttributeNV:
    case SpvStorageClassHitObjectAttributeEXT:
    case SpvStorageClassTileImageEXT:
        return true;
    default:
        return false;
    }
}

/* The VUID that forbids a decoration in a storage class, which may be empty; or NULL. */
static const char *vulkan_forbids(uint32_t kind, uint32_t storage)
{
    switch (kind) {
    case SpvDecorationLocation:
        return has_location(storage) ? NULL : "StandaloneSpirv-Location-06672";
    case SpvDecorationIndex:
        return storage == SpvStorageClassOutput ? NULL : "";
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
        return storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
                       storage == SpvStorageClassStorageBuffer ||
                       storage == SpvStorageClassTileAttachmentQCOM
                   ? NULL
                   : "StandaloneSpirv-DescriptorSet-06491";
    case SpvDecorationInputAttachmentIndex:
        return storage == SpvStorageClassUniformConstant
                   ? NULL
                   : "StandaloneSpirv-InputAttachmentIndex-06678";
    case SpvDecorationFlat:
    case SpvDecorationNoPerspective:
    case SpvDecorationCentroid:
    case SpvDecorationSample:
        return val_is_input_or_output(storage) ? NULL : "StandaloneSpirv-Flat-04670";
    case SpvDecorationInvariant:
        return val_is_input_or_output(storage) ? NULL : "StandaloneSpirv-Invariant-04677";
    case SpvDecorationPerVertexKHR:
        return storage == SpvStorageClassInput ? NULL : "StandaloneSpirv-PerVertexKHR-06777";
    default:
        return NULL;
    }
}

bool val_decoration_is_for_opengl(uint32_t kind, uint32_t storage)
{
    return vulkan_forbids(kind, storage) &&
           (storage == SpvStorageClassAtomicCounter ||
            (kind == SpvDecorationLocation && storage == SpvStorageClassUniformConstant));
}

bool val_decoration_is_idle(uint32_t kind, uint32_t storage)
{
    if (kind == SpvDecorationComponent)
        return !val_is_input_or_output(storage);
    return vulkan_forbids(kind, storage) && !val_decoration_is_for_opengl(kind, storage);
}

static void check_storage(struct val *v, const struct val_decoration *decoration)
{
    uint32_t storage = val_storage_of(v, decoration->target);
    const char *vuid = v->vulkan ? vulkan_forbids(decoration->kind, storage) : NULL;

    if (decoration->kind == SpvDecorationComponent && !val_is_input_or_output(storage) &&
        (v->vulkan || val_is_variable(v, decoration->target)))
        vuid = "StandaloneSpirv-Location-06672";
    if (vuid)
        val_error_vuid(v, VAL_DECORATION_STORAGE, vuid, decoration->inst,
                       "%s cannot be put on %s, which is in %s",
                       val_decoration_name(decoration->kind), val_target_name(v, decoration),
                       storage == VAL_NONE ? "no storage class" : val_storage_name(storage));
}

static void check_component(struct val *v, const struct val_decoration *decoration)
{
    const struct val_type *type = val_strip_arrays(v, val_target_type(v, decoration));
    uint32_t first = decoration->value, count = type->count * (type->width == 64 ? 2 : 1);
    const char *vuid, *fault;

    if (!(type->is & TYPE_NUMBERS) || val_target_type(v, decoration)->is & TYPE_RUNTIME_ARRAY) {
        vuid = "StandaloneSpirv-Component-10583";
        fault = "it is not made of numerical scalars or vectors";
    } else if (first > 3) {
        vuid = "StandaloneSpirv-Component-04920";
        fault = "the last component is 3";
    } else if (type->width == 64 && count > 4) {
        vuid = "StandaloneSpirv-Component-07703";
        fault = "it takes more than one location";
    } else if (type->width == 64 && first % 2) {
        vuid = "StandaloneSpirv-Component-04923";
        fault = "a 64-bit number starts at an even component";
    } else if (first + count > 4) {
        vuid = type->width == 64 ? "StandaloneSpirv-Component-04922"
                                 : "StandaloneSpirv-Component-04921";
        fault = "it would run past component 3";
    } else {
        return;
    }
    val_error_vuid(v, VAL_COMPONENT, vuid, decoration->inst, "%s cannot have Component %u: %s",
                   val_target_name(v, decoration), first, fault);
}

static bool is_buffer_or_storage_image(const struct val *v, const struct val_decoration *decoration)
{
    uint32_t storage = val_storage_of(v, decoration->target);
    uint32_t opcode = val_opcode(v, decoration->target);
    const struct val_type *type = val_strip_array(v, val_target_type(v, decoration));

    if (opcode == SpvOpRawAccessChainNV || opcode == SpvOpBufferPointerEXT ||
        (opcode == SpvOpUntypedVariableKHR &&
         (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform)))
        return true;
    switch (storage) {
    case SpvStorageClassUniform:
        return val_marks(v, type) & MARK_ANY_BLOCK;
    case SpvStorageClassStorageBuffer:
        return val_marks(v, type) & MARK_BLOCK && val_is_variable(v, decoration->target);
    case SpvStorageClassTileAttachmentQCOM:
        return true;
    case SpvStorageClassUniformConstant:
        return type->is & TYPE_TENSOR || (type->is & TYPE_IMAGE && val_word(v, type->inst, 7) == 2);
    default:
        return false;
    }
}

static void check_access(struct val *v, const struct val_decoration *decoration)
{
    uint32_t storage = val_storage_of(v, decoration->target);
    bool private_too = decoration->kind == SpvDecorationNonWritable && v->minor >= 4;

    if (decoration->member != VAL_NONE || is_buffer_or_storage_image(v, decoration) ||
        (private_too && val_is_variable(v, decoration->target) &&
         (storage == SpvStorageClassPrivate || storage == SpvStorageClassFunction)))
        return;
    val_error(v, VAL_DECORATION_ACCESS, decoration->inst,
              "%s is for a buffer, a storage image%s a tensor%s, and %s is none of them",
              val_decoration_name(decoration->kind), private_too ? "," : " or",
              private_too ? " or a Private or Function variable" : "",
              val_target_name(v, decoration));
}

static bool stores_rounded_half(const struct val *v, uint32_t user)
{
    const struct val_type *pointer = val_operand_type(v, user, 1);
    uint32_t storage = pointer->storage;

    return val_opcode(v, user) == SpvOpStore &&
           val_type_is(val_element(v, pointer), TYPE_FLOATS, 16, 0) &&
           (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform ||
            storage == SpvStorageClassPhysicalStorageBuffer || storage == SpvStorageClassOutput);
}

static void check_rounded_conversion(struct val *v, const struct val_decoration *decoration)
{
    uint32_t count;
    const uint32_t *users = val_users(v, decoration->target, &count);

    for (uint32_t i = 0; i < count; i++)
        if (v->facts[users[i]].block && !val_is_informative(v, users[i]) &&
            val_opcode(v, users[i]) != SpvOpFConvert && !stores_rounded_half(v, users[i]))
            val_error(v, VAL_ROUNDING_MODE, users[i],
                      "%s has an FPRoundingMode, so it may only be stored to a 16-bit float in a "
                      "buffer or an output",
                      val_target_name(v, decoration));
}

static void check_rounding(struct val *v, const struct val_decoration *decoration)
{
    uint32_t opcode = val_opcode(v, decoration->target);
    bool shader = val_has(v, SpvCapabilityShader);

    if (v->vulkan && !val_has(v, SpvCapabilityStorageBuffer16BitAccess) &&
        !val_has(v, SpvCapabilityStoragePushConstant16) &&
        !val_has(v, SpvCapabilityStorageInputOutput16))
        val_error(v, VAL_NEEDS_CAPABILITY, decoration->inst,
                  "FPRoundingMode needs a capability for 16-bit storage");
    else if (v->vulkan && decoration->value > SpvFPRoundingModeRTZ)
        val_error(v, VAL_ENV_ROUNDING_MODE, decoration->inst, "Vulkan rounds by RTE or RTZ, not %s",
                  grammar_enumerant_name(KIND_FPRoundingMode, decoration->value));
    else if (shader && opcode == SpvOpFConvert)
        check_rounded_conversion(v, decoration);
    else if (shader ||
             (opcode != SpvOpFConvert && opcode != SpvOpConvertFToU && opcode != SpvOpConvertFToS &&
              opcode != SpvOpConvertSToF && opcode != SpvOpConvertUToF))
        val_error(v, VAL_ROUNDING_MODE, decoration->inst,
                  "FPRoundingMode must be on %s, but %s is an %s",
                  shader ? "an OpFConvert" : "a conversion to or from a float",
                  val_target_name(v, decoration), val_op_name(v, decoration->target));
}

/* ArrayStrideIdEXT and OffsetIdEXT */
static void check_descriptor_layout(struct val *v, const struct val_decoration *decoration)
{
    const char *name = val_decoration_name(decoration->kind);
    uint64_t value;

    if (!(v->type_marks[v->facts[decoration->target].as_type] & MARK_HOLDS_DESCRIPTOR))
        val_error(v, VAL_DESCRIPTOR_LAYOUT, decoration->inst,
                  "%s is for types that hold descriptors, and %s holds none", name,
                  val_inst_name(v, decoration->target));
    else if (!val_type_is(val_type_of(v, decoration->value), TYPE_INT, 32, 0))
        val_error(v, VAL_DESCRIPTOR_LAYOUT, decoration->inst,
                  "%s takes a 32-bit integer, and %s is not one", name,
                  val_name(v, decoration->value));
    else if (decoration->kind == SpvDecorationArrayStrideIdEXT &&
             val_constant(v, decoration->value, &value) && !value)
        val_error(v, VAL_DESCRIPTOR_LAYOUT, decoration->inst, "the stride of %s is 0",
                  val_inst_name(v, decoration->target));
}

static void check_stride(struct val *v, const struct val_decoration *decoration)
{
    const struct val_type *type = &v->types[v->facts[decoration->target].as_type];

    if (type->is & TYPE_ARRAYS && val_marks(v, val_element(v, type)) & MARK_ANY_BLOCK)
        val_error(v, VAL_BLOCK_ARRAY_STRIDE, decoration->inst,
                  "%s is an array of blocks, and so cannot have a stride", val_name(v, type->id));
    else if (decoration->kind == SpvDecorationArrayStrideIdEXT)
        check_descriptor_layout(v, decoration);
}

static bool is_imported(const struct val *v, uint32_t inst)
{
    const struct val_decoration *linkage = val_decorated(v, inst, SpvDecorationLinkageAttributes);

    return linkage &&
           val_word(v, linkage->inst, val_word_count(v, linkage->inst) - 1) == SpvLinkageTypeImport;
}

static void check_linkage(struct val *v, const struct val_decoration *decoration)
{
    uint32_t target = decoration->target;

    if (val_is_variable(v, target) && val_initializer(v, target) && is_imported(v, target))
        val_error(v, VAL_LINKAGE_IMPORT, target, "%s is imported, so it cannot have an initializer",
                  val_inst_name(v, target));
}

static void check_decoration(struct val *v, const struct val_decoration *decoration)
{
    switch (decoration->kind) {
    case SpvDecorationComponent:
        if (v->vulkan)
            check_component(v, decoration);
        break;
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
        check_access(v, decoration);
        break;
    case SpvDecorationCoherent:
    case SpvDecorationVolatile:
        if (v->memory_model == SpvMemoryModelVulkan)
            val_error(v, VAL_MEMORY_MODEL_DECORATION, decoration->inst,
                      "the Vulkan memory model has no decoration %s; mark the accesses instead",
                      val_decoration_name(decoration->kind));
        break;
    case SpvDecorationGLSLShared:
    case SpvDecorationGLSLPacked:
        if (v->vulkan)
            val_error(v, VAL_ENV_DECORATION, decoration->inst, "Vulkan has no decoration %s",
                      val_decoration_name(decoration->kind));
        break;
    case SpvDecorationFPRoundingMode:
        check_rounding(v, decoration);
        break;
    case SpvDecorationFPFastMathMode:
        val_fast_math_flags(v, decoration->inst, decoration->value);
        break;
    case SpvDecorationUniformId:
        val_execution_scope(v, decoration->inst, decoration->word);
        break;
    case SpvDecorationArrayStride:
    case SpvDecorationArrayStrideIdEXT:
        check_stride(v, decoration);
        break;
    case SpvDecorationOffsetIdEXT:
        check_descriptor_layout(v, decoration);
        break;
    case SpvDecorationLinkageAttributes:
        check_linkage(v, decoration);
        break;
    case SpvDecorationPerVertexKHR:
        if (v->vulkan && decoration->member == VAL_NONE &&
            !(val_target_type(v, decoration)->is & TYPE_ARRAYS))
            val_error(v, VAL_PER_VERTEX_ARRAY, decoration->inst,
                      "%s is PerVertexKHR, so it must be an array", val_target_name(v, decoration));
        break;
    default:
        break;
    }
}

static void check_struct(struct val *v, const struct val_type *type)
{
    uint32_t marks = val_marks(v, type);

    for (uint32_t member = 0; member < type->count; member++) {
        const struct val_type *part = val_member(v, type, member);

        if (marks & MARK_ANY_BLOCK && val_marks(v, part) & MARK_HOLDS_BLOCK)
            val_error(v, VAL_BLOCK_NESTED, type->inst, "member %u of the block %s holds a block",
                      member, val_name(v, type->id));
        if (val_marks(v, part) & MARK_MEMBER_BUILT_IN)
            val_error(v, VAL_BUILT_IN_STRUCT, type->inst,
                      "%s has built-in members, so it cannot be a member of %s",
                      val_name(v, part->id), val_name(v, type->id));
        if (marks & MARK_MEMBER_BUILT_IN &&
            !val_member_decoration(v, type->id, member, SpvDecorationBuiltIn))
            val_error(v, VAL_BUILT_IN_STRUCT, type->inst,
                      "%s has built-in members, so member %u must be one too",
                      val_name(v, type->id), member);
    }
}

void val_decoration_rules(struct val *v)
{
    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];

        if (decoration->repeats || val_is_faulty(v, decoration->inst) ||
            val_opcode(v, decoration->target) == SpvOpDecorationGroup)
            continue;
        if (decoration->member == VAL_NONE && !val_is_from_group(v, decoration))
            check_storage(v, decoration);
        check_decoration(v, decoration);
    }
    for (uint32_t place = 1; place < v->type_count; place++)
        if (v->types[place].is & TYPE_STRUCT)
            check_struct(v, &v->types[place]);
    for (uint32_t place = 0; place < v->ix->functions.count; place++) {
        const struct index_function *function = &v->ix->functions.at[place];

        if (is_imported(v, function->first) == (function->block_count != 0))
            val_error(v, VAL_LINKAGE_IMPORT, function->first,
                      function->block_count ? "%s is imported, so it cannot have a body"
                                            : "%s has no body, so it needs the linkage Import",
                      val_inst_name(v, function->first));
    }
}
