/* path.c: takes file names apart and puts them together. */
#include "util/path.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "util/memory.h"

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');

    if (!slash)
        return allocated(strdup("."));
    return allocated(strndup(path, slash == path ? 1 : (size_t)(slash - path)));
}

char *path_join(const char *folder, const char *path)
{
    if (path[0] == '/' || strcmp(folder, ".") == 0)
        return allocated(strdup(path));
    return format_string("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, path);
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');

    return dot && strcasecmp(dot, extension) == 0;
}

/* Follows the components of `path` by their names alone. False if ".." finds nothing to drop. */
static bool descend(struct buffer *place, const char *path)
{
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && starts_with(path, "..")) {
            const char *slash = strrchr(place->bytes, '/');

            if (place->size == 0)
                return false;
            place->size = !slash ? 0 : slash == place->bytes ? 1 : (size_t)(slash - place->bytes);
            place->bytes[place->size] = '\0';
        } else if (length != 1 || path[0] != '.') {
            if (place->size > 0 && place->bytes[place->size - 1] != '/')
                buffer_add(place, "/");
            buffer_append(place, path, length);
        }
    }
    return true;
}

char *path_confine(const char *path)
{
    struct buffer place = {0};

    buffer_clear(&place);
    if (path[0] == '/' || !descend(&place, path))
        buffer_free(&place);
    return place.bytes;
}

char *path_resolve(const char *path)
{
    char *known = allocated(strdup(path)), *real;
    size_t length = strlen(path);
    struct buffer place = {0};

    while (!(real = realpath(length > 0 ? known : ".", NULL)) && errno == ENOENT && length > 0) {
        while (length > 0 && path[length - 1] == '/')
            length--;
        while (length > 0 && path[length - 1] != '/')
            length--;
        known[length] = '\0';
    }
    if (real || errno == ENOMEM) {
        buffer_add(&place, allocated(real));
        descend(&place, path + length);
    }
    free(real);
    free(known);
    return place.bytes;
}

const char *path_below(const char *folder, const char *path)
{
    size_t length = strcmp(folder, "/") == 0 ? 0 : strlen(folder);

    if (strncmp(path, folder, length) != 0)
        return NULL;
    return path[length] == '/' ? path + length + 1 : path[length] ? NULL : path + length;
}
