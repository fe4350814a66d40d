/* corpus.h: the modules of ../shared/corpus, and what SPIRV-Tools makes of them. */
#ifndef SPVMILL_TESTS_SUPPORT_CORPUS_H
#define SPVMILL_TESTS_SUPPORT_CORPUS_H

#include "support/files.h"

struct corpus_entry {
    const char *path;    /* relative to the corpus */
    const char *version; /* "spv1.3" */
    const char *env;     /* the oldest Vulkan that takes it, or NULL */
    size_t byte_size;
    bool valid, is_text;

    /* Only of a valid binary: spirv-opt's sizes after --strip-debug and -O, or -Os. */
    bool raw; /* it looks like the unoptimised output of a front end */
    size_t peer_instructions, peer_bytes;
};

typedef VEC(struct corpus_entry) corpus_list;

/* In the order of the index. Without the corpus, ends the test as skipped. */
corpus_list corpus_read(struct arena *arena);

/* Keeps `count` entries, in their order. */
void corpus_sample(corpus_list *list, uint32_t count, uint64_t seed);

/* Text is assembled. The result is empty if these SPIRV-Headers are too old for that. */
spvmill_module corpus_load(struct arena *arena, spvmill_context *ctx,
                           const struct corpus_entry *entry);

#endif
