/* export.c: a reduced module, its assembly text, and a note with the command that fails on it. */
#include "batch/export.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "batch/flags.h"
#include "batch/message.h"
#include "batch/shell_words.h"
#include "spirv/grammar.h"
#include "util/file.h"
#include "util/path.h"

static bool write_part(const char *stem, const char *extension, const struct buffer *contents)
{
    char *path = format_string("%s%s", stem, extension);
    bool ok = was_written(path, file_write(path, contents->bytes, contents->size));

    free(path);
    return ok;
}

/* What cannot be decoded is written as bare words, an instruction on each line. */
static void add_assembly(struct buffer *text, const struct buffer *module)
{
    spvmill_context *ctx = allocated(spvmill_context_create());
    const uint32_t *words = (const uint32_t *)module->bytes;
    size_t word_count = module->size / 4;
    spvmill_text listing;

    if (spvmill_disassemble(ctx, words, word_count, 0, &listing) == SPVMILL_OK) {
        buffer_append(text, listing.chars, listing.length);
    } else {
        buffer_add(text, "; The module cannot be decoded. These are its words after the header.");
        for (size_t at = SPIRV_HEADER_WORDS, next = at; at < word_count; at++) {
            buffer_printf(text, "%s!0x%08" PRIx32, at == next ? "\n" : " ", words[at]);
            if (at == next)
                next += words[at] >> SpvWordCountShift;
        }
        buffer_add(text, "\n");
    }
    spvmill_context_destroy(ctx);
}

/* The validator alone shows a module's own fault, unless the run held it to fewer rules. */
static bool needs_optimizer(const struct queue_item *item)
{
    return !item_is_invalid(item) || strstr(item->flags, "--legalize-hlsl");
}

static void add_command(struct buffer *text, const struct queue_item *item, const char *stem)
{
    string_list flags = item_flags(item);
    char *path = format_string("%s.spv", stem);
    struct buffer command = {0};

    buffer_add(&command, needs_optimizer(item) ? "spvmill opt --strict" : "spvmill val");
    for (size_t i = 0; i < flags.count; i++) {
        const spvmill_flag *flag = pipeline_flag_find(flags.at[i]);

        if (needs_optimizer(item) || (flag && flag->kind == SPVMILL_FLAG_VALIDATOR))
            command_add_word(&command, flags.at[i]);
    }
    command_add_word(&command, path);
    buffer_printf(text, "%s%s\n", command.bytes, needs_optimizer(item) ? " -o /dev/null" : "");
    buffer_free(&command);
    string_list_free(&flags);
    free(path);
}

static void add_note(struct buffer *text, const struct queue_item *item, const char *stem)
{
    buffer_add(text, "Reduced from ");
    add_printable(text, item->path, strlen(item->path));
    buffer_printf(text, " (%s, %" PRIu64 " bytes) to %" PRIu64 " bytes, in %" PRIu64 " steps.\n\n",
                  item->verdict, item->bytes, item->reduced_bytes, item->test_runs);
    buffer_printf(text, "Diagnostic:\n%s\nDiagnostic of the original:\n%s\nCommand:\n", item->note,
                  item->messages);
    add_command(text, item, stem);
}

bool export_item(struct cache *cache, const struct queue_item *item, const char *folder)
{
    char *name = format_string("%" PRId64 "-%s", item->id, item->rule), *stem;
    struct buffer module = {0}, assembly = {0}, note = {0};
    bool ok;

    /* A merged cache may hold any text for a rule. */
    for (char *at = name; *at; at++)
        *at = isalnum((unsigned char)*at) ? *at : '-';
    stem = path_join(folder, name);
    cache_get_reduced(cache, item->id, &module);
    add_assembly(&assembly, &module);
    add_note(&note, item, stem);
    ok = !cache_error(cache) && write_part(stem, ".spv", &module) &&
         write_part(stem, ".spvasm", &assembly) && write_part(stem, ".txt", &note);
    buffer_free(&module);
    buffer_free(&assembly);
    buffer_free(&note);
    free(stem);
    free(name);
    return ok;
}
