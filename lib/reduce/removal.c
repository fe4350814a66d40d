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

/* With all that depends on it. A valid module can lose that more cheaply in other ways, except for
 * a type that refers to itself through a pointer. */
static void list_declarations(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        if (!s->valid && is_declaration(s, inst))
            offer(s, found, inst, 0, 0);
        else if (s->valid && subject_opcode(s, inst) == SpvOpTypeForwardPointer)
            offer(s, found, subject_operand(s, inst, 1), 0, 0);
    }
}

const struct finder find_declarations = {.find = list_declarations};

static bool is_unused(const struct subject *s, uint32_t inst)
{
    return !s->uses[inst] && (is_declaration(s, inst) || subject_opcode(s, inst) == SpvOpVariable);
}

const struct finder find_unused = {.wants = is_unused};

/* Slices. The instructions of a chunk stay, with all that they are computed from and the calls
 * that lead to them. Of the other code only the constructs around them do. */

static bool is_slice_root(const struct subject *s, uint32_t inst)
{
    uint32_t opcode = subject_opcode(s, inst);

    if (s->culprit)
        return inst == s->culprit;
    return subject_is_statement(s, inst) ||
           (s->block[inst] && (opcode == SpvOpSwitch || opcode_has(opcode, OP_ABORTS)));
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

static void pin_dependencies(struct draft *d)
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
}

/* A construct is taken to be what lies between its header and its merge block. */
static void cut_to_slice(struct draft *d)
{
    const struct subject *s = d->s;
    uint32_t *pinned_before = ARENA_ZERO(d->arena, uint32_t, s->ix.inst_count + 1);

    pin_dependencies(d);
    EACH_INST (inst, s)
        pinned_before[inst + 1] = pinned_before[inst] + d->insts.at[inst].pinned;
    EACH_INST (inst, s) {
        if (d->insts.at[inst].pinned || !subject_may_change(s, inst))
            continue;
        if (subject_is_statement(s, inst)) {
            draft_drop(d, inst);
        } else if (ends_header(s, inst)) {
            bool is_loop = subject_opcode(s, inst - 1) == SpvOpLoopMerge;
            uint32_t merge = subject_operand(s, inst - 1, 1);

            if (merge > inst &&
                pinned_before[merge] == pinned_before[is_loop ? s->block[inst] + 1 : inst - 1])
                skip_construct(d, (struct opportunity){.inst = inst});
        }
    }
}

const struct finder find_slices = {.wants = is_slice_root, .apply = pin, .finish = cut_to_slice};
