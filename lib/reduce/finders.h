/* finders.h: what a reduction pass is, and the finders that the table in passes.c lists. */
#ifndef SPVMILL_REDUCE_FINDERS_H
#define SPVMILL_REDUCE_FINDERS_H

#include "reduce/draft.h"

/* One small step. `inst` is the instruction that it changes; the rest is the finder's own. */
struct opportunity {
    uint32_t inst, which, id;
};

typedef VEC(struct opportunity) opportunity_list;

static inline void offer(const struct subject *s, opportunity_list *found, uint32_t inst,
                         uint32_t which, uint32_t id)
{
    if (subject_may_change(s, inst))
        VEC_PUSH(s->arena, found, (struct opportunity){inst, which, id});
}

/* The terminator that leaves the function of `inst` with the least ado. */
static inline struct spelling shortest_exit(const struct subject *s, uint32_t inst)
{
    bool is_void = subject_opcode(s, subject_operand(s, s->function[inst], 1)) == SpvOpTypeVoid;

    return SPELL_BARE(is_void ? SpvOpReturn : SpvOpUnreachable);
}

struct finder {
    /* One of these two: with `wants`, each instruction that it holds for is an opportunity. */
    bool (*wants)(const struct subject *s, uint32_t inst);
    void (*find)(const struct subject *s, opportunity_list *found);

    /* It is not called if an earlier opportunity has removed `inst`, and does nothing if one has
     * disabled it in another way. NULL removes `inst`. */
    void (*apply)(struct draft *d, struct opportunity o);
    void (*finish)(struct draft *d); /* after a chunk, or NULL */
};

enum reduction_trait {
    REDUCTION_GLOBAL = 1 << 0, /* it reaches beyond one function */
    REDUCTION_RAW = 1 << 1,    /* its drafts are not mended */
    REDUCTION_COARSE = 1 << 2, /* a chunk is what stays, so only halves are worth a try */
    REDUCTION_FINE = 1 << 3,   /* it and the later passes wait while the module is large */
    REDUCTION_LAST = 1 << 4,   /* it runs once, at the end */
    REDUCTION_BOLD = 1 << 5,   /* it often makes faults, so it is not for a masked subject */
    REDUCTION_SAFE = 1 << 6,   /* it keeps a valid module valid, where the others only try */
};

struct reduction_pass {
    const char *name;
    const struct finder *finder;
    enum level needs;
    enum sweep sweep;
    unsigned traits; /* enum reduction_trait */
};

/* In the order of their turns. */
extern const struct reduction_pass reduction_passes[];
extern const size_t reduction_pass_count;

opportunity_list reduction_find(const struct reduction_pass *pass, const struct subject *s);

/* Applies some of what was found, in order, and mends the draft. */
void reduction_apply(const struct reduction_pass *pass, struct draft *d,
                     const struct opportunity *chunk, uint32_t count);

/* removal.c */
extern const struct finder find_debug_info, find_decorations, find_entry_points, find_statements,
    find_unused, find_declarations, find_slices;

/* capabilities.c */
extern const struct finder find_capabilities;

/* functions.c */
extern const struct finder find_functions, find_bodies, find_parameters, find_calls;

/* flow.c */
extern const struct finder find_constructs, find_conditionals, find_simple_conditionals,
    find_selections, find_loops, find_cases, find_exits, find_blocks, find_block_pairs;

/* Whether it is a terminator after a merge instruction; and what makes it go straight there. */
bool ends_header(const struct subject *s, uint32_t inst);
void skip_construct(struct draft *d, struct opportunity o);

/* operands.c */
extern const struct finder find_undef_operands, find_constant_operands, find_dominating_operands,
    find_pointer_operands, find_bypasses, find_optional_operands, find_listed_operands;

/* types.c */
extern const struct finder find_members, find_simpler_types;

/* words.c */
extern const struct finder find_stray_words, find_any_instructions, find_strings, find_numbering,
    find_crowded_numbering;

#endif
