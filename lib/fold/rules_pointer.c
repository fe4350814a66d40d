/* rules_pointer.c: access chains. */
#include "fold/rules.h"

enum { MAX_INDEXES = 16 };

static bool is_in_bounds(const struct ir *ir, uint32_t chain)
{
    return ir_op(ir, chain) == SpvOpInBoundsAccessChain ||
           ir_op(ir, chain) == SpvOpInBoundsPtrAccessChain;
}

static bool has_element(const struct ir *ir, uint32_t chain)
{
    return ir_op(ir, chain) == SpvOpPtrAccessChain ||
           ir_op(ir, chain) == SpvOpInBoundsPtrAccessChain;
}

/* Its other decorations say something about just this pointer. */
static bool is_bare(const struct ir *ir, uint32_t pointer)
{
    return !(decor_flags(ir, pointer) & ~(uint32_t)(DECOR_NON_UNIFORM | DECOR_RELAXED));
}

static uint32_t chain_without_indexes(struct ir *ir, uint32_t value)
{
    uint32_t base = ir_arg(ir, value, 0);

    return ir_count(ir, value) == 1 && ir_type(ir, base) == ir_type(ir, value) && is_bare(ir, value)
               ? base
               : 0;
}

/* A shared base stays for size, since each user would repeat its indexes. */
static uint32_t chain_of_chain(struct ir *ir, uint32_t value)
{
    uint32_t base = ir_arg(ir, value, 0);
    uint32_t args[1 + MAX_INDEXES];

    if (!ir_is_chain(ir, base) && !has_element(ir, base))
        return 0;
    uint32_t base_count = ir_count(ir, base);
    uint32_t index_count = ir_count(ir, value) - 1;

    if (base_count + index_count > COUNT_OF(args) || !is_bare(ir, base) ||
        ((ir->for_size || !ir->logical) && !dies_with(ir, base, value)))
        return 0;
    bool in_bounds = is_in_bounds(ir, base) && is_in_bounds(ir, value);
    uint32_t op = has_element(ir, base)
                      ? (in_bounds ? SpvOpInBoundsPtrAccessChain : SpvOpPtrAccessChain)
                      : (in_bounds ? SpvOpInBoundsAccessChain : SpvOpAccessChain);
    struct origin origin = origin_of(ir, value);

    origin.any |= decor_flags(ir, base) & DECOR_NON_UNIFORM;
    memcpy(args, ir_args(ir, base), base_count * sizeof *args);
    memcpy(args + base_count, ir_args(ir, value) + 1, index_count * sizeof *args);
    return rewrite_as(ir, value, origin, op, base_count + index_count, args);
}

static uint32_t chain_element_zero(struct ir *ir, uint32_t value)
{
    uint32_t count = ir_count(ir, value);
    uint32_t args[1 + MAX_INDEXES];

    if (!constant_is_zero(ir, ir_arg(ir, value, 1)) || count > COUNT_OF(args))
        return 0;
    memcpy(args, ir_args(ir, value) + 1, (count - 1) * sizeof *args);
    args[0] = ir_arg(ir, value, 0);
    return rewrite_move(ir, value,
                        is_in_bounds(ir, value) ? SpvOpInBoundsAccessChain : SpvOpAccessChain,
                        count - 1, args);
}

static const struct fold_rule chain_rules[] = {
    CALL(chain_without_indexes, SHAPE_ALONE),
    CALL(chain_of_chain, SHAPE_CHAIN),
};

static const struct fold_rule element_rules[] = {
    CALL(chain_element_zero, SHAPE_ZERO),
};

RULE_SET(pointer_rules, TABLE(chain_rules, SpvOpAccessChain, SpvOpInBoundsAccessChain),
         TABLE(element_rules, SpvOpPtrAccessChain, SpvOpInBoundsPtrAccessChain));
