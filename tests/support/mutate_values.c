/* mutate_values.c: changes that give instructions other operands of the same types. */
#include "support/mutation.h"

enum { NEAR_INSTRUCTIONS = 24 };

/* Types */

static uint32_t type_word(const struct mutation *m, uint32_t type, uint32_t n)
{
    return index_word(m->ix, index_def(m->ix, type), n);
}

static uint32_t type_of(const struct mutation *m, uint32_t value)
{
    const struct index_inst *def = &m->ix->insts[index_def(m->ix, value)];

    return def->opcode == SpvOpFunction ? 0 : def->type;
}

static uint32_t component_of(const struct mutation *m, uint32_t type)
{
    return mutation_opcode_of(m, type) == SpvOpTypeVector ? type_word(m, type, 2) : type;
}

static uint32_t lanes_of(const struct mutation *m, uint32_t type)
{
    return mutation_opcode_of(m, type) == SpvOpTypeVector ? type_word(m, type, 3) : 1;
}

/* 0 unless it is a scalar or a vector. */
static uint32_t class_of(const struct mutation *m, uint32_t type)
{
    uint32_t opcode = mutation_opcode_of(m, component_of(m, type));
    uint32_t scalar = opcode == SpvOpTypeBool    ? TYPE_BOOL
                      : opcode == SpvOpTypeInt   ? TYPE_INT
                      : opcode == SpvOpTypeFloat ? TYPE_FLOAT
                                                 : 0;

    return lanes_of(m, type) > 1 ? scalar * (TYPE_BOOLVEC / TYPE_BOOL) : scalar;
}

/* 0 unless it is a composite of a known, small size. */
static uint32_t part_count(const struct mutation *m, uint32_t type)
{
    enum { MAX_PARTS = 16 };
    uint32_t opcode = mutation_opcode_of(m, type), count = type_word(m, type, 3);

    if (opcode == SpvOpTypeStruct)
        count = m->ix->insts[index_def(m->ix, type)].word_count - 2u;
    else if (opcode == SpvOpTypeArray)
        count = type_word(m, count, 3);
    else if (opcode != SpvOpTypeVector && opcode != SpvOpTypeMatrix)
        return 0;
    return count <= MAX_PARTS ? count : 0;
}

static uint32_t part_type(const struct mutation *m, uint32_t type, uint32_t n)
{
    return type_word(m, type, mutation_opcode_of(m, type) == SpvOpTypeStruct ? 2 + n : 2);
}

static uint32_t pointee_of(const struct mutation *m, uint32_t type)
{
    return mutation_opcode_of(m, type) == SpvOpTypePointer ? type_word(m, type, 3) : 0;
}

/* Values */

typedef bool type_filter(const struct mutation *m, uint32_t type, uint32_t wanted);

static bool is_same(const struct mutation *m, uint32_t type, uint32_t wanted)
{
    (void)m;
    return type == wanted;
}

static bool has_class(const struct mutation *m, uint32_t type, uint32_t classes)
{
    return class_of(m, type) & classes;
}

static bool points_to(const struct mutation *m, uint32_t type, uint32_t wanted)
{
    return pointee_of(m, type) == wanted;
}

/* 1 + the place of a part of that type, or 0. */
static uint32_t find_part(const struct mutation *m, uint32_t type, uint32_t wanted)
{
    uint32_t count = part_count(m, type), start = random_below(m->random, count);

    for (uint32_t n = 0; n < count; n++)
        if (part_type(m, type, (start + n) % count) == wanted)
            return (start + n) % count + 1;
    return 0;
}

static bool has_part(const struct mutation *m, uint32_t type, uint32_t wanted)
{
    return find_part(m, type, wanted);
}

static bool points_to_whole(const struct mutation *m, uint32_t type, uint32_t wanted)
{
    return find_part(m, pointee_of(m, type), wanted);
}

/* A global, or a value from the first block or the site's, or at times from shortly before that.
 * Those of the function are preferred. 0 if there is none. */
static uint32_t find_value(struct mutation *m, type_filter *filter, uint32_t wanted)
{
    const struct index *ix = m->ix;
    uint32_t near =
        m->label - (random_chance(m->random, 25) ? min_u32(m->label, NEAR_INSTRUCTIONS) : 0);
    uint32_t chosen = 0, total = 0, labels = 0;

    for (uint32_t inst = 1; inst < m->site; inst++) {
        if (inst == ix->first_code)
            inst = m->function->first + 1;
        const struct index_inst *def = &ix->insts[inst];
        uint32_t weight = inst < ix->first_code ? 1 : 4;

        labels += def->opcode == SpvOpLabel;
        if (def->type && (labels < 2 || inst >= near) && filter(m, def->type, wanted) &&
            random_below(m->random, total += weight) < weight)
            chosen = def->id;
    }
    return chosen;
}

static uint32_t make_scalar(struct mutation *m, uint32_t type)
{
    static const uint32_t integers[] = {0, 1, 2, 3, 4, 8, 31, 32, 255, 1u << 31, UINT32_MAX};
    /* Zeros, 1, -1, 2, 0.5, infinity, a NaN and a denormal. */
    static const uint32_t floats[] = {0,          1u << 31,   0x3F800000, 0xBF800000, 0x40000000,
                                      0x3F000000, 0x7F800000, 0x7FC00000, 1};
    bool is_open = random_chance(m->random, 10), is_float = class_of(m, type) == TYPE_FLOAT;
    uint32_t opcode = is_open ? SpvOpSpecConstant : SpvOpConstant, width = type_word(m, type, 2);
    uint32_t bits = is_float ? RANDOM_PICK(m->random, floats) : RANDOM_PICK(m->random, integers);

    if (class_of(m, type) == TYPE_BOOL)
        return DECLARE(m, (is_open ? SpvOpSpecConstantTrue : SpvOpConstantTrue) + bits % 2, type);
    if (width == 64)
        return DECLARE(m, opcode, type, is_float ? 0 : bits, is_float || bits >> 31 ? bits : 0);
    return DECLARE(m, opcode, type, width == 32 ? bits : is_float ? bits >> 16 : bits & 0x7F);
}

static uint32_t make_constant(struct mutation *m, uint32_t type)
{
    uint32_t words[2 + 4] = {SpvOpConstantComposite, type}, lanes = lanes_of(m, type);

    if (!class_of(m, type) || lanes > 4 || random_chance(m->random, 20))
        return DECLARE(m, random_chance(m->random, 50) ? SpvOpUndef : SpvOpConstantNull, type);
    if (lanes == 1)
        return make_scalar(m, type);
    bool is_splat = random_chance(m->random, 50);

    for (uint32_t n = 0; n < lanes; n++)
        words[2 + n] = n && is_splat ? words[2] : make_scalar(m, component_of(m, type));
    if (random_chance(m->random, 20))
        words[0] = SpvOpSpecConstantComposite;
    return mutation_declare(m, words, 2 + lanes);
}

uint32_t mutation_value(struct mutation *m, uint32_t type)
{
    uint32_t value = find_value(m, is_same, type);

    return value && (!mutation_is_data(m, type) || random_chance(m->random, 75))
               ? value
               : make_constant(m, type);
}

uint32_t mutation_condition(struct mutation *m)
{
    uint32_t type = DECLARE(m, SpvOpTypeBool), number = find_value(m, has_class, TYPE_NUMBER);

    if (!number || random_chance(m->random, 40))
        return mutation_value(m, type);
    uint32_t opcode = class_of(m, type_of(m, number)) == TYPE_INT
                          ? random_between(m->random, SpvOpIEqual, SpvOpSLessThanEqual)
                          : random_between(m->random, SpvOpFOrdEqual, SpvOpFUnordGreaterThanEqual);

    return COMPUTE(m, m->site, opcode, type, number, mutation_value(m, type_of(m, number)));
}

/* Computations. Each gives a value of the type of `old` in front of the site, or 0. */

/* The type that a term of a signature asks for, given that of the operand which it names. */
static uint32_t type_for_term(struct mutation *m, const struct signature_term *term, uint32_t other)
{
    if (term->flags & TERM_SAME_TYPE)
        return other;
    if (term->flags & TERM_IS_COMPONENT)
        return component_of(m, other);
    uint32_t classes = term->classes ? term->classes : TYPE_NUMBERS;

    if (class_of(m, other) & classes && random_chance(m->random, 70))
        return other;
    uint32_t type = type_of(m, find_value(m, has_class, classes));

    if (!type || !(term->flags & TERM_SAME_COUNT))
        return type;
    type = component_of(m, type);
    return lanes_of(m, other) > 1 ? DECLARE(m, SpvOpTypeVector, type, lanes_of(m, other)) : type;
}

static uint32_t find_glsl(const struct index *ix)
{
    for (uint32_t inst = 1; inst < ix->first_code; inst++)
        if (index_ext_set(ix, ix->insts[inst].id) == SET_GLSL)
            return ix->insts[inst].id;
    return 0;
}

/* Any operation, with operands that its signature in opcodes.tsv suggests. */
static uint32_t by_operation(struct mutation *m, uint32_t type, uint32_t old)
{
    enum { MAX_TERMS = 5, DRAWS = 40 };
    uint32_t set = random_chance(m->random, 25) ? find_glsl(m->ix) : 0;
    uint32_t words[4 + MAX_TERMS] = {SpvOpExtInst, type, set}, types[MAX_TERMS] = {type};
    uint32_t number, draws = 0, count = set ? 4 : 2;
    const struct grammar_op *op;

    do {
        number = set ? random_below(m->random, GLSLstd450Count)
                     : random_between(m->random, SpvOpConvertFToU, SpvOpFwidthCoarse);
        op = set ? grammar_ext_op(SET_GLSL, number) : grammar_op(number);
        if (++draws > DRAWS)
            return 0;
    } while (op->term_count < 2 || op->term_count > MAX_TERMS ||
             !(grammar_terms[op->terms].classes & class_of(m, type)));
    words[set ? 3 : 0] = number;
    for (uint32_t n = 1; n < op->term_count; n++) {
        const struct signature_term *term = &grammar_terms[op->terms + n];

        types[n] = type_for_term(m, term, term->other < n ? types[term->other] : type);
        if (!types[n])
            return 0;
        words[count++] =
            types[n] == type && random_chance(m->random, 60) ? old : mutation_value(m, types[n]);
    }
    return mutation_compute(m, m->site, words, count);
}

static uint32_t by_copy(struct mutation *m, uint32_t type, uint32_t old)
{
    return COMPUTE(m, m->site, SpvOpCopyObject, type, old);
}

static uint32_t by_select(struct mutation *m, uint32_t type, uint32_t old)
{
    return COMPUTE(m, m->site, SpvOpSelect, type, mutation_condition(m), old,
                   mutation_value(m, type));
}

static uint32_t by_extract(struct mutation *m, uint32_t type, uint32_t old)
{
    uint32_t whole = find_value(m, has_part, type), whole_type = type_of(m, whole);

    if (!whole)
        return 0;
    uint32_t n = find_part(m, whole_type, type) - 1;

    if (random_chance(m->random, 40))
        whole = COMPUTE(m, m->site, SpvOpCompositeInsert, whole_type, old, whole,
                        find_part(m, whole_type, type) - 1);
    return COMPUTE(m, m->site, SpvOpCompositeExtract, type, whole, n);
}

static uint32_t by_parts(struct mutation *m, uint32_t type, uint32_t old)
{
    uint32_t count = part_count(m, type), changed = random_below(m->random, count);
    bool shuffles = lanes_of(m, type) > 1 && random_chance(m->random, 50);
    u32vec words = {0};

    if (!count)
        return 0;
    uint32_t part = mutation_value(m, part_type(m, type, changed));

    if (random_chance(m->random, 30))
        return COMPUTE(m, m->site, SpvOpCompositeInsert, type, part, old, changed);
    if (shuffles)
        u32vec_append(m->arena, &words,
                      WORDS_OF(SpvOpVectorShuffle, type, old, mutation_value(m, type)));
    else
        u32vec_append(m->arena, &words, WORDS_OF(SpvOpCompositeConstruct, type));
    for (uint32_t n = 0; n < count; n++)
        u32vec_push(m->arena, &words,
                    shuffles       ? random_below(m->random, 2 * count + 1) - 1
                    : n == changed ? part
                                   : COMPUTE(m, m->site, SpvOpCompositeExtract,
                                             part_type(m, type, n), old, n));
    return mutation_compute(m, m->site, words.at, words.count);
}

static uint32_t new_variable(struct mutation *m, uint32_t type)
{
    bool is_local = random_chance(m->random, 80);
    uint32_t storage = is_local ? SpvStorageClassFunction : SpvStorageClassPrivate;
    uint32_t words[] = {SpvOpVariable, DECLARE(m, SpvOpTypePointer, storage, type), storage, 0};
    uint32_t entry = m->ix->blocks.at[m->function->first_block];

    if (random_chance(m->random, 30))
        words[3] = make_constant(m, type);
    return mutation_compute(m, is_local ? entry + 1 : m->ix->first_code, words, words[3] ? 4 : 3);
}

/* A pointer into a composite in memory, or 0. */
static uint32_t new_chain(struct mutation *m, uint32_t type)
{
    uint32_t base = find_value(m, points_to_whole, type), whole = pointee_of(m, type_of(m, base));

    if (!base)
        return 0;
    uint32_t pointer = DECLARE(m, SpvOpTypePointer, type_word(m, type_of(m, base), 2), type);
    uint32_t index =
        DECLARE(m, SpvOpConstant, DECLARE(m, SpvOpTypeInt, 32, 0), find_part(m, whole, type) - 1);
    uint32_t any = find_value(m, has_class, TYPE_INT);

    if (any && mutation_opcode_of(m, whole) != SpvOpTypeStruct && random_chance(m->random, 40))
        index = any;
    return COMPUTE(m, m->site, SpvOpAccessChain, pointer, base, index);
}

static uint32_t by_memory(struct mutation *m, uint32_t type, uint32_t old)
{
    uint32_t choice = random_below(m->random, 3);
    uint32_t pointer = choice == 0   ? find_value(m, points_to, type)
                       : choice == 1 ? new_chain(m, type)
                                     : 0;

    pointer = pointer ? pointer : new_variable(m, type);
    if (random_chance(m->random, 60))
        ADD(m, m->site, SpvOpStore, pointer, old);
    if (random_chance(m->random, 15)) {
        uint32_t copy = new_variable(m, type);

        ADD(m, m->site, SpvOpCopyMemory, copy, pointer);
        pointer = copy;
    }
    return COMPUTE(m, m->site, SpvOpLoad, type, pointer);
}

/* The changes */

/* One of the words of `words`, which is a copy of `inst`, that names a value; or NULL. */
static uint32_t *choose_operand(struct mutation *m, uint32_t inst, uint32_t *words)
{
    uint32_t *chosen = NULL, seen = 0;

    for (uint32_t n = 1; n < m->ix->insts[inst].word_count; n++)
        if (index_kinds(m->ix, inst)[n] == KIND_IdRef && type_of(m, index_word(m->ix, inst, n)) &&
            random_below(m->random, ++seen) == 0)
            chosen = &words[n];
    return chosen;
}

/* Of the site, or of the branch that follows it. */
static uint32_t *choose_use(struct mutation *m)
{
    uint32_t *use = choose_operand(m, m->site, mutation_words(m, m->site));

    return use ? use : choose_operand(m, m->site + 1, mutation_words(m, m->site + 1));
}

bool change_operand(struct mutation *m)
{
    uint32_t *use = choose_use(m);

    if (use)
        *use = mutation_value(m, type_of(m, *use));
    return use;
}

bool compute_operand(struct mutation *m)
{
    static uint32_t (*const ways[])(struct mutation *, uint32_t type, uint32_t old) = {
        by_operation, by_operation, by_operation, by_operation, by_copy,
        by_select,    by_extract,   by_parts,     by_memory,    by_memory};
    uint32_t *use = choose_use(m);

    if (!use)
        return false;
    uint32_t type = type_of(m, *use);

    *use = RANDOM_PICK(m->random, ways)(m, type, *use);
    return *use;
}

/* An instruction from anywhere in the code, with operands from here. */
bool repeat_instruction(struct mutation *m)
{
    const struct index *ix = m->ix;
    uint32_t inst = random_between(m->random, ix->first_code, ix->inst_count - 1);
    const struct index_inst *model = &ix->insts[inst];
    uint32_t op_class = grammar_op(model->opcode)->op_class;
    u32vec words = {0};

    if (op_class == CLASS_Control_Flow || model->opcode == SpvOpVariable ||
        (op_class == CLASS_Function && model->opcode != SpvOpFunctionCall))
        return false;
    u32vec_append(m->arena, &words, index_words(ix, inst), model->word_count);
    for (uint32_t n = 1; n < words.count; n++) {
        uint32_t kind = index_kinds(ix, inst)[n], def = index_def(ix, words.at[n]);

        if (kind == KIND_IdResult)
            words.at[n] = mutation_new_id(m);
        else if (kind == KIND_IdRef && def > ix->first_code && type_of(m, words.at[n]) &&
                 (def < m->label || def >= m->site || random_chance(m->random, 30)))
            words.at[n] = mutation_value(m, ix->insts[def].type);
    }
    mutation_add(m, m->site, words.at, words.count);
    if (model->type)
        mutation_replace(m, m->site, m->body_end + 1, find_value(m, is_same, model->type),
                         words.at[2]);
    return true;
}

/* Some instructions move to a new function, which returns the last result. */
bool outline(struct mutation *m)
{
    const struct index *ix = m->ix;
    uint32_t end = min_u32(m->site + random_between(m->random, 1, 6), m->body_end);
    uint32_t result = ix->insts[end - 1].id, type = ix->insts[end - 1].type;
    uint32_t function = mutation_new_id(m);
    u32vec call = {0}, signature = {0}, parameters = {0};

    if (end == m->site)
        return false;
    type = type ? type : DECLARE(m, SpvOpTypeVoid);
    u32vec_append(m->arena, &call, WORDS_OF(SpvOpFunctionCall, type, function));
    u32vec_append(m->arena, &signature, WORDS_OF(SpvOpTypeFunction, type));
    for (uint32_t at = ix->insts[m->site].offset; at < ix->insts[end].offset; at++) {
        uint32_t id = m->words[at], def = index_def(ix, id);

        if (ix->kinds[at] == KIND_IdRef && def > m->function->first && def < m->site) {
            u32vec_push(m->arena, &call, id);
            u32vec_push(m->arena, &signature, ix->insts[def].type);
            u32vec_push(m->arena, &parameters, mutation_new_id(m));
            mutation_replace(m, m->site, end, id, VEC_LAST(&parameters));
        }
    }
    mutation_replace(m, end, m->function->end, result,
                     mutation_compute(m, m->site, call.at, call.count));

    ADD(m, ix->inst_count, SpvOpFunction, type, function,
        random_chance(m->random, 20) ? SpvFunctionControlDontInlineMask : 0,
        mutation_declare(m, signature.at, signature.count));
    for (uint32_t n = 0; n < parameters.count; n++)
        ADD(m, ix->inst_count, SpvOpFunctionParameter, signature.at[2 + n], parameters.at[n]);
    COMPUTE(m, ix->inst_count, SpvOpLabel);
    for (uint32_t inst = m->site; inst < end; inst++) {
        mutation_add(m, ix->inst_count, mutation_words(m, inst), ix->insts[inst].word_count);
        m->dropped[inst] = true;
    }
    if (result && mutation_opcode_of(m, type) != SpvOpTypeVoid)
        ADD(m, ix->inst_count, SpvOpReturnValue, result);
    else
        ADD(m, ix->inst_count, SpvOpReturn);
    ADD(m, ix->inst_count, SpvOpFunctionEnd);
    return true;
}
