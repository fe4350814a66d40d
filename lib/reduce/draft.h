/* draft.h: a fresh copy of the subject, which opportunities edit on its way to being a candidate.
 *
 * Instructions keep the subject's numbers, and new ones get higher ones. They form a ring through
 * number 0, in which those that are gone stay. An edit need not leave the module whole:
 * draft_mend sees to what named a removed instruction, and to the phis and blocks of a function
 * whose branches have changed.
 */
#ifndef SPVMILL_REDUCE_DRAFT_H
#define SPVMILL_REDUCE_DRAFT_H

#include "reduce/subject.h"

struct draft_inst {
    uint32_t offset, previous, next;
    uint32_t id;
    uint32_t substitute; /* of one that is gone: the id that its users get instead, or 0 */
    bool gone;
    bool pinned;   /* it is not swept */
    bool reshaped; /* of an OpFunction: its branches have changed */
};

/* Which instructions are dropped for having no use. */
enum sweep {
    SWEEP_NEW,     /* only those that the draft added */
    SWEEP_ORPHANS, /* also those that have lost their last use */
    SWEEP_ALL,
};

struct draft {
    struct arena *arena;
    const struct subject *s;
    u32vec words;       /* the subject's, then those of new and rewritten instructions */
    VEC(uint8_t) kinds; /* of each word */
    VEC(struct draft_inst) insts;
    u32vec new_defs;             /* by id, from the subject's next_id on */
    struct map declared;         /* the new declarations, by declaration_key */
    struct map marks;            /* the pass's own */
    uint32_t cut_first, cut_end; /* words of the subject's tail that are left out */
    uint32_t bound;
};

/* An instruction to be made. The last `literal_count` operands are not ids. */
struct spelling {
    uint32_t opcode;
    const uint32_t *operands;
    uint32_t operand_count, literal_count;
};

#define SPELL(opcode, literal_count, ...)                       \
    ((struct spelling){opcode, (const uint32_t[]){__VA_ARGS__}, \
                       COUNT_OF(((const uint32_t[]){__VA_ARGS__})), literal_count})
#define SPELL_BARE(opcode) ((struct spelling){opcode, NULL, 0, 0})

void draft_start(struct draft *d, struct arena *arena, const struct subject *s);

/* The pointer lasts until an instruction is added or rewritten. */
static inline uint32_t *draft_words(const struct draft *d, uint32_t inst)
{
    return d->words.at + d->insts.at[inst].offset;
}

static inline uint32_t draft_opcode(const struct draft *d, uint32_t inst)
{
    return inst ? draft_words(d, inst)[0] & SpvOpCodeMask : SpvOpNop;
}

static inline uint32_t draft_word_count(const struct draft *d, uint32_t inst)
{
    return inst ? draft_words(d, inst)[0] >> SpvWordCountShift : 0;
}

/* 0 if the instruction is shorter. */
static inline uint32_t draft_word(const struct draft *d, uint32_t inst, uint32_t n)
{
    return n < draft_word_count(d, inst) ? draft_words(d, inst)[n] : 0;
}

static inline bool draft_is_use(const struct draft *d, uint32_t inst, uint32_t n)
{
    return kind_is_use(d->kinds.at[d->insts.at[inst].offset + n]);
}

static inline bool draft_is_gone(const struct draft *d, uint32_t inst)
{
    return d->insts.at[inst].gone;
}

static inline uint32_t draft_def(const struct draft *d, uint32_t id)
{
    uint32_t def = index_def(&d->s->ix, id), place = id - d->s->next_id;

    return !def && place < d->new_defs.count ? d->new_defs.at[place] : def;
}

/* The nearest instruction that is not gone, or 0. */
uint32_t draft_next(const struct draft *d, uint32_t inst);
uint32_t draft_previous(const struct draft *d, uint32_t inst);

/* The same, but 0 at the end of the function; of the block. */
uint32_t draft_next_in_function(const struct draft *d, uint32_t inst);
uint32_t draft_next_in_block(const struct draft *d, uint32_t inst);

#define EACH_LIVE(inst, d) \
    for (uint32_t inst = draft_next(d, 0); inst; (inst) = draft_next(d, inst))
#define EACH_IN_FUNCTION(inst, d, function)                         \
    for (uint32_t inst = draft_next_in_function(d, function); inst; \
         (inst) = draft_next_in_function(d, inst))
#define EACH_IN_BLOCK(inst, d, label) \
    for (uint32_t inst = draft_next_in_block(d, label); inst; (inst) = draft_next_in_block(d, inst))
#define EACH_USE(n, d, inst)                                     \
    for (uint32_t n = 1; (n) < draft_word_count(d, inst); (n)++) \
        if (draft_is_use(d, inst, n))

/* Removes this one instruction. */
static inline void draft_drop(struct draft *d, uint32_t inst)
{
    d->insts.at[inst].gone = inst != 0;
}

/* The same, but a function or a label takes its contents with it. */
void draft_remove(struct draft *d, uint32_t inst);

/* Drops an instruction and gives its users `id`. False, with no change, if that makes a cycle. */
bool draft_substitute(struct draft *d, uint32_t inst, uint32_t id);

/* What stands for `id` after all substitutions. */
uint32_t draft_resolve(struct draft *d, uint32_t id);

/* Notes that the branches have changed in the function that holds one of the subject's. */
void draft_reshape(struct draft *d, uint32_t inst);

/* Removes `count` words of an instruction from word n on, or as many as it has. */
void draft_cut(struct draft *d, uint32_t inst, uint32_t n, uint32_t count);

void draft_rewrite(struct draft *d, uint32_t inst, struct spelling spelling);

/* Adds an instruction before another. If it has a result, that operand is given as 0 and becomes a
 * new id, which is returned. */
uint32_t draft_insert(struct draft *d, uint32_t before, struct spelling spelling);

/* The id of an equal declaration, which is added after the others if there is none. */
uint32_t draft_declare(struct draft *d, struct spelling spelling);
uint32_t draft_undef(struct draft *d, uint32_t type_id);

/* Moves the instructions from `first` to `last` before one that is not among them. */
void draft_move(struct draft *d, uint32_t first, uint32_t last, uint32_t before);

/* See mend.c. */
void draft_mend(struct draft *d, enum sweep sweep);

/* Writes the module, and returns its word count; or SIZE_MAX if it is more than `room`. */
size_t draft_emit(const struct draft *d, uint32_t *out, size_t room);

#endif
