/* rules_image.c: image operands, and the image of a sampled image. */
#include "fold/rules.h"

enum { MAX_IMAGE_OPERANDS = 24 };

/* The place of the mask of image operands, which is the first literal; or 0. */
static uint32_t mask_place(const struct ir *ir, uint32_t value)
{
    for (uint32_t i = 0; i < ir_count(ir, value); i++)
        if (!ir_is_value(ir_arg(ir, value, i)))
            return i;
    return 0;
}

/* The place of the operand that one bit of the mask stands for, or 0. It is one of those up to
 * Offset, before which only Grad has two. */
static uint32_t operand_place(const struct ir *ir, uint32_t value, uint32_t bit)
{
    uint32_t place = mask_place(ir, value);
    uint32_t mask = place ? ir_literal(ir, value, place) : 0;
    uint32_t earlier = mask & (bit - 1);

    if (!(mask & bit))
        return 0;
    return place + 1 + bits_count(earlier) + (earlier & SpvImageOperandsGradMask ? 1 : 0);
}

static uint32_t drop_zero_operand(struct ir *ir, uint32_t value, uint32_t bit)
{
    uint32_t place = operand_place(ir, value, bit);
    uint32_t count = ir_count(ir, value);
    uint32_t args[MAX_IMAGE_OPERANDS];

    if (!place || !constant_is_zero(ir, ir_arg(ir, value, place)) || count > COUNT_OF(args))
        return 0;
    uint32_t mask_at = mask_place(ir, value);

    memcpy(args, ir_args(ir, value), count * sizeof *args);
    memmove(args + place, args + place + 1, (count - place - 1) * sizeof *args);
    args[mask_at] = ir_lit(ir, ir_literal(ir, value, mask_at) & ~bit);
    ir_rewrite(ir, value, ir_op(ir, value), count - 1, args);
    return value;
}

static uint32_t image_zero_offset(struct ir *ir, uint32_t value)
{
    return drop_zero_operand(ir, value, SpvImageOperandsConstOffsetMask);
}

static uint32_t image_zero_bias(struct ir *ir, uint32_t value)
{
    return drop_zero_operand(ir, value, SpvImageOperandsBiasMask);
}

/* The two bits are neighbours, so the operand keeps its place. */
static uint32_t image_constant_offset(struct ir *ir, uint32_t value)
{
    const uint32_t both = SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetMask;
    uint32_t place = operand_place(ir, value, SpvImageOperandsOffsetMask);

    if (!place || !is_defined_constant(ir, ir_arg(ir, value, place)) || !ir->structured)
        return 0;
    place = mask_place(ir, value);
    ir_set_arg(ir, value, place, ir_lit(ir, ir_literal(ir, value, place) ^ both));
    return value;
}

static uint32_t image_empty_mask(struct ir *ir, uint32_t value)
{
    uint32_t last = ir_count(ir, value) - 1;

    if (ir_arg(ir, value, last) != ir_lit(ir, 0))
        return 0;
    ir_rewrite(ir, value, ir_op(ir, value), last, ir_args(ir, value));
    return value;
}

static uint32_t image_of_sampled_image(struct ir *ir, uint32_t value)
{
    uint32_t sampled = ir_arg(ir, value, 0);

    if (!is_op(ir, sampled, SpvOpSampledImage))
        return 0;
    uint32_t image = ir_arg(ir, sampled, 0);

    /* An image is loaded in the block that uses it. */
    return ir_type(ir, image) == ir_type(ir, value) &&
                   ir_block_of(ir, image) == ir_block_of(ir, value)
               ? image
               : 0;
}

static const struct fold_rule operand_rules[] = {
    CALL(image_constant_offset, 0),
    CALL(image_zero_offset, 0),
};

static const struct fold_rule mask_rules[] = {
    CALL(image_empty_mask, 0),
};

static const struct fold_rule bias_rules[] = {
    CALL(image_zero_bias, 0),
};

static const struct fold_rule image_of_rules[] = {
    CALL(image_of_sampled_image, 0),
};

#define IMPLICIT_LOD                                                                               \
    SpvOpImageSampleImplicitLod, SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleProjImplicitLod, \
        SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSparseSampleImplicitLod,                    \
        SpvOpImageSparseSampleDrefImplicitLod

#define EXPLICIT_LOD                                                                               \
    SpvOpImageSampleExplicitLod, SpvOpImageSampleDrefExplicitLod, SpvOpImageSampleProjExplicitLod, \
        SpvOpImageSampleProjDrefExplicitLod, SpvOpImageSparseSampleExplicitLod,                    \
        SpvOpImageSparseSampleDrefExplicitLod
#define OPTIONAL_MASK                                                                      \
    IMPLICIT_LOD, SpvOpImageFetch, SpvOpImageGather, SpvOpImageDrefGather, SpvOpImageRead, \
        SpvOpImageWrite, SpvOpImageSparseFetch, SpvOpImageSparseGather,                    \
        SpvOpImageSparseDrefGather, SpvOpImageSparseRead

RULE_SET(image_rules, TABLE(operand_rules, OPTIONAL_MASK, EXPLICIT_LOD),
         TABLE(mask_rules, OPTIONAL_MASK), TABLE(bias_rules, IMPLICIT_LOD),
         TABLE(image_of_rules, SpvOpImage));
