/* storage_class.c: gives each derived pointer the type that its base implies.
 *
 * After a call is inlined, an access chain that was written for a Function parameter may start at a
 * buffer, whose structs have a layout. A load or store through it then converts, member by member.
 */
#include "ir/constants.h"
#include "ir/types.h"
#include "passes/passes.h"

/* A composite that is being converted. Its finished elements are on the stack of values. */
struct conversion {
    uint32_t value, type, next;
};

static uint32_t convert(struct ir *ir, uint32_t value, uint32_t type, uint32_t before)
{
    VEC(struct conversion) open = {0};
    u32vec done = {0};

    VEC_PUSH(ir->scratch, &open, (struct conversion){value, type, 0});
    while (open.count) {
        struct conversion top = VEC_LAST(&open);
        uint32_t from = ir_type(ir, top.value), length = type_length(ir, from);

        ir_spend(ir, 16);
        if (from == top.type) {
            u32vec_push(ir->scratch, &done, VEC_POP(&open).value);
        } else if (!length || length != type_length(ir, top.type)) {
            ir_refuse(ir, "storage-class", "memory is accessed as a type of another shape");
        } else if (top.next < length) {
            uint32_t element =
                ir_build(ir, before, SpvOpCompositeExtract, type_element(ir, from, top.next),
                         IR_ARGS(top.value, ir_lit(ir, top.next)));

            VEC_LAST(&open).next++;
            VEC_PUSH(ir->scratch, &open,
                     (struct conversion){element, type_element(ir, top.type, top.next), 0});
        } else {
            done.count -= length;
            open.count--;
            u32vec_push(ir->scratch, &done,
                        ir_build(ir, before, SpvOpCompositeConstruct, top.type, length,
                                 done.at + done.count));
        }
    }
    return done.at[0];
}

static uint32_t pointee_of(const struct ir *ir, uint32_t pointer)
{
    return type_pointee(ir, ir_type(ir, pointer));
}

/* The pointer whose storage class this one must have, or 0. */
static uint32_t source_of(const struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpCopyObject:
        return ir_arg(ir, inst, 0);
    case SpvOpSelect:
        return ir_arg(ir, inst, 1);
    case SpvOpPhi:
        for (uint32_t i = 0; i < ir_count(ir, inst); i += 2)
            if (ir_op(ir, ir_arg(ir, inst, i)) != SpvOpUndef &&
                ir_block(ir, ir_arg(ir, inst, i + 1))->order <
                    ir_block(ir, ir_block_of(ir, inst))->order)
                return ir_arg(ir, inst, i);
        return 0;
    default:
        return 0;
    }
}

static bool fix_pointer(struct ir *ir, uint32_t inst)
{
    uint32_t source = source_of(ir, inst);
    uint32_t pointee = source ? pointee_of(ir, source) : 0;

    if (!pointee)
        return false;
    if (ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpPtrAccessChain)
        for (uint32_t i = ir_is_chain(ir, inst) ? 1 : 2; i < ir_count(ir, inst); i++)
            pointee = type_element(ir, pointee, constant_index(ir, ir_arg(ir, inst, i)));
    uint32_t storage = type_storage(ir, ir_type(ir, source));
    if (storage == type_storage(ir, ir_type(ir, inst)) && pointee == pointee_of(ir, inst))
        return false;
    uint32_t type = type_pointer(ir, storage, pointee);
    ir_at(ir, inst)->type = type;
    return true;
}

/* A pointer in a variable keeps its old type until promotion takes the variable away. */
static bool needs_conversion(struct ir *ir, uint32_t pointer, uint32_t value)
{
    return pointee_of(ir, pointer) && pointee_of(ir, pointer) != ir_type(ir, value) &&
           !type_is_pointer(ir, ir_type(ir, value));
}

static bool fix_instruction(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (op == SpvOpLoad && needs_conversion(ir, ir_arg(ir, inst, 0), inst)) {
        uint32_t load = ir_copy(ir, inst);

        ir_at(ir, load)->type = pointee_of(ir, ir_arg(ir, inst, 0));
        ir_insert(ir, load, inst);
        ir_replace(ir, inst, convert(ir, load, ir_type(ir, inst), inst));
        return true;
    }
    if (op == SpvOpStore && needs_conversion(ir, ir_arg(ir, inst, 0), ir_arg(ir, inst, 1))) {
        ir_set_arg(ir, inst, 1,
                   convert(ir, ir_arg(ir, inst, 1), pointee_of(ir, ir_arg(ir, inst, 0)), inst));
        return true;
    }
    return ir_op(ir, ir_type(ir, inst)) == SpvOpTypePointer && fix_pointer(ir, inst);
}

bool pass_fix_storage_class(struct ir *ir, struct ir_function *function,
                            const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            changed |= fix_instruction(ir, inst);
    return changed;
}
