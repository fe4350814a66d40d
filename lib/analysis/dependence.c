/* dependence.c: the subscript tests.
 *
 * Each pair of subscripts is an equation in the rounds i and j of the two accesses:
 *
 *     a i - b j + (the rounds of inner loops) = c
 *
 * With neither round it is a ZIV test; with one, or with a = b or a = -b, an SIV test (weak-zero,
 * strong, weak-crossing); otherwise the GCD test and Banerjee's bounds apply. What one subscript
 * fixes is put into the others, so coupled subscripts are solved together. An equation holds only
 * modulo the index's width, and is not used unless its two sides cannot differ by that much.
 */
#include "analysis/dependence.h"

#include "analysis/effects.h"
#include "ir/constants.h"

/* Larger numbers are not worked with, so that no sum of a few products can overflow. */
#define MOST_ROUNDS (UINT64_C(1) << 32)
#define MOST_SCALE (INT64_C(1) << 24)
#define MOST_OFFSET (INT64_C(1) << 40)

/* The exits of an inner loop are searched again for each subscript. */
enum { MOST_EXITS = 16 };

static int64_t absolute(int64_t number)
{
    return number < 0 ? -number : number;
}

static int64_t least_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t most_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static uint64_t gcd(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;

        a = b;
        b = rest;
    }
    return a;
}

static bool is_within(int64_t number, int64_t limit)
{
    return number >= -limit && number <= limit;
}

/* Accesses */

struct finder {
    struct alias *alias;
    const struct loop_tree *tree;
    const struct loop *loop;
    struct trip_count trips;
};

static struct trip_count bounded_trips(const struct ir *ir, const struct loop *loop)
{
    struct trip_count trips;

    if (!loop->entry || !loop->latch || loop_exit_count(ir, loop) > MOST_EXITS ||
        !trip_count_of(ir, loop, &trips) || trips.most > MOST_ROUNDS)
        trips = (struct trip_count){.most = UNKNOWN_ROUNDS};
    return trips;
}

/* What follows a loop's test does not run in the round in which it fails. */
static uint64_t last_round_of(const struct ir *ir, const struct loop *loop,
                              const struct trip_count *trips, uint32_t label)
{
    if (trips->most == UNKNOWN_ROUNDS || !trips->most)
        return trips->most;
    return trips->most - follows_test(ir, loop, trips, label);
}

static struct subscript subscript_of(const struct finder *f, uint32_t index, uint32_t label)
{
    const struct ir *ir = f->alias->ir;
    struct subscript subscript = {.rest = affine_of(ir, index)};

    subscript.step = affine_take_step(&subscript.rest, f->loop->header);
    for (uint32_t i = subscript.rest.count; i-- > 0;) {
        struct affine_term term = subscript.rest.terms[i];

        if (term.symbol || !loop_defines(ir, f->loop, term.header))
            continue;
        const struct loop *inner = f->tree->innermost[ir_block(ir, term.header)->order];
        struct trip_count trips = bounded_trips(ir, inner);
        uint64_t last = last_round_of(ir, inner, &trips, label);
        if (last == UNKNOWN_ROUNDS || !is_within(term.scale, MOST_SCALE))
            return subscript;
        affine_take_step(&subscript.rest, term.header);
        *(term.scale < 0 ? &subscript.least : &subscript.most) += term.scale * (int64_t)last;
        subscript.grain = gcd(subscript.grain, (uint64_t)absolute(term.scale));
    }
    subscript.is_known =
        is_within(subscript.step, MOST_SCALE) && affine_is_invariant(ir, &subscript.rest, f->loop);
    return subscript;
}

static void find_subscripts(const struct finder *f, struct access *access)
{
    struct ir *ir = f->alias->ir;
    uint32_t op = ir_op(ir, access->inst), label = ir_block_of(ir, access->inst);
    struct access_path path;

    if ((op != SpvOpLoad && op != SpvOpStore) || !access_is_plain(ir, access->inst))
        return;
    access_path_of(ir, ir_arg(ir, access->inst, 0), &path);
    if (loop_defines(ir, f->loop, path.base))
        return;
    access->base = path.base;
    access->count = path.count;
    access->descriptor_count = descriptor_depth(ir, path.base);
    access->last_round = last_round_of(ir, f->loop, &f->trips, label);
    access->subscripts = ARENA_NEW(ir->scratch, struct subscript, path.count);
    for (uint32_t i = 0; i < path.count; i++)
        access->subscripts[i] = subscript_of(f, path.indexes[i], label);
}

bool dependence_find_accesses(struct alias *alias, const struct loop_tree *tree,
                              const struct loop *loop, uint32_t most, access_list *accesses)
{
    struct ir *ir = alias->ir;
    struct finder f = {alias, tree, loop, bounded_trips(ir, loop)};

    LOOP_EACH_BLOCK (label, loop) {
        IR_EACH_INST (ir, inst, label) {
            struct access access = {.inst = inst, .footprint = alias_footprint(alias, inst)};

            /* A derivative is the same after demotion, and a subgroup operation may not be. */
            if ((ir_traits(ir, inst) & (OP_CONVERGENT | OP_DERIVATIVE)) == OP_CONVERGENT)
                access.footprint.reads |= alias_activity();
            if (!access.footprint.reads && !access.footprint.writes)
                continue;
            if (accesses->count == most)
                return false;
            find_subscripts(&f, &access);
            VEC_PUSH(ir->scratch, accesses, access);
        }
    }
    return true;
}

/* Equations */

/* a i - b j + inner = c, where `inner` is a multiple of `grain` from `least` to `most`. */
struct equation {
    int64_t a, b, c;
    int64_t least, most;
    uint64_t grain;
};

/* What is known of the rounds in which the accesses meet. */
struct solution {
    struct dependence dependence;
    int64_t low[2], high[2]; /* of i and of j */
};

static bool subtract(const struct subscript *first, const struct subscript *second,
                     struct equation *equation)
{
    struct affine difference = second->rest;
    bool are_numbers = !first->rest.count && !second->rest.count && !first->step && !second->step &&
                       !first->grain && !second->grain;

    if (!first->is_known || !second->is_known ||
        (first->rest.width != second->rest.width && !are_numbers) ||
        !affine_add(&difference, &first->rest, -1) || difference.count)
        return false;
    *equation = (struct equation){first->step,
                                  second->step,
                                  difference.constant,
                                  first->least - second->most,
                                  first->most - second->least,
                                  gcd(first->grain, second->grain)};
    return is_within(equation->c, MOST_OFFSET);
}

/* The least and the most of the left side, at the corners that are given as (i, j). */
static void bound_left_side(const struct equation *e, int64_t (*corners)[2], uint32_t count,
                            int64_t *least, int64_t *most)
{
    *least = INT64_MAX;
    *most = INT64_MIN;
    for (uint32_t k = 0; k < count; k++) {
        int64_t value = e->a * corners[k][0] - e->b * corners[k][1];

        *least = least_of(*least, value + e->least);
        *most = most_of(*most, value + e->most);
    }
}

static bool cannot_wrap(const struct equation *e, const struct access *first,
                        const struct access *second, uint32_t width)
{
    if ((e->a && first->last_round == UNKNOWN_ROUNDS) ||
        (e->b && second->last_round == UNKNOWN_ROUNDS))
        return false;
    int64_t i = e->a ? (int64_t)first->last_round : 0, j = e->b ? (int64_t)second->last_round : 0;
    int64_t limit = (INT64_C(1) << min_u32(width, 62)) - 1, least, most;

    bound_left_side(e, (int64_t[][2]){{0, 0}, {i, 0}, {0, j}, {i, j}}, 4, &least, &most);
    return is_within(least - e->c, limit) && is_within(most - e->c, limit);
}

static uint32_t direction_of(int64_t distance)
{
    return distance > 0 ? RELATION_LESS : distance < 0 ? RELATION_GREATER : RELATION_EQUAL;
}

static void fix_distance(struct solution *s, int64_t distance)
{
    s->dependence.directions &= direction_of(distance);
    s->dependence.has_distance = true;
    s->dependence.distance = distance;
}

static void fix_round(struct solution *s, uint32_t which, int64_t round)
{
    s->low[which] = most_of(s->low[which], round);
    s->high[which] = least_of(s->high[which], round);
}

/* Lets the ranges of the rounds, the distance and the directions narrow each other. */
static void tighten(struct solution *s)
{
    struct dependence *d = &s->dependence;

    if (d->has_distance) {
        s->low[0] = most_of(s->low[0], s->low[1] - d->distance);
        s->high[0] = least_of(s->high[0], s->high[1] - d->distance);
        s->low[1] = s->low[0] + d->distance;
        s->high[1] = s->high[0] + d->distance;
    }
    if (s->low[0] > s->high[0] || s->low[1] > s->high[1])
        d->directions = 0;
    else if (s->low[0] == s->high[0] && s->low[1] == s->high[1])
        fix_distance(s, s->low[1] - s->low[0]);
    if (s->low[0] >= s->high[1])
        d->directions &= ~(uint32_t)RELATION_LESS;
    if (s->high[0] <= s->low[1])
        d->directions &= ~(uint32_t)RELATION_GREATER;
    if (s->low[0] > s->high[1] || s->high[0] < s->low[1])
        d->directions &= ~(uint32_t)RELATION_EQUAL;
}

static bool is_multiple(int64_t number, uint64_t divisor)
{
    return divisor ? (uint64_t)absolute(number) % divisor == 0 : number == 0;
}

/* Banerjee's test: a direction needs c to lie between the extremes of its triangle or diagonal. */
static void test_bounds(struct solution *s, const struct equation *e)
{
    int64_t low = least_of(s->low[0], s->low[1]), high = most_of(s->high[0], s->high[1]);
    int64_t triangles[3][3][2] = {
        {{low, low + 1}, {low, high}, {high - 1, high}},
        {{low, low}, {high, high}, {high, high}},
        {{low + 1, low}, {high, low}, {high, high - 1}},
    };

    for (uint32_t k = 0; k < 3; k++) {
        int64_t least, most;

        bound_left_side(e, triangles[k], 3, &least, &most);
        if (e->c < least || e->c > most)
            s->dependence.directions &= ~(UINT32_C(1) << k);
    }
}

static void solve(struct solution *s, struct equation e)
{
    if (s->dependence.has_distance) {
        e.c += e.b * s->dependence.distance;
        e.a -= e.b;
        e.b = 0;
    }
    if (s->low[0] == s->high[0]) {
        e.c -= e.a * s->low[0];
        e.a = 0;
    }
    if (s->low[1] == s->high[1]) {
        e.c += e.b * s->low[1];
        e.b = 0;
    }
    if (!is_multiple(e.c, gcd(gcd((uint64_t)absolute(e.a), (uint64_t)absolute(e.b)), e.grain))) {
        s->dependence.directions = 0;
        return;
    }
    if (!is_multiple(e.c, gcd((uint64_t)absolute(e.a - e.b), e.grain)))
        s->dependence.directions &= ~(uint32_t)RELATION_EQUAL;
    test_bounds(s, &e);
    if (!e.grain && e.a && e.a == e.b)
        fix_distance(s, -e.c / e.a);
    else if (!e.grain && e.a && !e.b)
        fix_round(s, 0, e.c / e.a);
    else if (!e.grain && e.b && !e.a)
        fix_round(s, 1, -e.c / e.b);
    tighten(s);
}

static int64_t highest_round(const struct access *access)
{
    /* No equation that is used has the round of a loop without a bound in it. */
    return (int64_t)(access->last_round == UNKNOWN_ROUNDS ? 2 * MOST_ROUNDS : access->last_round);
}

struct dependence dependence_between(const struct access *first, const struct access *second)
{
    struct solution s = {.dependence.directions = RELATION_ANY};
    struct equation equations[LONGEST_ACCESS_PATH];
    uint32_t count = 0;

    if (!footprints_conflict(first->footprint, second->footprint))
        return (struct dependence){0};
    if (!first->base || first->base != second->base)
        return s.dependence;
    for (uint32_t i = 0; i < min_u32(first->count, second->count); i++) {
        struct equation *e = &equations[count];
        bool is_known = subtract(&first->subscripts[i], &second->subscripts[i], e);

        /* Two descriptors may be one buffer, at any offset. */
        if (i < first->descriptor_count && (!is_known || e->a || e->b || e->c || e->grain))
            return s.dependence;
        count += is_known && cannot_wrap(e, first, second, first->subscripts[i].rest.width);
    }
    s.high[0] = highest_round(first);
    s.high[1] = highest_round(second);
    /* The second time round, each equation has what all the others fixed. */
    for (uint32_t i = 0; i < 2 * count && s.dependence.directions; i++)
        solve(&s, equations[i % count]);
    return s.dependence.directions ? s.dependence : (struct dependence){0};
}
