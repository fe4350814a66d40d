/* variables.c: the universal rules of OpVariable and OpUntypedVariableKHR. */
#include "val/phases.h"

static bool check_storage(struct val *v, uint32_t inst, uint32_t storage)
{
    bool local = v->facts[inst].function;

    if (local != (storage == SpvStorageClassFunction))
        return val_error(v, VAL_VARIABLE_STORAGE, inst,
                         "a variable %s a function cannot have the storage class %s",
                         local ? "in" : "outside", val_storage_name(storage));
    if (storage != val_result_type(v, inst)->storage)
        return val_error(
            v, VAL_VARIABLE_STORAGE, inst, "the storage class is %s, but the Result Type has %s",
            val_storage_name(storage), val_storage_name(val_result_type(v, inst)->storage));
    return (storage != SpvStorageClassGeneric && storage != SpvStorageClassPhysicalStorageBuffer) ||
           val_error(v, VAL_VARIABLE_STORAGE, inst, "no variable can have the storage class %s",
                     val_storage_name(storage));
}

static void check_initializer(struct val *v, uint32_t inst, uint32_t word, uint32_t storage)
{
    uint32_t id = val_word(v, inst, word);
    uint32_t def = val_def(v, id);

    switch (storage) {
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant:
    case SpvStorageClassRayPayloadKHR:
    case SpvStorageClassIncomingRayPayloadKHR:
    case SpvStorageClassHitAttributeKHR:
    case SpvStorageClassCallableDataKHR:
    case SpvStorageClassIncomingCallableDataKHR:
    case SpvStorageClassTaskPayloadWorkgroupEXT:
    case SpvStorageClassHitObjectAttributeNV:
    case SpvStorageClassHitObjectAttributeEXT:
        val_error(v, VAL_INITIALIZER, inst, "a variable in %s cannot have an initializer",
                  val_storage_name(storage));
        return;
    default:
        break;
    }
    if (!val_is_constant(v, id) && !(val_is_variable(v, def) && !v->facts[def].function))
        val_error(v, VAL_INITIALIZER, inst,
                  "the initializer %s is neither a constant nor a global variable",
                  val_name(v, id));
    else
        val_expect_type(v, inst, word, val_variable_type(v, inst)->id);
}

static bool is_built_in(const struct val *v, uint32_t inst, const struct val_type *type)
{
    return val_decoration(v, val_id(v, inst), SpvDecorationBuiltIn) ||
           val_member_decoration(v, val_strip_arrays(v, type)->id, 0, SpvDecorationBuiltIn);
}

/* A Boolean has no bit pattern, so it cannot be where the client sees it. */
static bool may_hold_bool(const struct val *v, uint32_t inst, const struct val_type *type,
                          uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassAtomicCounter:
    case SpvStorageClassImage:
        return false;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        return is_built_in(v, inst, type);
    default:
        return true;
    }
}

static void check_pointers(struct val *v, uint32_t inst, const struct val_type *type,
                           uint32_t storage)
{
    if (!val_has(v, SpvCapabilityVariablePointersStorageBuffer))
        val_error(v, VAL_LOGICAL_POINTER, inst,
                  "a variable can hold a logical pointer only with variable pointers");
    else if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate)
        val_error(v, VAL_LOGICAL_POINTER, inst,
                  "a variable that holds a logical pointer must be in Function or Private, not %s",
                  val_storage_name(storage));
    else if (val_strip_arrays(v, type)->is & TYPE_POINTER)
        val_variable_pointer(v, inst, val_strip_arrays(v, type));
}

uint32_t val_storage_capability(uint32_t storage, uint32_t width)
{
    bool wide = width == 16;

    switch (storage) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
        return wide ? SpvCapabilityStorageBuffer16BitAccess : SpvCapabilityStorageBuffer8BitAccess;
    case SpvStorageClassUniform:
        return wide ? SpvCapabilityUniformAndStorageBuffer16BitAccess
                    : SpvCapabilityUniformAndStorageBuffer8BitAccess;
    case SpvStorageClassPushConstant:
        return wide ? SpvCapabilityStoragePushConstant16 : SpvCapabilityStoragePushConstant8;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        return wide ? SpvCapabilityStorageInputOutput16 : VAL_NONE;
    case SpvStorageClassWorkgroup:
        return wide ? SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR
                    : SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR;
    default:
        return VAL_NONE;
    }
}

static void check_small_types(struct val *v, uint32_t inst, const struct val_type *type,
                              uint32_t storage)
{
    bool buffer_block = storage == SpvStorageClassUniform &&
                        val_decoration(v, val_strip_arrays(v, type)->id, SpvDecorationBufferBlock);

    for (uint32_t left = type->traits & v->storage_only_traits; left; left &= left - 1) {
        uint32_t trait = left & (0 - left);
        uint32_t capability = val_storage_capability(
            buffer_block ? SpvStorageClassStorageBuffer : storage, trait == HAS_INT8 ? 8 : 16);

        if (!val_has(v, capability))
            val_error(v, VAL_SMALL_TYPE_STORAGE, inst, "%s in %s needs the capability %s%s%s",
                      val_name(v, type->id), val_storage_name(storage), val_small_capability(trait),
                      capability == VAL_NONE ? "" : " or ",
                      capability == VAL_NONE ? ""
                                             : grammar_enumerant_name(KIND_Capability, capability));
    }
}

static bool may_hold_long_vector(const struct val *v, const struct val_type *type, uint32_t storage)
{
    if (!val_has(v, SpvCapabilityLongVectorEXT))
        return !(type->traits & HAS_ID_VECTOR);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassWorkgroup ||
           storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassPushConstant ||
           storage == SpvStorageClassShaderRecordBufferKHR ||
           storage == SpvStorageClassCrossWorkgroup;
}

static void check_content(struct val *v, uint32_t inst, uint32_t storage)
{
    const struct val_type *type = val_variable_type(v, inst);
    const char *misplaced = NULL;

    if (type->traits & HAS_LOGICAL_POINTER && !val_relaxed(v, RELAX_LOGICAL_POINTER))
        check_pointers(v, inst, type, storage);
    if (val_is_storage_only(v, type))
        check_small_types(v, inst, type, storage);
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        return;
    if (type->contains & TYPE_BOOLS && !may_hold_bool(v, inst, type, storage))
        misplaced = "a Boolean";
    else if (type->contains & TYPE_COOP)
        misplaced = "a cooperative matrix";
    else if (v->vulkan && type->traits & HAS_LONG_VECTOR && !may_hold_long_vector(v, type, storage))
        misplaced = "a long or cooperative vector";
    if (misplaced)
        val_error(v, VAL_VARIABLE_CONTENT, inst, "%s is or holds %s, which cannot be in %s",
                  val_name(v, type->id), misplaced, val_storage_name(storage));
}

void val_check_variable(struct val *v, uint32_t inst)
{
    bool untyped = val_opcode(v, inst) != SpvOpVariable;
    uint32_t storage = val_word(v, inst, 3);
    bool local = v->facts[inst].function;
    uint32_t limit = v->options->limits[local ? LIMIT_LOCAL_VARIABLES : LIMIT_GLOBAL_VARIABLES];

    if (!val_expect_pointer(v, inst, 1, untyped) || !check_storage(v, inst, storage))
        return;
    if (v->variable_counts[local]++ == limit)
        val_error(v, VAL_LIMIT_VARIABLES, inst,
                  "the module has more %s variables than the limit, %u", local ? "local" : "global",
                  limit);
    if (untyped && val_word_count(v, inst) > 4 && !val_variable_type(v, inst)->is) {
        val_error(v, VAL_ID_NOT_TYPE, inst, "the Data Type %s is not a type",
                  val_name(v, val_word(v, inst, 4)));
        return;
    }
    if (untyped && val_word_count(v, inst) == 4 &&
        (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
         storage == SpvStorageClassWorkgroup))
        val_error(v, VAL_VARIABLE_CONTENT, inst, "a variable in %s needs a Data Type",
                  val_storage_name(storage));
    if (val_word_count(v, inst) > 4u + untyped)
        check_initializer(v, inst, 4u + untyped, storage);
    check_content(v, inst, storage);
}
