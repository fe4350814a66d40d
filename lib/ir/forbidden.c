/* forbidden.c: finds the constants that SPIR-V forbids where it allows a variable of that value.
 *
 * Folding can put one there, in code that never runs or that relies on robust access. Emission
 * hides it behind a copy. So it does with an OpSampledImage, of which only a copy may be passed on,
 * and with a pointer to a ray query, which needs an access chain in place of the copy.
 */
#include "ir/constants.h"
#include "ir/decor.h"

static bool is_negative(const struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, value);

    return ir_op(ir, value) == SpvOpConstant && ir_op(ir, type) == SpvOpTypeInt &&
           ir_literal(ir, type, 1) && constant_bits(ir, value) >> (type_width(ir, type) - 1);
}

static uint32_t negative_index(const struct ir *ir, uint32_t chain, uint32_t first)
{
    for (uint32_t i = first; i < ir_count(ir, chain); i++)
        if (is_negative(ir, ir_arg(ir, chain, i)) && ir->logical &&
            type_storage(ir, ir_type(ir, chain)) != SpvStorageClassPhysicalStorageBuffer)
            return i;
    return NO_OPERAND;
}

static bool steps_over_block(const struct ir *ir, uint32_t chain)
{
    uint32_t pointee = type_pointee(ir, ir_type(ir, ir_arg(ir, chain, 0)));
    uint32_t element = ir_arg(ir, chain, 1);

    return constant_is_scalar(ir, element) && !constant_is_zero(ir, element) &&
           ir_op(ir, pointee) == SpvOpTypeStruct &&
           decor_has(ir, pointee, DECOR_BLOCK | DECOR_BUFFER_BLOCK);
}

static uint32_t impossible_size(const struct ir *ir, uint32_t copy)
{
    uint32_t size = ir_arg(ir, copy, 2);

    if (!constant_is_scalar(ir, size))
        return NO_OPERAND;
    /* A shader's memory may be addressable only in words. */
    return constant_is_zero(ir, size) || is_negative(ir, size) ||
                   (ir->structured && constant_bits(ir, size) % sizeof(uint32_t))
               ? 2
               : NO_OPERAND;
}

static uint32_t excessive_count(struct ir *ir, uint32_t inst)
{
    VEC_EACH (mode, &ir->sections[SECTION_MODES]) {
        ir_spend(ir, 1);
        if (ir_op(ir, mode) != SpvOpExecutionMode)
            continue;
        uint32_t kind = ir_literal(ir, mode, 1), n = kind == SpvExecutionModeOutputPrimitivesEXT;

        if ((n || kind == SpvExecutionModeOutputVertices) &&
            constant_is_scalar(ir, ir_arg(ir, inst, n)) &&
            constant_bits(ir, ir_arg(ir, inst, n)) > ir_literal(ir, mode, 2))
            return n;
    }
    return NO_OPERAND;
}

static uint32_t undeclared_ray_flag(const struct ir *ir, uint32_t inst, uint32_t n)
{
    uint32_t flags = ir_arg(ir, inst, n);

    return constant_is_scalar(ir, flags) &&
                   constant_bits(ir, flags) & SpvRayFlagsForceOpacityMicromap2StateEXTMask &&
                   !ir_has_capability(ir, SpvCapabilityRayTracingOpacityMicromapEXT)
               ? n
               : NO_OPERAND;
}

/* A logical pointer that no access may name, though it may name a copy. Those that vary come only
 * from modules that are yet to be legalised. */
static bool is_loose_pointer(const struct ir *ir, uint32_t pointer)
{
    uint32_t op = ir_op(ir, pointer);
    bool varies = op == SpvOpLoad || op == SpvOpPhi || op == SpvOpSelect ||
                  op == SpvOpFunctionCall || op == SpvOpConstantNull;

    return (op == SpvOpUndef || op == SpvOpPoisonKHR ||
            (varies && !ir_has_capability(ir, SpvCapabilityVariablePointersStorageBuffer))) &&
           ir->logical &&
           type_storage(ir, ir_type(ir, pointer)) != SpvStorageClassPhysicalStorageBuffer;
}

/* Extensions have many accesses, such as those of cooperative matrices and vectors. */
static uint32_t loose_pointer_in_extension(const struct ir *ir, uint32_t inst)
{
    bool is_extension =
        ir_op(ir, inst) >= SpvOpTerminateInvocation && ir_op(ir, inst) < IR_FIRST_GLSL;

    for (uint32_t i = 0; is_extension && i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (type_is_pointer(ir, ir_type(ir, operand)) && is_loose_pointer(ir, operand))
            return i;
    }
    return NO_OPERAND;
}

static uint32_t sampled_image(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (ir_op(ir, ir_value_or_none(ir_arg(ir, inst, i))) == SpvOpSampledImage)
            return i;
    return NO_OPERAND;
}

/* Inlining can put any pointer in the place of a parameter. */
static bool takes_derived_query(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) < SpvOpRayQueryInitializeKHR || !ir_count(ir, inst))
        return false;
    uint32_t query = ir_value_or_none(ir_arg(ir, inst, 0)), op = ir_op(ir, query);

    return ir_op(ir, type_pointee(ir, ir_type(ir, query))) == SpvOpTypeRayQueryKHR &&
           op != SpvOpVariable && op != SpvOpFunctionParameter && op != SpvOpAccessChain;
}

uint32_t ir_forbidden_constant(struct ir *ir, uint32_t inst)
{
    if (takes_derived_query(ir, inst))
        return 0;
    switch (ir_op(ir, inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return negative_index(ir, inst, 1);
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return steps_over_block(ir, inst) ? 1 : negative_index(ir, inst, 2);
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
        return negative_index(ir, inst, 2);
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return negative_index(ir, inst, 3);
    case SpvOpCopyMemorySized:
        return impossible_size(ir, inst);
    case SpvOpSetMeshOutputsEXT:
        return excessive_count(ir, inst);
    case SpvOpTraceRayKHR:
        return undeclared_ray_flag(ir, inst, 1);
    case SpvOpRayQueryInitializeKHR:
        return undeclared_ray_flag(ir, inst, 2);
    case SpvOpLoad:
        return is_loose_pointer(ir, ir_arg(ir, inst, 0)) ? 0 : NO_OPERAND;
    case SpvOpStore:
        if (is_loose_pointer(ir, ir_arg(ir, inst, 0)))
            return 0;
        return ir_op(ir, ir_arg(ir, inst, 1)) == SpvOpSampledImage &&
                       !ir_has_capability(ir, SpvCapabilityBindlessTextureNV)
                   ? 1
                   : NO_OPERAND;
    case SpvOpReturnValue:
    case SpvOpFunctionCall:
    case SpvOpSelect:
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
        return sampled_image(ir, inst);
    default:
        return loose_pointer_in_extension(ir, inst);
    }
}
