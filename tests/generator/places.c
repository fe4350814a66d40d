/* places.c: the generator's variables, and reads and writes of their parts. */
#include "generator/generator.h"

uint32_t gen_add_variable(struct generator *g, struct variable variable)
{
    gen_debug_variable(g, &variable);
    VEC_PUSH(g->arena, &g->variables, variable);
    return g->variables.count - 1;
}

uint32_t gen_local(struct generator *g, struct type *type, bool in_memory, const char *initializer)
{
    struct variable variable = {.type = type, .hidden = true};

    if (in_memory || !chance(g, g->register_percent)) {
        variable.id = gen_id(g, "local");
        variable.storage = "Function";
        text_printf(&g->locals, "%s = OpVariable %s Function %s\n", variable.id,
                    gen_pointer(g, "Function", type->id), initializer ? initializer : "");
    } else {
        variable.id = initializer ? initializer : gen_undef(g, type).id;
    }
    return gen_add_variable(g, variable);
}

struct place gen_whole(struct generator *g, uint32_t variable)
{
    return (struct place){.variable = variable, .type = g->variables.at[variable].type};
}

static struct place add_index(struct place place, struct type *type, const char *index)
{
    place.types[place.depth] = place.type = type;
    place.indexes[place.depth++] = index;
    return place;
}

struct place gen_part(struct generator *g, struct place place, uint32_t n)
{
    return add_index(place, part_type(place.type, n),
                     g->variables.at[place.variable].storage
                         ? gen_number(g, chance(g, 85) ? g->sint : g->uint, n).id
                         : arena_printf(g->arena, "%u", n));
}

struct place gen_part_at(struct place place, struct value index)
{
    return add_index(place, place.type->parts[0], index.id);
}

struct place gen_descend(struct generator *g, struct place place, struct type *wanted,
                         uint32_t depth)
{
    while (place.type->count && place.type->plain != wanted &&
           (wanted || place.type->parts_only || chance(g, place.type->leaf_count > 4 ? 85 : 50))) {
        uint32_t n = below(g, place.type->count);

        if (wanted && !gen_contains(part_type(place.type, n), wanted))
            continue;
        if (place.type->kind != STRUCT && g->variables.at[place.variable].storage && depth > 0 &&
            chance(g, place.type->kind == ARRAY ? 35 : 10))
            place = gen_part_at(place, gen_index(g, place.type->count, depth - 1));
        else
            place = gen_part(g, place, n > 2 && !wanted && chance(g, 40) ? n % 2 : n);
    }
    return place;
}

bool gen_find_place(struct generator *g, struct type *wanted, bool to_write, uint32_t depth,
                    struct place *place)
{
    uint32_t total = 0, chosen = NO_VARIABLE;

    for (uint32_t n = 0; n < g->variables.count; n++) {
        const struct variable *variable = &g->variables.at[n];
        uint32_t weight = n + 3 >= g->variables.count ? 3 : 1;

        if (variable->hidden || (to_write && variable->read_only) ||
            (wanted && !gen_contains(variable->type, wanted)))
            continue;
        total += weight;
        if (below(g, total) < weight)
            chosen = n;
    }
    if (chosen != NO_VARIABLE)
        *place = gen_descend(g, gen_whole(g, chosen), wanted, depth);
    return chosen != NO_VARIABLE;
}

struct value gen_invocation(struct generator *g)
{
    return gen_op(g, g->uint, "Load", "%%invocation");
}

static const char *index_list(struct generator *g, struct place place, uint32_t from, uint32_t to)
{
    struct text text = {.arena = g->arena};

    for (uint32_t n = from; n < to; n++)
        text_printf(&text, " %s", place.indexes[n]);
    return text_string(&text);
}

static const char *access_chain(struct generator *g, const char *storage, const struct type *type,
                                const char *base, const char *indexes)
{
    const char *id = gen_id(g, "p"), *pointer = gen_pointer(g, storage, type->id);

    gen_emit(g, "%s = Op%sAccessChain %s %s%s", id, chance(g, 10) ? "InBounds" : "", pointer, base,
             indexes);
    return id;
}

const char *gen_address(struct generator *g, struct place place)
{
    struct variable variable = g->variables.at[place.variable];
    const char *base = variable.id, *slice = "";
    uint32_t done = 0;

    if (variable.slices)
        slice = arena_printf(g->arena, "%s %s", variable.slices,
                             place.slice ? place.slice : gen_invocation(g).id);
    if (place.depth > 1 && chance(g, 20)) {
        done = between(g, 1, place.depth - 1);
        base = access_chain(g, variable.storage, place.types[done - 1], base,
                            arena_printf(g->arena, "%s%s", slice, index_list(g, place, 0, done)));
        slice = "";
    }
    if (place.depth == 0 && !*slice)
        return base;
    return access_chain(
        g, variable.storage, place.type, base,
        arena_printf(g->arena, "%s%s", slice, index_list(g, place, done, place.depth)));
}

/* Between an aggregate and its twin with a layout. */
static struct value copy_as(struct generator *g, struct value value, struct type *type)
{
    struct text parts = {.arena = g->arena};

    if (value.type == type)
        return value;
    if (g->minor_version >= 4 && chance(g, 70))
        return gen_unary(g, type, "CopyLogical", value);
    for (uint32_t n = 0; n < type->count; n++)
        text_printf(&parts, " %s", copy_as(g, gen_extract(g, value, n), part_type(type, n)).id);
    return gen_op(g, type, "CompositeConstruct", "%s", text_string(&parts));
}

static const char *memory_operands(struct generator *g, struct place place)
{
    return g->variables.at[place.variable].is_shared && chance(g, 2) ? " Volatile" : "";
}

struct value gen_load(struct generator *g, struct place place)
{
    const struct variable *variable = &g->variables.at[place.variable];

    if (!variable->storage && place.depth == 0)
        return (struct value){place.type, variable->id};
    if (!variable->storage)
        return gen_op(g, place.type, "CompositeExtract", "%s%s", variable->id,
                      index_list(g, place, 0, place.depth));

    const char *address = gen_address(g, place);
    return copy_as(g, gen_op(g, place.type, "Load", "%s%s", address, memory_operands(g, place)),
                   place.type->plain);
}

/* A NaN's bits are not fixed, so none may be left in a buffer. */
static struct value fit_for_buffer(struct generator *g, struct value value)
{
    struct text parts = {.arena = g->arena};

    if (!gen_contains(value.type, g->real))
        return value;
    if (value.type->scalar)
        return gen_without_nan(g, value);
    for (uint32_t n = 0; n < value.type->count; n++)
        text_printf(&parts, " %s", fit_for_buffer(g, gen_extract(g, value, n)).id);
    return gen_op(g, value.type, "CompositeConstruct", "%s", text_string(&parts));
}

void gen_store(struct generator *g, struct place place, struct value value)
{
    struct variable *variable = &g->variables.at[place.variable];

    if (variable->storage) {
        value = copy_as(g, variable->is_shared ? fit_for_buffer(g, value) : value, place.type);
        const char *address = gen_address(g, place);
        gen_emit(g, "OpStore %s %s%s", address, value.id, memory_operands(g, place));
        return;
    }
    if (place.depth)
        value = gen_op(g, variable->type, "CompositeInsert", "%s %s%s", value.id, variable->id,
                       index_list(g, place, 0, place.depth));
    variable->id = value.id;
    gen_debug_value(g, variable);
}

void gen_initialize(struct generator *g, struct place place)
{
    if (!place.type->parts_only && (place.type->count == 0 || chance(g, 70))) {
        gen_store(g, place, gen_expression(g, place.type->plain, place.depth ? 1 : 2));
        return;
    }
    for (uint32_t n = 0; n < place.type->count; n++)
        gen_initialize(g, gen_part(g, place, n));
}

static struct value mix(struct generator *g, struct value digest, struct value word)
{
    if (!digest.id)
        return word;
    return gen_binary(g, "IAdd", gen_binary(g, "IMul", digest, gen_number(g, g->uint, 31)), word);
}

struct value gen_digest(struct generator *g, struct value value)
{
    struct value digest = {0};

    if (value.type->kind == REAL)
        value = gen_without_nan(g, value);
    if (value.type->width == 64)
        value = gen_unary(g, gen_vector(g, g->uint, 2), "Bitcast", value);
    if (value.type == g->real)
        return gen_unary(g, g->uint, "Bitcast", value);
    if (value.type->count == 0)
        return gen_convert(g, value, g->uint);
    for (uint32_t n = 0; n < value.type->count; n++)
        digest = mix(g, digest, gen_digest(g, gen_extract(g, value, n)));
    return digest;
}

static struct value digest_place(struct generator *g, struct place place)
{
    struct value digest = {0};

    if (!place.type->parts_only && (place.type->count == 0 || chance(g, 50)))
        return gen_digest(g, gen_load(g, place));
    for (uint32_t n = 0; n < place.type->count; n++)
        digest = mix(g, digest, digest_place(g, gen_part(g, place, n)));
    return digest;
}

void gen_observe(struct generator *g, struct place place)
{
    struct value digest = digest_place(g, place);
    struct place results = gen_part(g, gen_whole(g, g->results), 0);
    struct place result = gen_part(g, results, g->observation_count++ % results.type->count);

    gen_store(g, result, mix(g, gen_load(g, result), digest));
}
