/* next_stage.c: reads the modules that --next-stage names, and has the library analyse them. */
#include "batch/next_stage.h"

#include <fcntl.h>
#include <stdlib.h>

#include "batch/message.h"
#include "batch/module_file.h"
#include "batch/stamp.h"
#include "util/file.h"

const struct next_stage *next_stages_get(struct next_stages *stages, const char *path)
{
    size_t *place = id_map_put(&stages->places, hash_more_text(0, path) | 1);

    if (!*place) {
        struct next_stage *stage = allocate(1, sizeof *stage);
        struct stat info;

        stage->path = allocated(strdup(path));
        stage->error = file_read_regular(AT_FDCWD, path, 0, &stage->content, &info);
        if (!stage->error) {
            stage->hash = hash_bytes(stage->content.bytes, stage->content.size);
            *id_map_put(&stages->identities, identity_of(&info)) = true;
        }
        LIST_PUSH(&stages->files, stage);
        *place = stages->files.count;
    }
    return stages->files.at[*place - 1];
}

bool next_stages_hold(const struct next_stages *stages, const struct stat *info)
{
    return id_map_get(&stages->identities, identity_of(info));
}

void next_stages_free(struct next_stages *stages)
{
    for (size_t i = 0; i < stages->files.count; i++) {
        buffer_free(&stages->files.at[i]->content);
        free(stages->files.at[i]->path);
        free(stages->files.at[i]);
    }
    free(stages->files.at);
    free(stages->places.slots);
    free(stages->identities.slots);
}

static char *refuse(const struct next_stage *stage, const char *cause, struct buffer *messages)
{
    messages_add(messages, "error: its next stage, %s, will not do: %s [next-stage]", stage->path,
                 cause);
    return NULL;
}

char *next_stage_flag(const struct next_stage *stage, spvmill_context *ctx,
                      const spvmill_options *rules, struct buffer *messages)
{
    struct verdict verdict;
    spvmill_live_inputs inputs;
    spvmill_module module;
    size_t count;

    if (stage->error)
        module_file_unreadable(stage->error, &verdict);
    if (stage->error || !module_file_words(&stage->content, &module, &verdict))
        return refuse(stage, verdict.cause, messages);
    spvmill_status status =
        spvmill_analyze_live_inputs(ctx, rules, module.words, module.word_count, &inputs);

    if (status != SPVMILL_OK) {
        char *cause = format_string("%s%s", status == SPVMILL_INVALID ? "it is not valid: " : "",
                                    spvmill_diagnostics(ctx, &count)->message);

        refuse(stage, cause, messages);
        free(cause);
        return NULL;
    }
    if (inputs.entry_point_count == 0)
        return refuse(stage, "it has no entry point", messages);
    return format_string("--next-stage-inputs=%s", inputs.text);
}
