/* table.h: finding an instruction by its content, for interning and for value numbering.
 *
 * Two instructions are equal if their opcode, type, decorations and operands are, and the operands
 * must already be resolved. Those of a commutative instruction match in either order.
 */
#ifndef SPVMILL_IR_TABLE_H
#define SPVMILL_IR_TABLE_H

#include "ir/ir.h"

void ir_table_init(struct ir_table *table, struct arena *arena, uint32_t expected_count);

/* Where the value that equals `value` is kept; it holds `value` itself if there was none. The
 * caller may store another equal value there, until the next look-up. */
uint32_t *ir_table_put(const struct ir *ir, struct ir_table *table, struct arena *arena,
                       uint32_t value);

struct ir_user {
    uint32_t value;
    uint32_t sum;  /* of its opcode and operands */
    uint32_t next; /* 1 + a place in `users`, or 0 */
};

/* A table for the instructions of a function. It is in ir->scratch and in the tags. */
struct ir_local_table {
    VEC(struct ir_user) users;
    struct ir_table rest; /* those with no local operand, or whose list was full */
};

/* Clears the tags. */
void ir_local_table_init(struct ir *ir, struct ir_local_table *table, uint32_t expected_count);

/* As ir_table_put, but it resolves the operands. */
uint32_t *ir_table_put_local(struct ir *ir, struct ir_local_table *table, uint32_t value);

/* The one declaration that equals `fresh`. If that is an older one and `fresh` is the newest
 * record, the record is given back. */
uint32_t ir_intern(struct ir *ir, uint32_t fresh);

/* The same for a type or constant that is in use, which is replaced if an equal one is older. */
uint32_t ir_intern_declaration(struct ir *ir, uint32_t value);

/* Makes equal types and constants one again, after a pass has changed some in place or has replaced
 * what they are made of. A struct that the pass has replaced is followed too. Costs a walk of all
 * the records. */
void ir_intern_again(struct ir *ir);

/* Whether equal declarations with this opcode are one value. */
static inline bool ir_is_interned(uint32_t op)
{
    uint32_t traits = grammar_traits[op];

    return op == SpvOpUndef || (traits & (OP_TYPE | OP_CONSTANT) && op != SpvOpTypeStruct &&
                                !(traits & OP_SPECIALIZED));
}

#endif
