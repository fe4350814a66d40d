/* prune.c: removes the outputs whose inputs are gone, if they are still as spvmill wrote them. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "batch/batch.h"
#include "batch/message.h"
#include "batch/stamp.h"
#include "util/path.h"

/* Several calls may share a folder of outputs. So an input is gone if the folder or manifest that
 * named it is one of this run's, and no longer does; or if it does not exist. */
static bool has_lost_input(const struct batch *batch, const struct orphan *orphan)
{
    struct stat info;

    return id_map_get(&batch->plan->sources, orphan->record.source) ||
           (stat(orphan->input, &info) != 0 && (errno == ENOENT || errno == ENOTDIR));
}

static bool shows_other_file(int error)
{
    return error == ENOENT || error == ENOTDIR || error == ELOOP || error == ERROR_NOT_REGULAR ||
           error == ERROR_TOO_LARGE;
}

/* If there is no telling, *error says why. */
static bool is_ours(struct batch *batch, const struct orphan *orphan, struct buffer *content,
                    int *error)
{
    const struct file_record *record = &orphan->record;
    struct stat info;
    int unread;

    if ((record->traits & (RECORD_HAS_OUTPUT | RECORD_IN_PLACE)) != RECORD_HAS_OUTPUT)
        return false;
    unread = file_read_regular(batch->outputs.fd, orphan->path, O_NOFOLLOW, content, &info);
    *error = shows_other_file(unread) ? 0 : unread;
    if (unread || batch_find_input(batch, orphan->path, identity_of(&info), false) ||
        next_stages_hold(&batch->plan->next_stages, &info))
        return false;
    if (hash_equal(hash_bytes(content->bytes, content->size), record->output_hash))
        return true;
    say("%s/%s: warning: not pruned, since it has been changed", batch->plan->out, orphan->path);
    return false;
}

static void prune(struct batch *batch, struct orphan *orphan, struct buffer *content)
{
    int error = 0;

    if (is_ours(batch, orphan, content, &error)) {
        error = batch->options->dry_run ? 0 : outputs_remove(&batch->outputs, orphan->path);
        orphan->removed = !error;
    }
    if (error) {
        say("%s/%s: error: cannot remove it: %s", batch->plan->out, orphan->path,
            file_error(error));
        batch->prune_failed = true;
    } else if (!(orphan->record.traits & RECORD_IN_PLACE)) {
        store_forget_file(batch->store, orphan->path);
    }
}

void batch_prune_files(struct batch *batch)
{
    struct buffer content = {0};

    for (size_t i = 0; i < batch->orphans.count && !pool_interruption(); i++) {
        struct orphan *orphan = &batch->orphans.at[i];

        if (has_lost_input(batch, orphan))
            prune(batch, orphan, &content);
        /* An output of this run may need the folder's name. */
        if (orphan->removed && !batch->options->dry_run)
            outputs_remove_empty_folders(&batch->outputs, orphan->path);
    }
    buffer_free(&content);
}

void batch_prune_folders(struct batch *batch)
{
    for (size_t n = 0; n < batch->plan->jobs.count; n++) {
        if (!batch->shaders.at[n].has_output && !batch->plan->jobs.at[n].folder_error)
            outputs_remove_empty_folders(&batch->outputs, batch->plan->jobs.at[n].output);
    }
}
