/* draft.c: the edits that opportunities are made of. */
#include "reduce/draft.h"

#include "base/bits.h"

enum { SPARE = 64, HEADER_BOUND = 3 };

void draft_start(struct draft *d, struct arena *arena, const struct subject *s)
{
    const struct index *ix = &s->ix;

    *d = (struct draft){
        .arena = arena, .s = s, .cut_first = s->tail, .cut_end = s->tail, .bound = ix->bound};
    VEC_RESERVE(arena, &d->words, s->tail + SPARE);
    VEC_RESERVE(arena, &d->kinds, s->tail + SPARE);
    VEC_RESERVE(arena, &d->insts, ix->inst_count + SPARE);
    u32vec_append(arena, &d->words, ix->words, s->tail);
    memcpy(d->kinds.at, ix->kinds, s->tail);
    d->kinds.count = s->tail;
    d->insts.count = ix->inst_count;
    for (uint32_t inst = 0; inst < ix->inst_count; inst++)
        d->insts.at[inst] = (struct draft_inst){.offset = ix->insts[inst].offset,
                                                .previous = inst - 1,
                                                .next = inst + 1,
                                                .id = ix->insts[inst].id};
    d->insts.at[0].previous = ix->inst_count - 1;
    VEC_LAST(&d->insts).next = 0;
}

uint32_t draft_next(const struct draft *d, uint32_t inst)
{
    do
        inst = d->insts.at[inst].next;
    while (draft_is_gone(d, inst));
    return inst;
}

uint32_t draft_previous(const struct draft *d, uint32_t inst)
{
    do
        inst = d->insts.at[inst].previous;
    while (draft_is_gone(d, inst));
    return inst;
}

uint32_t draft_next_in_function(const struct draft *d, uint32_t inst)
{
    do {
        if (draft_opcode(d, inst) == SpvOpFunctionEnd)
            return 0;
        inst = d->insts.at[inst].next;
    } while (draft_is_gone(d, inst));
    return draft_opcode(d, inst) == SpvOpFunction ? 0 : inst;
}

uint32_t draft_next_in_block(const struct draft *d, uint32_t inst)
{
    uint32_t next = draft_next_in_function(d, inst), opcode = draft_opcode(d, next);

    return opcode == SpvOpLabel || opcode == SpvOpFunctionEnd ? 0 : next;
}

void draft_remove(struct draft *d, uint32_t inst)
{
    if (draft_is_gone(d, inst))
        return;
    if (draft_opcode(d, inst) == SpvOpFunction) {
        EACH_IN_FUNCTION (inner, d, inst)
            draft_drop(d, inner);
    } else if (draft_opcode(d, inst) == SpvOpLabel) {
        EACH_IN_BLOCK (inner, d, inst)
            draft_drop(d, inner);
    }
    draft_drop(d, inst);
}

uint32_t draft_resolve(struct draft *d, uint32_t id)
{
    uint32_t last = id;

    for (uint32_t next; (next = d->insts.at[draft_def(d, last)].substitute);)
        last = next;
    while (id != last) {
        struct draft_inst *link = &d->insts.at[draft_def(d, id)];

        id = link->substitute;
        link->substitute = last;
    }
    return last;
}

bool draft_substitute(struct draft *d, uint32_t inst, uint32_t id)
{
    id = draft_resolve(d, id);
    if (!inst || draft_def(d, id) == inst)
        return false;
    d->insts.at[inst].substitute = id;
    draft_drop(d, inst);
    return true;
}

void draft_reshape(struct draft *d, uint32_t inst)
{
    d->insts.at[d->s->function[inst]].reshaped = true;
}

void draft_cut(struct draft *d, uint32_t inst, uint32_t n, uint32_t count)
{
    uint32_t word_count = draft_word_count(d, inst), *words = draft_words(d, inst);
    uint8_t *kinds = d->kinds.at + d->insts.at[inst].offset;

    if (n >= word_count)
        return;
    count = min_u32(count, word_count - n);
    memmove(words + n, words + n + count, (word_count - n - count) * sizeof *words);
    memmove(kinds + n, kinds + n + count, word_count - n - count);
    words[0] -= count << SpvWordCountShift;
}

/* Returns the offset of the new words. */
static uint32_t spell(struct draft *d, struct spelling spelling)
{
    const struct grammar_op *op = grammar_op(spelling.opcode);
    uint32_t offset = d->words.count;

    u32vec_push(d->arena, &d->words,
                (spelling.operand_count + 1) << SpvWordCountShift | spelling.opcode);
    u32vec_append(d->arena, &d->words, spelling.operands, spelling.operand_count);
    VEC_PUSH(d->arena, &d->kinds, KIND_NONE);
    for (uint32_t i = 0; i < spelling.operand_count; i++)
        VEC_PUSH(d->arena, &d->kinds,
                 op->has_result && i == op->has_type                   ? KIND_IdResult
                 : i + spelling.literal_count < spelling.operand_count ? KIND_IdRef
                                                                       : KIND_LiteralInteger);
    return offset;
}

void draft_rewrite(struct draft *d, uint32_t inst, struct spelling spelling)
{
    d->insts.at[inst].offset = spell(d, spelling);
}

static void link_before(struct draft *d, uint32_t first, uint32_t last, uint32_t before)
{
    struct draft_inst *insts = d->insts.at;

    insts[first].previous = insts[before].previous;
    insts[insts[before].previous].next = first;
    insts[last].next = before;
    insts[before].previous = last;
}

void draft_move(struct draft *d, uint32_t first, uint32_t last, uint32_t before)
{
    struct draft_inst *insts = d->insts.at;

    insts[insts[first].previous].next = insts[last].next;
    insts[insts[last].next].previous = insts[first].previous;
    link_before(d, first, last, before);
}

/* Makes an instruction of the words at `offset`, and returns its id. */
static uint32_t add(struct draft *d, uint32_t before, uint32_t offset)
{
    const struct grammar_op *op = grammar_op(d->words.at[offset] & SpvOpCodeMask);
    uint32_t inst = d->insts.count, id = op->has_result ? d->s->next_id + d->new_defs.count : 0;

    VEC_PUSH(d->arena, &d->insts, (struct draft_inst){.offset = offset, .id = id});
    link_before(d, inst, inst, before);
    if (id) {
        d->words.at[offset + 1 + op->has_type] = id;
        u32vec_push(d->arena, &d->new_defs, inst);
    }
    return id;
}

uint32_t draft_insert(struct draft *d, uint32_t before, struct spelling spelling)
{
    return add(d, before, spell(d, spelling));
}

uint32_t draft_declare(struct draft *d, struct spelling spelling)
{
    const struct index *ix = &d->s->ix;
    uint32_t offset = spell(d, spelling);
    uint64_t key = declaration_key(d->words.at + offset);
    uint32_t inst = map_get(&d->declared, key);

    if (!inst)
        inst = map_get(&d->s->declarations, key);
    if (inst && !draft_is_gone(d, inst))
        return d->insts.at[inst].id;
    *map_put(d->arena, &d->declared, key) = d->insts.count;
    return add(d, ix->first_code % ix->inst_count, offset);
}

uint32_t draft_undef(struct draft *d, uint32_t type_id)
{
    return draft_declare(d, SPELL(SpvOpUndef, 0, draft_resolve(d, type_id), 0));
}

static bool put(uint32_t *out, size_t *count, size_t room, const uint32_t *words, size_t more)
{
    if (more > room - *count)
        return false;
    memcpy(out + *count, words, more * sizeof *words);
    *count += more;
    return true;
}

size_t draft_emit(const struct draft *d, uint32_t *out, size_t room)
{
    const struct subject *s = d->s;
    const uint32_t *words = s->module.words;
    uint32_t bound = d->bound;
    size_t count = 0;
    bool fits = put(out, &count, room, words, s->tail ? SPIRV_HEADER_WORDS : 0);

    EACH_LIVE (inst, d) {
        fits &= put(out, &count, room, draft_words(d, inst), draft_word_count(d, inst));
        if (inst >= s->ix.inst_count && s->bound_holds)
            bound = max_u32(bound, d->insts.at[inst].id + 1);
    }
    fits &= put(out, &count, room, words + s->tail, d->cut_first - s->tail);
    fits &= put(out, &count, room, words + d->cut_end, s->module.word_count - d->cut_end);
    if (fits && s->tail)
        out[HEADER_BOUND] = bound;
    return fits ? count : SIZE_MAX;
}
