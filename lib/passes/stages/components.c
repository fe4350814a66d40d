/* components.c: cuts the elements that are never used off the end of input and output arrays and
 * structs.
 *
 * The two sides of an interface must keep the same type, so only a vertex shader's inputs can be
 * shortened on their own. Where there is an element for each vertex, that element is shortened.
 *
 * Skips: a variable that is used whole or with a variable index; built-in arrays; what transform
 *        feedback records; an input that turns on sample shading; initialised outputs.
 * Cost:  one walk of the code.
 */
#include "passes/passes.h"
#include "passes/prune.h"
#include "passes/stages/varyings.h"

enum side { VERTEX_INPUTS, INPUTS, OUTPUTS };

struct shortener {
    struct ir *ir;
    struct varyings varyings;
    uint32_t *lengths; /* by varying: what it needs, or NOT_AN_INDEX */
    struct names names;
    struct map shortened; /* by type and length */
};

static void note_uses(struct shortener *s, uint32_t inst)
{
    struct ir *ir = s->ir;

    for (uint32_t i = 0; i < ir_count(ir, inst); i++) {
        const struct part *whole = part_of_value(&s->varyings, ir_arg(ir, inst, i));

        if (!whole)
            continue;
        uint32_t at = 1 + whole->is_arrayed, *length = &s->lengths[whole->varying];
        uint32_t index = ir_is_chain(ir, inst) && ir_count(ir, inst) > at
                             ? constant_index(ir, ir_arg(ir, inst, at))
                             : NOT_AN_INDEX;

        *length = index == NOT_AN_INDEX ? index : max_u32(*length, index + 1);
    }
}

static uint32_t shorter_struct(struct shortener *s, uint32_t type, uint32_t length)
{
    struct ir *ir = s->ir;
    uint32_t shorter = ir_copy(ir, type);
    u32vec kept = {0};

    ir_spend(ir, ir_count(ir, type));
    ir_at(ir, shorter)->count = (uint16_t)length;
    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t member = ir_literal(ir, decoration, DECOR_MEMBER);

        if (member == NO_MEMBER || member < length)
            u32vec_push(ir->scratch, &kept, decoration);
    }
    decor_set(ir, shorter, &kept);
    names_derive(ir, &s->names, type, shorter, "");
    for (uint32_t member = 0; member < length; member++) {
        const char *name = names_get(ir, &s->names, type, member);

        if (name)
            names_add(ir, shorter, member, name);
    }
    return shorter;
}

static uint32_t shorter_type(struct shortener *s, uint32_t type, uint32_t length)
{
    struct ir *ir = s->ir;
    uint32_t *shorter = map_put(ir->scratch, &s->shortened, map_key(type, length));

    if (!*shorter)
        *shorter = ir_op(ir, type) == SpvOpTypeStruct ? shorter_struct(s, type, length)
                                                      : type_array(ir, ir_arg(ir, type, 0), length);
    return *shorter;
}

static bool is_aggregate(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeArray || ir_op(ir, type) == SpvOpTypeStruct;
}

static bool may_shorten(struct ir *ir, const struct varying *varying, enum side side)
{
    uint32_t variable = varying->variable, type = varying->whole.type;

    if (!is_aggregate(ir, type) || ir_count(ir, variable) > 1 || !varying->is_listed ||
        !varying->is_placed || varying->whole.built_in != NO_BUILT_IN)
        return false;
    if (side == OUTPUTS)
        return !varying_is_captured(ir, varying);
    return (varying->is_only_for_vertex || side == INPUTS) &&
           !(ir_op(ir, type) == SpvOpTypeStruct && variable_stays(ir, variable));
}

static bool shorten(struct shortener *s, const struct varying *varying, uint32_t length)
{
    struct ir *ir = s->ir;

    if (length >= type_length(ir, varying->whole.type))
        return false;
    uint32_t type = shorter_type(s, varying->whole.type, length);

    if (varying->whole.is_arrayed)
        type = type_array_like(ir, pointee_of(ir, varying->variable), type);
    variable_retype(ir, varying->variable, type);
    return true;
}

static bool has_aggregates(const struct ir *ir, uint32_t storage_class)
{
    IR_EACH_GLOBAL (ir, global)
        if (ir_op(ir, global) == SpvOpVariable && ir_literal(ir, global, 0) == storage_class &&
            is_aggregate(ir, pointee_of(ir, global)))
            return true;
    return false;
}

static bool shorten_side(struct ir *ir, enum side side)
{
    uint32_t storage_class = side == OUTPUTS ? SpvStorageClassOutput : SpvStorageClassInput;
    bool changed = false;

    if (ir->settings & SETTING_PRESERVE_INTERFACE || ir_has_capability(ir, SpvCapabilityLinkage) ||
        ir_has_capability(ir, SpvCapabilityGeometryShaderPassthroughNV) ||
        !has_aggregates(ir, storage_class))
        return false;
    struct shortener s = {
        .ir = ir, .varyings = varyings_find(ir, storage_class), .names = names_find(ir)};

    s.lengths = ARENA_ZERO(ir->scratch, uint32_t, s.varyings.list.count);
    EACH_CODE (ir, inst)
        note_uses(&s, inst);
    for (uint32_t n = 0; n < s.varyings.list.count; n++)
        if (may_shorten(ir, &s.varyings.list.at[n], side))
            changed |= shorten(&s, &s.varyings.list.at[n], max_u32(s.lengths[n], 1));
    return changed;
}

bool pass_shorten_vertex_inputs(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    return shorten_side(ir, VERTEX_INPUTS);
}

bool pass_shorten_inputs(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    return shorten_side(ir, INPUTS);
}

bool pass_shorten_outputs(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    return shorten_side(ir, OUTPUTS);
}
