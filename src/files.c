/* files.c: reads, writes and opens what a command line names, and says why when that fails. */
#include <stdlib.h>

#include "batch/message.h"
#include "src/command.h"
#include "util/file.h"

const char *input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

void spare_input(const struct arguments *args, const char *input, const char *output)
{
    struct stat in, out;

    if (stat(input, &in) == 0 && S_ISREG(in.st_mode) && stat(output, &out) == 0 &&
        same_file(&in, &out))
        usage_error(args, "the output is the input, which would be lost; give -o another file");
}

bool read_input(const char *path, struct buffer *contents)
{
    int error = file_read(path, FILE_MAX_SIZE, contents);

    if (error)
        say("%s: error: cannot read it: %s", input_name(path), file_error(error));
    return !error;
}

bool write_output(const char *path, const void *bytes, size_t size)
{
    return was_written(strcmp(path, "-") == 0 ? "<stdout>" : path, file_write(path, bytes, size));
}

struct cache *open_named_cache(const char *named, enum cache_access access)
{
    char *cause, *path = cache_locate(named, &cause);
    struct cache *cache = path ? cache_open(path, access) : NULL;

    if (!cache)
        say("error: there is no place for the cache: %s", cause);
    free(cause);
    free(path);
    return cache;
}

bool close_named_cache(struct cache *cache)
{
    bool ok = !cache_error(cache);

    if (!ok)
        say("%s: error: cannot use the cache: %s", cache_path(cache), cache_error(cache));
    cache_close(cache);
    return ok;
}
