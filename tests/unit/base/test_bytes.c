#include "support/support.h"

TEST(views_order_as_bytes_and_stop_at_their_end)
{
    slv_view abc = SLV_LITERAL("abc");
    assert_true(slv_view_compare(SLV_LITERAL("ab"), abc) < 0);
    assert_true(slv_view_compare(SLV_LITERAL("\x80"), abc) > 0);
    assert_int_equal(slv_view_compare(SLV_EMPTY, SLV_LITERAL("")), 0);
    assert_false(slv_view_is(SLV_LITERAL("abc\0"), "abc"));
    assert_true(slv_view_starts_with(abc, SLV_EMPTY));
    assert_false(slv_view_starts_with(abc, SLV_LITERAL("abcd")));
    assert_view_equal(slv_view_head(abc, SIZE_MAX), abc);
    assert_view_equal(slv_view_skip(abc, 1), SLV_LITERAL("bc"));
    assert_view_equal(slv_view_skip(abc, SIZE_MAX), SLV_EMPTY);
}

TEST(a_failed_read_consumes_nothing)
{
    slv_view bytes = test_hex("05aabb");
    slv_reader in = slv_reader_of(bytes);
    slv_view view;
    uint32_t word;
    assert_fails(slv_read_view(&in, UINT64_MAX, &view, &test_error), SLV_E_FORMAT, "3 are left");
    assert_fails(slv_read_u32_be(&in, &word, &test_error), SLV_E_FORMAT, "cut short");
    assert_fails(slv_read_delimited(&in, &view, &test_error), SLV_E_FORMAT, "5 bytes are needed");
    assert_view_equal(in.rest, bytes);
}

TEST(integers_are_big_endian)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_u64_be(&out, UINT64_C(0xf102030405060708));
    assert_view_equal(slv_writer_view(&out), test_hex("f102030405060708"));
    slv_reader in = slv_reader_of(slv_writer_view(&out));
    uint32_t word;
    assert_ok(slv_read_u32_be(&in, &word, &test_error));
    assert_int_equal(word, 0xf1020304);
}

TEST(varints_survive_at_every_width)
{
    for (unsigned bits = 1; bits <= 64; bits++) {
        uint64_t written = UINT64_MAX >> (64 - bits);
        SLV_AUTO(slv_writer_clear) slv_writer out = {0};
        slv_write_varint(&out, written);
        assert_int_equal(out.len, (bits + 6) / 7);
        slv_reader in = slv_reader_of(slv_writer_view(&out));
        uint64_t read;
        assert_ok(slv_read_varint(&in, &read, &test_error));
        assert_int_equal(read, written);
        assert_true(slv_reader_done(&in));
    }
}

TEST(rejects_padded_huge_and_cut_varints)
{
    const char *cases[][2] = {
        {"8000", "shortest form"},
        {"ffffffffffffffffff02", "64 bits"},
        {"8080808080808080808001", "64 bits"},
        {"80", "cut short"},
        {"", "cut short"},
    };
    for (size_t i = 0; i < SLV_COUNT(cases); i++) {
        slv_reader in = slv_reader_of(test_hex(cases[i][0]));
        uint64_t value;
        assert_fails(slv_read_varint(&in, &value, &test_error), SLV_E_FORMAT, cases[i][1]);
    }
}

TEST(a_writer_keeps_its_text_as_it_grows)
{
    for (int secret = 0; secret <= 1; secret++) {
        SLV_AUTO(slv_writer_clear) slv_writer out = {.secret = secret};
        assert_string_equal(slv_writer_text(&out), "");
        for (size_t i = 1; i <= 2000; i++) {
            slv_write_format(&out, "%c", 'x');
            assert_int_equal(strspn(slv_writer_text(&out), "x"), i);
        }
        slv_writer_truncate(&out, 2);
        slv_writer_truncate(&out, 9);
        assert_string_equal(slv_writer_text(&out), "xx");
        slv_writer_clear(&out);
        assert_int_equal(out.secret, secret);
    }
}

TEST(a_writer_remembers_a_failure_until_it_is_cleared)
{
    SLV_AUTO(slv_writer_clear) slv_writer out = {0};
    slv_write_text(&out, "kept");
    assert_null(slv_write_space(&out, SIZE_MAX));
    slv_write_text(&out, "dropped");
    assert_int_equal(out.len, 4);
    assert_string_equal(slv_writer_text(&out), "");
    assert_fails(slv_writer_check(&out, &test_error), SLV_E_MEMORY, "out of memory");
    slv_writer_clear(&out);
    assert_ok(slv_writer_check(&out, &test_error));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_order_as_bytes_and_stop_at_their_end),
        cmocka_unit_test(a_failed_read_consumes_nothing),
        cmocka_unit_test(integers_are_big_endian),
        cmocka_unit_test(varints_survive_at_every_width),
        cmocka_unit_test(rejects_padded_huge_and_cut_varints),
        cmocka_unit_test(a_writer_keeps_its_text_as_it_grows),
        cmocka_unit_test(a_writer_remembers_a_failure_until_it_is_cleared),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
