/* module_input.c: reads, writes and mutates inputs that are flags and a module. */
#include "fuzz/fuzz.h"
#include "support/modules.h"
#include "support/mutate.h"

enum { MAX_FLAGS = 6, ATTEMPTS = 8 };

static spvmill_module module_of(struct arena *arena, struct bytes bytes)
{
    size_t byte_size = bytes.size & ~(sizeof(uint32_t) - 1);

    return (spvmill_module){arena_grow(arena, bytes.at, byte_size, byte_size),
                            byte_size / sizeof(uint32_t)};
}

static struct bytes bytes_of(spvmill_module module)
{
    return (struct bytes){(const char *)module.words, module.word_count * sizeof *module.words};
}

bool same_words(spvmill_module a, spvmill_module b, size_t first)
{
    return a.word_count == b.word_count &&
           memcmp(a.words + first, b.words + first, (a.word_count - first) * sizeof *a.words) == 0;
}

struct module_input module_input_read(struct arena *arena, struct bytes input)
{
    const char *end = memchr(input.at, '\n', input.size);
    size_t skipped = end ? (size_t)(end + 1 - input.at) : 0;
    struct text flags = {.arena = arena};

    text_append(&flags, input.at, skipped ? skipped - 1 : 0);
    return (struct module_input){
        text_string(&flags),
        module_of(arena, (struct bytes){input.at + skipped, input.size - skipped})};
}

struct bytes module_input_write(struct arena *arena, struct module_input input)
{
    struct text text = {.arena = arena};
    struct bytes module = bytes_of(input.module);

    text_add(&text, input.flags);
    text_add_char(&text, '\n');
    text_append(&text, module.at, module.size);
    return (struct bytes){text.chars.at, text.chars.count};
}

spvmill_options *module_input_options(struct fuzzer *f, const char *flags)
{
    string_list list = split_string(&f->arena, flags, "\t");
    spvmill_options *options = spvmill_options_create();

    if (!options)
        die("out of memory");
    for (uint32_t n = 0; n < list.count; n++)
        spvmill_options_add_flag(f->judge, options, list.at[n]);
    return options;
}

/* Flags */

static const spvmill_flag *any_flag(struct fuzzer *f)
{
    uint32_t count = 0;

    while (spvmill_flag_at(count))
        count++;
    return spvmill_flag_at(random_below(&f->random, count));
}

static bool is_taken(struct fuzzer *f, const char *flag)
{
    spvmill_options *options = module_input_options(f, "");
    bool taken = spvmill_options_add_flag(f->judge, options, flag) == SPVMILL_OK;

    spvmill_options_destroy(options);
    return taken;
}

const char *random_flag(struct fuzzer *f, bool for_optimizer)
{
    static const char *const values[] = {"0",          "1",
                                         "2",          "3",
                                         "5",          "40",
                                         "4294967295", "0.5",
                                         "0:0",        "0:1",
                                         "1:0",        "16:8",
                                         "0:0 0:1",    "0:1 1:0",
                                         "0=1",        "0=0,1=2",
                                         "1=true",     "add",
                                         "remove",     "S:std140",
                                         "S:scalar",   "simplify",
                                         "sweep",      "tidy",
                                         "promote",    "inline",
                                         "vulkan1.0",  "vulkan1.1",
                                         "vulkan1.3",  "vulkan",
                                         "opencl2.2",  "opengl4.5",
                                         "spv1.3",     "opencl1.2embedded"};

    for (;;) {
        const spvmill_flag *flag = any_flag(f);

        if (!for_optimizer && flag->kind != SPVMILL_FLAG_VALIDATOR)
            continue;
        if (!flag->value || (flag->value[0] == '[' && random_chance(&f->random, 50)))
            return flag->name;
        for (uint32_t n = 0; n < COUNT_OF(values); n++) {
            const char *whole =
                arena_printf(&f->arena, "%s=%s", flag->name, RANDOM_PICK(&f->random, values));

            if (is_taken(f, whole))
                return whole;
        }
    }
}

static const char *mutate_flags(struct fuzzer *f, const char *flags, bool for_optimizer)
{
    static const char *const common[] = {"-O", "-O", "-Os", "--fast-math", "--legalize-hlsl"};
    string_list list = split_string(&f->arena, random_chance(&f->random, 25) ? "" : flags, "\t");
    bool drops = list.count >= MAX_FLAGS || random_chance(&f->random, 30);
    uint32_t dropped = drops ? random_below(&f->random, list.count) : UINT32_MAX;
    uint32_t place = random_below(&f->random, list.count + 1);
    struct text text = {.arena = &f->arena};

    for (uint32_t n = 0; n <= list.count; n++) {
        if (n == place)
            text_printf(&text, "%s\t",
                        !random_chance(&f->random, 30) ? random_flag(f, for_optimizer)
                        : for_optimizer                ? RANDOM_PICK(&f->random, common)
                                                       : "--target-env=vulkan");
        if (n < list.count && n != dropped)
            text_printf(&text, "%s\t", list.at[n]);
    }
    text.chars.count--;
    return text_string(&text);
}

/* Modules */

static spvmill_module mutate_words(struct fuzzer *f, const struct index *ix, uint32_t code_percent)
{
    u32vec words =
        (random_chance(&f->random, code_percent) ? mutate_code : mutate)(&f->arena, ix, &f->random)
            .words;

    if (random_chance(&f->random, 2))
        words.at[1] = SPIRV_VERSION(random_below(&f->random, 7));
    return (spvmill_module){words.at, words.count};
}

static bool index_for_mutation(struct fuzzer *f, struct index *ix, spvmill_module module)
{
    return index_build(ix, &f->arena, module.words, module.word_count) && ix->inst_count > 1;
}

/* An instruction gains or loses a word, and the module stays framed. */
static spvmill_module resize_instruction(struct fuzzer *f, const struct index *ix)
{
    const struct index_inst *inst = &ix->insts[random_between(&f->random, 1, ix->inst_count - 1)];
    uint32_t end = inst->offset + inst->word_count;
    bool grows = inst->word_count == 1 || random_chance(&f->random, 60);
    u32vec words = {0};

    u32vec_append(&f->arena, &words, ix->words, grows ? end : end - 1);
    if (grows)
        u32vec_push(&f->arena, &words,
                    random_chance(&f->random, 50) ? ix->words[end - 1]
                                                  : random_below(&f->random, ix->bound));
    words.at[inst->offset] = (words.count - inst->offset) << SpvWordCountShift | inst->opcode;
    u32vec_append(&f->arena, &words, ix->words + end, ix->word_count - end);
    return (spvmill_module){words.at, words.count};
}

struct bytes mutate_any_module(struct fuzzer *f, struct bytes input)
{
    struct module_input parts = module_input_read(&f->arena, input);
    uint32_t choice = random_below(&f->random, 100);
    struct index ix;

    if (choice < 8)
        parts.flags = mutate_flags(f, parts.flags, false);
    else if (choice < 20 || !index_for_mutation(f, &ix, parts.module))
        parts.module = module_of(&f->arena, mutate_raw(f, bytes_of(parts.module)));
    else if (choice < 28)
        parts.module = resize_instruction(f, &ix);
    else
        parts.module = mutate_words(f, &ix, 25);
    return module_input_write(&f->arena, parts);
}

/* Unless the flags ask for none, the mutant is validated, and another is made if it fails. */
static spvmill_module valid_mutant(struct fuzzer *f, const struct index *ix, const char *flags)
{
    spvmill_options *options = module_input_options(f, flags);
    spvmill_module found = {ix->words, ix->word_count};

    for (uint32_t n = 0; n < ATTEMPTS && found.words == ix->words; n++) {
        spvmill_module mutant =
            random_chance(&f->random, 3) ? resize_instruction(f, ix) : mutate_words(f, ix, 45);

        if (strstr(flags, "--skip-validation") ||
            spvmill_validate(f->judge, options, mutant.words, mutant.word_count) == SPVMILL_OK)
            found = mutant;
    }
    spvmill_options_destroy(options);
    return found;
}

struct bytes mutate_valid_module(struct fuzzer *f, struct bytes input)
{
    struct module_input parts = module_input_read(&f->arena, input);
    struct index ix;

    if (random_chance(&f->random, 20) || !index_for_mutation(f, &ix, parts.module))
        parts.flags = mutate_flags(f, parts.flags, true);
    else
        parts.module = valid_mutant(f, &ix, parts.flags);
    return module_input_write(&f->arena, parts);
}
