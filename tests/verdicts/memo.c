/* memo.c: a file of verdicts. A line is a question's hash, a space, and the message if any. */
#include "verdicts/memo.h"

#include <inttypes.h>
#include <stdlib.h>

#include "support/peer.h"

void memo_open(struct memo *memo, struct arena *arena, const char *path)
{
    memo->file = fopen(path, "a");
    if (!memo->file)
        die("cannot write %s", path);
    /* Whole lines, so that those of several processes do not mix. */
    setvbuf(memo->file, NULL, _IOLBF, BUFSIZ);
    string_list lines = split_string(arena, read_file(arena, path).chars, "\n");

    for (uint32_t n = 0; n < lines.count; n++) {
        char *rest;
        uint64_t key = strtoull(lines.at[n], &rest, 16);

        if (*rest != ' ')
            continue;
        VEC_PUSH(arena, &memo->messages, rest[1] ? rest + 1 : NULL);
        *map_put(arena, &memo->known, key) = memo->messages.count;
    }
}

const char *memo_validate(const struct memo *memo, struct arena *arena, const char *env,
                          spvmill_module module)
{
    uint64_t key = module.word_count;

    for (const char *c = env; *c; c++)
        key = hash_mix(key, (unsigned char)*c);
    for (size_t n = 0; n < module.word_count; n++)
        key = hash_mix(key, module.words[n]);
    if (map_get(&memo->known, key))
        return memo->messages.at[map_get(&memo->known, key) - 1];

    const char *message = peer_validate(arena, env, module);
    char *line = arena_printf(arena, "%.400s", !message ? "" : *message ? message : "invalid");

    for (char *c = line; *c; c++)
        if (*c < ' ' || *c > '~')
            *c = *c == '\n' ? '|' : '?';
    if (memo->file)
        fprintf(memo->file, "%016" PRIx64 " %s\n", key, line);
    return message ? line : NULL;
}
