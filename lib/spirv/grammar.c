/* grammar.c: look-ups in the generated tables, and stepping through an instruction's operands. */
#include "spirv/grammar.h"

#include "spirv/symbols.h"

const struct grammar_enumerant *grammar_search_enumerant(uint32_t kind, uint32_t value)
{
    const struct grammar_enumerant *enumerants = grammar_kinds[kind].enumerants;
    uint32_t low = 0;

    for (uint32_t high = grammar_kinds[kind].enumerant_count; low < high;) {
        uint32_t middle = (low + high) / 2;

        if (enumerants[middle].value == value)
            return &enumerants[middle];
        if (enumerants[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

const char *grammar_enumerant_name(uint32_t kind, uint32_t value)
{
    const struct grammar_enumerant *enumerant = grammar_enumerant(kind, value);

    return enumerant ? grammar_kinds[kind].names[enumerant->name].name : "unknown";
}

const struct grammar_name *grammar_find_name(const struct grammar_name *names, size_t name_count,
                                             const char *chars, size_t length)
{
    if (length >= NAME_SIZE || !name_count)
        return NULL;
    uint32_t place = names[symbols_hash(chars, (uint32_t)length) % (uint32_t)name_count].first;

    while (place && (strlen(names[place - 1].name) != length ||
                     memcmp(names[place - 1].name, chars, length) != 0))
        place = names[place - 1].next;
    return place ? &names[place - 1] : NULL;
}

enum ext_set grammar_find_set(const char *import)
{
    for (enum ext_set set = SET_CORE + 1; set < SET_UNKNOWN; set++) {
        const char *known = grammar_sets[set].import;
        size_t length = strlen(known);

        if (strncmp(import, known, length) == 0 && (!import[length] || known[length - 1] == '.') &&
            (grammar_sets[set].limit || set == SET_NONSEMANTIC))
            return set;
    }
    return SET_UNKNOWN;
}

bool grammar_set_is_nonsemantic(enum ext_set set)
{
    return set >= SET_SHADER_DEBUG && set <= SET_NONSEMANTIC;
}

bool cursor_may_end(const struct operand_cursor *cursor)
{
    for (uint32_t level = 0; level < cursor->depth; level++) {
        const struct grammar_operand *operand = &grammar_operands[cursor->stack[level]];

        if (operand->kind != KIND_NONE && operand->quantifier == ONE)
            return false;
    }
    return true;
}

const struct grammar_operand *cursor_next(struct operand_cursor *cursor)
{
    while (cursor->depth) {
        uint16_t *top = &cursor->stack[cursor->depth - 1];
        const struct grammar_operand *operand = &grammar_operands[*top];

        if (operand->kind == KIND_NONE) {
            cursor->depth--;
            continue;
        }
        if (operand->quantifier != ANY_NUMBER)
            ++*top;
        if (!grammar_kinds[operand->kind].bases)
            return operand;
        cursor->stack[cursor->depth++] = grammar_kinds[operand->kind].bases;
    }
    return NULL;
}

static bool expect_enumerant(struct operand_cursor *cursor, uint32_t kind, uint32_t value)
{
    const struct grammar_enumerant *enumerant = grammar_enumerant(kind, value);

    if (enumerant && enumerant->parameters)
        cursor->stack[cursor->depth++] = enumerant->parameters;
    return enumerant;
}

bool cursor_expect_parameters(struct operand_cursor *cursor, uint32_t kind, uint32_t value)
{
    if (grammar_kinds[kind].category == CATEGORY_ValueEnum)
        return expect_enumerant(cursor, kind, value);

    /* The lowest bit's parameters come first, so they are pushed last. */
    for (uint32_t bit = value > 0xFF ? UINT32_C(1) << 31 : 0x80; value; bit >>= 1) {
        if (value & bit && !expect_enumerant(cursor, kind, bit))
            return false;
        value &= ~bit;
    }
    return true;
}
