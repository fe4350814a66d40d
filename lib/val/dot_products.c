/* dot_products.c: integer dot products, and the mixed-precision ones of floats. */
#include "val/operations.h"

static bool need(struct val *v, uint32_t inst, uint32_t capability)
{
    return val_has(v, capability) ||
           val_error(v, VAL_DOT_INPUT, inst, "%s on %s needs the capability %s",
                     val_op_name(v, inst), val_name(v, val_operand_type(v, inst, 3)->id),
                     grammar_enumerant_name(KIND_Capability, capability));
}

static bool check_packed(struct val *v, uint32_t inst)
{
    if (index_kinds(v->ix, inst)[val_word_count(v, inst) - 1] != KIND_PackedVectorFormat)
        return val_error(v, VAL_DOT_INPUT, inst, "%s on scalars needs a Packed Vector Format",
                         val_op_name(v, inst));
    return val_expect(v, inst, 3, TYPE_INT, 32, 0) &&
           need(v, inst, SpvCapabilityDotProductInput4x8BitPacked);
}

static bool check_vectors(struct val *v, uint32_t inst)
{
    uint32_t opcode = val_opcode(v, inst);
    bool both = opcode == SpvOpUDot || opcode == SpvOpUDotAccSat;
    bool second = opcode == SpvOpSUDot || opcode == SpvOpSUDotAccSat;

    for (uint32_t word = both ? 3 : 4; (both || second) && word <= 4; word++)
        if (val_operand_type(v, inst, word)->is_signed)
            return val_operand_error(v, VAL_OPERAND_TYPE, inst, word, "must have Signedness 0");
    return val_has(v, SpvCapabilityDotProductInputAll) ||
           need(v, inst,
                val_type_is(val_operand_type(v, inst, 3), TYPE_INTVEC, 8, 4)
                    ? SpvCapabilityDotProductInput4x8Bit
                    : SpvCapabilityDotProductInputAll);
}

void val_check_integer_dot(struct val *v, uint32_t inst)
{
    const struct val_type *result = val_result_type(v, inst);
    const struct val_type *vector = val_operand_type(v, inst, 3);
    bool packed = vector->is & TYPE_INT;

    if ((packed ? check_packed(v, inst) : check_vectors(v, inst)) &&
        result->width < (packed ? 8 : vector->width))
        val_operand_error(v, VAL_RESULT_TYPE, inst, 1,
                          "is %s, which is narrower than the components", val_name(v, result->id));
}

void val_check_half_dot(struct val *v, uint32_t inst)
{
    if (val_operand_type(v, inst, 3)->encoded)
        need(v, inst, SpvCapabilityDotProductBFloat16AccVALVE);
    else
        need(v, inst,
             val_result_type(v, inst)->width == 32 ? SpvCapabilityDotProductFloat16AccFloat32VALVE
                                                   : SpvCapabilityDotProductFloat16AccFloat16VALVE);
}
