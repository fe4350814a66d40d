/* library_rows.c: the benchmark's rows in which both sides are library calls. */
#include "bench/bench.h"
#include "support/modules.h"
#include "support/peer.h"

enum { TIMES_OF_A_SUSPECT = 5 };

double peer_validation(struct bench *b, const void *how, spvmill_module module)
{
    double start = cpu_seconds();

    (void)how;
    return peer_validate(&b->scratch, NULL, module) ? 0 : cpu_seconds() - start;
}

/* `how` is the flags. Where the peer gives up, the time until then counts. */
double peer_passes(struct bench *b, const void *how, spvmill_module module)
{
    double start = cpu_seconds();

    peer_optimize(&b->scratch, how, false, module);
    return cpu_seconds() - start;
}

/* `how` is the options. */
double our_passes(struct bench *b, const void *how, spvmill_module module)
{
    spvmill_module output;
    double start = cpu_seconds();

    if (spvmill_optimize(b->ctx, how, module.words, module.word_count, &output) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    return cpu_seconds() - start;
}

spvmill_options *unchecked_options(struct bench *b, const char *flags)
{
    spvmill_options *options = must_parse_options(flags);

    if (spvmill_options_validate_elsewhere(b->ctx, options) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    return options;
}

/* By input: 0 unless both sides have a time. */
static double *ratios_of(struct bench *b, const struct side *ours, const struct side *theirs)
{
    double *ratios = ARENA_NEW(&b->arena, double, b->inputs.count);

    for (uint32_t n = 0; n < b->inputs.count; n++)
        ratios[n] = ours->seconds[n] > 0 ? theirs->seconds[n] / ours->seconds[n] : 0;
    return ratios;
}

static void print_totals(struct bench *b, const char *name, const struct side *ours,
                         const struct side *theirs, double target, const char *note)
{
    struct score score = {0};

    for (uint32_t n = 0; n < b->inputs.count; n++)
        if (ours->seconds[n] > 0 && theirs->seconds[n] > 0)
            score_add(&score, &b->inputs.at[n], ours->seconds[n], theirs->seconds[n]);
    print_score(name, &score, target, note);
}

static void print_median(struct bench *b, const double *ratios, enum part part, const char *name)
{
    double *chosen = ARENA_NEW(&b->arena, double, b->inputs.count);
    uint32_t count = 0;

    for (uint32_t n = 0; n < b->inputs.count; n++)
        if (ratios[n] > 0 && b->inputs.at[n].is_in[part])
            chosen[count++] = ratios[n];
    if (count > 0)
        print_row(name, 1, median(chosen, count), 20, "relative, of %u modules", count);
}

/* Among thousands of short times, the worst is that of some interruption. So the lowest ratios are
 * measured again, until the lowest of all is one that has been. */
static void print_worst(struct bench *b, const struct side *ours, const struct side *theirs,
                        enum part part, const char *name)
{
    double *ratios = ratios_of(b, ours, theirs);
    bool *is_confirmed = ARENA_ZERO(&b->arena, bool, b->inputs.count);

    for (;;) {
        double times[2][TIMES_OF_A_SUSPECT];
        uint32_t worst = UINT32_MAX;

        for (uint32_t n = 0; n < b->inputs.count; n++)
            if (ratios[n] > 0 && b->inputs.at[n].is_in[part] &&
                (worst == UINT32_MAX || ratios[n] < ratios[worst]))
                worst = n;
        if (worst == UINT32_MAX)
            return;
        const struct input *input = &b->inputs.at[worst];
        if (is_confirmed[worst]) {
            print_row(name, 1, ratios[worst], 5, "relative, %s", input->name);
            return;
        }
        arena_reset(&b->scratch);
        for (uint32_t n = 0; n < TIMES_OF_A_SUSPECT; n++)
            times[0][n] = theirs->call(b, theirs->how, input->module);
        for (uint32_t n = 0; n < TIMES_OF_A_SUSPECT; n++)
            times[1][n] = ours->call(b, ours->how, input->module);
        ratios[worst] = median(times[0], TIMES_OF_A_SUSPECT) / median(times[1], TIMES_OF_A_SUSPECT);
        is_confirmed[worst] = true;
    }
}

void print_library(struct bench *b, const struct side *ours, const struct side *theirs)
{
    const double *ratios = ratios_of(b, ours, theirs);

    print_totals(b, "library -O", ours, theirs, 50, "CPU s, no validation");
    print_median(b, ratios, PART_ALL, "  the median module");
    print_median(b, ratios, PART_HELD_ASIDE, "  the median held aside");
    print_worst(b, ours, theirs, PART_ALL, "  the worst module");
    print_worst(b, ours, theirs, PART_OWN, "  the worst own shape");
}

static double peer_disassembly(struct bench *b, const void *unused, spvmill_module module)
{
    double start = cpu_seconds();

    (void)b, (void)unused;
    return peer_disassemble(module) ? cpu_seconds() - start : 0;
}

static spvmill_text disassemble(struct bench *b, spvmill_module module)
{
    spvmill_text text;

    if (spvmill_disassemble(b->ctx, module.words, module.word_count, 0, &text) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    return text;
}

static double our_disassembly(struct bench *b, const void *unused, spvmill_module module)
{
    double start = cpu_seconds();

    (void)unused;
    disassemble(b, module);
    return cpu_seconds() - start;
}

static double peer_assembly(struct bench *b, const void *unused, spvmill_module module)
{
    spvmill_text text = disassemble(b, module);
    double start = cpu_seconds();

    (void)unused;
    return peer_assemble(NULL, text) ? cpu_seconds() - start : 0;
}

static double our_assembly(struct bench *b, const void *options, spvmill_module module)
{
    spvmill_text text = disassemble(b, module);
    const char *chars = arena_grow(&b->scratch, text.chars, text.length, text.length);
    double start = cpu_seconds();

    if (spvmill_assemble(b->ctx, options, chars, text.length, 0, &module) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    return cpu_seconds() - start;
}

void row_text(struct bench *b)
{
    spvmill_options *options = must_parse_options("");
    const struct side sides[] = {
        make_side(b, our_assembly, options),
        make_side(b, peer_assembly, NULL),
        make_side(b, our_disassembly, NULL),
        make_side(b, peer_disassembly, NULL),
    };

    for (uint32_t round = 0; round < b->rounds; round++)
        take_turns(b, sides, COUNT_OF(sides), round);
    print_totals(b, "as", &sides[0], &sides[1], 10, "CPU s");
    print_totals(b, "dis", &sides[2], &sides[3], 10, "CPU s");
    spvmill_options_destroy(options);
}
