/* opt.c: "spvmill opt", which optimises one module with spirv-opt's command line. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/supervisor.h"
#include "src/command.h"
#include "util/file.h"

enum { OUTPUT, PRINT_ALL, TIME_REPORT, VERBOSE };

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "Where the result goes; - is stdout"},
    [PRINT_ALL] = {"--print-all", NULL,
                   "Print the module to stderr before each pass and after the last"},
    [TIME_REPORT] = {"--time-report", NULL, "Print to stderr what each pass took and removed"},
    [VERBOSE] = {"-v", NULL, "The same as --explain-loops"},
};

struct request {
    const char *input, *output;
    bool print_all, time_report;
    struct pipeline pipeline;
};

static void print_module(void *printer, const char *pass, spvmill_module module)
{
    spvmill_text text;

    if (pass)
        fprintf(stderr, "; IR before pass %s\n", pass);
    else
        fputs("; IR after last pass\n", stderr);
    if (spvmill_disassemble(printer, module.words, module.word_count, 0, &text) == SPVMILL_OK)
        print_listing(stderr, text.chars, text.length, false);
    else
        diagnostics_print(pass ? pass : "the result", printer);
}

static void print_times(const spvmill_statistics *statistics)
{
    uint64_t total = 0;

    fprintf(stderr, "%-44s %12s %12s\n", "pass", "time (ms)", "removed");
    for (size_t i = 0; i < statistics->pass_count; i++) {
        const spvmill_pass_statistics *pass = &statistics->passes[i];

        fprintf(stderr, "%-44s %12.3f %12" PRId64 "\n", pass->name, (double)pass->nanoseconds / 1e6,
                pass->instructions_removed);
        total += pass->nanoseconds;
    }
    fprintf(stderr, "%-44s %12.3f %12" PRId64 "\n", "total", (double)total / 1e6,
            (int64_t)statistics->instructions_in - (int64_t)statistics->instructions_out);
}

/* Not if it is the input, or if there is no telling: a pipe may have been fed from it. */
static void remove_stale_output(const struct request *request)
{
    struct stat in, out;
    bool from_stdin = strcmp(request->input, "-") == 0;

    if (strcmp(request->output, "-") == 0 || lstat(request->output, &out) != 0 ||
        !S_ISREG(out.st_mode))
        return;
    if ((from_stdin ? fstat(STDIN_FILENO, &in) : stat(request->input, &in)) == 0 &&
        (same_file(&in, &out) || !S_ISREG(in.st_mode)))
        return;
    unlink(request->output);
}

static bool deliver(const struct request *request, const struct product *product,
                    const struct buffer *input)
{
    struct buffer messages = {0};
    enum delivery delivery = pipeline_delivery(&request->pipeline, product->result.facts.verdict,
                                               product->result.messages.bytes, &messages);
    const struct buffer *output = delivery == DELIVER_INPUT ? input : &product->output;

    messages_print(input_name(request->input), messages.bytes);
    buffer_free(&messages);
    return delivery != DELIVER_NOTHING &&
           write_output(request->output, output->bytes, output->size);
}

static bool optimize(struct request *request)
{
    struct optimizer optimizer = {.ctx = allocated(spvmill_context_create()),
                                  .pipeline = &request->pipeline,
                                  .options = request->pipeline.options};
    spvmill_context *printer = allocated(spvmill_context_create());
    struct product product = {0};
    struct buffer input = {0};
    bool ok = read_input(request->input, &input);

    request->pipeline.options = NULL;
    if (request->print_all)
        spvmill_observe_passes(optimizer.ctx, print_module, printer);
    if (ok) {
        guarded_optimize(&optimizer, &request->pipeline, &input, &product);
        if (request->time_report && optimizer.ctx &&
            status_has_output(product.result.facts.verdict))
            print_times(spvmill_last_statistics(optimizer.ctx));
        ok = deliver(request, &product, &input);
    }
    if (!ok)
        remove_stale_output(request);
    buffer_free(&input);
    product_free(&product);
    spvmill_context_destroy(printer);
    optimizer_close(&optimizer);
    return ok;
}

static enum exit_status opt_main(struct arguments *args)
{
    struct request request = {0};
    enum exit_status status = EXIT_USAGE;

    for (int option; (option = next_option(args)) >= 0;) {
        if (option == OUTPUT)
            request.output = args->value;
        if (option == VERBOSE)
            string_list_add(&args->flags, "--explain-loops");
        request.print_all |= option == PRINT_ALL;
        request.time_report |= option == TIME_REPORT;
    }
    request.input = only_input(args);
    if (!request.output)
        usage_error(args, "name the output with -o");
    if (pipeline_from_arguments(&request.pipeline, args))
        status = optimize(&request) ? EXIT_OK : EXIT_NO_OUTPUT;
    pipeline_free(&request.pipeline);
    return status;
}

const struct command opt_command = {
    .name = "opt",
    .summary = "Optimise one module, as spirv-opt does",
    .usage = "Usage: spvmill opt [FLAGS] [IN] -o OUT\n\n"
             "Optimises one module, without the cache. With no IN, or -, it reads stdin.\n"
             "Passes run in the order of their flags.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_ALL,
    .main = opt_main,
};
