/* members.c: removes the members of structs that nothing reads or addresses.
 *
 * A struct is needed whole where its shape matters: in an interface between stages, when it is
 * stored to memory that others see, and in any instruction that is not understood here. The members
 * of a buffer that stay keep their offsets, and a struct keeps at least one.
 *
 * Skips: modules with physical addressing, where the order of members is their layout.
 * Cost:  two walks of the code, and one of the records if a member goes.
 */
#include "analysis/alias.h"
#include "analysis/call_graph.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"
#include "passes/variants.h"

#define GONE UINT32_MAX

/* A type's tag is whether it is needed whole. */
struct trimmer {
    struct ir *ir;
    struct map used; /* by struct and member */
    u32vec stack;
    struct map first; /* by a struct that loses members: 1 + where its own start in `numbers` */
    u32vec numbers;   /* each member's new number, or GONE */
    u32vec structs;   /* that lose members */
};

/* What is needed */

static void need_whole(struct trimmer *t, uint32_t type)
{
    struct ir *ir = t->ir;

    if (!type || ir_tag(ir, type))
        return;
    u32vec_push(ir->scratch, &t->stack, type);
    while (t->stack.count) {
        uint32_t part = VEC_POP(&t->stack);

        if (!ir_is_value(part) || ir_tag(ir, part) || !(ir_traits(ir, part) & OP_TYPE))
            continue;
        ir_set_tag(ir, part, true);
        u32vec_append(ir->scratch, &t->stack, ir_args(ir, part), ir_count(ir, part));
    }
}

static void need_all_types_of(struct trimmer *t, uint32_t inst)
{
    struct ir *ir = t->ir;

    need_whole(t, ir_type(ir, inst));
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (!ir_is_value(operand))
            continue;
        if (ir_op(ir, operand) == SpvOpFunction)
            operand = ir_arg(ir, operand, 1);
        need_whole(t, ir_type(ir, operand) ? ir_type(ir, operand) : operand);
    }
}

/* The type that an instruction's indexes start in, and its first index; or 0. */
static uint32_t indexed_type(const struct ir *ir, uint32_t inst, uint32_t *first)
{
    *first = ir_op(ir, inst) == SpvOpCompositeInsert ? 2 : 1;
    if (ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpArrayLength)
        return type_pointee(ir, ir_type(ir, ir_arg(ir, inst, 0)));
    if (ir_op(ir, inst) == SpvOpCompositeExtract || ir_op(ir, inst) == SpvOpCompositeInsert)
        return ir_type(ir, ir_arg(ir, inst, *first - 1));
    return 0;
}

static uint32_t index_at(const struct ir *ir, uint32_t inst, uint32_t n)
{
    return ir_is_chain(ir, inst) ? constant_index(ir, ir_arg(ir, inst, n))
                                 : ir_literal(ir, inst, n);
}

static void need_path(struct trimmer *t, uint32_t inst, uint32_t type, uint32_t first)
{
    struct ir *ir = t->ir;

    for (uint32_t i = first; i < ir_count(ir, inst); i++) {
        if (ir_op(ir, type) == SpvOpTypeStruct)
            *map_put(ir->scratch, &t->used, map_key(type, index_at(ir, inst, i))) = true;
        type = type_element(ir, type, index_at(ir, inst, i));
    }
}

static bool is_own_memory(const struct ir *ir, uint32_t pointer)
{
    uint32_t storage = type_storage(ir, ir_type(ir, pointer));

    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
           (storage == SpvStorageClassWorkgroup &&
            !ir_has_capability(ir, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR));
}

/* Whether it only passes values on, or accesses memory, in a way that suits any choice of members.
 */
static bool is_indifferent(struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
    case SpvOpStore: {
        uint32_t pointer = ir_arg(ir, inst, 0);
        bool loads = ir_op(ir, inst) == SpvOpLoad;

        return ir_type(ir, loads ? inst : ir_arg(ir, inst, 1)) ==
                   type_pointee(ir, ir_type(ir, pointer)) &&
               (loads || is_own_memory(ir, pointer)) && access_is_plain(ir, inst);
    }
    case SpvOpVariable: {
        uint32_t storage = ir_literal(ir, inst, 0);
        bool is_buffer = storage == SpvStorageClassUniform ||
                         storage == SpvStorageClassPushConstant ||
                         storage == SpvStorageClassShaderRecordBufferKHR ||
                         storage == SpvStorageClassStorageBuffer;

        return !decor_has(ir, inst, DECOR_LINKAGE) &&
               (is_own_memory(ir, inst) ||
                (is_buffer &&
                 type_content(ir, type_pointee(ir, ir_type(ir, inst))) & HOLDS_LAYOUT));
    }
    case SpvOpFunctionCall:
        for (uint32_t i = 1; i < ir_count(ir, inst); i++)
            if (ir_type(ir, ir_arg(ir, inst, i)) !=
                ir_type(ir, call_callee(ir, inst)->params.at[i - 1]))
                return false;
        return true;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpConstantNull:
    case SpvOpUndef:
    case SpvOpCopyObject:
    case SpvOpPhi:
    case SpvOpSelect:
    case SpvOpReturnValue:
        return true;
    default:
        return ir_traits(ir, inst) & OP_TYPE || debug_is_instruction(ir, inst);
    }
}

static void note_instruction(struct trimmer *t, uint32_t inst)
{
    uint32_t first, type = indexed_type(t->ir, inst, &first);

    if (type && ir_op(t->ir, inst) != SpvOpCompositeInsert)
        need_path(t, inst, type, first);
    else if (!is_indifferent(t->ir, inst))
        need_all_types_of(t, inst);
}

static void find_needs(struct trimmer *t)
{
    struct ir *ir = t->ir;

    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global)
        note_instruction(t, global);
    VEC_EACH (value, &ir->sections[SECTION_TRAILER])
        note_instruction(t, value);
    for (uint32_t i = 0; i < ir->functions.count; i++) {
        const struct ir_function *function = ir->functions.at[i];

        if (ir_op(ir, function->value) != IR_DEAD && decor_has(ir, function->value, DECOR_LINKAGE))
            need_whole(t, ir_arg(ir, function->value, 1));
        IR_EACH_BLOCK (label, function)
            IR_EACH_INST (ir, inst, label)
                note_instruction(t, inst);
    }
}

static void number_members(struct trimmer *t, uint32_t type)
{
    struct ir *ir = t->ir;
    uint32_t start = t->numbers.count, kept = 0;

    for (uint32_t n = 0; n < ir_count(ir, type); n++)
        u32vec_push(ir->scratch, &t->numbers, map_get(&t->used, map_key(type, n)) ? kept++ : GONE);
    if (max_u32(kept, 1) >= ir_count(ir, type))
        return;
    if (!kept)
        t->numbers.at[start] = 0;
    *map_put(ir->scratch, &t->first, type) = 1 + start;
    u32vec_push(ir->scratch, &t->structs, type);
}

/* Rewriting. The types change last. */

static uint32_t new_number(const struct trimmer *t, uint32_t type, uint32_t member)
{
    uint32_t first = map_get(&t->first, type);

    return first ? t->numbers.at[first - 1 + member] : member;
}

/* For the struct itself, or a composite of that type. */
static void drop_operands(const struct trimmer *t, uint32_t record, uint32_t type)
{
    struct ir *ir = t->ir;
    uint32_t kept = 0;

    if (!map_get(&t->first, type))
        return;
    for (uint32_t n = 0; n < ir_count(ir, record); n++)
        if (new_number(t, type, n) != GONE)
            ir_set_arg(ir, record, kept++, ir_arg(ir, record, n));
    ir_at(ir, record)->count = (uint16_t)kept;
}

static void renumber_path(const struct trimmer *t, uint32_t inst)
{
    struct ir *ir = t->ir;
    uint32_t first, type = indexed_type(ir, inst, &first);

    for (uint32_t i = first; type && i < ir_count(ir, inst); i++) {
        uint32_t index = index_at(ir, inst, i), number = new_number(t, type, index);

        if (number == GONE && index != GONE) {
            ir_replace(ir, inst, ir_arg(ir, inst, 1));
            return;
        }
        if (number != index)
            ir_set_arg(ir, inst, i,
                       ir_is_chain(ir, inst)
                           ? constant_scalar(ir, ir_type(ir, ir_arg(ir, inst, i)), number)
                           : ir_lit(ir, number));
        type = type_element(ir, type, index);
    }
}

static void renumber_decorations(const struct trimmer *t, uint32_t type)
{
    struct ir *ir = t->ir;
    u32vec kept = {0};

    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t member = ir_literal(ir, decoration, DECOR_MEMBER);

        if (member != NO_MEMBER && new_number(t, type, member) == GONE)
            continue;
        uint32_t copy = ir_copy(ir, decoration);
        if (member != NO_MEMBER)
            ir_set_arg(ir, copy, DECOR_MEMBER, ir_lit(ir, new_number(t, type, member)));
        u32vec_push(ir->scratch, &kept, copy);
    }
    decor_set(ir, type, &kept);
}

static void renumber_names(const struct trimmer *t)
{
    struct ir *ir = t->ir;

    VEC_EACH (name, &ir->sections[SECTION_NAMES]) {
        if (ir_op(ir, name) != SpvOpMemberName)
            continue;
        /* --skip-validation admits the name of a member that does not exist. */
        uint32_t type = ir_arg(ir, name, 0), member = ir_literal(ir, name, 1);
        uint32_t number = member < ir_count(ir, type) ? new_number(t, type, member) : GONE;
        if (number == GONE)
            ir_remove(ir, name);
        else
            ir_set_arg(ir, name, 1, ir_lit(ir, number));
    }
}

static void remove_members(const struct trimmer *t)
{
    struct ir *ir = t->ir;

    IR_EACH_FUNCTION (ir, function) {
        function->work |= WORK_SWEEP;
        IR_EACH_BLOCK (label, function) {
            IR_EACH_INST (ir, inst, label) {
                if (ir_op(ir, inst) == SpvOpCompositeConstruct)
                    drop_operands(t, inst, ir_type(ir, inst));
                else
                    renumber_path(t, inst);
            }
        }
    }
    for (uint32_t value = 1; value < ir->value_count; value++)
        if (ir_op(ir, value) == SpvOpConstantComposite ||
            ir_op(ir, value) == SpvOpSpecConstantComposite)
            drop_operands(t, value, ir_type(ir, value));
    renumber_names(t);
    VEC_EACH (type, &t->structs) {
        renumber_decorations(t, type);
        drop_operands(t, type, type);
    }
    ir_intern_again(ir);
}

static bool holds_plain_structs(const struct ir *ir, uint32_t variable)
{
    if (ir_op(ir, variable) != SpvOpVariable || !is_own_memory(ir, variable))
        return false;
    uint32_t type = type_pointee(ir, ir_type(ir, variable));

    while (ir_op(ir, type) == SpvOpTypeArray)
        type = ir_arg(ir, type, 0);
    return ir_op(ir, type) == SpvOpTypeStruct && !decor_has(ir, type, DECOR_LAYOUT);
}

/* Elsewhere, the members that nothing reads have gone from the code already. */
static bool keeps_plain_structs_in_memory(const struct ir *ir)
{
    IR_EACH_GLOBAL (ir, global)
        if (holds_plain_structs(ir, global))
            return true;
    IR_EACH_FUNCTION (ir, function)
        for (uint32_t inst = ir_next(ir, function->blocks.at[0]); ir_is_variable(ir, inst);
             inst = ir_next(ir, inst))
            if (holds_plain_structs(ir, inst))
                return true;
    return false;
}

bool pass_remove_dead_members(struct ir *ir, const struct pass_call *call)
{
    struct trimmer t = {.ir = ir};
    bool spares_blocks = call->variant & MEMBERS_NOT_OF_BLOCKS;

    if (!ir->logical || (spares_blocks && !keeps_plain_structs_in_memory(ir)))
        return false;
    find_needs(&t);
    for (uint32_t type = 1; type < ir->value_count; type++)
        if (ir_op(ir, type) == SpvOpTypeStruct && !ir_tag(ir, type) &&
            !(spares_blocks &&
              decor_has(ir, type, DECOR_LAYOUT | DECOR_BLOCK | DECOR_BUFFER_BLOCK)))
            number_members(&t, type);
    if (t.structs.count)
        remove_members(&t);
    return t.structs.count;
}
