/* untyped_layout.c: rewrites the accesses whose layout an untyped pointer would not convey.
 *
 * Cost: three walks of the code, and the elements of what is taken apart.
 */
#include "passes/transform/untyped_layout.h"

#include "passes/instrument/layout.h"
#include "passes/transform/module.h"

bool untyped_converts(const struct ir *ir, uint32_t type, bool in_workgroup)
{
    if (ir_op(ir, type) != SpvOpTypePointer)
        return false;
    switch (type_storage(ir, type)) {
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassPhysicalStorageBuffer:
        return true;
    case SpvStorageClassWorkgroup:
        return in_workgroup;
    default:
        return false;
    }
}

/* BufferBlocks */

static bool is_aggregate(const struct ir *ir, uint32_t type)
{
    return type_is_array(ir, type) || ir_op(ir, type) == SpvOpTypeStruct;
}

/* True only if a type that is laid out for a storage buffer is so for a uniform buffer too. */
static bool suits_uniform_buffer(const struct ir *ir, uint32_t type)
{
    for (; type_is_array(ir, type); type = ir_arg(ir, type, 0))
        if (decor_number(ir, type, SpvDecorationArrayStride, 0) % 16)
            return false;
    for (uint32_t i = 0; ir_op(ir, type) == SpvOpTypeStruct && i < ir_count(ir, type); i++)
        if (is_aggregate(ir, ir_arg(ir, type, i)) ||
            ir_op(ir, ir_arg(ir, type, i)) == SpvOpTypeMatrix)
            return false;
    return true;
}

static bool is_buffer_block(const struct ir *ir, uint32_t value)
{
    return ir_op(ir, value) == SpvOpVariable &&
           ir_literal(ir, value, 0) == SpvStorageClassUniform &&
           decor_has(ir, type_without_arrays(ir, pointee_of(ir, value)), DECOR_BUFFER_BLOCK);
}

/* What is accessed whole through an untyped Uniform pointer is held to the rules for uniform
 * buffers, even in a BufferBlock. */
static bool needs_storage_rules(struct ir *ir, uint32_t pointer)
{
    uint32_t type = pointee_of(ir, pointer);

    if (!type || decor_has(ir, type_without_arrays(ir, type), DECOR_BLOCK | DECOR_BUFFER_BLOCK) ||
        suits_uniform_buffer(ir, type))
        return false;
    for (; ir_is_chain(ir, pointer) || ir_op(ir, pointer) == SpvOpCopyObject;
         pointer = ir_arg(ir, pointer, 0))
        ir_spend(ir, 1);
    return is_buffer_block(ir, pointer);
}

static bool needs_storage_buffers(struct ir *ir)
{
    EACH_CODE (ir, inst) {
        uint32_t op = ir_op(ir, inst);
        uint32_t count = op == SpvOpCopyMemory ? 2 : op == SpvOpLoad || op == SpvOpStore;

        for (uint32_t i = 0; i < count; i++)
            if (needs_storage_rules(ir, ir_arg(ir, inst, i)))
                return true;
    }
    return false;
}

/* Makes each BufferBlock a Block in StorageBuffer, which takes the same kind of descriptor. */
static void move_buffer_blocks(struct ir *ir, const struct pass_call *call)
{
    IR_EACH_GLOBAL (ir, global) {
        if (is_buffer_block(ir, global)) {
            ir_set_arg(ir, global, 0, ir_lit(ir, SpvStorageClassStorageBuffer));
            variable_retype(ir, global, pointee_of(ir, global));
        }
    }
    for (uint32_t value = 1; value < ir->value_count; value++) {
        if (ir_op(ir, value) == SpvOpTypeStruct && decor_has(ir, value, DECOR_BUFFER_BLOCK)) {
            decor_drop(ir, value, DECOR_BUFFER_BLOCK);
            decor_add(ir, value, SpvDecorationBlock, 0, NULL);
        }
    }
    IR_EACH_FUNCTION (ir, function)
        pass_fix_storage_class(ir, function, call);
    if (ir->version < SPIRV_VERSION(3))
        module_add_extension(ir, "SPV_KHR_storage_buffer_storage_class");
}

/* Matrices */

/* The tag of a pointer into a member that holds matrices with a stride. */
enum { BY_COLUMNS = 1, BY_ROWS };

enum { MOST_PARTS = 4096 };

static void tag_chain(struct ir *ir, struct layouts *layouts, uint32_t chain)
{
    uint32_t base = ir_arg(ir, chain, 0), type = pointee_of(ir, base), tag = ir_tag(ir, base);

    for (uint32_t i = 1; type && i < ir_count(ir, chain); i++) {
        uint32_t index = constant_index(ir, ir_arg(ir, chain, i));

        if (ir_op(ir, type) == SpvOpTypeStruct) {
            struct laid_type member = layout_member(layouts, type, index).laid;

            tag = member.row_major ? BY_ROWS : member.matrix_stride ? BY_COLUMNS : 0;
        }
        type = type_element(ir, type, index);
    }
    ir_set_tag(ir, chain, tag);
}

/* Through an untyped pointer, Mesa gives a member's stride and order only to a whole matrix. It
 * takes a column of a row-major one, or an array of any, for tightly packed. */
static bool is_misread(struct ir *ir, uint32_t pointer)
{
    uint32_t type = pointee_of(ir, pointer), tag = ir_tag(ir, pointer);

    return tag && type_is_data(ir, type) && type_length(ir, type) - 1 < MOST_PARTS &&
           (ir_op(ir, type) == SpvOpTypeVector
                ? tag == BY_ROWS
                : type_is_array(ir, type) &&
                      ir_op(ir, type_without_arrays(ir, type)) == SpvOpTypeMatrix);
}

/* A copy of a load or store, for element n of what it accesses. */
static uint32_t access_element(struct ir *ir, uint32_t access, uint32_t n)
{
    uint32_t pointer = ir_arg(ir, access, 0), type = type_element(ir, pointee_of(ir, pointer), n);
    uint32_t chain = ir_build(ir, access, SpvOpAccessChain,
                              type_pointer(ir, type_storage(ir, ir_type(ir, pointer)), type),
                              IR_ARGS(pointer, constant_uint(ir, n)));
    uint32_t part = ir_copy(ir, access), mask_at = ir_op(ir, access) == SpvOpLoad ? 1 : 2;

    ir_set_tag(ir, chain, ir_tag(ir, pointer));
    decor_pass_non_uniform(ir, pointer, chain);
    ir_set_arg(ir, part, 0, chain);
    if (ir_op(ir, access) == SpvOpLoad)
        ir_at(ir, part)->type = type;
    else
        ir_set_arg(ir, part, 1,
                   ir_build(ir, access, SpvOpCompositeExtract, type,
                            IR_ARGS(ir_arg(ir, access, 1), ir_lit(ir, n))));
    if (mask_at < ir_count(ir, part) &&
        ir_literal(ir, part, mask_at) & SpvMemoryAccessAlignedMask) {
        uint32_t scalar = type_without_arrays(ir, type);

        if (ir_op(ir, scalar) == SpvOpTypeMatrix)
            scalar = type_element(ir, scalar, 0);
        ir_set_arg(ir, part, mask_at + 1, ir_lit(ir, type_width(ir, scalar) / 8));
    }
    ir_insert(ir, part, access);
    return part;
}

/* Adds the new accesses to the list. */
static void take_apart(struct ir *ir, uint32_t access, u32vec *accesses)
{
    uint32_t length = type_length(ir, pointee_of(ir, ir_arg(ir, access, 0)));

    ir_spend(ir, 16 * length);
    for (uint32_t n = 0; n < length; n++)
        u32vec_push(ir->scratch, accesses, access_element(ir, access, n));
    if (ir_op(ir, access) == SpvOpLoad)
        ir_rewrite(ir, access, SpvOpCompositeConstruct, length,
                   accesses->at + accesses->count - length);
    else
        ir_remove(ir, access);
}

/* Modf and Frexp need a typed pointer, so their stores are spelt out too. */
static void spell_out_accesses(struct ir *ir, bool in_workgroup)
{
    struct layouts layouts = {.ir = ir};
    u32vec accesses = {0};

    ir_clear_tags(ir);
    EACH_CODE (ir, inst) {
        if ((ir_is_chain(ir, inst) || ir_op(ir, inst) == SpvOpCopyObject) &&
            untyped_converts(ir, ir_type(ir, inst), in_workgroup))
            tag_chain(ir, &layouts, inst);
        if ((ir_op(ir, inst) == IR_GLSL(Modf) || ir_op(ir, inst) == IR_GLSL(Frexp)) &&
            untyped_converts(ir, ir_type(ir, ir_arg(ir, inst, 1)), in_workgroup))
            u32vec_push(ir->scratch, &accesses, ir_store_second_result(ir, inst));
        if (ir_op(ir, inst) == SpvOpCopyMemory &&
            (is_misread(ir, ir_arg(ir, inst, 0)) || is_misread(ir, ir_arg(ir, inst, 1))))
            u32vec_push(ir->scratch, &accesses, module_split_copy(ir, UNTYPED_RULE, inst));
        if (ir_op(ir, inst) == SpvOpLoad ||
            (ir_op(ir, inst) == SpvOpStore && !ir_is_store_only(ir, ir_arg(ir, inst, 1))))
            u32vec_push(ir->scratch, &accesses, inst);
    }
    VEC_EACH (access, &accesses)
        if (is_misread(ir, ir_arg(ir, access, 0)))
            take_apart(ir, access, &accesses);
}

void untyped_prepare(struct ir *ir, const struct pass_call *call, bool in_workgroup)
{
    if (ir->decor_seen & DECOR_BUFFER_BLOCK && needs_storage_buffers(ir))
        move_buffer_blocks(ir, call);
    spell_out_accesses(ir, in_workgroup);
}
