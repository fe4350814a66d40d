/* device.h: runs shaders on Vulkan's CPU device, lavapipe.
 *
 * Any error of Vulkan's ends the process with a message. Every feature of the device is on but
 * robust access, so that a shader's own checks are all that guards memory.
 */
#ifndef SPVMILL_TESTS_DEVICE_DEVICE_H
#define SPVMILL_TESTS_DEVICE_DEVICE_H

#include "support/modules.h"

struct device;

/* It lasts until the process ends. Without a CPU device, ends the test as skipped. */
struct device *device_open(void);

/* Memory that the test and the shaders both see. A copy with a smaller size is its first part. */
struct device_buffer {
    uint32_t *words;
    size_t byte_size;
    uint64_t address; /* for a PhysicalStorageBuffer pointer */
    uint32_t number;
};

/* It lasts as long as the device. Given no `bytes`, it holds zeros. */
struct device_buffer device_new_buffer(struct device *d, const void *bytes, size_t byte_size);

/* A texel is four floats. An image is one row of them, copied from its buffer before the run. */
enum descriptor_kind {
    DESCRIPTOR_UNIFORM_BUFFER,
    DESCRIPTOR_STORAGE_BUFFER,
    DESCRIPTOR_UNIFORM_TEXELS,
    DESCRIPTOR_STORAGE_TEXELS,
    DESCRIPTOR_SAMPLED_IMAGE, /* with a sampler that takes the nearest texel */
    DESCRIPTOR_KIND_COUNT,
};

enum { DEVICE_SET_COUNT = 8, DEVICE_PUSH_BYTES = 128 };

struct device_binding {
    uint32_t set, binding;
    enum descriptor_kind kind;
    uint32_t count; /* of descriptors, and of `buffers` */
    const struct device_buffer *buffers;
};

/* What every stage is given. Each entry point is named "main". */
struct device_inputs {
    uint32_t binding_count;
    const struct device_binding *bindings;
    uint32_t push_byte_size;
    const void *push_constants;
    uint32_t specialization_count; /* the constants with SpecId 0, 1, ... take these values */
    const uint32_t *specializations;
};

/* Runs a row of workgroups. */
void device_dispatch(struct device *d, spvmill_module shader, uint32_t group_count,
                     const struct device_inputs *inputs);

/* One instance with no vertex buffers, drawn into one colour attachment. */
struct device_drawing {
    spvmill_module vertex, fragment;
    spvmill_module control, evaluation, geometry; /* these may be empty */
    uint32_t vertex_count;
    bool as_points; /* otherwise triangles, or with tessellation patches of three */

    uint32_t width, height;
    bool is_integer;              /* a pixel is four uints, and not four floats */
    struct device_buffer picture; /* the rows of pixels, before and after */
};

void device_draw(struct device *d, const struct device_drawing *drawing,
                 const struct device_inputs *inputs);

/* GLSL through glslangValidator, with flags such as "-S frag --target-env vulkan1.2". Without that
 * program, ends the test as skipped. */
spvmill_module must_compile_glsl(struct arena *arena, const char *flags, const char *text);

#endif
