/* check.c: the IR's invariants, tested after each pass in debug builds.
 *
 * It covers what only the IR can get wrong. Types and the structured rules are the validator's,
 * which --validate-after-all runs as well.
 */
#include "ir/cfg.h"
#include "ir/types.h"

static _Noreturn void broken(struct ir *ir, uint32_t value, const char *what)
{
    const char *name = ir_grammar(ir_op(ir, value))->name;

    if (value < ir->source->inst_count)
        ir_give_up(ir, "%s at word %u %s", name, ir->source->insts[value].offset, what);
    ir_give_up(ir, "the new %s (value %u) %s", name, value, what);
}

/* Tags each instruction of the block with its place in the function. */
static void check_list(struct ir *ir, uint32_t label, bool is_entry, uint32_t *place)
{
    bool in_prefix = true;

    if (ir_next(ir, label) == label)
        broken(ir, label, "heads an empty block");
    ir_set_tag(ir, label, ++*place);
    IR_EACH_INST (ir, inst, label) {
        bool is_prefix = is_entry ? ir_is_variable(ir, inst) : ir_op(ir, inst) == SpvOpPhi;

        if (ir_tag(ir, inst) || ir_prev(ir, ir_next(ir, inst)) != inst ||
            ir_block_of(ir, inst) != label || ir_op(ir, inst) == IR_DEAD)
            broken(ir, inst, "is wrongly linked");
        if (!(ir_traits(ir, inst) & OP_TERMINATOR) == (inst == ir_terminator(ir, label)))
            broken(ir, inst, "is a terminator only if it is not last");
        in_prefix &= is_prefix;
        if (!in_prefix && (ir_op(ir, inst) == SpvOpPhi || ir_is_variable(ir, inst)))
            broken(ir, inst, "is out of place");
        ir_set_tag(ir, inst, ++*place);
    }
}

static void check_construct(struct ir *ir, uint32_t label)
{
    uint32_t op = ir_op(ir, ir_terminator(ir, label));
    enum construct construct = ir_block(ir, label)->construct;

    if ((construct == CONSTRUCT_IF && op != SpvOpBranchConditional) ||
        (construct == CONSTRUCT_SWITCH && op != SpvOpSwitch) ||
        (construct == CONSTRUCT_LOOP && op != SpvOpBranch && op != SpvOpBranchConditional))
        broken(ir, label, "heads a construct that its terminator does not fit");
}

/* `user` is the instruction before which the operand must be ready. */
static void check_operand(struct ir *ir, uint32_t inst, uint32_t operand, uint32_t user)
{
    if (!ir_is_value(operand))
        return;
    if (ir_op(ir, operand) == IR_DEAD)
        broken(ir, inst, "uses a value that was removed");
    if (!ir_is_local(ir, operand))
        return;
    if (!ir_tag(ir, operand))
        broken(ir, inst, "uses a value of another function");
    if (ir_op(ir, operand) != SpvOpLabel &&
        (ir_tag(ir, operand) >= ir_tag(ir, user) ||
         !cfg_dominates(ir, ir_block_of(ir, operand), ir_block_of(ir, user))))
        broken(ir, inst, "uses a value that does not dominate it");
}

static void check_phi(struct ir *ir, uint32_t phi, const struct ir_block *block)
{
    uint32_t is_pred = ++ir->visit_stamp;
    bool may_lie = ir->legalizing && type_is_pointer(ir, ir_type(ir, phi));

    if (ir_count(ir, phi) != block->pred_count * 2)
        broken(ir, phi, "does not have one input for each predecessor");
    for (uint32_t i = 0; i < block->pred_count; i++)
        ir_block(ir, block->preds[i])->visit = is_pred;
    for (uint32_t i = 0; i < ir_count(ir, phi); i += 2) {
        uint32_t pred = ir_arg(ir, phi, i + 1);

        if (ir_block(ir, pred)->visit != is_pred)
            broken(ir, phi, "has an input from a block that is no predecessor, or has it twice");
        ir_block(ir, pred)->visit = 0;
        check_operand(ir, phi, ir_arg(ir, phi, i), ir_terminator(ir, pred));
        if (ir_type(ir, ir_arg(ir, phi, i)) != ir_type(ir, phi) && !may_lie)
            broken(ir, phi, "has an input of another type");
    }
}

void ir_check(struct ir *ir, struct ir_function *function)
{
    uint32_t place = 0;

    cfg_build(ir, function);
    ir_clear_tags(ir);
    VEC_EACH (param, &function->params)
        ir_set_tag(ir, param, ++place);
    IR_EACH_BLOCK (label, function) {
        check_list(ir, label, label == function->blocks.at[0], &place);
        check_construct(ir, label);
    }
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (ir_op(ir, inst) == SpvOpFunctionCall && function->is_leaf)
                broken(ir, inst, "is in a function that is taken to call nothing");
            if (ir_op(ir, inst) == SpvOpPhi)
                check_phi(ir, inst, ir_block(ir, label));
            else
                for (uint32_t i = 0; i < ir_count(ir, inst); i++)
                    check_operand(ir, inst, ir_arg(ir, inst, i), inst);
        }
    }
}
