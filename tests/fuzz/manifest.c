/* manifest.c: the fuzz target that plans a run from a manifest, in a small tree of its own. */
#include <ctype.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "batch/plan.h"
#include "fuzz/fuzz.h"
#include "util/path.h"

const char *const manifest_seeds[] = {
    "a.spv\r\n# a comment\n\n  \"b.spv\"  \neffects\\c.spv\n",
    "\xEF\xBB\xBF"
    "effects/\n../shaders/a.spv\n/b.spv\n",
    "{\"shaders\": [\".\"]}",
    "{\"flags\": [\"-O\", \"--target-env\", \"vulkan1.1\"],\n"
    "\"shaders\": [\"a.spv\", \"effects/\",\n"
    "{\"input\": \"b.spv\", \"output\": \"low/b.spv\", \"flags\": [\"-Os\"]},\n"
    "{\"input\": \"b.spv\", \"output\": \"high/\", \"inherit\": false,\n"
    "\"flags\": [\"-Oconfig=flags.txt\", \"--specialize=0=1\"]}]}",
    NULL,
};

/* The manifest lies this far below the top of the tree. */
enum { DEPTH = 2 };
#define HOME "/project/shaders"

static char *top;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_tree(void)
{
    nftw(top, remove_entry, DEPTH, FTW_DEPTH | FTW_PHYS);
    free(top);
}

static const char *at_home(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s" HOME "/%s", top, name);
}

static bool put_file(const char *path, const char *bytes, size_t size)
{
    /* Some file systems flush a file that is truncated and rewritten. */
    FILE *file = (unlink(path), fopen(path, "wb"));
    bool written = file && fwrite(bytes, 1, size, file) == size;

    return file && fclose(file) == 0 && written;
}

static bool make_tree(struct arena *arena)
{
    static const char *const files[] = {"a.spv", "b.spv", "effects/c.spv", "flags.txt"};
    static const char flags[] = "# flags\n--strip-debug --skip-pass \"tidy\"\n";
    const char *temporary = getenv("TMPDIR");

    top = path_join(temporary ? temporary : "/tmp", "spvmill-fuzz-XXXXXX");
    if (!mkdtemp(top))
        return false;
    atexit(remove_tree);
    bool ok = mkdir(arena_printf(arena, "%s/project", top), 0700) == 0 &&
              mkdir(at_home(arena, ""), 0700) == 0 && mkdir(at_home(arena, "effects"), 0700) == 0 &&
              symlink(".", at_home(arena, "loop")) == 0;

    for (size_t n = 0; ok && n < COUNT_OF(files); n++)
        ok = put_file(at_home(arena, files[n]), flags, strlen(flags));
    return ok;
}

static bool is_separator(char c)
{
    return c == '/' || c == '\\';
}

/* The text with its home in front of whatever could be an absolute path. Its size is 0 if it could
 * still name a file outside the tree. */
static struct bytes confine(struct arena *arena, struct bytes input)
{
    struct text text = {.arena = arena};
    uint32_t climbs = 0;

    for (size_t n = 0; n < input.size; n++) {
        unsigned char before = n ? (unsigned char)input.at[n - 1] : ' ';
        bool follows_name =
            (isalnum(before) || before == '.') && (n < 2 || input.at[n - 2] != '\\');

        if (is_separator(input.at[n]) && !follows_name && !is_separator((char)before))
            text_add(&text, at_home(arena, ""));
        climbs += before == '.' && input.at[n] == '.';
        text_add_char(&text, input.at[n]);
    }
    /* JSON can spell any character by its number, and read as a flag file it loses its quotes. */
    const char *chars = text_string(&text);
    bool is_safe = climbs <= DEPTH && !strstr(chars, "\\u00") && !strstr(chars, "manifest");

    return (struct bytes){chars, is_safe ? text.chars.count : 0};
}

static const char *check_plan(struct arena *arena, const struct plan *plan)
{
    for (size_t n = 0; n < plan->jobs.count; n++) {
        const struct job *job = &plan->jobs.at[n];
        const char *framed = arena_printf(arena, "/%s/", job->output);

        if (strstr(framed, "//") || strstr(framed, "/./") || strstr(framed, "/../"))
            return arena_printf(arena, "an output is not a plain path: \"%s\"", job->output);
        if (n && strcmp(job[-1].output, job->output) >= 0)
            return "the outputs are not distinct and in order";
        if (job->pipeline >= plan->pipelines.count || job->folder >= plan->folders.count)
            return "a job has no pipeline or no folder";
    }
    return NULL;
}

const char *fuzz_manifest(struct fuzzer *f, struct bytes input)
{
    if (!top && !make_tree(&f->arena))
        return "the tree of files cannot be made";
    struct bytes text = confine(&f->arena, input);
    bool is_json = memchr(text.at, '{', text.size) && input.size % 16 != 1;
    bool in_place = input.size % 8 == 0;
    struct plan_request request = {.operands = &(string_list){0},
                                   .flags = &(string_list){0},
                                   .pool = &(struct pool){.thread_count = 1},
                                   .manifest =
                                       at_home(&f->arena, is_json ? "manifest.json" : "manifest"),
                                   .out = in_place ? NULL : at_home(&f->arena, "out"),
                                   .in_place = in_place,
                                   .shard = 1,
                                   .shard_count = 1};
    FILE *real_stderr = stderr;
    char *said;
    size_t said_size;
    struct plan plan;

    if (!put_file(request.manifest, text.at, text.size))
        return "the manifest cannot be written";
    stderr = allocated(open_memstream(&said, &said_size));
    bool ok = plan_make(&plan, &request);
    fclose(stderr);
    stderr = real_stderr;

    const char *fault = strchr(said, '\033')       ? "a message holds a terminal's escape"
                        : ok                       ? check_plan(&f->arena, &plan)
                        : !strstr(said, "error: ") ? "a refusal has no message"
                                                   : NULL;
    f->accepted += ok;
    plan_free(&plan);
    free(said);
    return fault;
}
