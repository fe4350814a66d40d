/* expect.c: demands on one operand that a signature cannot express. */
#include "val/operations.h"
#include "val/phases.h"

bool val_operand_error(struct val *v, enum val_rule rule, uint32_t inst, uint32_t word,
                       const char *format, ...)
{
    struct text rest = {.arena = v->arena};
    va_list args;

    va_start(args, format);
    text_vprintf(&rest, format, args);
    va_end(args);
    return val_error(v, rule, inst, "%s of %s %s", val_operand_name(v, inst, word),
                     val_op_name(v, inst), text_string(&rest));
}

bool val_expect_constant(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t id = val_word(v, inst, word);

    return val_is_constant(v, id) ||
           val_operand_error(v, VAL_OPERAND_CONSTANT, inst, word,
                             "must be a constant, but %s is not", val_name(v, id));
}

bool val_expect_storages(struct val *v, enum val_rule rule, uint32_t inst, uint32_t word,
                         const uint32_t *storages)
{
    uint32_t storage = val_operand_type(v, inst, word)->storage;
    struct text names = {.arena = v->arena};

    for (const uint32_t *at = storages; *at != VAL_NONE; at++)
        if (*at == storage)
            return true;
    if (!val_expect(v, inst, word, TYPE_POINTER, 0, 0))
        return false;
    for (const uint32_t *at = storages; *at != VAL_NONE; at++) {
        if (at != storages)
            text_add(&names, at[1] == VAL_NONE ? " or " : ", ");
        text_add(&names, grammar_enumerant_name(KIND_StorageClass, *at));
    }
    return val_operand_error(v, rule, inst, word, "points into %s, but must point into %s",
                             grammar_enumerant_name(KIND_StorageClass, storage),
                             text_string(&names));
}

bool val_expect_declared_by(struct val *v, uint32_t inst, uint32_t word, uint32_t opcode)
{
    bool is_result = word == 1 && v->ix->insts[inst].type;
    const struct val_type *type = val_type_at(v, inst, word);

    return type->opcode == opcode ||
           val_operand_error(v, is_result ? VAL_RESULT_TYPE : VAL_OPERAND_TYPE, inst, word,
                             "must have an %s, not %s", grammar_op(opcode)->name,
                             val_name(v, type->id));
}

bool val_expect_defined_pointer(struct val *v, uint32_t inst, uint32_t word)
{
    uint32_t def = val_def(v, val_word(v, inst, word));

    return !(v->facts[def].sort & SORT_LOOSE_POINTER) ||
           val_operand_error(v, VAL_LOGICAL_POINTER, inst, word,
                             "cannot be a logical pointer that is made by %s", val_op_name(v, def));
}

void val_check_typed_pointers(struct val *v, uint32_t inst)
{
    for (uint32_t word = 1; word < val_word_count(v, inst); word++)
        if (index_kinds(v->ix, inst)[word] == KIND_IdRef &&
            val_operand_type(v, inst, word)->opcode == SpvOpTypeUntypedPointerKHR)
            val_expect_pointer(v, inst, word, false);
}
