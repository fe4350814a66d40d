/* handles.c: puts images and samplers back in the blocks that use them.
 *
 * SPIR-V wants OpSampledImage, and the load of an image or sampler, in the block of each user. The
 * passes ignore that, and this mends it. Loads are left alone in a module that shared them already.
 */
#include "ir/cfg.h"
#include "ir/types.h"

struct remaker {
    struct ir *ir;
    struct map copies; /* by block and original */
    u32vec originals;  /* that were copied */
    u32vec stack;
};

static bool is_pinned(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpLoad)
        return grammar_traits[ir_op(ir, inst)] & OP_PINNED;
    return !ir->shares_handles && type_is_handle(ir, ir_type(ir, inst)) &&
           type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0))) == SpvStorageClassUniformConstant;
}

static bool may_involve_handle(uint32_t op)
{
    return !ir_op_computes(op) && op != SpvOpCompositeExtract && op != SpvOpAccessChain &&
           (op < SpvOpPhi || op > SpvOpSwitch) && op < IR_FIRST_GLSL;
}

/* A pinned value's tag is its block. Copies for one user are made from the user outwards. */
static void remake_operands(struct remaker *r, uint32_t user, uint32_t label)
{
    struct ir *ir = r->ir;

    for (uint32_t i = 0; i < ir_count(ir, user); i++) {
        uint32_t original = ir_arg(ir, user, i);

        if (!ir_is_value(original) || !ir_tag(ir, original) || ir_tag(ir, original) == label)
            continue;
        uint32_t *copy = map_put(ir->scratch, &r->copies, map_key(label, original));
        if (!*copy) {
            ir_spend(ir, 1);
            *copy = ir_copy(ir, original);
            ir_insert(ir, *copy, user);
            u32vec_push(ir->scratch, &r->originals, original);
            u32vec_push(ir->scratch, &r->stack, *copy);
        } else if (!ir_tag(ir, *copy)) {
            /* It was made for the same instruction, and may stand after this user. */
            ir_move(ir, *copy, user);
        }
        ir_set_arg(ir, user, i, *copy);
    }
}

static void remove_unused_originals(struct remaker *r, const struct ir_function *function)
{
    struct ir *ir = r->ir;

    ir_count_uses(ir, function);
    /* Each comes before the handles that it is made of. */
    VEC_EACH (original, &r->originals)
        if (ir_op(ir, original) != IR_DEAD && !ir->uses[original])
            ir_remove(ir, original);
    ir->counts_uses = false;
}

void ir_remake_handles(struct ir *ir, struct ir_function *function)
{
    struct remaker r = {.ir = ir};
    bool any_before = false, any = false;

    cfg_build(ir, function);
    if (!ir->has_images || function->blocks.count == 1)
        return;
    ir_clear_tags(ir);
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (!may_involve_handle(ir_op(ir, inst)))
                continue;
            if (any_before) {
                r.stack.count = 0;
                remake_operands(&r, inst, label);
                VEC_EACH (copy, &r.stack) {
                    ir_set_tag(ir, copy, label);
                    remake_operands(&r, copy, label);
                }
            }
            if (is_pinned(ir, inst)) {
                ir_set_tag(ir, inst, label);
                any = true;
            }
        }
        any_before = any;
    }
    if (r.originals.count)
        remove_unused_originals(&r, function);
}
