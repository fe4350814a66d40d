/* webs.c: random webs of composite instructions, for the rules that are functions. */
#include "fold/expressions.h"
#include "ir/table.h"

enum { MAX_VALUES = 400, MAX_TYPES = 32, MAX_PARTS = 4 };

struct web {
    struct trial *t;
    struct ir *ir;
    struct random *random;
    uint32_t types[MAX_TYPES], type_count;
    uint32_t twins[2]; /* structs that match logically */
    uint32_t values[MAX_VALUES], value_count;
};

static uint32_t keep_type(struct web *w, uint32_t type)
{
    return w->types[w->type_count++] = type;
}

static void make_types(struct web *w)
{
    struct ir *ir = w->ir;
    const uint32_t scalars[] = {type_float(ir, 32), type_int(ir, 32, false), type_bool(ir)};
    uint32_t scalar = keep_type(w, scalars[random_below(w->random, 5) / 2]);
    uint32_t vector = 0;

    for (uint32_t lanes = 4; lanes >= 2; lanes--)
        if (lanes == 2 ? !vector || random_chance(w->random, 50) : random_chance(w->random, 70))
            vector = keep_type(w, type_vector(ir, scalar, lanes));
    if (random_chance(w->random, 60))
        return;
    uint32_t array = keep_type(
        w, ir_intern(ir, ir_new(ir, SpvOpTypeArray, 0, IR_ARGS(scalar, constant_uint(ir, 3)))));

    for (uint32_t i = 0; i < 2; i++)
        w->twins[i] = keep_type(w, ir_new(ir, SpvOpTypeStruct, 0, IR_ARGS(scalar, vector, array)));
    keep_type(w, ir_new(ir, SpvOpTypeStruct, 0, IR_ARGS(w->twins[0], scalar)));
}

static uint32_t keep(struct web *w, uint32_t value)
{
    if (w->value_count < MAX_VALUES)
        w->values[w->value_count++] = value;
    return value;
}

static uint32_t add(struct web *w, uint32_t op, uint32_t type, uint32_t count, const uint32_t *args)
{
    return keep(w, trial_add(w->t, op, type, count, args));
}

/* Most often the newest value of the type, so that chains form. */
static uint32_t some(struct web *w, uint32_t type)
{
    for (uint32_t i = w->value_count; i--;)
        if (ir_type(w->ir, w->values[i]) == type && random_chance(w->random, 55))
            return w->values[i];
    if (random_chance(w->random, 10))
        return constant_undef(w->ir, type);
    if (random_chance(w->random, 30))
        return format_of(w->ir, type).kind ? trial_constant(w->t, type)
                                           : constant_zero(w->ir, type);
    return keep(w, trial_input(w->t, type));
}

static uint32_t some_type(struct web *w)
{
    return w->types[random_below(w->random, w->type_count)];
}

static uint32_t some_vector_type(struct web *w)
{
    uint32_t type;

    do
        type = some_type(w);
    while (ir_op(w->ir, type) != SpvOpTypeVector);
    return type;
}

static uint32_t part_of(struct web *w, uint32_t composite, uint32_t n)
{
    return trial_add(w->t, SpvOpCompositeExtract, type_element(w->ir, ir_type(w->ir, composite), n),
                     IR_ARGS(composite, ir_lit(w->ir, n)));
}

static void add_access(struct web *w, uint32_t type, bool inserts)
{
    uint32_t args[2 + MAX_PARTS] = {0, some(w, type)};
    uint32_t count = 2;
    uint32_t part = type;

    do {
        uint32_t index = random_below(w->random, type_length(w->ir, part));

        args[count++] = ir_lit(w->ir, index);
        part = type_element(w->ir, part, index);
    } while (type_length(w->ir, part) && random_chance(w->random, 40));
    if (!inserts) {
        add(w, SpvOpCompositeExtract, part, count - 1, args + 1);
        return;
    }
    args[0] = some(w, part);
    if (type_length(w->ir, part) && random_chance(w->random, 30)) {
        uint32_t old = trial_add(w->t, SpvOpCompositeExtract, part, count - 1, args + 1);

        args[0] = trial_add(w->t, SpvOpCompositeInsert, part,
                            IR_ARGS(some(w, type_element(w->ir, part, 0)), old, ir_lit(w->ir, 0)));
    }
    add(w, SpvOpCompositeInsert, type, count, args);
}

static void add_shuffle(struct web *w, uint32_t type)
{
    uint32_t args[2 + MAX_PARTS] = {some(w, some_vector_type(w))};

    args[1] = random_chance(w->random, 50) ? args[0] : some(w, some_vector_type(w));
    uint32_t limit =
        type_lanes(w->ir, ir_type(w->ir, args[0])) + type_lanes(w->ir, ir_type(w->ir, args[1]));

    for (uint32_t i = 0; i < type_lanes(w->ir, type); i++)
        args[2 + i] = ir_lit(w->ir, random_chance(w->random, 4) ? UINT32_MAX
                                                                : random_below(w->random, limit));
    add(w, SpvOpVectorShuffle, type, 2 + type_lanes(w->ir, type), args);
}

static uint32_t splat(struct web *w, uint32_t type)
{
    uint32_t scalar = some(w, type_scalar(w->ir, type));

    return trial_add(w->t, SpvOpCompositeConstruct, type, type_lanes(w->ir, type),
                     (uint32_t[]){scalar, scalar, scalar, scalar});
}

static void add_construct(struct web *w, uint32_t type)
{
    struct ir *ir = w->ir;
    bool is_twin = type == w->twins[0] && random_chance(w->random, 50);
    uint32_t model = random_chance(w->random, 40) ? some(w, is_twin ? w->twins[1] : type) : 0;
    uint32_t length = type_length(ir, type);
    uint32_t args[MAX_PARTS];
    uint32_t count = 0;

    for (uint32_t i = 0; i < length;) {
        uint32_t piece = ir_op(ir, type) == SpvOpTypeVector ? some_vector_type(w) : 0;
        uint32_t lanes = type_lanes(ir, piece);

        if (model && random_chance(w->random, 80)) {
            args[count++] = part_of(w, model, i++);
        } else if (piece && lanes < length && i + lanes <= length) {
            args[count++] = some(w, piece);
            i += lanes;
        } else {
            args[count++] = some(w, type_element(ir, type, i++));
        }
    }
    add(w, SpvOpCompositeConstruct, type, count, args);
}

static uint32_t some_binary_opcode(struct web *w)
{
    static const uint32_t opcodes[][4] = {
        [NUMBER_BOOL] = {SpvOpLogicalAnd, SpvOpLogicalOr, SpvOpLogicalEqual, SpvOpLogicalNotEqual},
        [NUMBER_INT] = {SpvOpIAdd, SpvOpISub, SpvOpBitwiseXor, IR_GLSL(UMax)},
        [NUMBER_FLOAT] = {SpvOpFAdd, SpvOpFSub, SpvOpFMul, SpvOpFMul},
    };

    return RANDOM_PICK(w->random, opcodes[format_of(w->ir, w->types[0]).kind]);
}

/* An operand in a form that some rule looks through. */
static uint32_t some_operand(struct web *w, uint32_t type, uint32_t form)
{
    if (form == 0)
        return splat(w, type);
    if (form == 1) {
        uint32_t input = trial_input(w->t, type);
        uint32_t one = ir_lit(w->ir, 1);

        return trial_add(w->t, SpvOpVectorShuffle, type, 2 + type_lanes(w->ir, type),
                         (uint32_t[]){input, input, one, ir_lit(w->ir, 0), one, one});
    }
    return some(w, type);
}

static void add_arithmetic(struct web *w, uint32_t type)
{
    uint32_t form = random_below(w->random, 5);
    uint32_t a = some_operand(w, type, form);
    uint32_t b = some_operand(w, type, random_chance(w->random, 60) ? form : 2);

    if (random_chance(w->random, 75)) {
        add(w, some_binary_opcode(w), type, IR_ARGS(a, b));
        return;
    }
    uint32_t condition = type_vector(w->ir, type_bool(w->ir), type_lanes(w->ir, type));
    condition = some_operand(w, condition, form);
    add(w, SpvOpSelect, type, IR_ARGS(condition, a, b));
}

/* The same work on each lane, done in scalars. */
static void add_scattered(struct web *w, uint32_t type)
{
    uint32_t scalar = type_scalar(w->ir, type);
    uint32_t vectors[2] = {some(w, type), some(w, some_vector_type(w))};
    uint32_t ops[2] = {some_binary_opcode(w), some_binary_opcode(w)};
    uint32_t shared = some(w, scalar);
    uint32_t args[MAX_PARTS];

    for (uint32_t i = 0; i < type_lanes(w->ir, type); i++) {
        uint32_t own = part_of(w, vectors[0], i);
        uint32_t other = part_of(w, vectors[1], i % 2);
        uint32_t inner = trial_add(w->t, ops[0], scalar, IR_ARGS(own, other));

        args[i] = random_chance(w->random, 15)
                      ? some(w, scalar)
                      : trial_add(w->t, ops[1], scalar, IR_ARGS(shared, inner));
    }
    add(w, SpvOpCompositeConstruct, type, type_lanes(w->ir, type), args);
}

static void add_dynamic(struct web *w, uint32_t type)
{
    uint32_t scalar = type_scalar(w->ir, type);
    uint32_t index = constant_uint(w->ir, random_below(w->random, type_lanes(w->ir, type)));
    uint32_t vector = some_operand(w, type, random_below(w->random, 4));

    if (random_chance(w->random, 50))
        index =
            trial_add(w->t, SpvOpBitwiseAnd, ir_type(w->ir, index),
                      IR_ARGS(trial_input(w->t, ir_type(w->ir, index)), constant_uint(w->ir, 1)));
    if (random_chance(w->random, 50))
        vector = add(w, SpvOpVectorInsertDynamic, type, IR_ARGS(vector, some(w, scalar), index));
    add(w, SpvOpVectorExtractDynamic, scalar, IR_ARGS(vector, index));
}

static uint32_t spelled_transpose(struct web *w, uint32_t matrix)
{
    uint32_t type = ir_type(w->ir, matrix);
    uint32_t side = type_length(w->ir, type);
    uint32_t rows[MAX_PARTS] = {0};
    uint32_t columns[MAX_PARTS];

    for (uint32_t i = 0; i < side; i++)
        rows[i] = part_of(w, matrix, i);
    for (uint32_t i = 0; i < side; i++) {
        uint32_t lanes[MAX_PARTS];

        for (uint32_t j = 0; j < side; j++)
            lanes[j] = part_of(w, rows[j], random_chance(w->random, 3) ? 0 : i);
        columns[i] = trial_add(w->t, SpvOpCompositeConstruct, ir_type(w->ir, rows[0]), side, lanes);
    }
    return trial_add(w->t, SpvOpCompositeConstruct, type, side, columns);
}

/* What only some kinds of scalar can do. */
static void add_special(struct web *w, uint32_t type)
{
    struct ir *ir = w->ir;
    uint32_t value = some(w, type);
    uint32_t other =
        type_vector(ir, type_int(ir, 32, random_chance(w->random, 70)), type_lanes(ir, type));

    if (format_of(ir, type).kind == NUMBER_BOOL) {
        add(w, random_chance(w->random, 50) ? SpvOpAny : SpvOpAll, type_bool(ir), IR_ARGS(value));
    } else if (format_of(ir, type).kind == NUMBER_FLOAT) {
        other = ir_intern(
            ir, ir_new(ir, SpvOpTypeMatrix, 0, IR_ARGS(type, ir_lit(ir, type_lanes(ir, type)))));
        uint32_t matrix = spelled_transpose(w, trial_input(w->t, other));

        if (random_chance(w->random, 50))
            add(w, SpvOpVectorTimesMatrix, type, IR_ARGS(value, matrix));
        else if (random_chance(w->random, 50))
            add(w, SpvOpMatrixTimesVector, type, IR_ARGS(matrix, value));
        else
            keep(w, part_of(w, trial_add(w->t, SpvOpTranspose, other, IR_ARGS(matrix)), 1));
    } else if (random_chance(w->random, 70)) {
        value = trial_add(w->t, SpvOpBitcast, other, IR_ARGS(value));
        if (random_chance(w->random, 70))
            value = trial_add(w->t, some_binary_opcode(w), other, IR_ARGS(value, some(w, other)));
        if (random_chance(w->random, 40))
            value = trial_add(w->t, SpvOpSelect, other,
                              IR_ARGS(some(w, type_bool(ir)), value, some(w, other)));
        add(w, SpvOpBitcast, type, IR_ARGS(value));
    } else {
        other = ir_new(ir, SpvOpTypeStruct, 0, IR_ARGS(type, type));
        value = trial_add(w->t, SpvOpIAddCarry + random_below(w->random, 4), other,
                          IR_ARGS(value, some(w, type)));
        keep(w, part_of(w, value, random_below(w->random, 2)));
    }
}

/* Between a composite and a changed one. */
static void add_select(struct web *w, uint32_t type)
{
    uint32_t condition = some(w, type_bool(w->ir));
    uint32_t base = some(w, type);
    uint32_t changed =
        trial_add(w->t, SpvOpCompositeInsert, type,
                  IR_ARGS(some(w, type_element(w->ir, type, 1)), base, ir_lit(w->ir, 1)));

    add(w, SpvOpSelect, type, IR_ARGS(condition, changed, base));
}

static void add_copy(struct web *w, uint32_t type)
{
    if (type == w->twins[0] || type == w->twins[1])
        add(w, SpvOpCopyLogical, type, IR_ARGS(some(w, w->twins[type == w->twins[0]])));
    else if (random_chance(w->random, 70))
        add_select(w, type);
    else
        add(w, SpvOpCopyObject, type, IR_ARGS(some(w, type)));
}

static void add_step(struct web *w)
{
    static void (*const on_vectors[])(struct web *, uint32_t) = {
        add_shuffle,    add_shuffle,   add_shuffle, add_arithmetic,
        add_arithmetic, add_scattered, add_dynamic, add_special};
    uint32_t type = w->types[random_between(w->random, 1, w->type_count - 1)];
    uint32_t choice = random_below(w->random, 20);

    if (choice < 9)
        add_access(w, type, choice < 5);
    else if (choice < 12)
        add_construct(w, type);
    else if (choice < 14)
        add_copy(w, type);
    else
        RANDOM_PICK(w->random, on_vectors)(w, some_vector_type(w));
}

void add_web(struct trial *t)
{
    struct web w = {.t = t, .ir = &t->ir, .random = &t->random};

    make_types(&w);
    for (uint32_t steps = random_between(w.random, 2, 14); steps--;) {
        add_step(&w);
        if (!steps || random_chance(w.random, 25))
            trial_observe(t, w.values[w.value_count - 1]);
    }
}
