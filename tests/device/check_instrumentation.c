/* check_instrumentation.c: a random program, which has no fault, computes the same on lavapipe with
 * each access checked, and writes no record. The argument is the number of programs. */
#include <stdio.h>
#include <stdlib.h>

#include "random/driver.h"
#include "random/trial.h"

enum { DEFAULT_COUNT = 60, STATEMENTS = 6 };

/* Optimised code has accesses in loop headers, and more phis for the new blocks to keep right. */
static const char *const preparations[] = {"--compact-ids", "-O"};
static const char *const checks[] = {"--inst-buff-oob-check", "--inst-desc-idx-check"};

/* Returns whether there was an access to check. */
static bool compare(struct arena *arena, struct driver *driver, uint32_t seed)
{
    struct program_request request = {seed, STATEMENTS, .loop_rich = seed % 3 == 0,
                                      .for_driver = true};
    const struct program *program = generate_program(arena, request);
    spvmill_module plain =
        must_optimize(arena, preparations[seed % 2], trial_assemble(arena, program));
    spvmill_module checked = must_optimize(arena, checks[seed / 2 % 2], plain);
    struct shader_state expected, found;

    generate_inputs(program, 1, &expected);
    memset(expected.output, 0xA5, sizeof expected.output);
    found = expected;
    driver_run(driver, plain, program->is_fragment, &expected);
    driver_run(driver, checked, program->is_fragment, &found);

    const char *difference = trial_difference(arena, &expected, &found);
    if (difference || driver_reported_words(driver)) {
        printf("seed %u: %s\n", seed, difference ? difference : "a record was written");
        exit(EXIT_FAILURE);
    }
    return checked.word_count > plain.word_count;
}

int main(int argc, char **argv)
{
    struct arena arena = {0}, scratch = {0};
    struct driver *driver = driver_open(&arena);
    uint32_t count = argc > 1 ? must_parse_count(argv[1]) : DEFAULT_COUNT, checked = 0;

    for (uint32_t seed = 1; seed <= count; seed++) {
        checked += compare(&scratch, driver, seed);
        arena_reset(&scratch);
    }
    printf("%u programs gave the same results; %u had checks\n", count, checked);
    return checked > count / 2 ? EXIT_SUCCESS : EXIT_FAILURE;
}
