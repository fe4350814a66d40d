/* type_table.c: a summary of each type, so that no rule has to walk one.
 *
 * A type may be malformed here: types.c reports that later.
 */
#include "val/phases.h"

bool val_constant(const struct val *v, uint32_t id, uint64_t *value)
{
    uint32_t def = val_def(v, id);
    const struct val_type *type = val_result_type(v, def);

    if (!(type->is & TYPE_INT) ||
        (val_opcode(v, def) != SpvOpConstant && val_opcode(v, def) != SpvOpConstantNull))
        return false;
    *value = (uint64_t)val_word(v, def, 4) << 32 | val_word(v, def, 3);
    if (type->width < 64)
        *value &= (UINT64_C(1) << type->width) - 1;
    return true;
}

const struct val_type *val_strip_arrays(const struct val *v, const struct val_type *type)
{
    return &v->types[type->innermost];
}

const struct val_type *val_variable_type(const struct val *v, uint32_t inst)
{
    return val_opcode(v, inst) == SpvOpUntypedVariableKHR
               ? val_type(v, val_word(v, inst, 4))
               : val_element(v, val_result_type(v, inst));
}

static uint32_t pointer_traits(const struct val *v, uint32_t storage)
{
    struct val_type pointer = {.is = TYPE_POINTER, .storage = storage};

    return (storage == SpvStorageClassPhysicalStorageBuffer ? HAS_PHYSICAL_STORAGE_POINTER : 0u) |
           (val_is_logical_pointer(v, &pointer) ? HAS_LOGICAL_POINTER : 0u);
}

/* Notes that `type` holds a part of type `id`, which may be a pointer that is declared later. */
static const struct val_type *hold(const struct val *v, struct val_type *type, uint32_t id)
{
    const struct val_type *part = val_type(v, id);
    uint32_t forward = part->is ? 0 : map_get(&v->forward_pointers, id);

    type->contains |= forward ? TYPE_POINTER : part->contains;
    type->traits |= forward ? pointer_traits(v, val_word(v, forward, 2)) : part->traits;
    type->largest = max_u32(type->largest, forward ? 8 : part->largest);
    return part;
}

static uint32_t length_of(const struct val *v, uint32_t id)
{
    uint64_t length = 0;

    val_constant(v, id, &length);
    return length > UINT32_MAX ? UINT32_MAX : (uint32_t)length;
}

static void describe_number(const struct val *v, struct val_type *type)
{
    bool is_int = type->opcode == SpvOpTypeInt;

    type->is = is_int ? TYPE_INT : TYPE_FLOAT;
    type->width = val_word(v, type->inst, 2);
    type->largest = type->width / 8;
    type->is_signed = is_int && val_word(v, type->inst, 3);
    type->encoded = !is_int && val_word_count(v, type->inst) > 3;
    if (type->width == 8)
        type->traits = is_int ? HAS_INT8 : HAS_FLOAT8;
    else if (type->width == 16)
        type->traits = is_int ? HAS_INT16 : type->encoded ? HAS_BFLOAT16 : HAS_FLOAT16;
}

/* A vector, matrix or cooperative matrix. */
static const struct val_type *describe_numbers(const struct val *v, struct val_type *type)
{
    const struct val_type *part = hold(v, type, val_word(v, type->inst, 2));

    type->element = part->id;
    type->component = part->component;
    type->width = part->width;
    type->is_signed = part->is_signed;
    type->encoded = part->encoded;
    return part;
}

static void describe_vector(const struct val *v, struct val_type *type)
{
    const struct val_type *part = describe_numbers(v, type);
    uint32_t count = val_word(v, type->inst, 3);

    type->is = part->is & TYPE_BOOL  ? TYPE_BOOLVEC
               : part->is & TYPE_INT ? TYPE_INTVEC
                                     : TYPE_FLOATVEC;
    type->count = type->opcode == SpvOpTypeVector ? count : length_of(v, count);
    if (type->opcode != SpvOpTypeVector)
        type->traits |= HAS_ID_VECTOR | HAS_LONG_VECTOR;
    else if (type->count > 4)
        type->traits |= HAS_LONG_VECTOR;
}

static void describe_array(const struct val *v, struct val_type *type)
{
    type->is = type->opcode == SpvOpTypeArray ? TYPE_ARRAY : TYPE_RUNTIME_ARRAY;
    type->element = val_word(v, type->inst, 2);
    type->innermost = hold(v, type, type->element)->innermost;
    type->count = length_of(v, val_word(v, type->inst, 3));
}

static void describe_struct(struct val *v, struct val_type *type)
{
    type->is = TYPE_STRUCT;
    type->count = val_word_count(v, type->inst) - 2;
    type->first_member = v->member_count;
    v->member_count += type->count;
    for (uint32_t member = 0; member < type->count; member++)
        type->depth =
            max_u32(type->depth, hold(v, type, val_word(v, type->inst, 2 + member))->depth);
    type->depth++;
}

static uint32_t opaque_class(uint32_t opcode)
{
    static const uint32_t classes[][2] = {
        {SpvOpTypeVoid, TYPE_VOID},
        {SpvOpTypeImage, TYPE_IMAGE},
        {SpvOpTypeSampler, TYPE_SAMPLER},
        {SpvOpTypeSampledImage, TYPE_SAMPLED_IMAGE},
        {SpvOpTypeAccelerationStructureKHR, TYPE_ACCELERATION},
        {SpvOpTypeRayQueryKHR, TYPE_RAY_QUERY},
        {SpvOpTypeHitObjectNV, TYPE_HIT_OBJECT},
        {SpvOpTypeHitObjectEXT, TYPE_HIT_OBJECT},
        {SpvOpTypeEvent, TYPE_EVENT},
        {SpvOpTypeDeviceEvent, TYPE_DEVICE_EVENT},
        {SpvOpTypeQueue, TYPE_QUEUE},
        {SpvOpTypePipe, TYPE_PIPE},
        {SpvOpTypeReserveId, TYPE_RESERVE_ID},
        {SpvOpTypeTensorARM, TYPE_TENSOR},
    };

    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (classes[i][0] == opcode)
            return classes[i][1];
    return TYPE_OTHER;
}

static void describe(struct val *v, struct val_type *type)
{
    uint32_t inst = type->inst;

    switch (type->opcode) {
    case SpvOpTypeBool:
        type->is = TYPE_BOOL;
        break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        describe_number(v, type);
        break;
    case SpvOpTypeVector:
    case SpvOpTypeVectorIdEXT:
        describe_vector(v, type);
        break;
    case SpvOpTypeMatrix:
        describe_numbers(v, type);
        type->is = TYPE_MATRIX;
        type->count = val_word(v, inst, 3);
        break;
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
        type->is = describe_numbers(v, type)->is & TYPE_INT ? TYPE_INTCOOP : TYPE_FLOATCOOP;
        break;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        describe_array(v, type);
        break;
    case SpvOpTypeStruct:
        describe_struct(v, type);
        break;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        type->is = TYPE_POINTER;
        type->storage = val_word(v, inst, 2);
        type->element = val_word(v, inst, 3);
        type->traits = pointer_traits(v, type->storage);
        type->largest = 8;
        break;
    case SpvOpTypeFunction:
        type->is = TYPE_FUNCTION;
        type->element = val_word(v, inst, 2);
        type->count = val_word_count(v, inst) - 3;
        break;
    default:
        type->is = opaque_class(type->opcode);
        if (type->is & (TYPE_IMAGE | TYPE_SAMPLED_IMAGE | TYPE_TENSOR) ||
            type->opcode == SpvOpTypeNodePayloadArrayAMDX)
            type->element = val_word(v, inst, 2);
    }
}

void val_add_type(struct val *v, uint32_t inst)
{
    struct val_type *type = &v->types[v->type_count];

    *type = (struct val_type){.id = val_id(v, inst),
                              .inst = inst,
                              .opcode = val_opcode(v, inst),
                              .storage = VAL_NONE,
                              .innermost = v->type_count};
    describe(v, type);
    if (type->is & TYPE_SCALAR) {
        type->count = 1;
        type->component = type->id;
    }
    type->contains |= type->is;
    type->sort = (uint8_t)((type->is & TYPE_VOID ? SORT_NOT_VALUE : 0) |
                           (val_is_logical_pointer(v, type) ? SORT_LOGICAL_POINTER : 0) |
                           (val_is_storage_only(v, type) ? SORT_STORAGE_ONLY : 0) |
                           (type->traits & (HAS_FLOAT8 | HAS_BFLOAT16) ? SORT_ENCODED : 0));
    v->facts[inst].as_type = v->type_count++;
}
