/* transforming.c: the effects of the transforming flags, but for instrumentation.
 *
 * Where a flag is about the module's face, that is its measure. Then "as much" as the peer means
 * the same observable result.
 */
#include "flags/effects.h"
#include "flags/face.h"

static uint64_t face(struct view *v, uint32_t inst)
{
    uint64_t sum = 0;

    if (view_op(v, inst) != SpvOpMemoryModel)
        return 0;
    const uint64_t *parts = face_parts(v);
    VIEW_EACH (each, v)
        sum += parts[each];
    return sum;
}

/* Ids and declarations */

static uint64_t ids(struct view *v, uint32_t inst)
{
    return (uint64_t)v->ix.insts[inst].id * inst;
}

static uint64_t unused_ids(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpMemoryModel ? v->ix.bound
                                                : 0 - (uint64_t) !!v->ix.insts[inst].id;
}

static uint64_t groups(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpDecorationGroup;
}

static uint64_t headers_and_types(struct view *v, uint32_t inst)
{
    const struct grammar_op *op = grammar_op(view_op(v, inst));

    return inst < v->ix.first_code &&
           (op->traits & OP_TYPE || op->op_class == CLASS_Annotation ||
            op->op_class == CLASS_Extension || view_op(v, inst) == SpvOpCapability);
}

static bool lays_out(const struct view *v, uint32_t inst)
{
    return (view_op(v, inst) == SpvOpDecorate && view_word(v, inst, 2) == SpvDecorationBlock) ||
           (view_op(v, inst) == SpvOpMemberDecorate &&
            view_word(v, inst, 3) == SpvDecorationOffset);
}

/* The set of the names that blocks and the structs in them have, their members' too. */
static uint64_t reflected_names(struct view *v, uint32_t inst)
{
    struct map blocks = {0}, seen = {0};
    uint64_t sum = 0;

    if (view_op(v, inst) != SpvOpMemoryModel)
        return 0;
    VIEW_EACH (each, v)
        if (lays_out(v, each))
            *map_put(v->arena, &blocks, view_word(v, each, 1)) = true;
    VIEW_EACH (each, v) {
        uint64_t hash = 1;

        if ((view_op(v, each) != SpvOpName && view_op(v, each) != SpvOpMemberName) ||
            !map_get(&blocks, view_word(v, each, 1)))
            continue;
        for (uint32_t n = 2; n < v->ix.insts[each].word_count; n++)
            hash = hash_mix(hash, view_word(v, each, n));
        sum += (*map_put(v->arena, &seen, hash))++ ? 0 : hash;
    }
    return sum;
}

static uint64_t debug_information(struct view *v, uint32_t inst)
{
    return view_is_debug(v, inst);
}

static uint64_t reflection(struct view *v, uint32_t inst)
{
    uint32_t op = view_op(v, inst);

    return op == SpvOpDecorateString || op == SpvOpMemberDecorateString || op == SpvOpExtension ||
           (op == SpvOpDecorateId && view_word(v, inst, 2) == SpvDecorationCounterBuffer) ||
           (op == SpvOpExtInstImport &&
            grammar_set_is_nonsemantic(index_ext_set(&v->ix, view_word(v, inst, 1))));
}

static uint64_t amd_extensions(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpExtension && strstr(index_string(&v->ix, inst, 1), "_AMD_");
}

static uint64_t forward_references(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpExtInstWithForwardRefsKHR;
}

/* Precision */

static uint64_t relaxed(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpDecorate &&
           view_word(v, inst, 2) == SpvDecorationRelaxedPrecision;
}

static uint64_t half_arithmetic(struct view *v, uint32_t inst)
{
    uint32_t type = view_type(v, inst), op = view_op(v, inst);

    while (view_op(v, type) == SpvOpTypeMatrix || view_op(v, type) == SpvOpTypeVector)
        type = view_operand(v, type, 2);
    return (grammar_op(op)->op_class == CLASS_Arithmetic || op == SpvOpExtInst) &&
           view_op(v, type) == SpvOpTypeFloat && view_word(v, type, 2) == 16;
}

/* Pointers */

static bool is_glsl(const struct view *v, uint32_t inst, uint32_t first, uint32_t last)
{
    return view_op(v, inst) == SpvOpExtInst &&
           index_ext_set(&v->ix, view_word(v, inst, 3)) == SET_GLSL &&
           view_word(v, inst, 4) >= first && view_word(v, inst, 4) <= last;
}

static bool is_wild(const struct view *v, uint32_t index)
{
    return view_op(v, index) != SpvOpConstant && view_op(v, index) != SpvOpConstantNull &&
           !is_glsl(v, index, GLSLstd450SClamp, GLSLstd450SClamp);
}

static uint64_t wild_indexes(struct view *v, uint32_t inst)
{
    uint64_t count = 0;

    for (uint32_t n = 4; view_is_access_chain(v, inst) && n < v->ix.insts[inst].word_count; n++)
        count += is_wild(v, view_operand(v, inst, n));
    return count;
}

static uint64_t wild_descriptor_indexes(struct view *v, uint32_t inst)
{
    uint32_t base = view_is_access_chain(v, inst) ? view_operand(v, inst, 3) : 0;
    uint32_t storage = view_op(v, base) == SpvOpVariable ? view_word(v, base, 3) : UINT32_MAX;

    return (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassUniform ||
            storage == SpvStorageClassStorageBuffer) &&
           view_op(v, view_pointee(v, base)) == SpvOpTypeArray &&
           is_wild(v, view_operand(v, inst, 4));
}

static uint64_t pointer_types(struct view *v, uint32_t inst)
{
    return view_is_code(v, inst) && view_pointee(v, inst) ? view_meaning(v, view_type(v, inst)) : 0;
}

static uint64_t chains_as_arguments(struct view *v, uint32_t inst)
{
    uint64_t count = 0;

    for (uint32_t n = 4; view_op(v, inst) == SpvOpFunctionCall && n < v->ix.insts[inst].word_count;
         n++)
        count += view_is_access_chain(v, view_operand(v, inst, n));
    return count;
}

static uint64_t loaded_interpolants(struct view *v, uint32_t inst)
{
    return is_glsl(v, inst, GLSLstd450InterpolateAtCentroid, GLSLstd450InterpolateAtOffset) &&
           view_op(v, view_operand(v, inst, 5)) == SpvOpLoad;
}

/* Functions */

static uint64_t in_entry_point(struct view *v, uint32_t inst, effect_measure *measure)
{
    uint64_t count = 0;

    if (view_op(v, inst) == SpvOpEntryPoint)
        for (inst = view_operand(v, inst, 2); view_op(v, inst) != SpvOpFunctionEnd; inst++)
            count += measure(v, inst);
    return count;
}

static uint64_t calls(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpFunctionCall;
}

static uint64_t calls_with_handles(struct view *v, uint32_t inst)
{
    for (uint32_t n = 2; calls(v, inst) && n < v->ix.insts[inst].word_count; n++) {
        uint32_t value = view_operand(v, inst, n);
        uint32_t type = view_pointee(v, value) ? view_pointee(v, value) : view_type(v, value);

        if (view_op(v, type) >= SpvOpTypeImage && view_op(v, type) <= SpvOpTypeSampledImage)
            return 1;
    }
    return 0;
}

static uint64_t calls_of_entry_points(struct view *v, uint32_t inst)
{
    return in_entry_point(v, inst, calls);
}

static uint64_t handle_calls_of_entry_points(struct view *v, uint32_t inst)
{
    return in_entry_point(v, inst, calls_with_handles);
}

static uint64_t dont_inline(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpFunction &&
           view_word(v, inst, 3) & SpvFunctionControlDontInlineMask;
}

static uint64_t returns(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpReturn || view_op(v, inst) == SpvOpReturnValue;
}

static uint64_t dead_ends(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpUnreachable;
}

static uint64_t derivatives_and_barriers(struct view *v, uint32_t inst)
{
    return grammar_op(view_op(v, inst))->traits & OP_DERIVATIVE ||
           view_op(v, inst) == SpvOpControlBarrier;
}

/* A stage with derivative groups may have derivatives. */
static uint64_t grouped_derivatives(struct view *v, uint32_t inst)
{
    uint32_t mode = view_op(v, inst) == SpvOpExecutionMode ? view_word(v, inst, 2) : 0;
    uint64_t count = 0;

    if (mode == SpvExecutionModeDerivativeGroupQuadsNV ||
        mode == SpvExecutionModeDerivativeGroupLinearNV)
        VIEW_EACH (each, v)
            count += derivatives_and_barriers(v, each);
    return count;
}

static uint64_t face_and_volatile_loads(struct view *v, uint32_t inst)
{
    return view_op(v, inst) == SpvOpLoad ? view_word(v, inst, 4) & SpvMemoryAccessVolatileMask
                                         : face(v, inst);
}

const struct effect transforming_effects[] = {
    {LOWERS("amd-ext-to-khr", amd_extensions)},
    {CHANGES("canonicalize-ids", ids)},
    {LOWERS("compact-ids", unused_ids)},
    {RAISES("convert-relaxed-to-half", half_arithmetic)},
    {CHANGES("convert-to-sampled-image", face)},
    {CHANGES("convert-to-untyped", face)},
    {CHANGES("descriptor-array-scalar-replacement", face)},
    {CHANGES("descriptor-composite-scalar-replacement", face)},
    {CHANGES("descriptor-scalar-replacement", face)},
    {LOWERS("fix-func-call-param", chains_as_arguments)},
    {CHANGES("fix-opextinst-opcodes", forward_references)},
    {CHANGES("fix-storage-class", pointer_types)},
    {LOWERS("flatten-decorations", groups)},
    {CHANGES("freeze-spec-const", face)},
    {LOWERS("graphics-robust-access", wild_indexes)},
    {LOWERS("inline-entry-points-exhaustive", calls_of_entry_points)},
    {LOWERS("inline-entry-points-opaque", handle_calls_of_entry_points)},
    {LOWERS("interpolate-fixup", loaded_interpolants)},
    {CHANGES("legalize-multidim-array", face)},
    {LOWERS("merge-return", returns)},
    {CHANGES("modify-maximal-reconvergence", face)},
    {RAISES("relax-float-ops", relaxed)},
    {LOWERS("remove-dont-inline", dont_inline)},
    {LOWERS("remove-duplicates", headers_and_types), .invariant = reflected_names},
    {CHANGES("remove-unused-interface-variables", face)},
    {LOWERS("replace-desc-array-access-using-var-index", wild_descriptor_indexes)},
    {LOWERS("replace-invalid-opcode", derivatives_and_barriers), .invariant = grouped_derivatives},
    {CHANGES("resolve-binding-conflicts", face)},
    {CHANGES("set-spec-const-default-value", face)},
    {CHANGES("split-combined-image-sampler", face)},
    {CHANGES("spread-volatile-semantics", face_and_volatile_loads)},
    {LOWERS("strip-debug", debug_information)},
    {LOWERS("strip-nonsemantic", reflection)},
    {LOWERS("strip-reflect", reflection)},
    {CHANGES("struct-packing", face)},
    {CHANGES("switch-descriptorset", face)},
    {CHANGES("trim-capabilities", face)},
    {CHANGES("upgrade-memory-model", face)},
    {LOWERS("workaround-1209", dead_ends)},
    {RAISES("wrap-opkill", calls)},
    {0},
};
