/* atomics.c: the pointer and the data of atomic instructions. */
#include "val/operations.h"
#include "val/phases.h"

static const uint32_t universal_storages[] = {
    SpvStorageClassUniform,
    SpvStorageClassStorageBuffer,
    SpvStorageClassWorkgroup,
    SpvStorageClassCrossWorkgroup,
    SpvStorageClassGeneric,
    SpvStorageClassAtomicCounter,
    SpvStorageClassImage,
    SpvStorageClassFunction,
    SpvStorageClassPhysicalStorageBuffer,
    SpvStorageClassTaskPayloadWorkgroupEXT,
    VAL_NONE,
};

static const uint32_t vulkan_storages[] = {
    SpvStorageClassUniform,
    SpvStorageClassStorageBuffer,
    SpvStorageClassWorkgroup,
    SpvStorageClassImage,
    SpvStorageClassPhysicalStorageBuffer,
    SpvStorageClassTaskPayloadWorkgroupEXT,
    VAL_NONE,
};

static const uint32_t opencl_storages[] = {
    SpvStorageClassFunction,
    SpvStorageClassWorkgroup,
    SpvStorageClassCrossWorkgroup,
    SpvStorageClassGeneric,
    VAL_NONE,
};

static bool check_storage(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t storage = val_operand_type(v, inst, word)->storage;
    bool shader = val_has(v, SpvCapabilityShader);

    if (!val_expect_storages(v, VAL_ATOMIC_STORAGE, inst, word,
                             v->vulkan && shader ? vulkan_storages
                             : v->opencl         ? opencl_storages
                                                 : universal_storages))
        return false;
    if (shader && storage == SpvStorageClassFunction)
        return val_operand_error(v, VAL_ATOMIC_STORAGE, inst, word,
                                 "cannot point into Function in a shader");
    if (v->opencl && v->env->api_version == 12 && !v->env->embedded &&
        storage == SpvStorageClassGeneric)
        return val_operand_error(v, VAL_ATOMIC_STORAGE, inst, word,
                                 "cannot point into Generic under OpenCL 1.2");
    return true;
}

/* The capability that an operation on this type needs, or VAL_NONE. */
static uint32_t capability_for(uint32_t opcode, const struct val_type *type)
{
    static const uint32_t floats[][3] = {
        {16, SpvCapabilityAtomicFloat16AddEXT, SpvCapabilityAtomicFloat16MinMaxEXT},
        {32, SpvCapabilityAtomicFloat32AddEXT, SpvCapabilityAtomicFloat32MinMaxEXT},
        {64, SpvCapabilityAtomicFloat64AddEXT, SpvCapabilityAtomicFloat64MinMaxEXT},
    };

    if (type->is & TYPE_INT)
        return type->width == 64 ? SpvCapabilityInt64Atomics : VAL_NONE;
    if (type->is & TYPE_FLOATVEC)
        return SpvCapabilityAtomicFloat16VectorNV;
    if (opcode == SpvOpAtomicFAddEXT || opcode == SpvOpAtomicFMinEXT ||
        opcode == SpvOpAtomicFMaxEXT)
        for (size_t i = 0; i < COUNT_OF(floats); i++)
            if (floats[i][0] == type->width)
                return floats[i][opcode == SpvOpAtomicFAddEXT ? 1 : 2];
    return VAL_NONE;
}

static bool check_data(struct val *v, uint32_t inst, const struct val_type *data)
{
    uint32_t capability = capability_for(val_opcode(v, inst), data);

    if (data->encoded)
        return val_report_encoded_float(v, inst, data);
    if (data->is & TYPE_FLOATVEC && (data->width != 16 || (data->count != 2 && data->count != 4)))
        return val_error(v, VAL_ATOMIC_TYPE, inst,
                         "an atomic vector must have 2 or 4 floats of 16 bits, unlike %s",
                         val_name(v, data->id));
    return capability == VAL_NONE || val_has(v, capability) ||
           val_error(v, VAL_ATOMIC_CAPABILITY, inst, "%s on %s needs the capability %s",
                     val_op_name(v, inst), val_name(v, data->id),
                     grammar_enumerant_name(KIND_Capability, capability));
}

void val_check_atomic(struct val *v, uint32_t inst)
{
    bool stores = !v->ix->insts[inst].type;

    if (check_storage(v, inst, stores ? 1 : 3))
        check_data(v, inst, stores ? val_operand_type(v, inst, 4) : val_result_type(v, inst));
}
