/* trial.c: builds, runs, folds and compares. */
#include "fold/trial.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "interpreter/evaluate.h"
#include "options.h"
#include "support/modules.h"

enum { ROUNDS = 6, MAX_SCALARS = 40, MAX_OBSERVED = 16, MOST_REWRITES = 400 };

static const char module_text[] = "OpCapability Shader\n"
                                  "OpCapability Int8\n"
                                  "OpCapability Int16\n"
                                  "OpCapability Int64\n"
                                  "OpCapability Float16\n"
                                  "OpCapability Float64\n"
                                  "OpCapability DenormPreserve\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint GLCompute %main \"main\"\n"
                                  "OpExecutionMode %main LocalSize 1 1 1\n"
                                  "OpExecutionMode %main DenormPreserve 16\n"
                                  "OpExecutionMode %main DenormPreserve 64\n"
                                  "%void = OpTypeVoid\n"
                                  "%type = OpTypeFunction %void\n"
                                  "%main = OpFunction %void None %type\n"
                                  "%label = OpLabel\n"
                                  "OpReturn\n"
                                  "OpFunctionEnd\n";

#define FLAGS "--target-env=spv1.4"

static struct {
    struct arena arena;
    struct index index;
    spvmill_context *ctx;
    spvmill_options *options;
} shared;

void trial_start(struct trial *t, uint64_t seed, uint32_t settings)
{
    if (!shared.ctx) {
        spvmill_module module = must_assemble(&shared.arena, FLAGS, module_text);

        index_build(&shared.index, &shared.arena, module.words, module.word_count);
        shared.ctx = must_create_context();
        shared.options = must_parse_options(FLAGS);
    }
    arena_reset(&t->arena);
    arena_reset(&t->scratch);
    ir_load(&t->ir, &t->arena, &t->scratch, &shared.index);
    t->random = (struct random){seed};
    t->ir.settings = settings;
    t->ir.for_size = random_chance(&t->random, 20);
    t->label = t->ir.functions.at[0]->blocks.at[0];
    t->is_tame = false;
    t->rule_count = t->compared_lanes = 0;
}

void trial_destroy(struct trial *t)
{
    arena_destroy(&t->arena);
    arena_destroy(&t->scratch);
}

uint32_t trial_add(struct trial *t, uint32_t op, uint32_t type, uint32_t count,
                   const uint32_t *args)
{
    return ir_build(&t->ir, ir_terminator(&t->ir, t->label), op, type, count, args);
}

uint32_t trial_input(struct trial *t, uint32_t type)
{
    return trial_add(t, SpvOpLoad, type,
                     IR_ARGS(ir_build_variable(&t->ir, t->ir.functions.at[0], type)));
}

void trial_observe(struct trial *t, uint32_t value)
{
    uint32_t variable = ir_build_variable(&t->ir, t->ir.functions.at[0], ir_type(&t->ir, value));

    trial_add(t, SpvOpStore, 0, IR_ARGS(variable, value));
}

/* Numbers */

static uint64_t pick_integer(struct random *random, uint32_t width)
{
    uint64_t power = UINT64_C(1) << random_below(random, random_chance(random, 50) ? 6 : width);
    uint64_t top = UINT64_C(1) << (width - 1);
    const uint64_t choices[] = {0,
                                1,
                                UINT64_MAX,
                                random_below(random, 6),
                                random_below(random, width + 2),
                                width,
                                power,
                                power,
                                power - 1,
                                power - 1,
                                0 - power,
                                top,
                                top - 1,
                                (power - 1) << random_below(random, 6),
                                random_bits(random)};

    return RANDOM_PICK(random, choices) & number_mask(width);
}

static uint64_t pick_float(struct random *random, uint32_t width, bool is_tame)
{
    const double least = number_least_normal(width);
    const double tame[] = {0.25, 0.5, 1, 1.5, 2, 3, 5};
    const double edges[] = {0,
                            0,
                            0,
                            1,
                            1,
                            0.5,
                            2.5,
                            0.1,
                            INFINITY,
                            NAN,
                            least,
                            least / 4,
                            2 / least,
                            65520,
                            0x1p31,
                            0x1p24 + 1,
                            random_below(random, 1000) / 7.0};
    double sign = random_chance(random, is_tame ? 25 : 45) ? -1 : 1;

    if (is_tame || random_chance(random, 25))
        return number_from_real(sign * RANDOM_PICK(random, tame), width);
    if (random_chance(random, 10))
        return random_bits(random) & number_mask(width);
    return number_from_real(sign * RANDOM_PICK(random, edges), width);
}

static uint64_t pick_number(const struct trial *t, struct random *random, uint32_t scalar_type)
{
    uint32_t width = type_width(&t->ir, scalar_type);

    if (ir_op(&t->ir, scalar_type) == SpvOpTypeFloat)
        return pick_float(random, width, t->is_tame);
    return width ? pick_integer(random, width) : random_below(random, 2);
}

uint32_t trial_constant(struct trial *t, uint32_t type)
{
    struct ir *ir = &t->ir;
    bool is_matrix = ir_op(ir, type) == SpvOpTypeMatrix;
    uint32_t column_type = is_matrix ? type_element(ir, type, 0) : type;
    uint32_t columns[4] = {0};

    for (uint32_t i = 0; i < (is_matrix ? type_length(ir, type) : 1); i++) {
        bool is_splat = !is_matrix && random_chance(&t->random, 70);
        uint64_t bits[MAX_LANES];

        for (uint32_t j = 0; j < type_lanes(ir, column_type); j++)
            bits[j] =
                j && is_splat ? bits[0] : pick_number(t, &t->random, type_scalar(ir, column_type));
        columns[i] = numbers_constant(ir, column_type, bits);
    }
    return is_matrix ? constant_composite(ir, type, type_length(ir, type), columns) : columns[0];
}

/* Running. Every value is a row of scalars. */

struct row {
    uint32_t count;
    struct lane at[MAX_SCALARS];
    uint32_t types[MAX_SCALARS];
};

struct outcome {
    struct row observed[MAX_OBSERVED];
    uint32_t observed_count;
    bool is_undefined, is_approximate, saw_nan, saw_infinity;
    double largest;
};

struct runner {
    struct trial *t;
    struct row **rows; /* by value */
    struct outcome *outcome;
};

/* The scalars of a type, or of a constant of it. */
static struct row flatten(const struct ir *ir, uint32_t type, uint32_t constant)
{
    struct {
        uint32_t type, constant;
    } stack[MAX_SCALARS] = {{type, constant}};
    struct row row;

    row.count = 0;
    for (uint32_t depth = 1; depth--;) {
        type = stack[depth].type;
        constant = stack[depth].constant;
        for (uint32_t i = type_length(ir, type); i--; depth++) {
            stack[depth].type = type_element(ir, type, i);
            stack[depth].constant =
                ir_op(ir, constant) == SpvOpConstantComposite ? ir_arg(ir, constant, i) : constant;
        }
        if (type_length(ir, type))
            continue;
        row.types[row.count] = type;
        row.at[row.count++] =
            (struct lane){constant_is_scalar(ir, constant) ? constant_bits(ir, constant) : 0,
                          ir_op(ir, constant) == SpvOpUndef};
    }
    return row;
}

static struct row *row_of(const struct runner *r, uint32_t value)
{
    const struct ir *ir = &r->t->ir;

    if (!r->rows[value]) {
        r->rows[value] = ARENA_NEW(&r->t->scratch, struct row, 1);
        *r->rows[value] = flatten(ir, ir_type(ir, value), value);
    }
    return r->rows[value];
}

/* Where the part that an instruction's indexes select starts in its composite. */
static uint32_t offset_of(const struct ir *ir, uint32_t inst, uint32_t composite_place)
{
    uint32_t type = ir_type(ir, ir_arg(ir, inst, composite_place));
    uint32_t offset = 0;

    for (uint32_t n = composite_place + 1; n < ir_count(ir, inst); n++) {
        for (uint32_t i = 0; i < ir_literal(ir, inst, n); i++)
            offset += flatten(ir, type_element(ir, type, i), 0).count;
        type = type_element(ir, type, ir_literal(ir, inst, n));
    }
    return offset;
}

static struct shape shape_of(const struct ir *ir, uint32_t type)
{
    uint32_t columns = ir_op(ir, type) == SpvOpTypeMatrix ? type_length(ir, type) : 1;

    if (ir_op(ir, type) == SpvOpTypeMatrix || ir_op(ir, type) == SpvOpTypeStruct)
        type = type_element(ir, type, 0);
    return (struct shape){ir_op(ir, type_scalar(ir, type)) == SpvOpTypeFloat,
                          (uint8_t)max_u32(type_width(ir, type), 1), (uint8_t)type_lanes(ir, type),
                          (uint8_t)columns};
}

static void compute(const struct runner *r, uint32_t inst, struct row *row)
{
    const struct ir *ir = &r->t->ir;
    uint32_t op = ir_op(ir, inst);
    struct operation operation = {.opcode = op >= IR_FIRST_GLSL ? op - IR_FIRST_GLSL : op,
                                  .is_glsl = op >= IR_FIRST_GLSL,
                                  .result = shape_of(ir, ir_type(ir, inst)),
                                  .operand_count = ir_count(ir, inst)};

    for (uint32_t i = 0; i < operation.operand_count; i++) {
        operation.shapes[i] = shape_of(ir, ir_type(ir, ir_arg(ir, inst, i)));
        operation.operands[i] = row_of(r, ir_arg(ir, inst, i))->at;
    }
    enum evaluation evaluation = evaluate(&operation, row->at);

    if (evaluation == EVALUATED_NOTHING)
        fail_msg("the evaluator lacks %s", ir_grammar(op)->name);
    r->outcome->is_undefined |= evaluation == EVALUATED_UNDEFINED_BEHAVIOR;
    r->outcome->is_approximate |= evaluation == EVALUATED_APPROXIMATELY;
}

/* The scalars of the first `count` operands, one after another. */
static void concatenate(const struct runner *r, uint32_t inst, uint32_t count, struct lane *to)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct row *part = row_of(r, ir_arg(&r->t->ir, inst, i));

        memcpy(to, part->at, part->count * sizeof *to);
        to += part->count;
    }
}

static void select_composite(const struct runner *r, uint32_t inst, struct row *row)
{
    struct lane condition = row_of(r, ir_arg(&r->t->ir, inst, 0))->at[0];

    *row = *row_of(r, ir_arg(&r->t->ir, inst, condition.bits ? 1 : 2));
    for (uint32_t i = 0; i < row->count; i++)
        row->at[i].undefined |= condition.undefined;
}

static void execute(const struct runner *r, uint32_t inst, uint64_t seed)
{
    const struct ir *ir = &r->t->ir;
    struct row *row = row_of(r, inst);
    struct lane both[2 * MAX_SCALARS];
    /* Inputs are often equal to each other. */
    struct random random = {seed % 3 ? seed * 1000 + inst : seed};

    switch (ir_op(ir, inst)) {
    case SpvOpLoad:
        for (uint32_t i = 0; i < row->count; i++)
            row->at[i].bits = pick_number(r->t, &random, row->types[i]);
        break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpCompositeConstruct:
        concatenate(r, inst, ir_count(ir, inst), row->at);
        break;
    case SpvOpCompositeExtract:
        concatenate(r, inst, 1, both);
        memcpy(row->at, both + offset_of(ir, inst, 0), row->count * sizeof *both);
        break;
    case SpvOpCompositeInsert:
        *row = *row_of(r, ir_arg(ir, inst, 1));
        concatenate(r, inst, 1, row->at + offset_of(ir, inst, 1));
        break;
    case SpvOpVectorShuffle:
        concatenate(r, inst, 2, both);
        for (uint32_t i = 0; i < row->count; i++)
            row->at[i] = ir_literal(ir, inst, 2 + i) == UINT32_MAX
                             ? (struct lane){0, true}
                             : both[ir_literal(ir, inst, 2 + i)];
        break;
    default:
        if (ir_op(ir, inst) == SpvOpSelect && !format_of_value(ir, inst).kind)
            select_composite(r, inst, row);
        else
            compute(r, inst, row);
        break;
    }
}

static void note_floats(const struct ir *ir, const struct row *row, struct outcome *outcome)
{
    for (uint32_t i = 0; i < row->count; i++) {
        if (ir_op(ir, row->types[i]) != SpvOpTypeFloat)
            continue;
        double number = number_to_real(row->at[i].bits, type_width(ir, row->types[i]));

        outcome->saw_nan |= isnan(number) || row->at[i].undefined;
        outcome->saw_infinity |= isinf(number) != 0;
        outcome->largest =
            isfinite(number) ? fmax(outcome->largest, fabs(number)) : outcome->largest;
    }
}

static void run(struct trial *t, uint64_t seed, struct outcome *outcome)
{
    const struct ir *ir = &t->ir;
    struct arena_mark mark = arena_mark(&t->scratch);
    struct runner r = {t, ARENA_ZERO(&t->scratch, struct row *, ir->value_count), outcome};

    outcome->observed_count = 0;
    outcome->is_undefined = outcome->is_approximate = outcome->saw_nan = outcome->saw_infinity =
        false;
    outcome->largest = 1;
    for (uint32_t inst = ir_first_code(ir, t->label); inst != t->label; inst = ir_next(ir, inst)) {
        if (ir_type(ir, inst))
            execute(&r, inst, seed);
        else if (ir_op(ir, inst) == SpvOpStore)
            outcome->observed[outcome->observed_count++] = *row_of(&r, ir_arg(ir, inst, 1));
    }
    for (uint32_t value = 0; value < ir->value_count; value++)
        if (r.rows[value])
            note_floats(ir, r.rows[value], outcome);
    arena_release(&t->scratch, mark);
}

/* Judging */

const struct fold_rule *rule_named(const char *name)
{
    for (uint32_t i = 0; i < fold_rule_set_count; i++)
        for (uint32_t j = 0; j < fold_rule_sets[i]->count; j++)
            for (uint32_t k = 0; k < fold_rule_sets[i]->tables[j].count; k++)
                if (fold_rule_sets[i]->tables[j].rules[k].name == name)
                    return &fold_rule_sets[i]->tables[j].rules[k];
    return NULL;
}

/* Returns whether folding came to an end. */
static bool fold_block(struct trial *t)
{
    struct ir *ir = &t->ir;
    uint32_t rewrites = 0;

    ir_count_uses(ir, ir->functions.at[0]);
    fold_set_late(ir, random_chance(&t->random, 50));
    /* Wrong counts may cost a gain, but no more. */
    if (random_chance(&t->random, 10))
        IR_EACH_INST (ir, inst, t->label)
            ir->uses[inst] = random_below(&t->random, 3);
    IR_EACH_INST (ir, inst, t->label) {
        uint32_t before = ir_prev(ir, inst);
        uint32_t folded = fold(ir, inst);

        if (!folded)
            continue;
        assert_int_equal(ir_type(ir, folded), ir_type(ir, inst));
        if (folded != inst)
            ir_replace(ir, inst, folded);
        if (++rewrites == MOST_REWRITES)
            break;
        inst = before;
    }
    ir->counts_uses = false;
    t->rules = fold_statistics(ir, &t->rule_count);
    return rewrites < MOST_REWRITES;
}

static void print_module(spvmill_module module)
{
    spvmill_text text;

    if (spvmill_disassemble(shared.ctx, module.words, module.word_count, 0, &text) == SPVMILL_OK)
        (void)fputs(text.chars, stderr);
}

static bool agree(const struct ir *ir, uint32_t type, struct lane before, struct lane after,
                  uint32_t losses, double largest)
{
    uint32_t width = type_width(ir, type);

    if (before.undefined || after.undefined)
        return before.undefined;
    if (ir_op(ir, type) != SpvOpTypeFloat || before.bits == after.bits)
        return before.bits == after.bits;
    double a = number_to_real(before.bits, width);
    double b = number_to_real(after.bits, width);

    return (isnan(a) && isnan(b)) || (losses & LOSES_ZERO_SIGN && a == b) ||
           (losses & LOSES_ROUNDING && fabs(a - b) <= largest * (width == 16 ? 3e-2 : 1e-5));
}

/* Returns what is wrong, or NULL. */
static const char *compare(struct trial *t, const struct outcome *before,
                           const struct outcome *after, uint32_t losses)
{
    if (before->is_approximate)
        losses |= LOSES_ROUNDING | LOSES_ZERO_SIGN;
    if (before->is_undefined || (losses & LOSES_ROUNDING && !t->is_tame) ||
        (losses & LOSES_NAN && before->saw_nan) || (losses & LOSES_INF && before->saw_infinity))
        return NULL;
    if (after->is_undefined)
        return "the behaviour became undefined";
    for (uint32_t i = 0; i < before->observed_count; i++) {
        const struct row *row = &before->observed[i];

        for (uint32_t j = 0; j < row->count; j++) {
            t->compared_lanes += !row->at[j].undefined;
            if (agree(&t->ir, row->types[j], row->at[j], after->observed[i].at[j], losses,
                      before->largest))
                continue;
            print_error("scalar %u of store %u was %#llx and is %#llx\n", j, i,
                        (unsigned long long)row->at[j].bits,
                        (unsigned long long)after->observed[i].at[j].bits);
            return "a value changed";
        }
    }
    return NULL;
}

void trial_judge(struct trial *t)
{
    struct outcome *before = ARENA_NEW(&t->arena, struct outcome, ROUNDS + 1);
    struct outcome *after = &before[ROUNDS];
    uint64_t seed = random_bits(&t->random) >> 16;
    spvmill_module input = ir_emit(&t->ir, SPIRV_MAX_ID_BOUND);
    const char *fault = NULL;

    uint32_t losses = 0;

    for (uint32_t round = 0; round < ROUNDS; round++)
        run(t, seed + round, &before[round]);
    if (!fold_block(t))
        fault = "folding does not end";
    if (!t->rule_count)
        return;
    for (size_t i = 0; i < t->rule_count; i++) {
        const struct fold_rule *rule = rule_named(t->rules[i].name);

        losses |= rule ? rule->flags : 0;
    }
    spvmill_module output = ir_emit(&t->ir, SPIRV_MAX_ID_BOUND);

    if (spvmill_validate(shared.ctx, shared.options, output.words, output.word_count) != SPVMILL_OK)
        fault = diagnostics_text(&t->arena, shared.ctx);
    for (uint32_t round = 0; round < ROUNDS && !fault; round++) {
        run(t, seed + round, after);
        fault = compare(t, &before[round], after, losses);
    }
    if (!fault)
        return;
    print_module(input);
    print_module(output);
    for (size_t i = 0; i < t->rule_count; i++)
        print_error("after %s, %u times\n", t->rules[i].name, t->rules[i].hits);
    fail_msg("%s", fault);
}
