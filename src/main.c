/* main.c: picks the command, by the program's name or its first argument. */
#include <errno.h>
#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

#include "base/spelling.h"
#include "batch/message.h"
#include "src/command.h"
#include "util/path.h"

static const struct command *const commands[] = {
    &run_command,    &opt_command,   &val_command,    &as_command,    &dis_command,
    &reduce_command, &queue_command, &report_command, &cache_command,
};

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    }
    return NULL;
}

/* The command that a link such as spvmill-opt or spirv-opt stands for. */
static const struct command *command_of_program(const char *path)
{
    const char *dash = strrchr(path_name(path), '-');

    return dash ? find_command(dash + 1) : NULL;
}

static void print_commands(FILE *stream)
{
    fputs("Usage: spvmill COMMAND [ARGUMENTS]\n\n"
          "Optimises and validates SPIR-V modules, one at a time or by the tree.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        fprintf(stream, "  %-8s%s\n", commands[i]->name, commands[i]->summary);
    fputs("\n\"spvmill COMMAND --help\" describes a command. The exit status is 0 if all is well,\n"
          "1 if some module got no output, and 2 for a wrong call.\n",
          stream);
}

static enum exit_status unknown_command(const char *name)
{
    const char *near = NULL;

    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        near = nearer_spelling(name, near, commands[i]->name);
    if (near)
        say("error: unknown command %s; did you mean %s?", name, near);
    else
        say("error: unknown command %s (see \"spvmill --help\")", name);
    return EXIT_USAGE;
}

static enum exit_status call(const struct command *command, char **rest)
{
    struct arguments args = {.command = command, .rest = rest};
    enum exit_status status = command->main(&args);

    string_list_free(&args.operands);
    string_list_free(&args.flags);
    return status;
}

static enum exit_status dispatch(int argc, char **argv)
{
    const struct command *command = argc > 0 ? command_of_program(argv[0]) : NULL;

    if (command)
        return call(command, argv + 1);
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    command = find_command(argv[1]);
    if (command)
        return call(command, argv + 2);
    if (strcmp(argv[1], "--version") == 0) {
        print_version();
        return EXIT_OK;
    }
    if (strcmp(argv[1], "-h") != 0 && strcmp(argv[1], "--help") != 0 &&
        strcmp(argv[1], "help") != 0)
        return unknown_command(argv[1]);
    command = argc > 2 ? find_command(argv[2]) : NULL;
    if (command)
        print_help(command);
    else
        print_commands(stdout);
    return EXIT_OK;
}

/* Jansson would take a lack of memory for a fault in the text, or leave a member out. */
static void *allocate_for_json(size_t size)
{
    return allocated(malloc(size));
}

int main(int argc, char **argv)
{
    enum exit_status status;

    /* A limit on file size is then an error of one write, like a full disk. */
    signal(SIGXFSZ, SIG_IGN);
    /* If it were ignored, a helper or a test would leave no status behind. */
    signal(SIGCHLD, SIG_DFL);
    json_set_alloc_funcs(allocate_for_json, free);
    status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        say("<stdout>: error: cannot write it: %s", strerror(errno));
        return EXIT_USAGE;
    }
    return (int)status;
}
