/* types.c: interned types, and what a type holds. */
#include "ir/types.h"

#include "ir/constants.h"
#include "ir/decor.h"
#include "ir/table.h"

static uint32_t intern_type(struct ir *ir, uint32_t op, uint32_t count, const uint32_t *args)
{
    return ir_intern(ir, ir_new(ir, op, 0, count, args));
}

uint32_t type_bool(struct ir *ir)
{
    return intern_type(ir, SpvOpTypeBool, 0, NULL);
}

uint32_t type_void(struct ir *ir)
{
    return intern_type(ir, SpvOpTypeVoid, 0, NULL);
}

uint32_t type_int(struct ir *ir, uint32_t width, bool is_signed)
{
    return intern_type(ir, SpvOpTypeInt, IR_ARGS(ir_lit(ir, width), ir_lit(ir, is_signed)));
}

uint32_t type_float(struct ir *ir, uint32_t width)
{
    return intern_type(ir, SpvOpTypeFloat, IR_ARGS(ir_lit(ir, width)));
}

uint32_t type_pointer(struct ir *ir, uint32_t storage_class, uint32_t pointee)
{
    return intern_type(ir, SpvOpTypePointer, IR_ARGS(ir_lit(ir, storage_class), pointee));
}

uint32_t type_vector(struct ir *ir, uint32_t component, uint32_t lane_count)
{
    if (lane_count == 1)
        return component;
    return intern_type(ir, SpvOpTypeVector, IR_ARGS(component, ir_lit(ir, lane_count)));
}

uint32_t type_length(const struct ir *ir, uint32_t type)
{
    switch (ir_op(ir, type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return ir_literal(ir, type, 1);
    case SpvOpTypeStruct:
        return ir_count(ir, type);
    case SpvOpTypeArray: {
        uint32_t length = constant_index(ir, ir_arg(ir, type, 1));

        return length == NOT_AN_INDEX ? 0 : length;
    }
    default:
        return 0;
    }
}

bool type_has_few_parts(const struct ir *ir, uint32_t type)
{
    uint32_t parts[FEW_PARTS];

    parts[0] = type;
    for (uint32_t done = 0, count = 1; done < count; done++) {
        uint32_t part = parts[done];
        uint32_t length = type_length(ir, part);

        if (ir_op(ir, part) != SpvOpTypeStruct && ir_op(ir, part) != SpvOpTypeArray)
            continue;
        if (!length || length > FEW_PARTS - count)
            return false;
        for (uint32_t n = 0; n < length; n++)
            parts[count++] = type_element(ir, part, n);
    }
    return true;
}

static bool is_storage_only(const struct ir *ir, uint32_t type)
{
    uint32_t width = ir_literal(ir, type, 0);

    if (ir_op(ir, type) == SpvOpTypeFloat)
        return ir_count(ir, type) == 1 && width == 16 &&
               !ir_has_capability(ir, SpvCapabilityFloat16);
    return (width == 8 && !ir_has_capability(ir, SpvCapabilityInt8)) ||
           (width == 16 && !ir_has_capability(ir, SpvCapabilityInt16));
}

/* What the type itself adds to what its elements hold. */
static uint32_t own_content(const struct ir *ir, uint32_t type)
{
    uint32_t decorated = (decor_has(ir, type, DECOR_VOLATILE) ? HOLDS_VOLATILE : 0) |
                         (decor_has(ir, type, DECOR_COHERENT) ? HOLDS_COHERENT : 0) |
                         (decor_has(ir, type, DECOR_LAYOUT) ? HOLDS_LAYOUT : 0);
    /* An Offset may stand on any type, while a pointer's stride does not lay out the pointer. */
    uint32_t offset = decor_find(ir, type, NO_MEMBER, SpvDecorationOffset) ? HOLDS_LAYOUT : 0;

    if (type_is_pointer(ir, type))
        return !ir->logical || type_storage(ir, type) == SpvStorageClassPhysicalStorageBuffer
                   ? offset | HOLDS_PHYSICAL_POINTER
                   : offset | HOLDS_LOGICAL_POINTER;
    switch (ir_op(ir, type)) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return offset | (is_storage_only(ir, type) ? HOLDS_STORAGE_ONLY : 0);
    case SpvOpTypeBool:
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeStruct:
        return decorated;
    case SpvOpTypeRuntimeArray:
        return decorated | HOLDS_RUNTIME_ARRAY;
    default:
        return strstr(ir_grammar(ir_op(ir, type))->name, "TypeCooperative") ||
                       strstr(ir_grammar(ir_op(ir, type))->name, "TypeVectorId")
                   ? HOLDS_COOPERATIVE
                   : HOLDS_OPAQUE;
    }
}

static uint32_t element_type_count(const struct ir *ir, uint32_t type)
{
    switch (ir_op(ir, type)) {
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        return 1;
    case SpvOpTypeStruct:
        return ir_count(ir, type);
    default:
        return 0;
    }
}

void type_find_content(struct ir *ir, uint32_t type)
{
    u32vec stack = {0};

    for (uint32_t top = type; !ir_at(ir, type)->next; top = stack.count ? VEC_POP(&stack) : type) {
        uint32_t content = CONTENT_KNOWN | own_content(ir, top);
        uint32_t waiting = stack.count;

        for (uint32_t i = 0; i < element_type_count(ir, top); i++) {
            uint32_t element = ir_arg(ir, top, i);

            content |= ir_at(ir, element)->next;
            if (ir_at(ir, element)->next)
                continue;
            if (stack.count == waiting)
                u32vec_push(ir->scratch, &stack, top);
            u32vec_push(ir->scratch, &stack, element);
        }
        if (stack.count == waiting)
            ir_at(ir, top)->next = content;
    }
}
