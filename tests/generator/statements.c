/* statements.c: the generator's assignments, selections and jumps. */
#include "generator/generator.h"

enum { MAX_DEPTH = 5, MAX_CASES = 5 };

static struct value expression(struct generator *g, struct type *type)
{
    return gen_expression(g, type, between(g, 1, 3));
}

static bool can_nest(const struct generator *g)
{
    return !g->context.flat && g->context.depth < MAX_DEPTH;
}

static uint32_t any_local(struct generator *g, const char **initializer)
{
    struct type *type = PICK_FROM(g, g->types);

    if (initializer && chance(g, 15))
        *initializer = gen_constant(g, type).id;
    return gen_local(g, type, false, initializer ? *initializer : NULL);
}

/* With an initialiser, a variable in memory keeps its value from one round of a loop to the next.
 */
static bool declaration(struct generator *g)
{
    const char *initializer = NULL;
    uint32_t variable = any_local(g, &initializer);

    if (!initializer)
        gen_initialize(g, gen_whole(g, variable));
    g->variables.at[variable].hidden = false;
    g->variables.at[variable].read_only = chance(g, 15);
    return true;
}

/* A constant array that is only read. */
static bool table(struct generator *g)
{
    struct type *element = PICK_FROM(g, g->types);

    if (element->leaf_count > 4)
        return false;

    struct type *type = gen_array(g, element, between(g, 2, 6), NULL);
    struct place place = gen_whole(g, gen_local(g, type, true, NULL));
    gen_store(g, place, gen_constant(g, type));
    gen_assign(g, gen_load(g, gen_part_at(place, gen_index(g, type->count, 1))));
    g->variables.at[place.variable].hidden = false;
    g->variables.at[place.variable].read_only = chance(g, 70);
    return true;
}

void gen_assign(struct generator *g, struct value value)
{
    struct place place;

    if (chance(g, 30) || !gen_find_place(g, value.type, true, 1, &place)) {
        place = gen_whole(g, gen_local(g, value.type, false, NULL));
        g->variables.at[place.variable].hidden = false;
    }
    gen_store(g, place, value);
}

static bool assignment(struct generator *g)
{
    struct place place;

    if (!gen_find_place(g, NULL, true, 2, &place))
        return false;

    struct value value = expression(g, place.type->plain);
    if (place.type->scalar && chance(g, 50))
        value = gen_combine(g, gen_load(g, place), value);
    gen_store(g, place, value);
    return true;
}

/* One place is used twice, with something between that may or may not touch it. */
static bool revisit(struct generator *g)
{
    struct place place, other;

    if (!gen_find_place(g, NULL, true, 1, &place))
        return false;

    struct type *type = place.type->plain;
    if (chance(g, 60))
        gen_store(g, place, gen_expression(g, type, 1));
    struct value before = gen_load(g, place);
    if (chance(g, 40) && gen_find_place(g, type, true, 1, &other))
        gen_store(g, other, gen_expression(g, type, 1));
    else
        gen_statements(g, 1);
    if (!g->block)
        return true;
    if (chance(g, 40))
        gen_store(g, place, chance(g, 50) ? before : gen_expression(g, type, 1));
    else
        gen_assign(g, gen_load(g, place));
    return true;
}

static bool swap(struct generator *g)
{
    struct place a, b;

    if (!gen_find_place(g, NULL, true, 1, &a) || !gen_find_place(g, a.type->plain, true, 1, &b))
        return false;

    struct value first = gen_load(g, a), second = gen_load(g, b);
    gen_store(g, a, second);
    gen_store(g, b, first);
    return true;
}

static bool copy(struct generator *g)
{
    struct place from;

    if (!gen_find_place(g, PICK_FROM(g, g->types), false, 1, &from))
        return false;
    if (!g->variables.at[from.variable].storage || from.type != from.type->plain || chance(g, 70)) {
        gen_assign(g, gen_load(g, from));
        return true;
    }
    uint32_t to = gen_local(g, from.type, true, NULL);
    g->variables.at[to].hidden = false;
    gen_emit(g, "OpCopyMemory %s %s", g->variables.at[to].id, gen_address(g, from));
    return true;
}

static bool is_in_buffer(struct generator *g, struct place place)
{
    const struct variable *variable = &g->variables.at[place.variable];

    return variable->is_shared && strcmp(variable->storage, "Workgroup") != 0;
}

static bool atomic(struct generator *g)
{
    struct place place;

    if (!gen_find_place(g, g->uint, true, 1, &place) || !is_in_buffer(g, place))
        return false;

    struct value operand = expression(g, g->uint), device = gen_number(g, g->uint, 1);
    const char *address = gen_address(g, place), *relaxed = gen_number(g, g->uint, 0).id;
    struct value old = gen_op(g, g->uint, chance(g, 50) ? "AtomicIAdd" : "AtomicXor", "%s %s %s %s",
                              address, device.id, relaxed, operand.id);
    if (chance(g, 50))
        gen_assign(g, old);
    return true;
}

static bool store_through_choice(struct generator *g)
{
    struct place a;

    if (!g->variable_pointers || !gen_find_place(g, g->uint, true, 1, &a) || !is_in_buffer(g, a))
        return false;

    struct place b = gen_descend(g, gen_whole(g, a.variable), g->uint, 1);
    struct value condition = expression(g, g->boolean), value = expression(g, g->uint);
    const char *first = gen_address(g, a), *second = gen_address(g, b), *chosen = gen_id(g, "p");

    gen_store(g, a, gen_expression(g, g->uint, 0));
    gen_emit(g, "%s = OpSelect %s %s %s %s", chosen, gen_pointer(g, "StorageBuffer", g->uint->id),
             condition.id, first, second);
    gen_emit(g, "OpStore %s %s", chosen, value.id);
    gen_assign(g, gen_load(g, a));
    return true;
}

static bool observation(struct generator *g)
{
    struct place place;

    if (!gen_find_place(g, NULL, false, 1, &place) || g->variables.at[place.variable].is_shared)
        return false;
    gen_observe(g, place);
    return true;
}

static bool call(struct generator *g)
{
    if (g->functions.count == 0)
        return false;

    const struct function *callee = &PICK_FROM(g, g->functions);
    if (!gen_can_call(g, callee))
        return false;

    struct value result = gen_call(g, callee, 1);
    if (callee->result && chance(g, 85))
        gen_assign(g, result);
    return true;
}

void gen_return(struct generator *g)
{
    if (g->function.result)
        gen_terminate(g, "OpReturnValue %s", expression(g, g->function.result).id);
    else
        gen_terminate(g, "OpReturn");
}

static struct join *pick_target(struct generator *g)
{
    struct join *targets[] = {g->context.loop_merge, g->context.loop_continue,
                              g->context.switch_merge};

    return PICK(g, targets);
}

static bool is_main(const struct generator *g)
{
    return strcmp(g->function.id, "%main") == 0;
}

static void discard(struct generator *g)
{
    if (strstr(g->discard, "Demote"))
        gen_emit(g, "%s", g->discard);
    else
        gen_terminate(g, "%s", g->discard);
}

static bool rare_discard(struct generator *g)
{
    if (!g->discard || g->context.no_exit || g->context.flat)
        return false;

    struct value number = expression(g, g->uint);
    struct selection selection =
        gen_if(g, gen_compare(g, "IEqual", number, gen_number(g, g->uint, below(g, 10))), false);
    discard(g);
    gen_end_if(g, &selection);
    return true;
}

/* Ends the block. What ends the whole shader is rare, since it hides the rest from the test. */
static bool leave(struct generator *g)
{
    struct join *target = pick_target(g);

    if (target && chance(g, 75))
        gen_branch(g, target);
    else if (!g->context.no_exit && g->discard && chance(g, 12))
        discard(g);
    else if (!g->context.no_exit && (!is_main(g) || chance(g, 8)))
        gen_return(g);
    else
        return false;
    return true;
}

/* A conditional jump: as an if, or as optimisers leave it, with no merge block. */
bool gen_jump(struct generator *g)
{
    struct join *target = pick_target(g);

    if (g->context.flat || (!target && (g->context.no_exit || is_main(g))))
        return false;

    struct value condition = expression(g, g->boolean);
    if (target && chance(g, 15 + g->register_percent / 3)) {
        struct join next = gen_join(g);
        bool negated = chance(g, 50);

        gen_branch_if(g, condition, negated ? &next : target, negated ? target : &next);
        gen_enter(g, &next);
        return true;
    }
    struct selection selection = gen_if(g, condition, false);
    if (chance(g, 40))
        assignment(g);
    if (!leave(g) && target)
        gen_branch(g, target);
    gen_end_if(g, &selection);
    return true;
}

void gen_nested_statements(struct generator *g)
{
    gen_statements(g, chance(g, 5) ? 0 : between(g, 1, 4));
    if (g->block && !g->context.flat && !g->context.in_continue && chance(g, g->jump_percent))
        leave(g);
}

static bool selection(struct generator *g)
{
    if (!can_nest(g))
        return false;

    bool has_else = chance(g, 50), alike = chance(g, 25);
    struct selection selection = gen_if(g, expression(g, g->boolean), has_else);
    struct random first_arm = g->random;

    gen_statements(g, alike);
    gen_nested_statements(g);
    if (has_else) {
        struct random resumed = g->random;

        gen_else(g, &selection);
        /* Both arms start with the same statement, which could be hoisted. */
        if (alike) {
            g->random = first_arm;
            gen_statements(g, 1);
            g->random = resumed;
        }
        gen_nested_statements(g);
    }
    gen_end_if(g, &selection);
    return true;
}

/* A variable that has a value only where a condition holds, and is read only there. */
static bool partly_defined(struct generator *g)
{
    if (!can_nest(g))
        return false;

    struct value condition = expression(g, g->boolean);
    struct place place = gen_whole(g, any_local(g, NULL));
    struct selection selection = gen_if(g, condition, false);

    gen_initialize(g, place);
    gen_end_if(g, &selection);
    gen_statements(g, 1);
    if (!g->block)
        return true;
    selection = gen_if(g, condition, false);
    gen_observe(g, place);
    gen_end_if(g, &selection);
    return true;
}

/* Case number `fallback` is the default; if there is no such case, the merge block is. */
static const char *switch_targets(struct generator *g, struct join *cases, uint32_t count,
                                  uint32_t fallback, struct join *merge)
{
    struct text text = {.arena = g->arena};
    uint32_t literal = below(g, 2);

    gen_edge(g, fallback < count ? &cases[fallback] : merge);
    text_add(&text, fallback < count ? cases[fallback].label : merge->label);
    for (uint32_t n = 0; n < count; n++)
        for (uint32_t k = chance(g, 25) ? 2 : 1; n != fallback && k > 0; k--) {
            gen_edge(g, &cases[n]);
            text_printf(&text, " %u %s", literal++, cases[n].label);
        }
    if (chance(g, 15)) {
        gen_edge(g, merge);
        text_printf(&text, " %u %s", literal, merge->label);
    }
    return text_string(&text);
}

static bool multiway(struct generator *g)
{
    struct type *type = PICK_FROM(g, g->scalars);

    if (!can_nest(g) || type->kind != INTEGER)
        return false;

    struct value selector = expression(g, type);
    if (chance(g, 70))
        selector =
            gen_binary(g, "BitwiseAnd", selector, gen_number(g, type, chance(g, 50) ? 3 : 7));

    struct join cases[MAX_CASES], merge = gen_join(g), *outer = g->context.switch_merge;
    uint32_t count = between(g, 1, MAX_CASES), fallback = below(g, count + 2);
    for (uint32_t n = 0; n < count; n++)
        cases[n] = gen_join(g);
    const char *targets = switch_targets(g, cases, count, fallback, &merge);
    gen_emit(g, "OpSelectionMerge %s None", merge.label);
    gen_terminate(g, "OpSwitch %s %s", selector.id, targets);

    g->context.switch_merge = &merge;
    for (uint32_t n = 0; n < count; n++) {
        gen_enter(g, &cases[n]);
        struct scope scope = gen_open(g);
        gen_nested_statements(g);
        gen_branch(g, n + 1 < count && chance(g, 35) ? &cases[n + 1] : &merge);
        gen_close(g, scope);
    }
    g->context.switch_merge = outer;
    gen_enter(g, &merge);
    return true;
}

/* Reads a neighbour's slice of memory, while nobody writes. All invocations must get here. */
void gen_exchange(struct generator *g)
{
    enum { WORKGROUP_SCOPE = 2, ACQUIRE_RELEASE_UNIFORM_WORKGROUP = 0x148 };
    const char *scope = gen_number(g, g->uint, WORKGROUP_SCOPE).id;
    const char *semantics = gen_number(g, g->uint, ACQUIRE_RELEASE_UNIFORM_WORKGROUP).id;
    struct place place;

    while (!gen_find_place(g, g->uint, true, 0, &place) || !g->variables.at[place.variable].slices)
        continue;
    if (chance(g, 70))
        gen_store(g, place, expression(g, g->uint));

    struct value neighbor =
        gen_binary(g, "BitwiseXor", gen_invocation(g), gen_number(g, g->uint, 1));
    place.slice = neighbor.id;
    gen_emit(g, "OpControlBarrier %s %s %s", scope, scope, semantics);
    struct value value = gen_load(g, place);
    gen_emit(g, "OpControlBarrier %s %s %s", scope, scope, semantics);
    gen_assign(g, value);
    place.slice = NULL;
    if (chance(g, 50))
        gen_store(g, place, gen_combine(g, value, gen_expression(g, g->uint, 0)));
}

static bool exchange(struct generator *g)
{
    if (g->invocation_count == 1 || !is_main(g) || g->context.depth > 0)
        return false;
    if (chance(g, 50))
        gen_barrier_loop(g);
    else
        gen_exchange(g);
    return true;
}

static bool loop(struct generator *g)
{
    return can_nest(g) && gen_loop(g);
}

static bool array_loops(struct generator *g)
{
    return can_nest(g) && gen_array_loops(g);
}

/* A form returns false where it does not apply. The first two are in every program. */
static const struct {
    bool (*make)(struct generator *g);
    uint32_t weight, loop_rich_weight;
} forms[] = {
    {assignment, 25, 8}, {declaration, 10, 3}, {table, 1, 0},
    {revisit, 6, 1},     {swap, 2, 1},         {copy, 4, 1},
    {atomic, 3, 1},      {observation, 8, 2},  {store_through_choice, 10, 2},
    {call, 10, 2},       {gen_jump, 12, 2},    {selection, 12, 2},
    {multiway, 8, 1},    {loop, 10, 4},        {partly_defined, 1, 0},
    {exchange, 20, 10},  {array_loops, 1, 25}, {rare_discard, 8, 1},
};

void gen_choose_statement_weights(struct generator *g)
{
    for (uint32_t n = 0; n < COUNT_OF(forms); n++)
        g->statement_weights[n] = g->request.loop_rich ? forms[n].loop_rich_weight
                                  : n < 2              ? forms[n].weight
                                                       : forms[n].weight * below(g, 3);
}

void gen_statements(struct generator *g, uint32_t most)
{
    /* Even without fuel a nested list gets one plain statement. */
    if (most && !g->fuel && g->block && !assignment(g))
        declaration(g);
    for (; most && g->fuel && g->block; most--) {
        g->fuel--;
        gen_debug_line(g);
        while (!forms[gen_weighted(g, g->statement_weights, COUNT_OF(forms))].make(g))
            continue;
    }
}
