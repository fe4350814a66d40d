/* view.h: a valid module as the measures of effects see it, whatever its ids are. */
#ifndef SPVMILL_TESTS_FLAGS_VIEW_H
#define SPVMILL_TESTS_FLAGS_VIEW_H

#include "spirv/index.h"
#include "spvmill.h"

struct view {
    struct arena *arena;
    struct index ix;
    uint64_t *meanings; /* by instruction, once they are asked for */
};

struct view *view_create(struct arena *arena, spvmill_module module);

#define VIEW_EACH(inst, v) for (uint32_t inst = 1; (inst) < (v)->ix.inst_count; (inst)++)

static inline uint32_t view_op(const struct view *v, uint32_t inst)
{
    return v->ix.insts[inst].opcode;
}

static inline uint32_t view_word(const struct view *v, uint32_t inst, uint32_t n)
{
    return index_word(&v->ix, inst, n);
}

/* The instruction that defines the id at word n. */
static inline uint32_t view_operand(const struct view *v, uint32_t inst, uint32_t n)
{
    return index_def(&v->ix, view_word(v, inst, n));
}

static inline uint32_t view_type(const struct view *v, uint32_t inst)
{
    return index_def(&v->ix, v->ix.insts[inst].type);
}

/* The type that the pointer `inst` points to, or 0. */
uint32_t view_pointee(const struct view *v, uint32_t inst);

bool view_is_access_chain(const struct view *v, uint32_t inst);

/* What a pointer starts from, past access chains and copies. */
uint32_t view_root(const struct view *v, uint32_t inst);

/* Names, source text, lines, and the instructions of the debug sets. */
bool view_is_debug(const struct view *v, uint32_t inst);

/* In a function, and neither debug information nor an OpUndef, which may stand anywhere. */
bool view_is_code(const struct view *v, uint32_t inst);

/* A hash of an instruction, and of the declarations that it refers to. Of an operand that is code,
 * only the opcode counts. Decorations do not count. */
uint64_t view_meaning(struct view *v, uint32_t inst);

#endif
