/* removal.c: the finders that remove instructions, and leave the rest to mending. */
#include "ir/debug.h"
#include "reduce/finders.h"

static uint32_t class_of(const struct subject *s, uint32_t inst)
{
    return grammar_op(subject_opcode(s, inst))->op_class;
}

static bool is_debug_info(const struct subject *s, uint32_t inst)
{
    uint32_t opcode = subject_opcode(s, inst);

    if (opcode == SpvOpString)
        return !s->uses[inst];
    return class_of(s, inst) == CLASS_Debug ||
           (opcode_is_ext_inst(opcode) &&
            debug_is_set(index_ext_set(&s->ix, index_word(&s->ix, inst, 3))));
}

const struct finder find_debug_info = {.wants = is_debug_info};

static bool is_decoration(const struct subject *s, uint32_t inst)
{
    return class_of(s, inst) == CLASS_Annotation;
}

const struct finder find_decorations = {.wants = is_decoration};

static bool is_entry_point(const struct subject *s, uint32_t inst)
{
    return subject_opcode(s, inst) == SpvOpEntryPoint;
}

/* Entry points come before their modes. */
static void drop_stranded_modes(struct draft *d)
{
    EACH_LIVE (inst, d) {
        uint32_t opcode = draft_opcode(d, inst);

        if (opcode == SpvOpEntryPoint)
            *map_put(d->arena, &d->marks, draft_word(d, inst, 2)) = true;
        else if ((opcode == SpvOpExecutionMode || opcode == SpvOpExecutionModeId) &&
                 !map_get(&d->marks, draft_word(d, inst, 1)))
            draft_drop(d, inst);
    }
}

const struct finder find_entry_points = {.wants = is_entry_point, .finish = drop_stranded_modes};

const struct finder find_statements = {.wants = subject_is_statement};

static bool is_declaration(const struct subject *s, uint32_t inst)
{
    return s->ix.insts[inst].id && !s->function[inst];
}

const struct finder find_declarations = {.wants = is_declaration};

static bool is_unused(const struct subject *s, uint32_t inst)
{
    return !s->uses[inst] && (is_declaration(s, inst) || subject_is_statement(s, inst));
}

const struct finder find_unused = {.wants = is_unused};

/* Slices. The instructions of a chunk stay, with all that they are computed from and the calls
 * that lead to them. Of the other code only the control flow does. */

static bool is_slice_root(const struct subject *s, uint32_t inst)
{
    return s->culprit ? inst == s->culprit : subject_is_statement(s, inst);
}

static void pin(struct draft *d, struct opportunity o)
{
    d->insts.at[o.inst].pinned = true;
}

static void keep(struct draft *d, u32vec *kept, uint32_t inst)
{
    if (inst && !d->insts.at[inst].pinned)
        u32vec_push(d->arena, kept, inst);
    d->insts.at[inst].pinned = true;
}

static void cut_to_slice(struct draft *d)
{
    const struct subject *s = d->s;
    /* A list for each function, which starts at its OpFunction and runs through its calls. */
    uint32_t *next_call = ARENA_ZERO(d->arena, uint32_t, s->ix.inst_count);
    u32vec kept = {0};

    EACH_INST (inst, s) {
        uint32_t callee = subject_operand(s, inst, 3);

        if (d->insts.at[inst].pinned)
            u32vec_push(d->arena, &kept, inst);
        if (subject_opcode(s, inst) == SpvOpFunctionCall &&
            subject_opcode(s, callee) == SpvOpFunction) {
            next_call[inst] = next_call[callee];
            next_call[callee] = inst;
        }
    }
    VEC_EACH (inst, &kept) {
        uint32_t function = s->block[inst] ? s->function[inst] : 0;

        EACH_USE (n, d, inst)
            keep(d, &kept, subject_operand(s, inst, n));
        keep(d, &kept, s->function[inst]);
        for (uint32_t call = next_call[function]; call; call = next_call[call])
            keep(d, &kept, call);
        next_call[function] = 0;
    }
    EACH_INST (inst, s) {
        if (subject_is_statement(s, inst) && !d->insts.at[inst].pinned &&
            subject_may_change(s, inst))
            draft_drop(d, inst);
    }
}

const struct finder find_slices = {.wants = is_slice_root, .apply = pin, .finish = cut_to_slice};
