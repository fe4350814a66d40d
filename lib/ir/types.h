/* types.h: reading and making types. */
#ifndef SPVMILL_IR_TYPES_H
#define SPVMILL_IR_TYPES_H

#include "ir/ir.h"

uint32_t type_bool(struct ir *ir);
uint32_t type_void(struct ir *ir);
uint32_t type_int(struct ir *ir, uint32_t width, bool is_signed);
uint32_t type_float(struct ir *ir, uint32_t width);
uint32_t type_pointer(struct ir *ir, uint32_t storage_class, uint32_t pointee);

/* The component itself for one lane. */
uint32_t type_vector(struct ir *ir, uint32_t component, uint32_t lane_count);

/* A vector's component type; any other type itself. */
static inline uint32_t type_scalar(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeVector ? ir_arg(ir, type, 0) : type;
}

/* A vector's size; 1 for any other type. */
static inline uint32_t type_lanes(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeVector ? ir_small_literal(ir, type, 1) : 1;
}

/* Of a number or a vector of numbers; 0 for any other type. */
static inline uint32_t type_width(const struct ir *ir, uint32_t type)
{
    uint32_t scalar = type_scalar(ir, type);

    return ir_op(ir, scalar) == SpvOpTypeInt || ir_op(ir, scalar) == SpvOpTypeFloat
               ? ir_small_literal(ir, scalar, 0)
               : 0;
}

static inline bool type_is_pointer(const struct ir *ir, uint32_t type)
{
#ifdef HAVE_SPV_KHR_untyped_pointers
    if (ir_op(ir, type) == SpvOpTypeUntypedPointerKHR)
        return true;
#endif
    return ir_op(ir, type) == SpvOpTypePointer;
}

static inline uint32_t type_storage(const struct ir *ir, uint32_t pointer_type)
{
    return ir_small_literal(ir, pointer_type, 0);
}

/* 0 for an untyped pointer. */
static inline uint32_t type_pointee(const struct ir *ir, uint32_t pointer_type)
{
    return ir_op(ir, pointer_type) == SpvOpTypePointer ? ir_arg(ir, pointer_type, 1) : 0;
}

/* An image, a sampler, or both. */
static inline bool type_is_handle(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) >= SpvOpTypeImage && ir_op(ir, type) <= SpvOpTypeSampledImage;
}

/* The number of a vector's, matrix's, array's or struct's elements. 0 if that is not known yet, as
 * for a specialised length, and for any other type. */
uint32_t type_length(const struct ir *ir, uint32_t type);

/* The type of element n of a composite. */
static inline uint32_t type_element(const struct ir *ir, uint32_t type, uint32_t n)
{
    return ir_arg(ir, type, ir_op(ir, type) == SpvOpTypeStruct ? n : 0);
}

/* Whether its structs and arrays have fewer than FEW_PARTS elements in all, so that it can be
 * expected to fit in registers. */
enum { FEW_PARTS = 96 };
bool type_has_few_parts(const struct ir *ir, uint32_t type);

/* What a type is made of, at any depth, not looking through pointers. */
enum type_content {
    HOLDS_OPAQUE = 1 << 0,          /* images, samplers, ray queries: whatever is not data */
    HOLDS_LOGICAL_POINTER = 1 << 1, /* a pointer that has no address */
    HOLDS_PHYSICAL_POINTER = 1 << 2,
    HOLDS_STORAGE_ONLY =
        1 << 3,                 /* small numbers that the module may only load, store and convert */
    HOLDS_COOPERATIVE = 1 << 4, /* cooperative matrices and vectors */
    HOLDS_RUNTIME_ARRAY = 1 << 5,
    HOLDS_VOLATILE = 1 << 6, /* a member so decorated */
    HOLDS_COHERENT = 1 << 7,
    HOLDS_LAYOUT = 1 << 8, /* offsets or strides */
};

/* The answer is kept in the record's `next`, which a declaration has no other use for. */
enum { CONTENT_KNOWN = 1 << 30 };
void type_find_content(struct ir *ir, uint32_t type);

static inline uint32_t type_content(struct ir *ir, uint32_t type)
{
    if (!ir_at(ir, type)->next)
        type_find_content(ir, type);
    return ir_at(ir, type)->next & ~(uint32_t)CONTENT_KNOWN;
}

/* Whether a value of this type may be a phi, and have a constant or an OpUndef. */
static inline bool type_is_data(struct ir *ir, uint32_t type)
{
    return !(type_content(ir, type) &
             (HOLDS_OPAQUE | HOLDS_LOGICAL_POINTER | HOLDS_STORAGE_ONLY | HOLDS_RUNTIME_ARRAY));
}

static inline bool ir_is_variable(const struct ir *ir, uint32_t value)
{
#ifdef HAVE_SPV_KHR_untyped_pointers
    if (ir_op(ir, value) == SpvOpUntypedVariableKHR)
        return true;
#endif
    return ir_op(ir, value) == SpvOpVariable;
}

/* An access chain whose operands are a base and indexes. */
static inline bool ir_is_chain(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpAccessChain || ir_op(ir, value) == SpvOpInBoundsAccessChain;
}

#endif
