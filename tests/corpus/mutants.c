/* mutants.c: optimises changed copies of the corpus's modules, which no compiler would write. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/corpus.h"
#include "support/isolate.h"
#include "support/modules.h"
#include "support/mutate.h"

static const char usage[] =
    "usage: optimize-mutants [OPTIONS] -- FLAGS...\n"
    "Changes small corpus modules at random, and optimises the mutants that are still valid. Each\n"
    "is changed further. It fails if one crashes the optimiser, or gets no right output.\n"
    "  -n N        a sample of N modules (100)\n"
    "  -k N        changes to each (40)\n"
    "  -s SEED     of the sample and the changes (1)\n"
    "  -i          the invalid mutants too, with --skip-validation; only a crash is a fault there\n"
    "  -o FOLDER   write the mutants at fault to FOLDER";

enum { SECONDS_PER_MODULE = 30, MAX_MODULE_BYTES = 12 * 1024, MAX_MUTANT_WORDS = MAX_MODULE_BYTES };

/* What outlasts a crash. */
struct progress {
    uint32_t valid_count, invalid_count, fault_count;
    size_t word_count;
    uint32_t words[MAX_MUTANT_WORDS]; /* the mutant in hand */
};

struct trial {
    struct arena arena, scratch;
    uint32_t sample, changes, seed;
    bool with_invalid;
    const char *folder;
    spvmill_context *ctx;
    spvmill_options *options, *lenient_options;
    corpus_list entries;
    struct progress *progress;
};

static void report(void *user, uint32_t job, const char *fault)
{
    struct trial *t = user;
    uint32_t number = ++t->progress->fault_count;

    printf("%u: %s: %.*s\n", number, t->entries.at[job].path, (int)strcspn(fault, "\n"), fault);
    fflush(stdout);
    if (t->folder)
        write_module(arena_printf(&t->scratch, "%s/%u.spv", t->folder, number),
                     (spvmill_module){t->progress->words, t->progress->word_count});
}

/* Returns whether the mutant is fit to be changed further. */
static bool try_mutant(struct trial *t, uint32_t job, spvmill_module mutant)
{
    struct progress *progress = t->progress;
    spvmill_module output;

    progress->word_count = mutant.word_count;
    memcpy(progress->words, mutant.words, mutant.word_count * sizeof *mutant.words);
    spvmill_status status =
        spvmill_optimize(t->ctx, t->options, mutant.words, mutant.word_count, &output);
    if (status == SPVMILL_INVALID || status == SPVMILL_UNSUPPORTED) {
        if (t->with_invalid) {
            progress->invalid_count++;
            spvmill_optimize(t->ctx, t->lenient_options, mutant.words, mutant.word_count, &output);
        }
        return false;
    }
    progress->valid_count++;
    if (status != SPVMILL_OK)
        report(t, job, diagnostics_text(&t->scratch, t->ctx));
    return status == SPVMILL_OK;
}

static void run_module(void *user, uint32_t job)
{
    struct trial *t = user;
    struct random random = {(uint64_t)t->seed << 32 | job};
    struct index ix;

    arena_reset(&t->scratch);
    spvmill_module module = corpus_load(&t->scratch, t->ctx, &t->entries.at[job]);
    if (!module.words ||
        spvmill_validate(t->ctx, t->options, module.words, module.word_count) != SPVMILL_OK)
        return;
    index_build(&ix, &t->scratch, module.words, module.word_count);
    for (uint32_t n = 0; n < t->changes; n++) {
        u32vec words = mutate(&t->scratch, &ix, &random).words;

        if (words.count <= MAX_MUTANT_WORDS &&
            try_mutant(t, job, (spvmill_module){words.at, words.count}))
            index_build(&ix, &t->scratch, words.at, words.count);
    }
}

static void parse_option(struct trial *t, int option)
{
    /* clang-format off */
    switch (option) {
    case 'n': t->sample = must_parse_count(optarg); break;
    case 'k': t->changes = must_parse_count(optarg); break;
    case 's': t->seed = must_parse_count(optarg); break;
    case 'i': t->with_invalid = true; break;
    case 'o': t->folder = optarg; break;
    default: die("%s", usage);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    struct trial t = {.sample = 100, .changes = 40, .seed = 1};

    for (int option; (option = getopt(argc, argv, "+n:k:s:io:")) != -1;)
        parse_option(&t, option);
    if (optind == argc)
        die("%s", usage);
    corpus_list all = corpus_read(&t.arena);
    for (const struct corpus_entry *entry = all.at; entry < all.at + all.count; entry++)
        if (entry->valid && entry->byte_size <= MAX_MODULE_BYTES)
            VEC_PUSH(&t.arena, &t.entries, *entry);
    corpus_sample(&t.entries, t.sample, t.seed);

    const char *flags = join_strings(&t.arena, argv + optind, argc - optind);
    t.ctx = must_create_context();
    t.options = must_parse_options(flags);
    t.lenient_options = must_parse_options(arena_printf(&t.arena, "%s --skip-validation", flags));
    t.progress = isolate_shared_memory(sizeof *t.progress);
    isolate_run(
        &(struct isolated_jobs){t.entries.count, SECONDS_PER_MODULE, &t, run_module, report});
    printf("%u valid and %u invalid mutants, %u at fault\n", t.progress->valid_count,
           t.progress->invalid_count, t.progress->fault_count);

    spvmill_options_destroy(t.options);
    spvmill_options_destroy(t.lenient_options);
    spvmill_context_destroy(t.ctx);
    arena_destroy(&t.arena);
    arena_destroy(&t.scratch);
    return t.progress->fault_count || !t.progress->valid_count;
}
