/* walk.h: finds the modules in a tree of folders. */
#ifndef SPVMILL_BATCH_WALK_H
#define SPVMILL_BATCH_WALK_H

#include "batch/pool.h"
#include "util/memory.h"

/* A glob with a slash is matched against the relative path, any other against each name in it. */
struct selection {
    string_list includes; /* if there are none: *.spv and *.spirv, in any letter case */
    string_list excludes;
};

/* Adds to the includes or the excludes. A folder may be as a shell completes it: "./fx/". */
void globs_add(string_list *globs, const char *glob);

/* Whether it ends in .spv or .spirv, in any letter case. */
bool has_module_name(const char *path);

bool selection_excludes(const struct selection *selection, const char *path);

/* What a walk found. The strings last as long as the walk's store. */
struct found {
    const char *path;
    const char *relative; /* to the root */
    bool is_folder;
    int error; /* why a folder could not be listed */
};

struct walk {
    struct pool *pool;
    const struct selection *selection;
    const char *avoid; /* the resolved path of a folder that is not entered, or NULL */
    bool skip_links;
    struct string_store *strings;
    void (*visit)(void *user, const struct found *found);
    void *user;
    size_t passed_over; /* files that the selection left out */
};

/* Visits the root, the folders below it and the selected files, the files in the order of strcmp on
 * their paths. Symbolic links, unless they are skipped, are followed, except to a folder that the
 * walk is already inside. */
void walk_tree(struct walk *walk, const char *root);

#endif
