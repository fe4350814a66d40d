/* text_input.c: mutates text by its bytes, its tokens and its lines. */
#include "fuzz/fuzz.h"
#include "spirv/grammar.h"

struct bytes mutate_raw(struct fuzzer *f, struct bytes input)
{
    size_t capacity = input.size + 64;
    char *copy = arena_grow(&f->arena, input.at, input.size, capacity);

    return (struct bytes){copy, f->mutate_bytes(f, copy, input.size, capacity)};
}

/* A run of bytes that has none of the separators; it may be empty. */
static struct bytes choose_run(struct fuzzer *f, struct bytes input, const char *separators)
{
    size_t start = random_below(&f->random, (uint32_t)input.size + 1), end = start;

    while (start > 0 && !strchr(separators, input.at[start - 1]))
        start--;
    while (end < input.size && !strchr(separators, input.at[end]))
        end++;
    return (struct bytes){input.at + start, end - start};
}

/* A line or a token is replaced by another, or gets one in front. `word` is a token to try. */
static struct bytes mutate_text(struct fuzzer *f, struct bytes input, const char *blanks,
                                const char *word)
{
    uint32_t choice = random_below(&f->random, 100);
    const char *separators = choice < 20 ? "\n" : blanks;
    struct bytes old = choose_run(f, input, separators), put = choose_run(f, input, separators);
    struct text text = {.arena = &f->arena};

    if (choice >= 80)
        return mutate_raw(f, input);
    if (choice >= 40)
        put = (struct bytes){word, strlen(word)};
    text_append(&text, input.at, (size_t)(old.at - input.at));
    text_append(&text, put.at, put.size);
    if (random_chance(&f->random, 25)) {
        text_add_char(&text, *separators);
        old.size = 0;
    }
    text_append(&text, old.at + old.size, (size_t)(input.at + input.size - old.at) - old.size);
    return (struct bytes){text.chars.at, text.chars.count};
}

/* Of an instruction or an enumerant. */
static const char *grammar_word(struct fuzzer *f)
{
    for (;;) {
        const struct grammar_set *set =
            &grammar_sets[random_chance(&f->random, 70) ? SET_CORE
                                                        : random_below(&f->random, SET_COUNT)];
        const struct grammar_kind *kind = &grammar_kinds[random_below(&f->random, KIND_COUNT)];

        if (kind->name_count && random_chance(&f->random, 50))
            return kind->names[random_below(&f->random, kind->name_count)].name;
        if (set->name_count)
            return set->names[random_below(&f->random, set->name_count)].name;
    }
}

struct bytes mutate_assembly(struct fuzzer *f, struct bytes input)
{
    static const char *const words[] = {"0",
                                        "-0",
                                        "-1",
                                        "8",
                                        "16",
                                        "64",
                                        "128",
                                        "255",
                                        "65536",
                                        "4294967295",
                                        "4294967296",
                                        "-2147483649",
                                        "18446744073709551615",
                                        "0x7f",
                                        "-0x80",
                                        "010",
                                        "1.5",
                                        "1e39",
                                        "1e-400",
                                        "65520.0",
                                        "0x1p+128",
                                        "-0x1.8p+128",
                                        "0x1p-149",
                                        "0x1.ffcp+15",
                                        "!0",
                                        "!0x00020011",
                                        "!-1",
                                        "%0",
                                        "%4294967295",
                                        "%4194303",
                                        "%",
                                        "=",
                                        "|",
                                        ";",
                                        "\"",
                                        "\"\"",
                                        "\"a\\\"b\\\\\"",
                                        "\\",
                                        "\r\n",
                                        "\xEF\xBB\xBF",
                                        "; Version: 1.3\n",
                                        "OpUnknown(1, 2)",
                                        "\"GLSL.std.450\"",
                                        "\"OpenCL.std\"",
                                        "\"NonSemantic.X\""};

    return mutate_text(f, input, " \t\n|",
                       random_chance(&f->random, 50) ? RANDOM_PICK(&f->random, words)
                                                     : grammar_word(f));
}

struct bytes mutate_manifest(struct fuzzer *f, struct bytes input)
{
    static const char *const words[] = {"a.spv",
                                        "b.spv",
                                        "effects",
                                        "effects/c.spv",
                                        "effects\\\\",
                                        "./",
                                        "../",
                                        "/",
                                        "//",
                                        ".",
                                        "",
                                        "out",
                                        "loop",
                                        "flags.txt",
                                        "-Oconfig=flags.txt",
                                        "-Oconfig",
                                        "-Os",
                                        "--strict",
                                        "--keep-invalid",
                                        "--next-stage=b.spv",
                                        "input",
                                        "output",
                                        "flags",
                                        "inherit",
                                        "shaders",
                                        "null",
                                        "false",
                                        "1",
                                        "{}",
                                        "[]",
                                        "\"\"",
                                        "#",
                                        "\r",
                                        "\xEF\xBB\xBF",
                                        "\xFF\xFE",
                                        "\\ud800"};

    return mutate_text(f, input, random_chance(&f->random, 50) ? "\n\"" : ",:[]{}\n",
                       random_chance(&f->random, 80) ? RANDOM_PICK(&f->random, words)
                                                     : random_flag(f, true));
}
