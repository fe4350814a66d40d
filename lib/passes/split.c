/* split.c: replaces a local struct or array with a variable for each element that is used.
 *
 * It goes one level at a time, and the parts are split in their turn. A load or store of the whole
 * becomes one for each element, so their number is limited.
 *
 * Skips: a variable with an index that is not known, or whose own address is passed on; one that is
 *        only written once, as a whole, which promotion does better.
 * Cost:  one walk of the code, and O(1) for each use at each level.
 */
#include "analysis/effects.h"
#include "base/number.h"
#include "ir/constants.h"
#include "ir/debug.h"
#include "ir/decor.h"
#include "passes/passes.h"
#include "passes/variants.h"

enum {
    LONGEST_COPIED = 128,     /* elements, for a variable that is loaded or stored as a whole */
    LONGEST_LEGALIZED = 1024, /* the same, while legalising or when asked to split */
    FREE_INSTRUCTIONS = 1024, /* that such accesses may add in a function, beside... */
    ADDED_PER_USE = 16,
    DEFAULT_LIMIT = 100, /* elements, for --scalar-replacement */
};

struct use {
    uint32_t inst, next;
};

/* A variable or an access chain into one. Its tag is 1 + its place. */
struct pointer {
    uint32_t first_use, last_use; /* 1 + a place in `uses` */
    uint32_t root;                /* the tag of the variable that it was in at first */
    bool escapes;
};

struct splitter {
    struct ir *ir;
    struct ir_function *function;
    VEC(struct pointer) pointers;
    VEC(struct use) uses;
    u32vec variables; /* still to be looked at */
    struct map parts; /* by variable and index */
    struct debug_variables debug;
    int64_t room;
    uint32_t longest; /* the most elements that a variable may have */
    bool always;      /* even where it does not pay */
};

static bool is_aggregate(const struct ir *ir, uint32_t type)
{
    return ir_op(ir, type) == SpvOpTypeStruct || ir_op(ir, type) == SpvOpTypeArray;
}

static struct pointer *pointer_of(const struct splitter *s, uint32_t value)
{
    return &s->pointers.at[ir_tag(s->ir, value) - 1];
}

static void track(struct splitter *s, uint32_t value, uint32_t root)
{
    VEC_PUSH(s->ir->scratch, &s->pointers, (struct pointer){.root = root});
    ir_set_tag(s->ir, value, s->pointers.count);
}

static void track_variable(struct splitter *s, uint32_t variable)
{
    struct ir *ir = s->ir;

    track(s, variable, s->pointers.count + 1);
    if (is_aggregate(ir, type_pointee(ir, ir_type(ir, variable))))
        u32vec_push(ir->scratch, &s->variables, variable);
}

static void append_uses(struct splitter *s, struct pointer *pointer, uint32_t first, uint32_t last)
{
    if (pointer->last_use)
        s->uses.at[pointer->last_use - 1].next = first;
    else
        pointer->first_use = first;
    pointer->last_use = last;
}

static void add_use(struct splitter *s, uint32_t value, uint32_t inst)
{
    VEC_PUSH(s->ir->scratch, &s->uses, (struct use){inst, 0});
    append_uses(s, pointer_of(s, value), s->uses.count, s->uses.count);
}

static void note_operand(struct splitter *s, uint32_t inst, uint32_t n, uint32_t value)
{
    struct ir *ir = s->ir;
    uint32_t op = ir_op(ir, inst);
    uint32_t root = pointer_of(s, value)->root;

    if (n == 0 && ir_is_chain(ir, inst)) {
        add_use(s, value, inst);
        track(s, inst, root);
    } else if (n == 0 && (op == SpvOpLoad || op == SpvOpStore) &&
               !(memory_operands(ir, inst) & ~(uint32_t)MEMORY_HINTS)) {
        /* What was aligned within the whole need not be within a part. */
        ir_at(ir, inst)->count = op == SpvOpLoad ? 1 : 2;
        add_use(s, value, inst);
    } else {
        pointer_of(s, value)->escapes = true;
        /* With addresses, one element leads to all the others. */
        if (!ir->logical)
            s->pointers.at[root - 1].escapes = true;
    }
}

static inline void note_operands(struct splitter *s, uint32_t inst)
{
    for (uint32_t i = 0; i < ir_count(s->ir, inst); i++) {
        uint32_t value = ir_value_or_none(ir_arg(s->ir, inst, i));

        if (ir_tag(s->ir, value))
            note_operand(s, inst, i, value);
    }
}

static void find_uses(struct splitter *s)
{
    struct ir *ir = s->ir;

    IR_EACH_BLOCK (label, s->function)
        for (uint32_t inst = ir_first_code(ir, label); inst != label; inst = ir_next(ir, inst))
            if (!ir_op_computes(ir_op(ir, inst)))
                note_operands(s, inst);
    IR_EACH_BLOCK (label, s->function)
        IR_EACH_PHI (ir, phi, label)
            if (type_is_pointer(ir, ir_type(ir, phi)))
                note_operands(s, phi);
}

/* Whether a part of what a pointer leads to may be written, or be needed in memory. */
static bool is_only_loaded(const struct splitter *s, uint32_t chain)
{
    const struct ir *ir = s->ir;

    for (uint32_t i = 2; i < ir_count(ir, chain); i++)
        if (constant_index(ir, ir_arg(ir, chain, i)) == NOT_AN_INDEX)
            return false;
    for (uint32_t at = pointer_of(s, chain)->first_use; at; at = s->uses.at[at - 1].next)
        if (ir_op(ir, s->uses.at[at - 1].inst) != SpvOpLoad)
            return false;
    return !pointer_of(s, chain)->escapes;
}

/* A part has the plain pointer type, which those that take a chain as a value might not expect. */
static bool needs_its_type(const struct splitter *s, uint32_t chain)
{
    const struct ir *ir = s->ir;

    return ir_count(ir, chain) == 2 && pointer_of(s, chain)->escapes &&
           ir_at(ir, ir_type(ir, chain))->decor;
}

static bool can_have_parts(const struct ir *ir, uint32_t type)
{
    uint32_t count = ir_op(ir, type) == SpvOpTypeStruct ? ir_count(ir, type) : 1;

    for (uint32_t n = 0; ir->decor_seen & (DECOR_INVARIANT | DECOR_BUILT_IN) && n < count; n++)
        if (type_is_interface_only(ir, ir_arg(ir, type, n)))
            return false;
    return true;
}

static bool should_split(struct splitter *s, uint32_t variable)
{
    struct ir *ir = s->ir;
    uint32_t type = type_pointee(ir, ir_type(ir, variable));
    uint32_t length = type_length(ir, type);
    uint32_t wholes = 0, stores = 0;
    bool pays = s->always || !type_is_data(ir, type);

    if (pointer_of(s, variable)->escapes || !length || length > s->longest ||
        memory_is_volatile(ir, variable) || !can_have_parts(ir, type) ||
        (ir_count(ir, variable) > 1 && !constant_element(ir, ir_arg(ir, variable, 1), 0)))
        return false;
    for (uint32_t at = pointer_of(s, variable)->first_use; at; at = s->uses.at[at - 1].next) {
        uint32_t inst = s->uses.at[at - 1].inst;

        if (!ir_is_chain(ir, inst)) {
            wholes++;
            stores += ir_op(ir, inst) == SpvOpStore && ir_op(ir, ir_arg(ir, inst, 1)) != SpvOpUndef;
        } else if (ir_count(ir, inst) < 2 || constant_index(ir, ir_arg(ir, inst, 1)) >= length ||
                   needs_its_type(s, inst)) {
            return false;
        } else {
            pays = pays || !is_only_loaded(s, inst);
        }
    }
    int64_t added = (int64_t)wholes * length * 2;
    if (!(pays || stores > 1) ||
        (wholes && length > (ir->legalizing || s->always ? LONGEST_LEGALIZED : LONGEST_COPIED)) ||
        (added > s->room && type_is_data(ir, type)))
        return false;
    ir_spend(ir, (uint32_t)added);
    s->room -= added;
    return true;
}

static uint32_t part_of(struct splitter *s, uint32_t variable, uint32_t n)
{
    struct ir *ir = s->ir;
    uint32_t *part = map_put(ir->scratch, &s->parts, map_key(variable, n));

    if (*part)
        return *part;
    uint32_t whole = type_pointee(ir, ir_type(ir, variable));
    *part = ir_build_variable(ir, s->function, type_element(ir, whole, n));
    ir_at(ir, *part)->decor = ir_at(ir, variable)->decor;
    ir_at(ir, *part)->location = ir_at(ir, variable)->location;
    if (!decor_has(ir, *part, DECOR_RELAXED) &&
        decor_find(ir, whole, n, SpvDecorationRelaxedPrecision))
        decor_add(ir, *part, SpvDecorationRelaxedPrecision, 0, NULL);
    if (ir_count(ir, variable) > 1) {
        uint32_t start = constant_element(ir, ir_arg(ir, variable, 1), n);

        if (ir_op(ir, start) != SpvOpUndef)
            ir_append_args(ir, *part, IR_ARGS(start));
    }
    track_variable(s, *part);
    debug_split(ir, &s->debug, variable, n, *part);
    return *part;
}

static void split_chain(struct splitter *s, uint32_t variable, uint32_t chain)
{
    struct ir *ir = s->ir;
    uint32_t part = part_of(s, variable, constant_index(ir, ir_arg(ir, chain, 1)));

    if (ir_count(ir, chain) > 2) {
        ir_at(ir, chain)->args++;
        ir_at(ir, chain)->count--;
        ir_set_arg(ir, chain, 0, part);
        add_use(s, part, chain);
        return;
    }
    struct pointer old = *pointer_of(s, chain);
    if (old.first_use)
        append_uses(s, pointer_of(s, part), old.first_use, old.last_use);
    pointer_of(s, part)->escapes |= old.escapes;
    ir_replace(ir, chain, part);
}

static void split_load(struct splitter *s, uint32_t variable, uint32_t load)
{
    struct ir *ir = s->ir;
    uint32_t type = ir_type(ir, load);
    uint32_t length = type_length(ir, type);
    uint32_t *elements = ARENA_NEW(ir->scratch, uint32_t, length);

    for (uint32_t n = 0; n < length; n++) {
        uint32_t part = part_of(s, variable, n);

        elements[n] = ir_build(ir, load, SpvOpLoad, type_element(ir, type, n), IR_ARGS(part));
        decor_pass_non_uniform(ir, load, elements[n]);
        add_use(s, part, elements[n]);
    }
    ir_rewrite(ir, load, SpvOpCompositeConstruct, length, elements);
}

static void split_store(struct splitter *s, uint32_t variable, uint32_t store)
{
    struct ir *ir = s->ir;
    uint32_t whole = ir_arg(ir, store, 1);
    uint32_t type = ir_type(ir, whole);

    for (uint32_t n = 0, length = type_length(ir, type); n < length; n++) {
        uint32_t part = part_of(s, variable, n);
        uint32_t element = ir_op(ir, whole) == SpvOpCompositeConstruct
                               ? ir_arg(ir, whole, n)
                               : constant_element(ir, whole, n);

        if (!element)
            element = ir_build(ir, store, SpvOpCompositeExtract, type_element(ir, type, n),
                               IR_ARGS(whole, ir_lit(ir, n)));
        decor_pass_non_uniform(ir, whole, element);
        add_use(s, part, ir_build(ir, store, SpvOpStore, 0, IR_ARGS(part, element)));
    }
    ir_remove(ir, store);
}

static void split_variable(struct splitter *s, uint32_t variable)
{
    struct ir *ir = s->ir;

    for (uint32_t at = pointer_of(s, variable)->first_use; at; at = s->uses.at[at - 1].next) {
        uint32_t inst = s->uses.at[at - 1].inst;

        if (ir_is_chain(ir, inst))
            split_chain(s, variable, inst);
        else if (ir_op(ir, inst) == SpvOpLoad)
            split_load(s, variable, inst);
        else
            split_store(s, variable, inst);
    }
    ir_remove(ir, variable);
}

const char *check_split_limit(struct arena *arena, const char *value)
{
    uint32_t limit;

    (void)arena;
    return number_read(&value, &limit) && !*value ? NULL
                                                  : "it takes a whole number from 0 to 4294967295";
}

static uint32_t limit_of(const char *value)
{
    uint32_t limit = DEFAULT_LIMIT;

    if (value)
        number_read(&value, &limit);
    return limit ? limit : UINT32_MAX;
}

bool pass_split(struct ir *ir, struct ir_function *function, const struct pass_call *call)
{
    struct splitter s = {.ir = ir, .function = function, .longest = UINT32_MAX};
    bool changed = false;

    s.always = call->variant & SPLIT_WHENEVER_POSSIBLE;
    if (s.always)
        s.longest = limit_of(call->value);
    ir_clear_tags(ir);
    for (uint32_t inst = ir_next(ir, function->blocks.at[0]); ir_is_variable(ir, inst);
         inst = ir_next(ir, inst))
        if (ir_op(ir, inst) == SpvOpVariable &&
            is_aggregate(ir, type_pointee(ir, ir_type(ir, inst))))
            track_variable(&s, inst);
    if (!s.variables.count)
        return false;
    find_uses(&s);
    debug_find_variables(ir, function, &s.debug);
    s.room = FREE_INSTRUCTIONS + (int64_t)s.uses.count * ADDED_PER_USE;
    VEC_EACH (variable, &s.variables) {
        if (should_split(&s, variable)) {
            split_variable(&s, variable);
            changed = true;
        }
    }
    if (changed)
        function->work |= WORK_PROMOTE | WORK_SIMPLIFY;
    return changed;
}
