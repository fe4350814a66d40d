/* words.c: the finders that work on words as they stand, and so on modules however broken. */
#include "reduce/finders.h"

enum { SHORT_STRING_WORDS = 2 };

/* The words that are in no whole instruction. A chunk of them is one stretch. */

static void list_stray_words(const struct subject *s, opportunity_list *found)
{
    for (uint32_t word = s->tail; word < s->module.word_count; word++)
        offer(s, found, 0, word, 0);
}

static void cut_word(struct draft *d, struct opportunity o)
{
    if (d->cut_first == d->cut_end)
        d->cut_first = o.which;
    d->cut_end = o.which + 1;
}

const struct finder find_stray_words = {.find = list_stray_words, .apply = cut_word};

static bool is_scaffolding(uint32_t opcode)
{
    return opcode == SpvOpFunction || opcode == SpvOpFunctionEnd || opcode == SpvOpLabel ||
           opcode == SpvOpEntryPoint || opcode_is_merge(opcode) || opcode_is_setting(opcode) ||
           opcode_has(opcode, OP_TERMINATOR);
}

/* Once a module breaks a rule of structure the validator looks no further, and would not see an id
 * lose its definition, or a function its end. Other validators would. */
static void list_instructions(const struct subject *s, opportunity_list *found)
{
    if (s->valid)
        return;
    bool *named = ARENA_ZERO(s->arena, bool, s->ix.inst_count);
    for (uint32_t word = 0; word < s->tail; word++) {
        if (kind_is_use(s->ix.kinds[word]))
            named[index_def(&s->ix, s->ix.words[word])] = true;
    }
    EACH_INST (inst, s) {
        if (!named[inst] && !(s->masked && is_scaffolding(subject_opcode(s, inst))))
            offer(s, found, inst, 0, 0);
    }
}

static void drop_instruction(struct draft *d, struct opportunity o)
{
    draft_drop(d, o.inst);
}

const struct finder find_any_instructions = {.find = list_instructions, .apply = drop_instruction};

/* The first string of an instruction, unless it names a set or an extension. */
static void list_strings(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        const uint8_t *kinds = index_kinds(&s->ix, inst);
        uint32_t word_count = s->ix.insts[inst].word_count, first = 1, length = 1;

        while (first < word_count && kinds[first] != KIND_LiteralString)
            first++;
        while (first + length < word_count && kinds[first + length] == KIND_MORE)
            length++;
        if (length > SHORT_STRING_WORDS &&
            grammar_op(subject_opcode(s, inst))->op_class != CLASS_Extension)
            offer(s, found, inst, first, length);
    }
}

static void shorten_string(struct draft *d, struct opportunity o)
{
    draft_cut(d, o.inst, o.which + 1, o.id - 1);
    memcpy(draft_words(d, o.inst) + o.which, "s\0\0", sizeof(uint32_t));
}

const struct finder find_strings = {.find = list_strings, .apply = shorten_string};

/* Ids from 1 up, in the order in which they first appear. */

static void list_module(const struct subject *s, opportunity_list *found)
{
    offer(s, found, 0, 0, 0);
}

static void renumber(struct draft *d, struct opportunity o)
{
    (void)o;
    d->bound = 1;
    for (uint32_t word = 0; word < d->words.count; word++) {
        if (!kind_is_id(d->kinds.at[word]))
            continue;
        uint32_t *id = map_put(d->arena, &d->marks, d->words.at[word]);
        if (!*id)
            *id = d->bound++;
        d->words.at[word] = *id;
    }
}

const struct finder find_numbering = {.find = list_module, .apply = renumber};

/* Near the limit on ids, the other passes would have none for what they add. */
static void list_crowded_module(const struct subject *s, opportunity_list *found)
{
    if (s->next_id > SPIRV_MAX_ID_BOUND / 2)
        list_module(s, found);
}

const struct finder find_crowded_numbering = {.find = list_crowded_module, .apply = renumber};
