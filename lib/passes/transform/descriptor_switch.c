/* descriptor_switch.c: replaces a variable index into an array of descriptors with a switch.
 *
 * Each instruction that gets data from such a descriptor, or writes through it, is repeated in a
 * case for each element, with all that leads from the array to it. Out of range, its result is
 * zero.
 *
 * Skips: arrays whose length is not known.
 * Cost:  O(code that is made), which the work budget limits.
 */
#include "ir/cfg.h"
#include "passes/passes.h"
#include "passes/transform/module.h"

#define RULE "descriptor-index"

enum { MOST_CASES = 16383, COST_OF_CASE = 20 };

/* The tag of a pointer or handle is a chain with a variable index that it comes from. */
struct switcher {
    struct ir *ir;
    struct ir_function *function;
    u32vec users;   /* still to be put in a switch */
    u32vec derived; /* all that have a tag, each after its operands */
};

static bool has_variable_index(const struct ir *ir, uint32_t inst)
{
    if (!ir_is_chain(ir, inst) || ir_count(ir, inst) < 2 ||
        constant_is_known(ir, ir_arg(ir, inst, 1)) || !is_descriptor(ir, ir_arg(ir, inst, 0)))
        return false;
    uint32_t type = pointee_of(ir, ir_arg(ir, inst, 0));
    return ir_op(ir, type) == SpvOpTypeArray && type_length(ir, type);
}

static void classify(struct switcher *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t type = ir_type(ir, inst);
    uint32_t chain =
        has_variable_index(ir, inst) ? inst : ir_tag(ir, first_tagged_operand(ir, inst));

    if (!chain)
        return;
    /* Under physical addressing too, a pointer is data only if it was loaded. */
    bool leads_on = (type_is_pointer(ir, type) && ir_op(ir, inst) != SpvOpLoad) ||
                    (type && ir_op(ir, type) != SpvOpTypeVoid &&
                     type_content(ir, type) & (HOLDS_OPAQUE | HOLDS_LOGICAL_POINTER));
    if (ir_op(ir, inst) == SpvOpPhi || ir_traits(ir, inst) & OP_TERMINATOR ||
        (leads_on && ir_op(ir, inst) == SpvOpFunctionCall))
        refuse_use(ir, RULE, ir_arg(ir, chain, 0), inst);
    if (leads_on)
        ir_set_tag(ir, inst, chain);
    u32vec_push(ir->scratch, leads_on ? &s->derived : &s->users, inst);
}

/* The user and the tagged values that it needs, each after its operands. */
static u32vec find_path(struct ir *ir, uint32_t user)
{
    u32vec path = {0}, stack = {0};
    struct map done = {0};

    u32vec_push(ir->scratch, &stack, user);
    while (stack.count) {
        uint32_t inst = VEC_LAST(&stack), waiting = stack.count;

        for (uint32_t i = 0; i < ir_count(ir, inst) && stack.count == waiting; i++) {
            uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

            if (ir_tag(ir, operand) && !(*map_put(ir->scratch, &done, operand))++)
                u32vec_push(ir->scratch, &stack, operand);
        }
        if (stack.count == waiting)
            u32vec_push(ir->scratch, &path, VEC_POP(&stack));
    }
    return path;
}

/* Returns the copy of the user. It may need a switch in its turn, for another array. */
static uint32_t fill_case(struct switcher *s, const u32vec *path, uint32_t chain, uint32_t n,
                          uint32_t label)
{
    struct ir *ir = s->ir;
    struct map copies = {0};
    uint32_t copy = 0;

    ir_spend(ir, path->count * COST_OF_CASE);
    VEC_EACH (inst, path) {
        copy = ir_copy(ir, inst);
        for (uint32_t i = 0; i < ir_count(ir, copy); i++)
            if (map_get(&copies, ir_arg(ir, copy, i)))
                ir_set_arg(ir, copy, i, map_get(&copies, ir_arg(ir, copy, i)));
        if (inst == chain)
            ir_set_arg(ir, copy, 1, constant_uint(ir, n));
        ir_insert(ir, copy, ir_terminator(ir, label));
        *map_put(ir->scratch, &copies, inst) = copy;
        classify(s, copy);
    }
    return copy;
}

/* Returns the block that starts with the user. */
static uint32_t split_at(struct switcher *s, uint32_t user, uint32_t variable, uint32_t *head)
{
    struct ir *ir = s->ir;

    *head = ir_block_of(ir, user);
    if (ir_block(ir, *head)->construct == CONSTRUCT_LOOP) {
        if (!cfg_can_split_header(ir, *head))
            ir_refuse(ir, RULE, "%s is used in a loop header that cannot be split",
                      names_describe(ir, variable));
        *head = cfg_split_header(ir, s->function, *head);
    }
    return cfg_split(ir, s->function, user);
}

static void put_in_switch(struct switcher *s, uint32_t user)
{
    struct ir *ir = s->ir;
    uint32_t chain = ir_tag(ir, first_tagged_operand(ir, user));
    uint32_t variable = ir_arg(ir, chain, 0), index = ir_arg(ir, chain, 1);
    uint32_t length = type_length(ir, pointee_of(ir, variable)), type = ir_type(ir, user), head;
    bool has_result = type && ir_op(ir, type) != SpvOpTypeVoid;
    u32vec path = find_path(ir, user), cases = {0}, inputs = {0};

    /* An index is signed. */
    if (type_width(ir, ir_type(ir, index)) == 8)
        length = min_u32(length, INT8_MAX + 1);
    if (length > MOST_CASES)
        ir_refuse(ir, RULE, "%s has more elements than a switch has cases",
                  names_describe(ir, variable));
    if (has_result && !type_is_data(ir, type))
        refuse_use(ir, RULE, variable, user);
    uint32_t merge = split_at(s, user, variable, &head);
    uint32_t otherwise = cfg_add_block(ir, s->function, merge);
    u32vec_append(ir->scratch, &cases, (uint32_t[]){index, otherwise}, 2);
    for (uint32_t n = 0; n < length; n++) {
        uint32_t label = cfg_add_block(ir, s->function, merge);
        uint32_t number =
            type_width(ir, ir_type(ir, index)) > 32 ? ir_lit_words(ir, n, 2) : ir_lit(ir, n);
        uint32_t result = fill_case(s, &path, chain, n, label);

        u32vec_append(ir->scratch, &cases, (uint32_t[]){number, label}, 2);
        u32vec_append(ir->scratch, &inputs, (uint32_t[]){result, label}, 2);
    }
    ir_rewrite(ir, ir_terminator(ir, head), SpvOpSwitch, cases.count, cases.at);
    cfg_set_construct(ir, head, CONSTRUCT_SWITCH, merge, 0);
    if (!has_result) {
        ir_remove(ir, user);
        return;
    }
    /* A physical pointer has no null constant. */
    uint32_t zero = type_content(ir, type) & HOLDS_PHYSICAL_POINTER ? constant_undef(ir, type)
                                                                    : constant_zero(ir, type);
    u32vec_append(ir->scratch, &inputs, (uint32_t[]){zero, otherwise}, 2);
    ir_replace(ir, user, ir_build(ir, user, SpvOpPhi, type, inputs.count, inputs.at));
}

bool pass_switch_on_descriptors(struct ir *ir, struct ir_function *function,
                                const struct pass_call *call)
{
    struct switcher s = {.ir = ir, .function = function};

    (void)call;
    ir_clear_tags(ir);
    IR_EACH_BLOCK (label, function)
        IR_EACH_INST (ir, inst, label)
            classify(&s, inst);
    /* Those of loops come before their inputs. */
    IR_EACH_BLOCK (label, function)
        IR_EACH_PHI (ir, phi, label)
            classify(&s, phi);
    /* The last first, so that no instruction is moved to a new block twice. */
    while (s.users.count)
        put_in_switch(&s, VEC_POP(&s.users));
    VEC_EACH (value, &s.derived)
        ir_remove(ir, value);
    function->work |= s.derived.count ? WORK_ALL : 0;
    return s.derived.count;
}
