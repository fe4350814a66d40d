/* scalars.c: replaces each input and output that is an array or a matrix with a variable for each
 * of its leaves, which are the scalars, vectors or structs that it is made of.
 *
 * Every leaf keeps its slots, and the array that has an element for each vertex. An access with an
 * index that is not constant goes through a local copy.
 *
 * Skips:   built-ins, and whatever else has no Location.
 * Refuses: a variable whose slots are not known; a pointer to several leaves that is not just
 *          loaded or stored; a variable index, where other invocations share the output.
 * Cost:    a walk of the code, and a step for each leaf that an access covers.
 */
#include "analysis/alias.h"
#include "passes/passes.h"
#include "passes/stages/varyings.h"

#define RULE "interface-replacement"

/* Each level of a placed varying has an element, so deeper ones are nearly all of length 1. */
enum { MOST_LEVELS = LONGEST_ACCESS_PATH - 4 };

struct divider {
    struct ir *ir;
    struct varyings varyings;
    struct names names;
    struct heirs heirs;
    u32vec dead;
};

/* The leaves that a pointer covers, and the indexes into them that are left. */
struct span {
    const struct varying *varying;
    uint32_t vertex; /* its index; 0 if there is none, or if `is_arrayed` */
    bool is_arrayed;
    uint32_t type; /* without the array of vertices */
    const uint32_t *leaves;
    uint32_t index_count;
    uint32_t indexes[LONGEST_ACCESS_PATH];
};

static bool is_divisible(const struct ir *ir, uint32_t type)
{
    return type_is_array(ir, type) || ir_op(ir, type) == SpvOpTypeMatrix;
}

/* The arrays and matrices around a leaf, from the outside in. */
struct levels {
    uint32_t count, leaf_count, leaf_type;
    uint32_t types[MOST_LEVELS + 1];
};

static struct levels levels_of(const struct ir *ir, uint32_t type)
{
    struct levels levels = {.leaf_count = 1, .leaf_type = type};

    while (is_divisible(ir, levels.leaf_type) && levels.count <= MOST_LEVELS) {
        levels.types[levels.count++] = levels.leaf_type;
        levels.leaf_count *= type_length(ir, levels.leaf_type);
        levels.leaf_type = ir_arg(ir, levels.leaf_type, 0);
    }
    return levels;
}

/* The indexes that lead to leaf number n. */
static void path_to_leaf(const struct ir *ir, const struct levels *levels, uint32_t n,
                         uint32_t *indexes)
{
    for (uint32_t level = levels->count; level-- > 0;) {
        indexes[level] = n % type_length(ir, levels->types[level]);
        n /= type_length(ir, levels->types[level]);
    }
}

static _Noreturn void refuse(struct ir *ir, const struct varying *varying, const char *cause)
{
    ir_refuse(ir, RULE, "%s cannot be replaced, because %s", names_describe(ir, varying->variable),
              cause);
}

/* Variables */

/* Integers and doubles cannot be interpolated, which validators do not see within an array. */
static bool lacks_flat(const struct ir *ir, const struct varying *varying, uint32_t leaf_type)
{
    return varying->is_fragment_input && !varying->whole.is_arrayed &&
           (ir_op(ir, type_scalar(ir, leaf_type)) == SpvOpTypeInt ||
            type_width(ir, leaf_type) == 64) &&
           !decor_find(ir, varying->variable, NO_MEMBER, SpvDecorationFlat);
}

static void make_leaf(struct divider *d, const struct varying *varying, const struct levels *levels,
                      uint32_t n)
{
    struct ir *ir = d->ir;
    uint32_t variable = varying->variable, type = levels->leaf_type, indexes[MOST_LEVELS];
    uint32_t location = varying->whole.slot / 4 + n * varyings_locations(&d->varyings, type);
    uint32_t offset = decor_number(ir, variable, SpvDecorationOffset, 0) +
                      n * type_lanes(ir, type) * type_width(ir, type) / 8;
    uint32_t initializer = ir_count(ir, variable) > 1 ? ir_arg(ir, variable, 1) : 0;
    struct text suffix = {.arena = ir->scratch};

    if (varying->whole.is_arrayed)
        type = type_array_like(ir, pointee_of(ir, variable), type);
    uint32_t leaf = heirs_add(ir, &d->heirs, variable, type);

    module_set_decoration(ir, leaf, SpvDecorationLocation, location);
    module_set_decoration(ir, leaf, SpvDecorationOffset, offset);
    if (lacks_flat(ir, varying, levels->leaf_type))
        decor_add(ir, leaf, SpvDecorationFlat, 0, NULL);
    path_to_leaf(ir, levels, n, indexes);
    for (uint32_t level = 0; level < levels->count; level++)
        text_printf(&suffix, "[%u]", indexes[level]);
    names_derive(ir, &d->names, variable, leaf, text_string(&suffix));
    if (!initializer)
        return;
    if (ir_op(ir, initializer) == SpvOpConstantNull)
        initializer = constant_zero(ir, type);
    else
        for (uint32_t level = 0; level < levels->count && initializer; level++)
            initializer =
                varying->whole.is_arrayed ? 0 : constant_element(ir, initializer, indexes[level]);
    if (!initializer)
        refuse(ir, varying, "its initialiser cannot be taken apart");
    ir_append_args(ir, leaf, IR_ARGS(initializer));
}

static bool divide_variable(struct divider *d, const struct varying *varying)
{
    struct ir *ir = d->ir;

    if (!varying->is_listed || varying->is_built_in || !is_divisible(ir, varying->whole.type) ||
        !decor_find(ir, varying->variable, NO_MEMBER, SpvDecorationLocation))
        return false;
    struct levels levels = levels_of(ir, varying->whole.type);

    if (!varying->is_placed)
        refuse(ir, varying, "its locations are not known, or are too many");
    if (levels.count > MOST_LEVELS)
        refuse(ir, varying, "its arrays are nested too deeply");
    if (decor_has(ir, varying->variable, DECOR_LINKAGE))
        refuse(ir, varying, "other modules link to it");
    if (varying_is_captured(ir, varying) && !type_width(ir, levels.leaf_type))
        refuse(ir, varying, "transform feedback records its structs");
    if (!d->dead.count)
        d->names = names_find(ir);
    ir_spend(ir, levels.leaf_count);
    for (uint32_t n = 0; n < levels.leaf_count; n++)
        make_leaf(d, varying, &levels, n);
    u32vec_push(ir->scratch, &d->dead, varying->variable);
    return true;
}

/* Accesses */

static struct span span_of(struct divider *d, uint32_t pointer)
{
    struct ir *ir = d->ir;
    const struct varying *varying = varying_of_value(&d->varyings, pointer);
    uint32_t place = map_get(&d->heirs.places, varying->variable), at = 0;
    struct span span = {
        .varying = varying, .type = varying->whole.type, .leaves = d->heirs.lists.at[place - 1].at};
    struct access_path path;

    access_path_of(ir, pointer, &path);
    if (path.base != varying->variable)
        refuse(ir, varying, "too many indexes lead into it");
    if (varying->whole.is_arrayed && path.count)
        span.vertex = path.indexes[at++];
    span.is_arrayed = varying->whole.is_arrayed && !span.vertex;
    for (; at < path.count && is_divisible(ir, span.type); at++) {
        uint32_t index = constant_index(ir, path.indexes[at]);

        if (index >= type_length(ir, span.type))
            break;
        span.type = ir_arg(ir, span.type, 0);
        span.leaves += (size_t)index * levels_of(ir, span.type).leaf_count;
    }
    while (at < path.count)
        span.indexes[span.index_count++] = path.indexes[at++];
    return span;
}

/* From `base` by way of `first`, unless that is 0, and the indexes. */
static uint32_t build_pointer(struct ir *ir, uint32_t before, uint32_t pointee, uint32_t base,
                              uint32_t first, uint32_t index_count, const uint32_t *indexes)
{
    uint32_t args[2 + LONGEST_ACCESS_PATH] = {base, first}, count = first ? 2 : 1;

    for (uint32_t i = 0; i < index_count; i++)
        args[count++] = indexes[i];
    if (count == 1)
        return base;
    uint32_t type = type_pointer(ir, type_storage(ir, ir_type(ir, base)), pointee);
    return ir_build(ir, before, SpvOpAccessChain, type, count, args);
}

/* An access like `model`, a load or a store, with its memory operands. A load has no `object`. */
static uint32_t build_access(struct ir *ir, uint32_t model, uint32_t pointer, uint32_t object)
{
    uint32_t access = ir_copy(ir, model);

    ir_at(ir, access)->type = object ? 0 : pointee_of(ir, pointer);
    ir_set_arg(ir, access, 0, pointer);
    if (object)
        ir_set_arg(ir, access, 1, object);
    ir_insert(ir, access, model);
    return access;
}

static uint32_t load_leaves(struct ir *ir, const struct span *span, uint32_t vertex, uint32_t at)
{
    struct levels levels = levels_of(ir, span->type);
    uint32_t values[LOCATION_COUNT] = {0}, count = levels.leaf_count;

    ir_spend(ir, count);
    for (uint32_t n = 0; n < count; n++) {
        uint32_t pointer =
            build_pointer(ir, at, levels.leaf_type, span->leaves[n], vertex, 0, NULL);

        values[n] = ir_op(ir, at) == SpvOpLoad
                        ? build_access(ir, at, pointer, 0)
                        : ir_build(ir, at, SpvOpLoad, levels.leaf_type, IR_ARGS(pointer));
    }
    for (uint32_t level = levels.count; level-- > 0;) {
        uint32_t type = levels.types[level], length = type_length(ir, type);

        count /= length;
        for (uint32_t n = 0; n < count; n++)
            values[n] = ir_build(ir, at, SpvOpCompositeConstruct, type, length,
                                 &values[(size_t)n * length]);
    }
    return values[0];
}

static void store_leaves(struct ir *ir, const struct span *span, uint32_t vertex, uint32_t store,
                         uint32_t object)
{
    struct levels levels = levels_of(ir, span->type);
    uint32_t args[1 + MOST_LEVELS] = {object};

    ir_spend(ir, levels.leaf_count);
    for (uint32_t n = 0; n < levels.leaf_count; n++) {
        path_to_leaf(ir, &levels, n, args + 1);
        for (uint32_t level = 1; level <= levels.count; level++)
            args[level] = ir_lit(ir, args[level]);
        uint32_t value =
            ir_build(ir, store, SpvOpCompositeExtract, levels.leaf_type, 1 + levels.count, args);

        build_access(ir, store,
                     build_pointer(ir, store, levels.leaf_type, span->leaves[n], vertex, 0, NULL),
                     value);
    }
}

static void access_all_vertices(struct ir *ir, const struct span *span, uint32_t access)
{
    uint32_t type = pointee_of(ir, span->varying->variable), length = type_length(ir, type);
    u32vec values = {0};

    if (!length)
        refuse(ir, span->varying, "it is used whole, and the number of its vertices is not known");
    for (uint32_t n = 0; n < length; n++) {
        uint32_t vertex = constant_uint(ir, n);

        if (ir_op(ir, access) == SpvOpLoad)
            u32vec_push(ir->scratch, &values, load_leaves(ir, span, vertex, access));
        else
            store_leaves(ir, span, vertex, access,
                         ir_build(ir, access, SpvOpCompositeExtract, span->type,
                                  IR_ARGS(ir_arg(ir, access, 1), ir_lit(ir, n))));
    }
    if (ir_op(ir, access) == SpvOpLoad)
        ir_rewrite(ir, access, SpvOpCompositeConstruct, values.count, values.at);
    else
        ir_remove(ir, access);
}

/* A store writes the other leaves back, which would undo what another invocation has stored. In
 * tessellation control, a vertex is written by its own invocation alone. */
static void access_through_copy(struct ir *ir, struct ir_function *function,
                                const struct span *span, uint32_t access)
{
    const struct varying *varying = span->varying;
    bool is_store = ir_op(ir, access) == SpvOpStore;
    bool has_meshes = ir_has_capability(ir, SpvCapabilityMeshShadingEXT) ||
                      ir_has_capability(ir, SpvCapabilityMeshShadingNV);

    if (is_store && varying->is_shared && (varying->is_patch || has_meshes))
        refuse(ir, varying, "invocations share it, and a store has an index that is not constant");
    uint32_t copy = ir_build_variable(ir, function, span->type);
    uint32_t whole = load_leaves(ir, span, span->vertex, access);

    ir_build(ir, access, SpvOpStore, 0, IR_ARGS(copy, whole));
    uint32_t pointer = build_pointer(ir, access, pointee_of(ir, ir_arg(ir, access, 0)), copy, 0,
                                     span->index_count, span->indexes);
    if (!is_store) {
        ir_rewrite(ir, access, SpvOpLoad, IR_ARGS(pointer));
        return;
    }
    ir_build(ir, access, SpvOpStore, 0, IR_ARGS(pointer, ir_arg(ir, access, 1)));
    store_leaves(ir, span, span->vertex, access,
                 ir_build(ir, access, SpvOpLoad, span->type, IR_ARGS(copy)));
    ir_remove(ir, access);
}

static void divide_access(struct divider *d, struct ir_function *function, uint32_t access)
{
    struct ir *ir = d->ir;
    struct span span = span_of(d, ir_arg(ir, access, 0));

    if (type_content(ir, span.type) & HOLDS_STORAGE_ONLY)
        refuse(ir, span.varying, "the module cannot compute with its small numbers");
    if (span.is_arrayed) {
        access_all_vertices(ir, &span, access);
    } else if (span.index_count) {
        access_through_copy(ir, function, &span, access);
    } else if (ir_op(ir, access) == SpvOpLoad) {
        ir_replace(ir, access, load_leaves(ir, &span, span.vertex, access));
    } else {
        store_leaves(ir, &span, span.vertex, access, ir_arg(ir, access, 1));
        ir_remove(ir, access);
    }
}

/* A pointer to several leaves is tagged like its variable, and stays until its users have gone. */
static void follow_chain(struct divider *d, uint32_t chain)
{
    struct ir *ir = d->ir;

    ir_set_tag(ir, chain, ir_tag(ir, ir_arg(ir, chain, 0)));
    struct span span = span_of(d, chain);

    if (is_divisible(ir, span.type)) {
        u32vec_push(ir->scratch, &d->dead, chain);
        return;
    }
    ir_set_tag(ir, chain, 0);
    ir_replace_chain(ir, chain,
                     build_pointer(ir, chain, pointee_of(ir, chain), span.leaves[0], span.vertex,
                                   span.index_count, span.indexes));
}

static void redirect(struct divider *d, struct ir_function *function, uint32_t inst)
{
    struct ir *ir = d->ir;

    if (ir_op(ir, inst) == SpvOpCopyMemory && ir_count(ir, inst) == 2 &&
        first_tagged_operand(ir, inst)) {
        uint32_t load = module_split_copy(ir, RULE, inst);

        if (first_tagged_operand(ir, load))
            divide_access(d, function, load);
    }
    uint32_t pointer = first_tagged_operand(ir, inst), op = ir_op(ir, inst);

    if (!pointer)
        return;
    if (op == SpvOpCopyObject)
        ir_replace(ir, inst, pointer);
    else if (ir_is_chain(ir, inst))
        follow_chain(d, inst);
    else if (op == SpvOpLoad || (op == SpvOpStore && pointer == ir_arg(ir, inst, 0)))
        divide_access(d, function, inst);
    else
        refuse_use(ir, RULE, varying_of_value(&d->varyings, pointer)->variable, inst);
}

static bool divide_varyings(struct ir *ir, uint32_t storage_class)
{
    struct divider d = {.ir = ir, .varyings = varyings_find(ir, storage_class)};

    for (uint32_t n = 0; n < d.varyings.list.count; n++)
        if (!divide_variable(&d, &d.varyings.list.at[n]))
            ir_set_tag(ir, d.varyings.list.at[n].variable, 0);
    if (!d.dead.count)
        return false;
    EACH_CODE (ir, inst)
        redirect(&d, inst_function, inst);
    /* A phi may come before the pointer that it takes. */
    EACH_CODE (ir, inst)
        if (ir_op(ir, inst) == SpvOpPhi)
            redirect(&d, inst_function, inst);
    VEC_EACH (value, &d.dead)
        ir_remove(ir, value);
    heirs_enter(ir, RULE, &d.heirs);
    return true;
}

bool pass_divide_varyings(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    bool changed = divide_varyings(ir, SpvStorageClassInput);
    return divide_varyings(ir, SpvStorageClassOutput) || changed;
}
