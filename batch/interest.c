/* interest.c: the tests of interest that run the optimiser or a command, several at a time. */
#include "batch/interest.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/module_file.h"
#include "batch/optimizer.h"
#include "batch/process.h"
#include "batch/progress.h"
#include "util/file.h"
#include "util/path.h"

enum { QUOTED_OUTPUT = 2000, OPEN_FOLDERS = 8 };

/* What a test made of one candidate. */
struct trial {
    atomic_bool unwanted; /* an earlier candidate has proved interesting */
    bool interesting;
    char *trouble; /* why the test could not be run, or NULL */
    char *result;  /* how it ended, in words that are equal for like endings */
    bool fails;
    struct buffer output;
};

struct tester {
    const struct reduction_request *request;
    struct reduction_outcome *outcome;
    struct progress progress;
    struct optimizer *optimizers; /* by thread */
    char *folder;                 /* of the candidates' files, if it is ours */
    char *expected;               /* the input's result */
    size_t file_count;

    const spvmill_module *candidates;
    struct trial *trials;
    size_t count;
};

static void try_optimizer(struct tester *tester, size_t thread, spvmill_module candidate,
                          struct trial *trial)
{
    const struct buffer input = {(char *)candidate.words, candidate.word_count * 4, 0};
    struct product product = {0};
    const struct result_facts *facts = &product.result.facts;
    const char *broken;

    optimizer_run_isolated(&tester->optimizers[thread], tester->request->pipeline, &input,
                           &product);
    broken = strstr(product.result.messages.bytes, "breaks the rule ");
    trial->fails = facts->verdict == SPVMILL_FALLBACK || facts->verdict == SPVMILL_FAILED;
    trial->result =
        format_string("gives the verdict \"%s\" [%s] %.*s", verdict_text(facts->verdict),
                      facts->rule, broken ? (int)strcspn(broken, ":[") : 0, broken ? broken : "");
    buffer_add(&trial->output, product.result.messages.bytes);
    product_free(&product);
}

static string_list command_for(const struct reduction_request *request, const char *path)
{
    string_list words = {0};
    bool placed = false;

    for (size_t i = 0; i < request->command->count; i++) {
        const char *rest = request->command->at[i], *mark;
        struct buffer word = {0};

        while (request->interest == INTEREST_PEER_FAILS && (mark = strstr(rest, "{}"))) {
            buffer_printf(&word, "%.*s%s", (int)(mark - rest), rest, path);
            rest = mark + 2;
            placed = true;
        }
        buffer_add(&word, rest);
        LIST_PUSH(&words, word.bytes);
    }
    if (!placed)
        string_list_add(&words, path);
    LIST_PUSH(&words, NULL);
    return words;
}

static void try_command(struct tester *tester, size_t n, struct trial *trial)
{
    const struct reduction_request *request = tester->request;
    char *path = format_string("%s%s%04zu.spv", tester->folder ? tester->folder : request->prefix,
                               tester->folder ? "/" : "", tester->file_count + n);
    int error = file_write(path, tester->candidates[n].words, tester->candidates[n].word_count * 4);
    string_list words = command_for(request, path);

    if (error) {
        trial->trouble = format_string("cannot write %s: %s", path, file_error(error));
    } else {
        struct ending ending =
            process_run(words.at, request->seconds, &trial->unwanted, &trial->output);

        trial->result = ending_text(ending);
        trial->fails = ending.how != ENDED_BY_EXIT || ending.number != 0;
        if (ending.how == NEVER_STARTED)
            trial->trouble = format_string("the test %s %s", words.at[0], trial->result);
    }
    for (size_t i = 0; i < trial->output.size; i++)
        if (!trial->output.bytes[i])
            trial->output.bytes[i] = ' ';
    if (tester->folder)
        unlink(path);
    string_list_free(&words);
    free(path);
}

static bool is_interesting(const struct tester *tester, const struct trial *trial)
{
    const struct reduction_request *request = tester->request;

    if (trial->trouble)
        return false;
    if (request->interest == INTEREST_SCRIPT)
        return !trial->fails;
    return trial->fails && (!tester->expected || strcmp(trial->result, tester->expected) == 0) &&
           (!request->match || regexec(request->match, trial->output.bytes, 0, NULL, 0) == 0);
}

static void try_candidate(void *user, size_t thread, size_t n)
{
    struct tester *tester = user;
    struct trial *trial = &tester->trials[n];

    if (trial->unwanted)
        return;
    if (tester->request->interest == INTEREST_OPT_FAILS)
        try_optimizer(tester, thread, tester->candidates[n], trial);
    else
        try_command(tester, n, trial);
    trial->interesting = is_interesting(tester, trial);
    while (trial->interesting && ++n < tester->count)
        tester->trials[n].unwanted = true;
}

static void explain_dullness(const struct tester *tester, const struct trial *trial)
{
    const struct reduction_request *request = tester->request;
    struct buffer *messages = &tester->outcome->messages;
    size_t skipped = trial->output.size > QUOTED_OUTPUT ? trial->output.size - QUOTED_OUTPUT : 0;

    if (request->interest == INTEREST_OPT_FAILS)
        messages_add(messages, "error: the input is not interesting: the optimiser does not fall "
                               "back on it [not-interesting]");
    else
        messages_add(messages, "error: the input is not interesting: %s %s, %s [not-interesting]",
                     request->command->at[0], trial->result,
                     request->interest == INTEREST_SCRIPT ? "and 0 means interesting"
                     : trial->fails                       ? "but printed nothing that --match fits"
                                                          : "so it does not fail");
    for (const char *line = trial->output.bytes + skipped; *(line += strspn(line, "\r\n"));) {
        int length = (int)strcspn(line, "\r\n");

        messages_add(messages, "    %.*s", length, line);
        line += length;
    }
}

static size_t first_interesting(struct tester *tester)
{
    for (size_t n = 0; n < tester->count && !pool_interruption(); n++) {
        const struct trial *trial = &tester->trials[n];

        if (trial->trouble) {
            messages_add(&tester->outcome->messages, "error: %s", trial->trouble);
            tester->outcome->status = SPVMILL_BAD_OPTION;
            return SPVMILL_STOP;
        }
        if (!tester->expected && !trial->interesting)
            explain_dullness(tester, trial);
        if (!tester->expected)
            tester->expected = format_string("%s", trial->result);
        if (trial->interesting)
            return n;
    }
    return pool_interruption() ? SPVMILL_STOP : tester->count;
}

static size_t test(void *user, const spvmill_module *candidates, size_t count)
{
    struct tester *tester = user;
    size_t first;

    tester->candidates = candidates;
    tester->count = count;
    tester->trials = allocate(count, sizeof *tester->trials);
    for (size_t n = 0; n < count; n++)
        buffer_clear(&tester->trials[n].output);
    pool_run(tester->request->pool, count, try_candidate, tester);
    first = first_interesting(tester);
    tester->file_count += count;
    for (size_t n = 0; n < count; n++) {
        free(tester->trials[n].trouble);
        free(tester->trials[n].result);
        buffer_free(&tester->trials[n].output);
    }
    free(tester->trials);
    return first;
}

static bool show_progress(void *user, const char *pass, const spvmill_reduction *so_far)
{
    struct tester *tester = user;

    progress_line(&tester->progress, "%zu bytes after %zu steps: %s", so_far->module.word_count * 4,
                  so_far->steps, pass);
    return !pool_interruption();
}

static bool make_folder(struct tester *tester)
{
    const char *parent = getenv("TMPDIR");

    if (!tester->request->command || tester->request->prefix)
        return true;
    parent = parent && *parent ? parent : "/tmp";
    tester->folder = path_join(parent, "spvmill-reduce-XXXXXX");
    if (mkdtemp(tester->folder))
        return true;
    messages_add(&tester->outcome->messages, "error: cannot make a folder in %s: %s", parent,
                 strerror(errno));
    tester->outcome->status = SPVMILL_BAD_OPTION;
    return false;
}

/* A test may have left files of its own beside the candidates. */
static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *place)
{
    (void)info;
    (void)type;
    (void)place;
    remove(path);
    return 0;
}

static void run_reducer(struct tester *tester, spvmill_module input)
{
    const struct reduction_request *request = tester->request;
    struct reduction_outcome *outcome = tester->outcome;
    const spvmill_reducer reducer = {.test = request->interest == INTEREST_SAME_RULE ? NULL : test,
                                     .progress = show_progress,
                                     .user = tester,
                                     .width = request->pool->thread_count,
                                     .step_limit = request->step_limit,
                                     .target_function = request->target_function,
                                     .fail_on_validation_error = request->fail_on_validation_error};
    spvmill_context *ctx = allocated(spvmill_context_create());
    spvmill_reduction reduction;
    size_t count;

    progress_start_line(&tester->progress, request->show_progress);
    spvmill_status status = spvmill_reduce(ctx, request->pipeline->options, &reducer, input.words,
                                           input.word_count, &reduction);
    const spvmill_diagnostic *diagnostics = spvmill_diagnostics(ctx, &count);
    progress_end(&tester->progress);
    if (outcome->status == SPVMILL_OK)
        outcome->status = status;
    if (outcome->messages.size == 0)
        messages_add_diagnostics(&outcome->messages, diagnostics, count);
    if (status == SPVMILL_OK)
        buffer_append(&outcome->module, reduction.module.words, reduction.module.word_count * 4);
    outcome->end = reduction.end;
    outcome->steps = reduction.steps;
    spvmill_context_destroy(ctx);
}

struct reduction_outcome reduce_file(const struct reduction_request *request,
                                     const struct buffer *file)
{
    struct reduction_outcome outcome = {0};
    struct tester tester = {.request = request, .outcome = &outcome};
    struct verdict verdict;
    spvmill_module input;

    buffer_clear(&outcome.messages);
    if (!module_file_words(file, &input, &verdict)) {
        messages_add_diagnostics(&outcome.messages, verdict.diagnostics, verdict.diagnostic_count);
        outcome.status = verdict.status;
        return outcome;
    }
    tester.optimizers = allocate(request->pool->thread_count, sizeof *tester.optimizers);
    if (make_folder(&tester))
        run_reducer(&tester, input);
    for (size_t thread = 0; thread < request->pool->thread_count; thread++)
        optimizer_close(&tester.optimizers[thread]);
    if (tester.folder)
        nftw(tester.folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    free(tester.optimizers);
    free(tester.folder);
    free(tester.expected);
    return outcome;
}
