/* val.c: the order of the validator's phases, and the dispatch of each instruction to its rules. */
#include "val/phases.h"

static val_check *const checks[] = {
#define LIST_CHECK(name) val_check_##name,
    GRAMMAR_CHECKS(LIST_CHECK)
#undef LIST_CHECK
};

/* Phase 5, in order. */
static void (*const module_checks[])(struct val *v) = {
    val_stage_modes, val_variable_pointers, val_debug_positions, val_workgroup_matrices,
    val_graphs,      val_image_processing,  val_interface,
};

static inline bool signature_holds(struct val *v, uint32_t inst, const struct grammar_op *op,
                                   uint32_t first_word)
{
    const struct signature_term *term = &grammar_terms[op->terms];
    const uint32_t *words = index_words(v->ix, inst);
    const struct val_type *result = val_result_type(v, inst);
    uint32_t has_type = result->is != 0;
    uint32_t end = min_u32(val_word_count(v, inst), first_word + op->term_count - has_type);

    if (has_type && !(result->is & term->enough[1]) &&
        !val_term(v, inst, 1, term, result, first_word))
        return false;
    term += has_type;
    for (uint32_t word = first_word; word < end; word++, term++) {
        const struct val_type *type = val_type_of(v, words[word]);

        if (!(type->is & term->enough[type == result]) &&
            !val_term(v, inst, word, term, type, first_word))
            return false;
    }
    return true;
}

static inline void apply_row(struct val *v, uint32_t inst, const struct grammar_op *op,
                             uint32_t first_word)
{
    const struct requirement *needs = &op->needs;

    if (needs->first_minor || needs->capability_count || needs->last_minor != MINOR_NEVER)
        val_op_requirements(v, inst, op);
    if ((op->term_count && !signature_holds(v, inst, op, first_word)) || !op->check_count)
        return;
    uint32_t sorts = val_result_type(v, inst)->sort | v->facts[inst].operand_sorts;
    uint32_t count = sorts & (SORT_LOGICAL_POINTER | SORT_STORAGE_ONLY) ? op->check_count
                                                                        : op->usual_check_count;

    for (uint32_t i = 0, error_count = v->error_count; i < count && v->error_count == error_count;
         i++)
        checks[op->checks[i]](v, inst);
}

void val_apply_row(struct val *v, uint32_t inst, const struct grammar_op *op, uint32_t first_word)
{
    apply_row(v, inst, op, first_word);
}

static void check_instructions(struct val *v, uint32_t first, uint32_t end)
{
    for (uint32_t inst = first; inst < end; inst++) {
        uint32_t opcode = val_opcode(v, inst);
        const struct grammar_op *op = grammar_op(opcode);
        const struct val_fact *fact = &v->facts[inst];

        if (fact->operand_sorts & SORT_ENUMERANT)
            val_operand_requirements(v, inst);
        if (fact->operand_sorts & ~(SORT_ENUMERANT | SORT_LOGICAL_POINTER | SORT_GLOBAL) &&
            !val_takes_any_id(op) && !val_special_operands(v, inst))
            continue;
        apply_row(v, inst, op, 1u + op->has_type + op->has_result);
        if (fact->as_type) {
            val_unique_type(v, inst);
        } else if (opcode_is_ext_inst(opcode)) {
            op = grammar_ext_op(index_ext_set(v->ix, val_word(v, inst, 3)), val_word(v, inst, 4));
            if (op->name)
                apply_row(v, inst, op, 5);
        }
    }
}

static void run_phases(struct val *v)
{
    const struct index *ix = v->ix;

    val_framing(v);
    if (v->stopped)
        return;

    val_layout(v);
    if (v->stopped)
        return;
    val_collect_features(v);
    val_ids(v);
    if (v->stopped)
        return;
    val_collect_decorations(v);
    val_collect_entries(v);
    val_collect_entry_globals(v);

    check_instructions(v, 1, ix->first_code);
    if (v->stopped)
        return;

    val_mark_reconvergence(v);
    check_instructions(v, ix->first_code, ix->inst_count);
    if (v->stopped)
        return;
    val_control_flow(v);

    for (size_t i = 0; i < COUNT_OF(module_checks); i++)
        module_checks[i](v);
}

void val_module(struct arena *scratch, const struct index *ix, const struct val_options *options,
                struct diagnostics *diagnostics, struct val_verdict *verdict)
{
    struct arena_mark mark = arena_mark(scratch);
    struct val v = {
        .ix = ix,
        .arena = scratch,
        .options = options,
        .env = options->env,
        .vulkan = options->env->api == API_VULKAN,
        .opencl = options->env->api == API_OPENCL,
        .minor = ix->version >> 8 & 0xFF,
        .facts = ARENA_ZERO(scratch, struct val_fact, ix->inst_count),
        .functions = ARENA_ZERO(scratch, struct val_function, ix->functions.count),
        .type_count = 1,
        .verdict = verdict,
        .diagnostics = diagnostics,
    };

    *verdict = (struct val_verdict){.status = SPVMILL_OK};
    run_phases(&v);
    arena_release(scratch, mark);
}
