/* walk.c: lists a tree, a level of folders at a time on the pool, with no system call for a plain
 * file; then visits it in order. */
#include "batch/walk.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdint.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/path.h"

#define NO_PARENT SIZE_MAX

/* A thread costs about as much as listing this many folders. */
enum { FOLDERS_AT_ONCE = 4 };

struct entry {
    char *name; /* within its path. A folder's ends in a slash until the entries are sorted. */
    enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINKED_FOLDER } kind;
};

struct folder {
    const char *path;
    size_t prefix_length; /* of its entries' paths */
    size_t parent;
    bool linked; /* its last component may be a symbolic link */
    bool skipped;
    int error;
    dev_t device;
    ino_t inode;
    LIST(struct entry) entries;
    size_t passed_over;
    size_t next_entry, next_child; /* to visit. Its children lie together in the list of folders. */
};

struct walker {
    struct walk *walk;
    LIST(struct folder) folders;
    size_t level;                 /* the first of the folders that are being listed */
    struct string_store *strings; /* one for each thread */
    struct stat avoided;
};

/* With FNM_LEADING_DIR a glob that matches a folder matches all that is in it. */
static bool glob_matches(const char *glob, const char *path)
{
    const char *slash = strchr(glob, '/');

    if (slash) {
        if (starts_with(glob, "./"))
            glob += strlen("./");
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

void globs_add(string_list *globs, const char *glob)
{
    size_t length = strlen(glob);

    if (length > 1 && glob[length - 1] == '/')
        LIST_PUSH(globs, format_string("%s%.*s", starts_with(glob, "./") ? "" : "./",
                                       (int)length - 1, glob));
    else
        string_list_add(globs, glob);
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
static bool may_enter(const struct walker *w, struct folder *folder, const struct stat *info)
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
    return !same_file(info, &w->avoided) && (!folder->linked || !leads_into(folder->path, avoid));
}

static const char *relative_path(const struct walker *w, const char *path)
{
    return path == w->folders.at[0].path ? "" : path + w->folders.at[0].prefix_length;
}

static void add_entry(const struct walker *w, struct folder *folder, struct string_store *strings,
                      const struct dirent *entry)
{
    char *path = store_path(strings, folder->path, entry->d_name);
    bool unsure = entry->d_type == DT_LNK || entry->d_type == DT_UNKNOWN;
    struct stat info;

    if (unsure && w->walk->skip_links && lstat(path, &info) == 0 && S_ISLNK(info.st_mode))
        folder->passed_over++;
    else if (unsure ? is_folder(path) : entry->d_type == DT_DIR)
        LIST_PUSH(&folder->entries,
                  (struct entry){store_path(strings, path, "") + folder->prefix_length,
                                 unsure ? ENTRY_LINKED_FOLDER : ENTRY_FOLDER});
    else if (selects(w->walk->selection, relative_path(w, path)))
        LIST_PUSH(&folder->entries, (struct entry){path + folder->prefix_length, ENTRY_FILE});
    else
        folder->passed_over++;
}

static int add_entries(const struct walker *w, struct folder *folder, struct string_store *strings,
                       DIR *listing)
{
    for (;;) {
        const struct dirent *entry;

        errno = 0;
        entry = readdir(listing);
        if (!entry)
            return errno;
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            add_entry(w, folder, strings, entry);
    }
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name);
}

static void list_folder(const struct walker *w, struct folder *folder, struct string_store *strings)
{
    DIR *listing = opendir(folder->path);
    struct stat info;

    if (!listing || fstat(dirfd(listing), &info) != 0) {
        folder->error = errno;
        folder->skipped = folder->parent != NO_PARENT &&
                          selection_excludes(w->walk->selection, relative_path(w, folder->path));
    } else if (may_enter(w, folder, &info)) {
        folder->error = add_entries(w, folder, strings, listing);
    } else {
        folder->skipped = true;
    }
    if (listing)
        closedir(listing);
    LIST_SORT(&folder->entries, by_name);
}

static void list_some(void *user, size_t thread, size_t part)
{
    const struct walker *w = user;
    size_t first = w->level + part * FOLDERS_AT_ONCE;

    for (size_t n = first; n < first + FOLDERS_AT_ONCE && n < w->folders.count; n++)
        list_folder(w, &w->folders.at[n], &w->strings[thread]);
}

static void add_folder(struct walker *w, const char *path, size_t parent, bool linked)
{
    size_t length = strlen(path);

    LIST_PUSH(&w->folders, (struct folder){.path = path,
                                           .prefix_length = length + (path[length - 1] != '/'),
                                           .parent = parent,
                                           .linked = linked});
}

static void add_children(struct walker *w, size_t parent)
{
    const struct folder folder = w->folders.at[parent];

    w->folders.at[parent].next_child = w->folders.count;
    for (size_t i = 0; i < folder.entries.count; i++) {
        struct entry entry = folder.entries.at[i];

        if (entry.kind != ENTRY_FILE) {
            entry.name[strlen(entry.name) - 1] = '\0';
            add_folder(w, entry.name - folder.prefix_length, parent,
                       entry.kind == ENTRY_LINKED_FOLDER);
        }
    }
}

static void visit(const struct walker *w, const char *path, bool folder, int error)
{
    w->walk->visit(w->walk->user, &(struct found){path, relative_path(w, path), folder, error});
}

static void visit_all(const struct walker *w)
{
    for (size_t n = 0; n != NO_PARENT;) {
        struct folder *folder = &w->folders.at[n];

        if (folder->next_entry == 0 && !folder->skipped)
            visit(w, folder->path, true, folder->error);
        for (n = folder->parent; folder->next_entry < folder->entries.count;) {
            struct entry entry = folder->entries.at[folder->next_entry++];

            if (entry.kind != ENTRY_FILE) {
                n = folder->next_child++;
                break;
            }
            visit(w, entry.name - folder->prefix_length, false, 0);
        }
    }
}

void walk_tree(struct walk *walk, const char *root)
{
    size_t thread_count = walk->pool->thread_count;
    struct walker w = {.walk = walk, .strings = allocate(thread_count, sizeof *w.strings)};

    if (walk->avoid && stat(walk->avoid, &w.avoided) != 0)
        w.avoided = (struct stat){0};
    w.strings[0] = *walk->strings;
    add_folder(&w, store_string(&w.strings[0], root), NO_PARENT, false);
    for (size_t end; (end = w.folders.count) > w.level;) {
        pool_run(walk->pool, (end - w.level + FOLDERS_AT_ONCE - 1) / FOLDERS_AT_ONCE, list_some,
                 &w);
        for (; w.level < end; w.level++)
            add_children(&w, w.level);
    }
    *walk->strings = w.strings[0];
    for (size_t thread = 1; thread < thread_count; thread++)
        store_adopt(walk->strings, &w.strings[thread]);
    visit_all(&w);
    for (size_t n = 0; n < w.folders.count; n++) {
        walk->passed_over += w.folders.at[n].passed_over;
        free(w.folders.at[n].entries.at);
    }
    free(w.folders.at);
    free(w.strings);
}
