/* float_controls.c: what a module's execution modes and decorations allow a float rule to lose.
 *
 * A function may serve several entry points, so the strictest of them decides for the module.
 */
#include "fold/rules.h"

/* The operands of OpExecutionMode. */
enum { MODE_ENTRY_POINT, MODE_KIND, MODE_PARAMETERS };

/* The losses that a mask of FP Fast Math Mode does not grant. */
static uint32_t denied_by(uint64_t mask)
{
    uint32_t granted = LOSES_DENORM_FLUSH;

    if (mask & SpvFPFastMathModeFastMask)
        return 0;
    granted |= mask & SpvFPFastMathModeNotNaNMask ? LOSES_NAN : 0;
    granted |= mask & SpvFPFastMathModeNotInfMask ? LOSES_INF : 0;
    granted |= mask & SpvFPFastMathModeNSZMask ? LOSES_ZERO_SIGN : 0;
    granted |= mask & SpvFPFastMathModeAllowRecipMask ? LOSES_DIVISION : 0;
    granted |= mask & SpvFPFastMathModeAllowTransformMask ? LOSES_ROUNDING : 0;
    return LOSES_ANY & ~granted;
}

static void forbid(struct float_controls *controls, uint32_t widths, uint32_t losses)
{
    for (uint32_t i = 0; i < COUNT_OF(controls->forbidden); i++)
        if (widths & 16u << i)
            controls->forbidden[i] |= (uint8_t)losses;
}

static void read_mode(const struct ir *ir, uint32_t mode, struct float_controls *controls)
{
    uint32_t kind = ir_literal(ir, mode, MODE_KIND);

    if (kind == SpvExecutionModeDenormFlushToZero) {
        controls->modes.flushes_denormals |= (uint8_t)ir_literal(ir, mode, MODE_PARAMETERS);
        forbid(controls, ir_literal(ir, mode, MODE_PARAMETERS), LOSES_DENORM_FLUSH);
    } else if (kind == SpvExecutionModeSignedZeroInfNanPreserve) {
        forbid(controls, ir_literal(ir, mode, MODE_PARAMETERS),
               LOSES_NAN | LOSES_INF | LOSES_ZERO_SIGN);
    } else if (kind == SpvExecutionModeRoundingModeRTE || kind == SpvExecutionModeRoundingModeRTZ ||
               kind == SpvExecutionModeRoundingModeRTPINTEL ||
               kind == SpvExecutionModeRoundingModeRTNINTEL) {
        uint32_t width = ir_literal(ir, mode, MODE_PARAMETERS);
        bool is_lopsided =
            kind != SpvExecutionModeRoundingModeRTE && kind != SpvExecutionModeRoundingModeRTZ;

        if (kind != SpvExecutionModeRoundingModeRTE)
            controls->modes.rounds_to_zero |= (uint8_t)width;
        forbid(controls, width, is_lopsided ? LOSES_ANY : LOSES_ROUNDING | LOSES_DIVISION);
    } else if (kind == SpvExecutionModeContractionOff) {
        forbid(controls, UINT32_MAX, LOSES_ANY);
    } else if (kind == SpvExecutionModeFPFastMathDefault) {
        uint32_t mask = ir_arg(ir, mode, MODE_PARAMETERS + 1);

        forbid(controls, type_width(ir, ir_arg(ir, mode, MODE_PARAMETERS)),
               denied_by(constant_is_scalar(ir, mask) ? constant_bits(ir, mask) : 0));
    }
}

struct float_controls float_controls_read(const struct ir *ir)
{
    struct float_controls controls = {0};
    uint32_t preserving[3] = {0};

    VEC_EACH (mode, &ir->sections[SECTION_MODES]) {
        if (ir_op(ir, mode) == IR_DEAD)
            continue;
        read_mode(ir, mode, &controls);
        if (ir_literal(ir, mode, MODE_KIND) == SpvExecutionModeDenormPreserve)
            for (uint32_t i = 0; i < COUNT_OF(preserving); i++)
                preserving[i] += ir_literal(ir, mode, MODE_PARAMETERS) == 16u << i;
    }
    for (uint32_t i = 0; i < COUNT_OF(preserving); i++)
        if (preserving[i] && preserving[i] >= ir->sections[SECTION_ENTRY_POINTS].count)
            controls.modes.keeps_denormals |=
                (uint8_t)(16u << i & ~controls.modes.flushes_denormals);

    /* What feeds an Invariant output is not traced: all of the module is held to it. */
    if (!(ir->settings & SETTING_FAST_MATH) || ir->decor_seen & DECOR_INVARIANT)
        forbid(&controls, UINT32_MAX, LOSES_ANY & ~LOSES_DENORM_FLUSH);
    return controls;
}

uint32_t forbidden_losses(struct ir *ir, uint32_t value)
{
    const struct float_controls *controls = fold_float_controls(ir);
    uint32_t widths = type_width(ir, ir_type(ir, value));
    uint32_t forbidden = 0;

    for (uint32_t i = 0; i < ir_count(ir, value); i++)
        if (ir_is_value(ir_arg(ir, value, i)))
            widths |= type_width(ir, ir_type(ir, ir_arg(ir, value, i)));
    /* A matrix has no width of its own. */
    for (uint32_t i = 0; i < COUNT_OF(controls->forbidden); i++)
        if (!widths || widths & 16u << i)
            forbidden |= controls->forbidden[i];
    if (decor_has(ir, value, DECOR_FLOAT_MODE))
        forbidden |= denied_by(decor_number(ir, value, SpvDecorationFPFastMathMode, 0));
    return forbidden;
}
