/* compare.c: the options of compare-flags, which runs flags alone beside spirv-opt's. */
#include <stdlib.h>
#include <unistd.h>

#include "flags/trial.h"
#include "support/flag_table.h"
#include "support/modules.h"

static const char usage[] =
    "usage: compare-flags [OPTIONS] FLAG...\n"
    "Runs each flag alone on the corpus's valid modules, in spvmill and in spirv-opt. Reports our\n"
    "crashes, fallbacks, errors and invalid results, and how often each side has the flag's own\n"
    "effect. A FLAG is a name or a kind in flags.tsv, or NAME=VALUE in place of its example.\n"
    "  -n N        a sample of N modules\n"
    "  -s SEED     of the sample (1)\n"
    "  -m TEXT     only paths that contain TEXT\n"
    "  -b BYTES    only files of at most this size\n"
    "  -i INPUT    raw, ssa, or flags with which spirv-opt makes the input; else the table's\n"
    "  -c FILE     where the peer's results are remembered (peer-results)\n"
    "  -P PROGRAM  spirv-opt 2023.1, for the flags that only it has (/usr/bin/spirv-opt)\n"
    "  -p PERCENT  the least share of the peer's effects that we must have too (95)\n"
    "  -l N        list the N smallest modules where we miss the effect, or have less of it (0)\n"
    "  -o FOLDER   save all such modules, and those with errors, in "
    "FOLDER/FLAG/{before,ours,peer}\n"
    "  -a          instead save all that we change, as for same-result";

struct choices {
    uint32_t sample, seed, most_bytes;
    const char *substring, *input, *memo, *old_peer;
};

static const char *preparation_for(const struct choices *choices, const struct flag_row *row,
                                   const struct effect *effect)
{
    static const char to_ssa[] = TO_SSA_FORM;

    if (!choices->input && effect && effect->preparation)
        return effect->preparation;
    if (!choices->input)
        return row->wants_ssa ? to_ssa : NULL;
    if (strcmp(choices->input, "raw") == 0)
        return NULL;
    return strcmp(choices->input, "ssa") == 0 ? to_ssa : choices->input;
}

static void add_subject(struct comparison *c, const struct choices *choices,
                        const struct flag_row *row, const char *given)
{
    const struct effect *effect = effect_find(row->name);
    struct subject subject = {
        .name = given ? given : row->name,
        .flags = given                     ? arena_printf(&c->arena, "--%s", given)
                 : effect && effect->flags ? effect->flags
                                           : row->example,
        .preparation = preparation_for(choices, row, effect),
        .program = row->needs_old_peer ? choices->old_peer : NULL,
        .effect = effect,
    };

    subject.options = must_parse_options(subject.flags);
    if (effect && effect->our_settings)
        subject.second_try = must_parse_options(
            arena_printf(&c->arena, "%s %s", effect->our_settings, subject.flags));
    VEC_PUSH(&c->arena, &c->subjects, subject);
}

static void choose_subjects(struct comparison *c, const struct choices *choices, const char *word)
{
    flag_table table = flag_table_read(&c->arena);
    uint32_t count = c->subjects.count;
    size_t length = strcspn(word, "=");

    for (const struct flag_row *row = table.at; row < table.at + table.count; row++)
        if (strcmp(row->kind, word) == 0 ||
            (strncmp(row->name, word, length) == 0 && !row->name[length]))
            add_subject(c, choices, row, word[length] ? word : NULL);
    if (c->subjects.count == count)
        die("flags.tsv has no flag or kind %s", word);
}

static int compare_sizes(const void *a, const void *b)
{
    const struct corpus_entry *x = a, *y = b;

    return x->byte_size != y->byte_size ? (x->byte_size > y->byte_size ? 1 : -1)
                                        : strcmp(x->path, y->path);
}

/* Old SPIRV-Headers cannot describe some modules. */
static bool is_supported(struct comparison *c, const struct corpus_entry *entry)
{
    arena_reset(&c->scratch);
    spvmill_module module = corpus_load(&c->scratch, c->ctx, entry);

    return module.word_count && spvmill_validate(c->ctx, c->plain, module.words,
                                                 module.word_count) != SPVMILL_UNSUPPORTED;
}

static void choose_entries(struct comparison *c, const struct choices *choices)
{
    corpus_list all = corpus_read(&c->arena), chosen = {0};

    for (const struct corpus_entry *entry = all.at; entry < all.at + all.count; entry++)
        if (entry->valid && entry->byte_size <= choices->most_bytes &&
            strstr(entry->path, choices->substring))
            VEC_PUSH(&c->arena, &chosen, *entry);
    corpus_sample(&chosen, choices->sample, choices->seed);
    for (uint32_t n = 0; n < chosen.count; n++)
        if (is_supported(c, &chosen.at[n]))
            VEC_PUSH(&c->arena, &c->entries, chosen.at[n]);
    if (c->entries.count == 0)
        die("there is no such module");
    qsort(c->entries.at, c->entries.count, sizeof *c->entries.at, compare_sizes);
}

static void parse_options(struct comparison *c, int argc, char **argv)
{
    struct choices choices = {.sample = UINT32_MAX,
                              .seed = 1,
                              .most_bytes = UINT32_MAX,
                              .substring = "",
                              .memo = "peer-results",
                              .old_peer = "/usr/bin/spirv-opt"};

    for (int option; (option = getopt(argc, argv, "n:s:m:b:i:c:P:p:l:o:a")) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'n': choices.sample = must_parse_count(optarg); break;
        case 's': choices.seed = must_parse_count(optarg); break;
        case 'm': choices.substring = optarg; break;
        case 'b': choices.most_bytes = must_parse_count(optarg); break;
        case 'i': choices.input = optarg; break;
        case 'c': choices.memo = optarg; break;
        case 'P': choices.old_peer = optarg; break;
        case 'p': c->least_share = must_parse_count(optarg); break;
        case 'l': c->list_length = must_parse_count(optarg); break;
        case 'o': c->folder = optarg; break;
        case 'a': c->saves_all = true; break;
        default: die("%s", usage);
        }
        /* clang-format on */
    }
    if (optind == argc)
        die("%s", usage);
    for (int n = optind; n < argc; n++)
        choose_subjects(c, &choices, argv[n]);
    choose_entries(c, &choices);
    memo_open(&c->memo, &c->arena, choices.memo);
}

int main(int argc, char **argv)
{
    struct comparison c = {
        .ctx = must_create_context(), .plain = must_parse_options(""), .least_share = 95};

    parse_options(&c, argc, argv);
    run_trials(&c);
    bool is_well = report(&c);

    for (uint32_t n = 0; n < c.subjects.count; n++) {
        spvmill_options_destroy(c.subjects.at[n].options);
        spvmill_options_destroy(c.subjects.at[n].second_try);
    }
    spvmill_options_destroy(c.plain);
    spvmill_context_destroy(c.ctx);
    arena_destroy(&c.arena);
    arena_destroy(&c.scratch);
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
