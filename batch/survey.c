/* survey.c: finds the jobs that need nothing, from the cache's records and the files' stat. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/batch.h"
#include "batch/message.h"
#include "batch/stamp.h"
#include "util/path.h"

enum { JOBS_AT_ONCE = 512 };

struct loading {
    struct batch *batch;
    size_t next; /* the first job that no record has passed */
    bool any;
};

/* The task that has this output, or NULL. Records and jobs come in the same order. */
static struct task *next_task(struct loading *loading, const char *path)
{
    const struct plan *plan = loading->batch->plan;
    int order = 1;

    loading->any = true;
    while (loading->next < plan->jobs.count &&
           (order = strcmp(plan->jobs.at[loading->next].output, path)) < 0)
        loading->next++;
    return order == 0 ? &loading->batch->tasks[loading->next++] : NULL;
}

static void take_record(void *user, const char *path, const char *input,
                        const struct file_record *record)
{
    struct loading *loading = user;
    struct batch *batch = loading->batch;
    struct task *task = next_task(loading, path);

    if (task)
        task->record = *record;
    else if (batch->options->prune && input && plan_covers(batch->plan, path))
        LIST_PUSH(&batch->orphans, (struct orphan){.path = store_string(&batch->strings, path),
                                                   .input = store_string(&batch->strings, input),
                                                   .record = *record});
}

static void borrow_input_hash(void *user, const char *path, const char *input,
                              const struct file_record *record)
{
    struct loading *loading = user;
    const struct plan *plan = loading->batch->plan;
    struct task *task = next_task(loading, path);
    char *own;

    if (!task || !input || record->traits & RECORD_IN_PLACE)
        return;
    own = path_join(plan->working_folder, plan->jobs.at[task - loading->batch->tasks].input);
    if (strcmp(own, input) == 0)
        task->record = (struct file_record){.input_stamp = record->input_stamp,
                                            .input_hash = record->input_hash};
    free(own);
}

/* A new folder of outputs has no records, but another that had the same inputs knows their hashes.
 */
static void load_records(struct batch *batch)
{
    const struct plan *plan = batch->plan;
    const char *first = plan->jobs.count ? plan->jobs.at[0].output : "";
    const char *last = plan->jobs.count ? plan->jobs.at[plan->jobs.count - 1].output : "";
    struct loading loading = {.batch = batch};
    char *other;

    store_each_file(batch->store, plan->out, batch->options->prune ? NULL : first, last,
                    take_record, &loading);
    if (loading.any || !plan->jobs.count || plan->request->in_place)
        return;
    other = store_folder_with_job(batch->store, &plan->jobs.at[0]);
    if (other)
        store_each_file(batch->store, other, first, last, borrow_input_hash, &loading);
    free(other);
}

/* The folder of the path last looked at, which is kept open to save the kernel finding it again. */
struct place {
    const char *path; /* NULL if there is none */
    size_t length;
    int fd; /* -1 if the folder is missing */
};

static void leave(struct place *place)
{
    if (place->path && place->fd >= 0)
        close(place->fd);
    place->path = NULL;
}

/* All zero if there is no such file. `next` is the path that will follow, or "". */
static void look_at(struct place *place, int at, const char *path, const char *next, int flags,
                    struct stat *info)
{
    const char *name = path_name(path);
    size_t length = (size_t)(name - path);

    if (place->path && (length != place->length || memcmp(path, place->path, length) != 0))
        leave(place);
    if (!place->path && length > 0 && strncmp(path, next, length) == 0) {
        char *folder = allocated(strndup(path, length));
        int fd = openat(at, folder, O_PATH | O_DIRECTORY | O_CLOEXEC);

        *place = (struct place){fd >= 0 || errno == ENOENT ? path : NULL, length, fd};
        free(folder);
    }
    if ((place->path && place->fd < 0) ||
        fstatat(place->path ? place->fd : at, place->path ? name : path, info, flags) != 0)
        *info = (struct stat){0};
}

static void survey_job(struct batch *batch, size_t n, bool more, struct place places[2])
{
    const struct job *job = &batch->plan->jobs.at[n];
    struct task *task = &batch->tasks[n];
    struct stat in, out = {0};

    look_at(&places[0], AT_FDCWD, job->input, more ? job[1].input : "", 0, &in);
    if (!job->folder_error)
        look_at(&places[1], batch->outputs.fd, job->output, more ? job[1].output : "",
                AT_SYMLINK_NOFOLLOW, &out);
    task->input_stamp = stamp_of(&in);
    task->input_identity = in.st_mode ? identity_of(&in) : 0;
    task->input_size = (uint64_t)in.st_size;
    task->output_stamp = stamp_of(&out);
    task->output_identity = out.st_mode && !S_ISDIR(out.st_mode) ? identity_of(&out) : 0;
    task->output_size = (uint64_t)out.st_size;
    task->output_is_folder = S_ISDIR(out.st_mode);
    task->output_is_link = S_ISLNK(out.st_mode);
}

void batch_survey_job(struct batch *batch, size_t n)
{
    survey_job(batch, n, false, (struct place[2]){0});
}

static bool is_unchanged(const struct batch *batch, const struct job *job, const struct task *task)
{
    const struct file_record *record = &task->record;

    if (!(record->traits & RECORD_QUIET) || record->source != job->source || !task->output_stamp ||
        record->output_stamp != task->output_stamp)
        return false;
    if (record->traits & RECORD_IN_PLACE)
        return batch->plan->request->in_place && task->input_stamp == task->output_stamp &&
               record->flags == batch->plan->pipelines.at[job->pipeline].flags_id;
    return task->input_stamp && record->input_stamp == task->input_stamp &&
           record->result == hash_id(batch_key(batch, job, record->input_hash));
}

void batch_finish(struct batch *batch, size_t n, struct shader shader)
{
    const struct job *job = &batch->plan->jobs.at[n];

    shader.path = job->output;
    shader.input = job->input;
    shader.computed = batch->marks[n] & JOB_COMPUTED;
    if (shader.status == STATUS_OPTIMIZED && !shader.computed)
        shader.status = STATUS_CACHED;
    batch->shaders.at[n] = shader;
    batch->tasks[n].done = true;
}

static void survey_some(void *user, size_t thread, size_t part)
{
    struct batch *batch = user;
    const struct plan *plan = batch->plan;
    struct place places[2] = {0};

    (void)thread;
    for (size_t n = part * JOBS_AT_ONCE; n < (part + 1) * JOBS_AT_ONCE && n < plan->jobs.count;
         n++) {
        const struct file_record *record = &batch->tasks[n].record;

        survey_job(batch, n, n + 1 < plan->jobs.count, places);
        if (is_unchanged(batch, &plan->jobs.at[n], &batch->tasks[n]))
            batch_finish(batch, n,
                         (struct shader){.result = record->result,
                                         .bytes_in = record->bytes_in,
                                         .bytes_out = record->bytes_out,
                                         .status = STATUS_OPTIMIZED,
                                         .has_output = true});
    }
    leave(&places[0]);
    leave(&places[1]);
}

static uint64_t path_id(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    uint64_t id = hash_more_text(0, path) | 1;

    free(path);
    return id;
}

/* An input is both the entry that names it and, if that is a link, the file that it leads to. */
static void list_input_paths(struct batch *batch)
{
    for (size_t n = 0; n < batch->plan->all_job_count; n++) {
        const char *input = batch->plan->jobs.at[n].input;
        char *parent = path_parent(input), *folder = path_resolve(parent);
        char *target = path_resolve(input);

        if (folder)
            *id_map_put(&batch->input_paths, path_id(folder, path_name(input))) = 1 + n;
        if (target)
            *id_map_put(&batch->input_paths, path_id(".", target)) = 1 + n;
        free(target);
        free(folder);
        free(parent);
    }
}

/* 0 if there is no such file. The other shards' inputs have not been surveyed. */
static uint64_t input_identity(const struct batch *batch, size_t n)
{
    struct stat info;

    if (n < batch->plan->jobs.count)
        return batch->tasks[n].input_identity;
    return stat(batch->plan->jobs.at[n].input, &info) == 0 ? identity_of(&info) : 0;
}

static uint64_t output_identity(const struct batch *batch, size_t n)
{
    const char *path = batch->plan->jobs.at[n].output;
    struct stat info;

    if (n < batch->plan->jobs.count)
        return batch->tasks[n].output_identity;
    return fstatat(batch->outputs.fd, path, &info, AT_SYMLINK_NOFOLLOW) == 0 ? identity_of(&info)
                                                                             : 0;
}

/* Paths are costly to resolve, so identities rule out what they can. They are not enough: a hard
 * link to an input may be replaced. */
size_t batch_find_input(struct batch *batch, const char *path, uint64_t identity, bool is_link)
{
    if (batch->input_identities.count == 0) {
        for (size_t n = 0; n < batch->plan->all_job_count; n++)
            *id_map_put(&batch->input_identities, input_identity(batch, n) | 1) = true;
    }
    if (!is_link && !id_map_get(&batch->input_identities, identity))
        return 0;
    if (batch->input_paths.count == 0)
        list_input_paths(batch);
    return id_map_get(&batch->input_paths, path_id(batch->plan->out, path));
}

/* Only a job's own input may be replaced, and only if no other job reads it. */
static bool may_replace(struct batch *batch, size_t n, const struct id_map *readers)
{
    const struct plan *plan = batch->plan;
    const struct job *job = &plan->jobs.at[n];
    struct task *task = &batch->tasks[n];
    const char *below = path_below(plan->out, job->input);
    bool own = task->input_identity == task->output_identity;
    size_t found =
        own && below && strcmp(below, job->output) == 0
            ? 1 + n
            : batch_find_input(batch, job->output, task->output_identity, task->output_is_link);

    if (!found)
        return true;
    task->in_place = plan->request->in_place && own && !id_map_get(readers, task->input_identity);
    if (!plan->request->in_place)
        say("%s: error: an output would replace this input; name another folder with -o, or use "
            "--in-place",
            plan->jobs.at[found - 1].input);
    else if (!task->in_place)
        say("%s: error: cannot replace it in place, since it is %s", plan->jobs.at[found - 1].input,
            task->output_is_link ? "a symbolic link" : "the input of another output too");
    return task->in_place;
}

static bool spares_inputs(struct batch *batch)
{
    const struct plan *plan = batch->plan;
    struct id_map readers = {0}; /* the files that are read for an output elsewhere */
    bool ok = true;

    for (size_t n = 0; plan->request->in_place && n < plan->all_job_count; n++) {
        uint64_t input = input_identity(batch, n);

        if (input && input != output_identity(batch, n))
            *id_map_put(&readers, input) = true;
    }
    for (size_t n = 0; ok && n < plan->jobs.count; n++) {
        if (!batch->tasks[n].done && batch->tasks[n].output_identity)
            ok = may_replace(batch, n, &readers);
    }
    free(readers.slots);
    return ok;
}

bool batch_survey(struct batch *batch)
{
    load_records(batch);
    pool_run(batch->pool, (batch->plan->jobs.count + JOBS_AT_ONCE - 1) / JOBS_AT_ONCE, survey_some,
             batch);
    return spares_inputs(batch);
}
