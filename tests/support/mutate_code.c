/* mutate_code.c: chooses a site and a change of code, and puts the mutant together. */
#include "support/mutation.h"

void mutation_add(struct mutation *m, uint32_t inst, const uint32_t *words, uint32_t count)
{
    u32vec_push(m->arena, &m->added[inst], count << SpvWordCountShift | (words[0] & SpvOpCodeMask));
    u32vec_append(m->arena, &m->added[inst], words + 1, count - 1);
}

uint32_t mutation_compute(struct mutation *m, uint32_t inst, const uint32_t *words, uint32_t count)
{
    uint32_t before = 1u + grammar_op(words[0])->has_type, id = mutation_new_id(m);
    u32vec whole = {0};

    u32vec_append(m->arena, &whole, words, before);
    u32vec_push(m->arena, &whole, id);
    u32vec_append(m->arena, &whole, words + before, count - before);
    mutation_add(m, inst, whole.at, whole.count);
    return id;
}

/* The id of that declaration among some whole instructions, or 0. */
static uint32_t find_declaration(const uint32_t *among, uint32_t word_count, const uint32_t *words,
                                 uint32_t count)
{
    uint32_t before = 1u + grammar_op(words[0])->has_type;

    for (uint32_t at = 0; at < word_count; at += among[at] >> SpvWordCountShift)
        if (among[at] == ((count + 1) << SpvWordCountShift | words[0]) &&
            (before == 1 || among[at + 1] == words[1]) &&
            memcmp(among + at + before + 1, words + before, (count - before) * sizeof *words) == 0)
            return among[at + before];
    return 0;
}

uint32_t mutation_declare(struct mutation *m, const uint32_t *words, uint32_t count)
{
    const struct index *ix = m->ix;
    const u32vec *added = &m->added[ix->first_code];
    uint32_t id =
        find_declaration(ix->words + SPIRV_HEADER_WORDS,
                         ix->insts[ix->first_code].offset - SPIRV_HEADER_WORDS, words, count);

    id = id ? id : find_declaration(added->at, added->count, words, count);
    return id ? id : mutation_compute(m, ix->first_code, words, count);
}

void mutation_replace(struct mutation *m, uint32_t first, uint32_t end, uint32_t old, uint32_t id)
{
    for (uint32_t inst = first; inst < end; inst++)
        for (uint32_t n = 1; n < m->ix->insts[inst].word_count; n++)
            if (index_kinds(m->ix, inst)[n] == KIND_IdRef && mutation_words(m, inst)[n] == old)
                mutation_words(m, inst)[n] = id;
}

bool mutation_is_data(const struct mutation *m, uint32_t type)
{
    uint32_t opcode = mutation_opcode_of(m, type);

    return (opcode >= SpvOpTypeBool && opcode <= SpvOpTypeMatrix) || opcode == SpvOpTypeArray ||
           opcode == SpvOpTypeStruct;
}

static bool ends_body(uint32_t opcode)
{
    return opcode == SpvOpLoopMerge || opcode == SpvOpSelectionMerge ||
           grammar_op(opcode)->traits & OP_TERMINATOR;
}

static bool choose_site(struct mutation *m)
{
    const struct index *ix = m->ix;
    uint32_t first;

    m->site = random_between(m->random, ix->first_code, ix->inst_count - 1);
    m->function = &VEC_LAST(&ix->functions);
    while (m->function->first > m->site)
        m->function--;
    for (m->label = m->site; ix->insts[m->label].opcode != SpvOpLabel; m->label--)
        if (m->label == m->function->first)
            return false;
    first = m->label + 1;
    for (m->body_end = first; m->body_end < m->function->end; m->body_end++) {
        uint32_t opcode = ix->insts[m->body_end].opcode;

        if (ends_body(opcode)) {
            m->site = min_u32(max_u32(m->site, first), m->body_end);
            return m->body_end + 1 < m->function->end;
        }
        if (opcode == SpvOpPhi || opcode == SpvOpVariable)
            first = m->body_end + 1;
    }
    return false;
}

static struct mutation start(struct arena *arena, const struct index *ix, struct random *random)
{
    size_t byte_size = ix->word_count * sizeof *ix->words;

    return (struct mutation){.arena = arena,
                             .ix = ix,
                             .random = random,
                             .words = arena_grow(arena, ix->words, byte_size, byte_size),
                             .added = ARENA_ZERO(arena, u32vec, ix->inst_count + 1),
                             .dropped = ARENA_ZERO(arena, bool, ix->inst_count + 1)};
}

static u32vec finish(struct mutation *m)
{
    u32vec words = {0};

    VEC_RESERVE(m->arena, &words, m->ix->word_count + 128);
    u32vec_append(m->arena, &words, m->words, SPIRV_HEADER_WORDS);
    for (uint32_t inst = 1; inst <= m->ix->inst_count; inst++) {
        u32vec_append(m->arena, &words, m->added[inst].at, m->added[inst].count);
        if (inst < m->ix->inst_count && !m->dropped[inst])
            u32vec_append(m->arena, &words, mutation_words(m, inst), m->ix->insts[inst].word_count);
    }
    return words;
}

/* Phis */

static bool branches_to(const struct index *ix, uint32_t inst, uint32_t label)
{
    uint32_t opcode = ix->insts[inst].opcode;

    if (opcode == SpvOpBranch || opcode == SpvOpBranchConditional || opcode == SpvOpSwitch)
        for (uint32_t n = 1; n < ix->insts[inst].word_count; n++)
            if (index_kinds(ix, inst)[n] == KIND_IdRef && index_word(ix, inst, n) == label)
                return true;
    return false;
}

static uint32_t incoming_value(struct mutation *m, uint32_t phi, uint32_t parent)
{
    for (uint32_t n = 3; n < m->ix->insts[phi].word_count; n += 2)
        if (index_word(m->ix, phi, n + 1) == parent)
            return index_word(m->ix, phi, n);
    return DECLARE(m, random_chance(m->random, 70) ? SpvOpConstantNull : SpvOpUndef,
                   m->ix->insts[phi].type);
}

static void mend_phi(struct mutation *m, uint32_t phi, uint32_t label)
{
    const struct index *ix = m->ix;
    u32vec words = {0};
    uint32_t parent = 0;

    u32vec_append(m->arena, &words, index_words(ix, phi), 3);
    for (uint32_t inst = ix->first_code; inst < ix->inst_count; inst++) {
        if (ix->insts[inst].opcode == SpvOpLabel) {
            parent = ix->insts[inst].id;
        } else if (branches_to(ix, inst, label)) {
            u32vec_push(m->arena, &words, incoming_value(m, phi, parent));
            u32vec_push(m->arena, &words, parent);
        }
    }
    mutation_add(m, phi, words.at, words.count);
    m->dropped[phi] = true;
}

/* Gives each phi an operand for each predecessor, and no others. */
static u32vec mend_phis(struct arena *arena, u32vec words, struct random *random)
{
    struct index ix;
    uint32_t label = 0;

    if (!index_build(&ix, arena, words.at, words.count))
        return words;
    struct mutation m = start(arena, &ix, random);

    for (uint32_t inst = ix.first_code; inst < ix.inst_count; inst++) {
        if (ix.insts[inst].opcode == SpvOpLabel)
            label = ix.insts[inst].id;
        else if (ix.insts[inst].opcode == SpvOpPhi)
            mend_phi(&m, inst, label);
    }
    return finish(&m);
}

struct mutant mutate_code(struct arena *arena, const struct index *ix, struct random *random)
{
    enum { ATTEMPTS = 12 };
    static const struct {
        const char *name;
        code_change *apply;
    } changes[] = {
        {"change-operand", change_operand},
        {"change-operand", change_operand},
        {"compute-operand", compute_operand},
        {"compute-operand", compute_operand},
        {"compute-operand", compute_operand},
        {"compute-operand", compute_operand},
        {"repeat-instruction", repeat_instruction},
        {"repeat-instruction", repeat_instruction},
        {"outline", outline},
        {"add-selection", add_selection},
        {"add-loop", add_loop},
        {"add-exit", add_exit},
        {"add-edge", add_edge},
        {"move-edge", move_edge},
        {"move-block", move_block},
    };

    for (uint32_t n = 0; n < ATTEMPTS && ix->functions.count; n++) {
        struct mutation m = start(arena, ix, random);
        uint32_t chosen = random_below(random, COUNT_OF(changes));

        if (!choose_site(&m) || !changes[chosen].apply(&m))
            continue;
        u32vec words = m.changes_edges ? mend_phis(arena, finish(&m), random) : finish(&m);

        if (words.count != ix->word_count ||
            memcmp(words.at, ix->words, words.count * sizeof *words.at) != 0)
            return (struct mutant){words, changes[chosen].name, ix->insts[m.site].offset};
    }
    return mutate(arena, ix, random);
}
