/* arithmetic.c: what a signature cannot say about arithmetic, bits and conversions. */
#include "val/phases.h"

/* A vector is a matrix of one column, or of one row. */
struct shape {
    uint32_t rows, columns;
};

static struct shape shape_of(const struct val *v, const struct val_type *type, bool is_row)
{
    if (type->is & TYPE_MATRIX)
        return (struct shape){val_element(v, type)->count, type->count};
    return is_row ? (struct shape){1, type->count} : (struct shape){type->count, 1};
}

void val_check_product(struct val *v, uint32_t inst)
{
    bool rows = val_opcode(v, inst) == SpvOpVectorTimesMatrix;
    struct shape result = shape_of(v, val_result_type(v, inst), rows);
    struct shape left = shape_of(v, val_operand_type(v, inst, 3), rows);
    struct shape right =
        shape_of(v, val_operand_type(v, inst, 4), val_opcode(v, inst) == SpvOpOuterProduct);

    if (left.columns != right.rows || result.rows != left.rows || result.columns != right.columns)
        val_error(v, VAL_MATRIX_SHAPE, inst,
                  "%u by %u times %u by %u does not give %u by %u (rows by columns)", left.rows,
                  left.columns, right.rows, right.columns, result.rows, result.columns);
}

void val_check_transpose(struct val *v, uint32_t inst)
{
    struct shape result = shape_of(v, val_result_type(v, inst), false);
    struct shape source = shape_of(v, val_operand_type(v, inst, 3), false);

    if (result.rows != source.columns || result.columns != source.rows)
        val_error(v, VAL_MATRIX_SHAPE, inst,
                  "the transpose of %u by %u is not %u by %u (rows by columns)", source.rows,
                  source.columns, result.rows, result.columns);
}

void val_check_dot(struct val *v, uint32_t inst)
{
    if (val_result_type(v, inst)->traits & HAS_BFLOAT16 &&
        !val_has(v, SpvCapabilityBFloat16DotProductKHR))
        val_error(v, VAL_NEEDS_CAPABILITY, inst,
                  "OpDot of BFloat16KHR needs the capability BFloat16DotProductKHR");
}

void val_check_extended_arithmetic(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *half = val_member(v, type, 0);
    bool is_signed = val_opcode(v, inst) == SpvOpSMulExtended;

    if (type->count != 2 || half != val_member(v, type, 1) || !(half->is & TYPE_INTS) ||
        (half->is_signed && !is_signed))
        val_error(v, VAL_RESULT_TYPE, inst,
                  "the Result Type %s must have two members of one %sinteger scalar or vector type",
                  val_name(v, type->id), is_signed ? "" : "unsigned ");
    else
        val_expect_type(v, inst, 3, half->id);
}

void val_check_bit_base(struct val *v, uint32_t inst)
{
    uint32_t width = val_operand_type(v, inst, 3)->width;

    if (v->vulkan && width != 32 && !val_relaxed(v, RELAX_BITWISE_WIDTH))
        val_error(v, VAL_BIT_WIDTH, inst,
                  "Base has %u bits, but Vulkan needs 32, or maintenance9 and "
                  "--allow-vulkan-32-bit-bitwise",
                  width);
}

/* Conversions */

static bool is_use(const struct val *v, const struct val_type *matrix, uint32_t use)
{
    uint64_t value = use;

    val_constant(v, val_word(v, matrix->inst, 6), &value);
    return value == use;
}

void val_check_convert(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *source = val_operand_type(v, inst, val_first_operand(v, inst));
    uint32_t operation = val_operation(v, inst);

    if ((type->is | source->is) & TYPE_COOP) {
        bool any_use = val_has(v, SpvCapabilityCooperativeMatrixConversionsNV) &&
                       is_use(v, source, SpvCooperativeMatrixUseMatrixAccumulatorKHR);

        if (!val_same_shape(v, type, source, any_use ? 5 : 6))
            val_error(v, VAL_OPERAND_TYPE, inst, "%s lacks the scope, size and use of %s",
                      val_name(v, source->id), val_name(v, type->id));
    } else if (!val_same_count(type, source)) {
        val_error(v, VAL_OPERAND_TYPE, inst, "%s has %u components, but the Result Type has %u",
                  val_name(v, source->id), source->count, type->count);
    }
    if (operation == SpvOpFConvert ? type->component == source->component
                                   : (operation == SpvOpUConvert || operation == SpvOpSConvert) &&
                                         type->width == source->width)
        val_error(v, VAL_CONVERT_SAME, inst,
                  "%s must change the width, but both sides have %u bits",
                  grammar_op(operation)->name, type->width);
}

/* Between a pointer and an integer. */
void val_check_address(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *source = val_operand_type(v, inst, val_first_operand(v, inst));
    bool to_pointer = val_operation(v, inst) == SpvOpConvertUToPtr;
    const struct val_type *pointer = to_pointer ? type : source;
    const struct val_type *number = to_pointer ? source : type;
    uint32_t operand = val_first_operand(v, inst);

    /* SPV_INTEL_masked_gather_scatter has vectors of pointers. */
    if (pointer->is & TYPE_VECTOR && pointer->contains & TYPE_POINTER) {
        val_expect(v, inst, to_pointer ? operand : 1, TYPE_INTVEC, 0, pointer->count);
        return;
    }
    if (!val_expect(v, inst, to_pointer ? 1 : operand, TYPE_POINTER, 0, 0) ||
        !val_expect(v, inst, to_pointer ? operand : 1, TYPE_INT, 0, 0))
        return;
    if (pointer->sort & SORT_LOGICAL_POINTER || v->addressing == SpvAddressingModelLogical)
        val_error(v, VAL_POINTER_ADDRESS, inst,
                  "a pointer into %s has no address under the addressing model %s",
                  val_storage_name(pointer->storage),
                  grammar_enumerant_name(KIND_AddressingModel, v->addressing));
    else if (v->vulkan && v->addressing == SpvAddressingModelPhysicalStorageBuffer64 &&
             number->width != 64)
        val_error(v, VAL_ADDRESS_WIDTH, inst, "an address has 64 bits, but %s has %u",
                  val_name(v, number->id), number->width);
}

void val_check_generic_cast(struct val *v, uint32_t inst)
{
    uint32_t operand = val_first_operand(v, inst);
    bool to_generic = val_operation(v, inst) == SpvOpPtrCastToGeneric;
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *source = val_operand_type(v, inst, operand);
    uint32_t storage = to_generic ? source->storage : type->storage;

    if (!val_expect_storage(v, inst, to_generic ? 1 : operand, SpvStorageClassGeneric) ||
        (val_opcode(v, inst) == SpvOpGenericCastToPtrExplicit &&
         !val_expect_storage(v, inst, 1, val_word(v, inst, 4))))
        return;
    if (storage != SpvStorageClassWorkgroup && storage != SpvStorageClassCrossWorkgroup &&
        storage != SpvStorageClassFunction)
        val_error(v, VAL_POINTER_STORAGE, inst,
                  "Generic stands for Workgroup, CrossWorkgroup or Function, but not for %s",
                  val_storage_name(storage));
    else if (type->element != source->element && type->element && source->element)
        val_error(v, VAL_OPERAND_TYPE, inst, "the pointer points to %s, but the result to %s",
                  val_name(v, source->element), val_name(v, type->element));
}

static void check_pointer_bitcast(struct val *v, uint32_t inst, const struct val_type *pointer,
                                  const struct val_type *other)
{
    bool vectors = v->minor >= 5 || val_has_extension(v, EXT_SPV_KHR_physical_storage_buffer);

    if (other->is & TYPE_POINTER) {
        if (other->storage != pointer->storage)
            val_error(v, VAL_BITCAST, inst, "OpBitcast cannot go between %s and %s",
                      val_storage_name(pointer->storage), val_storage_name(other->storage));
    } else if (!(other->is & TYPE_INT) && !(vectors && val_type_is(other, TYPE_INTVEC, 32, 0))) {
        val_error(v, VAL_BITCAST, inst,
                  "a pointer can be cast only to or from a pointer or an integer%s, not %s",
                  vectors ? " or a vector of 32-bit integers" : "", val_name(v, other->id));
    }
}

void val_check_bitcast(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *source = val_operand_type(v, inst, val_first_operand(v, inst));
    uint64_t bits = (uint64_t)type->width * type->count;
    uint64_t source_bits = (uint64_t)source->width * source->count;

    if (type->is & TYPE_POINTER)
        check_pointer_bitcast(v, inst, type, source);
    else if (source->is & TYPE_POINTER)
        check_pointer_bitcast(v, inst, source, type);
    else if ((type->is | source->is) & TYPE_COOP &&
             (!val_same_shape(v, type, source, 6) || type->width != source->width))
        val_error(v, VAL_BITCAST, inst, "%s lacks the scope, size, use and width of %s",
                  val_name(v, source->id), val_name(v, type->id));
    else if (bits != source_bits && bits && source_bits)
        val_error(v, VAL_BITCAST, inst, "%s has %llu bits, but the Result Type %s has %llu",
                  val_name(v, source->id), (unsigned long long)source_bits, val_name(v, type->id),
                  (unsigned long long)bits);
}
