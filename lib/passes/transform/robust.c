/* robust.c: clamps every index of every access chain to the bounds of what it indexes.
 *
 * Indexes are signed. One into a runtime array that is empty becomes 0.
 *
 * Refuses: pointers and arrays whose bounds the shader cannot know.
 * Cost:    O(operands of the access chains); with variable pointers, a few walks of the code.
 */
#include "analysis/effects.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "robust-access"

static uint64_t largest_index(const struct ir *ir, uint32_t type)
{
    return (UINT64_C(1) << (type_width(ir, type) - 1)) - 1;
}

static uint32_t clamp_to(struct ir *ir, uint32_t chain, uint32_t index, uint32_t last)
{
    uint32_t type = ir_type(ir, index);

    return ir_build(ir, chain, IR_GLSL(SClamp), type,
                    IR_ARGS(index, constant_zero(ir, type), last));
}

static uint32_t clamp_to_number(struct ir *ir, uint32_t chain, uint32_t index, uint64_t length)
{
    uint32_t type = ir_type(ir, index);
    uint64_t largest = largest_index(ir, type), last = length - 1 < largest ? length - 1 : largest;

    if (!constant_is_scalar(ir, index))
        return clamp_to(ir, chain, index, constant_scalar(ir, type, last));
    uint64_t bits = constant_bits(ir, index);
    return bits <= last ? index : constant_scalar(ir, type, bits > largest ? 0 : last);
}

static uint32_t clamp_to_value(struct ir *ir, uint32_t chain, uint32_t index, uint32_t length)
{
    uint32_t index_width = type_width(ir, ir_type(ir, index));
    uint32_t length_width = type_width(ir, ir_type(ir, length));
    uint32_t type = type_int(ir, max_u32(index_width, length_width), false);

    if (constant_is_zero(ir, index))
        return index;
    if (ir_type(ir, index) != type)
        index = ir_build(ir, chain, index_width < length_width ? SpvOpSConvert : SpvOpBitcast, type,
                         IR_ARGS(index));
    if (ir_type(ir, length) != type)
        length = ir_build(ir, chain, length_width < index_width ? SpvOpUConvert : SpvOpBitcast,
                          type, IR_ARGS(length));
    uint32_t one = constant_scalar(ir, type, 1),
             largest = constant_scalar(ir, type, largest_index(ir, type));
    length = ir_build(ir, chain, IR_GLSL(UClamp), type, IR_ARGS(length, one, largest));
    return clamp_to(ir, chain, index, ir_build(ir, chain, SpvOpISub, type, IR_ARGS(length, one)));
}

/* A parameter is tagged if some call gives it one. */
static bool is_variable_pointer(const struct ir *ir, uint32_t pointer)
{
    uint32_t root = pointer_root(ir, pointer);

    return ir_op(ir, root) == SpvOpFunctionParameter ? ir_tag(ir, root) : !ir_is_variable(ir, root);
}

static bool tag_parameters(struct ir *ir, uint32_t call)
{
    const struct ir_function *callee = ir_function(ir, ir_arg(ir, call, 0));
    bool gains = false;

    for (uint32_t i = 0; i < callee->params.count; i++) {
        uint32_t param = callee->params.at[i];

        if (type_is_pointer(ir, ir_type(ir, param)) && !ir_tag(ir, param) &&
            is_variable_pointer(ir, ir_arg(ir, call, i + 1))) {
            ir_set_tag(ir, param, true);
            gains = true;
        }
    }
    return gains;
}

static void follow_variable_pointers(struct ir *ir)
{
    ir_clear_tags(ir);
    for (bool gains = ir_has_capability(ir, SpvCapabilityVariablePointersStorageBuffer); gains;) {
        gains = false;
        ir_spend(ir, (uint32_t)ir->code_size);
        EACH_CODE (ir, inst)
            gains |= ir_op(ir, inst) == SpvOpFunctionCall && tag_parameters(ir, inst);
    }
}

/* The length of the runtime array that operand n of a chain indexes. */
static uint32_t runtime_length(struct ir *ir, uint32_t chain, uint32_t n)
{
    uint32_t holder = chain;

    /* The member's index is the operand before, here or in the chain that leads here. */
    for (; n == 1; n = ir_count(ir, holder)) {
        ir_spend(ir, 1);
        holder = ir_arg(ir, holder, 0);
        if (!ir_is_chain(ir, holder) && ir_op(ir, holder) != SpvOpCopyObject)
            ir_refuse(ir, RULE, "%s is an array whose length the shader cannot know",
                      names_describe(ir, holder));
    }
    uint32_t block = ir_arg(ir, holder, 0), type = pointee_of(ir, block);
    for (uint32_t i = 1; i < n - 1; i++)
        type = type_element(ir, type, constant_index(ir, ir_arg(ir, holder, i)));
    uint32_t member = constant_index(ir, ir_arg(ir, holder, n - 1));
    if (ir_op(ir, type) != SpvOpTypeStruct || member != ir_count(ir, type) - 1)
        ir_refuse(ir, RULE, "%s holds an array whose length the shader cannot know",
                  names_describe(ir, block));
    uint32_t root = pointer_root(ir, block);
    if (is_variable_pointer(ir, block))
        ir_refuse(ir, RULE,
                  "%s is reached through a variable pointer, which OpArrayLength cannot take",
                  names_describe(ir, root));
    if (type_storage(ir, ir_type(ir, block)) == SpvStorageClassUniform &&
        decor_has(ir, type, DECOR_BLOCK))
        ir_refuse(ir, RULE, "%s is a uniform buffer, whose length the shader cannot know",
                  names_describe(ir, root));
    if (n > 2) {
        type = type_pointer(ir, type_storage(ir, ir_type(ir, block)), type);
        block = ir_build(ir, chain, SpvOpAccessChain, type, n - 1, ir_args(ir, holder));
        decor_pass_non_uniform(ir, chain, block);
    }
    return ir_build(ir, chain, SpvOpArrayLength, type_int(ir, 32, false),
                    IR_ARGS(block, ir_lit(ir, member)));
}

static uint32_t clamped_index(struct ir *ir, uint32_t chain, uint32_t n, uint32_t type)
{
    uint32_t index = ir_arg(ir, chain, n);

    switch (ir_op(ir, type)) {
    case SpvOpTypeStruct:
        return index;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return clamp_to_number(ir, chain, index, type_length(ir, type));
    case SpvOpTypeArray:
        return constant_is_scalar(ir, ir_arg(ir, type, 1))
                   ? clamp_to_number(ir, chain, index, constant_bits(ir, ir_arg(ir, type, 1)))
                   : clamp_to_value(ir, chain, index, ir_arg(ir, type, 1));
    case SpvOpTypeRuntimeArray:
        return constant_is_zero(ir, index)
                   ? index
                   : clamp_to_value(ir, chain, index, runtime_length(ir, chain, n));
    default:
        ir_refuse(ir, RULE, "an index into %s cannot be clamped",
                  ir_grammar(ir_op(ir, type))->name);
    }
}

static bool clamp_chain(struct ir *ir, uint32_t chain)
{
    uint32_t type = pointee_of(ir, ir_arg(ir, chain, 0));
    bool changed = false;

    for (uint32_t n = 1; n < ir_count(ir, chain); n++) {
        uint32_t index = ir_arg(ir, chain, n), clamped = clamped_index(ir, chain, n, type);

        decor_pass_non_uniform(ir, index, clamped);
        ir_set_arg(ir, chain, n, clamped);
        changed |= clamped != index;
        type = type_element(ir, type, constant_index(ir, index));
    }
    return changed;
}

bool pass_clamp_indexes(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    if (!ir->structured || !ir->logical)
        ir_refuse(ir, RULE, "only a shader with logical addresses can be made robust");
    module_order_blocks(ir);
    follow_variable_pointers(ir);
    EACH_CODE (ir, inst) {
        uint32_t type = ir_type(ir, inst);

        if (!type_is_pointer(ir, type))
            continue;
        if (type_storage(ir, type) == SpvStorageClassPhysicalStorageBuffer ||
            !type_pointee(ir, type) || ir_op(ir, inst) == SpvOpPtrAccessChain ||
            ir_op(ir, inst) == SpvOpRawAccessChainNV)
            ir_refuse(ir, RULE, "%s gives a pointer whose bounds are not known",
                      ir_grammar(ir_op(ir, inst))->name);
        if (ir_is_chain(ir, inst))
            changed |= clamp_chain(ir, inst);
    }
    return changed;
}
