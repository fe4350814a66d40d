/* constants.c: instructions whose operands are all constants. */
#include "fold/rules.h"

/* Inserting into a constant spells out all its elements, so cost would follow an array's length. */
enum { MAX_SPELLED_ELEMENTS = 16, MAX_INSERT_DEPTH = 4 };

uint32_t extract_constant(struct ir *ir, uint32_t count, const uint32_t *args)
{
    uint32_t element = args[0];

    for (uint32_t i = 1; element && i < count; i++)
        element = constant_element(ir, element, ir_untag(ir, args[i]));
    return element;
}

static uint32_t composite(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *elements)
{
    for (uint32_t i = 0; i < count; i++)
        if (ir_op(ir, elements[i]) != SpvOpUndef)
            return constant_composite(ir, type, count, elements);
    return constant_undef(ir, type);
}

static uint32_t insert(struct ir *ir, uint32_t count, const uint32_t *args)
{
    uint32_t levels[MAX_INSERT_DEPTH + 1] = {args[1]};
    uint32_t depth = count - 2;
    uint32_t result = args[0];

    for (uint32_t i = 0; i < depth; i++) {
        if (i == MAX_INSERT_DEPTH ||
            type_length(ir, ir_type(ir, levels[i])) - 1 >= MAX_SPELLED_ELEMENTS)
            return 0;
        levels[i + 1] = constant_element(ir, levels[i], ir_untag(ir, args[2 + i]));
        if (!levels[i + 1])
            return 0;
    }
    while (depth--) {
        uint32_t elements[MAX_SPELLED_ELEMENTS];
        uint32_t type = ir_type(ir, levels[depth]);
        uint32_t length = type_length(ir, type);

        for (uint32_t i = 0; i < length; i++)
            elements[i] = i == ir_untag(ir, args[2 + depth])
                              ? result
                              : constant_element(ir, levels[depth], i);
        result = composite(ir, type, length, elements);
    }
    return result;
}

static uint32_t construct(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *args)
{
    uint32_t elements[MAX_LANES];
    uint32_t length = 0;

    if (count == type_length(ir, type))
        return composite(ir, type, count, args);
    if (ir_op(ir, type) != SpvOpTypeVector || type_lanes(ir, type) > MAX_LANES)
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t lanes = type_lanes(ir, ir_type(ir, args[i]));

        for (uint32_t lane = 0; lane < lanes; lane++)
            elements[length++] = lanes > 1 ? constant_element(ir, args[i], lane) : args[i];
    }
    return length == type_lanes(ir, type) ? composite(ir, type, length, elements) : 0;
}

static uint32_t shuffle(struct ir *ir, uint32_t type, uint32_t count, const uint32_t *args)
{
    uint32_t elements[MAX_LANES];
    uint32_t split = type_lanes(ir, ir_type(ir, args[0]));

    for (uint32_t i = 0; i + 2 < count; i++) {
        uint32_t lane = ir_untag(ir, args[i + 2]);

        if (i == MAX_LANES || ir_op(ir, type) != SpvOpTypeVector)
            return 0;
        elements[i] = lane == UINT32_MAX ? constant_undef(ir, type_scalar(ir, type))
                      : lane < split     ? constant_element(ir, args[0], lane)
                                         : constant_element(ir, args[1], lane - split);
        if (!elements[i])
            return 0;
    }
    return composite(ir, type, count - 2, elements);
}

static bool read_operands(const struct ir *ir, uint32_t count, const uint32_t *args,
                          struct numbers *numbers)
{
    for (uint32_t i = 0; i < count; i++)
        if (i == MAX_OPERANDS || !ir_is_value(args[i]) || !numbers_read(ir, args[i], &numbers[i]))
            return false;
    return count > 0;
}

static uint32_t compute(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                        const uint32_t *args)
{
    struct numbers in[MAX_OPERANDS];
    const struct numbers *const pointers[] = {&in[0], &in[1], &in[2], &in[3]};
    struct numbers out = {.format = format_of(ir, type)};

    if (!out.format.kind || !read_operands(ir, count, args, in) ||
        !evaluate_numbers(fold_float_controls(ir)->modes, op, count, pointers, &out))
        return 0;
    return numbers_constant(ir, type, out.bits);
}

/* An instruction that gives a struct of two scalars or vectors. */
static uint32_t compute_pair(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                             const uint32_t *args)
{
    struct numbers in[MAX_OPERANDS];
    uint64_t bits[2][MAX_LANES];
    uint32_t members[2];

    if (!read_operands(ir, count, args, in))
        return 0;
    for (uint32_t lane = 0; lane < in[0].format.lanes; lane++) {
        struct number a = {in[0].bits[lane], in[0].format.width};

        if (!evaluate_pair(fold_float_controls(ir)->modes, op, a, in[count - 1].bits[lane],
                           &bits[0][lane], &bits[1][lane]))
            return 0;
    }
    for (uint32_t i = 0; i < 2; i++)
        members[i] = numbers_constant(ir, type_element(ir, type, i), bits[i]);
    return constant_composite(ir, type, 2, members);
}

uint32_t fold_constants(struct ir *ir, uint32_t op, uint32_t type, uint32_t count,
                        const uint32_t *args)
{
    for (uint32_t i = 0; i < count; i++)
        if (ir_is_value(args[i]) && !is_constant(ir, args[i]))
            return 0;
    if (type_content(ir, type) & ~(uint32_t)HOLDS_LAYOUT)
        return 0;
    switch (op) {
    case SpvOpCopyObject:
        return args[0];
    case SpvOpCompositeExtract:
        return extract_constant(ir, count, args);
    case SpvOpCompositeInsert:
        return insert(ir, count, args);
    case SpvOpCompositeConstruct:
        return count ? construct(ir, type, count, args) : 0;
    case SpvOpVectorShuffle:
        return shuffle(ir, type, count, args);
    case SpvOpTranspose:
    case SpvOpMatrixTimesScalar:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
    case IR_GLSL(Determinant):
    case IR_GLSL(MatrixInverse):
        return evaluate_matrix(ir, fold_float_controls(ir)->modes, op, type, count, args);
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
    case IR_GLSL(ModfStruct):
    case IR_GLSL(FrexpStruct):
        return compute_pair(ir, op, type, count, args);
    case SpvOpSelect:
        if (constant_is_scalar(ir, args[0]))
            return args[constant_bits(ir, args[0]) ? 1 : 2];
        return compute(ir, op, type, count, args);
    default:
        return compute(ir, op, type, count, args);
    }
}

bool fold_scalar(struct ir *ir, uint32_t op, uint32_t type, uint32_t operand_type, uint64_t a,
                 uint64_t b, uint64_t *result)
{
    struct format format = format_of(ir, operand_type);
    struct number args[MAX_OPERANDS] = {{a, format.width}, {b, format.width}};
    struct number out = {0, format_of(ir, type).width};
    bool is_float = format.kind == NUMBER_FLOAT || format_of(ir, type).kind == NUMBER_FLOAT;

    if (format.lanes != 1 || !out.width || !(grammar_traits[op] & OP_LANEWISE) ||
        !(is_float ? evaluate_float(fold_float_controls(ir)->modes, op, args, &out)
                   : evaluate_integer(op, args, &out)))
        return false;
    *result = out.bits;
    return true;
}
