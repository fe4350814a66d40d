/* build.h: making the code of checks: words, and the functions that hold what sites share. */
#ifndef SPVMILL_PASSES_INSTRUMENT_BUILD_H
#define SPVMILL_PASSES_INSTRUMENT_BUILD_H

#include "passes/transform/module.h"

#define INSTRUMENT_RULE "instrument"

/* New code goes in front of `before`. */
struct site {
    struct ir *ir;
    uint32_t before;
};

#define BUILD(at, op, type, ...) \
    ir_build((at).ir, (at).before, SpvOp##op, type, IR_ARGS(__VA_ARGS__))
#define BUILD_WORD(at, op, ...) BUILD(at, op, type_word((at).ir), __VA_ARGS__)
#define BUILD_TEST(at, op, ...) BUILD(at, op, type_bool((at).ir), __VA_ARGS__)

static inline uint32_t type_word(struct ir *ir)
{
    return type_int(ir, 32, false);
}

/* The type of an address. It adds the capability Int64. */
uint32_t type_address(struct ir *ir);

/* Appends the words that stand for a scalar, a vector or a physical pointer in a record. Returns
 * false for any other type. */
bool build_words(struct site at, uint32_t value, u32vec *words);

/* An integer as a word. One that is negative or does not fit is past the end of any array. */
uint32_t build_index(struct site at, uint32_t value);

/* Element `index` of the array that is member `member` of a storage buffer. */
uint32_t build_element_pointer(struct site at, uint32_t buffer, uint32_t member, uint32_t index);

/* The same for a load from a buffer that is one array. Past its end, that gives 0. */
uint32_t build_table_read(struct site at, uint32_t table, uint32_t index);

/* Names something new, unless the module has no names. `member` may be NO_MEMBER. */
void build_name(struct ir *ir, uint32_t value, uint32_t member, const char *name);

/* A new function. Its code grows at `at`, the end of its last block. */
struct helper {
    struct site at;
    struct ir_function *function;
    const uint32_t *params;
};

/* With no `param_types`, the parameters are words. */
struct helper helper_begin(struct ir *ir, const char *name, uint32_t result_type,
                           uint32_t param_count, const uint32_t *param_types);

/* Adds a block that runs only if `condition` holds. Returns its end. */
struct site helper_if(struct helper *h, uint32_t condition);

/* Returns the OpFunction. `result` is 0 for a function that has none. */
uint32_t helper_end(struct helper *h, uint32_t result);

/* The operands are the function and its arguments. */
uint32_t build_call(struct site at, uint32_t count, const uint32_t *operands);

/* Has `head`, which jumps to `then`, skip to `merge` unless `condition` holds. */
void build_selection(struct ir *ir, uint32_t head, uint32_t condition, uint32_t then,
                     uint32_t merge);

#endif
