/* mixtures.c: the flags of spirv-opt that ask for a part of one engine, or for parts of two.
 *
 * Cost: that of the engines, and a walk of the code.
 */
#include "fold/fold.h"
#include "ir/cfg.h"
#include "passes/memory/accesses.h"
#include "passes/passes.h"
#include "passes/tidy.h"

static bool fold_those(struct ir *ir, struct ir_function *function,
                       bool (*is_wanted)(const struct ir *ir, uint32_t inst))
{
    bool changed = false;

    IR_EACH_BLOCK (label, function) {
        for (uint32_t inst = ir_first_code(ir, label); inst != label; inst = ir_next(ir, inst)) {
            if (!is_wanted(ir, inst))
                continue;
            if (!ir->counts_uses)
                ir_count_uses(ir, function);
            uint32_t before = ir_prev(ir, inst), folded = fold(ir, inst);
            if (!folded)
                continue;
            ir_spend(ir, 1);
            if (folded != inst)
                ir_replace(ir, inst, ir_resolve(ir, folded));
            inst = before;
            changed = true;
        }
    }
    ir->counts_uses = false;
    return changed;
}

/* Building the CFG has dropped the blocks that nothing reaches, and their inputs to phis. */
bool pass_clean_cfg(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    IR_EACH_BLOCK (label, function) {
        if (ir_block(ir, label)->pred_count != 1)
            continue;
        IR_EACH_PHI (ir, phi, label) {
            ir_replace(ir, phi, cfg_phi_input(ir, phi, ir_block(ir, label)->preds[0]));
            changed = true;
        }
    }
    return changed;
}

static bool is_any_chain(const struct ir *ir, uint32_t value)
{
    return ir_is_chain(ir, value) || ir_op(ir, value) == SpvOpPtrAccessChain ||
           ir_op(ir, value) == SpvOpInBoundsPtrAccessChain;
}

static bool may_combine(const struct ir *ir, uint32_t inst)
{
    return is_any_chain(ir, inst) &&
           (ir_count(ir, inst) == 1 || is_any_chain(ir, ir_arg(ir, inst, 0)));
}

bool pass_combine_chains(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    (void)call;
    return fold_those(ir, function, may_combine);
}

static bool reads_nested_insert(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpCompositeExtract && ir_op(ir, inst) != SpvOpCompositeInsert)
        return false;
    uint32_t composite = ir_arg(ir, inst, ir_op(ir, inst) == SpvOpCompositeInsert);

    return ir_op(ir, composite) == SpvOpCompositeInsert && ir_count(ir, composite) > 3;
}

/* The sweep tells only the outermost elements apart. */
bool pass_remove_dead_inserts(struct ir *ir, struct ir_function *function,
                              const struct pass_call *call)
{
    bool changed = fold_those(ir, function, reads_nested_insert);

    return pass_sweep(ir, function, call) || changed;
}

/* Removes what folding has looked through, and returns whether any part of a loaded struct or array
 * is still extracted. Backwards, so that users go before what they use. */
static bool remove_unused_composites(struct ir *ir, struct ir_function *function)
{
    bool takes_loads_apart = false;

    ir_count_uses(ir, function);
    for (uint32_t i = function->blocks.count; i-- > 0;) {
        uint32_t label = function->blocks.at[i];

        for (uint32_t inst = ir_terminator(ir, label), before; inst != label; inst = before) {
            before = ir_prev(ir, inst);
            if (ir_op(ir, inst) < SpvOpVectorShuffle || ir_op(ir, inst) > SpvOpCompositeInsert)
                continue;
            if (ir->uses[inst])
                takes_loads_apart |= extracts_from_aggregate_load(ir, inst);
            else
                ir_remove(ir, inst);
        }
    }
    ir->counts_uses = false;
    return takes_loads_apart;
}

bool pass_simplify_instructions(struct ir *ir, struct ir_function *function,
                                const struct pass_call *call)
{
    bool changed = pass_simplify(ir, function, call);

    if (changed && !remove_unused_composites(ir, function))
        return true;
    return narrow_aggregate_loads(ir, function, ANY_SHARE) || changed;
}

bool pass_convert_ifs(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool changed = pass_tidy(ir, function, call);

    cfg_build(ir, function);
    IR_EACH_BLOCK (label, function)
        changed |= select_for_phis(ir, label);
    return changed;
}
