/* access_chains.c: instructions that make, measure or compare pointers without accessing memory. */
#include "val/phases.h"

struct val_chain val_chain(const struct val *v, uint32_t inst)
{
    uint32_t first = val_first_operand(v, inst);

    switch (val_operation(v, inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return (struct val_chain){first, first + 1, false};
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return (struct val_chain){first, first + 2, false};
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
        return (struct val_chain){first + 1, first + 2, true};
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return (struct val_chain){first + 1, first + 3, true};
    default:
        return (struct val_chain){0};
    }
}

/* The instruction whose pointer this one copies or indexes, or 0. */
static uint32_t base_of(const struct val *v, uint32_t inst)
{
    uint32_t opcode = val_opcode(v, inst);
    uint32_t word =
        opcode == SpvOpCopyObject || opcode == SpvOpRawAccessChainNV ? 3 : val_chain(v, inst).base;

    return word ? val_def(v, val_word(v, inst, word)) : 0;
}

uint32_t val_pointer_root(struct val *v, uint32_t id)
{
    uint32_t start = val_def(v, id);
    uint32_t root = start;

    if (!v->roots)
        v->roots = ARENA_ZERO(v->arena, uint32_t, v->ix->inst_count);
    while (!v->roots[root] && base_of(v, root))
        root = base_of(v, root);
    root = v->roots[root] ? v->roots[root] : root;
    for (uint32_t inst = start; inst && !v->roots[inst]; inst = base_of(v, inst))
        v->roots[inst] = root;
    return root;
}

static bool is_block(const struct val *v, const struct val_type *type)
{
    return type->is & TYPE_STRUCT && (val_decoration(v, type->id, SpvDecorationBlock) ||
                                      val_decoration(v, type->id, SpvDecorationBufferBlock));
}

bool val_is_block_array(const struct val *v, const struct val_type *type)
{
    return type->is & TYPE_ARRAYS && is_block(v, val_strip_arrays(v, type));
}

static bool needs_stride(const struct val *v, uint32_t storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPhysicalStorageBuffer ||
           storage == SpvStorageClassPushConstant ||
           (storage == SpvStorageClassWorkgroup &&
            val_has(v, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR));
}

static void check_vulkan_base(struct val *v, uint32_t inst, struct val_chain chain,
                              uint32_t storage)
{
    if (storage == SpvStorageClassWorkgroup) {
        if (!val_has(v, SpvCapabilityVariablePointers))
            val_error_vuid(v, VAL_ELEMENT_BASE, "StandaloneSpirv-Base-07651", inst,
                           "a Base in Workgroup needs the capability VariablePointers");
    } else if (storage == SpvStorageClassStorageBuffer) {
        if (!val_has(v, SpvCapabilityVariablePointersStorageBuffer))
            val_error_vuid(v, VAL_ELEMENT_BASE, "StandaloneSpirv-Base-07652", inst,
                           "a Base in StorageBuffer needs variable pointers");
    } else if (storage != SpvStorageClassPhysicalStorageBuffer && !chain.untyped) {
        val_error(v, VAL_ELEMENT_BASE, inst,
                  "Base points into %s, not Workgroup, StorageBuffer or PhysicalStorageBuffer",
                  val_storage_name(storage));
    }
}

/* The Element operand of OpPtrAccessChain and its kin. */
static void check_element(struct val *v, uint32_t inst, struct val_chain chain,
                          const struct val_type *pointee)
{
    const struct val_type *base = val_operand_type(v, inst, chain.base);
    uint64_t element = 0;

    if (!val_expect(v, inst, chain.base + 1, TYPE_INT, 0, 0))
        return;
    if (val_has(v, SpvCapabilityShader) && needs_stride(v, base->storage) &&
        !val_decoration(v, base->id, SpvDecorationArrayStride))
        val_error(v, VAL_ELEMENT_STRIDE, inst, "the type of Base, %s, needs an ArrayStride",
                  val_name(v, base->id));
    if (is_block(v, pointee) && val_constant(v, val_word(v, inst, chain.base + 1), &element) &&
        element)
        val_error(v, VAL_ELEMENT_STRIDE, inst, "Element must be 0, since %s is a block",
                  val_name(v, pointee->id));
    if (v->vulkan)
        check_vulkan_base(v, inst, chain, base->storage);
    val_check_pointer_flow(v, inst);
}

/* The type that an untyped chain starts from, or NULL. */
static const struct val_type *check_base_type(struct val *v, uint32_t inst, struct val_chain chain)
{
    uint32_t id = val_word(v, inst, chain.base - 1);
    const struct val_type *type = val_type(v, id);
    uint32_t base = val_def(v, val_word(v, inst, chain.base));

    if (!type->is || type->is & TYPE_POINTER) {
        val_error(v, VAL_ID_NOT_TYPE, inst, "the Base Type %s must be a type, and not a pointer",
                  val_name(v, id));
        return NULL;
    }
    if (val_opcode(v, base) == SpvOpCopyObject)
        base = val_pointer_root(v, val_id(v, base));
    const struct val_type *held = val_is_variable(v, base) ? val_variable_type(v, base) : v->types;
    if (held != type && (val_is_block_array(v, type) || val_is_block_array(v, held)))
        val_error(
            v, VAL_BLOCK_ARRAY_BASE, inst,
            "an array of blocks must be both the Base Type and the type of the variable Base");
    return type;
}

/* The part of `type` that the index at a word selects, or NULL. */
static inline const struct val_type *step(struct val *v, uint32_t inst, uint32_t word,
                                          const struct val_type *type, bool logical)
{
    uint32_t id = val_word(v, inst, word);
    uint64_t member = 0;

    if (!(val_type_of(v, id)->is & TYPE_INT)) {
        val_expect(v, inst, word, TYPE_INT, 0, 0);
    } else if (type->is & (TYPE_COMPOSITE & ~TYPE_STRUCT) ||
               type->opcode == SpvOpTypeNodePayloadArrayAMDX) {
        if (logical && val_is_negative(v, id) && !val_relaxed(v, RELAX_LOGICAL_POINTER))
            val_error(v, VAL_NEGATIVE_INDEX, inst,
                      "the index %s is negative, which a logical pointer forbids", val_name(v, id));
        return val_element(v, type);
    } else if (type->is & TYPE_STRUCT && !val_constant(v, id, &member)) {
        val_error(v, VAL_COMPOSITE_INDEX, inst,
                  "%s indexes the struct %s, so must be an OpConstant", val_name(v, id),
                  val_name(v, type->id));
    } else if (type->is & TYPE_STRUCT && member < type->count) {
        return val_member(v, type, (uint32_t)member);
    } else {
        val_report_index(v, inst, type, member);
    }
    return NULL;
}

void val_check_access_chain(struct val *v, uint32_t inst)
{
    struct val_chain chain = val_chain(v, inst);
    const struct val_type *result = val_result_type(v, inst);
    const struct val_type *base = val_operand_type(v, inst, chain.base);
    const struct val_type *type = val_element(v, base);
    uint32_t word_count = val_word_count(v, inst);

    if (!val_expect_pointer(v, inst, 1, chain.untyped) ||
        !(chain.untyped ? val_expect(v, inst, chain.base, TYPE_POINTER, 0, 0)
                        : val_expect_pointer(v, inst, chain.base, false)))
        return;
    /* The optimiser can repair this, if the indexes are sound. */
    if (result->storage != base->storage)
        val_expect_storage(v, inst, 1, base->storage);
    if (chain.untyped)
        type = check_base_type(v, inst, chain);
    if (type && chain.indexes > chain.base + 1)
        check_element(v, inst, chain, type);
    val_index_count(v, inst, word_count - chain.indexes,
                    v->options->limits[LIMIT_ACCESS_CHAIN_INDEXES]);
    for (uint32_t word = chain.indexes; type && word < word_count; word++)
        type = step(v, inst, word, type, result->sort & SORT_LOGICAL_POINTER);
    if (type && !chain.untyped && type->id != result->element) {
        val_error(v, VAL_CHAIN_TYPE, inst, "the indexes lead to %s, but the result points to %s",
                  val_name(v, type->id), val_name(v, result->element));
        val_note_confusion(v, type, val_element(v, result));
    }
}

void val_check_raw_access_chain(struct val *v, uint32_t inst)
{
    enum { PER_COMPONENT = 1, PER_ELEMENT = 2 };
    const struct val_type *type = val_result_type(v, inst);
    uint32_t robustness = val_word(v, inst, 7);
    const char *problem = NULL;
    uint64_t stride = 0;

    if (!val_expect_pointer(v, inst, 1, false))
        return;
    if (type->storage != SpvStorageClassStorageBuffer && type->storage != SpvStorageClassUniform &&
        type->storage != SpvStorageClassPhysicalStorageBuffer)
        problem = "it must point into StorageBuffer, PhysicalStorageBuffer or Uniform";
    else if (val_element(v, type)->is & (TYPE_ARRAY | TYPE_MATRIX | TYPE_STRUCT))
        problem = "it cannot point to an array, matrix or struct";
    else if (val_def_opcode(v, val_word(v, inst, 4)) != SpvOpConstant)
        problem = "Stride must be an OpConstant";
    else if (robustness & PER_ELEMENT && val_constant(v, val_word(v, inst, 4), &stride) && !stride)
        problem = "Stride cannot be 0 with RobustnessPerElementNV";
    else if (robustness && type->storage == SpvStorageClassPhysicalStorageBuffer)
        problem = "PhysicalStorageBuffer has no robustness";
    else if (robustness == (PER_COMPONENT | PER_ELEMENT))
        problem = "robustness is either per component or per element";
    if (problem)
        val_error(v, VAL_RAW_ACCESS_CHAIN, inst, "OpRawAccessChainNV is not valid: %s", problem);
}

void val_check_array_length(struct val *v, uint32_t inst)
{
    bool untyped = val_opcode(v, inst) != SpvOpArrayLength;
    const struct val_type *pointer = val_operand_type(v, inst, 3u + untyped);
    const struct val_type *type =
        untyped ? val_type(v, val_word(v, inst, 3)) : val_element(v, pointer);
    uint32_t member = val_word(v, inst, 4u + untyped);

    if (!val_expect_pointer(v, inst, 3u + untyped, untyped))
        return;
    if (!(type->is & TYPE_STRUCT))
        val_error(v, VAL_ARRAY_LENGTH, inst, "%s needs a struct, not %s", val_op_name(v, inst),
                  val_name(v, untyped ? val_word(v, inst, 3) : type->id));
    else if (member + 1 != type->count || !(val_member(v, type, member)->is & TYPE_RUNTIME_ARRAY))
        val_error(v, VAL_ARRAY_LENGTH, inst, "member %u is not a runtime array at the end of %s",
                  member, val_name(v, type->id));
    else if (v->vulkan && pointer->storage == SpvStorageClassUniform &&
             val_decoration(v, type->id, SpvDecorationBlock))
        val_error(v, VAL_UNIFORM_ARRAY_LENGTH, inst,
                  "the runtime array of a uniform buffer has no length to ask for");
}

void val_check_pointer_comparison(struct val *v, uint32_t inst)
{
    const struct val_type *a = val_operand_type(v, inst, 3);
    const struct val_type *b = val_operand_type(v, inst, 4);
    bool same_type = val_opcode(v, inst) == SpvOpPtrDiff || (a->element && b->element);

    if (same_type ? !val_expect_type(v, inst, 4, a->id)
                  : !val_expect_storage(v, inst, 4, a->storage))
        return;
    if (a->storage == SpvStorageClassPhysicalStorageBuffer)
        val_error(v, VAL_POINTER_STORAGE, inst,
                  "%s cannot take pointers into PhysicalStorageBuffer", val_op_name(v, inst));
    else if (a->sort & SORT_LOGICAL_POINTER)
        val_variable_pointer(v, inst, a);
}

void val_check_generic_pointer(struct val *v, uint32_t inst)
{
    val_expect_storage(v, inst, 3, SpvStorageClassGeneric);
}
