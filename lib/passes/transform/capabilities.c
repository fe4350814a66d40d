/* capabilities.c: removes the capabilities and extensions that a module does not need.
 *
 * Only those of `trimmed` can go: for them the grammar, and the rules here, say when they are
 * needed. The needs are read from the emitted words, where each operand has its kind.
 *
 * Keeps: every alternative, where any one of several capabilities would do; one that implies a
 *        needed capability which nothing else declares.
 * Cost:  one emission, and one walk of it.
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

static const char *const trimmed[] = {
    "ComputeDerivativeGroupLinearNV",
    "ComputeDerivativeGroupQuadsNV",
    "CooperativeMatrixPerElementOperationsNV",
    "CooperativeMatrixReductionsNV",
    "Float16",
    "Float64",
    "FragmentShaderPixelInterlockEXT",
    "FragmentShaderSampleInterlockEXT",
    "FragmentShaderShadingRateInterlockEXT",
    "Geometry",
    "GroupNonUniform",
    "GroupNonUniformArithmetic",
    "GroupNonUniformClustered",
    "GroupNonUniformPartitionedNV",
    "GroupNonUniformVote",
    "Groups",
    "ImageMSArray",
    "Int16",
    "Int64",
    "InterpolationFunction",
    "MinLod",
    "PhysicalStorageBufferAddresses",
    "QuadControlKHR",
    "RayQueryKHR",
    "RayTracingKHR",
    "RayTraversalPrimitiveCullingKHR",
    "ShaderClockKHR",
    "SplitBarrierINTEL",
    "StorageBuffer16BitAccess",
    "StorageImageReadWithoutFormat",
    "StorageImageWriteWithoutFormat",
    "StorageInputOutput16",
    "StoragePushConstant16",
    "UniformAndStorageBuffer16BitAccess",
    "VulkanMemoryModelDeviceScope",
};

struct trimmer {
    struct ir *ir;
    struct index ix;
    bool *holds_16_bits; /* by the instruction of a type */
    bool has_subgroup_scope, has_rounding_mode;
    uint64_t needed[BITS_WORDS(CAPABILITY_LIMIT)];
    uint64_t may_go[BITS_WORDS(CAPABILITY_LIMIT)];
    uint64_t extension_needed[BITS_WORDS(EXTENSION_COUNT)];
    uint64_t extension_may_go[BITS_WORDS(EXTENSION_COUNT)];
};

static void need_extensions(struct trimmer *t, const struct requirement *needs)
{
    if (needs->first_minor == MINOR_NEVER || t->ir->version < SPIRV_VERSION(needs->first_minor))
        for (uint32_t i = 0; i < needs->extension_count; i++)
            bits_set(t->extension_needed, grammar_lists[needs->extensions + i]);
}

static void need(struct trimmer *t, const struct requirement *needs)
{
    for (uint32_t i = 0; i < needs->capability_count; i++)
        bits_set(t->needed, grammar_lists[needs->capabilities + i]);
    need_extensions(t, needs);
}

static void need_if(struct trimmer *t, bool condition, uint32_t capability)
{
    if (condition)
        bits_set(t->needed, capability);
}

static void need_enumerant(struct trimmer *t, uint32_t kind, uint32_t value)
{
    const struct grammar_enumerant *enumerant = grammar_enumerant(kind, value);

    if (enumerant)
        need(t, &enumerant->needs);
}

/* UINT32_MAX if it is not a constant. */
static uint32_t number_of(const struct index *ix, uint32_t id)
{
    uint32_t inst = index_def(ix, id);

    return ix->insts[inst].opcode == SpvOpConstant ? index_word(ix, inst, 3) : UINT32_MAX;
}

static void note_operand(struct trimmer *t, uint32_t kind, uint32_t word)
{
    t->has_rounding_mode |= kind == KIND_FPRoundingMode;
    if (kind == KIND_IdScope) {
        uint32_t scope = number_of(&t->ix, word);

        need_if(t, scope == SpvScopeDevice || scope == UINT32_MAX,
                SpvCapabilityVulkanMemoryModelDeviceScope);
        t->has_subgroup_scope |= scope == SpvScopeSubgroup || scope == UINT32_MAX;
        need_enumerant(t, KIND_Scope, scope);
    } else if (grammar_kinds[kind].category == CATEGORY_BitEnum) {
        for (uint32_t mask = word; mask; mask &= mask - 1)
            need_enumerant(t, kind, mask & (0 - mask));
    } else if (grammar_kinds[kind].category == CATEGORY_ValueEnum && kind != KIND_Capability) {
        need_enumerant(t, kind, word);
    }
}

static void need_16_bit_storage(struct trimmer *t, uint32_t storage)
{
    need_if(t, storage == SpvStorageClassUniform, SpvCapabilityUniformAndStorageBuffer16BitAccess);
    need_if(t, storage == SpvStorageClassPushConstant, SpvCapabilityStoragePushConstant16);
    need_if(t, storage == SpvStorageClassInput || storage == SpvStorageClassOutput,
            SpvCapabilityStorageInputOutput16);
    need_if(t,
            storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform ||
                storage == SpvStorageClassPhysicalStorageBuffer ||
                storage == SpvStorageClassShaderRecordBufferKHR,
            SpvCapabilityStorageBuffer16BitAccess);
}

static void note_number_type(struct trimmer *t, uint32_t inst)
{
    bool is_float = t->ix.insts[inst].opcode == SpvOpTypeFloat;
    uint32_t width = index_word(&t->ix, inst, 2);
    uint32_t arithmetic = is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16;

    need_if(t, width == 64, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    if (width != 16)
        return;
    t->holds_16_bits[inst] = true;
    bits_set(t->needed, arithmetic);
    /* Then a storage capability is what allows the type, or any memory may be read as it. */
    if (!ir_has_capability(t->ir, arithmetic) ||
        (grammar_enumerant(KIND_Capability, SpvCapabilityUntypedPointersKHR) &&
         ir_has_capability(t->ir, SpvCapabilityUntypedPointersKHR))) {
        need_16_bit_storage(t, SpvStorageClassUniform);
        need_16_bit_storage(t, SpvStorageClassPushConstant);
        need_16_bit_storage(t, SpvStorageClassInput);
    }
}

static bool lacks_format(const struct index *ix, uint32_t image)
{
    uint32_t type = index_def(ix, ix->insts[index_def(ix, image)].type);

    return index_word(ix, type, 8) == SpvImageFormatUnknown &&
           index_word(ix, type, 3) != SpvDimSubpassData;
}

static void note_ray_flags(struct trimmer *t, uint32_t flags)
{
    need_if(t, flags & (SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsSkipAABBsKHRMask),
            SpvCapabilityRayTraversalPrimitiveCullingKHR);
}

static const struct grammar_name *find_extension(const char *name)
{
    return grammar_find_name(grammar_extensions, EXTENSION_COUNT, name, strlen(name));
}

static void note_extension_set(struct trimmer *t, const char *name)
{
    const struct grammar_name *known = find_extension(name);

    if (known)
        bits_set(t->extension_needed, known->value);
}

/* The needs that the grammar does not give. */
static void note_instruction(struct trimmer *t, uint32_t inst)
{
    const struct index *ix = &t->ix;
    const uint32_t *words = index_words(ix, inst);
    uint32_t opcode = ix->insts[inst].opcode;

    switch (opcode) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        note_number_type(t, inst);
        break;
    case SpvOpTypePointer:
        if (t->holds_16_bits[index_def(ix, words[3])])
            need_16_bit_storage(t, words[2]);
        break;
    case SpvOpTypeImage:
        need_if(t, words[5] && words[6] && words[7] != 1, SpvCapabilityImageMSArray);
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        need_if(t, lacks_format(ix, words[3]), SpvCapabilityStorageImageReadWithoutFormat);
        break;
    case SpvOpImageWrite:
        need_if(t, lacks_format(ix, words[1]), SpvCapabilityStorageImageWriteWithoutFormat);
        break;
    case SpvOpTraceRayKHR:
    case SpvOpRayQueryInitializeKHR:
        note_ray_flags(t, number_of(ix, words[opcode == SpvOpTraceRayKHR ? 2 : 3]));
        break;
    case SpvOpExtInstImport:
        note_extension_set(t, index_string(ix, inst, 2));
        break;
    case SpvOpExtInst:
        need(t, &grammar_ext_op(index_ext_set(ix, words[3]), words[4])->needs);
        break;
    default:
        if (grammar_op(opcode)->traits & OP_TYPE)
            for (uint32_t i = 2; i < ix->insts[inst].word_count; i++)
                t->holds_16_bits[inst] |= kind_is_id(index_kinds(ix, inst)[i]) &&
                                          t->holds_16_bits[index_def(ix, words[i])];
        else if (grammar_op(opcode)->needs.capability_count &&
                 strstr(grammar_op(opcode)->name, "Trace"))
            note_ray_flags(t, UINT32_MAX);
        break;
    }
}

/* In Vulkan, a rounding mode needs one of these. */
static void need_for_rounding(struct trimmer *t)
{
    static const uint32_t any[] = {SpvCapabilityStorageBuffer16BitAccess,
                                   SpvCapabilityStoragePushConstant16,
                                   SpvCapabilityStorageInputOutput16};

    for (size_t i = 0; i < COUNT_OF(any); i++)
        if (bits_test(t->needed, any[i]) && ir_has_capability(t->ir, any[i]))
            return;
    for (size_t i = 0; i < COUNT_OF(any); i++)
        bits_set(t->needed, any[i]);
}

static void find_needs(struct trimmer *t)
{
    struct ir *ir = t->ir;
    struct index *ix = &t->ix;
    spvmill_module module = ir_emit(ir, UINT32_MAX);

    index_build(ix, ir->scratch, module.words, module.word_count);
    t->holds_16_bits = ARENA_ZERO(ir->scratch, bool, ix->inst_count);
    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        need(t, &grammar_op(ix->insts[inst].opcode)->needs);
        for (uint32_t i = 1; i < ix->insts[inst].word_count; i++)
            note_operand(t, index_kinds(ix, inst)[i], index_words(ix, inst)[i]);
        note_instruction(t, inst);
    }
    if (t->has_rounding_mode)
        need_for_rounding(t);
}

static void find_candidates(struct trimmer *t)
{
    const struct grammar_kind *kind = &grammar_kinds[KIND_Capability];

    for (size_t i = 0; i < COUNT_OF(trimmed); i++) {
        const struct grammar_name *known =
            grammar_find_name(kind->names, kind->name_count, trimmed[i], strlen(trimmed[i]));

        if (!known)
            continue;
        const struct requirement *needs = &grammar_enumerant(KIND_Capability, known->value)->needs;
        bits_set(t->may_go, known->value);
        for (uint32_t n = 0; n < needs->extension_count; n++)
            bits_set(t->extension_may_go, grammar_lists[needs->extensions + n]);
    }
}

/* Notes a capability in the IR, if it brings one that is needed and missing. */
static bool supplies_need(struct trimmer *t, uint32_t capability)
{
    struct ir *ir = t->ir;
    uint64_t before[COUNT_OF(ir->capabilities)];

    memcpy(before, ir->capabilities, sizeof before);
    ir_note_capability(ir, capability);
    for (size_t i = 0; i < COUNT_OF(before); i++)
        if (ir->capabilities[i] & ~before[i] & t->needed[i])
            return true;
    memcpy(ir->capabilities, before, sizeof before);
    return false;
}

static void trim_capabilities(struct trimmer *t)
{
    struct ir *ir = t->ir;
    u32vec unneeded = {0};

    memset(ir->capabilities, 0, sizeof ir->capabilities);
    VEC_EACH (record, &ir->sections[SECTION_CAPABILITIES]) {
        uint32_t capability = ir_literal(ir, record, 0);

        if (bits_test(t->may_go, capability) && !bits_test(t->needed, capability))
            u32vec_push(ir->scratch, &unneeded, record);
        else
            ir_note_capability(ir, capability);
    }
    /* Any capability that implies this one will do for the scope. */
    need_if(t, t->has_subgroup_scope, SpvCapabilityGroupNonUniform);
    VEC_EACH (record, &unneeded)
        if (!supplies_need(t, ir_literal(ir, record, 0)))
            ir_remove(ir, record);
}

static void trim_extensions(struct trimmer *t)
{
    struct ir *ir = t->ir;

    VEC_EACH (record, &ir->sections[SECTION_CAPABILITIES])
        need_extensions(t, &grammar_enumerant(KIND_Capability, ir_literal(ir, record, 0))->needs);
    /* It is what lets a shader use the group instructions. */
    if (ir_has_capability(ir, SpvCapabilityGroups))
        bits_set(t->extension_needed, EXT_SPV_AMD_shader_ballot);
    for (uint32_t n = 0; n < EXTENSION_COUNT; n++)
        if (bits_test(t->extension_may_go, n) && !bits_test(t->extension_needed, n))
            module_drop_extension(ir, grammar_extensions[n].name);
}

static bool has_candidates(const struct trimmer *t)
{
    const struct ir *ir = t->ir;

    VEC_EACH (record, &ir->sections[SECTION_CAPABILITIES])
        if (bits_test(t->may_go, ir_literal(ir, record, 0)))
            return true;
    VEC_EACH (record, &ir->sections[SECTION_EXTENSIONS]) {
        const struct grammar_name *known =
            ir_op(ir, record) == SpvOpExtension ? find_extension(ir_string(ir, record, 0)) : NULL;

        if (known && bits_test(t->extension_may_go, known->value))
            return true;
    }
    return false;
}

bool pass_trim_capabilities(struct ir *ir, const struct pass_call *call)
{
    struct trimmer t = {.ir = ir};
    uint32_t extension_count = ir->sections[SECTION_EXTENSIONS].count;

    (void)call;
    module_unlist_dead(ir, SECTION_CAPABILITIES);
    find_candidates(&t);
    if (!has_candidates(&t))
        return false;
    find_needs(&t);
    trim_capabilities(&t);
    bool changed = module_unlist_dead(ir, SECTION_CAPABILITIES);
    trim_extensions(&t);
    return changed || extension_count != ir->sections[SECTION_EXTENSIONS].count;
}
