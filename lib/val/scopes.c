/* scopes.c: execution scopes, memory scopes, memory semantics, and the barriers made of them. */
#include "val/operations.h"

enum {
    WORKGROUP_MODELS = MODEL_TASK | MODEL_MESH | MODEL_TESS_CONTROL | MODEL_COMPUTE,

    ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask,
    RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask,
    SEQUENTIAL = SpvMemorySemanticsSequentiallyConsistentMask,
    ORDERS = ACQUIRES | RELEASES | SEQUENTIAL,
    VULKAN_STORAGE = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                     SpvMemorySemanticsImageMemoryMask | SpvMemorySemanticsOutputMemoryMask,
};

static const char *scope_name(uint32_t scope)
{
    return grammar_enumerant_name(KIND_Scope, scope);
}

/* Reads a scope or semantics. `*known` is false if only run time or specialization tells. */
static bool read_operand(struct val *v, uint32_t inst, uint32_t word, bool *known, uint32_t *value)
{
    uint32_t id = val_word(v, inst, word);
    uint64_t number = 0;

    if (!val_expect(v, inst, word, TYPE_INT, 32, 0))
        return false;
    *known = val_constant(v, id, &number);
    *value = (uint32_t)number;
    if (*known || !val_has(v, SpvCapabilityShader))
        return true;
    if (val_has(v, SpvCapabilityCooperativeMatrixNV))
        return val_expect_constant(v, inst, word);
    return val_operand_error(v, VAL_SCOPE_CONSTANT, inst, word,
                             "must be an OpConstant in a shader, but %s is not", val_name(v, id));
}

/* Checks a scope of any kind. `*scope` is VAL_NONE if only run time or specialization tells. */
static bool check_any_scope(struct val *v, uint32_t inst, uint32_t word, uint32_t *scope)
{
    bool known;

    if (!read_operand(v, inst, word, &known, scope))
        return false;
    if (known && !grammar_enumerant(KIND_Scope, *scope))
        return val_operand_error(v, VAL_SCOPE_VALUE, inst, word, "is %u, which is not a scope",
                                 *scope);
    if (!known)
        *scope = VAL_NONE;
    return true;
}

static bool check_vulkan_execution_scope(struct val *v, uint32_t inst, uint32_t scope,
                                         bool non_uniform)
{
    if (scope == SpvScopeSubgroup)
        return true;
    if (non_uniform)
        return val_error(v, VAL_SCOPE_NON_UNIFORM, inst,
                         "under Vulkan the scope of %s must be Subgroup, not %s",
                         val_op_name(v, inst), scope_name(scope));
    if (scope != SpvScopeWorkgroup)
        return val_error(v, VAL_SCOPE_EXECUTION, inst,
                         "under Vulkan an execution scope must be Workgroup or Subgroup, not %s",
                         scope_name(scope));
    return val_require_models(v,
                              val_opcode(v, inst) == SpvOpControlBarrier
                                  ? VAL_BARRIER_SCOPE_MODEL
                                  : VAL_SCOPE_EXECUTION_MODEL,
                              inst, WORKGROUP_MODELS, "the execution scope Workgroup");
}

bool val_execution_scope(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t opcode = val_opcode(v, inst);
    bool rotates = opcode == SpvOpGroupNonUniformRotateKHR;
    bool non_uniform = rotates || grammar_op(opcode)->op_class == CLASS_Non_Uniform;
    uint32_t scope;

    if (!check_any_scope(v, inst, word, &scope))
        return false;
    if (scope == VAL_NONE)
        return true;
    if (v->vulkan)
        return check_vulkan_execution_scope(v, inst, scope, non_uniform);
    return !non_uniform || scope == SpvScopeSubgroup || (rotates && scope == SpvScopeWorkgroup) ||
           val_error(v, VAL_SCOPE_NON_UNIFORM, inst, "the scope of %s must be Subgroup%s, not %s",
                     val_op_name(v, inst), rotates ? " or Workgroup" : "", scope_name(scope));
}

static bool check_vulkan_memory_scope(struct val *v, uint32_t inst, uint32_t scope)
{
    switch (scope) {
    case SpvScopeCrossDevice:
        return val_error(v, VAL_SCOPE_MEMORY, inst, "Vulkan has no memory scope CrossDevice");
    case SpvScopeSubgroup:
        return v->env->api_version > 10 || val_has(v, SpvCapabilitySubgroupBallotKHR) ||
               val_has(v, SpvCapabilitySubgroupVoteKHR) ||
               val_error(v, VAL_SCOPE_MEMORY_SUBGROUP, inst,
                         "under Vulkan 1.0 the memory scope Subgroup needs the capability "
                         "SubgroupBallotKHR or SubgroupVoteKHR");
    case SpvScopeShaderCallKHR:
        return val_require_models(v, VAL_SCOPE_SHADER_CALL_MODEL, inst, MODEL_RAYS,
                                  "the memory scope ShaderCallKHR");
    case SpvScopeWorkgroup:
        return val_require_models(v, VAL_SCOPE_MEMORY_MODEL, inst, WORKGROUP_MODELS,
                                  "the memory scope Workgroup") &&
               (v->memory_model != SpvMemoryModelGLSL450 ||
                val_require_models(v, VAL_SCOPE_MEMORY_TESSELLATION, inst,
                                   WORKGROUP_MODELS & ~MODEL_TESS_CONTROL,
                                   "with the GLSL450 memory model, the memory scope Workgroup"));
    default:
        return true;
    }
}

bool val_memory_scope(struct val *v, uint32_t inst, uint32_t word)
{
    bool vulkan_model = val_has(v, SpvCapabilityVulkanMemoryModel);
    uint32_t scope;

    if (!check_any_scope(v, inst, word, &scope))
        return false;
    if (scope == SpvScopeQueueFamily && !vulkan_model)
        return val_error(v, VAL_SCOPE_CAPABILITY, inst,
                         "the memory scope QueueFamily needs the capability VulkanMemoryModel");
    if (scope == SpvScopeDevice && vulkan_model &&
        !val_has(v, SpvCapabilityVulkanMemoryModelDeviceScope))
        return val_error(v, VAL_SCOPE_CAPABILITY, inst,
                         "with the Vulkan memory model, the memory scope Device needs the "
                         "capability VulkanMemoryModelDeviceScope");
    return !v->vulkan || check_vulkan_memory_scope(v, inst, scope);
}

static bool semantics_error(struct val *v, enum val_rule rule, uint32_t inst, uint32_t word,
                            const char *text)
{
    return val_operand_error(v, rule, inst, word, "is 0x%x, %s", val_known_operand(v, inst, word),
                             text);
}

static bool has_vulkan_semantics(const struct val *v)
{
    return v->vulkan || v->memory_model == SpvMemoryModelVulkan;
}

static bool check_semantics_capabilities(struct val *v, uint32_t inst, uint32_t word, uint32_t bits)
{
    if (bits & SpvMemorySemanticsUniformMemoryMask && !val_has(v, SpvCapabilityShader))
        return semantics_error(v, VAL_SEMANTICS_CAPABILITY, inst, word,
                               "but UniformMemory needs the capability Shader");
    if (bits & (SpvMemorySemanticsOutputMemoryMask | SpvMemorySemanticsMakeAvailableMask |
                SpvMemorySemanticsMakeVisibleMask | SpvMemorySemanticsVolatileMask) &&
        !val_has(v, SpvCapabilityVulkanMemoryModel))
        return semantics_error(v, VAL_SEMANTICS_CAPABILITY, inst, word,
                               "but OutputMemory, MakeAvailable, MakeVisible and Volatile need the "
                               "capability VulkanMemoryModel");
    return true;
}

static bool check_order(struct val *v, uint32_t inst, uint32_t word, uint32_t bits)
{
    uint32_t opcode = val_opcode(v, inst);
    uint32_t order = bits & ORDERS;

    if (order & (order - 1))
        return semantics_error(v, VAL_SEMANTICS_ORDERS, inst, word,
                               "which has more than one memory order");
    if (order == SEQUENTIAL && has_vulkan_semantics(v))
        return semantics_error(v, VAL_SEMANTICS_SEQUENTIAL, inst, word,
                               "but Vulkan and its memory model lack SequentiallyConsistent");
    if (order & ACQUIRES && (opcode == SpvOpAtomicStore || opcode == SpvOpAtomicFlagClear))
        return semantics_error(v, VAL_SEMANTICS_STORE, inst, word, "but a store cannot acquire");
    if (order & RELEASES && opcode == SpvOpAtomicLoad)
        return semantics_error(v, VAL_SEMANTICS_LOAD, inst, word, "but a load cannot release");
    if (bits & SpvMemorySemanticsMakeAvailableMask && !(order & RELEASES))
        return semantics_error(v, VAL_SEMANTICS_AVAILABLE, inst, word,
                               "but MakeAvailable needs Release or AcquireRelease");
    if (bits & SpvMemorySemanticsMakeVisibleMask && !(order & ACQUIRES))
        return semantics_error(v, VAL_SEMANTICS_VISIBLE, inst, word,
                               "but MakeVisible needs Acquire or AcquireRelease");
    if (bits & SpvMemorySemanticsVolatileMask && grammar_op(opcode)->op_class != CLASS_Atomic)
        return semantics_error(v, VAL_SEMANTICS_VOLATILE, inst, word,
                               "but only an atomic instruction can be Volatile");
    return true;
}

static bool check_vulkan_semantics(struct val *v, uint32_t inst, uint32_t word, uint32_t bits,
                                   uint32_t scope)
{
    uint32_t opcode = val_opcode(v, inst);

    if ((opcode == SpvOpControlBarrierArriveINTEL && bits & ACQUIRES) ||
        (opcode == SpvOpControlBarrierWaitINTEL && bits & RELEASES))
        return semantics_error(v, VAL_SEMANTICS_SPLIT_BARRIER, inst, word,
                               "but under Vulkan an arrival can only release, and a wait acquire");
    if (!(bits & ORDERS) && opcode == SpvOpMemoryBarrier)
        return semantics_error(v, VAL_SEMANTICS_RELAXED_BARRIER, inst, word,
                               "but under Vulkan a memory barrier needs a memory order");
    if (bits & ORDERS && !(bits & VULKAN_STORAGE))
        return semantics_error(v, VAL_SEMANTICS_NO_STORAGE, inst, word,
                               "but under Vulkan a memory order needs UniformMemory, "
                               "WorkgroupMemory, ImageMemory or OutputMemory");
    if (!(bits & ORDERS) && bits & VULKAN_STORAGE)
        return semantics_error(v, VAL_SEMANTICS_NO_ORDER, inst, word,
                               "but under Vulkan a storage class needs a memory order");
    if (bits & ORDERS && scope == SpvScopeInvocation)
        return semantics_error(v, VAL_SEMANTICS_INVOCATION, inst, word,
                               "but under Vulkan the memory scope Invocation takes no order");
    return true;
}

/* Unequal is at `word`, and Equal before it. */
static bool check_unequal(struct val *v, uint32_t inst, uint32_t word, uint32_t bits)
{
    uint32_t equal = val_known_operand(v, inst, word - 1);
    uint32_t extra = bits & ~equal;

    if (bits & RELEASES)
        return semantics_error(v, VAL_UNEQUAL_RELEASE, inst, word,
                               "but a failed exchange cannot release");
    if (equal == VAL_NONE)
        return true;
    if (extra & SEQUENTIAL ||
        (bits & ACQUIRES && !(equal & (has_vulkan_semantics(v) ? ACQUIRES : ORDERS))))
        return semantics_error(v, VAL_UNEQUAL_STRONGER, inst, word,
                               "which has a stronger order than Equal");
    if (has_vulkan_semantics(v) && extra & VULKAN_STORAGE)
        return semantics_error(v, VAL_UNEQUAL_STORAGE, inst, word,
                               "which has a storage class that Equal lacks");
    if (has_vulkan_semantics(v) && extra & SpvMemorySemanticsMakeVisibleMask)
        return semantics_error(v, VAL_UNEQUAL_VISIBLE, inst, word,
                               "which has MakeVisible, but Equal lacks it");
    return !((bits ^ equal) & SpvMemorySemanticsVolatileMask) ||
           semantics_error(v, VAL_UNEQUAL_VOLATILE, inst, word,
                           "but must be Volatile just if Equal is");
}

/* Checks each Memory scope of an instruction, and the semantics that follow it. */
void val_check_ordering(struct val *v, uint32_t inst)
{
    const uint8_t *kinds = index_kinds(v->ix, inst);
    uint32_t word = 1;

    while (kinds[word] != KIND_IdMemorySemantics)
        word++;
    uint32_t scope_word = word - 1;
    if (!val_memory_scope(v, inst, scope_word))
        return;
    for (; word < val_word_count(v, inst) && kinds[word] == KIND_IdMemorySemantics; word++) {
        uint32_t bits;
        bool known;

        if (!read_operand(v, inst, word, &known, &bits))
            return;
        if (known && !(check_semantics_capabilities(v, inst, word, bits) &&
                       check_order(v, inst, word, bits) &&
                       (!has_vulkan_semantics(v) ||
                        check_vulkan_semantics(v, inst, word, bits,
                                               val_known_operand(v, inst, scope_word))) &&
                       (word == scope_word + 1 || check_unequal(v, inst, word, bits))))
            return;
    }
}

/* The execution scope is the first operand. */
void val_check_execution(struct val *v, uint32_t inst)
{
    val_execution_scope(v, inst, v->ix->insts[inst].type ? 3 : 1);
}

void val_check_control_barrier(struct val *v, uint32_t inst)
{
    if (v->minor < 3)
        val_require_models(v, VAL_BARRIER_MODEL, inst,
                           MODEL_TESS_CONTROL | MODEL_COMPUTE | MODEL_KERNEL | MODEL_TASK_NV |
                               MODEL_MESH_NV,
                           "before SPIR-V 1.3, OpControlBarrier");
}

void val_check_split_barrier(struct val *v, uint32_t inst)
{
    val_require_models(v, VAL_EXECUTION_MODEL, inst, MODEL_COMPUTE | MODEL_KERNEL, NULL);
}

void val_check_named_barrier(struct val *v, uint32_t inst)
{
    val_expect_declared_by(v, inst, 1, SpvOpTypeNamedBarrier);
}

void val_check_read_clock(struct val *v, uint32_t inst)
{
    const struct val_type *type = val_result_type(v, inst);
    uint32_t scope;

    if (!val_expect(v, inst, 1, TYPE_INTS, type->is & TYPE_INT ? 64 : 32,
                    type->is & TYPE_INT ? 1 : 2) ||
        !check_any_scope(v, inst, 3, &scope) || scope == VAL_NONE || scope == SpvScopeSubgroup ||
        scope == SpvScopeDevice)
        return;
    if (v->vulkan || (v->opencl && scope != SpvScopeWorkgroup))
        val_error(v, VAL_CLOCK_SCOPE, inst, "%s has no clock of scope %s", v->env->name,
                  scope_name(scope));
}
