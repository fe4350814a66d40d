/* printf.c: turns each DebugPrintf into a call that writes a record of its format and its values.
 *
 * Keeps: the CFG, and the strings. The instruction set goes, so that any device takes the module.
 * Cost:  O(code); nothing for a module that does not import the set.
 */
#include "ir/debug.h"
#include "passes/instrument/instrument.h"
#include "passes/strip.h"

enum { DEBUG_PRINTF = 1 };

static bool is_printf(enum ext_set set)
{
    return set == SET_PRINTF;
}

/* A string is known by the id that it has in the input. */
static void replace_printf(struct instrument *t, uint32_t inst)
{
    struct ir *ir = t->ir;
    u32vec call = {0};

    u32vec_append(ir->scratch, &call,
                  (uint32_t[]){0, constant_uint(ir, instrument_origin(ir, inst))}, 2);
    for (uint32_t n = EXT_OPERANDS; n < ir_count(ir, inst); n++) {
        uint32_t value = ir_arg(ir, inst, n);

        if (ir_op(ir, value) == SpvOpString && value < ir->source->inst_count)
            u32vec_push(ir->scratch, &call, constant_uint(ir, ir->source->insts[value].id));
        else if (!build_words((struct site){ir, inst}, value, &call))
            ir_refuse(ir, INSTRUMENT_RULE,
                      "argument %u of a printf is not a scalar, a vector or a physical pointer",
                      n - EXT_OPERANDS);
    }
    uint32_t payload_words = call.count - 2;
    if (payload_words > MOST_PAYLOAD_WORDS)
        ir_refuse(ir, INSTRUMENT_RULE, "the values of a printf take %u words, and %d is the most",
                  payload_words - 1, MOST_PAYLOAD_WORDS - 1);
    call.at[0] = instrument_writer(t, payload_words);
    build_call((struct site){ir, inst}, call.count, call.at);
}

static void replace_in_function(struct instrument *t, const struct ir_function *function)
{
    struct ir *ir = t->ir;

    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            if (ir_ext_set(ir, inst) != SET_PRINTF)
                continue;
            if (ir_literal(ir, inst, EXT_NUMBER) == DEBUG_PRINTF && instrument_enter(t, function))
                replace_printf(t, inst);
            ir_remove(ir, inst);
        }
    }
}

bool pass_instrument_printf(struct ir *ir, const struct pass_call *call)
{
    bool imports = false;

    VEC_EACH (import, &ir->sections[SECTION_IMPORTS])
        imports |= is_printf(module_ext_set(ir, import));
    if (!imports)
        return false;

    struct instrument t = instrument_begin(ir, call, "printf", BINDING_PRINTF);
    for (uint32_t n = 0, count = ir->functions.count; n < count; n++)
        replace_in_function(&t, ir->functions.at[n]);
    instrument_end(&t);
    module_drop_ext_sets(ir, is_printf);
    strip_unused_nonsemantic_extension(ir);
    return true;
}
