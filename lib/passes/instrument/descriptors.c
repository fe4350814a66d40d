/* descriptors.c: checks each use of a descriptor: its index, that it was written, and the bounds of
 * its buffer.
 *
 * A check is a call that returns whether the use may go ahead, and writes a record if not. A use
 * that needs several gets a guard for each, the index first, so it gives at most one record.
 *
 * Skips: descriptors that places.c cannot follow.
 * Cost:  O(code).
 */
#include "passes/instrument/accesses.h"
#include "passes/instrument/guard.h"
#include "passes/instrument/instrument.h"
#include "passes/instrument/places.h"

/* What a pass checks beside the indexes into arrays that have a length. */
enum scope { ONLY_INDEXES, DESCRIPTOR_TABLE, BUFFER_BOUNDS };

/* The functions that make the checks, and what they take after the instruction's index. */
enum check {
    CHECK_INDEX,         /* index, length */
    CHECK_RUNTIME_INDEX, /* index, set, binding */
    CHECK_WRITTEN,       /* index, set, binding */
    CHECK_BYTES,         /* index, set, binding, error, last byte */
    CHECK_TEXEL,         /* index, error, texel, length */
    CHECK_COUNT,
};

enum { TABLE_SIZES = 0, TABLE_LENGTHS = 1 };

struct checker {
    struct instrument t;
    enum scope scope;
    struct places places;
    uint32_t checks[CHECK_COUNT];
    struct guards guards;
    uint32_t inst, origin; /* the use at hand, which each guard replaces */
};

/* The functions */

/* Entry `n` of the list that starts at `start`. */
static uint32_t read_entry(struct site at, uint32_t table, uint32_t start, uint32_t n)
{
    return build_table_read(at, table, BUILD_WORD(at, IAdd, start, n));
}

/* The parameters are the index, the set and the binding. */
static uint32_t read_length(struct checker *c, struct site at, const uint32_t *params)
{
    uint32_t table = instrument_buffer(&c->t, BINDING_DESCRIPTORS);
    uint32_t bindings = read_entry(at, table, constant_uint(at.ir, TABLE_LENGTHS), params[1]);

    return read_entry(at, table, bindings, params[2]);
}

/* spirv-opt's --inst-buff-oob-check takes the first entry to be 1 without reading it, so a program
 * that was written for it may have left a 0 there. */
static uint32_t read_size(struct checker *c, struct site at, const uint32_t *params)
{
    struct ir *ir = at.ir;
    uint32_t table = instrument_buffer(&c->t, BINDING_DESCRIPTORS);
    uint32_t sets = build_table_read(at, table, constant_uint(ir, TABLE_SIZES));

    if (c->scope == BUFFER_BOUNDS) {
        uint32_t is_unset = BUILD_TEST(at, IEqual, sets, constant_uint(ir, 0));

        sets = BUILD_WORD(at, Select, is_unset, constant_uint(ir, 1), sets);
    }
    uint32_t bindings = read_entry(at, table, sets, params[1]);
    return read_entry(at, table, read_entry(at, table, bindings, params[2]), params[0]);
}

/* Each check is that one number is below another. All records of one pass have the same size. */
static uint32_t make_check(struct checker *c, enum check check, uint32_t param_count)
{
    static const char *const names[] = {"inst_check_index", "inst_check_runtime_index",
                                        "inst_check_written", "inst_check_bytes",
                                        "inst_check_texel"};
    struct ir *ir = c->t.ir;
    struct helper h = helper_begin(ir, names[check], type_bool(ir), param_count, NULL);
    const uint32_t *params = h.params + 1;
    uint32_t zero = constant_uint(ir, 0), low = params[0], high;
    uint32_t payload[] = {constant_uint(ir, ERROR_DESCRIPTOR_INDEX), params[0], zero, zero};

    switch (check) {
    case CHECK_INDEX:
    case CHECK_RUNTIME_INDEX:
        payload[2] = high = check == CHECK_INDEX ? params[1] : read_length(c, h.at, params);
        break;
    case CHECK_WRITTEN:
        payload[0] = constant_uint(ir, ERROR_UNINITIALIZED);
        low = zero;
        high = read_size(c, h.at, params);
        break;
    case CHECK_BYTES:
        payload[0] = params[3];
        payload[2] = low = params[4];
        payload[3] = high = read_size(c, h.at, params);
        break;
    default:
        payload[0] = params[1];
        payload[2] = low = params[2];
        payload[3] = high = params[3];
        break;
    }
    return instrument_end_check(&c->t, &h, BUILD_TEST(h.at, ULessThan, low, high),
                                c->scope == BUFFER_BOUNDS ? 4 : 3, payload);
}

/* The uses */

static struct site here(const struct checker *c)
{
    return (struct site){c->t.ir, c->inst};
}

static void add_check(struct checker *c, enum check check, const struct place *place,
                      uint32_t count, const uint32_t *args)
{
    enum { LEADING = 3, MOST_ARGS = 4 };
    struct ir *ir = c->t.ir;

    instrument_enter(&c->t, c->guards.function);
    if (!c->checks[check])
        c->checks[check] = make_check(c, check, LEADING - 1 + count);

    uint32_t index = place->index ? build_index(here(c), place->index) : constant_uint(ir, 0);
    uint32_t call[LEADING + MOST_ARGS] = {c->checks[check], constant_uint(ir, c->origin), index};
    memcpy(call + LEADING, args, count * sizeof *args);
    c->inst = guard(&c->guards, c->inst, build_call(here(c), LEADING + count, call));
}

static uint32_t set_of(struct ir *ir, const struct place *place)
{
    return constant_uint(ir, decor_number(ir, place->variable, SpvDecorationDescriptorSet, 0));
}

static uint32_t binding_of(struct ir *ir, const struct place *place)
{
    return constant_uint(ir, decor_number(ir, place->variable, SpvDecorationBinding, 0));
}

static void check_descriptor(struct checker *c, const struct place *place)
{
    struct ir *ir = c->t.ir;
    uint32_t array = pointee_of(ir, place->variable);
    bool has_table = c->scope == DESCRIPTOR_TABLE;

    if (place->index && ir_op(ir, array) == SpvOpTypeArray &&
        constant_index(ir, place->index) >= type_length(ir, array))
        add_check(c, CHECK_INDEX, place, IR_ARGS(build_index(here(c), ir_arg(ir, array, 1))));
    if (has_table && place->index && ir_op(ir, array) == SpvOpTypeRuntimeArray)
        add_check(c, CHECK_RUNTIME_INDEX, place, IR_ARGS(set_of(ir, place), binding_of(ir, place)));
    if (has_table)
        add_check(c, CHECK_WRITTEN, place, IR_ARGS(set_of(ir, place), binding_of(ir, place)));
}

static void check_bytes(struct checker *c, const struct place *place)
{
    struct ir *ir = c->t.ir;
    uint32_t block = type_without_arrays(ir, pointee_of(ir, place->variable));
    bool is_uniform = type_storage(ir, ir_type(ir, place->variable)) == SpvStorageClassUniform &&
                      !decor_has(ir, block, DECOR_BUFFER_BLOCK);
    uint32_t error = constant_uint(ir, is_uniform ? ERROR_UNIFORM_BOUNDS : ERROR_STORAGE_BOUNDS);
    uint32_t last_byte = places_build_last_byte(&c->places, here(c), place);

    add_check(c, CHECK_BYTES, place,
              IR_ARGS(set_of(ir, place), binding_of(ir, place), error, last_byte));
}

/* The first two operands of `user` are an image, or a pointer to one, and a coordinate. */
static void check_texel(struct checker *c, const struct place *place, uint32_t user)
{
    enum { IMAGE_DIM = 1, IMAGE_SAMPLED = 5, WITHOUT_SAMPLER = 2 };
    struct ir *ir = c->t.ir;
    uint32_t source = ir_arg(ir, user, 0), image = source;
    uint32_t type = place->texel ? pointee_of(ir, source) : ir_type(ir, source);

    if (ir_op(ir, type) != SpvOpTypeImage || ir_literal(ir, type, IMAGE_DIM) != SpvDimBuffer)
        return;
    if (place->texel) {
        image = BUILD(here(c), Load, type, source);
        decor_pass_non_uniform(ir, source, image);
    }
    module_add_capability(ir, SpvCapabilityImageQuery);

    bool is_storage = ir_literal(ir, type, IMAGE_SAMPLED) == WITHOUT_SAMPLER;
    uint32_t error =
        constant_uint(ir, is_storage ? ERROR_STORAGE_TEXEL_BOUNDS : ERROR_UNIFORM_TEXEL_BOUNDS);
    uint32_t length = BUILD_WORD(here(c), ImageQuerySize, image);
    add_check(c, CHECK_TEXEL, place,
              IR_ARGS(error, build_index(here(c), ir_arg(ir, user, 1)), length));
}

static void check_bounds(struct checker *c, const struct place *place, uint32_t n)
{
    struct ir *ir = c->t.ir;
    uint32_t op = ir_op(ir, c->inst);

    if (place->has_offset && accesses_pointee(ir, c->inst, n))
        check_bytes(c, place);
    else if (place->texel)
        check_texel(c, place, place->texel);
    else if (op == SpvOpImageFetch || op == SpvOpImageRead || op == SpvOpImageWrite ||
             op == SpvOpImageSparseFetch || op == SpvOpImageSparseRead)
        check_texel(c, place, c->inst);
}

/* A wild descriptor must not even be loaded. Emission sees to that for images and samplers. */
static void repeat_load(struct checker *c, uint32_t n)
{
    struct ir *ir = c->t.ir;
    uint32_t load = ir_arg(ir, c->inst, n);

    if (ir_op(ir, load) != SpvOpLoad || type_is_handle(ir, ir_type(ir, load)))
        return;
    uint32_t copy = ir_copy(ir, load);
    ir_insert(ir, copy, c->inst);
    ir_set_arg(ir, c->inst, n, copy);
}

static void check_use(struct checker *c, uint32_t inst)
{
    struct ir *ir = c->t.ir;
    uint32_t label = ir_block_of(ir, inst);

    c->inst = inst;
    c->origin = instrument_origin(ir, inst);
    for (uint32_t n = 0; n < ir_count(ir, c->inst); n++) {
        const struct place *place = place_of(&c->places, ir_arg(ir, c->inst, n));

        if (!place)
            continue;
        check_descriptor(c, place);
        if (place_of(&c->places, place->sampler))
            check_descriptor(c, place_of(&c->places, place->sampler));
        if (c->scope == BUFFER_BOUNDS)
            check_bounds(c, place, n);
        if (ir_block_of(ir, c->inst) != label)
            repeat_load(c, n);
    }
}

/* Whether an instruction with a descriptor among its operands does more than hand it on. */
static bool is_use(struct ir *ir, uint32_t inst)
{
    uint32_t op = ir_op(ir, inst), type = ir_type(ir, inst);

    if (op == SpvOpStore)
        return ir_tag(ir, ir_arg(ir, inst, 0));
    if (op == SpvOpFunctionCall || op == SpvOpExtInst || ir_traits(ir, inst) & OP_TERMINATOR ||
        !(ir_traits(ir, inst) & (OP_READS | OP_WRITES | OP_GUARDED)))
        return false;
    return !type || ir_op(ir, type) == SpvOpTypeVoid ||
           !(type_content(ir, type) & (HOLDS_OPAQUE | HOLDS_LOGICAL_POINTER));
}

static void refuse_untyped(struct checker *c, uint32_t inst, uint32_t operand)
{
    struct ir *ir = c->t.ir;
    uint32_t type = ir_type(ir, inst);

    if (!place_of(&c->places, operand)->laid.type ||
        (type_is_pointer(ir, type) && !type_pointee(ir, type) && ir_op(ir, inst) != SpvOpLoad))
        ir_refuse(ir, INSTRUMENT_RULE,
                  "%s is used through an untyped pointer, which cannot be checked",
                  names_describe(ir, place_of(&c->places, operand)->variable));
}

static void check_function(struct checker *c, struct ir_function *function)
{
    struct ir *ir = c->t.ir;
    u32vec uses = {0}, copies = {0};

    IR_EACH_BLOCK (label, function) {
        IR_EACH_INST (ir, inst, label) {
            uint32_t operand = first_tagged_operand(ir, inst);

            if (!operand)
                continue;
            refuse_untyped(c, inst, operand);
            if (!places_follow(&c->places, inst) && is_use(ir, inst))
                u32vec_push(ir->scratch, &uses, inst);
            if (ir_op(ir, inst) == SpvOpCopyObject && !type_is_pointer(ir, ir_type(ir, inst)))
                u32vec_push(ir->scratch, &copies, inst);
        }
    }
    c->guards = guards_begin(ir, function);
    while (uses.count)
        check_use(c, VEC_POP(&uses));
    if (!guards_finish(&c->guards))
        return;
    /* These would keep the loads of images and samplers outside the guards. */
    ir->shares_handles = false;
    VEC_EACH (copy, &copies)
        ir_replace(ir, copy, ir_arg(ir, copy, 0));
}

static bool check_module(struct ir *ir, const struct pass_call *call, enum scope scope)
{
    if (!ir->structured)
        return false;
    struct checker c = {instrument_begin(ir, call, "bindless", BINDING_ERRORS), .scope = scope};

    c.places = places_begin(ir, scope == BUFFER_BOUNDS);
    VEC_EACH (function, &c.t.graph.order)
        check_function(&c, ir_function(ir, function));
    bool changed = instrument_end(&c.t);

    return instrument_sweep(call->run) || changed;
}

bool pass_check_descriptor_indexes(struct ir *ir, const struct pass_call *call)
{
    return check_module(ir, call, ONLY_INDEXES);
}

bool pass_check_descriptors(struct ir *ir, const struct pass_call *call)
{
    return check_module(ir, call, DESCRIPTOR_TABLE);
}

bool pass_check_buffer_bounds(struct ir *ir, const struct pass_call *call)
{
    return check_module(ir, call, BUFFER_BOUNDS);
}
