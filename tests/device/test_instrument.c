/* test_instrument.c: on lavapipe, instrumented shaders write the right records and no others.
 *
 * The numbers are those of SPIRV-Tools' instrument.hpp. In a compute shader, each workgroup makes
 * one trial: an access, chosen and indexed by numbers that it reads from a buffer.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "device/device.h"
#include "device/point.h"
#include "spirv/index.h"

enum { ERRORS, DESCRIPTOR_TABLE, ADDRESS_TABLE, PRINTS };
enum { STREAM_COUNT = 1, STREAM_DATA = 2, STREAM_WORDS = 512 };
enum { SIZE, SHADER_ID, INSTRUCTION, STAGE, INVOCATION, PAYLOAD = 7 };
enum { BAD_INDEX, UNINITIALIZED, BAD_ADDRESS, UNIFORM = 4, STORAGE, UNIFORM_TEXEL, STORAGE_TEXEL };
enum { SET = 7, DEFAULT_ID = 23, MOST_BINDINGS = 12, MOST_TRIALS = 32 };

#define NONE UINT32_MAX
#define LIST(array) (uint32_t) COUNT_OF(array), array

static struct arena arena;
static struct device *device;

/* What a shader is given, with a stream that is empty at first. */
struct rig {
    struct device_binding bindings[MOST_BINDINGS];
    struct device_inputs inputs;
    struct device_buffer stream;
};

static struct device_buffer *bind_buffers(struct rig *rig, uint32_t set, uint32_t binding,
                                          enum descriptor_kind kind, uint32_t count,
                                          size_t byte_size)
{
    struct device_buffer *buffers = ARENA_NEW(&arena, struct device_buffer, count);

    for (uint32_t n = 0; n < count; n++)
        buffers[n] = device_new_buffer(device, NULL, byte_size);
    rig->inputs.bindings = rig->bindings;
    rig->bindings[rig->inputs.binding_count++] =
        (struct device_binding){set, binding, kind, count, buffers};
    return buffers;
}

static uint32_t *bind_words(struct rig *rig, uint32_t set, uint32_t binding, size_t word_count)
{
    return bind_buffers(rig, set, binding, DESCRIPTOR_STORAGE_BUFFER, 1, 4 * word_count)->words;
}

static void bind_stream(struct rig *rig, uint32_t set, uint32_t binding)
{
    rig->stream = *bind_buffers(rig, set, binding, DESCRIPTOR_STORAGE_BUFFER, 1, 4 * STREAM_WORDS);
}

static uint32_t float_bits(float number)
{
    uint32_t bits;

    memcpy(&bits, &number, sizeof bits);
    return bits;
}

/* The one record that has these STAGE and INVOCATION words, or NULL. */
static const uint32_t *find_record(const struct rig *rig, const uint32_t who[4])
{
    const uint32_t *data = rig->stream.words + STREAM_DATA, *found = NULL;

    assert_in_range(rig->stream.words[STREAM_COUNT], 0, STREAM_WORDS - STREAM_DATA);
    for (uint32_t at = 0; at < rig->stream.words[STREAM_COUNT]; at += data[at + SIZE]) {
        assert_in_range(data[at + SIZE], PAYLOAD + 1, STREAM_WORDS);
        if (memcmp(data + at + STAGE, who, 4 * sizeof *who) != 0)
            continue;
        assert_null(found);
        found = data + at;
    }
    return found;
}

/* The record must name an instruction of the input that has this opcode and source line. */
static void expect_instruction(spvmill_module input, const uint32_t *record, uint32_t opcode,
                               uint32_t line)
{
    size_t at = SPIRV_HEADER_WORDS;
    uint32_t last_line = 0;

    for (uint32_t n = 0; n < record[INSTRUCTION]; n++) {
        if ((input.words[at] & SpvOpCodeMask) == SpvOpLine)
            last_line = input.words[at + 2];
        at += input.words[at] >> SpvWordCountShift;
        assert_true(at < input.word_count);
    }
    assert_int_equal(input.words[at] & SpvOpCodeMask, opcode);
    assert_int_equal(last_line, line);
}

/* Trials */

struct trial {
    uint32_t line, index, element; /* the line is also the case of the shader's switch */
    uint32_t result;
    uint32_t opcode; /* of the instruction that reports; 0 for no record */
    uint32_t payload[4];
};

#define TRIAL_SHADER(declarations, cases)                                   \
    "#version 450\n"                                                        \
    "#extension GL_EXT_buffer_reference_uvec2 : require\n"                  \
    "#extension GL_EXT_nonuniform_qualifier : require\n"                    \
    "#extension GL_EXT_shader_16bit_storage : require\n"                    \
    "layout(binding = 0) buffer Trials { uvec4 trials[]; };\n" declarations \
    "uint attempt(uint line, int index, int element) {\n"                   \
    "switch (line) {\n"                                                     \
    "#line 1\n" cases "} return 99; }\n"                                    \
    "void main() {\n"                                                       \
    "    uvec4 t = trials[gl_WorkGroupID.x];\n"                             \
    "    trials[gl_WorkGroupID.x].w = attempt(t.x, int(t.y), int(t.z));\n"  \
    "}\n"

/* The rig's first binding holds the trials. Optimising, before or after, must change no record. */
static void run_trials(struct rig *rig, spvmill_module input, const char *flag,
                       uint32_t payload_words, uint32_t count, const struct trial *trials)
{
    static const char *const around[][2] = {{"", ""}, {"--strip-debug -O", "-Os"}};
    uint32_t *words = rig->bindings[0].buffers->words;

    for (size_t way = 0; way < COUNT_OF(around); way++) {
        const char *flags = arena_printf(&arena, "%s %s %s", around[way][0], flag, around[way][1]);
        uint32_t word_count = 0;

        for (uint32_t n = 0; n < count; n++)
            memcpy(words + 4 * n,
                   (uint32_t[]){trials[n].line, trials[n].index, trials[n].element, NONE}, 16);
        memset(rig->stream.words, 0, rig->stream.byte_size);
        device_dispatch(device, must_optimize(&arena, flags, input), count, &rig->inputs);
        for (uint32_t n = 0; n < count; n++) {
            const uint32_t *record =
                find_record(rig, (uint32_t[]){SpvExecutionModelGLCompute, n, 0, 0});

            if (words[4 * n + 3] != trials[n].result || !record != !trials[n].opcode)
                fail_msg("%s: trial %u gives %u and %s record", flags, n, words[4 * n + 3],
                         record ? "a" : "no");
            if (!record)
                continue;
            assert_int_equal(record[SIZE], PAYLOAD + payload_words);
            assert_int_equal(record[SHADER_ID], DEFAULT_ID);
            expect_instruction(input, record, trials[n].opcode, trials[n].line);
            for (uint32_t i = 0; i < payload_words; i++)
                assert_int_equal(record[PAYLOAD + i], trials[n].payload[i]);
            word_count += record[SIZE];
        }
        assert_int_equal(rig->stream.words[STREAM_COUNT], word_count);
    }
}

/* Descriptors */

static const char descriptor_shader[] = TRIAL_SHADER(
    "layout(binding = 1) uniform U { uvec4 a[4]; layout(row_major) mat2x3 m; } u;\n"
    "layout(binding = 2) uniform sampler2D images[2];\n"
    "layout(binding = 3) uniform samplerBuffer texels;\n"
    "layout(binding = 4, rgba32f) uniform imageBuffer stored;\n"
    "layout(set = 1, binding = 0) buffer F { uint16_t small; uint data[]; } fixed_[2];\n"
    "layout(set = 1, binding = 1) buffer R { uint value; } open[];\n",
    "case 1: return fixed_[index].data[element];\n"
    "case 2: fixed_[index].data[element] = 7; break;\n"
    "case 3: return atomicOr(fixed_[index].data[element], 0);\n"
    "case 4: return uint(textureLod(images[index], vec2(0), 0).x);\n"
    "case 5: return open[index].value;\n"
    "case 6: return u.a[element].y;\n"
    "case 7: return uint(dot(u.m[element], vec3(1)));\n"
    "case 8: return uint(texelFetch(texels, element).x);\n"
    "case 9: imageStore(stored, element, vec4(1)); break;\n"
    "case 10: return uint(fixed_[index].small);\n");

static spvmill_module descriptor_module;

/* Sets 0 and 1 as the header lays them out. Each size is that of its buffer, but for these: u ends
 * within the last component of its matrix, and images[1] and open[2] are not initialised. */
static const uint32_t descriptor_table[] = {
    /* clang-format off */
    10,             /* where the sizes start */
    3, 8,           /* lengths: by set */
    1, 1, 2, 1, 1,  /* by binding */
    2, 3,
    12, 17,         /* sizes: by set */
    19, 20, 21, 23, 24, /* by binding */
    25, 27,
    16 * MOST_TRIALS, 103, 1, 0, 1, 1, /* by descriptor */
    20, 12, 4, 4, 0,
    /* clang-format on */
};

/* Returns the two buffers of fixed_. */
static struct device_buffer *bind_descriptors(struct rig *rig)
{
    bind_words(rig, 0, 0, 4 * MOST_TRIALS);

    uint32_t *u = bind_buffers(rig, 0, 1, DESCRIPTOR_UNIFORM_BUFFER, 1, 112)->words;
    struct device_buffer *images = bind_buffers(rig, 0, 2, DESCRIPTOR_SAMPLED_IMAGE, 2, 16);
    uint32_t *texels = bind_buffers(rig, 0, 3, DESCRIPTOR_UNIFORM_TEXELS, 1, 3 * 16)->words;
    struct device_buffer *fixed = bind_buffers(rig, 1, 0, DESCRIPTOR_STORAGE_BUFFER, 2, 20);
    struct device_buffer *open = bind_buffers(rig, 1, 1, DESCRIPTOR_STORAGE_BUFFER, 3, 4);

    bind_buffers(rig, 0, 4, DESCRIPTOR_STORAGE_TEXELS, 1, 2 * 16);
    bind_stream(rig, SET, ERRORS);
    memcpy(bind_words(rig, SET, DESCRIPTOR_TABLE, COUNT_OF(descriptor_table)), descriptor_table,
           sizeof descriptor_table);
    for (uint32_t n = 0; n < 28; n++)
        u[n] = n < 16 ? 600 + n : float_bits((float)n);
    for (uint32_t n = 0; n < 10; n++)
        fixed[n / 5].words[n % 5] = 100 + n;
    for (uint32_t n = 0; n < 3; n++) {
        images[n % 2].words[0] = float_bits((float)(400 + n % 2));
        open[n].words[0] = 500 + n;
        texels[4 * n] = float_bits((float)(800 + n));
    }
    if (!descriptor_module.word_count)
        descriptor_module =
            must_compile_glsl(&arena, "-S comp -g --target-env vulkan1.1", descriptor_shader);
    return fixed;
}

static void test_index_out_of_range(void **state)
{
    static const struct trial trials[] = {
        {1, 1, 0, 106, 0, {0}},
        {1, 2, 0, 0, SpvOpLoad, {BAD_INDEX, 2, 2}},
        {1, NONE, 0, 0, SpvOpLoad, {BAD_INDEX, NONE, 2}},
        {2, 0, 3, 99, 0, {0}},
        {2, 1000000, 2, 99, SpvOpStore, {BAD_INDEX, 1000000, 2}},
        {3, 0, 1, 102, 0, {0}},
        {3, 5, 1, 0, SpvOpAtomicOr, {BAD_INDEX, 5, 2}},
        {4, 1, 0, 401, 0, {0}},
        {4, 1000000, 0, 0, SpvOpImageSampleExplicitLod, {BAD_INDEX, 1000000, 2}},
        {10, 1, 0, 105, 0, {0}},
        {10, 2, 0, 0, SpvOpLoad, {BAD_INDEX, 2, 2}},
    };
    struct rig rig = {0};
    struct device_buffer *fixed = bind_descriptors(&rig);

    (void)state;
    run_trials(&rig, descriptor_module, "--inst-bindless-check", 3, LIST(trials));
    assert_memory_equal(fixed[0].words, ((uint32_t[]){100, 101, 102, 103, 7}), 20);
    assert_memory_equal(fixed[1].words, ((uint32_t[]){105, 106, 107, 108, 109}), 20);
}

static void test_uninitialized_descriptor(void **state)
{
    static const struct trial trials[] = {
        {4, 0, 0, 400, 0, {0}},
        {4, 1, 0, 0, SpvOpImageSampleExplicitLod, {UNINITIALIZED, 1, 0}},
        {4, 2, 0, 0, SpvOpImageSampleExplicitLod, {BAD_INDEX, 2, 2}},
        {5, 1, 0, 501, 0, {0}},
        {5, 2, 0, 0, SpvOpLoad, {UNINITIALIZED, 2, 0}},
        {5, 3, 0, 0, SpvOpLoad, {BAD_INDEX, 3, 3}},
        {6, 0, 1, 605, 0, {0}},
    };
    struct rig rig = {0};

    (void)state;
    bind_descriptors(&rig);
    run_trials(&rig, descriptor_module, "--inst-desc-idx-check", 3, LIST(trials));
}

static void test_buffer_bounds(void **state)
{
    static const struct trial trials[] = {
        {1, 0, 3, 104, 0, {0}},
        {1, 0, 4, 0, SpvOpLoad, {STORAGE, 0, 23, 20}},
        {1, 1, 1, 107, 0, {0}},
        {1, 2, 0, 0, SpvOpLoad, {BAD_INDEX, 2, 2, 0}},
        /* Four times these is 0 and -4 in 32 bits, which would be in bounds. */
        {1, 0, 1 << 30, 0, SpvOpLoad, {STORAGE, 0, NONE, 20}},
        {1, 0, NONE, 0, SpvOpLoad, {STORAGE, 0, NONE, 20}},
        {2, 1, 2, 99, SpvOpStore, {STORAGE, 1, 15, 12}},
        {3, 1, 3, 0, SpvOpAtomicOr, {STORAGE, 1, 19, 12}},
        {5, 2, 0, 0, SpvOpLoad, {STORAGE, 2, 3, 0}},
        {5, 1000000, 0, 0, SpvOpLoad, {STORAGE, 1000000, 3, 0}},
        {6, 0, 3, 613, 0, {0}},
        {6, 0, 7, 0, SpvOpLoad, {UNIFORM, 0, 119, 103}},
        {7, 0, 0, 16 + 20 + 24, 0, {0}},
        {7, 0, 1, 0, SpvOpLoad, {UNIFORM, 0, 103, 103}},
        {8, 0, 2, 802, 0, {0}},
        {8, 0, 3, 0, SpvOpImageFetch, {UNIFORM_TEXEL, 0, 3, 3}},
        {9, 0, 1, 99, 0, {0}},
        {9, 0, 2, 99, SpvOpImageWrite, {STORAGE_TEXEL, 0, 2, 2}},
    };
    struct rig rig = {0};
    struct device_buffer *fixed = bind_descriptors(&rig);

    (void)state;
    run_trials(&rig, descriptor_module, "--inst-buff-oob-check", 4, LIST(trials));
    assert_int_equal(fixed[1].words[3], 108);
}

/* Addresses */

static const char address_shader[] = TRIAL_SHADER(
    "layout(buffer_reference) buffer Node;\n"
    "layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint data[]; };\n"
    "layout(buffer_reference, buffer_reference_align = 8) buffer Node { Node next; uvec2 pair; "
    "};\n"
    "#define AT(type) type(uvec2(index, element))\n",
    "case 1: return AT(Words).data[0];\n"
    "case 2: AT(Words).data[0] = 7; break;\n"
    "case 3: return atomicOr(AT(Words).data[0], 0);\n"
    "case 4: { uvec2 pair = AT(Node).pair; return pair.x + pair.y; }\n"
    "case 5: return uvec2(AT(Node).next).x;\n");

static struct trial address_trial(uint32_t line, uint64_t address, uint32_t result, uint32_t opcode,
                                  uint32_t member_offset)
{
    uint64_t wrong = address + member_offset;

    return (struct trial){line,
                          (uint32_t)address,
                          (uint32_t)(address >> 32),
                          result,
                          opcode,
                          {BAD_ADDRESS, (uint32_t)wrong, (uint32_t)(wrong >> 32)}};
}

static void test_address_out_of_range(void **state)
{
    struct device_buffer memory = device_new_buffer(device, NULL, 128);
    uint64_t first = memory.address + 8, second = memory.address + 64;
    const uint64_t table[] = {5, 0, first, second, UINT64_MAX, 0, 20, 16, 0};
    const struct trial trials[] = {
        address_trial(1, first, 102, 0, 0),
        address_trial(1, first + 16, 106, 0, 0),
        address_trial(1, first + 20, 0, SpvOpLoad, 0),
        address_trial(1, first - 4, 0, SpvOpLoad, 0),
        address_trial(1, 0, 0, SpvOpLoad, 0),
        address_trial(1, UINT64_MAX, 0, SpvOpLoad, 0),
        address_trial(2, second + 12, 99, 0, 0),
        address_trial(2, second + 16, 99, SpvOpStore, 0),
        address_trial(3, second, 116, 0, 0),
        address_trial(3, second + (UINT64_C(1) << 32), 0, SpvOpAtomicOr, 0),
        address_trial(4, first, 104 + 105, 0, 0),
        address_trial(4, first + 8, 0, SpvOpLoad, 8), /* only its first half is in the buffer */
        address_trial(5, first, 102, 0, 0),
        address_trial(5, first + 24, 0, SpvOpLoad, 0),
    };
    struct rig rig = {0};

    (void)state;
    for (uint32_t n = 0; n < 32; n++)
        memory.words[n] = 100 + n;
    bind_words(&rig, 0, 0, 4 * MOST_TRIALS);
    bind_stream(&rig, SET, ERRORS);
    memcpy(bind_words(&rig, SET, ADDRESS_TABLE, sizeof table / 4), table, sizeof table);
    run_trials(&rig, must_compile_glsl(&arena, "-S comp -g --target-env vulkan1.2", address_shader),
               "--inst-buff-addr-check", 3, LIST(trials));
    assert_int_equal(memory.words[19], 7);
    assert_int_equal(memory.words[20], 120);
}

/* printf */

#define PRINTING(declarations, statements)                                        \
    "#version 450\n"                                                              \
    "#extension GL_EXT_debug_printf : require\n"                                  \
    "#extension GL_EXT_shader_explicit_arithmetic_types : require\n" declarations \
    "\nvoid main() {\n"                                                           \
    "#line 1\n" statements "\n}\n"

static void expect_print(spvmill_module input, const uint32_t *record, uint32_t shader_id,
                         const char *format, uint32_t count, const uint32_t *values)
{
    struct index ix;

    assert_non_null(record);
    assert_int_equal(record[SIZE], PAYLOAD + 1 + count);
    assert_int_equal(record[SHADER_ID], shader_id);
    expect_instruction(input, record, SpvOpExtInst, 1);
    index_build(&ix, &arena, input.words, input.word_count);
    assert_string_equal(index_string(&ix, index_def(&ix, record[PAYLOAD]), 2), format);
    assert_memory_equal(record + PAYLOAD + 1, values, count * sizeof *values);
}

static void test_printf(void **state)
{
    enum { OTHER_SET = 3, OTHER_ID = 1234, RECORD_WORDS = PAYLOAD + 11 };
    spvmill_module input = must_compile_glsl(
        &arena, "-S comp -g --target-env vulkan1.2",
        PRINTING("#define N int(gl_WorkGroupID.x)",
                 "if (N % 2 == 1) debugPrintfEXT(\"%d %v2f %d %f %lu %f %d\", -N, vec2(N, 0.5), "
                 "N == 3, double(N), uint64_t(N) << 32 | 9, float16_t(N), int8_t(-N));"));
    spvmill_module shader = must_optimize(
        &arena, "--inst-debug-printf --inst-descriptor-set=3 --inst-shader-id=1234", input);
    uint32_t three = float_bits(3), minus_three = (uint32_t)-3;
    const uint32_t values[] = {minus_three, three, float_bits(0.5f), 1, 0, 0x40080000, 9,
                               3,           three, minus_three};
    struct rig rig = {0};

    (void)state;
    bind_stream(&rig, OTHER_SET, PRINTS);
    device_dispatch(device, shader, 1, &rig.inputs);
    assert_int_equal(rig.stream.words[STREAM_COUNT], 0);

    device_dispatch(device, shader, 4, &rig.inputs);
    assert_int_equal(rig.stream.words[STREAM_COUNT], 2 * RECORD_WORDS);
    expect_print(input, find_record(&rig, (uint32_t[]){SpvExecutionModelGLCompute, 3, 0, 0}),
                 OTHER_ID, "%d %v2f %d %f %lu %f %d", LIST(values));

    /* With room for one record and all but a word of another, the second is only counted. */
    struct device_buffer short_stream = rig.stream;
    short_stream.byte_size = 4 * (STREAM_DATA + 2 * RECORD_WORDS - 1);
    rig.bindings[0].buffers = &short_stream;
    memset(rig.stream.words, 0, rig.stream.byte_size);
    device_dispatch(device, shader, 4, &rig.inputs);
    assert_int_equal(rig.stream.words[STREAM_COUNT], 2 * RECORD_WORDS);
    assert_int_equal(rig.stream.words[STREAM_DATA + SIZE], RECORD_WORDS);
    for (uint32_t n = STREAM_DATA + RECORD_WORDS; n < STREAM_WORDS; n++)
        assert_int_equal(rig.stream.words[n], 0);
}

#define PRINT_IF(condition) "if (" condition ") debugPrintfEXT(\"here %d\", 5);"

/* A triangle over the whole picture, through every stage. */
static void test_graphics_stages(void **state)
{
    static const struct {
        const char *name, *text;
        uint32_t who[4];
    } stages[] = {
        {"vert",
         PRINTING("", PRINT_IF("gl_VertexIndex == 2") "gl_Position = vec4(gl_VertexIndex == 1 ? 3 "
                                                      ": -1, gl_VertexIndex == 2 ? 3 : -1, 0, 1);"),
         {SpvExecutionModelVertex, 2, 0, 0}},
        {"tesc",
         PRINTING("layout(vertices = 3) out;",
                  PRINT_IF("gl_InvocationID == 1") "gl_out[gl_InvocationID].gl_Position = "
                                                   "gl_in[gl_InvocationID].gl_Position;"
                                                   "gl_TessLevelOuter = float[](1, 1, 1, 1); "
                                                   "gl_TessLevelInner = float[](1, 1);"),
         {SpvExecutionModelTessellationControl, 1, 0, 0}},
        {"tese",
         PRINTING("layout(triangles) in;",
                  PRINT_IF("gl_TessCoord.y == 1") "gl_Position = gl_in[int(gl_TessCoord.y + 2 * "
                                                  "gl_TessCoord.z)].gl_Position;"),
         {SpvExecutionModelTessellationEvaluation, 0, 0, 0x3F800000}},
        {"geom",
         PRINTING(
             "layout(triangles, invocations = 2) in; layout(triangle_strip, max_vertices = 3) out;",
             PRINT_IF("gl_InvocationID == 1") "else for (int n = 0; n < 3; n++) { gl_Position = "
                                              "gl_in[n].gl_Position; EmitVertex(); }"),
         {SpvExecutionModelGeometry, 0, 1, 0}},
        {"frag",
         PRINTING("", PRINT_IF("ivec2(gl_FragCoord) == ivec2(1, 0)")),
         {SpvExecutionModelFragment, 0x3FC00000, 0x3F000000, 0}},
    };
    enum { STAGE_COUNT = COUNT_OF(stages) };
    spvmill_module inputs[STAGE_COUNT], shaders[STAGE_COUNT];
    struct rig rig = {0};

    (void)state;
    for (uint32_t n = 0; n < STAGE_COUNT; n++) {
        inputs[n] = must_compile_glsl(&arena, arena_printf(&arena, "-S %s -g", stages[n].name),
                                      stages[n].text);
        shaders[n] = must_optimize(
            &arena, arena_printf(&arena, "--inst-debug-printf --inst-shader-id=%u", n), inputs[n]);
    }
    bind_stream(&rig, SET, PRINTS);
    device_draw(device,
                &(struct device_drawing){.vertex = shaders[0],
                                         .control = shaders[1],
                                         .evaluation = shaders[2],
                                         .geometry = shaders[3],
                                         .fragment = shaders[4],
                                         .vertex_count = 3,
                                         .width = 2,
                                         .height = 2,
                                         .picture = device_new_buffer(device, NULL, 64)},
                &rig.inputs);
    assert_int_equal(rig.stream.words[STREAM_COUNT], STAGE_COUNT * (PAYLOAD + 2));
    for (uint32_t n = 0; n < STAGE_COUNT; n++)
        expect_print(inputs[n], find_record(&rig, stages[n].who), n, "here %d", 1, &(uint32_t){5});
}

/* One function prints for a vertex and a fragment entry point. */
static void test_shared_function(void **state)
{
    spvmill_module input =
        must_assemble(&arena, "--target-env=vulkan1.2",
                      "OpCapability Shader\n"
                      "OpExtension \"SPV_KHR_non_semantic_info\"\n"
                      "%set = OpExtInstImport \"NonSemantic.DebugPrintf\"\n"
                      "OpMemoryModel Logical GLSL450\n"
                      "OpEntryPoint Vertex %vertex \"main\" %position %size\n"
                      "OpEntryPoint Fragment %fragment \"main\"\n"
                      "OpExecutionMode %fragment OriginUpperLeft\n"
                      "%format = OpString \"%f\"\n" POINT_DECLARATIONS
                      "%print = OpFunction %void None %type %a = OpLabel\n"
                      "OpLine %format 1 1\n"
                      "%b = OpExtInst %void %set DebugPrintf %format %one\n"
                      "OpReturn OpFunctionEnd\n"
                      "%vertex = OpFunction %void None %type %c = OpLabel\n" POINT_STORES
                      "%d = OpFunctionCall %void %print OpReturn OpFunctionEnd\n"
                      "%fragment = OpFunction %void None %type %e = OpLabel\n"
                      "%f = OpFunctionCall %void %print OpReturn OpFunctionEnd\n");
    spvmill_module shader = must_optimize(&arena, "--inst-debug-printf", input);
    uint32_t half = float_bits(0.5f), one = float_bits(1);
    const uint32_t who[][4] = {{SpvExecutionModelVertex}, {SpvExecutionModelFragment, half, half}};
    struct rig rig = {0};

    (void)state;
    bind_stream(&rig, SET, PRINTS);
    device_draw(device,
                &(struct device_drawing){shader, shader, .vertex_count = 1, .as_points = true,
                                         .width = 1, .height = 1,
                                         .picture = device_new_buffer(device, NULL, 16)},
                &rig.inputs);
    for (size_t n = 0; n < COUNT_OF(who); n++)
        expect_print(input, find_record(&rig, who[n]), DEFAULT_ID, "%f", 1, &one);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_index_out_of_range),
        cmocka_unit_test(test_uninitialized_descriptor),
        cmocka_unit_test(test_buffer_bounds),
        cmocka_unit_test(test_address_out_of_range),
        cmocka_unit_test(test_printf),
        cmocka_unit_test(test_graphics_stages),
        cmocka_unit_test(test_shared_function),
    };

    device = device_open();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
