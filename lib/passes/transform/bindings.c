/* bindings.c: renumbers bindings until no two resources of an entry point share one.
 *
 * Within a set the order of the bindings is kept. Of two that are equal, a sampler moves up, or
 * else the one declared later, and it pushes up those after it as far as it must.
 *
 * Cost: a walk of what each entry point reaches; then a sort for each, again while any has moved.
 */
#include <stdlib.h>

#include "passes/passes.h"
#include "passes/transform/module.h"

struct resource {
    uint32_t set, binding, is_sampler, variable;
};

static int compare_resources(const void *left, const void *right)
{
    const struct resource *a = left, *b = right;
    uint64_t first = map_key(a->set, a->binding), second = map_key(b->set, b->binding);

    if (first == second) {
        first = map_key(a->is_sampler, a->variable);
        second = map_key(b->is_sampler, b->variable);
    }
    return (first > second) - (first < second);
}

static void note_descriptors(struct ir *ir, uint32_t inst, u32vec *used)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_value_or_none(ir_arg(ir, inst, i));

        if (!ir_tag(ir, operand) && is_descriptor(ir, operand)) {
            ir_set_tag(ir, operand, true);
            u32vec_push(ir->scratch, used, operand);
        }
    }
}

static u32vec descriptors_of(struct ir *ir, uint32_t entry)
{
    u32vec functions = module_reach(ir, entry), used = {0};

    ir_clear_tags(ir);
    VEC_EACH (function, &functions)
        IR_EACH_BLOCK (label, ir_function(ir, function))
            IR_EACH_INST (ir, inst, label)
                note_descriptors(ir, inst, &used);
    return used;
}

static bool spread(struct ir *ir, const u32vec *variables, struct resource *sorted)
{
    bool changed = false;

    ir_spend(ir, variables->count + 1);
    for (uint32_t i = 0; i < variables->count; i++) {
        uint32_t variable = variables->at[i];

        sorted[i] = (struct resource){
            decor_number(ir, variable, SpvDecorationDescriptorSet, 0),
            decor_number(ir, variable, SpvDecorationBinding, 0),
            ir_op(ir, type_without_arrays(ir, pointee_of(ir, variable))) == SpvOpTypeSampler,
            variable};
    }
    qsort(sorted, variables->count, sizeof *sorted, compare_resources);
    for (uint32_t i = 1; i < variables->count; i++) {
        if (sorted[i].set != sorted[i - 1].set || sorted[i].binding > sorted[i - 1].binding)
            continue;
        if (sorted[i - 1].binding == UINT32_MAX)
            ir_refuse(ir, "binding-conflict", "there is no higher binding for %s",
                      names_describe(ir, sorted[i].variable));
        sorted[i].binding = sorted[i - 1].binding + 1;
        module_set_decoration(ir, sorted[i].variable, SpvDecorationBinding, sorted[i].binding);
        changed = true;
    }
    return changed;
}

bool pass_resolve_bindings(struct ir *ir, const struct pass_call *call)
{
    const u32vec *entries = &ir->sections[SECTION_ENTRY_POINTS];
    u32vec *used = ARENA_NEW(ir->scratch, u32vec, entries->count);
    struct resource *sorted =
        ARENA_NEW(ir->scratch, struct resource, ir->sections[SECTION_GLOBALS].count);
    uint32_t rounds = 0;

    (void)call;
    for (uint32_t i = 0; i < entries->count; i++)
        used[i] = descriptors_of(ir, entries->at[i]);
    for (bool moved = true; moved; rounds++) {
        moved = false;
        for (uint32_t i = 0; i < entries->count; i++)
            moved |= spread(ir, &used[i], sorted);
    }
    return rounds > 1;
}
