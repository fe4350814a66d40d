/* continued.c: joins the instructions of SPV_INTEL_long_composites to those that they continue.
 *
 * The validator, like spirv-val, judges a composite by its first instruction. So the joined module
 * is checked again for what the IR relies on.
 */
#include "ir/continued.h"

#include "val/val.h"

#define RULE "continued-composite"

/* The opcode of the instruction that this one continues, or 0. */
static uint32_t continued_opcode(uint32_t opcode)
{
    switch (opcode) {
    case SpvOpTypeStructContinuedINTEL:
        return SpvOpTypeStruct;
    case SpvOpConstantCompositeContinuedINTEL:
        return SpvOpConstantComposite;
    case SpvOpSpecConstantCompositeContinuedINTEL:
        return SpvOpSpecConstantComposite;
#ifdef HAVE_SPV_INTEL_long_composites
    case SpvOpCompositeConstructContinuedINTEL:
        return SpvOpCompositeConstruct;
#endif
    default:
        return 0;
    }
}

/* The capability has had two names. */
static bool has_capability(const struct index *ix)
{
    uint32_t wanted = grammar_lists[grammar_op(SpvOpTypeStructContinuedINTEL)->needs.capabilities];

    for (uint32_t inst = 1; inst < ix->inst_count && ix->insts[inst].opcode == SpvOpCapability;
         inst++)
        if (index_word(ix, inst, 1) == wanted)
            return true;
    return false;
}

static u32vec join(struct ir *ir)
{
    const struct index *ix = ir->source;
    u32vec words = {0};
    uint32_t head = 0;

    u32vec_append(ir->arena, &words, ix->words, SPIRV_HEADER_WORDS);
    for (uint32_t inst = 1; inst < ix->inst_count; inst++) {
        const struct index_inst *at = &ix->insts[inst];
        uint32_t opcode = continued_opcode(at->opcode);
        uint32_t skipped = opcode ? 1u + (at->type != 0) + (at->id != 0) : 0;

        if (!opcode)
            head = words.count;
        else if ((words.at[head] & SpvOpCodeMask) != opcode)
            ir_refuse(ir, RULE, "%s does not follow an %s", grammar_op(at->opcode)->name,
                      grammar_op(opcode)->name);
        u32vec_append(ir->arena, &words, index_words(ix, inst) + skipped, at->word_count - skipped);
        if (words.count - head > SPIRV_MAX_INST_WORDS)
            ir_refuse(ir, RULE, "a composite has more parts than fit in one instruction");
        words.at[head] =
            (words.count - head) << SpvWordCountShift | (words.at[head] & SpvOpCodeMask);
    }
    return words;
}

void ir_join_continued(struct ir *ir)
{
    if (!has_capability(ir->source))
        return;
    u32vec words = join(ir);

    if (words.count == ir->source->word_count)
        return;
    struct index *joined = ARENA_NEW(ir->arena, struct index, 1);
    struct val_options rules = {.env = env_default(), .relaxations = UINT32_MAX};
    struct diagnostics found = {.arena = ir->arena};
    struct val_verdict verdict;

    memset(rules.limits, 0xFF, sizeof rules.limits);
    index_build(joined, ir->arena, words.at, words.count);
    val_module(ir->scratch, joined, &rules, &found, &verdict);
    if (verdict.unloadable)
        ir_refuse(ir, RULE, "with its continued composites whole, %s", found.list.at[0].message);
    ir->source = joined;
}
