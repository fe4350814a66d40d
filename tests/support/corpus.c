/* corpus.c: reads the corpus's two tables, and its modules. */
#include "support/corpus.h"

#include <stdlib.h>

#include "support/modules.h"
#include "support/random.h"

enum index_column { PATH, BYTES, SPIRV_VERSION, PRODUCER, ENV, VALID, INDEX_COLUMNS };
enum peer_column { PEER_PATH, RAW, INSTRUCTIONS, PEER_BYTES, PEER_COLUMNS };

static string_list read_rows(struct arena *arena, const char *path)
{
    return split_string(arena, read_file(arena, shared_path(arena, path)).chars, "\n");
}

static char **split_row(struct arena *arena, const char *row, uint32_t column_count)
{
    string_list cells = split_string(arena, row, "\t");

    if (cells.count < column_count)
        die("a row of the corpus's tables is too short: %s", row);
    return cells.at;
}

corpus_list corpus_read(struct arena *arena)
{
    string_list rows = read_rows(arena, "corpus/index.tsv");
    string_list peer_rows = read_rows(arena, "corpus/spirv-opt.tsv");
    corpus_list list = {0};

    for (uint32_t n = 1, peer_n = 1; n < rows.count; n++) {
        char **row = split_row(arena, rows.at[n], INDEX_COLUMNS);
        struct corpus_entry entry = {
            .path = row[PATH],
            .version = row[SPIRV_VERSION],
            .env = strstr(row[ENV], "vulkan") ? row[ENV] : NULL,
            .byte_size = strtoul(row[BYTES], NULL, 10),
            .valid = strcmp(row[VALID], "yes") == 0,
            .is_text = strncmp(row[PATH], "text/", strlen("text/")) == 0,
        };

        if (entry.valid && !entry.is_text) {
            row = split_row(arena, peer_n < peer_rows.count ? peer_rows.at[peer_n++] : "",
                            PEER_COLUMNS);
            if (strcmp(row[PEER_PATH], entry.path) != 0)
                die("the corpus's tables are not in the same order at %s", entry.path);
            entry.raw = strcmp(row[RAW], "yes") == 0;
            entry.peer_instructions = strtoul(row[INSTRUCTIONS], NULL, 10);
            entry.peer_bytes = strtoul(row[PEER_BYTES], NULL, 10);
        }
        VEC_PUSH(arena, &list, entry);
    }
    return list;
}

void corpus_sample(corpus_list *list, uint32_t count, uint64_t seed)
{
    struct random random = {seed};
    uint32_t kept = 0;

    for (uint32_t n = 0; n < list->count; n++)
        if (random_below(&random, list->count - n) < count - kept)
            list->at[kept++] = list->at[n];
    list->count = kept;
}

spvmill_module corpus_load(struct arena *arena, spvmill_context *ctx,
                           const struct corpus_entry *entry)
{
    const char *path = shared_path(arena, arena_printf(arena, "corpus/%s", entry->path));

    if (!entry->is_text)
        return read_module(arena, path);

    spvmill_text text = read_file(arena, path);
    spvmill_options *options =
        must_parse_options(arena_printf(arena, "--target-env=%s", entry->version));
    spvmill_module module;
    spvmill_status status = spvmill_assemble(ctx, options, text.chars, text.length,
                                             SPVMILL_AS_PRESERVE_NUMERIC_IDS, &module);

    spvmill_options_destroy(options);
    return status == SPVMILL_OK ? copy_module(arena, module) : (spvmill_module){0};
}
