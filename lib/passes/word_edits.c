/* word_edits.c: renumbers, strips and redecorates a module without taking it apart.
 *
 * Keeps: every other word, in its place.
 * Cost:  a copy of the words, and at most one look at each.
 */
#include "passes/word_edits.h"

#include "base/number.h"
#include "ir/debug.h"

static const spvmill_module needs_ir = {0};

static uint32_t *copy_words(struct arena *arena, const struct index *ix)
{
    size_t byte_size = ix->word_count * sizeof *ix->words;

    return arena_grow(arena, ix->words, byte_size, byte_size);
}

static spvmill_module result_of(const struct index *ix, const uint32_t *words, bool changed)
{
    return (spvmill_module){changed ? words : ix->words, ix->word_count};
}

/* Ids are numbered in the order in which they first appear. */
spvmill_module edit_compact_ids(struct arena *arena, const struct index *ix, const char *value)
{
    uint32_t *words = copy_words(arena, ix), *ids = ARENA_ZERO(arena, uint32_t, ix->inst_count);
    uint32_t bound = 1, differences = 0;

    (void)value;
    for (uint32_t at = SPIRV_HEADER_WORDS; at < ix->word_count; at++) {
        if (!kind_is_id(ix->kinds[at]))
            continue;
        uint32_t *id = &ids[index_def(ix, words[at])];

        *id = *id ? *id : bound++;
        differences |= words[at] ^ *id;
        words[at] = *id;
    }
    words[3] = bound;
    return ids[0] ? needs_ir : result_of(ix, words, differences || bound != ix->bound);
}

static bool is_debug(const struct index *ix, uint32_t inst)
{
    return grammar_op(ix->insts[inst].opcode)->op_class == CLASS_Debug;
}

static bool uses_string(const struct index *ix, uint32_t inst)
{
    for (uint32_t n = 1; n < ix->insts[inst].word_count; n++)
        if (kind_is_id(index_kinds(ix, inst)[n]) &&
            ix->insts[index_def(ix, index_words(ix, inst)[n])].opcode == SpvOpString)
            return true;
    return false;
}

/* A debug instruction set takes constants and types with it, and a string may have other users. */
spvmill_module edit_strip_debug(struct arena *arena, const struct index *ix, const char *value)
{
    uint32_t *words = ARENA_NEW(arena, uint32_t, ix->word_count);
    uint32_t count = 0, done = 0; /* words of the result, and of the input */
    bool has_strings = false;

    (void)value;
    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        const struct index_inst *at = &ix->insts[inst];

        if (is_debug(ix, inst)) {
            memcpy(words + count, ix->words + done, (at->offset - done) * sizeof *words);
            count += at->offset - done;
            done = at->offset + at->word_count;
            has_strings |= at->opcode == SpvOpString;
        } else if (at->opcode == SpvOpExtInstImport ? debug_is_set(index_ext_set(ix, at->id))
                                                    : has_strings && uses_string(ix, inst)) {
            return needs_ir;
        }
    }
    if (!done)
        return result_of(ix, words, false);
    memcpy(words + count, ix->words + done, (ix->word_count - done) * sizeof *words);
    return (spvmill_module){words, count + ix->word_count - done};
}

spvmill_module edit_switch_descriptor_set(struct arena *arena, const struct index *ix,
                                          const char *value)
{
    uint32_t *words = NULL, from = 0, to = 0;

    number_read_pair(&value, &from, &to);
    for (uint32_t inst = 1; inst < ix->first_code && from != to; inst++) {
        if (ix->insts[inst].opcode != SpvOpDecorate ||
            index_word(ix, inst, 2) != SpvDecorationDescriptorSet ||
            index_word(ix, inst, 3) != from)
            continue;
        uint32_t target = index_def(ix, index_word(ix, inst, 1));
        if (ix->insts[target].opcode == SpvOpDecorationGroup || target >= ix->first_code)
            return needs_ir;
        words = words ? words : copy_words(arena, ix);
        words[ix->insts[inst].offset + 3] = to;
    }
    return result_of(ix, words, words);
}

static bool is_mode(const struct index *ix, uint32_t inst)
{
    return ix->insts[inst].opcode == SpvOpExecutionMode ||
           ix->insts[inst].opcode == SpvOpExecutionModeId;
}

/* The mode forbids a conditional branch with one target, and edges that the IR drops with the
 * blocks that nothing reaches. The first such block has no branch to it from an earlier one. It
 * also forbids that ways meet in a block that has no part in a construct. */
static bool has_branch_to_mend(struct arena *arena, const struct index *ix)
{
    bool *is_target = ARENA_ZERO(arena, bool, ix->inst_count);
    bool *may_join = ARENA_ZERO(arena, bool, ix->inst_count);
    bool is_entry = false, is_reached = false;
    uint32_t label = 0;

    for (uint32_t inst = ix->first_code; inst < ix->inst_count; inst++) {
        uint32_t op = ix->insts[inst].opcode;

        is_entry |= op == SpvOpFunction;
        if (op == SpvOpLabel) {
            is_reached = is_entry || is_target[inst];
            is_entry = false;
            label = inst;
        }
        if (op == SpvOpLoopMerge)
            may_join[label] = may_join[index_def(ix, index_word(ix, inst, 2))] = true;
        if (op == SpvOpLoopMerge || op == SpvOpSelectionMerge)
            may_join[index_def(ix, index_word(ix, inst, 1))] = true;
        if (op < SpvOpBranch || op > SpvOpSwitch)
            continue;
        if (!is_reached ||
            (op == SpvOpBranchConditional && index_word(ix, inst, 2) == index_word(ix, inst, 3)))
            return true;
        for (uint32_t n = op == SpvOpBranch ? 1 : 2; n < ix->insts[inst].word_count; n++) {
            if (!kind_is_id(index_kinds(ix, inst)[n]))
                continue;
            uint32_t target = index_def(ix, index_words(ix, inst)[n]);

            may_join[target] |= op == SpvOpSwitch;
            if (is_target[target] && !may_join[target])
                return true;
            is_target[target] = true;
        }
    }
    return false;
}

static void append_part(struct arena *arena, u32vec *words, const struct index *ix, uint32_t first,
                        uint32_t end)
{
    u32vec_append(arena, words, ix->words + first, end - first);
}

/* For a shader with one entry point, neither the mode nor its extension, and no branch to mend. */
spvmill_module edit_add_reconvergence(struct arena *arena, const struct index *ix,
                                      const char *value)
{
    static const union {
        char name[32];
        uint32_t words[8];
    } extension = {"SPV_KHR_maximal_reconvergence"};
    uint32_t inst = 1;
    bool is_shader = false;

    for (; inst < ix->first_code && ix->insts[inst].opcode == SpvOpCapability; inst++)
        is_shader |= index_word(ix, inst, 1) == SpvCapabilityShader;
    for (; inst < ix->first_code && ix->insts[inst].opcode == SpvOpExtension; inst++)
        if (strcmp(index_string(ix, inst, 1), extension.name) == 0)
            return needs_ir;
    uint32_t after_extensions = inst;
    while (inst < ix->first_code && ix->insts[inst].opcode != SpvOpEntryPoint)
        inst++;
    uint32_t entry = inst++;
    for (; inst < ix->first_code && is_mode(ix, inst); inst++)
        if (index_word(ix, inst, 2) == SpvExecutionModeMaximallyReconvergesKHR)
            return needs_ir;
    if (strcmp(value, "add") != 0 || !is_shader || inst >= ix->first_code ||
        ix->insts[inst].opcode == SpvOpEntryPoint || has_branch_to_mend(arena, ix))
        return needs_ir;

    uint32_t first_gap = ix->insts[after_extensions].offset, second_gap = ix->insts[inst].offset;
    uint32_t mode[] = {3 << SpvWordCountShift | SpvOpExecutionMode, index_word(ix, entry, 2),
                       SpvExecutionModeMaximallyReconvergesKHR};
    u32vec words = {0};

    VEC_RESERVE(arena, &words, ix->word_count + 1 + COUNT_OF(extension.words) + COUNT_OF(mode));
    append_part(arena, &words, ix, 0, first_gap);
    u32vec_push(arena, &words,
                (1 + COUNT_OF(extension.words)) << SpvWordCountShift | SpvOpExtension);
    u32vec_append(arena, &words, extension.words, COUNT_OF(extension.words));
    append_part(arena, &words, ix, first_gap, second_gap);
    u32vec_append(arena, &words, mode, COUNT_OF(mode));
    append_part(arena, &words, ix, second_gap, ix->word_count);
    return (spvmill_module){words.at, words.count};
}
