/* arithmetic.c: the generator's operations on numbers, with operands that make them exact. */
#include "generator/generator.h"

static struct type *shaped_like(struct generator *g, struct type *scalar, const struct type *model)
{
    return gen_vector(g, scalar, lane_count(model));
}

static struct value with_number(struct generator *g, const char *opcode, struct value a, int64_t b)
{
    return gen_binary(g, opcode, a, gen_number(g, a.type, b));
}

static struct value glsl_unary(struct generator *g, const char *name, struct value a)
{
    return gen_op(g, a.type, "ExtInst", "%%glsl %s %s", name, a.id);
}

static struct value glsl_binary(struct generator *g, const char *name, struct value a,
                                struct value b)
{
    return gen_op(g, a.type, "ExtInst", "%%glsl %s %s %s", name, a.id, b.id);
}

static struct value clamp(struct generator *g, const char *name, struct value a, int64_t least,
                          int64_t most)
{
    struct value low = gen_number(g, a.type, least), high = gen_number(g, a.type, most);

    return gen_op(g, a.type, "ExtInst", "%%glsl %s %s %s %s", name, a.id, low.id, high.id);
}

static struct value rounded(struct generator *g, struct value value)
{
    if (chance(g, 5) || g->request.for_driver)
        text_printf(&g->annotations, "OpDecorate %s NoContraction\n", value.id);
    return value;
}

struct value gen_without_nan(struct generator *g, struct value value)
{
    struct value is_nan = gen_unary(g, shaped_like(g, g->boolean, value.type), "IsNan", value);

    return gen_select(g, is_nan, gen_number(g, value.type, 77), value);
}

static struct value to_integer(struct generator *g, struct value value, struct type *type)
{
    const struct type *from = value.type->scalar, *to = type->scalar;

    if (from->kind == REAL)
        return gen_unary(g, type, to->is_signed ? "ConvertFToS" : "ConvertFToU",
                         clamp(g, "NClamp", value, to->is_signed ? -1000 : 0, 1000));
    if (from->width == to->width)
        return gen_unary(g, type, "Bitcast", value);
    return gen_unary(g, type, to->is_signed || from->is_signed ? "SConvert" : "UConvert", value);
}

struct value gen_convert(struct generator *g, struct value value, struct type *type)
{
    const struct type *from = value.type->scalar, *to = type->scalar;

    if (from == to)
        return value;
    if (from->kind == BOOLEAN) {
        struct value one = gen_number(g, type, 1);

        return gen_select(g, value, one, gen_number(g, type, 0));
    }
    if (to->kind == BOOLEAN)
        return gen_compare(g, from->kind == REAL ? "FUnordNotEqual" : "INotEqual", value,
                           gen_number(g, value.type, 0));
    if (to->kind == INTEGER)
        return to_integer(g, value, type);
    return gen_unary(g, type,
                     from->kind == REAL ? "FConvert"
                     : from->is_signed  ? "ConvertSToF"
                                        : "ConvertUToF",
                     value);
}

static struct value converted(struct generator *g, struct type *type, uint32_t depth)
{
    struct type *from = shaped_like(g, PICK_FROM(g, g->scalars), type);

    return gen_convert(g, gen_expression(g, from, depth), type);
}

static const char *combining_opcode(struct generator *g, const struct type *type)
{
    static const char *const logical[] = {"LogicalAnd", "LogicalOr",    "LogicalAnd",
                                          "LogicalOr",  "LogicalEqual", "LogicalNotEqual"};
    static const char *const integer[] = {"IAdd", "IAdd",       "IAdd",      "ISub",      "ISub",
                                          "IMul", "BitwiseAnd", "BitwiseOr", "BitwiseXor"};
    static const char *const real[] = {"FAdd", "FAdd", "FSub", "FSub", "FMul", "FMul", "FDiv"};

    return type->scalar->kind == BOOLEAN   ? PICK(g, logical)
           : type->scalar->kind == INTEGER ? PICK(g, integer)
                                           : PICK(g, real);
}

/* Vulkan says nothing of a division by zero, or by a huge number. */
static struct value ordinary_divisor(struct generator *g, struct value divisor)
{
    struct value size = clamp(g, "NClamp", glsl_unary(g, "FAbs", divisor), 0, INT32_MAX);

    return rounded(g, with_number(g, "FAdd", size, 1));
}

struct value gen_combine(struct generator *g, struct value a, struct value b)
{
    const char *opcode = combining_opcode(g, a.type);

    if (g->request.for_driver && strcmp(opcode, "FDiv") == 0)
        b = ordinary_divisor(g, b);

    struct value value = gen_binary(g, opcode, a, b);
    return a.type->scalar->kind == REAL ? rounded(g, value) : value;
}

/* Often related to the first operand, as identities need. */
static struct value second_operand(struct generator *g, struct value first, uint32_t depth)
{
    if (chance(g, 6))
        return first;
    if (chance(g, 6))
        return gen_combine(g, first, gen_expression(g, first.type, 0));
    if (chance(g, 20) && first.type->scalar->kind != BOOLEAN)
        return gen_constant(g, first.type);
    return gen_expression(g, first.type, depth);
}

static struct value combination(struct generator *g, struct type *type, uint32_t depth)
{
    struct value a = gen_expression(g, type, depth), b = second_operand(g, a, depth);

    return chance(g, 30) ? gen_combine(g, b, a) : gen_combine(g, a, b);
}

static struct value comparison(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const relations[] = {"LessThan",         "LessThanEqual", "GreaterThan",
                                            "GreaterThanEqual", "Equal",         "NotEqual"};
    struct type *scalar = g->scalars.at[between(g, 1, g->scalars.count - 1)];
    struct value a = gen_expression(g, shaped_like(g, scalar, type), depth);
    struct value b = second_operand(g, a, depth);
    uint32_t relation = below(g, COUNT_OF(relations));
    const char *prefix = scalar->kind == REAL                 ? (chance(g, 65) ? "FOrd" : "FUnord")
                         : relation >= 4                      ? "I"
                         : scalar->is_signed != chance(g, 10) ? "S"
                                                              : "U";
    const char *opcode = arena_printf(g->arena, "%s%s", prefix, relations[relation]);

    return chance(g, 25) ? gen_compare(g, opcode, b, a) : gen_compare(g, opcode, a, b);
}

static struct value logic(struct generator *g, struct type *type, uint32_t depth)
{
    uint32_t draw = below(g, 100);
    struct value a;

    if (draw < 65)
        return comparison(g, type, depth);
    if (draw < 80)
        return combination(g, type, depth);
    if (draw < 90)
        return gen_unary(g, type, "LogicalNot", gen_expression(g, type, depth));
    if (draw < 97 && type->kind != VECTOR) {
        a = gen_expression(g, gen_vector(g, type, between(g, 2, 4)), depth);
        return gen_unary(g, type, chance(g, 50) ? "Any" : "All", a);
    }
    a = gen_expression(g, shaped_like(g, g->real, type), depth);
    return gen_unary(g, type, chance(g, 50) ? "IsNan" : "IsInf", a);
}

/* The opcode decides what the sign bit means, whatever the types say. */
static struct value mixed_signs(struct generator *g, struct type *type, uint32_t depth)
{
    struct type *other = gen_scalar(g, INTEGER, type->scalar->width, !type->scalar->is_signed);
    struct value a = gen_expression(g, shaped_like(g, other, type), depth);
    struct value b = gen_expression(g, chance(g, 50) ? type : a.type, depth);

    return gen_op(g, type, combining_opcode(g, type), "%s %s", a.id, b.id);
}

static struct value division(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const opcodes[] = {"SDiv", "SDiv", "SRem", "SMod", "UDiv", "UMod"};
    static const int64_t divisors[] = {1, 2, 2, 3, 4, 7, 8, 10, 16, 256, -2, -3, -8};
    bool is_signed = type->scalar->is_signed || chance(g, 10);
    const char *opcode = opcodes[is_signed ? below(g, 4) : between(g, 4, 5)];
    struct value a = gen_expression(g, type, depth);

    if (chance(g, 65))
        return with_number(g, opcode, a, PICK(g, divisors));

    struct value b = with_number(g, "BitwiseAnd", gen_expression(g, type, depth), 15);
    return gen_binary(g, opcode, a, with_number(g, "IAdd", b, chance(g, 80) ? 1 : -17));
}

static struct value shift(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const opcodes[] = {"ShiftLeftLogical", "ShiftRightLogical",
                                          "ShiftRightArithmetic"};
    uint32_t width = type->scalar->width;
    struct type *count_type = chance(g, 70) ? type : shaped_like(g, g->uint, type);
    struct value a =
        depth > 0 && chance(g, 30) ? shift(g, type, depth - 1) : gen_expression(g, type, depth);
    struct value count =
        chance(g, 70)
            ? gen_number(g, count_type, below(g, chance(g, 60) ? 5 : width))
            : with_number(g, "BitwiseAnd", gen_expression(g, count_type, depth), width - 1);

    return gen_binary(g, PICK(g, opcodes), a, count);
}

/* These take only 32 bits. */
static struct value bit_operation(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const searches[] = {"FindILsb", "FindSMsb", "FindUMsb"};
    static const char *const pairs[] = {"IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"};
    struct value a = gen_expression(g, type, depth);
    uint32_t draw = below(g, 5), first = below(g, 32), length = below(g, 33 - first);

    if (draw == 0)
        return gen_unary(g, type, chance(g, 50) ? "BitCount" : "BitReverse", a);
    if (draw == 1)
        return glsl_unary(g, PICK(g, searches), a);
    if (draw == 2) {
        struct value b = gen_expression(g, type, depth);
        struct type *pair = gen_struct(g, (struct type *[]){type, type}, 2);

        a = gen_op(g, pair, type->scalar->is_signed ? pairs[3] : PICK(g, pairs), "%s %s", a.id,
                   b.id);
        return gen_extract(g, a, below(g, 2));
    }
    struct value offset = gen_number(g, g->sint, first), count = gen_number(g, g->sint, length);
    if (draw == 3)
        return gen_op(g, type, chance(g, 50) ? "BitFieldSExtract" : "BitFieldUExtract", "%s %s %s",
                      a.id, offset.id, count.id);
    return gen_op(g, type, "BitFieldInsert", "%s %s %s %s", a.id, gen_expression(g, type, depth).id,
                  offset.id, count.id);
}

static struct value integer_function(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const extremes[] = {"SMin", "SMax", "UMin", "UMax"};
    struct value a = gen_expression(g, type, depth), b;
    uint32_t least = below(g, 4);

    switch (below(g, 5)) {
    case 0:
    case 1:
        return gen_unary(g, type, chance(g, 50) ? "SNegate" : "Not", a);
    case 2:
        return glsl_unary(g, chance(g, 70) ? "SAbs" : "SSign", a);
    case 3:
        b = second_operand(g, a, depth);
        return glsl_binary(g, PICK(g, extremes), a, b);
    default:
        return clamp(g, type->scalar->is_signed ? "SClamp" : "UClamp", a, least,
                     least + below(g, 20));
    }
}

static struct value integer(struct generator *g, struct type *type, uint32_t depth)
{
    uint32_t draw = below(g, 100);

    if (draw < 50)
        return combination(g, type, depth);
    if (draw < 55)
        return mixed_signs(g, type, depth);
    if (draw < 63)
        return division(g, type, depth);
    if (draw < 72)
        return shift(g, type, depth);
    if (draw < 77 && type->scalar->width == 32)
        return bit_operation(g, type, depth);
    return draw < 88 ? integer_function(g, type, depth) : converted(g, type, depth);
}

/* Whole numbers from 1 to 8, whose sums of products are the same in any order. */
static struct value small_reals(struct generator *g, struct type *type, uint32_t depth)
{
    struct text columns = {.arena = g->arena};

    if (chance(g, 25))
        return gen_number(g, type, between(g, 1, 8));
    if (type->kind != MATRIX) {
        struct value bits = gen_expression(g, shaped_like(g, g->uint, type), depth);

        return gen_convert(g, with_number(g, "IAdd", with_number(g, "BitwiseAnd", bits, 7), 1),
                           type);
    }
    for (uint32_t n = 0; n < type->count; n++)
        text_printf(&columns, " %s", small_reals(g, type->parts[0], 0).id);
    return gen_op(g, type, "CompositeConstruct", "%s", text_string(&columns));
}

static struct value product(struct generator *g, struct type *type, uint32_t depth)
{
    uint32_t inner = between(g, 2, 4);
    struct type *left = gen_vector(g, type->scalar ? type->scalar : g->real, inner), *right = left;
    const char *opcode = "Dot";

    if (type->kind == MATRIX) {
        opcode = "MatrixTimesMatrix";
        left = gen_matrix(g, type->parts[0]->count, inner);
        right = gen_matrix(g, inner, type->count);
    } else if (type->kind == VECTOR && chance(g, 50)) {
        opcode = "MatrixTimesVector";
        left = gen_matrix(g, type->count, inner);
    } else if (type->kind == VECTOR) {
        opcode = "VectorTimesMatrix";
        right = gen_matrix(g, inner, type->count);
    }
    struct value a = small_reals(g, left, depth), b = small_reals(g, right, depth);
    return gen_op(g, type, opcode, "%s %s", a.id, b.id);
}

static struct value scaled(struct generator *g, struct type *type, uint32_t depth)
{
    struct value a = gen_expression(g, type, depth);
    struct value b = gen_expression(g, type->scalar ? type->scalar : g->real, depth);

    return rounded(g,
                   gen_binary(g, type->scalar ? "VectorTimesScalar" : "MatrixTimesScalar", a, b));
}

static struct value real_function(struct generator *g, struct type *type, uint32_t depth)
{
    static const char *const unary[] = {"FAbs", "FAbs", "Floor", "Ceil", "Trunc", "RoundEven"};
    static const char *const binary[] = {"FMin", "FMax", "Step"};
    uint32_t draw = below(g, 10);
    struct value a = draw == 0 ? small_reals(g, type, depth) : gen_expression(g, type, depth), b;

    if (draw == 0) {
        b = small_reals(g, type, depth);
        return glsl_binary(g, PICK(g, binary), a, b);
    }
    if (draw < 3) {
        /* Adding 0 hides which of two zeros was chosen. */
        b = second_operand(g, a, depth);
        a = glsl_binary(g, chance(g, 50) ? "NMin" : "NMax", a, b);
        return rounded(g, with_number(g, "FAdd", a, 0));
    }
    return draw < 7 ? gen_unary(g, type, "FNegate", a) : glsl_unary(g, PICK(g, unary), a);
}

static struct value real(struct generator *g, struct type *type, uint32_t depth)
{
    uint32_t draw = below(g, 100);

    if (draw < 8 && type->kind == VECTOR)
        return scaled(g, type, depth);
    if (draw < 55)
        return combination(g, type, depth);
    if (draw < 60 && type->scalar == g->real)
        return product(g, type, depth);
    return draw < 85 ? real_function(g, type, depth) : converted(g, type, depth);
}

static struct value matrix(struct generator *g, struct type *type, uint32_t depth)
{
    struct type *transposed = gen_matrix(g, type->count, type->parts[0]->count);

    if (chance(g, 40))
        return gen_unary(g, type, "Transpose", gen_expression(g, transposed, depth));
    return chance(g, 70) ? scaled(g, type, depth) : product(g, type, depth);
}

struct value gen_arithmetic(struct generator *g, struct type *type, uint32_t depth)
{
    if (type->kind == MATRIX)
        return matrix(g, type, depth);
    return type->scalar->kind == BOOLEAN   ? logic(g, type, depth)
           : type->scalar->kind == INTEGER ? integer(g, type, depth)
                                           : real(g, type, depth);
}
