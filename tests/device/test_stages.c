/* test_stages.c: on lavapipe, a pipeline draws the same picture after its interfaces are trimmed.
 */
#include <ctype.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "device/device.h"

enum { SIDE = 8, PICTURE_BYTES = SIDE * SIDE * 16 };

/* What is dead is computed by tan, and nothing else is. */
#define VERTEX_START                                                \
    "void main() {\n"                                               \
    "    vec2 p = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);\n" \
    "    gl_Position = vec4(p * 4 - 1, 0, 1);\n"

#define INTERFACE(way)                                                 \
    "#version 450\n"                                                   \
    "layout(location = 0) " way " vec4 lanes;\n"                       \
    "layout(location = 1) " way " vec2 unread;\n"                      \
    "layout(location = 1, component = 2) " way " vec2 packed;\n"       \
    "layout(location = 2) " way " mat2 matrix;\n"                      \
    "layout(location = 4) " way " float list[3];\n"                    \
    "layout(location = 7) flat " way " dvec3 wide;\n" way " Block {\n" \
    "    layout(location = 10) float dead;\n"                          \
    "    layout(location = 9) float live;\n"                           \
    "} block;\n"

static const char vertex_text[] = INTERFACE("out") /* */
    "layout(location = 11) out vec2 relay;\n"
    "layout(location = 12) out float undeclared;\n" VERTEX_START /* */
    "    relay = p;\n"
    "    if (gl_VertexIndex > 0) relay += relay.yx + 1;\n"
    "    lanes = vec4(p.x, tan(p.y), relay.y, tan(p.x));\n"
    "    unread = tan(p);\n"
    "    packed = p.yx + 2;\n"
    "    matrix[0] = tan(p);\n"
    "    matrix[1] = p + 3;\n"
    "    for (int i = 0; i < 3; i++) list[(i + gl_VertexIndex) % 3] = p.x + i + 1;\n"
    "    wide = dvec3(tan(p), p.x + 5);\n"
    "    block.dead = tan(p.x);\n"
    "    block.live = p.y + 6;\n"
    "    undeclared = tan(relay.x);\n"
    "}\n";

static const char fragment_text[] = INTERFACE("in") /* */
    "layout(location = 0) out vec4 colour;\n"
    "void main() {\n"
    "    vec2 unused = unread * 2;\n"
    "    colour = vec4(lanes.xz + packed, matrix[1] + list[int(gl_FragCoord.x) % 3]);\n"
    "    colour.x += float(wide.z) + block.live;\n"
    "}\n";

static const char live_inputs[] =
    "Fragment:0.xYzW,1.XYzw,2.XY,3.xy,4.x,5.x,6.x,7.XYZW,8.xy,9.x,10.X,FragCoord";

struct bench {
    struct arena arena;
    struct device *device;
    spvmill_context *ctx;
    struct device_drawing pair;
    const void *picture; /* of the pair */
};

static const void *draw(struct bench *b, struct device_drawing drawing)
{
    drawing.vertex_count = 3;
    drawing.width = drawing.height = SIDE;
    drawing.picture = device_new_buffer(b->device, NULL, PICTURE_BYTES);
    device_draw(b->device, &drawing, &(struct device_inputs){0});
    return drawing.picture.words;
}

static bool mentions(struct bench *b, spvmill_module module, const char *word)
{
    spvmill_text text;

    assert_int_equal(spvmill_disassemble(b->ctx, module.words, module.word_count, 0, &text),
                     SPVMILL_OK);
    return strstr(text.chars, word);
}

static spvmill_module trim(struct bench *b, const char *flags, spvmill_module module,
                           spvmill_module next)
{
    spvmill_options *options = must_parse_options(flags);

    assert_int_equal(spvmill_options_add_next_stage(b->ctx, options, next.words, next.word_count),
                     SPVMILL_OK);
    assert_int_equal(spvmill_optimize(b->ctx, options, module.words, module.word_count, &module),
                     SPVMILL_OK);
    spvmill_options_destroy(options);
    return copy_module(&b->arena, module);
}

static void test_pair(void **state)
{
    static const char *const flags[] = {"", "-O", "-Os"};
    struct bench *b = *state;

    assert_true(mentions(b, b->pair.vertex, "Tan") && mentions(b, b->pair.vertex, "Location 11"));
    for (size_t n = 0; n < COUNT_OF(flags); n++) {
        struct device_drawing after = {
            .vertex = trim(b, flags[n], b->pair.vertex, b->pair.fragment),
            .fragment = must_optimize(&b->arena, flags[n], b->pair.fragment)};

        assert_false(mentions(b, after.vertex, "Tan") || mentions(b, after.vertex, "Location 11"));
        assert_true(mentions(b, after.vertex, "%unread = OpVariable"));
        assert_memory_equal(draw(b, after), b->picture, PICTURE_BYTES);
    }
}

/* The analysis is exact, and the picture shows the loss of any one location. */
static void test_a_live_output_would_be_missed(void **state)
{
    static const char *const items[] = {"0.xYzW", "1.XYzw", "3.xy", "8.xy", "9.x"};
    struct bench *b = *state;
    spvmill_options *options = must_parse_options("");
    spvmill_live_inputs found;

    assert_int_equal(spvmill_analyze_live_inputs(b->ctx, options, b->pair.fragment.words,
                                                 b->pair.fragment.word_count, &found),
                     SPVMILL_OK);
    assert_string_equal(found.text, live_inputs);
    spvmill_options_destroy(options);
    for (size_t n = 0; n < COUNT_OF(items); n++) {
        char *flag = arena_printf(&b->arena, "--next-stage-inputs=%s", live_inputs);
        char *item = strstr(flag, items[n]);
        struct device_drawing after = b->pair;

        for (size_t i = 0; items[n][i]; i++)
            item[i] = (char)toupper((unsigned char)item[i]);
        after.vertex = must_optimize(&b->arena, flag, b->pair.vertex);
        assert_memory_not_equal(draw(b, after), b->picture, PICTURE_BYTES);
    }
}

static void test_scalar_replacement(void **state)
{
    static const char flag[] = "--interface-variable-scalar-replacement";
    struct bench *b = *state;
    struct device_drawing after = {.vertex = must_optimize(&b->arena, flag, b->pair.vertex),
                                   .fragment = must_optimize(&b->arena, flag, b->pair.fragment)};

    assert_false(mentions(b, after.vertex, "%list = ") || mentions(b, after.fragment, "%list = "));
    assert_memory_equal(draw(b, after), b->picture, PICTURE_BYTES);
}

static const char *const chain_texts[] = {
    "#version 450\n"
    "layout(location = 0) out vec2 live;\n"
    "layout(location = 1) out vec2 dead;\n"
    "layout(location = 2) out float passed;\n" VERTEX_START
    "    live = p + 1; dead = tan(p); passed = p.y + 2;\n"
    "}\n",

    "#version 450\n"
    "layout(vertices = 3) out;\n"
    "layout(location = 0) in vec2 live[]; layout(location = 0) out vec2 live_[];\n"
    "layout(location = 1) in vec2 dead[]; layout(location = 1) out vec2 dead_[];\n"
    "layout(location = 2) in float passed[]; layout(location = 2) out float told[];\n"
    "layout(location = 3) patch out float each[2];\n"
    "#define I gl_InvocationID\n"
    "void main() {\n"
    "    gl_out[I].gl_Position = gl_in[I].gl_Position;\n"
    "    told[I] = passed[I];\n"
    "    barrier();\n"
    "    live_[I] = live[I] + told[(I + 1) % 3]; dead_[I] = tan(dead[I]);\n"
    "    each[0] = tan(passed[0]); each[1] = told[2];\n"
    "    gl_TessLevelOuter = float[](1, 1, 1, 1); gl_TessLevelInner = float[](1, 1);\n"
    "}\n",

    "#version 450\n"
    "layout(triangles) in;\n"
    "layout(location = 0) in vec2 live[]; layout(location = 0) out vec2 live_;\n"
    "layout(location = 1) in vec2 dead[]; layout(location = 1) out vec2 dead_;\n"
    "layout(location = 3) patch in float each[2];\n"
    "void main() {\n"
    "    int i = int(gl_TessCoord.y + 2 * gl_TessCoord.z);\n"
    "    gl_Position = gl_in[i].gl_Position;\n"
    "    live_ = live[i] * each[1]; dead_ = tan(dead[i] + each[0]);\n"
    "}\n",

    "#version 450\n"
    "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;\n"
    "layout(location = 0) in vec2 live[]; layout(location = 0) out vec2 live_;\n"
    "layout(location = 1) in vec2 dead[]; layout(location = 1) out vec2 dead_;\n"
    "void main() {\n"
    "    for (int i = 0; i < 3; i++) {\n"
    "        gl_Position = gl_in[i].gl_Position;\n"
    "        live_ = live[i]; dead_ = tan(dead[i]);\n"
    "        EmitVertex();\n"
    "    }\n"
    "}\n",

    "#version 450\n"
    "layout(location = 0) in vec2 live; layout(location = 0) out vec4 colour;\n"
    "void main() { colour = live.xyxy; }\n",
};

static struct device_drawing chain_of(const spvmill_module *stages)
{
    return (struct device_drawing){.vertex = stages[0],
                                   .control = stages[1],
                                   .evaluation = stages[2],
                                   .geometry = stages[3],
                                   .fragment = stages[4]};
}

static void test_chain_from_the_back(void **state)
{
    static const char *const flags[] = {"-S vert", "-S tesc", "-S tese", "-S geom", "-S frag"};
    struct bench *b = *state;
    spvmill_module stages[COUNT_OF(flags)];

    for (size_t n = 0; n < COUNT_OF(stages); n++)
        stages[n] = must_compile_glsl(&b->arena, flags[n], chain_texts[n]);
    const uint32_t *picture = draw(b, chain_of(stages));

    assert_memory_not_equal(picture, picture + 4, 4 * sizeof *picture);
    for (size_t n = COUNT_OF(stages) - 1; n-- > 0;) {
        stages[n] = trim(b, "-O", stages[n], stages[n + 1]);
        assert_false(mentions(b, stages[n], "Tan") || mentions(b, stages[n], "%dead"));
    }
    assert_memory_equal(draw(b, chain_of(stages)), picture, PICTURE_BYTES);
}

int main(void)
{
    struct bench b = {.device = device_open(), .ctx = must_create_context()};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(test_pair, &b),
        cmocka_unit_test_prestate(test_a_live_output_would_be_missed, &b),
        cmocka_unit_test_prestate(test_scalar_replacement, &b),
        cmocka_unit_test_prestate(test_chain_from_the_back, &b),
    };

    b.pair.vertex = must_compile_glsl(&b.arena, "-S vert", vertex_text);
    b.pair.fragment = must_compile_glsl(&b.arena, "-S frag", fragment_text);
    b.picture = draw(&b, b.pair);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    spvmill_context_destroy(b.ctx);
    arena_destroy(&b.arena);
    return failed;
}
