/* rules_composite.c: chains of extractions, insertions, constructions and copies. */
#include "fold/rules.h"

enum { MAX_PATH = 12, MAX_CHAIN = 128, MAX_ELEMENTS = 64, MAX_COPIED_ELEMENTS = 1024 };

/* Indexes, as literal operands. */
struct path {
    const uint32_t *at;
    uint32_t length;
};

static struct path path_of(const struct ir *ir, uint32_t value)
{
    uint32_t skipped = ir_op(ir, value) == SpvOpCompositeInsert ? 2 : 1;

    return (struct path){ir_args(ir, value) + skipped, ir_count(ir, value) - skipped};
}

static struct path path_after(struct path path, uint32_t skipped)
{
    return (struct path){path.at + skipped, path.length - skipped};
}

/* Whether one is the start of the other. */
static bool paths_overlap(struct path a, struct path b)
{
    for (uint32_t i = 0; i < min_u32(a.length, b.length); i++)
        if (a.at[i] != b.at[i])
            return false;
    return true;
}

static bool paths_equal(struct path a, struct path b)
{
    return a.length == b.length && paths_overlap(a, b);
}

static uint32_t type_at(const struct ir *ir, uint32_t type, struct path path)
{
    for (uint32_t i = 0; i < path.length; i++)
        type = type_element(ir, type, ir_untag(ir, path.at[i]));
    return type;
}

/* The operands of an extraction or an insertion. */
struct access {
    uint32_t count;
    uint32_t args[2 + 2 * MAX_PATH];
};

static void add_path(struct access *access, struct path path)
{
    memcpy(access->args + access->count, path.at, path.length * sizeof *path.at);
    access->count += path.length;
}

static uint32_t rewrite_as_extract(struct ir *ir, uint32_t value, uint32_t source, struct path path)
{
    struct access access = {1, {source}};

    if (!path.length)
        return ir_type(ir, source) == ir_type(ir, value) ? source : 0;
    add_path(&access, path);
    return rewrite_move(ir, value, SpvOpCompositeExtract, access.count, access.args);
}

/* Element n, if it is at hand; or 0. */
static uint32_t element_of(struct ir *ir, uint32_t composite, uint32_t n)
{
    uint32_t type = ir_type(ir, composite);

    if (is_op(ir, composite, SpvOpCompositeConstruct))
        return ir_count(ir, composite) == type_length(ir, type) ? ir_arg(ir, composite, n) : 0;
    if (ir_op(ir, composite) == SpvOpCompositeConstructReplicateEXT ||
        ir_op(ir, composite) == SpvOpConstantCompositeReplicateEXT)
        return ir_arg(ir, composite, 0);
    if (ir_is_local(ir, composite) || n >= type_length(ir, type) ||
        !type_is_data(ir, type_element(ir, type, n)))
        return 0;
    return constant_element(ir, composite, n);
}

/* One step towards where a part of a composite comes from. */
static bool step_to_source(struct ir *ir, uint32_t *source, struct path *path)
{
    uint32_t element;

    if (is_op(ir, *source, SpvOpCompositeInsert)) {
        struct path inserted = path_of(ir, *source);

        if (!paths_overlap(inserted, *path)) {
            *source = ir_arg(ir, *source, 1);
            return true;
        }
        if (inserted.length > path->length)
            return false;
        *source = ir_arg(ir, *source, 0);
        *path = path_after(*path, inserted.length);
        return true;
    }
    if (is_op(ir, *source, SpvOpCopyLogical)) {
        uint32_t original = ir_arg(ir, *source, 0);

        if (type_at(ir, ir_type(ir, original), *path) != type_at(ir, ir_type(ir, *source), *path))
            return false;
        *source = original;
        return true;
    }
    element = element_of(ir, *source, ir_untag(ir, path->at[0]));
    if (!element)
        return false;
    *source = element;
    *path = path_after(*path, 1);
    return true;
}

static uint32_t extract_from_source(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);
    struct path path = path_of(ir, value);
    uint32_t index;

    if (path.length > MAX_PATH)
        return 0;
    for (uint32_t steps = 0; path.length && step_to_source(ir, &source, &path); steps++)
        if (steps == MAX_CHAIN)
            return 0;
    if (path.length && moves_lanes(ir, source)) {
        struct lane_source lane = lane_of_vector(ir, source, ir_untag(ir, path.at[0]));

        index = ir_lit(ir, lane.index);
        source = lane.scalar ? lane.scalar : lane.vector;
        path = (struct path){&index, !lane.scalar};
    }
    return source == ir_arg(ir, value, 0) ? 0 : rewrite_as_extract(ir, value, source, path);
}

static uint32_t extract_of_extract(struct ir *ir, uint32_t value)
{
    uint32_t inner = ir_arg(ir, value, 0);

    if (!is_op(ir, inner, SpvOpCompositeExtract) || !ir_has_one_use(ir, inner) ||
        path_of(ir, inner).length + path_of(ir, value).length > MAX_PATH)
        return 0;
    struct access access = {1, {ir_arg(ir, inner, 0)}};

    add_path(&access, path_of(ir, inner));
    add_path(&access, path_of(ir, value));
    return rewrite_move(ir, value, SpvOpCompositeExtract, access.count, access.args);
}

/* The insertion is made in the extracted part alone. */
static uint32_t extract_around_insert(struct ir *ir, uint32_t value)
{
    uint32_t insert = ir_arg(ir, value, 0);
    struct path path = path_of(ir, value);

    if (!is_op(ir, insert, SpvOpCompositeInsert) || !dies_with(ir, insert, value) ||
        path_of(ir, insert).length > MAX_PATH || path_of(ir, insert).length <= path.length ||
        !paths_overlap(path, path_of(ir, insert)) || !type_is_data(ir, ir_type(ir, value)))
        return 0;
    struct access part = {1, {ir_arg(ir, insert, 1)}};
    struct access access = {2, {ir_arg(ir, insert, 0)}};

    add_path(&part, path);
    add_path(&access, path_after(path_of(ir, insert), path.length));
    access.args[1] = build_as(ir, value, origin_of(ir, value), SpvOpCompositeExtract,
                              ir_type(ir, value), part.count, part.args);
    return rewrite_move(ir, value, SpvOpCompositeInsert, access.count, access.args);
}

/* A part of a selection of composites is the selection of parts that are at hand. */
static uint32_t extract_of_select(struct ir *ir, uint32_t value)
{
    uint32_t select = ir_arg(ir, value, 0);
    uint32_t args[3] = {0};
    uint32_t missing = 0;

    if (!is_op(ir, select, SpvOpSelect) || is_vector(ir, select) || ir_count(ir, value) != 2 ||
        type_content(ir, ir_type(ir, select)) & ~(uint32_t)HOLDS_LAYOUT ||
        !runs_as_often(ir, select, value))
        return 0;
    for (uint32_t arm = 1; arm <= 2; arm++) {
        uint32_t source = ir_arg(ir, select, arm);
        struct path path = path_of(ir, value);

        args[arm] = step_to_source(ir, &source, &path) && !path.length ? source : 0;
        missing += !args[arm];
    }
    if (missing > dies_with(ir, select, value))
        return 0;
    args[0] = ir_arg(ir, select, 0);
    for (uint32_t arm = 1; arm <= 2; arm++)
        if (!args[arm])
            args[arm] = ir_build(ir, value, SpvOpCompositeExtract, ir_type(ir, value),
                                 IR_ARGS(ir_arg(ir, select, arm), ir_arg(ir, value, 1)));
    return rewrite_move(ir, value, SpvOpSelect, COUNT_OF(args), args);
}

/* Where the carry or the high half is not wanted. */
static uint32_t extract_low_half(struct ir *ir, uint32_t value)
{
    uint32_t pair = ir_arg(ir, value, 0);
    uint32_t op = ir_op(ir, pair);

    if (op < SpvOpIAddCarry || op > SpvOpSMulExtended || ir_count(ir, value) != 2 ||
        ir_literal(ir, value, 1) != 0 || !dies_with(ir, pair, value) || decor_flags(ir, pair))
        return 0;
    op = op == SpvOpIAddCarry ? SpvOpIAdd : op == SpvOpISubBorrow ? SpvOpISub : SpvOpIMul;
    return rewrite_as(ir, value, origin_of(ir, pair), op, 2, ir_args(ir, pair));
}

static uint32_t insert_unchanged(struct ir *ir, uint32_t value)
{
    uint32_t object = ir_arg(ir, value, 0);
    uint32_t source = ir_arg(ir, value, 1);
    struct path path = path_of(ir, value);
    bool is_extract = is_op(ir, object, SpvOpCompositeExtract);

    if (ir_op(ir, object) == SpvOpUndef)
        return source;
    for (uint32_t steps = 0; steps < MAX_LANES; steps++) {
        if (path.length ? is_extract && ir_arg(ir, object, 0) == source &&
                              paths_equal(path_of(ir, object), path)
                        : source == object)
            return ir_arg(ir, value, 1);
        if (!path.length || !step_to_source(ir, &source, &path))
            break;
    }
    return 0;
}

static uint32_t insert_over_insert(struct ir *ir, uint32_t value)
{
    uint32_t earlier = ir_arg(ir, value, 1);

    if (!is_op(ir, earlier, SpvOpCompositeInsert) ||
        path_of(ir, earlier).length < path_of(ir, value).length ||
        !paths_overlap(path_of(ir, earlier), path_of(ir, value)))
        return 0;
    ir_set_arg(ir, value, 1, ir_arg(ir, earlier, 1));
    return value;
}

/* A part that is taken out, changed and put back is changed in place. */
static uint32_t insert_changed_part(struct ir *ir, uint32_t value)
{
    uint32_t inner = ir_arg(ir, value, 0);
    uint32_t whole = ir_arg(ir, value, 1);

    if (!is_op(ir, inner, SpvOpCompositeInsert) || !ir_has_one_use(ir, inner))
        return 0;
    uint32_t part = ir_arg(ir, inner, 1);

    if (!is_op(ir, part, SpvOpCompositeExtract) || ir_arg(ir, part, 0) != whole ||
        !paths_equal(path_of(ir, part), path_of(ir, value)) ||
        path_of(ir, value).length + path_of(ir, inner).length > MAX_PATH)
        return 0;
    struct access access = {2, {ir_arg(ir, inner, 0), whole}};

    add_path(&access, path_of(ir, value));
    add_path(&access, path_of(ir, inner));
    return rewrite_move(ir, value, SpvOpCompositeInsert, access.count, access.args);
}

/* Insertions that leave every element at hand become one construction. */
static uint32_t insert_chain_to_construct(struct ir *ir, uint32_t value)
{
    uint32_t length = type_length(ir, ir_type(ir, value));
    uint32_t elements[MAX_ELEMENTS];
    uint32_t freed_words = 0;
    uint32_t missing = length;
    uint32_t link = value;
    bool dies = true;

    if (!length || length > MAX_ELEMENTS || ir_op(ir, ir_type(ir, value)) == SpvOpTypeVector)
        return 0;
    memset(elements, 0, length * sizeof *elements);
    for (uint32_t steps = 0; missing && is_op(ir, link, SpvOpCompositeInsert); steps++) {
        if (steps == MAX_CHAIN || ir_literal(ir, link, 2) >= length)
            return 0;
        uint32_t *element = &elements[ir_literal(ir, link, 2)];

        if (!*element && path_of(ir, link).length > 1)
            return 0;
        missing -= !*element;
        *element = *element ? *element : ir_arg(ir, link, 0);
        freed_words += dies ? 3 + ir_count(ir, link) : 0;
        link = ir_arg(ir, link, 1);
        dies &= ir_has_one_use(ir, link);
    }
    if (dies && ir_op(ir, link) == SpvOpCompositeConstruct)
        freed_words += 3 + length;
    if (freed_words < 3 + length ||
        (missing && is_constant(ir, link) && link == ir_arg(ir, value, 1)))
        return 0;
    for (uint32_t i = 0; i < length; i++) {
        elements[i] = elements[i] ? elements[i] : element_of(ir, link, i);
        if (!elements[i])
            return 0;
    }
    return rewrite_move(ir, value, SpvOpCompositeConstruct, length, elements);
}

/* The extraction that gives element n of a construction as element n of something else; or 0. */
static uint32_t extract_in_place(const struct ir *ir, uint32_t construct, uint32_t n)
{
    uint32_t element = ir_arg(ir, construct, n);

    if (is_op(ir, element, SpvOpCopyLogical))
        element = ir_arg(ir, element, 0);
    return is_op(ir, element, SpvOpCompositeExtract) && ir_count(ir, element) <= MAX_PATH &&
                   ir_literal(ir, element, ir_count(ir, element) - 1) == n
               ? element
               : 0;
}

static struct path parent_path(const struct ir *ir, uint32_t extract)
{
    return (struct path){path_of(ir, extract).at, path_of(ir, extract).length - 1};
}

static bool are_siblings(const struct ir *ir, uint32_t a, uint32_t b)
{
    return b && ir_arg(ir, a, 0) == ir_arg(ir, b, 0) &&
           paths_equal(parent_path(ir, a), parent_path(ir, b));
}

/* Whether OpCopyLogical could turn one into the other, given that it could their elements. */
static bool can_copy_logically(struct ir *ir, uint32_t from, uint32_t to)
{
    return ir->version >= SPIRV_VERSION(4) && ir_op(ir, from) == ir_op(ir, to) &&
           type_is_data(ir, to) &&
           (ir_op(ir, to) == SpvOpTypeStruct
                ? ir_count(ir, from) == ir_count(ir, to)
                : ir_op(ir, to) == SpvOpTypeArray && ir_arg(ir, from, 1) == ir_arg(ir, to, 1));
}

static uint32_t construct_from_own_parts(struct ir *ir, uint32_t value)
{
    uint32_t type = ir_type(ir, value);
    uint32_t first = extract_in_place(ir, value, 0);

    if (!first || ir_count(ir, value) != type_length(ir, type))
        return 0;
    for (uint32_t i = 1; i < ir_count(ir, value); i++)
        if (!are_siblings(ir, first, extract_in_place(ir, value, i)))
            return 0;
    uint32_t source = ir_arg(ir, first, 0);
    struct path path = parent_path(ir, first);
    uint32_t source_type = type_at(ir, ir_type(ir, source), path);

    if (source_type == type)
        return rewrite_as_extract(ir, value, source, path);
    if (!can_copy_logically(ir, source_type, type) || (path.length && ir_count(ir, value) < 2))
        return 0;
    if (path.length)
        source = ir_build(ir, value, SpvOpCompositeExtract, source_type, 1 + path.length,
                          ir_args(ir, first));
    return rewrite_move(ir, value, SpvOpCopyLogical, IR_ARGS(source));
}

/* All elements but one come from a composite of the same type. */
static uint32_t construct_to_insert(struct ir *ir, uint32_t value)
{
    uint32_t count = ir_count(ir, value);
    uint32_t changed = count;
    uint32_t source = 0;
    bool frees = false;

    if (count < 2 || count != type_length(ir, ir_type(ir, value)) || is_vector(ir, value))
        return 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t element = ir_arg(ir, value, i);

        if (extract_in_place(ir, value, i) == element && ir_count(ir, element) == 2 &&
            (source ? ir_arg(ir, element, 0) == source
                    : ir_type(ir, ir_arg(ir, element, 0)) == ir_type(ir, value))) {
            source = ir_arg(ir, element, 0);
            frees |= ir_has_one_use(ir, element);
        } else if (changed == count) {
            changed = i;
        } else {
            return 0;
        }
    }
    if (!frees || changed == count || ir_op(ir, source) == SpvOpCompositeInsert)
        return 0;
    return rewrite_move(ir, value, SpvOpCompositeInsert,
                        IR_ARGS(ir_arg(ir, value, changed), source, ir_lit(ir, changed)));
}

static uint32_t copy_object(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);

    if (decor_has(ir, value, DECOR_VOLATILE | DECOR_COHERENT))
        return 0;
    return ir_type(ir, source) == ir_type(ir, value) ? source : 0;
}

static uint32_t copy_of_copy(struct ir *ir, uint32_t value)
{
    uint32_t inner = ir_arg(ir, value, 0);

    if (!is_op(ir, inner, SpvOpCopyLogical))
        return 0;
    uint32_t source = ir_arg(ir, inner, 0);

    if (ir_type(ir, source) == ir_type(ir, value))
        return source;
    return rewrite_move(ir, value, SpvOpCopyLogical, IR_ARGS(source));
}

/* A composite that is made only to be copied is made in the type of the copy. */
static uint32_t copy_of_construct(struct ir *ir, uint32_t value)
{
    uint32_t source = ir_arg(ir, value, 0);
    uint32_t type = ir_type(ir, value);

    if (!type_is_data(ir, type))
        return 0;
    if (ir_op(ir, source) == SpvOpUndef)
        return constant_undef(ir, type);
    if (ir_op(ir, source) == SpvOpConstantNull)
        return constant_zero(ir, type);
    if (!(ir_op(ir, source) == SpvOpConstantComposite &&
          ir_count(ir, source) <= MAX_COPIED_ELEMENTS) &&
        !(is_op(ir, source, SpvOpCompositeConstruct) && ir_has_one_use(ir, source)))
        return 0;
    for (uint32_t i = 0; i < ir_count(ir, source); i++)
        if (ir_type(ir, ir_arg(ir, source, i)) != type_element(ir, type, i))
            return 0;
    return rewrite_move(ir, value, SpvOpCompositeConstruct, ir_count(ir, source),
                        ir_args(ir, source));
}

static const struct fold_rule extract_rules[] = {
    CALL(extract_from_source, SHAPE_ASSEMBLED),
    CALL_LATE(extract_of_extract, SHAPE_SELF),
    CALL(extract_around_insert, SHAPE(CompositeInsert)),
    CALL(extract_of_select, SHAPE(Select)),
    CALL(extract_low_half, SHAPE_COMPUTED),
};

static const struct fold_rule insert_rules[] = {
    CALL(insert_unchanged, 0),
    CALL(insert_over_insert, SHAPE_SELF),
    CALL(insert_changed_part, SHAPE_SELF),
    CALL(insert_chain_to_construct, 0),
};

static const struct fold_rule construct_rules[] = {
    CALL(construct_from_own_parts, SHAPE_MOVED),
    CALL(construct_to_insert, SHAPE(CompositeExtract)),
};

static const struct fold_rule copy_object_rules[] = {
    CALL(copy_object, 0),
};

static const struct fold_rule copy_logical_rules[] = {
    CALL(copy_of_copy, SHAPE_SELF),
    CALL(copy_of_construct, 0),
};

RULE_SET(composite_rules, TABLE(extract_rules, SpvOpCompositeExtract),
         TABLE(insert_rules, SpvOpCompositeInsert), TABLE(construct_rules, SpvOpCompositeConstruct),
         TABLE(copy_object_rules, SpvOpCopyObject), TABLE(copy_logical_rules, SpvOpCopyLogical));
