/* reflection.c: NonSemantic.ClspvReflection, which tells a runtime how to call a kernel. */
#include <NonSemanticClspvReflection.h>

#include "val/operations.h"

enum { FIRST_OPERAND = 5, KERNEL_DETAILS_VERSION = 5 };

/* The version that brought an instruction. */
static uint32_t first_version(uint32_t number)
{
    static const uint32_t last_of_version[] = {24, 25, 33, 35, 40, 41};
    uint32_t version = 1;

    while (version <= COUNT_OF(last_of_version) && number > last_of_version[version - 1])
        version++;
    return version;
}

static bool expect_sibling(struct val *v, uint32_t inst, uint32_t word, uint32_t number)
{
    uint32_t def = val_def(v, val_word(v, inst, word));

    return (val_opcode(v, def) == SpvOpExtInst && val_word(v, def, 3) == val_word(v, inst, 3) &&
            val_word(v, def, 4) == number) ||
           val_operand_error(v, VAL_REFLECTION_OPERAND, inst, word,
                             "must be a %s instruction of the same import",
                             grammar_ext_op(SET_CLSPV, number)->name);
}

/* The place in v->kernels for 1 + the entry point with this function and name. */
static uint32_t *kernel_named(struct val *v, uint32_t function, const char *name)
{
    uint64_t hash = hash_mix(0, function);

    for (const char *c = name; *c; c++)
        hash = hash_mix(hash, (unsigned char)*c);
    for (;; hash++) {
        uint32_t *place = map_put(v->arena, &v->kernels, hash);

        if (!*place || (v->entries.at[*place - 1].id == function &&
                        strcmp(v->entries.at[*place - 1].name, name) == 0))
            return place;
    }
}

static bool check_kernel(struct val *v, uint32_t inst)
{
    const char *name = index_string(v->ix, val_def(v, val_word(v, inst, FIRST_OPERAND + 1)), 2);
    uint32_t function = val_word(v, inst, FIRST_OPERAND);

    for (uint32_t e = v->kernels.count ? 0 : v->entries.count; e > 0; e--)
        *kernel_named(v, v->entries.at[e - 1].id, v->entries.at[e - 1].name) = e;
    uint32_t found = *kernel_named(v, function, name);
    uint32_t place = found ? v->entries.at[found - 1].function : 0;

    return (place && v->functions[place - 1].models == MODEL_COMPUTE) ||
           val_error(v, VAL_REFLECTION_KERNEL, inst,
                     "%s must be a GLCompute entry point with the name \"%s\"",
                     val_name(v, function), name);
}

static bool is_named(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names;
}

/* The grammar's name for an operand tells what it must be. */
static bool check_operand(struct val *v, uint32_t inst, uint32_t word, const char *name)
{
    static const char *const strings[] = {"Name", "Type Name",    "Attributes",
                                          "Data", "FormatString", NULL};
    uint32_t id = val_word(v, inst, word);
    const struct val_type *type = val_type_of(v, id);

    if (word == FIRST_OPERAND && val_word(v, inst, 4) == NonSemanticClspvReflectionKernel)
        return check_kernel(v, inst);
    if (is_named(name, (const char *const[]){"Kernel", "Decl", NULL}))
        return expect_sibling(v, inst, word, NonSemanticClspvReflectionKernel);
    if (strcmp(name, "ArgInfo") == 0)
        return expect_sibling(v, inst, word, NonSemanticClspvReflectionArgumentInfo);
    if (strcmp(name, "Variable") == 0)
        return true;
    if (is_named(name, strings))
        return val_def_opcode(v, id) == SpvOpString ||
               val_operand_error(v, VAL_REFLECTION_OPERAND, inst, word, "must be an OpString");
    return (val_def_opcode(v, id) == SpvOpConstant && val_type_is(type, TYPE_INT, 32, 0) &&
            !type->is_signed) ||
           val_operand_error(v, VAL_REFLECTION_OPERAND, inst, word,
                             "must be an OpConstant of a 32-bit unsigned integer");
}

void val_check_reflection(struct val *v, uint32_t inst)
{
    uint32_t number = val_word(v, inst, 4);
    const struct grammar_operand *operand =
        &grammar_operands[grammar_ext_op(SET_CLSPV, number)->operands];
    unsigned long version = val_set_version(v, val_word(v, inst, 3));
    uint32_t needed =
        number == NonSemanticClspvReflectionKernel && val_word_count(v, inst) > FIRST_OPERAND + 2
            ? KERNEL_DETAILS_VERSION
            : first_version(number);

    if (version < needed || version > NonSemanticClspvReflectionRevision) {
        val_error(v, VAL_SET_VERSION, inst,
                  "this %s needs a version of its set from %u to %d, but the import is of %s",
                  val_op_name(v, inst), needed, NonSemanticClspvReflectionRevision,
                  index_string(v->ix, val_def(v, val_word(v, inst, 3)), 2));
        return;
    }
    for (uint32_t word = FIRST_OPERAND;
         word < val_word_count(v, inst) && operand->kind != KIND_NONE;
         word++, operand += operand->quantifier != ANY_NUMBER)
        if (!check_operand(v, inst, word, grammar_operand_names[operand->name]))
            return;
}
