/* fold.h: constant evaluation, and rewrites that look at one instruction and its operands.
 *
 * Folding never touches control flow or memory. Its result depends on no debug information, and use
 * counts decide only whether a rewrite pays, never whether it is right.
 */
#ifndef SPVMILL_FOLD_FOLD_H
#define SPVMILL_FOLD_FOLD_H

#include "ir/ir.h"
#include "spvmill.h"

/* For ir->fold_cache: it spares each module the indexing of the rules, and grows in `arena`. */
struct fold_cache *fold_cache_create(struct arena *arena);

/* Applies the first rule that matches an instruction in a block. Returns 0 if there is none;
 * `value` if it was rewritten in place, and may fold further; or else a value of the same type for
 * the caller to replace it with. New instructions go directly before `value`, and are not folded.
 */
uint32_t fold(struct ir *ir, uint32_t value);

/* Evaluates each OpSpecConstantOp and OpSpecConstantComposite that depends on nothing specialised,
 * and merges equal ones. Returns whether there was one. */
bool fold_declarations(struct ir *ir);

/* The constant that an instruction would give, or 0 if that is unknown or undefined. It is 0 unless
 * each operand is a literal, a known constant or an OpUndef. Decorations are the caller's affair:
 * see DECOR_FLOAT_MODE. */
uint32_t fold_constants(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                        const uint32_t *args);

/* The same on the bits of one or two scalars of `operand_type`, so that no constant is made. */
bool fold_scalar(struct ir *ir, uint32_t op, uint32_t type, uint32_t operand_type, uint64_t a,
                 uint64_t b, uint64_t *result);

/* Turns on, or off again, the rules that are best left until a function is otherwise finished, such
 * as those that gather scalar work into vectors. */
void fold_set_late(struct ir *ir, bool is_late);
bool fold_is_late(const struct ir *ir);

/* The same as fold once they are on, but quicker: it tries only the late rules. */
uint32_t fold_late(struct ir *ir, uint32_t value);

/* Adds a pass's own rules (rules.h), after the others, for the rest of this module. */
struct fold_rule_set;
void fold_add_rules(struct ir *ir, const struct fold_rule_set *set);

/* The rules that have fired in this module, in the order of their tables and in ir->arena. */
const spvmill_rule_statistics *fold_statistics(struct ir *ir, size_t *count);

#endif
