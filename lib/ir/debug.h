/* debug.h: debug information, kept out of the way of the code.
 *
 * OpLine, DebugLine and DebugScope become an instruction's `location`. The other debug instructions
 * in a function (DebugDeclare, DebugValue) are notes: a circular list that hangs on the instruction
 * after them, and passes to the next when that goes. Nothing is alive because a note uses it, and a
 * note whose operand is gone or no longer reaches it is dropped on emission.
 */
#ifndef SPVMILL_IR_DEBUG_H
#define SPVMILL_IR_DEBUG_H

#include "ir/ir.h"

/* Instruction numbers, which the debug sets share as far as they have them. */
enum debug_instruction {
    DEBUG_INFO_NONE = 0,
    DEBUG_TYPE_ARRAY = 5,
    DEBUG_GLOBAL_VARIABLE = 18,
    DEBUG_SCOPE = 23,
    DEBUG_NO_SCOPE = 24,
    DEBUG_INLINED_AT = 25,
    DEBUG_DECLARE = 28,
    DEBUG_VALUE = 29,
    DEBUG_FUNCTION_DEFINITION = 101,
    DEBUG_LINE = 103,
    DEBUG_NO_LINE = 104,
};

/* An extended instruction's own operands start after its set and number. */
enum { EXT_SET, EXT_NUMBER, EXT_OPERANDS };

/* The variable of a DebugDeclare, and the value of a DebugValue. */
enum { NOTE_VALUE = EXT_OPERANDS + 1 };

static inline bool debug_is_set(enum ext_set set)
{
    return set == SET_DEBUG || set == SET_OPENCL_DEBUG || set == SET_SHADER_DEBUG;
}

static inline bool debug_is_instruction(const struct ir *ir, uint32_t value)
{
    return debug_is_set(ir_ext_set(ir, value));
}

/* The first note in front of an instruction, or 0; and the one after `note`, or 0. */
static inline uint32_t debug_first_note(const struct ir *ir, uint32_t inst)
{
    return ir->notes ? ir->notes[inst] : 0;
}

static inline uint32_t debug_next_note(const struct ir *ir, uint32_t inst, uint32_t note)
{
    return ir_next(ir, note) == ir->notes[inst] ? 0 : ir_next(ir, note);
}

/* Adds a note just in front of `inst`, after those that it has. */
void debug_add_note(struct ir *ir, uint32_t note, uint32_t inst);

/* Moves the notes of `from` in front of those of `to`. */
void debug_pass_notes(struct ir *ir, uint32_t from, uint32_t to);

/* Forgets a block's notes, as when its code comes to run whatever the condition was. */
void debug_drop_notes(struct ir *ir, uint32_t label);

/* A record for an instruction of the module's debug set. */
uint32_t debug_new(struct ir *ir, uint32_t number, uint32_t count, const uint32_t *args);

uint32_t debug_none(struct ir *ir);
uint32_t debug_add_location(struct ir *ir, struct ir_location location);

/* Marks code as inlined at one call. Start it as {.call = call}. */
struct debug_inlining {
    uint32_t call;
    uint32_t site;      /* the call's DebugInlinedAt */
    struct map renamed; /* locations, and chains of DebugInlinedAt */
};

/* Changes the locations of an instruction and of its notes. */
void debug_mark_inlined(struct ir *ir, struct debug_inlining *inlining, uint32_t inst);

struct debug_declare {
    uint32_t note, next;
};

/* The DebugDeclare notes of a function, by their variable. */
struct debug_variables {
    struct map first; /* 1 + a place in `declares` */
    VEC(struct debug_declare) declares;
};

void debug_find_variables(struct ir *ir, const struct ir_function *function,
                          struct debug_variables *variables);

/* Says, in front of `before`, that a variable which is being promoted now holds `value`. */
void debug_assign(struct ir *ir, const struct debug_variables *variables, uint32_t variable,
                  uint32_t value, uint32_t before);

/* Says that `part` now holds element n of a variable that is being split. */
void debug_split(struct ir *ir, struct debug_variables *variables, uint32_t variable, uint32_t n,
                 uint32_t part);

#endif
