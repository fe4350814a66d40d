/* faults.c: wrappers, by the linker's --wrap, that make the optimiser go wrong on demand.
 *
 * A module asks for a fault by its generator word; see `plant` in common.bash. With WRONG_PASS set,
 * --strength-reduction takes a multiplication of floats for one of integers.
 */
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "batch/pool.h"
#include "options.h"
#include "passes/passes.h"
#include "passes/shortcuts.h"
#include "program/wrap.h"

enum { GENERATOR_WORD = 2 };

enum planted {
    CRASH_IN_A_PASS = 0x7E570001,
    LOOP_IN_A_PASS,
    CRASH_ALWAYS,
    KILL_ALL,  /* the process's parent, and so the whole run */
    INTERRUPT, /* the run, by $SIGNAL or SIGTERM */
    EDIT,      /* by the command in $EDIT, while the module is at work */
    ENDLESS_WORK_IN_A_PASS,
    ENDLESS_ALLOCATION_IN_A_PASS,
    STACK_OVERFLOW_IN_A_PASS,
    NO_MEMORY_AT_FIRST,
};

static uint32_t planted_in(const uint32_t *words, size_t word_count)
{
    return word_count > GENERATOR_WORD && !getenv("NO_FAULTS") ? words[GENERATOR_WORD] : 0;
}

static int interruption(void)
{
    const char *number = getenv("SIGNAL");

    return number ? (int)strtol(number, NULL, 10) : SIGTERM;
}

WRAP(spvmill_status, spvmill_optimize,
     (spvmill_context * ctx, const spvmill_options *options, const uint32_t *words,
      size_t word_count, spvmill_module *out))
{
    static atomic_bool starved;
    uint32_t planted = planted_in(words, word_count);

    if (planted == CRASH_ALWAYS)
        abort();
    if (planted == EDIT && getenv("EDIT") && system(getenv("EDIT")) != 0)
        abort();
    if (planted == KILL_ALL || planted == INTERRUPT) {
        kill(getppid(), planted == KILL_ALL ? SIGKILL : interruption());
        for (int tries = 0; tries < 1000 && !pool_interruption(); tries++)
            usleep(10000); /* until the signal comes down to this process */
    }
    if (planted == NO_MEMORY_AT_FIRST && !atomic_exchange(&starved, true))
        return SPVMILL_NO_MEMORY;
    return real_spvmill_optimize(ctx, options, words, word_count, out);
}

__attribute__((noinline, no_sanitize("address"))) static void use_up_stack(void)
{
    for (;;)
        *(volatile char *)__builtin_alloca(1024) = 0;
}

WRAP(bool, pass_simplify,
     (struct ir * ir, struct ir_function *function, const struct pass_call *call))
{
    volatile uint32_t planted = planted_in(ir->source->words, ir->source->word_count);

    if (planted == CRASH_IN_A_PASS)
        raise(SIGSEGV);
    if (planted == STACK_OVERFLOW_IN_A_PASS)
        use_up_stack();
    if (planted == LOOP_IN_A_PASS)
        fputs("planted\n", stderr);
    while (planted == LOOP_IN_A_PASS)
        continue;
    while (planted == ENDLESS_WORK_IN_A_PASS)
        ir_spend(ir, 100);
    while (planted == ENDLESS_ALLOCATION_IN_A_PASS)
        arena_alloc(getenv("IN_SCRATCH") ? ir->scratch : ir->arena, 100000);
    return real_pass_simplify(ir, function, call);
}

/* The wrong pass has work in modules in which the right one has none. */
WRAP(bool, shortcuts_take,
     (struct pipeline_run * run, struct arena *arena, struct arena *scratch,
      const struct index *source, spvmill_module *current))
{
    return !getenv("WRONG_PASS") && real_shortcuts_take(run, arena, scratch, source, current);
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
