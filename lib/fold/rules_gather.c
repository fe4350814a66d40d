/* rules_gather.c: gathers scalar instructions back into one on vectors.
 *
 * Neighbours in a vector's construction that have one opcode, and no other use, become that opcode
 * on constructions of their operands. Those are folded in turn, so a whole tree is gathered.
 */
#include "fold/rules.h"

enum { MAX_GATHERED = 4 };

struct gathering {
    uint32_t op, lane_count, operand_count;
    uint32_t operands[MAX_OPERANDS][MAX_GATHERED];
    struct origin origin;
};

/* How well two scalars would go into one vector. */
static uint32_t likeness(const struct ir *ir, uint32_t a, uint32_t b)
{
    uint32_t vector = lane_of_scalar(ir, a).vector;

    if (a == b || (vector && vector == lane_of_scalar(ir, b).vector))
        return 2;
    return ir_op(ir, a) == ir_op(ir, b);
}

static bool add_lane(struct ir *ir, struct gathering *g, uint32_t construct, uint32_t scalar)
{
    uint32_t lane = g->lane_count;

    if ((lane && (ir_op(ir, scalar) != g->op || decor_flags(ir, scalar) != g->origin.all)) ||
        !ir_has_one_use(ir, scalar) || is_vector(ir, scalar) || !is_lanewise(ir, scalar) ||
        !runs_as_often(ir, scalar, construct))
        return false;
    const uint32_t *args = ir_args(ir, scalar);
    uint32_t swapped = 0;

    if (!lane)
        *g = (struct gathering){.op = ir_op(ir, scalar),
                                .operand_count = ir_count(ir, scalar),
                                .origin = origin_of(ir, scalar)};
    else if (grammar_traits[g->op] & OP_COMMUTATIVE)
        swapped =
            likeness(ir, g->operands[0][0], args[1]) + likeness(ir, g->operands[1][0], args[0]) >
            likeness(ir, g->operands[0][0], args[0]) + likeness(ir, g->operands[1][0], args[1]);
    for (uint32_t i = 0; i < g->operand_count; i++) {
        uint32_t *operands = g->operands[i];

        operands[lane] = args[i ^ swapped];
        if (ir_type(ir, operands[lane]) != ir_type(ir, operands[0]) ||
            (is_scalar_operand(g->op, i) && operands[lane] != operands[0]))
            return false;
    }
    g->lane_count++;
    return true;
}

static bool is_splat(const struct gathering *g, uint32_t n)
{
    for (uint32_t i = 1; i < g->lane_count; i++)
        if (g->operands[n][i] != g->operands[n][0])
            return false;
    return true;
}

static bool stays_scalar(const struct ir *ir, const struct gathering *g, uint32_t n)
{
    return is_splat(g, n) &&
           (is_scalar_operand(g->op, n) || (g->op == SpvOpFMul && (n == 1 || !is_splat(g, 1))) ||
            (g->op == SpvOpSelect && n == 0 && ir->version >= SPIRV_VERSION(4)));
}

/* In half instructions, so that a fair chance of gathering further can break a tie. */
static int operand_gain(struct ir *ir, const struct gathering *g, uint32_t n)
{
    const uint32_t *scalars = g->operands[n];
    struct lane_source lanes[MAX_GATHERED];
    bool is_known = true;
    bool is_alike = true;
    int dying = 0;

    if (stays_scalar(ir, g, n))
        return 0;
    for (uint32_t i = 0; i < g->lane_count; i++) {
        lanes[i] = lane_of_scalar(ir, scalars[i]);
        is_known &= is_constant(ir, scalars[i]);
        is_alike &=
            lanes[0].vector ? lanes[i].vector != 0 : ir_op(ir, scalars[i]) == ir_op(ir, scalars[0]);
        dying += ir_has_one_use(ir, scalars[i]);
    }
    if (is_known)
        return ir->for_size ? -2 : 0;
    if (lanes_whole_vector(ir, lanes, g->lane_count))
        return 2 * dying;
    if (is_alike && lanes[0].vector)
        return 2 * dying - 2;
    return is_alike && dying == (int)g->lane_count && is_lanewise(ir, scalars[0]) ? -1 : -2;
}

static uint32_t build_gathered(struct ir *ir, struct gathering *g, uint32_t before)
{
    struct origin relaxed = {g->origin.all & DECOR_RELAXED, g->origin.all & DECOR_RELAXED};
    uint32_t args[MAX_OPERANDS] = {0};
    uint32_t op = g->op;

    for (uint32_t n = 0; n < g->operand_count; n++) {
        const uint32_t *scalars = g->operands[n];

        args[n] = stays_scalar(ir, g, n)
                      ? scalars[0]
                      : build_as(ir, before, relaxed, SpvOpCompositeConstruct,
                                 type_vector(ir, ir_type(ir, scalars[0]), g->lane_count),
                                 g->lane_count, scalars);
    }
    if (op == SpvOpFMul && (stays_scalar(ir, g, 0) || stays_scalar(ir, g, 1))) {
        op = SpvOpVectorTimesScalar;
        if (stays_scalar(ir, g, 0))
            memcpy(args, (uint32_t[]){args[1], args[0]}, 2 * sizeof *args);
    }
    return build_as(ir, before, g->origin, op,
                    type_vector(ir, type_scalar(ir, ir_type(ir, before)), g->lane_count),
                    g->operand_count, args);
}

static uint32_t gather_scalars(struct ir *ir, uint32_t value)
{
    uint32_t count = ir_count(ir, value);
    uint32_t args[MAX_LANES];

    if (!is_vector(ir, value))
        return 0;
    memcpy(args, ir_args(ir, value), count * sizeof *args);
    for (uint32_t first = 0; first + 1 < count; first++) {
        struct gathering g = {0};

        while (g.lane_count < min_u32(count - first, MAX_GATHERED) &&
               add_lane(ir, &g, value, args[first + g.lane_count]))
            continue;
        /* Dead code has no use counts to tell a splat by, which would be made scalar again. */
        if (g.lane_count < 2 || args[first] == args[first + 1])
            continue;
        int gain = 2 * ((int)g.lane_count - (g.lane_count < count));

        for (uint32_t n = 0; n < g.operand_count; n++)
            gain += operand_gain(ir, &g, n);
        if (gain <= 0)
            continue;
        args[first] = build_gathered(ir, &g, value);
        if (g.lane_count == count)
            return args[0];
        memmove(args + first + 1, args + first + g.lane_count,
                (count - first - g.lane_count) * sizeof *args);
        return rewrite_move(ir, value, SpvOpCompositeConstruct, count - g.lane_count + 1, args);
    }
    return 0;
}

static const struct fold_rule construct_rules[] = {
    CALL_LATE(gather_scalars, SHAPE_ALIKE),
};

RULE_SET(gather_rules, TABLE(construct_rules, SpvOpCompositeConstruct));
