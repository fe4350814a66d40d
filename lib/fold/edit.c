/* edit.c: what a rewrite would free, and the decorations that its instructions are due. */
#include "fold/rules.h"

bool runs_as_often(const struct ir *ir, uint32_t value, uint32_t user)
{
    if (ir->for_size || ir_block_of(ir, value) == ir_block_of(ir, user))
        return true;
    const struct ir_block *block = ir_block(ir, ir_block_of(ir, user));

    return block->construct != CONSTRUCT_LOOP &&
           (!block->loop || block->loop == ir_block(ir, ir_block_of(ir, value))->loop);
}

bool dies_with(const struct ir *ir, uint32_t value, uint32_t user)
{
    uint32_t own_uses = 0;

    if (!ir->counts_uses || !ir_is_local(ir, value) || ir->uses[value] > ir_count(ir, user))
        return false;
    for (uint32_t i = 0; i < min_u32(ir_count(ir, user), MAX_LANES); i++)
        own_uses += ir_arg(ir, user, i) == value;
    return ir->uses[value] <= max_u32(own_uses, 1) && runs_as_often(ir, value, user);
}

static bool can_contract(uint32_t op)
{
    return (op >= SpvOpFNegate && op <= SpvOpDot) || op >= IR_FIRST_GLSL;
}

static void add_decoration(struct ir *ir, uint32_t value, uint32_t flags, uint32_t flag,
                           uint32_t kind)
{
    if (flags & flag && !decor_has(ir, value, flag))
        decor_add(ir, value, kind, 0, NULL);
}

static uint32_t decorate(struct ir *ir, uint32_t value, struct origin origin)
{
    const uint32_t carried = DECOR_RELAXED | DECOR_NON_UNIFORM | DECOR_NO_CONTRACTION;
    uint32_t flags =
        (origin.all & DECOR_RELAXED) | (origin.any & carried & ~(uint32_t)DECOR_RELAXED);

    if (!origin.any && !ir_at(ir, value)->decor)
        return value;
    if (!can_contract(ir_op(ir, value)))
        flags &= ~(uint32_t)DECOR_NO_CONTRACTION;
    decor_drop(ir, value, carried & ~flags);
    add_decoration(ir, value, flags, DECOR_RELAXED, SpvDecorationRelaxedPrecision);
    add_decoration(ir, value, flags, DECOR_NON_UNIFORM, SpvDecorationNonUniform);
    add_decoration(ir, value, flags, DECOR_NO_CONTRACTION, SpvDecorationNoContraction);
    return value;
}

uint32_t rewrite_as(struct ir *ir, uint32_t value, struct origin origin, uint32_t op,
                    uint32_t count, const uint32_t *args)
{
    origin.any |= decor_flags(ir, value) & DECOR_NON_UNIFORM;
    ir_rewrite(ir, value, op, count, args);
    return decorate(ir, value, origin);
}

uint32_t build_as(struct ir *ir, uint32_t before, struct origin origin, uint32_t op, uint32_t type,
                  uint32_t count, const uint32_t *args)
{
    return decorate(ir, ir_build(ir, before, op, type, count, args), origin);
}

uint32_t rewrite_move(struct ir *ir, uint32_t value, uint32_t op, uint32_t count,
                      const uint32_t *args)
{
    return rewrite_as(ir, value, origin_of(ir, value), op, count, args);
}
