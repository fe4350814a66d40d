/* module.h: the edits to a module's declarations that transforming passes share. */
#ifndef SPVMILL_PASSES_TRANSFORM_MODULE_H
#define SPVMILL_PASSES_TRANSFORM_MODULE_H

#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/table.h"

/* Each instruction in the blocks of the module. `break` and `continue` concern one block. */
#define EACH_CODE(ir, inst)                           \
    IR_EACH_FUNCTION (ir, inst##_function)            \
        IR_EACH_BLOCK (inst##_label, inst##_function) \
            IR_EACH_INST (ir, inst, inst##_label)

/* Has EACH_CODE meet every value before its users, phis aside, and no dead block. */
void module_order_blocks(struct ir *ir);

/* These return whether they changed anything. */
bool module_add_capability(struct ir *ir, uint32_t capability);
bool module_add_extension(struct ir *ir, const char *name);
bool module_drop_extension(struct ir *ir, const char *name);

/* The set that an import names, or that an extended instruction is of. */
static inline enum ext_set module_ext_set(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpExtInstImport ? (enum ext_set) * ir_aux(ir, value)
                                                  : ir_ext_set(ir, value);
}

/* Removes the imports of some sets, and their instructions outside the functions. */
bool module_drop_ext_sets(struct ir *ir, bool (*goes)(enum ext_set set));

/* Takes what was removed off a section's list. Returns whether there was any. */
bool module_unlist_dead(struct ir *ir, enum ir_section section);

/* Removes the decorations of these kinds from everything, members included. */
bool module_drop_decorations(struct ir *ir, uint32_t kind_count, const uint32_t *kinds);

/* Changes the number in a decoration that the value has. */
void module_set_decoration(struct ir *ir, uint32_t value, uint32_t kind, uint32_t number);

/* Whether any entry point has this execution mode. */
bool module_has_mode(const struct ir *ir, uint32_t mode);

/* The functions that an entry point can reach, itself first, in scratch memory. */
u32vec module_reach(struct ir *ir, uint32_t entry);

/* Makes an OpCopyMemory an OpStore of a new load, which is returned. Both get memory operands.
 * Refuses, under `rule`, a copy that must stay. */
uint32_t module_split_copy(struct ir *ir, const char *rule, uint32_t copy);

/* The names in a module. */
struct names {
    struct map records; /* by target and member */
};

struct names names_find(struct ir *ir);

/* NULL if there is none. `member` may be NO_MEMBER. */
const char *names_get(const struct ir *ir, const struct names *names, uint32_t value,
                      uint32_t member);

/* Returns the record. `member` may be NO_MEMBER. */
uint32_t names_add(struct ir *ir, uint32_t value, uint32_t member, const char *name);

/* Gives `heir` the name of `value`, if it has one, with a suffix. */
void names_derive(struct ir *ir, struct names *names, uint32_t value, uint32_t heir,
                  const char *suffix);

/* For messages: a variable's name, or else its location or binding. */
const char *names_describe(struct ir *ir, uint32_t variable);

/* The global variables that take the place of others. A zeroed one is empty. */
struct heirs {
    struct map places; /* by the old variable: 1 + a place in `lists` */
    VEC(u32vec) lists;
};

/* A new global variable with the storage class and decorations of `variable`. */
uint32_t heirs_add(struct ir *ir, struct heirs *heirs, uint32_t variable, uint32_t pointee);

/* Has the entry points list the heirs in place of the variables that were removed. Refuses the
 * module under `rule` if anything else outside the functions names one of those. */
void heirs_enter(struct ir *ir, const char *rule, const struct heirs *heirs);

static inline uint32_t pointee_of(const struct ir *ir, uint32_t pointer)
{
    return type_pointee(ir, ir_type(ir, pointer));
}

static inline bool type_is_array(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeArray || ir_op(ir, type) == SpvOpTypeRuntimeArray;
}

static inline uint32_t type_without_arrays(const struct ir *ir, uint32_t type)
{
    while (type_is_array(ir, type))
        type = ir_arg(ir, type, 0);
    return type;
}

static inline uint32_t type_array(struct ir *ir, uint32_t element, uint32_t length)
{
    uint32_t count = constant_uint(ir, length);

    return ir_intern(ir, ir_new(ir, SpvOpTypeArray, 0, IR_ARGS(element, count)));
}

/* Has a variable hold another type. */
static inline void variable_retype(struct ir *ir, uint32_t variable, uint32_t pointee)
{
    uint32_t type = type_pointer(ir, ir_literal(ir, variable, 0), pointee);

    ir_at(ir, variable)->type = type;
}

static inline bool is_descriptor(const struct ir *ir, uint32_t value)
{
    return ir_is_variable(ir, value) && decor_find(ir, value, NO_MEMBER, SpvDecorationBinding) &&
           decor_find(ir, value, NO_MEMBER, SpvDecorationDescriptorSet);
}

/* The first operand of an instruction that has a tag, or 0. */
static inline uint32_t first_tagged_operand(const struct ir *ir, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(ir, inst); i++)
        if (ir_tag(ir, ir_value_or_none(ir_arg(ir, inst, i))))
            return ir_arg(ir, inst, i);
    return 0;
}

/* Refuses the module, because a pass cannot follow a variable into an instruction. */
_Noreturn void refuse_use(struct ir *ir, const char *rule, uint32_t variable, uint32_t user);

#endif
