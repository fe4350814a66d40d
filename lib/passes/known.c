/* known.c: evaluates an instruction on the constants that its operands are tagged with. */
#include "passes/known.h"

#include "fold/fold.h"
#include "ir/decor.h"

enum { MOST_OPERANDS = 16 };

/* What one known operand settles, whatever the others are. */
static uint32_t settled_result(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    if (op == SpvOpSelect) {
        uint32_t condition = known_value(ir, ir_arg(ir, inst, 0));

        return constant_is_scalar(ir, condition)
                   ? known_value(ir, ir_arg(ir, inst, constant_bits(ir, condition) ? 1 : 2))
                   : 0;
    }
    for (uint32_t i = 0; (op == SpvOpLogicalAnd || op == SpvOpLogicalOr) && i < 2; i++) {
        uint32_t operand = known_value(ir, ir_arg(ir, inst, i));

        if (ir_op(ir, operand) == (op == SpvOpLogicalOr ? SpvOpConstantTrue : SpvOpConstantFalse))
            return operand;
    }
    return 0;
}

uint32_t known_result(struct ir *ir, uint32_t inst)
{
    uint32_t args[MOST_OPERANDS], count = ir_count(ir, inst);

    if (!ir_type(ir, inst) || !count || count > MOST_OPERANDS)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        args[i] = ir_arg(ir, inst, i);
        if (ir_is_value(args[i]) && !(args[i] = known_value(ir, args[i])))
            return settled_result(ir, inst);
    }
    if (ir_traits(ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT) ||
        decor_has(ir, inst, DECOR_FLOAT_MODE))
        return 0;
    uint32_t result = fold_constants(ir, ir_op(ir, inst), ir_type(ir, inst), count, args);
    return constant_is_known(ir, result) ? result : 0;
}

uint32_t known_case(const struct ir *ir, uint32_t branch, uint32_t selector)
{
    uint64_t mask = UINT64_MAX >> (64 - type_width(ir, ir_type(ir, selector)));

    for (uint32_t i = 2; i < ir_count(ir, branch); i += 2)
        if ((ir_literal64(ir, branch, i) & mask) == constant_bits(ir, selector))
            return ir_arg(ir, branch, i + 1);
    return ir_arg(ir, branch, 1);
}

uint32_t known_target(const struct ir *ir, uint32_t terminator)
{
    uint32_t op = ir_op(ir, terminator);

    if (op == SpvOpBranch)
        return ir_arg(ir, terminator, 0);
    if (op != SpvOpBranchConditional && op != SpvOpSwitch)
        return 0;
    uint32_t selector = known_value(ir, ir_arg(ir, terminator, 0));
    if (!constant_is_scalar(ir, selector))
        return 0;
    if (op == SpvOpBranchConditional)
        return ir_arg(ir, terminator, constant_bits(ir, selector) ? 1 : 2);
    return known_case(ir, terminator, selector);
}
