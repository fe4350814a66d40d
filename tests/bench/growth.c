/* growth.c: the benchmark's check that time grows as the module does, on the shapes of
 * ../shared/tools/big-shaders and on our own. */
#include <stdio.h>
#include <stdlib.h>

#include "bench/bench.h"
#include "support/isolate.h"
#include "support/modules.h"

enum { FACTOR = 10, MOST_GROWTH = 12, SECONDS_PER_JOB = 60, TIMES_PER_ROUND = 2 };

static const char *const columns[] = {"val", "-O", "-Os"};

struct shape {
    struct bench *bench;
    spvmill_module modules[2]; /* at N, and at FACTOR times N */
};

/* The least of several runs, since small modules take well under a millisecond. */
static void time_column(void *user, uint32_t column)
{
    const struct shape *shape = user;
    struct bench *b = shape->bench;
    spvmill_options *options = must_parse_options(column ? columns[column] : "");
    spvmill_status status = SPVMILL_OK;
    double least[2] = {1e9, 1e9};

    for (uint32_t n = 0; n < 2 * TIMES_PER_ROUND * b->rounds && status == SPVMILL_OK; n++) {
        spvmill_module module = shape->modules[n % 2], output;
        double start = cpu_seconds();

        status = column
                     ? spvmill_optimize(b->ctx, options, module.words, module.word_count, &output)
                     : spvmill_validate(b->ctx, options, module.words, module.word_count);
        double seconds = cpu_seconds() - start;
        least[n % 2] = seconds < least[n % 2] ? seconds : least[n % 2];
    }
    if (status == SPVMILL_OK)
        printf(" %8.2f %8.2f %5.1fx%c", least[0] * 1e3, least[1] * 1e3, least[1] / least[0],
               least[1] > MOST_GROWTH * least[0] ? '!' : ' ');
    else
        printf(" %24s!", status_name(status));
    spvmill_options_destroy(options);
}

static void lose_column(void *user, uint32_t column, const char *how)
{
    (void)user, (void)column;
    printf(" %24s!", how);
}

static void time_shape(const char *name, struct shape *shape)
{
    printf("%-18s", name);
    isolate_run(&(struct isolated_jobs){COUNT_OF(columns), SECONDS_PER_JOB, shape, time_column,
                                        lose_column});
    printf("\n");
}

static string_list list_shapes(struct bench *b, const char *tool)
{
    const char *path = work_path(b, "shapes.txt");

    must_run(b, "sh\t-c\t\"$0\" --list >\"$1\"\t%s\t%s", tool, path);
    return split_string(&b->arena, read_file(&b->arena, path).chars, "\n");
}

void row_growth(struct bench *b)
{
    const char *tool = shared_path(&b->arena, "tools/big-shaders"), *path = work_path(b, "one.spv");
    string_list rows = list_shapes(b, tool);

    printf("\nCPU ms at N and at %d N, and their ratio, which should be at most %d\n%-18s", FACTOR,
           MOST_GROWTH, "");
    for (size_t n = 0; n < COUNT_OF(columns); n++)
        printf(" %24s ", columns[n]);
    printf("\n");
    for (uint32_t n = 0; n < rows.count; n++) {
        string_list cells = split_string(&b->arena, rows.at[n], "\t");
        struct shape shape = {.bench = b};

        if (cells.count < 2 || !strstr(cells.at[0], b->shape))
            continue;
        arena_reset(&b->scratch);
        for (uint32_t k = 0; k < 2; k++) {
            must_run(b, "env\tPATH=%s:%s\t%s\t%s\t%u\t%s", b->peer_programs, getenv("PATH"), tool,
                     cells.at[0], must_parse_count(cells.at[1]) * (k ? FACTOR : 1), path);
            shape.modules[k] = read_module(&b->scratch, path);
        }
        time_shape(cells.at[0], &shape);
    }
    for (uint32_t n = 0; shape_name(n) && !b->is_for_tuning; n++) {
        arena_reset(&b->scratch);
        if (strstr(shape_name(n), b->shape))
            time_shape(shape_name(n),
                       &(struct shape){b,
                                       {shape_module(&b->scratch, n, 100),
                                        shape_module(&b->scratch, n, 100 * FACTOR)}});
    }
}
