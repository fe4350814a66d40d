/* cooperative_matrices.c: cooperative matrix types, and the instructions that only they have. */
#include "val/operations.h"
#include "val/phases.h"

/* The operands of a matrix type, each as val_known gives it. */
struct shape {
    uint32_t scope, rows, columns, use;
};

/* The values of CooperativeMatrixUse and CooperativeMatrixLayout, which older headers lack. */
enum { USE_A, USE_B, USE_ACCUMULATOR };
enum { ROW_MAJOR, COLUMN_MAJOR, ROW_BLOCKED = 4202, COLUMN_BLOCKED };

static struct shape shape_of(const struct val *v, const struct val_type *type)
{
    return (struct shape){val_known_operand(v, type->inst, 3), val_known_operand(v, type->inst, 4),
                          val_known_operand(v, type->inst, 5), val_known_operand(v, type->inst, 6)};
}

static bool expect_khr(struct val *v, uint32_t inst, uint32_t word)
{
    return val_expect_declared_by(v, inst, word, SpvOpTypeCooperativeMatrixKHR);
}

static bool expect_use(struct val *v, uint32_t inst, uint32_t word, uint32_t use)
{
    static const char *const names[] = {"MatrixAKHR", "MatrixBKHR", "MatrixAccumulatorKHR"};
    const struct val_type *type = val_type_at(v, inst, word);

    return !known_to_differ(shape_of(v, type).use, use) ||
           val_operand_error(v, VAL_COOPERATIVE_USE, inst, word, "must have the Use %s, unlike %s",
                             names[use], val_name(v, type->id));
}

static bool expect_equal(struct val *v, uint32_t inst, const char *what, uint32_t a, uint32_t b)
{
    return !known_to_differ(a, b) ||
           val_error(v, VAL_COOPERATIVE_SHAPE, inst, "the matrices of %s disagree on %s: %u and %u",
                     val_op_name(v, inst), what, a, b);
}

/* Types */

static void check_workgroup_size(struct val *v, uint32_t inst, const struct val_entry *entry)
{
    uint32_t by_id = val_entry_mode(v, entry, SpvExecutionModeLocalSizeId);

    if (!by_id && !val_entry_mode(v, entry, SpvExecutionModeLocalSize))
        val_error(v, VAL_COOPERATIVE_WORKGROUP_SIZE, inst,
                  "a matrix of scope Workgroup needs LocalSize or LocalSizeId on %s",
                  val_name(v, entry->id));
    for (uint32_t word = 3; word < val_word_count(v, by_id); word++)
        if (val_def(v, val_word(v, by_id, word)) > inst)
            val_error(v, VAL_COOPERATIVE_WORKGROUP_SIZE, inst,
                      "a matrix type of scope Workgroup must follow %s, of the workgroup's size",
                      val_name(v, val_word(v, by_id, word)));
}

static bool check_encoding(struct val *v, uint32_t inst, const struct val_type *component)
{
    uint32_t capability = component->width == 8 ? SpvCapabilityFloat8CooperativeMatrixEXT
                                                : SpvCapabilityBFloat16CooperativeMatrixKHR;

    return !component->encoded || val_has(v, capability) ||
           val_error(v, VAL_NEEDS_CAPABILITY, inst, "a matrix of %s needs the capability %s",
                     val_name(v, component->id),
                     grammar_enumerant_name(KIND_Capability, capability));
}

void val_check_matrix_type(struct val *v, uint32_t inst)
{
    const struct val_type *component = val_type(v, val_word(v, inst, 2));
    uint32_t scope = val_known_operand(v, inst, 3);

    if (!(component->is & TYPE_NUMBER)) {
        val_operand_error(v, VAL_OPERAND_TYPE, inst, 2, "must be a numerical scalar type");
        return;
    }
    if (!check_encoding(v, inst, component))
        return;
    if (known_to_differ(scope, SpvScopeWorkgroup) && scope != SpvScopeSubgroup)
        val_operand_error(v, VAL_COOPERATIVE_SCOPE, inst, 3, "must be Workgroup or Subgroup");
}

/* If the first type of scope Workgroup comes late enough, they all do. */
void val_workgroup_matrices(struct val *v)
{
    for (const struct val_type *type = v->types; type < v->types + v->type_count; type++) {
        if (type->is & TYPE_COOP && shape_of(v, type).scope == SpvScopeWorkgroup) {
            for (uint32_t e = 0; e < v->entries.count; e++)
                check_workgroup_size(v, type->inst, &v->entries.at[e]);
            return;
        }
    }
}

void val_check_matrix_length(struct val *v, uint32_t inst)
{
    uint32_t opcode = val_operation(v, inst) == SpvOpCooperativeMatrixLengthNV
                          ? SpvOpTypeCooperativeMatrixNV
                          : SpvOpTypeCooperativeMatrixKHR;
    uint32_t word = val_first_operand(v, inst);

    if (val_def_opcode(v, val_word(v, inst, word)) != opcode)
        val_operand_error(v, VAL_OPERAND_TYPE, inst, word, "must be an %s",
                          grammar_op(opcode)->name);
}

/* Loads and stores */

static bool check_pointer(struct val *v, uint32_t inst, uint32_t word, bool khr)
{
    static const uint32_t storages[] = {SpvStorageClassWorkgroup, SpvStorageClassStorageBuffer,
                                        SpvStorageClassPhysicalStorageBuffer, VAL_NONE};

    return val_expect_defined_pointer(v, inst, word) &&
           ((khr && !v->vulkan) ||
            val_expect_storages(v, VAL_COOPERATIVE_STORAGE, inst, word, storages));
}

static bool check_pointee(struct val *v, uint32_t inst, uint32_t word)
{
    const struct val_type *pointer = val_operand_type(v, inst, word);

    return !pointer->element || val_element(v, pointer)->is & TYPE_NUMBERS ||
           val_operand_error(v, VAL_OPERAND_TYPE, inst, word,
                             "points to %s, but must point to a numerical scalar or vector",
                             val_name(v, pointer->element));
}

/* The stride of a blocked layout says how many blocks of 4 rows of 16 bytes are interleaved. */
static bool check_blocks(struct val *v, uint32_t inst, uint32_t word, const struct val_type *matrix)
{
    bool by_rows = val_known_operand(v, inst, word) == ROW_BLOCKED;
    uint32_t stride = val_known_operand(v, inst, word + 1);
    struct shape shape = shape_of(v, matrix);

    if (!val_has(v, SpvCapabilityCooperativeMatrixLayoutsARM))
        return val_operand_error(
            v, VAL_NEEDS_CAPABILITY, inst, word,
            "is blocked, which needs the capability CooperativeMatrixLayoutsARM");
    if (!val_expect_constant(v, inst, word + 1))
        return false;
    if (stride == VAL_NONE)
        return true;
    if (!is_power_of_two(stride) || stride > 4)
        return val_operand_error(v, VAL_COOPERATIVE_STRIDE, inst, word + 1,
                                 "is %u, but must be 1, 2 or 4 in a blocked layout", stride);
    uint32_t rows = 4 * (by_rows ? 1 : stride), bits = 128 * (by_rows ? stride : 1);
    return ((shape.rows == VAL_NONE || shape.rows % rows == 0) &&
            (shape.columns == VAL_NONE || (uint64_t)shape.columns * matrix->width % bits == 0)) ||
           val_error(v, VAL_COOPERATIVE_SHAPE, inst,
                     "this blocked layout needs a multiple of %u rows, of a multiple of %u bytes, "
                     "unlike %s",
                     rows, bits / 8, val_name(v, matrix->id));
}

/* The MemoryLayout is at `word`, and the Stride may follow it. */
static bool check_layout(struct val *v, uint32_t inst, uint32_t word, const struct val_type *matrix)
{
    uint32_t layout = val_known_operand(v, inst, word);
    bool blocked = layout == ROW_BLOCKED || layout == COLUMN_BLOCKED;

    if ((blocked || layout <= COLUMN_MAJOR) && val_word_count(v, inst) == word + 1)
        return val_operand_error(v, VAL_COOPERATIVE_STRIDE, inst, word,
                                 "is %u, which needs a Stride", layout);
    return !blocked || check_blocks(v, inst, word, matrix);
}

void val_check_matrix_access(struct val *v, uint32_t inst)
{
    uint32_t opcode = val_opcode(v, inst);
    bool khr = opcode == SpvOpCooperativeMatrixLoadKHR || opcode == SpvOpCooperativeMatrixStoreKHR;
    bool writes = !v->ix->insts[inst].type;
    uint32_t pointer = writes ? 1 : 3, layout = writes ? 3 : 4;

    if (!val_expect_declared_by(v, inst, writes ? 2 : 1,
                                khr ? SpvOpTypeCooperativeMatrixKHR
                                    : SpvOpTypeCooperativeMatrixNV) ||
        !check_pointer(v, inst, pointer, khr) || !check_pointee(v, inst, pointer))
        return;
    if (!khr || check_layout(v, inst, layout, val_type_at(v, inst, writes ? 2 : 1)))
        val_memory_operands(v, inst, layout + 2, val_word(v, inst, pointer), writes);
}

/* Functions that an instruction calls for each element */

/* The type of the function at a word, which must return `result`. NULL after an error. */
static const struct val_type *callback_at(struct val *v, uint32_t inst, uint32_t word,
                                          uint32_t result, uint32_t parameter_count)
{
    uint32_t id = val_word(v, inst, word);
    const struct val_type *type = val_type(v, val_word(v, val_def(v, id), 4));

    if (val_def_opcode(v, id) == SpvOpFunction && type->is & TYPE_FUNCTION &&
        type->element == result && type->count == parameter_count)
        return type;
    val_error(v, VAL_COOPERATIVE_FUNCTION, inst,
              "%s must be a function that has %u parameters and returns %s", val_name(v, id),
              parameter_count, val_name(v, result));
    return NULL;
}

static const struct val_type *parameter(const struct val *v, const struct val_type *function,
                                        uint32_t n)
{
    return val_type(v, val_word(v, function->inst, 3 + n));
}

static bool wrong_parameter(struct val *v, uint32_t inst, uint32_t n, const char *needs)
{
    return val_error(v, VAL_COOPERATIVE_FUNCTION, inst,
                     "parameter %u of the function of %s must be %s", n, val_op_name(v, inst),
                     needs);
}

static void check_decoder(struct val *v, uint32_t inst, uint32_t word, uint32_t dimensions)
{
    const struct val_type *function =
        callback_at(v, inst, word, val_result_type(v, inst)->component, 3);

    if (function && parameter(v, function, 0)->storage != SpvStorageClassPhysicalStorageBuffer)
        wrong_parameter(v, inst, 0, "a pointer into PhysicalStorageBuffer");
    for (uint32_t n = 1; function && n < 3; n++) {
        const struct val_type *array = parameter(v, function, n);

        if (!(array->is & TYPE_ARRAY) || !val_type_is(val_element(v, array), TYPE_INT, 32, 0) ||
            (array->count && known_to_differ(array->count, dimensions)))
            wrong_parameter(v, inst, n, "an array of a 32-bit integer for each dimension");
    }
}

void val_check_matrix_tensor_access(struct val *v, uint32_t inst)
{
    enum { TENSOR_VIEW = 1, DECODE_FUNC = 2 };
    bool writes = !v->ix->insts[inst].type;
    uint32_t pointer = writes ? 1 : 3, layout = pointer + 2;
    uint32_t word = layout + 2;

    if (!expect_khr(v, inst, pointer + 1) || !check_pointer(v, inst, pointer, false) ||
        !val_expect_declared_by(v, inst, layout, SpvOpTypeTensorLayoutNV) ||
        !val_memory_operands(v, inst, layout + 1, val_word(v, inst, pointer), writes))
        return;
    while (grammar_kinds[index_kinds(v->ix, inst)[word]].category != CATEGORY_BitEnum)
        word++;
    uint32_t mask = val_word(v, inst, word);
    if (mask & TENSOR_VIEW && !val_expect_declared_by(v, inst, ++word, SpvOpTypeTensorViewNV))
        return;
    if (mask & DECODE_FUNC && writes)
        val_error(v, VAL_COOPERATIVE_FUNCTION, inst, "a store takes no DecodeFunc");
    else if (mask & DECODE_FUNC)
        check_decoder(v, inst, word + 1,
                      val_known_operand(v, val_operand_type(v, inst, layout)->inst, 2));
}

static bool expect_parameter(struct val *v, uint32_t inst, const struct val_type *function,
                             uint32_t n, uint32_t type_id)
{
    return parameter(v, function, n)->id == type_id ||
           wrong_parameter(v, inst, n, val_name(v, type_id));
}

/* The function takes the row, the column, the element, and then the operands from word 5 on. */
void val_check_matrix_per_element(struct val *v, uint32_t inst)
{
    const struct val_type *matrix = val_result_type(v, inst);
    const struct val_type *function =
        expect_khr(v, inst, 1)
            ? callback_at(v, inst, 4, matrix->component, val_word_count(v, inst) - 2)
            : NULL;

    if (!function || !expect_parameter(v, inst, function, 2, matrix->component))
        return;
    for (uint32_t n = 0; n < 2; n++)
        if (!val_type_is(parameter(v, function, n), TYPE_INT, 32, 0))
            wrong_parameter(v, inst, n, "a 32-bit integer");
    for (uint32_t n = 3; n < function->count; n++) {
        const struct val_type *operand = val_operand_type(v, inst, n + 2);

        if (!(operand->is & TYPE_COOP))
            expect_parameter(v, inst, function, n, operand->id);
        else if (val_expect_type(v, inst, n + 2, matrix->id))
            expect_parameter(v, inst, function, n, matrix->component);
    }
}

static bool check_combiner(struct val *v, uint32_t inst)
{
    uint32_t component = val_result_type(v, inst)->component;
    const struct val_type *function = callback_at(v, inst, 5, component, 2);

    return function && expect_parameter(v, inst, function, 0, component) &&
           expect_parameter(v, inst, function, 1, component);
}

/* Arithmetic and conversions */

void val_check_matrix_reduce(struct val *v, uint32_t inst)
{
    enum { ROW = 1, COLUMN = 2, TWO_BY_TWO = 4 };
    struct shape result = shape_of(v, val_result_type(v, inst));
    struct shape matrix = shape_of(v, val_operand_type(v, inst, 3));
    uint32_t mask = val_word(v, inst, 4);

    if (!expect_khr(v, inst, 1) || !expect_khr(v, inst, 3) ||
        !expect_use(v, inst, 1, USE_ACCUMULATOR) || !expect_use(v, inst, 3, USE_ACCUMULATOR) ||
        !expect_equal(v, inst, "the scope", result.scope, matrix.scope) || !check_combiner(v, inst))
        return;
    if (!mask || mask > TWO_BY_TWO)
        val_operand_error(v, VAL_COOPERATIVE_SHAPE, inst, 4, "must be Row, Column, both, or 2x2");
    if (mask == TWO_BY_TWO) {
        result.rows = result.rows > INT32_MAX ? VAL_NONE : result.rows * 2;
        result.columns = result.columns > INT32_MAX ? VAL_NONE : result.columns * 2;
    }
    if (mask == ROW || mask == TWO_BY_TWO)
        expect_equal(v, inst, "the rows", result.rows, matrix.rows);
    if (mask == COLUMN || mask == TWO_BY_TWO)
        expect_equal(v, inst, "the columns", result.columns, matrix.columns);
}

void val_check_matrix_multiply(struct val *v, uint32_t inst)
{
    bool khr = val_opcode(v, inst) != SpvOpCooperativeMatrixMulAddNV;
    uint32_t opcode = khr ? SpvOpTypeCooperativeMatrixKHR : SpvOpTypeCooperativeMatrixNV;
    struct shape d = shape_of(v, val_result_type(v, inst));
    struct shape abc[3];

    for (uint32_t i = 0; i < 3; i++) {
        abc[i] = shape_of(v, val_operand_type(v, inst, 3 + i));
        if (!val_expect_declared_by(v, inst, 3 + i, opcode) || !expect_use(v, inst, 3 + i, i))
            return;
    }
    if (!val_expect_declared_by(v, inst, 1, opcode))
        return;

    const struct {
        const char *what;
        uint32_t values[4];
    } agreements[] = {
        {"the scope", {abc[0].scope, abc[1].scope, abc[2].scope, d.scope}},
        {"M", {abc[0].rows, abc[2].rows, d.rows, VAL_NONE}},
        {"N", {abc[1].columns, abc[2].columns, d.columns, VAL_NONE}},
        {"K", {abc[0].columns, abc[1].rows, VAL_NONE, VAL_NONE}},
    };
    for (size_t a = 0; a < COUNT_OF(agreements); a++) {
        uint32_t known = VAL_NONE;

        for (uint32_t i = 0; i < 4; i++) {
            if (!expect_equal(v, inst, agreements[a].what, known, agreements[a].values[i]))
                return;
            known = min_u32(known, agreements[a].values[i]);
        }
    }
}

void val_check_matrix_convert(struct val *v, uint32_t inst)
{
    struct shape result = shape_of(v, val_result_type(v, inst));
    struct shape matrix = shape_of(v, val_operand_type(v, inst, 3));
    bool swap = val_opcode(v, inst) == SpvOpCooperativeMatrixTransposeNV;

    if (expect_khr(v, inst, 1) && expect_khr(v, inst, 3) &&
        expect_equal(v, inst, "the scope", result.scope, matrix.scope) &&
        expect_equal(v, inst, "the rows", result.rows, swap ? matrix.columns : matrix.rows) &&
        expect_equal(v, inst, "the columns", result.columns, swap ? matrix.rows : matrix.columns) &&
        expect_use(v, inst, 3, USE_ACCUMULATOR) && (swap || result.use != USE_A))
        expect_use(v, inst, 1, USE_B);
}

/* SPV_QCOM_cooperative_matrix_conversion */

static bool check_plain_array(struct val *v, uint32_t inst, uint32_t word,
                              const struct val_type *array)
{
    const struct val_type *element = val_element(v, array);

    return val_type_is(element, TYPE_NUMBER, 32, 0) || val_type_is(element, TYPE_FLOAT, 16, 0) ||
           val_operand_error(v, VAL_COOPERATIVE_ARRAY, inst, word,
                             "must be an array of 32-bit numbers or 16-bit floats, unlike %s",
                             val_name(v, array->id));
}

void val_check_array_cast(struct val *v, uint32_t inst)
{
    const struct val_type *to = val_result_type(v, inst), *from = val_operand_type(v, inst, 3);
    uint64_t to_bits = (uint64_t)to->count * val_element(v, to)->width;
    uint64_t from_bits = (uint64_t)from->count * val_element(v, from)->width;

    if (check_plain_array(v, inst, 1, to) && check_plain_array(v, inst, 3, from) && to_bits &&
        from_bits && to_bits != from_bits)
        val_error(v, VAL_COOPERATIVE_ARRAY, inst, "%s and %s differ in size", val_name(v, to->id),
                  val_name(v, from->id));
}

void val_check_sub_array(struct val *v, uint32_t inst)
{
    const struct val_type *to = val_result_type(v, inst), *from = val_operand_type(v, inst, 3);

    if (to->element != from->element)
        val_error(v, VAL_COOPERATIVE_ARRAY, inst, "%s and %s have different elements",
                  val_name(v, to->id), val_name(v, from->id));
    else
        check_plain_array(v, inst, 3, from);
}

/* Each invocation's array is a row of the matrix, or a column if its Use is B. */
void val_check_matrix_array(struct val *v, uint32_t inst)
{
    bool constructs = val_result_type(v, inst)->is & TYPE_COOP;
    const struct val_type *matrix = val_result_type(v, inst), *array = val_operand_type(v, inst, 3);

    if (!constructs) {
        matrix = array;
        array = val_result_type(v, inst);
    }
    const struct val_type *element = val_element(v, array);
    struct shape shape = shape_of(v, matrix);
    uint32_t length = shape.use == USE_B ? shape.rows : shape.columns;
    bool packed = val_type_is(element, TYPE_INT, 32, 0) && !element->is_signed;
    bool factor = shape.use != USE_ACCUMULATOR;
    const char *wrong = NULL;

    if (!expect_khr(v, inst, constructs ? 1 : 3))
        return;
    if (known_to_differ(shape.scope, SpvScopeSubgroup))
        wrong = "the matrix must have the scope Subgroup";
    else if (shape.use != VAL_NONE && shape.use > USE_ACCUMULATOR)
        wrong = "the matrix must have the Use A, B or Accumulator";
    else if (matrix->is & TYPE_INTCOOP ? matrix->width != (factor ? 8 : 32)
                                       : matrix->width != 16 && matrix->width != 32)
        wrong = "the matrix must hold floats of 16 or 32 bits, or integers of 8 (A, B) or 32 bits";
    else if (!packed && element->id != matrix->component)
        wrong = "the array must hold the matrix's components, or 32-bit unsigned integers";
    else if (factor && known_to_differ(length, 256 / matrix->width))
        wrong = "K must take 256 bits";
    else if (array->count && length != VAL_NONE &&
             (uint64_t)array->count * element->width != (uint64_t)length * matrix->width)
        wrong = "the array must have the size of a row, or of a column of B";
    if (wrong)
        val_error(v, VAL_COOPERATIVE_ARRAY, inst, "%s does not go with %s: %s",
                  val_name(v, array->id), val_name(v, matrix->id), wrong);
}
