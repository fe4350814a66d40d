/* interface.c: marks each type, and runs the rules of rules/interface.h. */
#include "val/interface.h"

const char *val_target_name(struct val *v, const struct val_decoration *decoration)
{
    const char *name = val_inst_name(v, decoration->target);

    return decoration->member == VAL_NONE
               ? name
               : arena_printf(v->arena, "member %u of %s", decoration->member, name);
}

const struct val_type *val_target_type(const struct val *v, const struct val_decoration *decoration)
{
    uint32_t target = decoration->target;
    const struct val_type *type = val_result_type(v, target);

    if (decoration->member != VAL_NONE)
        return val_member(v, &v->types[v->facts[target].as_type], decoration->member);
    if (val_is_variable(v, target))
        return val_variable_type(v, target);
    return type->is & TYPE_POINTER ? val_element(v, type) : type;
}

static uint32_t marks_of_member(uint32_t kind)
{
    switch (kind) {
    case SpvDecorationBuiltIn:
        return MARK_MEMBER_BUILT_IN;
    case SpvDecorationInvariant:
        return MARK_MEMBER_INVARIANT;
    case SpvDecorationLocation:
        return MARK_HOLDS_LOCATION;
    case SpvDecorationOffset:
        return MARK_MEMBER_OFFSET | MARK_HOLDS_LAYOUT;
    case SpvDecorationOffsetIdEXT:
    case SpvDecorationMatrixStride:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
        return MARK_HOLDS_LAYOUT;
    default:
        return 0;
    }
}

static uint32_t marks_of_whole(const struct val_type *type, uint32_t kind)
{
    if (type->is & TYPE_STRUCT && (kind == SpvDecorationBlock || kind == SpvDecorationBufferBlock))
        return (kind == SpvDecorationBlock ? MARK_BLOCK : MARK_BUFFER_BLOCK) | MARK_HOLDS_BLOCK |
               MARK_HOLDS_LAYOUT;
    if (type->is & TYPE_ARRAYS &&
        (kind == SpvDecorationArrayStride || kind == SpvDecorationArrayStrideIdEXT))
        return MARK_HOLDS_LAYOUT;
    return type->is && kind == SpvDecorationOffset ? MARK_HOLDS_LAYOUT : 0;
}

static bool is_descriptor(const struct val_type *type)
{
    return type->is &
               (TYPE_IMAGE | TYPE_SAMPLER | TYPE_SAMPLED_IMAGE | TYPE_ACCELERATION | TYPE_TENSOR) ||
           type->opcode == SpvOpTypeBufferEXT;
}

static void mark_types(struct val *v)
{
    v->type_marks = ARENA_ZERO(v->arena, uint32_t, v->type_count);
    for (uint32_t i = 0; i < v->decorations.count; i++) {
        const struct val_decoration *decoration = &v->decorations.at[i];
        uint32_t place = v->facts[decoration->target].as_type;

        v->type_marks[place] |= decoration->member == VAL_NONE
                                    ? marks_of_whole(&v->types[place], decoration->kind)
                                    : marks_of_member(decoration->kind);
    }
    for (uint32_t place = 1; place < v->type_count; place++) {
        const struct val_type *type = &v->types[place];
        uint32_t held = is_descriptor(type) ? MARK_HOLDS_DESCRIPTOR : 0;

        if (type->is & TYPE_ARRAYS)
            held = val_marks(v, val_element(v, type));
        for (uint32_t member = 0; type->is & TYPE_STRUCT && member < type->count; member++)
            held |= val_marks(v, val_member(v, type, member));
        v->type_marks[place] |= held & MARK_INHERITED;
    }
}

void val_interface(struct val *v)
{
    mark_types(v);
    val_environment(v);
    val_annotations(v);
    val_decoration_rules(v);
    val_resources(v);
    val_modes(v);
    val_entry_points(v);
    if (v->vulkan) {
        val_built_ins(v);
        bool was_valid = v->verdict->status == SPVMILL_OK;

        val_block_layouts(v);
        v->verdict->only_layout = was_valid && v->verdict->status != SPVMILL_OK;
    }
}
