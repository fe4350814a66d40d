/* rules_vector.c: the cheapest way to put a vector together.
 *
 * The lanes of a shuffle, construction or insertion are traced to their sources. Each way to get
 * them from there is priced, and the best replaces the instruction if it costs less than the
 * instruction and all that would die with it. The price falls with each rewrite, so they end.
 */
#include "fold/rules.h"

enum { MAX_DOOMED = 32, LONGEST_PIECE = 4, TOO_DEAR = 1 << 20 };
enum { EXTRACT_WORDS = 5, INSERT_WORDS = 6, SHUFFLE_WORDS = 5, CONSTRUCT_WORDS = 3 };

struct assembly {
    struct ir *ir;
    uint32_t value, count;
    struct lane_source lanes[MAX_LANES];
    /* The moves that feed `value`, with how many of their uses are known to go. */
    struct {
        uint32_t value, lost_uses;
    } moves[MAX_DOOMED];
    uint32_t move_count;
    uint32_t best_price;
    bool builds; /* each way is run first for its price, and then perhaps to build it */
};

static uint32_t instruction_price(const struct ir *ir, uint32_t words)
{
    return words + (ir->for_size ? 1 : 16);
}

static uint32_t shuffle_price(const struct ir *ir, uint32_t lane_count)
{
    return instruction_price(ir, SHUFFLE_WORDS + lane_count);
}

/* Using a move that has other uses is not free: they may all learn to do without it. */
static uint32_t sharing_price(const struct ir *ir)
{
    return ir->for_size ? 1 : 3;
}

static bool is_move(const struct ir *ir, uint32_t value)
{
    return ir_is_value(value) && (moves_lanes(ir, value) || lane_of_scalar(ir, value).vector);
}

static uint32_t find_move(const struct assembly *a, uint32_t value)
{
    uint32_t i = 0;

    while (i < a->move_count && a->moves[i].value != value)
        i++;
    return i;
}

static bool is_doomed(const struct assembly *a, uint32_t value)
{
    uint32_t i = find_move(a, value);

    return a->ir->counts_uses && i < a->move_count && a->moves[i].lost_uses >= a->ir->uses[value];
}

static uint32_t present_price(struct assembly *a)
{
    struct ir *ir = a->ir;
    uint32_t doomed[MAX_DOOMED + 1] = {a->value};
    uint32_t doomed_count = 1;
    uint32_t price = 0;

    for (uint32_t d = 0; d < doomed_count; d++) {
        uint32_t user = doomed[d];

        price += instruction_price(ir, 3 + ir_count(ir, user));
        for (uint32_t n = 0; ir_op(ir, user) != SpvOpCompositeExtract && n < ir_count(ir, user);
             n++) {
            uint32_t operand = ir_arg(ir, user, n);

            if (!is_move(ir, operand) || is_doomed(a, operand))
                continue;
            uint32_t i = find_move(a, operand);
            if (i == MAX_DOOMED)
                continue;
            if (i == a->move_count) {
                a->moves[a->move_count].value = operand;
                a->moves[a->move_count++].lost_uses = 0;
            }
            a->moves[i].lost_uses++;
            if (is_doomed(a, operand))
                doomed[doomed_count++] = operand;
        }
    }
    return price + (a->move_count + 1 - doomed_count) * sharing_price(ir);
}

/* An instruction of the new form. The last one takes the place of the old. */
static uint32_t emit(struct assembly *a, bool is_last, uint32_t op, uint32_t lane_count,
                     uint32_t count, const uint32_t *args)
{
    struct ir *ir = a->ir;

    if (!a->builds)
        return 0;
    if (is_last)
        return rewrite_move(ir, a->value, op, count, args);
    return build_as(ir, a->value, origin_of(ir, a->value), op,
                    type_vector(ir, type_scalar(ir, ir_type(ir, a->value)), lane_count), count,
                    args);
}

static uint32_t as_scalar(struct assembly *a, uint32_t i, uint32_t *scalar)
{
    struct lane_source lane = a->lanes[i];

    *scalar = a->builds ? lane_value(a->ir, lane, a->value) : 0;
    for (uint32_t j = 0; j < i; j++)
        if (lane.scalar && a->lanes[j].scalar == lane.scalar &&
            ir_op(a->ir, a->value) == SpvOpCompositeConstruct)
            return 0;
    if (!lane.scalar || (lane.vector && is_doomed(a, lane.scalar)))
        return instruction_price(a->ir, EXTRACT_WORDS);
    return is_move(a->ir, lane.scalar) ? sharing_price(a->ir) : 0;
}

static bool is_undefined(const struct ir *ir, struct lane_source lane)
{
    return ir_op(ir, lane.scalar) == SpvOpUndef;
}

/* Makes the known scalars among some lanes into one vector, in the same places. */
static uint32_t gather_constants(struct assembly *a, const struct lane_source *lanes,
                                 uint32_t count, uint32_t filler)
{
    struct ir *ir = a->ir;
    uint32_t elements[MAX_LANES];

    for (uint32_t i = 0; i < count; i++)
        elements[i] = constant_is_known(ir, lanes[i].scalar) ? lanes[i].scalar : filler;
    return constant_composite(ir, type_vector(ir, ir_type(ir, filler), count), count, elements);
}

#define CONSTANTS UINT32_MAX /* a source that is yet to be made */

/* Shuffles `count` lanes from `first` on out of two vectors. Lane `hole` may be anything. */
static uint32_t as_shuffle(struct assembly *a, uint32_t first, uint32_t count, uint32_t hole,
                           uint32_t *vector)
{
    struct ir *ir = a->ir;
    const struct lane_source *lanes = a->lanes + first;
    uint32_t args[2 + MAX_LANES] = {0};
    uint32_t sides[MAX_LANES];
    uint32_t price = shuffle_price(ir, count);
    uint32_t loose_constant = 0;
    uint32_t defined = count;

    for (uint32_t i = 0; i < count; i++)
        if (i != hole && !lanes[i].vector && constant_is_known(ir, lanes[i].scalar))
            loose_constant = lanes[i].scalar;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t source =
            loose_constant && constant_is_known(ir, lanes[i].scalar) ? CONSTANTS : lanes[i].vector;

        if (i == hole || is_undefined(ir, lanes[i]))
            continue;
        sides[i] = args[0] && args[0] != source;
        if (!source || (args[sides[i]] && args[sides[i]] != source))
            return TOO_DEAR;
        args[sides[i]] = source;
        args[2 + i] = source == CONSTANTS ? i : lanes[i].index;
        defined = min_u32(defined, i);
    }
    if (defined == count)
        return TOO_DEAR;
    if (loose_constant)
        price += CONSTRUCT_WORDS + count;
    if (!a->builds)
        return price;
    for (uint32_t side = 0; side < 2; side++)
        if (args[side] == CONSTANTS)
            args[side] = gather_constants(a, lanes, count, loose_constant);
    args[1] = args[1] ? args[1] : args[0];
    for (uint32_t i = 0; i < count; i++)
        if (i != hole && !is_undefined(ir, lanes[i]))
            args[2 + i] = ir_lit(ir, args[2 + i] + sides[i] * type_lanes(ir, ir_type(ir, args[0])));
    /* A free lane repeats another, which keeps no more alive. */
    for (uint32_t i = 0; i < count; i++)
        if (i == hole || is_undefined(ir, lanes[i]))
            args[2 + i] = args[2 + defined];
    *vector =
        emit(a, count == a->count && hole >= count, SpvOpVectorShuffle, count, 2 + count, args);
    return price;
}

static uint32_t as_insertion(struct assembly *a, uint32_t hole)
{
    struct ir *ir = a->ir;
    struct lane_source others[MAX_LANES];
    uint32_t price = instruction_price(ir, INSERT_WORDS);
    uint32_t scalar;

    memcpy(others, a->lanes, a->count * sizeof *others);
    others[hole] = (struct lane_source){0, others[!hole].vector, hole};
    uint32_t base = lanes_whole_vector(ir, others, a->count);

    if (!base && !a->builds && price + shuffle_price(ir, a->count) >= a->best_price)
        return TOO_DEAR;
    if (!base)
        price += as_shuffle(a, 0, a->count, hole, &base);
    price += as_scalar(a, hole, &scalar);
    emit(a, true, SpvOpCompositeInsert, a->count, IR_ARGS(scalar, base, ir_lit(ir, hole)));
    return price;
}

/* The operand of a construction that starts at lane `first`. Sets `length` to its lanes. */
static uint32_t as_piece(struct assembly *a, uint32_t first, uint32_t *length, uint32_t *piece)
{
    bool builds = a->builds;
    uint32_t longest = min_u32(a->count - first, a->count - 1);
    uint32_t scalars_price = 0;
    int best_gain = 0;

    *length = type_lanes(a->ir, ir_type(a->ir, a->lanes[first].vector));
    if (*length > 1 && *length <= longest && !is_undefined(a->ir, a->lanes[first]) &&
        (*piece = lanes_whole_vector(a->ir, a->lanes + first, *length)))
        return 0;
    *length = 1;
    a->builds = false;
    for (uint32_t n = 1; n <= min_u32(longest, LONGEST_PIECE); n++) {
        scalars_price += as_scalar(a, first + n - 1, piece) + 1;
        if (n == 1 || scalars_price <= shuffle_price(a->ir, n) + 1)
            continue;
        int gain = (int)scalars_price - (int)as_shuffle(a, first, n, n, piece) - 1;

        if (gain > best_gain) {
            best_gain = gain;
            *length = n;
        }
    }
    a->builds = builds;
    return *length > 1 ? as_shuffle(a, first, *length, *length, piece) : as_scalar(a, first, piece);
}

static uint32_t as_construction(struct assembly *a)
{
    uint32_t pieces[MAX_LANES];
    uint32_t count = 0;
    uint32_t price = 0;

    for (uint32_t first = 0, length; first < a->count; first += length)
        price += as_piece(a, first, &length, &pieces[count++]);
    emit(a, true, SpvOpCompositeConstruct, a->count, count, pieces);
    return price + instruction_price(a->ir, CONSTRUCT_WORDS + count);
}

/* Ways from 0 to count - 1 insert that lane last. */
static uint32_t assemble(struct assembly *a, uint32_t way)
{
    uint32_t vector;

    if (way < a->count)
        return a->lanes[way].scalar ? as_insertion(a, way) : TOO_DEAR;
    return way == a->count ? as_shuffle(a, 0, a->count, a->count, &vector) : as_construction(a);
}

static uint32_t reassemble_vector(struct ir *ir, uint32_t value)
{
    struct assembly a;
    uint32_t scalars[MAX_LANES];
    bool is_known = true;

    if (!moves_lanes(ir, value) || !type_is_data(ir, ir_type(ir, value)) ||
        !format_of_value(ir, value).kind)
        return 0;
    a.ir = ir;
    a.value = value;
    a.count = type_lanes(ir, ir_type(ir, value));
    a.move_count = 0;
    a.builds = false;
    for (uint32_t i = 0; i < a.count; i++) {
        a.lanes[i] = lane_of_vector(ir, value, i);
        if (a.lanes[i].vector == value)
            return 0;
        scalars[i] = a.lanes[i].scalar;
        is_known &= is_constant(ir, scalars[i]);
    }
    if (is_known)
        return fold_constants(ir, SpvOpCompositeConstruct, ir_type(ir, value), a.count, scalars);
    uint32_t whole = lanes_whole_vector(ir, a.lanes, a.count);
    if (whole)
        return ir_type(ir, whole) == ir_type(ir, value) ? whole : 0;

    uint32_t best_way = UINT32_MAX;

    a.best_price = present_price(&a);
    /* No way is cheaper than one short instruction. */
    if (a.best_price <= instruction_price(ir, CONSTRUCT_WORDS + 2))
        return 0;
    for (uint32_t way = 0; way < a.count + 2; way++) {
        uint32_t price = assemble(&a, way);

        if (price < a.best_price) {
            a.best_price = price;
            best_way = way;
        }
    }
    if (best_way == UINT32_MAX)
        return 0;
    a.builds = true;
    assemble(&a, best_way);
    return value;
}

/* Most shuffles are plainly as simple as can be. */
static uint32_t reassemble_shuffle(struct ir *ir, uint32_t value)
{
    const uint32_t *args = ir_args(ir, value);
    uint32_t count = ir_count(ir, value) - 2;

    if ((shape_of_value(ir, args[0]) | shape_of_value(ir, args[1])) &
        (SHAPE_ASSEMBLED | SHAPE_CONSTANT))
        return reassemble_vector(ir, value);
    uint32_t split = type_lanes(ir, ir_type(ir, args[0]));
    uint32_t first = ir_untag(ir, args[2]);

    /* It may be one operand, or both joined. */
    return count >= split && (first == 0 || first >= split) ? reassemble_vector(ir, value) : 0;
}

/* Where three or more sources remain, one side of a shuffle may still have just one, or none. */
static uint32_t shuffle_bypass_operand(struct ir *ir, uint32_t value)
{
    uint32_t old[2] = {ir_arg(ir, value, 0), ir_arg(ir, value, 1)};

    if (old[0] == old[1] && !moves_lanes(ir, old[0]))
        return 0;
    uint32_t count = type_lanes(ir, ir_type(ir, value));
    uint32_t args[2 + MAX_LANES] = {0};
    uint32_t split = type_lanes(ir, ir_type(ir, old[0]));
    struct lane_source lanes[MAX_LANES];
    bool is_mixed[2] = {false, false};

    if (!is_vector(ir, value) || !is_vector(ir, old[0]) || !is_vector(ir, old[1]))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t component = ir_literal(ir, value, 2 + i);
        uint32_t side = component >= split;

        if (component == UINT32_MAX)
            continue;
        lanes[i] = lane_of_vector(ir, old[side], component - side * split);
        is_mixed[side] |= !lanes[i].vector || (args[side] && args[side] != lanes[i].vector);
        args[side] = lanes[i].vector;
    }
    for (uint32_t side = 0; side < 2; side++)
        args[side] = is_mixed[side] ? old[side] : args[side];
    for (uint32_t side = 0; side < 2; side++)
        args[side] = args[side] ? args[side] : args[!side];
    if (!args[0] || (args[0] == old[0] && args[1] == old[1]))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t component = ir_literal(ir, value, 2 + i);
        uint32_t side = component >= split;

        if (component != UINT32_MAX)
            component = (is_mixed[side] ? component - side * split : lanes[i].index) +
                        (side && args[0] != args[1] ? type_lanes(ir, ir_type(ir, args[0])) : 0);
        args[2 + i] = ir_lit(ir, component);
    }
    return rewrite_move(ir, value, SpvOpVectorShuffle, 2 + count, args);
}

static uint32_t constant_lane(const struct ir *ir, uint32_t vector, uint32_t index)
{
    uint32_t number = constant_index(ir, index);

    return number < type_length(ir, ir_type(ir, vector)) ? number : NOT_AN_INDEX;
}

static uint32_t extract_known_lane(struct ir *ir, uint32_t value)
{
    uint32_t vector = ir_arg(ir, value, 0);
    uint32_t lane = constant_lane(ir, vector, ir_arg(ir, value, 1));

    if (lane == NOT_AN_INDEX)
        return 0;
    return rewrite_move(ir, value, SpvOpCompositeExtract, IR_ARGS(vector, ir_lit(ir, lane)));
}

static uint32_t extract_any_lane_of_splat(struct ir *ir, uint32_t value)
{
    struct lane_source lane;

    return lane_of_splat(ir, ir_arg(ir, value, 0), &lane) ? lane_value(ir, lane, value) : 0;
}

static uint32_t extract_inserted_lane(struct ir *ir, uint32_t value)
{
    uint32_t insert = ir_arg(ir, value, 0);

    return is_op(ir, insert, SpvOpVectorInsertDynamic) &&
                   ir_arg(ir, insert, 2) == ir_arg(ir, value, 1)
               ? ir_arg(ir, insert, 1)
               : 0;
}

static uint32_t insert_known_lane(struct ir *ir, uint32_t value)
{
    uint32_t vector = ir_arg(ir, value, 0);
    uint32_t lane = constant_lane(ir, vector, ir_arg(ir, value, 2));

    if (lane == NOT_AN_INDEX)
        return 0;
    return rewrite_move(ir, value, SpvOpCompositeInsert,
                        IR_ARGS(ir_arg(ir, value, 1), vector, ir_lit(ir, lane)));
}

static const struct fold_rule assembly_rules[] = {
    CALL(reassemble_vector, SHAPE_MOVED),
};

static const struct fold_rule shuffle_rules[] = {
    CALL(reassemble_shuffle, 0),
    CALL(shuffle_bypass_operand, 0),
};

static const struct fold_rule extract_dynamic_rules[] = {
    CALL(extract_known_lane, SHAPE_CONSTANT),
    CALL(extract_any_lane_of_splat, 0),
    CALL(extract_inserted_lane, 0),
};

static const struct fold_rule insert_dynamic_rules[] = {
    CALL(insert_known_lane, SHAPE_CONSTANT),
};

RULE_SET(vector_rules, TABLE(assembly_rules, SpvOpCompositeConstruct, SpvOpCompositeInsert),
         TABLE(shuffle_rules, SpvOpVectorShuffle),
         TABLE(extract_dynamic_rules, SpvOpVectorExtractDynamic),
         TABLE(insert_dynamic_rules, SpvOpVectorInsertDynamic));
