/* test_api.c: the promises of spvmill.h, through that header alone. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "spvmill.h"

#include <cmocka.h>

enum { MAX_WORDS = 256, MAX_TEXT = 512, OP_IADD = 128, OP_IMUL = 132 };

static const char source[] =
    "OpCapability Shader\nOpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Vertex %main \"main\" %unused %out\nOpName %main \"named\"\n"
    "OpDecorate %unused Location 0\nOpDecorate %out Location 0\n"
    "%void = OpTypeVoid\n%fn = OpTypeFunction %void\n%int = OpTypeInt 32 1\n"
    "%in_ptr = OpTypePointer Input %int\n%out_ptr = OpTypePointer Output %int\n"
    "%unused = OpVariable %in_ptr Input\n%out = OpVariable %out_ptr Output\n"
    "%five = OpConstant %int 5\n%main = OpFunction %void None %fn\n%entry = OpLabel\n"
    "%sum = OpIAdd %int %five %five\nOpStore %out %sum\nOpReturn\nOpFunctionEnd\n";

struct fixture {
    spvmill_context *ctx;
    spvmill_options *options;
    spvmill_module module;
    uint32_t words[MAX_WORDS]; /* an own pass's result */
    char log[MAX_TEXT];
};

static int set_up(void **state)
{
    struct fixture *f = *state = test_calloc(1, sizeof *f);

    f->ctx = spvmill_context_create();
    f->options = spvmill_options_create_for(f->ctx, "vulkan1.0");
    return !f->options;
}

static int tear_down(void **state)
{
    struct fixture *f = *state;

    spvmill_options_destroy(f->options);
    spvmill_context_destroy(f->ctx);
    test_free(f);
    return 0;
}

static void add_flag(struct fixture *f, const char *flag)
{
    assert_int_equal(spvmill_options_add_flag(f->ctx, f->options, flag), SPVMILL_OK);
}

static void add_pass(struct fixture *f, const char *name, spvmill_own_pass *pass)
{
    assert_int_equal(spvmill_options_add_own_pass(f->ctx, f->options, name, pass, f), SPVMILL_OK);
}

static spvmill_status optimize(struct fixture *f)
{
    assert_int_equal(spvmill_assemble(f->ctx, f->options, source, strlen(source), 0, &f->module),
                     SPVMILL_OK);
    return spvmill_optimize(f->ctx, f->options, f->module.words, f->module.word_count, &f->module);
}

static spvmill_text listing(struct fixture *f)
{
    spvmill_text text;

    assert_int_equal(spvmill_disassemble(f->ctx, f->module.words, f->module.word_count, 0, &text),
                     SPVMILL_OK);
    return text;
}

static void note(struct fixture *f, const char *text)
{
    size_t length = strlen(f->log);

    snprintf(f->log + length, sizeof f->log - length, "%s;", text ? text : "end");
}

static void note_message(void *user, const spvmill_diagnostic *message)
{
    note(user, message->message);
}

static void note_pass(void *user, const char *pass, spvmill_module module)
{
    assert_non_null(module.words);
    note(user, pass);
}

static const char *multiply(void *user, spvmill_module *module)
{
    struct fixture *f = user;

    module->words = memcpy(f->words, module->words, module->word_count * sizeof(uint32_t));
    for (size_t at = 5; at < module->word_count; at += f->words[at] >> 16)
        if ((f->words[at] & 0xffff) == OP_IADD)
            f->words[at] += OP_IMUL - OP_IADD;
    return NULL;
}

static const char *cut_short(void *user, spvmill_module *module)
{
    (void)user;
    module->word_count--;
    return NULL;
}

static const char *reenter(void *user, spvmill_module *module)
{
    struct fixture *f = user;
    size_t count;

    assert_int_equal(spvmill_validate(f->ctx, f->options, module->words, module->word_count),
                     SPVMILL_FAILED);
    return spvmill_diagnostics(f->ctx, &count)->rule;
}

static void results_can_go_straight_back(void **state)
{
    struct fixture *f = *state;

    add_flag(f, "-O");
    assert_int_equal(optimize(f), SPVMILL_OK);
    for (int round = 0; round < 3; round++) {
        spvmill_module *m = &f->module;

        assert_int_equal(spvmill_validate(f->ctx, f->options, m->words, m->word_count), SPVMILL_OK);
        assert_int_equal(spvmill_optimize(f->ctx, f->options, m->words, m->word_count, m),
                         SPVMILL_OK);
        spvmill_text text = listing(f);
        assert_non_null(strstr(text.chars, "OpConstant %int 10"));
        assert_int_equal(spvmill_assemble(f->ctx, f->options, text.chars, text.length, 0, m),
                         SPVMILL_OK);
    }
}

static void flags_are_added_all_or_none(void **state)
{
    struct fixture *f = *state;
    const char *flags[] = {"-Os", "--max-id-bound", "99", "--strip-debug", "--strip-debgu"};

    spvmill_consume_messages(f->ctx, note_message, f);
    assert_int_equal(spvmill_options_add_flags(f->ctx, f->options, flags, 5), SPVMILL_BAD_OPTION);
    assert_string_equal(f->log,
                        "--strip-debgu: there is no such flag; did you mean --strip-debug?;");
    assert_null(spvmill_options_pass_name(f->options, 0));
    assert_int_equal(spvmill_options_add_flags(f->ctx, f->options, flags, 4), SPVMILL_OK);
    assert_int_equal(optimize(f), SPVMILL_OK);
    assert_null(strstr(listing(f).chars, "named"));
    assert_null(spvmill_options_create_for(f->ctx, "metal"));
    assert_non_null(strstr(f->log, "--target-env=metal: the environments are"));
}

static void recipes_can_preserve_the_interface(void **state)
{
    struct fixture *f = *state;

    for (spvmill_recipe recipe = 0; recipe <= SPVMILL_RECIPE_LEGALIZATION; recipe++) {
        for (int preserve = 0; preserve < 2; preserve++) {
            spvmill_options_destroy(f->options);
            f->options = spvmill_options_create();
            assert_int_equal(spvmill_options_add_recipe(f->ctx, f->options, recipe, preserve),
                             SPVMILL_OK);
            assert_int_equal(optimize(f), SPVMILL_OK);
            assert_int_equal(strstr(listing(f).chars, " Input") != NULL, preserve);
        }
    }
    assert_int_equal(spvmill_options_add_recipe(f->ctx, f->options, (spvmill_recipe)3, false),
                     SPVMILL_BAD_OPTION);
}

static void an_own_pass_may_precede_a_repair(void **state)
{
    static const char forward[] =
        "OpCapability Shader\nOpCapability Linkage\n"
        "%set = OpExtInstImport \"NonSemantic.Shader.DebugInfo.100\"\n"
        "OpMemoryModel Logical GLSL450\n%name = OpString \"a\"\n%void = OpTypeVoid\n"
        "%uint = OpTypeInt 32 0\n%zero = OpConstant %uint 0\n"
        "%1 = OpExtInst %void %set DebugTypeFunction %zero %2\n"
        "%2 = OpExtInst %void %set DebugTypeBasic %name %zero %zero %zero\n";
    struct fixture *f = *state;

    add_flag(f, "--target-env=spv1.6");
    add_pass(f, "multiply", multiply);
    add_flag(f, "--fix-opextinst-opcodes");
    spvmill_observe_passes(f->ctx, note_pass, f);
    assert_int_equal(spvmill_assemble(f->ctx, f->options, forward, strlen(forward), 0, &f->module),
                     SPVMILL_OK);
    /* With older SPIRV-Headers the last pass refuses it. */
    assert_int_not_equal(
        spvmill_optimize(f->ctx, f->options, f->module.words, f->module.word_count, &f->module),
        SPVMILL_INVALID);
    assert_non_null(strstr(f->log, "multiply;"));
}

static void own_passes_run_in_their_place(void **state)
{
    struct fixture *f = *state;
    const char *name;

    add_flag(f, "--strip-debug");
    add_pass(f, "multiply", multiply);
    add_flag(f, "--simplify");
    add_pass(f, "again", multiply);
    spvmill_observe_passes(f->ctx, note_pass, f);
    assert_int_equal(optimize(f), SPVMILL_OK);
    assert_string_equal(f->log, "strip-debug;multiply;simplify;again;end;");

    const spvmill_statistics *statistics = spvmill_last_statistics(f->ctx);
    int64_t removed = 0;

    f->log[0] = '\0';
    for (size_t i = 0; i < statistics->pass_count; i++) {
        removed += statistics->passes[i].instructions_removed;
        if (statistics->passes[i].changed)
            note(f, statistics->passes[i].name);
    }
    assert_string_equal(f->log, "strip-debug;multiply;simplify;");
    assert_int_equal(removed, statistics->instructions_in - statistics->instructions_out);
    assert_non_null(strstr(listing(f).chars, "OpConstant %int 25"));

    f->log[0] = '\0';
    add_flag(f, "--specialize=1=2");
    for (size_t n = 0; (name = spvmill_options_pass_name(f->options, n)); n++)
        note(f, name);
    assert_string_equal(f->log, "specialize;strip-debug;multiply;simplify;again;");
    assert_non_null(strstr(spvmill_options_key(f->options), "multiply"));
}

static void an_invalid_result_of_an_own_pass_fails(void **state)
{
    struct fixture *f = *state;

    add_pass(f, "cut", cut_short);
    spvmill_consume_messages(f->ctx, note_message, f);
    assert_int_equal(optimize(f), SPVMILL_FAILED);
    assert_null(f->module.words);
    assert_non_null(strstr(f->log, "cut: its result is not valid;"));
}

static void a_callback_cannot_use_its_context(void **state)
{
    struct fixture *f = *state;

    add_pass(f, "reenter", reenter);
    spvmill_consume_messages(f->ctx, note_message, f);
    assert_int_equal(optimize(f), SPVMILL_FAILED);
    assert_string_equal(f->log, "reenter: context-in-use;");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(results_can_go_straight_back),           TEST(flags_are_added_all_or_none),
        TEST(recipes_can_preserve_the_interface),     TEST(own_passes_run_in_their_place),
        TEST(an_invalid_result_of_an_own_pass_fails), TEST(a_callback_cannot_use_its_context),
        TEST(an_own_pass_may_precede_a_repair),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
