/* memory_model.c: takes a shader from the GLSL450 memory model to Vulkan's.
 *
 * Coherent and Volatile move from the declarations to each access that they may reach. Workgroup
 * memory counts as coherent, and the scope Device becomes QueueFamily.
 *
 * Skips:   a module with any other model.
 * Refuses: an access to such memory that has no place for the operands.
 * Cost:    walks of the code, until no pointer or image gains a qualifier.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "memory-model"

/* The tag of a pointer or an image has those that it may have. */
enum { QUALIFIERS = DECOR_COHERENT | DECOR_VOLATILE };

static uint32_t qualifier_of(uint32_t kind)
{
    return kind == SpvDecorationCoherent   ? DECOR_COHERENT
           : kind == SpvDecorationVolatile ? DECOR_VOLATILE
                                           : 0;
}

static uint32_t qualifiers(const struct ir *ir, uint32_t value)
{
    return (ir_tag(ir, value) | decor_flags(ir, value)) & QUALIFIERS;
}

static bool can_be_qualified(struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, value);

    return type && ir_op(ir, type) != SpvOpTypeVoid &&
           (type_is_pointer(ir, type) || type_content(ir, type) & HOLDS_OPAQUE);
}

/* Of the members on the way of an access chain of any form; 0 for any other instruction. */
static uint32_t qualifiers_of_members(struct ir *ir, uint32_t chain)
{
    uint32_t op = ir_op(ir, chain), found = 0;
    bool has_element = op == SpvOpPtrAccessChain || op == SpvOpUntypedPtrAccessChainKHR;
    bool is_untyped = op == SpvOpUntypedAccessChainKHR ||
                      op == SpvOpUntypedInBoundsAccessChainKHR ||
                      op == SpvOpUntypedPtrAccessChainKHR;

    if (!ir_is_chain(ir, chain) && !has_element && !is_untyped)
        return 0;
    uint32_t type = is_untyped ? ir_arg(ir, chain, 0) : pointee_of(ir, ir_arg(ir, chain, 0));

    for (uint32_t i = 1u + is_untyped + has_element; i < ir_count(ir, chain); i++) {
        uint32_t n = constant_index(ir, ir_arg(ir, chain, i));

        if (decor_has(ir, type, QUALIFIERS)) {
            IR_EACH_DECORATION (ir, decoration, type) {
                ir_spend(ir, 1);
                if (ir_literal(ir, decoration, DECOR_MEMBER) == n)
                    found |= qualifier_of(ir_literal(ir, decoration, DECOR_KIND));
            }
        }
        type = type_element(ir, type, n);
    }
    return found;
}

static bool qualify(struct ir *ir, uint32_t value, uint32_t found)
{
    bool gains = found & ~qualifiers(ir, value);

    ir_set_tag(ir, value, ir_tag(ir, value) | found);
    return gains;
}

static bool pass_qualifiers_on(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst), found = 0;
    bool gains = false;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t own = qualifiers(ir, ir_value_or_none(ir_arg(ir, inst, i)));

        found |= own;
        if (op == SpvOpFunctionCall && i)
            gains |= qualify(ir, ir_function(ir, ir_arg(ir, inst, 0))->params.at[i - 1], own);
    }
    if (!can_be_qualified(ir, inst))
        return gains;
    found |= qualifiers_of_members(ir, inst);
    /* Such a pointer may be any that the module has. */
    if ((op == SpvOpLoad || op == SpvOpFunctionCall) &&
        type_content(ir, ir_type(ir, inst)) & HOLDS_LOGICAL_POINTER)
        found |= ir->decor_seen & QUALIFIERS;
    return qualify(ir, inst, found) || gains;
}

static bool is_workgroup(const struct ir *ir, uint32_t pointer)
{
    return type_storage(ir, ir_type(ir, pointer)) == SpvStorageClassWorkgroup;
}

/* An untyped pointer leaves that to the value, or to the other side of a copy. */
static uint32_t accessed_type(const struct ir *ir, uint32_t inst, uint32_t pointer)
{
    if (pointee_of(ir, pointer))
        return pointee_of(ir, pointer);
    if (ir_op(ir, inst) == SpvOpCopyMemory)
        return pointee_of(ir, ir_arg(ir, inst, ir_arg(ir, inst, 0) == pointer));
    return ir_type(ir, ir_op(ir, inst) == SpvOpStore ? ir_arg(ir, inst, 1) : inst);
}

/* Those of an access to all that a pointer points to. Only shared memory can be coherent. */
static uint32_t access_qualifiers(struct ir *ir, uint32_t inst, uint32_t pointer)
{
    uint32_t type = ir->decor_seen & QUALIFIERS ? accessed_type(ir, inst, pointer) : 0;
    uint32_t content = type ? type_content(ir, type) : 0;
    uint32_t found = qualifiers(ir, pointer) | (content & HOLDS_COHERENT ? DECOR_COHERENT : 0) |
                     (content & HOLDS_VOLATILE ? DECOR_VOLATILE : 0);

    switch (type_storage(ir, ir_type(ir, pointer))) {
    case SpvStorageClassWorkgroup:
        return found | DECOR_COHERENT;
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassImage:
        return found;
    case SpvStorageClassUniformConstant:
        return 0;
    default:
        return found & DECOR_VOLATILE;
    }
}

/* The scope is that of the highest bit with a parameter, so it goes last. */
static void add_operands(struct ir *ir, uint32_t inst, uint32_t n, uint32_t found,
                         uint32_t coherent_mask, uint32_t volatile_mask, uint32_t scope)
{
    if (!found)
        return;
    if (ir_count(ir, inst) == n)
        ir_append_args(ir, inst, IR_ARGS(ir_lit(ir, 0)));
    ir_set_arg(ir, inst, n,
               ir_lit(ir, ir_literal(ir, inst, n) | (found & DECOR_COHERENT ? coherent_mask : 0) |
                              (found & DECOR_VOLATILE ? volatile_mask : 0)));
    if (found & DECOR_COHERENT)
        ir_append_args(ir, inst, IR_ARGS(constant_uint(ir, scope)));
}

static void upgrade_access(struct ir *ir, uint32_t inst)
{
    uint32_t pointer = ir_arg(ir, inst, 0);
    bool writes = ir_op(ir, inst) == SpvOpStore;

    add_operands(ir, inst, writes ? 2 : 1, access_qualifiers(ir, inst, pointer),
                 SpvMemoryAccessNonPrivatePointerMask |
                     (writes ? SpvMemoryAccessMakePointerAvailableMask
                             : SpvMemoryAccessMakePointerVisibleMask),
                 SpvMemoryAccessVolatileMask,
                 is_workgroup(ir, pointer) ? SpvScopeWorkgroup : SpvScopeQueueFamily);
}

static void upgrade_texel_access(struct ir *ir, uint32_t inst)
{
    bool writes = ir_op(ir, inst) == SpvOpImageWrite;

    add_operands(ir, inst, writes ? 3 : 2, qualifiers(ir, ir_arg(ir, inst, 0)),
                 SpvImageOperandsNonPrivateTexelMask |
                     (writes ? SpvImageOperandsMakeTexelAvailableMask
                             : SpvImageOperandsMakeTexelVisibleMask),
                 SpvImageOperandsVolatileTexelMask, SpvScopeQueueFamily);
}

static void upgrade_scope(struct ir *ir, uint32_t inst, uint32_t n)
{
    uint32_t scope = constant_index(ir, ir_arg(ir, inst, n));

    if (scope == SpvScopeDevice)
        ir_set_arg(ir, inst, n, constant_uint(ir, SpvScopeQueueFamily));
    if (scope == NOT_AN_INDEX)
        module_add_capability(ir, SpvCapabilityVulkanMemoryModelDeviceScope);
}

/* Vulkan takes SequentiallyConsistent for the strongest order that the instruction can have. */
static void upgrade_semantics(struct ir *ir, uint32_t inst, uint32_t n, uint32_t order,
                              uint32_t added)
{
    uint32_t old = constant_index(ir, ir_arg(ir, inst, n)), mask = old | added;

    if (old == NOT_AN_INDEX && added)
        ir_refuse(ir, RULE, "the memory semantics of %s are not constant",
                  ir_grammar(ir_op(ir, inst))->name);
    if (mask & SpvMemorySemanticsSequentiallyConsistentMask)
        mask = (mask ^ SpvMemorySemanticsSequentiallyConsistentMask) | order;
    if (old != NOT_AN_INDEX && mask != old)
        ir_set_arg(ir, inst, n, constant_uint(ir, mask));
}

static void upgrade_atomic(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);
    uint32_t added = access_qualifiers(ir, inst, ir_arg(ir, inst, 0)) & DECOR_VOLATILE
                         ? SpvMemorySemanticsVolatileMask
                         : 0;

    upgrade_scope(ir, inst, 1);
    upgrade_semantics(ir, inst, 2,
                      op == SpvOpAtomicLoad    ? SpvMemorySemanticsAcquireMask
                      : op == SpvOpAtomicStore ? SpvMemorySemanticsReleaseMask
                                               : SpvMemorySemanticsAcquireReleaseMask,
                      added);
    if (op == SpvOpAtomicCompareExchange || op == SpvOpAtomicCompareExchangeWeak)
        upgrade_semantics(ir, inst, 3, SpvMemorySemanticsAcquireMask, added);
}

static bool touches_qualified(struct ir *ir, uint32_t inst)
{
    if (!(ir_traits(ir, inst) & (OP_READS | OP_WRITES)) || can_be_qualified(ir, inst) ||
        ir_traits(ir, inst) & OP_TERMINATOR || ir_op(ir, inst) == SpvOpFunctionCall ||
        ir_op(ir, inst) == SpvOpArrayLength || ir_op(ir, inst) == SpvOpUntypedArrayLengthKHR ||
        grammar_set_is_nonsemantic(ir_ext_set(ir, inst)))
        return false;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (type_is_pointer(ir, ir_type(ir, operand)) && access_qualifiers(ir, inst, operand))
            return true;
    }
    return false;
}

static void upgrade(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (op == SpvOpLoad || op == SpvOpStore) {
        upgrade_access(ir, inst);
    } else if (op == SpvOpImageRead || op == SpvOpImageSparseRead || op == SpvOpImageWrite) {
        upgrade_texel_access(ir, inst);
    } else if (op == SpvOpControlBarrier || op == SpvOpMemoryBarrier) {
        upgrade_scope(ir, inst, ir_count(ir, inst) - 2);
        upgrade_semantics(ir, inst, ir_count(ir, inst) - 1, SpvMemorySemanticsAcquireReleaseMask,
                          0);
    } else if (op < IR_FIRST_GLSL && grammar_op(op)->op_class == CLASS_Atomic) {
        upgrade_atomic(ir, inst);
    } else if (!touches_qualified(ir, inst)) {
        return;
    } else if (op == SpvOpCopyMemory) {
        upgrade_access(ir, module_split_copy(ir, RULE, inst));
        upgrade_access(ir, inst);
    } else if (op == IR_GLSL(Modf) || op == IR_GLSL(Frexp)) {
        /* They take no memory operands. */
        upgrade_access(ir, ir_store_second_result(ir, inst));
    } else {
        ir_refuse(ir, RULE, "%s on shared or volatile memory cannot be upgraded",
                  ir_grammar(op)->name);
    }
}

/* Under GLSL450 a tessellation control barrier orders the outputs without saying so. */
static void order_outputs(struct ir *ir, uint32_t barrier)
{
    const uint32_t one_way = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask;
    uint32_t mask = constant_index(ir, ir_arg(ir, barrier, 2));

    upgrade_semantics(ir, barrier, 2, 0,
                      SpvMemorySemanticsOutputMemoryMask |
                          (mask & one_way ? 0 : SpvMemorySemanticsAcquireReleaseMask));
    if (constant_index(ir, ir_arg(ir, barrier, 1)) == SpvScopeInvocation)
        ir_set_arg(ir, barrier, 1, constant_uint(ir, SpvScopeWorkgroup));
}

static void upgrade_tessellation(struct ir *ir, uint32_t entry)
{
    u32vec functions = module_reach(ir, entry);

    VEC_EACH (function, &functions)
        IR_EACH_BLOCK (label, ir_function(ir, function))
            IR_EACH_INST (ir, inst, label)
                if (ir_op(ir, inst) == SpvOpControlBarrier)
                    order_outputs(ir, inst);
}

bool pass_upgrade_memory_model(struct ir *ir, const struct pass_call *call)
{
    uint32_t record = ir->sections[SECTION_MEMORY_MODEL].at[0], model = ir_literal(ir, record, 1);

    (void)call;
    if (model != SpvMemoryModelGLSL450)
        return false;
    if (!ir->logical)
        ir_refuse(ir, RULE, "only a shader can have the Vulkan memory model");
    if (ir->version < SPIRV_VERSION(3))
        ir_refuse(ir, RULE, "the Vulkan memory model needs SPIR-V 1.3; compile for Vulkan 1.1");
    ir_set_arg(ir, record, 1, ir_lit(ir, SpvMemoryModelVulkan));
    module_add_capability(ir, SpvCapabilityVulkanMemoryModel);
    module_add_extension(ir, "SPV_KHR_vulkan_memory_model");

    module_order_blocks(ir);
    ir_clear_tags(ir);
    for (bool gains = ir->decor_seen & QUALIFIERS; gains;) {
        gains = false;
        ir_spend(ir, (uint32_t)ir->code_size);
        EACH_CODE (ir, inst)
            gains |= pass_qualifiers_on(ir, inst);
    }
    EACH_CODE (ir, inst)
        upgrade(ir, inst);
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        if (ir_literal(ir, entry, ENTRY_MODEL) == SpvExecutionModelTessellationControl)
            upgrade_tessellation(ir, entry);
    if (ir->decor_seen & QUALIFIERS)
        module_drop_decorations(ir, IR_ARGS(SpvDecorationCoherent, SpvDecorationVolatile));
    return true;
}
