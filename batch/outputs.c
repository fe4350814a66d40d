/* outputs.c: checks each folder of outputs once, and then works by paths from the top one. */
#include "batch/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/path.h"

enum { FOLDER_READY = 1 << 0, FOLDER_TIDIED = 1 << 1, FOLDER_UNTIDY = 1 << 2 };

int outputs_open(struct outputs *outputs, const struct plan *plan, bool dry)
{
    int error = dry ? 0 : folder_make(plan->out, 0777);

    *outputs = (struct outputs){plan, -1, allocate(plan->folders.count, 1)};
    if (error)
        return error;
    outputs->fd = open(plan->out, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return outputs->fd >= 0 || (dry && errno == ENOENT) ? 0 : errno;
}

/* A process that was killed just before this run began may have been alive at the first look. */
void outputs_close(struct outputs *outputs)
{
    for (size_t n = 0; n < outputs->plan->folders.count; n++) {
        if (outputs->folder_marks[n] & FOLDER_UNTIDY)
            file_clear_temporaries(outputs->fd, outputs->plan->folders.at[n]);
    }
    if (outputs->fd >= 0)
        close(outputs->fd);
    free(outputs->folder_marks);
}

static int check_one_folder(int top, const char *path, bool make)
{
    struct stat info;

    if (fstatat(top, path, &info, AT_SYMLINK_NOFOLLOW) != 0) {
        if (errno != ENOENT || !make)
            return errno;
        if (mkdirat(top, path, 0777) == 0)
            return 0;
        if (errno != EEXIST || fstatat(top, path, &info, AT_SYMLINK_NOFOLLOW) != 0)
            return errno;
    }
    return S_ISDIR(info.st_mode) ? 0 : S_ISLNK(info.st_mode) ? ERROR_LINKED_FOLDER : ENOTDIR;
}

/* Sees that each component is a real folder. */
static int check_folders(int top, const char *folder, bool make)
{
    char *path = allocated(strdup(folder));
    int error = 0;

    for (char *end = path; *end && !error;) {
        char next = *(end = strchrnul(end + 1, '/'));

        *end = '\0';
        error = check_one_folder(top, path, make);
        *end = next;
    }
    free(path);
    return error;
}

void outputs_tidy(struct outputs *outputs, uint32_t folder)
{
    const char *path = outputs->plan->folders.at[folder];
    atomic_uchar *marks = &outputs->folder_marks[folder];

    if (!(*marks & FOLDER_TIDIED) && !(atomic_fetch_or(marks, FOLDER_TIDIED) & FOLDER_TIDIED) &&
        check_folders(outputs->fd, path, false) == 0) {
        *marks |= FOLDER_READY;
        if (!file_clear_temporaries(outputs->fd, path))
            *marks |= FOLDER_UNTIDY;
    }
}

int outputs_write(struct outputs *outputs, const struct job *job, const struct buffer *bytes,
                  bool is_new, struct original *old, struct stat *made)
{
    atomic_uchar *marks = &outputs->folder_marks[job->folder];
    const char *folder = outputs->plan->folders.at[job->folder];
    int error = ENOENT;

    outputs_tidy(outputs, job->folder);
    /* Another run's --prune may take an empty folder away just as it is wanted. */
    for (int tries = 0; error == ENOENT && tries < 3; tries++) {
        if (tries > 0 || !(*marks & FOLDER_READY)) {
            error = check_folders(outputs->fd, folder, true);
            if (error)
                continue;
            *marks |= FOLDER_READY;
        }
        if (old)
            error = file_supersede(outputs->fd, job->output, bytes->bytes, bytes->size, old, made);
        else if (is_new)
            error = file_create(outputs->fd, folder, job->output, bytes->bytes, bytes->size, made);
        else
            error = file_replace(outputs->fd, job->output, bytes->bytes, bytes->size, made);
    }
    return error;
}

int outputs_remove(const struct outputs *outputs, const char *path)
{
    char *folder = path_parent(path);
    int error = check_folders(outputs->fd, folder, false);

    if (!error && unlinkat(outputs->fd, path, 0) != 0)
        error = errno;
    free(folder);
    return error == ENOENT || error == ENOTDIR || error == ERROR_LINKED_FOLDER ? 0 : error;
}

void outputs_remove_empty_folders(const struct outputs *outputs, const char *path)
{
    char *folder = allocated(strdup(path));

    for (char *slash; (slash = strrchr(folder, '/'));) {
        int error;

        *slash = '\0';
        error = check_folders(outputs->fd, folder, false);
        if (error != ENOENT && (error || unlinkat(outputs->fd, folder, AT_REMOVEDIR) != 0))
            break;
    }
    free(folder);
}
