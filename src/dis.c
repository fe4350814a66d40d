/* dis.c: "spvmill dis", which disassembles a module with spirv-dis's command line. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/module_file.h"
#include "src/command.h"

enum {
    OUTPUT,
    COLOR,
    NO_COLOR,
    NO_INDENT,
    NO_HEADER,
    RAW_ID,
    NESTED_INDENT,
    REORDER_BLOCKS,
    OFFSETS,
    COMMENT,
    UNKNOWN_OPCODES,
};

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "Where the text goes, instead of stdout"},
    [COLOR] = {"--color", NULL, "Use colours; the default on a terminal, unless NO_COLOR is set"},
    [NO_COLOR] = {"--no-color", NULL, "Use no colours"},
    [NO_INDENT] = {"--no-indent", NULL, "Start each instruction in the first column"},
    [NO_HEADER] = {"--no-header", NULL, "Leave out the comments that describe the header"},
    [RAW_ID] = {"--raw-id", NULL, "Show ids as numbers, not as names"},
    [NESTED_INDENT] = {"--nested-indent", NULL, "Indent blocks by their depth in control flow"},
    [REORDER_BLOCKS] = {"--reorder-blocks", NULL, "List blocks in structured order"},
    [OFFSETS] = {"--offsets", NULL, "Show each instruction's offset in bytes"},
    [COMMENT] = {"--comment", NULL, "Add comments that help reading"},
    [UNKNOWN_OPCODES] = {"--handle-unknown-opcodes", NULL,
                         "Show an unknown instruction as OpUnknown instead of failing"},
};

static const unsigned option_flags[LENGTH_OF(options)] = {
    [NO_INDENT] = SPVMILL_DIS_NO_INDENT,
    [NO_HEADER] = SPVMILL_DIS_NO_HEADER,
    [RAW_ID] = SPVMILL_DIS_RAW_ID,
    [NESTED_INDENT] = SPVMILL_DIS_NESTED_INDENT,
    [REORDER_BLOCKS] = SPVMILL_DIS_REORDER_BLOCKS,
    [OFFSETS] = SPVMILL_DIS_OFFSETS,
    [COMMENT] = SPVMILL_DIS_COMMENT,
    [UNKNOWN_OPCODES] = SPVMILL_DIS_UNKNOWN_OPCODES,
};

/* Replaces text such as "0x07230203, 0x00010000" or "03 02 23 07" with the module that it lists.
 * The first number tells words from bytes. */
static void decode_hex_stream(struct buffer *file)
{
    static const char separators[] = " \t\r\n,{}";
    struct buffer binary = {0};
    const char *at = file->bytes;
    bool in_bytes = false;

    while (*(at += strspn(at, separators))) {
        char *end;
        unsigned long number = strtoul(at + (tolower((unsigned char)*at) == 'x'), &end, 16);
        uint32_t word = (uint32_t)number;
        uint8_t byte = (uint8_t)number;

        in_bytes = binary.size == 0 ? number == byte : in_bytes;
        if (!isxdigit((unsigned char)end[end > at ? -1 : 0]) || !strchr(separators, *end) ||
            number != (in_bytes ? byte : word))
            break;
        if (in_bytes)
            buffer_append(&binary, &byte, sizeof byte);
        else
            buffer_append(&binary, &word, sizeof word);
        at = end;
    }
    if (at == file->bytes + file->size && module_file_has_magic(&binary)) {
        buffer_free(file);
        *file = binary;
    } else {
        buffer_free(&binary);
    }
}

static bool is_terminal(const char *output)
{
    return strcmp(output, "-") == 0 && isatty(STDOUT_FILENO);
}

static bool disassemble(spvmill_context *ctx, const char *input, const struct buffer *file,
                        const char *output, unsigned flags)
{
    struct verdict verdict;
    spvmill_module module;
    spvmill_text text;

    if (!module_file_words(file, &module, &verdict)) {
        say("%s: error: %s [%s]", input_name(input), verdict.own.message, verdict.own.rule);
        return false;
    }
    verdict.status = spvmill_disassemble(ctx, module.words, module.word_count, flags, &text);
    diagnostics_print(input_name(input), ctx);
    if (verdict.status != SPVMILL_OK)
        return false;
    /* Anywhere else the strings keep their bytes, so that the text assembles to the module. */
    if (!is_terminal(output))
        return write_output(output, text.chars, text.length);
    print_listing(stdout, text.chars, text.length, flags & SPVMILL_DIS_COLOR);
    return true;
}

static enum exit_status dis_main(struct arguments *args)
{
    const char *input, *output = "-", *no_color = getenv("NO_COLOR");
    unsigned flags = 0;
    int color_option = -1;
    struct buffer file = {0};
    spvmill_context *ctx;
    bool ok;

    for (int option; (option = next_option(args)) >= 0;) {
        if (option == OUTPUT)
            output = args->value;
        else if (option == COLOR || option == NO_COLOR)
            color_option = option;
        flags |= option_flags[option];
    }
    input = only_input(args);
    spare_input(args, input, output);
    if (color_option < 0 ? is_terminal(output) && !(no_color && *no_color) : color_option == COLOR)
        flags |= SPVMILL_DIS_COLOR;
    ctx = allocated(spvmill_context_create());
    ok = read_input(input, &file);
    if (ok && !module_file_has_magic(&file))
        decode_hex_stream(&file);
    ok = ok && disassemble(ctx, input, &file, output, flags);
    buffer_free(&file);
    spvmill_context_destroy(ctx);
    return ok ? EXIT_OK : EXIT_NO_OUTPUT;
}

const struct command dis_command = {
    .name = "dis",
    .summary = "Disassemble a module, as spirv-dis does",
    .usage = "Usage: spvmill dis [OPTIONS] [IN]\n\n"
             "Prints a module as text. With no IN, or -, it reads stdin. The module may also be\n"
             "given as a list of words or bytes in hexadecimal.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_NONE,
    .main = dis_main,
};
