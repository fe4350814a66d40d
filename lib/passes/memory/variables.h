/* variables.h: the accesses to variables that promotion could not remove, and what is done with
 * them. */
#ifndef SPVMILL_PASSES_MEMORY_VARIABLES_H
#define SPVMILL_PASSES_MEMORY_VARIABLES_H

#include "ir/ir.h"

/* A load, a store, or an access chain. A variable's are in each function's preorder. */
struct variable_access {
    uint32_t inst;
    uint32_t calls; /* how many instructions before it may have called a function */
    uint32_t next;  /* 1 + a place in `accesses` */
    struct ir_function *function;
};

struct variable_uses {
    uint32_t variable;
    uint32_t first, last; /* 1 + a place in `accesses` */
    uint32_t load_count, store_count;
    bool escapes; /* it has some other use, or a volatile one */
};

/* Start it as {.ir = ir}, with the tags cleared. The tag of a variable, and of each chain into it,
 * is 1 + its place in `variables`. */
struct variable_scan {
    struct ir *ir;
    VEC(struct variable_uses) variables;
    VEC(struct variable_access) accesses;
    u32vec indirect; /* each OpCopyMemory, Modf and Frexp that was given one of the variables */
    uint32_t calls;
};

void scan_track(struct variable_scan *scan, uint32_t variable);
void scan_function(struct variable_scan *scan, struct ir_function *function);

/* Notes that the variables among a record's operands escape. */
void scan_escapes(struct variable_scan *scan, uint32_t record);

/* What an operand points into, or NULL. */
static inline struct variable_uses *scan_uses_of(const struct variable_scan *scan, uint32_t operand)
{
    return ir_is_value(operand) && ir_tag(scan->ir, operand)
               ? &scan->variables.at[ir_tag(scan->ir, operand) - 1]
               : NULL;
}

static inline const struct variable_access *scan_access(const struct variable_scan *scan,
                                                        uint32_t link)
{
    return link ? &scan->accesses.at[link - 1] : NULL;
}

#define EACH_ACCESS(access, scan, uses)                                                       \
    for (const struct variable_access *(access) = scan_access(scan, (uses)->first); (access); \
         (access) = scan_access(scan, (access)->next))

/* These take a variable that does not escape, and return whether they changed the code. */

/* If it can only ever hold one constant, makes that its initialiser and removes the stores. If a
 * local one is filled with other values, part by part, leaves one store and has it count as
 * escaping. */
bool make_table(const struct variable_scan *scan, struct variable_uses *uses);

/* Replaces the loads of known parts of a variable that has no stores. */
bool read_table(const struct variable_scan *scan, struct variable_uses *uses);

/* Has the reads of each local variable that is a copy go to the original. `looks_further` also
 * takes copies that are read in a loop before a write, and those gathered from several loads. */
bool propagate_copies(struct variable_scan *scan, struct ir_function *function, bool looks_further);

#endif
