/* library_rows.c: the benchmark's rows in which both sides are library calls. */
#include "bench/bench.h"
#include "support/modules.h"
#include "support/peer.h"

double peer_whole_job(struct bench *b, const void *flags, spvmill_module module)
{
    double start = cpu_seconds();

    peer_optimize(&b->scratch, flags, true, module);
    return cpu_seconds() - start;
}

double peer_validation(struct bench *b, const void *unused, spvmill_module module)
{
    double start = cpu_seconds();

    (void)unused;
    peer_validate(&b->scratch, NULL, module);
    return cpu_seconds() - start;
}

static double peer_passes(struct bench *b, const void *flags, spvmill_module module)
{
    double start = cpu_seconds();

    peer_optimize(&b->scratch, flags, false, module);
    return cpu_seconds() - start;
}

static double our_passes(struct bench *b, const void *options, spvmill_module module)
{
    spvmill_module output;
    double start = cpu_seconds();

    if (spvmill_optimize(b->ctx, options, module.words, module.word_count, &output) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    return cpu_seconds() - start;
}

struct totals {
    double ours, theirs;
    uint32_t count;
};

static struct totals add_up(const struct bench *b, const double *ours, const double *theirs)
{
    struct totals totals = {0};

    for (uint32_t n = 0; n < b->entries.count; n++)
        if (ours[n] > 0 && theirs[n] > 0) {
            totals.ours += ours[n];
            totals.theirs += theirs[n];
            totals.count++;
        }
    if (totals.count == 0)
        die("no module could be timed");
    return totals;
}

void row_library(struct bench *b)
{
    spvmill_options *options = must_parse_options("-O");

    if (spvmill_options_validate_elsewhere(b->ctx, options) != SPVMILL_OK)
        die("%s", diagnostics_text(&b->scratch, b->ctx));
    const double *theirs = measure_entries(b, peer_passes, "-O");
    const double *ours = measure_entries(b, our_passes, options);
    struct totals totals = add_up(b, ours, theirs);
    double *ratios = ARENA_NEW(&b->arena, double, totals.count);
    uint32_t count = 0, worst = 0;

    for (uint32_t n = 0; n < b->entries.count; n++)
        if (ours[n] > 0 && theirs[n] > 0) {
            ratios[count] = theirs[n] / ours[n];
            if (count == 0 || ratios[count] < theirs[worst] / ours[worst])
                worst = n;
            count++;
        }
    print_row("library -O", totals.ours, totals.theirs, 50, "CPU s, no validation, %u modules",
              count);
    print_row("  the median module", 1, median(ratios, count), 20, "relative");
    print_row("  the worst module", ours[worst], theirs[worst], 5, "%s", b->entries.at[worst].path);
    spvmill_options_destroy(options);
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

static void compare_calls(struct bench *b, const char *name, measure_module *our_call,
                          measure_module *peer_call)
{
    spvmill_options *options = must_parse_options("");
    const double *theirs = measure_entries(b, peer_call, NULL);
    struct totals totals = add_up(b, measure_entries(b, our_call, options), theirs);

    print_row(name, totals.ours, totals.theirs, 10, "CPU s, %u modules", totals.count);
    spvmill_options_destroy(options);
}

void row_text(struct bench *b)
{
    compare_calls(b, "as", our_assembly, peer_assembly);
    compare_calls(b, "dis", our_disassembly, peer_disassembly);
}
