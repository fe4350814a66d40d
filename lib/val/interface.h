/* interface.h: what the rules about decorations, entry points and environments share.
 *
 * They run in phase 5. None walks a type: what they ask of one is summed up in its marks.
 */
#ifndef SPVMILL_VAL_INTERFACE_H
#define SPVMILL_VAL_INTERFACE_H

#include "val/phases.h"

enum val_mark {
    /* Of a struct itself */
    MARK_BLOCK = 1 << 0,
    MARK_BUFFER_BLOCK = 1 << 1,
    MARK_MEMBER_BUILT_IN = 1 << 2,
    MARK_MEMBER_INVARIANT = 1 << 3,
    MARK_MEMBER_OFFSET = 1 << 4,
    /* Of a type or anything that it holds, not through pointers */
    MARK_HOLDS_BLOCK = 1 << 5,
    MARK_HOLDS_LAYOUT = 1 << 6,
    MARK_HOLDS_LOCATION = 1 << 7,
    MARK_HOLDS_DESCRIPTOR = 1 << 8,

    MARK_ANY_BLOCK = MARK_BLOCK | MARK_BUFFER_BLOCK,
    MARK_INHERITED =
        MARK_HOLDS_BLOCK | MARK_HOLDS_LAYOUT | MARK_HOLDS_LOCATION | MARK_HOLDS_DESCRIPTOR,
};

static inline uint32_t val_type_place(const struct val *v, const struct val_type *type)
{
    return (uint32_t)(type - v->types);
}

static inline uint32_t val_marks(const struct val *v, const struct val_type *type)
{
    return v->type_marks[val_type_place(v, type)];
}

/* The storage class of a pointer value, or VAL_NONE. */
static inline uint32_t val_storage_of(const struct val *v, uint32_t inst)
{
    return val_result_type(v, inst)->storage;
}

static inline bool val_is_input_or_output(uint32_t storage)
{
    return storage == SpvStorageClassInput || storage == SpvStorageClassOutput;
}

/* Whether an entry point that uses this global variable must list it. */
static inline bool val_must_be_listed(const struct val *v, uint32_t inst)
{
    return v->minor >= 4 || val_is_input_or_output(val_storage_of(v, inst));
}

/* Whether there may be several push constant variables, and this is their storage class. */
static inline bool val_has_banks(const struct val *v, uint32_t storage)
{
    return storage == SpvStorageClassPushConstant && val_has(v, SpvCapabilityPushConstantBanksNV);
}

/* Whether it holds push constants, and an entry point may use no other variable that does. */
static inline bool val_is_sole_push_constant(const struct val *v, uint32_t inst)
{
    uint32_t storage = val_storage_of(v, inst);

    return v->vulkan && storage == SpvStorageClassPushConstant && !val_has_banks(v, storage);
}

/* The type under at most one level of arrays. */
static inline const struct val_type *val_strip_array(const struct val *v,
                                                     const struct val_type *type)
{
    return type->is & TYPE_ARRAYS ? val_element(v, type) : type;
}

/* The first decoration of this kind on the result of an instruction, or NULL. */
static inline const struct val_decoration *val_decorated(const struct val *v, uint32_t inst,
                                                         uint32_t kind)
{
    const struct val_decoration *decoration = v->facts[inst].decorations;

    while (decoration && decoration->kind != kind)
        decoration = decoration->next;
    return decoration;
}

/* Whether a target got this decoration from a group. */
static inline bool val_is_from_group(const struct val *v, const struct val_decoration *decoration)
{
    return val_def(v, val_word(v, decoration->inst, 1)) != decoration->target;
}

/* The id of a variable's initializer, or 0. */
static inline uint32_t val_initializer(const struct val *v, uint32_t inst)
{
    return val_word(v, inst, val_opcode(v, inst) == SpvOpVariable ? 4 : 5);
}

static inline const char *val_inst_name(struct val *v, uint32_t inst)
{
    return val_name(v, val_id(v, inst));
}

static inline const char *val_decoration_name(uint32_t kind)
{
    return grammar_enumerant_name(KIND_Decoration, kind);
}

/* "%v", or "member 2 of %Block". */
const char *val_target_name(struct val *v, const struct val_decoration *decoration);

/* The type of what a decoration is on: the member, what the pointer points to, or the value. */
const struct val_type *val_target_type(const struct val *v,
                                       const struct val_decoration *decoration);

/* Checks a mask of FP Fast Math Mode. */
void val_fast_math_flags(struct val *v, uint32_t inst, uint32_t flags);

/* The steps, in the order in which interface.c runs them. */
void val_environment(struct val *v);
void val_annotations(struct val *v);
void val_decoration_rules(struct val *v);
void val_resources(struct val *v);
void val_modes(struct val *v);
void val_entry_points(struct val *v);
void val_built_ins(struct val *v);     /* Vulkan only */
void val_block_layouts(struct val *v); /* Vulkan only */

/* For val_entry_points, under Vulkan. `variables` are the entry point's inputs and outputs. */
struct val_slots;
struct val_slots *val_slots_create(struct val *v);
void val_locations(struct val *v, struct val_slots *slots, const struct val_entry *entry,
                   const u32vec *variables);
void val_listed_built_ins(struct val *v, const struct val_entry *entry, const u32vec *variables);

#endif
