/* command.h: what a command is, and how it reads its command line. */
#ifndef SPVMILL_SRC_COMMAND_H
#define SPVMILL_SRC_COMMAND_H

#include "batch/pipeline.h"
#include "cache/cache.h"

enum exit_status {
    EXIT_OK,
    EXIT_NO_OUTPUT, /* some module got none */
    EXIT_USAGE,     /* a wrong call, or an unusable environment */
    EXIT_OVER_BUDGET = EXIT_NO_OUTPUT,
};

struct option_row {
    const char *name;
    const char *value; /* what it takes, or NULL */
    const char *help;
};

/* Rows that several commands have. */
#define JOBS_OPTION                                                                  \
    {                                                                                \
        "-j", "N", "Use N threads; the default is the CPUs allowed, or make's share" \
    }
#define CACHE_OPTION                                                                           \
    {                                                                                          \
        "--cache", "FILE", "The cache, instead of $SPVMILL_CACHE or ~/.cache/spvmill/cache.db" \
    }

/* Which of a pipeline's flags a command takes. */
enum flag_scope { FLAGS_NONE, FLAGS_TARGET_ENV, FLAGS_VALIDATOR, FLAGS_ALL };

struct arguments;

struct command {
    const char *name;
    const char *summary; /* a line, for the list of commands */
    const char *usage;   /* the forms of the call, and what they do */
    const struct option_row *options;
    size_t option_count;
    enum flag_scope scope;
    enum exit_status (*main)(struct arguments *args);
};

struct arguments {
    const struct command *command;
    char **rest;          /* not yet read; it ends with NULL */
    const char *name;     /* of the option last read */
    const char *value;    /* of the option last read */
    const char *output;   /* the value of -o, once it is read */
    string_list operands; /* the arguments that are not options */
    string_list flags;    /* for the pipeline */
};

/* The index of the next of the command's own options, or -1 at the end. A value is the next
 * argument or follows "=". It ends the process on --help, --version and a wrong call. */
int next_option(struct arguments *args);

FORMAT_AT(2) _Noreturn void usage_error(const struct arguments *args, const char *format, ...);

/* The value of the option last read, which must be a whole number in this range. */
size_t option_number(const struct arguments *args, size_t least, size_t most);

/* The same for a size in bytes, such as 500M, and for an age in seconds, such as 30d. */
int64_t option_size(const struct arguments *args);
int64_t option_age(const struct arguments *args);

/* The one input of a command that has one: "-" if none was given. */
const char *only_input(const struct arguments *args);

/* A wrong call if the output would replace the input. */
void spare_input(const struct arguments *args, const char *input, const char *output);

/* What messages call an input. */
const char *input_name(const char *path);

/* These say why when they fail. The pipeline is to be freed either way. */
bool pipeline_from_arguments(struct pipeline *pipeline, const struct arguments *args);
bool read_input(const char *path, struct buffer *contents);
bool write_output(const char *path, const void *bytes, size_t size);

/* Opens the cache that --cache names, or with NULL the usual one. NULL, after saying why, if there
 * is no place for one. Any other failure is told by close_named_cache, which then returns false. */
struct cache *open_named_cache(const char *named, enum cache_access access);
bool close_named_cache(struct cache *cache);

void print_help(const struct command *command);
void print_version(void);

/* Whether the command takes this flag of a pipeline. */
bool command_takes(const struct command *command, const spvmill_flag *flag);

extern const struct command as_command, cache_command, dis_command, opt_command;
extern const struct command queue_command, reduce_command, report_command, run_command, val_command;

#endif
