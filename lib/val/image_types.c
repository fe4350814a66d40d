/* image_types.c: the declarations of image and sampled image types. */
#include "val/operations.h"

struct val_image val_image_of(const struct val *v, const struct val_type *type)
{
    if (type->is & TYPE_SAMPLED_IMAGE)
        type = val_element(v, type);
    uint32_t inst = type->inst;

    return (struct val_image){
        .id = type->id,
        .sampled_type = val_element(v, type),
        .dim = val_word(v, inst, 3),
        .depth = val_word(v, inst, 4),
        .arrayed = val_word(v, inst, 5),
        .multisampled = val_word(v, inst, 6),
        .sampled = val_word(v, inst, 7),
        .format = val_word(v, inst, 8),
        .access = val_word_count(v, inst) > 9 ? val_word(v, inst, 9) : VAL_NONE,
    };
}

uint32_t val_plane_size(const struct val_image *image)
{
    if (image->dim == SpvDim1D || image->dim == SpvDimBuffer)
        return 1;
    return image->dim == SpvDim3D || image->dim == SpvDimCube ? 3 : 2;
}

static bool check_sampled_type(struct val *v, uint32_t inst, const struct val_type *type)
{
    if (v->vulkan ? val_type_is(type, TYPE_NUMBER, 32, 0) || val_type_is(type, TYPE_INT, 64, 0)
                  : type->is & (v->opencl ? TYPE_VOID : TYPE_VOID | TYPE_NUMBER))
        return true;
    return val_operand_error(v, VAL_IMAGE_SAMPLED_TYPE, inst, 2, "is %s, but must be %s",
                             val_name(v, type->id),
                             v->vulkan   ? "a 32-bit number or a 64-bit integer under Vulkan"
                             : v->opencl ? "void under OpenCL"
                                         : "void or a numerical scalar");
}

static bool check_literals(struct val *v, uint32_t inst)
{
    static const uint32_t highest[] = {2, 1, 1, 2}; /* Depth, Arrayed, MS, Sampled */

    for (uint32_t i = 0; i < COUNT_OF(highest); i++)
        if (val_word(v, inst, 4 + i) > highest[i])
            return val_operand_error(v, VAL_IMAGE_LITERAL, inst, 4 + i,
                                     "is %u, but must be at most %u", val_word(v, inst, 4 + i),
                                     highest[i]);
    return true;
}

static bool check_attachment(struct val *v, uint32_t inst, const struct val_image *image)
{
    if (image->sampled != 2 || image->format != SpvImageFormatUnknown)
        return val_error(v, VAL_IMAGE_ATTACHMENT, inst,
                         "an image of Dim %s must have Sampled 2 and the format Unknown",
                         val_dim_name(image));
    if (image->dim == SpvDimSubpassData)
        return !v->vulkan || !image->arrayed ||
               val_error(v, VAL_IMAGE_ATTACHMENT, inst,
                         "under Vulkan an image of Dim SubpassData cannot be arrayed");
    return !(image->depth || image->arrayed || image->sampled_type->is & TYPE_VOID) ||
           val_error(
               v, VAL_IMAGE_ATTACHMENT, inst,
               "a tile image must have Depth 0, Arrayed 0 and a Sampled Type other than void");
}

static void check_opencl_image(struct val *v, uint32_t inst, const struct val_image *image)
{
    const char *wrong = image->arrayed && image->dim != SpvDim1D && image->dim != SpvDim2D
                            ? "can be arrayed only with Dim 1D or 2D"
                        : image->multisampled       ? "must have MS 0"
                        : image->sampled            ? "must have Sampled 0"
                        : image->access == VAL_NONE ? "needs an Access Qualifier"
                                                    : NULL;

    if (wrong)
        val_error(v, VAL_IMAGE_OPENCL, inst, "under OpenCL an image %s", wrong);
}

/* The formats of the grammar are in the order: unknown, floats, signed, unsigned, R64ui, R64i. */
static bool fits_format(const struct val_type *type, uint32_t format)
{
    if (format == SpvImageFormatUnknown)
        return true;
    if (format < SpvImageFormatRgba32i)
        return type->is & TYPE_FLOAT;
    return val_type_is(type, TYPE_INT, format < SpvImageFormatR64ui ? 32 : 64, 0);
}

static void check_vulkan_image(struct val *v, uint32_t inst, const struct val_image *image)
{
    if (!image->sampled)
        val_error(v, VAL_IMAGE_SAMPLED_UNKNOWN, inst,
                  "under Vulkan an image must have Sampled 1 or 2, not 0");
    else if (image->dim == SpvDimRect)
        val_error(v, VAL_IMAGE_RECT, inst, "Vulkan has no images of Dim Rect");
    else if (!fits_format(image->sampled_type, image->format))
        val_error(v, VAL_IMAGE_FORMAT, inst, "the format %s does not hold the Sampled Type %s",
                  grammar_enumerant_name(KIND_ImageFormat, image->format),
                  val_name(v, image->sampled_type->id));
}

void val_check_image_type(struct val *v, uint32_t inst)
{
    struct val_image image = val_image_of(v, val_type(v, val_id(v, inst)));

    if (!check_sampled_type(v, inst, image.sampled_type) || !check_literals(v, inst))
        return;
    if (image.dim == SpvDimSubpassData || image.dim == SpvDimTileImageDataEXT) {
        if (!check_attachment(v, inst, &image))
            return;
    } else if (image.multisampled && image.sampled == 2 &&
               !val_has(v, SpvCapabilityStorageImageMultisample)) {
        val_error(v, VAL_IMAGE_CAPABILITY, inst,
                  "a multisampled storage image needs the capability StorageImageMultisample");
        return;
    }
    if (v->opencl)
        check_opencl_image(v, inst, &image);
    else if (v->vulkan)
        check_vulkan_image(v, inst, &image);
}

void val_check_sampled_image_type(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_type(v, val_word(v, inst, 2));
    struct val_image image = val_image_of(v, type);
    const char *wrong = !(type->is & TYPE_IMAGE)                     ? "is not an OpTypeImage"
                        : image.sampled > 1                          ? "is a storage image"
                        : image.dim == SpvDimBuffer && v->minor >= 6 ? "has Dim Buffer"
                                                                     : NULL;

    if (wrong)
        val_error(v, VAL_SAMPLED_IMAGE_TYPE, inst, "%s %s, so it cannot be sampled",
                  val_name(v, val_word(v, inst, 2)), wrong);
}
