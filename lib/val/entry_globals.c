/* entry_globals.c: the global variables that each entry point's call tree names, and its cycles.
 *
 * Only variables that concern an entry point count, and it has to list nearly all of those. So the
 * results are as long as the module's lists, and the work is in walking a tree that is shared. To
 * spare later walks that, a function can be closed: it takes over the globals of its whole tree, in
 * the order of a walk, and no walk goes below it again. From the second entry point on:
 *
 * 1. A function whose tree names few globals is closed as a walk leaves it.
 * 2. After a walk that cost far more than the entry point's list, two shared functions are closed:
 *    the one with the most work below it, and the one that halves the work. Each takes one more
 *    walk, and keeps no more than the entry point does.
 *
 * That is linear for entry points with a common root, and O(n log n) along a chain of calls. No
 * linear way is known for every graph, since this is a product of Boolean matrices.
 */
#include "val/interface.h"

enum { FEW_GLOBALS = 64, MOST_UNLISTED = 64, STEPS_PER_WORD = 4 };

struct node {
    val_uses globals;   /* those that concern an entry point; if it is closed, of its whole tree */
    uint32_t mark;      /* the last walk that reached it */
    uint32_t next_call; /* VAL_NONE once that walk has left it */
    uint32_t steps;     /* the walk's on entering it; on leaving, those since */
    bool was_tried, is_closed;
    bool is_recursive; /* it is closed, and its tree has a cycle */
};

struct walk {
    struct val *v;
    struct node *nodes;                  /* as ix->functions */
    uint32_t *global_marks;              /* by instruction */
    bool asked_for_pointer, has_pointer; /* has_pointer_to_listed, once it is needed */
    u32vec stack;

    /* The walk at hand */
    uint32_t mark, steps;
    uint32_t room; /* for more globals; a walk that fills it is sure to end in many errors */
    u32vec shared; /* the functions that an earlier walk reached too */
    val_uses globals;
    bool is_recursive;
};

static bool is_restricted(const struct val *v, uint32_t variable)
{
    return val_must_be_listed(v, variable) || val_is_sole_push_constant(v, variable);
}

/* Whether an initializer may lead from a variable that need not be listed to one that must. */
static bool has_pointer_to_listed(const struct val *v)
{
    for (uint32_t inst = v->variables.at[0]; inst < v->ix->first_code; inst++) {
        if (!(v->facts[inst].operand_sorts & SORT_GLOBAL))
            continue;
        for (uint32_t word = 3; word < val_word_count(v, inst); word++)
            if (kind_is_id(index_kinds(v->ix, inst)[word]) &&
                val_is_input_or_output(val_operand_type(v, inst, word)->storage))
                return true;
    }
    return false;
}

static bool concerns_entries(struct walk *walk, uint32_t variable)
{
    const struct val *v = walk->v;

    if (is_restricted(v, variable))
        return true;
    if (!(val_type_of(v, val_initializer(v, variable))->contains & TYPE_POINTER))
        return false;
    if (!walk->asked_for_pointer)
        walk->has_pointer = has_pointer_to_listed(v);
    walk->asked_for_pointer = true;
    return walk->has_pointer;
}

/* Returns whether they are still few. */
static bool add_global(struct val *v, val_uses *globals, struct val_use use)
{
    for (uint32_t i = 0; i < globals->count; i++)
        if (globals->at[i].variable == use.variable)
            return true;
    VEC_PUSH(v->arena, globals, use);
    return globals->count <= FEW_GLOBALS;
}

/* If it fails half-way, the globals that it has taken over are still ones that its tree names. */
static void close_if_small(struct walk *walk, uint32_t place)
{
    struct val *v = walk->v;
    struct node *node = &walk->nodes[place];
    bool is_recursive = false;

    if (node->was_tried || node->is_closed || node->globals.count > FEW_GLOBALS)
        return;
    node->was_tried = true;
    VEC_EACH (call, &v->functions[place].calls) {
        if (!val_callee(v, call))
            continue;
        const struct node *callee = &walk->nodes[val_callee(v, call) - 1];

        if (!callee->is_closed)
            return;
        for (uint32_t i = 0; i < callee->globals.count; i++)
            if (!add_global(v, &node->globals, callee->globals.at[i]))
                return;
        is_recursive |= callee->is_recursive;
    }
    node->is_closed = true;
    node->is_recursive = is_recursive;
}

static void enter(struct walk *walk, uint32_t place)
{
    struct val *v = walk->v;
    const struct val_function *function = &v->functions[place];
    struct node *node = &walk->nodes[place];

    for (uint32_t i = 0; !node->mark && i < function->globals.count; i++)
        if (concerns_entries(walk, function->globals.at[i].variable))
            VEC_PUSH(v->arena, &node->globals, function->globals.at[i]);
    if (node->mark)
        u32vec_push(v->arena, &walk->shared, place);
    node->mark = walk->mark;
    node->next_call = node->is_closed ? function->calls.count : 0;
    node->steps = walk->steps;
    walk->is_recursive |= node->is_recursive;
    u32vec_push(v->arena, &walk->stack, place);
    for (uint32_t i = 0; i < node->globals.count && walk->room; i++, walk->steps++) {
        struct val_use use = node->globals.at[i];

        if (walk->global_marks[use.variable] == walk->mark)
            continue;
        walk->global_marks[use.variable] = walk->mark;
        walk->room -= is_restricted(v, use.variable);
        VEC_PUSH(v->arena, &walk->globals, use);
    }
}

static void walk_tree(struct walk *walk, uint32_t root, uint32_t room)
{
    const struct val *v = walk->v;

    walk->mark++;
    walk->steps = walk->shared.count = 0;
    walk->room = room;
    walk->globals = (val_uses){0};
    walk->is_recursive = false;
    for (enter(walk, root); walk->stack.count; walk->steps++) {
        uint32_t place = VEC_LAST(&walk->stack);
        struct node *node = &walk->nodes[place];
        const u32vec *calls = &v->functions[place].calls;

        if (node->next_call == calls->count) {
            node->next_call = VAL_NONE;
            node->steps = walk->steps - node->steps;
            walk->stack.count--;
            if (walk->mark > 1)
                close_if_small(walk, place);
            continue;
        }
        uint32_t callee = val_callee(v, calls->at[node->next_call++]);
        if (callee && walk->nodes[callee - 1].mark != walk->mark)
            enter(walk, callee - 1);
        else if (callee && walk->nodes[callee - 1].next_call != VAL_NONE)
            walk->is_recursive = true;
    }
}

static void close_by_walk(struct walk *walk, struct node *node, uint32_t room)
{
    if (!node || node->is_closed)
        return;
    walk_tree(walk, (uint32_t)(node - walk->nodes), room);
    node->globals = walk->globals;
    node->is_recursive = walk->is_recursive;
    node->is_closed = true;
}

static void close_costly(struct walk *walk, uint32_t room)
{
    struct node *top = NULL, *middle = NULL;

    VEC_EACH (place, &walk->shared) {
        struct node *node = &walk->nodes[place];

        if (node->is_closed || node->steps / STEPS_PER_WORD <= room)
            continue;
        if (!top || node->steps > top->steps)
            top = node;
        if (node->steps > walk->steps / 2 && (!middle || node->steps < middle->steps))
            middle = node;
    }
    close_by_walk(walk, middle, room);
    close_by_walk(walk, top, room);
}

void val_collect_entry_globals(struct val *v)
{
    struct walk walk = {
        .v = v,
        .nodes = ARENA_ZERO(v->arena, struct node, v->ix->functions.count),
        .global_marks = ARENA_ZERO(v->arena, uint32_t, v->ix->first_code),
    };

    for (uint32_t e = 0; e < v->entries.count; e++) {
        struct val_entry *entry = &v->entries.at[e];
        uint32_t room = walk.mark ? val_word_count(v, entry->inst) + MOST_UNLISTED : UINT32_MAX;

        if (!entry->function)
            continue;
        walk_tree(&walk, entry->function - 1, room);
        entry->globals = walk.globals;
        entry->recursive = walk.is_recursive;
        close_costly(&walk, room);
    }
}
