/* measure.c: reduces the corpus's invalid modules, and invalid mutants of its large ones.
 *
 * Usage: measure-reducer [MUTANTS [SEED [FOLDER]]]
 * It fails if a result breaks another rule first. Results that are large, or that spirv-val words
 * differently, are listed, and written to FOLDER with their inputs.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "options.h"
#include "support/corpus.h"
#include "support/modules.h"
#include "support/mutate.h"
#include "support/peer_val.h"

enum { LARGE_BYTES = 20000, TIMED_BYTES = 100000, DISAPPOINTING_BYTES = 1000 };

struct tally {
    u32vec sizes;
    uint32_t other_rule, judged_by_peer, same_for_peer, timed;
    double seconds, slowest; /* the latter for 100 KB, of the modules near that size or above */
};

struct bench {
    struct arena kept, arena;
    spvmill_context *ctx;
    spvmill_options *options;
    const char *folder;
    struct tally tally;
};

static const char *first_rule(struct bench *b, spvmill_module module)
{
    size_t count;

    if (spvmill_validate(b->ctx, b->options, module.words, module.word_count) == SPVMILL_OK)
        return NULL;
    return spvmill_diagnostics(b->ctx, &count)->rule;
}

/* The first line of spirv-val's message, without its words that hold ids, numbers or names. */
static const char *peer_kind(struct bench *b, spvmill_module module)
{
    const char *message = peer_validate_with(&b->arena, &b->options->val, module);

    if (!message)
        return NULL;
    string_list words = split_string(
        &b->arena, arena_printf(&b->arena, "%.*s", (int)strcspn(message, "\n"), message), " ");
    int count = 0;
    for (uint32_t i = 0; i < words.count; i++)
        if (!strpbrk(words.at[i], "0123456789%'\""))
            words.at[count++] = words.at[i];
    return join_strings(&b->arena, words.at, count);
}

static void keep(struct bench *b, spvmill_module input, spvmill_module result)
{
    if (!b->folder)
        return;
    write_module(arena_printf(&b->arena, "%s/%u.spv", b->folder, b->tally.sizes.count), input);
    write_module(arena_printf(&b->arena, "%s/%u.out", b->folder, b->tally.sizes.count), result);
}

static void reduce_one(struct bench *b, const char *name, spvmill_module input, const char *rule)
{
    struct tally *tally = &b->tally;
    spvmill_reduction reduction;
    clock_t start = clock();

    if (spvmill_reduce(b->ctx, b->options, &(spvmill_reducer){0}, input.words, input.word_count,
                       &reduction) != SPVMILL_OK)
        die("%s: %s", name, diagnostics_text(&b->arena, b->ctx));
    double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
    double share = (double)input.word_count * 4 / TIMED_BYTES;
    spvmill_module result = copy_module(&b->arena, reduction.module);
    const char *new_rule = first_rule(b, result);
    const char *before = peer_kind(b, input), *after = peer_kind(b, result);
    bool same = before && after && strcmp(before, after) == 0;

    u32vec_push(&b->kept, &tally->sizes, (uint32_t)result.word_count * 4);
    tally->other_rule += !new_rule || strcmp(rule, new_rule) != 0;
    tally->judged_by_peer += before != NULL;
    tally->same_for_peer += same;
    tally->seconds += seconds;
    tally->timed += share > 0.8;
    if (share > 0.8 && seconds / share > tally->slowest)
        tally->slowest = seconds / share;
    if ((before && !same) || VEC_LAST(&tally->sizes) > DISAPPOINTING_BYTES || seconds > 0.5) {
        printf("%u %s [%s]: %zu -> %u bytes, %.2f s\n", tally->sizes.count, name, rule,
               input.word_count * 4, VEC_LAST(&tally->sizes), seconds);
        if (before && !same)
            printf("    was: %s\n    now: %s\n", before, after ? after : "valid");
        keep(b, input, result);
    }
}

static int compare_sizes(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* Returns whether every result kept its rule, and starts a new tally. */
static bool report(struct bench *b, const char *title)
{
    struct tally tally = b->tally;
    const u32vec *sizes = &tally.sizes;

    b->tally = (struct tally){0};
    if (sizes->count == 0)
        return true;
    qsort(sizes->at, sizes->count, sizeof *sizes->at, compare_sizes);
    printf("%s: %u reduced, %u to another rule; spirv-val says the same of %u of %u\n"
           "    bytes: median %u, 90%% %u, most %u\n"
           "    CPU time: %.2f s in all; at most %.3f s for 100 KB, among %u of 80 KB or more\n",
           title, sizes->count, tally.other_rule, tally.same_for_peer, tally.judged_by_peer,
           sizes->at[sizes->count / 2], sizes->at[sizes->count * 9 / 10], VEC_LAST(sizes),
           tally.seconds, tally.slowest, tally.timed);
    return tally.other_rule == 0;
}

static void reduce_mutant(struct bench *b, const struct corpus_entry *entry, struct random *random)
{
    spvmill_module module = corpus_load(&b->arena, b->ctx, entry);
    struct index ix;

    if (first_rule(b, module) || !index_build(&ix, &b->arena, module.words, module.word_count))
        return;
    struct mutant mutant = mutate(&b->arena, &ix, random);
    module = (spvmill_module){mutant.words.at, mutant.words.count};
    const char *rule = first_rule(b, module);
    if (rule)
        reduce_one(b, arena_printf(&b->arena, "%s (%s)", entry->path, mutant.change), module, rule);
}

int main(int argc, char **argv)
{
    struct bench b = {.ctx = must_create_context(),
                      .options = must_parse_options(""),
                      .folder = argc > 3 ? argv[3] : NULL};
    uint32_t mutant_count = argc > 1 ? must_parse_count(argv[1]) : 1000;
    struct random random = {argc > 2 ? must_parse_count(argv[2]) : 1};
    corpus_list corpus = corpus_read(&b.kept);
    u32vec large = {0};

    for (uint32_t i = 0; i < corpus.count; i++) {
        const struct corpus_entry *entry = &corpus.at[i];

        if (entry->valid && !entry->is_text && entry->byte_size >= LARGE_BYTES)
            u32vec_push(&b.kept, &large, i);
        if (entry->valid)
            continue;
        spvmill_module module = corpus_load(&b.arena, b.ctx, entry);
        const char *rule = first_rule(&b, module);
        if (rule)
            reduce_one(&b, entry->path, module, rule);
        arena_reset(&b.arena);
    }
    bool ok = report(&b, "invalid modules");
    b.folder = b.folder ? arena_printf(&b.kept, "%s/mutants", b.folder) : NULL;
    while (large.count > 0 && b.tally.sizes.count < mutant_count) {
        reduce_mutant(&b, &corpus.at[large.at[random_below(&random, large.count)]], &random);
        arena_reset(&b.arena);
    }
    ok &= report(&b, "mutants");
    spvmill_options_destroy(b.options);
    spvmill_context_destroy(b.ctx);
    arena_destroy(&b.arena);
    arena_destroy(&b.kept);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
