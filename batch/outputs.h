/* outputs.h: writes and removes files in the folder of outputs, and nowhere else.
 *
 * No symbolic link below that folder is followed. A function that returns an int gives 0 or an
 * error of util/file.h. Any number of threads may use one `struct outputs`.
 */
#ifndef SPVMILL_BATCH_OUTPUTS_H
#define SPVMILL_BATCH_OUTPUTS_H

#include <stdatomic.h>

#include "batch/plan.h"
#include "util/file.h"

struct outputs {
    const struct plan *plan;
    int fd;                     /* -1 if the folder is missing, which it can be in a dry run */
    atomic_uchar *folder_marks; /* by the plan's folders */
};

/* Makes the folder, unless `dry`. Close it either way. */
int outputs_open(struct outputs *outputs, const struct plan *plan, bool dry);
void outputs_close(struct outputs *outputs);

/* Removes what killed runs left in one of the plan's folders, the first time that it is called. */
void outputs_tidy(struct outputs *outputs, uint32_t folder);

/* As file_replace; file_create if it `is_new`; or file_supersede if there is an `old`. It makes the
 * folders on the way. */
int outputs_write(struct outputs *outputs, const struct job *job, const struct buffer *bytes,
                  bool is_new, struct original *old, struct stat *made);

/* A file that is not there, or is only behind a link, counts as removed. */
int outputs_remove(const struct outputs *outputs, const char *path);

/* Removes the folders above `path`, as far as they are empty. */
void outputs_remove_empty_folders(const struct outputs *outputs, const char *path);

#endif
