/* mutate.c: seeded small changes to a module.
 *
 * A wholly random change mostly breaks the first rule that a validator tries. So most changes here
 * put like in the place of like, and rare opcodes are chosen as often as common ones.
 */
#include "support/mutate.h"

#include "base/bits.h"

struct mutator {
    struct arena *arena;
    const struct index *ix;
    struct random *random;
    struct mutant mutant; /* starts as a copy */
};

/* Whether an instruction is a candidate. `argument` means what each filter says. */
typedef bool inst_filter(const struct index *ix, uint32_t inst, uint32_t argument);
typedef bool kind_filter(uint32_t kind);

static uint32_t below(struct mutator *m, uint32_t limit)
{
    return random_below(m->random, limit);
}

static bool one_in(struct mutator *m, uint32_t n)
{
    return below(m, n) == 0;
}

/* Choosing */

static bool any_inst(const struct index *ix, uint32_t inst, uint32_t unused)
{
    (void)unused;
    return inst < ix->inst_count;
}

static bool has_opcode(const struct index *ix, uint32_t inst, uint32_t opcode)
{
    return ix->insts[inst].opcode == opcode;
}

static bool has_class(const struct index *ix, uint32_t inst, uint32_t op_class)
{
    return grammar_op(ix->insts[inst].opcode)->op_class == op_class;
}

static bool has_result(const struct index *ix, uint32_t inst, uint32_t unused)
{
    (void)unused;
    return ix->insts[inst].id != 0;
}

/* A type if `like` is a type; else a constant, or a value from shortly before `like`. */
static bool is_near(const struct index *ix, uint32_t inst, uint32_t like)
{
    uint32_t traits = grammar_op(ix->insts[inst].opcode)->traits;

    if (grammar_op(ix->insts[like].opcode)->traits & OP_TYPE)
        return traits & OP_TYPE && ix->insts[inst].id;
    return ix->insts[inst].type && (traits & OP_CONSTANT || like - inst < 24);
}

/* Any instruction that passes, with equal chances; 0 if none does. */
static uint32_t pick(struct mutator *m, inst_filter *filter, uint32_t argument)
{
    uint32_t chosen = 0, seen = 0;

    for (uint32_t inst = 1; inst < m->ix->inst_count; inst++)
        if (filter(m->ix, inst, argument) && one_in(m, ++seen))
            chosen = inst;
    return chosen;
}

/* Half of the time, every opcode of the module has the same chance. */
static uint32_t pick_varied(struct mutator *m, inst_filter *filter, uint32_t argument)
{
    uint64_t present[BITS_WORDS(UINT16_MAX + 1)] = {0};
    uint32_t chosen = 0, seen = 0;

    if (one_in(m, 2))
        return pick(m, filter, argument);
    for (uint32_t inst = 1; inst < m->ix->inst_count; inst++) {
        uint32_t opcode = m->ix->insts[inst].opcode;

        if (!bits_test(present, opcode) && filter(m->ix, inst, argument)) {
            bits_set(present, opcode);
            chosen = one_in(m, ++seen) ? opcode : chosen;
        }
    }
    return seen ? pick(m, has_opcode, chosen) : 0;
}

/* The place in the module of an operand of `inst`, or 0. */
static uint32_t pick_operand(struct mutator *m, uint32_t inst, kind_filter *filter)
{
    uint32_t chosen = 0, seen = 0;

    for (uint32_t n = 1; n < m->ix->insts[inst].word_count; n++)
        if (filter(index_kinds(m->ix, inst)[n]) && one_in(m, ++seen))
            chosen = m->ix->insts[inst].offset + n;
    return chosen;
}

/* The first enumerants are the common ones, so they are chosen more often. */
static const struct grammar_enumerant *pick_enumerant(struct mutator *m, uint32_t kind)
{
    uint32_t count = grammar_kinds[kind].enumerant_count;

    return &grammar_kinds[kind].enumerants[below(m, one_in(m, 3) ? count : min_u32(count, 48))];
}

static uint32_t pick_id(struct mutator *m)
{
    return m->ix->insts[pick_varied(m, has_result, 0)].id;
}

static uint32_t pick_literal(struct mutator *m, uint32_t old)
{
    static const uint32_t common[] = {0, 1, 2, 3, 4, 8, 12, 16, 32, 64, 255, 1u << 31, UINT32_MAX};

    switch (below(m, 6)) {
    case 0:
        return old + 1;
    case 1:
        return old - 1;
    case 2:
        return one_in(m, 2) ? old * 2 : old + 4;
    default:
        return RANDOM_PICK(m->random, common);
    }
}

/* Editing */

/* Puts `count` words in the place of `removed` words at `at`. */
static bool splice(struct mutator *m, uint32_t at, uint32_t removed, const uint32_t *words,
                   uint32_t count)
{
    u32vec old = m->mutant.words, *edited = &m->mutant.words;

    *edited = (u32vec){0};
    u32vec_append(m->arena, edited, old.at, at);
    u32vec_append(m->arena, edited, words, count);
    u32vec_append(m->arena, edited, old.at + at + removed, old.count - at - removed);
    m->mutant.word = at;
    return true;
}

static bool set_word(struct mutator *m, uint32_t at, uint32_t word)
{
    m->mutant.words.at[at] = word;
    m->mutant.word = at;
    return true;
}

static bool drop(struct mutator *m, uint32_t inst)
{
    return inst && splice(m, m->ix->insts[inst].offset, m->ix->insts[inst].word_count, NULL, 0);
}

/* `inst` is complete but for the length in its first word. */
static bool put_inst(struct mutator *m, uint32_t at, uint32_t removed, u32vec *inst)
{
    inst->at[0] = (inst->at[0] & SpvOpCodeMask) | inst->count << SpvWordCountShift;
    return splice(m, at, removed, inst->at, inst->count);
}

/* Adds an enumerant, and a plausible value for each of its parameters. */
static void push_enumerant(struct mutator *m, u32vec *inst, const struct grammar_enumerant *chosen)
{
    u32vec_push(m->arena, inst, chosen->value);
    for (const struct grammar_operand *p = &grammar_operands[chosen->parameters]; p->kind; p++) {
        uint32_t word = pick_literal(m, 1);

        if (p->kind == KIND_LiteralString)
            word = 'a';
        else if (kind_is_id(p->kind))
            word = one_in(m, 4) ? pick_id(m) : m->ix->insts[pick(m, has_opcode, SpvOpConstant)].id;
        else if (grammar_kinds[p->kind].enumerant_count)
            word = pick_enumerant(m, p->kind)->value;
        u32vec_push(m->arena, inst, word);
    }
}

static bool takes_ids(const struct grammar_enumerant *enumerant)
{
    return kind_is_id(grammar_operands[enumerant->parameters].kind);
}

/* The changes. Each returns false if it finds nothing to change. */

static bool is_used_id(uint32_t kind)
{
    return kind_is_id(kind) && kind != KIND_IdResult && kind != KIND_IdResultType;
}

static bool swap_id(struct mutator *m)
{
    uint32_t at = pick_operand(m, pick_varied(m, any_inst, 0), is_used_id);

    if (!at)
        return false;
    uint32_t old = index_def(m->ix, m->ix->words[at]);

    switch (below(m, 3)) {
    case 0:
        return set_word(m, at, pick_id(m));
    case 1:
        return set_word(m, at, m->ix->insts[pick(m, has_opcode, m->ix->insts[old].opcode)].id);
    default:
        return set_word(m, at, m->ix->insts[pick(m, is_near, old)].id);
    }
}

static bool swap_type(struct mutator *m)
{
    const struct index_inst *inst = &m->ix->insts[pick_varied(m, has_result, 0)];
    uint32_t old = index_def(m->ix, inst->type);

    if (!old)
        return false;
    uint32_t type =
        one_in(m, 2) ? pick(m, has_opcode, m->ix->insts[old].opcode) : pick_varied(m, is_near, old);

    return set_word(m, inst->offset + 1, m->ix->insts[type].id);
}

static bool swap_opcode(struct mutator *m)
{
    const struct index_inst *inst = &m->ix->insts[pick_varied(m, any_inst, 0)];
    const struct grammar_op *old = grammar_op(inst->opcode);
    bool same_class = !one_in(m, 3);
    uint32_t chosen = inst->opcode, seen = 0;

    /* One time in four, the vendors' opcodes take part. */
    for (uint32_t opcode = 0, limit = one_in(m, 4) ? OPCODE_LIMIT : 1024; opcode < limit;
         opcode++) {
        const struct grammar_op *op = grammar_op(opcode);
        bool fits = inst->word_count > op->plain_min && inst->word_count - 1 <= op->plain_max;

        if (op->name && op->has_type == old->has_type && op->has_result == old->has_result &&
            (same_class ? op->op_class == old->op_class : fits) && one_in(m, ++seen))
            chosen = opcode;
    }
    return set_word(m, inst->offset, (uint32_t)inst->word_count << SpvWordCountShift | chosen);
}

static bool is_enumerant(uint32_t kind)
{
    return grammar_kinds[kind].enumerant_count != 0;
}

static bool swap_enumerant(struct mutator *m)
{
    uint32_t inst = pick_varied(m, any_inst, 0);
    uint32_t at = pick_operand(m, inst, is_enumerant);

    if (!at)
        return false;
    uint32_t kind = m->ix->kinds[at], start = m->ix->insts[inst].offset;
    const struct grammar_enumerant *chosen = pick_enumerant(m, kind);

    if (grammar_kinds[kind].category == CATEGORY_BitEnum)
        return set_word(m, at, chosen->value ^ (one_in(m, 2) ? m->ix->words[at] : 0));
    if (kind != KIND_Decoration && kind != KIND_ExecutionMode)
        return set_word(m, at, chosen->value);
    u32vec words = {0};

    u32vec_append(m->arena, &words, m->ix->words + start, at - start);
    push_enumerant(m, &words, chosen);
    return put_inst(m, start, m->ix->insts[inst].word_count, &words);
}

static bool is_number(uint32_t kind)
{
    return kind == KIND_LiteralInteger || kind == KIND_LiteralContextDependentNumber ||
           kind == KIND_LiteralExtInstInteger || kind == KIND_LiteralSpecConstantOpInteger;
}

static bool swap_literal(struct mutator *m)
{
    uint32_t at = pick_operand(m, pick_varied(m, any_inst, 0), is_number);

    return at && set_word(m, at, pick_literal(m, m->ix->words[at]));
}

static bool drop_instruction(struct mutator *m)
{
    return drop(m, pick_varied(m, any_inst, 0));
}

/* The copy mostly gets a result id of its own. */
static bool double_instruction(struct mutator *m)
{
    uint32_t inst = pick_varied(m, any_inst, 0);
    const struct index_inst *old = &m->ix->insts[inst];
    uint32_t end = old->offset + old->word_count;

    splice(m, end, 0, index_words(m->ix, inst), old->word_count);
    if (old->id && !one_in(m, 8))
        m->mutant.words.at[end + 1 + grammar_op(old->opcode)->has_type] = m->mutant.words.at[3]++;
    return true;
}

static bool move_instruction(struct mutator *m)
{
    uint32_t inst = pick_varied(m, any_inst, 0);
    uint32_t before = one_in(m, 3) ? pick(m, any_inst, 0) : inst + below(m, 16) - 7;

    if (before == 0 || before >= m->ix->inst_count)
        return false;
    uint32_t count = m->ix->insts[inst].word_count;
    uint32_t at = m->ix->insts[before].offset - (before > inst ? count : 0);

    return drop(m, inst) && splice(m, at, 0, index_words(m->ix, inst), count);
}

static bool drop_capability(struct mutator *m)
{
    return drop(m, pick(m, has_opcode, one_in(m, 4) ? SpvOpExtension : SpvOpCapability));
}

static bool add_capability(struct mutator *m)
{
    uint32_t words[] = {2u << SpvWordCountShift | SpvOpCapability,
                        pick_enumerant(m, KIND_Capability)->value};

    return splice(m, SPIRV_HEADER_WORDS, 0, words, COUNT_OF(words));
}

static bool drop_decoration(struct mutator *m)
{
    return drop(m, pick_varied(m, has_class, CLASS_Annotation));
}

static bool add_decoration(struct mutator *m)
{
    const struct index *ix = m->ix;
    const struct grammar_enumerant *chosen = pick_enumerant(m, KIND_Decoration);
    uint32_t first_type = 1;
    u32vec words = {0};

    while (first_type < ix->inst_count && !has_class(ix, first_type, CLASS_Type_Declaration))
        first_type++;
    if (first_type == ix->inst_count)
        return false;
    if (one_in(m, 4)) {
        uint32_t type = pick(m, has_opcode, SpvOpTypeStruct);

        if (!type)
            return false;
        u32vec_push(m->arena, &words, SpvOpMemberDecorate);
        u32vec_push(m->arena, &words, ix->insts[type].id);
        u32vec_push(m->arena, &words, below(m, max_u32(ix->insts[type].word_count - 2u, 1)));
    } else {
        uint32_t target = one_in(m, 2) ? pick(m, has_opcode, SpvOpVariable) : 0;

        u32vec_push(m->arena, &words, takes_ids(chosen) ? SpvOpDecorateId : SpvOpDecorate);
        u32vec_push(m->arena, &words, target ? ix->insts[target].id : pick_id(m));
    }
    push_enumerant(m, &words, chosen);
    return put_inst(m, ix->insts[first_type].offset, 0, &words);
}

static bool drop_mode(struct mutator *m)
{
    return drop(m, pick(m, has_opcode, SpvOpExecutionMode));
}

static bool add_mode(struct mutator *m)
{
    const struct grammar_enumerant *chosen = pick_enumerant(m, KIND_ExecutionMode);
    uint32_t entry = pick(m, has_opcode, SpvOpEntryPoint), after = entry;
    u32vec words = {0};

    while (after < m->ix->inst_count && has_opcode(m->ix, after, SpvOpEntryPoint))
        after++;
    if (!entry || after == m->ix->inst_count)
        return false;
    u32vec_push(m->arena, &words, takes_ids(chosen) ? SpvOpExecutionModeId : SpvOpExecutionMode);
    u32vec_push(m->arena, &words, index_word(m->ix, entry, 2));
    push_enumerant(m, &words, chosen);
    return put_inst(m, m->ix->insts[after].offset, 0, &words);
}

static const struct {
    const char *name;
    bool (*apply)(struct mutator *m);
    uint32_t weight; /* higher for those that often find nothing */
} changes[] = {
    {"swap-id", swap_id, 8},
    {"swap-type", swap_type, 6},
    {"swap-opcode", swap_opcode, 4},
    {"swap-enumerant", swap_enumerant, 12},
    {"swap-literal", swap_literal, 10},
    {"drop-instruction", drop_instruction, 2},
    {"double-instruction", double_instruction, 2},
    {"move-instruction", move_instruction, 2},
    {"drop-capability", drop_capability, 1},
    {"add-capability", add_capability, 1},
    {"drop-decoration", drop_decoration, 2},
    {"add-decoration", add_decoration, 4},
    {"drop-mode", drop_mode, 1},
    {"add-mode", add_mode, 2},
};

struct mutant mutate(struct arena *arena, const struct index *ix, struct random *random)
{
    struct mutator m = {.arena = arena, .ix = ix, .random = random};
    const u32vec *words = &m.mutant.words;

    u32vec_append(arena, &m.mutant.words, ix->words, ix->word_count);
    for (;;) {
        uint32_t chosen = 0, total = 0;

        for (uint32_t n = 0; n < COUNT_OF(changes); n++) {
            total += changes[n].weight;
            chosen = below(&m, total) < changes[n].weight ? n : chosen;
        }
        m.mutant.change = changes[chosen].name;
        if (changes[chosen].apply(&m) &&
            (words->count != ix->word_count ||
             memcmp(words->at, ix->words, words->count * sizeof *words->at) != 0))
            return m.mutant;
    }
}
