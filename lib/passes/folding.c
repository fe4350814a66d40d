/* folding.c: the passes that call lib/fold outside of simplify's walk.
 *
 * Keeps: the CFG.
 * Cost:  O(operands).
 */
#include "fold/fold.h"
#include "passes/passes.h"

bool pass_fold_spec_constants(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    return fold_declarations(ir);
}

/* Folds what a late rule has just made: the instructions after `inst` and before `end`. */
static void fold_between(struct ir *ir, uint32_t inst, uint32_t end)
{
    for (uint32_t next = ir_next(ir, inst); next != end; next = ir_next(ir, inst)) {
        uint32_t folded = fold(ir, next);

        ir_spend(ir, 1);
        if (!folded)
            inst = next;
        else if (folded != next)
            ir_replace(ir, next, ir_resolve(ir, folded));
    }
}

bool pass_fold_late(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool was_late = fold_is_late(ir);
    bool changed = false;

    (void)call;
    fold_set_late(ir, true);
    ir_count_uses(ir, function);
    VEC_EACH (label, &function->preorder) {
        for (uint32_t inst = ir_first_code(ir, label), next; inst != label; inst = next) {
            uint32_t before = ir_prev(ir, inst);
            uint32_t folded = fold_late(ir, inst);

            next = ir_next(ir, inst);
            if (!folded)
                continue;
            if (folded != inst)
                ir_replace(ir, inst, ir_resolve(ir, folded));
            fold_between(ir, before, next);
            changed = true;
        }
    }
    ir->counts_uses = false;
    fold_set_late(ir, was_late);
    if (changed)
        function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return changed;
}
