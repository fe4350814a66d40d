/* depfile.h: the files by which Make and Ninja know when to call a run again. */
#ifndef SPVMILL_BATCH_DEPFILE_H
#define SPVMILL_BATCH_DEPFILE_H

#include "batch/plan.h"

/* These return 0 or an error of util/file.h. Those that write make the file's folder if need be. */

/* Writes a rule by which `target` depends on all that the plan was made from. */
int depfile_write(const char *path, const char *target, const struct plan *plan);

/* Makes an empty file, or gives one that exists the present time. */
int stamp_file_touch(const char *path);

/* A device, such as /dev/null, is not removed. */
int stamp_file_remove(const char *path);

#endif
