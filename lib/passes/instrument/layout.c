/* layout.c: where the parts of a value in a buffer are, by its decorations. */
#include "passes/instrument/layout.h"

#include "passes/transform/module.h"

enum { POINTER_BYTES = 8 };

/* One walk of the decorations serves all members. */
static uint32_t read_members(struct layouts *l, uint32_t type)
{
    struct ir *ir = l->ir;
    uint32_t count = ir_count(ir, type), first = l->members.count + 1, last = 0;

    VEC_RESERVE(ir->scratch, &l->members, 1 + count);
    l->members.count += 1 + count;

    struct member_layout *members = l->members.at + first;
    for (uint32_t n = 0; n < count; n++)
        members[n] = (struct member_layout){.laid.type = ir_arg(ir, type, n)};
    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t n = ir_literal(ir, decoration, DECOR_MEMBER);
        uint32_t kind = ir_literal(ir, decoration, DECOR_KIND);

        if (n >= count)
            continue;
        if (kind == SpvDecorationOffset)
            members[n].offset = ir_literal(ir, decoration, DECOR_PARAMETERS);
        if (kind == SpvDecorationMatrixStride)
            members[n].laid.matrix_stride = ir_literal(ir, decoration, DECOR_PARAMETERS);
        members[n].laid.row_major |= kind == SpvDecorationRowMajor;
    }
    for (uint32_t n = 0; n < count; n++) {
        members[n].laid.row_major &=
            ir_op(ir, type_without_arrays(ir, members[n].laid.type)) == SpvOpTypeMatrix;
        last = members[n].offset >= members[last].offset ? n : last;
    }
    members[-1] = count ? members[last] : (struct member_layout){0};
    return first;
}

static const struct member_layout *members_of(struct layouts *l, uint32_t type)
{
    uint32_t *first = map_put(l->ir->scratch, &l->firsts, type);

    if (!*first)
        *first = read_members(l, type);
    return l->members.at + *first;
}

struct member_layout layout_member(struct layouts *l, uint32_t type, uint32_t member)
{
    return members_of(l, type)[member];
}

uint32_t layout_enter_element(const struct ir *ir, struct laid_type *laid)
{
    uint32_t outer = laid->type;

    laid->type = type_element(ir, outer, 0);
    if (type_is_array(ir, outer))
        return decor_number(ir, outer, SpvDecorationArrayStride, 0);

    /* The stride lies between the columns, or in a row-major matrix between their components. */
    uint32_t component_bytes = type_width(ir, laid->type) / 8;
    if ((ir_op(ir, outer) == SpvOpTypeMatrix) == laid->row_major)
        return component_bytes;
    return laid->matrix_stride ? laid->matrix_stride : component_bytes * type_lanes(ir, laid->type);
}

uint32_t layout_last_byte(struct layouts *l, struct laid_type laid)
{
    struct ir *ir = l->ir;
    uint32_t offset = 0;

    for (;;) {
        uint32_t op = ir_op(ir, laid.type), length = type_length(ir, laid.type);

        ir_spend(ir, 1);
        if (op == SpvOpTypeStruct) {
            struct member_layout last = members_of(l, laid.type)[-1];

            offset = layout_advance(offset, 1, last.offset);
            laid = last.laid;
        } else if (length || type_is_array(ir, laid.type)) {
            offset =
                layout_advance(offset, length ? length - 1 : 0, layout_enter_element(ir, &laid));
        } else {
            uint32_t bytes =
                type_is_pointer(ir, laid.type) ? POINTER_BYTES : type_width(ir, laid.type) / 8;

            return layout_advance(offset, 1, bytes ? bytes - 1 : 0);
        }
    }
}
