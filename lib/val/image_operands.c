/* image_operands.c: the optional operands of the instructions that access an image. */
#include "val/operations.h"

enum {
    ANY_OFFSET = SpvImageOperandsOffsetMask | SpvImageOperandsConstOffsetMask |
                 SpvImageOperandsConstOffsetsMask | SpvImageOperandsOffsetsMask,
    ANY_LEVEL = SpvImageOperandsBiasMask | SpvImageOperandsLodMask | SpvImageOperandsMinLodMask,
};

struct access {
    uint32_t inst, mask, use;
    const struct val_image *image;
};

static const char *operand_name(uint32_t bit)
{
    return grammar_enumerant_name(KIND_ImageOperands, bit);
}

/* The uses that take an operand. */
static uint32_t takers_of(const struct val *v, const struct access *access, uint32_t bit)
{
    uint32_t gathers = val_has(v, SpvCapabilityImageGatherBiasLodAMD) && !(access->use & USE_DREF)
                           ? USE_GATHER
                           : 0;

    switch (bit) {
    case SpvImageOperandsBiasMask:
        return USE_IMPLICIT_LOD | gathers;
    case SpvImageOperandsLodMask:
        return USE_EXPLICIT_LOD | USE_FETCH | gathers |
               (val_has(v, SpvCapabilityImageReadWriteLodAMD) ? USE_READ | USE_WRITE : 0);
    case SpvImageOperandsGradMask:
        return USE_EXPLICIT_LOD;
    case SpvImageOperandsConstOffsetsMask:
        return USE_GATHER;
    case SpvImageOperandsSampleMask:
        return USE_FETCH | USE_READ | USE_WRITE;
    case SpvImageOperandsMinLodMask:
        return access->mask & SpvImageOperandsGradMask ? UINT32_MAX : USE_IMPLICIT_LOD;
    case SpvImageOperandsMakeTexelAvailableMask:
        return USE_WRITE;
    case SpvImageOperandsMakeTexelVisibleMask:
        return USE_READ;
    default:
        return UINT32_MAX;
    }
}

static bool check_combination(struct val *v, const struct access *access)
{
    uint32_t mask = access->mask, offsets = mask & ANY_OFFSET;
    const char *wrong = NULL;

    if (offsets & (offsets - 1))
        wrong = "only one of Offset, ConstOffset, ConstOffsets and Offsets can be given";
    else if (mask & SpvImageOperandsLodMask && mask & SpvImageOperandsGradMask)
        wrong = "Lod and Grad cannot both be given";
    else if (mask &
                 (SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask) &&
             !(mask & SpvImageOperandsNonPrivateTexelMask))
        wrong = "MakeTexelAvailable and MakeTexelVisible need NonPrivateTexel";
    if (wrong)
        return val_error(v, VAL_IMAGE_OPERAND_COMBINATION, access->inst, "%s", wrong);
    if (!access->image->multisampled != !(mask & SpvImageOperandsSampleMask))
        return val_error(v, VAL_IMAGE_OPERAND_SAMPLE, access->inst,
                         "%s is %smultisampled, so the image operand Sample %s",
                         val_name(v, access->image->id), access->image->multisampled ? "" : "not ",
                         access->image->multisampled ? "is needed" : "cannot be given");
    return true;
}

static bool check_place(struct val *v, const struct access *access, uint32_t bit)
{
    const struct val_image *image = access->image;
    uint32_t inst = access->inst;

    if (!(access->use & takers_of(v, access, bit)))
        return val_error(v, VAL_IMAGE_OPERAND_INSTRUCTION, inst,
                         "%s does not take the image operand %s", val_op_name(v, inst),
                         operand_name(bit));
    if ((bit & ANY_LEVEL && !val_has_levels(image)) ||
        (bit & ANY_OFFSET & ~(uint32_t)SpvImageOperandsOffsetsMask && image->dim == SpvDimCube))
        return val_error(v, VAL_IMAGE_OPERAND_DIM, inst,
                         "an image of Dim %s does not take the image operand %s",
                         val_dim_name(image), operand_name(bit));
    if (bit == SpvImageOperandsOffsetMask && v->vulkan && !(access->use & USE_GATHER) &&
        !val_relaxed(v, RELAX_OFFSET_TEXTURE_OPERAND | RELAX_BEFORE_LEGALIZATION))
        return val_error(v, VAL_IMAGE_OPERAND_OFFSET, inst,
                         "under Vulkan only a gather takes the image operand Offset, unless "
                         "--allow-offset-texture-operand is given");
    if (bit == SpvImageOperandsConstOffsetMask && v->opencl &&
        (access->use == USE_EXPLICIT_LOD || access->use == USE_READ))
        return val_error(v, VAL_IMAGE_OPENCL, inst, "OpenCL has no image operand ConstOffset");
    return true;
}

static bool check_four_offsets(struct val *v, uint32_t inst, uint32_t word)
{
    const struct val_type *type = val_operand_type(v, inst, word);

    if (!val_type_is(type, TYPE_ARRAY, 0, 4) ||
        !val_type_is(val_element(v, type), TYPE_INTVEC, 32, 2))
        return val_error(v, VAL_OPERAND_TYPE, inst,
                         "ConstOffsets has type %s, but needs an array of 4 vectors of 2 integers "
                         "of 32 bits",
                         val_name(v, type->id));
    return val_expect_constant(v, inst, word);
}

/* Checks the ids that one bit of the mask brings, and moves `*word` past them. */
static bool check_parameters(struct val *v, const struct access *access, uint32_t bit,
                             uint32_t *word)
{
    uint32_t inst = access->inst, size = val_plane_size(access->image);

    switch (bit) {
    case SpvImageOperandsBiasMask:
    case SpvImageOperandsMinLodMask:
        return val_expect(v, inst, ++*word, TYPE_FLOAT, 32, 0);
    case SpvImageOperandsLodMask:
        return val_expect(v, inst, ++*word,
                          access->use & (USE_EXPLICIT_LOD | USE_GATHER) ? TYPE_FLOAT : TYPE_INT, 32,
                          0);
    case SpvImageOperandsGradMask:
        *word += 2;
        return val_expect(v, inst, *word - 1, TYPE_FLOATS, 32, size) &&
               val_expect(v, inst, *word, TYPE_FLOATS, 32, size);
    case SpvImageOperandsConstOffsetMask:
        return val_expect(v, inst, ++*word, TYPE_INTS, 32, size) &&
               val_expect_constant(v, inst, *word);
    case SpvImageOperandsOffsetMask:
        return val_expect(v, inst, ++*word, TYPE_INTS, 32, size);
    case SpvImageOperandsConstOffsetsMask:
        return check_four_offsets(v, inst, ++*word);
    case SpvImageOperandsSampleMask:
        return val_expect(v, inst, ++*word, TYPE_INT, 32, 0);
    case SpvImageOperandsMakeTexelAvailableMask:
    case SpvImageOperandsMakeTexelVisibleMask:
        return val_memory_scope(v, inst, ++*word);
    default:
        return true;
    }
}

static bool is_signed_format(uint32_t format)
{
    return (format >= SpvImageFormatRgba32i && format <= SpvImageFormatR8i) ||
           format == SpvImageFormatR64i;
}

static bool check_signedness(struct val *v, const struct access *access)
{
    const struct val_type *result = val_result_type(v, access->inst);
    const struct val_image *image = access->image;
    bool sign = access->mask & SpvImageOperandsSignExtendMask;
    bool zero = access->mask & SpvImageOperandsZeroExtendMask;
    bool is_signed = sign || (!zero && image->sampled_type->is_signed);

    if ((sign || zero) && result->is & TYPE_NUMBERS &&
        (result->is & TYPE_FLOATS || (zero && result->is_signed)))
        return val_error(v, VAL_IMAGE_OPERAND_EXTEND, access->inst, "%s cannot give %s",
                         zero ? "ZeroExtend" : "SignExtend", val_name(v, result->id));
    return !v->vulkan || image->format < SpvImageFormatRgba32i ||
           is_signed == is_signed_format(image->format) ||
           val_error(v, VAL_IMAGE_FORMAT, access->inst, "the access is %s, unlike the format %s",
                     is_signed ? "signed" : "unsigned",
                     grammar_enumerant_name(KIND_ImageFormat, image->format));
}

bool val_image_operands(struct val *v, uint32_t inst, uint32_t word, const struct val_image *image,
                        uint32_t use)
{
    struct access access = {inst, val_word(v, inst, word), use, image};

    if (!check_combination(v, &access) || !check_signedness(v, &access))
        return false;
    for (uint32_t rest = access.mask; rest; rest &= rest - 1) {
        uint32_t bit = rest & -rest;

        if (!check_place(v, &access, bit) || !check_parameters(v, &access, bit, &word))
            return false;
    }
    return true;
}
