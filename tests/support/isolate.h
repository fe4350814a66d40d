/* isolate.h: runs a series of jobs so that a crash or a hang costs only the job that caused it. */
#ifndef SPVMILL_TESTS_SUPPORT_ISOLATE_H
#define SPVMILL_TESTS_SUPPORT_ISOLATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed memory that jobs can leave their results in. It lasts until the program ends. */
void *isolate_shared_memory(size_t byte_size);

struct isolated_jobs {
    uint32_t count;
    unsigned seconds; /* the CPU time after which a job counts as hanging */
    void *user;
    /* Runs in a child process, which serves job after job until one ends it. */
    void (*run)(void *user, uint32_t job);
    /* Runs in the caller's process, for a job that did not return. `how` reads "crashed ...". */
    void (*lost)(void *user, uint32_t job, const char *how);
};

void isolate_run(const struct isolated_jobs *jobs);

/* Runs a program for at most a minute of CPU time, and drops its messages. `words` ends with NULL.
 * Returns whether it succeeded. */
bool isolate_command(char *const *words);

#endif
