/* requirements.c: the capabilities, versions and extensions that the grammar asks for. */
#include "val/phases.h"

static void declare_capability(struct val *v, uint32_t declared)
{
    u32vec pending = {0};

    u32vec_push(v->arena, &pending, declared);
    while (pending.count) {
        uint32_t capability = VEC_POP(&pending);

        if (val_has(v, capability))
            continue;
        bits_set(v->capabilities, capability);
        const struct requirement *implied = &grammar_enumerant(KIND_Capability, capability)->needs;
        for (uint32_t i = 0; i < implied->capability_count; i++)
            u32vec_push(v->arena, &pending, grammar_lists[implied->capabilities + i]);
    }
}

static void declare_extension(struct val *v, const char *name)
{
    const struct grammar_name *known =
        grammar_find_name(grammar_extensions, EXTENSION_COUNT, name, strlen(name));

    if (known)
        bits_set(v->extensions, known->value);
    v->amd_half_float |= strcmp(name, "SPV_AMD_gpu_shader_half_float") == 0;
}

void val_collect_features(struct val *v)
{
    uint32_t inst = 1;

    for (; val_opcode(v, inst) != SpvOpMemoryModel; inst++) {
        uint32_t opcode = val_opcode(v, inst);
        uint32_t word = opcode == SpvOpCapability || opcode == SpvOpExtension ? 1 : 2;

        if (opcode == SpvOpCapability || opcode == SpvOpConditionalCapabilityINTEL)
            declare_capability(v, val_word(v, inst, word));
        else if (opcode == SpvOpExtension || opcode == SpvOpConditionalExtensionINTEL)
            declare_extension(v, index_string(v->ix, inst, word));
    }
    v->addressing = val_word(v, inst, 1);
    v->memory_model = val_word(v, inst, 2);
    if (val_has(v, SpvCapabilityShader))
        v->storage_only_traits = (val_has(v, SpvCapabilityInt8) ? 0u : HAS_INT8) |
                                 (val_has(v, SpvCapabilityInt16) ? 0u : HAS_INT16) |
                                 (val_has(v, SpvCapabilityFloat16) ? 0u : HAS_FLOAT16);
}

static bool has_any_capability(const struct val *v, const struct requirement *needs)
{
    for (uint32_t i = 0; i < needs->capability_count; i++)
        if (val_has(v, grammar_lists[needs->capabilities + i]))
            return true;
    return !needs->capability_count;
}

static bool has_any_extension(const struct val *v, const struct requirement *needs)
{
    for (uint32_t i = 0; i < needs->extension_count; i++)
        if (val_has_extension(v, grammar_lists[needs->extensions + i]))
            return true;
    return false;
}

/* `kind` is empty for an instruction. */
static bool report_capability(struct val *v, uint32_t inst, const char *kind, const char *name,
                              const struct requirement *needs)
{
    struct text list = {.arena = v->arena};

    for (uint32_t i = 0; i < needs->capability_count; i++)
        text_printf(
            &list, "%s%s", i ? " or " : "",
            grammar_enumerant_name(KIND_Capability, grammar_lists[needs->capabilities + i]));
    return val_error(v, VAL_NEEDS_CAPABILITY, inst, "%s%s%s needs the capability %s", kind,
                     *kind ? " " : "", name, text_string(&list));
}

static bool check_version(struct val *v, uint32_t inst, const char *kind, const char *name,
                          const struct requirement *needs)
{
    const char *space = *kind ? " " : "";

    if (v->minor > needs->last_minor)
        return val_error(v, VAL_REMOVED, inst, "%s%s%s was removed after SPIR-V 1.%u", kind, space,
                         name, needs->last_minor);
    if (v->minor >= needs->first_minor || has_any_extension(v, needs))
        return true;

    struct text list = {.arena = v->arena};
    if (needs->first_minor != MINOR_NEVER)
        text_printf(&list, "SPIR-V 1.%u", needs->first_minor);
    for (uint32_t i = 0; i < needs->extension_count; i++)
        text_printf(&list, "%sthe extension %s", list.chars.count ? " or " : "",
                    grammar_extensions[grammar_lists[needs->extensions + i]].name);
    /* With no version and no extension, it comes with its capability. */
    return !list.chars.count || val_error(v, VAL_NEEDS_VERSION, inst, "%s%s%s needs %s", kind,
                                          space, name, text_string(&list));
}

bool val_op_requirements(struct val *v, uint32_t inst, const struct grammar_op *op)
{
    const struct requirement *needs = &op->needs;
    bool amd_group = op->op_class == CLASS_Group && needs->extension_count &&
                     grammar_lists[needs->extensions] == EXT_SPV_AMD_shader_ballot &&
                     has_any_extension(v, needs);

    if (!has_any_capability(v, needs) && !amd_group)
        return report_capability(v, inst, "", op->name, needs);
    /* A capability has the version and extensions of the instructions that it brings. */
    if (needs->capability_count && v->minor <= needs->last_minor &&
        op->number != SpvOpTerminateInvocation)
        return true;
    return check_version(v, inst, "", op->name, needs);
}

/* The cases in which the specification asks for less than its grammar. */
static bool is_exempt(const struct val *v, uint32_t kind, uint32_t value)
{
    if (kind == KIND_BuiltIn)
        return value == SpvBuiltInPointSize || value == SpvBuiltInClipDistance ||
               value == SpvBuiltInCullDistance;
    return kind == KIND_GroupOperation && value <= SpvGroupOperationExclusiveScan &&
           val_has_extension(v, EXT_SPV_AMD_shader_ballot);
}

static void check_enumerant(struct val *v, uint32_t inst, uint32_t kind, uint32_t value)
{
    const struct requirement *needs = &grammar_enumerant(kind, value)->needs;

    if (kind != KIND_Capability && !has_any_capability(v, needs)) {
        if (!is_exempt(v, kind, value))
            report_capability(v, inst, grammar_kinds[kind].name,
                              grammar_enumerant_name(kind, value), needs);
    } else if (v->minor < needs->first_minor || v->minor > needs->last_minor) {
        check_version(v, inst, grammar_kinds[kind].name, grammar_enumerant_name(kind, value),
                      needs);
    }
}

void val_operand_requirements(struct val *v, uint32_t inst)
{
    const uint32_t *words = index_words(v->ix, inst);
    const uint8_t *kinds = index_kinds(v->ix, inst);

    for (uint32_t word = 1; word < val_word_count(v, inst); word++) {
        uint32_t category = grammar_kinds[kinds[word]].category;

        if (category == CATEGORY_ValueEnum)
            check_enumerant(v, inst, kinds[word], words[word]);
        else if (category == CATEGORY_BitEnum)
            for (uint32_t mask = words[word]; mask; mask &= mask - 1)
                check_enumerant(v, inst, kinds[word], mask & (0 - mask));
    }
}

void val_check_extension(struct val *v, uint32_t inst)
{
    static const struct {
        const char *name;
        uint32_t first_minor;
    } extensions[] = {
        {"SPV_KHR_vulkan_memory_model", 3},
        {"SPV_QCOM_cooperative_matrix_conversion", 3},
        {"SPV_KHR_workgroup_memory_explicit_layout", 4},
        {"SPV_EXT_mesh_shader", 4},
        {"SPV_NV_shader_invocation_reorder", 4},
        {"SPV_EXT_shader_invocation_reorder", 4},
        {"SPV_NV_cluster_acceleration_structure", 4},
        {"SPV_NV_linear_swept_spheres", 4},
        {"SPV_QCOM_image_processing", 4},
        {"SPV_QCOM_image_processing2", 4},
    };
    const char *name = index_string(v->ix, inst, 1);

    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (v->minor < extensions[i].first_minor && strcmp(name, extensions[i].name) == 0)
            val_error(v, VAL_NEEDS_VERSION, inst, "the extension %s needs SPIR-V 1.%u", name,
                      extensions[i].first_minor);
}
