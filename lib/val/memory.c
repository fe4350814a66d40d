/* memory.c: loads, stores and copies, and their memory operands. */
#include "val/phases.h"

enum access { READS = 1, WRITES = 2 };

static const uint32_t scoped_masks =
    SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;

/* The word after a mask and its parameters. */
static uint32_t end_of_mask(const struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t bare = SpvMemoryAccessVolatileMask | SpvMemoryAccessNontemporalMask |
                    SpvMemoryAccessNonPrivatePointerMask;

    return word + 1 + bits_count(val_word(v, inst, word) & ~bare);
}

static bool is_shared_storage(uint32_t storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassWorkgroup ||
           storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassGeneric ||
           storage == SpvStorageClassImage || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPhysicalStorageBuffer;
}

static bool check_visibility(struct val *v, uint32_t inst, uint32_t word, uint32_t access)
{
    uint32_t mask = val_word(v, inst, word);
    uint32_t wrong = mask & ((access & WRITES ? 0u : SpvMemoryAccessMakePointerAvailableMask) |
                             (access & READS ? 0u : SpvMemoryAccessMakePointerVisibleMask));
    uint32_t scope = word + 1 + (mask & SpvMemoryAccessAlignedMask ? 1 : 0);

    if (wrong)
        return val_error(v, VAL_MEMORY_OPERANDS, inst, "%s cannot be used for a %s",
                         grammar_enumerant_name(KIND_MemoryAccess, wrong),
                         access & WRITES ? "write" : "read");
    if (!(mask & SpvMemoryAccessNonPrivatePointerMask))
        return val_error(v, VAL_MEMORY_OPERANDS, inst,
                         "MakePointerAvailable and MakePointerVisible need NonPrivatePointer");
    for (uint32_t left = mask & scoped_masks; left; left &= left - 1)
        if (!val_memory_scope(v, inst, scope++))
            return false;
    return true;
}

/* `data` is the type that is moved, or has no class if that is not known. */
static bool check_mask(struct val *v, uint32_t inst, uint32_t word, const struct val_type *pointer,
                       const struct val_type *data, uint32_t access)
{
    uint32_t mask = val_word(v, inst, word);
    uint32_t alignment = val_word(v, inst, word + 1);
    bool physical = pointer->storage == SpvStorageClassPhysicalStorageBuffer;

    if (mask & scoped_masks && !check_visibility(v, inst, word, access))
        return false;
    if (mask & SpvMemoryAccessNonPrivatePointerMask && !is_shared_storage(pointer->storage))
        return val_error(v, VAL_MEMORY_OPERANDS, inst,
                         "NonPrivatePointer cannot be used with a pointer into %s",
                         val_storage_name(pointer->storage));
    if (!(mask & SpvMemoryAccessAlignedMask))
        return !physical ||
               val_error(v, VAL_ALIGNED_MISSING, inst,
                         "an access to PhysicalStorageBuffer needs the operand Aligned");
    if (!is_power_of_two(alignment))
        return val_error(v, VAL_MEMORY_OPERANDS, inst, "the alignment %u is not a power of two",
                         alignment);
    return !physical || alignment >= data->largest ||
           val_error(v, VAL_ALIGNED_TOO_SMALL, inst,
                     "the alignment is %u, but the largest scalar in %s has %u bytes", alignment,
                     val_name(v, data->id), data->largest);
}

bool val_memory_operands(struct val *v, uint32_t inst, uint32_t word, uint32_t pointer_id,
                         bool writes)
{
    const struct val_type *pointer = val_type_of(v, pointer_id);

    /* Only OpLoad, OpStore and the copies need Aligned where they have no mask at all. */
    return word >= val_word_count(v, inst) ||
           check_mask(v, inst, word, pointer, val_element(v, pointer), writes ? WRITES : READS);
}

static bool has_mask_rules(const struct val *v, uint32_t inst, const struct val_type *pointer,
                           uint32_t mask_word)
{
    return val_word_count(v, inst) > mask_word ||
           pointer->storage == SpvStorageClassPhysicalStorageBuffer;
}

static bool check_fixed_size(struct val *v, uint32_t inst, const struct val_type *data)
{
    return !(data->contains & TYPE_RUNTIME_ARRAY) || val_relaxed(v, RELAX_BEFORE_LEGALIZATION) ||
           val_error(v, VAL_ACCESS_TYPE, inst, "%s is or holds a runtime array, so has no size",
                     val_name(v, data->id));
}

static bool check_small_aggregate(struct val *v, uint32_t inst, const struct val_type *data)
{
    return !(data->sort & SORT_STORAGE_ONLY) || !(data->is & (TYPE_ARRAYS | TYPE_STRUCT)) ||
           val_report_small_type(v, inst, data);
}

/* A descriptor that has no binding comes from the heap of its kind. */
static void check_heap(struct val *v, uint32_t inst, const struct val_type *data)
{
    uint32_t root = val_pointer_root(v, val_word(v, inst, 3));
    const struct val_decoration *heap = val_decoration(v, val_id(v, root), SpvDecorationBuiltIn);
    uint32_t wanted =
        data->is & TYPE_SAMPLER ? SpvBuiltInSamplerHeapEXT : SpvBuiltInResourceHeapEXT;

    if (heap && heap->value != wanted)
        val_error_vuid(v, VAL_DESCRIPTOR_HEAP,
                       data->is & TYPE_SAMPLER ? "StandaloneSpirv-Result-11336"
                       : data->is & TYPE_IMAGE ? "StandaloneSpirv-Result-11337"
                                               : "StandaloneSpirv-Result-11339",
                       inst, "%s is loaded from %s, but belongs in %s", val_name(v, data->id),
                       grammar_enumerant_name(KIND_BuiltIn, heap->value),
                       grammar_enumerant_name(KIND_BuiltIn, wanted));
}

void val_check_load(struct val *v, uint32_t inst)
{
    const struct val_type *data = val_result_type(v, inst);
    const struct val_type *pointer = val_operand_type(v, inst, 3);

    if (pointer->element != data->id || !(pointer->is & TYPE_POINTER)) {
        if (!val_expect(v, inst, 3, TYPE_POINTER, 0, 0))
            return;
        if (pointer->element) {
            val_error(v, VAL_LOAD_TYPE, inst, "the Result Type is %s, but the pointer points to %s",
                      val_name(v, data->id), val_name(v, pointer->element));
            val_note_confusion(v, data, val_element(v, pointer));
            return;
        }
    }
    if (has_mask_rules(v, inst, pointer, 4))
        check_mask(v, inst, 4, pointer, data, READS);
    if (data->is & (TYPE_SCALAR | TYPE_VECTOR))
        return;
    check_fixed_size(v, inst, data);
    check_small_aggregate(v, inst, data);
    val_check_pointer_flow(v, inst);
    if (data->is & (TYPE_SAMPLER | TYPE_IMAGE | TYPE_ACCELERATION) && v->vulkan &&
        val_has(v, SpvCapabilityDescriptorHeapEXT))
        check_heap(v, inst, data);
}

static bool is_uniform_block(struct val *v, uint32_t pointer_id)
{
    uint32_t root = val_pointer_root(v, pointer_id);

    return val_is_variable(v, root) &&
           val_decoration(v, val_strip_arrays(v, val_variable_type(v, root))->id,
                          SpvDecorationBlock);
}

static bool check_writable(struct val *v, uint32_t inst, uint32_t storage)
{
    switch (storage) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassInput:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
        return val_error(v, VAL_READ_ONLY, inst, "the storage class %s is read-only",
                         val_storage_name(storage));
    case SpvStorageClassHitAttributeKHR:
        return val_require_models(v, VAL_HIT_ATTRIBUTE_STORE, inst,
                                  MODEL_ANY & ~(MODEL_ANY_HIT | MODEL_CLOSEST_HIT),
                                  "a store to HitAttributeKHR");
    case SpvStorageClassUniform:
        return !v->vulkan || !is_uniform_block(v, val_word(v, inst, 1)) ||
               val_error(v, VAL_UNIFORM_STORE, inst, "a Block in Uniform storage is read-only");
    default:
        return true;
    }
}

static void check_stored_object(struct val *v, uint32_t inst, const struct val_type *data)
{
    uint32_t opaque = TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE | TYPE_ACCELERATION;

    check_small_aggregate(v, inst, data);
    if (v->vulkan && data->contains & opaque && !val_relaxed(v, RELAX_BEFORE_LEGALIZATION) &&
        !val_has(v, SpvCapabilityBindlessTextureNV))
        val_error(v, VAL_OPAQUE_STORE, inst,
                  "%s is or holds an image, sampler or acceleration structure, so cannot be stored",
                  val_name(v, data->id));
}

void val_check_store(struct val *v, uint32_t inst)
{
    const struct val_type *pointer = val_operand_type(v, inst, 1);
    const struct val_type *data = val_operand_type(v, inst, 2);

    if (!(pointer->is & TYPE_POINTER)) {
        val_expect(v, inst, 1, TYPE_POINTER, 0, 0);
        return;
    }
    if (pointer->element != data->id && pointer->element &&
        !(val_relaxed(v, RELAX_STRUCT_STORE) && data->is & TYPE_STRUCT &&
          val_types_match(v, data, val_element(v, pointer), MATCH_LAYOUT))) {
        val_error(v, VAL_STORE_TYPE, inst, "the object has type %s, but the pointer points to %s",
                  val_name(v, data->id), val_name(v, pointer->element));
        val_note_confusion(v, data, val_element(v, pointer));
        return;
    }
    if (pointer->storage != SpvStorageClassFunction)
        check_writable(v, inst, pointer->storage);
    if (has_mask_rules(v, inst, pointer, 3))
        check_mask(v, inst, 3, pointer, data, WRITES);
    if (!(data->is & (TYPE_SCALAR | TYPE_VECTOR)))
        check_stored_object(v, inst, data);
}

static void check_copy_masks(struct val *v, uint32_t inst, uint32_t word,
                             const struct val_type *data)
{
    const struct val_type *target = val_operand_type(v, inst, 1);
    const struct val_type *source = val_operand_type(v, inst, 2);
    uint32_t second = end_of_mask(v, inst, word);
    bool two = second < val_word_count(v, inst);

    if (two && v->minor < 4)
        val_error(v, VAL_NEEDS_VERSION, inst, "a second memory operand mask needs SPIR-V 1.4");
    else if (check_mask(v, inst, word, target, data, two ? WRITES : READS | WRITES))
        check_mask(v, inst, two ? second : word, source, data, two ? READS : READS | WRITES);
}

void val_check_copy(struct val *v, uint32_t inst)
{
    const struct val_type *target = val_element(v, val_operand_type(v, inst, 1));
    const struct val_type *source = val_element(v, val_operand_type(v, inst, 2));
    const struct val_type *data = target->is ? target : source;

    if (target->is && source->is)
        val_note_confusion(v, target, source);
    if (target->is && source->is && target != source)
        val_error(v, VAL_ACCESS_TYPE, inst, "Target points to %s, but Source to %s",
                  val_name(v, target->id), val_name(v, source->id));
    else if (!data->is || data->is & TYPE_VOID)
        val_error(v, VAL_ACCESS_TYPE, inst, "neither pointer says how much is to be copied");
    else if (data->sort & SORT_STORAGE_ONLY)
        val_report_small_type(v, inst, data);
    else
        check_copy_masks(v, inst, 3, data);
}

/* The bytes that a shader may address singly in a storage class. */
static uint32_t granule(const struct val *v, uint32_t storage)
{
    if (val_has(v, SpvCapabilityInt8) || val_has(v, val_storage_capability(storage, 8)))
        return 1;
    return val_has(v, SpvCapabilityInt16) || val_has(v, val_storage_capability(storage, 16)) ? 2
                                                                                             : 4;
}

void val_check_copy_sized(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 3);
    uint64_t byte_size;

    if (val_constant(v, id, &byte_size)) {
        uint32_t unit = max_u32(granule(v, val_operand_type(v, inst, 1)->storage),
                                granule(v, val_operand_type(v, inst, 2)->storage));

        if (!byte_size || val_is_negative(v, id))
            val_error(v, VAL_COPY_SIZE, inst, "Size is %s", byte_size ? "negative" : "0");
        else if (val_has(v, SpvCapabilityShader) && byte_size % unit)
            val_error(v, VAL_COPY_SIZE, inst,
                      "Size is %llu, but with these capabilities must be a multiple of %u",
                      (unsigned long long)byte_size, unit);
    }
    check_copy_masks(v, inst, 4, v->types);
}

void val_check_prefetch(struct val *v, uint32_t inst)
{
    static const uint32_t most[] = {1, 3, 1}; /* RW, Locality, Cache Type */
    uint64_t value;

    val_expect_storage(v, inst, 1, SpvStorageClassCrossWorkgroup);
    for (uint32_t n = 0; n < COUNT_OF(most); n++)
        if (val_constant(v, val_word(v, inst, 3 + n), &value) && value > most[n])
            val_error(v, VAL_MEMORY_OPERANDS, inst, "%s is %llu, but must be at most %u",
                      val_operand_name(v, inst, 3 + n), (unsigned long long)value, most[n]);
}
