/* untyped.c: makes the pointers into memory with an explicit layout untyped.
 *
 * Refuses: an instruction whose meaning depends on what such a pointer points to, and that has no
 *          untyped form.
 * Cost:    one walk of the code, and a few of the records.
 */
#include "ir/debug.h"
#include "passes/transform/module.h"
#include "passes/transform/untyped_layout.h"

/* Shared memory has a layout only if it is in blocks. */
static bool shares_only_blocks(const struct ir *ir)
{
    IR_EACH_GLOBAL (ir, global)
        if (ir_op(ir, global) == SpvOpVariable &&
            ir_literal(ir, global, 0) == SpvStorageClassWorkgroup &&
            !decor_has(ir, pointee_of(ir, global), DECOR_BLOCK))
            return false;
    return ir_has_capability(ir, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
}

/* A pointer type that is to be converted is tagged. */
static bool is_converted(const struct ir *ir, uint32_t type)
{
    return ir_tag(ir, type);
}

/* The form that takes the type of what its first operand points to; or 0. */
static uint32_t untyped_form(uint32_t op)
{
    switch (op) {
    case SpvOpAccessChain:
        return SpvOpUntypedAccessChainKHR;
    case SpvOpInBoundsAccessChain:
        return SpvOpUntypedInBoundsAccessChainKHR;
    case SpvOpPtrAccessChain:
        return SpvOpUntypedPtrAccessChainKHR;
    case SpvOpInBoundsPtrAccessChain:
        return SpvOpUntypedInBoundsPtrAccessChainKHR;
    case SpvOpArrayLength:
        return SpvOpUntypedArrayLengthKHR;
    default:
        return 0;
    }
}

static bool ignores_pointee(const struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpFunctionCall:
    case SpvOpReturnValue:
    case SpvOpBitcast:
    case SpvOpConvertPtrToU:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpVariable:
        return true;
    case SpvOpCopyMemory:
        return !is_converted(ir, ir_type(ir, ir_arg(ir, inst, 0))) ||
               !is_converted(ir, ir_type(ir, ir_arg(ir, inst, 1)));
    default:
        return ir_grammar(ir_op(ir, inst))->op_class == CLASS_Atomic ||
               ir_grammar(ir_op(ir, inst))->op_class == CLASS_Composite ||
               grammar_set_is_nonsemantic(ir_ext_set(ir, inst));
    }
}

static bool uses_converted(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (is_converted(ir, ir_type(ir, operand)))
            return true;
    }
    return false;
}

static void insert_type(struct ir *ir, uint32_t inst, uint32_t op, uint32_t n, uint32_t type)
{
    u32vec args = {0};

    u32vec_append(ir->scratch, &args, ir_args(ir, inst), n);
    u32vec_push(ir->scratch, &args, type);
    u32vec_append(ir->scratch, &args, ir_args(ir, inst) + n, ir_count(ir, inst) - n);
    ir_rewrite(ir, inst, op, args.count, args.at);
}

/* Whether what a pointer points to does not tell its layout. The strides and order of a matrix, and
 * so of a vector that is its column, are decorations of a struct, and only a block says which rules
 * hold for a part of it. */
static bool lacks_layout(const struct ir *ir, uint32_t pointer)
{
    uint32_t type = type_without_arrays(ir, pointee_of(ir, pointer));

    return ir_op(ir, type) == SpvOpTypeMatrix || ir_op(ir, type) == SpvOpTypeVector ||
           (ir->decor_seen & DECOR_BUFFER_BLOCK &&
            type_storage(ir, ir_type(ir, pointer)) == SpvStorageClassUniform &&
            !decor_has(ir, type, DECOR_BLOCK | DECOR_BUFFER_BLOCK));
}

/* Has a chain start where the chain or copy before it does. */
static void start_earlier(struct ir *ir, uint32_t chain)
{
    uint32_t base = ir_arg(ir, chain, 0);
    u32vec args = {0};

    if (!lacks_layout(ir, base) || (!ir_is_chain(ir, base) && ir_op(ir, base) != SpvOpCopyObject))
        return;
    u32vec_append(ir->scratch, &args, ir_args(ir, base), ir_count(ir, base));
    u32vec_append(ir->scratch, &args, ir_args(ir, chain) + 1, ir_count(ir, chain) - 1);
    decor_pass_non_uniform(ir, base, chain);
    ir_rewrite(ir, chain, args.count > 1 ? SpvOpAccessChain : SpvOpCopyObject, args.count, args.at);
}

/* Operand n of a cooperative matrix's load or store counts elements, and will count bytes. */
static void scale_stride(struct ir *ir, uint32_t inst, uint32_t n)
{
    if (n >= ir_count(ir, inst))
        return;
    uint32_t element = pointee_of(ir, ir_arg(ir, inst, 0)), stride = ir_arg(ir, inst, n);
    uint32_t byte_size = type_lanes(ir, element) * type_width(ir, element) / 8;

    if (type_width(ir, ir_type(ir, stride)) < 32)
        stride = ir_build(ir, inst, SpvOpUConvert, type_int(ir, 32, false), IR_ARGS(stride));
    uint32_t type = ir_type(ir, stride);
    ir_set_arg(
        ir, inst, n,
        ir_build(ir, inst, SpvOpIMul, type, IR_ARGS(stride, constant_scalar(ir, type, byte_size))));
}

/* The difference of untyped pointers is in bytes. */
static void scale_difference(struct ir *ir, uint32_t inst, uint32_t stride)
{
    uint32_t type = ir_type(ir, inst);
    uint32_t bytes =
        ir_build(ir, inst, SpvOpPtrDiff, type, IR_ARGS(ir_arg(ir, inst, 0), ir_arg(ir, inst, 1)));

    ir_rewrite(ir, inst, SpvOpSDiv, IR_ARGS(bytes, constant_scalar(ir, type, stride)));
}

/* Validators take a copy of a pointer into an array of blocks for the whole array. */
static void start_before_copies(struct ir *ir, uint32_t inst)
{
    for (uint32_t base; ir_op(ir, base = ir_arg(ir, inst, 0)) == SpvOpCopyObject;) {
        ir_spend(ir, 1);
        decor_pass_non_uniform(ir, base, inst);
        ir_set_arg(ir, inst, 0, ir_arg(ir, base, 0));
    }
}

/* A Base Type cannot be a pointer. No index goes into one, so any type of its size will do. */
static uint32_t base_type(struct ir *ir, uint32_t pointer)
{
    uint32_t type = pointee_of(ir, pointer);

    return type_is_pointer(ir, type) ? type_vector(ir, type_int(ir, 32, false), 2) : type;
}

static bool is_block_array(const struct ir *ir, uint32_t type)
{
    return type_is_array(ir, type) &&
           decor_has(ir, type_without_arrays(ir, type), DECOR_BLOCK | DECOR_BUFFER_BLOCK);
}

static void convert_instruction(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst), pointer = ir_arg(ir, inst, 0);
    uint32_t stride = decor_number(ir, ir_type(ir, pointer), SpvDecorationArrayStride, 0);

    if (untyped_form(op)) {
        if (ir_op(ir, type_without_arrays(ir, pointee_of(ir, pointer))) == SpvOpTypeMatrix)
            ir_refuse(ir, UNTYPED_RULE,
                      "an access chain starts at a matrix whose layout is not known");
        if (op != SpvOpArrayLength)
            start_before_copies(ir, inst);
        if (is_block_array(ir, pointee_of(ir, pointer)) && !ir_is_variable(ir, ir_arg(ir, inst, 0)))
            ir_refuse(ir, UNTYPED_RULE,
                      "an access chain starts at an array of blocks that is not a variable");
        insert_type(ir, inst, untyped_form(op), 0, base_type(ir, pointer));
    } else if (op == SpvOpCopyMemory) {
        module_split_copy(ir, UNTYPED_RULE, inst);
    } else if (op == SpvOpCooperativeMatrixLoadKHR || op == SpvOpCooperativeMatrixStoreKHR) {
        scale_stride(ir, inst, op == SpvOpCooperativeMatrixLoadKHR ? 2 : 3);
    } else if (op == SpvOpPtrDiff && stride) {
        scale_difference(ir, inst, stride);
    } else {
        ir_refuse(ir, UNTYPED_RULE, "%s needs to know what its pointer points to",
                  ir_grammar(op)->name);
    }
}

/* Before legalisation a pointer may be passed for one of another type, but only a typed one. */
static void check_arguments(struct ir *ir, uint32_t call)
{
    const u32vec *params = &ir_function(ir, ir_arg(ir, call, 0))->params;

    for (uint32_t i = 0; i < params->count; i++) {
        uint32_t given = ir_type(ir, ir_arg(ir, call, i + 1)), taken = ir_type(ir, params->at[i]);

        if (given != taken && (is_converted(ir, given) || is_converted(ir, taken)))
            ir_refuse(ir, UNTYPED_RULE,
                      "a call passes a pointer for one of another type; legalise first");
    }
}

/* A chain takes over the indexes of the one before it while that is still typed. */
static void convert_code(struct ir *ir)
{
    u32vec users = {0};

    EACH_CODE (ir, inst) {
        if (ir_op(ir, inst) == SpvOpFunctionCall)
            check_arguments(ir, inst);
        if (!uses_converted(ir, inst))
            continue;
        if (ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpCopyObject)
            start_earlier(ir, inst);
        if (!ignores_pointee(ir, inst))
            u32vec_push(ir->scratch, &users, inst);
    }
    VEC_EACH (inst, &users)
        convert_instruction(ir, inst);
}

/* A debug set cannot name an untyped variable. */
static void forget_untyped(struct ir *ir, uint32_t inst)
{
    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, inst); i++)
        if (ir_op(ir, ir_value_or_none(ir_arg(ir, inst, i))) == SpvOpUntypedVariableKHR)
            ir_set_arg(ir, inst, i, debug_none(ir));
}

bool pass_convert_to_untyped(struct ir *ir, const struct pass_call *call)
{
    bool in_workgroup = shares_only_blocks(ir);
    u32vec types = {0};

    if (!grammar_op(SpvOpTypeUntypedPointerKHR)->name)
        ir_refuse(ir, UNTYPED_RULE, "this build's SPIRV-Headers lack SPV_KHR_untyped_pointers");
    module_order_blocks(ir);
    untyped_prepare(ir, call, in_workgroup);
    for (uint32_t value = 1; value < ir->value_count; value++)
        if (ir_op(ir, value) == SpvOpTypePointer && untyped_converts(ir, value, in_workgroup))
            u32vec_push(ir->scratch, &types, value);
    if (!types.count)
        return false;
    ir_clear_tags(ir);
    VEC_EACH (type, &types)
        ir_set_tag(ir, type, true);
    convert_code(ir);
    IR_EACH_GLOBAL (ir, global)
        if (ir_op(ir, global) == SpvOpVariable && is_converted(ir, ir_type(ir, global)))
            insert_type(ir, global, SpvOpUntypedVariableKHR, 1, pointee_of(ir, global));
    IR_EACH_GLOBAL (ir, global)
        if (debug_is_instruction(ir, global))
            forget_untyped(ir, global);
    VEC_EACH (type, &types) {
        ir_rewrite(ir, type, SpvOpTypeUntypedPointerKHR, IR_ARGS(ir_arg(ir, type, 0)));
        /* It can no longer be part of a cycle, so it is not declared forward. */
        *ir_aux(ir, type) = false;
    }
    ir_intern_again(ir);
    module_add_capability(ir, SpvCapabilityUntypedPointersKHR);
    module_add_extension(ir, "SPV_KHR_untyped_pointers");
    return true;
}
