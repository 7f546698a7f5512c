#include <stdalign.h>

#include "base/arena.h"
#include "support/support.h"

TEST(blocks_are_zeroed_aligned_and_apart)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    const size_t sizes[] = {1, 17, 0, 2048, 2049, 3, 8192, 100000, 2000, 2000, 2000, 2000, 5};
    uint8_t *blocks[SLV_COUNT(sizes)];
    for (size_t i = 0; i < SLV_COUNT(sizes); i++) {
        blocks[i] = slv_arena_alloc(&arena, sizes[i], 1);
        assert_non_null(blocks[i]);
        assert_int_equal((uintptr_t)blocks[i] % alignof(max_align_t), 0);
        for (size_t at = 0; at < sizes[i]; at++) {
            blocks[i][at] += (uint8_t)(i + 1);
        }
    }
    for (size_t i = 0; i < SLV_COUNT(sizes); i++) {
        for (size_t at = 0; at < sizes[i]; at++) {
            assert_int_equal(blocks[i][at], i + 1);
        }
    }
}

TEST(keeps_to_its_limit_also_after_it_is_cleared)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {.limit = 64};
    for (int round = 0; round < 2; round++) {
        assert_null(slv_arena_alloc(&arena, 65, 1));
        assert_non_null(slv_arena_alloc(&arena, 8, 8));
        slv_view copy;
        assert_fails(slv_arena_copy(&arena, SLV_EMPTY, &copy, &test_error), SLV_E_MEMORY, "memory");
        slv_arena_clear(&arena);
    }
}

TEST(refuses_sizes_that_overflow)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    assert_null(slv_arena_alloc(&arena, SIZE_MAX / 2 + 2, 2));
    assert_null(slv_arena_alloc(&arena, SIZE_MAX, 1));
}

TEST(a_copy_is_a_c_string_too)
{
    SLV_AUTO(slv_arena_clear) slv_arena arena = {0};
    slv_view copy;
    assert_ok(slv_arena_copy(&arena, SLV_VIEW("abcdef", 3), &copy, &test_error));
    assert_int_equal(copy.len, 3);
    assert_string_equal((const char *)copy.data, "abc");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(blocks_are_zeroed_aligned_and_apart),
        cmocka_unit_test(keeps_to_its_limit_also_after_it_is_cleared),
        cmocka_unit_test(refuses_sizes_that_overflow),
        cmocka_unit_test(a_copy_is_a_c_string_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
