/* promote.c: replaces local variables with values and phis.
 *
 * One walk lists each variable's accesses in dominator order. Then each variable is done alone: its
 * stores' iterated dominance frontier says where it may need a phi, and one is made only when a
 * load or another phi asks for it. An access to a part becomes an extract or an insert.
 *
 * Needs: dominators.
 * Keeps: the CFG.
 * Skips: a variable that is volatile, is indexed by an unknown (a vector aside), or whose address
 *        is passed on; an image or pointer that would need a phi; one whose phis would be vast.
 * Cost:  O(accesses + phi inputs), times a logarithm.
 */
#include "analysis/effects.h"
#include "analysis/frontiers.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "passes/passes.h"

/* Blocks are known here by their place in the dominator preorder, so that a block dominates those
 * from its own place to its `end`. */

struct access {
    uint32_t inst, place, variable; /* the last is a place in `variables` */
    bool is_store;
};

/* The tag of a variable, and of each pointer into it, is 1 + its place in `variables`. */
struct variable {
    uint32_t value;
    uint32_t access_count, last_place;
    struct access *first, *end; /* its own accesses, once they are sorted */
    bool stays;
    bool flows_in;     /* some access needs what the variable held when its block began */
    bool stored_twice; /* in more than one block */
    uint32_t store_place;
};

/* What the variable holds at the end of a block. With no value it is a phi that is not made yet. */
struct definition {
    uint32_t value, place, end;
    uint32_t outer; /* the definition that it hides */
    uint32_t span;  /* its first */
};

/* From the block at `place` on, up to the next span, this definition holds. */
struct span {
    uint32_t place, definition;
};

struct empty_phi {
    uint32_t phi, definition;
};

struct promoter {
    struct ir *ir;
    struct ir_function *function;
    VEC(struct variable) variables;
    VEC(struct access) accesses;
    u32vec chains;
    struct debug_variables debug;

    uint32_t *ends;             /* by place */
    struct frontiers frontiers; /* found when a variable first needs them */

    int64_t room; /* for phi inputs */

    /* For the variable in hand. */
    uint32_t variable, type;
    u32vec phi_places, path;
    VEC(struct empty_phi) empty_phis;
    VEC(struct definition) definitions;
    VEC(struct span) spans;
    uint32_t current;
};

/* Finding the accesses */

static struct variable *variable_of(const struct promoter *p, uint32_t operand)
{
    return ir_tag(p->ir, ir_value_or_none(operand)) ? &p->variables.at[ir_tag(p->ir, operand) - 1]
                                                    : NULL;
}

static void add_access(struct promoter *p, struct variable *variable, uint32_t inst, uint32_t place)
{
    struct ir *ir = p->ir;
    bool is_store = ir_op(ir, inst) == SpvOpStore;
    bool starts_block = !variable->access_count || variable->last_place != place;

    variable->stays |= (memory_operands(ir, inst) & ~(uint32_t)MEMORY_HINTS) != 0;
    variable->flows_in |= starts_block && !(is_store && ir_arg(ir, inst, 0) == variable->value);
    if (is_store) {
        variable->stored_twice |=
            variable->store_place != place && variable->store_place != UINT32_MAX;
        variable->store_place = place;
    }
    VEC_PUSH(ir->scratch, &p->accesses,
             (struct access){inst, place, (uint32_t)(variable - p->variables.at), is_store});
    variable->last_place = place;
    variable->access_count++;
}

enum { LONGEST_PATH = 255 };

/* Makes each chain start at its variable. */
static void note_chain(struct promoter *p, struct variable *variable, uint32_t chain)
{
    struct ir *ir = p->ir;
    uint32_t base = ir_arg(ir, chain, 0);

    ir_set_tag(ir, chain, ir_tag(ir, variable->value));
    u32vec_push(ir->scratch, &p->chains, chain);
    if (variable->stays || !chain_has_known_path(ir, chain) ||
        ir_count(ir, base) + ir_count(ir, chain) > LONGEST_PATH) {
        variable->stays = true;
    } else if (base != variable->value) {
        p->path.count = 0;
        u32vec_append(ir->scratch, &p->path, ir_args(ir, base), ir_count(ir, base));
        u32vec_append(ir->scratch, &p->path, ir_args(ir, chain) + 1, ir_count(ir, chain) - 1);
        ir_rewrite(ir, chain, SpvOpAccessChain, p->path.count, p->path.at);
    }
}

static void note_escapes(const struct promoter *p, uint32_t inst)
{
    for (uint32_t i = 0, count = ir_count(p->ir, inst); i < count; i++) {
        struct variable *variable = variable_of(p, ir_arg(p->ir, inst, i));

        if (variable)
            variable->stays = true;
    }
}

static void note_instruction(struct promoter *p, uint32_t inst, uint32_t place)
{
    struct ir *ir = p->ir;
    struct variable *variable;

    switch (ir_op(ir, inst)) {
    case SpvOpStore:
        if ((variable = variable_of(p, ir_arg(ir, inst, 1))))
            variable->stays = true;
        if ((variable = variable_of(p, ir_arg(ir, inst, 0)))) {
            /* --relax-struct-store lets the types differ. */
            uint32_t type = ir_type(ir, ir_arg(ir, inst, 1));

            variable->stays |= type != type_pointee(ir, ir_type(ir, ir_arg(ir, inst, 0))) &&
                               !(ir->legalizing && type_is_pointer(ir, type));
            add_access(p, variable, inst, place);
        }
        break;
    case SpvOpLoad:
        if ((variable = variable_of(p, ir_arg(ir, inst, 0))))
            add_access(p, variable, inst, place);
        break;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        if ((variable = variable_of(p, ir_arg(ir, inst, 0))))
            note_chain(p, variable, inst);
        break;
    case SpvOpLifetimeStart:
    case SpvOpLifetimeStop:
        if (variable_of(p, ir_arg(ir, inst, 0))) {
            ir_set_tag(ir, inst, ir_tag(ir, ir_arg(ir, inst, 0)));
            u32vec_push(ir->scratch, &p->chains, inst);
        }
        break;
    case SpvOpPhi:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpCompositeExtract:
        break;
    default:
        note_escapes(p, inst);
        break;
    }
}

static void find_accesses(struct promoter *p)
{
    struct ir *ir = p->ir;
    const u32vec *preorder = &p->function->preorder;

    p->ends = ARENA_NEW(ir->scratch, uint32_t, preorder->count);
    /* The walk ends as soon as no variable is left to hope for. */
    for (uint32_t place = 0, hopeful = 0; place < preorder->count; place++) {
        uint32_t label = preorder->at[place];

        while (hopeful < p->variables.count && p->variables.at[hopeful].stays)
            hopeful++;
        if (hopeful == p->variables.count)
            return;
        p->ends[place] = place + ir_block(ir, label)->dom.size;
        IR_EACH_INST (ir, inst, label)
            if (!ir_op_computes(ir_op(ir, inst)))
                note_instruction(p, inst, place);
    }
    VEC_EACH (label, preorder)
        IR_EACH_PHI (ir, phi, label)
            if (type_is_pointer(ir, ir_type(ir, phi)))
                note_escapes(p, phi);
}

static void sort_accesses(struct promoter *p)
{
    struct access *next = ARENA_NEW(p->ir->scratch, struct access, p->accesses.count);

    for (uint32_t i = 0; i < p->variables.count; i++) {
        p->variables.at[i].first = p->variables.at[i].end = next;
        next += p->variables.at[i].access_count;
    }
    for (uint32_t i = 0; i < p->accesses.count; i++)
        *p->variables.at[p->accesses.at[i].variable].end++ = p->accesses.at[i];
}

/* Placing phis */

/* Whether the first access is a whole store that dominates the others. */
static bool starts_with_store(const struct promoter *p, const struct variable *variable)
{
    const struct access *first = variable->first;

    return first->is_store && variable->last_place < p->ends[first->place] &&
           ir_arg(p->ir, first->inst, 0) == variable->value;
}

static void place_phis(struct promoter *p, const struct variable *variable)
{
    p->phi_places.count = 0;
    if (!variable->flows_in || variable->store_place == UINT32_MAX)
        return;
    bool has_start = starts_with_store(p, variable);
    if (has_start && !variable->stored_twice)
        return;
    if (!p->frontiers.nodes)
        frontiers_find(&p->frontiers, p->ir, p->function);
    for (const struct access *access = variable->first; access < variable->end; access++)
        if (access->is_store)
            frontiers_add(&p->frontiers, access->place);
    frontiers_search(&p->frontiers, has_start ? variable->first->place : 0, &p->phi_places);
    ir_spend(p->ir, p->phi_places.count);
}

/* Renaming */

static void start_span(struct promoter *p, uint32_t place, uint32_t definition)
{
    p->current = definition;
    VEC_PUSH(p->ir->scratch, &p->spans, (struct span){place, definition});
}

/* Ends the definitions that do not dominate a block. */
static void move_to(struct promoter *p, uint32_t place)
{
    while (p->definitions.at[p->current].end <= place)
        start_span(p, p->definitions.at[p->current].end, p->definitions.at[p->current].outer);
}

static void define(struct promoter *p, uint32_t place, uint32_t value)
{
    if (p->current && p->definitions.at[p->current].place == place) {
        p->definitions.at[p->current].value = value;
        return;
    }
    VEC_PUSH(p->ir->scratch, &p->definitions,
             (struct definition){value, place, p->ends[place], p->current, p->spans.count});
    start_span(p, place, p->definitions.count - 1);
}

static uint32_t value_of(struct promoter *p, uint32_t number)
{
    struct ir *ir = p->ir;
    struct definition *definition = &p->definitions.at[number];

    if (definition->value)
        return ir_resolve(ir, definition->value);
    if (number == 0)
        return definition->value = constant_undef(ir, p->type);

    uint32_t phi =
        ir_build(ir, ir_next(ir, p->function->preorder.at[definition->place]), SpvOpPhi, p->type,
                 frontiers_pred_count(&p->frontiers, definition->place) * 2, NULL);
    if (decor_has(ir, p->variable, DECOR_RELAXED))
        decor_add(ir, phi, SpvDecorationRelaxedPrecision, 0, NULL);
    if (ir->notes)
        debug_assign(ir, &p->debug, p->variable, phi, phi);
    VEC_PUSH(ir->scratch, &p->empty_phis, (struct empty_phi){phi, number});
    return definition->value = phi;
}

/* The span that holds at the end of a block. It is usually close to span `near`. */
static uint32_t span_at(const struct promoter *p, uint32_t place, uint32_t near)
{
    const struct span *spans = p->spans.at;
    uint32_t low = near, high = near + 1;

    for (uint32_t step = 1; spans[low].place > place; step *= 2) {
        high = low;
        low -= min_u32(step, low);
    }
    for (uint32_t step = 1; high < p->spans.count && spans[high].place <= place; step *= 2) {
        low = high;
        high = min_u32(high + step, p->spans.count);
    }
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;

        if (spans[middle].place <= place)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void fill_phis(struct promoter *p)
{
    struct ir *ir = p->ir;

    while (p->empty_phis.count) {
        struct empty_phi empty = VEC_POP(&p->empty_phis);
        const struct definition *definition = &p->definitions.at[empty.definition];
        const uint32_t *preds =
            p->frontiers.preds + p->frontiers.nodes[definition->place].first_pred;
        uint32_t count = frontiers_pred_count(&p->frontiers, definition->place),
                 span = definition->span;

        p->room -= count;
        for (uint32_t i = 0; i < count; i++) {
            span = span_at(p, preds[i], span);
            ir_set_arg(ir, empty.phi, 2 * i, value_of(p, p->spans.at[span].definition));
            ir_set_arg(ir, empty.phi, 2 * i + 1, p->function->preorder.at[preds[i]]);
        }
    }
}

/* Leaves two free operands and a chain's known indexes in `path`. Returns the last index if that is
 * not known, with the type of its vector. */
static uint32_t read_path(struct promoter *p, uint32_t chain, uint32_t *type)
{
    struct ir *ir = p->ir;

    p->path.count = 0;
    u32vec_append(ir->scratch, &p->path, (uint32_t[]){0, 0}, 2);
    *type = p->type;
    for (uint32_t i = 1; i < ir_count(ir, chain); i++) {
        uint32_t index = constant_index(ir, ir_arg(ir, chain, i));

        if (index >= type_length(ir, *type))
            return ir_arg(ir, chain, i);
        u32vec_push(ir->scratch, &p->path, ir_lit(ir, index));
        *type = type_element(ir, *type, index);
    }
    return 0;
}

static uint32_t extract_path(struct promoter *p, uint32_t whole, uint32_t type, uint32_t before)
{
    p->path.at[1] = whole;
    return p->path.count == 2 ? whole
                              : ir_build(p->ir, before, SpvOpCompositeExtract, type,
                                         p->path.count - 1, p->path.at + 1);
}

static void rename_load(struct promoter *p, uint32_t load)
{
    struct ir *ir = p->ir;
    uint32_t pointer = ir_arg(ir, load, 0);
    uint32_t whole = value_of(p, p->current);
    uint32_t type;

    if (pointer == p->variable || ir_count(ir, pointer) == 1) {
        ir_replace(ir, load, whole);
        return;
    }
    uint32_t lane = read_path(p, pointer, &type);
    if (lane) {
        uint32_t vector = extract_path(p, whole, type, load);

        ir_rewrite(ir, load, SpvOpVectorExtractDynamic, IR_ARGS(vector, lane));
    } else {
        p->path.at[1] = whole;
        ir_rewrite(ir, load, SpvOpCompositeExtract, p->path.count - 1, p->path.at + 1);
    }
}

/* The whole variable after a store to a part of it. */
static uint32_t insert_part(struct promoter *p, uint32_t store)
{
    struct ir *ir = p->ir;
    uint32_t whole = value_of(p, p->current);
    uint32_t value = ir_arg(ir, store, 1);
    uint32_t type;
    uint32_t lane = read_path(p, ir_arg(ir, store, 0), &type);

    if (lane) {
        uint32_t vector = extract_path(p, whole, type, store);

        value = ir_build(ir, store, SpvOpVectorInsertDynamic, type, IR_ARGS(vector, value, lane));
    }
    if (p->path.count > 2) {
        p->path.at[0] = value;
        p->path.at[1] = whole;
        value = ir_build(ir, store, SpvOpCompositeInsert, p->type, p->path.count, p->path.at);
    }
    if (value != ir_arg(ir, store, 1) && decor_has(ir, p->variable, DECOR_RELAXED))
        decor_add(ir, value, SpvDecorationRelaxedPrecision, 0, NULL);
    return value;
}

static void rename_store(struct promoter *p, uint32_t store, uint32_t place)
{
    struct ir *ir = p->ir;
    uint32_t value =
        ir_arg(ir, store, 0) == p->variable ? ir_arg(ir, store, 1) : insert_part(p, store);

    define(p, place, value);
    if (ir->notes && ir_op(ir, value) != SpvOpUndef)
        debug_assign(ir, &p->debug, p->variable, value, store);
    ir_remove(ir, store);
}

static void rename_variable(struct promoter *p, const struct variable *variable)
{
    struct ir *ir = p->ir;
    uint32_t start = ir_count(ir, p->variable) > 1 ? ir_arg(ir, p->variable, 1) : 0;
    uint32_t next_phi = 0;

    p->definitions.count = p->spans.count = 0;
    VEC_PUSH(ir->scratch, &p->definitions, (struct definition){.value = start, .end = UINT32_MAX});
    start_span(p, 0, 0);
    for (const struct access *access = variable->first;; access++) {
        uint32_t place = access < variable->end ? access->place : p->function->blocks.count;

        for (; next_phi < p->phi_places.count && p->phi_places.at[next_phi] <= place; next_phi++) {
            move_to(p, p->phi_places.at[next_phi]);
            define(p, p->phi_places.at[next_phi], 0);
        }
        move_to(p, place);
        if (access == variable->end)
            break;
        if (variable->end - access > IR_LOOK_AHEAD)
            ir_prefetch(ir, access[IR_LOOK_AHEAD].inst, access[IR_LOOK_AHEAD / 2].inst);
        if (access->is_store)
            rename_store(p, access->inst, place);
        else
            rename_load(p, access->inst);
    }
    fill_phis(p);
}

/* Many variables that meet many edges need their product in phi inputs, so a function has a budget.
 * Past it, a variable's own accesses must pay for them. */
enum {
    FREE_INPUTS = 1 << 16,
    INPUTS_PER_ACCESS = 16,
    MOST_PHI_INPUTS = SPIRV_MAX_INST_WORDS / 2 - 1
};

static bool phis_fit(const struct promoter *p, const struct variable *variable)
{
    int64_t inputs = 0;

    VEC_EACH (place, &p->phi_places) {
        if (frontiers_pred_count(&p->frontiers, place) > MOST_PHI_INPUTS)
            return false;
        inputs += frontiers_pred_count(&p->frontiers, place);
    }
    return inputs <= p->room || inputs <= (int64_t)variable->access_count * INPUTS_PER_ACCESS ||
           !type_is_data(p->ir, p->type);
}

/* An image or a pointer can be neither a phi nor undefined. */
static bool can_hold(const struct promoter *p, const struct variable *variable)
{
    return type_is_data(p->ir, p->type) || p->ir->legalizing || !variable->flows_in ||
           (!variable->stored_twice && starts_with_store(p, variable));
}

static bool promote_variable(struct promoter *p, struct variable *variable)
{
    struct ir *ir = p->ir;

    p->variable = variable->value;
    p->type = type_pointee(ir, ir_type(ir, p->variable));
    if (variable->access_count && !variable->stays) {
        place_phis(p, variable);
        variable->stays = !phis_fit(p, variable) || !can_hold(p, variable);
    }
    if (variable->stays)
        return false;
    if (variable->access_count) {
        /* What it pointed to may be promoted in turn. */
        if (type_content(ir, p->type) & (HOLDS_LOGICAL_POINTER | HOLDS_PHYSICAL_POINTER))
            p->function->work |= WORK_PROMOTE;
        rename_variable(p, variable);
    }
    ir_remove(ir, p->variable);
    return true;
}

bool pass_promote(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct promoter p = {.ir = ir, .function = function};
    bool changed = false;

    (void)call;
    ir_clear_tags(ir);
    for (uint32_t inst = ir_next(ir, function->blocks.at[0]); ir_is_variable(ir, inst);
         inst = ir_next(ir, inst)) {
        if (ir_op(ir, inst) != SpvOpVariable || memory_is_volatile(ir, inst))
            continue;
        VEC_PUSH(ir->scratch, &p.variables,
                 (struct variable){.value = inst, .store_place = UINT32_MAX});
        ir_set_tag(ir, inst, p.variables.count);
    }
    if (!p.variables.count)
        return false;
    find_accesses(&p);
    sort_accesses(&p);
    p.room = FREE_INPUTS + (int64_t)p.accesses.count * INPUTS_PER_ACCESS;
    debug_find_variables(ir, function, &p.debug);
    for (uint32_t i = 0; i < p.variables.count; i++)
        changed |= promote_variable(&p, &p.variables.at[i]);
    VEC_EACH (chain, &p.chains)
        if (!variable_of(&p, chain)->stays)
            ir_remove(ir, chain);
    if (changed)
        function->work |= WORK_SIMPLIFY | WORK_SWEEP;
    return changed;
}
