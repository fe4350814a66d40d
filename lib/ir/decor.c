/* decor.c: making and searching lists of decorations. */
#include "ir/decor.h"

#include "ir/table.h"

static uint32_t flag_of(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationRelaxedPrecision:
        return DECOR_RELAXED;
    case SpvDecorationNonUniform:
        return DECOR_NON_UNIFORM;
    case SpvDecorationUniform:
    case SpvDecorationUniformId:
        return DECOR_UNIFORM;
    case SpvDecorationNoContraction:
        return DECOR_NO_CONTRACTION;
    case SpvDecorationFPFastMathMode:
    case SpvDecorationFPRoundingMode:
    case SpvDecorationSaturatedConversion:
        return DECOR_FLOAT_MODE;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return DECOR_NO_WRAP;
    case SpvDecorationVolatile:
        return DECOR_VOLATILE;
    case SpvDecorationCoherent:
        return DECOR_COHERENT;
    case SpvDecorationNonWritable:
        return DECOR_NON_WRITABLE;
    case SpvDecorationAliased:
    case SpvDecorationAliasedPointer:
        return DECOR_ALIASED;
    case SpvDecorationRestrict:
    case SpvDecorationRestrictPointer:
        return DECOR_RESTRICT;
    case SpvDecorationInvariant:
        return DECOR_INVARIANT;
    case SpvDecorationBuiltIn:
        return DECOR_BUILT_IN;
    case SpvDecorationBlock:
        return DECOR_BLOCK;
    case SpvDecorationBufferBlock:
        return DECOR_BUFFER_BLOCK;
    case SpvDecorationOffset:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
        return DECOR_LAYOUT;
    case SpvDecorationBinding:
    case SpvDecorationDescriptorSet:
        return DECOR_BINDING;
    case SpvDecorationSpecId:
        return DECOR_SPEC_ID;
    case SpvDecorationLinkageAttributes:
        return DECOR_LINKAGE;
    default:
        return DECOR_OTHER;
    }
}

uint32_t decor_find(const struct ir *ir, uint32_t value, uint32_t member, uint32_t kind)
{
    if (!decor_has(ir, value, flag_of(kind)))
        return 0;
    IR_EACH_DECORATION (ir, decoration, value)
        if (ir_literal(ir, decoration, DECOR_KIND) == kind &&
            ir_literal(ir, decoration, DECOR_MEMBER) == member)
            return decoration;
    return 0;
}

uint32_t decor_number(const struct ir *ir, uint32_t value, uint32_t kind, uint32_t absent)
{
    uint32_t decoration = decor_find(ir, value, NO_MEMBER, kind);

    return decoration ? ir_literal(ir, decoration, DECOR_PARAMETERS) : absent;
}

void decor_push(struct ir *ir, uint32_t value, uint32_t fresh)
{
    uint32_t flags = flag_of(ir_literal(ir, fresh, DECOR_KIND));

    for (uint32_t i = DECOR_PARAMETERS; i < ir_count(ir, fresh); i++)
        if (ir_is_value(ir_arg(ir, fresh, i)))
            flags |= DECOR_USES_VALUE;
    ir->decor_seen |= flags;
    *ir_aux(ir, fresh) = flags | decor_flags(ir, value);
    ir_at(ir, fresh)->decor = ir_at(ir, value)->decor;
    uint32_t list = ir_intern(ir, fresh);
    ir_at(ir, value)->decor = list;
}

void decor_add(struct ir *ir, uint32_t value, uint32_t kind, uint32_t count, const uint32_t *args)
{
    uint32_t fresh = ir_new(ir, SpvOpDecorate, 0, DECOR_PARAMETERS + count, NULL);

    ir_set_arg(ir, fresh, DECOR_MEMBER, ir_lit(ir, NO_MEMBER));
    ir_set_arg(ir, fresh, DECOR_KIND, ir_lit(ir, kind));
    for (uint32_t i = 0; i < count; i++)
        ir_set_arg(ir, fresh, DECOR_PARAMETERS + i, args[i]);
    decor_push(ir, value, fresh);
}

void decor_set(struct ir *ir, uint32_t value, const u32vec *decorations)
{
    ir_at(ir, value)->decor = 0;
    for (uint32_t i = decorations->count; i-- > 0;)
        decor_push(ir, value, ir_copy(ir, decorations->at[i]));
}

void decor_drop(struct ir *ir, uint32_t value, uint32_t any_flag)
{
    u32vec kept = {0};

    if (!decor_has(ir, value, any_flag))
        return;
    IR_EACH_DECORATION (ir, decoration, value)
        if (!(flag_of(ir_literal(ir, decoration, DECOR_KIND)) & any_flag))
            u32vec_push(ir->scratch, &kept, decoration);
    decor_set(ir, value, &kept);
}
