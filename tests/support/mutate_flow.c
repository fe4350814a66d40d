/* mutate_flow.c: changes that give a function new blocks and edges. */
#include "support/mutation.h"

/* A loop's header must keep its label, so it cannot be split. */
static bool can_split(const struct mutation *m)
{
    return m->ix->insts[m->body_end].opcode != SpvOpLoopMerge;
}

/* The rest of the site's block, from `inst` on, gets this label. */
static void split(struct mutation *m, uint32_t inst, uint32_t label)
{
    ADD(m, inst, SpvOpLabel, label);
    for (uint32_t phi = m->function->first; phi < m->function->end; phi++)
        if (m->ix->insts[phi].opcode == SpvOpPhi)
            mutation_replace(m, phi, phi + 1, m->ix->insts[m->label].id, label);
}

static uint32_t uint_type(struct mutation *m)
{
    return DECLARE(m, SpvOpTypeInt, 32, 0);
}

/* Ends a block in front of the site with a choice between two labels. */
static void add_choice(struct mutation *m, uint32_t merge, uint32_t one, uint32_t other)
{
    bool is_switch = random_chance(m->random, 25), flip = random_chance(m->random, 50);
    uint32_t value = is_switch ? mutation_value(m, uint_type(m)) : mutation_condition(m);
    uint32_t first = flip ? other : one, second = flip ? one : other;

    ADD(m, m->site, SpvOpSelectionMerge, merge, random_chance(m->random, 10));
    if (!is_switch)
        ADD(m, m->site, SpvOpBranchConditional, value, first, second);
    else if (random_chance(m->random, 50))
        ADD(m, m->site, SpvOpSwitch, value, first, 1, second);
    else
        ADD(m, m->site, SpvOpSwitch, value, first, 0, second, 2, second, 3, merge);
}

/* Later uses of what is computed from the site up to `end` go through phis. */
static void join_values(struct mutation *m, uint32_t end, uint32_t from, uint32_t other)
{
    for (uint32_t inst = m->site; inst < end; inst++) {
        uint32_t type = m->ix->insts[inst].type, id = m->ix->insts[inst].id;

        if (mutation_is_data(m, type))
            mutation_replace(
                m, end, m->function->end, id,
                COMPUTE(m, end, SpvOpPhi, type, id, from, mutation_value(m, type), other));
    }
}

static uint32_t choose_end(struct mutation *m)
{
    return min_u32(m->site + random_below(m->random, 8), m->body_end);
}

/* Some instructions become one arm. */
bool add_selection(struct mutation *m)
{
    uint32_t end = choose_end(m), arm = mutation_new_id(m), merge = mutation_new_id(m);
    uint32_t other = random_chance(m->random, 50) ? mutation_new_id(m) : merge;

    if (!can_split(m))
        return false;
    add_choice(m, merge, arm, other);
    if (other != merge) {
        ADD(m, m->site, SpvOpLabel, other);
        ADD(m, m->site, SpvOpBranch, merge);
    }
    ADD(m, m->site, SpvOpLabel, arm);
    ADD(m, end, SpvOpBranch, merge);
    split(m, end, merge);
    join_values(m, end, arm, other == merge ? m->ix->insts[m->label].id : other);
    return m->changes_edges = true;
}

/* Some instructions become the body of a counted loop, which tests at its top or its bottom. */
bool add_loop(struct mutation *m)
{
    if (!can_split(m))
        return false;
    uint32_t end = choose_end(m), type = uint_type(m), next = mutation_new_id(m);
    uint32_t header = mutation_new_id(m), body = mutation_new_id(m), latch = mutation_new_id(m);
    uint32_t merge = mutation_new_id(m);
    uint32_t limit = random_chance(m->random, 70)
                         ? DECLARE(m, SpvOpConstant, type, random_below(m->random, 5))
                         : mutation_value(m, type);
    bool at_top = random_chance(m->random, 50);

    ADD(m, m->site, SpvOpBranch, header);
    ADD(m, m->site, SpvOpLabel, header);
    uint32_t counter = COMPUTE(m, m->site, SpvOpPhi, type, DECLARE(m, SpvOpConstant, type, 0),
                               m->ix->insts[m->label].id, next, latch);
    uint32_t goes_on =
        COMPUTE(m, m->site, SpvOpULessThan, DECLARE(m, SpvOpTypeBool), counter, limit);
    ADD(m, m->site, SpvOpLoopMerge, merge, latch, random_below(m->random, 2));
    if (at_top)
        ADD(m, m->site, SpvOpBranchConditional, goes_on, body, merge);
    else
        ADD(m, m->site, SpvOpBranch, body);
    ADD(m, m->site, SpvOpLabel, body);
    mutation_replace(m, m->site, end, mutation_value(m, type), counter);

    ADD(m, end, SpvOpBranch, latch);
    ADD(m, end, SpvOpLabel, latch);
    ADD(m, end, SpvOpIAdd, type, next, counter, DECLARE(m, SpvOpConstant, type, 1));
    if (at_top)
        ADD(m, end, SpvOpBranch, header);
    else
        ADD(m, end, SpvOpBranchConditional, goes_on, header, merge);
    split(m, end, merge);
    return m->changes_edges = true;
}

/* A merge block or continue target that is named before the site and comes after it, or 0. */
static uint32_t choose_exit(struct mutation *m)
{
    const struct index *ix = m->ix;

    for (uint32_t inst = m->label; inst > m->function->first; inst--) {
        uint32_t opcode = ix->insts[inst].opcode;

        if (opcode != SpvOpLoopMerge && opcode != SpvOpSelectionMerge)
            continue;
        uint32_t label =
            index_word(ix, inst, opcode == SpvOpLoopMerge ? random_between(m->random, 1, 2) : 1);

        if (index_def(ix, label) > m->site && random_chance(m->random, 60))
            return label;
    }
    return 0;
}

/* An exit, or any block but the first. */
static uint32_t choose_target(struct mutation *m)
{
    uint32_t label = random_chance(m->random, 60) ? choose_exit(m) : 0;
    uint32_t last = m->function->first_block + m->function->block_count - 1;
    uint32_t block = last - random_below(m->random, m->function->block_count - 1);

    return label ? label : m->ix->insts[m->ix->blocks.at[block]].id;
}

/* A break, a continue, a return or the end of the invocation, under a condition. */
bool add_exit(struct mutation *m)
{
    uint32_t arm = mutation_new_id(m), merge = mutation_new_id(m);
    uint32_t target = choose_exit(m), type = m->ix->insts[m->function->first].type;

    if (!can_split(m))
        return false;
    add_choice(m, merge, arm, merge);
    ADD(m, m->site, SpvOpLabel, arm);
    if (target && random_chance(m->random, 70))
        ADD(m, m->site, SpvOpBranch, target);
    else if (random_chance(m->random, 25))
        ADD(m, m->site, random_chance(m->random, 50) ? SpvOpKill : SpvOpUnreachable);
    else if (mutation_opcode_of(m, type) == SpvOpTypeVoid)
        ADD(m, m->site, SpvOpReturn);
    else
        ADD(m, m->site, SpvOpReturnValue, mutation_value(m, type));
    split(m, m->site, merge);
    return m->changes_edges = true;
}

/* A branch gets a second target, or any terminator becomes a plain branch. */
bool add_edge(struct mutation *m)
{
    uint32_t opcode = m->ix->insts[m->body_end].opcode;
    uint32_t last = m->body_end + (opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge);

    m->site = m->body_end;
    if (m->ix->insts[last].opcode == SpvOpBranch) {
        ADD(m, last, SpvOpBranchConditional, mutation_condition(m), choose_target(m),
            index_word(m->ix, last, 1));
    } else {
        ADD(m, last, SpvOpBranch, choose_target(m));
        m->dropped[m->body_end] = opcode == SpvOpSelectionMerge;
    }
    return m->changes_edges = m->dropped[last] = true;
}

/* A branch or a merge instruction names another block, or a new one that cannot be left. */
bool move_edge(struct mutation *m)
{
    uint32_t inst = m->body_end + random_below(m->random, 2);
    uint32_t n = random_below(m->random, m->ix->insts[inst].word_count);
    uint32_t *word = mutation_words(m, inst) + n;

    if (index_kinds(m->ix, inst)[n] != KIND_IdRef || mutation_opcode_of(m, *word) != SpvOpLabel)
        return false;
    if (random_chance(m->random, 75)) {
        *word = choose_target(m);
    } else {
        *word = COMPUTE(m, m->function->end - 1, SpvOpLabel);
        ADD(m, m->function->end - 1, SpvOpUnreachable);
    }
    return m->changes_edges = true;
}

bool move_block(struct mutation *m)
{
    uint32_t before = index_def(m->ix, choose_target(m)), inst = m->label;

    do {
        mutation_add(m, before, index_words(m->ix, inst), m->ix->insts[inst].word_count);
        m->dropped[inst++] = true;
    } while (inst + 1 < m->function->end && m->ix->insts[inst].opcode != SpvOpLabel);
    return true;
}
