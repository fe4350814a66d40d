/* interfaces.c: takes the variables that an entry point does not use off its list.
 *
 * Pruning does that for a variable that no function uses; this is for modules of several stages.
 *
 * Keeps: the variables themselves; every list under --preserve-interface.
 * Cost:  a walk of the code, and a search of what each entry point reaches. Where many share much,
 *        the optimising variant stops early, to stay linear.
 */
#include "ir/types.h"
#include "passes/passes.h"
#include "passes/prune.h"
#include "passes/variants.h"

enum { STEPS_PER_INSTRUCTION = 16 };

struct lister {
    struct ir *ir;
    u32vec *mentions; /* by function number: the functions and global variables that it names */
    u32vec stack;
    int64_t steps;
};

static void note_mentions(struct lister *l, u32vec *mentions, uint32_t inst)
{
    struct ir *ir = l->ir;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (!ir_is_value(operand) || ir_is_local(ir, operand) || ir_tag(ir, operand))
            continue;
        ir_set_tag(ir, operand, true);
        if (ir_is_variable(ir, operand) || ir_op(ir, operand) == SpvOpFunction ||
            ir_op(ir, operand) == SpvOpSpecConstantOp)
            u32vec_push(ir->scratch, mentions, operand);
    }
}

/* Tags all that an entry point reaches. A variable's initialiser may be another variable. */
static void search_from(struct lister *l, uint32_t function)
{
    struct ir *ir = l->ir;

    ir_clear_tags(ir);
    u32vec_push(ir->scratch, &l->stack, function);
    for (; l->stack.count; l->steps++) {
        uint32_t value = VEC_POP(&l->stack);

        if (!ir_is_value(value) || ir_tag(ir, value))
            continue;
        ir_set_tag(ir, value, true);
        if (ir_op(ir, value) == SpvOpFunction) {
            const u32vec *mentions = &l->mentions[*ir_aux(ir, value)];

            u32vec_append(ir->scratch, &l->stack, mentions->at, mentions->count);
        } else {
            u32vec_append(ir->scratch, &l->stack, ir_args(ir, value), ir_count(ir, value));
        }
    }
}

static bool trim_interface(struct lister *l, uint32_t entry, bool outputs_too)
{
    struct ir *ir = l->ir;
    uint32_t count = ir_count(ir, entry), kept = ENTRY_INTERFACE;

    search_from(l, ir_arg(ir, entry, ENTRY_FUNCTION));
    for (uint32_t i = ENTRY_INTERFACE; i < count; i++) {
        uint32_t variable = ir_arg(ir, entry, i);

        if (ir_tag(ir, variable) || (!outputs_too && variable_stays(ir, variable)))
            ir_set_arg(ir, entry, kept++, variable);
    }
    ir_at(ir, entry)->count = (uint16_t)kept;
    return kept != count;
}

bool pass_trim_interfaces(struct ir *ir, const struct pass_call *call)
{
    const u32vec *entries = &ir->sections[SECTION_ENTRY_POINTS];
    bool is_asked_for = call->variant & INTERFACES_OUTPUTS_TOO;
    struct lister l = {.ir = ir};
    bool changed = false;

    if (ir->settings & SETTING_PRESERVE_INTERFACE ||
        (!is_asked_for && (entries->count < 2 || !ir->structured)))
        return false;
    l.mentions = ARENA_ZERO(ir->scratch, u32vec, ir->functions.count);
    IR_EACH_FUNCTION (ir, function) {
        ir_clear_tags(ir);
        IR_EACH_BLOCK (label, function)
            IR_EACH_INST (ir, inst, label)
                note_mentions(&l, &l.mentions[*ir_aux(ir, function->value)], inst);
    }
    VEC_EACH (entry, entries)
        if (is_asked_for || l.steps <= ir->code_size * STEPS_PER_INSTRUCTION)
            changed |= trim_interface(&l, entry, is_asked_for);
    return changed;
}
