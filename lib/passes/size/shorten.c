/* shorten.c: says the same in fewer words.
 *
 * Operands and decorations that say nothing go, and equal specialization expressions become one.
 *
 * Cost: one walk of the code, or of the declarations.
 */
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"

/* Operands and decorations that say nothing */

/* The operand that may end the instruction as a mask of nothing, or 0. */
static uint32_t optional_mask(const struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
        return 1;
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageFetch:
    case SpvOpImageRead:
        return 2;
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
    case SpvOpImageWrite:
        return 3;
    default:
        return 0;
    }
}

/* The alignment of what has no address is the compiler's own business. */
static bool has_idle_alignment(const struct ir *ir, uint32_t inst, uint32_t mask)
{
    if (ir_op(ir, inst) != SpvOpLoad && ir_op(ir, inst) != SpvOpStore)
        return false;
    uint32_t storage = type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0)));

    return ir->logical && ir_literal(ir, inst, mask) == SpvMemoryAccessAlignedMask &&
           (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
            storage == SpvStorageClassInput || storage == SpvStorageClassOutput);
}

static uint32_t idle_decorations(const struct ir *ir, uint32_t inst)
{
    uint32_t type = ir_type(ir, inst);

    if (ir_op(ir, inst) == SpvOpVariable)
        return DECOR_NON_WRITABLE;
    if (ir_is_chain(ir, inst))
        return DECOR_RELAXED | DECOR_NO_CONTRACTION;
    return ir_op(ir, type_scalar(ir, type)) == SpvOpTypeInt ? DECOR_NO_CONTRACTION : 0;
}

static bool drop_idle_words(struct ir *ir, uint32_t inst)
{
    uint32_t mask = optional_mask(ir, inst);
    bool has_idle_operands = mask && ir_count(ir, inst) > mask &&
                             ((ir_count(ir, inst) == mask + 1 && !ir_literal(ir, inst, mask)) ||
                              has_idle_alignment(ir, inst, mask));

    if (has_idle_operands)
        ir_at(ir, inst)->count = (uint16_t)mask;
    if (!ir_at(ir, inst)->decor || !decor_has(ir, inst, idle_decorations(ir, inst)))
        return has_idle_operands;
    decor_drop(ir, inst, idle_decorations(ir, inst));
    return true;
}

bool pass_shorten(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            changed |= drop_idle_words(ir, inst);
    return changed;
}

/* Specialization expressions */

bool pass_merge_spec_expressions(struct ir *ir, const struct pass_call *call)
{
    struct ir_table expressions = {0};
    bool changed = false;

    (void)call;
    IR_EACH_GLOBAL (ir, global) {
        uint32_t op = ir_op(ir, global);

        if ((op != SpvOpSpecConstantOp && op != SpvOpSpecConstantComposite) ||
            decor_flags(ir, global) & ~(uint32_t)DECOR_RELAXED)
            continue;
        if (!expressions.capacity)
            ir_table_init(&expressions, ir->scratch, 0);
        ir_args(ir, global);
        uint32_t first = *ir_table_put(ir, &expressions, ir->scratch, global);
        if (first != global)
            ir_replace(ir, global, first);
        changed |= first != global;
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}
