/* peer_text.c: on every corpus module, each of spvmill and SPIRV-Tools reads the other's text, and
 * both print and assemble the same. Also prints how their CPU times compare.
 *
 * usage: peer_text [STEP]    takes every STEP-th module; the default is a quick sample
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <spirv-tools/libspirv.h>

#include "spirv/as.h"
#include "spirv/grammar.h"
#include "support/modules.h"

enum tool { OURS, PEER, TOOL_COUNT };

struct comparison {
    struct arena arena;
    spvmill_context *ctx;
    spv_context peer;
    const char *path;
    unsigned modules, round_trips, failures;
    clock_t as_time[TOOL_COUNT], dis_time[TOOL_COUNT];
};

static void check(struct comparison *c, bool holds, const char *what)
{
    if (!holds && c->failures++ < 50)
        printf("%s: %s\n", c->path, what);
}

/* Both of these give an empty result for a failure. */
static spvmill_module assemble(struct comparison *c, enum tool tool, spvmill_text text,
                               bool preserve)
{
    spvmill_module module = {0};
    spv_binary binary = NULL;
    clock_t start = clock();

    if (tool == OURS)
        as_text(c->ctx, env_default(), text.chars, text.length,
                preserve ? SPVMILL_AS_PRESERVE_NUMERIC_IDS : 0, &module);
    else if (!spvTextToBinaryWithOptions(
                 c->peer, text.chars, text.length,
                 preserve ? SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS : 0, &binary, NULL))
        module = (spvmill_module){binary->code, binary->wordCount};
    c->as_time[tool] += clock() - start;
    if (module.words)
        module = copy_module(&c->arena, module);
    spvBinaryDestroy(binary);
    return module;
}

static spvmill_text disassemble(struct comparison *c, enum tool tool, spvmill_module module,
                                bool raw)
{
    spvmill_text text = {"", 0};
    spv_text printed = NULL;
    uint32_t options =
        SPV_BINARY_TO_TEXT_OPTION_INDENT | (raw ? 0 : SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES);
    clock_t start = clock();

    if (tool == OURS)
        spvmill_disassemble(c->ctx, module.words, module.word_count, raw ? SPVMILL_DIS_RAW_ID : 0,
                            &text);
    else if (!spvBinaryToText(c->peer, module.words, module.word_count, options, &printed, NULL))
        text = (spvmill_text){printed->str, printed->length};
    c->dis_time[tool] += clock() - start;
    text.chars = arena_grow(&c->arena, text.chars, text.length + 1, text.length + 1);
    spvTextDestroy(printed);
    return text;
}

static bool same_instructions(spvmill_module a, spvmill_module b)
{
    return a.word_count >= SPIRV_HEADER_WORDS && a.word_count == b.word_count &&
           memcmp(a.words + SPIRV_HEADER_WORDS, b.words + SPIRV_HEADER_WORDS,
                  (a.word_count - SPIRV_HEADER_WORDS) * 4) == 0;
}

/* The generator's line is left out: the peer's list of tools may be of another age than ours. */
static bool same_text(spvmill_text a, spvmill_text b)
{
    return a.length && strcmp(strstr(a.chars, "; Bound"), strstr(b.chars, "; Bound")) == 0;
}

static void compare_module(struct comparison *c, spvmill_module module)
{
    spvmill_text theirs = disassemble(c, PEER, module, true);
    spvmill_text ours = disassemble(c, OURS, module, true);

    c->modules++;
    if (!same_instructions(module, assemble(c, PEER, theirs, true)))
        return;
    c->round_trips++;
    check(c, same_instructions(module, assemble(c, OURS, theirs, true)), "we misread its text");
    check(c, same_text(ours, theirs) || same_instructions(module, assemble(c, PEER, ours, true)),
          "it misreads our text");

    theirs = disassemble(c, PEER, module, false);
    check(c, same_text(disassemble(c, OURS, module, false), theirs), "friendly texts differ");
    check(c, same_instructions(assemble(c, OURS, theirs, false), assemble(c, PEER, theirs, false)),
          "named ids are numbered differently");
}

static void compare_source(struct comparison *c, spvmill_text text)
{
    spvmill_module module = assemble(c, OURS, text, true);

    check(c, same_instructions(module, assemble(c, PEER, text, true)), "assembles differently");
    if (module.words)
        compare_module(c, module);
}

int main(int argc, char **argv)
{
    static struct arena lists;
    static struct comparison c;
    uint32_t step = argc > 1 && atoi(argv[1]) > 0 ? (uint32_t)atoi(argv[1]) : 37;
    const char *corpus = shared_path(&lists, "corpus");
    string_list binaries = list_files(&lists, corpus, ".spv");
    string_list sources = list_files(&lists, corpus, ".spvasm");

#ifndef HAVE_SPV_KHR_untyped_pointers
    puts("skipped: the corpus needs newer SPIRV-Headers");
    return EXIT_SKIPPED;
#endif
    c.ctx = must_create_context();
    c.peer = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    for (uint32_t i = 0; i < binaries.count + sources.count; i += step) {
        c.path = i < binaries.count ? binaries.at[i] : sources.at[i - binaries.count];
        if (i < binaries.count)
            compare_module(&c, read_module(&c.arena, c.path));
        else
            compare_source(&c, read_file(&c.arena, c.path));
        arena_reset(&c.arena);
    }
    printf("%u modules, %u that the peer's own round trip keeps, %u failures\n", c.modules,
           c.round_trips, c.failures);
    printf("the peer's CPU time over ours: as %.1f, dis %.1f\n",
           (double)c.as_time[PEER] / (double)c.as_time[OURS],
           (double)c.dis_time[PEER] / (double)c.dis_time[OURS]);
    spvContextDestroy(c.peer);
    spvmill_context_destroy(c.ctx);
    return c.failures || !c.round_trips;
}
