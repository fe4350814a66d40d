/* seeds.c: the inputs that fuzzing starts from. */
#include "fuzz/fuzz.h"
#include "generator/generate.h"
#include "runner/script.h"
#include "support/modules.h"

enum { PROGRAM_COUNT = 60 };

struct sowing {
    struct arena *arena;
    struct fuzzer f;
    const struct fuzz_target *target;
    input_list seeds;
};

static void add_bytes(struct sowing *s, struct bytes seed)
{
    if (seed.size > s->target->max_byte_size)
        return;
    seed.at = arena_grow(s->arena, seed.at, seed.size, seed.size);
    VEC_PUSH(s->arena, &s->seeds, seed);
}

static void add_module(struct sowing *s, const char *flags, spvmill_module module)
{
    spvmill_text text;

    if (s->target->form == FORM_MODULE)
        add_bytes(s, module_input_write(&s->f.arena, (struct module_input){flags, module}));
    else if (module.word_count * sizeof *module.words < s->target->max_byte_size &&
             spvmill_disassemble(s->f.ctx, module.words, module.word_count, SPVMILL_DIS_NO_INDENT,
                                 &text) == SPVMILL_OK)
        add_bytes(s, (struct bytes){text.chars, text.length});
}

/* Older SPIRV-Headers cannot assemble them all. */
static void add_assembly(struct sowing *s, const char *flags, const char *text)
{
    spvmill_options *options = module_input_options(&s->f, flags);
    spvmill_module module;

    if (spvmill_assemble(s->f.ctx, options, text, strlen(text), 0, &module) == SPVMILL_OK)
        add_module(s, flags, module);
    spvmill_options_destroy(options);
}

static void add_pass_tests(struct sowing *s, const char *path)
{
    struct arena *arena = &s->f.arena;
    struct script script = script_read(arena, read_file(arena, path).chars);

    for (uint32_t n = 0; n < script.cases.count; n++) {
        const struct script_case *test = &script.cases.at[n];
        struct text flags = {.arena = arena};

        if (!test->runs.count || test->runs.at[0].must_fail)
            continue;
        for (uint32_t i = 0; i < test->runs.at[0].flags.count; i++)
            text_printf(&flags, i ? "\t%s" : "%s", test->runs.at[0].flags.at[i]);
        add_assembly(s, text_string(&flags), test->assembly);
    }
}

static void add_program(struct sowing *s, uint32_t seed)
{
    const struct program *program = generate_program(
        &s->f.arena, (struct program_request){.seed = seed, .size = 2, .loop_rich = seed % 2});

    add_assembly(s, arena_printf(&s->f.arena, "--target-env=%s\t-O", program->env), program->text);
}

input_list fuzz_seeds(struct arena *arena, const struct fuzz_target *target, char *const *folders,
                      size_t folder_count)
{
    struct sowing s = {.arena = arena, .target = target};

    if (target->form == FORM_MANIFEST) {
        for (const char *const *text = manifest_seeds; *text; text++)
            add_bytes(&s, (struct bytes){*text, strlen(*text)});
        return s.seeds;
    }
    fuzzer_open(&s.f);
    string_list paths = list_files(arena, source_path(arena, "tests/passes"), ".spvasm");
    for (uint32_t n = 0; n < paths.count; n++, arena_reset(&s.f.arena))
        add_pass_tests(&s, paths.at[n]);
    for (uint32_t seed = 1; seed <= PROGRAM_COUNT; seed++, arena_reset(&s.f.arena))
        add_program(&s, seed);
    for (size_t i = 0; i < folder_count; i++) {
        paths = list_files(arena, folders[i], ".spv");
        for (uint32_t n = 0; n < paths.count; n++, arena_reset(&s.f.arena))
            add_module(&s, n % 3 ? "-O" : "-Os", read_module(&s.f.arena, paths.at[n]));
    }
    fuzzer_close(&s.f);
    return s.seeds;
}
