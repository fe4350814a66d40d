/* evaluate.c: applies an operation lane by lane, and follows undefined values through it. */
#include <string.h>

#include "interpreter/scalar.h"

/* A scalar operand serves every lane. */
static struct lane operand_lane(const struct operation *op, uint32_t operand, uint32_t lane)
{
    return op->operands[operand][op->shapes[operand].rows == 1 ? 0 : lane];
}

/* Whether one defined operand settles the result, whatever the other is. */
static bool is_settled(const struct operation *op, struct lane known)
{
    if (op->is_glsl || known.undefined)
        return false;
    switch (op->opcode) {
    case SpvOpLogicalAnd:
    case SpvOpBitwiseAnd:
    case SpvOpIMul:
        return known.bits == 0;
    case SpvOpLogicalOr:
    case SpvOpBitwiseOr:
        return known.bits == number_mask(op->result.width);
    default:
        return false;
    }
}

static bool is_division(const struct operation *op)
{
    return !op->is_glsl &&
           (op->opcode == SpvOpUDiv || op->opcode == SpvOpSDiv || op->opcode == SpvOpUMod ||
            op->opcode == SpvOpSRem || op->opcode == SpvOpSMod);
}

static enum evaluation evaluate_lane(const struct operation *op, uint32_t lane, struct lane *result)
{
    struct scalar x = {
        .opcode = op->opcode, .width = op->shapes[0].width, .result_width = op->result.width};
    bool tainted = false, settled = false;

    for (uint32_t n = 0; n < op->operand_count; n++) {
        struct lane operand = operand_lane(op, n, lane);

        x.u[n] = operand.bits;
        x.s[n] = number_signed(operand.bits, op->shapes[n].width);
        x.f[n] = op->shapes[n].is_float ? number_to_real(operand.bits, op->shapes[n].width) : 0;
        tainted |= operand.undefined;
        settled |= is_settled(op, operand);
    }
    if (is_division(op) && operand_lane(op, 1, lane).undefined)
        return EVALUATED_UNDEFINED_BEHAVIOR;

    enum evaluation evaluation = op->is_glsl ? evaluate_glsl_scalar(&x) : evaluate_core_scalar(&x);
    result[lane] = (struct lane){x.result.bits, x.result.undefined || (tainted && !settled)};
    if (x.has_second)
        result[op->result.rows + lane] =
            (struct lane){x.second.bits, x.second.undefined || result[lane].undefined};
    return evaluation;
}

static void select_lanes(const struct operation *op, uint32_t lane_count, struct lane *result)
{
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        struct lane condition = operand_lane(op, 0, lane);
        struct lane yes = op->operands[1][lane], no = op->operands[2][lane];

        result[lane] = condition.bits ? yes : no;
        if (condition.undefined)
            result[lane].undefined = yes.undefined || no.undefined || yes.bits != no.bits;
    }
}

enum evaluation evaluate(const struct operation *op, struct lane *result)
{
    uint32_t lane_count = (uint32_t)op->result.rows * op->result.columns;

    memset(result, 0, lane_count * sizeof *result);
    if (!op->is_glsl && op->opcode == SpvOpSelect) {
        select_lanes(op, lane_count, result);
        return EVALUATED_EXACTLY;
    }
    enum evaluation worst =
        op->is_glsl ? evaluate_glsl_vector(op, result) : evaluate_core_vector(op, result);
    if (worst != EVALUATED_NOTHING)
        return worst;

    worst = EVALUATED_EXACTLY;
    for (uint32_t lane = 0; lane < lane_count; lane++) {
        enum evaluation evaluation = evaluate_lane(op, lane, result);

        worst = evaluation > worst ? evaluation : worst;
    }
    return worst;
}
