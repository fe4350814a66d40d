/* plan.c: gathers a run's jobs, puts them in order, and refuses those that collide. */
#include "batch/plan.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/message.h"
#include "util/file.h"
#include "util/path.h"

static uint64_t hash_strings(uint64_t hash, const string_list *strings)
{
    for (size_t i = 0; i < strings->count; i++)
        hash = hash_more_text(hash, strings->at[i]);
    return hash;
}

bool plan_add_pipeline(struct plan *plan, const string_list *flags, const char *file,
                       uint32_t *number)
{
    size_t *place = id_map_put(&plan->pipeline_numbers, hash_strings(0, flags) | 1);

    if (!*place) {
        struct pipeline pipeline;
        bool ok = pipeline_init_sharing(&pipeline, flags, "-O", file, &plan->next_stages);

        spvmill_options_destroy(pipeline.options);
        pipeline.options = NULL;
        LIST_PUSH(&plan->pipelines, pipeline);
        if (!ok)
            return false;
        *place = plan->pipelines.count;
    }
    *number = (uint32_t)*place - 1;
    return true;
}

struct addition {
    struct plan *plan;
    struct job root;
};

static void add_found(void *user, const struct found *found)
{
    const struct addition *addition = user;
    struct plan *plan = addition->plan;
    struct job job = addition->root;

    if (found->is_folder)
        string_list_add(&plan->dependencies, found->path);
    if (found->is_folder && !found->error)
        return;
    if (found->error)
        *id_map_put(&plan->sources, job.source) = false;
    job.input = found->path;
    job.folder_error = found->error;
    if (!*found->relative)
        job.output = store_string(&plan->strings, *job.output ? job.output : found->path);
    else if (*job.output)
        job.output = store_path(&plan->strings, job.output, found->relative);
    else
        job.output = found->relative;
    LIST_PUSH(&plan->jobs, job);
}

void plan_add(struct plan *plan, struct job job, bool input_is_folder)
{
    const struct plan_request *request = plan->request;

    if (input_is_folder) {
        struct addition addition = {plan, job};
        struct walk walk = {.pool = request->pool,
                            .selection = &request->selection,
                            .avoid = request->in_place && !request->out ? NULL : plan->out,
                            .skip_links = request->in_place,
                            .strings = &plan->strings,
                            .visit = add_found,
                            .user = &addition};

        walk_tree(&walk, job.input);
        plan->passed_over += walk.passed_over;
    } else if (selection_excludes(&request->selection, job.output)) {
        plan->passed_over++;
    } else {
        job.input = store_string(&plan->strings, job.input);
        job.output = store_string(&plan->strings, job.output);
        LIST_PUSH(&plan->jobs, job);
    }
}

/* What cannot be resolved cannot be read either, which is reported when it is tried. */
static char *resolve(const struct plan *plan, const char *path)
{
    char *resolved = path_resolve(path);

    return resolved ? resolved : path_join(plan->working_folder, path);
}

/* Other globs make another source, so that --prune spares what they only leave out. */
static uint64_t add_source(struct plan *plan, const char *resolved)
{
    const struct selection *selection = &plan->request->selection;
    uint64_t globs = hash_more_text(hash_strings(0, &selection->includes), "");
    uint64_t source = hash_more_text(hash_strings(globs, &selection->excludes), resolved) | 1;

    *id_map_put(&plan->sources, source) = true;
    return source;
}

static bool add_operand(struct plan *plan, const char *path, uint32_t pipeline)
{
    char *resolved = resolve(plan, path), *name = NULL;
    bool folder = is_folder(path);
    struct job job = {.input = path, .source = add_source(plan, resolved), .pipeline = pipeline};

    if (!plan->request->out) {
        job.input = resolved;
        job.output = path_below(plan->out, resolved);
    } else if (folder) {
        job.output = "";
    } else {
        name = path_confine(path_name(path));
        job.output = name && *name ? name : path_name(resolved);
    }
    bool placed = job.output != NULL;

    if (placed)
        plan_add(plan, job, folder);
    else
        say("%s: error: it is outside the manifest's folder, where --in-place works", path);
    free(name);
    free(resolved);
    return placed;
}

/* The innermost folder that holds all of the operands. */
static char *common_folder(const struct plan *plan, const string_list *operands)
{
    char *common = NULL;

    for (size_t i = 0; i < operands->count; i++) {
        char *resolved = resolve(plan, operands->at[i]);

        if (!common)
            common = is_folder(resolved) ? allocated(strdup(resolved)) : path_parent(resolved);
        while (!path_below(common, resolved)) {
            char *parent = path_parent(common);

            free(common);
            common = parent;
        }
        free(resolved);
    }
    return common;
}

static bool find_out(struct plan *plan)
{
    const struct plan_request *request = plan->request;
    char *folder = request->out        ? allocated(strdup(request->out))
                   : request->manifest ? path_parent(request->manifest)
                                       : common_folder(plan, request->operands);

    plan->out = path_resolve(folder);
    if (!plan->out)
        say("%s: error: cannot use it as the folder of outputs: %s", folder, strerror(errno));
    free(folder);
    return plan->out;
}

static bool add_inputs(struct plan *plan)
{
    const struct plan_request *request = plan->request;
    string_list flags = {0};
    uint32_t pipeline = 0;
    bool ok = flags_expand(&flags, request->flags, ".", &plan->dependencies) &&
              plan_add_pipeline(plan, &flags, NULL, &pipeline);

    for (size_t i = 0; ok && i < request->operands->count; i++)
        ok = add_operand(plan, request->operands->at[i], pipeline);
    if (ok && request->manifest) {
        char *resolved = resolve(plan, request->manifest);

        string_list_add(&plan->dependencies, request->manifest);
        ok = manifest_read(plan, request->manifest, add_source(plan, resolved), &flags);
        free(resolved);
    }
    string_list_free(&flags);
    return ok;
}

static int by_output(const void *a, const void *b)
{
    return strcmp(((const struct job *)a)->output, ((const struct job *)b)->output);
}

/* One file that is named twice, to be treated in one way, is no conflict. */
static bool repeats(const struct plan *plan, const struct job *first, const struct job *second)
{
    const struct pipeline *a = &plan->pipelines.at[first->pipeline];
    const struct pipeline *b = &plan->pipelines.at[second->pipeline];
    char *one = resolve(plan, first->input), *other = resolve(plan, second->input);
    bool same_input = strcmp(one, other) == 0;
    bool same_flags =
        hash_equal(a->key, b->key) && a->strict == b->strict && a->keep_invalid == b->keep_invalid;

    if (!same_input)
        say("error: %s and %s would both be written to %s", first->input, second->input,
            first->output);
    else if (!same_flags)
        say("error: %s would be written to %s twice, with different flags; give one of them "
            "another output",
            first->input, first->output);
    free(one);
    free(other);
    return same_input && same_flags;
}

static bool order_jobs(struct plan *plan)
{
    struct job *jobs = plan->jobs.at;
    size_t ordered = 1, kept = 0;
    bool ok = true;

    /* Those of one folder are in order already. */
    while (ordered < plan->jobs.count && by_output(&jobs[ordered - 1], &jobs[ordered]) < 0)
        ordered++;
    if (ordered == plan->jobs.count)
        return true;
    qsort(jobs, plan->jobs.count, sizeof *jobs, by_output);
    for (size_t i = 0; i < plan->jobs.count; i++) {
        if (kept > 0 && by_output(&jobs[kept - 1], &jobs[i]) == 0)
            ok &= repeats(plan, &jobs[kept - 1], &jobs[i]);
        else
            jobs[kept++] = jobs[i];
    }
    plan->jobs.count = kept;
    return ok;
}

/* No output may have the name of a folder that another needs. */
static bool is_free_for_folder(const struct plan *plan, char *folder, const struct job *inside)
{
    const struct job *taken = NULL;

    for (char *end = folder; *end && !taken;) {
        char next = *(end = strchrnul(end + 1, '/'));

        *end = '\0';
        taken = bsearch(&(struct job){.output = folder}, plan->jobs.at, plan->jobs.count,
                        sizeof *plan->jobs.at, by_output);
        *end = next;
    }
    if (!taken || taken->folder_error)
        return true;
    say("error: %s would be written to %s, which must be a folder for %s", taken->input,
        taken->output, inside->input);
    return false;
}

static bool number_folders(struct plan *plan)
{
    struct id_map numbers = {0};
    bool ok = true;

    for (size_t i = 0; i < plan->jobs.count; i++) {
        struct job *job = &plan->jobs.at[i];
        size_t length = (size_t)(path_name(job->output) - job->output);
        size_t *number = id_map_put(&numbers, hash_more(0, job->output, length) | 1);

        if (!*number) {
            char *folder = path_parent(job->output);

            LIST_PUSH(&plan->folders, folder);
            *number = plan->folders.count;
            ok &= is_free_for_folder(plan, folder, job);
        }
        job->folder = (uint32_t)*number - 1;
    }
    free(numbers.slots);
    return ok;
}

/* A next stage is read before anything is written, so an output would be the last run's. In place,
 * what a shader has lost could not come back when its next stage wants it. */
static bool can_use_next_stages(const struct plan *plan)
{
    bool ok = true;

    if (plan->request->in_place && plan->next_stages.files.count > 0) {
        say("error: --in-place cannot go with a next stage, whose next version may read an output "
            "that is then gone");
        return false;
    }
    for (size_t i = 0; i < plan->next_stages.files.count; i++) {
        const char *path = plan->next_stages.files.at[i]->path;
        char *resolved = resolve(plan, path);
        const struct job key = {.output = path_below(plan->out, resolved)};
        const struct job *job =
            key.output ? bsearch(&key, plan->jobs.at, plan->jobs.count, sizeof key, by_output)
                       : NULL;

        if (job)
            say("%s: error: a next stage cannot be an output of the same run; name its input, %s",
                path, job->input);
        ok &= !job;
        free(resolved);
    }
    return ok;
}

/* It depends on the path alone, so no shader moves when others come or go. */
bool plan_covers(const struct plan *plan, const char *output)
{
    const struct plan_request *request = plan->request;

    return request->shard_count == 1 ||
           hash_more_text(0, output) % request->shard_count + 1 == request->shard;
}

static void keep_shard(struct plan *plan)
{
    size_t kept = 0;

    for (size_t i = 0; i < plan->jobs.count; i++) {
        struct job job = plan->jobs.at[i];

        if (plan_covers(plan, job.output)) {
            plan->jobs.at[i] = plan->jobs.at[kept];
            plan->jobs.at[kept++] = job;
        }
    }
    plan->all_job_count = plan->jobs.count;
    plan->jobs.count = kept;
}

bool plan_make(struct plan *plan, const struct plan_request *request)
{
    *plan = (struct plan){.request = request, .working_folder = getcwd(NULL, 0)};
    if (!plan->working_folder) {
        say("error: cannot find the working folder: %s", strerror(errno));
        return false;
    }
    if (!find_out(plan) || !add_inputs(plan))
        return false;
    if (plan->jobs.count == 0) {
        say("warning: there is no module to optimise%s",
            plan->passed_over ? "; --include chooses other names than *.spv and *.spirv" : "");
        return true;
    }
    if (!order_jobs(plan) || !number_folders(plan) || !can_use_next_stages(plan))
        return false;
    keep_shard(plan);
    return true;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->pipelines.count; i++)
        pipeline_free(&plan->pipelines.at[i]);
    free(plan->pipelines.at);
    next_stages_free(&plan->next_stages);
    free(plan->jobs.at);
    free(plan->sources.slots);
    free(plan->pipeline_numbers.slots);
    free(plan->working_folder);
    free(plan->out);
    string_list_free(&plan->folders);
    string_list_free(&plan->dependencies);
    string_list_free(&plan->strings.chunks);
}
