/* evaluate_matrix.c: products, transposes, determinants and inverses of constant matrices. */
#include <math.h>

#include "fold/numbers.h"

enum { MAX_SIDE = 4 };

/* A vector is one column, and a scalar one column of one row. */
struct matrix {
    uint32_t columns, rows;
    double at[MAX_SIDE][MAX_SIDE]; /* by column, then row */
};

static bool read_matrix(struct ir *ir, struct calculation *calc, uint32_t value, struct matrix *m)
{
    bool is_matrix = ir_op(ir, ir_type(ir, value)) == SpvOpTypeMatrix;

    m->columns = is_matrix ? type_length(ir, ir_type(ir, value)) : 1;
    for (uint32_t i = 0; i < m->columns; i++) {
        struct numbers column;

        if (i == MAX_SIDE ||
            !numbers_read(ir, is_matrix ? constant_element(ir, value, i) : value, &column) ||
            column.format.lanes > MAX_SIDE)
            return false;
        calc->width = column.format.width;
        m->rows = column.format.lanes;
        for (uint32_t j = 0; j < m->rows; j++)
            m->at[i][j] = calc_read(calc, column.bits[j]);
    }
    return true;
}

static uint32_t write_matrix(struct ir *ir, struct calculation *calc, uint32_t type,
                             const struct matrix *m)
{
    bool is_matrix = ir_op(ir, type) == SpvOpTypeMatrix;
    uint32_t columns[MAX_SIDE] = {0};

    for (uint32_t i = 0; i < m->columns; i++) {
        uint64_t bits[MAX_SIDE] = {0};

        for (uint32_t j = 0; j < m->rows; j++)
            bits[j] = calc_write(calc, m->at[i][j]);
        if (calc->failed)
            return 0;
        columns[i] = numbers_constant(ir, is_matrix ? type_element(ir, type, i) : type, bits);
    }
    return is_matrix ? constant_composite(ir, type, m->columns, columns) : columns[0];
}

static struct matrix transposed(struct matrix m)
{
    struct matrix result = {.columns = m.rows, .rows = m.columns};

    for (uint32_t i = 0; i < m.columns; i++)
        for (uint32_t j = 0; j < m.rows; j++)
            result.at[j][i] = m.at[i][j];
    return result;
}

static struct matrix product(struct calculation *calc, struct matrix a, struct matrix b)
{
    struct matrix result = {.columns = b.columns, .rows = a.rows};

    for (uint32_t i = 0; i < result.columns; i++) {
        for (uint32_t j = 0; j < result.rows; j++) {
            double sum = -0.0;

            for (uint32_t k = 0; k < a.columns; k++)
                sum = calc_add(calc, sum, calc_multiply(calc, a.at[k][j], b.at[i][k]));
            result.at[i][j] = sum;
        }
    }
    return result;
}

/* The determinant of the columns and rows in two masks. `minors` holds those of the leading columns
 * by their rows, each expanded along its last column. */
static double determinant(struct calculation *calc, const struct matrix *m, uint32_t columns,
                          uint32_t rows)
{
    double minors[1 << MAX_SIDE] = {1};

    for (uint32_t subset = 1; subset <= rows; subset++) {
        uint32_t size = bits_count(subset);
        uint32_t later_columns = columns;

        if (subset & ~rows)
            continue;
        for (uint32_t i = 1; i < size; i++)
            later_columns &= later_columns - 1;
        for (uint32_t rest = subset; rest; rest &= rest - 1) {
            uint32_t row = bits_lowest(rest);
            double term = calc_multiply(calc, m->at[bits_lowest(later_columns)][row],
                                        minors[subset & ~(1u << row)]);

            minors[subset] = calc_add(calc, minors[subset], bits_count(rest) % 2 ? term : -term);
        }
    }
    return minors[rows];
}

static struct matrix inverse(struct calculation *calc, struct matrix m)
{
    uint32_t all = (1u << m.columns) - 1;
    double whole = determinant(calc, &m, all, all);
    struct matrix result = m;

    calc->failed |= whole == 0 || !isfinite(whole);
    for (uint32_t i = 0; i < m.columns; i++) {
        for (uint32_t j = 0; j < m.rows; j++) {
            double minor = determinant(calc, &m, all & ~(1u << j), all & ~(1u << i));

            result.at[i][j] = calc_divide(calc, (i + j) % 2 ? -minor : minor, whole);
        }
    }
    return result;
}

uint32_t evaluate_matrix(struct ir *ir, struct float_modes modes, uint32_t op, uint32_t type,
                         uint32_t count, const uint32_t *args)
{
    struct calculation calc = {modes, 0, false};
    struct matrix a = {0};
    struct matrix b = {0};

    if (!read_matrix(ir, &calc, args[0], &a) || (count > 1 && !read_matrix(ir, &calc, args[1], &b)))
        return 0;
    uint32_t all = (1u << a.columns) - 1;

    switch (op) {
    case SpvOpTranspose:
        a = transposed(a);
        break;
    case SpvOpMatrixTimesScalar:
        for (uint32_t i = 0; i < a.columns; i++)
            for (uint32_t j = 0; j < a.rows; j++)
                a.at[i][j] = calc_multiply(&calc, a.at[i][j], b.at[0][0]);
        break;
    case SpvOpVectorTimesMatrix:
        a = product(&calc, transposed(b), a);
        break;
    case SpvOpOuterProduct:
        a = product(&calc, a, transposed(b));
        break;
    case IR_GLSL(Determinant):
        a = (struct matrix){1, 1, {{determinant(&calc, &a, all, all)}}};
        break;
    case IR_GLSL(MatrixInverse):
        a = inverse(&calc, a);
        break;
    default:
        a = product(&calc, a, b);
        break;
    }
    return write_matrix(ir, &calc, type, &a);
}
