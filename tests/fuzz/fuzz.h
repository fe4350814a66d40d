/* fuzz.h: the fuzz targets, for the two programs that drive them. See doc/testing.md.
 *
 * An input for a target that reads modules is a line of flags, with tabs between them, and then the
 * module. Lesser choices follow from a hash of the input, so an input always does the same.
 */
#ifndef SPVMILL_TESTS_FUZZ_FUZZ_H
#define SPVMILL_TESTS_FUZZ_FUZZ_H

#include "base/text.h"
#include "spvmill.h"
#include "support/random.h"

struct bytes {
    const char *at;
    size_t size;
};

typedef VEC(struct bytes) input_list;

struct fuzzer {
    struct arena arena;           /* for one input; the driver resets it */
    spvmill_context *ctx, *judge; /* the second is for checking what the first gives */
    struct random random;         /* for mutations */
    /* Changes a few bytes, and returns the new size, which is from 1 to `capacity`. */
    size_t (*mutate_bytes)(struct fuzzer *f, char *bytes, size_t size, size_t capacity);
    uint64_t accepted; /* how many inputs were not refused */
};

enum input_form { FORM_MODULE, FORM_ASSEMBLY, FORM_MANIFEST };

struct fuzz_target {
    const char *name;
    enum input_form form;
    uint32_t max_byte_size; /* of an input that is worth its time */
    uint32_t quick_count;   /* of inputs in `make check` */
    /* Returns what is wrong, or NULL. */
    const char *(*run)(struct fuzzer *f, struct bytes input);
    struct bytes (*mutate)(struct fuzzer *f, struct bytes input);
};

/* Ends with a row that has no name. */
extern const struct fuzz_target fuzz_targets[];

/* Ends the program if there is none. */
const struct fuzz_target *fuzz_find_target(const char *name);

void fuzzer_open(struct fuzzer *f);
void fuzzer_close(struct fuzzer *f);

/* seeds.c: the pass tests and some generated programs, and all *.spv under `folders`, in the
 * target's form. Those that are too large are left out. */
input_list fuzz_seeds(struct arena *arena, const struct fuzz_target *target, char *const *folders,
                      size_t folder_count);

/* module_input.c */

struct module_input {
    const char *flags;
    spvmill_module module;
};

/* Whether they are as long, and equal from word `first` on. */
bool same_words(spvmill_module a, spvmill_module b, size_t first);

/* Any bytes will do. */
struct module_input module_input_read(struct arena *arena, struct bytes input);
struct bytes module_input_write(struct arena *arena, struct module_input input);

/* Flags that are refused are left out. The caller destroys the options. */
spvmill_options *module_input_options(struct fuzzer *f, const char *flags);

/* Some flag of the library's table, with a value that it takes. */
const char *random_flag(struct fuzzer *f, bool for_optimizer);

struct bytes mutate_any_module(struct fuzzer *f, struct bytes input);
struct bytes mutate_valid_module(struct fuzzer *f, struct bytes input);

/* text_input.c */

struct bytes mutate_raw(struct fuzzer *f, struct bytes input);
struct bytes mutate_assembly(struct fuzzer *f, struct bytes input);
struct bytes mutate_manifest(struct fuzzer *f, struct bytes input);

/* manifest.c */

const char *fuzz_manifest(struct fuzzer *f, struct bytes input);

/* Ends with NULL. */
extern const char *const manifest_seeds[];

#endif
