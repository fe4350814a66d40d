/* help.c: prints a command's --help from its table of options and the library's of flags. */
#include <stdio.h>
#include <string.h>

#include "src/command.h"

enum { HELP_COLUMN = 28, LINE_WIDTH = 80 };

static const char *const kind_headings[] = {
    [SPVMILL_FLAG_RECIPE] = "Recipes",
    [SPVMILL_FLAG_OPTIMIZING] = "Optimising passes, which only improve a module",
    [SPVMILL_FLAG_TRANSFORMING] = "Transforming passes, which are never left out",
    [SPVMILL_FLAG_OPTIMIZER] = "Settings of the optimiser",
    [SPVMILL_FLAG_VALIDATOR] = "Target and validation",
};

static void print_row(const char *name, const char *value, const char *help)
{
    int column = printf("  %s", name);

    if (value && value[0] == '[')
        column += printf("[=%s", value + 1 + (value[1] == '='));
    else if (value)
        column += printf(" %s", value);
    for (bool first = true; *(help += strspn(help, " ")); first = false) {
        int length = (int)strcspn(help, " ");

        if (first ? column + 2 > HELP_COLUMN : column + 1 + length > LINE_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, help);
        help += length;
    }
    putchar('\n');
}

static void print_flags(const struct command *command, spvmill_flag_kind kind)
{
    const spvmill_flag *flag;
    bool first = true;

    for (size_t n = 0; (flag = pipeline_flag_at(n)); n++) {
        if (flag->kind != kind || !command_takes(command, flag))
            continue;
        if (first)
            printf("\n%s:\n", kind_headings[kind]);
        first = false;
        print_row(flag->name, flag->value, flag->help);
    }
}

void print_help(const struct command *command)
{
    printf("%s\nOptions:\n", command->usage);
    for (size_t i = 0; i < command->option_count; i++)
        print_row(command->options[i].name, command->options[i].value, command->options[i].help);
    print_row("-h, --help", NULL, "Print this help");
    print_row("--version", NULL, "Print the version");
    for (size_t kind = 0; kind < LENGTH_OF(kind_headings); kind++)
        print_flags(command, (spvmill_flag_kind)kind);
}

void print_version(void)
{
    puts(PACKAGE_STRING);
}
