/* shorten.c: says the same in fewer words.
 *
 * Operands and decorations that say nothing go. An index or a shift count may have either sign, so
 * it takes a constant that the module needs anyway, or else one of a type that it needs anyway.
 * Equal specialization expressions become one.
 *
 * Cost: one walk of the code, and of the declarations that it uses.
 */
#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/table.h"
#include "passes/passes.h"

/* A declaration's tag is whether something needs it as it is. */
struct shortener {
    struct ir *ir;
    u32vec stack;
    u32vec free_operands; /* pairs of an instruction and an operand's number */
    struct map needed;    /* by number: a 32-bit constant that is needed */
    uint32_t needed_type; /* a 32-bit integer that is */
    bool changed;
};

/* Operands and decorations that say nothing */

/* The operand that may end the instruction as a mask of nothing, or 0. */
static uint32_t optional_mask(const struct ir *ir, uint32_t inst)
{
    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
        return 1;
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpImageSampleImplicitLod:
    case SpvOpImageSampleProjImplicitLod:
    case SpvOpImageFetch:
    case SpvOpImageRead:
        return 2;
    case SpvOpImageSampleDrefImplicitLod:
    case SpvOpImageSampleProjDrefImplicitLod:
    case SpvOpImageGather:
    case SpvOpImageDrefGather:
    case SpvOpImageWrite:
        return 3;
    default:
        return 0;
    }
}

/* The alignment of what has no address is the compiler's own business. */
static bool has_idle_alignment(const struct ir *ir, uint32_t inst, uint32_t mask)
{
    if (ir_op(ir, inst) != SpvOpLoad && ir_op(ir, inst) != SpvOpStore)
        return false;
    uint32_t storage = type_storage(ir, ir_type(ir, ir_arg(ir, inst, 0)));

    return ir->logical && ir_literal(ir, inst, mask) == SpvMemoryAccessAlignedMask &&
           (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate ||
            storage == SpvStorageClassInput || storage == SpvStorageClassOutput);
}

static uint32_t idle_decorations(const struct ir *ir, uint32_t inst)
{
    uint32_t type = ir_type(ir, inst);

    if (ir_op(ir, inst) == SpvOpVariable)
        return DECOR_NON_WRITABLE;
    if (ir_is_chain(ir, inst))
        return DECOR_RELAXED | DECOR_NO_CONTRACTION;
    return ir_op(ir, type_scalar(ir, type)) == SpvOpTypeInt ? DECOR_NO_CONTRACTION : 0;
}

static void drop_idle_words(struct shortener *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    uint32_t mask = optional_mask(ir, inst);

    if (mask && ir_count(ir, inst) > mask &&
        ((ir_count(ir, inst) == mask + 1 && !ir_literal(ir, inst, mask)) ||
         has_idle_alignment(ir, inst, mask))) {
        ir_at(ir, inst)->count = (uint16_t)mask;
        s->changed = true;
    }
    if (ir_at(ir, inst)->decor && decor_has(ir, inst, idle_decorations(ir, inst))) {
        decor_drop(ir, inst, idle_decorations(ir, inst));
        s->changed = true;
    }
}

/* Constants of either sign */

static void need_declaration(struct shortener *s, uint32_t declaration)
{
    struct ir *ir = s->ir;

    u32vec_push(ir->scratch, &s->stack, declaration);
    while (s->stack.count) {
        uint32_t value = VEC_POP(&s->stack);

        if (!ir_is_value(value) || ir_tag(ir, value))
            continue;
        ir_set_tag(ir, value, true);
        if (ir_op(ir, value) == SpvOpTypeInt && type_width(ir, value) == 32 && !s->needed_type)
            s->needed_type = value;
        if (constant_index(ir, value) != NOT_AN_INDEX && type_width(ir, ir_type(ir, value)) == 32 &&
            !ir_at(ir, value)->decor)
            *map_put(ir->scratch, &s->needed, constant_index(ir, value)) = value;
        u32vec_push(ir->scratch, &s->stack, ir_type(ir, value));
        u32vec_append(ir->scratch, &s->stack, ir_args(ir, value), ir_count(ir, value));
    }
}

static inline void need(struct shortener *s, uint32_t operand)
{
    if (ir_is_value(operand) && !ir_is_local(s->ir, operand) && !ir_tag(s->ir, operand))
        need_declaration(s, operand);
}

static void note_operands(struct shortener *s, uint32_t inst)
{
    struct ir *ir = s->ir;
    const uint32_t *args = ir_args(ir, inst);
    uint32_t op = ir_op(ir, inst);
    bool has_free = ir_is_chain(ir, inst) || op == SpvOpVectorExtractDynamic ||
                    (op >= SpvOpShiftRightLogical && op <= SpvOpShiftLeftLogical);

    need(s, ir_type(ir, inst));
    for (uint32_t i = 0, count = ir_count(ir, inst); i < count; i++) {
        if (has_free && i > 0 && constant_index(ir, args[i]) != NOT_AN_INDEX &&
            type_width(ir, ir_type(ir, args[i])) == 32)
            u32vec_append(ir->scratch, &s->free_operands, (uint32_t[]){inst, i}, 2);
        else
            need(s, args[i]);
    }
}

static void choose_constants(struct shortener *s)
{
    struct ir *ir = s->ir;

    for (uint32_t at = 0; at < s->free_operands.count; at += 2) {
        uint32_t inst = s->free_operands.at[at], n = s->free_operands.at[at + 1];
        uint32_t old = ir_arg(ir, inst, n);

        if (ir_tag(ir, old))
            continue;
        uint32_t chosen = map_get(&s->needed, constant_index(ir, old));
        if (!chosen) {
            chosen = s->needed_type && !ir_tag(ir, ir_type(ir, old))
                         ? constant_scalar(ir, s->needed_type, constant_index(ir, old))
                         : old;
            need(s, chosen);
        }
        ir_set_arg(ir, inst, n, chosen);
        s->changed |= chosen != old;
    }
}

bool pass_shorten(struct ir *ir, const struct pass_call *call)
{
    struct shortener s = {.ir = ir};

    (void)call;
    ir_clear_tags(ir);
    ir_set_tag(ir, 0, true);
    IR_EACH_FUNCTION (ir, function) {
        IR_EACH_BLOCK (label, function) {
            IR_EACH_INST (ir, inst, label) {
                drop_idle_words(&s, inst);
                note_operands(&s, inst);
            }
        }
    }
    choose_constants(&s);
    return s.changed;
}

/* Specialization expressions */

bool pass_merge_spec_expressions(struct ir *ir, const struct pass_call *call)
{
    struct ir_table expressions = {0};
    bool changed = false;

    (void)call;
    IR_EACH_GLOBAL (ir, global) {
        uint32_t op = ir_op(ir, global);

        if ((op != SpvOpSpecConstantOp && op != SpvOpSpecConstantComposite) ||
            decor_flags(ir, global) & ~(uint32_t)DECOR_RELAXED)
            continue;
        if (!expressions.capacity)
            ir_table_init(&expressions, ir->scratch, 0);
        ir_args(ir, global);
        uint32_t first = *ir_table_put(ir, &expressions, ir->scratch, global);
        if (first != global)
            ir_replace(ir, global, first);
        changed |= first != global;
    }
    if (changed)
        ir_intern_again(ir);
    return changed;
}
