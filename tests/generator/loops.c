/* loops.c: the generator's loops. Each has a counter that nothing else writes, and so ends. */
#include "generator/generator.h"

enum { MAX_WEIGHT = 200, MAX_ARRAYS = 64 };

enum loop_shape {
    TEST_AFTER_HEADER, /* as front ends write `for` */
    TEST_IN_HEADER,
    TEST_BY_BREAK,
    TEST_AT_END,
    ONE_BLOCK,
};

/* Adjacent loops with one plan can be fused. */
struct plan {
    enum loop_shape shape;
    struct type *type;
    int32_t start, step;
    uint32_t trips; /* the most */
    bool wraps;     /* the counter passes the end of its type */
    const char *relation;
    struct value bound;
    const char *control;
    bool plain; /* no second condition, no jumps, and nothing but counting in the continue block */
    void (*body)(struct generator *g, const struct plan *plan);
    struct value invariant; /* a condition from before the loop */
};

struct header {
    const char *label;
    struct edge entry;
    uint32_t variable_count;
    uint32_t *phi_lines; /* by variable; 0 for one that the loop may not write */
    const char **phis;
    bool *was_read_only;
};

static void choose_bound(struct generator *g, struct plan *plan)
{
    int32_t end = plan->start + plan->step * (int32_t)plan->trips;
    const char *sign = plan->type->is_signed ? "S" : "U";
    const char *direction = plan->step > 0 ? "LessThan" : "GreaterThan";
    bool inclusive = plan->trips > 0 && chance(g, 25);

    plan->relation = arena_printf(g->arena, "%s%s%s", sign, direction, inclusive ? "Equal" : "");
    if (plan->wraps || chance(g, 12)) {
        plan->relation = "INotEqual";
    } else if (inclusive) {
        end -= plan->step;
    } else if (plan->step > 0 && plan->trips > 0 && plan->start >= 0 && plan->type->width == 32 &&
               chance(g, 25)) {
        struct value limit = gen_convert(g, gen_expression(g, g->uint, 1), plan->type);

        plan->bound = gen_op(g, plan->type, "ExtInst", "%%glsl UMin %s %s", limit.id,
                             gen_number(g, plan->type, end).id);
        return;
    } else if (plan->step > 1 && plan->trips > 0) {
        end -= (int32_t)below(g, (uint32_t)plan->step);
    }
    plan->bound = gen_number(g, plan->type, end);
}

static struct plan make_plan(struct generator *g, uint32_t trips, bool usual)
{
    static const uint32_t shapes[] = {10, 3, 2, 4, 2}, usual_shapes[] = {16, 3, 1, 1, 0};
    static const char *const controls[] = {"None",   "None",   "None",      "None",
                                           "Unroll", "Unroll", "DontUnroll"};
    struct plan plan = {.type = PICK_FROM(g, g->scalars), .step = 1, .trips = trips};

    plan.shape = gen_weighted(g, usual ? usual_shapes : shapes, COUNT_OF(shapes));
    plan.control = PICK(g, controls);
    if (plan.type->kind != INTEGER || usual)
        plan.type = chance(g, 70) ? g->sint : g->uint;
    if (plan.shape >= TEST_AT_END && trips == 0)
        plan.trips = 1;
    if (chance(g, usual ? 10 : 25))
        plan.step = (int32_t)between(g, 2, 3);
    if (chance(g, 30))
        plan.start = (int32_t)below(g, 4) - (plan.type->is_signed && !usual ? 2 : 0);
    if (chance(g, usual ? 12 : 25)) {
        plan.start += plan.step * (int32_t)plan.trips;
        plan.step = -plan.step;
    } else if (!plan.type->is_signed && !usual && chance(g, 15)) {
        plan.wraps = true;
        plan.start = -2;
    }
    choose_bound(g, &plan);
    return plan;
}

/* Starts the header with a phi, not yet written, for the counter and some other variables. */
static struct header open_header(struct generator *g, uint32_t counter)
{
    struct join join = gen_join(g);
    uint32_t count = g->variables.count;

    gen_branch(g, &join);
    gen_label(g, join.label);

    struct header header = {join.label,
                            join.edges.at[0],
                            count,
                            ARENA_ZERO(g->arena, uint32_t, count),
                            ARENA_NEW(g->arena, const char *, count),
                            ARENA_NEW(g->arena, bool, count)};
    for (uint32_t n = 0; n < count; n++) {
        struct variable *variable = &g->variables.at[n];

        header.was_read_only[n] = variable->read_only;
        if (variable->storage)
            continue;
        if (n != counter && (variable->read_only || variable->hidden || chance(g, 30))) {
            variable->read_only = true;
            continue;
        }
        variable->id = header.phis[n] = gen_id(g, "phi");
        header.phi_lines[n] = g->lines.count;
        VEC_PUSH(g->arena, &g->lines, "");
    }
    return header;
}

static void close_header(struct generator *g, const struct header *header, struct edge back)
{
    for (uint32_t n = 0; n < header->variable_count; n++) {
        g->variables.at[n].read_only = header->was_read_only[n];
        if (header->phi_lines[n])
            g->lines.at[header->phi_lines[n]] = arena_printf(
                g->arena, "%s = OpPhi %s %s %s %s %s", header->phis[n], g->variables.at[n].type->id,
                header->entry.values[n], header->entry.from, back.values[n], back.from);
    }
}

struct loop {
    const struct plan *plan;
    struct place counter;
    struct join back, next, merge; /* the header again, the continue target, and the way out */
};

static struct value test(struct generator *g, const struct loop *loop, bool flat)
{
    const struct plan *plan = loop->plan;
    struct value condition =
        gen_compare(g, plan->relation, gen_load(g, loop->counter), plan->bound);

    if (!plan->plain && chance(g, 15)) {
        g->context.flat = flat;
        condition = gen_binary(g, "LogicalAnd", condition, gen_expression(g, g->boolean, 2));
        g->context.flat = false;
    }
    return condition;
}

static void emit_merge(struct generator *g, const struct loop *loop)
{
    gen_emit(g, "OpLoopMerge %s %s %s", loop->merge.label,
             loop->plan->shape == ONE_BLOCK ? loop->back.label : loop->next.label,
             loop->plan->control);
}

static void stay_or_leave(struct generator *g, struct loop *loop, struct join *stay, bool is_header)
{
    struct value condition = test(g, loop, is_header);
    bool negated = chance(g, 15);

    if (negated)
        condition = gen_unary(g, g->boolean, "LogicalNot", condition);
    if (is_header)
        emit_merge(g, loop);
    gen_branch_if(g, condition, negated ? &loop->merge : stay, negated ? stay : &loop->merge);
}

static void enter_body(struct generator *g, struct loop *loop)
{
    enum loop_shape shape = loop->plan->shape;

    if (shape != TEST_IN_HEADER && shape != ONE_BLOCK) {
        struct join first = gen_join(g);

        emit_merge(g, loop);
        gen_branch(g, &first);
        gen_enter(g, &first);
    }
    if (shape == TEST_AFTER_HEADER || shape == TEST_IN_HEADER) {
        struct join body = gen_join(g);

        stay_or_leave(g, loop, &body, shape == TEST_IN_HEADER);
        gen_enter(g, &body);
    } else if (shape == TEST_BY_BREAK) {
        struct selection selection = gen_if(g, test(g, loop, false), true);

        gen_else(g, &selection);
        gen_branch(g, &loop->merge);
        gen_end_if(g, &selection);
    }
}

static void count_and_repeat(struct generator *g, struct loop *loop)
{
    const struct plan *plan = loop->plan;
    bool subtract = plan->step < 0 && chance(g, 70);
    struct value step = gen_number(g, plan->type, subtract ? -plan->step : plan->step);

    g->context = (struct context){.no_exit = true,
                                  .in_continue = true,
                                  .flat = plan->shape == ONE_BLOCK,
                                  .depth = g->context.depth,
                                  .weight = g->context.weight};
    struct scope scope = gen_open(g);
    if (!plan->plain && chance(g, 25))
        gen_statements(g, 1);
    g->variables.at[loop->counter.variable].is_counter = false;
    gen_store(g, loop->counter,
              gen_binary(g, subtract ? "ISub" : "IAdd", gen_load(g, loop->counter), step));
    if (plan->shape >= TEST_AT_END)
        stay_or_leave(g, loop, &loop->back, plan->shape == ONE_BLOCK);
    else
        gen_branch(g, &loop->back);
    gen_close(g, scope);
}

static void run_body(struct generator *g, struct loop *loop)
{
    const struct plan *plan = loop->plan;
    struct variable *counter = &g->variables.at[loop->counter.variable];
    int32_t last = plan->start + plan->step * ((int32_t)plan->trips - (plan->trips > 0));

    counter->is_counter = !plan->wraps && plan->type->width == 32;
    counter->least = plan->step > 0 ? plan->start : last;
    counter->most = plan->step > 0 ? last : plan->start;
    g->context.flat = plan->shape == ONE_BLOCK;
    g->context.no_exit |= plan->plain;
    g->context.loop_merge = plan->plain ? NULL : &loop->merge;
    g->context.loop_continue = plan->plain ? NULL : &loop->next;

    struct scope scope = gen_open(g);
    plan->body(g, plan);
    if (plan->shape != ONE_BLOCK)
        gen_branch(g, &loop->next);
    gen_close(g, scope);
}

static void write_loop(struct generator *g, const struct plan *plan)
{
    struct context outer = g->context;
    uint32_t counter = gen_local(g, plan->type, false, NULL), value_count = g->values.count;
    struct loop loop = {.plan = plan, .counter = gen_whole(g, counter)};

    gen_store(g, loop.counter, gen_number(g, plan->type, plan->start));
    g->variables.at[counter].hidden = false;
    g->variables.at[counter].read_only = true;

    struct header header = open_header(g, counter);
    loop.back = (struct join){header.label, header.variable_count, {0}};
    loop.next = gen_join(g);
    loop.merge = gen_join(g);
    g->context.weight *= plan->trips + 1;
    g->context.switch_merge = NULL;
    enter_body(g, &loop);
    run_body(g, &loop);

    if (plan->shape != ONE_BLOCK && loop.next.edges.count == 0) {
        gen_label(g, loop.next.label);
        gen_terminate(g, "OpBranch %s", header.label);
        close_header(g, &header, (struct edge){loop.next.label, header.entry.values});
    } else {
        if (plan->shape != ONE_BLOCK)
            gen_enter(g, &loop.next);
        count_and_repeat(g, &loop);
        close_header(g, &header, loop.back.edges.at[0]);
    }
    g->context = outer;
    g->values.count = value_count;
    gen_enter(g, &loop.merge);
    g->variables.at[counter].is_counter = false;
    if (chance(g, plan->plain ? 90 : 60))
        g->variables.count = counter;
}

static void any_body(struct generator *g, const struct plan *plan)
{
    (void)plan;
    gen_nested_statements(g);
}

bool gen_loop(struct generator *g)
{
    uint32_t trips = chance(g, 10) ? below(g, 2) : between(g, 2, 5);

    if (g->context.weight * (trips + 1) > MAX_WEIGHT)
        return false;

    struct plan plan = make_plan(g, trips, false);
    plan.body = any_body;
    write_loop(g, &plan);
    return true;
}

static uint32_t pick_counter(struct generator *g, uint32_t end)
{
    uint32_t chosen = NO_VARIABLE;

    for (uint32_t n = 0; n < end; n++)
        if (g->variables.at[n].is_counter && (chosen == NO_VARIABLE || chance(g, 85)))
            chosen = n;
    return chosen;
}

struct term {
    uint32_t counter;
    int32_t scale;
};

/* Adds the term's range to the given one. */
static void add_range(const struct generator *g, struct term term, int32_t *least, int32_t *most)
{
    const struct variable *counter = &g->variables.at[term.counter];

    *least += term.scale * (term.scale > 0 ? counter->least : counter->most);
    *most += term.scale * (term.scale > 0 ? counter->most : counter->least);
}

static struct value term_value(struct generator *g, struct term term)
{
    struct value counter = gen_load(g, gen_whole(g, term.counter));

    if (term.scale == 1)
        return counter;
    return gen_binary(g, "IMul", counter, gen_number(g, counter.type, term.scale));
}

struct value gen_subscript(struct generator *g, uint32_t count)
{
    static const int32_t scales[] = {1, 1, 1, 1, 1, 1, 2, 2, 3, -1};
    struct term terms[2] = {{pick_counter(g, g->variables.count), 1}, {NO_VARIABLE, 1}};
    int32_t least = 0, most = 0;

    if (terms[0].counter == NO_VARIABLE)
        return (struct value){0};
    terms[0].scale = PICK(g, scales);
    add_range(g, terms[0], &least, &most);
    if (chance(g, 40))
        terms[1].counter = pick_counter(g, terms[0].counter);
    if (terms[1].counter != NO_VARIABLE) {
        terms[1].scale = chance(g, 50) ? most - least + 1 : PICK(g, scales);
        add_range(g, terms[1], &least, &most);
    }
    if (most - least >= (int32_t)count)
        return (struct value){0};

    uint32_t slack = count - (uint32_t)(most - least);
    int32_t offset = (int32_t)below(g, slack > 3 && chance(g, 80) ? 3 : slack) - least;
    if (least >= 0 && most < (int32_t)count && chance(g, 40))
        offset = 0;

    struct value index = term_value(g, terms[0]);
    if (terms[1].counter != NO_VARIABLE)
        index = gen_binary(g, "IAdd", index, term_value(g, terms[1]));
    if (offset == 0)
        return index;
    return gen_binary(g, offset > 0 ? "IAdd" : "ISub", index,
                      gen_number(g, index.type, offset > 0 ? offset : -offset));
}

static bool is_long_array(const struct type *type)
{
    return type->kind == ARRAY && type->count >= 8;
}

/* An element of one of the long arrays in reach, of which a buffer always has some. */
static struct place element(struct generator *g, bool to_write)
{
    struct {
        uint32_t variable, member;
    } arrays[MAX_ARRAYS];
    uint32_t count = 0;

    for (uint32_t n = 0; n < g->variables.count; n++) {
        const struct variable *variable = &g->variables.at[n];
        const struct type *type = variable->type;

        if (variable->hidden || !variable->storage || (to_write && variable->read_only))
            continue;
        for (uint32_t k = 0; k < (type->kind == STRUCT ? type->count : 1); k++)
            if (count < MAX_ARRAYS && is_long_array(type->kind == STRUCT ? type->parts[k] : type)) {
                arrays[count].variable = n;
                arrays[count++].member = k;
            }
    }
    uint32_t chosen = below(g, count);
    struct place place = gen_whole(g, arrays[chosen].variable);
    if (place.type->kind == STRUCT)
        place = gen_part(g, place, arrays[chosen].member);
    while (place.type->count) {
        struct value index = {0};

        for (uint32_t tries = 0; tries < 3 && !index.id && place.type->kind == ARRAY; tries++)
            index = gen_subscript(g, place.type->count);
        place = index.id && chance(g, 92) ? gen_part_at(place, index)
                                          : gen_part(g, place, below(g, place.type->count));
    }
    return place;
}

static struct value operand(struct generator *g, struct type *type)
{
    uint32_t draw = below(g, 100), counter = pick_counter(g, g->variables.count);

    if (draw < 55)
        return gen_convert(g, gen_load(g, element(g, false)), type);
    if (draw < 70)
        return gen_convert(g, term_value(g, (struct term){counter, (int32_t)between(g, 1, 8)}),
                           type);
    return draw < 85 ? gen_constant(g, type) : gen_expression(g, type, 1);
}

/* Writes an array's element, or adds to a scalar. */
static void update(struct generator *g)
{
    struct place place;
    bool reduces =
        chance(g, 25) && gen_find_place(g, chance(g, 50) ? g->sint : g->uint, true, 0, &place);

    if (!reduces)
        place = element(g, true);

    struct value value = reduces || chance(g, 25) ? gen_load(g, place) : operand(g, place.type);
    for (uint32_t n = between(g, 1, 2); n > 0; n--)
        value = gen_combine(g, value, operand(g, place.type));
    gen_store(g, place, value);
}

/* Sometimes the first arm is alone in using a value from before the branch, which can sink. */
static void update_if(struct generator *g, struct value condition)
{
    bool has_else = chance(g, 50);
    struct value early = {0};

    if (chance(g, 25))
        early = term_value(g, (struct term){pick_counter(g, g->variables.count), 5});
    struct selection selection = gen_if(g, condition, has_else);

    if (early.id) {
        struct place place = element(g, true);

        gen_store(g, place, gen_convert(g, early, place.type));
    }
    update(g);
    if (has_else) {
        gen_else(g, &selection);
        update(g);
    }
    gen_end_if(g, &selection);
}

/* True only in the first or the last rounds, which can be peeled. */
static struct value near_an_end(struct generator *g)
{
    static const char *const relations[] = {"SLessThan", "SGreaterThan", "IEqual",
                                            "SGreaterThanEqual"};
    uint32_t n = pick_counter(g, g->variables.count);
    struct value counter = gen_load(g, gen_whole(g, n));
    int32_t distance = (int32_t)below(g, 3);
    int32_t limit =
        chance(g, 50) ? g->variables.at[n].least + distance : g->variables.at[n].most - distance;

    return gen_compare(g, PICK(g, relations), counter, gen_number(g, counter.type, limit));
}

static void array_body(struct generator *g, const struct plan *plan)
{
    for (uint32_t n = between(g, 1, 4); n > 0 && g->block; n--) {
        uint32_t draw = below(g, 100);

        gen_debug_line(g);
        if (draw < 8)
            update_if(g, near_an_end(g));
        else if (draw < 16)
            update_if(g, plan->invariant);
        else if (draw < 24 && !plan->plain)
            gen_statements(g, 1);
        else if (!(draw < 40 && !plan->plain && gen_jump(g)) && !(draw > 92 && gen_array_loops(g)))
            update(g);
    }
}

bool gen_array_loops(struct generator *g)
{
    uint32_t trips = between(g, 2, g->context.weight > 1 ? 4 : 8);

    if (g->context.weight * (trips + 1) > MAX_WEIGHT)
        return false;

    struct plan plan = make_plan(g, trips, true);
    plan.body = array_body;
    plan.plain = chance(g, 75);
    plan.invariant = gen_expression(g, g->boolean, 1);
    for (uint32_t n = between(g, 1, 3); n > 0 && g->block; n--) {
        write_loop(g, &plan);
        g->fuel -= g->fuel > 0;
    }
    return true;
}

static void barrier_body(struct generator *g, const struct plan *plan)
{
    if (chance(g, 50))
        array_body(g, plan);
    gen_exchange(g);
    array_body(g, plan);
}

void gen_barrier_loop(struct generator *g)
{
    struct plan plan = {.type = g->sint,
                        .step = 1,
                        .trips = between(g, 2, 4),
                        .relation = "SLessThan",
                        .plain = true,
                        .body = barrier_body};

    plan.control = chance(g, 30) ? "Unroll" : "None";
    plan.bound = gen_number(g, g->sint, plan.trips);
    plan.invariant = gen_expression(g, g->boolean, 1);
    write_loop(g, &plan);
}
