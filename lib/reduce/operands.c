/* operands.c: the finders that give an instruction simpler operands, or fewer. */
#include "reduce/finders.h"

enum { LONG_LIST = 24 };

/* The definition of the value that code uses at word n, or 0. Scopes and memory semantics have
 * kinds of their own, and stay as they are. */
static uint32_t value_at(const struct subject *s, uint32_t inst, uint32_t n)
{
    uint32_t def = subject_operand(s, inst, n);

    return s->block[inst] && index_kinds(&s->ix, inst)[n] == KIND_IdRef && subject_is_value(s, def)
               ? def
               : 0;
}

#define EACH_VALUE(n, def, s, inst)                                        \
    for (uint32_t n = 1, def; (n) < (s)->ix.insts[inst].word_count; (n)++) \
        if (((def) = value_at(s, inst, n)))

static uint32_t type_of(const struct subject *s, uint32_t inst)
{
    return s->ix.insts[inst].type;
}

static void set_operand(struct draft *d, struct opportunity o, uint32_t id)
{
    draft_words(d, o.inst)[o.which] = id;
}

static void use_id(struct draft *d, struct opportunity o)
{
    set_operand(d, o, o.id);
}

/* Undef and constants. The opportunity's `id` is the type. */

static void list_defined(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        EACH_VALUE (n, def, s, inst) {
            if (subject_opcode(s, def) != SpvOpUndef && !subject_is_pointer(s, def))
                offer(s, found, inst, n, type_of(s, def));
        }
    }
}

static void use_undef(struct draft *d, struct opportunity o)
{
    set_operand(d, o, draft_undef(d, o.id));
}

const struct finder find_undef_operands = {.find = list_defined, .apply = use_undef};

static void use_null(struct draft *d, struct opportunity o)
{
    set_operand(d, o, draft_declare(d, SPELL(SpvOpConstantNull, 0, o.id, 0)));
}

const struct finder find_constant_operands = {.find = list_defined, .apply = use_null};

/* The first value of the same type among those that are sure to dominate the use: the global ones,
 * constants included, then the function's parameters and first block, then the use's own block. */
static void list_dominators(const struct subject *s, opportunity_list *found)
{
    struct map firsts = {0}; /* by the scope's first instruction, and the type */
    uint32_t entry = 0;

    EACH_INST (inst, s) {
        uint32_t function = s->function[inst], block = s->block[inst];

        if (block && s->function[entry] != function)
            entry = block;
        EACH_VALUE (n, def, s, inst) {
            const uint32_t scopes[] = {0, function, block};
            uint32_t first = 0;

            for (size_t i = 0; i < COUNT_OF(scopes) && !first; i++)
                first = map_get(&firsts, map_key(scopes[i], type_of(s, def)));
            if (first && first < def)
                offer(s, found, inst, n, s->ix.insts[first].id);
        }
        if (subject_is_value(s, inst)) {
            uint32_t scope = block && block != entry ? block : function;
            uint32_t *first = map_put(s->arena, &firsts, map_key(scope, type_of(s, inst)));

            *first = *first ? *first : inst;
        }
    }
}

const struct finder find_dominating_operands = {.find = list_dominators, .apply = use_id};

/* A pointer cannot be undefined, but a variable of its type needs nothing else either. */

static bool is_derived_pointer(const struct subject *s, uint32_t inst)
{
    return s->function[inst] && s->uses[inst] && subject_is_value(s, inst) &&
           subject_opcode(s, subject_operand(s, inst, 1)) == SpvOpTypePointer &&
           subject_opcode(s, inst) != SpvOpVariable && subject_is_statement(s, inst);
}

static void make_variable(struct draft *d, struct opportunity o)
{
    const struct subject *s = d->s;
    uint32_t storage = index_word(&s->ix, subject_operand(s, o.inst, 1), 2);
    uint32_t before = s->ix.first_code;

    if (storage == SpvStorageClassFunction) {
        for (before = s->function[o.inst]; !s->block[before - 1];)
            before++;
    }
    uint32_t id = draft_insert(d, before, SPELL(SpvOpVariable, 1, type_of(s, o.inst), 0, storage));
    draft_substitute(d, o.inst, id);
    /* It takes the place of the variable that the pointer was into, in each interface. */
    if (storage != SpvStorageClassFunction)
        *map_put(d->arena, &d->marks, draft_word(d, o.inst, 3)) = id;
}

static void list_new_variables(struct draft *d)
{
    EACH_LIVE (inst, d) {
        if (draft_opcode(d, inst) != SpvOpEntryPoint)
            continue;
        EACH_USE (n, d, inst) {
            uint32_t id = map_get(&d->marks, draft_word(d, inst, n));

            if (id && n > 2)
                draft_words(d, inst)[n] = id;
        }
    }
}

const struct finder find_pointer_operands = {
    .wants = is_derived_pointer, .apply = make_variable, .finish = list_new_variables};

/* An instruction gives way to one of its operands, so that values still flow past it. */

static void list_bypasses(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        EACH_VALUE (n, def, s, inst) {
            if (s->uses[inst] && type_of(s, def) == type_of(s, inst))
                offer(s, found, inst, n, s->ix.insts[def].id);
        }
    }
}

static void bypass(struct draft *d, struct opportunity o)
{
    draft_substitute(d, o.inst, o.id);
}

const struct finder find_bypasses = {.find = list_bypasses, .apply = bypass};

/* Operands that the grammar lets an instruction do without. An enumerant's parameters may make
 * this count too low, and then the validator or the test refuses the candidate. */
static uint32_t required_words(const struct subject *s, uint32_t inst)
{
    const struct grammar_op *op = grammar_op(subject_opcode(s, inst));
    uint32_t n = 1, word_count = s->ix.insts[inst].word_count;

    for (const struct grammar_operand *operand = &grammar_operands[op->operands];
         operand->kind != KIND_NONE; operand++) {
        if (operand->quantifier != ONE)
            return n;
        do
            n++;
        while (n < word_count && index_kinds(&s->ix, inst)[n] == KIND_MORE);
    }
    return word_count;
}

static void list_optional(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        uint32_t required = required_words(s, inst);

        if (required < s->ix.insts[inst].word_count)
            offer(s, found, inst, required, 0);
    }
}

static void cut_optional(struct draft *d, struct opportunity o)
{
    draft_cut(d, o.inst, o.which, SPIRV_MAX_INST_WORDS);
    if (opcode_has(draft_opcode(d, o.inst), OP_TERMINATOR))
        draft_reshape(d, o.inst);
}

const struct finder find_optional_operands = {.find = list_optional, .apply = cut_optional};

/* Single ids in a list: an entry point's interface, or any long list of an invalid module. Later
 * ones come first, so that cutting one moves none that is still to be cut. */
static void list_listed(const struct subject *s, opportunity_list *found)
{
    EACH_INST (inst, s) {
        uint32_t word_count = s->ix.insts[inst].word_count;

        if (subject_opcode(s, inst) != SpvOpEntryPoint && (s->valid || word_count < LONG_LIST))
            continue;
        for (uint32_t first = required_words(s, inst), n = word_count; n-- > first;)
            if (kind_is_use(index_kinds(&s->ix, inst)[n]))
                offer(s, found, inst, n, 0);
    }
}

static void cut_listed(struct draft *d, struct opportunity o)
{
    draft_cut(d, o.inst, o.which, 1);
}

const struct finder find_listed_operands = {.find = list_listed, .apply = cut_listed};
