/* specialize.c: gives specialization constants new defaults, or fixes them for good.
 *
 * An id that the module lacks is ignored, as Vulkan ignores it, so that one list serves many
 * shaders. Cost: O(declarations + the list), and a walk of the records if two types become one.
 */
#include "base/number.h"
#include "fold/fold.h"
#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"
#include "passes/variants.h"
#include "spirv/literal.h"

struct assignment {
    uint32_t id;
    const char *text;
    int length;
};

struct syntax {
    char equals;
    const char *separators, *example;
};

static const struct syntax own_syntax = {'=', ", \t", "0=1,3=true,7=0.5"};
static const struct syntax peer_syntax = {':', " \t\r\n", "\"0:1 3:true 7:0.5\""};

/* False at the end of the list, and with `*list` not at its end if it is malformed. */
static bool next_assignment(const struct syntax *syntax, const char **list, struct assignment *next)
{
    const char *at = *list += strspn(*list, syntax->separators);

    if (!number_read(&at, &next->id) || *at++ != syntax->equals)
        return false;
    next->text = at;
    next->length = (int)strcspn(at, syntax->separators);
    if (next->length)
        *list = at + next->length;
    return next->length;
}

static bool is_word(struct assignment assignment, const char *word)
{
    return strlen(word) == (size_t)assignment.length &&
           memcmp(word, assignment.text, strlen(word)) == 0;
}

static const char *check_list(struct arena *arena, const struct syntax *syntax, const char *list)
{
    static const struct literal_format any_number = {LITERAL_FLOAT, 64, 52};
    static const struct literal_format any_bits = {LITERAL_UNSIGNED, 64, 0};
    struct assignment next;
    uint32_t count = 0;
    uint64_t bits;

    for (; next_assignment(syntax, &list, &next); count++)
        if (!is_word(next, "true") && !is_word(next, "false") &&
            literal_parse(any_number, next.text, (size_t)next.length, &bits) &&
            literal_parse(any_bits, next.text, (size_t)next.length, &bits))
            return arena_printf(arena, "\"%.*s\" is neither a number nor true or false",
                                next.length, next.text);
    if (*list || !count)
        return arena_printf(arena, "it takes ids and their values, as in %s", syntax->example);
    return NULL;
}

const char *check_specializations(struct arena *arena, const char *value)
{
    return check_list(arena, &own_syntax, value);
}

const char *check_spec_defaults(struct arena *arena, const char *value)
{
    return check_list(arena, &peer_syntax, value);
}

static struct literal_format format_of(const struct ir *ir, uint32_t type)
{
    uint32_t words[4] = {(2 + ir_count(ir, type)) << SpvWordCountShift | ir_op(ir, type)};

    for (uint32_t i = 0; i < min_u32(ir_count(ir, type), 2); i++)
        words[2 + i] = ir_literal(ir, type, i);
    return literal_format_of(words);
}

static void set_default(struct ir *ir, uint32_t constant, struct assignment assignment)
{
    const char *problem = NULL;

    if (ir_op(ir, constant) != SpvOpSpecConstant) {
        bool truth = is_word(assignment, "true") || is_word(assignment, "1");

        if (!truth && !is_word(assignment, "false") && !is_word(assignment, "0"))
            problem = "it is a Boolean, and takes true, false, 1 or 0";
        ir_at(ir, constant)->op = truth ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
    } else {
        struct literal_format format = format_of(ir, ir_type(ir, constant));
        uint64_t bits = 0;

        problem = format.kind
                      ? literal_parse(format, assignment.text, (size_t)assignment.length, &bits)
                      : "its type has no notation";
        ir_set_arg(ir, constant, 0, ir_lit_words(ir, bits, format.width > 32 ? 2 : 1));
    }
    if (problem)
        ir_refuse(ir, "spec-constant-value", "specialization constant %u cannot be %.*s: %s",
                  assignment.id, assignment.length, assignment.text, problem);
}

static void freeze(struct ir *ir, uint32_t constant)
{
    uint32_t op = ir_op(ir, constant);

    decor_drop(ir, constant, DECOR_SPEC_ID);
    if (op == SpvOpSpecConstant) {
        ir_at(ir, constant)->op = SpvOpConstant;
        constant_normalize(ir, constant);
    } else {
        ir_at(ir, constant)->op =
            op == SpvOpSpecConstantTrue ? SpvOpConstantTrue : SpvOpConstantFalse;
    }
}

static bool is_scalar_spec_constant(const struct ir *ir, uint32_t global)
{
    return ir_op(ir, global) >= SpvOpSpecConstantTrue && ir_op(ir, global) <= SpvOpSpecConstant;
}

bool pass_specialize(struct ir *ir, const struct pass_call *call)
{
    bool fixes = !(call->variant & SPECIALIZE_DEFAULTS_ONLY);
    VEC(struct assignment) assignments = {0};
    struct map by_id = {0}; /* 1 + a place in `assignments`; the last for an id wins */
    const char *list = call->value;
    bool changed = false;

    for (struct assignment next;
         next_assignment(fixes ? &own_syntax : &peer_syntax, &list, &next);) {
        VEC_PUSH(ir->scratch, &assignments, next);
        *map_put(ir->scratch, &by_id, next.id) = assignments.count;
    }
    IR_EACH_GLOBAL (ir, global) {
        if (!is_scalar_spec_constant(ir, global) || !decor_has(ir, global, DECOR_SPEC_ID))
            continue;
        uint32_t place = map_get(&by_id, decor_number(ir, global, SpvDecorationSpecId, 0));
        if (!place)
            continue;
        set_default(ir, global, assignments.at[place - 1]);
        if (fixes)
            freeze(ir, global);
        changed = true;
    }
    if (changed && fixes && !fold_declarations(ir))
        ir_intern_again(ir);
    return changed;
}

bool pass_freeze(struct ir *ir, const struct pass_call *call)
{
    bool changed = false;

    (void)call;
    IR_EACH_GLOBAL (ir, global) {
        if (is_scalar_spec_constant(ir, global)) {
            freeze(ir, global);
            changed = true;
        }
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}
