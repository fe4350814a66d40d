/* tidy.h: the parts of the pass that tidies control flow. */
#ifndef SPVMILL_PASSES_TIDY_H
#define SPVMILL_PASSES_TIDY_H

#include "ir/ir.h"

/* Turns loops that never repeat into scopes, and scopes into selections or into nothing, where
 * their breaks allow. Needs the CFG built. */
bool dissolve_scopes(struct ir *ir, struct ir_function *function);

/* If both ways from a block's conditional branch meet at once, and what is on them is cheap and
 * safe, runs all of it in the block and makes the phis into selects. Needs and keeps pred_count and
 * roles. */
bool flatten_branch(struct ir *ir, struct ir_function *function, uint32_t label);

/* Where the arms of a selection meet, makes a select of each phi whose inputs are both there
 * before the branch. The branch stays. Needs the CFG built. */
bool select_for_phis(struct ir *ir, uint32_t header);

/* Whether the code of `arm` is cheap and safe enough to run whichever way `header` goes. */
bool can_run_needlessly(struct ir *ir, uint32_t header, uint32_t arm);

#endif
