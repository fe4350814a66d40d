/* command.c: reads a command's arguments. */
#include "src/command.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/flag_syntax.h"
#include "base/spelling.h"
#include "batch/message.h"

void usage_error(const struct arguments *args, const char *format, ...)
{
    struct buffer cause = {0};
    va_list values;

    va_start(values, format);
    buffer_vprintf(&cause, format, values);
    va_end(values);
    say("error: %s (see \"spvmill %s --help\")", cause.bytes, args->command->name);
    buffer_free(&cause);
    exit(EXIT_USAGE);
}

bool command_takes(const struct command *command, const spvmill_flag *flag)
{
    switch (command->scope) {
    case FLAGS_TARGET_ENV:
        return strcmp(flag->name, "--target-env") == 0;
    case FLAGS_VALIDATOR:
        return flag->kind == SPVMILL_FLAG_VALIDATOR;
    default:
        return command->scope == FLAGS_ALL;
    }
}

static _Noreturn void unknown_option(const struct arguments *args, const char *argument)
{
    const struct command *command = args->command;
    const spvmill_flag *flag;
    const char *near = NULL;

    for (size_t i = 0; i < command->option_count; i++)
        near = nearer_spelling(argument, near, command->options[i].name);
    for (size_t n = 0; (flag = pipeline_flag_at(n)); n++) {
        if (command_takes(command, flag))
            near = nearer_spelling(argument, near, flag->name);
    }
    if (near)
        usage_error(args, "unknown option %s; did you mean %s?", argument, near);
    usage_error(args, "unknown option %s", argument);
}

static const char *take_value(struct arguments *args, const char *name, const char *value_name)
{
    if (!*args->rest)
        usage_error(args, "%s needs a value, %s", name, value_name);
    return *args->rest++;
}

/* A one-letter option may also have its value joined to it, as in -j8. */
static bool read_option(struct arguments *args, const struct option_row *row, const char *argument)
{
    size_t length = strlen(row->name);
    const char *tail = argument + length;

    if (strncmp(argument, row->name, length) != 0 ||
        (*tail && *tail != '=' && !(length == 2 && row->value)))
        return false;
    if (*tail && !row->value)
        usage_error(args, "%s takes no value", row->name);
    args->name = row->name;
    if (row->value) {
        args->value = *tail ? tail + (*tail == '=') : take_value(args, row->name, row->value);
        if (!*args->value)
            usage_error(args, "%s needs a value, %s", row->name, row->value);
    }
    if (strcmp(row->name, "-o") == 0) {
        /* One of them may be a misspelt -Os. */
        if (args->output)
            usage_error(args, "there are two outputs, \"%s\" and \"%s\"", args->output,
                        args->value);
        args->output = args->value;
    }
    return true;
}

static void read_flag(struct arguments *args, const char *argument)
{
    const spvmill_flag *flag = pipeline_flag_find(argument);

    if (!flag || !command_takes(args->command, flag))
        unknown_option(args, argument);
    string_list_add(&args->flags, argument);
    if (flag_takes_next(flag, argument, *args->rest))
        string_list_add(&args->flags, take_value(args, flag->name, flag->value));
}

int next_option(struct arguments *args)
{
    const struct command *command = args->command;

    while (*args->rest) {
        const char *argument = *args->rest++;

        if (strcmp(argument, "--") == 0) {
            while (*args->rest)
                string_list_add(&args->operands, *args->rest++);
        } else if (argument[0] != '-' || argument[1] == '\0') {
            string_list_add(&args->operands, argument);
        } else if (strcmp(argument, "-h") == 0 || strcmp(argument, "--help") == 0) {
            print_help(command);
            exit(EXIT_OK);
        } else if (strcmp(argument, "--version") == 0) {
            print_version();
            exit(EXIT_OK);
        } else {
            for (size_t i = 0; i < command->option_count; i++) {
                if (read_option(args, &command->options[i], argument))
                    return (int)i;
            }
            read_flag(args, argument);
        }
    }
    return -1;
}

size_t option_number(const struct arguments *args, size_t least, size_t most)
{
    char *end;
    unsigned long long number = strtoull(args->value, &end, 10);

    if (!isdigit((unsigned char)args->value[0]) || *end || number < least || number > most)
        usage_error(args, "%s takes a number from %zu to %zu, not \"%s\"", args->name, least, most,
                    args->value);
    return (size_t)number;
}

struct unit {
    const char *name;
    double amount;
};

static const struct unit size_units[] = {
    {"", 1},         {"B", 1},        {"k", 1e3},      {"kB", 1e3},     {"M", 1e6},
    {"MB", 1e6},     {"G", 1e9},      {"GB", 1e9},     {"T", 1e12},     {"TB", 1e12},
    {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {NULL, 0},
};
static const struct unit age_units[] = {
    {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 86400}, {"w", 604800}, {NULL, 0},
};

static int64_t read_amount(const struct arguments *args, const struct unit *units,
                           const char *example)
{
    char *end;
    double number = strtod(args->value, &end);

    while (units->name && strcasecmp(end + strspn(end, " "), units->name) != 0)
        units++;
    if (!units->name || end == args->value || !(number >= 0 && number * units->amount < 0x1p62))
        usage_error(args, "%s takes a number and a unit, such as %s, not \"%s\"", args->name,
                    example, args->value);
    return (int64_t)(number * units->amount);
}

int64_t option_size(const struct arguments *args)
{
    return read_amount(args, size_units, "500M or 2GiB");
}

int64_t option_age(const struct arguments *args)
{
    return read_amount(args, age_units, "12h or 30d");
}

const char *only_input(const struct arguments *args)
{
    if (args->operands.count > 1)
        usage_error(args, "there is more than one input: %s and %s", args->operands.at[0],
                    args->operands.at[1]);
    return args->operands.count > 0 ? args->operands.at[0] : "-";
}

bool pipeline_from_arguments(struct pipeline *pipeline, const struct arguments *args)
{
    string_list flags = {0}, files_read = {0};
    bool ok;

    *pipeline = (struct pipeline){0};
    ok = flags_expand(&flags, &args->flags, ".", &files_read) &&
         pipeline_init(pipeline, &flags, NULL, NULL);
    string_list_free(&flags);
    string_list_free(&files_read);
    return ok;
}
