/* images.c: the instructions that sample, read, write, query or point into an image. */
#include "val/operations.h"
#include "val/phases.h"

static uint32_t use_of(uint32_t opcode)
{
    /* The sparse instructions come in the same order, but for OpImageSparseRead. */
    static const uint16_t uses[] = {
        USE_IMPLICIT_LOD,
        USE_EXPLICIT_LOD,
        USE_IMPLICIT_LOD | USE_DREF,
        USE_EXPLICIT_LOD | USE_DREF,
        USE_IMPLICIT_LOD | USE_PROJ,
        USE_EXPLICIT_LOD | USE_PROJ,
        USE_IMPLICIT_LOD | USE_PROJ | USE_DREF,
        USE_EXPLICIT_LOD | USE_PROJ | USE_DREF,
        USE_FETCH,
        USE_GATHER,
        USE_GATHER | USE_DREF,
        USE_READ,
    };

    if (opcode == SpvOpImageSparseRead)
        return USE_READ | USE_SPARSE;
    if (opcode >= SpvOpImageSparseSampleImplicitLod)
        return uses[opcode - SpvOpImageSparseSampleImplicitLod] | USE_SPARSE;
    return uses[opcode - SpvOpImageSampleImplicitLod];
}

static struct val_image image_at(const struct val *v, uint32_t inst, uint32_t word)
{
    return val_image_of(v, val_operand_type(v, inst, word));
}

/* Reports that the instruction needs an image that `needs` describes. */
static bool unfit(struct val *v, enum val_rule rule, uint32_t inst, const struct val_image *image,
                  const char *needs)
{
    return val_error(v, rule, inst,
                     "%s needs an image %s, but %s has Dim %s, Arrayed %u, MS %u and Sampled %u",
                     val_op_name(v, inst), needs, val_name(v, image->id), val_dim_name(image),
                     image->arrayed, image->multisampled, image->sampled);
}

static bool check_component(struct val *v, uint32_t inst, const struct val_image *image,
                            const struct val_type *texel, bool void_is_any)
{
    return texel->component == image->sampled_type->id ||
           (void_is_any && image->sampled_type->is & TYPE_VOID) ||
           val_error(v, VAL_IMAGE_TEXEL_COMPONENT, inst,
                     "the texel has type %s, but the Sampled Type of the image is %s",
                     val_name(v, texel->id), val_name(v, image->sampled_type->id));
}

static bool check_read_size(struct val *v, uint32_t inst, const struct val_image *image,
                            const struct val_type *texel)
{
    if (v->opencl && image->depth)
        return texel->is & TYPE_FLOAT ||
               val_error(v, VAL_IMAGE_READ_SIZE, inst,
                         "under OpenCL a depth image gives a float scalar, not %s",
                         val_name(v, texel->id));
    return !(v->vulkan || v->opencl) || texel->count == 4 ||
           val_error(v, VAL_IMAGE_READ_SIZE, inst, "under %s a read gives four components, not %s",
                     v->env->name, val_name(v, texel->id));
}

static bool check_result(struct val *v, uint32_t inst, const struct val_image *image, uint32_t use)
{
    const struct val_type *texel = val_result_type(v, inst);
    uint32_t count = use & USE_READ ? 0 : use & USE_DREF && !(use & USE_GATHER) ? 1 : 4;

    if (use & USE_SPARSE) {
        if (!val_type_is(texel, TYPE_STRUCT, 0, 2) || !(val_member(v, texel, 0)->is & TYPE_INT))
            return val_error(v, VAL_IMAGE_SPARSE_RESULT, inst,
                             "the Result Type of %s is %s, but must be a struct of an integer and "
                             "a texel",
                             val_op_name(v, inst), val_name(v, texel->id));
        texel = val_member(v, texel, 1);
    }
    if (!val_type_is(texel, TYPE_NUMBERS, 0, count))
        return val_error(v, VAL_RESULT_TYPE, inst, "the texel of %s is %s, but must be %s",
                         val_op_name(v, inst), val_name(v, texel->id),
                         count == 4   ? "a vector of 4 numbers"
                         : count == 1 ? "a numerical scalar"
                                      : "a numerical scalar or vector");
    return (!(use & USE_READ) || check_read_size(v, inst, image, texel)) &&
           check_component(v, inst, image, texel, !(use & USE_DREF));
}

static bool check_coordinate(struct val *v, uint32_t inst, uint32_t word, uint32_t classes,
                             uint32_t least)
{
    const struct val_type *type = val_operand_type(v, inst, word);

    return val_expect(v, inst, word, classes, 32, 0) &&
           (type->count >= least ||
            val_operand_error(v, VAL_IMAGE_COORDINATE, inst, word,
                              "has %u components, but the image needs at least %u", type->count,
                              least));
}

static uint32_t coordinate_size(const struct val_image *image, uint32_t use)
{
    /* Reads and writes take the face and the layer of a cube as one number. */
    if (image->dim == SpvDimCube && use & (USE_READ | USE_WRITE))
        return 3;
    return val_plane_size(image) + image->arrayed + (use & USE_PROJ ? 1 : 0);
}

static bool check_sampled_shape(struct val *v, uint32_t inst, const struct val_image *image,
                                uint32_t use)
{
    if (image->multisampled)
        return unfit(v, VAL_IMAGE_MULTISAMPLED, inst, image, "with MS 0");
    if (use & USE_PROJ && (image->arrayed || (image->dim > SpvDim3D && image->dim != SpvDimRect)))
        return unfit(v, VAL_IMAGE_DIM, inst, image, "of Dim 1D, 2D, 3D or Rect with Arrayed 0");
    if (use & USE_GATHER && image->dim != SpvDim2D && image->dim != SpvDimCube &&
        image->dim != SpvDimRect)
        return unfit(v, VAL_IMAGE_DIM, inst, image, "of Dim 2D, Cube or Rect");
    if (use & USE_DREF && v->vulkan && image->dim == SpvDim3D)
        return unfit(v, VAL_IMAGE_DREF_3D, inst, image, "that is not 3D under Vulkan");
    return true;
}

static bool check_gather_component(struct val *v, uint32_t inst)
{
    return val_expect(v, inst, 5, TYPE_INT, 32, 0) &&
           (!v->vulkan || val_is_constant(v, val_word(v, inst, 5)) ||
            val_operand_error(v, VAL_IMAGE_GATHER_COMPONENT, inst, 5,
                              "must be a constant under Vulkan"));
}

void val_check_sample(struct val *v, uint32_t inst)
{
    uint32_t use = use_of(val_opcode(v, inst));
    struct val_image image = image_at(v, inst, 3);
    bool takes_integers = (use & ~(uint32_t)USE_SPARSE) == USE_EXPLICIT_LOD;

    if (use & USE_SPARSE && use & USE_PROJ) {
        val_check_reserved(v, inst);
        return;
    }
    if (use & USE_IMPLICIT_LOD)
        val_need_derivatives(v, inst);
    if (check_result(v, inst, &image, use) && check_sampled_shape(v, inst, &image, use) &&
        check_coordinate(v, inst, 4, takes_integers ? TYPE_NUMBERS : TYPE_FLOATS,
                         coordinate_size(&image, use)) &&
        (use & USE_DREF ? val_expect(v, inst, 5, TYPE_FLOAT, 32, 0)
                        : !(use & USE_GATHER) || check_gather_component(v, inst)))
        val_image_operands(v, inst, use & (USE_DREF | USE_GATHER) ? 6 : 5, &image, use);
}

void val_check_fetch(struct val *v, uint32_t inst)
{
    uint32_t use = use_of(val_opcode(v, inst));
    struct val_image image = image_at(v, inst, 3);

    if (image.dim == SpvDimCube)
        unfit(v, VAL_IMAGE_DIM, inst, &image, "that is not a cube");
    else if (image.sampled != 1)
        unfit(v, VAL_IMAGE_SAMPLED, inst, &image, "with Sampled 1");
    else if (check_result(v, inst, &image, use) &&
             check_coordinate(v, inst, 4, TYPE_INTS, coordinate_size(&image, use)))
        val_image_operands(v, inst, 5, &image, use);
}

/* The capability that reading or writing such an image needs, and that the module lacks. */
static uint32_t missing_capability(const struct val *v, const struct val_image *image, uint32_t use)
{
    bool storage = image->sampled == 2;
    const struct {
        bool needed;
        uint32_t capability;
    } needs[] = {
        {storage && image->dim == SpvDim1D, SpvCapabilityImage1D},
        {storage && image->dim == SpvDimRect, SpvCapabilityImageRect},
        {storage && image->dim == SpvDimBuffer, SpvCapabilityImageBuffer},
        {storage && image->dim == SpvDimCube && image->arrayed, SpvCapabilityImageCubeArray},
        {storage && image->multisampled && image->arrayed, SpvCapabilityImageMSArray},
        {v->vulkan && image->format == SpvImageFormatUnknown && image->dim != SpvDimSubpassData,
         use & USE_READ ? SpvCapabilityStorageImageReadWithoutFormat
                        : SpvCapabilityStorageImageWriteWithoutFormat},
    };

    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (needs[i].needed && !val_has(v, needs[i].capability))
            return needs[i].capability;
    return VAL_NONE;
}

static bool check_storage_image(struct val *v, uint32_t inst, const struct val_image *image,
                                uint32_t use)
{
    uint32_t capability = missing_capability(v, image, use);

    if (image->dim == SpvDimTileImageDataEXT ||
        (image->dim == SpvDimSubpassData && use != USE_READ))
        return unfit(v, VAL_IMAGE_DIM, inst, image, "that is not an attachment");
    if (image->sampled == 1)
        return unfit(v, VAL_IMAGE_SAMPLED, inst, image, "with Sampled 0 or 2");
    if (capability != VAL_NONE)
        return val_error(v, VAL_IMAGE_CAPABILITY, inst, "%s on %s needs the capability %s",
                         val_op_name(v, inst), val_name(v, image->id),
                         grammar_enumerant_name(KIND_Capability, capability));
    return image->dim != SpvDimSubpassData ||
           val_require_models(v, VAL_EXECUTION_MODEL, inst, MODEL_FRAGMENT,
                              "reading an image of Dim SubpassData");
}

static bool check_origin(struct val *v, uint32_t inst)
{
    uint32_t def = val_def(v, val_word(v, inst, 4));
    bool zero =
        val_opcode(v, def) == SpvOpConstantNull || val_opcode(v, def) == SpvOpConstantComposite;

    for (uint32_t word = 3; zero && word < val_word_count(v, def); word++)
        zero = val_known_operand(v, def, word) == 0;
    return zero || val_operand_error(v, VAL_IMAGE_SUBPASS_COORDINATE, inst, 4,
                                     "must be the constant (0, 0) for a subpass input");
}

void val_check_image_read(struct val *v, uint32_t inst)
{
    uint32_t use = use_of(val_opcode(v, inst));
    struct val_image image = image_at(v, inst, 3);

    if (check_result(v, inst, &image, use) && check_storage_image(v, inst, &image, use) &&
        check_coordinate(v, inst, 4, TYPE_NUMBERS, coordinate_size(&image, use)) &&
        (image.dim != SpvDimSubpassData || check_origin(v, inst)))
        val_image_operands(v, inst, 5, &image, use);
}

void val_check_image_write(struct val *v, uint32_t inst)
{
    struct val_image image = image_at(v, inst, 1);

    if (v->opencl && val_word_count(v, inst) > 4)
        val_error(v, VAL_IMAGE_OPENCL, inst, "under OpenCL OpImageWrite takes no image operands");
    else if (check_storage_image(v, inst, &image, USE_WRITE) &&
             check_coordinate(v, inst, 2, TYPE_NUMBERS, coordinate_size(&image, USE_WRITE)) &&
             check_component(v, inst, &image, val_operand_type(v, inst, 3), true))
        val_image_operands(v, inst, 4, &image, USE_WRITE);
}

void val_check_tile_read(struct val *v, uint32_t inst)
{
    struct val_image image = image_at(v, inst, 3);

    if (image.dim != SpvDimTileImageDataEXT)
        unfit(v, VAL_IMAGE_DIM, inst, &image, "of Dim TileImageDataEXT");
    else
        check_component(v, inst, &image, val_result_type(v, inst), true);
}

void val_check_sampled_image(struct val *v, uint32_t inst)
{
    struct val_image want = val_image_of(v, val_result_type(v, inst));
    struct val_image image = image_at(v, inst, 3);

    if (image.sampled_type != want.sampled_type || image.dim != want.dim ||
        image.arrayed != want.arrayed || image.multisampled != want.multisampled ||
        image.sampled != want.sampled || image.format != want.format || image.access != want.access)
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 3,
                          "has type %s, but may differ from %s only in Depth",
                          val_name(v, image.id), val_name(v, want.id));
}

void val_check_image_of_sampled(struct val *v, uint32_t inst)
{
    val_expect_type(v, inst, 1, val_operand_type(v, inst, 3)->element);
}

/* Queries */

static bool check_size_result(struct val *v, uint32_t inst, const struct val_image *image)
{
    return val_expect(v, inst, 1, TYPE_INTS, 0,
                      (image->dim == SpvDimCube ? 2 : val_plane_size(image)) + image->arrayed);
}

static bool check_level_query(struct val *v, uint32_t inst, const struct val_image *image)
{
    if (!val_has_levels(image))
        return unfit(v, VAL_IMAGE_DIM, inst, image, "of Dim 1D, 2D, 3D or Cube");
    return !v->vulkan || image->sampled == 1 ||
           unfit(v, VAL_IMAGE_QUERY_SAMPLED, inst, image, "with Sampled 1 under Vulkan");
}

void val_check_image_query(struct val *v, uint32_t inst)
{
    struct val_image image = image_at(v, inst, 3);
    uint32_t source = val_def(v, val_word(v, inst, 3));

    if (val_opcode(v, source) == SpvOpLoad &&
        val_operand_type(v, source, 3)->storage == SpvStorageClassTileAttachmentQCOM)
        val_error(v, VAL_IMAGE_QUERY_TILE, inst, "a tile attachment cannot be queried");
    switch (val_opcode(v, inst)) {
    case SpvOpImageQuerySizeLod:
        if (image.multisampled)
            unfit(v, VAL_IMAGE_MULTISAMPLED, inst, &image, "with MS 0");
        else if (check_level_query(v, inst, &image))
            check_size_result(v, inst, &image);
        break;
    case SpvOpImageQuerySize:
        if (image.dim > SpvDimBuffer)
            unfit(v, VAL_IMAGE_DIM, inst, &image, "that is not an attachment");
        else if (val_has_levels(&image) && !image.multisampled && image.sampled == 1)
            unfit(v, VAL_IMAGE_SAMPLED, inst, &image,
                  "without levels (or use OpImageQuerySizeLod)");
        else
            check_size_result(v, inst, &image);
        break;
    case SpvOpImageQueryLod:
        val_need_derivatives(v, inst);
        if (check_level_query(v, inst, &image))
            check_coordinate(v, inst, 4,
                             val_has(v, SpvCapabilityKernel) ? TYPE_NUMBERS : TYPE_FLOATS,
                             val_plane_size(&image));
        break;
    case SpvOpImageQueryLevels:
        check_level_query(v, inst, &image);
        break;
    case SpvOpImageQuerySamples:
        if (image.dim != SpvDim2D || !image.multisampled)
            unfit(v, VAL_IMAGE_MULTISAMPLED, inst, &image, "of Dim 2D with MS 1");
        break;
    default:
        if (image.dim == SpvDimTileImageDataEXT)
            unfit(v, VAL_IMAGE_DIM, inst, &image, "that is not a tile image");
    }
}

/* Texel pointers */

/* How many 16-bit floats a texel of this format has, if atomics can take them as one vector. */
static uint32_t atomic_halves(const struct val *v, uint32_t format)
{
    if (!val_has(v, SpvCapabilityAtomicFloat16VectorNV))
        return 0;
    return format == SpvImageFormatRg16f ? 2 : format == SpvImageFormatRgba16f ? 4 : 0;
}

static bool is_atomic_format(uint32_t format)
{
    return format == SpvImageFormatR32f || format == SpvImageFormatR32i ||
           format == SpvImageFormatR32ui || format == SpvImageFormatR64i ||
           format == SpvImageFormatR64ui;
}

static bool check_texel_type(struct val *v, uint32_t inst, const struct val_image *image)
{
    const struct val_type *pointer = val_result_type(v, inst);
    const struct val_type *texel = val_element(v, pointer);
    uint32_t halves = image->sampled_type->is & TYPE_FLOAT ? atomic_halves(v, image->format) : 0;

    if (!val_expect_storage(v, inst, 1, SpvStorageClassImage))
        return false;
    if (halves && val_type_is(texel, TYPE_FLOATVEC, 16, halves))
        return true;
    if (pointer->element && texel != image->sampled_type)
        return val_error(v, VAL_IMAGE_TEXEL_COMPONENT, inst,
                         "the result points to %s, but the Sampled Type of the image is %s",
                         val_name(v, texel->id), val_name(v, image->sampled_type->id));
    return !v->vulkan || halves || is_atomic_format(image->format) ||
           val_error(v, VAL_TEXEL_POINTER_FORMAT, inst,
                     "under Vulkan %s needs the format R32f, R32i, R32ui, R64i or R64ui, not %s",
                     val_op_name(v, inst), grammar_enumerant_name(KIND_ImageFormat, image->format));
}

void val_check_texel_pointer(struct val *v, uint32_t inst)
{
    bool untyped = val_opcode(v, inst) != SpvOpImageTexelPointer;
    uint32_t coordinate = untyped ? 5 : 4;
    const struct val_type *type =
        untyped ? val_type(v, val_word(v, inst, 3)) : val_element(v, val_operand_type(v, inst, 3));
    struct val_image image = val_image_of(v, type);
    uint32_t size = coordinate_size(&image, USE_READ);

    if (untyped && !val_expect_pointer(v, inst, 4, true))
        return;
    if (!(type->is & TYPE_IMAGE))
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 3, "must %s an OpTypeImage",
                          untyped ? "be" : "point to");
    else if (image.dim > SpvDimBuffer ||
             (image.arrayed && (!val_has_levels(&image) || image.dim == SpvDim3D)))
        unfit(v, VAL_IMAGE_DIM, inst, &image,
              "that is not an attachment, and is arrayed only with Dim 1D, 2D or Cube");
    else if (!image.multisampled && val_known_operand(v, inst, coordinate + 1) != 0)
        val_operand_error(v, VAL_TEXEL_POINTER_SAMPLE, inst, coordinate + 1,
                          "must be the constant 0, since the image is not multisampled");
    else if (check_texel_type(v, inst, &image) &&
             check_coordinate(v, inst, coordinate, TYPE_INTS, size) && !untyped)
        val_expect(v, inst, coordinate, TYPE_INTS, 32, size);
}
