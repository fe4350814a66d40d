/* driver.c: one workgroup, or one fragment, with the interpreter's buffers. */
#include "random/driver.h"

#include "device/device.h"
#include "device/point.h"

static const char vertex_text[] =
    "OpCapability Shader\n"
    "OpMemoryModel Logical GLSL450\n"
    "OpEntryPoint Vertex %main \"main\" %position %size\n" POINT_DECLARATIONS
    "%main = OpFunction %void None %type\n"
    "%entry = OpLabel\n" POINT_STORES "OpReturn\n"
    "OpFunctionEnd\n";

enum { INSTRUMENT_SET = 7, STREAM_COUNT = 1, STREAM_WORDS = 64 };

struct driver {
    struct device *device;
    struct device_buffer buffers[BUFFER_COUNT], pixel, stream, table;
    struct device_binding bindings[BINDING_COUNT + 2];
    spvmill_module vertex_shader;
};

/* Each binding has one descriptor, and all share the entry for its size. */
static void bind_instrumentation(struct driver *d)
{
    enum { SETS = 1, BINDINGS = 2, SIZE = BINDINGS + BINDING_COUNT };
    uint32_t table[SIZE + 1] = {SETS, BINDINGS, [SIZE] = BUFFER_WORDS * sizeof(uint32_t)};

    for (uint32_t n = 0; n < BINDING_COUNT; n++)
        table[BINDINGS + n] = SIZE;
    d->stream = device_new_buffer(d->device, NULL, STREAM_WORDS * sizeof(uint32_t));
    d->table = device_new_buffer(d->device, table, sizeof table);
    for (uint32_t n = 0; n < 2; n++)
        d->bindings[BINDING_COUNT + n] = (struct device_binding){
            INSTRUMENT_SET, n, DESCRIPTOR_STORAGE_BUFFER, 1, n ? &d->table : &d->stream};
}

uint32_t driver_reported_words(const struct driver *d)
{
    return d->stream.words[STREAM_COUNT];
}

struct driver *driver_open(struct arena *arena)
{
    struct driver *d = ARENA_ZERO(arena, struct driver, 1);

    d->device = device_open();
    for (uint32_t n = 0; n < BUFFER_COUNT; n++)
        d->buffers[n] = device_new_buffer(d->device, NULL, BUFFER_WORDS * sizeof(uint32_t));
    for (uint32_t n = 0; n < BINDING_COUNT; n++)
        d->bindings[n] = (struct device_binding){
            0, n, n == 0 ? DESCRIPTOR_UNIFORM_BUFFER : DESCRIPTOR_STORAGE_BUFFER, 1,
            &d->buffers[buffer_of_binding(n)]};
    bind_instrumentation(d);
    d->pixel = device_new_buffer(d->device, NULL, OUTPUT_WORDS * sizeof(uint32_t));
    d->vertex_shader = must_assemble(arena, "--target-env=vulkan1.0", vertex_text);
    return d;
}

void driver_run(struct driver *d, spvmill_module module, bool is_fragment,
                struct shader_state *state)
{
    struct device_inputs inputs = {COUNT_OF(d->bindings), d->bindings,
                                   .specialization_count =
                                       state->specialized ? SPECIALIZATION_COUNT : 0,
                                   .specializations = state->specializations};
    struct device_drawing point = {
        d->vertex_shader, module,      .vertex_count = 1,  .as_points = true,
        .width = 1,       .height = 1, .is_integer = true, .picture = d->pixel};

    for (uint32_t n = 0; n < BUFFER_COUNT; n++)
        memcpy(d->buffers[n].words, state->buffers[n], sizeof state->buffers[n]);
    memcpy(d->pixel.words, state->output, sizeof state->output);

    if (is_fragment)
        device_draw(d->device, &point, &inputs);
    else
        device_dispatch(d->device, module, 1, &inputs);

    state->discarded = is_fragment && !memcmp(state->output, d->pixel.words, sizeof state->output);
    for (uint32_t n = 0; n < BUFFER_COUNT; n++)
        memcpy(state->buffers[n], d->buffers[n].words, sizeof state->buffers[n]);
    memcpy(state->output, d->pixel.words, sizeof state->output);
}
