/* opt.c: "spvmill opt", which optimises one module with spirv-opt's command line. */
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "batch/message.h"
#include "batch/supervisor.h"
#include "src/command.h"
#include "util/file.h"
#include "util/path.h"

enum { OUTPUT, VERBOSE };

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "Where the result goes; - is stdout"},
    [VERBOSE] = {"-v", NULL, "The same as --explain-loops"},
};

struct request {
    const char *input, *output;
    struct pipeline pipeline;
    bool in_place;
    struct original original; /* the input, if it is the output too */
};

/* Not if it is an input, or if there is no telling: a pipe may have been fed from it. */
static void remove_stale_output(const struct request *request)
{
    struct stat in, out;
    bool from_stdin = strcmp(request->input, "-") == 0;

    if (strcmp(request->output, "-") == 0 || lstat(request->output, &out) != 0 ||
        !S_ISREG(out.st_mode) || next_stages_hold(&request->pipeline.own_files, &out))
        return;
    if ((from_stdin ? fstat(STDIN_FILENO, &in) : stat(request->input, &in)) == 0 &&
        (same_file(&in, &out) || !S_ISREG(in.st_mode)))
        return;
    unlink(request->output);
}

static bool is_in_place(const struct request *request, struct stat *in)
{
    struct stat out;

    return strcmp(request->input, "-") != 0 && strcmp(request->output, "-") != 0 &&
           stat(request->output, &out) == 0 && S_ISREG(out.st_mode) &&
           stat(request->input, in) == 0 && same_file(in, &out);
}

static bool replace_input(struct request *request, const struct buffer *output)
{
    char *path = path_resolve(request->output);
    struct stat made;
    int error = path ? file_supersede(AT_FDCWD, path, output->bytes, output->size,
                                      &request->original, &made)
                     : errno;

    free(path);
    return was_written(request->output, error);
}

static bool deliver(struct request *request, const struct product *product,
                    const struct buffer *input)
{
    struct buffer messages = {0};
    enum delivery delivery = pipeline_delivery(&request->pipeline, product->result.facts.verdict,
                                               product->result.messages.bytes, &messages);
    const struct buffer *output = delivery == DELIVER_INPUT ? input : &product->output;

    messages_print(input_name(request->input), messages.bytes);
    buffer_free(&messages);
    if (delivery == DELIVER_NOTHING)
        return false;
    return request->in_place ? replace_input(request, output)
                             : write_output(request->output, output->bytes, output->size);
}

/* On a usual module, mapping and unmapping each of the library's arenas would take 4% of the
 * process's time. So they come from the heap, which grows once and is not given back. */
static void use_one_heap(void)
{
    enum { HEAP_BYTES = 8 << 20, LARGEST_IN_HEAP = 2 << 20 };

    mallopt(M_TOP_PAD, HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, LARGEST_IN_HEAP);
}

static bool optimize(struct request *request)
{
    struct optimizer optimizer = {.ctx = allocated(spvmill_context_create()),
                                  .options = request->pipeline.options};
    struct product product = {0};
    struct buffer input = {0};
    bool ok = read_input(request->input, &input);

    if (request->pipeline.next_stages.count == 0)
        optimizer.pipeline = &request->pipeline;
    request->pipeline.options = NULL;
    if (ok) {
        guarded_optimize(&optimizer, &request->pipeline, &input, &product);
        ok = deliver(request, &product, &input);
    }
    if (!ok)
        remove_stale_output(request);
    buffer_free(&input);
    product_free(&product);
    optimizer_close(&optimizer);
    return ok;
}

static enum exit_status opt_main(struct arguments *args)
{
    struct request request = {0};
    enum exit_status status = EXIT_USAGE;

    use_one_heap();
    for (int option; (option = next_option(args)) >= 0;) {
        if (option == OUTPUT)
            request.output = args->value;
        if (option == VERBOSE)
            string_list_add(&args->flags, "--explain-loops");
    }
    request.input = only_input(args);
    if (!request.output)
        usage_error(args, "name the output with -o");
    request.in_place = is_in_place(&request, &request.original.info);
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
