/* loops.c: the effects of the loop flags, of code sinking and of strength reduction.
 *
 * Both optimisers give loops a canonical form first, and spvmill promotes variables. No measure
 * here counts the blocks, phis or local loads that this adds and removes.
 */
#include "flags/effects.h"
#include "ir/cfg.h"
#include "ir/types.h"
#include "loops/loaded.h"

static uint64_t loops(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpLoopMerge;
}

static uint64_t loops_to_unroll(struct view *v, uint32_t inst)
{
    return loops(v, inst) && view_word(v, inst, 3) & SpvLoopControlUnrollMask;
}

/* Copying a part of a loop adds to these, and what then folds takes from them. */
static uint64_t loops_and_choices(struct view *v, uint32_t inst)
{
    return loops(v, inst) << 32 |
           (view_op(v, inst) == SpvOpBranchConditional || view_op(v, inst) == SpvOpSwitch);
}

static uint64_t products(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpIMul;
}

/* Where code stands */

static bool is_made_or_removed_by_promotion(const struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
        return type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0))) == SpvStorageClassFunction;
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return true;
    default:
        return false;
    }
}

static uint64_t values_in(const struct ir *ir, uint32_t label)
{
    uint64_t count = 0;

    IR_EACH_INST (ir, inst, label)
        count += ir_type(ir, inst) && !is_made_or_removed_by_promotion(ir, inst);
    return count;
}

typedef uint64_t block_weight(const struct ir *ir, uint32_t label);

/* The sum over all values of their blocks' weights. */
static uint64_t weigh_values(struct view *v, uint32_t inst, block_weight *weight)
{
    uint64_t sum = 0;

    if (view_op(v, inst) != SpvOpMemoryModel)
        return 0;
    struct ir *ir = load_module(v->arena, (spvmill_module){v->ix.words, v->ix.word_count});
    IR_EACH_FUNCTION (ir, function)
        IR_EACH_BLOCK (label, function)
            sum += values_in(ir, label) * weight(ir, label);
    unload_module(ir);
    return sum;
}

static uint64_t loops_around(const struct ir *ir, uint32_t label)
{
    uint64_t count = ir_block(ir, label)->construct == CONSTRUCT_LOOP;

    while ((label = ir_block(ir, label)->loop))
        count++;
    return count;
}

static uint64_t blocks_before(const struct ir *ir, uint32_t label)
{
    return ir_block(ir, label)->order;
}

static uint64_t code_in_loops(struct view *v, uint32_t inst)
{
    return weigh_values(v, inst, loops_around);
}

static uint64_t lateness_of_code(struct view *v, uint32_t inst)
{
    return weigh_values(v, inst, blocks_before);
}

const struct effect loop_effects[] = {
    {CHANGES("code-sink", lateness_of_code)},
    {RAISES("loop-fission", loops)},
    {LOWERS("loop-fusion", loops)},
    {LOWERS("loop-invariant-code-motion", code_in_loops)},
    {CHANGES("loop-peeling", loops_and_choices)},
    {LOWERS("loop-unroll", loops_to_unroll)},
    {LOWERS("loop-unroll-partial", loops_to_unroll)},
    {CHANGES("loop-unswitch", loops_and_choices)},
    {LOWERS("strength-reduction", products)},
    {0},
};
