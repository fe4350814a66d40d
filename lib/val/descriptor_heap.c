/* descriptor_heap.c: the buffer descriptors of SPV_EXT_descriptor_heap. */
#include "val/operations.h"

static bool check_buffer_storage(struct val *v, uint32_t inst, uint32_t storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           val_error(v, VAL_HEAP_BUFFER, inst, "%s needs Uniform or StorageBuffer, not %s",
                     val_op_name(v, inst), grammar_enumerant_name(KIND_StorageClass, storage));
}

void val_check_buffer_type(struct val *v, uint32_t inst)
{
    check_buffer_storage(v, inst, val_word(v, inst, 2));
}

void val_check_buffer_pointer(struct val *v, uint32_t inst)
{
    uint32_t root = val_pointer_root(v, val_word(v, inst, 3));
    const struct val_decoration *built_in =
        val_decoration(v, val_id(v, root), SpvDecorationBuiltIn);

    if (check_buffer_storage(v, inst, val_result_type(v, inst)->storage) &&
        (!built_in || built_in->value != SpvBuiltInResourceHeapEXT))
        val_operand_error(v, VAL_HEAP_BUFFER, inst, 3,
                          "must point into the built-in variable ResourceHeapEXT");
}
