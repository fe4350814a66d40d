/* induction.c: finds affine expressions by a bounded walk of sums and products, and solves the
 * tests of loops for their trip counts.
 *
 * An induction variable is a header's phi to which each round adds something invariant.
 */
#include "analysis/induction.h"

#include "ir/constants.h"
#include "ir/types.h"

/* Bounds on the instructions that one sum may span, and on the phis that are opened. */
enum { MOST_STEPS = 32, MOST_PHIS = 8 };

static uint64_t mask_of(uint32_t width)
{
    return UINT64_MAX >> (64 - width);
}

static int64_t sign_extend(uint64_t bits, uint32_t width)
{
    uint64_t mask = mask_of(width);

    return bits >> (width - 1) & 1 ? -(int64_t)(~bits & mask) - 1 : (int64_t)(bits & mask);
}

static uint64_t magnitude(int64_t number)
{
    return number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
}

/* Expressions */

static bool add_term(struct affine *sum, uint32_t symbol, uint32_t header, uint64_t scale)
{
    uint32_t at = 0;

    if (!symbol && !header) {
        sum->constant = sign_extend((uint64_t)sum->constant + scale, sum->width);
        return true;
    }
    while (at < sum->count && (sum->terms[at].symbol != symbol || sum->terms[at].header != header))
        at++;
    if (at == MOST_AFFINE_TERMS)
        return false;
    if (at == sum->count)
        sum->terms[sum->count++] = (struct affine_term){symbol, header, 0};
    sum->terms[at].scale = sign_extend((uint64_t)sum->terms[at].scale + scale, sum->width);
    if (!sum->terms[at].scale)
        sum->terms[at] = sum->terms[--sum->count];
    return true;
}

/* With a header, `other` has no rounds in it, and is multiplied by that loop's. */
static bool add_scaled(struct affine *sum, const struct affine *other, int64_t scale,
                       uint32_t header)
{
    for (uint32_t i = 0; i < other->count; i++) {
        struct affine_term term = other->terms[i];

        if (!add_term(sum, term.symbol, header ? header : term.header,
                      (uint64_t)term.scale * (uint64_t)scale))
            return false;
    }
    return add_term(sum, 0, header, (uint64_t)other->constant * (uint64_t)scale);
}

bool affine_add(struct affine *sum, const struct affine *other, int64_t scale)
{
    return add_scaled(sum, other, scale, 0);
}

static int64_t take_term(struct affine *affine, uint32_t symbol, uint32_t header)
{
    for (uint32_t i = 0; i < affine->count; i++) {
        struct affine_term term = affine->terms[i];

        if (term.symbol == symbol && term.header == header) {
            affine->terms[i] = affine->terms[--affine->count];
            return term.scale;
        }
    }
    return 0;
}

int64_t affine_take_step(struct affine *affine, uint32_t header)
{
    return take_term(affine, 0, header);
}

bool affine_equal(const struct affine *a, const struct affine *b)
{
    struct affine difference = *a;

    return a->width == b->width && affine_add(&difference, b, -1) && !difference.count &&
           !difference.constant;
}

bool affine_is_invariant(const struct ir *ir, const struct affine *affine, const struct loop *loop)
{
    for (uint32_t i = 0; i < affine->count; i++)
        if (loop_defines(ir, loop, affine->terms[i].symbol) ||
            loop_defines(ir, loop, affine->terms[i].header))
            return false;
    return true;
}

uint64_t affine_at(const struct affine *start, int64_t step, uint64_t round)
{
    return ((uint64_t)start->constant + (uint64_t)step * round) & mask_of(start->width);
}

struct addend {
    uint32_t value;
    uint64_t scale;
};

/* Writes the one or two addends that a value is the sum of, and returns how many; or 0. */
static uint32_t take_apart(const struct ir *ir, struct addend whole, struct addend *parts)
{
    uint32_t op = ir_op(ir, whole.value), count = ir_count(ir, whole.value);
    uint32_t a = count > 0 ? ir_arg(ir, whole.value, 0) : 0;
    uint32_t b = count > 1 ? ir_arg(ir, whole.value, 1) : 0;

    parts[0] = (struct addend){a, whole.scale};
    switch (op) {
    case SpvOpIAdd:
    case SpvOpISub:
        parts[1] = (struct addend){b, op == SpvOpIAdd ? whole.scale : 0 - whole.scale};
        return 2;
    case SpvOpSNegate:
        parts[0].scale = 0 - whole.scale;
        return 1;
    case SpvOpBitcast:
    case SpvOpCopyObject:
        return ir_op(ir, ir_type(ir, a)) == SpvOpTypeInt;
    case SpvOpIMul:
        if (constant_is_scalar(ir, a)) {
            parts[0].value = b;
            b = a;
        }
        if (!constant_is_scalar(ir, b))
            return 0;
        parts[0].scale *= constant_bits(ir, b);
        return 1;
    case SpvOpShiftLeftLogical:
        if (constant_index(ir, b) >= type_width(ir, ir_type(ir, a)))
            return 0;
        parts[0].scale <<= constant_index(ir, b);
        return 1;
    default:
        return 0;
    }
}

static struct affine symbol_of(const struct ir *ir, uint32_t value)
{
    return (struct affine){type_width(ir, ir_type(ir, value)), 1, 0, {{value, 0, 1}}};
}

/* Phis are symbols here. */
static struct affine sum_of(const struct ir *ir, uint32_t value)
{
    struct affine sum = {.width = type_width(ir, ir_type(ir, value))};
    struct addend stack[MOST_STEPS + 2];

    stack[0] = (struct addend){value, 1};
    for (uint32_t count = 1, steps = 0; count; steps++) {
        struct addend next = stack[--count];
        uint32_t parts = steps < MOST_STEPS ? take_apart(ir, next, stack + count) : 0;

        if (parts)
            count += parts;
        else if (constant_is_scalar(ir, next.value))
            add_term(&sum, 0, 0, next.scale * constant_bits(ir, next.value));
        else if (ir_op(ir, next.value) == SpvOpUndef || !add_term(&sum, next.value, 0, next.scale))
            return symbol_of(ir, value);
    }
    return sum;
}

/* If a symbol is an induction variable, puts its start and its step in its place. */
static bool open_phi(const struct ir *ir, struct affine *affine, uint32_t phi)
{
    if (ir_op(ir, phi) != SpvOpPhi || ir_count(ir, phi) != 4)
        return false;
    uint32_t header = ir_block_of(ir, phi);
    const struct ir_block *block = ir_block(ir, header);
    if (block->construct != CONSTRUCT_LOOP || ir_block(ir, block->preds[1])->order < block->order)
        return false;

    struct affine step = sum_of(ir, cfg_phi_input(ir, phi, block->preds[1]));
    if (take_term(&step, phi, 0) != 1)
        return false;
    /* What dominates the latch is either in the loop, or before its header. */
    for (uint32_t i = 0; i < step.count; i++)
        if (ir_is_local(ir, step.terms[i].symbol) &&
            ir_block(ir, ir_block_of(ir, step.terms[i].symbol))->order >= block->order)
            return false;

    struct affine start = sum_of(ir, cfg_phi_input(ir, phi, block->preds[0])), opened = *affine;
    int64_t scale = take_term(&opened, phi, 0);
    if (!affine_add(&opened, &start, scale) || !add_scaled(&opened, &step, scale, header))
        return false;
    *affine = opened;
    return true;
}

struct affine affine_of(const struct ir *ir, uint32_t value)
{
    struct affine affine = sum_of(ir, value);

    for (uint32_t i = 0, opened = 0; i < affine.count && opened < MOST_PHIS;) {
        if (!affine.terms[i].header && open_phi(ir, &affine, affine.terms[i].symbol)) {
            opened++;
            i = 0;
        } else {
            i++;
        }
    }
    return affine;
}

/* Conditions */

static uint32_t relations_of(uint32_t op)
{
    switch (op) {
    case SpvOpIEqual:
        return RELATION_EQUAL;
    case SpvOpINotEqual:
        return RELATION_LESS | RELATION_GREATER;
    case SpvOpULessThan:
    case SpvOpSLessThan:
        return RELATION_LESS;
    case SpvOpULessThanEqual:
    case SpvOpSLessThanEqual:
        return RELATION_LESS | RELATION_EQUAL;
    case SpvOpUGreaterThan:
    case SpvOpSGreaterThan:
        return RELATION_GREATER;
    case SpvOpUGreaterThanEqual:
    case SpvOpSGreaterThanEqual:
        return RELATION_GREATER | RELATION_EQUAL;
    default:
        return 0;
    }
}

/* Whether the relations tell less from greater. */
static bool is_ordering(uint32_t relations)
{
    return !(relations & RELATION_LESS) != !(relations & RELATION_GREATER);
}

bool counting_of(const struct ir *ir, const struct loop *loop, uint32_t condition,
                 struct counting *counting)
{
    bool negated = ir_op(ir, condition) == SpvOpLogicalNot;
    uint32_t comparison = negated ? ir_arg(ir, condition, 0) : condition;
    uint32_t op = ir_op(ir, comparison), relations = relations_of(op);

    if (!relations)
        return false;
    struct affine left = affine_of(ir, ir_arg(ir, comparison, 0));
    struct affine right = affine_of(ir, ir_arg(ir, comparison, 1));
    bool swapped = affine_is_invariant(ir, &left, loop);

    if (swapped && is_ordering(relations))
        relations ^= RELATION_LESS | RELATION_GREATER;
    *counting = (struct counting){
        .relations = negated ? relations ^ RELATION_ANY : relations,
        .is_signed = op == SpvOpSLessThan || op == SpvOpSLessThanEqual || op == SpvOpSGreaterThan ||
                     op == SpvOpSGreaterThanEqual,
        .start = swapped ? right : left,
        .bound = swapped ? left : right,
    };
    counting->step = affine_take_step(&counting->start, loop->header);
    return counting->step && affine_is_invariant(ir, &counting->start, loop) &&
           affine_is_invariant(ir, &counting->bound, loop);
}

/* A number as an unsigned one of the same rank, in an order in which the counter rises. */
static uint64_t rank_of(const struct counting *counting, int64_t number)
{
    uint64_t mask = mask_of(counting->start.width);
    uint64_t rank = (uint64_t)number ^ (counting->is_signed ? mask / 2 + 1 : 0);

    return (counting->step < 0 ? ~rank : rank) & mask;
}

/* The relations in that order. */
static uint32_t rising_relations(const struct counting *counting)
{
    return counting->step < 0 && is_ordering(counting->relations)
               ? counting->relations ^ (RELATION_LESS | RELATION_GREATER)
               : counting->relations;
}

bool counting_is_monotonic(const struct counting *counting, uint64_t last)
{
    uint64_t mask = mask_of(counting->start.width);

    /* For an equality it matters only that no value comes twice. */
    if (!is_ordering(counting->relations))
        return last <= mask / magnitude(counting->step);
    return !counting->start.count &&
           last <= (mask - rank_of(counting, counting->start.constant)) / magnitude(counting->step);
}

uint64_t counting_first_failure(const struct counting *counting)
{
    if (counting->start.count || counting->bound.count)
        return UNKNOWN_ROUNDS;
    uint64_t start = rank_of(counting, counting->start.constant);
    uint64_t bound = rank_of(counting, counting->bound.constant);
    uint64_t distance = (bound - start) & mask_of(counting->start.width);
    uint64_t step = magnitude(counting->step), rounds;
    uint32_t relations = rising_relations(counting);

    if (!(relations & (start < bound    ? RELATION_LESS
                       : start == bound ? RELATION_EQUAL
                                        : RELATION_GREATER)))
        return 0;
    switch (relations) {
    case RELATION_EQUAL:
        return 1;
    case RELATION_LESS | RELATION_GREATER:
        return distance % step ? UNKNOWN_ROUNDS : distance / step;
    case RELATION_LESS:
        rounds = (distance - 1) / step + 1;
        break;
    case RELATION_LESS | RELATION_EQUAL:
        rounds = distance / step + 1;
        break;
    default:
        return UNKNOWN_ROUNDS;
    }
    return rounds && counting_is_monotonic(counting, rounds) ? rounds : UNKNOWN_ROUNDS;
}

/* Trip counts */

/* A counter that goes one at a time cannot miss a bound that it must stay short of. */
static uint64_t most_passes(const struct counting *passes)
{
    uint64_t mask = mask_of(passes->start.width);
    uint32_t relations = rising_relations(passes);

    if (magnitude(passes->step) != 1 || relations & RELATION_EQUAL || !(relations & RELATION_LESS))
        return UNKNOWN_ROUNDS;
    return passes->start.count || !is_ordering(relations)
               ? mask
               : mask - rank_of(passes, passes->start.constant);
}

/* The exit may be taken from a block of its own, as in "if (i >= n) break". */
static bool find_test(const struct ir *ir, const struct loop *loop, uint32_t exit,
                      struct trip_count *trips)
{
    const struct ir_block *block = ir_block(ir, exit);
    bool is_direct = !cfg_jump_target(ir, exit);

    if (!is_direct && block->pred_count != 1)
        return false;
    uint32_t test = is_direct ? exit : block->preds[0], branch = ir_terminator(ir, test);
    if (ir_op(ir, branch) != SpvOpBranchConditional || !loop_always_runs(ir, loop, test) ||
        !counting_of(ir, loop, ir_arg(ir, branch, 0), &trips->passes))
        return false;

    bool leaves_if_true = ir_arg(ir, branch, 1) == (is_direct ? loop->merge : exit);
    if (leaves_if_true)
        trips->passes.relations ^= RELATION_ANY;
    trips->test = test;
    trips->stay = ir_arg(ir, branch, leaves_if_true ? 2 : 1);
    trips->count = counting_first_failure(&trips->passes);
    trips->most = trips->count == UNKNOWN_ROUNDS ? most_passes(&trips->passes) : trips->count;
    trips->is_only_exit = is_direct && loop_exit_count(ir, loop) == 1 &&
                          ir_block(ir, test)->construct != CONSTRUCT_IF;
    return true;
}

bool trip_count_of(const struct ir *ir, const struct loop *loop, struct trip_count *trips)
{
    bool found = false;

    for (uint32_t i = 0; i < loop_exit_count(ir, loop); i++) {
        struct trip_count other;

        if (find_test(ir, loop, ir_block(ir, loop->merge)->preds[i], &other) &&
            (!found || other.most < trips->most)) {
            *trips = other;
            found = true;
        }
    }
    return found;
}

bool trip_counts_equal(const struct trip_count *a, const struct trip_count *b)
{
    if (a->count != UNKNOWN_ROUNDS || b->count != UNKNOWN_ROUNDS)
        return a->count == b->count;
    return a->passes.relations == b->passes.relations &&
           a->passes.is_signed == b->passes.is_signed && a->passes.step == b->passes.step &&
           affine_equal(&a->passes.start, &b->passes.start) &&
           affine_equal(&a->passes.bound, &b->passes.bound);
}
