/* faults.c: wrappers, by the linker's --wrap, that make the program go wrong on demand.
 *
 * A module asks for a fault in the optimiser by its generator word; see `plant` in common.bash.
 * FAIL_ALLOCATION, FAIL_WRITE or FAIL_SQLITE=N fails the Nth such call, and says "planted" when it
 * does. ON_NETWORK=FOLDER makes that look like NFS. With WRONG_PASS set, --strength-reduction
 * takes a multiplication of floats for one of integers.
 */
#include <errno.h>
#include <signal.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "options.h"
#include "passes/passes.h"

enum { GENERATOR_WORD = 2, NFS_TYPE = 0x6969 };

enum planted {
    CRASH_IN_A_PASS = 0x7E570001,
    LOOP_IN_A_PASS,
    CRASH_ALWAYS,
    KILL_ALL,  /* the process's parent, and so the whole run */
    INTERRUPT, /* the run, by SIGTERM */
    EDIT,      /* by the command in $EDIT, while the module is at work */
};

#define WRAP(type, name, parameters)                      \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters

WRAP(spvmill_status, spvmill_optimize,
     (spvmill_context * ctx, const spvmill_options *options, const uint32_t *words,
      size_t word_count, spvmill_module *out))
{
    uint32_t planted =
        word_count > GENERATOR_WORD && !getenv("NO_FAULTS") ? words[GENERATOR_WORD] : 0;
    volatile bool optimizes = options->pipeline.pass_limit > 0;

    if (planted == CRASH_ALWAYS)
        abort();
    if (planted == CRASH_IN_A_PASS && optimizes)
        raise(SIGSEGV);
    while (planted == LOOP_IN_A_PASS && optimizes)
        continue;
    if (planted == EDIT && getenv("EDIT") && system(getenv("EDIT")) != 0)
        abort();
    if (planted == KILL_ALL || planted == INTERRUPT) {
        kill(getppid(), planted == KILL_ALL ? SIGKILL : SIGTERM);
        sleep(10); /* until the signal comes down to this process */
    }
    return real_spvmill_optimize(ctx, options, words, word_count, out);
}

WRAP(bool, pass_reduce_strength,
     (struct ir * ir, struct ir_function *function, const struct pass_call *call))
{
    bool changed = false;

    if (!getenv("WRONG_PASS"))
        return real_pass_reduce_strength(ir, function, call);
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (ir_op(ir, inst) != SpvOpFMul)
                continue;
            ir_replace(ir, inst,
                       ir_build(ir, inst, SpvOpIMul, ir_type(ir, inst),
                                IR_ARGS(ir_arg(ir, inst, 0), ir_arg(ir, inst, 1))));
            changed = true;
        }
    }
    return changed;
}

static bool is_due(const char *variable, atomic_long *calls)
{
    const char *nth = getenv(variable);

    if (!nth || ++*calls != strtol(nth, NULL, 10))
        return false;
    fputs("planted\n", stderr);
    return true;
}

static bool allocation_fails(void)
{
    static atomic_long calls;

    return is_due("FAIL_ALLOCATION", &calls);
}

WRAP(void *, malloc, (size_t size))
{
    return allocation_fails() ? NULL : real_malloc(size);
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return allocation_fails() ? NULL : real_calloc(count, size);
}

WRAP(void *, realloc, (void *old, size_t size))
{
    return allocation_fails() ? NULL : real_realloc(old, size);
}

/* A disk that is full stays so for the second try, but takes half of the bytes first. */
WRAP(ssize_t, write, (int fd, const void *bytes, size_t size))
{
    static atomic_long calls;
    static atomic_bool again;
    bool due = is_due("FAIL_WRITE", &calls);

    if (!atomic_exchange(&again, due) && !due)
        return real_write(fd, bytes, size);
    real_write(fd, bytes, size / 2);
    errno = ENOSPC;
    return -1;
}

static bool sqlite_fails(void)
{
    static atomic_long calls;

    return is_due("FAIL_SQLITE", &calls);
}

WRAP(int, sqlite3_step, (sqlite3_stmt * statement))
{
    return sqlite_fails() ? SQLITE_IOERR : real_sqlite3_step(statement);
}

WRAP(int, sqlite3_prepare_v2,
     (sqlite3 * db, const char *sql, int size, sqlite3_stmt **statement, const char **rest))
{
    return sqlite_fails() ? SQLITE_NOMEM : real_sqlite3_prepare_v2(db, sql, size, statement, rest);
}

WRAP(int, sqlite3_exec,
     (sqlite3 * db, const char *sql, sqlite3_callback callback, void *user, char **error))
{
    return sqlite_fails() ? SQLITE_FULL : real_sqlite3_exec(db, sql, callback, user, error);
}

WRAP(int, statfs64, (const char *path, struct statfs64 *info))
{
    const char *network = getenv("ON_NETWORK");
    int result = real_statfs64(path, info);

    if (network && strncmp(path, network, strlen(network)) == 0)
        info->f_type = NFS_TYPE;
    return result;
}
