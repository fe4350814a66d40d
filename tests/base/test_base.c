/* test_base.c: the arena, the containers and the dominator tree. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/bits.h"
#include "base/dominators.h"
#include "base/map.h"
#include "base/text.h"
#include "support/random.h"

static void test_allocations_are_aligned_and_apart(void **state)
{
    enum { COUNT = 200 };
    struct arena arena = {0};
    struct random random = {1};
    unsigned char *starts[COUNT];
    uint32_t sizes[COUNT];

    (void)state;
    for (uint32_t n = 0; n < COUNT; n++) {
        sizes[n] = random_below(&random, n % 50 ? 300 : 3 << 20);
        starts[n] = memset(arena_alloc(&arena, sizes[n]), (int)n, sizes[n]);
        assert_int_equal((uintptr_t)starts[n] % ARENA_ALIGNMENT, 0);
    }
    for (uint32_t n = 0; n < COUNT; n++)
        assert_true(!sizes[n] || (starts[n][0] == n && starts[n][sizes[n] - 1] == n));
    arena_destroy(&arena);
}

static void test_release_reuses_memory(void **state)
{
    struct arena arena = {0};
    const char *kept = arena_printf(&arena, "kept %d", 1);
    struct arena_mark mark = arena_mark(&arena);
    void *small = arena_alloc(&arena, 8);
    void *large = arena_alloc(&arena, 5 << 20);

    (void)state;
    arena_release(&arena, mark);
    assert_ptr_equal(arena_alloc(&arena, 8), small);
    assert_ptr_equal(arena_alloc(&arena, 5 << 20), large);
    assert_string_equal(kept, "kept 1");
    arena_destroy(&arena);
}

static void test_impossible_allocation_escapes(void **state)
{
    jmp_buf escape;
    struct arena arena = {.escape = &escape};

    (void)state;
    if (setjmp(escape) == ESCAPE_NO_MEMORY)
        return;
    arena_alloc(&arena, SIZE_MAX / 2);
    fail();
}

static size_t allocations_within_limit(struct arena *arena, size_t byte_size)
{
    volatile size_t count = 0;
    jmp_buf escape;

    arena->escape = &escape;
    arena_alloc(arena, 5000);
    arena_limit(arena, byte_size);
    if (setjmp(escape) != ESCAPE_OVER_LIMIT) {
        for (; count < byte_size / 500; count++) {
            struct arena_mark mark = arena_mark(arena);

            arena_alloc(arena, 50000);
            arena_release(arena, mark);
            arena_alloc(arena, 1000);
        }
    }
    arena_reset(arena);
    arena->escape = NULL;
    return count;
}

static void test_limit_ignores_earlier_use(void **state)
{
    struct arena arena = {0};
    size_t fresh = allocations_within_limit(&arena, 3050000);

    (void)state;
    assert_in_range(fresh, 2900, 3000);
    arena_destroy(&arena);
    arena_alloc(&arena, 20 << 20);
    arena_reset(&arena);
    assert_int_equal(allocations_within_limit(&arena, 3050000), fresh);
    arena_destroy(&arena);
}

static void test_each_visits_what_is_pushed_meanwhile(void **state)
{
    struct arena arena = {0};
    u32vec vec = {0};
    uint32_t sum = 0;

    (void)state;
    u32vec_push(&arena, &vec, 1);
    VEC_EACH (item, &vec) {
        sum += item;
        if (item < 1000)
            u32vec_push(&arena, &vec, item + 1);
    }
    assert_int_equal(sum, 500500);
    assert_int_equal(VEC_POP(&vec), 1000);
    assert_int_equal(vec.count, 999);
    arena_destroy(&arena);
}

static void test_map_agrees_with_an_array(void **state)
{
    enum { SIDE = 64 };
    struct arena arena = {0};
    struct random random = {2};
    struct map map = {0};
    uint32_t expected[SIDE][SIDE] = {{0}};

    (void)state;
    for (uint32_t n = 1; n < 10000; n++) {
        uint32_t high = random_below(&random, SIDE);
        uint32_t low = random_below(&random, SIDE);

        assert_int_equal(map_get(&map, map_key(high << 26, low)), expected[high][low]);
        *map_put(&arena, &map, map_key(high << 26, low)) = expected[high][low] = n;
    }
    arena_destroy(&arena);
}

static void test_bits(void **state)
{
    uint64_t set[BITS_WORDS(129)] = {0};

    (void)state;
    bits_set(set, 63);
    bits_set(set, 128);
    bits_clear(set, 63);
    for (uint32_t bit = 0; bit < 129; bit++)
        assert_int_equal(bits_test(set, bit), bit == 128);
    for (uint32_t bit = 0; bit < 64; bit++) {
        assert_int_equal(bits_count(UINT64_MAX << bit), 64 - bit);
        assert_int_equal(bits_lowest(UINT64_MAX << bit), bit);
        assert_int_equal(is_power_of_two(UINT64_MAX << bit), bit == 63);
    }
    assert_int_equal(bits_lowest(0), 64);
    assert_false(is_power_of_two(0));
}

static void test_text_grows(void **state)
{
    struct arena arena = {0};
    struct text text = {.arena = &arena};

    (void)state;
    assert_string_equal(text_string(&text), "");
    text_add(&text, "a");
    text_printf(&text, "%5000d", 7);
    text_add_char(&text, 'z');
    assert_int_equal(strlen(text_string(&text)), 5002);
    assert_string_equal(text_string(&text) + 4999, " 7z");
    arena_destroy(&arena);
}

enum { MAX_NODES = 40, MAX_PREDS = 3 };

/* The nodes that can be reached without passing `avoided`, as a mask. */
static uint64_t reached_without(uint32_t count, const uint32_t *starts, const uint32_t *preds,
                                uint32_t avoided)
{
    uint64_t reached = avoided != 0;

    for (uint64_t before = 0; before != reached;) {
        before = reached;
        for (uint32_t node = 1; node < count; node++)
            for (uint32_t i = starts[node]; i < starts[node + 1] && node != avoided; i++)
                reached |= (reached >> preds[i] & 1) << node;
    }
    return reached;
}

/* Most of these graphs are irreducible. */
static void test_dominators_meet_their_definition(void **state)
{
    struct arena arena = {0};
    struct random random = {3};

    (void)state;
    for (uint32_t round = 0; round < 2000; round++) {
        uint32_t count = random_between(&random, 1, MAX_NODES);
        uint32_t starts[MAX_NODES + 1] = {0};
        uint32_t preds[MAX_NODES * MAX_PREDS];
        struct dom_node tree[MAX_NODES];

        for (uint32_t node = 1, end = 0; node < count; starts[++node] = end) {
            preds[end++] = node - 1 - random_below(&random, min_u32(node, 3));
            for (uint32_t n = 1; n < MAX_PREDS && random_chance(&random, 25); n++)
                preds[end++] = random_below(&random, round % 2 ? count : node);
        }
        dominators_build(&arena, count, starts, preds, tree);
        for (uint32_t above = 0; above < count; above++) {
            uint64_t reached = reached_without(count, starts, preds, above);

            for (uint32_t below = 0; below < count; below++)
                assert_int_equal(dom_dominates(&tree[above], &tree[below]),
                                 !(reached >> below & 1));
        }
        arena_reset(&arena);
    }
    arena_destroy(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_allocations_are_aligned_and_apart),
        cmocka_unit_test(test_release_reuses_memory),
        cmocka_unit_test(test_impossible_allocation_escapes),
        cmocka_unit_test(test_limit_ignores_earlier_use),
        cmocka_unit_test(test_each_visits_what_is_pushed_meanwhile),
        cmocka_unit_test(test_map_agrees_with_an_array),
        cmocka_unit_test(test_bits),
        cmocka_unit_test(test_text_grows),
        cmocka_unit_test(test_dominators_meet_their_definition),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
