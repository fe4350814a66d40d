/* gather_stores.c: stores a vector or matrix once where its elements were stored one by one.
 *
 * The earlier stores sink to the last. Either they cover every element, or one of them is of the
 * whole, so nothing is written that was not before.
 *
 * Cost: O(1) for each store, since it looks back only so far.
 */
#include "passes/memory/accesses.h"

#include "ir/constants.h"
#include "ir/decor.h"

enum { MOST_EFFECTS_PASSED = 16, MOST_ELEMENTS = 4 };

struct gatherer {
    struct alias *alias;
    const u32vec *effects;
    uint32_t pointer; /* of the last store */
    uint32_t type;    /* of the vector or matrix */
    uint32_t stores[MOST_ELEMENTS];
};

static uint32_t last_index(const struct ir *ir, uint32_t chain)
{
    return constant_index(ir, ir_arg(ir, chain, ir_count(ir, chain) - 1));
}

/* Only a store may take a value that has a rounding mode. */
static bool can_gather(struct ir *ir, uint32_t inst)
{
    return ir_op(ir, inst) == SpvOpStore && access_can_resize(ir, inst) &&
           !decor_has(ir, ir_arg(ir, inst, 0), DECOR_NON_UNIFORM) &&
           !decor_has(ir, ir_arg(ir, inst, 1), DECOR_FLOAT_MODE);
}

/* The vector or matrix of which a pointer is a known element, or 0. */
static uint32_t parent_type(struct ir *ir, uint32_t pointer)
{
    if (!ir_is_chain(ir, pointer) || ir_count(ir, pointer) < 2 ||
        last_index(ir, pointer) >= MOST_ELEMENTS)
        return 0;
    uint32_t type = type_pointee(ir, ir_type(ir, ir_arg(ir, pointer, 0)));

    for (uint32_t i = 1; i + 1 < ir_count(ir, pointer); i++)
        type = type_element(ir, type, constant_index(ir, ir_arg(ir, pointer, i)));
    bool fits = (ir_op(ir, type) == SpvOpTypeVector || ir_op(ir, type) == SpvOpTypeMatrix) &&
                type_length(ir, type) <= MOST_ELEMENTS &&
                last_index(ir, pointer) < type_length(ir, type) && type_is_data(ir, type);
    return fits ? type : 0;
}

static bool is_sibling(const struct gatherer *g, uint32_t pointer)
{
    const struct ir *ir = g->alias->ir;
    uint32_t count = ir_count(ir, g->pointer);

    return ir_is_chain(ir, pointer) && ir_count(ir, pointer) == count &&
           last_index(ir, pointer) < type_length(ir, g->type) &&
           memcmp(ir_args(ir, pointer), ir_args(ir, g->pointer), (count - 1) * sizeof(uint32_t)) ==
               0;
}

/* Whether the store at a place among the effects can pass all those after it but the last. */
static bool can_sink(const struct gatherer *g, uint32_t at)
{
    struct ir *ir = g->alias->ir;
    uint32_t store = g->effects->at[at];
    struct footprint own = alias_footprint(g->alias, store);

    while (++at + 1 < g->effects->count) {
        uint32_t other = g->effects->at[at];
        uint32_t op = ir_op(ir, other);

        if (op != IR_DEAD && footprints_conflict(own, alias_footprint(g->alias, other)) &&
            ((op != SpvOpLoad && op != SpvOpStore) || !access_is_plain(ir, other) ||
             alias_overlap(g->alias, ir_arg(ir, store, 0), ir_arg(ir, other, 0)) != OVERLAP_NONE))
            return false;
    }
    return true;
}

static void join_whole(const struct gatherer *g, uint32_t whole)
{
    struct ir *ir = g->alias->ir;
    uint32_t store = VEC_LAST(g->effects);
    uint32_t value = ir_build(ir, store, SpvOpCompositeInsert, g->type,
                              IR_ARGS(ir_arg(ir, store, 1), ir_arg(ir, whole, 1),
                                      ir_lit(ir, last_index(ir, g->pointer))));

    ir_rewrite(ir, store, SpvOpStore, IR_ARGS(ir_arg(ir, whole, 0), value));
    ir_remove(ir, whole);
}

static void join_elements(const struct gatherer *g)
{
    struct ir *ir = g->alias->ir;
    uint32_t store = VEC_LAST(g->effects), length = type_length(ir, g->type);
    uint32_t pointer = ir_arg(ir, g->pointer, 0);
    uint32_t elements[MOST_ELEMENTS];

    for (uint32_t n = 0; n < length; n++) {
        elements[n] = ir_arg(ir, g->stores[n], 1);
        if (g->stores[n] != store)
            ir_remove(ir, g->stores[n]);
    }
    if (ir_count(ir, g->pointer) > 2) {
        uint32_t type = type_pointer(ir, type_storage(ir, ir_type(ir, pointer)), g->type);

        pointer = ir_build(ir, store, SpvOpAccessChain, type, ir_count(ir, g->pointer) - 1,
                           ir_args(ir, g->pointer));
    }
    uint32_t value = ir_build(ir, store, SpvOpCompositeConstruct, g->type, length, elements);
    ir_rewrite(ir, store, SpvOpStore, IR_ARGS(pointer, value));
}

static bool gather_last(struct alias *alias, const u32vec *effects)
{
    struct ir *ir = alias->ir;
    struct gatherer g = {alias, effects, .pointer = ir_arg(ir, VEC_LAST(effects), 0)};
    uint32_t found = 0;

    g.type = parent_type(ir, g.pointer);
    if (!g.type)
        return false;
    for (uint32_t back = 1; back <= min_u32(effects->count, MOST_EFFECTS_PASSED); back++) {
        uint32_t at = effects->count - back, store = effects->at[at];

        if (!can_gather(ir, store))
            continue;
        uint32_t pointer = ir_arg(ir, store, 0);
        if (is_sibling(&g, pointer)) {
            if (g.stores[last_index(ir, pointer)] || !can_sink(&g, at))
                return false;
            g.stores[last_index(ir, pointer)] = store;
            if (++found == type_length(ir, g.type)) {
                join_elements(&g);
                return true;
            }
        } else if (ir_type(ir, ir_arg(ir, store, 1)) == g.type &&
                   alias_overlap(alias, pointer, g.pointer) == OVERLAP_CONTAINS) {
            if (!can_sink(&g, at))
                return false;
            join_whole(&g, store);
            return true;
        }
    }
    return false;
}

bool gather_stores(struct alias *alias, u32vec *effects)
{
    bool changed = false;

    while (effects->count > 1 && can_gather(alias->ir, VEC_LAST(effects)) &&
           gather_last(alias, effects))
        changed = true;
    return changed;
}
