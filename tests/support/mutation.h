/* mutation.h: a change to a module's code in the making, for the files behind mutate_code.
 *
 * Instructions are those of the original's index. Nothing here may take the original as valid.
 */
#ifndef SPVMILL_TESTS_SUPPORT_MUTATION_H
#define SPVMILL_TESTS_SUPPORT_MUTATION_H

#include "base/bits.h"
#include "support/mutate.h"

struct mutation {
    struct arena *arena;
    const struct index *ix;
    struct random *random;
    uint32_t *words; /* a copy of the original's, to change in place */
    u32vec *added;   /* by instruction, the words in front of it; one more for the end */
    bool *dropped;   /* by instruction */
    bool changes_edges;

    /* The site: an instruction of a block, after its phis and variables, and at most `body_end`,
     * which is its merge instruction or its terminator. */
    const struct index_function *function;
    uint32_t label, site, body_end;
};

/* Returns false if it does not fit the site. */
typedef bool code_change(struct mutation *m);

/* mutate_values.c */
code_change change_operand, compute_operand, repeat_instruction, outline;
/* mutate_flow.c */
code_change add_selection, add_loop, add_exit, add_edge, move_edge, move_block;

#define WORDS_OF(...) (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

/* Each takes an opcode and its operands. ADD puts the instruction in front of `inst`. COMPUTE does
 * so with a new result id, which goes after the type, and returns it. DECLARE does that for a type
 * or a constant, unless the module has it. */
#define ADD(m, inst, ...) mutation_add(m, inst, WORDS_OF(__VA_ARGS__))
#define COMPUTE(m, inst, ...) mutation_compute(m, inst, WORDS_OF(__VA_ARGS__))
#define DECLARE(m, ...) mutation_declare(m, WORDS_OF(__VA_ARGS__))

void mutation_add(struct mutation *m, uint32_t inst, const uint32_t *words, uint32_t count);
uint32_t mutation_compute(struct mutation *m, uint32_t inst, const uint32_t *words, uint32_t count);
uint32_t mutation_declare(struct mutation *m, const uint32_t *words, uint32_t count);

/* A value of this type that is likely to be available at the site. */
uint32_t mutation_value(struct mutation *m, uint32_t type);

/* A bool, which may be computed in front of the site. */
uint32_t mutation_condition(struct mutation *m);

/* Has the function's instructions from `first` up to `end` use another id. */
void mutation_replace(struct mutation *m, uint32_t first, uint32_t end, uint32_t old, uint32_t id);

/* Whether a phi can have this type under any capabilities. */
bool mutation_is_data(const struct mutation *m, uint32_t type);

static inline uint32_t mutation_new_id(struct mutation *m)
{
    return m->words[3]++;
}

static inline uint32_t *mutation_words(struct mutation *m, uint32_t inst)
{
    return m->words + m->ix->insts[inst].offset;
}

static inline uint32_t mutation_opcode_of(const struct mutation *m, uint32_t id)
{
    return m->ix->insts[index_def(m->ix, id)].opcode;
}

#endif
