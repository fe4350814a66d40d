/* test_index.c: the word index, on whole modules and on damaged ones. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "spirv/index.h"
#include "support/modules.h"
#include "support/random.h"

static const char source[] = "OpCapability Shader OpCapability Int64\n"
                             "%1 = OpExtInstImport \"GLSL.std.450\"\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint Vertex %7 \"four\"\n"
                             "OpDecorate %4 SpecId 3\n"
                             "%2 = OpTypeVoid %3 = OpTypeInt 64 0 %4 = OpSpecConstant %3 5\n"
                             "%5 = OpTypeFunction %2 %6 = OpTypePointer Function %3\n"
                             "%7 = OpFunction %2 None %5 %8 = OpLabel\n"
                             "%9 = OpVariable %6 Function OpStore %9 %4 Volatile|Aligned 8\n"
                             "%10 = OpExtInst %3 %1 SAbs %4\n"
                             "OpSelectionMerge %11 None OpSwitch %10 %11 6 %11\n"
                             "%11 = OpLabel OpReturn OpFunctionEnd\n";

struct fixture {
    struct arena arena;
    uint32_t *words;
    size_t word_count;
    struct index ix;
};

static int set_up(void **state)
{
    struct fixture *f = test_calloc(1, sizeof *f);
    spvmill_module module = must_assemble(&f->arena, "", source);

    f->words = (uint32_t *)module.words;
    f->word_count = module.word_count;
    *state = f;
    return !index_build(&f->ix, &f->arena, f->words, f->word_count);
}

static int tear_down(void **state)
{
    arena_destroy(&((struct fixture *)*state)->arena);
    test_free(*state);
    return 0;
}

static uint32_t find(const struct index *ix, uint32_t opcode)
{
    uint32_t inst = ix->inst_count - 1;

    while (inst && ix->insts[inst].opcode != opcode)
        inst--;
    return inst;
}

#define ASSERT_KINDS(ix, opcode, ...)                                                \
    do {                                                                             \
        const uint8_t kinds[] = {KIND_NONE, __VA_ARGS__};                            \
        assert_int_equal((ix)->insts[find(ix, opcode)].word_count, sizeof kinds);    \
        assert_memory_equal(index_kinds(ix, find(ix, opcode)), kinds, sizeof kinds); \
    } while (0)

static void test_each_word_has_its_kind(void **state)
{
    const struct index *ix = &((struct fixture *)*state)->ix;

    ASSERT_KINDS(ix, SpvOpEntryPoint, KIND_ExecutionModel, KIND_IdRef, KIND_LiteralString,
                 KIND_MORE);
    ASSERT_KINDS(ix, SpvOpDecorate, KIND_IdRef, KIND_Decoration, KIND_LiteralInteger);
    ASSERT_KINDS(ix, SpvOpSpecConstant, KIND_IdResultType, KIND_IdResult,
                 KIND_LiteralContextDependentNumber, KIND_MORE);
    ASSERT_KINDS(ix, SpvOpStore, KIND_IdRef, KIND_IdRef, KIND_MemoryAccess, KIND_LiteralInteger);
    ASSERT_KINDS(ix, SpvOpExtInst, KIND_IdResultType, KIND_IdResult, KIND_IdRef,
                 KIND_LiteralExtInstInteger, KIND_IdRef);
    ASSERT_KINDS(ix, SpvOpSwitch, KIND_IdRef, KIND_IdRef, KIND_LiteralContextDependentNumber,
                 KIND_MORE, KIND_IdRef);
}

static void test_look_ups(void **state)
{
    const struct index *ix = &((struct fixture *)*state)->ix;
    uint32_t call = find(ix, SpvOpExtInst);

    assert_int_equal(index_def(ix, ix->insts[call].id), call);
    assert_int_equal(index_ext_set(ix, index_word(ix, call, 3)), SET_GLSL);
    assert_string_equal(index_string(ix, find(ix, SpvOpEntryPoint), 3), "four");
    assert_int_equal(ix->functions.count, 1);
    assert_int_equal(ix->functions.at[0].first, ix->first_code);
    assert_int_equal(ix->functions.at[0].end, ix->inst_count);
    assert_int_equal(ix->functions.at[0].block_count, 2);
    assert_int_equal(ix->blocks.at[1], find(ix, SpvOpLabel));

    assert_int_equal(index_def(ix, UINT32_MAX), 0);
    assert_int_equal(index_word(ix, call, 6), 0);
    assert_int_equal(index_word(ix, 0, 1), 0);
    assert_string_equal(index_string(ix, call, 1), "");
}

static void test_other_byte_order(void **state)
{
    struct fixture *f = *state;
    uint32_t *swapped = ARENA_NEW(&f->arena, uint32_t, f->word_count);
    struct index ix;

    for (size_t n = 0; n < f->word_count * 4; n++)
        ((char *)swapped)[n] = ((char *)f->words)[n ^ 3];
    assert_true(index_build(&ix, &f->arena, swapped, f->word_count));
    assert_true(ix.swapped);
    assert_memory_equal(ix.words, f->words, f->word_count * 4);
    assert_memory_equal(ix.kinds, f->ix.kinds, f->word_count);
}

static void test_huge_ids_take_little_room(void **state)
{
    struct fixture *f = *state;
    uint32_t label = find(&f->ix, SpvOpLabel);

    f->words[3] = UINT32_MAX;
    f->words[f->ix.insts[label].offset + 1] = UINT32_MAX - 1;
    assert_true(index_build(&f->ix, &f->arena, f->words, f->word_count));
    assert_int_equal(index_def(&f->ix, UINT32_MAX - 1), label);
    assert_true(f->ix.dense_bound < 10000);
}

static void test_faults_are_named(void **state)
{
    static const struct {
        uint32_t opcode, word, value;
        enum index_fault_kind what;
    } damages[] = {
        {SpvOpReturn, 0, 0, FAULT_ZERO_LENGTH},
        {SpvOpReturn, 0, 9 << 16 | SpvOpReturn, FAULT_TRUNCATED},
        {SpvOpReturn, 0, 1 << 16 | 0xFFF0, FAULT_OPCODE},
        {SpvOpReturn, 0, 1 << 16 | SpvOpBranch, FAULT_MISSING_OPERAND},
        {SpvOpStore, 3, 0, FAULT_EXTRA_OPERAND},
        {SpvOpDecorate, 2, SpvDecorationFlat, FAULT_EXTRA_OPERAND},
        {SpvOpVariable, 3, 999, FAULT_ENUMERANT},
        {SpvOpEntryPoint, 4, 0x61616161, FAULT_STRING},
        {SpvOpSpecConstant, 1, 0, FAULT_NUMBER_TYPE},
        {SpvOpExtInst, 3, 0, FAULT_EXT_SET},
        {SpvOpExtInst, 4, 999, FAULT_EXT_INSTRUCTION},
    };
    struct fixture *f = *state;

    for (size_t n = 0; n < COUNT_OF(damages); n++) {
        uint32_t *word =
            &f->words[f->ix.insts[find(&f->ix, damages[n].opcode)].offset + damages[n].word];
        uint32_t old = *word;
        struct index ix;

        *word = damages[n].value;
        assert_false(index_build(&ix, &f->arena, f->words, f->word_count));
        assert_int_equal(ix.faults.count, 1);
        assert_int_equal(ix.faults.at[0].what, damages[n].what);
        *word = old;
    }
}

/* Whatever the damage, the instructions tile the words that they cover. */
static void test_damaged_modules_stay_in_bounds(void **state)
{
    struct fixture *f = *state;
    struct random random = {1};

    for (uint32_t round = 0; round < 20000; round++) {
        struct arena_mark mark = arena_mark(&f->arena);
        uint32_t count =
            (uint32_t)f->word_count - (round % 8 ? 0 : round / 8 % (uint32_t)f->word_count);
        uint32_t *words = arena_grow(&f->arena, f->words, count * 4, count * 4);
        uint32_t offset = SPIRV_HEADER_WORDS;
        struct index ix;

        for (uint32_t n = 0; n < 3; n++)
            words[random_below(&random, count)] ^= 1u << random_below(&random, 20);
        bool whole = index_build(&ix, &f->arena, words, count);
        for (uint32_t inst = 1; inst < ix.inst_count; offset += ix.insts[inst++].word_count)
            assert_int_equal(ix.insts[inst].offset, offset);
        assert_true(whole ? offset == count : ix.inst_count == 1 || offset <= count);
        arena_release(&f->arena, mark);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_each_word_has_its_kind, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_look_ups, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_other_byte_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_huge_ids_take_little_room, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_faults_are_named, set_up, tear_down),
        cmocka_unit_test_setup_teardown(test_damaged_modules_stay_in_bounds, set_up, tear_down),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
