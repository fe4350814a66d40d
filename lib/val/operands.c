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
    case SpvOpBranch:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpFunction:
    case SpvOpAsmINTEL:
    case SpvOpAliasDomainDeclINTEL:
    case SpvOpAliasScopeDeclINTEL:
    case SpvOpAliasScopeListDeclINTEL:
        return true;
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return word > 1;
    case SpvOpPhi:
        return word % 2 == 0;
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
    case SpvOpFunctionCall:
    case SpvOpAsmCallINTEL:
        return word == 3;
    case SpvOpUntypedVariableKHR:
        return word == 4;
    case SpvOpSpecConstantOp:
        return word == 4 && v->facts[def].as_type;
    case SpvOpExtInst:
    case SpvOpExtInstWithForwardRefsKHR: {
        enum ext_set set = index_ext_set(v->ix, val_word(v, inst, 3));

        return word == 3 || set >= SET_DEBUG;
    }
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

/* These describe ids, or are made of them, and compute nothing. */
static bool takes_any_id(const struct grammar_op *op)
{
    return op->op_class == CLASS_Debug || op->op_class == CLASS_Annotation ||
           op->op_class == CLASS_Mode_Setting || op->op_class == CLASS_Type_Declaration ||
           op->traits & OP_TYPE || op->number == SpvOpConditionalEntryPointINTEL ||
           op->number == SpvOpTypeStructContinuedINTEL;
}

bool val_special_operands(struct val *v, uint32_t inst)
{
    const struct grammar_op *op = grammar_op(val_opcode(v, inst));
    uint32_t sorts = v->facts[inst].operand_sorts;

    if (takes_any_id(op))
        return true;
    return !(sorts & SORT_NOT_VALUE) || check_values(v, inst, op);
}
