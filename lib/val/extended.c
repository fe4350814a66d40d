/* extended.c: imports, and what the signatures of GLSL.std.450 and OpenCL.std leave open. */
#include <stdlib.h>

#include "val/operations.h"

/* The word of an extended instruction's first operand. */
enum { X = 5 };

unsigned long val_set_version(const struct val *v, uint32_t import_id)
{
    const char *digits = index_string(v->ix, val_def(v, import_id), 2) +
                         strlen(grammar_sets[index_ext_set(v->ix, import_id)].import);

    return digits[strspn(digits, "0123456789")] ? 0 : strtoul(digits, NULL, 10);
}

void val_check_import(struct val *v, uint32_t inst)
{
    enum ext_set set = index_ext_set(v->ix, val_id(v, inst));

    if (grammar_set_is_nonsemantic(set) && v->minor < 6 &&
        !val_has_extension(v, EXT_SPV_KHR_non_semantic_info))
        val_error(v, VAL_IMPORT_NON_SEMANTIC, inst,
                  "before SPIR-V 1.6, importing %s needs the extension SPV_KHR_non_semantic_info",
                  index_string(v->ix, inst, 2));
    if (set == SET_SHADER_DEBUG && val_set_version(v, val_id(v, inst)) < 100)
        val_error(v, VAL_SET_VERSION, inst, "%s must end in a version of 100 or more",
                  index_string(v->ix, inst, 2));
}

/* Framing lets a non-semantic instruction have any number of operands. */
void val_check_required_operands(struct val *v, uint32_t inst)
{
    enum ext_set set = index_ext_set(v->ix, val_word(v, inst, 3));
    const struct grammar_operand *operand =
        &grammar_operands[grammar_ext_op(set, val_word(v, inst, 4))->operands];

    for (uint32_t word = X; operand->kind != KIND_NONE && operand->quantifier == ONE;
         word++, operand++) {
        if (word == val_word_count(v, inst)) {
            val_error(v, VAL_EXT_OPERAND_COUNT, inst, "%s lacks its operand %s",
                      val_op_name(v, inst), grammar_operand_names[operand->name]);
            return;
        }
    }
}

void val_check_forward_references(struct val *v, uint32_t inst)
{
    if (!grammar_set_is_nonsemantic(index_ext_set(v->ix, val_word(v, inst, 3)))) {
        val_error(v, VAL_EXT_FORWARD, inst, "only a non-semantic instruction can refer forward");
        return;
    }
    for (uint32_t word = X; word < val_word_count(v, inst); word++)
        if (val_def(v, val_word(v, inst, word)) >= inst)
            return;
    val_error(v, VAL_EXT_FORWARD, inst,
              "OpExtInstWithForwardRefsKHR must name an id that is defined later; use OpExtInst");
}

void val_check_debug_printf(struct val *v, uint32_t inst)
{
    if (val_def_opcode(v, val_word(v, inst, X)) != SpvOpString)
        val_operand_error(v, VAL_DEBUG_OPERAND, inst, X, "must be an OpString");
}

/* GLSL.std.450 */

void val_check_square(struct val *v, uint32_t inst)
{
    const struct val_type *matrix = val_operand_type(v, inst, X);

    if (val_element(v, matrix)->count != matrix->count)
        val_operand_error(v, VAL_OPERAND_TYPE, inst, X, "has type %s, which is not square",
                          val_name(v, matrix->id));
}

static bool is_exponent(const struct val *v, const struct val_type *type, const struct val_type *x)
{
    return val_type_is(type, TYPE_INTS, 0, x->count) &&
           (type->width == 32 ||
            (type->width == 16 && val_has_extension(v, EXT_SPV_AMD_gpu_shader_int16)));
}

void val_check_frexp(struct val *v, uint32_t inst)
{
    const struct val_type *pointer = val_operand_type(v, inst, X + 1);

    if (!is_exponent(v, val_element(v, pointer), val_result_type(v, inst)))
        val_operand_error(v, VAL_OPERAND_TYPE, inst, X + 1,
                          "must point to a 32-bit integer for each component of x");
}

void val_check_split_struct(struct val *v, uint32_t inst)
{
    const struct val_type *result = val_result_type(v, inst), *x = val_operand_type(v, inst, X);
    const struct val_type *second = val_member(v, result, 1);
    bool modf = val_word(v, inst, 4) == GLSLstd450ModfStruct;

    if (val_member(v, result, 0) != x || (modf ? second != x : !is_exponent(v, second, x)))
        val_operand_error(v, VAL_RESULT_TYPE, inst, 1, "must be a struct of %s and %s, unlike %s",
                          val_name(v, x->id), modf ? "the same again" : "as many 32-bit integers",
                          val_name(v, result->id));
}

void val_check_interpolate(struct val *v, uint32_t inst)
{
    uint32_t def = val_def(v, val_word(v, inst, X));
    /* Front ends for HLSL pass the loaded value, and legalization removes the load. */
    uint32_t pointer = val_relaxed(v, RELAX_BEFORE_LEGALIZATION) && val_opcode(v, def) == SpvOpLoad
                           ? val_word(v, def, 3)
                           : val_word(v, inst, X);
    const struct val_type *type = val_type_of(v, pointer);
    const struct val_type *result = val_result_type(v, inst);

    if (val_relaxed(v, RELAX_INTERPOLANT) &&
        (type == result || (type->is & TYPE_POINTER && type->element == result->id)))
        return;
    if (type->storage != SpvStorageClassInput || type->element != result->id)
        val_operand_error(v, VAL_INTERPOLANT, inst, X, "has type %s, but must point to %s in Input",
                          val_name(v, type->id), val_name(v, val_result_type(v, inst)->id));
}

void val_check_reserved(struct val *v, uint32_t inst)
{
    val_error(v, VAL_RESERVED, inst, "%s is reserved, and cannot be used", val_op_name(v, inst));
}

/* OpenCL.std */

static const uint32_t writable[] = {SpvStorageClassGeneric, SpvStorageClassCrossWorkgroup,
                                    SpvStorageClassWorkgroup, SpvStorageClassFunction, VAL_NONE};
static const uint32_t readable[] = {SpvStorageClassUniformConstant, SpvStorageClassGeneric,
                                    SpvStorageClassCrossWorkgroup,  SpvStorageClassWorkgroup,
                                    SpvStorageClassFunction,        VAL_NONE};

void val_check_out_pointer(struct val *v, uint32_t inst)
{
    val_expect_storages(v, VAL_POINTER_STORAGE, inst, val_word_count(v, inst) - 1, writable);
}

bool val_expect_size(struct val *v, uint32_t inst, uint32_t word)
{
    if (v->addressing != SpvAddressingModelPhysical32 &&
        v->addressing != SpvAddressingModelPhysical64 &&
        v->addressing != SpvAddressingModelPhysicalStorageBuffer64)
        return val_operand_error(v, VAL_SIZE_ADDRESSING, inst, word,
                                 "is a size_t, which needs a physical addressing model");
    return val_expect(v, inst, word, TYPE_INT,
                      v->addressing == SpvAddressingModelPhysical32 ? 32 : 64, 0);
}

void val_check_vload(struct val *v, uint32_t inst)
{
    uint32_t count = val_result_type(v, inst)->count;

    if (val_expect_size(v, inst, X) &&
        val_expect_storages(v, VAL_POINTER_STORAGE, inst, X + 1, readable) &&
        val_word_count(v, inst) > X + 2 && val_word(v, inst, X + 2) != count)
        val_operand_error(v, VAL_RESULT_TYPE, inst, X + 2,
                          "is %u, but the result has %u components", val_word(v, inst, X + 2),
                          count);
}

void val_check_vstore(struct val *v, uint32_t inst)
{
    if (val_expect_size(v, inst, X + 1))
        val_expect_storages(v, VAL_POINTER_STORAGE, inst, X + 2, writable);
}

void val_check_global_prefetch(struct val *v, uint32_t inst)
{
    if (val_expect_size(v, inst, X + 1))
        val_expect_storage(v, inst, X, SpvStorageClassCrossWorkgroup);
}

void val_check_printf(struct val *v, uint32_t inst)
{
    static const uint32_t constant[] = {SpvStorageClassUniformConstant, VAL_NONE};
    const struct val_type *type = val_element(v, val_operand_type(v, inst, X));
    bool relaxed = val_has_extension(v, EXT_SPV_EXT_relaxed_printf_string_address_space);

    if (val_expect_storages(v, VAL_POINTER_STORAGE, inst, X, relaxed ? readable : constant) &&
        type->is &&
        !val_type_is(type->is & TYPE_ARRAY ? val_element(v, type) : type, TYPE_INT, 8, 0))
        val_operand_error(v, VAL_OPERAND_TYPE, inst, X, "must point to 8-bit integers, not to %s",
                          val_name(v, type->id));
}

void val_check_upsample(struct val *v, uint32_t inst)
{
    val_expect(v, inst, X, TYPE_INTS, val_result_type(v, inst)->width / 2, 0);
}
