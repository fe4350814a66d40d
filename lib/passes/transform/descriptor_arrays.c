/* descriptor_arrays.c: flattens arrays of arrays of descriptors, which Vulkan does not allow.
 *
 * Refuses: an inner length that is not known, and any use of a row but to index it.
 * Cost:    one walk of the code.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "multidim-array"

static uint32_t dimension_count(const struct ir *ir, uint32_t type)
{
    uint32_t count = 0;

    for (; type_is_array(ir, type); type = ir_arg(ir, type, 0))
        count++;
    return count;
}

static uint32_t flat_type(struct ir *ir, uint32_t variable)
{
    uint32_t outer = pointee_of(ir, variable), type = outer;
    uint64_t length = 1;

    for (; type_is_array(ir, type); type = ir_arg(ir, type, 0)) {
        if (type != outer || ir_op(ir, type) == SpvOpTypeArray)
            length *= type_length(ir, type);
        if (!length || length > INT32_MAX)
            ir_refuse(ir, RULE, "%s cannot be flattened, because its length is %s",
                      names_describe(ir, variable), length ? "too large" : "not known");
    }
    return ir_op(ir, outer) == SpvOpTypeArray
               ? type_array(ir, type, (uint32_t)length)
               : ir_intern(ir, ir_new(ir, SpvOpTypeRuntimeArray, 0, IR_ARGS(type)));
}

/* `row` * `length` + `index`, in front of a chain. */
static uint32_t flat_index(struct ir *ir, uint32_t chain, uint32_t row, uint32_t length,
                           uint32_t index)
{
    uint32_t type = type_int(ir, 32, false);

    if (constant_index(ir, row) != NOT_AN_INDEX && constant_index(ir, index) != NOT_AN_INDEX)
        return constant_uint(ir, constant_index(ir, row) * length + constant_index(ir, index));
    uint32_t terms[] = {row, index};
    for (size_t i = 0; i < COUNT_OF(terms); i++)
        if (type_width(ir, ir_type(ir, terms[i])) != 32)
            terms[i] = ir_build(ir, chain, SpvOpUConvert, type, IR_ARGS(terms[i]));
    uint32_t start =
        ir_build(ir, chain, SpvOpIMul, type, IR_ARGS(terms[0], constant_uint(ir, length)));
    uint32_t sum = ir_build(ir, chain, SpvOpIAdd, type, IR_ARGS(start, terms[1]));
    decor_pass_non_uniform(ir, row, sum);
    decor_pass_non_uniform(ir, index, sum);
    return sum;
}

/* The tag of a variable, and of a chain that stops at one of its rows, is that variable. */
static void flatten_chain(struct ir *ir, uint32_t chain, u32vec *rows)
{
    uint32_t base = ir_arg(ir, chain, 0), variable = ir_tag(ir, base);
    uint32_t type = pointee_of(ir, variable), dimensions = dimension_count(ir, type);
    u32vec args = {0};

    u32vec_push(ir->scratch, &args, variable);
    if (base != variable)
        u32vec_append(ir->scratch, &args, ir_args(ir, base) + 1, ir_count(ir, base) - 1);
    u32vec_append(ir->scratch, &args, ir_args(ir, chain) + 1, ir_count(ir, chain) - 1);
    decor_pass_non_uniform(ir, base, chain);
    if (args.count <= dimensions) {
        ir_rewrite(ir, chain, ir_op(ir, chain), args.count, args.at);
        ir_set_tag(ir, chain, variable);
        u32vec_push(ir->scratch, rows, chain);
        return;
    }
    for (uint32_t i = 2; i <= dimensions; i++) {
        type = ir_arg(ir, type, 0);
        args.at[i] = flat_index(ir, chain, args.at[i - 1], type_length(ir, type), args.at[i]);
    }
    args.at[dimensions - 1] = variable;
    ir_rewrite(ir, chain, ir_op(ir, chain), args.count - dimensions + 1, args.at + dimensions - 1);
}

bool pass_flatten_descriptor_arrays(struct ir *ir, const struct pass_call *call)
{
    u32vec variables = {0}, rows = {0};

    (void)call;
    module_order_blocks(ir);
    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global) {
        if (is_descriptor(ir, global) && dimension_count(ir, pointee_of(ir, global)) > 1) {
            ir_set_tag(ir, global, global);
            u32vec_push(ir->scratch, &variables, global);
        }
    }
    if (!variables.count)
        return false;
    EACH_CODE (ir, inst) {
        uint32_t base = first_tagged_operand(ir, inst);

        if (base && !ir_is_chain(ir, inst))
            refuse_use(ir, RULE, ir_tag(ir, base), inst);
        if (base)
            flatten_chain(ir, inst, &rows);
    }
    VEC_EACH (row, &rows)
        ir_remove(ir, row);
    VEC_EACH (variable, &variables)
        variable_retype(ir, variable, flat_type(ir, variable));
    return true;
}
