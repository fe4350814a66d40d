/* tables.c: variables that are filled once, as with a constant.
 *
 * What a variable holds before it is written is undefined, so it may as well be what is written
 * later. Stores of constants therefore become an initialiser if they all store the same whole
 * value, or if they stand together in one block, with nothing between them that could read.
 *
 * Where a local variable is filled in that way with values that are not constant, the stores become
 * one, which is shorter and shows whether the variable is a copy.
 *
 * Cost: O(accesses), since a table is built only if it has a few elements for each store.
 */
#include "passes/memory/variables.h"

#include "analysis/alias.h"
#include "ir/cfg.h"
#include "ir/constants.h"
#include "ir/decor.h"

enum { FREE_ELEMENTS = 16, ELEMENTS_PER_STORE = 4, LONGEST_TABLE = SPIRV_MAX_INST_WORDS - 3 };

/* A part of a table: a value, 0 if it is not written, or else `children` and those after it. */
struct part {
    uint32_t type, value, children;
};

struct builder {
    struct ir *ir;
    VEC(struct part) parts;
    uint32_t room;
    uint32_t last_store;
    bool has_unknowns;
};

static uint32_t initializer_of(const struct ir *ir, uint32_t variable)
{
    return ir_count(ir, variable) > 1 ? ir_arg(ir, variable, 1) : 0;
}

static bool open_part(struct builder *b, uint32_t at)
{
    struct ir *ir = b->ir;
    struct part part = b->parts.at[at];
    uint32_t length = type_length(ir, part.type);

    if (length > min_u32(b->room, LONGEST_TABLE) ||
        (part.value && !constant_is_known(ir, part.value)))
        return false;
    b->room -= length;
    b->parts.at[at].children = b->parts.count;
    for (uint32_t n = 0; n < length; n++) {
        struct part child = {.type = type_element(ir, part.type, n),
                             .value = part.value ? constant_element(ir, part.value, n) : 0};

        VEC_PUSH(ir->scratch, &b->parts, child);
    }
    return true;
}

/* Only a store may take a value that has a rounding mode. */
static bool may_gather(struct ir *ir, uint32_t variable, uint32_t store)
{
    return ir_is_local(ir, variable) && ir_arg(ir, store, 0) != variable &&
           access_is_plain(ir, store) && !decor_has(ir, ir_arg(ir, store, 1), DECOR_FLOAT_MODE);
}

static bool apply_store(struct builder *b, uint32_t variable, uint32_t store)
{
    struct ir *ir = b->ir;
    struct access_path path;
    uint32_t at = 0;

    access_path_of(ir, ir_arg(ir, store, 0), &path);
    if (path.base != variable ||
        (!constant_is_known(ir, ir_arg(ir, store, 1)) && !may_gather(ir, variable, store)))
        return false;
    b->last_store = store;
    b->has_unknowns |= !constant_is_known(ir, ir_arg(ir, store, 1));
    for (uint32_t i = 0; i < path.count; i++) {
        uint32_t index = constant_index(ir, path.indexes[i]);

        if (index >= type_length(ir, b->parts.at[at].type) ||
            (!b->parts.at[at].children && !open_part(b, at)))
            return false;
        at = b->parts.at[at].children + index;
    }
    b->parts.at[at].value = ir_arg(ir, store, 1);
    b->parts.at[at].children = 0;
    return true;
}

static uint32_t join_values(const struct builder *b, uint32_t type, const uint32_t *values)
{
    struct ir *ir = b->ir;
    uint32_t length = type_length(ir, type);

    for (uint32_t n = 0; n < length; n++)
        if (!constant_is_known(ir, values[n]) && ir_op(ir, values[n]) != SpvOpUndef)
            return ir_build(ir, b->last_store, SpvOpCompositeConstruct, type, length, values);
    return constant_composite(ir, type, length, values);
}

/* A part's children come after it. */
static uint32_t close_parts(struct builder *b)
{
    struct ir *ir = b->ir;
    uint32_t *values = ARENA_NEW(ir->scratch, uint32_t, b->parts.count);

    for (uint32_t at = b->parts.count; at-- > 0;) {
        struct part part = b->parts.at[at];

        if (part.children)
            values[at] = join_values(b, part.type, values + part.children);
        else
            values[at] = part.value ? part.value : constant_zero(ir, part.type);
    }
    return values[0];
}

/* Whether no load can see some of the stores without the others, or the initialiser before them. */
static bool stores_stand_together(const struct variable_scan *scan,
                                  const struct variable_uses *uses)
{
    const struct ir *ir = scan->ir;
    const struct variable_access *first = NULL;
    bool starts_defined = initializer_of(ir, uses->variable);
    uint32_t stores_seen = 0;

    if (starts_defined && !ir_is_local(ir, uses->variable))
        return false;
    EACH_ACCESS (access, scan, uses) {
        uint32_t label = ir_block_of(ir, access->inst);

        if (ir_op(ir, access->inst) == SpvOpStore) {
            first = first ? first : access;
            stores_seen++;
            if (label != ir_block_of(ir, first->inst) ||
                (access->calls != first->calls && !ir_is_local(ir, uses->variable)))
                return false;
        } else if (ir_op(ir, access->inst) == SpvOpLoad) {
            if (first && stores_seen < uses->store_count)
                return false;
            if (starts_defined &&
                !(first && cfg_dominates(ir, ir_block_of(ir, first->inst), label)))
                return false;
        }
    }
    return true;
}

/* What the stores leave, or 0. Unless that is a constant, a new store of it is made. */
static uint32_t content_after_stores(const struct variable_scan *scan,
                                     const struct variable_uses *uses)
{
    struct ir *ir = scan->ir;
    struct builder b = {.ir = ir, .room = FREE_ELEMENTS + uses->store_count * ELEMENTS_PER_STORE};
    struct part whole = {.type = type_pointee(ir, ir_type(ir, uses->variable)),
                         .value = initializer_of(ir, uses->variable)};

    if ((whole.value && !constant_is_known(ir, whole.value)) || !stores_stand_together(scan, uses))
        return 0;
    VEC_PUSH(ir->scratch, &b.parts, whole);
    EACH_ACCESS (access, scan, uses)
        if (ir_op(ir, access->inst) == SpvOpStore && !apply_store(&b, uses->variable, access->inst))
            return 0;
    /* A construct names every element, so most of them must have been stored anyway. */
    if (b.has_unknowns && b.parts.count > uses->store_count * 2)
        return 0;
    uint32_t content = close_parts(&b);
    if (ir_is_local(ir, content))
        ir_build(ir, b.last_store, SpvOpStore, 0, IR_ARGS(uses->variable, content));
    return content;
}

/* The constant that the initialiser and each store give the whole variable, or 0. */
static uint32_t only_content(const struct variable_scan *scan, const struct variable_uses *uses)
{
    const struct ir *ir = scan->ir;
    uint32_t only = initializer_of(ir, uses->variable);

    EACH_ACCESS (access, scan, uses) {
        if (ir_op(ir, access->inst) != SpvOpStore)
            continue;
        uint32_t value = ir_arg(ir, access->inst, 1);
        if (ir_arg(ir, access->inst, 0) != uses->variable || (only && value != only) ||
            !(ir_traits(ir, value) & OP_CONSTANT) || ir_is_local(ir, value))
            return 0;
        only = value;
    }
    return only;
}

bool make_table(const struct variable_scan *scan, struct variable_uses *uses)
{
    struct ir *ir = scan->ir;
    uint32_t type = type_pointee(ir, ir_type(ir, uses->variable));

    if (!uses->store_count || !type_is_data(ir, type) ||
        type_content(ir, type) & (HOLDS_PHYSICAL_POINTER | HOLDS_COOPERATIVE))
        return false;
    uint32_t content = only_content(scan, uses);
    if (!content)
        content = content_after_stores(scan, uses);
    if (!content)
        return false;
    /* The new store is not in the list of accesses. */
    uses->escapes = ir_is_local(ir, content);
    if (!uses->escapes)
        ir_rewrite(ir, uses->variable, SpvOpVariable,
                   IR_ARGS(ir_arg(ir, uses->variable, 0), content));
    EACH_ACCESS (access, scan, uses) {
        if (ir_op(ir, access->inst) == SpvOpStore) {
            ir_remove(ir, access->inst);
            access->function->work |= WORK_SWEEP;
        }
    }
    uses->store_count = uses->escapes;
    return true;
}

/* What a load gives, or 0 if that depends on an unknown index. */
static uint32_t loaded_constant(struct ir *ir, uint32_t variable, uint32_t load)
{
    uint32_t value = initializer_of(ir, variable);
    struct access_path path;

    if (!type_is_data(ir, ir_type(ir, load)))
        return 0;
    if (!value)
        return constant_undef(ir, ir_type(ir, load));
    access_path_of(ir, ir_arg(ir, load, 0), &path);
    if (path.base != variable)
        return 0;
    for (uint32_t i = 0; value && i < path.count; i++) {
        /* All the parts of a null are the same. */
        if (ir_op(ir, value) == SpvOpConstantNull)
            return constant_zero(ir, ir_type(ir, load));
        value = constant_element(ir, value, constant_index(ir, path.indexes[i]));
    }
    return value;
}

bool read_table(const struct variable_scan *scan, struct variable_uses *uses)
{
    struct ir *ir = scan->ir;
    bool changed = false;

    EACH_ACCESS (access, scan, uses) {
        uint32_t value = ir_op(ir, access->inst) == SpvOpLoad
                             ? loaded_constant(ir, uses->variable, access->inst)
                             : 0;

        if (value) {
            ir_replace(ir, access->inst, value);
            access->function->work |= WORK_SIMPLIFY | WORK_SWEEP;
            changed = true;
        }
    }
    return changed;
}
