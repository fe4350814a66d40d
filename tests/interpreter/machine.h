/* machine.h: the interpreter's state.
 *
 * Every value is a row of lanes. Shaders do not recurse, so each result has a fixed place among an
 * invocation's registers, and each variable one in memory. A buffer has a lane for each word.
 * A pointer is one lane: an address, undefined if an index was out of bounds.
 */
#ifndef SPVMILL_TESTS_INTERPRETER_MACHINE_H
#define SPVMILL_TESTS_INTERPRETER_MACHINE_H

#include "base/text.h"
#include "interpreter/evaluate.h"
#include "interpreter/interpret.h"
#include "spirv/index.h"

struct part {
    const struct type *type;
    uint32_t lane, word; /* where it starts in a value, and in a buffer */
};

struct type {
    struct shape shape; /* of a scalar, vector or matrix; of a struct, its first member's */
    uint32_t lane_count;
    uint32_t *words; /* of each lane in a buffer */
    uint32_t part_count;
    struct part *parts;
    const struct type *pointee; /* NULL for an untyped pointer */
    bool in_buffer;             /* of a pointer: its pointee has an explicit layout */
};

/* What is known of each instruction. */
struct slot {
    const struct type *type; /* the type that it declares, or its result's */
    uint32_t lane;           /* where its result is among the registers */
};

struct invocation {
    uint32_t index;
    struct lane *registers;
    uint32_t next;  /* instruction */
    uint32_t block; /* the id of the current block */
    u32vec calls;   /* for each, the OpFunctionCall and its block */
    bool done, demoted;
};

struct machine {
    struct arena *arena;
    struct index ix;
    struct shader_state *state;
    struct slot *slots;
    struct map decorations; /* 1 + the first operand, by map_key(id, decoration | member << 16) */
    uint32_t register_count;
    VEC(struct lane) memory; /* starts with the buffers */
    VEC(struct lane) phis;   /* values on their way into a block */
    VEC(struct invocation) invocations;
    struct invocation *current;
    uint32_t inst;   /* the one being executed */
    uint32_t output; /* the Output variable's id, or 0 */
    jmp_buf stop;
    const char *fault;
};

PRINTF_LIKE(2) _Noreturn void machine_fault(struct machine *m, const char *format, ...);

/* Reads the declarations, and readies each invocation at the entry point. */
void machine_load(struct machine *m, spvmill_module module);

/* Computes an instruction that is a function of its operands, which start at word `first`. */
void machine_compute(struct machine *m, uint32_t opcode, uint32_t first);

/* Copies between a value of a type and where the pointer with this id points. */
void machine_read(struct machine *m, uint32_t pointer, const struct type *type, struct lane *value);
void machine_write(struct machine *m, uint32_t pointer, const struct type *type,
                   const struct lane *value);

/* Gives the variable being executed its initialiser, or makes it undefined. */
void machine_start_variable(struct machine *m);

static inline uint32_t word_at(const struct machine *m, uint32_t n)
{
    return index_word(&m->ix, m->inst, n);
}

static inline uint32_t word_count(const struct machine *m)
{
    return m->ix.insts[m->inst].word_count;
}

static inline const struct type *type_of(const struct machine *m, uint32_t id)
{
    return m->slots[index_def(&m->ix, id)].type;
}

static inline struct lane *value_of(const struct machine *m, uint32_t id)
{
    return m->current->registers + m->slots[index_def(&m->ix, id)].lane;
}

static inline void copy_value(const struct machine *m, struct lane *to, uint32_t id)
{
    memcpy(to, value_of(m, id), type_of(m, id)->lane_count * sizeof *to);
}

#endif
