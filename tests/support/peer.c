/* peer.c: SPIRV-Tools through its C interface. */
#include "support/peer.h"

#include <spirv-tools/libspirv.h>

#include "spirv/env.h"
#include "support/modules.h"

static spv_target_env parse_env(const char *name)
{
    const char *wanted = name ? name : env_default()->name;
    const struct env *ours = env_find(wanted);
    spv_target_env env;

    if (!ours || !spvParseTargetEnv(ours->name, &env))
        die("the peer has no environment %s", wanted);
    return env;
}

const char *peer_validate(struct arena *arena, const char *env, spvmill_module module)
{
    spv_context context = spvContextCreate(parse_env(env));
    spv_diagnostic diagnostic = NULL;
    const char *message = NULL;

    if (spvValidateBinary(context, module.words, module.word_count, &diagnostic) != SPV_SUCCESS)
        message = arena_printf(arena, "%s", diagnostic ? diagnostic->error : "invalid");
    spvDiagnosticDestroy(diagnostic);
    spvContextDestroy(context);
    return message;
}

static void drop_message(spv_message_level_t level, const char *source,
                         const spv_position_t *position, const char *message)
{
    (void)level, (void)source, (void)position, (void)message;
}

spvmill_module peer_optimize(struct arena *arena, const char *flags, bool validate_input,
                             spvmill_module module)
{
    spv_optimizer_t *optimizer = spvOptimizerCreate(parse_env(NULL));
    spv_optimizer_options options = spvOptimizerOptionsCreate();
    string_list list = split_string(arena, flags, " ");
    spv_binary binary = NULL;
    spvmill_module result = {0};

    spvOptimizerSetMessageConsumer(optimizer, drop_message);
    if (!spvOptimizerRegisterPassesFromFlags(optimizer, (const char **)list.at, list.count))
        die("the peer refuses the flags %s", flags);
    spvOptimizerOptionsSetRunValidator(options, validate_input);
    if (spvOptimizerRun(optimizer, module.words, module.word_count, &binary, options) ==
        SPV_SUCCESS)
        result = copy_module(arena, (spvmill_module){binary->code, binary->wordCount});
    spvBinaryDestroy(binary);
    spvOptimizerOptionsDestroy(options);
    spvOptimizerDestroy(optimizer);
    return result;
}

bool peer_assemble(const char *env, spvmill_text text)
{
    spv_context context = spvContextCreate(parse_env(env));
    spv_binary binary = NULL;
    spv_result_t result = spvTextToBinary(context, text.chars, text.length, &binary, NULL);

    spvBinaryDestroy(binary);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}

bool peer_disassemble(spvmill_module module)
{
    spv_context context = spvContextCreate(parse_env(NULL));
    uint32_t options = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    spv_text text = NULL;
    spv_result_t result =
        spvBinaryToText(context, module.words, module.word_count, options, &text, NULL);

    spvTextDestroy(text);
    spvContextDestroy(context);
    return result == SPV_SUCCESS;
}
