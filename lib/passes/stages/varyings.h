/* varyings.h: a module's inputs or outputs, the components that they take, and which are read.
 *
 * A slot is one 32-bit component: 4 * location + component. A set of slots is a mask for each
 * location. Patch variables count in the same locations as the others, which can only keep more.
 * All memory is scratch memory.
 */
#ifndef SPVMILL_PASSES_STAGES_VARYINGS_H
#define SPVMILL_PASSES_STAGES_VARYINGS_H

#include "passes/transform/module.h"

enum { LOCATION_COUNT = SPVMILL_LOCATION_COUNT, ALL_COMPONENTS = 0xF };
#define NO_BUILT_IN UINT32_MAX

/* What a pointer leads to in a varying, or what a value was loaded from. */
struct part {
    uint32_t varying; /* a place in `list` */
    uint32_t type;    /* without the array of vertices */
    uint32_t slot;
    uint32_t built_in;
    bool is_arrayed; /* the index of a vertex or primitive is still to come */
    bool is_vague;   /* it is somewhere in `type`, and further indexes say no more */
};

struct varying {
    uint32_t variable;
    struct part whole;
    bool is_listed, is_only_for_vertex, is_fragment_input; /* by entry points */
    bool is_shared;                                        /* between invocations */
    bool is_patch;
    bool is_built_in; /* or a block of them */
    bool is_placed;   /* its slots or built-ins are known */

    /* varyings_trace's */
    bool is_read;
    bool escapes; /* something other than a load, a store or a copy has a pointer into it */
    uint8_t read[LOCATION_COUNT];
    u32vec built_ins; /* that are read */
};

struct varyings {
    struct ir *ir;
    VEC(struct varying) list;
    VEC(struct part) parts;
    VEC(struct shape *) shapes;
    struct map shape_places;   /* by type: 1 + a place in `shapes` */
    struct map built_ins_read; /* by varying and built-in */
};

/* Finds the variables of a storage class. It takes the IR's tags. */
struct varyings varyings_find(struct ir *ir, uint32_t storage_class);

/* Finds what each pointer into them leads to, and what is read. */
void varyings_trace(struct varyings *v);

/* NULL if the operand is not a varying or, after tracing, derived from one. */
static inline const struct part *part_of_value(const struct varyings *v, uint32_t operand)
{
    uint32_t tag = ir_tag(v->ir, ir_value_or_none(operand));

    return tag ? &v->parts.at[tag - 1] : NULL;
}

static inline struct varying *varying_of_value(const struct varyings *v, uint32_t operand)
{
    return part_of_value(v, operand) ? &v->list.at[part_of_value(v, operand)->varying] : NULL;
}

/* The index may be NOT_AN_INDEX. */
struct part part_element(struct varyings *v, struct part part, uint32_t index);

/* These are for a part of a varying that is placed. Built-ins have no slots. */
void part_add_slots(struct varyings *v, struct part part, uint8_t *slots);
bool part_meets(struct varyings *v, struct part part, const uint8_t *slots);

/* How many locations a value of this type takes; 0 if that is not known, or is too many. */
uint32_t varyings_locations(struct varyings *v, uint32_t type);

/* An array with the length of another, which may be specialised or unknown. */
static inline uint32_t type_array_like(struct ir *ir, uint32_t array, uint32_t element)
{
    uint32_t fresh = ir_copy(ir, array);

    ir_set_arg(ir, fresh, 0, element);
    return ir_intern(ir, fresh);
}

/* Whether transform feedback records any of it. */
bool varying_is_captured(struct ir *ir, const struct varying *varying);

#endif
