/* rules_lanewise.c: moves extractions, shuffles and splats across lanewise instructions. */
#include "fold/rules.h"

bool is_lanewise(struct ir *ir, uint32_t value)
{
    const uint32_t harmless = OP_COMMUTATIVE | OP_GUARDED;
    uint32_t op = ir_op(ir, value);

    if (((grammar_traits[op] & ~harmless) != OP_LANEWISE && op != SpvOpBitcast) ||
        !is_plain(ir, value) || !format_of_value(ir, value).kind ||
        !type_is_data(ir, ir_type(ir, value)) || ir_count(ir, value) > MAX_OPERANDS)
        return false;
    for (uint32_t i = 0; i < ir_count(ir, value); i++) {
        uint32_t operand = ir_arg(ir, value, i);

        if (!format_of_value(ir, operand).kind || !type_is_data(ir, ir_type(ir, operand)))
            return false;
    }
    return op != SpvOpBitcast ||
           format_of_value(ir, value).lanes == format_of_value(ir, ir_arg(ir, value, 0)).lanes;
}

static uint32_t scalar_opcode(uint32_t op)
{
    return op == SpvOpVectorTimesScalar ? SpvOpFMul : op;
}

/* Computes just the lane that is extracted, if that takes no more instructions. */
static uint32_t extract_of_lanewise(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);
    uint32_t count = ir_count(ir, source);
    struct lane_source lanes[MAX_OPERANDS];
    uint32_t args[MAX_OPERANDS];
    uint32_t new_extracts = 0;

    bool dies = dies_with(ir, source, value);

    /* A shared instruction is repeated only for lanes that are at hand, and not once gathered. */
    if ((!dies && (fold_is_late(ir) || !(shape_of_operands(ir, source) & SHAPE_ASSEMBLED) ||
                   !runs_as_often(ir, source, value))) ||
        !is_lanewise(ir, source))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t operand = ir_arg(ir, source, i);

        lanes[i] = is_vector(ir, operand) ? lane_of_vector(ir, operand, ir_literal(ir, value, 1))
                                          : (struct lane_source){.scalar = operand};
        new_extracts += !lanes[i].scalar && !(i && operand == ir_arg(ir, source, i - 1));
    }
    if (new_extracts > dies)
        return 0;
    for (uint32_t i = 0; i < count; i++)
        args[i] = i && ir_arg(ir, source, i) == ir_arg(ir, source, i - 1)
                      ? args[i - 1]
                      : lane_value(ir, lanes[i], value);
    return rewrite_as(ir, value, origin_of(ir, source), scalar_opcode(ir_op(ir, source)), count,
                      args);
}

/* The one vector that a shuffle reads, if it has no undefined lane; or 0. */
static uint32_t swizzled_vector(const struct ir *ir, uint32_t value)
{
    if (!is_op(ir, value, SpvOpVectorShuffle) || !is_vector(ir, value) ||
        ir_arg(ir, value, 0) != ir_arg(ir, value, 1) || !is_vector(ir, ir_arg(ir, value, 0)))
        return 0;
    for (uint32_t i = 2; i < ir_count(ir, value); i++)
        if (ir_literal(ir, value, i) >= type_lanes(ir, ir_type(ir, ir_arg(ir, value, 0))))
            return 0;
    return ir_arg(ir, value, 0);
}

/* Shuffles `vector` as `model` does its own, in front of `before`; or in its place. */
static uint32_t swizzle_like(struct ir *ir, uint32_t model, uint32_t vector, uint32_t before,
                             bool in_place)
{
    uint32_t args[2 + MAX_LANES] = {vector, vector};
    uint32_t count = ir_count(ir, model);

    memcpy(args + 2, ir_args(ir, model) + 2, (count - 2) * sizeof *args);
    if (in_place)
        return rewrite_move(ir, before, SpvOpVectorShuffle, count, args);
    return build_as(ir, before, origin_of(ir, vector), SpvOpVectorShuffle,
                    type_vector(ir, type_scalar(ir, ir_type(ir, vector)), count - 2), count, args);
}

/* A swizzle of the result goes into operands that absorb it. */
static uint32_t swizzle_of_lanewise(struct ir *ir, uint32_t value)
{
    uint32_t source = swizzled_vector(ir, value);
    uint32_t args[MAX_OPERANDS];

    if (!source || !dies_with(ir, source, value) || !is_lanewise(ir, source) ||
        type_lanes(ir, ir_type(ir, value)) > type_lanes(ir, ir_type(ir, source)))
        return 0;
    uint32_t count = ir_count(ir, source);

    for (uint32_t i = 0; i < count; i++) {
        args[i] = ir_arg(ir, source, i);
        if (is_vector(ir, args[i]) && !is_constant(ir, args[i]) &&
            !(moves_lanes(ir, args[i]) && dies_with(ir, args[i], source)))
            return 0;
    }
    for (uint32_t i = 0; i < count; i++)
        if (is_vector(ir, args[i]))
            args[i] = swizzle_like(ir, value, args[i], value, false);
    return rewrite_as(ir, value, origin_of(ir, source), ir_op(ir, source), count, args);
}

static bool same_components(const struct ir *ir, uint32_t a, uint32_t b)
{
    return ir_type(ir, ir_arg(ir, a, 0)) == ir_type(ir, ir_arg(ir, b, 0)) &&
           !memcmp(ir_args(ir, a) + 2, ir_args(ir, b) + 2,
                   (ir_count(ir, a) - 2) * sizeof(uint32_t));
}

/* Operands that are all swizzled alike are swizzled once, afterwards. The lanes that are computed
 * for nothing cost no driver anything. */
static uint32_t lanewise_of_swizzles(struct ir *ir, uint32_t value)
{
    uint32_t model = ir_arg(ir, value, 0);
    uint32_t count = ir_count(ir, value);
    uint32_t args[MAX_OPERANDS];
    uint32_t freed = 0;

    for (uint32_t i = 0; i < count; i++) {
        uint32_t operand = ir_arg(ir, value, i);

        args[i] = swizzled_vector(ir, operand);
        if (!args[i] || moves_lanes(ir, args[i]) || !same_components(ir, model, operand))
            return 0;
        freed += dies_with(ir, operand, value) && (!i || operand != ir_arg(ir, value, i - 1));
    }
    if (freed < 2 || !is_lanewise(ir, value))
        return 0;
    uint32_t type =
        type_vector(ir, type_scalar(ir, ir_type(ir, value)), type_lanes(ir, ir_type(ir, args[0])));
    uint32_t whole = build_as(ir, value, origin_of(ir, value), ir_op(ir, value), type, count, args);

    return swizzle_like(ir, model, whole, value, true);
}

/* An instruction on splats is done once, on scalars. */
static uint32_t lanewise_of_splats(struct ir *ir, uint32_t value)
{
    uint32_t count = ir_count(ir, value);
    struct lane_source lanes[MAX_OPERANDS];
    uint32_t args[MAX_LANES];
    int gain = -1;

    if (count > MAX_OPERANDS || !is_vector(ir, value))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        if (!(shape_of_value(ir, ir_arg(ir, value, i)) & (SHAPE_ASSEMBLED | SHAPE_CONSTANT)) &&
            is_vector(ir, ir_arg(ir, value, i)))
            return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t operand = ir_arg(ir, value, i);

        lanes[i] = (struct lane_source){.scalar = operand};
        if (!is_vector(ir, operand))
            continue;
        if (!lane_of_splat(ir, operand, &lanes[i]))
            return 0;
        gain += (dies_with(ir, operand, value) && (!i || operand != ir_arg(ir, value, i - 1))) -
                !lanes[i].scalar;
    }
    if (gain < 0 || !is_lanewise(ir, value))
        return 0;
    for (uint32_t i = 0; i < count; i++)
        args[i] = lane_value(ir, lanes[i], value);
    uint32_t scalar = build_as(ir, value, origin_of(ir, value), scalar_opcode(ir_op(ir, value)),
                               type_scalar(ir, ir_type(ir, value)), count, args);

    count = type_lanes(ir, ir_type(ir, value));
    for (uint32_t i = 0; i < count; i++)
        args[i] = scalar;
    return rewrite_move(ir, value, SpvOpCompositeConstruct, count, args);
}

/* The scalar that operand n is a splat of, if using it instead adds no instruction; or 0. */
static uint32_t splat_operand(struct ir *ir, uint32_t value, uint32_t n)
{
    uint32_t operand = ir_arg(ir, value, n);
    struct lane_source lane;

    return lane_of_splat(ir, operand, &lane) && (lane.scalar || dies_with(ir, operand, value))
               ? lane_value(ir, lane, value)
               : 0;
}

static uint32_t multiply_by_splat(struct ir *ir, uint32_t value)
{
    if (!is_vector(ir, value) || !is_plain(ir, value) || !format_of_value(ir, value).kind)
        return 0;
    for (uint32_t n = 2; n--;) {
        uint32_t scalar = splat_operand(ir, value, n);

        if (scalar)
            return rewrite_move(ir, value, SpvOpVectorTimesScalar,
                                IR_ARGS(ir_arg(ir, value, !n), scalar));
    }
    return 0;
}

/* The scalar is declared anyway, and the vector may not have to be. */
static uint32_t multiply_by_constant_splat(struct ir *ir, uint32_t value)
{
    return ir_op(ir, ir_arg(ir, value, 1)) == SpvOpConstant ? 0 : multiply_by_splat(ir, value);
}

static uint32_t select_by_splat(struct ir *ir, uint32_t value)
{
    uint32_t condition = ir->version >= SPIRV_VERSION(4) ? splat_operand(ir, value, 0) : 0;

    if (!condition)
        return 0;
    ir_set_arg(ir, value, 0, condition);
    return value;
}

/* Arms that differ in one lane need only that lane selected. */
static uint32_t select_one_lane(struct ir *ir, uint32_t value)
{
    uint32_t condition = ir_arg(ir, value, 0);
    uint32_t arms[2] = {ir_arg(ir, value, 1), ir_arg(ir, value, 2)};
    struct lane_source lanes[3] = {{.scalar = condition}};
    uint32_t differing = MAX_LANES;

    if (!is_vector(ir, value) || !(moves_lanes(ir, arms[0]) || moves_lanes(ir, arms[1])))
        return 0;
    for (uint32_t i = 0; i < type_lanes(ir, ir_type(ir, value)); i++) {
        struct lane_source yes = lane_of_vector(ir, arms[0], i);
        struct lane_source no = lane_of_vector(ir, arms[1], i);

        if (same_lane(yes, no))
            continue;
        if (differing != MAX_LANES)
            return 0;
        differing = i;
        lanes[1] = yes;
        lanes[2] = no;
    }
    if (differing == MAX_LANES)
        return arms[0];
    if (is_vector(ir, condition))
        lanes[0] = lane_of_vector(ir, condition, differing);
    /* The arm that is kept is one that would stay anyway, if there is one. */
    uint32_t kept = moves_lanes(ir, arms[0]) && dies_with(ir, arms[0], value);
    int gain = -1 +
               (is_vector(ir, condition) && moves_lanes(ir, condition) &&
                dies_with(ir, condition, value)) +
               (moves_lanes(ir, arms[!kept]) && dies_with(ir, arms[!kept], value));
    uint32_t args[3];

    for (uint32_t i = 0; i < COUNT_OF(lanes); i++)
        gain -= !lanes[i].scalar;
    if (gain < 0 || !is_lanewise(ir, value))
        return 0;
    for (uint32_t i = 0; i < COUNT_OF(lanes); i++)
        args[i] = lane_value(ir, lanes[i], value);
    uint32_t scalar = build_as(ir, value, origin_of(ir, value), SpvOpSelect, ir_type(ir, args[1]),
                               COUNT_OF(args), args);

    return rewrite_move(ir, value, SpvOpCompositeInsert,
                        IR_ARGS(scalar, arms[kept], ir_lit(ir, differing)));
}

/* A constant condition picks lanes. */
static uint32_t select_to_shuffle(struct ir *ir, uint32_t value)
{
    uint32_t args[2 + MAX_LANES] = {ir_arg(ir, value, 1), ir_arg(ir, value, 2)};
    struct numbers condition;

    if (!numbers_read(ir, ir_arg(ir, value, 0), &condition) || condition.format.lanes == 1 ||
        !is_plain(ir, value))
        return 0;
    for (uint32_t i = 0; i < condition.format.lanes; i++)
        args[2 + i] = ir_lit(ir, condition.bits[i] ? i : condition.format.lanes + i);
    return rewrite_move(ir, value, SpvOpVectorShuffle, 2u + condition.format.lanes, args);
}

/* OpAny and OpAll of a vector with at most two lanes that matter. */
static uint32_t reduce_few_lanes(struct ir *ir, uint32_t value)
{
    uint32_t vector = ir_arg(ir, value, 0);
    bool is_any = ir_op(ir, value) == SpvOpAny;
    uint32_t scalars[2] = {0};

    for (uint32_t i = 0; moves_lanes(ir, vector) && i < type_lanes(ir, ir_type(ir, vector)); i++) {
        uint32_t scalar = lane_of_vector(ir, vector, i).scalar;

        if (constant_is_scalar(ir, scalar) && constant_bits(ir, scalar) == is_any)
            return scalar;
        if (scalar &&
            (constant_is_scalar(ir, scalar) || scalar == scalars[0] || scalar == scalars[1]))
            continue;
        if (!scalar || scalars[1])
            return 0;
        scalars[scalars[0] != 0] = scalar;
    }
    if (!scalars[1])
        return scalars[0];
    return rewrite_move(ir, value, is_any ? SpvOpLogicalOr : SpvOpLogicalAnd, 2, scalars);
}

static const struct fold_rule extract_rules[] = {
    CALL(extract_of_lanewise, SHAPE_COMPUTED),
};

static const struct fold_rule shuffle_rules[] = {
    CALL(swizzle_of_lanewise, SHAPE_TWINS | SHAPE_COMPUTED),
};

static const struct fold_rule splat_rules[] = {
    CALL(lanewise_of_splats, SHAPE(CompositeConstruct)),
};

static const struct fold_rule swizzle_rules[] = {
    CALL_LATE(lanewise_of_swizzles, SHAPE(VectorShuffle)),
};

static const struct fold_rule multiply_rules[] = {
    CALL(multiply_by_splat, SHAPE_ASSEMBLED),
    CALL(multiply_by_constant_splat, SHAPE_CONSTANT),
};

static const struct fold_rule select_rules[] = {
    CALL(select_to_shuffle, SHAPE_CONSTANT),
    CALL(select_by_splat, SHAPE_ASSEMBLED),
    CALL(select_one_lane, SHAPE_ASSEMBLED),
};

static const struct fold_rule reduction_rules[] = {
    CALL(reduce_few_lanes, SHAPE_ASSEMBLED),
};

#define ARITHMETIC                                                                                \
    SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFDiv, SpvOpIAdd, SpvOpISub, SpvOpIMul, SpvOpBitwiseAnd, \
        SpvOpBitwiseOr, SpvOpBitwiseXor, IR_GLSL(FMin), IR_GLSL(FMax), IR_GLSL(NMin),             \
        IR_GLSL(NMax), IR_GLSL(FMix), IR_GLSL(Fma)

RULE_SET(lanewise_rules, TABLE(extract_rules, SpvOpCompositeExtract),
         TABLE(shuffle_rules, SpvOpVectorShuffle),
         TABLE(splat_rules, ARITHMETIC, SpvOpVectorTimesScalar, SpvOpFNegate, SpvOpSelect,
               SpvOpConvertSToF, SpvOpConvertUToF, SpvOpConvertFToS, SpvOpConvertFToU,
               SpvOpFConvert, SpvOpUConvert, SpvOpSConvert, SpvOpBitcast, SpvOpShiftLeftLogical,
               SpvOpShiftRightLogical, SpvOpIEqual, SpvOpINotEqual, SpvOpFOrdLessThan,
               IR_GLSL(FAbs), IR_GLSL(FClamp), IR_GLSL(NClamp), IR_GLSL(Pow), IR_GLSL(Exp),
               IR_GLSL(Exp2), IR_GLSL(Sqrt)),
         TABLE(swizzle_rules, ARITHMETIC), TABLE(multiply_rules, SpvOpFMul),
         TABLE(select_rules, SpvOpSelect), TABLE(reduction_rules, SpvOpAny, SpvOpAll));
