/* reduce.c: "spvmill reduce", which shrinks one module, with spirv-reduce's command line. */
#include <stdlib.h>

#include "batch/interest.h"
#include "batch/message.h"
#include "batch/shell_words.h"
#include "batch/supervisor.h"
#include "src/command.h"
#include "util/file.h"

enum {
    OUTPUT,
    OPT_FAILS,
    PEER_FAILS,
    MATCH,
    TIMEOUT,
    JOBS,
    STEP_LIMIT,
    TARGET_FUNCTION,
    TEMP_FILE_PREFIX,
    FAIL_ON_VALIDATION_ERROR,
    QUIET,
    OPTION_COUNT,
};

enum { DEFAULT_SECONDS = 60, MAX_SECONDS = 1000000 };

static const struct option_row options[] = {
    [OUTPUT] = {"-o", "OUT", "Where the result goes; - is stdout"},
    [OPT_FAILS] = {"--opt-fails", "FLAGS", "Keep that spvmill's optimiser falls back with FLAGS"},
    [PEER_FAILS] = {"--peer-fails", "COMMAND",
                    "Keep that COMMAND fails with the same status or signal; {} is the module"},
    [MATCH] = {"--match", "REGEX", "With --peer-fails: also keep that its output matches"},
    [TIMEOUT] = {"--timeout", "SECONDS",
                 "Kill a test or command after this long; the default is 60"},
    [JOBS] = JOBS_OPTION,
    [STEP_LIMIT] = {"--step-limit", "N", "Stop after N tests; by default there is no limit"},
    [TARGET_FUNCTION] = {"--target-function", "ID", "Change only the function with this id"},
    [TEMP_FILE_PREFIX] = {"--temp-file-prefix", "PREFIX",
                          "Give the test PREFIX0001.spv and so on, and keep these files"},
    [FAIL_ON_VALIDATION_ERROR] = {"--fail-on-validation-error", NULL,
                                  "Fail if the input is invalid, or a pass that must keep it valid "
                                  "does not"},
    [QUIET] = {"-q", NULL, "Print only errors and warnings"},
};

struct request {
    const char *given[OPTION_COUNT]; /* the last value of each; "" for one that takes none */
    const char *input;
    size_t thread_count;
    string_list command;
    regex_t match;
    struct reduction_request reduction;
};

static void read_options(struct arguments *args, struct request *request)
{
    struct reduction_request *reduction = &request->reduction;
    const char **given = request->given;

    reduction->seconds = DEFAULT_SECONDS;
    for (int option; (option = next_option(args)) >= 0;) {
        given[option] = options[option].value ? args->value : "";
        if (option == TIMEOUT)
            reduction->seconds = (unsigned)option_number(args, 1, MAX_SECONDS);
        else if (option == JOBS)
            request->thread_count = option_number(args, 1, POOL_MAX_THREADS);
        else if (option == STEP_LIMIT)
            reduction->step_limit = option_number(args, 1, UINT32_MAX);
        else if (option == TARGET_FUNCTION)
            reduction->target_function = (uint32_t)option_number(args, 0, UINT32_MAX);
    }
    reduction->prefix = given[TEMP_FILE_PREFIX];
    reduction->fail_on_validation_error = given[FAIL_ON_VALIDATION_ERROR];
    reduction->show_progress = !given[QUIET];
}

static void check_files(const struct arguments *args, struct request *request)
{
    if (args->operands.count == 0)
        usage_error(args, "name the module to reduce");
    request->input = args->operands.at[0];
    if (!request->given[OUTPUT])
        usage_error(args, "name the output with -o");
    spare_input(args, request->input, request->given[OUTPUT]);
}

static void split_option(const struct arguments *args, const struct request *request, int option,
                         string_list *words)
{
    const char *fault = command_split(request->given[option], words);

    if (fault)
        usage_error(args, "cannot read the value of %s: %s", options[option].name, fault);
}

static void compile_match(const struct arguments *args, struct request *request)
{
    int error = regcomp(&request->match, request->given[MATCH], REG_EXTENDED | REG_NEWLINE);
    char cause[128];

    if (error) {
        regerror(error, &request->match, cause, sizeof cause);
        usage_error(args, "--match takes an extended regular expression: %s", cause);
    }
    request->reduction.match = &request->match;
}

static void choose_test(struct arguments *args, struct request *request)
{
    const char *const *given = request->given;
    bool has_script = args->operands.count > 1;

    if (has_script + !!given[OPT_FAILS] + !!given[PEER_FAILS] > 1)
        usage_error(args, "give one test: --opt-fails, --peer-fails, or a program after --");
    if (given[MATCH] && !given[PEER_FAILS])
        usage_error(args, "--match needs --peer-fails");
    if ((given[TIMEOUT] || given[TEMP_FILE_PREFIX]) && !has_script && !given[PEER_FAILS])
        usage_error(args, "%s needs --peer-fails, or a program after --",
                    options[given[TIMEOUT] ? TIMEOUT : TEMP_FILE_PREFIX].name);
    for (size_t i = 1; i < args->operands.count; i++)
        string_list_add(&request->command, args->operands.at[i]);
    if (given[OPT_FAILS])
        split_option(args, request, OPT_FAILS, &args->flags);
    if (given[PEER_FAILS])
        split_option(args, request, PEER_FAILS, &request->command);
    if (given[MATCH])
        compile_match(args, request);
    request->reduction.command = request->command.count > 0 ? &request->command : NULL;
    request->reduction.interest = has_script          ? INTEREST_SCRIPT
                                  : given[PEER_FAILS] ? INTEREST_PEER_FAILS
                                  : given[OPT_FAILS]  ? INTEREST_OPT_FAILS
                                                      : INTEREST_SAME_RULE;
}

static enum exit_status deliver(const struct request *request, size_t bytes_in,
                                const struct reduction_outcome *outcome)
{
    static const char *const ends[] = {
        [SPVMILL_REDUCTION_COMPLETE] = "",
        [SPVMILL_REDUCTION_STEP_LIMIT] = "; the step limit was reached",
        [SPVMILL_REDUCTION_STOPPED] = "; stopped early, so this is the best result so far",
    };
    const char *output = request->given[OUTPUT];

    messages_print(input_name(request->input), outcome->messages.bytes);
    if (outcome->module.size > 0) {
        if (!write_output(output, outcome->module.bytes, outcome->module.size))
            return EXIT_NO_OUTPUT;
        if (!request->given[QUIET])
            (strcmp(output, "-") == 0 ? say : print_line)(
                "%zu -> %zu bytes in %zu step%s%s", bytes_in, outcome->module.size, outcome->steps,
                outcome->steps == 1 ? "" : "s", ends[outcome->end]);
    }
    return outcome->status == SPVMILL_OK           ? EXIT_OK
           : outcome->status == SPVMILL_BAD_OPTION ? EXIT_USAGE
                                                   : EXIT_NO_OUTPUT;
}

static enum exit_status reduce(const struct request *request)
{
    struct reduction_outcome outcome = {0};
    enum exit_status status = EXIT_NO_OUTPUT;
    struct buffer input = {0};
    sigset_t caught;

    if (read_input(request->input, &input)) {
        pool_catch_signals(&caught);
        outcome = reduce_file(&request->reduction, &input);
        status = deliver(request, input.size, &outcome);
    }
    buffer_free(&outcome.module);
    buffer_free(&outcome.messages);
    buffer_free(&input);
    return status;
}

static enum exit_status reduce_main(struct arguments *args)
{
    struct pipeline pipeline;
    struct pool pool;
    struct request request = {.reduction = {.pipeline = &pipeline, .pool = &pool}};
    enum exit_status status = EXIT_USAGE;

    read_options(args, &request);
    check_files(args, &request);
    choose_test(args, &request);
    pool_open(&pool, request.thread_count);
    if (pipeline_from_arguments(&pipeline, args))
        status = reduce(&request);
    pipeline_free(&pipeline);
    pool_close(&pool);
    string_list_free(&request.command);
    if (request.reduction.match)
        regfree(&request.match);
    return (enum exit_status)end_if_interrupted((int)status);
}

const struct command reduce_command = {
    .name = "reduce",
    .summary = "Shrink a module while it keeps failing, as spirv-reduce does",
    .usage = "Usage: spvmill reduce [OPTIONS] IN -o OUT\n"
             "       spvmill reduce [OPTIONS] IN -o OUT -- TEST [ARGUMENTS]\n\n"
             "Makes a module as small as it can while it stays interesting. With no test, IN is\n"
             "invalid, and keeps breaking the same rule. TEST is given a candidate's path after\n"
             "its ARGUMENTS, and exits with 0 if that is interesting. If IN is valid, so is every\n"
             "candidate. Ctrl-C writes the best result so far.\n",
    .options = options,
    .option_count = LENGTH_OF(options),
    .scope = FLAGS_VALIDATOR,
    .main = reduce_main,
};
