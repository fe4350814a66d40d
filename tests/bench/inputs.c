/* inputs.c: the modules that the benchmark times, in memory and as files. */
#include <stdlib.h>
#include <unistd.h>

#include "bench/bench.h"

/* Of "binary/SOURCE/...". */
static bool have_same_source(const char *path, const char *other)
{
    size_t length = strcspn(path, "/") + 1;

    return strncmp(path, other, length + strcspn(path + length, "/") + 1) == 0;
}

/* Every third source, from the second, is held aside: nobody is to profile on it. */
static bool is_held_aside(const string_list *sources, const char *path)
{
    for (uint32_t n = 1; n < sources->count; n += 3)
        if (have_same_source(sources->at[n], path))
            return true;
    return false;
}

static void add_own_shapes(struct bench *b, const char *substring)
{
    for (uint32_t n = 0; shape_name(n); n++)
        for (uint32_t percent = 4; percent <= 100; percent *= 5) {
            struct input input = {arena_printf(&b->arena, "own/%s-%u.spv", shape_name(n), percent),
                                  .is_in[PART_OWN] = true};

            if (!strstr(input.name, substring))
                continue;
            input.module = shape_module(&b->arena, n, percent);
            VEC_PUSH(&b->arena, &b->inputs, input);
        }
}

void choose_inputs(struct bench *b, const char *substring, uint32_t sample, uint32_t seed)
{
    corpus_list all = corpus_read(&b->arena);
    string_list sources = {0}; /* the first path of each */

    for (const struct corpus_entry *entry = all.at; entry < all.at + all.count; entry++) {
        if (!entry->valid || entry->is_text)
            continue;
        if (!sources.count || !have_same_source(VEC_LAST(&sources), entry->path))
            VEC_PUSH(&b->arena, &sources, arena_printf(&b->arena, "%s", entry->path));
        if (strstr(entry->path, substring) &&
            !(b->is_for_tuning && is_held_aside(&sources, entry->path)))
            VEC_PUSH(&b->arena, &b->entries, *entry);
    }
    corpus_sample(&b->entries, sample, seed);
    for (uint32_t n = 0; n < b->entries.count; n++) {
        const struct corpus_entry *entry = &b->entries.at[n];
        struct input input = {entry->path,
                              corpus_load(&b->arena, b->ctx, entry),
                              {[PART_ALL] = true,
                               [PART_HELD_ASIDE] = is_held_aside(&sources, entry->path),
                               [PART_SMALL] = entry->byte_size < SMALL_BYTES,
                               [PART_LARGE] = entry->byte_size >= LARGE_BYTES}};

        VEC_PUSH(&b->arena, &b->inputs, input);
    }
    if (!b->is_for_tuning)
        add_own_shapes(b, substring);
}

static void plant_trees(struct bench *b)
{
    for (enum part part = 0; part < PART_COUNT; part++) {
        const char *tree = arena_printf(&b->arena, "%s/in/%d", b->folder, part);

        for (uint32_t n = 0; n < b->inputs.count; n++) {
            const struct input *input = &b->inputs.at[n];

            if (!input->is_in[part])
                continue;
            arena_reset(&b->scratch);
            write_module(arena_printf(&b->scratch, "%s/%s", tree, input->name), input->module);
            b->trees[part] = tree;
        }
    }
    must_run(b, "sync\t-f\t%s", b->folder);
    sleep(SETTLING_SECONDS);
}

const char *tree_of(struct bench *b, enum part part)
{
    if (!b->trees[PART_ALL])
        plant_trees(b);
    return b->trees[part];
}

const char *input_path(struct bench *b, const struct input *input)
{
    const char *tree = tree_of(b, input->is_in[PART_OWN] ? PART_OWN : PART_ALL);

    return arena_printf(&b->arena, "%s/%s", tree, input->name);
}

static int larger_first(const void *a, const void *b)
{
    const struct input *x = *(const struct input *const *)a, *y = *(const struct input *const *)b;

    if (x->module.word_count != y->module.word_count)
        return x->module.word_count < y->module.word_count ? 1 : -1;
    return (x > y) - (x < y);
}

const struct input **inputs_by_size(struct bench *b)
{
    const struct input **list = ARENA_NEW(&b->arena, const struct input *, b->entries.count);

    for (uint32_t n = 0; n < b->entries.count; n++)
        list[n] = &b->inputs.at[n];
    qsort(list, b->entries.count, sizeof(const struct input *), larger_first);
    return list;
}
