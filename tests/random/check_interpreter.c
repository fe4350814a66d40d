/* check_interpreter.c: compares the interpreter with lavapipe on random programs. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "random/driver.h"
#include "random/trial.h"
#include "support/isolate.h"

static const char usage[] =
    "usage: check-interpreter [OPTIONS]\n"
    "Fails if a program's results differ on lavapipe, which VK_ICD_FILENAMES may name.\n"
    "  -n N        N programs (200)\n"
    "  -s SEED     that of the first (1)\n"
    "  -z N        programs of about N statements\n"
    "  -l          programs that are rich in loops\n"
    "  -o FOLDER   save each that differs as SEED.spv";

enum { SECONDS_PER_PROGRAM = 30 };

/* A driver may flush denormals, so a run that meets one proves nothing. */
enum outcome { SAME, DIFFERENT, MET_DENORMALS, DRIVER_LOST, OUTCOME_COUNT };

struct check {
    struct arena arena, scratch;
    struct program_request request;
    uint32_t first_seed;
    const char *folder;
    struct driver *driver;
    uint32_t *counts; /* by outcome */
};

static enum outcome compare(struct check *c, const struct program *program, spvmill_module module,
                            uint32_t set)
{
    struct shader_state ours, theirs;

    generate_inputs(program, set, &ours);
    memset(ours.output, 0xA5, sizeof ours.output);
    theirs = ours;

    const char *fault = interpret(&c->scratch, module, &ours);
    if (!fault && ours.saw_denormal)
        return MET_DENORMALS;
    if (!fault) {
        driver_run(c->driver, module, program->is_fragment, &theirs);
        fault = trial_difference(&c->scratch, &theirs, &ours);
    }
    if (fault)
        printf("seed %llu, %zu words, input set %u, in the interpreter: %s\n",
               (unsigned long long)program->seed, module.word_count, set, fault);
    return fault ? DIFFERENT : SAME;
}

static void run_program(void *user, uint32_t job)
{
    struct check *c = user;
    enum outcome outcome = MET_DENORMALS;

    if (!c->driver)
        c->driver = driver_open(&c->arena);
    arena_reset(&c->scratch);
    c->request.seed = c->first_seed + job;

    const struct program *program = generate_program(&c->scratch, c->request);
    spvmill_module module = trial_assemble(&c->scratch, program);
    for (uint32_t set = 0; set < INPUT_SET_COUNT && outcome != DIFFERENT; set++) {
        enum outcome next = compare(c, program, module, set);

        outcome = next == MET_DENORMALS ? outcome : next;
    }
    c->counts[outcome]++;
    if (outcome == DIFFERENT && c->folder)
        write_module(arena_printf(&c->scratch, "%s/%u.spv", c->folder, c->first_seed + job),
                     module);
}

static void lose_program(void *user, uint32_t job, const char *how)
{
    struct check *c = user;

    printf("seed %u: %s\n", c->first_seed + job, how);
    c->counts[DRIVER_LOST]++;
}

int main(int argc, char **argv)
{
    struct check c = {.request = {.for_driver = true}, .first_seed = 1};
    uint32_t count = 200;

    for (int option; (option = getopt(argc, argv, "n:s:z:lo:")) != -1;) {
        /* clang-format off */
        switch (option) {
        case 'n': count = must_parse_count(optarg); break;
        case 's': c.first_seed = must_parse_count(optarg); break;
        case 'z': c.request.size = must_parse_count(optarg); break;
        case 'l': c.request.loop_rich = true; break;
        case 'o': c.folder = optarg; break;
        default: die("%s", usage);
        }
        /* clang-format on */
    }
    c.counts = isolate_shared_memory(OUTCOME_COUNT * sizeof *c.counts);
    isolate_run(&(struct isolated_jobs){count, SECONDS_PER_PROGRAM, &c, run_program, lose_program});
    printf("%u same, %u different, %u with denormals in every run, %u crashed or too slow\n",
           c.counts[SAME], c.counts[DIFFERENT], c.counts[MET_DENORMALS], c.counts[DRIVER_LOST]);
    return c.counts[DIFFERENT] || !c.counts[SAME] ? EXIT_FAILURE : EXIT_SUCCESS;
}
