/* passes.h: what a pass is given, and how one pass runs another.
 *
 * A pass returns whether it changed the module. One that works on a function finds its CFG built,
 * and says in function->work what it has exposed for others. Scratch memory is released after it.
 */
#ifndef SPVMILL_PASSES_PASSES_H
#define SPVMILL_PASSES_PASSES_H

#include "passes/pipeline.h"

struct pass_call {
    struct pipeline_run *run;
    uint32_t variant;  /* from the pass table: which of an engine's options are set */
    const char *value; /* the flag's, which its check has passed; or NULL */
    const struct fission_criterion *criterion;
    bool is_named; /* by the user, and not by a recipe that has other passes to rely on */
};

typedef bool module_pass(struct ir *ir, const struct pass_call *call);
typedef bool function_pass(struct ir *ir, struct ir_function *function,
                           const struct pass_call *call);

/* Why a flag's value will not do, or NULL. */
typedef const char *pass_value_check(struct arena *arena, const char *value);

#define PASS(id, flag, value, kind, body, help) body value
#define ON_MODULE(name, variant) module_pass name;
#define ON_FUNCTION(name, variant) function_pass name;
#define NO_VALUE
#define VALUE(what, check) pass_value_check check;
#include "passes/passes.def" /* NOLINT(readability-duplicate-include) */
#undef PASS
#undef ON_MODULE
#undef ON_FUNCTION
#undef NO_VALUE
#undef VALUE

/* Runs a pass on the module, or on each function, unless the user has left it out. */
bool run_pass(struct pipeline_run *run, enum pass_id pass);
bool run_pass_on(struct pipeline_run *run, enum pass_id pass, struct ir_function *function);

/* Runs the function engines until none has work left. */
void optimize_function(struct pipeline_run *run, struct ir_function *function);

#endif
