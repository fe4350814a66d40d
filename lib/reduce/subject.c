/* subject.c: places each instruction in its function and block, and counts its uses. */
#include "reduce/subject.h"

#include "base/bits.h"

bool subject_is_statement(const struct subject *s, uint32_t inst)
{
    uint32_t opcode = subject_opcode(s, inst);

    return s->block[inst] && opcode != SpvOpLabel && !opcode_is_merge(opcode) &&
           !opcode_has(opcode, OP_TERMINATOR);
}

bool subject_is_value(const struct subject *s, uint32_t inst)
{
    uint32_t type = index_def(&s->ix, s->ix.insts[inst].type);

    return type && subject_opcode(s, type) != SpvOpTypeVoid &&
           subject_opcode(s, inst) != SpvOpFunction;
}

bool subject_is_pointer(const struct subject *s, uint32_t inst)
{
    uint32_t type = index_def(&s->ix, s->ix.insts[inst].type);

    return subject_opcode(s, type) == SpvOpTypePointer ||
           subject_opcode(s, type) == SpvOpTypeUntypedPointerKHR;
}

bool use_is_weak(uint32_t opcode, uint32_t n)
{
    switch (opcode) {
    case SpvOpName:
    case SpvOpMemberName:
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
    case SpvOpTypeForwardPointer:
        return n == 1;
    case SpvOpEntryPoint:
        return n > 2;
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return n > 1;
    case SpvOpPhi:
        return n > 2 && n % 2 == 0;
    default:
        return n == 1 && grammar_op(opcode)->op_class == CLASS_Annotation;
    }
}

uint64_t declaration_key(const uint32_t *words)
{
    uint32_t id_at = 1u + grammar_op(words[0] & SpvOpCodeMask)->has_type;
    uint64_t key = 0;

    for (uint32_t n = 0; n < words[0] >> SpvWordCountShift; n++)
        key = hash_mix(key, n == id_at ? 0 : words[n]);
    return key;
}

static void note_ids(struct subject *s, uint32_t inst)
{
    const uint32_t *words = index_words(&s->ix, inst);
    const uint8_t *kinds = index_kinds(&s->ix, inst);
    uint32_t opcode = subject_opcode(s, inst);

    s->bound_holds &= s->ix.insts[inst].id < s->ix.bound;
    for (uint32_t n = 1; n < s->ix.insts[inst].word_count; n++) {
        if (kind_is_id(kinds[n]) && words[n] < SPIRV_MAX_ID_BOUND)
            s->next_id = max_u32(s->next_id, words[n] + 1);
        if (!kind_is_use(kinds[n]) || use_is_weak(opcode, n))
            continue;
        s->uses[index_def(&s->ix, words[n])]++;
        s->branches[index_def(&s->ix, words[n])] += opcode_has(opcode, OP_TERMINATOR);
    }
}

void subject_build(struct subject *s, struct arena *arena, spvmill_module module)
{
    const struct index *ix = &s->ix;
    uint32_t function = 0, block = 0;

    *s = (struct subject){.arena = arena, .module = module, .next_id = 1, .bound_holds = true};
    bool decoded = index_build(&s->ix, arena, module.words, module.word_count);
    s->level = decoded ? LEVEL_DECODED : ix->word_count ? LEVEL_FRAMED : LEVEL_WORDS;
    s->tail = ix->word_count ? SPIRV_HEADER_WORDS : 0;
    s->function = ARENA_ZERO(arena, uint32_t, ix->inst_count);
    s->block = ARENA_ZERO(arena, uint32_t, ix->inst_count);
    s->uses = ARENA_ZERO(arena, uint32_t, ix->inst_count);
    s->branches = ARENA_ZERO(arena, uint32_t, ix->inst_count);
    EACH_INST (inst, s) {
        uint32_t opcode = subject_opcode(s, inst);

        if (opcode == SpvOpFunction)
            function = inst;
        if (opcode == SpvOpFunction || opcode == SpvOpFunctionEnd)
            block = 0;
        else if (opcode == SpvOpLabel && function)
            block = inst;
        s->function[inst] = function;
        s->block[inst] = block;
        if (opcode == SpvOpFunctionEnd)
            function = 0;
        if (inst < ix->first_code && ix->insts[inst].id)
            *map_put(arena, &s->declarations, declaration_key(index_words(ix, inst))) = inst;
        s->tail += ix->insts[inst].word_count;
        note_ids(s, inst);
    }
}
