/* libfuzzer.c: has libFuzzer drive the target that $FUZZ_TARGET names. The script long-run uses it.
 *
 * A crash ends the run. Any other fault is written to the folder $FUZZ_FINDINGS, which keeps the
 * smallest input of each wording, and the run goes on. Limits count CPU time, since libFuzzer's own
 * would take a busy machine for a hang.
 */
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/time.h>

#include "base/map.h"
#include "fuzz/fuzz.h"
#include "support/files.h"

enum { SECONDS_PER_INPUT = 10 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static struct fuzzer fuzzer;
static const struct fuzz_target *target;
static const char *findings;

static size_t mutate_bytes(struct fuzzer *f, char *bytes, size_t size, size_t capacity)
{
    (void)f;
    return LLVMFuzzerMutate((uint8_t *)bytes, size, capacity);
}

/* libFuzzer saves the input at SIGABRT, and stops in good order at SIGUSR1. */
static void on_limit(int signal)
{
    raise(signal == SIGVTALRM ? SIGABRT : SIGUSR1);
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    const char *name = getenv("FUZZ_TARGET");
    struct sigaction action = {.sa_handler = on_limit, .sa_flags = SA_RESTART};

    (void)argc, (void)argv;
    target = fuzz_find_target(name ? name : "");
    findings = getenv("FUZZ_FINDINGS");
    fuzzer.mutate_bytes = mutate_bytes;
    fuzzer_open(&fuzzer);
    sigaction(SIGVTALRM, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    return 0;
}

/* Of the letters in the first line, but for those of ids, up to where it quotes an instruction. */
static uint32_t wording_of(const char *fault)
{
    const char *quote = strstr(fault, ", in ");
    uint64_t hash = 0;
    bool in_id = false;

    for (const char *at = fault; *at && *at != '\n' && at != quote; at++) {
        in_id = *at == '%' || (in_id && *at != ' ');
        if (!in_id && isalpha((unsigned char)*at))
            hash = hash_mix(hash, (uint64_t)*at);
    }
    return (uint32_t)(hash >> 32);
}

static void record(const char *fault, struct bytes input)
{
    const char *path = arena_printf(&fuzzer.arena, "%s/fault-%08x", findings, wording_of(fault));
    struct stat old;
    bool is_new = stat(path, &old) != 0;

    if (is_new)
        fprintf(stderr, "%s: %s\n", path, fault);
    if (is_new || input.size < (size_t)old.st_size)
        write_file(path, input.at, input.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};

    setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_sec = SECONDS_PER_INPUT}, NULL);
    arena_reset(&fuzzer.arena);
    const char *fault = target->run(&fuzzer, input);

    if (fault && !findings)
        die("%s", fault);
    if (fault)
        record(fault, input);
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    fuzzer.random = (struct random){seed};
    struct bytes mutant = target->mutate(&fuzzer, (struct bytes){(const char *)data, size});

    if (mutant.size == 0 || mutant.size > max_size || mutant.size > target->max_byte_size)
        return size;
    memcpy(data, mutant.at, mutant.size);
    return mutant.size;
}
