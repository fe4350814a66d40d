/* prune.c: removes the functions, variables, types and constants that nothing needs.
 *
 * Functions and variables are marked from the roots. Types and constants are just taken off the
 * list, since emission writes whatever is used.
 *
 * Keeps: outputs, and declarations that act by existing; whatever a --preserve flag names.
 * Cost:  O(operands).
 */
#include "passes/prune.h"

#include "analysis/call_graph.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "ir/types.h"
#include "passes/passes.h"
#include "passes/variants.h"

struct pruner {
    struct ir *ir;
    uint32_t variant;
    u32vec stack;        /* marked, but their operands are not yet */
    uint32_t local_size; /* a LocalSize that a WorkgroupSize need not repeat, or 0 */
};

static inline void mark(struct pruner *p, uint32_t value)
{
    struct ir *ir = p->ir;

    /* One test, since either alone would be hard to predict. */
    if (ir_at(ir, value)->block | ir_tag(ir, value))
        return;
    ir_set_tag(ir, value, true);
    u32vec_push(ir->scratch, &p->stack, value);
}

static inline void mark_operands(struct pruner *p, uint32_t value)
{
    struct ir *ir = p->ir;
    const uint32_t *args = ir->pool.at + ir_at(ir, value)->args;

    for (const uint32_t *end = args + ir_count(ir, value); args < end; args++)
        mark(p, ir_resolve(ir, ir_value_or_none(*args)));
    if (!ir_tag(ir, ir_type(ir, value)))
        mark(p, ir_type(ir, value));
    if (ir->decor_seen & DECOR_USES_VALUE)
        IR_EACH_DECORATION (ir, decoration, value)
            for (uint32_t i = DECOR_PARAMETERS; i < ir_count(ir, decoration); i++)
                mark(p, ir_value_or_none(ir_arg(ir, decoration, i)));
}

static void mark_reachable(struct pruner *p)
{
    struct ir *ir = p->ir;

    while (p->stack.count) {
        uint32_t value = VEC_POP(&p->stack);

        mark_operands(p, value);
        if (ir_op(ir, value) != SpvOpFunction)
            continue;
        VEC_EACH (param, &ir_function(ir, value)->params)
            mark_operands(p, param);
        IR_EACH_BLOCK (label, ir_function(ir, value)) {
            mark_operands(p, label);
            IR_EACH_INST (ir, inst, label)
                mark_operands(p, inst);
        }
    }
}

/* Declaring one of these makes a fragment shader run for each sample. */
static bool turns_on_sample_shading(const struct ir *ir, uint32_t variable)
{
    uint32_t built_in = decor_number(ir, variable, SpvDecorationBuiltIn, UINT32_MAX);
    uint32_t type = type_pointee(ir, ir_type(ir, variable));

    while (ir_op(ir, type) == SpvOpTypeArray)
        type = ir_arg(ir, type, 0);
    IR_EACH_DECORATION (ir, decoration, type)
        if (ir_literal(ir, decoration, DECOR_KIND) == SpvDecorationSample)
            return true;
    return built_in == SpvBuiltInSampleId || built_in == SpvBuiltInSamplePosition ||
           decor_find(ir, variable, NO_MEMBER, SpvDecorationSample);
}

bool variable_stays(const struct ir *ir, uint32_t variable)
{
    if (ir->settings & SETTING_PRESERVE_BINDINGS && decor_has(ir, variable, DECOR_BINDING))
        return true;
    switch (ir_literal(ir, variable, 0)) {
    case SpvStorageClassInput:
        return turns_on_sample_shading(ir, variable);
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassPrivate:
    case SpvStorageClassPushConstant:
    case SpvStorageClassAtomicCounter:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassShaderRecordBufferKHR:
        return false;
    case SpvStorageClassCrossWorkgroup:
        return decor_has(ir, variable, DECOR_OTHER);
    default:
        /* Outputs, payloads and the like are matched with another stage's. */
        return true;
    }
}

/* The LocalSize that each entry point has, if they are all the same; or 0. Uses the tags. */
static uint32_t common_local_size(struct ir *ir)
{
    uint32_t common = 0;

    ir_clear_tags(ir);
    VEC_EACH (mode, &ir->sections[SECTION_MODES]) {
        if (ir_op(ir, mode) != SpvOpExecutionMode ||
            ir_literal(ir, mode, 1) != SpvExecutionModeLocalSize)
            continue;
        if (common &&
            memcmp(ir_args(ir, mode) + 2, ir_args(ir, common) + 2, 3 * sizeof(uint32_t)) != 0)
            return 0;
        common = mode;
        ir_set_tag(ir, ir_arg(ir, mode, 0), true);
    }
    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS])
        if (!ir_tag(ir, ir_arg(ir, entry, ENTRY_FUNCTION)))
            return 0;
    return ir_has_capability(ir, SpvCapabilityLinkage) ? 0 : common;
}

static bool repeats_local_size(const struct pruner *p, uint32_t constant)
{
    const struct ir *ir = p->ir;
    bool repeats = p->local_size && ir_op(ir, constant) == SpvOpConstantComposite &&
                   ir_count(ir, constant) == 3 &&
                   decor_number(ir, constant, SpvDecorationBuiltIn, 0) == SpvBuiltInWorkgroupSize;

    for (uint32_t i = 0; repeats && i < 3; i++)
        repeats =
            constant_is_scalar(ir, ir_arg(ir, constant, i)) &&
            constant_bits(ir, ir_arg(ir, constant, i)) == ir_literal(ir, p->local_size, 2 + i);
    return repeats;
}

static bool global_stays(const struct pruner *p, uint32_t value)
{
    const struct ir *ir = p->ir;
    uint32_t traits = ir_traits(ir, value);

    if (is_exported(ir, value))
        return true;
    if (ir_is_variable(ir, value))
        return p->variant & PRUNE_NO_VARIABLES || variable_stays(ir, value);
    if (traits & OP_TYPE)
        return p->variant & PRUNE_NO_TYPES;
    if (traits & OP_CONSTANT || ir_op(ir, value) == SpvOpUndef)
        return p->variant & PRUNE_NO_CONSTANTS ||
               (decor_has(ir, value, DECOR_BUILT_IN) && !repeats_local_size(p, value)) ||
               (ir->settings & SETTING_PRESERVE_SPEC_CONSTANTS &&
                decor_has(ir, value, DECOR_SPEC_ID));
    return ir_op(ir, value) != IR_DEAD && !debug_is_instruction(ir, value);
}

static void mark_roots(struct pruner *p)
{
    struct ir *ir = p->ir;

    VEC_EACH (entry, &ir->sections[SECTION_ENTRY_POINTS]) {
        if (ir->settings & SETTING_PRESERVE_INTERFACE)
            mark_operands(p, entry);
        mark(p, ir_arg(ir, entry, ENTRY_FUNCTION));
    }
    VEC_EACH (mode, &ir->sections[SECTION_MODES])
        mark_operands(p, mode);
    VEC_EACH (value, &ir->sections[SECTION_TRAILER])
        if (ir_op(ir, value) != IR_DEAD && !debug_is_instruction(ir, value))
            mark(p, value);
    IR_EACH_GLOBAL (ir, global)
        if (global_stays(p, global))
            mark(p, global);
    for (uint32_t i = 0; i < ir->functions.count; i++) {
        uint32_t value = ir->functions.at[i]->value;

        if (ir_op(ir, value) != IR_DEAD &&
            (p->variant & PRUNE_NO_FUNCTIONS || is_exported(ir, value)))
            mark(p, value);
    }
}

/* Types and constants that are only there because they are used come out in the order of their
 * first use, which does not depend on what else the input held, such as debug information. */
static bool stays_listed(const struct pruner *p, uint32_t global)
{
    const struct ir *ir = p->ir;

    if (!ir_tag(ir, global))
        return debug_is_instruction(ir, global);
    return p->variant || !ir_is_optional(ir, global);
}

/* Debug information keeps no specialization constant alive. A length of 0 is one that is unknown.
 */
static void forget_unused_constants(struct ir *ir, uint32_t inst)
{
    uint32_t number = ir_literal(ir, inst, EXT_NUMBER);

    if (number != DEBUG_GLOBAL_VARIABLE &&
        (number != DEBUG_TYPE_ARRAY || ir_ext_set(ir, inst) != SET_SHADER_DEBUG))
        return;
    for (uint32_t i = EXT_OPERANDS; i < ir_count(ir, inst); i++) {
        uint32_t operand = ir_arg(ir, inst, i);

        if (ir_is_value(operand) && ir_traits(ir, operand) & OP_SPECIALIZED && !ir_tag(ir, operand))
            ir_set_arg(ir, inst, i,
                       number == DEBUG_TYPE_ARRAY ? constant_uint(ir, 0) : debug_none(ir));
    }
}

static bool prune_globals(const struct pruner *p)
{
    struct ir *ir = p->ir;
    u32vec *globals = &ir->sections[SECTION_GLOBALS];
    uint32_t listed = globals->count, kept = 0;

    VEC_EACH (global, globals) {
        if (debug_is_instruction(ir, global))
            forget_unused_constants(ir, global);
        if (stays_listed(p, global))
            globals->at[kept++] = global;
        else if (ir_is_variable(ir, global))
            ir_remove(ir, global);
    }
    globals->count = kept;
    return kept != listed;
}

/* GLSL.std.450's instructions do not name their set, which is emitted with the first of them. */
static bool unlist_glsl_import(struct ir *ir)
{
    u32vec *imports = &ir->sections[SECTION_IMPORTS];
    uint32_t listed = imports->count, kept = 0;

    VEC_EACH (import, imports)
        if (import != ir->glsl_set)
            imports->at[kept++] = import;
    imports->count = kept;
    return kept != listed;
}

bool pass_prune(struct ir *ir, const struct pass_call *call)
{
    struct pruner p = {.ir = ir, .variant = call->variant};

    if (p.variant & PRUNE_REPEATED_SIZE)
        p.local_size = common_local_size(ir);
    ir_clear_tags(ir);
    ir_set_tag(ir, 0, true);
    mark_roots(&p);
    mark_reachable(&p);

    bool changed = prune_globals(&p);
    for (uint32_t i = 0; i < ir->functions.count; i++) {
        struct ir_function *function = ir->functions.at[i];

        if (ir_op(ir, function->value) != IR_DEAD && !ir_tag(ir, function->value))
            ir_remove_function(ir, function);
    }
    ir_trim_interfaces(ir);
    return (!p.variant && unlist_glsl_import(ir)) || changed;
}
