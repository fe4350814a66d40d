/* descriptor_parts.c: replaces an array or struct of descriptors with a variable for each element.
 *
 * An element's binding is that of the whole, plus the descriptors that come before it. Only the
 * elements that are used get a variable, unless an entry point lists the whole or bindings are
 * to be preserved.
 *
 * Skips:   arrays whose length is not known; buffer blocks, which are one descriptor.
 * Refuses: an index that is not constant, and any other use of the whole than taking it apart.
 * Cost:    a walk of the code for each level of nesting.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"
#include "passes/variants.h"

#define RULE "descriptor-replacement"

enum { MOST_PRESERVED = 1 << 15 };

struct divider {
    struct ir *ir;
    uint32_t variant;
    uint64_t *binding_counts; /* by type; they stop past 32 bits */
    struct names names;
    struct heirs heirs;
    struct map parts; /* by variable and index */
};

static bool is_descriptor_struct(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeStruct &&
           !decor_has(ir, type, DECOR_BLOCK | DECOR_BUFFER_BLOCK | DECOR_LAYOUT);
}

/* The descriptors in the first n elements. */
static uint64_t bindings_before(const struct divider *d, uint32_t type, uint32_t n)
{
    struct ir *ir = d->ir;
    uint64_t count = 0;

    if (ir_op(ir, type) == SpvOpTypeArray)
        return n * d->binding_counts[ir_arg(ir, type, 0)];
    ir_spend(ir, n);
    for (uint32_t i = 0; i < n; i++)
        count += d->binding_counts[ir_arg(ir, type, i)];
    return count;
}

static bool has_parts(const struct ir *ir, uint32_t type)
{
    return (ir_op(ir, type) == SpvOpTypeArray || is_descriptor_struct(ir, type)) &&
           type_length(ir, type);
}

static void count_bindings(struct divider *d)
{
    struct ir *ir = d->ir;

    d->binding_counts = ARENA_ZERO(ir->scratch, uint64_t, ir->value_count);
    for (uint32_t type = 1; type < ir->value_count; type++) {
        uint64_t count = has_parts(ir, type) ? bindings_before(d, type, type_length(ir, type)) : 1;

        d->binding_counts[type] = count < UINT32_MAX ? count : UINT32_MAX;
    }
}

static bool is_to_be_divided(const struct divider *d, uint32_t variable)
{
    const struct ir *ir = d->ir;

    if (!is_descriptor(ir, variable) || !has_parts(ir, pointee_of(ir, variable)))
        return false;
    uint32_t type = pointee_of(ir, variable);
    if (d->variant & DESCRIPTORS_ONLY_ARRAYS)
        return ir_op(ir, type) == SpvOpTypeArray;
    return !(d->variant & DESCRIPTORS_ONLY_STRUCTS) ||
           is_descriptor_struct(ir, type_without_arrays(ir, type));
}

/* A member may have many more, such as those of an input, which a descriptor may not. */
static bool suits_descriptor(const struct ir *ir, uint32_t decoration)
{
    switch (ir_literal(ir, decoration, DECOR_KIND)) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationRestrict:
    case SpvDecorationAliased:
    case SpvDecorationVolatile:
    case SpvDecorationCoherent:
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
    case SpvDecorationInputAttachmentIndex:
    case SpvDecorationUserSemantic:
    case SpvDecorationUserTypeGOOGLE:
        return true;
    default:
        return false;
    }
}

static void inherit_from_member(struct ir *ir, uint32_t part, uint32_t type, uint32_t n)
{
    IR_EACH_DECORATION (ir, decoration, type) {
        ir_spend(ir, 1);
        if (ir_literal(ir, decoration, DECOR_MEMBER) != n || !suits_descriptor(ir, decoration) ||
            decor_find(ir, part, NO_MEMBER, ir_literal(ir, decoration, DECOR_KIND)))
            continue;
        uint32_t copy = ir_copy(ir, decoration);
        ir_at(ir, copy)->op =
            ir_op(ir, copy) == SpvOpMemberDecorate ? SpvOpDecorate : SpvOpDecorateString;
        ir_set_arg(ir, copy, DECOR_MEMBER, ir_lit(ir, NO_MEMBER));
        decor_push(ir, part, copy);
    }
}

static const char *suffix_of(struct divider *d, uint32_t type, uint32_t n)
{
    struct ir *ir = d->ir;
    const char *member = names_get(ir, &d->names, type, n);

    if (ir_op(ir, type) == SpvOpTypeArray)
        return arena_printf(ir->scratch, "[%u]", n);
    return member ? arena_printf(ir->scratch, ".%s", member) : arena_printf(ir->scratch, ".%u", n);
}

static uint32_t part_of(struct divider *d, uint32_t variable, uint32_t n)
{
    struct ir *ir = d->ir;
    uint32_t type = pointee_of(ir, variable);
    uint32_t *part = map_put(ir->scratch, &d->parts, map_key(variable, n));

    if (*part)
        return *part;
    if (n >= type_length(ir, type))
        ir_refuse(ir, RULE, "%s cannot be replaced, because an index into it is %s",
                  names_describe(ir, variable),
                  n == NOT_AN_INDEX ? "not constant" : "out of range");
    uint64_t binding =
        decor_number(ir, variable, SpvDecorationBinding, 0) + bindings_before(d, type, n);
    if (binding >= UINT32_MAX)
        ir_refuse(ir, RULE, "%s needs too many bindings", names_describe(ir, variable));
    if (type_is_interface_only(ir, type_element(ir, type, n)))
        ir_refuse(ir, RULE, "%s has Invariant or built-in members, as only an input or output may",
                  names_describe(ir, variable));
    *part = heirs_add(ir, &d->heirs, variable, type_element(ir, type, n));
    module_set_decoration(ir, *part, SpvDecorationBinding, (uint32_t)binding);
    inherit_from_member(ir, *part, type, n);
    names_derive(ir, &d->names, variable, *part, suffix_of(d, type, n));
    return *part;
}

/* Has a chain or an extract start from `part`, without its first index. */
static void start_from(struct ir *ir, uint32_t inst, uint32_t part)
{
    if (ir_count(ir, inst) > 2) {
        ir_at(ir, inst)->args++;
        ir_at(ir, inst)->count--;
        ir_set_arg(ir, inst, 0, part);
    } else if (ir_is_chain(ir, inst)) {
        ir_replace_chain(ir, inst, part);
    } else {
        ir_replace(ir, inst, part);
    }
}

/* The tag of a variable that is being divided, and of a load of all of it, is that variable. */
static void redirect(struct divider *d, uint32_t inst, u32vec *dead)
{
    struct ir *ir = d->ir;
    uint32_t whole = first_tagged_operand(ir, inst), variable = ir_tag(ir, whole);

    if (!whole)
        return;
    if (ir_is_chain(ir, inst) && ir_count(ir, inst) > 1) {
        start_from(ir, inst, part_of(d, variable, constant_index(ir, ir_arg(ir, inst, 1))));
    } else if (ir_op(ir, inst) == SpvOpLoad) {
        ir_set_tag(ir, inst, variable);
        u32vec_push(ir->scratch, dead, inst);
    } else if (ir_op(ir, inst) == SpvOpCompositeExtract && ir_count(ir, inst) > 1) {
        uint32_t part = part_of(d, variable, ir_literal(ir, inst, 1));

        start_from(ir, inst, ir_build(ir, whole, SpvOpLoad, pointee_of(ir, part), IR_ARGS(part)));
    } else {
        refuse_use(ir, RULE, variable, inst);
    }
}

static void preserve_parts(struct divider *d, uint32_t variable)
{
    struct ir *ir = d->ir;
    uint32_t type = pointee_of(ir, variable);

    if (d->binding_counts[type] > MOST_PRESERVED)
        ir_refuse(ir, RULE, "%s would become more than %d variables", names_describe(ir, variable),
                  MOST_PRESERVED);
    ir_spend(ir, type_length(ir, type));
    for (uint32_t n = 0; n < type_length(ir, type); n++)
        part_of(d, variable, n);
}

static bool divide_one_level(struct divider *d)
{
    struct ir *ir = d->ir;
    u32vec dead = {0};

    ir_clear_tags(ir);
    d->heirs = (struct heirs){0};
    IR_EACH_GLOBAL (ir, global) {
        if (is_to_be_divided(d, global)) {
            ir_set_tag(ir, global, global);
            u32vec_push(ir->scratch, &dead, global);
        }
    }
    if (!dead.count)
        return false;
    if (ir->settings & SETTING_PRESERVE_BINDINGS)
        VEC_EACH (variable, &dead)
            preserve_parts(d, variable);
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        for (uint32_t i = ENTRY_INTERFACE; i < ir_count(ir, entry); i++)
            if (ir_tag(ir, ir_arg(ir, entry, i)))
                preserve_parts(d, ir_arg(ir, entry, i));
    ir_spend(ir, (uint32_t)ir->code_size);
    EACH_CODE (ir, inst)
        redirect(d, inst, &dead);
    VEC_EACH (value, &dead)
        ir_remove(ir, value);
    heirs_enter(ir, RULE, &d->heirs);
    return true;
}

bool pass_divide_descriptors(struct ir *ir, const struct pass_call *call)
{
    struct divider d = {.ir = ir, .variant = call->variant, .names = names_find(ir)};
    bool changed = false;

    module_order_blocks(ir);
    count_bindings(&d);
    while (divide_one_level(&d))
        changed = true;
    return changed;
}
