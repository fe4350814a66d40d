/* compare.c: compares our verdicts with SPIRV-Tools' on the corpus, or on mutants of it. */
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

#include "spirv/env.h"
#include "support/corpus.h"
#include "support/isolate.h"
#include "support/memo.h"
#include "support/modules.h"
#include "support/mutate.h"

static const char usage[] =
    "usage: compare-verdicts [options] [ENV...]\n"
    "ENV is a target environment, or \"vulkan\" for one that takes each module. By default:\n"
    "spv1.6 and every Vulkan for the modules themselves; spv1.6 and vulkan for mutants.\n"
    "  -m N        N mutants of the valid modules in each environment\n"
    "  -k N        first try up to N other changes on each, and keep those that we find valid\n"
    "  -s SEED     the seed of the mutants (1)\n"
    "  -d FOLDER   the .spv files in FOLDER instead of the corpus\n"
    "  -e N        only every Nth module of the corpus\n"
    "  -b BYTES    only corpus files up to this size\n"
    "  -c FILE     remember the peer's verdicts in FILE\n"
    "  -w FOLDER   write the smallest example of each disagreement to FOLDER\n"
    "  -p PERCENT  succeed if this share of the verdicts agrees (100)";

struct source {
    const char *path;
    const struct env *vulkan; /* the oldest that takes it, or NULL */
    bool valid;
    spvmill_module module;
};

/* One module in one environment. */
struct question {
    const char *env, *origin;
    spvmill_module module;
};

/* A job holds one of the two crashes until it has got past that validator. */
enum outcome { WE_CRASHED, PEER_CRASHED, BOTH_ACCEPT, BOTH_REJECT, MISSED, REFUSED, OUTCOME_COUNT };

struct disagreement {
    size_t word_count;
    char cause[120], message[400];
};

/* Disagreements with the same cause, and the smallest of them. */
struct group {
    const struct disagreement *smallest;
    struct question example;
    uint32_t count;
};

struct comparison {
    struct arena arena, scratch;
    struct memo memo;
    spvmill_context *ctx;
    unsigned long mutant_count, drift, seed, stride, max_bytes;
    const char *folder, *examples;
    double percent;
    VEC(struct source) sources;
    VEC(struct group) groups;

    /* Of the environment at hand */
    const char *env;
    bool any_vulkan;
    u32vec usable;                      /* places in `sources` */
    uint8_t *outcomes;                  /* by job, shared */
    struct disagreement *disagreements; /* likewise */
};

static void list_corpus(struct comparison *c)
{
    corpus_list entries = corpus_read(&c->arena);

    for (unsigned long n = 0; n < entries.count; n += c->stride) {
        const struct corpus_entry *entry = &entries.at[n];

        if (entry->byte_size > c->max_bytes)
            continue;
        struct source source = {entry->path, entry->env ? env_find(entry->env) : NULL, entry->valid,
                                corpus_load(&c->arena, c->ctx, entry)};

        if (source.module.words)
            VEC_PUSH(&c->arena, &c->sources, source);
        else
            printf("left out, since it does not assemble: %s\n", source.path);
    }
}

/* Our first error, or NULL. */
static const spvmill_diagnostic *our_verdict(struct comparison *c, struct question question)
{
    spvmill_options *options =
        must_parse_options(arena_printf(&c->scratch, "--target-env=%s", question.env));
    spvmill_status status =
        spvmill_validate(c->ctx, options, question.module.words, question.module.word_count);
    size_t count;

    spvmill_options_destroy(options);
    return status == SPVMILL_OK ? NULL : spvmill_diagnostics(c->ctx, &count);
}

/* Our own verdicts say which are valid, since the peer may crash. */
static void list_folder(struct comparison *c)
{
    string_list paths = list_files(&c->arena, c->folder, ".spv");

    for (uint32_t n = 0; n < paths.count; n++) {
        struct source source = {.path = paths.at[n], .module = read_module(&c->arena, paths.at[n])};

        source.valid = !our_verdict(c, (struct question){env_default()->name, "", source.module});
        source.vulkan = source.valid ? env_oldest_vulkan(source.module.words[1]) : NULL;
        if (source.vulkan &&
            our_verdict(c, (struct question){source.vulkan->name, "", source.module}))
            source.vulkan = NULL;
        VEC_PUSH(&c->arena, &c->sources, source);
    }
}

/* The oldest Vulkan that takes a module, or half of the time any later one. */
static const char *pick_vulkan(struct random *random, const struct env *oldest)
{
    uint32_t count = (uint32_t)(env_find("vulkan") - oldest) + 1;

    return oldest[random_chance(random, 50) ? 0 : random_below(random, count)].name;
}

static struct mutant mutate_module(struct arena *arena, spvmill_module module,
                                   struct random *random)
{
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    return mutate(arena, &ix, random);
}

/* Without -k, a mutant depends only on the sources, the seed and its own number. */
static struct question make_question(struct comparison *c, struct arena *arena, uint32_t job)
{
    struct random random = {hash_mix(hash_mix(c->seed, c->any_vulkan), job)};
    uint32_t chosen = c->mutant_count ? random_below(&random, c->usable.count) : job;
    const struct source *source = &c->sources.at[c->usable.at[chosen]];
    struct question question = {c->any_vulkan ? source->vulkan->name : c->env, source->path,
                                source->module};

    if (!c->mutant_count)
        return question;
    if (c->any_vulkan)
        question.env = pick_vulkan(&random, source->vulkan);
    for (uint32_t tries = random_below(&random, (uint32_t)c->drift + 1); tries > 0; tries--) {
        u32vec words = mutate_module(arena, question.module, &random).words;
        struct question drifted = {question.env, source->path, {words.at, words.count}};

        if (!our_verdict(c, drifted))
            question = drifted;
    }
    struct mutant mutant = mutate_module(arena, question.module, &random);

    question.origin =
        arena_printf(arena, "%s, %s at word %u", source->path, mutant.change, mutant.word);
    question.module = (spvmill_module){mutant.words.at, mutant.words.count};
    return question;
}

/* The first line of a message of the peer's, without its numbers and quoted names. */
static const char *gist(struct arena *arena, const char *message)
{
    struct text text = {.arena = arena};

    for (const char *c = message; *c && *c != '|'; c++)
        if (c[0] == '[' && c[1] == '%' && strchr(c, ']'))
            c = strchr(c, ']');
        else if (!isdigit((unsigned char)*c))
            text_add_char(&text, *c);
    return text_string(&text);
}

static void run_job(void *user, uint32_t job)
{
    struct comparison *c = user;
    struct disagreement *found = &c->disagreements[job];

    arena_reset(&c->scratch);
    struct question question = make_question(c, &c->scratch, job);
    const spvmill_diagnostic *ours = our_verdict(c, question);

    c->outcomes[job] = PEER_CRASHED;
    const char *theirs = memo_validate(&c->memo, &c->scratch, question.env, question.module);

    if (!ours == !theirs) {
        c->outcomes[job] = ours ? BOTH_REJECT : BOTH_ACCEPT;
        return;
    }
    c->outcomes[job] = ours ? REFUSED : MISSED;
    found->word_count = question.module.word_count;
    snprintf(found->cause, sizeof found->cause, "%s: %s", ours ? "refused" : "missed",
             ours ? ours->rule : gist(&c->scratch, theirs));
    snprintf(found->message, sizeof found->message, "%s|  %s", ours ? ours->message : theirs,
             ours && ours->instruction ? ours->instruction : "");
}

static void lose_job(void *user, uint32_t job, const char *how)
{
    struct disagreement *found = &((struct comparison *)user)->disagreements[job];

    snprintf(found->cause, sizeof found->cause, "our validator %s", how);
}

static void add_to_group(struct comparison *c, uint32_t job)
{
    const struct disagreement *found = &c->disagreements[job];
    uint32_t n = 0;

    while (n < c->groups.count && strcmp(c->groups.at[n].smallest->cause, found->cause) != 0)
        n++;
    if (n == c->groups.count)
        VEC_PUSH(&c->arena, &c->groups, (struct group){0});
    struct group *group = &c->groups.at[n];

    if (group->count++ == 0 || found->word_count < group->smallest->word_count) {
        group->smallest = found;
        group->example = make_question(c, &c->arena, job);
    }
}

static int by_count(const void *a, const void *b)
{
    const struct group *left = a, *right = b;

    if (left->count != right->count)
        return left->count > right->count ? -1 : 1;
    return strcmp(left->smallest->cause, right->smallest->cause);
}

static void report_groups(struct comparison *c)
{
    if (c->groups.count)
        qsort(c->groups.at, c->groups.count, sizeof *c->groups.at, by_count);
    for (uint32_t n = 0; n < c->groups.count; n++) {
        const struct group *group = &c->groups.at[n];
        spvmill_module module = group->example.module;

        printf("#%u x%u %s\n    %s\n    %s, %s\n", n, group->count, group->smallest->cause,
               group->smallest->message, group->example.origin, group->example.env);
        if (c->examples)
            write_file(arena_printf(&c->scratch, "%s/%u.spv", c->examples, n), module.words,
                       module.word_count * sizeof *module.words);
    }
}

/* Older SPIRV-Headers cannot decode every valid module. */
static bool is_usable(struct comparison *c, const struct source *source)
{
    struct index ix;

    arena_reset(&c->scratch);
    if (c->any_vulkan && !source->vulkan)
        return false;
    if (!source->valid)
        return !c->mutant_count;
    return index_build(&ix, &c->scratch, source->module.words, source->module.word_count);
}

/* Returns whether enough verdicts agree. */
static bool compare_in(struct comparison *c, const char *env)
{
    uint32_t tally[OUTCOME_COUNT] = {0};

    c->env = env;
    c->any_vulkan = strcmp(env, "vulkan") == 0;
    c->usable.count = 0;
    for (uint32_t n = 0; n < c->sources.count; n++)
        if (is_usable(c, &c->sources.at[n]))
            u32vec_push(&c->arena, &c->usable, n);
    if (!c->usable.count || !env_find(env))
        die("there is nothing to compare in %s", env);
    uint32_t count = c->mutant_count ? (uint32_t)c->mutant_count : c->usable.count;

    c->outcomes = isolate_shared_memory(count);
    c->disagreements = isolate_shared_memory(count * sizeof *c->disagreements);
    isolate_run(&(struct isolated_jobs){count, 60, c, run_job, lose_job});
    for (uint32_t job = 0; job < count; job++) {
        tally[c->outcomes[job]]++;
        if (c->outcomes[job] == WE_CRASHED || c->outcomes[job] >= MISSED)
            add_to_group(c, job);
    }
    uint32_t agreed = tally[BOTH_ACCEPT] + tally[BOTH_REJECT], total = count - tally[PEER_CRASHED];

    printf("%s: %u of %u agree (%.3f%%): %u valid, %u invalid; %u missed, %u refused; "
           "we crashed on %u, the peer on %u more\n",
           env, agreed, total, 100.0 * agreed / total, tally[BOTH_ACCEPT], tally[BOTH_REJECT],
           tally[MISSED], tally[REFUSED], tally[WE_CRASHED], tally[PEER_CRASHED]);
    return total && !tally[WE_CRASHED] && 100.0 * agreed >= c->percent * total;
}

static unsigned long positive_argument(void)
{
    char *end;
    unsigned long number = strtoul(optarg, &end, 10);

    if (*end || !number)
        die("\"%s\" is not a positive number", optarg);
    return number;
}

static void parse_arguments(struct comparison *c, int argc, char **argv)
{
    for (int option; (option = getopt(argc, argv, "m:k:s:d:e:b:c:w:p:")) != -1;) {
        if (option == 'm')
            c->mutant_count = positive_argument();
        else if (option == 'k')
            c->drift = positive_argument();
        else if (option == 's')
            c->seed = positive_argument();
        else if (option == 'd')
            c->folder = optarg;
        else if (option == 'e')
            c->stride = positive_argument();
        else if (option == 'b')
            c->max_bytes = positive_argument();
        else if (option == 'c')
            memo_open(&c->memo, &c->arena, optarg);
        else if (option == 'w')
            c->examples = optarg;
        else if (option == 'p')
            c->percent = strtod(optarg, NULL);
        else
            die("%s", usage);
    }
}

int main(int argc, char **argv)
{
    struct comparison c = {.seed = 1, .stride = 1, .max_bytes = UINT32_MAX, .percent = 100};
    bool enough = true;

    c.ctx = must_create_context();
    parse_arguments(&c, argc, argv);
    (c.folder ? list_folder : list_corpus)(&c);
    string_list envs = {.at = argv + optind, .count = (uint32_t)(argc - optind)};

    if (!envs.count)
        envs = split_string(&c.arena,
                            c.mutant_count ? "spv1.6 vulkan"
                                           : "spv1.6 vulkan1.0 vulkan1.1 vulkan1.1spv1.4 "
                                             "vulkan1.2 vulkan1.3 vulkan1.4",
                            " ");
    for (uint32_t n = 0; n < envs.count; n++)
        enough &= compare_in(&c, envs.at[n]);
    report_groups(&c);
    spvmill_context_destroy(c.ctx);
    arena_destroy(&c.scratch);
    arena_destroy(&c.arena);
    return enough ? EXIT_SUCCESS : EXIT_FAILURE;
}
