/* canonical_ids.c: numbers each id by a hash of what it stands for.
 *
 * A declaration is hashed by its content and decorations. An instruction in a function is hashed by
 * the declarations that it uses and the opcodes just before it, so that an edit renumbers little
 * else. Names do not count, so it does not matter when they are stripped.
 *
 * Cost: expected O(words), after emission.
 */
#include "passes/transform/canonical_ids.h"

#include "passes/passes.h"

/* Modules share ids only if they share the range, so all but large ones get the same. */
enum { LEAST_RANGE = 1 << 14 };

struct numberer {
    struct ir *ir;
    struct index ix;
    uint64_t *hashes; /* by instruction */
    uint32_t *ids;    /* the same */
    uint32_t range;
    bool *taken;      /* by id - 1 */
    struct map tries; /* by hash: the ids that were tried for it */
};

bool pass_canonicalize_ids(struct ir *ir, const struct pass_call *call)
{
    (void)call;
    ir->renumber = false;
    ir->canonical_ids = true;
    return true;
}

/* Leaves out the words before `first`, and the ids that are local or come later. */
static uint64_t hash_words(const struct numberer *n, uint32_t inst, uint32_t first, uint64_t hash)
{
    const struct index *ix = &n->ix;

    for (uint32_t i = first; i < ix->insts[inst].word_count; i++) {
        uint32_t word = index_words(ix, inst)[i];

        if (!kind_is_id(index_kinds(ix, inst)[i]))
            hash = hash_mix(hash, word);
        else if (index_def(ix, word) < min_u32(inst, ix->first_code))
            hash = hash_mix(hash, n->hashes[index_def(ix, word)]);
    }
    return hash_mix(hash, ix->insts[inst].opcode);
}

static uint32_t take_id(struct numberer *n, uint64_t hash)
{
    uint32_t *tries = map_put(n->ir->scratch, &n->tries, hash);
    uint32_t place;

    do {
        ir_spend(n->ir, 1);
        uint64_t mixed = hash_mix(hash, ++*tries);
        place = (uint32_t)(hash_mix(mixed, mixed >> 32) >> 32) % n->range;
    } while (n->taken[place]);
    n->taken[place] = true;
    return place + 1;
}

static void choose_ids(struct numberer *n)
{
    const struct index *ix = &n->ix;
    uint32_t recent = 0; /* a byte of each of the last four opcodes */

    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        uint32_t opcode = ix->insts[inst].opcode;

        if (opcode == SpvOpDecorate || opcode == SpvOpMemberDecorate) {
            uint32_t target = index_def(ix, index_word(ix, inst, 1));

            n->hashes[target] += hash_words(n, inst, 2, 0);
        } else if (ix->insts[inst].id) {
            n->hashes[inst] = hash_words(n, inst, 1, n->hashes[inst] + recent);
            n->ids[inst] = take_id(n, n->hashes[inst]);
        }
        if (inst >= ix->first_code && grammar_op(opcode)->op_class != CLASS_Debug)
            recent = opcode == SpvOpFunctionEnd ? 0 : recent << 8 | (opcode & 0xFF);
    }
}

spvmill_module canonical_ids(struct ir *ir, spvmill_module module, uint32_t max_bound)
{
    struct arena_mark mark = arena_mark(ir->scratch);
    struct numberer n = {.ir = ir, .range = LEAST_RANGE};
    const struct index *ix = &n.ix;
    size_t byte_size = module.word_count * sizeof(uint32_t);
    uint32_t *words = arena_grow(ir->output, module.words, byte_size, byte_size);
    uint32_t id_count = 0, highest = 0;

    if (!index_build(&n.ix, ir->scratch, module.words, module.word_count))
        ir_give_up(ir, "an instruction has operands that may or may not be ids");
    for (uint32_t inst = 1; inst < ix->inst_count; inst++)
        id_count += ix->insts[inst].id != 0;
    while (n.range < id_count * 2)
        n.range *= 2;
    /* Emission has seen to it that the ids fit. */
    n.range = min_u32(n.range, max_bound - 1);
    n.hashes = ARENA_ZERO(ir->scratch, uint64_t, ix->inst_count);
    n.ids = ARENA_ZERO(ir->scratch, uint32_t, ix->inst_count);
    n.taken = ARENA_ZERO(ir->scratch, bool, n.range);
    choose_ids(&n);
    for (uint32_t at = SPIRV_HEADER_WORDS; at < ix->word_count; at++) {
        if (kind_is_id(ix->kinds[at])) {
            words[at] = n.ids[index_def(ix, words[at])];
            highest = max_u32(highest, words[at]);
        }
    }
    words[3] = highest + 1;
    arena_release(ir->scratch, mark);
    return (spvmill_module){words, module.word_count};
}
