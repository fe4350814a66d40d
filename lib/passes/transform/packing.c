/* packing.c: gives the members of a named struct the offsets that a set of layout rules implies.
 *
 * The struct's own matrix strides follow. Arrays and inner structs are types that others may share,
 * so they are not changed, and the module is refused if they do not fit the rules already.
 *
 * Cost: O(members of all structs).
 */
#include "passes/passes.h"
#include "passes/transform/module.h"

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
    bool misfits; /* a stride or an offset within it is not the rules' */
};

struct packer {
    struct ir *ir;
    const struct packing *rules;
    struct extent *structs; /* by value */
    struct map members;     /* of the struct at hand: its decorations, by member and kind */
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
        uint64_t stride = repeat(p, &extent, type_length(ir, array));

        extent.misfits |= stride != decor_number(ir, array, SpvDecorationArrayStride, 0) ||
                          (ir_op(ir, array) == SpvOpTypeArray && !extent.size);
    }
    return extent;
}

/* Returns whether a member's decoration has another number. With `apply`, it gets this one. */
static bool differs(struct packer *p, uint32_t member, uint32_t kind, uint64_t number, bool apply)
{
    struct ir *ir = p->ir;
    uint32_t decoration = member_decoration(p, member, kind);

    if (!decoration || ir_literal(ir, decoration, DECOR_PARAMETERS) == number)
        return false;
    if (apply)
        ir_set_arg(ir, decoration, DECOR_PARAMETERS, ir_lit(ir, (uint32_t)number));
    return true;
}

/* Returns whether the struct's layout was not the rules'. */
static bool lay_out(struct packer *p, uint32_t type, bool apply)
{
    struct ir *ir = p->ir;
    struct extent whole = {.alignment = p->rules->aligns_to_vec4 ? VEC4_BYTES : 1};
    u32vec decorations = {0};
    bool moved = false;

    p->members = (struct map){0};
    IR_EACH_DECORATION (ir, decoration, type) {
        uint32_t copy = apply ? ir_copy(ir, decoration) : decoration;

        u32vec_push(ir->scratch, &decorations, copy);
        *map_put(ir->scratch, &p->members,
                 map_key(ir_literal(ir, copy, DECOR_MEMBER), ir_literal(ir, copy, DECOR_KIND))) =
            copy;
    }
    for (uint32_t n = 0; n < ir_count(ir, type); n++) {
        struct extent member = member_extent(p, type, n);
        uint64_t offset = round_up(whole.size, member.alignment);

        if (apply && (member.misfits || offset > INT32_MAX))
            ir_refuse(
                ir, "struct-packing", "member %u cannot be packed as %s: %s", n, p->rules->name,
                member.misfits ? "an array or struct in it has another layout, or no fixed length"
                               : "its offset would be too large");
        moved |= differs(p, n, SpvDecorationOffset, offset, apply);
        moved |= differs(p, n, SpvDecorationMatrixStride, member.matrix_stride, apply);
        whole.misfits |= member.misfits;
        whole.size = offset + member.size;
        whole.alignment = max_u32(whole.alignment, member.alignment);
    }
    if (p->rules->aligns_vectors)
        whole.size = round_up(whole.size, whole.alignment);
    whole.misfits |= moved && !apply;
    p->structs[type] = whole;
    if (apply)
        decor_set(ir, type, &decorations);
    return apply && moved;
}

bool pass_pack_struct(struct ir *ir, const struct pass_call *call)
{
    uint32_t value_count = ir->value_count;
    struct packer p = {.ir = ir,
                       .rules = find_packing(call->value),
                       .structs = ARENA_ZERO(ir->scratch, struct extent, value_count)};
    const char *wanted = arena_printf(ir->scratch, "%.*s",
                                      (int)(strrchr(call->value, ':') - call->value), call->value);
    struct names names = names_find(ir);
    bool found = false, changed = false;

    for (uint32_t type = 1; type < value_count; type++) {
        if (ir_op(ir, type) != SpvOpTypeStruct)
            continue;
        const char *name = names_get(ir, &names, type, NO_MEMBER);
        bool apply = name && strcmp(name, wanted) == 0 && decor_has(ir, type, DECOR_LAYOUT);

        changed |= lay_out(&p, type, apply);
        found |= apply;
    }
    if (!found)
        ir_refuse(ir, "struct-packing", "no struct with offsets has the name \"%s\"", wanted);
    return changed;
}
