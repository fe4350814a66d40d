/* shortcuts.c: runs a pipeline on the words alone, if none of its steps needs the IR.
 *
 * For most passes that only means seeing that the module has nothing of what they are about. The
 * passes themselves say what is right: a build with checks runs them too, and compares.
 *
 * Cost: a walk of the index for each step, and a new index after each that changes the words.
 */
#include "passes/shortcuts.h"

#include "ir/cfg.h"
#include "passes/word_edits.h"

/* False only if the pass would leave the module as it is. */
typedef bool concern(struct arena *scratch, const struct index *ix, const char *value);

#define INDEX_DECLARATIONS(inst, ix) for (uint32_t inst = 1; (inst) < (ix)->first_code; (inst)++)
#define INDEX_CODE(inst, ix) \
    for (uint32_t inst = (ix)->first_code; (inst) < (ix)->inst_count; (inst)++)

/* Defines a concern: whether any instruction of that part, `inst` with the opcode `op`, is so. */
#define ANY(name, EACH_PART, test)                                                     \
    static bool name(struct arena *scratch, const struct index *ix, const char *value) \
    {                                                                                  \
        (void)scratch, (void)value;                                                    \
        EACH_PART (inst, ix) {                                                         \
            uint32_t op = ix->insts[inst].opcode;                                      \
                                                                                       \
            if (test)                                                                  \
                return true;                                                           \
        }                                                                              \
        return false;                                                                  \
    }

static bool is_decoration(const struct index *ix, uint32_t inst, uint32_t kind)
{
    uint32_t at = index_kinds(ix, inst)[2] == KIND_Decoration ? 2 : 3;

    return index_word(ix, inst, at) == kind;
}

static bool is_reflection(const struct index *ix, uint32_t inst)
{
    return ix->insts[inst].word_count > 3 &&
           (is_decoration(ix, inst, SpvDecorationUserSemantic) ||
            is_decoration(ix, inst, SpvDecorationUserTypeGOOGLE) ||
            is_decoration(ix, inst, SpvDecorationCounterBuffer));
}

static bool serves_nonsemantics(const char *extension)
{
    return strstr(extension, "_GOOGLE_") || strstr(extension, "_non_semantic_") ||
           strstr(extension, "_relaxed_extended_");
}

static bool is_image_or_sampler(const struct index *ix, uint32_t type)
{
    uint32_t op = ix->insts[index_def(ix, type)].opcode;

    return op == SpvOpTypeImage || op == SpvOpTypeSampler;
}

static bool is_ray_stage(uint32_t model)
{
    return model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR;
}

/* clang-format off */
ANY(has_spec_constants, INDEX_DECLARATIONS, op >= SpvOpSpecConstantTrue && op <= SpvOpSpecConstant)
ANY(has_spec_expressions, INDEX_DECLARATIONS, op == SpvOpSpecConstantComposite || op == SpvOpSpecConstantOp ||
    (op > SpvOpSpecConstantOp && grammar_op(op)->traits & OP_SPECIALIZED))
ANY(has_groups, INDEX_DECLARATIONS, op == SpvOpDecorationGroup)
ANY(has_private_variables, INDEX_DECLARATIONS,
    (op == SpvOpVariable || op == SpvOpUntypedVariableKHR) &&
    index_word(ix, inst, 3) == SpvStorageClassPrivate)
ANY(has_shader_debug_info, INDEX_DECLARATIONS,
    op == SpvOpExtInstImport && index_ext_set(ix, ix->insts[inst].id) == SET_SHADER_DEBUG)
ANY(has_nonsemantics, INDEX_DECLARATIONS,
    op == SpvOpExtInstImport ? grammar_set_is_nonsemantic(index_ext_set(ix, ix->insts[inst].id))
    : op == SpvOpExtension   ? serves_nonsemantics(index_string(ix, inst, 1))
    : grammar_op(op)->op_class == CLASS_Annotation && is_reflection(ix, inst))
ANY(has_changing_built_ins, INDEX_DECLARATIONS,
    op == SpvOpEntryPoint ? is_ray_stage(index_word(ix, inst, 1))
    : (op == SpvOpDecorate || op == SpvOpMemberDecorate) && is_decoration(ix, inst, SpvDecorationBuiltIn) &&
      index_word(ix, inst, ix->insts[inst].word_count - 1u) == SpvBuiltInHelperInvocation)
ANY(holds_images_or_samplers, INDEX_DECLARATIONS,
    op >= SpvOpTypeArray && op <= SpvOpTypePointer &&
    is_image_or_sampler(ix, index_word(ix, inst, op == SpvOpTypePointer ? 3 : 2)))
ANY(has_vertex_stage, INDEX_DECLARATIONS,
    op == SpvOpEntryPoint && index_word(ix, inst, 1) == SpvExecutionModelVertex)
ANY(has_printf, INDEX_DECLARATIONS,
    op == SpvOpExtInstImport && index_ext_set(ix, ix->insts[inst].id) == SET_PRINTF)
ANY(has_local_variables, INDEX_CODE, op == SpvOpVariable || op == SpvOpUntypedVariableKHR)
ANY(has_unreachable, INDEX_CODE, op == SpvOpUnreachable)
ANY(has_branches, INDEX_CODE, op >= SpvOpBranch && op <= SpvOpSwitch)
ANY(has_products, INDEX_CODE, op == SpvOpIMul || op == SpvOpUDiv || op == SpvOpUMod)
ANY(has_loops, INDEX_CODE, op == SpvOpLoopMerge)
ANY(has_loops_to_unroll, INDEX_CODE, op == SpvOpLoopMerge &&
    index_word(ix, inst, 3) & (SpvLoopControlUnrollMask | SpvLoopControlPartialCountMask))
ANY(has_calls, INDEX_CODE, op == SpvOpFunctionCall)
ANY(has_kills, INDEX_CODE, op == SpvOpKill || op == SpvOpTerminateInvocation)
ANY(has_dont_inline, INDEX_CODE, op == SpvOpFunction && index_word(ix, inst, 3) & SpvFunctionControlDontInlineMask)
ANY(has_derivatives_or_barriers, INDEX_CODE, op == SpvOpControlBarrier || grammar_op(op)->traits & OP_DERIVATIVE)
/* clang-format on */

static bool has_two_loops(struct arena *scratch, const struct index *ix, const char *value)
{
    uint32_t count = 0;

    (void)scratch, (void)value;
    INDEX_CODE (inst, ix)
        count += ix->insts[inst].opcode == SpvOpLoopMerge;
    return count > 1;
}

/* A return is early unless the way from its function's entry, over whole constructs, ends in it. */
static bool has_early_returns(struct arena *scratch, const struct index *ix, const char *value)
{
    uint32_t next = 0; /* the label at which that way goes on */
    bool is_entry = false, is_on_way = false;

    (void)scratch, (void)value;
    INDEX_CODE (inst, ix) {
        uint32_t op = ix->insts[inst].opcode;

        is_entry |= op == SpvOpFunction;
        if (op == SpvOpLabel) {
            is_on_way = is_entry || ix->insts[inst].id == next;
            is_entry = false;
        } else if (op == SpvOpReturn || op == SpvOpReturnValue) {
            if (!is_on_way)
                return true;
        } else if (is_on_way &&
                   (op == SpvOpLoopMerge || op == SpvOpSelectionMerge || op == SpvOpBranch)) {
            next = index_word(ix, inst, 1);
            is_on_way = false;
        }
    }
    return false;
}

/* Marks a function by the number of its OpFunction. */
static void reach(struct arena *scratch, const struct index *ix, uint32_t id, struct map *marks,
                  u32vec *reached)
{
    uint32_t function = index_def(ix, id);

    if (ix->insts[function].opcode == SpvOpFunction && !(*map_put(scratch, marks, function))++)
        u32vec_push(scratch, reached, function);
}

static bool has_uncalled_functions(struct arena *scratch, const struct index *ix, const char *value)
{
    struct map marks = {0};
    u32vec reached = {0};

    (void)value;
    INDEX_DECLARATIONS (inst, ix)
        if (ix->insts[inst].opcode == SpvOpEntryPoint)
            reach(scratch, ix, index_word(ix, inst, 2), &marks, &reached);
    for (uint32_t i = 0; i < reached.count && reached.count < ix->functions.count; i++)
        for (uint32_t inst = reached.at[i];
             inst < ix->inst_count && ix->insts[inst].opcode != SpvOpFunctionEnd; inst++)
            if (ix->insts[inst].opcode == SpvOpFunctionCall)
                reach(scratch, ix, index_word(ix, inst, 3), &marks, &reached);
    return reached.count < ix->functions.count;
}

/* A pass has one or the other, or no shortcut. */
static const struct shortcut {
    concern *concerns;
    word_edit *edit;
} shortcuts[PASS_COUNT] = {
    [PASS_DEAD_FUNCTIONS].concerns = has_uncalled_functions,
    [PASS_DEAD_INPUTS].concerns = has_vertex_stage,
    [PASS_FIX_CALL_ARGUMENTS].concerns = has_calls,
    [PASS_FIX_EXT_INST].concerns = has_shader_debug_info,
    [PASS_FLATTEN_DECORATIONS].concerns = has_groups,
    [PASS_FOLD_SPEC_CONSTANTS].concerns = has_spec_expressions,
    [PASS_FREEZE].concerns = has_spec_constants,
    [PASS_INST_PRINTF].concerns = has_printf,
    [PASS_INVALID_OPCODES].concerns = has_derivatives_or_barriers,
    [PASS_JOIN_SAMPLERS].concerns = holds_images_or_samplers,
    [PASS_LOCAL_VARIABLES].concerns = has_local_variables,
    [PASS_LOOP_FISSION].concerns = has_loops,
    [PASS_LOOP_FUSION].concerns = has_two_loops,
    [PASS_LOOP_INVARIANTS].concerns = has_loops,
    [PASS_LOOP_PEELING].concerns = has_loops,
    [PASS_LOOP_UNROLL].concerns = has_loops_to_unroll,
    [PASS_LOOP_UNROLL_PARTIAL].concerns = has_loops_to_unroll,
    [PASS_LOOP_UNSWITCH].concerns = has_loops,
    [PASS_MERGE_RETURN].concerns = has_early_returns,
    [PASS_PRIVATE_TO_LOCAL].concerns = has_private_variables,
    [PASS_REMOVE_DONT_INLINE].concerns = has_dont_inline,
    [PASS_SINK].concerns = has_branches,
    [PASS_SPEC_DEFAULTS].concerns = has_spec_constants,
    [PASS_SPREAD_VOLATILE].concerns = has_changing_built_ins,
    [PASS_STRENGTH].concerns = has_products,
    [PASS_STRIP_NONSEMANTIC].concerns = has_nonsemantics,
    [PASS_STRIP_REFLECT].concerns = has_nonsemantics,
    [PASS_WORKAROUND_1209].concerns = has_unreachable,
    [PASS_WRAP_KILL].concerns = has_kills,

    [PASS_COMPACT_IDS].edit = edit_compact_ids,
    [PASS_RECONVERGENCE].edit = edit_add_reconvergence,
    [PASS_STRIP_DEBUG].edit = edit_strip_debug,
    [PASS_SWITCH_SET].edit = edit_switch_descriptor_set,
};

/* Gives `chosen` the steps that are to run, if each has a shortcut. */
static bool choose_steps(const struct pipeline_run *run, struct arena *arena,
                         struct pipeline_options *chosen)
{
    const struct pipeline_options *options = run->options;
    bool only_transforms = run->part == PIPELINE_TRANSFORMS || options->pass_limit == 0;

    if (run->notes || (!only_transforms && options->pass_limit < options->steps.count))
        return false;
    *chosen = *options;
    chosen->steps.count = chosen->steps.capacity = 0;
    for (uint32_t i = 0; i < options->steps.count; i++) {
        enum pass_id pass = options->steps.at[i].pass;

        if (pass_flag(pass)->kind != SPVMILL_FLAG_TRANSFORMING &&
            (only_transforms || bits_test(options->skipped, pass) ||
             (pass == PASS_OS && run->part == PIPELINE_WITHOUT_SIZE_RECIPE)))
            continue;
        if (!shortcuts[pass].concerns && !shortcuts[pass].edit)
            return false;
        VEC_PUSH(arena, &chosen->steps, options->steps.at[i]);
    }
    return true;
}

#ifndef NDEBUG
static void load(struct ir *ir, spvmill_module module)
{
    struct index *ix = ARENA_NEW(ir->arena, struct index, 1);

    index_build(ix, ir->arena, module.words, module.word_count);
    ir_load(ir, ir->arena, ir->scratch, ix);
}

static spvmill_module normal_form(struct ir *ir, spvmill_module module, bool avoids_unreachable)
{
    load(ir, module);
    ir->avoids_unreachable = avoids_unreachable;
    IR_EACH_FUNCTION (ir, function)
        cfg_build(ir, function);
    ir->renumber = true;
    return ir_emit(ir, UINT32_MAX);
}

static void compare_with_pass(struct ir *ir, struct pipeline_options options, uint32_t step,
                              spvmill_module before, spvmill_module after)
{
    struct ledger ledger;
    struct pipeline_run run = {.ir = ir, .options = &options, .ledger = &ledger};

    options.steps.at += step;
    options.steps.count = 1;
    ledger_open(&ledger);
    ledger.rows = ARENA_NEW(ir->arena, spvmill_pass_statistics, STAGE_COUNT);
    load(ir, before);
    pipeline_run(&run);
    if (!run.changed && before.words == after.words)
        return;

    /* Emission makes dead merge blocks up again, and must do so alike on both sides. */
    bool avoids_unreachable = ir->avoids_unreachable;
    spvmill_module theirs = normal_form(ir, ir_emit(ir, UINT32_MAX), false);
    spvmill_module ours = normal_form(ir, normal_form(ir, after, avoids_unreachable), false);
    if (ours.word_count != theirs.word_count ||
        memcmp(ours.words, theirs.words, ours.word_count * sizeof *ours.words) != 0)
        ir_give_up(ir, "the shortcut disagrees with the pass");
}
#endif

/* What the module is before each step and after the last; or NULL if a step needs the IR. */
static spvmill_module *try_steps(const struct pipeline_options *options, struct ir *ir,
                                 const struct index *ix)
{
    spvmill_module *modules = ARENA_NEW(ir->arena, spvmill_module, options->steps.count + 1);
    struct index fresh;

    modules[0] = (spvmill_module){ix->words, ix->word_count};
    for (uint32_t i = 0; i < options->steps.count; i++) {
        const struct pipeline_step *step = &options->steps.at[i];
        const struct shortcut *shortcut = &shortcuts[step->pass];

        if (modules[i].words != ix->words) {
            index_build(&fresh, ir->arena, modules[i].words, modules[i].word_count);
            ix = &fresh;
        }
        if (shortcut->concerns && shortcut->concerns(ir->scratch, ix, step->value))
            return NULL;
        modules[i + 1] = shortcut->edit ? shortcut->edit(ir->arena, ix, step->value) : modules[i];
        if (!modules[i + 1].words)
            return NULL;
    }
    return modules;
}

bool shortcuts_take(struct pipeline_run *run, struct arena *arena, struct arena *scratch,
                    const struct index *source, spvmill_module *current)
{
    struct ledger *ledger = run->ledger;
    struct pipeline_options chosen;

    if (!choose_steps(run, arena, &chosen))
        return false;
    run->ir->arena = arena;
    run->ir->scratch = scratch;
    const spvmill_module *modules = try_steps(&chosen, run->ir, source);
    if (!modules)
        return false;

    /* The time so far counts as loading. */
    *current = modules[0];
    for (uint32_t i = 0; i < chosen.steps.count; i++) {
        enum pass_id pass = chosen.steps.at[i].pass;
        bool changed = modules[i + 1].words != modules[i].words;

        if (run->watch)
            run->watch(run, pass_name(pass));
        ledger_switch(ledger, pass, ledger->instructions);
        ledger_switch(ledger, STAGE_EMIT, ledger->instructions)->changed |= changed;
        run->last_pass = pass_name(pass);
        run->passes_run += pass_flag(pass)->kind == SPVMILL_FLAG_OPTIMIZING;
        run->changed |= changed;
        *current = modules[i + 1];
#ifndef NDEBUG
        compare_with_pass(run->ir, chosen, i, modules[i], modules[i + 1]);
#endif
    }
    if (run->watch)
        run->watch(run, NULL);
    run->ir->code_size = ledger->instructions;
    run->ir->emitted_size = (size_t)ledger->instructions;
    return true;
}
