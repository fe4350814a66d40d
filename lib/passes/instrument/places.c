/* places.c: the descriptor that each pointer, image and sampler comes from, and where in it.
 *
 * Skips: what passes through a parameter, a variable, a phi or a select.
 */
#include "passes/instrument/places.h"

#include "passes/instrument/instrument.h"

static void set_place(struct places *p, uint32_t value, struct place place)
{
    VEC_PUSH(p->ir->scratch, &p->list, place);
    ir_set_tag(p->ir, value, p->list.count);
}

static bool is_resource(struct ir *ir, uint32_t global)
{
    if (!ir_is_variable(ir, global) || instrument_owns(ir, global))
        return false;
    uint32_t storage = type_storage(ir, ir_type(ir, global));
    uint32_t type = type_without_arrays(ir, pointee_of(ir, global));

    if (storage == SpvStorageClassUniformConstant)
        return !type || type_is_handle(ir, type) ||
               ir_op(ir, type) == SpvOpTypeAccelerationStructureKHR;
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
}

struct places places_begin(struct ir *ir, bool wants_offsets)
{
    struct places p = {ir, wants_offsets, .layouts = {.ir = ir}};

    ir_clear_tags(ir);
    IR_EACH_GLOBAL (ir, global) {
        if (!is_resource(ir, global))
            continue;
        bool is_buffer = type_storage(ir, ir_type(ir, global)) != SpvStorageClassUniformConstant;
        set_place(&p, global,
                  (struct place){global, .has_offset = is_buffer && wants_offsets,
                                 .laid.type = pointee_of(ir, global)});
    }
    return p;
}

/* A wild index must not wrap round to an offset that is in bounds. */
static uint32_t make_advance(struct ir *ir)
{
    struct helper h = helper_begin(ir, "inst_advance", type_word(ir), 3, NULL);
    uint32_t offset = h.params[0], index = h.params[1], stride = h.params[2];
    uint32_t most = BUILD_WORD(h.at, UDiv, BUILD_WORD(h.at, Not, offset), stride);
    uint32_t fits = BUILD_TEST(h.at, ULessThanEqual, index, most);
    uint32_t sum = BUILD_WORD(h.at, IAdd, offset, BUILD_WORD(h.at, IMul, index, stride));

    return helper_end(&h, BUILD_WORD(h.at, Select, fits, sum, constant_uint(ir, UINT32_MAX)));
}

static uint32_t build_advance(struct places *p, struct site at, uint32_t offset, uint32_t index,
                              uint32_t stride)
{
    if (!p->advance)
        p->advance = make_advance(p->ir);
    return build_call(at, IR_ARGS(p->advance, offset, index, constant_uint(p->ir, stride)));
}

static void enter_part(struct places *p, struct site at, struct place *place, uint32_t index)
{
    struct ir *ir = p->ir;

    if (ir_op(ir, place->laid.type) == SpvOpTypeStruct) {
        struct member_layout member =
            layout_member(&p->layouts, place->laid.type, constant_index(ir, index));

        place->offset = layout_advance(place->offset, 1, member.offset);
        place->laid = member.laid;
        return;
    }
    uint32_t stride = layout_enter_element(ir, &place->laid);
    if (constant_is_scalar(ir, index)) {
        place->offset = layout_advance(place->offset, constant_index(ir, index), stride);
    } else if (stride) {
        uint32_t before = place->varying_offset ? place->varying_offset : constant_uint(ir, 0);

        place->varying_offset = build_advance(p, at, before, build_index(at, index), stride);
    }
}

static void follow_chain(struct places *p, struct place *place, uint32_t chain, uint32_t first)
{
    struct ir *ir = p->ir;

    for (uint32_t n = first; n < ir_count(ir, chain); n++) {
        if (!place->index && type_is_array(ir, pointee_of(ir, place->variable))) {
            place->index = ir_arg(ir, chain, n);
            layout_enter_element(ir, &place->laid);
        } else if (place->has_offset) {
            enter_part(p, (struct site){ir, chain}, place, ir_arg(ir, chain, n));
        }
    }
}

bool places_follow(struct places *p, uint32_t inst)
{
    struct ir *ir = p->ir;
    const struct place *base = ir_count(ir, inst) ? place_of(p, ir_arg(ir, inst, 0)) : NULL;

    if (!base || !base->laid.type)
        return false;
    struct place place = *base;
    switch (ir_op(ir, inst)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        follow_chain(p, &place, inst, 1);
        break;
    case SpvOpPtrAccessChain:
        place.has_offset &= constant_is_zero(ir, ir_arg(ir, inst, 1));
        follow_chain(p, &place, inst, 2);
        break;
    case SpvOpSampledImage:
        place.sampler = ir_arg(ir, inst, 1);
        break;
    case SpvOpImage:
        place.sampler = 0;
        break;
    case SpvOpImageTexelPointer:
        place.texel = inst;
        break;
    case SpvOpLoad:
        if (!(type_content(ir, ir_type(ir, inst)) & HOLDS_OPAQUE))
            return false;
        break;
    case SpvOpCopyObject:
        break;
    default:
        return false;
    }
    set_place(p, inst, place);
    return true;
}

uint32_t places_build_last_byte(struct places *p, struct site at, const struct place *place)
{
    uint32_t fixed = layout_advance(place->offset, 1, layout_last_byte(&p->layouts, place->laid));
    uint32_t value = constant_uint(p->ir, fixed);

    if (!place->varying_offset || !fixed)
        return place->varying_offset ? place->varying_offset : value;
    return build_advance(p, at, place->varying_offset, value, 1);
}
