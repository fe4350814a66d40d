/* peer_val.c: calls SPIRV-Tools' validator with the equivalent of our options. */
#include "support/peer_val.h"

#ifdef HAVE_PEER
#include <spirv-tools/libspirv.h>

/* In the order of enum val_relaxation. */
static void (*const relax[])(spv_validator_options, bool) = {
    spvValidatorOptionsSetRelaxLogicalPointer,
    spvValidatorOptionsSetRelaxBlockLayout,
    spvValidatorOptionsSetUniformBufferStandardLayout,
    spvValidatorOptionsSetScalarBlockLayout,
    spvValidatorOptionsSetWorkgroupScalarBlockLayout,
    spvValidatorOptionsSetSkipBlockLayout,
    spvValidatorOptionsSetRelaxStoreStruct,
    spvValidatorOptionsSetAllowLocalSizeId,
    spvValidatorOptionsSetAllowOffsetTextureOperand,
    spvValidatorOptionsSetAllowVulkan32BitBitwise,
    spvValidatorOptionsSetBeforeHlslLegalization,
};

static void (*const set_descriptor[DESCRIPTOR_COUNT])(spv_validator_options, uint32_t, uint32_t) = {
    spvValidatorOptionsSetBufferDescriptorLayout,
    spvValidatorOptionsSetImageDescriptorLayout,
    spvValidatorOptionsSetSamplerDescriptorLayout,
    spvValidatorOptionsSetTensorDescriptorLayout,
};

static spv_validator_options convert(const struct val_options *ours)
{
    spv_validator_options options = spvValidatorOptionsCreate();

    for (uint32_t bit = 0; bit < COUNT_OF(relax); bit++)
        if (ours->relaxations >> bit & 1)
            relax[bit](options, true);
    /* enum val_limit starts as spv_validator_limit does. */
    for (uint32_t limit = 0; limit <= LIMIT_ID_BOUND; limit++)
        spvValidatorOptionsSetUniversalLimit(options, limit, ours->limits[limit]);
    for (uint32_t kind = 0; kind < DESCRIPTOR_COUNT; kind++)
        if (ours->descriptors[kind].byte_size)
            set_descriptor[kind](options, ours->descriptors[kind].byte_size,
                                 ours->descriptors[kind].alignment);
    return options;
}

bool peer_is_linked(void)
{
    return true;
}

const char *peer_validate_with(struct arena *arena, const struct val_options *options,
                               spvmill_module module)
{
    spv_target_env env;
    spv_const_binary_t binary = {module.words, module.word_count};
    spv_diagnostic diagnostic = NULL;
    const char *message = NULL;

    spvParseTargetEnv(options->env->name, &env);
    spv_context context = spvContextCreate(env);
    spv_validator_options converted = convert(options);
    if (spvValidateWithOptions(context, converted, &binary, &diagnostic) != SPV_SUCCESS)
        message = arena_printf(arena, "%s", diagnostic ? diagnostic->error : "invalid");
    spvDiagnosticDestroy(diagnostic);
    spvValidatorOptionsDestroy(converted);
    spvContextDestroy(context);
    return message;
}

#else

bool peer_is_linked(void)
{
    return false;
}

const char *peer_validate_with(struct arena *arena, const struct val_options *options,
                               spvmill_module module)
{
    (void)arena, (void)options, (void)module;
    return NULL;
}

#endif
