/* seeded.c: drives the fuzz targets from a seed, with no feedback, so that any compiler will do. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "support/files.h"

static const char usage[] =
    "usage: fuzz [OPTIONS] [TARGET [FILE...]]\n"
    "Runs a target on mutants of the seeds, or on the files. With no target, it runs them all.\n"
    "The targets are val, opt, reduce, as, dis and manifest.\n"
    "  -n N        that many mutants\n"
    "  -s SEED     of the mutations (1)\n"
    "  -f FOLDER   its modules are seeds too; it may be given again\n"
    "  -o FOLDER   write the inputs at fault there, and the module of each as NUMBER.spv\n"
    "  -S FOLDER   only write the seeds there\n"
    "  -M FOLDER   only write the modules of the N mutants there";

/* A mutant is changed further this many times. */
enum { WALK_LENGTH = 12 };

struct session {
    struct arena arena;
    struct fuzzer f;
    uint32_t count, seed, fault_count;
    string_list seed_folders;
    const char *fault_folder, *seeds_folder, *mutants_folder;
};

static size_t mutate_bytes(struct fuzzer *f, char *bytes, size_t size, size_t capacity)
{
    size_t at = random_below(&f->random, (uint32_t)size);

    if (size && random_chance(&f->random, 5))
        return at + 1;
    if (size && random_chance(&f->random, 70)) {
        bytes[at] = (char)(bytes[at] ^ 1 << random_below(&f->random, 8));
    } else if (size < capacity) {
        memmove(bytes + at + 1, bytes + at, size++ - at);
        bytes[at] = (char)random_bits(&f->random);
    }
    return size;
}

static void write_its_module(struct session *s, const char *folder, uint32_t n, struct bytes input)
{
    write_module(arena_printf(&s->f.arena, "%s/%u.spv", folder, n),
                 module_input_read(&s->f.arena, input).module);
}

static void try_input(struct session *s, const struct fuzz_target *target, struct bytes input,
                      const char *name)
{
    struct arena *arena = &s->f.arena;
    const char *fault = target->run(&s->f, input);

    if (!fault)
        return;
    printf("fault %u: %s: %s\n", ++s->fault_count, name, fault);
    if (target->form == FORM_MODULE)
        printf("    flags: %s\n", module_input_read(arena, input).flags);
    fflush(stdout);
    if (s->fault_folder)
        write_file(arena_printf(arena, "%s/%u", s->fault_folder, s->fault_count), input.at,
                   input.size);
    if (s->fault_folder && target->form == FORM_MODULE)
        write_its_module(s, s->fault_folder, s->fault_count, input);
}

static struct bytes start_walk(struct session *s, input_list seeds)
{
    arena_reset(&s->f.arena);
    return seeds.at[random_below(&s->f.random, seeds.count)];
}

static void try_mutants(struct session *s, const struct fuzz_target *target, input_list seeds)
{
    uint32_t count = s->count ? s->count : target->quick_count;
    struct bytes input = {0};

    s->f.accepted = 0;
    for (uint32_t n = 0; n < count; n++) {
        input = n % WALK_LENGTH ? input : start_walk(s, seeds);
        struct bytes mutant = target->mutate(&s->f, input);
        uint64_t accepted = s->f.accepted;

        try_input(s, target, mutant, arena_printf(&s->f.arena, "%s, mutant %u", target->name, n));
        if (s->f.accepted > accepted || random_chance(&s->f.random, 30))
            input = mutant;
    }
    printf("%s: %u mutants of %u seeds, %llu accepted\n", target->name, count, seeds.count,
           (unsigned long long)s->f.accepted);
    if (s->f.accepted < count / 20)
        die("too few were accepted to show anything");
}

/* A mutant with only its flags changed does not count. */
static void write_mutants(struct session *s, const struct fuzz_target *target, input_list seeds)
{
    struct bytes input = {0};

    for (uint32_t step = 0, n = 0; n < s->count; step++) {
        input = step % WALK_LENGTH ? input : start_walk(s, seeds);
        spvmill_module old = module_input_read(&s->f.arena, input).module;
        struct bytes mutant = target->mutate(&s->f, input);

        if (same_words(old, module_input_read(&s->f.arena, mutant).module, 0))
            continue;
        write_its_module(s, s->mutants_folder, n++, mutant);
        input = mutant;
    }
}

static void run_target(struct session *s, const struct fuzz_target *target)
{
    input_list seeds = fuzz_seeds(&s->arena, target, s->seed_folders.at, s->seed_folders.count);

    s->f.random = (struct random){s->seed};
    if (s->mutants_folder)
        write_mutants(s, target, seeds);
    else if (!s->seeds_folder)
        try_mutants(s, target, seeds);
    for (uint32_t n = 0; s->seeds_folder && n < seeds.count; n++)
        write_file(arena_printf(&s->arena, "%s/%u", s->seeds_folder, n), seeds.at[n].at,
                   seeds.at[n].size);
}

static void parse_option(struct session *s, int option)
{
    /* clang-format off */
    switch (option) {
    case 'n': s->count = must_parse_count(optarg); break;
    case 's': s->seed = must_parse_count(optarg); break;
    case 'f': VEC_PUSH(&s->arena, &s->seed_folders, optarg); break;
    case 'o': s->fault_folder = optarg; break;
    case 'S': s->seeds_folder = optarg; break;
    case 'M': s->mutants_folder = optarg; break;
    default: die("%s", usage);
    }
    /* clang-format on */
}

int main(int argc, char **argv)
{
    struct session s = {.seed = 1, .f.mutate_bytes = mutate_bytes};

    for (int option; (option = getopt(argc, argv, "n:s:f:o:S:M:")) != -1;)
        parse_option(&s, option);
    if (optind == argc && (s.seeds_folder || s.mutants_folder))
        die("%s", usage);
    fuzzer_open(&s.f);
    for (const struct fuzz_target *target = fuzz_targets; optind == argc && target->name; target++)
        run_target(&s, target);
    if (optind + 1 == argc)
        run_target(&s, fuzz_find_target(argv[optind]));
    for (int n = optind + 1; n < argc; n++, arena_reset(&s.f.arena)) {
        spvmill_text file = read_file(&s.f.arena, argv[n]);

        try_input(&s, fuzz_find_target(argv[optind]), (struct bytes){file.chars, file.length},
                  argv[n]);
    }
    fuzzer_close(&s.f);
    arena_destroy(&s.arena);
    return s.fault_count != 0;
}
