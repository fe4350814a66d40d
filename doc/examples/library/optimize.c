/* optimize.c: optimises the module on stdin to stdout, with libspvmill.
 *
 *     cc optimize.c $(pkg-config --cflags --libs spvmill) -o optimize
 *     ./optimize --strip-debug <in.spv >out.spv
 */
#include <spvmill.h>
#include <stdio.h>

enum { MAX_WORDS = 1 << 22 };

static void print_message(void *stream, const spvmill_diagnostic *message)
{
    fprintf(stream, "%s [%s]\n", message->message, message->rule);
}

/* A pass of our own. One that changes the module points `module` at its new words. */
static const char *print_size(void *stream, spvmill_module *module)
{
    fprintf(stream, "%zu words after the recipe\n", module->word_count);
    return NULL;
}

static bool optimize(spvmill_context *ctx, const spvmill_options *options)
{
    static uint32_t words[MAX_WORDS];
    size_t word_count = fread(words, sizeof *words, MAX_WORDS, stdin);
    spvmill_module out;

    if (!feof(stdin)) {
        fputs("the input is too large, or cannot be read\n", stderr);
        return false;
    }
    spvmill_status status = spvmill_optimize(ctx, options, words, word_count, &out);
    return (status == SPVMILL_OK || status == SPVMILL_FALLBACK) &&
           fwrite(out.words, sizeof *out.words, out.word_count, stdout) == out.word_count &&
           fflush(stdout) == 0;
}

int main(int argc, char **argv)
{
    spvmill_context *ctx = spvmill_context_create();

    if (!ctx)
        return 1;
    spvmill_consume_messages(ctx, print_message, stderr);
    spvmill_options *options = spvmill_options_create_for(ctx, "vulkan1.3");
    bool ok =
        options &&
        spvmill_options_add_recipe(ctx, options, SPVMILL_RECIPE_PERFORMANCE, false) == SPVMILL_OK &&
        spvmill_options_add_own_pass(ctx, options, "print-size", print_size, stderr) ==
            SPVMILL_OK &&
        spvmill_options_add_flags(ctx, options, (const char *const *)argv + 1, (size_t)argc - 1) ==
            SPVMILL_OK &&
        optimize(ctx, options);

    spvmill_options_destroy(options);
    spvmill_context_destroy(ctx);
    return !ok;
}
