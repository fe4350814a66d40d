/* cooperative_vectors.c: the loads, stores and matrix products of SPV_NV_cooperative_vector. */
#include "val/operations.h"

/* The enumerants of ComponentType that pack four values in a word. */
enum { SIGNED_INT8_PACKED = 1000491000, UNSIGNED_INT8_PACKED = 1000491001 };

static bool expect_vector(struct val *v, uint32_t inst, uint32_t word)
{
    return val_expect_declared_by(v, inst, word, SpvOpTypeVectorIdEXT);
}

static bool check_array_pointer(struct val *v, uint32_t inst, uint32_t word)
{
    static const uint32_t storages[] = {SpvStorageClassWorkgroup, SpvStorageClassStorageBuffer,
                                        SpvStorageClassPhysicalStorageBuffer, VAL_NONE};
    const struct val_type *array = val_element(v, val_operand_type(v, inst, word));

    if (!val_expect_defined_pointer(v, inst, word) ||
        !val_expect_storages(v, VAL_POINTER_STORAGE, inst, word, storages))
        return false;
    return (array->is & TYPE_ARRAYS && val_element(v, array)->is & TYPE_NUMBERS) ||
           val_operand_error(v, VAL_OPERAND_TYPE, inst, word,
                             "must point to an array of numerical scalars or vectors");
}

void val_check_vector_access(struct val *v, uint32_t inst)
{
    bool writes = !v->ix->insts[inst].type;
    uint32_t pointer = writes ? 1 : 3;

    if (expect_vector(v, inst, writes ? 3 : 1) && check_array_pointer(v, inst, pointer))
        val_memory_operands(v, inst, writes ? 4 : 5, val_word(v, inst, pointer), writes);
}

void val_check_vector_accumulate(struct val *v, uint32_t inst)
{
    if (check_array_pointer(v, inst, 1) && expect_vector(v, inst, 3) && val_word_count(v, inst) > 4)
        expect_vector(v, inst, 4);
}

static bool check_length(struct val *v, uint32_t inst, const struct val_type *vector, uint32_t word)
{
    uint32_t length = val_known_operand(v, inst, word);

    return !vector->count || !known_to_differ(vector->count, length) ||
           val_operand_error(v, VAL_COOPERATIVE_PRODUCT, inst, word,
                             "is %u, but %s has %u components", length, val_name(v, vector->id),
                             vector->count);
}

void val_check_vector_multiply(struct val *v, uint32_t inst)
{
    bool adds = val_opcode(v, inst) == SpvOpCooperativeVectorMatrixMulAddNV;
    const struct val_type *result = val_result_type(v, inst);
    uint32_t m = adds ? 11 : 8;
    uint32_t interpretation = val_known_operand(v, inst, 4);

    if (!expect_vector(v, inst, 1) || !check_array_pointer(v, inst, 5) ||
        (adds && !check_array_pointer(v, inst, 8)))
        return;
    if (result->width != 32 && !val_type_is(result, TYPE_FLOATVEC, 16, 0))
        val_operand_error(v, VAL_RESULT_TYPE, inst, 1,
                          "must hold 32-bit numbers or 16-bit floats, unlike %s",
                          val_name(v, result->id));
    else if (check_length(v, inst, result, m) && interpretation != VAL_NONE &&
             interpretation != SIGNED_INT8_PACKED && interpretation != UNSIGNED_INT8_PACKED)
        check_length(v, inst, val_operand_type(v, inst, 3), m + 1);
}
