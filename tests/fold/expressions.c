/* expressions.c: draws types and operands for a rule's pattern. */
#include "fold/expressions.h"

#include <ctype.h>

#include "ir/table.h"

#define OP(name, types)          \
    {                            \
        SpvOp##name, types, 1, 0 \
    }
#define GL(name, types)            \
    {                              \
        IR_GLSL(name), types, 1, 0 \
    }

/* clang-format off */
const struct signature signatures[] = {
    OP(SNegate, "I:I"), OP(Not, "I:I"), OP(IAdd, "I:II"), OP(ISub, "I:II"), OP(IMul, "I:II"),
    OP(UDiv, "U:TT"), OP(UMod, "U:TT"), OP(SDiv, "I:II"), OP(SRem, "I:II"), OP(SMod, "I:II"),
    OP(BitwiseAnd, "I:II"), OP(BitwiseOr, "I:II"), OP(BitwiseXor, "I:II"),
    OP(ShiftLeftLogical, "I:IK"), OP(ShiftRightLogical, "I:IK"), OP(ShiftRightArithmetic, "I:IK"),
    OP(BitFieldUExtract, "I:Tii"), OP(BitFieldSExtract, "I:Tii"), OP(BitFieldInsert, "I:TTii"),
    OP(BitReverse, "I:T"), OP(BitCount, "I:I"),
    OP(IAddCarry, "P:UU"), OP(ISubBorrow, "P:UU"), OP(UMulExtended, "P:UU"), OP(SMulExtended, "P:UU"),
    OP(IEqual, "B:II"), OP(INotEqual, "B:II"),
    OP(ULessThan, "B:II"), OP(ULessThanEqual, "B:II"), OP(UGreaterThan, "B:II"), OP(UGreaterThanEqual, "B:II"),
    OP(SLessThan, "B:II"), OP(SLessThanEqual, "B:II"), OP(SGreaterThan, "B:II"), OP(SGreaterThanEqual, "B:II"),
    OP(LogicalNot, "B:B"), OP(LogicalAnd, "B:BB"), OP(LogicalOr, "B:BB"), OP(LogicalEqual, "B:BB"),
    OP(LogicalNotEqual, "B:BB"), OP(Select, "A:BTT"), {SpvOpAny, "b:B", 2, 0}, {SpvOpAll, "b:B", 2, 0},
    OP(FNegate, "F:F"), OP(FAdd, "F:FF"), OP(FSub, "F:FF"), OP(FMul, "F:FF"), OP(FDiv, "F:FF"),
    OP(FRem, "F:FF"), OP(FMod, "F:FF"), {SpvOpVectorTimesScalar, "F:Ff", 2, 0}, {SpvOpDot, "f:FF", 2, 0},
    {SpvOpTranspose, "M:M", 2, 0}, {SpvOpMatrixTimesScalar, "M:Mf", 2, 0}, {SpvOpOuterProduct, "M:FF", 2, 0},
    {SpvOpMatrixTimesVector, "F:MF", 2, 0}, {SpvOpVectorTimesMatrix, "F:FM", 2, 0}, {SpvOpMatrixTimesMatrix, "M:MM", 2, 0},
    OP(IsNan, "B:F"), OP(IsInf, "B:F"),
    OP(FOrdEqual, "B:FF"), OP(FUnordEqual, "B:FF"), OP(FOrdNotEqual, "B:FF"), OP(FUnordNotEqual, "B:FF"),
    OP(FOrdLessThan, "B:FF"), OP(FUnordLessThan, "B:FF"), OP(FOrdLessThanEqual, "B:FF"), OP(FUnordLessThanEqual, "B:FF"),
    OP(FOrdGreaterThan, "B:FF"), OP(FUnordGreaterThan, "B:FF"), OP(FOrdGreaterThanEqual, "B:FF"), OP(FUnordGreaterThanEqual, "B:FF"),
    OP(ConvertFToU, "U:F"), OP(ConvertFToS, "I:F"), OP(ConvertSToF, "F:K"), OP(ConvertUToF, "F:K"),
    OP(UConvert, "U:J"), OP(SConvert, "I:J"), OP(FConvert, "F:G"), OP(Bitcast, "I:C"), {SpvOpQuantizeToF16, "F:F", 1, 32},
    GL(SAbs, "I:I"), GL(SSign, "I:I"), GL(UMin, "I:II"), GL(UMax, "I:II"), GL(SMin, "I:II"), GL(SMax, "I:II"),
    GL(UClamp, "I:III"), GL(SClamp, "I:III"),
    {IR_GLSL(FindILsb), "I:I", 1, 32}, {IR_GLSL(FindUMsb), "I:I", 1, 32}, {IR_GLSL(FindSMsb), "I:I", 1, 32},
    GL(Round, "F:F"), GL(RoundEven, "F:F"), GL(Trunc, "F:F"), GL(Floor, "F:F"), GL(Ceil, "F:F"), GL(Fract, "F:F"),
    GL(FAbs, "F:F"), GL(FSign, "F:F"), GL(Sqrt, "F:F"), GL(InverseSqrt, "F:F"),
    GL(FMin, "F:FF"), GL(FMax, "F:FF"), GL(NMin, "F:FF"), GL(NMax, "F:FF"), GL(FClamp, "F:FFF"), GL(NClamp, "F:FFF"),
    GL(FMix, "F:FFF"), GL(Step, "F:FF"), GL(SmoothStep, "F:FFF"), GL(Fma, "F:FFF"), GL(Ldexp, "F:FK"),
    GL(ModfStruct, "Q:F"), GL(FrexpStruct, "Q:F"),
#define SINGLE(name, types) {IR_GLSL(name), types, 1, 32}
    SINGLE(Radians, "F:F"), SINGLE(Degrees, "F:F"), SINGLE(Sin, "F:F"), SINGLE(Cos, "F:F"), SINGLE(Tan, "F:F"),
    SINGLE(Asin, "F:F"), SINGLE(Acos, "F:F"), SINGLE(Atan, "F:F"), SINGLE(Sinh, "F:F"), SINGLE(Cosh, "F:F"),
    SINGLE(Tanh, "F:F"), SINGLE(Asinh, "F:F"), SINGLE(Acosh, "F:F"), SINGLE(Atanh, "F:F"), SINGLE(Atan2, "F:FF"),
    SINGLE(Pow, "F:FF"), SINGLE(Exp, "F:F"), SINGLE(Log, "F:F"), SINGLE(Exp2, "F:F"), SINGLE(Log2, "F:F"),
    GL(PackSnorm4x8, "w:4"), GL(PackUnorm4x8, "w:4"), GL(PackSnorm2x16, "w:2"), GL(PackUnorm2x16, "w:2"), GL(PackHalf2x16, "w:2"),
    GL(UnpackSnorm4x8, "4:w"), GL(UnpackUnorm4x8, "4:w"), GL(UnpackSnorm2x16, "2:w"), GL(UnpackUnorm2x16, "2:w"), GL(UnpackHalf2x16, "2:w"),
    GL(Length, "f:F"), GL(Distance, "f:FF"), GL(Normalize, "F:F"), GL(FaceForward, "F:FFF"), GL(Reflect, "F:FF"),
    GL(Refract, "F:FFf"), {IR_GLSL(Cross), "F:FF", 3, 0},
    {IR_GLSL(Determinant), "f:M", 2, 0}, {IR_GLSL(MatrixInverse), "M:M", 2, 0},
};
/* clang-format on */
const uint32_t signature_count = COUNT_OF(signatures);

enum { MAX_NODES = 24 };

struct drawing {
    struct trial *t;
    struct ir *ir;
    uint32_t lanes, int_width, float_width;
    bool is_signed, mixes_signs;
    uint32_t slots[SLOT_COUNT];
};

static const struct signature *signature_of(uint32_t op)
{
    const struct signature *signature = signatures;

    while (signature->op != op)
        signature++;
    return signature;
}

static uint32_t draw_width(struct drawing *d, bool is_float, uint32_t unwanted)
{
    static const uint32_t widths[] = {16, 32, 32, 32, 64, 8};
    uint32_t width;

    do
        width = widths[random_below(&d->t->random, COUNT_OF(widths) - is_float)];
    while (width == unwanted);
    return width;
}

static uint32_t draw_int(struct drawing *d, uint32_t width)
{
    return type_int(d->ir, width, d->mixes_signs ? random_chance(&d->t->random, 50) : d->is_signed);
}

static uint32_t draw_same_bits(struct drawing *d, struct format format)
{
    uint32_t width = draw_width(d, false, 0);
    uint32_t lanes = format.width * format.lanes / width;

    if (lanes < 1 || lanes > 4 || lanes * width != (uint32_t)format.width * format.lanes) {
        width = format.width;
        lanes = format.lanes;
    }
    return type_vector(d->ir,
                       width > 8 && random_chance(&d->t->random, 30) ? type_float(d->ir, width)
                                                                     : draw_int(d, width),
                       lanes);
}

/* The type that a letter stands for, in an instruction that gives `result`. */
static uint32_t draw_type(struct drawing *d, int letter, uint32_t result)
{
    struct ir *ir = d->ir;
    struct format format = format_of(ir, result);
    uint32_t int_width = format.kind == NUMBER_INT ? format.width : d->int_width;
    uint32_t float_width = format.kind == NUMBER_FLOAT ? format.width : d->float_width;
    uint32_t lanes = islower(letter) ? 1 : d->lanes;

    switch (toupper(letter == 'A' ? "IIFB"[random_below(&d->t->random, 4)] : letter)) {
    case 'K':
        int_width = random_chance(&d->t->random, 20) ? draw_width(d, false, 0) : int_width;
        return type_vector(ir, draw_int(d, int_width), lanes);
    case 'I':
        return type_vector(ir, draw_int(d, int_width), lanes);
    case 'U':
        return type_vector(ir, type_int(ir, int_width, false), lanes);
    case 'J':
        return type_vector(ir, draw_int(d, draw_width(d, false, int_width)), lanes);
    case 'F':
        return type_vector(ir, type_float(ir, float_width), lanes);
    case 'G':
        return type_vector(ir, type_float(ir, draw_width(d, true, float_width)), lanes);
    case 'B':
        return type_vector(ir, type_bool(ir), lanes);
    case 'M':
        return ir_intern(ir, ir_new(ir, SpvOpTypeMatrix, 0,
                                    IR_ARGS(type_vector(ir, type_float(ir, float_width), lanes),
                                            ir_lit(ir, lanes))));
    case 'C':
        return draw_same_bits(d, format);
    case '2':
    case '4':
        return type_vector(ir, type_float(ir, 32), (uint32_t)(letter - '0'));
    case 'W':
        return type_int(ir, 32, false);
    default:
        return result;
    }
}

static uint32_t draw_root_type(struct drawing *d, const struct signature *signature)
{
    char letter = signature->types[0];

    if (letter != 'P' && letter != 'Q')
        return draw_type(d, letter, 0);
    uint32_t first = draw_type(d, letter == 'P' ? 'U' : 'F', 0);
    uint32_t second = signature->op == IR_GLSL(FrexpStruct)
                          ? type_vector(d->ir, type_int(d->ir, 32, true), d->lanes)
                          : first;

    return ir_new(d->ir, SpvOpTypeStruct, 0, IR_ARGS(first, second));
}

static bool can_give(struct drawing *d, const struct signature *signature, uint32_t type)
{
    struct format format = format_of(d->ir, type);
    char letter = signature->types[0];
    const char *kinds[] = {"MPQ", "ABb", "AIUw", "AFf24"};

    return strchr(kinds[format.kind], letter) && d->lanes >= signature->least_lanes &&
           (signature->least_lanes != 3 || d->lanes == 3) &&

           (!islower(letter) || format.lanes == 1) &&
           (!signature->only_width || format.width == signature->only_width) &&
           (letter != 'U' || !ir_literal(d->ir, type_scalar(d->ir, type), 1));
}

/* An input, or for the rules that ask what is known of a value, something made of inputs. */
static uint32_t draw_value(struct drawing *d, uint32_t type)
{
    static const uint32_t int_ops[] = {SpvOpBitwiseAnd,
                                       SpvOpBitwiseAnd,
                                       SpvOpShiftRightLogical,
                                       SpvOpShiftLeftLogical,
                                       SpvOpIAdd,
                                       SpvOpIMul,
                                       SpvOpBitwiseOr,
                                       SpvOpBitwiseXor,
                                       SpvOpSDiv,
                                       SpvOpShiftRightArithmetic,
                                       IR_GLSL(UMin),
                                       IR_GLSL(UMax),
                                       SpvOpUMod,
                                       SpvOpUDiv};
    static const uint32_t float_ops[] = {IR_GLSL(FAbs), IR_GLSL(Floor), SpvOpFNegate};
    struct trial *t = d->t;
    uint32_t value = trial_input(t, type);
    uint32_t kind = format_of(d->ir, type).kind;

    if (kind == NUMBER_FLOAT && random_chance(&t->random, 15))
        return trial_add(t, RANDOM_PICK(&t->random, float_ops), type, IR_ARGS(value));
    while (kind == NUMBER_INT && random_chance(&t->random, 40)) {
        uint32_t is_signed = ir_literal(d->ir, type_scalar(d->ir, type), 1);
        uint32_t op = int_ops[random_below(&t->random, COUNT_OF(int_ops) - 2 * is_signed)];
        uint32_t other = trial_constant(t, type);

        /* The judge would not see that an undefined result is masked in two steps. */
        if (is_shift(op)) {
            uint64_t count = random_below(&t->random, type_width(d->ir, type));

            other = numbers_constant(d->ir, type, (uint64_t[]){count, count, count / 2, count});
        }
        if (random_chance(&t->random, 20))
            other = trial_add(t, SpvOpBitwiseAnd, type, IR_ARGS(trial_input(t, type), other));
        value = trial_add(t, op, type, IR_ARGS(value, other));
    }
    return value;
}

static uint32_t draw_leaf(struct drawing *d, uint32_t node, uint32_t type)
{
    struct format format = format_of(d->ir, type);
    uint64_t bits[MAX_LANES];

    if (NODE_KIND_OF(node) == NODE_VALUE)
        return draw_value(d, type);
    if (NODE_KIND_OF(node) == NODE_CONSTANT)
        return trial_constant(d->t, type);
    if (NODE_KIND_OF(node) == NODE_FLOAT && format.kind != NUMBER_FLOAT)
        return 0;
    for (uint32_t i = 0; i < format.lanes; i++)
        bits[i] = literal_bits(node, format.width);
    return numbers_constant(d->ir, type, bits);
}

static uint32_t draw_instruction(struct drawing *d, uint32_t op, uint32_t type, uint32_t count,
                                 uint32_t *args)
{

    if ((mirrored(op) != op || ir_grammar(op)->traits & OP_COMMUTATIVE) &&
        random_chance(&d->t->random, 40)) {
        memcpy(args, (uint32_t[]){args[1], args[0]}, 2 * sizeof *args);
        op = mirrored(op);
    }
    return trial_add(d->t, op, type, count, args);
}

bool add_pattern(struct trial *t, uint32_t root_op, const uint32_t *pattern)
{
    struct drawing d = {.t = t, .ir = &t->ir};
    uint32_t types[MAX_NODES], pending[MAX_NODES], ops[MAX_NODES];
    uint32_t count = 0;
    uint32_t depth = 1;

    uint32_t lanes = random_chance(&t->random, 50) ? 1 : random_between(&t->random, 2, 4);

    d.lanes = signature_of(root_op)->least_lanes == 1 && random_chance(&t->random, 10) ? 1 : lanes;
    d.int_width = draw_width(&d, false, 0);
    d.float_width = draw_width(&d, true, 0);
    d.is_signed = random_chance(&t->random, 30);
    d.mixes_signs = random_chance(&t->random, 20);

    /* Types go down the tree, and values come up. */
    pending[0] = draw_root_type(&d, signature_of(root_op));
    for (; depth; count++) {
        uint32_t node = pattern[count];

        types[count] = pending[--depth];
        ops[count] = NODE_PAYLOAD_OF(node) ? NODE_PAYLOAD_OF(node) : root_op;
        if (NODE_KIND_OF(node) != NODE_OP)
            continue;
        const struct signature *signature = signature_of(ops[count]);

        d.lanes = isupper(signature->types[0]) && format_of(d.ir, types[count]).kind
                      ? type_lanes(d.ir, types[count])
                      : lanes;
        if (!can_give(&d, signature, types[count]))
            return false;
        for (uint32_t i = NODE_ARITY_OF(node); i--;)
            pending[depth++] = draw_type(&d, signature->types[2 + i], types[count]);
    }
    while (count--) {
        uint32_t node = pattern[count];
        uint32_t *slot = &d.slots[NODE_SLOT_OF(node)];
        uint32_t args[MAX_OPERANDS] = {0};

        for (uint32_t i = 0; i < NODE_ARITY_OF(node); i++)
            args[i] = pending[--depth];
        if (NODE_KIND_OF(node) == NODE_OP) {
            uint32_t value =
                draw_instruction(&d, ops[count], types[count], NODE_ARITY_OF(node), args);

            /* A letter that was met first stands for this instruction. */
            if (NODE_SLOT_OF(node) && *slot) {
                if (ir_type(d.ir, *slot) != types[count])
                    return false;
                ir_replace(d.ir, *slot, value);
            }
            *slot = value;
        } else if (!NODE_SLOT_OF(node) || !*slot) {
            *slot = draw_leaf(&d, node, types[count]);
        }
        if (!*slot || ir_type(d.ir, *slot) != types[count])
            return false;
        pending[depth++] = *slot;
    }
    trial_observe(t, pending[0]);
    return true;
}
