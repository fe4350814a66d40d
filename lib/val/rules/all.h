/* all.h: every rule, as RULE(NAME, "stable-id", "VUID without its prefix, or empty", "what holds").
 *
 * The reader defines RULE. Those of structure.h and shapes.h come first. doc/rules.md is made from
 * this.
 */
/* clang-format off */
#include "val/rules/structure.h"
#include "val/rules/shapes.h"
#include "val/rules/core.h"
#include "val/rules/interface.h"
#include "val/rules/operations.h"
