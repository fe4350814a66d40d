/* recipes.c: the passes that -O and -Os stand for. */
#include "passes/passes.h"

bool recipe_performance(struct ir *ir, const struct pass_call *call)
{
    (void)ir;
    return run_pass(call->run, PASS_PRUNE);
}

bool recipe_size(struct ir *ir, const struct pass_call *call)
{
    ir->renumber = true;
    return run_pass(call->run, PASS_PRUNE);
}
