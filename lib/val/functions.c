/* functions.c: functions, calls, and the instructions of control flow taken one at a time. */
#include "val/cfg.h"

/* The OpFunction that an instruction belongs to. */
static uint32_t function_of(const struct val *v, uint32_t inst)
{
    return v->ix->functions.at[v->facts[inst].function - 1].first;
}

static const struct val_type *function_type(const struct val *v, uint32_t function)
{
    return val_type(v, val_word(v, function, 4));
}

static void check_parameters(struct val *v, uint32_t function, const struct val_type *type)
{
    uint32_t count = 0;

    for (uint32_t inst = function + 1;
         !v->facts[inst].block && val_opcode(v, inst) != SpvOpFunctionEnd; inst++) {
        if (val_opcode(v, inst) != SpvOpFunctionParameter || count++ >= type->count)
            continue;
        uint32_t wanted = val_word(v, type->inst, 2 + count);
        if (val_word(v, inst, 1) != wanted)
            val_error(v, VAL_FUNCTION_TYPE, inst, "parameter %u has type %s, but %s gives it %s",
                      count - 1, val_name(v, val_word(v, inst, 1)), val_name(v, type->id),
                      val_name(v, wanted));
    }
    if (count != type->count)
        val_error(v, VAL_FUNCTION_TYPE, function,
                  "the function has %u parameters, but its type %s has %u", count,
                  val_name(v, type->id), type->count);
}

void val_check_function(struct val *v, uint32_t inst)
{
    const struct val_type *type = function_type(v, inst);

    if (!(type->is & TYPE_FUNCTION))
        val_error(v, VAL_FUNCTION_TYPE, inst, "the Function Type %s is not an OpTypeFunction",
                  val_name(v, val_word(v, inst, 4)));
    else if (type->element != val_word(v, inst, 1))
        val_error(v, VAL_FUNCTION_TYPE, inst, "the Result Type is %s, but %s returns %s",
                  val_name(v, val_word(v, inst, 1)), val_name(v, type->id),
                  val_name(v, type->element));
    else
        check_parameters(v, inst, type);
}

void val_check_function_pointer(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 3);
    uint32_t pointee = val_result_type(v, inst)->element;

    if (val_def_opcode(v, id) != SpvOpFunction || val_word(v, val_def(v, id), 4) != pointee)
        val_error(v, VAL_OPERAND_TYPE, inst, "%s is not a function of type %s", val_name(v, id),
                  val_name(v, pointee));
}

/* An HLSL front end passes a buffer's struct where the function takes its twin without a layout. */
static bool may_pass_for(struct val *v, const struct val_type *given, const struct val_type *wanted)
{
    return val_relaxed(v, RELAX_BEFORE_LEGALIZATION) && given->is & wanted->is & TYPE_POINTER &&
           (given->element == wanted->element ||
            val_types_match(v, val_element(v, given), val_element(v, wanted), MATCH_LOGICALLY));
}

void val_check_call(struct val *v, uint32_t inst)
{
    uint32_t id = val_word(v, inst, 3);
    uint32_t callee = val_def(v, id);
    const struct val_type *type = function_type(v, callee);
    uint32_t count = val_word_count(v, inst) - 4;

    if (val_opcode(v, callee) != SpvOpFunction) {
        val_error(v, VAL_CALL, inst, "%s is not a function", val_name(v, id));
        return;
    }
    /* What is wrong with the function is reported there. */
    if (!(type->is & TYPE_FUNCTION) || type->element != val_word(v, callee, 1))
        return;
    if (count != type->count) {
        val_error(v, VAL_CALL, inst, "the call has %u arguments, but %s takes %u", count,
                  val_name(v, id), type->count);
        return;
    }
    val_expect_type(v, inst, 1, type->element);
    for (uint32_t n = 0; n < count; n++) {
        const struct val_type *given = val_operand_type(v, inst, 4 + n);
        const struct val_type *wanted = val_type(v, val_word(v, type->inst, 3 + n));

        if (given != wanted && !may_pass_for(v, given, wanted)) {
            val_error(v, VAL_ARGUMENT_TYPE, inst, "argument %u has type %s, but %s takes %s", n,
                      val_name(v, given->id), val_name(v, id), val_name(v, wanted->id));
            val_note_confusion(v, given, wanted);
        } else if (wanted->sort & SORT_LOGICAL_POINTER) {
            val_pointer_argument(v, inst, 4 + n, wanted);
        }
    }
}

void val_check_return(struct val *v, uint32_t inst)
{
    uint32_t function = function_of(v, inst);
    const struct val_type *wanted = val_result_type(v, function);
    bool has_value = val_opcode(v, inst) == SpvOpReturnValue;
    const struct val_type *given = val_operand_type(v, inst, 1);

    if ((has_value ? given != wanted : !(wanted->is & TYPE_VOID)) && !val_is_faulty(v, function)) {
        val_error(v, VAL_RETURN_TYPE, inst, "%s returns %s, but the function's Result Type is %s",
                  val_op_name(v, inst), has_value ? val_name(v, given->id) : "nothing",
                  val_name(v, wanted->id));
        val_note_confusion(v, has_value ? given : val_type(v, 0), wanted);
    }
}

void val_check_phi(struct val *v, uint32_t inst)
{
    const uint32_t *words = index_words(v->ix, inst);
    const struct val_type *type = val_result_type(v, inst);

    if (type->is & TYPE_VOID)
        val_error(v, VAL_RESULT_TYPE, inst, "the Result Type of OpPhi cannot be void");
    for (uint32_t word = 3; word < val_word_count(v, inst); word += 2) {
        uint32_t def = val_def(v, words[word]);

        if (val_opcode(v, def) == SpvOpFunction)
            val_error(v, VAL_ID_NOT_VALUE, inst, "%s is a function, not a value",
                      val_name(v, words[word]));
        else if (val_result_type(v, def) != type && !val_expect_type(v, inst, word, type->id))
            return;
    }
}

void val_check_branch(struct val *v, uint32_t inst)
{
    uint32_t word_count = val_word_count(v, inst);

    if (word_count != 4 && word_count != 6)
        val_error(v, VAL_BRANCH_WEIGHTS, inst, "the branch has %u weights, but needs two or none",
                  word_count - 4);
    if (val_word(v, inst, 2) == val_word(v, inst, 3) && (v->minor >= 6 || val_reconverges(v, inst)))
        val_error(v, VAL_BRANCH_SAME_LABELS, inst, "both labels are %s, which %s forbids",
                  val_name(v, val_word(v, inst, 2)),
                  v->minor >= 6 ? "SPIR-V 1.6" : "MaximallyReconvergesKHR");
}

void val_check_switch(struct val *v, uint32_t inst)
{
    uint32_t step = val_case_words(v, inst);
    uint32_t count = (val_word_count(v, inst) - 3) / step;
    uint32_t limit = v->options->limits[LIMIT_SWITCH_BRANCHES];
    struct map seen = {0};

    if (count > limit)
        val_error(v, VAL_LIMIT_SWITCH, inst, "the switch has %u cases, but the limit is %u", count,
                  limit);
    for (uint32_t word = 3; word < val_word_count(v, inst) && step <= 3; word += step) {
        uint64_t value =
            map_key(step == 3 ? val_word(v, inst, word + 1) : 0, val_word(v, inst, word));

        val_literal_bits(v, inst, word, val_operand_type(v, inst, 1));
        if ((*map_put(v->arena, &seen, value))++)
            val_error(v, VAL_SWITCH_LITERAL, inst, "the switch has two cases for %llu",
                      (unsigned long long)value);
    }
}

void val_check_loop_control(struct val *v, uint32_t inst)
{
    uint32_t control = val_word(v, inst, 3);
    uint32_t against = control & (SpvLoopControlUnrollMask | SpvLoopControlPeelCountMask |
                                  SpvLoopControlPartialCountMask);
    uint32_t earlier =
        control & (SpvLoopControlDependencyLengthMask | SpvLoopControlMinIterationsMask |
                   SpvLoopControlMaxIterationsMask);

    if (against && control & SpvLoopControlDontUnrollMask)
        val_error(v, VAL_CONTROL_MASK, inst, "%s cannot be used with DontUnroll",
                  grammar_enumerant_name(KIND_LoopControl, against & (0 - against)));
    if (control & SpvLoopControlIterationMultipleMask &&
        !val_word(v, inst, 4 + bits_count(earlier)))
        val_error(v, VAL_CONTROL_MASK, inst, "IterationMultiple must be greater than 0");
}

void val_check_lifetime(struct val *v, uint32_t inst)
{
    if (val_expect_storage(v, inst, 1, SpvStorageClassFunction) && val_word(v, inst, 2) &&
        !val_has(v, SpvCapabilityAddresses))
        val_error(v, VAL_LIFETIME_SIZE, inst, "Size must be 0 without the capability Addresses");
}

static uint32_t allowed_divergence(const struct val *v, const struct val_entry *entry)
{
    return val_entry_mode(v, entry, SpvExecutionModeMaximallyReconvergesKHR) ? 0 : VAL_NONE;
}

void val_mark_reconvergence(struct val *v)
{
    v->reconverging = val_reaching(v, allowed_divergence);
}
