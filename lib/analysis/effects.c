/* effects.c: tells volatile, coherent and constant memory from the rest. */
#include "analysis/effects.h"

#include "analysis/convergence.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/types.h"

enum { LONGEST_DERIVATION = 32 };

uint32_t pointer_root(const struct ir *ir, uint32_t pointer)
{
    for (uint32_t i = 0; i < LONGEST_DERIVATION; i++) {
        switch (ir_op(ir, pointer)) {
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
        case SpvOpPtrAccessChain:
        case SpvOpInBoundsPtrAccessChain:
        case SpvOpCopyObject:
            pointer = ir_arg(ir, pointer, 0);
            break;
        case SpvOpUntypedAccessChainKHR:
        case SpvOpUntypedInBoundsAccessChainKHR:
        case SpvOpUntypedPtrAccessChainKHR:
        case SpvOpUntypedInBoundsPtrAccessChainKHR:
            pointer = ir_arg(ir, pointer, 1);
            break;
        default:
            return pointer;
        }
    }
    return pointer;
}

/* The first type into which a chain's index is not known to be in range, or 0. */
static uint32_t first_unknown_step(const struct ir *ir, uint32_t chain)
{
    uint32_t type = type_pointee(ir, ir_type(ir, ir_arg(ir, chain, 0)));

    for (uint32_t i = 1; i < ir_count(ir, chain); i++) {
        uint32_t index = constant_index(ir, ir_arg(ir, chain, i));

        if (index >= type_length(ir, type))
            return type;
        type = type_element(ir, type, index);
    }
    return 0;
}

bool chain_has_known_path(const struct ir *ir, uint32_t chain)
{
    uint32_t type = first_unknown_step(ir, chain);

    return !type || ir_op(ir, type) == SpvOpTypeVector;
}

uint32_t copy_memory_operands(const struct ir *ir, uint32_t copy)
{
    uint32_t mask = ir_literal(ir, copy, 2);
    uint32_t second = mask & SpvMemoryAccessAlignedMask ? 4 : 3;

    while (second < ir_count(ir, copy) && ir_is_value(ir_arg(ir, copy, second)))
        second++;
    return second < ir_count(ir, copy) ? mask | ir_literal(ir, copy, second) : mask;
}

/* Whether a decoration on the variable, or on any member within it, may cover this pointer. */
static bool may_be_decorated(struct ir *ir, uint32_t pointer, uint32_t flag, uint32_t content)
{
    if (!(ir->decor_seen & flag))
        return false;
    uint32_t root = pointer_root(ir, pointer);
    uint32_t type = ir_type(ir, root);

    if (decor_has(ir, root, flag) || !type_is_pointer(ir, type) || !type_pointee(ir, type) ||
        type_content(ir, type_pointee(ir, type)) & content)
        return true;
    if (ir_is_variable(ir, root))
        return false;
    /* An address has no variable behind it, unless it was derived from one that is out of sight. */
    return type_storage(ir, type) != SpvStorageClassPhysicalStorageBuffer ||
           pointer_root(ir, root) != root || ir_op(ir, root) == SpvOpPhi ||
           ir_op(ir, root) == SpvOpSelect;
}

bool memory_is_volatile(struct ir *ir, uint32_t pointer)
{
    return may_be_decorated(ir, pointer, DECOR_VOLATILE, HOLDS_VOLATILE);
}

bool memory_is_coherent(struct ir *ir, uint32_t pointer)
{
    uint32_t storage = type_storage(ir, ir_type(ir, pointer));

    return storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate &&
           may_be_decorated(ir, pointer, DECOR_COHERENT, HOLDS_COHERENT);
}

enum built_in_change built_in_change(const struct ir *ir, uint32_t variable)
{
    switch (decor_number(ir, variable, SpvDecorationBuiltIn, SpvBuiltInPosition)) {
    case SpvBuiltInHelperInvocation:
        return CHANGES_ON_DEMOTION;
    case SpvBuiltInRayTmaxKHR:
    case SpvBuiltInHitTNV:
        return CHANGES_ON_INTERSECTION;
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
        return CHANGES_ON_SHADER_CALL;
    default:
        return CHANGES_NEVER;
    }
}

static bool input_can_change(const struct ir *ir, uint32_t variable)
{
    enum built_in_change change = built_in_change(ir, variable);

    if (change != CHANGES_ON_SHADER_CALL)
        return change != CHANGES_NEVER;
    return ir_has_capability(ir, SpvCapabilityRayTracingKHR) ||
           ir_has_capability(ir, SpvCapabilityRayTracingNV);
}

static bool is_uniform_block(const struct ir *ir, uint32_t variable)
{
    uint32_t type = type_pointee(ir, ir_type(ir, variable));

    while (ir_op(ir, type) == SpvOpTypeArray || ir_op(ir, type) == SpvOpTypeRuntimeArray)
        type = ir_arg(ir, type, 0);
    return decor_has(ir, type, DECOR_BLOCK);
}

bool memory_is_constant(const struct ir *ir, uint32_t pointer)
{
    uint32_t root;

    switch (type_storage(ir, ir_type(ir, pointer))) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
        return true;
    case SpvStorageClassInput:
        root = pointer_root(ir, pointer);
        return ir_is_variable(ir, root) && !input_can_change(ir, root);
    case SpvStorageClassUniform:
        root = pointer_root(ir, pointer);
        return !(ir->decor_seen & DECOR_BUFFER_BLOCK) ||
               (ir_is_variable(ir, root) && is_uniform_block(ir, root));
    default:
        return false;
    }
}

static bool image_read_is_volatile(struct ir *ir, uint32_t read)
{
    uint32_t image = ir_arg(ir, read, 0);

    if (ir_count(ir, read) > 2 && ir_literal(ir, read, 2) & SpvImageOperandsVolatileTexelMask)
        return true;
    return ir_op(ir, image) == SpvOpLoad ? memory_is_volatile(ir, ir_arg(ir, image, 0))
                                         : ir->decor_seen & DECOR_VOLATILE;
}

/* Its memory operands are its first literal. */
static bool matrix_load_is_volatile(struct ir *ir, uint32_t load)
{
    uint32_t at = 1;

    while (at < ir_count(ir, load) && ir_is_value(ir_arg(ir, load, at)))
        at++;
    return (at < ir_count(ir, load) && ir_literal(ir, load, at) & SpvMemoryAccessVolatileMask) ||
           memory_is_volatile(ir, ir_arg(ir, load, 0));
}

static bool has_stage(struct ir *ir, uint32_t model)
{
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        ir_spend(ir, 1);
        if (ir_literal(ir, entry, ENTRY_MODEL) == model)
            return true;
    }
    return false;
}

static bool is_read_only(struct ir *ir, uint32_t pointer)
{
    switch (type_storage(ir, ir_type(ir, pointer))) {
    case SpvStorageClassInput:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
        return true;
    case SpvStorageClassUniform:
        return !(ir->decor_seen & DECOR_BUFFER_BLOCK);
    case SpvStorageClassHitAttributeKHR:
        return has_stage(ir, SpvExecutionModelAnyHitKHR) ||
               has_stage(ir, SpvExecutionModelClosestHitKHR);
    default:
        return false;
    }
}

const char *copy_must_stay(struct ir *ir, uint32_t copy)
{
    uint32_t target = ir_arg(ir, copy, 0), source = ir_type(ir, ir_arg(ir, copy, 1));
    uint32_t type = type_pointee(ir, type_pointee(ir, source) ? source : ir_type(ir, target));

    if (is_read_only(ir, target))
        return "it writes to memory that is read-only";
    if (type_storage(ir, source) == SpvStorageClassOutput &&
        has_stage(ir, SpvExecutionModelMeshEXT))
        return "it reads an output of a mesh shader";
    if (type_content(ir, type) & (HOLDS_STORAGE_ONLY | HOLDS_RUNTIME_ARRAY) ||
        (type_content(ir, type) & HOLDS_OPAQUE && !ir->legalizing))
        return "it copies what cannot be loaded and stored";
    return NULL;
}

uint32_t effects_of_read(struct ir *ir, uint32_t inst)
{
    uint32_t traits = ir_traits(ir, inst);

    switch (ir_op(ir, inst)) {
    case SpvOpLoad: {
        uint32_t pointer = ir_arg(ir, inst, 0);
        uint32_t operands = memory_operands(ir, inst);

        /* It is an image's texels that are volatile, and not its handle. */
        if (operands & SpvMemoryAccessVolatileMask ||
            (memory_is_volatile(ir, pointer) && !type_is_handle(ir, ir_type(ir, inst))))
            return traits | OP_WRITES;
        return !(operands & ~(uint32_t)MEMORY_HINTS) && memory_is_constant(ir, pointer)
                   ? traits & ~(uint32_t)OP_READS
                   : traits;
    }
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        return image_read_is_volatile(ir, inst) ? traits | OP_WRITES : traits;
    case SpvOpCooperativeMatrixLoadKHR:
    case SpvOpCooperativeMatrixLoadNV:
        return matrix_load_is_volatile(ir, inst) ? traits | OP_WRITES : traits;
    default:
        return traits;
    }
}

/* Whether a pointer is a variable, or a part of one that is known to exist. */
static bool is_within_variable(const struct ir *ir, uint32_t pointer)
{
    if (!ir_is_chain(ir, pointer))
        return ir_op(ir, pointer) == SpvOpVariable;
    return ir_op(ir, ir_arg(ir, pointer, 0)) == SpvOpVariable && !first_unknown_step(ir, pointer);
}

/* A descriptor need only be valid if it is really used, so no buffer is read on speculation. */
static bool is_always_there(const struct ir *ir, uint32_t pointer)
{
    uint32_t storage = type_storage(ir, ir_type(ir, pointer));

    return (storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant) &&
           is_within_variable(ir, pointer);
}

/* Neither zero nor, for a signed division, -1. */
static bool is_safe_divisor(const struct ir *ir, uint32_t value)
{
    return constant_index(ir, value) != NOT_AN_INDEX && constant_index(ir, value) != 0;
}

bool effects_can_speculate(struct ir *ir, uint32_t inst)
{
    uint32_t effects = effects_of(ir, inst);

    if (effects & (OP_READS | OP_WRITES | OP_TERMINATOR) || is_convergent(ir, inst))
        return false;
    switch (ir_op(ir, inst)) {
    case SpvOpPhi:
        return false;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return is_within_variable(ir, inst);
    case SpvOpLoad:
        return is_always_there(ir, ir_arg(ir, inst, 0));
    case SpvOpUDiv:
    case SpvOpSDiv:
    case SpvOpUMod:
    case SpvOpSRem:
    case SpvOpSMod:
        return is_safe_divisor(ir, ir_arg(ir, inst, 1));
    default:
        return !(effects & (OP_GUARDED | OP_PINNED)) && !ir_is_variable(ir, inst);
    }
}

void effects_speculate(struct ir *ir, uint32_t inst)
{
    decor_drop(ir, inst, DECOR_NO_WRAP | DECOR_UNIFORM);
}
