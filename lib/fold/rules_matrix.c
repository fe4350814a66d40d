/* rules_matrix.c: transposes, which front ends for row-major languages spell out lane by lane. */
#include "fold/rules.h"
#include "ir/table.h"

enum { MAX_SIDE = 4 };

static uint32_t transpose_transpose(struct ir *ir, uint32_t value)
{
    uint32_t inner = ir_arg(ir, value, 0);

    return is_op(ir, inner, SpvOpTranspose) &&
                   ir_type(ir, ir_arg(ir, inner, 0)) == ir_type(ir, value)
               ? ir_arg(ir, inner, 0)
               : 0;
}

/* Each element of the result is the same sum of the same products. */
static uint32_t product_of_transpose(struct ir *ir, uint32_t value)
{
    bool matrix_first = ir_op(ir, value) == SpvOpMatrixTimesVector;
    uint32_t transpose = ir_arg(ir, value, !matrix_first);
    uint32_t vector = ir_arg(ir, value, matrix_first);

    if (!is_op(ir, transpose, SpvOpTranspose) || decor_has(ir, value, DECOR_NO_CONTRACTION) ||
        ir->decor_seen & DECOR_INVARIANT)
        return 0;
    uint32_t matrix = ir_arg(ir, transpose, 0);

    if (matrix_first)
        return rewrite_move(ir, value, SpvOpVectorTimesMatrix, IR_ARGS(vector, matrix));
    return rewrite_move(ir, value, SpvOpMatrixTimesVector, IR_ARGS(matrix, vector));
}

static uint32_t construct_to_transpose(struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, value);
    uint32_t column_count = ir_count(ir, value);
    uint32_t rows[MAX_SIDE] = {0};
    bool frees = false;

    if (ir_op(ir, type) != SpvOpTypeMatrix || column_count > MAX_SIDE)
        return 0;
    uint32_t row_count = type_lanes(ir, type_element(ir, type, 0));

    for (uint32_t i = 0; i < column_count; i++) {
        uint32_t column = ir_arg(ir, value, i);

        if (row_count > MAX_SIDE || !moves_lanes(ir, column))
            return 0;
        frees |= ir_has_one_use(ir, column);
        for (uint32_t j = 0; j < row_count; j++) {
            struct lane_source lane = lane_of_vector(ir, column, j);

            if (!lane.vector || lane.index != i || (i && lane.vector != rows[j]) ||
                type_lanes(ir, ir_type(ir, lane.vector)) != column_count)
                return 0;
            rows[j] = lane.vector;
        }
    }
    if (!frees)
        return 0;
    uint32_t turned = ir_intern(
        ir, ir_new(ir, SpvOpTypeMatrix, 0, IR_ARGS(ir_type(ir, rows[0]), ir_lit(ir, row_count))));
    uint32_t matrix =
        build_as(ir, value, origin_of(ir, value), SpvOpCompositeConstruct, turned, row_count, rows);

    return rewrite_move(ir, value, SpvOpTranspose, IR_ARGS(matrix));
}

static const struct fold_rule transpose_rules[] = {
    CALL(transpose_transpose, SHAPE_SELF),
};

static const struct fold_rule product_rules[] = {
    CALL(product_of_transpose, 0),
};

static const struct fold_rule construct_rules[] = {
    CALL(construct_to_transpose, SHAPE_ASSEMBLED),
};

RULE_SET(matrix_rules, TABLE(transpose_rules, SpvOpTranspose),
         TABLE(product_rules, SpvOpMatrixTimesVector, SpvOpVectorTimesMatrix),
         TABLE(construct_rules, SpvOpCompositeConstruct));
