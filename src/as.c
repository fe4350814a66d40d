/* as.c: "spvmill as", which assembles text with spirv-as's command line. */
#include "batch/message.h"
#include "src/command.h"

enum { OUTPUT, PRESERVE_NUMERIC_IDS };

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "Where the module goes, instead of out.spv; - is stdout"},
    [PRESERVE_NUMERIC_IDS] =
        {"--preserve-numeric-ids", NULL,
         "Give an id such as %12 that number, and fill the gaps with the others"},
};

static bool assemble(const char *input, const char *output, const spvmill_options *target,
                     unsigned flags)
{
    spvmill_context *ctx = allocated(spvmill_context_create());
    struct buffer text = {0};
    spvmill_module module;
    bool ok = read_input(input, &text);

    if (ok) {
        ok = spvmill_assemble(ctx, target, text.bytes, text.size, flags, &module) == SPVMILL_OK;
        diagnostics_print(input_name(input), ctx);
    }
    ok = ok && write_output(output, module.words, module.word_count * 4);
    buffer_free(&text);
    spvmill_context_destroy(ctx);
    return ok;
}

static enum exit_status as_main(struct arguments *args)
{
    const char *input, *output = "out.spv";
    unsigned flags = 0;
    struct pipeline target;
    enum exit_status status = EXIT_USAGE;

    for (int option; (option = next_option(args)) >= 0;) {
        if (option == OUTPUT)
            output = args->value;
        else
            flags |= SPVMILL_AS_PRESERVE_NUMERIC_IDS;
    }
    input = only_input(args);
    spare_input(args, input, output);
    if (args->flags.count == 0)
        flags |= SPVMILL_AS_VERSION_FROM_TEXT;
    if (pipeline_from_arguments(&target, args))
        status = assemble(input, output, target.options, flags) ? EXIT_OK : EXIT_NO_OUTPUT;
    pipeline_free(&target);
    return status;
}

const struct command as_command = {
    .name = "as",
    .summary = "Assemble text into a module, as spirv-as does",
    .usage = "Usage: spvmill as [OPTIONS] [IN] [-o OUT]\n\n"
             "Assembles SPIR-V text, which need not be valid. With no IN, or -, it reads stdin.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_TARGET_ENV,
    .main = as_main,
};
