/* task.c: brings one output up to date, reading and computing no more than it must. */
#include <errno.h>
#include <fcntl.h>

#include "batch/batch.h"
#include "batch/message.h"
#include "batch/module_file.h"
#include "batch/stamp.h"

/* A write sets the times first, and may be copying its bytes for this long after. */
#define LONGEST_WRITE (50 * MILLISECOND)

/* The label of a file that was replaced in place. It comes and goes with the file, so it is there
 * when the cache's record of the path is not. It is small enough for ext4 to keep in the inode. */
struct origin {
    int64_t seal; /* a hash of the file's content and of the flags */
    struct hash input_hash;
    int64_t result;
    uint32_t build, bytes_in;
};

struct step {
    struct batch *batch;
    size_t thread, n;
    const struct job *job;
    const struct pipeline *pipeline;
    struct task *task;
    struct worker *own;
    struct result_facts *facts; /* those of the worker's product */

    struct file_record record; /* as it is to be */
    int64_t stamp_safe_from;   /* of the output */
    bool has_input;            /* the worker's buffer holds it */
    struct stat input_info;
    bool has_old_hash; /* of the output as it was found */
    struct hash old_hash;
};

/* The hash is of the bytes that were read, so a file that changes meanwhile is cached rightly. */
static int read_input(struct step *s)
{
    int64_t now = stamp_now();
    struct buffer *input = &s->own->input;
    int error = file_read_regular(AT_FDCWD, s->job->input, 0, input, &s->input_info);

    if (error)
        return error;
    s->has_input = true;
    s->record.input_hash = hash_bytes(input->bytes, input->size);
    s->record.input_stamp =
        now >= stamp_safe_from(&s->input_info) + LONGEST_WRITE ? stamp_of(&s->input_info) : 0;
    return 0;
}

/* Whether the output that is there has this content. */
static bool output_holds(struct step *s, struct hash hash, uint64_t size)
{
    const struct task *task = s->task;
    struct buffer *old = &s->own->old_output;
    struct stat info;

    if (!task->output_stamp || task->output_size != size)
        return false;
    if (!s->has_old_hash && task->output_stamp == task->record.output_stamp) {
        s->old_hash = task->record.output_hash;
        s->record.output_stamp = task->output_stamp;
    } else if (!s->has_old_hash) {
        if (file_read_regular(s->batch->outputs.fd, s->job->output, O_NOFOLLOW, old, &info) != 0)
            return false;
        s->old_hash = hash_bytes(old->bytes, old->size);
        s->record.output_stamp = stamp_of(&info);
        s->stamp_safe_from = stamp_safe_from(&info);
    }
    s->has_old_hash = true;
    return hash_equal(s->old_hash, hash);
}

/* From the worker's product, with its messages. */
static enum delivery choose_delivery(struct step *s)
{
    const struct result *result = &s->own->product.result;

    buffer_clear(&s->own->messages);
    return pipeline_delivery(s->pipeline, result->facts.verdict, result->messages.bytes,
                             &s->own->messages);
}

/* Whether the cache has the result, and the bytes for the output are at hand or not needed. */
static bool find_product(struct step *s)
{
    struct store *store = s->batch->store;
    struct hash key = batch_key(s->batch, s->job, s->record.input_hash);
    const struct result_facts *facts = s->facts;

    if (!store_get_result(store, s->thread, hash_id(key), &s->own->product.result) ||
        !hash_equal(facts->key, key))
        return false;
    switch (choose_delivery(s)) {
    case DELIVER_RESULT:
        return output_holds(s, facts->output_hash, facts->bytes_out) ||
               store_get_output(store, s->thread, &s->own->product);
    case DELIVER_INPUT:
        return s->has_input || output_holds(s, facts->input_hash, facts->bytes_in);
    default:
        return true;
    }
}

static int64_t seal(const struct step *s, struct hash output_hash)
{
    return hash_id(hash_pair(output_hash, s->pipeline->key));
}

/* Whether the input is what these flags made of an earlier one, and if so, how. */
static bool find_origin(const struct step *s, struct origin *origin)
{
    const struct file_record *old = &s->task->record;
    struct hash content = s->record.input_hash;

    if (old->traits & RECORD_IN_PLACE && old->traits & RECORD_HAS_OUTPUT &&
        old->flags == s->record.flags && hash_equal(old->output_hash, content)) {
        *origin = (struct origin){0, old->input_hash, old->result, old->build, old->bytes_in};
        return !hash_equal(content, old->input_hash);
    }
    if (file_read_label(s->job->input, origin, sizeof *origin) && origin->seal == seal(s, content))
        return true;
    /* With neither, there is still what this run did before a crash. */
    *origin = (struct origin){0, content, 0, s->record.build, (uint32_t)s->own->input.size};
    return s->batch->marks[s->n] & JOB_WRITTEN;
}

/* A file that was optimised in place is not optimised again, not even by a newer build. */
static bool is_own_result(struct step *s)
{
    struct result *result = &s->own->product.result;
    struct origin origin;

    if (!find_origin(s, &origin))
        return false;
    if (!store_get_result(s->batch->store, s->thread, origin.result, result) ||
        !hash_equal(s->facts->output_hash, s->record.input_hash)) {
        *s->facts = (struct result_facts){.output_hash = s->record.input_hash,
                                          .bytes_in = origin.bytes_in,
                                          .bytes_out = s->own->input.size};
        buffer_clear(&result->messages);
    }
    s->record.input_hash = origin.input_hash;
    s->record.result = origin.result;
    s->record.build = origin.build;
    return true;
}

static void compute(struct step *s)
{
    struct batch *batch = s->batch;
    struct worker *own = s->own;
    struct result_facts *facts = s->facts;
    struct verdict verdict;
    spvmill_module module;
    bool queued, traced = s->pipeline->print_all || s->pipeline->time_report;

    /* One module at a time, so that its lines stay together. */
    if (traced) {
        flockfile(stderr);
        say("%s: optimising it into %s", s->job->input, s->job->output);
    }
    supervised_optimize(batch->watch, &own->optimizer, s->pipeline, &own->input, &own->product);
    if (traced)
        funlockfile(stderr);
    facts->input_hash = s->record.input_hash;
    facts->key = batch_key(batch, s->job, facts->input_hash);
    facts->pipeline = hash_id(batch->pipeline_keys[s->job->pipeline]);
    batch->marks[s->n] |= JOB_COMPUTED;
    if (facts->verdict == SPVMILL_NO_MEMORY)
        return;
    queued = facts->verdict != SPVMILL_OK &&
             (facts->verdict != SPVMILL_FAILED || strcmp(facts->rule, "crash") == 0) &&
             module_file_words(&own->input, &module, &verdict);
    store_put_product(batch->store, s->thread, s->job, &own->product, queued ? &own->input : NULL);
}

static const char *blame_next_stages(const struct step *s)
{
    size_t count = s->pipeline->next_stages.count;
    struct buffer text = {0};
    const char *reason;

    buffer_add(&text, count > 1 ? "one of its next stages" : "its next stage");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, ", %s", s->pipeline->next_stages.at[i]->path);
    buffer_add(&text, ", changed");
    reason = store_string(&s->own->strings, text.bytes);
    buffer_free(&text);
    return reason;
}

static const char *find_reason(const struct step *s, bool computed)
{
    const struct file_record *old = &s->task->record;

    if (!old->result)
        return computed ? "it is new" : "it is new, but its result is in the cache";
    if (!hash_equal(old->input_hash, s->record.input_hash))
        return "its input changed";
    if (old->flags != s->record.flags)
        return "its flags changed";
    if (old->build != s->record.build)
        return "spvmill changed";
    if (s->pipeline->next_stages.count > 0 && old->result != hash_id(s->facts->key))
        return blame_next_stages(s);
    if (computed)
        return "its result is no longer in the cache";
    return s->task->output_identity ? "its output was changed" : "its output is missing";
}

static bool may_defer(const struct step *s)
{
    return !s->batch->last_round && store_keeps(s->batch->store);
}

enum { DEFERRED = -100 };

/* Fills in the worker's product. Returns 0, DEFERRED, or why the input is unreadable. */
static int obtain_product(struct step *s)
{
    const struct task *task = s->task;
    bool known = task->input_stamp && task->input_stamp == task->record.input_stamp;
    int error;

    if (store_has_file(s->batch->store, task->input_identity))
        return ERROR_IS_CACHE;
    if (known && !task->in_place) {
        s->record.input_hash = task->record.input_hash;
        s->record.input_stamp = task->input_stamp;
        if (find_product(s))
            return 0;
    }
    error = s->job->folder_error ? s->job->folder_error : read_input(s);
    if (error || (task->in_place && is_own_result(s)) || find_product(s))
        return error;
    /* Of equal inputs the first is optimised, and the others wait to find it in the cache. */
    if (may_defer(s) && !s->batch->alone &&
        !store_claim(s->batch->store, hash_id(batch_key(s->batch, s->job, s->record.input_hash))))
        return DEFERRED;
    compute(s);
    return 0;
}

static void put_record(struct step *s)
{
    if (memcmp(&s->record, &s->task->record, sizeof s->record) != 0)
        store_put_record(s->batch->store, s->job, &s->record, s->stamp_safe_from);
}

static void remove_stale_output(struct step *s)
{
    struct batch *batch = s->batch;
    int error = 0;

    if (!s->task->output_identity || s->task->in_place)
        return;
    if (!batch->options->dry_run)
        error = outputs_remove(&batch->outputs, s->job->output);
    if (error)
        messages_add(&s->own->messages,
                     "error: cannot remove the stale output %s/%s: %s [unwritable]",
                     batch->plan->out, s->job->output, file_error(error));
    s->task->changed = !error;
}

static int replace_input(struct step *s, const struct buffer *bytes, struct stat *made)
{
    const struct file_record *record = &s->record;
    const struct origin origin = {seal(s, record->output_hash), record->input_hash, record->result,
                                  record->build, record->bytes_in};
    struct original old = {s->input_info, &origin, sizeof origin, false};
    struct batch *batch = s->batch;
    int error = outputs_write(&batch->outputs, s->job, bytes, false, &old, made);

    if (!error && !old.labelled && !store_keeps(batch->store) &&
        !atomic_exchange(&batch->warned_of_labels, true))
        say("%s: warning: neither a cache nor the file system can note which files are results, so "
            "another --in-place would run the passes on them again",
            batch->plan->out);
    return error;
}

static bool write_output(struct step *s, const struct buffer *bytes)
{
    struct batch *batch = s->batch;
    struct stat made = {0};
    int error = s->task->output_is_folder ? EISDIR
                : batch->options->dry_run ? 0
                : s->task->in_place       ? replace_input(s, bytes, &made)
                                          : outputs_write(&batch->outputs, s->job, bytes,
                                                          !s->task->output_identity, NULL, &made);

    if (error) {
        messages_add(&s->own->messages, "error: cannot write %s/%s: %s [unwritable]",
                     batch->plan->out, s->job->output, file_error(error));
        return false;
    }
    s->task->changed = true;
    s->record.output_stamp = stamp_of(&made);
    s->stamp_safe_from = stamp_safe_from(&made);
    if (!batch->options->dry_run)
        batch->marks[s->n] |= JOB_WRITTEN;
    return true;
}

static void finish(struct step *s, enum shader_status status)
{
    const struct buffer *messages = &s->own->messages;
    struct file_record *record = &s->record;

    if (!(record->traits & RECORD_HAS_OUTPUT)) {
        remove_stale_output(s);
        record->output_hash = (struct hash){0};
        record->output_stamp = record->bytes_out = 0;
        s->stamp_safe_from = 0;
    } else if (status == STATUS_OPTIMIZED && messages->size == 0) {
        record->traits |= RECORD_QUIET;
    }
    if (record->result)
        put_record(s);
    batch_finish(s->batch, s->n,
                 (struct shader){.messages = messages->size > 0
                                                 ? store_string(&s->own->strings, messages->bytes)
                                                 : NULL,
                                 .result = record->result,
                                 .bytes_in = record->bytes_in,
                                 .bytes_out = record->bytes_out,
                                 .status = status,
                                 .has_output = record->traits & RECORD_HAS_OUTPUT});
}

static enum shader_status status_of(spvmill_status verdict)
{
    switch (verdict) {
    case SPVMILL_OK:
        return STATUS_OPTIMIZED;
    case SPVMILL_FALLBACK:
        return STATUS_FALLBACK;
    case SPVMILL_INVALID:
        return STATUS_INVALID;
    case SPVMILL_UNSUPPORTED:
        return STATUS_UNSUPPORTED;
    default:
        return STATUS_FAILED;
    }
}

static void deliver(struct step *s)
{
    struct file_record *record = &s->record;
    enum shader_status status = status_of(s->facts->verdict);
    enum delivery delivery = choose_delivery(s);
    bool copied = delivery == DELIVER_INPUT;

    if (!record->result && s->facts->verdict != SPVMILL_NO_MEMORY)
        record->result = hash_id(s->facts->key);
    record->bytes_in = (uint32_t)s->facts->bytes_in;
    record->bytes_out = (uint32_t)(copied ? s->facts->bytes_in : s->facts->bytes_out);
    record->output_hash = copied ? s->facts->input_hash : s->facts->output_hash;
    if (delivery != DELIVER_NOTHING)
        record->traits |= RECORD_HAS_OUTPUT;
    if (delivery == DELIVER_NOTHING || output_holds(s, record->output_hash, record->bytes_out)) {
        finish(s, status);
    } else if (s->task->in_place && may_defer(s)) {
        /* The record is stored first, so that the result is known for one even after a kill. */
        record->output_stamp = 0;
        s->stamp_safe_from = 0;
        put_record(s);
        s->task->record = *record;
    } else if (write_output(s, copied ? &s->own->input : &s->own->product.output)) {
        finish(s, status);
    } else {
        record->traits &= ~(uint32_t)RECORD_HAS_OUTPUT;
        finish(s, STATUS_FAILED);
    }
}

static void report_unreadable(struct step *s, int error)
{
    struct verdict verdict;

    module_file_unreadable(error, &verdict);
    buffer_clear(&s->own->messages);
    messages_add_diagnostics(&s->own->messages, verdict.diagnostics, verdict.diagnostic_count);
    s->task->reason = "its input cannot be read";
    finish(s, STATUS_FAILED);
}

void batch_do_job(struct batch *batch, size_t thread, size_t n)
{
    const struct job *job = &batch->plan->jobs.at[n];
    struct step s = {.batch = batch,
                     .thread = thread,
                     .n = n,
                     .job = job,
                     .pipeline = &batch->plan->pipelines.at[job->pipeline],
                     .task = &batch->tasks[n],
                     .own = &batch->workers[thread],
                     .facts = &batch->workers[thread].product.result.facts};
    int error;

    s.record = (struct file_record){.source = job->source,
                                    .flags = s.pipeline->flags_id,
                                    .build = batch_build_id(batch),
                                    .traits = s.task->in_place ? RECORD_IN_PLACE : 0};
    /* A folder in the way may have been pruned since the survey. */
    if (batch->last_round || s.task->output_is_folder)
        batch_survey_job(batch, n);
    error = obtain_product(&s);
    if (error == DEFERRED)
        return;
    s.task->starved = !batch->alone && batch->pool->thread_count > 1 &&
                      (error ? error == ENOMEM : s.facts->verdict == SPVMILL_NO_MEMORY);
    if (s.task->starved)
        return;
    if (error) {
        report_unreadable(&s, error);
        return;
    }
    /* A killed run may have been at work here. */
    if ((s.has_input || !s.task->record.result ||
         s.task->output_stamp != s.task->record.output_stamp) &&
        !batch->options->dry_run)
        outputs_tidy(&batch->outputs, job->folder);
    if (!s.task->reason)
        s.task->reason = find_reason(&s, batch->marks[n] & JOB_COMPUTED);
    deliver(&s);
}
