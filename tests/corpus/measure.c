/* measure.c: optimises the corpus in-process, and reports faults and sizes beside spirv-opt's. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/corpus.h"
#include "support/isolate.h"
#include "support/modules.h"
#include "support/peer.h"
#include "support/tally.h"

static const char usage[] =
    "usage: measure-corpus [OPTIONS] -- FLAGS...\n"
    "Optimises the corpus's valid binaries. With --strip-debug it compares sizes with those of\n"
    "spirv-opt: bytes for -Os, otherwise instructions. It fails if a module gets no right output.\n"
    "  -m TEXT     only paths that contain TEXT\n"
    "  -l FILE     only the paths listed in FILE\n"
    "  -x FILE     not the paths listed in FILE\n"
    "  -r          only the raw set\n"
    "  -t          the valid modules of corpus/text too\n"
    "  -n N        a sample of N\n"
    "  -s SEED     of the sample (1)\n"
    "  -p          check each output with SPIRV-Tools' validator, in its input's environment\n"
    "  -w N        list the N worst modules (5)\n"
    "  -v          print what each pass did; twice, each folding rule too\n"
    "  -o FOLDER   write the modules to FOLDER/before and FOLDER/after\n"
    "  -T FILE     write the sizes to FILE, as a table\n"
    "  -B FILE     compare with such a table, instead of spirv-opt";

enum { SECONDS_PER_MODULE = 30, MAX_FAULTS_SHOWN = 25, WORSE_PERCENT = 5 };

/* The statuses come first. */
enum { CRASHED = SPVMILL_NO_MEMORY + 1, REJECTED, NOT_ASSEMBLED, OUTCOME_COUNT };

struct sizes {
    size_t instructions, bytes;
};

struct result {
    const struct corpus_entry *entry;
    unsigned outcome;
    struct sizes ours;
    size_t stripped_bytes;
    double size, yardstick; /* in the metric at hand; the second is 0 if there is none */
    char message[400];
};

struct measurement {
    struct arena arena, scratch;
    const char *substring, *only, *except, *folder, *table, *baseline;
    bool raw_only, with_text, ask_peer, in_bytes, stripped;
    uint32_t sample, seed, worst_count, verbosity;
    spvmill_context *ctx;
    spvmill_options *options, *strip_options;
    corpus_list entries;
    struct result *results;
    struct pass_tally *tally;
};

/* Finds a line that starts with the path, in a text that starts with a newline. */
static const char *find_line(struct measurement *m, const char *text, const char *path, char end)
{
    const char *needle = arena_printf(&m->scratch, "\n%s%c", path, end);
    const char *found = strstr(text, needle);

    return found ? found + strlen(needle) : NULL;
}

static const char *read_lines(struct measurement *m, const char *path)
{
    return arena_printf(&m->arena, "\n%s\n", read_file(&m->arena, path).chars);
}

static void choose_entries(struct measurement *m)
{
    corpus_list all = corpus_read(&m->arena);

    for (const struct corpus_entry *entry = all.at; entry < all.at + all.count; entry++)
        if (entry->valid && (m->with_text || !entry->is_text) && (entry->raw || !m->raw_only) &&
            strstr(entry->path, m->substring) &&
            (!m->only || find_line(m, m->only, entry->path, '\n')) &&
            (!m->except || !find_line(m, m->except, entry->path, '\n')))
            VEC_PUSH(&m->arena, &m->entries, *entry);
    corpus_sample(&m->entries, m->sample, m->seed);
    if (m->entries.count == 0)
        die("no module is chosen");
}

static void save(struct measurement *m, const char *side, const struct corpus_entry *entry,
                 spvmill_module module)
{
    if (m->folder)
        write_module(arena_printf(&m->scratch, "%s/%s/%s%s", m->folder, side, entry->path,
                                  entry->is_text ? ".spv" : ""),
                     module);
}

static void set_outcome(struct result *result, unsigned outcome, const char *message)
{
    result->outcome = outcome;
    snprintf(result->message, sizeof result->message, "%s", message);
}

static void run_module(void *user, uint32_t job)
{
    struct measurement *m = user;
    const struct corpus_entry *entry = &m->entries.at[job];
    struct result *result = &m->results[job];
    spvmill_module output;

    arena_reset(&m->scratch);
    spvmill_module input = corpus_load(&m->scratch, m->ctx, entry);
    if (!input.words) {
        set_outcome(result, NOT_ASSEMBLED, diagnostics_text(&m->scratch, m->ctx));
        return;
    }
    save(m, "before", entry, input);
    spvmill_status status =
        spvmill_optimize(m->ctx, m->options, input.words, input.word_count, &output);
    set_outcome(result, status, diagnostics_text(&m->scratch, m->ctx));
    if (!output.words)
        return;
    save(m, "after", entry, output);
    tally_add(m->tally, spvmill_last_statistics(m->ctx));
    result->ours = (struct sizes){spvmill_last_statistics(m->ctx)->instructions_out,
                                  output.word_count * sizeof *output.words};

    const char *objection = m->ask_peer ? peer_objection(&m->scratch, entry->env, output) : NULL;
    if (objection)
        set_outcome(result, REJECTED, objection);
    if (m->in_bytes && m->stripped &&
        spvmill_optimize(m->ctx, m->strip_options, input.words, input.word_count, &output) ==
            SPVMILL_OK)
        result->stripped_bytes = output.word_count * sizeof *output.words;
}

static void lose_module(void *user, uint32_t job, const char *how)
{
    set_outcome(&((struct measurement *)user)->results[job], CRASHED, how);
}

static const char *outcome_name(unsigned outcome)
{
    static const char *const names[] = {[CRASHED] = "crashed",
                                        [REJECTED] = "rejected by spirv-val",
                                        [NOT_ASSEMBLED] = "unreadable"};

    return outcome < CRASHED ? status_name((spvmill_status)outcome) : names[outcome];
}

static int by_input_size(const void *a, const void *b)
{
    const struct result *x = a, *y = b;

    return (x->entry->byte_size > y->entry->byte_size) -
           (x->entry->byte_size < y->entry->byte_size);
}

static int by_excess(const void *a, const void *b)
{
    const struct result *x = a, *y = b;
    double difference = (y->size - y->yardstick) - (x->size - x->yardstick);

    return (difference > 0) - (difference < 0);
}

static double ratio(const struct result *result)
{
    return result->yardstick > 0 ? result->size / result->yardstick : 0;
}

static int by_ratio(const void *a, const void *b)
{
    return (ratio(b) > ratio(a)) - (ratio(b) < ratio(a));
}

/* Returns how many there are. The smallest modules come first, being the easiest to read. */
static uint32_t report_faults(struct measurement *m)
{
    uint32_t counts[OUTCOME_COUNT] = {0}, fault_count = 0;

    qsort(m->results, m->entries.count, sizeof *m->results, by_input_size);
    for (const struct result *r = m->results; r < m->results + m->entries.count; r++) {
        counts[r->outcome]++;
        if (r->outcome != SPVMILL_OK && fault_count++ < MAX_FAULTS_SHOWN)
            printf("%s: %s: %s%s", r->entry->path, outcome_name(r->outcome), r->message,
                   *r->message && strchr(r->message, '\0')[-1] == '\n' ? "" : "\n");
    }
    printf("%u modules%s", m->entries.count, m->ask_peer ? ", checked by spirv-val" : "");
    for (unsigned outcome = 0; outcome < OUTCOME_COUNT; outcome++)
        if (counts[outcome])
            printf(", %u %s", counts[outcome], outcome_name(outcome));
    printf("\n");
    return fault_count;
}

static void set_sizes(struct measurement *m, struct result *result)
{
    struct sizes theirs = {result->entry->peer_instructions, result->entry->peer_bytes};

    if (m->baseline) {
        const char *row = find_line(m, m->baseline, result->entry->path, '\t');
        char *rest = "";

        theirs.instructions = row ? strtoul(row, &rest, 10) : 0;
        theirs.bytes = strtoul(rest, NULL, 10);
    }
    if (result->ours.bytes && theirs.bytes) {
        result->size = (double)(m->in_bytes ? result->ours.bytes : result->ours.instructions);
        result->yardstick = (double)(m->in_bytes ? theirs.bytes : theirs.instructions);
    }
}

static void report_set(const struct measurement *m, const char *name, bool raw, bool other)
{
    uint32_t count = 0, better = 0, worse = 0, much_worse = 0;
    double size = 0, yardstick = 0;

    for (const struct result *r = m->results; r < m->results + m->entries.count; r++)
        if (r->size + r->yardstick > 0 && (r->entry->raw ? raw : other)) {
            count++;
            size += r->size;
            yardstick += r->yardstick;
            better += r->size < r->yardstick;
            worse += r->size > r->yardstick;
            much_worse += r->size * 100 > r->yardstick * (100 + WORSE_PERCENT);
        }
    if (count)
        printf("%-12s %7u %10.0f %10.0f %7.4f %7u %7u %7u (%.1f%%)\n", name, count, size, yardstick,
               size / yardstick, better, worse, much_worse, 100.0 * much_worse / count);
}

static void report_worst(struct measurement *m, const char *title,
                         int (*order)(const void *, const void *))
{
    qsort(m->results, m->entries.count, sizeof *m->results, order);
    for (uint32_t n = 0; n < m->worst_count && n < m->entries.count; n++) {
        const struct result *r = &m->results[n];

        if (r->size > r->yardstick)
            printf("%-20s %10.0f %10.0f %7.3f %s\n", n ? "" : title, r->size, r->yardstick,
                   ratio(r), r->entry->path);
    }
}

static void report_growth(const struct measurement *m)
{
    uint32_t count = 0;

    for (const struct result *r = m->results; r < m->results + m->entries.count; r++)
        if (r->stripped_bytes && r->ours.bytes > r->stripped_bytes && count++ < m->worst_count)
            printf("%-20s %10zu %10zu %s\n", count > 1 ? "" : "grown", r->ours.bytes,
                   r->stripped_bytes, r->entry->path);
    printf("%u larger than with --strip-debug alone\n", count);
}

static void report_sizes(struct measurement *m)
{
    for (uint32_t n = 0; n < m->entries.count; n++)
        set_sizes(m, &m->results[n]);
    printf("%-12s %7s %10s %10s %7s %7s %7s  over %d%% worse\n",
           m->in_bytes ? "bytes" : "instructions", "modules", "spvmill",
           m->baseline ? "baseline" : "spirv-opt", "ratio", "better", "worse", WORSE_PERCENT);
    report_set(m, "raw", true, false);
    report_set(m, "others", false, true);
    report_set(m, "all", true, true);
    report_worst(m, "worst by difference", by_excess);
    report_worst(m, "worst by ratio", by_ratio);
    if (m->in_bytes && m->stripped)
        report_growth(m);
}

static void write_table(struct measurement *m)
{
    struct text text = {.arena = &m->arena};

    text_add(&text, "path\tinstructions\tbytes\toutcome\n");
    for (const struct result *r = m->results; r < m->results + m->entries.count; r++)
        text_printf(&text, "%s\t%zu\t%zu\t%s\n", r->entry->path, r->ours.instructions,
                    r->ours.bytes, outcome_name(r->outcome));
    write_file(m->table, text.chars.at, text.chars.count);
}

static void parse_option(struct measurement *m, int option)
{
    /* clang-format off */
    switch (option) {
    case 'm': m->substring = optarg; break;
    case 'l': m->only = read_lines(m, optarg); break;
    case 'x': m->except = read_lines(m, optarg); break;
    case 'r': m->raw_only = true; break;
    case 't': m->with_text = true; break;
    case 'n': m->sample = must_parse_count(optarg); break;
    case 's': m->seed = must_parse_count(optarg); break;
    case 'p': m->ask_peer = true; break;
    case 'w': m->worst_count = must_parse_count(optarg); break;
    case 'v': m->verbosity++; break;
    case 'o': m->folder = optarg; break;
    case 'T': m->table = optarg; break;
    case 'B': m->baseline = read_lines(m, optarg); break;
    default: die("%s", usage);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    struct measurement m = {.substring = "", .sample = UINT32_MAX, .seed = 1, .worst_count = 5};

    for (int option; (option = getopt(argc, argv, "+m:l:x:rtn:s:pw:vo:T:B:")) != -1;)
        parse_option(&m, option);
    if (optind == argc)
        die("%s", usage);
    if (m.ask_peer)
        peer_require();
    for (int n = optind; n < argc; n++) {
        m.in_bytes |= strcmp(argv[n], "-Os") == 0;
        m.stripped |= strcmp(argv[n], "--strip-debug") == 0;
    }
    choose_entries(&m);
    m.ctx = must_create_context();
    m.options = must_parse_options(join_strings(&m.arena, argv + optind, argc - optind));
    m.strip_options = m.in_bytes && m.stripped ? must_parse_options("--strip-debug") : NULL;
    m.tally = tally_create();
    m.results = isolate_shared_memory(m.entries.count * sizeof *m.results);
    for (uint32_t n = 0; n < m.entries.count; n++)
        m.results[n].entry = &m.entries.at[n];

    isolate_run(
        &(struct isolated_jobs){m.entries.count, SECONDS_PER_MODULE, &m, run_module, lose_module});
    if (m.table)
        write_table(&m);
    uint32_t fault_count = report_faults(&m);
    if (m.stripped || m.baseline)
        report_sizes(&m);
    if (m.verbosity > 0)
        tally_print_passes(m.tally);
    if (m.verbosity > 1)
        tally_print_rules(m.tally);

    spvmill_options_destroy(m.options);
    spvmill_options_destroy(m.strip_options);
    spvmill_context_destroy(m.ctx);
    arena_destroy(&m.arena);
    arena_destroy(&m.scratch);
    return fault_count ? EXIT_FAILURE : EXIT_SUCCESS;
}
