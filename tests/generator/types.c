/* types.c: the generator's types, and their layout in buffers. */
#include "generator/generator.h"

enum { MAX_LEAVES = 20, VEC4_WORDS = 4 };

static struct type *new_type(struct generator *g, struct type model)
{
    struct type *type = ARENA_NEW(g->arena, struct type, 1);

    *type = model;
    if (!type->plain)
        type->plain = type;
    type->leaf_count = type->count == 0;
    for (uint32_t n = 0; n < type->count; n++)
        type->leaf_count += part_type(type, n)->leaf_count;
    return type;
}

struct type *gen_scalar(struct generator *g, enum type_kind kind, uint32_t width, bool is_signed)
{
    for (uint32_t n = 0; n < g->scalars.count; n++) {
        struct type *known = g->scalars.at[n];

        if (known->kind == kind && known->width == width && known->is_signed == is_signed)
            return known;
    }
    struct type *type =
        new_type(g, (struct type){.kind = kind, .width = width, .is_signed = is_signed});
    const char *name = arena_printf(g->arena, "%%%c%u",
                                    kind == REAL ? 'f'
                                    : is_signed  ? 'i'
                                                 : 'u',
                                    width);

    type->id = kind == BOOLEAN ? gen_declare(g, "%bool", "OpTypeBool")
               : kind == REAL  ? gen_declare(g, name, "OpTypeFloat %u", width)
                               : gen_declare(g, name, "OpTypeInt %u %d", width, is_signed);
    type->scalar = type->vectors[1] = type;
    type->size = type->alignment = width == 32;
    VEC_PUSH(g->arena, &g->scalars, type);
    return type;
}

struct type *gen_vector(struct generator *g, struct type *scalar, uint32_t count)
{
    if (scalar->vectors[count])
        return scalar->vectors[count];

    struct type *type =
        new_type(g, (struct type){.kind = VECTOR, .count = count, .parts = {scalar}});
    type->id = gen_declare(g, arena_printf(g->arena, "%sx%u", scalar->id, count),
                           "OpTypeVector %s %u", scalar->id, count);
    type->scalar = scalar;
    type->stride = 1;
    type->size = count * scalar->size;
    type->alignment = count == 2 ? 2 : VEC4_WORDS;
    return scalar->vectors[count] = type;
}

struct type *gen_matrix(struct generator *g, uint32_t rows, uint32_t columns)
{
    struct type *column = gen_vector(g, g->real, rows);

    /* A column's `vectors` are its matrices. */
    if (column->vectors[columns])
        return column->vectors[columns];

    struct type *type =
        new_type(g, (struct type){.kind = MATRIX, .count = columns, .parts = {column}});
    type->id = gen_declare(g, arena_printf(g->arena, "%sx%u", column->id, columns),
                           "OpTypeMatrix %s %u", column->id, columns);
    type->stride = type->alignment = VEC4_WORDS;
    type->size = columns * VEC4_WORDS;
    return column->vectors[columns] = type;
}

static struct type *declare_aggregate(struct generator *g, struct type model, const char *length)
{
    struct type *type = new_type(g, model);

    if (type->kind == ARRAY && !length)
        length = gen_number(g, g->uint, type->count).id;
    type->id = gen_id(g, type->kind == ARRAY ? "array" : "struct");
    type->debug_id = NULL;
    text_printf(&g->declarations, "%s = OpType%s", type->id, length ? "Array" : "Struct");
    for (uint32_t n = 0; n < (length ? 1 : type->count); n++)
        text_printf(&g->declarations, " %s", type->parts[n]->id);
    text_printf(&g->declarations, " %s\n", length ? length : "");
    return type;
}

struct type *gen_array(struct generator *g, struct type *element, uint32_t count,
                       const char *length)
{
    return declare_aggregate(
        g, (struct type){.kind = ARRAY, .count = count, .parts = {element}, .parts_only = length},
        length);
}

struct type *gen_struct(struct generator *g, struct type *const *members, uint32_t count)
{
    struct type model = {.kind = STRUCT, .count = count};

    memcpy(model.parts, members, count * sizeof *members);
    return declare_aggregate(g, model, NULL);
}

static uint32_t round_up(uint32_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static void decorate_layout(struct generator *g, const struct type *type)
{
    if (type->kind == ARRAY) {
        text_printf(&g->annotations, "OpDecorate %s ArrayStride %u\n", type->id, type->stride * 4);
        return;
    }
    for (uint32_t n = 0; n < type->count; n++) {
        const struct type *element = type->parts[n];

        text_printf(&g->annotations, "OpMemberDecorate %s %u Offset %u\n", type->id, n,
                    type->offsets[n] * 4);
        while (element->kind == ARRAY)
            element = element->parts[0];
        if (element->kind == MATRIX)
            text_printf(&g->annotations,
                        "OpMemberDecorate %s %u ColMajor\nOpMemberDecorate %s %u MatrixStride 16\n",
                        type->id, n, type->id, n);
    }
}

struct type *gen_lay_out(struct generator *g, struct type *type, bool uniform)
{
    if (type->kind < ARRAY)
        return type->size ? type : NULL;

    struct type model = *type;
    model.alignment = uniform ? VEC4_WORDS : 1;
    for (uint32_t n = 0; n < (type->kind == ARRAY ? 1 : type->count); n++) {
        struct type *part = model.parts[n] = gen_lay_out(g, type->parts[n], uniform);

        if (!part)
            return NULL;
        model.offsets[n] = round_up(model.size, part->alignment);
        model.size = model.offsets[n] + part->size;
        if (part->alignment > model.alignment)
            model.alignment = part->alignment;
    }
    model.size = model.stride = round_up(model.size, model.alignment);
    if (type->kind == ARRAY)
        model.size *= type->count;
    type = declare_aggregate(g, model, NULL);
    decorate_layout(g, type);
    return type;
}

const char *gen_pointer(struct generator *g, const char *storage, const char *pointee)
{
    return gen_declare(g, arena_printf(g->arena, "%%%s_%s", storage, pointee + 1),
                       "OpTypePointer %s %s", storage, pointee);
}

bool gen_contains(const struct type *type, const struct type *wanted)
{
    if (type->plain == wanted)
        return true;
    for (uint32_t n = 0; n < type->count && (n == 0 || type->kind == STRUCT); n++)
        if (gen_contains(type->parts[n], wanted))
            return true;
    return false;
}

static void offer(struct generator *g, struct type *type, uint32_t times)
{
    while (times--)
        VEC_PUSH(g->arena, &g->types, type);
}

static struct type *small_type(struct generator *g, uint32_t most_leaves)
{
    struct type *type = PICK_FROM(g, g->types);

    return type->leaf_count <= most_leaves ? type : g->sint;
}

static struct type *random_aggregate(struct generator *g)
{
    struct type *members[4];
    uint32_t count = between(g, 1, COUNT_OF(members));

    if (chance(g, 50))
        return gen_array(g, small_type(g, MAX_LEAVES / (count + 1)), count + 1, NULL);
    for (uint32_t n = 0; n < count; n++)
        members[n] = small_type(g, MAX_LEAVES / count);
    return gen_struct(g, members, count);
}

void gen_choose_types(struct generator *g)
{
    gen_declare(g, "%void", "OpTypeVoid");
    offer(g, g->boolean = gen_scalar(g, BOOLEAN, 1, false), 2);
    offer(g, g->sint = gen_scalar(g, INTEGER, 32, true), 4);
    offer(g, g->uint = gen_scalar(g, INTEGER, 32, false), 4);
    offer(g, g->real = gen_scalar(g, REAL, 32, false), below(g, 6));
    for (uint32_t width = 16; width <= 64; width *= 4)
        if (chance(g, 15)) {
            offer(g, gen_scalar(g, INTEGER, width, true), 1);
            offer(g, gen_scalar(g, INTEGER, width, false), 1);
        }
    if (chance(g, 10))
        offer(g, gen_scalar(g, REAL, 64, false), 1);
    for (uint32_t n = below(g, 5); n > 0; n--) {
        struct type *scalar = PICK_FROM(g, g->scalars);

        offer(g, gen_vector(g, scalar, between(g, 2, 4)), 2);
    }
    if (chance(g, 25)) {
        uint32_t rows = between(g, 2, 4);

        offer(g, gen_matrix(g, rows, between(g, 2, 3)), 1);
    }
    for (uint32_t n = below(g, 5); n > 0; n--)
        offer(g, random_aggregate(g), 2);
}
