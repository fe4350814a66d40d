/* optimizing.c: the effects of the recipes, and of the optimising flags that are not about loops.
 */
#include "flags/effects.h"

static uint64_t code(struct view *v, uint32_t inst)
{
    return view_is_code(v, inst);
}

static uint64_t words(struct view *v, uint32_t inst)
{
    return view_is_debug(v, inst) ? 0 : v->ix.insts[inst].word_count;
}

static uint64_t code_and_declarations(struct view *v, uint32_t inst)
{
    return view_is_code(v, inst) || (v->ix.insts[inst].id && !view_is_debug(v, inst));
}

static uint64_t meaning_of_code(struct view *v, uint32_t inst)
{
    return view_is_code(v, inst) ? view_meaning(v, inst) : 0;
}

static uint64_t computed_values(struct view *v, uint32_t inst)
{
    return view_is_code(v, inst) && v->ix.insts[inst].type && view_op(v, inst) != SpvOpFunction;
}

static uint64_t uses_of(struct view *v, uint32_t inst, effect_measure *measure)
{
    const uint8_t *kinds = index_kinds(&v->ix, inst);
    uint64_t count = 0;

    for (uint32_t n = 1; n < v->ix.insts[inst].word_count && view_is_code(v, inst); n++)
        if (kind_is_id(kinds[n]) && kinds[n] != KIND_IdResult)
            count += measure(v, view_operand(v, inst, n));
    return count;
}

static uint64_t uses_of_computed_values(struct view *v, uint32_t inst)
{
    return uses_of(v, inst, computed_values);
}

static uint64_t computed_values_and_uses(struct view *v, uint32_t inst)
{
    return computed_values(v, inst) + uses_of_computed_values(v, inst);
}

/* Control flow */

static uint64_t functions(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpFunction;
}

static uint64_t blocks(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpLabel;
}

static uint64_t blocks_and_edges(struct view *v, uint32_t inst)
{
    return grammar_op(view_op(v, inst))->traits & OP_TERMINATOR ? 1 + uses_of(v, inst, blocks) : 0;
}

static uint64_t phis(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpPhi;
}

/* Memory */

static bool is_variable(const struct view *v, uint32_t inst, uint32_t storage_class)
{
    return view_op(v, inst) == SpvOpVariable && view_word(v, inst, 3) == storage_class;
}

static bool is_aggregate(const struct view *v, uint32_t type)
{
    return view_op(v, type) == SpvOpTypeStruct || view_op(v, type) == SpvOpTypeArray;
}

/* The pointer of a load or a store, or 0. */
static uint32_t address_of(const struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpLoad    ? view_operand(v, inst, 3)
           : view_op(v, inst) == SpvOpStore ? view_operand(v, inst, 1)
                                            : 0;
}

static uint64_t local_accesses(struct view *v, uint32_t inst)
{
    return is_variable(v, view_root(v, address_of(v, inst)), SpvStorageClassFunction);
}

static uint64_t local_loads(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpLoad && local_accesses(v, inst);
}

static uint64_t local_accesses_by_chain(struct view *v, uint32_t inst)
{
    return view_is_access_chain(v, address_of(v, inst)) && local_accesses(v, inst);
}

static uint64_t local_arrays_read(struct view *v, uint32_t inst)
{
    struct map read = {0};

    if (view_op(v, inst) != SpvOpMemoryModel)
        return 0;
    VIEW_EACH (each, v) {
        uint32_t variable = local_loads(v, each) ? view_root(v, address_of(v, each)) : 0;

        if (view_op(v, view_pointee(v, variable)) == SpvOpTypeArray)
            map_put(v->arena, &read, variable);
    }
    return read.count;
}

static uint64_t calls_and_local_accesses(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpFunctionCall || local_accesses(v, inst);
}

static uint64_t chains_on_chains(struct view *v, uint32_t inst)
{
    return view_is_access_chain(v, inst) && view_is_access_chain(v, view_operand(v, inst, 3));
}

/* The structs and arrays that a local variable is made of. */
static uint64_t local_aggregates(struct view *v, uint32_t inst)
{
    struct part {
        uint32_t type;
        uint64_t copies;
    };
    VEC(struct part) parts = {0};
    uint64_t count = 0;

    if (is_variable(v, inst, SpvStorageClassFunction))
        VEC_PUSH(v->arena, &parts, (struct part){view_pointee(v, inst), 1});
    while (parts.count) {
        struct part part = VEC_POP(&parts);

        count += is_aggregate(v, part.type) ? part.copies : 0;
        if (view_op(v, part.type) == SpvOpTypeArray) {
            uint32_t length = view_word(v, view_operand(v, part.type, 3), 3);

            VEC_PUSH(v->arena, &parts,
                     (struct part){view_operand(v, part.type, 2), part.copies * length});
        } else if (view_op(v, part.type) == SpvOpTypeStruct) {
            for (uint32_t n = 2; n < v->ix.insts[part.type].word_count; n++)
                VEC_PUSH(v->arena, &parts,
                         (struct part){view_operand(v, part.type, n), part.copies});
        }
    }
    return count;
}

static uint64_t private_variables(struct view *v, uint32_t inst)
{
    return is_variable(v, inst, SpvStorageClassPrivate);
}

static uint64_t global_variables(struct view *v, uint32_t inst)
{
    return inst < v->ix.first_code && view_op(v, inst) == SpvOpVariable;
}

static uint64_t input_elements(struct view *v, uint32_t inst)
{
    uint32_t type = is_variable(v, inst, SpvStorageClassInput) ? view_pointee(v, inst) : 0;

    return view_op(v, type) == SpvOpTypeArray    ? view_word(v, view_operand(v, type, 3), 3)
           : view_op(v, type) == SpvOpTypeStruct ? v->ix.insts[type].word_count - 2u
                                                 : 0;
}

/* Composites */

static uint64_t members(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpTypeStruct ? v->ix.insts[inst].word_count - 2u : 0;
}

static uint64_t inserts(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpCompositeInsert;
}

static uint64_t extracts(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpCompositeExtract;
}

static uint64_t extracts_from_loaded_aggregates(struct view *v, uint32_t inst)
{
    uint32_t source = extracts(v, inst) ? view_operand(v, inst, 3) : 0;

    return view_op(v, source) == SpvOpLoad && is_aggregate(v, view_type(v, source));
}

/* Constants */

static uint64_t constants(struct view *v, uint32_t inst)
{
    return (grammar_op(view_op(v, inst))->traits & OP_CONSTANT) != 0;
}

static uint64_t spec_expressions(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpSpecConstantOp ||
           view_op(v, inst) == SpvOpSpecConstantComposite;
}

static uint64_t repeated_constants(struct view *v, uint32_t inst)
{
    struct map seen = {0};
    uint64_t count = 0;

    if (view_op(v, inst) != SpvOpMemoryModel)
        return 0;
    VIEW_EACH (each, v)
        if (constants(v, each))
            count += (*map_put(v->arena, &seen, view_meaning(v, each)))++ != 0;
    return count;
}

/* What must stay */

/* Without it the size is that of LocalSize, and can no longer be specialised. */
static uint64_t open_workgroup_sizes(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpDecorate && view_word(v, inst, 2) == SpvDecorationBuiltIn &&
           view_op(v, view_operand(v, inst, 1)) == SpvOpSpecConstantComposite;
}

/* Another shader reads or writes these, by their layout. */
static uint64_t payload_types(struct view *v, uint32_t inst)
{
    static const uint32_t classes[] = {
        SpvStorageClassRayPayloadKHR,   SpvStorageClassIncomingRayPayloadKHR,
        SpvStorageClassCallableDataKHR, SpvStorageClassIncomingCallableDataKHR,
        SpvStorageClassHitAttributeKHR, SpvStorageClassTaskPayloadWorkgroupEXT,
    };

    for (size_t n = 0; n < COUNT_OF(classes); n++)
        if (is_variable(v, inst, classes[n]))
            return view_meaning(v, view_pointee(v, inst));
    return 0;
}

#define WITH_FAST_MATH .our_settings = "--fast-math"

const struct effect optimizing_effects[] = {
    {LOWERS("O", code), WITH_FAST_MATH},
    {LOWERS("Os", words), WITH_FAST_MATH},
    {LOWERS("legalize-hlsl", calls_and_local_accesses)},
    {LOWERS("ccp", uses_of_computed_values), WITH_FAST_MATH},
    {LOWERS("cfg-cleanup", blocks)},
    {LOWERS("combine-access-chains", chains_on_chains)},
    {LOWERS("convert-local-access-chains", local_accesses_by_chain)},
    {LOWERS("copy-propagate-arrays", local_arrays_read)},
    {LOWERS("eliminate-dead-branches", blocks_and_edges)},
    {LOWERS("eliminate-dead-code-aggressive", code_and_declarations)},
    {LOWERS("eliminate-dead-const", constants), .invariant = open_workgroup_sizes},
    /* SSA form has lost the functions that inlining left. */
    {LOWERS("eliminate-dead-functions", functions),
     .preparation = "--merge-return --inline-entry-points-exhaustive"},
    {LOWERS("eliminate-dead-input-components", input_elements)},
    {LOWERS("eliminate-dead-inserts", inserts)},
    {LOWERS("eliminate-dead-members", members), .invariant = payload_types},
    {LOWERS("eliminate-dead-variables", global_variables)},
    {LOWERS("eliminate-insert-extract", extracts), WITH_FAST_MATH},
    {LOWERS("eliminate-local-multi-store", local_loads)},
    {LOWERS("eliminate-local-single-block", local_accesses)},
    {LOWERS("eliminate-local-single-store", local_loads)},
    {LOWERS("fold-spec-const-op-composite", spec_expressions)},
    {LOWERS("if-conversion", phis)},
    {LOWERS("local-redundancy-elimination", computed_values)},
    {LOWERS("merge-blocks", blocks)},
    {LOWERS("private-to-local", private_variables)},
    {LOWERS("reduce-load-size", extracts_from_loaded_aggregates)},
    {LOWERS("redundancy-elimination", computed_values)},
    {LOWERS("scalar-replacement", local_aggregates)},
    {CHANGES("simplify-instructions", meaning_of_code), WITH_FAST_MATH},
    {LOWERS("ssa-rewrite", local_loads)},
    {LOWERS("unify-const", repeated_constants)},
    {LOWERS("vector-dce", computed_values_and_uses)},
    {0},
};
