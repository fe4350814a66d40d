/* operands.c: which instructions may name something that is not an ordinary value. */
#include "val/phases.h"

static bool may_name_function(uint32_t opcode)
{
    const struct grammar_op *op = grammar_op(opcode);

    return op->op_class == CLASS_Device_Side_Enqueue || opcode == SpvOpFunctionCall ||
           opcode == SpvOpCooperativeMatrixPerElementOpNV ||
           opcode == SpvOpCooperativeMatrixReduceNV ||
           opcode == SpvOpCooperativeMatrixLoadTensorNV ||
           opcode == SpvOpConstantFunctionPointerINTEL || opcode == SpvOpTaskSequenceCreateINTEL;
}

/* Whether the id at a word may be a type, a label or the like. Its own rules say which. */
static bool may_be_other_than_value(const struct val *v, uint32_t inst, uint32_t word, uint32_t def)
{
    uint32_t opcode = val_opcode(v, inst);

    switch (opcode) {
    case SpvOpConditionalEntryPointINTEL:
    case SpvOpTypeStructContinuedINTEL:
    case SpvOpFunction:
    case SpvOpAsmINTEL:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        return true;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpPhi:
        return val_takes_label(opcode, word);
    case SpvOpAbortKHR:
        return word == 1;
    case SpvOpCooperativeMatrixLengthKHR:
    case SpvOpCooperativeMatrixLengthNV:
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
    case SpvOpUntypedArrayLengthKHR:
    case SpvOpUntypedImageTexelPointerEXT:
    case SpvOpConstantSizeOfEXT:
    case SpvOpSizeOf:
    case SpvOpFunctionCall:
    case SpvOpAsmCallINTEL:
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR:
        return word == 3;
    case SpvOpUntypedVariableKHR:
        return word == 4;
    case SpvOpSpecConstantOp:
        return word == 4 && v->facts[def].as_type;
    default:
        return val_opcode(v, def) == SpvOpAliasScopeListDeclINTEL ||
               (val_opcode(v, def) == SpvOpFunction && may_name_function(opcode));
    }
}

static bool check_values(struct val *v, uint32_t inst, const struct grammar_op *op)
{
    const uint8_t *kinds = index_kinds(v->ix, inst);

    for (uint32_t word = 1u + op->has_type + op->has_result; word < val_word_count(v, inst);
         word++) {
        if (!kind_is_id(kinds[word]))
            continue;
        uint32_t id = val_word(v, inst, word);
        uint32_t def = val_def(v, id);
        if (v->facts[def].sort & SORT_NOT_VALUE && !may_be_other_than_value(v, inst, word, def))
            return val_error(v, VAL_ID_NOT_VALUE, inst, "%s must be a value, but %s is %s%s",
                             val_operand_name(v, inst, word), val_name(v, id),
                             val_result_type(v, def)->is & TYPE_VOID ? "a void " : "an ",
                             val_op_name(v, def));
    }
    return true;
}

bool val_report_small_type(struct val *v, uint32_t inst, const struct val_type *type)
{
    return val_error(
        v, VAL_SMALL_TYPE_USE, inst,
        "%s on %s needs the capability %s; without it, such values can only be loaded, "
        "stored, copied and converted",
        val_op_name(v, inst), val_name(v, type->id),
        val_small_capability(type->traits & v->storage_only_traits));
}

void val_check_small_result(struct val *v, uint32_t inst)
{
    if (v->facts[inst].sort & SORT_STORAGE_ONLY)
        val_report_small_type(v, inst, val_result_type(v, inst));
}

static bool takes_small_type(uint32_t opcode)
{
    return opcode == SpvOpStore || opcode == SpvOpCopyObject || opcode == SpvOpFConvert ||
           opcode == SpvOpSConvert || opcode == SpvOpUConvert;
}

bool val_report_encoded_float(struct val *v, uint32_t inst, const struct val_type *type)
{
    return val_error(v, VAL_ENCODED_FLOAT_USE, inst,
                     "%s cannot compute with %s, whose floats are not IEEE's", val_op_name(v, inst),
                     val_name(v, type->id));
}

static bool takes_encoded_float(const struct val *v, uint32_t inst, const struct val_type *type)
{
    switch (grammar_op(val_operation(v, inst))->op_class) {
    case CLASS_Arithmetic:
        return val_opcode(v, inst) == SpvOpCooperativeMatrixMulAddKHR ||
               (val_opcode(v, inst) == SpvOpDot && !(type->traits & HAS_FLOAT8));
    case CLASS_Relational_and_Logical:
        return val_operation(v, inst) == SpvOpSelect;
    case CLASS_Derivative:
    case CLASS_Atomic:
    case CLASS_Group:
    case CLASS_Non_Uniform:
    case CLASS_Extension:
        return false;
    default:
        return true;
    }
}

static bool check_sampled_image(struct val *v, uint32_t inst, uint32_t def)
{
    uint32_t opcode = val_opcode(v, inst);

    if (v->facts[def].block != v->facts[inst].block)
        return val_error(v, VAL_SAMPLED_IMAGE_USE, inst,
                         "%s is made by OpSampledImage in another block",
                         val_name(v, val_id(v, def)));
    return grammar_op(opcode)->op_class == CLASS_Image || opcode == SpvOpCopyObject ||
           opcode == SpvOpConvertSampledImageToUNV || opcode == SpvOpFragmentFetchAMD ||
           opcode == SpvOpFragmentMaskFetchAMD ||
           (opcode == SpvOpStore && val_has(v, SpvCapabilityBindlessTextureNV)) ||
           val_error(v, VAL_SAMPLED_IMAGE_USE, inst, "%s cannot take %s, made by OpSampledImage",
                     val_op_name(v, inst), val_name(v, val_id(v, def)));
}

static bool check_restricted(struct val *v, uint32_t inst, uint32_t def)
{
    const struct val_type *type = val_result_type(v, def);
    uint32_t sort = v->facts[def].sort;

    if (sort & SORT_STORAGE_ONLY && !takes_small_type(val_opcode(v, inst)))
        return val_report_small_type(v, inst, type);
    if (sort & SORT_ENCODED && !takes_encoded_float(v, inst, type))
        return val_report_encoded_float(v, inst, type);
    if (sort & SORT_LOOSE_POINTER &&
        (val_opcode(v, inst) == SpvOpLoad ||
         (val_opcode(v, inst) == SpvOpStore && val_word(v, inst, 1) == val_id(v, def))))
        return val_error(v, VAL_LOGICAL_POINTER, inst,
                         "%s cannot go through %s, a logical pointer that is made by %s",
                         val_op_name(v, inst), val_name(v, val_id(v, def)), val_op_name(v, def));
    return !(sort & SORT_SAMPLED_IMAGE) || check_sampled_image(v, inst, def);
}

bool val_special_operands(struct val *v, uint32_t inst)
{
    const struct grammar_op *op = grammar_op(val_opcode(v, inst));
    const uint8_t *kinds = index_kinds(v->ix, inst);
    uint32_t sorts = v->facts[inst].operand_sorts;

    if (val_is_informative(v, inst))
        return true;
    if (sorts & SORT_NOT_VALUE && !check_values(v, inst, op))
        return false;
    if (!(sorts & (SORT_STORAGE_ONLY | SORT_ENCODED | SORT_SAMPLED_IMAGE | SORT_LOOSE_POINTER)))
        return true;
    for (uint32_t word = 1u + op->has_type + op->has_result; word < val_word_count(v, inst); word++)
        if (kind_is_id(kinds[word]) &&
            !check_restricted(v, inst, val_def(v, val_word(v, inst, word))))
            break;
    return true;
}
