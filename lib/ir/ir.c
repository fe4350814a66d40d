/* ir.c: the primitive edits. */
#include "ir/ir.h"

#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "ir/types.h"

static _Noreturn void fail(struct ir *ir, const char *rule, struct text *message)
{
    ir->failure = text_string(message);
    ir->failure_rule = rule;
    arena_escape(ir->arena, ESCAPE_GAVE_UP);
}

void ir_give_up(struct ir *ir, const char *format, ...)
{
    struct text message = {.arena = ir->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    fail(ir, NULL, &message);
}

void ir_refuse(struct ir *ir, const char *rule, const char *format, ...)
{
    struct text message = {.arena = ir->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&message, format, args);
    va_end(args);
    fail(ir, rule, &message);
}

uint64_t ir_literal64(const struct ir *ir, uint32_t value, uint32_t n)
{
    uint32_t operand = ir_arg(ir, value, n);
    uint64_t number = ir_untag(ir, operand);

    if (ir_is_blob(operand) && ir_blob(ir, operand).word_count > 1)
        number |= (uint64_t)ir_blob(ir, operand).words[1] << 32;
    return number;
}

uint32_t ir_first_code(const struct ir *ir, uint32_t label)
{
    uint32_t inst = ir_next(ir, label);

    while (ir_op(ir, inst) == SpvOpPhi || ir_is_variable(ir, inst))
        inst = ir_next(ir, inst);
    return inst;
}

uint32_t ir_lit_blob(struct ir *ir, const uint32_t *words, uint32_t word_count)
{
    VEC_PUSH(ir->arena, &ir->blobs, (struct ir_blob){words, word_count});
    return IR_BLOB_TAG + ir->blobs.count - 1;
}

uint32_t ir_lit_words(struct ir *ir, uint64_t number, uint32_t word_count)
{
    /* One-word numbers are shared, so that equal instructions have equal operands. */
    uint32_t *shared = word_count == 1 ? map_put(ir->arena, &ir->wide_literals, number) : NULL;

    if (shared && *shared)
        return *shared;
    uint32_t *words = ARENA_NEW(ir->arena, uint32_t, 2);
    words[0] = (uint32_t)number;
    words[1] = (uint32_t)(number >> 32);
    uint32_t operand = ir_lit_blob(ir, words, word_count);
    if (shared)
        *shared = operand;
    return operand;
}

uint32_t ir_lit_string(struct ir *ir, const char *string)
{
    size_t length = strlen(string);
    uint32_t word_count = (uint32_t)(length / 4 + 1);

    return ir_lit_blob(ir, memcpy(ARENA_ZERO(ir->arena, uint32_t, word_count), string, length + 1),
                       word_count);
}

#define GROW(ir, array, capacity)                                                                \
    ((ir)->array = arena_grow((ir)->arena, (ir)->array, sizeof *(ir)->array * (ir)->value_count, \
                              sizeof *(ir)->array * (capacity)))

void ir_reserve(struct ir *ir, uint32_t value_count)
{
    uint64_t needed = (uint64_t)ir->value_count + value_count;

    if (needed <= ir->value_capacity)
        return;
    if (needed >= IR_LITERAL_TAG / 2)
        ir_give_up(ir, "the module grew past %u instructions", IR_LITERAL_TAG / 2);
    ir->value_capacity = (uint32_t)needed * 2;
    GROW(ir, insts, ir->value_capacity);
    GROW(ir, forward, ir->value_capacity);
    GROW(ir, tags, ir->value_capacity);
    GROW(ir, uses, ir->value_capacity);
    GROW(ir, touched, ir->value_capacity);
    if (ir->notes)
        GROW(ir, notes, ir->value_capacity);
}

/* Reading `args` is safe even if the pool moves, since the arena keeps the old one. */
static uint32_t add_operands(struct ir *ir, uint32_t count, const uint32_t *args)
{
    uint32_t start = ir->pool.count;

    /* Leaves room for the opcode, the type and the result. */
    if (count > SPIRV_MAX_INST_WORDS - 3)
        ir_give_up(ir, "an instruction would have %u operands", count);
    VEC_RESERVE(ir->arena, &ir->pool, count);
    for (uint32_t i = 0; i < count; i++)
        ir->pool.at[start + i] = args ? args[i] : 0;
    ir->pool.count += count;
    return start;
}

uint32_t ir_new(struct ir *ir, uint32_t op, uint32_t type, uint32_t count, const uint32_t *args)
{
    if (ir->value_count == ir->value_capacity)
        ir_reserve(ir, 1);
    uint32_t value = ir->value_count++;
    ir->insts[value] = (struct ir_inst){.op = (uint16_t)op,
                                        .count = (uint16_t)count,
                                        .type = type,
                                        .args = add_operands(ir, count, args)};
    ir->forward[value] = ir->uses[value] = 0;
    ir_touch(ir, value);
    ir->tags[value] = 0;
    if (ir->notes)
        ir->notes[value] = 0;
    if (ir_op_may_name_function(op))
        u32vec_push(ir->arena, &ir->callers, value);
    return value;
}

uint32_t ir_copy(struct ir *ir, uint32_t value)
{
    struct ir_inst inst = *ir_at(ir, value);
    uint32_t copy = ir_new(ir, inst.op, inst.type, inst.count, ir_args(ir, value));

    ir_at(ir, copy)->decor = inst.decor;
    ir_at(ir, copy)->location = inst.location;
    return copy;
}

/* Adds 1, or UINT32_MAX for -1, to the use count of each operand. */
static inline void add_uses(struct ir *ir, uint32_t value, uint32_t amount)
{
    uint32_t *args = ir->pool.at + ir_at(ir, value)->args;
    const uint32_t *forward = ir->forward;
    uint32_t *uses = ir->uses;

    /* A literal counts for value 0, which spares a branch that is hard to predict. */
    for (uint32_t i = 0, count = ir_count(ir, value); i < count; i++) {
        uint32_t operand = ir_value_or_none(args[i]);

        if (forward[operand])
            operand = args[i] = ir_follow(ir, operand);
        uses[operand] += amount;
    }
}

uint32_t ir_count_uses(struct ir *ir, const struct ir_function *function)
{
    struct arena_mark mark = arena_mark(ir->scratch);
    u32vec phis = {0};
    uint32_t count = 0;

    VEC_EACH (param, &function->params)
        ir->uses[param] = 0;
    /* Only a phi can come before what it uses. */
    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            count++;
            ir->uses[inst] = 0;
            if (ir_op(ir, inst) != SpvOpPhi)
                add_uses(ir, inst, 1);
            else
                u32vec_push(ir->scratch, &phis, inst);
        }
    }
    VEC_EACH (phi, &phis)
        add_uses(ir, phi, 1);
    arena_release(ir->scratch, mark);
    ir->counts_uses = true;
    return count;
}

void ir_insert(struct ir *ir, uint32_t value, uint32_t before)
{
    ir_link(ir, value, before);
    if (ir->counts_uses)
        add_uses(ir, value, 1);
}

uint32_t ir_build(struct ir *ir, uint32_t before, uint32_t op, uint32_t type, uint32_t count,
                  const uint32_t *args)
{
    uint32_t value = ir_new(ir, op, type, count, args);

    ir_at(ir, value)->location = ir_at(ir, before)->location;
    ir_insert(ir, value, before);
    return value;
}

uint32_t ir_build_variable(struct ir *ir, struct ir_function *function, uint32_t pointee)
{
    uint32_t type = type_pointer(ir, SpvStorageClassFunction, pointee);
    uint32_t variable =
        ir_new(ir, SpvOpVariable, type, IR_ARGS(ir_lit(ir, SpvStorageClassFunction)));

    ir_insert(ir, variable, ir_next(ir, function->blocks.at[0]));
    function->work |= WORK_PROMOTE;
    return variable;
}

void ir_replace_chain(struct ir *ir, uint32_t chain, uint32_t pointer)
{
    if (ir_type(ir, chain) == ir_type(ir, pointer))
        ir_replace(ir, chain, pointer);
    else
        ir_rewrite(ir, chain, SpvOpAccessChain, IR_ARGS(pointer));
}

uint32_t ir_build_pointer_to_part(struct ir *ir, uint32_t extract, uint32_t before)
{
    uint32_t count = ir_count(ir, extract);
    uint32_t *args = ARENA_NEW(ir->scratch, uint32_t, count);

    args[0] = ir_arg(ir, ir_arg(ir, extract, 0), 0);
    for (uint32_t i = 1; i < count; i++)
        args[i] = constant_uint(ir, ir_literal(ir, extract, i));
    uint32_t type = type_pointer(ir, type_storage(ir, ir_type(ir, args[0])), ir_type(ir, extract));
    uint32_t chain = ir_build(ir, before, SpvOpAccessChain, type, count, args);
    decor_pass_non_uniform(ir, args[0], chain);
    return chain;
}

uint32_t ir_store_second_result(struct ir *ir, uint32_t inst)
{
    uint32_t pointer = ir_arg(ir, inst, 1), second_type = type_pointee(ir, ir_type(ir, pointer));
    uint32_t op = ir_op(ir, inst) == IR_GLSL(Modf) ? IR_GLSL(ModfStruct) : IR_GLSL(FrexpStruct);
    uint32_t type =
        ir_intern(ir, ir_new(ir, SpvOpTypeStruct, 0, IR_ARGS(ir_type(ir, inst), second_type)));
    uint32_t both = ir_build(ir, inst, op, type, IR_ARGS(ir_arg(ir, inst, 0)));
    uint32_t second =
        ir_build(ir, inst, SpvOpCompositeExtract, second_type, IR_ARGS(both, ir_lit(ir, 1)));
    uint32_t store = ir_build(ir, inst, SpvOpStore, 0, IR_ARGS(pointer, second));

    ir_rewrite(ir, inst, SpvOpCompositeExtract, IR_ARGS(both, ir_lit(ir, 0)));
    return store;
}

static void unlink_inst(struct ir *ir, uint32_t value)
{
    const struct ir_inst *inst = ir_at(ir, value);

    if (ir->notes && ir->notes[value])
        debug_pass_notes(ir, value, inst->next);
    ir_at(ir, inst->prev)->next = inst->next;
    ir_at(ir, inst->next)->prev = inst->prev;
    ir->code_size--;
    if (ir->counts_uses)
        add_uses(ir, value, UINT32_MAX);
}

void ir_move(struct ir *ir, uint32_t value, uint32_t before)
{
    unlink_inst(ir, value);
    ir_insert(ir, value, before);
    ir_touch(ir, value);
}

void ir_remove(struct ir *ir, uint32_t value)
{
    assert(ir_op(ir, value) != IR_DEAD || !ir_at(ir, value)->block);
    /* Declarations and parameters are in no list. */
    if (ir_at(ir, value)->block && ir_op(ir, value) != SpvOpFunctionParameter)
        unlink_inst(ir, value);
    ir_at(ir, value)->op = IR_DEAD;
}

void ir_replace(struct ir *ir, uint32_t value, uint32_t with)
{
    assert(ir_resolve(ir, with) == with && with != value);
    decor_pass_non_uniform(ir, value, with);
    ir_remove(ir, value);
    ir->forward[value] = with;
    if (ir->counts_uses)
        ir->uses[with] += ir->uses[value];
    ir_touch(ir, with);
}

void ir_rewrite(struct ir *ir, uint32_t value, uint32_t op, uint32_t count, const uint32_t *args)
{
    struct ir_inst *inst = ir_at(ir, value);
    bool counted = ir->counts_uses && inst->block;

    if (counted)
        add_uses(ir, value, UINT32_MAX);
    if (count > inst->count)
        inst->args = add_operands(ir, count, args);
    else if (count)
        memmove(ir->pool.at + inst->args, args, count * sizeof *args);
    inst->op = (uint16_t)op;
    inst->count = (uint16_t)count;
    ir_touch(ir, value);
    if (counted)
        add_uses(ir, value, 1);
    if (inst->decor)
        decor_drop(ir, value, DECOR_NO_WRAP);
}

void ir_append_args(struct ir *ir, uint32_t value, uint32_t count, const uint32_t *args)
{
    struct ir_inst *inst = ir_at(ir, value);
    uint32_t start = add_operands(ir, inst->count + count, NULL);

    memcpy(ir->pool.at + start, ir->pool.at + inst->args, inst->count * sizeof *args);
    memcpy(ir->pool.at + start + inst->count, args, count * sizeof *args);
    inst->args = start;
    inst->count = (uint16_t)(inst->count + count);
}

uint32_t ir_new_label(struct ir *ir)
{
    uint32_t label = ir_new(ir, SpvOpLabel, 0, 0, NULL);

    cfg_start_block(ir, label);
    return label;
}

struct ir_function *ir_add_function(struct ir *ir, uint32_t value)
{
    struct ir_function *function = ARENA_NEW(ir->arena, struct ir_function, 1);

    *function = (struct ir_function){.value = value, .traits = OP_UNKNOWN, .work = WORK_ALL};
    *ir_aux(ir, value) = ir->functions.count;
    VEC_PUSH(ir->arena, &ir->functions, function);
    ir->function_count++;
    ir->code_size += 2;
    return function;
}

void ir_remove_function(struct ir *ir, struct ir_function *function)
{
    ir->function_count--;
    ir->code_size -= ir_function_size(ir, function);
    function->blocks.count = function->params.count = 0;
    ir_at(ir, function->value)->op = IR_DEAD;
}

void ir_trim_interfaces(struct ir *ir)
{
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        uint32_t kept = ENTRY_INTERFACE;

        for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++) {
            uint32_t variable = ir_arg(ir, entry, i);

            if (ir_op(ir, variable) != IR_DEAD && !ir_is_local(ir, variable))
                ir_set_arg(ir, entry, kept++, variable);
        }
        ir_at(ir, entry)->count = (uint16_t)kept;
    }
}

void ir_note_capability(struct ir *ir, uint32_t capability)
{
    uint32_t pending[32] = {capability};

    for (uint32_t count = 1; count;) {
        const struct grammar_enumerant *known =
            grammar_enumerant(KIND_Capability, pending[--count]);

        if (!known || ir_has_capability(ir, known->value))
            continue;
        bits_set(ir->capabilities, known->value);
        for (uint32_t i = 0; i < known->needs.capability_count && count < COUNT_OF(pending); i++)
            pending[count++] = grammar_lists[known->needs.capabilities + i];
    }
}

uint32_t ir_function_size(const struct ir *ir, const struct ir_function *function)
{
    uint32_t size = 2 + function->params.count;

    IR_EACH_BLOCK (label, function)
        size += cfg_block_size(ir, label);
    return size;
}
