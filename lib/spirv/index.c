/* index.c: frames a module and decodes its operands, in one pass. */
#include "spirv/index.h"

#include "base/bits.h"

struct decoder {
    struct index *ix;
    struct arena *arena;
    uint32_t inst, at, end; /* `at` is the next word to decode */
    struct operand_cursor cursor;
};

static uint32_t swap_bytes(uint32_t word)
{
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

static bool add_fault(struct index *ix, struct arena *arena, struct index_fault fault)
{
    VEC_PUSH(arena, &ix->faults, fault);
    return false;
}

/* Gives up on the rest of the instruction. */
static bool fault(struct decoder *d, enum index_fault_kind what, uint32_t kind)
{
    memset(d->ix->kinds + d->at, KIND_NONE, d->end - d->at);
    return add_fault(d->ix, d->arena, (struct index_fault){what, d->inst, d->at, kind});
}

static bool take(struct decoder *d, uint32_t kind, uint32_t word_count)
{
    if (word_count > d->end - d->at)
        return fault(d, FAULT_MISSING_OPERAND, kind);
    d->ix->kinds[d->at] = (uint8_t)kind;
    if (word_count > 1)
        memset(d->ix->kinds + d->at + 1, KIND_MORE, word_count - 1);
    d->at += word_count;
    return true;
}

static bool take_string(struct decoder *d)
{
    const char *start = (const char *)(d->ix->words + d->at);
    const char *terminator = memchr(start, 0, (size_t)(d->end - d->at) * 4);

    if (!terminator)
        return fault(d, FAULT_STRING, KIND_LiteralString);
    return take(d, KIND_LiteralString, (uint32_t)(terminator - start) / 4 + 1);
}

static bool take_number(struct decoder *d, uint32_t type_id, bool may_be_float)
{
    uint32_t type = index_def(d->ix, type_id);
    uint32_t opcode = d->ix->insts[type].opcode;
    uint32_t width = index_word(d->ix, type, 2);

    if (!width || (opcode != SpvOpTypeInt && !(may_be_float && opcode == SpvOpTypeFloat)))
        return fault(d, FAULT_NUMBER_TYPE, KIND_LiteralContextDependentNumber);
    return take(d, KIND_LiteralContextDependentNumber, (width - 1) / 32 + 1);
}

/* Decodes the rest of the instruction at once if it has the plain form of `op`, and otherwise as
 * far as that goes. This may write past the instruction, where the next one will write again. */
static inline bool take_plain(uint8_t *kinds, const struct grammar_op *op, uint32_t word_count)
{
    memcpy(kinds, op->plain, PLAIN_PREFIX);
    if (word_count < op->plain_min || word_count > op->plain_max || word_count & op->has_pairs)
        return false;
    if (word_count > PLAIN_PREFIX)
        memset(kinds + PLAIN_PREFIX, op->plain[PLAIN_PREFIX - 1], word_count - PLAIN_PREFIX);
    return true;
}

static bool take_ext_instruction(struct decoder *d)
{
    enum ext_set set = index_ext_set(d->ix, d->ix->words[d->at - 1]);
    const struct grammar_op *op = grammar_ext_op(set, d->ix->words[d->at]);

    if (set == SET_CORE || set == SET_UNKNOWN)
        return fault(d, FAULT_EXT_SET, KIND_LiteralExtInstInteger);
    /* Whatever its version, a non-semantic set has only ids for operands. */
    if (grammar_set_is_nonsemantic(set)) {
        take(d, KIND_LiteralExtInstInteger, 1);
        memset(d->ix->kinds + d->at, KIND_IdRef, d->end - d->at);
        d->at = d->end;
        cursor_start(&d->cursor, 0);
        return true;
    }
    if (!op->name)
        return fault(d, FAULT_EXT_INSTRUCTION, KIND_LiteralExtInstInteger);
    take(d, KIND_LiteralExtInstInteger, 1);
    bool plain = take_plain(d->ix->kinds + d->at, op, d->end - d->at);
    if (plain)
        d->at = d->end;
    cursor_start(&d->cursor, plain ? 0 : op->operands);
    return true;
}

static bool take_spec_opcode(struct decoder *d)
{
    const struct grammar_op *op = grammar_op(d->ix->words[d->at]);

    if (!op->has_type || op->op_class == CLASS_Constant_Creation || op->op_class == CLASS_Extension)
        return fault(d, FAULT_OPCODE, KIND_LiteralSpecConstantOpInteger);
    cursor_start(&d->cursor, op->operands + 2u);
    return take(d, KIND_LiteralSpecConstantOpInteger, 1);
}

static bool take_operand(struct decoder *d, uint32_t kind)
{
    const struct index *ix = d->ix;
    const struct index_inst *inst = &ix->insts[d->inst];

    switch (kind) {
    case KIND_LiteralString:
        return take_string(d);
    case KIND_LiteralContextDependentNumber:
        return take_number(d, inst->type, true);
    case KIND_LiteralExtInstInteger:
        return take_ext_instruction(d);
    case KIND_LiteralSpecConstantOpInteger:
        return take_spec_opcode(d);
    case KIND_LiteralInteger:
        if (inst->opcode == SpvOpSwitch)
            return take_number(d, ix->insts[index_def(ix, ix->words[inst->offset + 1])].type,
                               false);
        return take(d, kind, 1);
    default:
        if (grammar_kinds[kind].enumerant_count &&
            !cursor_expect_parameters(&d->cursor, kind, ix->words[d->at]))
            return fault(d, FAULT_ENUMERANT, kind);
        return take(d, kind, 1);
    }
}

static bool decode_operands(struct index *ix, struct arena *arena, uint32_t inst,
                            const struct grammar_op *op)
{
    struct decoder d;

    d.ix = ix;
    d.arena = arena;
    d.inst = inst;
    d.at = ix->insts[inst].offset + 1;
    d.end = ix->insts[inst].offset + ix->insts[inst].word_count;
    if (!op->name)
        return fault(&d, FAULT_OPCODE, KIND_NONE);
    cursor_start(&d.cursor, op->operands);
    while (d.at < d.end) {
        const struct grammar_operand *operand = cursor_next(&d.cursor);

        if (!operand)
            return fault(&d, FAULT_EXTRA_OPERAND, KIND_NONE);
        if (!take_operand(&d, operand->kind))
            return false;
    }
    return cursor_may_end(&d.cursor) ||
           fault(&d, FAULT_MISSING_OPERAND, cursor_next(&d.cursor)->kind);
}

/* A constant of one word, and an extended instruction that is plain. Fails on all else. */
static inline bool take_frequent(const struct index *ix, const struct index_inst *inst)
{
    const uint32_t *words = ix->words + inst->offset;
    uint8_t *kinds = ix->kinds + inst->offset;

    if (inst->opcode == SpvOpConstant && inst->word_count == 4) {
        uint32_t type = index_def(ix, inst->type), opcode = ix->insts[type].opcode;

        kinds[3] = KIND_LiteralContextDependentNumber;
        return (opcode == SpvOpTypeInt || opcode == SpvOpTypeFloat) &&
               index_word(ix, type, 2) - 1 < 32;
    }
    if (inst->opcode == SpvOpExtInst && inst->word_count > 4) {
        enum ext_set set = index_ext_set(ix, words[3]);

        kinds[4] = KIND_LiteralExtInstInteger;
        return set != SET_CORE && !grammar_set_is_nonsemantic(set) &&
               take_plain(kinds + 5, grammar_ext_op(set, words[4]), inst->word_count - 5u);
    }
    return false;
}

/* Most other instructions that are not plain owe that to one operand, which is an enumerant or
 * a last string. This decodes those without a cursor, and fails on all else. */
static inline bool take_simple(const struct index *ix, const struct index_inst *inst,
                               const struct grammar_op *op)
{
    const uint32_t *words = ix->words + inst->offset;
    uint8_t *kinds = ix->kinds + inst->offset;
    uint32_t word_count = inst->word_count, prefix = min_u32(op->plain_max, word_count - 1);
    const struct grammar_operand *operand = &grammar_operands[op->operands + prefix];

    if (op->plain_max > PLAIN_PREFIX)
        return false;
    for (uint32_t at = 1 + prefix; at < word_count; at++) {
        uint32_t kind = operand->kind;

        kinds[at] = (uint8_t)kind;
        if (operand++->quantifier == ANY_NUMBER)
            operand--;
        if (kind_is_id(kind) || kind == KIND_LiteralInteger)
            continue;
        if (kind == KIND_LiteralString) {
            const char *start = (const char *)(words + at);
            const char *end = memchr(start, 0, (size_t)(word_count - at) * 4);

            memset(kinds + at + 1, KIND_MORE, word_count - at - 1);
            if (!end || at + (uint32_t)(end - start) / 4 + 1 != word_count)
                return false;
            break;
        }
        const struct grammar_enumerant *enumerant = grammar_enumerant(kind, words[at]);
        if (!enumerant || (enumerant->parameters && operand->kind != KIND_NONE))
            return false;
        if (enumerant->parameters)
            operand = &grammar_operands[enumerant->parameters];
    }
    return op->name && (operand->kind == KIND_NONE || operand->quantifier != ONE);
}

uint32_t index_sparse_def(const struct index *ix, uint32_t id)
{
    return map_get(&ix->sparse_defs, id);
}

static void define(struct index *ix, struct arena *arena, uint32_t id, uint32_t inst)
{
    uint32_t *def = id < ix->dense_bound ? &ix->defs[id] : map_put(arena, &ix->sparse_defs, id);

    if (*def)
        u32vec_push(arena, &ix->redefinitions, inst);
    else if (id)
        *def = inst;
}

/* A function that lacks its OpFunctionEnd runs to the next OpFunction. Until then its `end` is 0.
 */
static void note_landmark(struct index *ix, struct arena *arena, uint32_t inst)
{
    struct index_function *last = ix->functions.count ? &VEC_LAST(&ix->functions) : NULL;
    bool open = last && !last->end;

    switch (ix->insts[inst].opcode) {
    case SpvOpFunction:
        if (open)
            last->end = inst;
        VEC_PUSH(arena, &ix->functions, (struct index_function){inst, 0, ix->blocks.count, 0});
        break;
    case SpvOpFunctionEnd:
        if (open)
            last->end = inst + 1;
        break;
    case SpvOpLabel:
        if (open) {
            u32vec_push(arena, &ix->blocks, inst);
            last->block_count++;
        }
        break;
    case SpvOpLine:
    case SpvOpNoLine:
        ix->has_lines = true;
        ix->line_count += last != NULL;
        break;
    case SpvOpExtInstImport:
        *map_put(arena, &ix->ext_sets, ix->insts[inst].id) =
            grammar_find_set(index_string(ix, inst, 2));
        break;
    default:
        break;
    }
}

/* An instruction that is not plain, or whose id is unusual. */
APART static void index_other(struct index *ix, struct arena *arena, uint32_t inst,
                              const struct grammar_op *op, bool is_plain)
{
    struct index_inst *at = &ix->insts[inst];
    const uint32_t *words = ix->words + at->offset;
    uint32_t id_at = 1u + op->has_type;
    bool has_id = op->has_result && id_at < at->word_count;

    at->type = op->has_type && at->word_count > 1 ? words[1] : 0;
    at->id = has_id ? words[id_at] : 0;
    if (!is_plain && !take_frequent(ix, at) && !take_simple(ix, at, op))
        decode_operands(ix, arena, inst, op);
    if (has_id)
        define(ix, arena, at->id, inst);
    if (op->is_landmark)
        note_landmark(ix, arena, inst);
}

/* Indexes whole instructions from `offset` on, while `insts` has room. Returns where it stopped. */
APART static uint32_t index_instructions(struct index *ix, struct arena *arena, uint32_t offset,
                                         uint32_t capacity)
{
    /* Held in locals, since a store to `kinds` could otherwise change any of them. */
    const uint32_t *module = ix->words;
    struct index_inst *at = ix->insts + ix->inst_count;
    uint8_t *kinds = ix->kinds;
    uint32_t *defs = ix->defs;
    uint32_t inst = ix->inst_count, end = ix->word_count, dense_bound = ix->dense_bound;

    for (; offset < end && inst < capacity; inst++, at++) {
        const uint32_t *words = module + offset;
        uint32_t opcode = words[0] & SpvOpCodeMask, word_count = words[0] >> SpvWordCountShift;
        const struct grammar_op *op = grammar_op(opcode);
        uint32_t has_type = op->has_type, has_result = op->has_result;

        if (word_count - 1 >= end - offset)
            break;
        *at = (struct index_inst){offset, (uint16_t)opcode, (uint16_t)word_count, 0, 0};
        kinds[offset] = KIND_NONE;
        bool is_plain = take_plain(kinds + offset + 1, op, word_count - 1);

        offset += word_count;
        /* Whether there is a type or a result cannot be predicted, so nothing branches on it. */
        uint32_t id = is_plain ? words[has_type + has_result] & (0 - has_result) : UINT32_MAX;
        if (id >= dense_bound || defs[id]) {
            index_other(ix, arena, inst, op, is_plain);
            continue;
        }
        at->type = words[has_type] & (0 - has_type);
        at->id = id;
        defs[id] = inst;
        defs[0] = 0;
        if (op->is_landmark)
            note_landmark(ix, arena, inst);
    }
    ix->inst_count = inst;
    return offset;
}

/* Returns the fault that ends the instructions, if any. */
static struct index_fault index_module(struct index *ix, struct arena *arena)
{
    uint32_t offset = SPIRV_HEADER_WORDS;

    /* Few modules have more than one instruction in three words. */
    for (uint32_t capacity = ix->word_count / 3 + 1;; capacity += ix->word_count - offset + 1) {
        ix->insts = arena_grow(arena, ix->insts, ix->inst_count * sizeof *ix->insts,
                               capacity * sizeof *ix->insts);
        offset = index_instructions(ix, arena, offset, capacity);
        if (ix->inst_count < capacity)
            break;
    }
    memset(ix->kinds + offset, KIND_NONE, ix->word_count - offset + 2);
    if (ix->functions.count && !VEC_LAST(&ix->functions).end)
        VEC_LAST(&ix->functions).end = ix->inst_count;
    if (offset == ix->word_count)
        return (struct index_fault){.what = FAULT_NONE};
    return (struct index_fault){.what = ix->words[offset] >> SpvWordCountShift ? FAULT_TRUNCATED
                                                                               : FAULT_ZERO_LENGTH,
                                .word = offset};
}

static enum index_fault_kind read_header(struct index *ix, struct arena *arena, size_t word_count)
{
    if (word_count > 0 && ix->words[0] != SpvMagicNumber &&
        ix->words[0] != swap_bytes(SpvMagicNumber))
        return FAULT_MAGIC;
    if (word_count < SPIRV_HEADER_WORDS)
        return FAULT_TOO_SHORT;
    if (word_count > INDEX_MAX_WORDS)
        return FAULT_TOO_LONG;
    ix->word_count = (uint32_t)word_count;
    ix->swapped = ix->words[0] != SpvMagicNumber;
    if (ix->swapped) {
        uint32_t *copy = ARENA_NEW(arena, uint32_t, word_count);

        for (size_t i = 0; i < word_count; i++)
            copy[i] = swap_bytes(ix->words[i]);
        ix->words = copy;
    }
    ix->version = ix->words[1];
    ix->bound = ix->words[3];
    return FAULT_NONE;
}

bool index_build(struct index *ix, struct arena *arena, const uint32_t *words, size_t word_count)
{
    *ix = (struct index){.words = words, .input_word_count = word_count, .inst_count = 1};
    struct index_fault ending = {.what = read_header(ix, arena, word_count)};

    ix->insts = ARENA_ZERO(arena, struct index_inst, 1);
    ix->kinds = ARENA_NEW(arena, uint8_t, ix->word_count + SPIRV_HEADER_WORDS + PLAIN_PREFIX);
    memset(ix->kinds, KIND_NONE, SPIRV_HEADER_WORDS);
    ix->dense_bound = min_u32(ix->bound, ix->word_count * 4 + 1024);
    ix->defs = ARENA_ZERO(arena, uint32_t, ix->dense_bound);
    if (!ending.what)
        ending = index_module(ix, arena);
    ix->first_code = ix->functions.count ? ix->functions.at[0].first : ix->inst_count;
    if (ending.what)
        add_fault(ix, arena, ending);
    return ix->faults.count == 0;
}
