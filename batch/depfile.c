/* depfile.c: writes a rule that Make and Ninja read alike. */
#include "batch/depfile.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/file.h"
#include "util/path.h"

/* It is never made, so a rule that depends on it always runs. */
#define ALWAYS ".spvmill-always"

/* Whether both programs have a spelling for the name, and the same one. To make, "a(b)" is a member
 * of an archive, and "~" at the start a home folder. */
static bool can_be_spelled(const char *path)
{
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || strchr("\x7F\"&'*;<=>?[\\^`|%", *at))
            return false;
    }
    return *path && *path != '~' && !strchr("): ", path[strlen(path) - 1]);
}

static void add_name(struct buffer *text, const char *path)
{
    for (size_t plain; path[plain = strcspn(path, " #:$")]; path += plain + 1) {
        buffer_append(text, path, plain);
        buffer_printf(text, "%c%c", path[plain] == '$' ? '$' : '\\', path[plain]);
    }
    buffer_add(text, path);
}

struct rules {
    struct buffer main, empty;
    struct id_map listed;
};

/* Each gets an empty rule, so that make goes on when the file has been deleted. One that has no
 * spelling cannot be watched, so then the run is always called, and finds out for itself. */
static void add_dependency(struct rules *rules, const char *path)
{
    if (!can_be_spelled(path))
        path = ALWAYS;
    if ((*id_map_put(&rules->listed, hash_more_text(0, path) | 1))++ > 0)
        return;
    buffer_add(&rules->main, " \\\n  ");
    add_name(&rules->main, path);
    buffer_add(&rules->empty, "\n");
    add_name(&rules->empty, path);
    buffer_add(&rules->empty, ":\n");
}

static int make_parent(const char *path)
{
    char *folder = path_parent(path);
    int error = folder_make(folder, 0777);

    free(folder);
    return error;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int depfile_write(const char *path, const char *target, const struct plan *plan)
{
    const string_list *read = &plan->dependencies;
    char **sorted = allocate(read->count, sizeof *sorted);
    struct rules rules = {0};
    int error;

    add_name(&rules.main, target);
    buffer_add(&rules.main, ":");
    for (size_t i = 0; i < read->count; i++)
        sorted[i] = read->at[i];
    qsort(sorted, read->count, sizeof *sorted, by_name);
    for (size_t i = 0; i < read->count; i++)
        add_dependency(&rules, sorted[i]);
    for (size_t i = 0; i < plan->jobs.count; i++)
        add_dependency(&rules, plan->jobs.at[i].input);
    buffer_printf(&rules.main, "\n%s", rules.empty.size > 0 ? rules.empty.bytes : "");
    error = make_parent(path);
    if (!error)
        error = file_write(path, rules.main.bytes, rules.main.size);
    buffer_free(&rules.main);
    buffer_free(&rules.empty);
    free(rules.listed.slots);
    free(sorted);
    return error;
}

/* It is not replaced, since that would leave its folder, which may be a dependency, newer. */
int stamp_file_touch(const char *path)
{
    int error = make_parent(path);
    int fd = error ? -1 : open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);

    if (!error && (fd < 0 || futimens(fd, NULL) != 0))
        error = errno;
    if (fd >= 0)
        close(fd);
    return error;
}

int stamp_file_remove(const char *path)
{
    struct stat info;

    if (stat(path, &info) == 0 && !S_ISREG(info.st_mode))
        return ERROR_NOT_REGULAR;
    return unlink(path) == 0 || errno == ENOENT ? 0 : errno;
}
