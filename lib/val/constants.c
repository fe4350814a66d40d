/* constants.c: constants, specialization constants and OpUndef. */
#include "val/phases.h"

bool val_literal_bits(struct val *v, uint32_t inst, uint32_t word, const struct val_type *type)
{
    uint32_t used = type->width % 32;
    uint32_t last = val_word(v, inst, word + type->width / 32);
    bool negative = used && type->is_signed && last >> (used - 1) & 1;

    return !used || last >> used == (negative ? UINT32_MAX >> used : 0) ||
           val_error(v, VAL_LITERAL_BITS, inst, "the %u-bit literal 0x%08x must be %s-extended",
                     type->width, last, type->is_signed ? "sign" : "zero");
}

void val_check_constant(struct val *v, uint32_t inst)
{
    val_literal_bits(v, inst, 3, val_result_type(v, inst));
}

static bool is_undefined(uint32_t opcode)
{
    return opcode == SpvOpUndef || opcode == SpvOpPoisonKHR;
}

void val_check_constituents(struct val *v, uint32_t inst)
{
    bool specialized = grammar_op(val_opcode(v, inst))->traits & OP_SPECIALIZED;

    for (uint32_t word = 3; word < val_word_count(v, inst); word++) {
        uint32_t id = val_word(v, inst, word);
        uint32_t opcode = val_def_opcode(v, id);
        uint32_t traits = grammar_op(opcode)->traits;

        if (!(traits & OP_CONSTANT) && !is_undefined(opcode))
            val_error(v, VAL_OPERAND_CONSTANT, inst,
                      "the constituent %s is neither a constant nor an OpUndef", val_name(v, id));
        else if (traits & OP_SPECIALIZED && !specialized)
            val_error(v, VAL_OPERAND_CONSTANT, inst,
                      "%s is a specialization constant, so %s cannot hold it", val_name(v, id),
                      val_op_name(v, inst));
    }
    val_check_pointer_flow(v, inst);
}

void val_check_null(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    uint32_t nullable = TYPE_SCALAR | (TYPE_COMPOSITE & ~TYPE_RUNTIME_ARRAY) | TYPE_POINTER |
                        TYPE_EVENT | TYPE_DEVICE_EVENT | TYPE_RESERVE_ID | TYPE_QUEUE | TYPE_TENSOR;

    if (type->contains & ~nullable || type->traits & HAS_PHYSICAL_STORAGE_POINTER ||
        (type->is & TYPE_TENSOR && val_word_count(v, type->inst) < 5))
        val_error(v, VAL_NULL_TYPE, inst, "the type %s has no null value", val_name(v, type->id));
}

void val_check_undef(struct val *v, uint32_t inst)
{
    if (val_result_type(v, inst)->is & TYPE_VOID)
        val_error(v, VAL_RESULT_TYPE, inst, "the Result Type of %s cannot be void",
                  val_op_name(v, inst));
}

void val_check_constant_data(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    const struct val_type *element = val_element(v, type);
    uint64_t word_count = ((uint64_t)type->count * element->width + 31) / 32;

    if (!(element->is & TYPE_INT) || val_decoration(v, type->id, SpvDecorationArrayStride))
        val_error(v, VAL_RESULT_TYPE, inst,
                  "the Result Type %s must be an array of integers with no ArrayStride",
                  val_name(v, type->id));
    else if (type->count && word_count != val_word_count(v, inst) - 3)
        val_error(v, VAL_CONSTITUENTS, inst, "the data has %u words, but %s needs %llu",
                  val_word_count(v, inst) - 3, val_name(v, type->id),
                  (unsigned long long)word_count);
}

void val_check_descriptor_size(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 3);
    const struct val_type *type = val_type(v, id);

    if (!(type->is & (TYPE_IMAGE | TYPE_SAMPLER | TYPE_ACCELERATION | TYPE_TENSOR)) &&
        type->opcode != SpvOpTypeBufferEXT)
        val_error(v, VAL_OPERAND_TYPE, inst, "%s is not the type of a descriptor", val_name(v, id));
}

enum specializable { NEVER, ALWAYS, WITH_SHADER, WITH_KERNEL };

static enum specializable specializable(const struct val *v, uint32_t opcode)
{
    switch (opcode) {
    case SpvOpUConvert:
        return v->minor >= 4 || val_has_extension(v, EXT_SPV_AMD_gpu_shader_int16) ? ALWAYS
                                                                                   : WITH_KERNEL;
    /* clang-format off */
    case SpvOpSConvert: case SpvOpFConvert: case SpvOpSNegate: case SpvOpNot: case SpvOpIAdd:
    case SpvOpISub: case SpvOpIMul: case SpvOpUDiv: case SpvOpSDiv: case SpvOpUMod: case SpvOpSRem:
    case SpvOpSMod: case SpvOpShiftRightLogical: case SpvOpShiftRightArithmetic:
    case SpvOpShiftLeftLogical: case SpvOpBitwiseOr: case SpvOpBitwiseXor: case SpvOpBitwiseAnd:
    case SpvOpVectorShuffle: case SpvOpCompositeExtract: case SpvOpCompositeInsert:
    case SpvOpLogicalOr: case SpvOpLogicalAnd: case SpvOpLogicalNot: case SpvOpLogicalEqual:
    case SpvOpLogicalNotEqual: case SpvOpSelect: case SpvOpIEqual: case SpvOpINotEqual:
    case SpvOpULessThan: case SpvOpSLessThan: case SpvOpUGreaterThan: case SpvOpSGreaterThan:
    case SpvOpULessThanEqual: case SpvOpSLessThanEqual: case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual: case SpvOpCooperativeMatrixLengthKHR:
    case SpvOpCooperativeMatrixLengthNV:
        return ALWAYS;
    case SpvOpQuantizeToF16:
        return WITH_SHADER;
    case SpvOpConvertFToS: case SpvOpConvertSToF: case SpvOpConvertFToU: case SpvOpConvertUToF:
    case SpvOpConvertPtrToU: case SpvOpConvertUToPtr: case SpvOpGenericCastToPtr:
    case SpvOpPtrCastToGeneric: case SpvOpBitcast: case SpvOpFNegate: case SpvOpFAdd:
    case SpvOpFSub: case SpvOpFMul: case SpvOpFDiv: case SpvOpFRem: case SpvOpFMod:
    case SpvOpAccessChain: case SpvOpInBoundsAccessChain: case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR: case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return WITH_KERNEL;
    /* clang-format on */
    default:
        return NEVER;
    }
}

void val_check_spec_constant_op(struct val *v, uint32_t inst)
{
    const struct grammar_op *op = grammar_op(val_word(v, inst, 3));
    enum specializable when = specializable(v, op->number);
    uint32_t capability = when == WITH_SHADER ? SpvCapabilityShader : SpvCapabilityKernel;

    if (when == NEVER) {
        val_error(v, VAL_SPEC_OPERATION, inst, "%s cannot be used in OpSpecConstantOp", op->name);
        return;
    }
    if (when != ALWAYS && !val_has(v, capability))
        val_error(v, VAL_NEEDS_CAPABILITY, inst, "%s in OpSpecConstantOp needs the capability %s%s",
                  op->name, grammar_enumerant_name(KIND_Capability, capability),
                  op->number == SpvOpUConvert ? ", or SPIR-V 1.4" : "");
    /* The LLVM translator writes constant access chains whose pointee types disagree. */
    if (op->op_class != CLASS_Memory)
        val_apply_row(v, inst, op, 4);
}
