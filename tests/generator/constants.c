/* constants.c: the generator's constants, and the numbers that its programs get as inputs. */
#include <math.h>

#include "generator/generator.h"
#include "interpreter/number.h"

/* Mostly small, so that comparisons go both ways and identities apply. */
static uint64_t random_integer(struct random *random, uint32_t width)
{
    uint64_t power = UINT64_C(1) << random_below(random, width);
    uint64_t sign = UINT64_C(1) << (width - 1);
    const uint64_t edges[] = {UINT64_MAX, UINT64_MAX, power, power - 1, 0 - power, sign, sign - 1};

    if (random_chance(random, 70))
        return random_chance(random, 15) ? 0 - (uint64_t)random_below(random, 7)
                                         : random_below(random, 10);
    return random_chance(random, 75) ? RANDOM_PICK(random, edges) : random_bits(random);
}

static double random_real(struct random *random)
{
    static const double usual[] = {0, -0.0, 1, 1, -1, 2, 0.5, 3, -4, 0.1, 0.3, 1.5, -2.5, 10};
    static const double rare[] = {INFINITY, -INFINITY, NAN, 0x1p23, 0x1p24, 1e30, -1e-3};

    if (random_chance(random, 6))
        return RANDOM_PICK(random, rare);
    if (random_chance(random, 70))
        return RANDOM_PICK(random, usual);
    return (random_below(random, 2001) - 1000.0) / 37;
}

static const char *real_literal(struct generator *g, double real, uint32_t width)
{
    if (isfinite(real))
        return arena_printf(g->arena, "%a", number_round(real, width));
    return arena_printf(g->arena, "%s0x1%sp+%d", real < 0 ? "-" : "", isnan(real) ? ".8" : "",
                        width == 32 ? 128 : 1024);
}

static const char *integer_literal(struct generator *g, const struct type *type, uint64_t bits)
{
    bits &= number_mask(type->width);
    if (type->is_signed)
        return arena_printf(g->arena, "%lld", (long long)number_signed(bits, type->width));
    return arena_printf(g->arena, "%llu", (unsigned long long)bits);
}

static const char *random_literal(struct generator *g, const struct type *type)
{
    return type->kind == REAL ? real_literal(g, random_real(&g->random), type->width)
                              : integer_literal(g, type, random_integer(&g->random, type->width));
}

static struct value scalar_constant(struct generator *g, struct type *type, const char *literal)
{
    char *name = arena_printf(g->arena, "%s_%s", type->id, literal);

    for (char *c = name; (c = strpbrk(c, "-+."));)
        *c = *c == '-' ? 'n' : '_';
    return (struct value){type, gen_declare(g, name, "OpConstant %s %s", type->id, literal)};
}

/* Each part is `part`, or if that is NULL random. */
static struct value composite_constant(struct generator *g, struct type *type, const char *part)
{
    struct text parts = {.arena = g->arena};

    for (uint32_t n = 0; n < type->count; n++)
        text_printf(&parts, " %s", part ? part : gen_constant(g, part_type(type, n)).id);
    return (struct value){
        type, gen_declare(g, NULL, "OpConstantComposite %s%s", type->id, text_string(&parts))};
}

struct value gen_number(struct generator *g, struct type *type, int64_t number)
{
    switch (type->kind) {
    case BOOLEAN:
        return (struct value){type, gen_declare(g, number ? "%true" : "%false",
                                                "OpConstant%s %%bool", number ? "True" : "False")};
    case INTEGER:
        return scalar_constant(g, type, integer_literal(g, type, (uint64_t)number));
    case REAL:
        return scalar_constant(g, type, real_literal(g, (double)number, type->width));
    default:
        return composite_constant(g, type, gen_number(g, type->parts[0], number).id);
    }
}

struct value gen_constant(struct generator *g, struct type *type)
{
    if (chance(g, type->count ? 10 : 2))
        return (struct value){type, gen_declare(g, NULL, "OpConstantNull %s", type->id)};
    if (type->kind == BOOLEAN)
        return gen_number(g, type, below(g, 2));
    if (type->count == 0)
        return scalar_constant(g, type, random_literal(g, type));
    bool splat = type->kind == VECTOR && chance(g, 50);
    return composite_constant(g, type, splat ? gen_constant(g, type->scalar).id : NULL);
}

struct value gen_undef(struct generator *g, struct type *type)
{
    return (struct value){type, gen_declare(g, NULL, "OpUndef %s", type->id)};
}

static void add_spec_constant(struct generator *g, struct type *type, const char *opcode,
                              const char *operands)
{
    struct value value = {type, gen_id(g, "spec")};

    text_printf(&g->declarations, "%s = OpSpecConstant%s %s %s\n", value.id, opcode, type->id,
                operands);
    VEC_PUSH(g->arena, &g->spec_constants, value);
}

/* generate_inputs knows the order of their types. */
void gen_spec_constants(struct generator *g)
{
    static const char *const operations[] = {"IAdd", "ISub", "IMul", "BitwiseXor", "BitwiseAnd"};
    struct type *types[SPECIALIZATION_COUNT] = {g->uint, g->sint, g->boolean, g->real};
    const char *ids[SPECIALIZATION_COUNT];

    for (uint32_t n = 0; n < SPECIALIZATION_COUNT; n++) {
        if (types[n] == g->boolean)
            add_spec_constant(g, types[n], chance(g, 50) ? "True" : "False", "");
        else
            add_spec_constant(g, types[n], "", random_literal(g, types[n]));
        ids[n] = VEC_LAST(&g->spec_constants).id;
        text_printf(&g->annotations, "OpDecorate %s SpecId %u\n", ids[n], n);
    }
    const char *other = gen_constant(g, g->sint).id;
    add_spec_constant(g, g->sint, "Op",
                      arena_printf(g->arena, "%s %s %s", PICK(g, operations), ids[1], other));
    const char *derived = VEC_LAST(&g->spec_constants).id;
    add_spec_constant(g, g->boolean, "Op",
                      arena_printf(g->arena, "SLessThan %s %s", derived, ids[0]));
    add_spec_constant(g, g->sint, "Op",
                      arena_printf(g->arena, "Select %s %s %s", ids[2], derived, other));
    add_spec_constant(g, gen_vector(g, g->sint, 2), "Composite",
                      arena_printf(g->arena, "%s %s", other, ids[1]));
}

static uint32_t input_word(struct random *random, bool is_float)
{
    return (uint32_t)(is_float ? number_from_real(random_real(random), 32)
                               : random_integer(random, 32));
}

void generate_inputs(const struct program *program, uint32_t set, struct shader_state *state)
{
    struct random random = {hash_mix(program->seed, set + 1)};

    *state = (struct shader_state){.specialized = set > 0};
    for (uint32_t buffer = 0; buffer < BUFFER_COUNT; buffer++)
        for (uint32_t n = 0; n < BUFFER_WORDS; n++)
            state->buffers[buffer][n] = input_word(&random, program->float_words[buffer][n]);
    for (uint32_t n = 0; n < SPECIALIZATION_COUNT; n++)
        state->specializations[n] = input_word(&random, n == SPECIALIZATION_COUNT - 1);
    state->specializations[2] &= 1;
}
