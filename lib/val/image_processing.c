/* image_processing.c: textures and samplers that are set aside for the QCOM image instructions. */
#include "val/operations.h"
#include "val/phases.h"

static bool is_image_processing(uint32_t opcode)
{
    return (opcode >= SpvOpImageSampleWeightedQCOM && opcode <= SpvOpImageBlockMatchSADQCOM) ||
           (opcode >= SpvOpImageBlockMatchWindowSSDQCOM &&
            opcode <= SpvOpImageBlockMatchGatherSADQCOM);
}

/* The OpLoad or the like that gives the image (3) or the sampler (4) of a sampled image. */
static uint32_t source_of(const struct val *v, uint32_t id, uint32_t part)
{
    uint32_t def = val_def(v, id);

    return val_opcode(v, def) == SpvOpSampledImage ? val_def(v, val_word(v, def, part)) : def;
}

static bool loads_decorated(const struct val *v, uint32_t inst, uint32_t decoration)
{
    return val_opcode(v, inst) == SpvOpLoad && val_decoration(v, val_word(v, inst, 3), decoration);
}

static bool expect_decorated(struct val *v, uint32_t inst, uint32_t word, uint32_t decoration)
{
    uint32_t part = decoration == SpvDecorationBlockMatchSamplerQCOM ? 4 : 3;

    return loads_decorated(v, source_of(v, val_word(v, inst, word), part), decoration) ||
           val_operand_error(v, VAL_IMAGE_PROCESSING, inst, word,
                             "must be loaded from a variable that is decorated %s",
                             grammar_enumerant_name(KIND_Decoration, decoration));
}

void val_check_weighted(struct val *v, uint32_t inst)
{
    expect_decorated(v, inst, 5, SpvDecorationWeightTextureQCOM);
}

void val_check_block_match(struct val *v, uint32_t inst)
{
    bool window = val_opcode(v, inst) == SpvOpImageBlockMatchWindowSSDQCOM ||
                  val_opcode(v, inst) == SpvOpImageBlockMatchWindowSADQCOM;

    for (uint32_t word = 3; word <= 5; word += 2)
        if (expect_decorated(v, inst, word, SpvDecorationBlockMatchTextureQCOM) && window)
            expect_decorated(v, inst, word, SpvDecorationBlockMatchSamplerQCOM);
}

static bool is_set_aside(const struct val *v, uint32_t load)
{
    return loads_decorated(v, load, SpvDecorationWeightTextureQCOM) ||
           loads_decorated(v, load, SpvDecorationBlockMatchTextureQCOM) ||
           loads_decorated(v, load, SpvDecorationBlockMatchSamplerQCOM);
}

void val_image_processing(struct val *v)
{
    if (!val_has(v, SpvCapabilityTextureSampleWeightedQCOM) &&
        !val_has(v, SpvCapabilityTextureBlockMatchQCOM) &&
        !val_has(v, SpvCapabilityTextureBlockMatch2QCOM))
        return;
    for (uint32_t inst = v->ix->first_code; inst < v->ix->inst_count; inst++) {
        uint32_t opcode = val_opcode(v, inst);
        uint32_t id = val_word(v, inst, v->ix->insts[inst].type ? 3 : 1);

        if (grammar_op(opcode)->op_class == CLASS_Image && opcode != SpvOpSampledImage &&
            !is_image_processing(opcode) &&
            (is_set_aside(v, source_of(v, id, 3)) || is_set_aside(v, source_of(v, id, 4))))
            val_error(v, VAL_IMAGE_PROCESSING, inst,
                      "%s is decorated for QCOM image processing, so %s cannot use it",
                      val_name(v, id), val_op_name(v, inst));
    }
}
