/* tally.c: adds up what the passes and the folding rules did over many modules. */
#include "support/tally.h"

#include <inttypes.h>
#include <stdio.h>

#include "support/files.h"
#include "support/isolate.h"

enum { MAX_ROWS = 4096 };

struct row {
    const char *name; /* static, so good in every process */
    uint32_t modules;
    int64_t amount; /* instructions removed, or hits */
    uint64_t nanoseconds;
};

struct rows {
    uint32_t count;
    struct row at[MAX_ROWS];
};

struct pass_tally {
    uint32_t module_count;
    struct rows passes, rules;
};

struct pass_tally *tally_create(void)
{
    return isolate_shared_memory(sizeof(struct pass_tally));
}

static void add_row(struct rows *rows, struct row row)
{
    uint32_t n = 0;

    while (n < rows->count && strcmp(rows->at[n].name, row.name) != 0)
        n++;
    if (n == MAX_ROWS)
        die("there are more than %d passes or rules", MAX_ROWS);
    rows->count += n == rows->count;
    rows->at[n].name = row.name;
    rows->at[n].modules += row.modules;
    rows->at[n].amount += row.amount;
    rows->at[n].nanoseconds += row.nanoseconds;
}

void tally_add(struct pass_tally *tally, const spvmill_statistics *statistics)
{
    tally->module_count++;
    for (size_t n = 0; n < statistics->pass_count; n++) {
        const spvmill_pass_statistics *pass = &statistics->passes[n];

        add_row(&tally->passes, (struct row){pass->name, pass->changed, pass->instructions_removed,
                                             pass->nanoseconds});
    }
    for (size_t n = 0; n < statistics->rule_count; n++)
        add_row(&tally->rules,
                (struct row){statistics->rules[n].name, 1, statistics->rules[n].hits, 0});
}

void tally_print_passes(const struct pass_tally *tally)
{
    printf("%-40s %16s %12s %10s\n", "pass", "modules changed", "removed", "ms");
    for (const struct row *row = tally->passes.at; row < tally->passes.at + tally->passes.count;
         row++)
        printf("%-40s %8u (%4.0f%%) %12" PRId64 " %10.1f\n", row->name, row->modules,
               100.0 * row->modules / tally->module_count, row->amount,
               (double)row->nanoseconds / 1e6);
}

void tally_print_rules(const struct pass_tally *tally)
{
    printf("%-40s %16s %12s\n", "rule", "modules", "hits");
    for (const struct row *row = tally->rules.at; row < tally->rules.at + tally->rules.count; row++)
        printf("%-40s %16u %12" PRId64 "\n", row->name, row->modules, row->amount);
}
