/* modules.c: short ways to call the library from tests. */
#include "support/modules.h"

spvmill_context *must_create_context(void)
{
    spvmill_context *ctx = spvmill_context_create();

    if (!ctx)
        die("out of memory");
    return ctx;
}

spvmill_options *must_parse_options(const char *flags)
{
    struct arena arena = {0};
    spvmill_context *ctx = must_create_context();
    spvmill_options *options = spvmill_options_create();
    string_list list = split_string(&arena, flags, " \t");

    if (!options)
        die("out of memory");
    for (uint32_t n = 0; n < list.count; n++)
        if (spvmill_options_add_flag(ctx, options, list.at[n]) != SPVMILL_OK)
            die("%s: %s", list.at[n], diagnostics_text(&arena, ctx));
    spvmill_context_destroy(ctx);
    arena_destroy(&arena);
    return options;
}

spvmill_module copy_module(struct arena *arena, spvmill_module module)
{
    size_t byte_size = module.word_count * sizeof *module.words;

    module.words = arena_grow(arena, module.words, byte_size, byte_size);
    return module;
}

spvmill_module must_optimize(struct arena *arena, const char *flags, spvmill_module module)
{
    spvmill_context *ctx = must_create_context();
    spvmill_options *options = must_parse_options(flags);

    if (spvmill_optimize(ctx, options, module.words, module.word_count, &module) != SPVMILL_OK)
        die("%s fails: %s", flags, diagnostics_text(arena, ctx));
    module = copy_module(arena, module);
    spvmill_options_destroy(options);
    spvmill_context_destroy(ctx);
    return module;
}

const char *status_name(spvmill_status status)
{
    static const char *const names[] = {
        [SPVMILL_OK] = "ok",
        [SPVMILL_FALLBACK] = "fallback",
        [SPVMILL_INVALID] = "invalid",
        [SPVMILL_UNSUPPORTED] = "unsupported",
        [SPVMILL_FAILED] = "failed",
        [SPVMILL_BAD_OPTION] = "bad option",
        [SPVMILL_NO_MEMORY] = "no memory",
    };

    return names[status];
}

char *diagnostics_text(struct arena *arena, const spvmill_context *ctx)
{
    struct text text = {.arena = arena};
    size_t count;
    const spvmill_diagnostic *list = spvmill_diagnostics(ctx, &count);

    for (size_t n = 0; n < count; n++) {
        if (list[n].line)
            text_printf(&text, "line %u: ", list[n].line);
        text_printf(&text, "%s [%s]\n", list[n].message, list[n].rule);
        if (list[n].instruction)
            text_printf(&text, "    %s\n", list[n].instruction);
    }
    return text_string(&text);
}
