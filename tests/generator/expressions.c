/* expressions.c: the generator's expressions of any type: reads, choices, composites and calls. */
#include "generator/generator.h"

enum { MAX_COST = 8000 };

static const struct value no_value;

static struct value pick_value(struct generator *g, const struct value *values, uint32_t count,
                               const struct type *type)
{
    struct value chosen = no_value;

    for (uint32_t n = 0, seen = 0; n < count; n++)
        if (values[n].type == type && below(g, ++seen < 4 ? seen : 4) == 0)
            chosen = values[n];
    return chosen;
}

/* A random part of `value`, which holds the type. */
static struct value extract_part(struct generator *g, struct value value, struct type *wanted)
{
    struct text indexes = {.arena = g->arena};

    for (struct type *type = value.type; type != wanted;) {
        uint32_t n = below(g, type->count);

        if (!gen_contains(part_type(type, n), wanted))
            continue;
        text_printf(&indexes, " %u", n);
        type = part_type(type, n);
        if (type == wanted || chance(g, 30)) {
            value = gen_op(g, type, "CompositeExtract", "%s%s", value.id, text_string(&indexes));
            indexes.chars.count = 0;
        }
    }
    return value;
}

static struct value read_place(struct generator *g, struct type *type, uint32_t depth)
{
    struct place place;

    return gen_find_place(g, type, false, depth, &place) ? gen_load(g, place) : no_value;
}

static struct value construct(struct generator *g, struct type *type, uint32_t depth)
{
    struct text parts = {.arena = g->arena};
    bool splat = type->kind != STRUCT && chance(g, 20);
    struct value part = no_value;

    if (type->count == 0)
        return no_value;
    for (uint32_t n = 0; n < type->count;) {
        uint32_t lanes = type->kind == VECTOR && type->count > 2 && n + 2 <= type->count &&
                                 !splat && chance(g, 25)
                             ? 2
                             : 1;

        if (!splat || n == 0)
            part =
                gen_expression(g, lanes > 1 ? gen_vector(g, type->scalar, 2) : part_type(type, n),
                               type->leaf_count > 4 ? 0 : depth);
        text_printf(&parts, " %s", part.id);
        n += lanes;
    }
    return gen_op(g, type, "CompositeConstruct", "%s", text_string(&parts));
}

static struct value leaf(struct generator *g, struct type *type)
{
    struct value value = no_value;

    if (chance(g, type->kind == BOOLEAN ? g->constant_percent / 4 : g->constant_percent))
        return gen_constant(g, type);
    if (chance(g, 10))
        value = pick_value(g, g->spec_constants.at, g->spec_constants.count, type);
    if (!value.id && chance(g, type->kind == BOOLEAN ? 40 : 20))
        value = pick_value(g, g->values.at, g->values.count, type);
    if (!value.id)
        value = read_place(g, type, 0);
    if (value.id)
        return value;
    return type->count ? construct(g, type, 0) : gen_convert(g, leaf(g, g->sint), type);
}

static struct value arithmetic(struct generator *g, struct type *type, uint32_t depth)
{
    return type->kind < ARRAY ? gen_arithmetic(g, type, depth) : no_value;
}

static struct value extract(struct generator *g, struct type *type, uint32_t depth)
{
    struct type *whole = PICK_FROM(g, g->types);

    if (type->count == 0 && chance(g, 30))
        whole = gen_vector(g, type, between(g, 2, 4));
    if (whole == type || !gen_contains(whole, type))
        return no_value;

    struct value value = gen_expression(g, whole, depth);
    if (whole->kind == VECTOR && chance(g, 20))
        return gen_op(g, type, "VectorExtractDynamic", "%s %s", value.id,
                      gen_index(g, whole->count, depth).id);
    return extract_part(g, value, type);
}

static struct value insert(struct generator *g, struct type *type, uint32_t depth)
{
    struct text indexes = {.arena = g->arena};
    struct type *part = type;

    if (type->count == 0)
        return no_value;
    do {
        uint32_t n = below(g, part->count);

        text_printf(&indexes, " %u", n);
        part = part_type(part, n);
    } while (part->count && chance(g, 50));

    struct value whole = gen_expression(g, type, depth), value = gen_expression(g, part, depth);
    if (type->kind == VECTOR && chance(g, 20))
        return gen_op(g, type, "VectorInsertDynamic", "%s %s %s", whole.id, value.id,
                      gen_index(g, type->count, depth).id);
    return gen_op(g, type, "CompositeInsert", "%s %s%s", value.id, whole.id, text_string(&indexes));
}

static struct value shuffle(struct generator *g, struct type *type, uint32_t depth)
{
    struct text lanes = {.arena = g->arena};

    if (type->kind != VECTOR)
        return no_value;

    struct value a = gen_expression(g, gen_vector(g, type->scalar, between(g, 2, 4)), depth);
    struct value b = chance(g, 50) ? a : gen_expression(g, type, depth);
    for (uint32_t n = 0; n < type->count; n++)
        text_printf(&lanes, " %u", chance(g, 30) ? n : below(g, a.type->count + b.type->count));
    return gen_op(g, type, "VectorShuffle", "%s %s%s", a.id, b.id, text_string(&lanes));
}

/* A vector operation as a scalar front end would write it, with now and then one lane astray. */
static struct value lane_by_lane(struct generator *g, struct type *type, uint32_t depth)
{
    struct text parts = {.arena = g->arena};

    if (type->kind != VECTOR)
        return no_value;

    struct value a = gen_expression(g, type, depth), b = gen_expression(g, type, depth);
    uint32_t astray = below(g, 4 * type->count);
    struct random operation = g->random;
    for (uint32_t n = 0; n < type->count; n++) {
        struct value x = gen_extract(g, a, n), y = gen_extract(g, b, n == astray ? 0 : n);

        g->random = operation;
        text_printf(&parts, " %s", gen_combine(g, x, y).id);
    }
    return gen_op(g, type, "CompositeConstruct", "%s", text_string(&parts));
}

static struct value choose(struct generator *g, struct type *type, uint32_t depth)
{
    bool whole = g->minor_version >= 4 && (!type->scalar || chance(g, 50));

    if (!type->scalar && !whole)
        return no_value;

    struct value condition =
        gen_expression(g, gen_vector(g, g->boolean, whole ? 1 : lane_count(type)), depth);
    struct value a = gen_expression(g, type, depth), b = gen_expression(g, type, depth);
    return gen_select(g, condition, a, b);
}

/* A choice by branching. The value goes through a variable, in memory or in registers. */
struct conditional {
    struct place result;
    struct selection selection;
};

static struct conditional begin_conditional(struct generator *g, struct type *type,
                                            struct value condition)
{
    struct conditional c = {.result = gen_whole(g, gen_local(g, type, false, NULL))};

    c.selection = gen_if(g, condition, true);
    return c;
}

static struct value end_conditional(struct generator *g, struct conditional *c, struct value first,
                                    uint32_t depth)
{
    gen_store(g, c->result, first);
    gen_else(g, &c->selection);
    gen_store(g, c->result, gen_expression(g, first.type, depth));
    gen_end_if(g, &c->selection);

    struct value value = gen_load(g, c->result);
    g->variables.count = c->result.variable;
    return value;
}

static struct value conditional(struct generator *g, struct type *type, uint32_t depth)
{
    if (g->context.flat)
        return no_value;

    struct conditional c = begin_conditional(g, type, gen_expression(g, g->boolean, depth));
    return end_conditional(g, &c, gen_expression(g, type, depth), depth);
}

/* && and ||, which every front end writes with a phi. */
static struct value short_circuit(struct generator *g, struct type *type, uint32_t depth)
{
    if (g->context.flat || type != g->boolean)
        return no_value;

    struct value first = gen_expression(g, type, depth);
    struct variable result = {.type = type, .id = first.id, .hidden = true};
    struct place place = gen_whole(g, gen_add_variable(g, result));
    struct selection selection =
        gen_if(g, chance(g, 50) ? first : gen_unary(g, type, "LogicalNot", first), false);

    gen_store(g, place, gen_expression(g, type, depth));
    gen_end_if(g, &selection);
    return (struct value){type, VEC_POP(&g->variables).id};
}

/* These two would be undefined if they were done before their branch. */
static struct value guarded_division(struct generator *g, struct type *type, uint32_t depth)
{
    if (g->context.flat || type->kind != INTEGER)
        return no_value;

    struct value a = gen_expression(g, type, depth), b = gen_expression(g, type, depth);
    struct conditional c = begin_conditional(
        g, type,
        gen_compare(g, type->is_signed ? "SGreaterThan" : "INotEqual", b, gen_number(g, type, 0)));
    return end_conditional(g, &c, gen_binary(g, type->is_signed ? "SDiv" : "UMod", a, b), 0);
}

static struct value guarded_read(struct generator *g, struct type *type, uint32_t depth)
{
    struct place place;

    if (g->context.flat || !gen_find_place(g, type, false, 0, &place) || place.depth == 0)
        return no_value;

    const struct variable *variable = &g->variables.at[place.variable];
    place.type = --place.depth ? place.types[place.depth - 1] : variable->type;
    if (!variable->storage || place.type->kind == STRUCT)
        return no_value;

    struct value index = gen_expression(g, g->uint, depth);
    struct conditional c = begin_conditional(
        g, type, gen_compare(g, "ULessThan", index, gen_number(g, g->uint, place.type->count)));
    return end_conditional(g, &c, gen_load(g, gen_part_at(place, index)), 0);
}

bool gen_can_call(const struct generator *g, const struct function *callee)
{
    return g->function.cost + (uint64_t)g->context.weight * callee->cost < MAX_COST;
}

/* A local variable to pass as it is. No two parameters may point to the same one. */
static uint32_t passable_variable(struct generator *g, const struct type *type,
                                  const struct place *passed, uint32_t count)
{
    uint32_t n = below(g, g->variables.count);

    for (; n < g->variables.count; n++) {
        const struct variable *v = &g->variables.at[n];
        bool fits = v->type == type && !v->hidden && !v->read_only && v->storage &&
                    strcmp(v->storage, "Function") == 0;

        for (uint32_t k = 0; k < count; k++)
            fits &= !passed[k].type || passed[k].variable != n;
        if (fits)
            return n;
    }
    return NO_VARIABLE;
}

struct value gen_call(struct generator *g, const struct function *callee, uint32_t depth)
{
    struct text arguments = {.arena = g->arena};
    struct place passed[MAX_PARAMETERS] = {0}, origins[MAX_PARAMETERS] = {0};
    uint32_t variable_count = g->variables.count;

    for (uint32_t n = 0; n < callee->parameter_count; n++) {
        struct type *type = callee->parameters[n];

        if (callee->passing[n] == BY_VALUE) {
            text_printf(&arguments, " %s", gen_expression(g, type, depth).id);
            continue;
        }
        uint32_t variable = chance(g, 50) ? passable_variable(g, type, passed, n) : NO_VARIABLE;
        if (variable == NO_VARIABLE) {
            bool copied_back = chance(g, 60) && gen_find_place(g, type, true, depth, &origins[n]);

            variable = gen_local(g, type, true, NULL);
            if (callee->passing[n] == BY_POINTER) {
                struct value value =
                    copied_back ? gen_load(g, origins[n]) : gen_expression(g, type, depth);

                gen_store(g, gen_whole(g, variable), value);
            }
        }
        passed[n] = gen_whole(g, variable);
        text_printf(&arguments, " %s", g->variables.at[variable].id);
    }

    struct value result =
        gen_op(g, callee->result, "FunctionCall", "%s%s", callee->id, text_string(&arguments));
    g->function.cost += g->context.weight * callee->cost;
    for (uint32_t n = 0; n < callee->parameter_count; n++)
        if (origins[n].type)
            gen_store(g, origins[n], gen_load(g, passed[n]));
    g->variables.count = variable_count;
    return result;
}

static struct value call(struct generator *g, struct type *type, uint32_t depth)
{
    if (g->functions.count == 0)
        return no_value;

    const struct function *callee = &PICK_FROM(g, g->functions);
    if (!callee->result || !gen_contains(callee->result, type) || !gen_can_call(g, callee))
        return no_value;
    return extract_part(g, gen_call(g, callee, depth), type);
}

static struct value copy(struct generator *g, struct type *type, uint32_t depth)
{
    return gen_unary(g, type, "CopyObject", gen_expression(g, type, depth));
}

typedef struct value form(struct generator *g, struct type *type, uint32_t depth);

/* A form gives no value where it does not apply. The first two are in every program. */
static const struct {
    form *make;
    uint32_t weight;
} forms[] = {
    {arithmetic, 50},      {read_place, 12},   {construct, 10},   {extract, 8},
    {insert, 8},           {shuffle, 12},      {lane_by_lane, 6}, {choose, 5},
    {conditional, 4},      {short_circuit, 8}, {guarded_read, 2}, {call, 10},
    {guarded_division, 1}, {copy, 1},
};

void gen_choose_expression_weights(struct generator *g)
{
    for (uint32_t n = 0; n < COUNT_OF(forms); n++)
        g->expression_weights[n] = forms[n].weight * (n < 2 ? 1 : below(g, 3));
}

static struct value fresh_expression(struct generator *g, struct type *type, uint32_t depth)
{
    struct value value = no_value;

    for (uint32_t tries = 0; tries < 4 && !value.id && depth > 0 && chance(g, 85); tries++)
        value =
            forms[gen_weighted(g, g->expression_weights, COUNT_OF(forms))].make(g, type, depth - 1);
    return value.id ? value : leaf(g, type);
}

/* Drawing the same random numbers again tends to give the same expression, for the optimiser to
 * reuse, or one that only looks the same because a variable has changed since. */
struct value gen_expression(struct generator *g, struct type *type, uint32_t depth)
{
    struct recipe *recipe = &PICK(g, g->recipes);
    struct value value;

    if (recipe->type == type && recipe->depth <= depth && chance(g, 30)) {
        struct random resumed = g->random;
        struct recipe repeated = *recipe;

        recipe->type = NULL;
        g->random = repeated.random;
        value = fresh_expression(g, type, repeated.depth);
        g->random = resumed;
    } else {
        struct recipe made = {g->random, type, depth};

        value = fresh_expression(g, type, depth);
        if (depth > 0)
            *recipe = made;
    }
    VEC_PUSH(g->arena, &g->values, value);
    return value;
}

struct value gen_index(struct generator *g, uint32_t count, uint32_t depth)
{
    struct value index = chance(g, 70) ? gen_subscript(g, count) : no_value;

    if (index.id)
        return index;
    index = gen_expression(g, chance(g, 50) ? g->sint : g->uint, depth);
    if ((count & (count - 1)) == 0 && chance(g, 70))
        return gen_binary(g, "BitwiseAnd", index, gen_number(g, index.type, count - 1));
    if (!index.type->is_signed)
        return gen_binary(g, "UMod", index, gen_number(g, index.type, count));

    struct value least = gen_number(g, g->sint, 0);
    return gen_op(g, g->sint, "ExtInst", "%%glsl SClamp %s %s %s", index.id, least.id,
                  gen_number(g, g->sint, count - 1).id);
}
