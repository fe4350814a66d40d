/* test_next_stage.c: live inputs and next stages through the C interface. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <spirv.h>

#include "support/modules.h"

#define TYPES                                                          \
    "%void = OpTypeVoid %t = OpTypeFunction %void\n"                   \
    "%f = OpTypeFloat 32 %v = OpTypeVector %f 4 %u = OpTypeInt 32 0\n" \
    "%u1 = OpConstant %u 1 %u2 = OpConstant %u 2 %zero = OpConstantNull %v\n"

static const char vertex_text[] =
    "OpCapability Shader OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Vertex %main \"main\" %a %b %c\n"
    "OpDecorate %a Location 0 OpDecorate %b Location 1 OpDecorate %c Location 2\n" TYPES
    "%p = OpTypePointer Output %v\n"
    "%a = OpVariable %p Output %b = OpVariable %p Output %c = OpVariable %p Output\n"
    "%main = OpFunction %void None %t %entry = OpLabel\n"
    "OpStore %a %zero OpStore %b %zero OpStore %c %zero OpReturn OpFunctionEnd\n";

struct bench {
    struct arena arena;
    spvmill_context *ctx;
};

/* A fragment shader that reads y of the last of an input's two elements, and its position. */
static spvmill_module fragment(struct bench *b, const char *decorations)
{
    return must_assemble(
        &b->arena, "",
        arena_printf(&b->arena, "%s %s %s",
                     "OpCapability FragmentBarycentricKHR OpCapability Shader\n"
                     "OpExtension \"SPV_KHR_fragment_shader_barycentric\"\n"
                     "OpMemoryModel Logical GLSL450\n"
                     "OpEntryPoint Fragment %main \"main\" %in %where %out\n"
                     "OpExecutionMode %main OriginUpperLeft\n"
                     "OpDecorate %where BuiltIn FragCoord OpDecorate %out Location 0\n",
                     decorations,
                     TYPES
                     "%a = OpTypeArray %v %u2 %pa = OpTypePointer Input %a\n"
                     "%pv = OpTypePointer Input %v %po = OpTypePointer Output %v\n"
                     "%in = OpVariable %pa Input %where = OpVariable %pv Input\n"
                     "%out = OpVariable %po Output\n"
                     "%main = OpFunction %void None %t %entry = OpLabel\n"
                     "%p = OpAccessChain %pv %in %u1 %x = OpLoad %v %p %y = OpLoad %v %where\n"
                     "%dead = OpFNegate %v %x\n"
                     "%z = OpVectorShuffle %v %y %x 0 1 5 5 OpStore %out %z\n"
                     "OpReturn OpFunctionEnd\n"));
}

static spvmill_live_inputs analyze(struct bench *b, spvmill_module module, spvmill_status status)
{
    spvmill_options *options = must_parse_options("");
    spvmill_live_inputs found;

    assert_int_equal(
        spvmill_analyze_live_inputs(b->ctx, options, module.words, module.word_count, &found),
        status);
    spvmill_options_destroy(options);
    return found;
}

static void test_live_inputs(void **state)
{
    struct bench *b = *state;
    spvmill_module module = fragment(b, "OpDecorate %in Location 3");
    spvmill_live_inputs found = analyze(b, module, SPVMILL_OK);
    const spvmill_stage_inputs *inputs = found.entry_points;

    assert_string_equal(found.text, "Fragment:3.XYZW,4.XyZW,FragCoord");
    assert_int_equal(found.entry_point_count, 1);
    assert_int_equal(inputs->execution_model, SpvExecutionModelFragment);
    assert_memory_equal(inputs->declared, ((uint8_t[SPVMILL_LOCATION_COUNT]){[3] = 15, 15}),
                        SPVMILL_LOCATION_COUNT);
    assert_memory_equal(inputs->read, ((uint8_t[SPVMILL_LOCATION_COUNT]){[4] = 2}),
                        SPVMILL_LOCATION_COUNT);
    assert_int_equal(inputs->built_in_count, 1);
    assert_int_equal(inputs->built_ins[0], SpvBuiltInFragCoord);

    module.word_count--;
    assert_null(analyze(b, module, SPVMILL_INVALID).entry_points);
    module = fragment(b, "OpDecorate %in Location 3 OpDecorate %in PerVertexKHR");
    assert_string_equal(analyze(b, module, SPVMILL_OK).text, "Fragment:3.XyZW,FragCoord");
    assert_true(analyze(b, fragment(b, ""), SPVMILL_OK).entry_points->reads_all);
    module = fragment(b, "OpDecorate %in Location 127");
    assert_string_equal(analyze(b, module, SPVMILL_OK).text, "Fragment:all");
}

static const char *leave_alone(void *user, spvmill_module *module)
{
    (void)user;
    (void)module;
    return NULL;
}

static void test_next_stages_count_together_around_an_own_pass(void **state)
{
    struct bench *b = *state;
    spvmill_options *options = must_parse_options("--next-stage-inputs=Fragment:0");
    spvmill_module next = fragment(b, "OpDecorate %in Location 2 OpDecorate %in PerVertexKHR");
    spvmill_module module = must_assemble(&b->arena, "", vertex_text);
    spvmill_text text;

    assert_int_equal(spvmill_options_add_own_pass(b->ctx, options, "own", leave_alone, NULL),
                     SPVMILL_OK);
    assert_int_equal(spvmill_options_add_next_stage(b->ctx, options, next.words, 5),
                     SPVMILL_INVALID);
    assert_int_equal(spvmill_options_add_next_stage(b->ctx, options, next.words, next.word_count),
                     SPVMILL_OK);
    assert_int_equal(spvmill_optimize(b->ctx, options, module.words, module.word_count, &module),
                     SPVMILL_OK);
    assert_int_equal(spvmill_disassemble(b->ctx, module.words, module.word_count, 0, &text),
                     SPVMILL_OK);
    assert_non_null(strstr(text.chars, "Location 0"));
    assert_null(strstr(text.chars, "Location 1"));
    assert_non_null(strstr(text.chars, "Location 2"));
    spvmill_options_destroy(options);
}

int main(void)
{
    struct bench b = {.ctx = must_create_context()};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_live_inputs, &b),
        cmocka_unit_test_prestate(test_next_stages_count_together_around_an_own_pass, &b),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    spvmill_context_destroy(b.ctx);
    arena_destroy(&b.arena);
    return failed;
}
