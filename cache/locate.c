/* locate.c: chooses the cache's file. */
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "cache/sql.h"
#include "util/path.h"

bool is_on_network(const char *path)
{
    static const uint32_t types[] = {
        0x00006969 /* NFS */,  0x0000517B /* SMB */,  0xFF534D42 /* CIFS */,
        0xFE534D42 /* SMB2 */, 0x01021997 /* 9P */,   0x0BD00BD0 /* Lustre */,
        0x47504653 /* GPFS */, 0x00C36400 /* Ceph */, 0x19830326 /* BeeGFS */,
        0x5346414F /* AFS */,  0x6B414653 /* kAFS */,
    };
    char *place = allocated(strdup(path));
    struct statfs info = {0};

    while (statfs(place, &info) != 0 && strcmp(place, ".") != 0 && strcmp(place, "/") != 0) {
        char *parent = path_parent(place);

        free(place);
        place = parent;
    }
    free(place);
    for (size_t i = 0; i < LENGTH_OF(types); i++) {
        if ((uint32_t)info.f_type == types[i])
            return true;
    }
    return false;
}

static char *local_path(char **cause)
{
    char *folder = format_string("/var/tmp/spvmill-%ju", (uintmax_t)geteuid()), *path = NULL;
    struct stat info;

    mkdir(folder, 0700);
    if (lstat(folder, &info) == 0 && S_ISDIR(info.st_mode) && info.st_uid == geteuid() &&
        !(info.st_mode & 077))
        path = path_join(folder, "cache.db");
    else
        *cause = format_string("%s is not a folder of this user's alone", folder);
    free(folder);
    return path;
}

char *cache_locate(const char *named, char **cause)
{
    const char *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    char *path = NULL;

    *cause = NULL;
    if (!named)
        named = getenv("SPVMILL_CACHE");
    if (named && *named)
        return allocated(strdup(named));
    if (xdg && xdg[0] == '/')
        path = path_join(xdg, "spvmill/cache.db");
    else if (home && home[0] == '/')
        path = path_join(home, ".cache/spvmill/cache.db");
    if (path && !is_on_network(path))
        return path;
    free(path);
    return local_path(cause);
}
