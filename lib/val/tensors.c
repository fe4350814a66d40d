/* tensors.c: the tensors of SPV_ARM_tensors, and the layouts and views of SPV_NV_tensor_addressing.
 */
#include "val/operations.h"

enum { MAX_LAYOUT_DIMENSIONS = 5, LAST_CLAMP_MODE = 4 };

enum tensor_operand {
    OUT_OF_BOUNDS_VALUE = 1 << 1,
    MAKE_AVAILABLE = 1 << 2,
    MAKE_VISIBLE = 1 << 3,
    NON_PRIVATE = 1 << 4,
};

/* SPV_ARM_tensors */

static uint32_t rank_of(const struct val *v, const struct val_type *tensor)
{
    return val_known_operand(v, tensor->inst, 3);
}

/* Checks that the value at a word is an array with an integer for each dimension. */
static bool check_per_dimension(struct val *v, uint32_t inst, uint32_t word, uint32_t rank)
{
    const struct val_type *array = val_operand_type(v, inst, word);

    return (array->is & TYPE_ARRAY && val_element(v, array)->is & TYPE_INT &&
            !(array->count && known_to_differ(array->count, rank))) ||
           val_operand_error(v, VAL_TENSOR_RANK, inst, word,
                             "has type %s, but needs an array of an integer for each dimension",
                             val_name(v, array->id));
}

void val_check_tensor_type(struct val *v, uint32_t inst)
{
    uint32_t rank = val_known_operand(v, inst, 3);
    uint32_t shape = val_def(v, val_word(v, inst, 4));

    if (!(val_type(v, val_word(v, inst, 2))->is & TYPE_SCALAR))
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 2, "must be a scalar type");
    else if (!rank)
        val_operand_error(v, VAL_TENSOR_RANK, inst, 3, "cannot be 0");
    else if (shape && check_per_dimension(v, inst, 4, rank))
        for (uint32_t word = 3; word < val_word_count(v, shape); word++)
            if (!val_known_operand(v, shape, word))
                val_operand_error(v, VAL_TENSOR_RANK, inst, 4, "cannot have a size of 0");
}

static bool check_ranked(struct val *v, uint32_t inst, uint32_t word)
{
    const struct val_type *tensor = val_operand_type(v, inst, word);

    return val_word_count(v, tensor->inst) > 3 ||
           val_operand_error(v, VAL_TENSOR_RANK, inst, word, "must have a Rank, unlike %s",
                             val_name(v, tensor->id));
}

static void check_tensor_operands(struct val *v, uint32_t inst, uint32_t word, uint32_t element,
                                  bool writes)
{
    uint32_t mask = val_word(v, inst, word);

    if (mask & (writes ? OUT_OF_BOUNDS_VALUE | MAKE_VISIBLE : MAKE_AVAILABLE))
        val_error(v, VAL_TENSOR_OPERANDS, inst, "%s does not take %s", val_op_name(v, inst),
                  writes ? "OutOfBoundsValueARM or MakeElementVisibleARM"
                         : "MakeElementAvailableARM");
    else if (mask & (MAKE_AVAILABLE | MAKE_VISIBLE) && !(mask & NON_PRIVATE))
        val_error(v, VAL_TENSOR_OPERANDS, inst,
                  "making elements available or visible needs NonPrivateElementARM");
    else if (mask & OUT_OF_BOUNDS_VALUE)
        val_expect_type(v, inst, word + 1, element);
}

void val_check_tensor_access(struct val *v, uint32_t inst)
{
    bool writes = !v->ix->insts[inst].type;
    uint32_t word = writes ? 1 : 3;
    const struct val_type *tensor = val_operand_type(v, inst, word);
    const struct val_type *data = writes ? val_operand_type(v, inst, 3) : val_result_type(v, inst);

    if (!check_ranked(v, inst, word) || !check_per_dimension(v, inst, word + 1, rank_of(v, tensor)))
        return;
    if ((data->is & TYPE_ARRAY ? data->element : data->id) != tensor->element)
        val_operand_error(v, writes ? VAL_OPERAND_TYPE : VAL_RESULT_TYPE, inst, writes ? 3 : 1,
                          "must be %s or an array of it, unlike %s", val_name(v, tensor->element),
                          val_name(v, data->id));
    else
        check_tensor_operands(v, inst, writes ? 4 : 5, tensor->element, writes);
}

void val_check_tensor_size(struct val *v, uint32_t inst)
{
    uint32_t rank = rank_of(v, val_operand_type(v, inst, 3));
    uint32_t dimension = val_known_operand(v, inst, 4);

    if (check_ranked(v, inst, 3) && dimension != VAL_NONE && dimension >= rank)
        val_operand_error(v, VAL_TENSOR_RANK, inst, 4, "is %u, but the rank is %u", dimension,
                          rank);
}

/* SPV_NV_tensor_addressing */

static bool check_dimensions(struct val *v, uint32_t inst)
{
    uint32_t count = val_known_operand(v, inst, 2);

    return count == VAL_NONE || (count && count <= MAX_LAYOUT_DIMENSIONS) ||
           val_operand_error(v, VAL_TENSOR_LAYOUT, inst, 2, "is %u, but must be from 1 to %d",
                             count, MAX_LAYOUT_DIMENSIONS);
}

void val_check_layout_type(struct val *v, uint32_t inst)
{
    uint32_t mode = val_known_operand(v, inst, 3);

    if (check_dimensions(v, inst) && mode != VAL_NONE && mode > LAST_CLAMP_MODE)
        val_operand_error(v, VAL_TENSOR_LAYOUT, inst, 3, "is %u, which is not a clamp mode", mode);
}

void val_check_view_type(struct val *v, uint32_t inst)
{
    uint32_t count = val_word_count(v, inst) - 4, seen = 0;

    if (!check_dimensions(v, inst))
        return;
    bool permutes =
        count <= MAX_LAYOUT_DIMENSIONS && !known_to_differ(count, val_known_operand(v, inst, 2));
    for (uint32_t i = 0; permutes && i < count; i++) {
        uint32_t place = val_known_operand(v, inst, 4 + i);

        if (!val_expect(v, inst, 4 + i, TYPE_INT, 32, 0))
            return;
        if (place == VAL_NONE)
            continue;
        permutes = place < count && !(seen >> place & 1);
        seen |= permutes ? 1u << place : 0;
    }
    if (!permutes)
        val_error(v, VAL_TENSOR_LAYOUT, inst, "a view must list each of its dimensions once");
}

static void check_addressing(struct val *v, uint32_t inst, uint32_t type_opcode)
{
    uint32_t opcode = val_opcode(v, inst);
    uint32_t dimensions = val_known_operand(v, val_result_type(v, inst)->inst, 2);
    uint32_t per_dimension = opcode == SpvOpTensorLayoutSliceNV ? 2 : 1;
    bool fixed = val_word_count(v, inst) == 3 || opcode == SpvOpTensorLayoutSetClampValueNV ||
                 opcode == SpvOpTensorViewSetClipNV;

    if (!val_expect_declared_by(v, inst, 1, type_opcode))
        return;
    if (!fixed && dimensions != VAL_NONE &&
        val_word_count(v, inst) - 4 != (uint64_t)dimensions * per_dimension)
        val_error(v, VAL_TENSOR_LAYOUT, inst,
                  "%s needs %u for each of %u dimensions, but has %u values", val_op_name(v, inst),
                  per_dimension, dimensions, val_word_count(v, inst) - 4);
    for (uint32_t word = 4; word < val_word_count(v, inst); word++)
        if (!val_expect(v, inst, word, TYPE_INT, 32, 0))
            return;
}

void val_check_tensor_layout(struct val *v, uint32_t inst)
{
    check_addressing(v, inst, SpvOpTypeTensorLayoutNV);
}

void val_check_tensor_view(struct val *v, uint32_t inst)
{
    check_addressing(v, inst, SpvOpTypeTensorViewNV);
}
