/* resource_copies.c: has a local copy of an image, a sampler or an array of them hold the
 * resource's address instead. Promotion can take that away even if the copy is indexed, or is used
 * by an atomic. The access chains that started at the copy are left for storage class repair.
 */
#include "passes/legalize.h"

/* The tag of a copy and of each pointer into it is the copy. The copy's own then becomes the
 * variable that holds the address, or STAYS. */
#define STAYS UINT32_MAX

bool is_resource_load(const struct ir *ir, uint32_t inst)
{
    return ir_op(ir, inst) == SpvOpLoad &&
           type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0))) == SpvStorageClassUniformConstant;
}

static void keep_copy_under(struct ir *ir, uint32_t pointer)
{
    if (ir_is_local(ir, pointer) && ir_tag(ir, pointer) && ir_tag(ir, pointer) != STAYS)
        ir_set_tag(ir, ir_tag(ir, pointer), STAYS);
}

static void note_use(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (ir_is_chain(ir, inst)) {
        ir_set_tag(ir, inst, ir_tag(ir, ir_arg(ir, inst, 0)));
    } else if (op == SpvOpStore) {
        if (!ir_is_variable(ir, ir_arg(ir, inst, 0)) || !is_resource_load(ir, ir_arg(ir, inst, 1)))
            keep_copy_under(ir, ir_arg(ir, inst, 0));
        keep_copy_under(ir, ir_arg(ir, inst, 1));
    } else if (op != SpvOpLoad && op != SpvOpImageTexelPointer) {
        for (uint32_t i = 0; i < ir_count(ir, inst); i++)
            keep_copy_under(ir, ir_arg(ir, inst, i));
    }
}

static void use_address(struct ir *ir, uint32_t inst)
{
    uint32_t copy = ir_count(ir, inst) ? ir_arg(ir, inst, 0) : 0;

    if (!ir_is_local(ir, copy) || ir_op(ir, copy) != IR_DEAD)
        return;
    uint32_t holder = ir_tag(ir, copy);
    if (ir_op(ir, inst) == SpvOpStore)
        ir_rewrite(ir, inst, SpvOpStore, IR_ARGS(holder, ir_arg(ir, ir_arg(ir, inst, 1), 0)));
    else
        ir_set_arg(
            ir, inst, 0,
            ir_build(ir, inst, SpvOpLoad, type_pointee(ir, ir_type(ir, holder)), IR_ARGS(holder)));
}

bool point_at_resources(struct ir *ir, struct ir_function *function)
{
    u32vec copies = {0};
    bool changed = false;

    ir_clear_tags(ir);
    for (uint32_t inst = ir_next(ir, function->blocks.at[0]); ir_is_variable(ir, inst);
         inst = ir_next(ir, inst)) {
        if (is_resource(ir, type_pointee(ir, ir_type(ir, inst)))) {
            ir_set_tag(ir, inst, inst);
            u32vec_push(ir->scratch, &copies, inst);
        }
    }
    if (!copies.count)
        return false;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            note_use(ir, inst);
    VEC_EACH (copy, &copies) {
        if (ir_tag(ir, copy) == STAYS)
            continue;
        uint32_t address =
            type_pointer(ir, SpvStorageClassUniformConstant, type_pointee(ir, ir_type(ir, copy)));
        ir_set_tag(ir, copy, ir_build_variable(ir, function, address));
        ir_remove(ir, copy);
        changed = true;
    }
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            use_address(ir, inst);
    return changed;
}
