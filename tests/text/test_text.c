/* test_text.c: the assembler and the disassembler: encodings, errors, options and round trips. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "spirv/as.h"
#include "spirv/as_tokens.h"
#include "spirv/grammar.h"
#include "support/modules.h"
#include "support/random.h"

static struct arena arena;
static spvmill_context *ctx;

static spvmill_module assemble(const char *text, unsigned flags)
{
    spvmill_module module;

    if (as_text(ctx, env_default(), text, strlen(text), flags, &module) != SPVMILL_OK)
        fail_msg("%s\n%s", text, diagnostics_text(&arena, ctx));
    return copy_module(&arena, module);
}

static const char *disassemble(spvmill_module module, unsigned flags)
{
    spvmill_text text;

    if (spvmill_disassemble(ctx, module.words, module.word_count, flags, &text) != SPVMILL_OK)
        fail_msg("%s", diagnostics_text(&arena, ctx));
    return arena_printf(&arena, "%s", text.chars);
}

static void assert_same_instructions(spvmill_module a, spvmill_module b)
{
    assert_int_equal(a.word_count, b.word_count);
    assert_memory_equal(a.words + SPIRV_HEADER_WORDS, b.words + SPIRV_HEADER_WORDS,
                        (a.word_count - SPIRV_HEADER_WORDS) * 4);
}

static void assert_round_trip(spvmill_module module, unsigned flags)
{
    assert_same_instructions(module, assemble(disassemble(module, flags | SPVMILL_DIS_RAW_ID),
                                              SPVMILL_AS_PRESERVE_NUMERIC_IDS));
}

static const char sample[] = "OpName %main \"main\"\n"
                             "OpDecorate %one RelaxedPrecision\n"
                             "%float = OpTypeFloat 32 ; a comment\n"
                             "%one = OpConstant %float 1\n"
                             "%type = OpTypeFunction %float\n"
                             "%main = OpFunction %float Inline|Pure %type\n"
                             "%entry = OpLabel\n"
                             "OpSelectionMerge %last None\n"
                             "OpBranchConditional %one %inner %last\n"
                             "%last = OpLabel\n"
                             "OpReturnValue %one\n"
                             "%inner = OpLabel\n"
                             "OpBranch %last\n"
                             "OpFunctionEnd\n";

static void encodes_operands(void **state)
{
    static const struct {
        const char *text;
        uint32_t last_word;
    } cases[] = {
        {"%t = OpTypeInt 16 1 %c = OpConstant %t -2", 0xFFFFFFFE},
        {"%t = OpTypeInt 16 0 %c = OpConstant %t 0xFFFE", 0xFFFE},
        {"%t = OpTypeInt 64 0 %c = OpConstant %t 0x500000007", 5},
        {"%t = OpTypeFloat 16 %c = OpConstant %t -1.5", 0xBE00},
        {"%t = OpTypeFloat 32 %c = OpConstant %t 0.1", 0x3DCCCCCD},
        {"%t = OpTypeFloat 32 %c = OpConstant %t 0x1p+128", 0x7F800000},
        {"%t = OpTypeFloat 64 %c = OpConstant %t 2", 0x40000000},
        {"%s = OpString \"a\\\"; \" %t = OpString \"b\\\\\"", 'b' | '\\' << 8},
        {"OpStore %p %v Volatile|Aligned 16", 16},
        {"%g = OpExtInstImport \"GLSL.std.450\" %x = OpExtInst %t %g Sqrt %g", 1},
        {"OpCapability !77", 77},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        spvmill_module module = assemble(cases[i].text, 0);

        assert_int_equal(module.words[module.word_count - 1], cases[i].last_word);
    }
}

static void numbers_ids(void **state)
{
    static const char text[] = "OpBranchConditional %x %1 %4000000000";
    spvmill_module plain = assemble(text, 0);
    spvmill_module kept = assemble(text, SPVMILL_AS_PRESERVE_NUMERIC_IDS);

    (void)state;
    assert_memory_equal(plain.words + 6, ((uint32_t[]){1, 2, 3}), 12);
    assert_int_equal(plain.words[3], 4);
    assert_memory_equal(kept.words + 6, ((uint32_t[]){2, 1, 4000000000}), 12);
    assert_int_equal(kept.words[3], 4000000001);
}

static void locates_errors(void **state)
{
    static const struct {
        const char *text, *message;
        uint32_t line, column;
    } cases[] = {
        {"OpNop\n  OpNope", "unknown opcode 'OpNope'", 2, 3},
        {"\xEF\xBB\xBFOpCapability Shade", "unknown Capability 'Shade'", 1, 14},
        {"OpNop\r\nOpStore %a %b Volatile|Odd", "unknown MemoryAccess 'Odd'", 2, 24},
        {"OpName %a \"\xC3\xA9\" 1", "takes no more operands", 1, 15},
        {"OpName %a \"open", "no closing quote", 1, 11},
        {"OpStore %a\nOpNop", "lacks its operand Object", 2, 1},
        {"%a = OpTypeVector 4 4", "expected an id", 1, 19},
        {"OpTypeVoid", "needs a result id", 1, 1},
        {"%a = OpNop", "has no result", 1, 6},
        {"%t = OpTypeInt 8 0 %c = OpConstant %t 256", "is no 8-bit unsigned integer", 1, 39},
        {"%c = OpConstant %t 1", "its type must be declared before it", 1, 20},
    };

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        spvmill_module module;
        size_t count;

        assert_int_equal(
            as_text(ctx, env_default(), cases[i].text, strlen(cases[i].text), 0, &module),
            SPVMILL_INVALID);
        const spvmill_diagnostic *error = spvmill_diagnostics(ctx, &count);
        if (!strstr(error->message, cases[i].message))
            fail_msg("%s: %s", cases[i].text, error->message);
        assert_int_equal(error->line, cases[i].line);
        assert_int_equal(error->column, cases[i].column);
    }
}

static void reads_text_saved_on_windows(void **state)
{
    struct text saved = {.arena = &arena};

    (void)state;
    text_add(&saved, "\xEF\xBB\xBF");
    for (const char *c = sample; *c; c++)
        text_printf(&saved, "%s%c", *c == '\n' ? "\r" : "", *c);
    assert_same_instructions(assemble(text_string(&saved), 0), assemble(sample, 0));
}

static void prints_with_each_option(void **state)
{
    static const struct {
        unsigned flag;
        const char *without, *with;
    } cases[] = {
        {SPVMILL_DIS_RAW_ID, "OpReturnValue %float_1", "OpReturnValue %2"},
        {SPVMILL_DIS_NO_HEADER, "; SPIR-V\n; Version: 1.", "OpName"},
        {SPVMILL_DIS_NO_INDENT, "\n               OpFunctionEnd", "\nOpFunctionEnd"},
        {SPVMILL_DIS_COLOR, "OpReturnValue %", "OpReturnValue \x1b[33m%"},
        {SPVMILL_DIS_OFFSETS, "\"main\"\n", "; 0x00000014\n"},
        {SPVMILL_DIS_COMMENT, "%float 1\n", "; RelaxedPrecision\n"},
        {SPVMILL_DIS_NESTED_INDENT, "%7 = OpLabel", "%7 =     OpLabel"},
        {SPVMILL_DIS_REORDER_BLOCKS, "%7 %6\n          %6 =", "%7 %6\n          %7 ="},
    };
    spvmill_module module = assemble(sample, 0);

    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *text = disassemble(module, cases[i].flag);

        if (!strstr(disassemble(module, 0), cases[i].without) || !strstr(text, cases[i].with) ||
            strstr(text, cases[i].without))
            fail_msg("option %u gives\n%s", cases[i].flag, text);
        if (!(cases[i].flag & (SPVMILL_DIS_COLOR | SPVMILL_DIS_REORDER_BLOCKS)))
            assert_round_trip(module, cases[i].flag);
    }
}

static void prints_long_names_as_numbers(void **state)
{
    (void)state;
    for (int length = 256; length <= 257; length++) {
        const char *text =
            arena_printf(&arena, "OpName %%t \"x%0*d\" %%t = OpTypeVoid", length - 1, 0);

        assert_int_equal(strstr(disassemble(assemble(text, 0), 0), "%1 =") != NULL, length == 257);
    }
}

static void keeps_every_number(void **state)
{
    static const char *const types[] = {"Float 16", "Float 32", "Float 64", "Int 8 1",
                                        "Int 16 0", "Int 32 1", "Int 64 1", "Int 64 0"};
    struct random random = {1};

    (void)state;
    for (uint32_t round = 0; round < 8000; round++) {
        const char *type = types[round % COUNT_OF(types)];
        /* Runs of equal bits make the infinities, NaNs, denormals and extremes. */
        uint64_t bits = random_bits(&random) >> random_below(&random, 64);

        bits = (random_chance(&random, 50) ? ~bits : bits) << random_below(&random, 2) * 23;
        const char *high = arena_printf(&arena, "!%u", (uint32_t)(bits >> 32));
        assert_round_trip(
            assemble(arena_printf(&arena, "%%1 = OpType%s %%2 = OpConstant %%1 !%u %s", type,
                                  (uint32_t)bits, strstr(type, "64") ? high : ""),
                     0),
            0);
    }
}

/* Whatever is framed as instructions comes back, however little sense it makes. */
static void keeps_random_instructions(void **state)
{
    struct random random = {2};

    (void)state;
    for (uint32_t round = 0; round < 3000; round++) {
        u32vec words = {0};

        u32vec_append(&arena, &words, assemble("", 0).words, SPIRV_HEADER_WORDS);
        for (uint32_t count = random_between(&random, 1, 8); count; count--) {
            uint32_t length = random_between(&random, 1, 7);

            u32vec_push(&arena, &words, length << SpvWordCountShift | random_below(&random, 400));
            while (--length)
                u32vec_push(&arena, &words, random_between(&random, 1, 9));
        }
        words.at[3] = 10;
        assert_round_trip((spvmill_module){words.at, words.count}, SPVMILL_DIS_UNKNOWN_OPCODES);
    }
}

static void keeps_what_depends_on_an_unknown_instruction(void **state)
{
    (void)state;
    assert_round_trip(assemble("%1 = OpTypeInt 32 0 OpUnknown(1, 4) 1 2 0 "
                               "OpUnknown(251, 5) 2 3 1 3",
                               SPVMILL_AS_PRESERVE_NUMERIC_IDS),
                      SPVMILL_DIS_UNKNOWN_OPCODES);
}

static void keeps_a_mask_with_no_name_for_zero(void **state)
{
    (void)state;
    if (grammar_op(SpvOpCooperativeMatrixReduceNV)->name)
        assert_round_trip(assemble("%1 = OpCooperativeMatrixReduceNV %2 %3 None %4", 0), 0);
}

static void keeps_a_switch_whose_type_comes_late(void **state)
{
    (void)state;
    assert_round_trip(assemble("%2 = OpUndef %1 %1 = OpTypeInt 32 0 OpSwitch %2 %3 !1 %3", 0), 0);
}

/* The first literal has bits above its type's width, and the second has two words. */
static void keeps_the_cases_after_a_raw_one(void **state)
{
    (void)state;
    assert_round_trip(
        assemble("%1 = OpTypeInt 33 0 %2 = OpUndef %1 OpSwitch %2 %3 !0 !8 %3 !1 !0 %3", 0), 0);
}

/* More names than the assembler's cache holds, which differ only at one place. */
static void tells_names_apart(void **state)
{
    enum { COUNT = 3000 };
    struct text text = {.arena = &arena};

    (void)state;
    for (int i = 0; i < 2 * COUNT; i++)
        text_printf(&text, "OpBranch %%x%0*d\n", i % COUNT % 30, i % COUNT);
    spvmill_module module = assemble(text_string(&text), 0);
    for (uint32_t i = 0; i < 2 * COUNT; i++)
        assert_int_equal(module.words[SPIRV_HEADER_WORDS + 2 * i + 1], i % COUNT + 1);
}

static void reads_numeric_ids(void **state)
{
    static const char *const others[] = {"%0", "%012", "%1a", "%12:", "%1/", "%12345678", "1234"};

    (void)state;
    for (uint32_t number = 1; number < 10000000; number += number / 3 + 1) {
        const char *text = arena_printf(&arena, "%%%u 99999999", number);
        const char *end = text + strlen(text);

        assert_int_equal(token_short_id(token_scan(text, end)), number);
    }
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        const char *text = arena_printf(&arena, "%s 99999999", others[i]);
        const char *end = text + strlen(text);

        assert_int_equal(token_short_id(token_scan(text, end)), 0);
    }
    /* An id near the end of the text is read in another way. */
    spvmill_module module = assemble(arena_printf(&arena, "OpBranch %%2 %200sOpBranch %%2", ""), 0);
    assert_int_equal(module.words[6], module.words[8]);
}

static void scans_blocks_as_single_tokens(void **state)
{
    static const char common[] = "aaaab%=  \n", rare[] = "\"\\;\t\r\x01\xC3";
    struct random random = {3};
    struct scanner scanner;

    (void)state;
    for (uint32_t round = 0; round < 500; round++) {
        uint32_t length = random_below(&random, 2000), percent = round % 10;
        char *text = ARENA_NEW(&arena, char, length + 1);
        struct token token = {text, 0};

        for (uint32_t i = 0; i < length; i++)
            text[i] = (char)(random_chance(&random, percent) ? RANDOM_PICK(&random, rare)
                                                             : RANDOM_PICK(&random, common));
        const struct token *scanned = scanner_start(&scanner, text, text + length);
        do {
            token = token_scan(token.chars + token.length, text + length);
            assert_ptr_equal(scanned->chars, token.chars);
            assert_int_equal(scanned->length, token.length);
            scanned = scanner_next(&scanner, scanned);
        } while (token.length);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(encodes_operands),
        cmocka_unit_test(numbers_ids),
        cmocka_unit_test(locates_errors),
        cmocka_unit_test(reads_text_saved_on_windows),
        cmocka_unit_test(prints_with_each_option),
        cmocka_unit_test(prints_long_names_as_numbers),
        cmocka_unit_test(keeps_every_number),
        cmocka_unit_test(keeps_random_instructions),
        cmocka_unit_test(keeps_what_depends_on_an_unknown_instruction),
        cmocka_unit_test(keeps_a_mask_with_no_name_for_zero),
        cmocka_unit_test(keeps_a_switch_whose_type_comes_late),
        cmocka_unit_test(keeps_the_cases_after_a_raw_one),
        cmocka_unit_test(tells_names_apart),
        cmocka_unit_test(reads_numeric_ids),
        cmocka_unit_test(scans_blocks_as_single_tokens),
    };

    ctx = must_create_context();
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    spvmill_context_destroy(ctx);
    return failures;
}
