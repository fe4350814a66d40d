/* memo.c: a file of the peer's answers. A line is a question's hash, a space, and the answer.
 *
 * The validator's answer is its message, or nothing. The optimiser's is "=" and the hash of its
 * result, which is the name of a file unless the result is the input; any other is a failure.
 */
#include "support/memo.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "support/isolate.h"
#include "support/peer.h"

void memo_open(struct memo *memo, struct arena *arena, const char *path)
{
    *memo = (struct memo){.arena = arena, .path = path, .file = fopen(path, "a")};
    if (!memo->file)
        die("cannot write %s", path);
    /* Whole lines, so that those of several processes do not mix. */
    setvbuf(memo->file, NULL, _IOLBF, BUFSIZ);
    memo->asking = isolate_shared_memory(sizeof *memo->asking);
}

static void read_new_lines(struct memo *memo)
{
    FILE *file = fopen(memo->path, "r");
    char line[BUFSIZ];

    if (!file || fseek(file, memo->bytes_read, SEEK_SET) != 0)
        die("cannot read %s", memo->path);
    while (fgets(line, sizeof line, file) && strchr(line, '\n')) {
        char *rest;
        uint64_t key = strtoull(line, &rest, 16);

        memo->bytes_read += (long)strlen(line);
        if (*rest++ != ' ')
            continue;
        char *answer = arena_printf(memo->arena, "%.*s", (int)strcspn(rest, "\n"), rest);
        VEC_PUSH(memo->arena, &memo->answers, answer);
        *map_put(memo->arena, &memo->known, key) = memo->answers.count;
    }
    fclose(file);
}

/* With NULL the caller is to ask the peer, and to remember what it says. */
static const char *recall(struct memo *memo, uint64_t key)
{
    if (!memo->file)
        return NULL;
    if (!map_get(&memo->known, key))
        read_new_lines(memo);
    uint32_t place = map_get(&memo->known, key);
    *memo->asking = place ? 0 : key;
    return place ? memo->answers.at[place - 1] : NULL;
}

static const char *remember(struct memo *memo, struct arena *arena, const char *answer)
{
    char *line = arena_printf(arena, "%.400s", answer);

    for (char *c = line; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = *c == '\n' ? '|' : '?';
    if (memo->file) {
        fprintf(memo->file, "%016" PRIx64 " %s\n", *memo->asking, line);
        *memo->asking = 0;
    }
    return line;
}

bool memo_blames_peer(struct memo *memo, const char *how)
{
    if (!*memo->asking)
        return false;
    remember(memo, memo->arena, how);
    read_new_lines(memo);
    return true;
}

static uint64_t hash_question(const char *text, spvmill_module module)
{
    uint64_t key = module.word_count;

    for (const char *c = text; *c; c++)
        key = hash_mix(key, (unsigned char)*c);
    for (size_t n = 0; n < module.word_count; n++)
        key = hash_mix(key, module.words[n]);
    return key;
}

const char *memo_validate(struct memo *memo, struct arena *arena, const char *env,
                          spvmill_module module)
{
    const char *answer = recall(memo, hash_question(env, module));

    if (!answer) {
        const char *message = peer_validate(arena, env, module);

        answer = remember(memo, arena, !message ? "" : *message ? message : "invalid");
    }
    return *answer ? answer : NULL;
}

static char *module_path(const struct memo *memo, struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s.modules/%.2s/%s.spv", memo->path, name, name);
}

static spvmill_module run_program(const struct memo *memo, struct arena *arena, const char *program,
                                  const char *flags, spvmill_module module)
{
    char *path = arena_printf(arena, "%s.modules/%ld.tmp", memo->path, (long)getpid());
    string_list words = split_string(arena, flags, " "), command = {0};
    const char *first[] = {program, "--skip-validation", path, "-o", path};

    for (size_t n = 0; n < COUNT_OF(first); n++)
        VEC_PUSH(arena, &command, arena_printf(arena, "%s", first[n]));
    for (uint32_t n = 0; n < words.count; n++)
        VEC_PUSH(arena, &command, words.at[n]);
    VEC_PUSH(arena, &command, NULL);
    write_module(path, module);
    module = isolate_command(command.at) ? read_module(arena, path) : (spvmill_module){0};
    remove(path);
    return module;
}

static const char *name_of(struct arena *arena, spvmill_module module)
{
    return arena_printf(arena, "%016" PRIx64, hash_question("", module));
}

/* Other processes see the file whole or not at all. */
static void keep_module(const struct memo *memo, struct arena *arena, spvmill_module module)
{
    const char *path = module_path(memo, arena, name_of(arena, module));
    const char *draft = arena_printf(arena, "%s.%ld", path, (long)getpid());

    write_module(draft, module);
    if (rename(draft, path) != 0)
        die("cannot write %s", path);
}

spvmill_module memo_optimize(struct memo *memo, struct arena *arena, const char *program,
                             const char *flags, spvmill_module module)
{
    const char *question = arena_printf(arena, "%s %s", program ? program : "optimize", flags);
    const char *answer = recall(memo, hash_question(question, module));
    const char *unchanged = name_of(arena, module);

    if (answer && *answer != '=')
        return (spvmill_module){0};
    if (answer)
        return strcmp(answer + 1, unchanged) == 0
                   ? module
                   : read_module(arena, module_path(memo, arena, answer + 1));

    module = program ? run_program(memo, arena, program, flags, module)
                     : peer_optimize(arena, flags, false, module);
    const char *name = name_of(arena, module);
    if (module.word_count && strcmp(name, unchanged) != 0)
        keep_module(memo, arena, module);
    remember(memo, arena, module.word_count ? arena_printf(arena, "=%s", name) : "failed");
    return module;
}
