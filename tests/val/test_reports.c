/* test_reports.c: what the validator says, and what it tells the optimiser. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "options.h"
#include "support/modules.h"
#include "val/case_module.h"

struct outcome {
    struct arena arena;
    struct val_verdict verdict;
    const spvmill_diagnostic *errors;
    uint32_t error_count;
};

/* `body` is written as a case of the rules is. */
static void validate(struct outcome *out, const char *flags, const char *body)
{
    struct arena *arena = &out->arena;
    struct arena scratch = {0};
    struct case_text text = {case_base(arena, "compute"), body, case_on_demand(arena), 6};
    spvmill_module module = must_assemble(arena, "", case_module(arena, &text));
    spvmill_options *options = must_parse_options(flags);
    struct diagnostics diagnostics = {.arena = arena};
    struct val_verdict silent;
    struct index ix;

    index_build(&ix, arena, module.words, module.word_count);
    val_module(&scratch, &ix, &options->val, &diagnostics, &out->verdict);
    val_module(&scratch, &ix, &options->val, NULL, &silent);
    assert_int_equal(silent.status, out->verdict.status);
    assert_memory_equal(silent.broken, out->verdict.broken, sizeof silent.broken);
    out->errors = diagnostics.list.at;
    out->error_count = diagnostics.list.count;
    spvmill_options_destroy(options);
    arena_destroy(&scratch);
}

#define DIAMOND                                                                      \
    "OpSelectionMerge %m None OpBranchConditional %true %a %m %a = OpLabel %in_a = " \
    "OpCopyObject %int %int_1 OpBranch %m %m = OpLabel\n"

static const struct {
    const char *flags, *body, *rules;
    bool unloadable;
} examples[] = {
    {"", DIAMOND, "", false},
    /* Independent errors come together. */
    {"", "OpStore %var_Private_int %float_1 %x = OpIAdd %int %int_1 %true",
     "store-type operand-type ", true},
    {"", DIAMOND "%x = OpIAdd %int %in_a %int_1 drop OpExecutionMode\nOpDecorate %int Block",
     "dominance decoration-target ", true},
    {"--max-errors=1", "OpStore %var_Private_int %uint_1 OpStore %var_Private_int %uint_2",
     "store-type ", false},
    /* One mistake gives one message. */
    {"", "%x = OpIAdd %float %int_1 %int_1 %y = OpIAdd %int %x %x OpStore %var_Private_int %x",
     "result-type ", true},
    {"", "%x = OpIAdd %int %gone %gone %y = OpIAdd %int %gone %x", "id-undefined ", true},
    {"", DIAMOND "%x = OpPhi %int %in_a %a %y = OpPhi %int %in_a %a", "phi-parents ", true},
    {"",
     "%f = OpFunction %int None %fn_void %l = OpLabel OpReturn OpFunctionEnd\n"
     "%x = OpFunctionCall %void %f",
     "function-type ", true},
    {"", "%wide = OpTypeInt 64 0 %x = OpUndef %wide %y = OpIAdd %wide %x %x", "needs-capability ",
     false},
    /* What the IR cannot hold is unloadable. */
    {"", "%x = OpCompositeExtract %int %v2int_1 2", "composite-index ", true},
    {"", "OpBranchConditional %true %a %b %a = OpLabel OpReturn %b = OpLabel", "selection-merge ",
     true},
    {"", "%x = OpVariable %ptr_Private_ptr_Private_int Private", "logical-pointer ", false},
    {"", "OpCapability GroupNonUniformVote %x = OpGroupNonUniformAny %int %uint_3 %true",
     "result-type ", false},
};

static void test_examples(void **state)
{
    (void)state;
    for (size_t n = 0; n < COUNT_OF(examples); n++) {
        struct outcome out = {0};
        struct text rules = {.arena = &out.arena};

        validate(&out, examples[n].flags, examples[n].body);
        for (uint32_t i = 0; i < out.error_count; i++)
            text_printf(&rules, "%s ", out.errors[i].rule);
        assert_string_equal(text_string(&rules), examples[n].rules);
        assert_int_equal(out.verdict.unloadable, examples[n].unloadable);
        arena_destroy(&out.arena);
    }
}

static void test_message_has_names_and_source(void **state)
{
    struct outcome out = {0};

    (void)state;
    validate(&out, "",
             "%file = OpString \"blur.comp\" OpName %var_Private_float \"total\"\n"
             "OpLine %file 12 3 OpStore %var_Private_float %int_1\n"
             "OpNoLine OpStore %var_Private_float %true");
    assert_int_equal(out.error_count, 2);
    assert_string_equal(out.errors[0].message,
                        "the object has type %int, but the pointer points to %float");
    assert_string_equal(out.errors[0].instruction, "OpStore %total %int_1");
    assert_string_equal(out.errors[0].file, "blur.comp");
    assert_int_equal(out.errors[0].line, 12);
    assert_int_equal(out.errors[0].column, 3);
    assert_int_equal(out.errors[1].word, out.errors[0].word + 4);
    assert_null(out.errors[1].file);
    arena_destroy(&out.arena);
}

static void test_vulkan_cites_the_vuid(void **state)
{
    static const char body[] = "OpCapability PhysicalStorageBufferAddresses OpMemoryModel "
                               "PhysicalStorageBuffer64 GLSL450\n"
                               "%x = OpLoad %int %undef_ptr_PhysicalStorageBuffer_int";
    struct outcome out = {0};

    (void)state;
    validate(&out, "--target-env=vulkan1.3", body);
    assert_non_null(
        strstr(out.errors[0].message, "(VUID-StandaloneSpirv-PhysicalStorageBuffer64-04708)"));
    validate(&out, "", body);
    assert_null(strstr(out.errors[0].message, "VUID"));
    arena_destroy(&out.arena);
}

static void test_deep_nesting_needs_no_stack(void **state)
{
    enum { DEPTH = 20000 };
    struct outcome out = {0};
    struct text body = {.arena = &out.arena};

    (void)state;
    for (uint32_t n = 0; n < DEPTH; n++)
        text_printf(
            &body,
            "OpSelectionMerge %%e%u None OpBranchConditional %%true %%b%u %%e%u %%b%u = OpLabel\n",
            n, n, n, n);
    for (uint32_t n = DEPTH; n-- > 0;)
        text_printf(&body, "OpBranch %%e%u %%e%u = OpLabel\n", n, n);
    validate(&out, "", text_string(&body));
    assert_int_equal(out.error_count, 1);
    assert_string_equal(out.errors[0].rule, "limit-nesting");
    arena_destroy(&out.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_examples),
        cmocka_unit_test(test_message_has_names_and_source),
        cmocka_unit_test(test_vulkan_cites_the_vuid),
        cmocka_unit_test(test_deep_nesting_needs_no_stack),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
