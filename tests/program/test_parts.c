/* test_parts.c: the packing of modules, and the rule for trusting a file's times. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <spirv.h>

#include "batch/stamp.h"
#include "cache/codec.h"
#include "support/random.h"

static void add_word(struct buffer *module, uint32_t word)
{
    buffer_append(module, &word, sizeof word);
}

/* Among the opcodes are those with text, some that share a low byte, and the escape's value. */
static void make_module(struct random *random, struct buffer *module)
{
    static const uint32_t opcodes[] = {SpvOpNop,          SpvOpSource, SpvOpName,
                                       SpvOpLoad,         0xFF,        0x100 + SpvOpName,
                                       0x100 + SpvOpLoad, 0x1FF,       0xFFFF};
    uint32_t spread = random_below(random, 32);

    buffer_clear(module);
    for (int i = 0; i < 5; i++)
        add_word(module, (uint32_t)random_bits(random));
    for (uint32_t count = random_below(random, 200); count > 0; count--) {
        uint32_t length = random_between(random, 1, random_chance(random, 5) ? 900 : 4);

        add_word(module, length << 16 | RANDOM_PICK(random, opcodes));
        while (--length > 0)
            add_word(module, (uint32_t)random_bits(random) >> spread);
    }
}

static void test_packing(void **state)
{
    struct buffer module = {0}, packed = {0}, back = {0};
    struct codec *codec = codec_create();
    struct random random = {1};

    (void)state;
    for (int round = 0; round < 500; round++) {
        make_module(&random, &module);
        assert_true(codec_pack(codec, &module, &packed));
        assert_true(codec_unpack(codec, packed.bytes, packed.size, module.size, &back));
        assert_int_equal(back.size, module.size);
        assert_memory_equal(back.bytes, module.bytes, module.size);
        assert_false(codec_unpack(codec, packed.bytes, packed.size, module.size + 4, &back));
        assert_false(codec_unpack(codec, packed.bytes, packed.size - 1, module.size, &back));

        /* What damage gives is for the hash to judge, but it must stay within bounds. */
        packed.bytes[random_below(&random, (uint32_t)packed.size)] = (char)random_bits(&random);
        if (codec_unpack(codec, packed.bytes, packed.size, module.size, &back))
            assert_int_equal(back.size, module.size);
    }
    add_word(&module, 2 << 16 | SpvOpLoad);
    assert_false(codec_pack(codec, &module, &packed));
    buffer_free(&module);
    buffer_free(&packed);
    buffer_free(&back);
    codec_destroy(codec);
}

static void test_stamps(void **state)
{
    const struct stat fine = {.st_mode = S_IFREG, .st_mtim = {50, 0}, .st_ctim = {100, 123}};
    const struct stat coarse = {.st_mode = S_IFREG, .st_mtim = {100, 0}, .st_ctim = {100, 0}};
    struct stat other = fine;

    (void)state;
    assert_in_range(stamp_safe_from(&fine), 100 * SECOND + 124, 101 * SECOND);
    assert_int_equal(stamp_safe_from(&coarse), 102 * SECOND);
    other.st_ctim.tv_nsec++;
    assert_int_not_equal(stamp_of(&other), stamp_of(&fine));
    other.st_mode = S_IFIFO;
    assert_int_equal(stamp_of(&other), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_packing),
                                       cmocka_unit_test(test_stamps)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
