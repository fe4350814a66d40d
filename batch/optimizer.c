/* optimizer.c: turns the library's answer, or its failure to give one, into a product. */
#include "batch/optimizer.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/module_file.h"
#include "batch/trace.h"
#include "spirv/grammar.h"
#include "util/clock.h"

enum { BYTES_PER_SECOND = 100000 };

unsigned patience_seconds(size_t byte_size)
{
    return patience() + (unsigned)(byte_size / BYTES_PER_SECOND);
}

void limit_cpu_time(unsigned seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

void product_free(struct product *product)
{
    result_free(&product->result);
    buffer_free(&product->received);
}

static const char *stage_of(spvmill_module module)
{
    const char *stage = "";

    for (size_t at = SPIRV_HEADER_WORDS; at < module.word_count; at += module.words[at] >> 16) {
        uint32_t opcode = module.words[at] & SpvOpCodeMask;

        if (opcode == SpvOpEntryPoint) {
            const char *model = grammar_enumerant_name(KIND_ExecutionModel, module.words[at + 1]);

            stage = !*stage || stage == model ? model : "Mixed";
        } else if (*stage) {
            break;
        }
    }
    return stage;
}

/* Leaves a product with this verdict and nothing else. */
static void reset(struct product *product, spvmill_status verdict, size_t bytes_in)
{
    product->result.facts = (struct result_facts){.verdict = verdict, .bytes_in = bytes_in};
    result_set_statistics(&product->result, &(spvmill_statistics){0});
    buffer_clear(&product->result.messages);
    product->output = (struct buffer){0};
}

static void give_up(struct product *product, size_t bytes_in, const char *cause, const char *rule)
{
    reset(product, SPVMILL_NO_MEMORY, bytes_in);
    messages_add(&product->result.messages, "error: %s [%s]", cause, rule);
}

static void make_product(spvmill_context *ctx, const spvmill_options *options,
                         const struct buffer *input, struct product *product)
{
    struct result_facts *facts = &product->result.facts;
    int64_t start = clock_nanoseconds(CLOCK_MONOTONIC);
    struct verdict verdict;

    module_file_optimize(ctx, options, input, &verdict);
    reset(product, verdict.status, input->size);
    facts->nanoseconds = (uint64_t)(clock_nanoseconds(CLOCK_MONOTONIC) - start);
    messages_add_diagnostics(&product->result.messages, verdict.diagnostics,
                             verdict.diagnostic_count);
    if (verdict.diagnostic_count > 0)
        snprintf(facts->rule, sizeof facts->rule, "%s", verdict.diagnostics[0].rule);
    if (!status_has_output(verdict.status))
        return;
    product->output = (struct buffer){.bytes = (char *)verdict.result.words,
                                      .size = verdict.result.word_count * 4};
    facts->bytes_out = product->output.size;
    facts->output_hash = hash_bytes(product->output.bytes, product->output.size);
    snprintf(facts->stage, sizeof facts->stage, "%s", stage_of(verdict.result));
    result_set_statistics(&product->result, spvmill_last_statistics(ctx));
}

static void run_part(struct optimizer *optimizer, const struct pipeline *pipeline,
                     bool only_transforms, const struct buffer *input, struct product *product)
{
    if (!optimizer->ctx)
        optimizer->ctx = allocated(spvmill_context_create());
    if (pipeline != optimizer->pipeline || only_transforms) {
        /* A verdict on the next stage is not kept, since it names a path that is in no key. */
        reset(product, SPVMILL_NO_MEMORY, input->size);
        spvmill_options_destroy(optimizer->options);
        optimizer->options =
            pipeline_options(pipeline, optimizer->ctx, only_transforms ? "--pass-limit=0" : NULL,
                             &product->result.messages);
        optimizer->pipeline = only_transforms || !optimizer->options ? NULL : pipeline;
        if (!optimizer->options)
            return;
    }
    spvmill_observe_passes(optimizer->ctx, pipeline->print_all ? trace_module : NULL, NULL);
    make_product(optimizer->ctx, optimizer->options, input, product);
    if (pipeline->time_report && status_has_output(product->result.facts.verdict))
        trace_times(spvmill_last_statistics(optimizer->ctx));
}

void optimizer_run(struct optimizer *optimizer, const struct pipeline *pipeline,
                   const struct buffer *input, struct product *product)
{
    run_part(optimizer, pipeline, false, input, product);
}

/* The helper reads a request and a buffer, and answers with the facts and the product's buffers. */

struct request {
    const struct pipeline *pipeline;
    size_t only_transforms;
};

static bool transfer_product(int socket, struct product *product, bool sending)
{
    struct result *result = &product->result;
    struct buffer *output = sending ? &product->output : &product->received;
    bool done = helper_transfer(socket, &result->facts, sizeof result->facts, sending) &&
                helper_transfer_buffer(socket, &result->messages, sending) &&
                helper_transfer_buffer(socket, &result->passes, sending) &&
                helper_transfer_buffer(socket, &result->rules, sending) &&
                helper_transfer_buffer(socket, output, sending);

    product->output = *output;
    return done;
}

static _Noreturn void serve(int socket)
{
    struct optimizer optimizer = {0};
    struct product product = {0};
    struct buffer input = {0};
    struct request request;

    signal(SIGPROF, SIG_DFL);
    while (helper_transfer(socket, &request, sizeof request, false) &&
           helper_transfer_buffer(socket, &input, false)) {
        limit_cpu_time(patience_seconds(input.size));
        run_part(&optimizer, request.pipeline, request.only_transforms, &input, &product);
        if (!transfer_product(socket, &product, true))
            break;
    }
    _exit(0);
}

/* Returns how the optimiser went wrong, which the caller frees; or NULL if there is a product. */
static char *ask_helper(struct optimizer *optimizer, struct request request,
                        const struct buffer *input, struct product *product)
{
    struct helper *helper = &optimizer->helper;
    struct buffer sent = *input;
    int status;

    if (!helper->pid && !helper_start(helper, serve)) {
        give_up(product, input->size, "cannot start a process to optimise it in", "no-process");
        return NULL;
    }
    if (helper_transfer(helper->socket, &request, sizeof request, true) &&
        helper_transfer_buffer(helper->socket, &sent, true) &&
        transfer_product(helper->socket, product, false))
        return NULL;
    status = helper_stop(helper);
    if (WIFEXITED(status) ? WEXITSTATUS(status) == 0 || WEXITSTATUS(status) == NO_MEMORY_STATUS
                          : WTERMSIG(status) == SIGKILL) {
        give_up(product, input->size, "the optimiser was stopped, probably for lack of memory",
                "no-memory");
        return NULL;
    }
    if (WIFEXITED(status))
        return format_string("the optimiser crashed (exit status %d)", WEXITSTATUS(status));
    if (WTERMSIG(status) == SIGPROF)
        return format_string("the optimiser did not come to an end");
    return format_string("the optimiser crashed (%s)", strsignal(WTERMSIG(status)));
}

void optimizer_run_isolated(struct optimizer *optimizer, const struct pipeline *pipeline,
                            const struct buffer *input, struct product *product)
{
    char *fault = ask_helper(optimizer, (struct request){pipeline, false}, input, product), *again;
    struct result *result = &product->result;

    if (!fault)
        return;
    again = ask_helper(optimizer, (struct request){pipeline, true}, input, product);
    if (again) {
        reset(product, SPVMILL_FAILED, input->size);
        messages_add(&result->messages, "error: %s, even without the optimising passes [crash]",
                     again);
        strcpy(result->facts.rule, "crash");
    } else if (status_has_output(result->facts.verdict)) {
        result->facts.verdict = SPVMILL_FALLBACK;
        messages_add(&result->messages,
                     "warning: fallback, so the module is not optimised: %s [crash]", fault);
        strcpy(result->facts.rule, "crash");
    }
    free(again);
    free(fault);
}

void optimizer_close(struct optimizer *optimizer)
{
    if (optimizer->helper.pid)
        helper_stop(&optimizer->helper);
    spvmill_options_destroy(optimizer->options);
    spvmill_context_destroy(optimizer->ctx);
    *optimizer = (struct optimizer){0};
}
