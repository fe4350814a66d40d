/* specialize.c: the benchmark's row for the variants of one large shader. */
#include <stdio.h>

#include "bench/bench.h"
#include "spirv/index.h"
#include "support/peer.h"

enum { VARIANTS = 100, VARIANTS_OF_A_SAMPLE = 5 };

/* The SpecIds of the constants that are Booleans or 32-bit integers. */
struct knobs {
    u32vec ids;
    VEC(bool) is_boolean;
};

static struct knobs find_knobs(struct arena *arena, spvmill_module module)
{
    struct knobs knobs = {0};
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    for (uint32_t inst = 1; inst < ix.first_code; inst++) {
        if (ix.insts[inst].opcode != SpvOpDecorate ||
            index_word(&ix, inst, 2) != SpvDecorationSpecId)
            continue;
        uint32_t type = index_def(&ix, ix.insts[index_def(&ix, index_word(&ix, inst, 1))].type);
        bool is_boolean = ix.insts[type].opcode == SpvOpTypeBool;

        if (is_boolean ||
            (ix.insts[type].opcode == SpvOpTypeInt && index_word(&ix, type, 2) == 32)) {
            u32vec_push(arena, &knobs.ids, index_word(&ix, inst, 3));
            VEC_PUSH(arena, &knobs.is_boolean, is_boolean);
        }
    }
    return knobs;
}

/* The peer's flags and ours for one variant. The first integer tells all variants apart. */
static void describe_variant(const struct knobs *knobs, uint32_t variant, struct text *peer,
                             struct text *own)
{
    bool counted = false;

    for (uint32_t n = 0; n < knobs->ids.count; n++) {
        uint32_t bit = variant >> n % 7 & 1, number = counted ? 1 + bit : 1 + variant;
        const char *value = knobs->is_boolean.at[n] ? (bit ? "true" : "false")
                                                    : arena_printf(own->arena, "%u", number);

        counted |= !knobs->is_boolean.at[n];
        text_printf(peer, "--set-spec-const-default-value=%u:%s ", knobs->ids.at[n], value);
        text_printf(own, "%s%u=%s", n ? "," : "", knobs->ids.at[n], value);
    }
    text_add(peer, "--freeze-spec-const --fold-spec-const-op-composite -O");
}

/* Writes our manifest, and returns the peer's flags for each variant. */
static const char **write_variants(struct bench *b, const char *path, const struct knobs *knobs,
                                   uint32_t count)
{
    const char **peer_flags = ARENA_NEW(&b->arena, const char *, count);
    struct text manifest = {.arena = &b->arena};

    text_add(&manifest, "{\"flags\": [\"-O\"], \"shaders\": [");
    for (uint32_t n = 0; n < count; n++) {
        struct text peer = {.arena = &b->arena}, own = {.arena = &b->arena};

        describe_variant(knobs, n, &peer, &own);
        peer_flags[n] = text_string(&peer);
        text_printf(
            &manifest,
            "%s{\"input\": \"uber.spv\", \"output\": \"%u.spv\", \"flags\": [\"--specialize=%s\"]}",
            n ? "," : "", n, text_string(&own));
    }
    text_add(&manifest, "]}");
    write_file(path, manifest.chars.at, manifest.chars.count);
    return peer_flags;
}

/* In each round the peer makes a share of the variants, and our program all of them. */
static void time_variants(struct bench *b, const struct input *input)
{
    struct knobs knobs = find_knobs(&b->arena, input->module);
    uint32_t count = b->is_sample ? VARIANTS_OF_A_SAMPLE : VARIANTS;
    const char *manifest = work_path(b, "variants.json");
    const char **peer_flags = write_variants(b, manifest, &knobs, count);
    double ours = 0, theirs = 0;

    write_module(work_path(b, "uber.spv"), input->module);
    for (uint32_t round = 0; round < b->rounds; round++) {
        for (uint32_t n = round; n < count; n += b->rounds) {
            double start = cpu_seconds();

            if (!peer_optimize(&b->scratch, peer_flags[n], true, input->module).word_count)
                die("the peer fails on %s with %s", input->name, peer_flags[n]);
            theirs += cpu_seconds() - start;
            arena_reset(&b->scratch);
        }
        ours +=
            must_run(b, "%s\t%s", b->spvmill,
                     run_arguments(b, new_output(b), new_output(b), "-j\t1\t--manifest", manifest))
                .cpu;
        remove_outputs(b);
    }
    print_row(arena_printf(&b->arena, "%u variants", count), ours / b->rounds, theirs, 50,
              "CPU s, %u constants of %s", knobs.ids.count, input->name);
}

/* Of the large shaders, the one with the most constants. */
void row_specialize(struct bench *b)
{
    const struct input **inputs = inputs_by_size(b), *best = NULL;
    uint32_t most = 1;

    for (uint32_t n = 0; n < b->entries.count && inputs[n]->is_in[PART_LARGE]; n++) {
        arena_reset(&b->scratch);
        uint32_t count = find_knobs(&b->scratch, inputs[n]->module).ids.count;

        best = count >= most ? inputs[n] : best;
        most = count >= most ? count : most;
    }
    if (best)
        time_variants(b, best);
    else
        printf("variants: no module of 200 KB with specialization constants is chosen\n");
}
