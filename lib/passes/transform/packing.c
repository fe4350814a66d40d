/* packing.c: gives the members of a named struct the offsets that a set of layout rules implies.
 *
 * The strides of its matrices and arrays follow, and so do the structs within it.
 *
 * Refuses: to change an array or inner struct that other memory has too; a new layout that does
 *          not fit where an array or struct holds the named one.
 * Cost:    a few walks of the records, and O(members).
 */
#include "passes/transform/packing.h"

#include "passes/passes.h"
#include "passes/transform/module.h"
#include "val/val.h"

#define RULE "struct-packing"

enum { VEC4_BYTES = 16 };

struct packing {
    const char *name;
    bool aligns_vectors;  /* to two or four components, and a struct's end to its alignment */
    bool aligns_to_vec4;  /* arrays, matrices and structs */
    bool trims_last_item; /* of an array or matrix */
};

static const struct packing packings[] = {
    {"std140", true, true, false},     {"std140EnhancedLayout", true, true, false},
    {"std430", true, false, false},    {"std430EnhancedLayout", true, false, false},
    {"hlslCbuffer", true, true, true}, {"hlslCbufferPackOffset", true, true, true},
    {"scalar", false, false, false},   {"scalarEnhancedLayout", false, false, false},
};

struct extent {
    uint64_t size;
    uint32_t alignment, matrix_stride;
    bool is_open; /* it ends in an array whose length is not known */
};

/* The tag of a type. */
enum {
    NAMED = 1 << 0,
    WITHIN = 1 << 1,     /* a struct that is named, or part of one */
    HAS_STRIDE = 1 << 2, /* an array that has been given the rules' */
    CHANGED = 1 << 3,    /* or a part of it is */
};

struct packer {
    struct ir *ir;
    const struct packing *rules;
    struct extent *structs; /* by value; also of what holds a named one */
    struct map members;     /* of the struct at hand: its decorations, by member and kind */
    struct map renewed;     /* and the copies of those that change */
    u32vec arrays;
};

/* The rules that follow the last colon, or NULL. */
static const struct packing *find_packing(const char *value)
{
    const char *colon = strrchr(value, ':');

    for (size_t i = 0; colon && colon != value && i < COUNT_OF(packings); i++)
        if (strcmp(colon + 1, packings[i].name) == 0)
            return &packings[i];
    return NULL;
}

const char *check_packing(struct arena *arena, const char *value)
{
    struct text problem = {.arena = arena};

    if (find_packing(value))
        return NULL;
    text_add(&problem, "it takes NAME:RULES, where the rules are one of");
    for (size_t i = 0; i < COUNT_OF(packings); i++)
        text_printf(&problem, "%s %s", i ? "," : "", packings[i].name);
    return text_string(&problem);
}

uint32_t packing_relaxations(const char *value)
{
    const struct packing *rules = find_packing(value);

    if (!rules->aligns_vectors || rules->trims_last_item)
        return RELAX_SCALAR_LAYOUT | RELAX_WORKGROUP_SCALAR_LAYOUT;
    return rules->aligns_to_vec4 ? 0 : RELAX_UNIFORM_STANDARD_LAYOUT;
}

static uint64_t round_up(uint64_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static struct extent vector_extent(const struct packer *p, uint32_t scalar, uint32_t lanes)
{
    uint32_t bytes = type_is_pointer(p->ir, scalar) ? 8 : max_u32(type_width(p->ir, scalar) / 8, 1);
    uint32_t aligned_lanes = p->rules->aligns_vectors ? (lanes > 2 ? 4 : lanes) : 1;

    return (struct extent){.size = (uint64_t)bytes * lanes, .alignment = bytes * aligned_lanes};
}

/* Makes an extent that of so many of it, and returns the stride. Sizes stop past 32 bits. */
static uint64_t repeat(const struct packer *p, struct extent *extent, uint32_t count)
{
    uint64_t item = extent->size < UINT32_MAX / 2 ? extent->size : UINT32_MAX / 2;

    if (p->rules->aligns_to_vec4)
        extent->alignment = max_u32(extent->alignment, VEC4_BYTES);
    uint64_t stride = round_up(item, extent->alignment);
    extent->size = stride * count - (p->rules->trims_last_item && count ? stride - item : 0);
    return stride;
}

static uint32_t member_decoration(const struct packer *p, uint32_t member, uint32_t kind)
{
    return map_get(&p->members, map_key(member, kind));
}

static void add_tag(struct ir *ir, uint32_t type, uint32_t tag)
{
    ir_set_tag(ir, type, ir_tag(ir, type) | tag);
}

static _Noreturn void refuse_member(const struct packer *p, uint32_t member, const char *cause)
{
    ir_refuse(p->ir, RULE, "member %u cannot be packed as %s: %s", member, p->rules->name, cause);
}

static void set_stride(struct packer *p, uint32_t array, uint64_t stride, uint32_t member)
{
    struct ir *ir = p->ir;

    if (stride > INT32_MAX)
        refuse_member(p, member, "its stride would be too large");
    if (stride != decor_number(ir, array, SpvDecorationArrayStride, (uint32_t)stride)) {
        if (ir_tag(ir, array) & HAS_STRIDE)
            refuse_member(p, member, "its array type would need two strides");
        module_set_decoration(ir, array, SpvDecorationArrayStride, (uint32_t)stride);
        add_tag(ir, array, CHANGED);
    }
    add_tag(ir, array, HAS_STRIDE | (ir_tag(ir, ir_arg(ir, array, 0)) & CHANGED));
}

static struct extent member_extent(struct packer *p, uint32_t type, uint32_t member)
{
    struct ir *ir = p->ir;
    struct extent extent;

    for (type = ir_arg(ir, type, member); type_is_array(ir, type); type = ir_arg(ir, type, 0))
        u32vec_push(ir->scratch, &p->arrays, type);
    ir_spend(ir, p->arrays.count);
    if (ir_op(ir, type) == SpvOpTypeStruct) {
        extent = p->structs[type];
        extent.alignment = max_u32(extent.alignment, 1);
    } else if (ir_op(ir, type) == SpvOpTypeMatrix) {
        bool by_rows = member_decoration(p, member, SpvDecorationRowMajor);
        uint32_t column = ir_arg(ir, type, 0);
        uint32_t rows = type_lanes(ir, column), columns = type_length(ir, type);

        extent = vector_extent(p, type_scalar(ir, column), by_rows ? columns : rows);
        extent.matrix_stride = (uint32_t)repeat(p, &extent, by_rows ? rows : columns);
    } else {
        extent = vector_extent(p, type_scalar(ir, type), type_lanes(ir, type));
    }
    while (p->arrays.count) {
        uint32_t array = VEC_POP(&p->arrays);

        if (extent.is_open)
            refuse_member(p, member, "the size of its elements is not known");
        set_stride(p, array, repeat(p, &extent, type_length(ir, array)), member);
        extent.is_open = !type_length(ir, array);
    }
    return extent;
}

/* Notes the number that a member's decoration must come to have, if it has another. */
static void set_number(struct packer *p, uint32_t member, uint32_t kind, uint32_t number)
{
    struct ir *ir = p->ir;
    uint32_t decoration = member_decoration(p, member, kind);

    if (!decoration || ir_literal(ir, decoration, DECOR_PARAMETERS) == number)
        return;
    uint32_t copy = ir_copy(ir, decoration);
    ir_set_arg(ir, copy, DECOR_PARAMETERS, ir_lit(ir, number));
    *map_put(ir->scratch, &p->renewed, decoration) = copy;
}

static void renew_decorations(struct packer *p, uint32_t type)
{
    struct ir *ir = p->ir;
    u32vec decorations = {0};

    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t copy = map_get(&p->renewed, decoration);

        u32vec_push(ir->scratch, &decorations, copy ? copy : decoration);
    }
    decor_set(ir, type, &decorations);
    add_tag(ir, type, CHANGED);
}

static void lay_out(struct packer *p, uint32_t type)
{
    struct ir *ir = p->ir;
    struct extent whole = {.alignment = p->rules->aligns_to_vec4 ? VEC4_BYTES : 1};

    p->members = p->renewed = (struct map){0};
    IR_EACH_DECORATION (ir, decoration, type)
        *map_put(ir->scratch, &p->members,
                 map_key(ir_literal(ir, decoration, DECOR_MEMBER),
                         ir_literal(ir, decoration, DECOR_KIND))) = decoration;
    for (uint32_t n = 0; n < ir_count(ir, type); n++) {
        struct extent member = member_extent(p, type, n);
        uint64_t offset = round_up(whole.size, member.alignment);

        if (whole.is_open)
            refuse_member(p, n, "it follows an array whose length is not known");
        if (offset > INT32_MAX)
            refuse_member(p, n, "its offset would be too large");
        set_number(p, n, SpvDecorationOffset, (uint32_t)offset);
        set_number(p, n, SpvDecorationMatrixStride, member.matrix_stride);
        add_tag(ir, type, ir_tag(ir, ir_arg(ir, type, n)) & CHANGED);
        whole.is_open = member.is_open;
        whole.size = offset + member.size;
        whole.alignment = max_u32(whole.alignment, member.alignment);
    }
    if (p->rules->aligns_vectors)
        whole.size = round_up(whole.size, whole.alignment);
    p->structs[type] = whole;
    if (p->renewed.count)
        renew_decorations(p, type);
}

/* The structs that have the name or are within one that has, each after its parts. */
static u32vec find_structs(struct ir *ir, const char *wanted)
{
    u32vec stack = {0}, found = {0};
    uint32_t last = 0;

    VEC_EACH (name, &ir->sections[SECTION_NAMES]) {
        uint32_t type = ir_op(ir, name) == SpvOpName ? ir_arg(ir, name, 0) : 0;

        if (ir_op(ir, type) == SpvOpTypeStruct && decor_has(ir, type, DECOR_LAYOUT) &&
            strcmp(ir_string(ir, name, 1), wanted) == 0) {
            ir_set_tag(ir, type, NAMED | WITHIN);
            u32vec_push(ir->scratch, &stack, type);
        }
    }
    while (stack.count) {
        uint32_t type = VEC_POP(&stack);

        last = max_u32(last, type);
        for (uint32_t n = 0; n < ir_count(ir, type); n++) {
            uint32_t part = ir_value_or_none(ir_arg(ir, type, n));

            if (!ir_tag(ir, part) &&
                (type_is_array(ir, part) || ir_op(ir, part) == SpvOpTypeStruct)) {
                ir_set_tag(ir, part, WITHIN);
                u32vec_push(ir->scratch, &stack, part);
            }
        }
    }
    for (uint32_t type = 1; type <= last; type++)
        if (ir_op(ir, type) == SpvOpTypeStruct && ir_tag(ir, type))
            u32vec_push(ir->scratch, &found, type);
    return found;
}

/* Whether a record may give its operands' layout to memory outside the structs that are named. */
static bool describes_other_memory(const struct ir *ir, uint32_t value)
{
    uint32_t op = ir_op(ir, value);

    if (op == SpvOpTypePointer)
        return type_storage(ir, value) == SpvStorageClassPhysicalStorageBuffer;
    if (op == SpvOpTypeStruct || type_is_array(ir, value))
        return !ir_tag(ir, value) && decor_has(ir, value, DECOR_LAYOUT);
    return op == SpvOpUntypedVariableKHR;
}

static void refuse_if_shared(struct ir *ir, const char *wanted)
{
    for (uint32_t value = 1; value < ir->value_count; value++) {
        if (!describes_other_memory(ir, value))
            continue;
        for (uint32_t n = 0; n < ir_count(ir, value); n++)
            if ((ir_tag(ir, ir_value_or_none(ir_arg(ir, value, n))) & (CHANGED | NAMED)) == CHANGED)
                ir_refuse(ir, RULE,
                          "an array or struct within \"%s\" would change, and other memory has "
                          "that type too",
                          wanted);
    }
}

/* What holds a named struct keeps its own layout, so that must have room for the new one. */

static bool fits_array(struct packer *p, uint32_t array)
{
    struct ir *ir = p->ir;
    struct extent extent = p->structs[ir_arg(ir, array, 0)];
    uint64_t stride = decor_number(ir, array, SpvDecorationArrayStride, 0);

    if (!stride || !(ir_tag(ir, ir_arg(ir, array, 0)) & CHANGED))
        return true;
    p->structs[array] = extent;
    p->structs[array].size += stride * (max_u32(type_length(ir, array), 1) - 1);
    add_tag(ir, array, CHANGED);
    return stride >= extent.size && stride % extent.alignment == 0;
}

static bool is_offset(const struct ir *ir, uint32_t decoration)
{
    return ir_literal(ir, decoration, DECOR_KIND) == SpvDecorationOffset &&
           ir_literal(ir, decoration, DECOR_MEMBER) < NO_MEMBER;
}

static bool fits_member(struct packer *p, uint32_t type, uint32_t decoration)
{
    struct ir *ir = p->ir;
    uint32_t part = ir_arg(ir, type, ir_literal(ir, decoration, DECOR_MEMBER));
    uint64_t offset = ir_literal(ir, decoration, DECOR_PARAMETERS);
    struct extent extent = p->structs[part], *whole = &p->structs[type];

    if (!(ir_tag(ir, part) & CHANGED))
        return true;
    IR_EACH_DECORATION (ir, other, type) {
        ir_spend(ir, 1);
        if (other != decoration && is_offset(ir, other) &&
            ir_literal(ir, other, DECOR_PARAMETERS) - offset < extent.size)
            return false;
    }
    whole->size = offset + extent.size > whole->size ? offset + extent.size : whole->size;
    whole->alignment = max_u32(whole->alignment, extent.alignment);
    add_tag(ir, type, CHANGED);
    return offset % extent.alignment == 0;
}

static void refuse_if_cramped(struct packer *p, const char *wanted)
{
    struct ir *ir = p->ir;
    bool fits = true;

    for (uint32_t type = 1; fits && type < ir->value_count; type++) {
        if (ir_tag(ir, type))
            continue;
        if (type_is_array(ir, type))
            fits = fits_array(p, type);
        else if (ir_op(ir, type) == SpvOpTypeStruct)
            IR_EACH_DECORATION (ir, decoration, type)
                fits = fits && (!is_offset(ir, decoration) || fits_member(p, type, decoration));
    }
    if (!fits)
        ir_refuse(
            ir, RULE,
            "as %s, \"%s\" does not fit in the array or struct that holds it; pack that instead",
            p->rules->name, wanted);
}

bool pass_pack_struct(struct ir *ir, const struct pass_call *call)
{
    struct packer p = {.ir = ir, .rules = find_packing(call->value)};
    const char *wanted = arena_printf(ir->scratch, "%.*s",
                                      (int)(strrchr(call->value, ':') - call->value), call->value);
    bool changed = false;

    ir_clear_tags(ir);
    u32vec structs = find_structs(ir, wanted);
    if (!structs.count)
        ir_refuse(ir, RULE, "no struct with offsets has the name \"%s\"", wanted);
    p.structs = ARENA_ZERO(ir->scratch, struct extent, ir->value_count);
    VEC_EACH (type, &structs) {
        lay_out(&p, type);
        changed |= ir_tag(ir, type) & CHANGED;
    }
    if (!changed)
        return false;
    refuse_if_shared(ir, wanted);
    refuse_if_cramped(&p, wanted);
    ir_intern_again(ir);
    return true;
}
