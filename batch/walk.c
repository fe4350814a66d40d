/* walk.c: lists folders breadth first, with no system call for a plain file. */
#include "batch/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/file.h"
#include "util/path.h"

#define NO_PARENT SIZE_MAX

struct folder {
    const char *path;
    size_t parent;
    bool linked; /* its last component may be a symbolic link */
    dev_t device;
    ino_t inode;
};

struct walker {
    struct walk *walk;
    LIST(struct folder) folders;
    size_t root_length; /* with the slash that follows it */
    struct stat avoided;
};

/* With FNM_LEADING_DIR a glob that matches a folder matches all that is in it. */
static bool glob_matches(const char *glob, const char *path)
{
    const char *slash = strchr(glob, '/');

    if (slash) {
        for (; starts_with(glob, "**/"); glob += strlen("**/")) {
            for (const char *rest = path; (rest = strchr(rest, '/'));) {
                if (fnmatch(glob + strlen("**/"), ++rest, FNM_LEADING_DIR) == 0)
                    return true;
            }
        }
        return fnmatch(glob, path, FNM_LEADING_DIR) == 0;
    }
    while (fnmatch(glob, path, FNM_PATHNAME | FNM_LEADING_DIR) != 0) {
        slash = strchr(path, '/');
        if (!slash)
            return false;
        path = slash + 1;
    }
    return true;
}

static bool any_matches(const string_list *globs, const char *path)
{
    for (size_t i = 0; i < globs->count; i++) {
        if (glob_matches(globs->at[i], path))
            return true;
    }
    return false;
}

bool has_module_name(const char *path)
{
    return path_has_extension(path, ".spv") || path_has_extension(path, ".spirv");
}

bool selection_excludes(const struct selection *selection, const char *path)
{
    return any_matches(&selection->excludes, path);
}

static bool selects(const struct selection *selection, const char *path)
{
    bool included = selection->includes.count > 0 ? any_matches(&selection->includes, path)
                                                  : has_module_name(path);

    return included && !selection_excludes(selection, path);
}

static bool leads_into(const char *path, const char *folder)
{
    char *real = path_resolve(path);
    bool inside = real && path_below(folder, real);

    free(real);
    return inside;
}

/* Notes which folder this is, and whether it has been entered on the way here or is avoided. */
static bool may_enter(struct walker *w, struct folder *folder, const struct stat *info)
{
    const char *avoid = w->walk->avoid;

    folder->device = info->st_dev;
    folder->inode = info->st_ino;
    for (size_t up = folder->parent; up != NO_PARENT; up = w->folders.at[up].parent) {
        if (w->folders.at[up].device == info->st_dev && w->folders.at[up].inode == info->st_ino)
            return false;
    }
    if (folder->parent == NO_PARENT || !avoid)
        return true;
    if (info->st_dev == w->avoided.st_dev && info->st_ino == w->avoided.st_ino)
        return false;
    return !folder->linked || !leads_into(folder->path, avoid);
}

static void add_entry(struct walker *w, size_t parent, const struct dirent *entry)
{
    struct walk *walk = w->walk;
    const char *path = store_path(walk->strings, w->folders.at[parent].path, entry->d_name);
    struct found file = {.path = path, .relative = path + w->root_length};
    bool unsure = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    struct stat info;

    if (unsure && walk->skip_links && lstat(path, &info) == 0 && S_ISLNK(info.st_mode))
        walk->passed_over++;
    else if (unsure ? is_folder(path) : entry->d_type == DT_DIR)
        LIST_PUSH(&w->folders, (struct folder){.path = path, .parent = parent, .linked = unsure});
    else if (selects(walk->selection, file.relative))
        walk->visit(walk->user, &file);
    else
        walk->passed_over++;
}

static int add_entries(struct walker *w, size_t parent, DIR *listing)
{
    for (;;) {
        const struct dirent *entry;

        errno = 0;
        entry = readdir(listing);
        if (!entry)
            return errno;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_entry(w, parent, entry);
    }
}

static void list_folder(struct walker *w, size_t n)
{
    const char *path = w->folders.at[n].path;
    struct found found = {path, n > 0 ? path + w->root_length : "", .is_folder = true};
    DIR *listing = opendir(path);
    struct stat info;
    bool shown = true;

    if (!listing || fstat(dirfd(listing), &info) != 0) {
        found.error = errno;
        shown = n == 0 || !selection_excludes(w->walk->selection, found.relative);
    } else if (may_enter(w, &w->folders.at[n], &info)) {
        found.error = add_entries(w, n, listing);
    } else {
        shown = false;
    }
    if (listing)
        closedir(listing);
    if (shown)
        w->walk->visit(w->walk->user, &found);
}

void walk_tree(struct walk *walk, const char *root)
{
    size_t length = strlen(root);
    struct walker w = {.walk = walk, .root_length = length + (root[length - 1] != '/')};

    if (walk->avoid && stat(walk->avoid, &w.avoided) != 0)
        w.avoided = (struct stat){0};
    LIST_PUSH(&w.folders,
              (struct folder){.path = store_path(walk->strings, "", root), .parent = NO_PARENT});
    for (size_t n = 0; n < w.folders.count; n++)
        list_folder(&w, n);
    free(w.folders.at);
}
