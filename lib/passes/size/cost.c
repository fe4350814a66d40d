/* cost.c: weighs a function and its calls against a copy at each call.
 *
 * A copy is smaller than the function: what depends only on constant arguments folds, what depends
 * on nothing that differs between calls is computed once, and variables that the function shares
 * with its callers become values.
 *
 * Cost: a walk of the function for each call, so only small ones are weighed.
 */
#include "passes/size/cost.h"

#include "analysis/effects.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"

enum {
    DECORATION_WORDS = 3,
    LABEL_WORDS = 2,
    MERGE_WORDS = 3,
    CALL_WORDS = 4,
    EXTRACT_WORDS = 5,
    CONSTRUCT_WORDS = 3,
    FRAME_WORDS = 14, /* OpFunction, its type, its first label, OpFunctionEnd */
    PARAMETER_WORDS = 3,
    SCOPE_WORDS = 10,      /* the switch that several returns break from */
    RETURN_WORDS = 4,      /* a break, and an input of the phi after it */
    ESCAPE_WORDS = 16,     /* the flag and the test that carry a return out of a loop */
    VARIABLE_WORDS = 11,   /* a variable, with a store and a load */
    LONGEST_WEIGHED = 256, /* instructions */
};

/* What is left of an instruction, in eighths. Neither is nothing: a folded one may leave a new
 * constant, and one copy need not dominate the next. */
enum { WHOLE_SHARE = 8, FOLDED_SHARE = 1, COMMON_SHARE = 2 };

/* An instruction's tag is what it depends on: a bit for each parameter, and these. */
enum { PARAMETER_BITS = 30 };
#define NOT_CONSTANT (UINT32_C(1) << 30) /* the same in each call, but not known */
#define VARIES (UINT32_C(1) << 31)

struct item {
    uint32_t depends, words;
};

struct scale {
    struct ir *ir;
    VEC(struct item) items;
    int64_t function_words; /* as it stands */
    int64_t copy_words;     /* what each copy needs beside its items */
    int64_t call_words;
    uint32_t return_count;
};

static uint32_t instruction_words(const struct ir *ir, uint32_t inst)
{
    uint32_t words = 1 + ir_count(ir, inst) + (ir_type(ir, inst) ? 2 : 0) +
                     (ir_op(ir, inst) >= IR_FIRST_GLSL ? 2 : 0);

    IR_EACH_DECORATION (ir, decoration, inst)
        words += DECORATION_WORDS;
    return words;
}

static uint32_t dependences(struct ir *ir, uint32_t inst)
{
    const uint32_t *args = ir_args(ir, inst);
    uint32_t depends = 0;

    if (ir_op(ir, inst) == SpvOpPhi || ir_is_variable(ir, inst) ||
        effects_of(ir, inst) & (OP_READS | OP_WRITES | OP_CONVERGENT | OP_PINNED))
        return VARIES;
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        if (!ir_is_value(args[i]) || ir_op(ir, args[i]) == SpvOpLabel)
            continue;
        if (ir_is_local(ir, args[i]))
            depends |= ir_tag(ir, args[i]);
        else if (!constant_is_known(ir, args[i]) && ir_op(ir, args[i]) != SpvOpUndef)
            depends |= NOT_CONSTANT;
    }
    return depends;
}

/* Whether it only serves memory that inlining would turn into values. */
static bool accesses_promotable(const struct ir *ir, uint32_t inst)
{
    if (ir_op(ir, inst) != SpvOpLoad && ir_op(ir, inst) != SpvOpStore && !ir_is_chain(ir, inst))
        return false;
    uint32_t pointer = ir_is_chain(ir, inst) ? inst : ir_arg(ir, inst, 0);
    uint32_t storage = type_storage(ir, ir_type(ir, pointer));

    return (storage == SpvStorageClassPrivate ||
            (storage == SpvStorageClassFunction &&
             ir_op(ir, pointer_root(ir, pointer)) == SpvOpFunctionParameter)) &&
           (!ir_is_chain(ir, pointer) || chain_has_known_path(ir, pointer));
}

static void weigh_instruction(struct scale *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t words = instruction_words(ir, inst);
    uint32_t depends = dependences(ir, inst);

    ir_set_tag(ir, inst, depends);
    s->function_words += words;
    if (!accesses_promotable(ir, inst) && (ir_op(ir, inst) != SpvOpCompositeConstruct ||
                                           ir_op(ir, ir_type(ir, inst)) != SpvOpTypeStruct))
        VEC_PUSH(ir->scratch, &s->items, (struct item){depends, words});
}

static void weigh_block(struct scale *s, uint32_t label)
{
    struct ir *ir = s->ir;
    const struct ir_block *block = ir_block(ir, label);
    uint32_t terminator = ir_terminator(ir, label);
    uint32_t op = ir_op(ir, terminator);
    uint32_t words = instruction_words(ir, terminator) + (block->order ? LABEL_WORDS : 0) +
                     (block->construct ? MERGE_WORDS : 0);

    for (uint32_t inst = ir_next(ir, label); inst != terminator; inst = ir_next(ir, inst))
        weigh_instruction(s, inst);
    s->function_words += words;
    if (op == SpvOpReturn || op == SpvOpReturnValue) {
        s->return_count++;
        s->copy_words += block->scope ? ESCAPE_WORDS : 0;
        words -= instruction_words(ir, terminator);
    }
    s->copy_words += words;
}

static void weigh_function(struct scale *s, const struct ir_function *function)
{
    struct ir *ir = s->ir;
    uint32_t type = ir_type(ir, function->value);

    ir_clear_tags(ir);
    s->function_words = FRAME_WORDS;
    s->call_words = CALL_WORDS;
    VEC_EACH (param, &function->params) {
        uint32_t param_type = ir_type(ir, param);

        ir_set_tag(ir, param, param_at < PARAMETER_BITS ? UINT32_C(1) << param_at : VARIES);
        s->function_words += PARAMETER_WORDS;
        s->call_words++;
        if (type_is_pointer(ir, param_type) &&
            type_storage(ir, param_type) == SpvStorageClassFunction)
            s->call_words += VARIABLE_WORDS;
        else if (ir_op(ir, param_type) == SpvOpTypeStruct)
            s->call_words += CONSTRUCT_WORDS + ir_count(ir, param_type);
    }
    if (ir_op(ir, type) == SpvOpTypeStruct)
        s->call_words += (int64_t)ir_count(ir, type) * EXTRACT_WORDS;
    IR_EACH_BLOCK (label, function)
        weigh_block(s, label);
    if (s->return_count > 1)
        s->copy_words += SCOPE_WORDS + RETURN_WORDS * (int64_t)s->return_count;
}

/* The parameters that a call gives a constant, or the same value as `other` does. */
static uint32_t settled_parameters(const struct ir *ir, uint32_t call, uint32_t other)
{
    uint32_t settled = 0;

    for (uint32_t i = 1; i < min_u32(ir_count(ir, call), PARAMETER_BITS + 1); i++)
        if (other ? ir_arg(ir, call, i) == ir_arg(ir, other, i)
                  : constant_is_known(ir, ir_arg(ir, call, i)))
            settled |= UINT32_C(1) << (i - 1);
    return settled;
}

static int64_t copy_words(const struct scale *s, uint32_t call, uint32_t previous)
{
    uint32_t constant = settled_parameters(s->ir, call, 0);
    uint32_t shared = previous ? settled_parameters(s->ir, call, previous) | NOT_CONSTANT : 0;
    int64_t words = s->copy_words * WHOLE_SHARE;

    for (uint32_t i = 0; i < s->items.count; i++) {
        struct item item = s->items.at[i];

        words += (int64_t)item.words * (!(item.depends & ~constant) ? FOLDED_SHARE
                                        : !(item.depends & ~shared) ? COMMON_SHARE
                                                                    : WHOLE_SHARE);
    }
    return words / WHOLE_SHARE;
}

bool copies_save_words(struct ir *ir, struct ir_function *function, const struct callers *callers)
{
    struct scale s = {.ir = ir};
    uint32_t previous = 0;

    cfg_build(ir, function);
    if (ir_function_size(ir, function) > LONGEST_WEIGHED)
        return false;
    weigh_function(&s, function);
    int64_t saved = function->is_root ? 0 : s.function_words;
    for (uint32_t i = 0; i < callers->calls.count; i++) {
        uint32_t call = *callers->calls.at[i].call;

        saved += s.call_words - copy_words(&s, call, previous);
        previous = call;
    }
    return saved >= 0;
}
