/* test_model.c: after each of many random changes, "run --prune" must leave what a fresh run with
 * no cache writes, and must touch no output that was right.
 *
 * Usage: test-model [STEPS [SEED]]
 */
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"
#include "support/random.h"

enum { SLOTS = 10, GENERATOR_WORD = 2, BOUND_WORD = 3, MAX_ARGUMENTS = 16 };

static const char *const folders[] = {"in", "in/x", "in/x/y", "in/z"};
static const char *const recipes[] = {"-O", "-Os", "--strip-debug", "--keep-invalid"};

struct model {
    struct arena arena; /* for one step */
    struct random random;
    const char *program;
    spvmill_module examples[3];
    const char *flag;
    bool listed[SLOTS], small[SLOTS]; /* in the manifest; with -Os, into a folder of their own */
};

static char *slot_path(struct model *m, uint32_t slot)
{
    return arena_printf(&m->arena, "%s/%u.spv", folders[slot % COUNT_OF(folders)], slot);
}

static int spvmill(struct model *m, const char *arguments)
{
    string_list words = split_string(&m->arena, arguments, " ");
    char *argv[MAX_ARGUMENTS] = {(char *)m->program};
    pid_t child = fork();
    int status;

    if (child == 0) {
        memcpy(argv + 1, words.at, words.count * sizeof *argv);
        if (freopen("log", "w", stdout) && dup2(STDOUT_FILENO, STDERR_FILENO) >= 0)
            execv(m->program, argv);
        _exit(127);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0 || !WIFEXITED(status) ||
        WEXITSTATUS(status) > 1)
        die("spvmill %s failed:\n%s", arguments, read_file(&m->arena, "log").chars);
    return WEXITSTATUS(status);
}

/* Changes a word where it lies, so that the size, the inode and the mtime stay. */
static void poke(const char *path, size_t word, uint32_t value)
{
    int fd = open(path, O_WRONLY);
    struct stat old;

    if (fd < 0)
        return;
    if (fstat(fd, &old) != 0 ||
        pwrite(fd, &value, sizeof value, (off_t)(word * sizeof value)) < 0 ||
        futimens(fd, (struct timespec[]){old.st_atim, old.st_mtim}) != 0)
        die("cannot change %s", path);
    close(fd);
}

static void write_manifest(struct model *m)
{
    struct text json = {.arena = &m->arena};

    text_add(&json, "{\"shaders\": [{\"input\": \"in/x/\", \"output\": \"x\"}");
    for (uint32_t slot = 0; slot < SLOTS; slot++) {
        if (m->listed[slot])
            text_printf(&json, ", {\"input\": \"%s\", \"output\": \"%s/%u.spv\", \"flags\": [%s]}",
                        slot_path(m, slot), m->small[slot] ? "small/deep" : "x", slot + SLOTS,
                        m->small[slot] ? "\"-Os\"" : "");
    }
    text_add(&json, "]}");
    write_file("m.json", json.chars.at, json.chars.count);
}

static void change_input(struct model *m)
{
    const char *path = slot_path(m, random_below(&m->random, SLOTS));
    spvmill_module example = RANDOM_PICK(&m->random, m->examples);

    switch (random_below(&m->random, 9)) {
    case 0:
    case 1:
        poke(path, GENERATOR_WORD, random_below(&m->random, 4));
        poke(path, BOUND_WORD, 5000 + random_below(&m->random, 2));
        break;
    case 2:
        utimensat(AT_FDCWD, path, NULL, 0);
        break;
    case 3:
        rename(path, slot_path(m, random_below(&m->random, SLOTS)));
        break;
    case 4:
        unlink(path);
        break;
    case 5:
        poke(path, BOUND_WORD, 1);
        break;
    default:
        write_file(path, example.words, example.word_count * sizeof *example.words);
    }
}

static void change_output(struct model *m)
{
    string_list outputs = list_files(&m->arena, "out", "");
    const char *path = outputs.count ? outputs.at[random_below(&m->random, outputs.count)] : NULL;

    if (!path)
        return;
    if (random_chance(&m->random, 50))
        poke(path, 7, 0xBAD);
    else if (random_chance(&m->random, 50) ? unlink(path) : truncate(path, 64))
        die("cannot change %s", path);
}

static void change_something(struct model *m)
{
    uint32_t choice = random_below(&m->random, 100), slot = random_below(&m->random, SLOTS);

    if (choice < 55) {
        change_input(m);
    } else if (choice < 75) {
        change_output(m);
    } else if (choice < 90) {
        m->listed[slot] = random_chance(&m->random, 60);
        m->small[slot] = random_chance(&m->random, 40);
        write_manifest(m);
    } else if (choice < 96) {
        m->flag = RANDOM_PICK(&m->random, recipes);
    } else {
        spvmill(m, random_chance(&m->random, 50) ? "cache gc --cache cache.db --max-size 0"
                                                 : "cache gc --cache cache.db --forget 0s");
    }
}

struct file {
    const char *name;
    spvmill_text content;
    struct stat info;
};

typedef VEC(struct file) file_list;

static file_list read_tree(struct model *m, const char *folder)
{
    string_list paths = list_files(&m->arena, folder, "");
    file_list files = {0};

    for (uint32_t i = 0; i < paths.count; i++) {
        struct file file = {.name = paths.at[i] + strlen(folder),
                            .content = read_file(&m->arena, paths.at[i])};

        stat(paths.at[i], &file.info);
        VEC_PUSH(&m->arena, &files, file);
    }
    return files;
}

static bool same_content(const struct file *a, const struct file *b)
{
    return strcmp(a->name, b->name) == 0 && a->content.length == b->content.length &&
           memcmp(a->content.chars, b->content.chars, a->content.length) == 0;
}

static bool untouched(const struct stat *a, const struct stat *b)
{
    return a->st_ino == b->st_ino && a->st_ctim.tv_sec == b->st_ctim.tv_sec &&
           a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place)
{
    (void)info, (void)kind, (void)place;
    return remove(path);
}

static void check(struct model *m, unsigned long step)
{
    const char *job = arena_printf(&m->arena, "run -q --manifest m.json %s", m->flag);
    file_list before = read_tree(m, "out"), after, fresh;
    int status = spvmill(m, arena_printf(&m->arena, "%s -o out --prune --cache cache.db", job));
    const char *said = read_file(&m->arena, "log").chars;

    nftw("fresh", remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    if (spvmill(m, arena_printf(&m->arena, "%s -o fresh --no-cache", job)) != status ||
        strcmp(said, read_file(&m->arena, "log").chars) != 0)
        die("step %lu: the exit status or the messages differ from a fresh run's:\n%s", step, said);
    after = read_tree(m, "out");
    fresh = read_tree(m, "fresh");
    if (after.count != fresh.count)
        die("step %lu: %u outputs, not %u", step, after.count, fresh.count);
    for (uint32_t i = 0; i < after.count; i++) {
        if (!same_content(&after.at[i], &fresh.at[i]))
            die("step %lu: out%s is wrong", step, after.at[i].name);
        for (uint32_t k = 0; k < before.count; k++) {
            if (same_content(&before.at[k], &after.at[i]) &&
                !untouched(&before.at[k].info, &after.at[i].info))
                die("step %lu: out%s was right, but has been touched", step, after.at[i].name);
        }
    }
}

int main(int argc, char **argv)
{
    static const char *const names[] = {"screen.vert", "text.frag", "tonemap.frag"};
    unsigned long steps = argc > 1 ? strtoul(argv[1], NULL, 10) : 100;
    struct arena lasting = {0};
    struct model m = {.random = {argc > 2 ? strtoul(argv[2], NULL, 10) : 1},
                      .program = getenv("SPVMILL"),
                      .flag = "-O"};
    char *top = arena_printf(&lasting, "%s/spvmill-model-XXXXXX", P_tmpdir);

    for (size_t i = 0; i < COUNT_OF(names); i++)
        m.examples[i] = read_module(
            &lasting,
            source_path(&lasting, arena_printf(&lasting, "doc/examples/spirv/%s.spv", names[i])));
    if (!m.program || !mkdtemp(top) || chdir(top) != 0)
        die("it needs the program's absolute path in $SPVMILL, and a temporary folder");
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        mkdir(folders[i], 0777);
    mkdir("out", 0777);
    for (int i = 0; i < 4 * SLOTS; i++)
        change_input(&m);
    write_manifest(&m);
    for (unsigned long step = 0; step < steps; step++) {
        check(&m, step);
        arena_reset(&m.arena);
        change_something(&m);
    }
    nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    arena_destroy(&m.arena);
    arena_destroy(&lasting);
    return 0;
}
