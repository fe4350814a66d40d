/* test_robust.c: on lavapipe, --graphics-robust-access keeps a wild index in bounds. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "device/device.h"

static const char shader_text[] =
    "#version 450\n"
    "layout(push_constant) uniform Push { int index; };\n"
    "layout(binding = 0) buffer Data { uint before, fixed_[4], after, got[3], rest[]; };\n"
    "void main() {\n"
    "    uint local[3] = uint[](70, 71, 72);\n"
    "    got[0] = fixed_[index];\n"
    "    got[1] = rest[index];\n"
    "    got[2] = local[index];\n"
    "    fixed_[index] = 100;\n"
    "    rest[index] = 200;\n"
    "}\n";

/* The buffer goes on past the part that is bound. */
enum { FIXED = 1, GOT = 6, REST = 9, BOUND_WORDS = 14, ALL_WORDS = 32 };

static uint32_t clamp(int32_t index, uint32_t length)
{
    return index < 0 ? 0 : (uint32_t)index < length ? (uint32_t)index : length - 1;
}

static void test_wild_indexes(void **state)
{
    static const int32_t indexes[] = {2, 4, 5, 1000, INT32_MAX, -1, INT32_MIN};
    struct arena arena = {0};
    struct device *device = device_open();
    spvmill_module shader = must_optimize(&arena, "--graphics-robust-access",
                                          must_compile_glsl(&arena, "-S comp", shader_text));
    struct device_buffer data = device_new_buffer(device, NULL, ALL_WORDS * sizeof(uint32_t));
    struct device_binding binding = {0, 0, DESCRIPTOR_STORAGE_BUFFER, 1, &data};

    (void)state;
    data.byte_size = BOUND_WORDS * sizeof(uint32_t);
    for (uint32_t n = 0; n < COUNT_OF(indexes); n++) {
        uint32_t want[ALL_WORDS];
        uint32_t in_fixed = FIXED + clamp(indexes[n], 4);
        uint32_t in_rest = REST + clamp(indexes[n], BOUND_WORDS - REST);

        for (uint32_t word = 0; word < ALL_WORDS; word++)
            want[word] = data.words[word] = word;
        want[GOT] = in_fixed;
        want[GOT + 1] = in_rest;
        want[GOT + 2] = 70 + clamp(indexes[n], 3);
        want[in_fixed] = 100;
        want[in_rest] = 200;
        device_dispatch(
            device, shader, 1,
            &(struct device_inputs){1, &binding, sizeof indexes[n], &indexes[n], 0, NULL});
        assert_memory_equal(data.words, want, sizeof want);
    }
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_wild_indexes)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
