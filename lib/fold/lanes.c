/* lanes.c: traces a vector's lanes through shuffles, constructions and insertions. */
#include "fold/rules.h"

enum { MAX_TRACE_STEPS = 16 };

struct lane_source lane_of_scalar(const struct ir *ir, uint32_t scalar)
{
    if (is_op(ir, scalar, SpvOpCompositeExtract) && ir_count(ir, scalar) == 2 &&
        is_vector(ir, ir_arg(ir, scalar, 0)))
        return (struct lane_source){scalar, ir_arg(ir, scalar, 0), ir_literal(ir, scalar, 1)};
    return (struct lane_source){.scalar = scalar};
}

/* One step back, from an instruction that moves lanes. */
static struct lane_source step_back(struct ir *ir, uint32_t vector, uint32_t index)
{
    const uint32_t *args = ir_args(ir, vector);

    if (ir_op(ir, vector) == SpvOpCompositeInsert)
        return ir_literal(ir, vector, 2) == index ? (struct lane_source){.scalar = args[0]}
                                                  : (struct lane_source){0, args[1], index};
    if (ir_op(ir, vector) == SpvOpVectorShuffle)
        index = ir_literal(ir, vector, 2 + index);
    if (index == UINT32_MAX)
        return (struct lane_source){.scalar =
                                        constant_undef(ir, type_scalar(ir, ir_type(ir, vector)))};
    for (;; args++) {
        uint32_t type = ir_type(ir, *args);

        if (index < type_lanes(ir, type) || ir_op(ir, type) == SpvOpTypeVectorIdEXT)
            return ir_op(ir, type) == SpvOpTypeVector ? (struct lane_source){0, *args, index}
                                                      : (struct lane_source){.scalar = *args};
        index -= type_lanes(ir, type);
    }
}

struct lane_source lane_of_vector(struct ir *ir, uint32_t vector, uint32_t index)
{
    struct lane_source lane = {0, vector, index};

    for (uint32_t steps = 0; moves_lanes(ir, lane.vector); steps++) {
        /* A part of the way would invite the caller to ask again, and again. */
        if (steps == MAX_TRACE_STEPS)
            return (struct lane_source){0, vector, index};
        lane = step_back(ir, lane.vector, lane.index);
        /* An operand may be a vector whose length is an id. */
        if (lane.scalar && ir_type(ir, lane.scalar) != type_scalar(ir, ir_type(ir, vector)))
            return (struct lane_source){0, vector, index};
        if (lane.scalar)
            return lane_of_scalar(ir, lane.scalar);
    }
    if (!ir_is_local(ir, lane.vector) && type_is_data(ir, ir_type(ir, lane.vector)))
        lane.scalar = constant_element(ir, lane.vector, lane.index);
    return lane;
}

uint32_t lane_value(struct ir *ir, struct lane_source lane, uint32_t before)
{
    if (lane.scalar)
        return lane.scalar;
    /* It is as relaxed as the vector. */
    struct origin origin = {decor_flags(ir, lane.vector) & DECOR_RELAXED,
                            decor_flags(ir, lane.vector) & DECOR_RELAXED};
    return build_as(ir, before, origin, SpvOpCompositeExtract,
                    type_scalar(ir, ir_type(ir, lane.vector)),
                    IR_ARGS(lane.vector, ir_lit(ir, lane.index)));
}

bool lane_of_splat(struct ir *ir, uint32_t vector, struct lane_source *lane)
{
    if (!is_vector(ir, vector) || !(moves_lanes(ir, vector) || constant_is_known(ir, vector)))
        return false;
    *lane = lane_of_vector(ir, vector, 0);
    for (uint32_t i = 1; i < type_lanes(ir, ir_type(ir, vector)); i++)
        if (!same_lane(*lane, lane_of_vector(ir, vector, i)))
            return false;
    return true;
}

uint32_t lanes_whole_vector(const struct ir *ir, const struct lane_source *lanes, uint32_t count)
{
    uint32_t vector = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (ir_op(ir, lanes[i].scalar) == SpvOpUndef)
            continue;
        if (!lanes[i].vector || lanes[i].index != i || (vector && vector != lanes[i].vector))
            return 0;
        vector = lanes[i].vector;
    }
    return vector && type_lanes(ir, ir_type(ir, vector)) == count ? vector : 0;
}
