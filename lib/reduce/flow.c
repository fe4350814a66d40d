/* flow.c: the finders that simplify control flow. Mending drops the blocks that they cut off. */
#include "reduce/finders.h"

static bool is_terminator(const struct subject *s, uint32_t inst)
{
    return s->block[inst] && opcode_has(subject_opcode(s, inst), OP_TERMINATOR);
}

bool ends_header(const struct subject *s, uint32_t inst)
{
    return is_terminator(s, inst) && opcode_is_merge(subject_opcode(s, inst - 1));
}

static void branch_to(struct draft *d, uint32_t terminator, uint32_t label_id)
{
    draft_rewrite(d, terminator, SPELL(SpvOpBranch, 0, label_id));
    draft_reshape(d, terminator);
}

void skip_construct(struct draft *d, struct opportunity o)
{
    draft_drop(d, o.inst - 1);
    branch_to(d, o.inst, draft_word(d, o.inst - 1, 1));
}

const struct finder find_constructs = {.wants = ends_header, .apply = skip_construct};

/* Conditional branches and switches. A simple one has one target. */

static bool is_conditional(const struct subject *s, uint32_t inst)
{
    return s->block[inst] && (subject_opcode(s, inst) == SpvOpBranchConditional ||
                              subject_opcode(s, inst) == SpvOpSwitch);
}

static bool is_simple(const struct draft *d, uint32_t inst)
{
    EACH_USE (n, d, inst) {
        if (n > 2 && draft_word(d, inst, n) != draft_word(d, inst, 2))
            return false;
    }
    return true;
}

static bool has_two_targets(const struct subject *s, uint32_t inst)
{
    for (uint32_t n = 3; n < s->ix.insts[inst].word_count; n++) {
        if (kind_is_use(index_kinds(&s->ix, inst)[n]) &&
            index_word(&s->ix, inst, n) != index_word(&s->ix, inst, 2))
            return true;
    }
    return false;
}

/* Two choices for one branch disable each other, so all first targets are listed first. */
static void find_targets(const struct subject *s, opportunity_list *found)
{
    for (int others = 0; others < 2; others++) {
        EACH_INST (inst, s) {
            if (!is_conditional(s, inst) || !has_two_targets(s, inst))
                continue;
            for (uint32_t n = others ? 3 : 2; n < (others ? s->ix.insts[inst].word_count : 3); n++)
                if (kind_is_use(index_kinds(&s->ix, inst)[n]))
                    offer(s, found, inst, n, index_word(&s->ix, inst, n));
        }
    }
}

static void keep_one_target(struct draft *d, struct opportunity o)
{
    if (is_simple(d, o.inst))
        return;
    draft_words(d, o.inst)[2] = draft_words(d, o.inst)[3] = o.id;
    draft_cut(d, o.inst, draft_opcode(d, o.inst) == SpvOpSwitch ? 3 : 4, SPIRV_MAX_INST_WORDS);
    draft_reshape(d, o.inst);
}

static void make_branch(struct draft *d, struct opportunity o)
{
    if (draft_opcode(d, o.inst - 1) == SpvOpSelectionMerge)
        draft_drop(d, o.inst - 1);
    branch_to(d, o.inst, draft_word(d, o.inst, 2));
}

/* SPIR-V 1.6 has no conditional branch with one target, so there the next step is taken too. */
static void make_simple(struct draft *d, struct opportunity o)
{
    keep_one_target(d, o);
    if (d->s->ix.version >= SPIRV_VERSION(6) && draft_opcode(d, o.inst) == SpvOpBranchConditional)
        make_branch(d, o);
}

const struct finder find_conditionals = {.find = find_targets, .apply = make_simple};

static bool is_simple_conditional(const struct subject *s, uint32_t inst)
{
    return is_conditional(s, inst) && !has_two_targets(s, inst);
}

const struct finder find_simple_conditionals = {.wants = is_simple_conditional,
                                                .apply = make_branch};

static bool is_selection_merge(const struct subject *s, uint32_t inst)
{
    return subject_opcode(s, inst) == SpvOpSelectionMerge;
}

static void remove_selection(struct draft *d, struct opportunity o)
{
    draft_drop(d, o.inst);
    draft_reshape(d, o.inst);
}

const struct finder find_selections = {.wants = is_selection_merge, .apply = remove_selection};

/* Later cases come first, so that cutting one moves none that is still to be cut. */
static void list_cases(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        if (subject_opcode(s, inst) != SpvOpSwitch)
            continue;
        for (uint32_t end = s->ix.insts[inst].word_count, n = end - 1; n >= 3; n--) {
            if (index_kinds(&s->ix, inst)[n] == KIND_LiteralContextDependentNumber) {
                offer(s, found, inst, n, end - n);
                end = n;
            }
        }
    }
}

static void remove_case(struct draft *d, struct opportunity o)
{
    draft_cut(d, o.inst, o.which, o.id);
    draft_reshape(d, o.inst);
}

const struct finder find_cases = {.find = list_cases, .apply = remove_case};

/* Loops. The back edge goes to the merge block instead. A header that does not choose becomes a
 * plain block or, so that breaks stay valid, a switch on the opportunity's `id`. */

static void list_loops(const struct subject *s, opportunity_list *found)
{
    uint32_t selector = 0;

    EACH_INST (inst, s) {
        if (!selector && subject_opcode(s, inst) == SpvOpConstant &&
            subject_opcode(s, subject_operand(s, inst, 1)) == SpvOpTypeInt)
            selector = s->ix.insts[inst].id;
        if (ends_header(s, inst) && subject_opcode(s, inst - 1) == SpvOpLoopMerge)
            offer(s, found, inst, 0, 0);
    }
    for (uint32_t i = 0, count = found->count; selector && i < count; i++) {
        if (subject_opcode(s, found->at[i].inst) == SpvOpBranch)
            offer(s, found, found->at[i].inst, 0, selector);
    }
}

static void open_loop(struct draft *d, struct opportunity o)
{
    uint32_t merge = o.inst - 1, merge_id = draft_word(d, merge, 1);

    if (draft_is_gone(d, merge) || draft_opcode(d, merge) != SpvOpLoopMerge)
        return;
    *map_put(d->arena, &d->marks, d->s->block[o.inst]) = merge_id;
    if (o.id)
        draft_rewrite(d, o.inst, SPELL(SpvOpSwitch, 0, o.id, draft_word(d, o.inst, 1)));
    if (draft_opcode(d, o.inst) == SpvOpBranch)
        draft_drop(d, merge);
    else
        draft_rewrite(d, merge, SPELL(SpvOpSelectionMerge, 1, merge_id, 0));
    draft_reshape(d, o.inst);
}

static void redirect_back_edges(struct draft *d)
{
    EACH_INST (inst, d->s) {
        if (!is_terminator(d->s, inst))
            continue;
        EACH_USE (n, d, inst) {
            uint32_t header = draft_def(d, draft_word(d, inst, n));

            if (header < inst && map_get(&d->marks, header))
                draft_words(d, inst)[n] = map_get(&d->marks, header);
        }
    }
}

const struct finder find_loops = {
    .find = list_loops, .apply = open_loop, .finish = redirect_back_edges};

/* Blocks */

static bool has_operands(const struct subject *s, uint32_t inst)
{
    return is_terminator(s, inst) && s->ix.insts[inst].word_count > 1;
}

static void leave_function(struct draft *d, struct opportunity o)
{
    if (ends_header(d->s, o.inst))
        draft_drop(d, o.inst - 1);
    draft_rewrite(d, o.inst, shortest_exit(d->s, o.inst));
    draft_reshape(d, o.inst);
}

const struct finder find_exits = {.wants = has_operands, .apply = leave_function};

/* One that nothing names, or that only passes control on. */
static bool is_idle_block(const struct subject *s, uint32_t inst)
{
    return s->block[inst] == inst && s->block[inst - 1] && inst + 1 < s->ix.inst_count &&
           (!s->uses[inst] || subject_opcode(s, inst + 1) == SpvOpBranch);
}

static void remove_block(struct draft *d, struct opportunity o)
{
    if (!d->s->uses[o.inst])
        draft_remove(d, o.inst);
    else if (draft_substitute(d, o.inst, draft_word(d, o.inst + 1, 1)))
        draft_drop(d, o.inst + 1);
    draft_reshape(d, o.inst);
}

const struct finder find_blocks = {.wants = is_idle_block, .apply = remove_block};

/* Pairs with no part in a construct can always be joined. They are listed apart from the others,
 * so that they make good chunks. */
static void list_block_pairs(const struct subject *s, opportunity_list *found)
{
    for (int plain = 0; plain < 2; plain++) {
        EACH_INST (inst, s) {
            uint32_t label = subject_operand(s, inst, 1);

            if (subject_opcode(s, inst) == SpvOpBranch && s->block[inst] && label > inst &&
                s->block[label] == label && s->function[label] == s->function[inst] &&
                s->branches[label] == 1 && plain == (s->uses[label] == 1 && !ends_header(s, inst)))
                offer(s, found, inst, label, 0);
        }
    }
}

static void join_blocks(struct draft *d, struct opportunity o)
{
    uint32_t label = o.which, last = label, merge = draft_previous(d, o.inst);
    bool is_header = opcode_is_merge(draft_opcode(d, merge));

    EACH_IN_BLOCK (inst, d, label)
        last = inst;
    if (last == label || last == o.inst ||
        (is_header && opcode_is_merge(draft_opcode(d, draft_previous(d, last)))))
        return;
    EACH_IN_BLOCK (inst, d, label) {
        if (draft_opcode(d, inst) == SpvOpPhi)
            draft_substitute(d, inst, draft_word(d, inst, 3));
    }
    draft_move(d, label, last, o.inst);
    if (is_header)
        draft_move(d, merge, merge, last);
    draft_substitute(d, label, d->s->ix.insts[d->s->block[o.inst]].id);
    draft_drop(d, o.inst);
}

const struct finder find_block_pairs = {.find = list_block_pairs, .apply = join_blocks};
