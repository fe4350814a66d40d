/* capabilities.c: the finder that drops capabilities, extensions and execution modes.
 *
 * Usually the validator says which must stay. But it stops at a fault of structure, and then the
 * grammar has to say, or the reproducer would gain a second fault that other tools report first.
 */
#include "base/bits.h"
#include "reduce/finders.h"

enum { CAPABILITY, EXTENSION };

static void want(const struct subject *s, struct map *wanted, uint32_t sort, uint32_t number)
{
    *map_put(s->arena, wanted, map_key(sort, number)) = true;
}

static void want_extensions(const struct subject *s, struct map *wanted,
                            const struct requirement *needs)
{
    for (uint32_t i = 0; i < needs->extension_count; i++)
        want(s, wanted, EXTENSION, grammar_lists[needs->extensions + i]);
}

static void want_all(const struct subject *s, struct map *wanted, const struct requirement *needs)
{
    want_extensions(s, wanted, needs);
    for (uint32_t i = 0; i < needs->capability_count; i++)
        want(s, wanted, CAPABILITY, grammar_lists[needs->capabilities + i]);
}

static void note_enumerant(const struct subject *s, struct map *wanted, uint32_t kind,
                           uint32_t value)
{
    const struct grammar_enumerant *enumerant = grammar_enumerant(kind, value);

    if (enumerant)
        (kind == KIND_Capability ? want_extensions : want_all)(s, wanted, &enumerant->needs);
}

/* The grammar leaves out what the width of a number needs. */
static void note_width(const struct subject *s, struct map *wanted, bool is_float, uint32_t width)
{
    if (width == 64) {
        want(s, wanted, CAPABILITY, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    } else if (width == 16) {
        want(s, wanted, CAPABILITY, is_float ? SpvCapabilityFloat16 : SpvCapabilityInt16);
        want(s, wanted, CAPABILITY, SpvCapabilityStorageBuffer16BitAccess);
    } else if (width == 8) {
        want(s, wanted, CAPABILITY, SpvCapabilityInt8);
        want(s, wanted, CAPABILITY, SpvCapabilityStorageBuffer8BitAccess);
    }
}

static void note_needs(const struct subject *s, struct map *wanted, uint32_t inst)
{
    const uint32_t *words = index_words(&s->ix, inst);
    uint32_t opcode = subject_opcode(s, inst);

    want_all(s, wanted, &grammar_op(opcode)->needs);
    if (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat)
        note_width(s, wanted, opcode == SpvOpTypeFloat, words[2]);
    if (opcode == SpvOpExtInstImport && grammar_set_is_nonsemantic(index_ext_set(&s->ix, words[1])))
        want(s, wanted, EXTENSION, EXT_SPV_KHR_non_semantic_info);
    for (uint32_t n = 1; n < s->ix.insts[inst].word_count; n++) {
        uint32_t kind = index_kinds(&s->ix, inst)[n];

        if (grammar_kinds[kind].category == CATEGORY_ValueEnum)
            note_enumerant(s, wanted, kind, words[n]);
        else if (grammar_kinds[kind].category == CATEGORY_BitEnum)
            for (uint32_t bits = words[n]; bits; bits &= bits - 1)
                note_enumerant(s, wanted, kind, 1u << bits_lowest(bits));
    }
}

/* Whether it, or one that it implies, is wanted. One that is declared itself needs no other. */
static bool provides(const struct subject *s, const struct map *wanted, const struct map *declared,
                     uint32_t capability)
{
    u32vec implied = {0};

    u32vec_push(s->arena, &implied, capability);
    VEC_EACH (next, &implied) {
        const struct grammar_enumerant *enumerant = grammar_enumerant(KIND_Capability, next);

        if (next != capability && map_get(declared, next))
            continue;
        if (map_get(wanted, map_key(CAPABILITY, next)))
            return true;
        for (uint32_t i = 0; enumerant && i < enumerant->needs.capability_count; i++)
            u32vec_push(s->arena, &implied, grammar_lists[enumerant->needs.capabilities + i]);
    }
    return false;
}

static bool is_wanted_extension(const struct map *wanted, const char *name)
{
    const struct grammar_name *known =
        grammar_find_name(grammar_extensions, EXTENSION_COUNT, name, strlen(name));

    return known && map_get(wanted, map_key(EXTENSION, known->value));
}

static void list_settings(const struct subject *s, opportunity_list *found)
{
    struct map wanted = {0}, declared = {0};
    bool is_library = s->masked;

    for (uint32_t inst = 1; s->masked && inst < s->ix.inst_count; inst++) {
        note_needs(s, &wanted, inst);
        if (subject_opcode(s, inst) == SpvOpCapability)
            *map_put(s->arena, &declared, index_word(&s->ix, inst, 1)) = true;
        is_library &= subject_opcode(s, inst) != SpvOpEntryPoint;
    }
    if (is_library)
        want(s, &wanted, CAPABILITY, SpvCapabilityLinkage);
    EACH_INST (inst, s) {
        uint32_t opcode = subject_opcode(s, inst);
        bool stays = opcode == SpvOpCapability
                         ? provides(s, &wanted, &declared, index_word(&s->ix, inst, 1))
                         : is_wanted_extension(&wanted, index_string(&s->ix, inst, 1));

        if (opcode_is_setting(opcode) && !stays)
            offer(s, found, inst, 0, 0);
    }
}

const struct finder find_capabilities = {.find = list_settings};
