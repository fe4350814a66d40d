/* strength.c: replaces integer products and quotients with cheaper operations.
 *
 * A power of two becomes a shift or a mask. A product of a loop's counter and anything else that is
 * invariant becomes a counter of its own.
 *
 * Skips: signed division, which rounds the other way than a shift.
 * Cost:  O(instructions).
 */
#include "analysis/induction.h"
#include "fold/fold.h"
#include "ir/constants.h"
#include "passes/loops/frame.h"

enum { MOST_LANES = 16 };

/* The exponents, or the masks below them, of a constant of powers of two; or 0. */
static uint32_t from_powers(struct ir *ir, uint32_t constant, bool as_masks)
{
    uint32_t type = ir_type(ir, constant), lanes[MOST_LANES];

    if (!constant_is_known(ir, constant) || ir_op(ir, type_scalar(ir, type)) != SpvOpTypeInt ||
        type_lanes(ir, type) > MOST_LANES)
        return 0;
    bool is_vector = ir_op(ir, type) == SpvOpTypeVector;
    for (uint32_t i = 0; i < type_lanes(ir, type); i++) {
        uint32_t lane = is_vector ? constant_element(ir, constant, i) : constant;

        if (!constant_is_scalar(ir, lane) || !is_power_of_two(constant_bits(ir, lane)))
            return 0;
        uint64_t bits = constant_bits(ir, lane);
        lanes[i] = constant_scalar(ir, ir_type(ir, lane), as_masks ? bits - 1 : bits_lowest(bits));
    }
    return is_vector ? constant_composite(ir, type, type_lanes(ir, type), lanes) : lanes[0];
}

static bool use_bits(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    for (uint32_t n = 2; n-- > (op == SpvOpIMul ? 0 : 1);) {
        uint32_t bits = from_powers(ir, ir_arg(ir, inst, n), op == SpvOpUMod);

        if (!bits)
            continue;
        ir_rewrite(ir, inst,
                   op == SpvOpIMul   ? SpvOpShiftLeftLogical
                   : op == SpvOpUDiv ? SpvOpShiftRightLogical
                                     : SpvOpBitwiseAnd,
                   IR_ARGS(ir_arg(ir, inst, 1 - n), bits));
        return true;
    }
    return false;
}

static uint32_t product(struct ir *ir, uint32_t before, uint32_t type, uint32_t a, uint32_t b)
{
    uint32_t constant = fold_constants(ir, SpvOpIMul, type, IR_ARGS(a, b));

    return constant ? constant : ir_build(ir, before, SpvOpIMul, type, IR_ARGS(a, b));
}

static bool use_counter(struct ir *ir, const struct loop *loop, uint32_t inst, uint32_t n)
{
    uint32_t phi = ir_arg(ir, inst, n), factor = ir_arg(ir, inst, 1 - n), type = ir_type(ir, inst);

    if (ir_op(ir, phi) != SpvOpPhi || ir_block_of(ir, phi) != loop->header ||
        loop_defines(ir, loop, factor) || ir_op(ir, type) != SpvOpTypeInt)
        return false;
    struct affine start = affine_of(ir, phi);
    int64_t step = affine_take_step(&start, loop->header);
    if (!step || !affine_is_invariant(ir, &start, loop))
        return false;

    uint32_t before = ir_terminator(ir, loop->entry);
    uint32_t first = product(ir, before, type, cfg_phi_input(ir, phi, loop->entry), factor);
    uint32_t stride = product(ir, before, type, constant_scalar(ir, type, (uint64_t)step), factor);
    uint32_t counter =
        ir_build(ir, phi, SpvOpPhi, type, IR_ARGS(first, loop->entry, 0, loop->latch));
    uint32_t next =
        ir_build(ir, ir_terminator(ir, loop->latch), SpvOpIAdd, type, IR_ARGS(counter, stride));

    ir_set_arg(ir, counter, 2, next);
    ir_replace(ir, inst, counter);
    return true;
}

static bool is_product(const struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst);

    return op == SpvOpIMul || op == SpvOpUDiv || op == SpvOpUMod;
}

/* In order. Sets `uses_variables` if one of them reads a variable that promotion could remove. */
static u32vec find_products(struct ir *ir, const struct ir_function *function, bool *uses_variables)
{
    u32vec products = {0};

    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (!is_product(ir, inst))
                continue;
            u32vec_push(ir->scratch, &products, inst);
            *uses_variables |= is_promotable_access(ir, ir_arg(ir, inst, 0)) ||
                               is_promotable_access(ir, ir_arg(ir, inst, 1));
        }
    }
    return products;
}

static const char *counting_obstacle(const struct ir *ir, const struct loop *loop)
{
    return loop->entry ? loop_obstacle(ir, loop) : "it has several entries";
}

static void explain(const struct ir *ir, const struct pass_call *call, const struct loop_tree *tree,
                    const bool *is_reduced)
{
    for (uint32_t n = 0; n < tree->count; n++) {
        const char *why = counting_obstacle(ir, &tree->loops[n]);

        if (!why && !is_reduced[n])
            why = "it has no factor or divisor that is a power of two, and does not multiply its "
                  "counter by an invariant in every round";
        loop_explain(call, PASS_STRENGTH, tree->loops[n].header,
                     "has a product or a quotient reduced", why);
    }
}

bool pass_reduce_strength(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool changed = false, uses_variables = false;
    u32vec products = find_products(ir, function, &uses_variables);

    if (function->has_cycles && uses_variables)
        promote_first(call, function);
    struct loop_tree tree = loop_tree_build(ir, function);
    bool *is_reduced = ARENA_ZERO(ir->scratch, bool, tree.count);

    VEC_EACH (inst, &products) {
        uint32_t label = ir_block_of(ir, inst);
        const struct loop *loop = tree.count ? tree.innermost[ir_block(ir, label)->order] : NULL;
        bool reduced = use_bits(ir, inst) ||
                       (ir_op(ir, inst) == SpvOpIMul && loop && !counting_obstacle(ir, loop) &&
                        loop_always_runs(ir, loop, label) &&
                        (use_counter(ir, loop, inst, 0) || use_counter(ir, loop, inst, 1)));

        if (loop)
            is_reduced[loop - tree.loops] |= reduced;
        changed |= reduced;
    }
    explain(ir, call, &tree, is_reduced);
    return changed;
}
