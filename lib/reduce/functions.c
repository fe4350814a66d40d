/* functions.c: the finders that remove functions, their bodies and parameters, or inline them. */
#include "reduce/finders.h"

static bool is_function(const struct subject *s, uint32_t inst)
{
    return subject_opcode(s, inst) == SpvOpFunction;
}

const struct finder find_functions = {.wants = is_function};

static void empty_body(struct draft *d, struct opportunity o)
{
    uint32_t label = 0;

    EACH_IN_FUNCTION (inst, d, o.inst) {
        if (!label && draft_opcode(d, inst) == SpvOpLabel)
            label = inst;
        else if (d->s->block[inst])
            draft_drop(d, inst);
    }
    if (label)
        draft_insert(d, d->insts.at[label].next, shortest_exit(d->s, o.inst));
}

const struct finder find_bodies = {.wants = is_function, .apply = empty_body};

/* Parameters */

static bool is_parameter(const struct subject *s, uint32_t inst)
{
    return subject_opcode(s, inst) == SpvOpFunctionParameter && s->function[inst];
}

static void retype_function(struct draft *d, uint32_t function)
{
    const struct subject *s = d->s;
    u32vec operands = {0};
    bool changed = false;

    u32vec_append(d->arena, &operands, (const uint32_t[]){0, s->ix.insts[function].type}, 2);
    for (uint32_t inst = function + 1; inst < s->ix.inst_count && is_parameter(s, inst); inst++) {
        if (draft_is_gone(d, inst))
            changed = true;
        else
            u32vec_push(d->arena, &operands, s->ix.insts[inst].type);
    }
    if (changed && operands.count < SPIRV_MAX_INST_WORDS) {
        uint32_t type =
            draft_declare(d, (struct spelling){SpvOpTypeFunction, operands.at, operands.count, 0});

        draft_words(d, function)[4] = type;
    }
}

static void drop_arguments(struct draft *d, uint32_t call)
{
    const struct subject *s = d->s;
    uint32_t callee = subject_operand(s, call, 3);

    for (uint32_t n = draft_word_count(d, call) - 1; n >= 4; n--) {
        uint32_t parameter = callee + n - 3;

        if (parameter < s->ix.inst_count && is_parameter(s, parameter) &&
            s->function[parameter] == callee && draft_is_gone(d, parameter))
            draft_cut(d, call, n, 1);
    }
}

static void follow_parameters(struct draft *d)
{
    EACH_INST (inst, d->s) {
        if (is_function(d->s, inst))
            retype_function(d, inst);
        else if (subject_opcode(d->s, inst) == SpvOpFunctionCall)
            drop_arguments(d, inst);
    }
}

const struct finder find_parameters = {.wants = is_parameter, .finish = follow_parameters};

/* Inlining. Only a function with one use is inlined, since a candidate never grows; and only once
 * it returns at its end alone, which the passes over control flow see to. */

static bool is_only_call(const struct subject *s, uint32_t inst)
{
    uint32_t callee = subject_operand(s, inst, 3);

    return subject_opcode(s, inst) == SpvOpFunctionCall && s->block[inst] &&
           is_function(s, callee) && s->uses[callee] == 1 && callee != s->function[inst];
}

static bool is_return(uint32_t opcode)
{
    return opcode == SpvOpReturn || opcode == SpvOpReturnValue;
}

struct body {
    uint32_t first_label, last_label, exit, end;
};

static bool find_body(const struct draft *d, uint32_t function, struct body *body)
{
    uint32_t return_count = 0;

    EACH_IN_FUNCTION (inst, d, function) {
        uint32_t opcode = draft_opcode(d, inst);

        if (opcode == SpvOpLabel && !body->first_label)
            body->first_label = inst;
        if (opcode == SpvOpLabel)
            body->last_label = inst;
        return_count += is_return(opcode);
        if (opcode == SpvOpFunctionEnd)
            body->end = inst;
        else
            body->exit = inst;
    }
    return body->first_label && body->end &&
           return_count == is_return(draft_opcode(d, body->exit)) &&
           opcode_has(draft_opcode(d, body->exit), OP_TERMINATOR);
}

/* What followed the call is now in the callee's last block, and the variables must come first. */
static void settle_caller(struct draft *d, uint32_t caller, uint32_t old_parent,
                          uint32_t new_parent)
{
    uint32_t entry = 0;

    for (uint32_t inst = draft_next_in_function(d, caller), next; inst; inst = next) {
        uint32_t opcode = draft_opcode(d, inst);

        next = draft_next_in_function(d, inst);
        if (opcode == SpvOpLabel && !entry)
            entry = inst;
        if (opcode == SpvOpVariable && entry && d->insts.at[entry].next != inst)
            draft_move(d, inst, inst, d->insts.at[entry].next);
        for (uint32_t n = 4; opcode == SpvOpPhi && n < draft_word_count(d, inst); n += 2) {
            if (draft_word(d, inst, n) == old_parent)
                draft_words(d, inst)[n] = new_parent;
        }
    }
}

/* A function takes part in one inlining of a chunk, so the subject still describes it. */
static void inline_call(struct draft *d, struct opportunity o)
{
    const struct subject *s = d->s;
    uint32_t caller = s->function[o.inst], callee = subject_operand(s, o.inst, 3);
    uint32_t block = s->ix.insts[s->block[o.inst]].id;
    struct body body = {0};

    if (map_get(&d->marks, caller) || map_get(&d->marks, callee) || !find_body(d, callee, &body))
        return;
    *map_put(d->arena, &d->marks, caller) = true;
    *map_put(d->arena, &d->marks, callee) = true;
    for (uint32_t inst = callee + 1; inst < body.first_label; inst++) {
        draft_drop(d, inst);
        if (is_parameter(s, inst))
            draft_substitute(d, inst, draft_word(d, o.inst, 3 + inst - callee));
    }
    draft_move(d, body.first_label, body.exit, o.inst);
    draft_substitute(d, body.first_label, block);
    draft_substitute(d, o.inst, draft_word(d, body.exit, 1));
    draft_drop(d, o.inst);
    draft_drop(d, body.exit);
    draft_drop(d, body.end);
    draft_drop(d, callee);
    settle_caller(d, caller, block, s->ix.insts[body.last_label].id);
}

const struct finder find_calls = {.wants = is_only_call, .apply = inline_call};
