/* report.c: turning a broken rule into a verdict and a message. */
#include <NonSemanticShaderDebugInfo100.h>

#include "spirv/dis.h"
#include "val/phases.h"

static const struct val_rule_text rules[] = {
#define RULE(name, id, vuid, description) {id, vuid, description},
#include "val/rules/all.h"
#undef RULE
};

enum {
#define RULE(name, id, vuid, description) STRUCTURE_##name,
#include "val/rules/structure.h"
#undef RULE
    STRUCTURE_RULE_COUNT
};

enum {
    LAST_STRUCTURE_RULE = STRUCTURE_RULE_COUNT - 1,
#define RULE(name, id, vuid, description) SHAPE_##name,
#include "val/rules/shapes.h"
#undef RULE
    LOADING_RULE_COUNT
};

_Static_assert((int)VAL_RULE_COUNT <= (int)VAL_MAX_RULES, "a verdict has a bit for each rule");

struct val_report {
    struct map said; /* by a hash of the instruction and the message */
    struct dis_names names;
    uint32_t count;
    bool last_was_said;
};

const char *val_rule_id(uint32_t rule)
{
    return rules[rule].id;
}

const struct val_rule_text *val_rule_text(uint32_t rule)
{
    return rule < VAL_RULE_COUNT ? &rules[rule] : NULL;
}

/* NULL if no more messages are wanted. */
static struct val_report *open_report(struct val *v)
{
    if (!v->diagnostics)
        return NULL;
    if (!v->report) {
        v->report = ARENA_ZERO(v->arena, struct val_report, 1);
        v->report->names = (struct dis_names){.arena = v->arena, .ix = v->ix};
    }
    return v->report->count < max_u32(v->options->limits[LIMIT_ERRORS], 1) ? v->report : NULL;
}

const char *val_name(struct val *v, uint32_t id)
{
    struct val_report *report = open_report(v);

    return report ? dis_name(&report->names, id) : "";
}

static const struct grammar_op *ext_op_of(const struct val *v, uint32_t inst)
{
    enum ext_set set = index_ext_set(v->ix, val_word(v, inst, 3));

    if (!opcode_is_ext_inst(val_opcode(v, inst)) || set == SET_CORE || val_word_count(v, inst) < 5)
        return NULL;
    const struct grammar_op *op = grammar_ext_op(set, val_word(v, inst, 4));
    return op->name ? op : NULL;
}

const char *val_op_name(struct val *v, uint32_t inst)
{
    const struct grammar_op *ext = ext_op_of(v, inst);
    const char *name = (ext ? ext : grammar_op(val_operation(v, inst)))->name;

    return name ? name : "an unknown instruction";
}

const char *val_operand_name(struct val *v, uint32_t inst, uint32_t word)
{
    const struct grammar_op *ext = word > 4 ? ext_op_of(v, inst) : NULL;
    const struct grammar_op *op = ext ? ext : grammar_op(val_opcode(v, inst));
    const struct grammar_operand *operand = &grammar_operands[op->operands];
    uint32_t at = ext ? 5 : 1;

    for (; at < word && operand->kind != KIND_NONE && operand->quantifier != ANY_NUMBER; at++)
        operand += index_kinds(v->ix, inst)[at + 1] != KIND_MORE;
    if (operand->kind == KIND_IdResultType)
        return "Result Type";
    if (operand->kind != KIND_NONE && operand->quantifier != ANY_NUMBER &&
        strcmp(grammar_operand_names[operand->name], "IdRef") != 0)
        return grammar_operand_names[operand->name];
    return arena_printf(v->arena, "the operand %s", val_name(v, val_word(v, inst, word)));
}

bool val_is_faulty(const struct val *v, uint32_t inst)
{
    return v->facts[inst].faulty;
}

/* A wrong Result Type makes every use of the result look wrong too. */
static bool follows_from_earlier_error(const struct val *v, uint32_t inst)
{
    for (uint32_t word = 1; v->facts[inst].block && word < val_word_count(v, inst); word++) {
        uint32_t def = val_def(v, val_word(v, inst, word));

        if (index_kinds(v->ix, inst)[word] == KIND_IdRef && def != inst && v->facts[def].faulty &&
            v->facts[def].block && v->facts[def].value_type)
            return true;
    }
    return false;
}

static uint32_t number_of(const struct val *v, uint32_t id)
{
    return val_def_opcode(v, id) == SpvOpConstant ? val_word(v, val_def(v, id), 3) : 0;
}

/* Finds the OpLine or DebugLine that is in force at an instruction. */
static void add_source_line(const struct val *v, uint32_t inst, spvmill_diagnostic *diagnostic)
{
    for (uint32_t at = inst - 1; at > 0; at--) {
        const struct grammar_op *ext = ext_op_of(v, at);
        bool debug = ext && index_ext_set(v->ix, val_word(v, at, 3)) == SET_SHADER_DEBUG;
        uint32_t file = val_word(v, at, 1);

        if (val_opcode(v, at) == SpvOpNoLine ||
            grammar_op(val_opcode(v, at))->traits & OP_TERMINATOR ||
            (debug && ext->number == NonSemanticShaderDebugInfo100DebugNoLine))
            return;
        if (val_opcode(v, at) == SpvOpLine) {
            diagnostic->line = val_word(v, at, 2);
            diagnostic->column = val_word(v, at, 3);
        } else if (debug && ext->number == NonSemanticShaderDebugInfo100DebugLine) {
            file = val_word(v, val_def(v, val_word(v, at, 5)), 5);
            diagnostic->line = number_of(v, val_word(v, at, 6));
            diagnostic->column = number_of(v, val_word(v, at, 8));
        } else {
            continue;
        }
        diagnostic->file =
            arena_printf(v->diagnostics->arena, "%s", index_string(v->ix, val_def(v, file), 2));
        return;
    }
}

static void say(struct val *v, enum val_rule rule, const char *vuid, uint32_t inst,
                const char *message)
{
    struct val_report *report = v->report;
    uint64_t hash = inst;

    for (const char *c = message; *c; c++)
        hash = hash_mix(hash, (unsigned char)*c);
    if ((*map_put(v->arena, &report->said, hash))++)
        return;
    report->count++;
    report->last_was_said = true;

    bool cite = v->vulkan && vuid && *vuid;
    spvmill_diagnostic *diagnostic =
        diagnose(v->diagnostics, SPVMILL_ERROR, rules[rule].id, "%s%s%s%s", message,
                 cite ? " (VUID-" : "", cite ? vuid : "", cite ? ")" : "");
    if (inst) {
        diagnostic->word = v->ix->insts[inst].offset;
        diagnostic->instruction = dis_instruction(&report->names, v->diagnostics->arena, inst);
        add_source_line(v, inst, diagnostic);
    }
}

/* The optimiser evaluates and rewrites these, so it relies on their types. */
static bool is_computation(const struct val *v, uint32_t inst)
{
    switch (grammar_op(val_opcode(v, inst))->op_class) {
    case CLASS_Image:
    case CLASS_Atomic:
    case CLASS_Barrier:
    case CLASS_Primitive:
    case CLASS_Group:
    case CLASS_Non_Uniform:
    case CLASS_Reserved:
        return false;
    default:
        return true;
    }
}

static void break_rule(struct val *v, enum val_rule rule, const char *vuid, uint32_t inst,
                       const char *format, va_list args)
{
    struct val_verdict *verdict = v->verdict;
    struct text message = {.arena = v->arena};

    v->error_count++;
    bits_set(verdict->broken, rule);
    v->stopped |= (int)rule < STRUCTURE_RULE_COUNT;
    verdict->unloadable |=
        (int)rule < LOADING_RULE_COUNT || rule == VAL_TYPE_WIDTH ||
        ((rule == VAL_RESULT_TYPE || rule == VAL_OPERAND_TYPE) && is_computation(v, inst));
    if (rule <= VAL_UNSUPPORTED_SET)
        verdict->status = SPVMILL_UNSUPPORTED;
    else if (verdict->status == SPVMILL_OK)
        verdict->status = SPVMILL_INVALID;

    if (v->report)
        v->report->last_was_said = false;
    if (open_report(v) && !follows_from_earlier_error(v, inst)) {
        text_vprintf(&message, format, args);
        say(v, rule, vuid, inst, text_string(&message));
    }
    v->facts[inst].faulty = inst != 0;
}

bool val_error(struct val *v, enum val_rule rule, uint32_t inst, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    break_rule(v, rule, rules[rule].vuid, inst, format, args);
    va_end(args);
    return false;
}

bool val_error_vuid(struct val *v, enum val_rule rule, const char *vuid, uint32_t inst,
                    const char *format, ...)
{
    va_list args;

    va_start(args, format);
    break_rule(v, rule, vuid, inst, format, args);
    va_end(args);
    return false;
}

void val_place_error(struct val *v, uint32_t word)
{
    if (v->report && v->report->last_was_said)
        VEC_LAST(&v->diagnostics->list).word = word;
}
