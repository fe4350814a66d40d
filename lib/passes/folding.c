/* folding.c: the passes that call lib/fold outside of simplify's walk.
 *
 * Keeps: the CFG.
 * Cost:  O(operands).
 */
#include "fold/rules.h"
#include "passes/passes.h"

bool pass_fold_spec_constants(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    return fold_declarations(ir);
}

/* Folds what a late rule has just made: the instructions after `inst` and before `end`. */
static void fold_between(struct ir *ir, uint32_t inst, uint32_t end)
{
    for (uint32_t next = ir_next(ir, inst); next != end; next = ir_next(ir, inst)) {
        uint32_t folded = fold(ir, next);

        ir_spend(ir, 1);
        if (!folded)
            inst = next;
        else if (folded != next)
            ir_replace(ir, next, ir_resolve(ir, folded));
    }
}

bool pass_fold_late(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    bool was_late = fold_is_late(ir);
    bool changed = false;

    (void)call;
    fold_set_late(ir, true);
    ir_count_uses(ir, function);
    VEC_EACH (label, &function->preorder) {
        for (uint32_t inst = ir_first_code(ir, label), next; inst != label; inst = next) {
            uint32_t before = ir_prev(ir, inst);
            uint32_t folded = fold_late(ir, inst);

            next = ir_walk_on(ir, inst);
            if (!folded)
                continue;
            if (folded != inst)
                ir_replace(ir, inst, ir_resolve(ir, folded));
            fold_between(ir, before, next);
            changed = true;
        }
    }
    ir->counts_uses = false;
    fold_set_late(ir, was_late);
    if (changed)
        function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return changed;
}

enum constant_use { USED = 1 << 0, NEEDS_ITS_SIGN = 1 << 1 };

static bool is_small_integer(const struct ir *ir, uint32_t operand)
{
    return ir_is_value(operand) && constant_index(ir, operand) != NOT_AN_INDEX &&
           !ir_at(ir, operand)->decor;
}

static bool has_signed_type(const struct ir *ir)
{
    IR_EACH_GLOBAL (ir, global)
        if (ir_op(ir, global) == SpvOpTypeInt && ir_literal(ir, global, 1))
            return true;
    return false;
}

/* Tags each constant that code uses with an enum constant_use, and lists the users. */
static void find_constant_uses(struct ir *ir, u32vec *users)
{
    ir_clear_tags(ir);
    IR_EACH_FUNCTION (ir, function) {
        IR_EACH_BLOCK (label, function) {
            IR_EACH_INST (ir, inst, label) {
                for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
                    uint32_t operand = ir_arg(ir, inst, i);

                    if (!is_small_integer(ir, operand))
                        continue;
                    bool is_free =
                        takes_any_sign(ir_op(ir, inst), i) && ir_op(ir, inst) != SpvOpBitcast;

                    ir_set_tag(ir, operand,
                               ir_tag(ir, operand) | (is_free ? USED : USED | NEEDS_ITS_SIGN));
                    if (is_free)
                        u32vec_append(ir->scratch, users, (uint32_t[]){inst, i}, 2);
                }
            }
        }
    }
}

/* Of two constants that differ only in sign, the unsigned is preferred: array lengths use it. */
bool pass_share_constants(struct ir *ir, const struct pass_call *call)
{
    struct map chosen = {0}; /* by width and number */
    u32vec users = {0};
    bool changed = false;

    (void)call;
    if (!has_signed_type(ir))
        return false;
    find_constant_uses(ir, &users);
    for (uint32_t value = 1; users.count && value < ir->value_count; value++) {
        if (!ir_tag(ir, value))
            continue;
        uint32_t *twin =
            map_put(ir->scratch, &chosen,
                    map_key(type_width(ir, ir_type(ir, value)), constant_index(ir, value)));

        if (!*twin || ir_tag(ir, value) > ir_tag(ir, *twin) ||
            (ir_tag(ir, value) == ir_tag(ir, *twin) && !ir_literal(ir, ir_type(ir, value), 1)))
            *twin = value;
    }
    for (uint32_t at = 0; at < users.count; at += 2) {
        uint32_t constant = ir_arg(ir, users.at[at], users.at[at + 1]);
        uint32_t twin = map_get(
            &chosen, map_key(type_width(ir, ir_type(ir, constant)), constant_index(ir, constant)));

        if (twin != constant && !(ir_tag(ir, constant) & NEEDS_ITS_SIGN)) {
            ir_set_arg(ir, users.at[at], users.at[at + 1], twin);
            changed = true;
        }
    }
    return changed;
}
